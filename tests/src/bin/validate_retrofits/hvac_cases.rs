//! The upgrades of equipment, and tariffs.

use bem_tests::{CHICAGO, Client};
use serde_json::json;

use crate::cases::Move::{Down, Same, To, Up};
use crate::cases::{Base, Case};

/// One storey of one zone, with an Appendix G system that has no economizer.
fn with_system(client: &mut Client, number: u8) -> &'static str {
    let shape = json!({ "num_floors": 1, "wwr": 0.3, "perimeter_zone_depth": 0 });
    client.ok("create_baseline_osm", shape);
    client.ok("set_simulation_control", json!({ "timesteps_per_hour": 4 }));
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    let zones = ["Story 1 Core Thermal Zone"];
    let system = json!({ "system_type": number, "thermal_zone_names": zones, "economizer": false });
    client.ok("add_baseline_system", system);
    "osm"
}

const ROOFTOP: Base = Base { name: "system 3", open: |client, _| with_system(client, 3) };
const PLANT: Base = Base { name: "system 7", open: |client, _| with_system(client, 7) };

pub fn all() -> Vec<Case> {
    let rooftop = |measure, moves: &[_]| Case::new(ROOFTOP, measure, moves);
    let plant = |measure, moves: &[_]| Case::new(PLANT, measure, moves);
    let (gas, electric) = ("Heating Natural Gas", "Heating Electricity");
    let electrified = [(gas, To(0.0, 0.0)), (electric, Up), ("Heating", Down)];
    vec![
        rooftop("add_economizer", &[("Cooling", Down)]),
        rooftop("add_demand_controlled_ventilation", &[(gas, Down)]),
        rooftop("add_energy_recovery", &[(gas, Down), ("Heat Recovery", Up)]),
        rooftop("install_heat_pump_rooftop_units", &electrified),
        rooftop("upgrade_fans", &[("Fans", Down)]),
        rooftop("set_utility_tariffs", &[("Energy cost", Up), ("Site", Same)]),
        plant("install_condensing_boilers", &[(gas, Down), ("Cooling", Same)]),
        plant("install_electric_boilers", &electrified),
        plant("upgrade_chillers", &[("Cooling", Down)]),
    ]
}
