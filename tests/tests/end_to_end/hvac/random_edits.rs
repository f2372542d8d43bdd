//! Random sequences of every HVAC edit. Each leaves every loop closed, or is refused and changes
//! nothing.

use std::collections::BTreeSet;

use bem_document::Document;
use fastrand::Rng;

use super::shared::*;
use crate::fixtures::*;
use crate::sdk_oracle::reports;

const STEPS: usize = 45;
/// The variable `BEM_EDIT_SEEDS` asks for more.
const SEEDS: u64 = 8;
const TOOLS: usize = 23;

/// Picks arguments that mostly fit the model.
struct Dice<'a> {
    rng: &'a mut Rng,
    model: &'a Document,
}

impl Dice<'_> {
    fn word(&mut self, words: &str) -> String {
        self.rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap().into()
    }

    /// The name of an object of one of these families.
    fn object(&mut self, families: &str) -> String {
        let all = families.split(' ').flat_map(|it| names_of(self.model, &format!("OS:{it}")));
        self.rng.choice(all.collect::<Vec<_>>()).unwrap_or("Nothing".into())
    }

    fn of_type(&mut self, type_name: &str) -> Option<bem_document::Object<'_>> {
        self.rng.choice(self.model.of_type(type_name).collect::<Vec<_>>())
    }

    /// A loop's name, and that of one of its components.
    fn on_loop(&mut self, type_name: &str, is_a_load: bool) -> [String; 2] {
        let model = self.model;
        let Some(owner) = self.of_type(type_name).map(|it| model.object(it.id)) else {
            return Default::default();
        };
        let mut parts = if is_a_load {
            bem_building::wiring::served_by(owner)
        } else {
            bem_building::wiring::members(owner)
        };
        parts.retain(|it| {
            !["Node", "Connector", "Zone", "Terminal"]
                .iter()
                .any(|word| it.type_name().contains(word))
        });
        [Some(owner), self.rng.choice(parts)]
            .map(|it| it.and_then(|it| it.name()).unwrap_or_default().into())
    }

    /// A zone's name, and that of one entry of its list.
    fn in_zone(&mut self) -> [String; 2] {
        let model = self.model;
        let zone = model.object(self.of_type("OS:ThermalZone").unwrap().id);
        let unit = self.rng.choice(bem_hvac::topology::turns(zone)).map(|it| it.equipment);
        [Some(zone), unit].map(|it| it.and_then(|it| it.name()).unwrap_or_default().into())
    }

    fn zones(&mut self) -> Vec<String> {
        let mut all = names_of(self.model, "OS:ThermalZone");
        self.rng.shuffle(&mut all);
        all.truncate(self.rng.usize(1..=all.len()));
        all
    }

    fn edit(&mut self) -> (&'static str, Value) {
        let (name, zones) = (format!("Thing {}", self.rng.u32(..1000)), self.zones());
        let ([air, part], [plant, source]) =
            (self.on_loop("OS:AirLoopHVAC", false), self.on_loop("OS:PlantLoop", false));
        let ([zone, unit], [served_by, load]) =
            (self.in_zone(), self.on_loop("OS:PlantLoop", true));
        let coil = self.word(
            "CoilCoolingDXSingleSpeed CoilCoolingWater CoilHeatingWater CoilHeatingGas CoilHeatingElectric \
             FanVariableVolume HeatExchangerAirToAirSensibleAndLatent AirLoopHVACOutdoorAirSystem",
        );
        match self.rng.usize(..TOOLS) {
            0 => (
                "add_baseline_system",
                json!({ "system_type": self.rng.u8(1..=10), "thermal_zone_names": zones }),
            ),
            1 => {
                let kind = self.word("FanCoil Radiant ChilledBeams FourPipeBeam");
                (
                    "add_doas_system",
                    json!({ "thermal_zone_names": zones, "zone_equipment_type": kind, "system_name": name }),
                )
            }
            2 => (
                "add_vrf_system",
                json!({ "thermal_zone_names": zones, "heat_recovery": self.rng.bool(), "system_name": name }),
            ),
            3 => {
                let kind = self.word("Floor Ceiling Walls");
                (
                    "add_radiant_system",
                    json!({ "thermal_zone_names": zones, "radiant_type": kind, "system_name": name }),
                )
            }
            4 => (
                "replace_air_terminals",
                json!({ "air_loop_name": air, "terminal_type": self.word(TERMINALS) }),
            ),
            5 => (
                "replace_zone_terminal",
                json!({ "zone_name": zone, "terminal_type": self.word(TERMINALS) }),
            ),
            6 => (
                "remove_hvac_system",
                json!({ "thermal_zone_names": zones[..1], "keep_doas": self.rng.bool() }),
            ),
            7 => ("add_air_loop", json!({ "name": name, "thermal_zone_names": zones })),
            8 => {
                let place = self.word("insert_before insert_after component_name");
                (
                    "add_air_loop_supply_component",
                    json!({ "air_loop_name": air, "component_type": coil, place: part }),
                )
            }
            9 => (
                "remove_air_loop_supply_component",
                json!({ "air_loop_name": air, "component_name": part }),
            ),
            10 => (
                "replace_air_loop_supply_component",
                json!({ "air_loop_name": air, "component_name": part, "new_component_type": coil }),
            ),
            11 => {
                let kind = self.word(
                    "Scheduled ScheduledDualSetpoint SingleZoneReheat Warmest OutdoorAirReset",
                );
                let (key, owner, after) = if self.rng.bool() {
                    ("air_loop_name", air, part)
                } else {
                    ("plant_loop_name", plant, source)
                };
                let after = self.rng.bool().then_some(after);
                (
                    "add_setpoint_manager",
                    json!({ "setpoint_manager_type": kind, key: owner, "after_component": after }),
                )
            }
            12 => ("remove_setpoint_manager", json!({ "name": self.object("SetpointManager") })),
            13 => (
                "create_plant_loop",
                json!({ "name": name, "loop_type": self.word("Heating Cooling Condenser") }),
            ),
            14 => {
                let kind = self.word("BoilerHotWater ChillerElectricEIR DistrictCooling DistrictHeatingWater CoolingTowerSingleSpeed");
                (
                    "add_supply_equipment",
                    json!({ "plant_loop_name": plant, "equipment_type": kind, "equipment_name": name }),
                )
            }
            15 => (
                "remove_supply_equipment",
                json!({ "plant_loop_name": plant, "equipment_name": source }),
            ),
            16 => {
                let load = self.object("Coil:Heating:Water Coil:Cooling:Water Chiller");
                (
                    "add_demand_component",
                    json!({ "plant_loop_name": plant, "component_name": load }),
                )
            }
            17 => (
                "remove_demand_component",
                json!({ "plant_loop_name": served_by, "component_name": load }),
            ),
            18 => {
                let kind = self.word("ZoneHVACBaseboardConvectiveElectric ZoneHVACUnitHeater");
                (
                    "add_zone_equipment",
                    json!({ "zone_name": zone, "equipment_type": kind, "equipment_name": name }),
                )
            }
            19 if self.rng.bool() => ("remove_all_zone_equipment", json!({ "zone_names": [zone] })),
            19 => ("remove_zone_equipment", json!({ "zone_name": zone, "equipment_name": unit })),
            20 => (
                "set_zone_equipment_priority",
                json!({ "zone_name": zone, "equipment_names": [unit] }),
            ),
            21 => (
                "add_zones_to_air_loop",
                json!({ "air_loop_name": air, "thermal_zone_names": zones[..1] }),
            ),
            _ => {
                let any = self.word("Coil Fan Pump Pipe Boiler Chiller AirTerminal AirLoopHVAC PlantLoop ZoneHVAC HeatExchanger");
                ("delete_object", json!({ "object_name": self.object(&any) }))
            }
        }
    }
}

const TERMINALS: &str =
    "VAV_Reheat VAV_NoReheat PFP_Electric PFP_HotWater CAV FourPipeBeam CooledBeam";

#[test]
fn every_loop_stays_closed() {
    let seeds = std::env::var("BEM_EDIT_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let (site, mut applied, mut ends) = (Site::embedded(), BTreeSet::new(), Vec::new());
    for seed in 0..seeds {
        let mut client = match seed % 2 {
            0 => bare_office(&site).0,
            _ => opened(&site, &format!("campus {seed}.osm"), campus()),
        };
        let (mut rng, mut model, mut log) =
            (Rng::with_seed(seed), current(&site, &mut client), Vec::new());
        for _ in 0..STEPS {
            let (tool, arguments) = Dice { rng: &mut rng, model: &model }.edit();
            let reply = client.call(tool, arguments.clone());
            let next = current(&site, &mut client);
            if reply["ok"] == true {
                applied.insert(tool);
                log.push(format!("{tool} {arguments}"));
                assert_eq!(faults(&next), [""; 0], "seed {seed}, after\n{}", log.join("\n"));
            } else {
                // Every value here is a valid one, so a fault in a field is of the tool's own making.
                let error = reply["error"].to_string();
                let is_its_own =
                    ["bug", "Validation failed", "has no field"].map(|it| error.contains(it));
                assert_eq!(is_its_own, [false; 3], "{tool} {arguments}: {error}");
                assert!(next.source() == model.source(), "{tool} {arguments} changed the model");
            }
            model = next;
        }
        let file = format!("end {seed}.osm");
        site.write(&file, model.source());
        ends.push(json!({ "file": file }));
    }
    assert_eq!(applied.len(), TOOLS + 1, "only these ever applied: {applied:?}");
    reports(&site, &ends);
}
