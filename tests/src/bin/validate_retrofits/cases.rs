//! Each retrofit, the model that it is tried on, and what it must do there.

use std::fs;

use bem_tests::retrofits::prepare;
use bem_tests::{CHICAGO, Client, Site, corpus, repository};
use serde_json::{Value, json};

use self::Move::{Down, Same, To, Up};

/// The one figure that is a change in percent, and comes from `compare_runs`.
pub const COMPARED_LOAD: &str = "Cooling load in `compare_runs`";

#[derive(Clone, Copy, Debug)]
pub enum Move {
    Down,
    Up,
    Same,
    /// To a value, within a share of it.
    To(f64, f64),
}

#[derive(Clone, Copy)]
pub struct Base {
    pub name: &'static str,
    /// Makes it the current model, and returns the extension of its file.
    pub open: fn(&mut Client, &Site) -> &'static str,
}

pub struct Case {
    pub measure: &'static str,
    pub base: Base,
    /// Over those of [`bem_tests::retrofits::arguments`].
    pub arguments: Value,
    /// The names are those of `year::figures`.
    pub moves: Vec<(&'static str, Move)>,
}

impl Case {
    pub fn new(base: Base, measure: &'static str, moves: &[(&'static str, Move)]) -> Self {
        Self { measure, base, arguments: json!({}), moves: moves.into() }
    }

    pub fn with(self, arguments: Value) -> Self {
        Self { arguments, ..self }
    }

    pub fn name(&self) -> String {
        format!("{} {}", self.measure, self.base.name)
    }
}

/// The SDK's example, of one zone with gas heat and DX cooling. It gets leaks, outdoor air and more
/// glass, and loses its daylight sensors.
pub const OFFICE: Base = Base {
    name: "office",
    open: |client, _| {
        client.ok("create_example_osm", json!({}));
        client.ok("set_simulation_control", json!({ "timesteps_per_hour": 4 }));
        for object_type in ["OS:Daylighting:Control", "OS:IlluminanceMap", "OS:Glare:Sensor"] {
            client.ok("remove_objects", json!({ "object_type": object_type, "force": true }));
        }
        client.ok("set_window_to_wall_ratio", json!({ "facade": "west", "ratio": 0.4 }));
        client.ok(
            "create_infiltration",
            json!({ "name": "Leaks", "space_name": "Space Type 1", "ach": 0.4 }),
        );
        let air = json!({ "outdoor_air_flow_per_floor_area": 0.0004 });
        client.ok("add_object", json!({ "object_type": "OS:DesignSpecification:OutdoorAir", "name": "Air", "fields": air }));
        let fields = json!({ "design_specification_outdoor_air_object_name": "Air" });
        client.ok(
            "update_object",
            json!({ "object_type": "OS:SpaceType", "name": "Space Type 1", "fields": fields }),
        );
        prepare(client, true);
        "osm"
    },
};

const COSTED_OFFICE: Base = Base {
    name: "office with costs",
    open: |client, site| {
        let extension = (OFFICE.open)(client, site);
        client.ok("add_cost_per_floor_area", json!({ "material_cost": 2, "om_cost": 0.1 }));
        extension
    },
};

/// An IDF whose loads stand in a list of zones, with constant setpoints and two clear panes.
const ROOMS: Base = Base {
    name: "two rooms, IDF",
    open: |client, site| {
        let panes = "Construction, Glazing, Clear, Gap, Clear;
WindowMaterial:Glazing, Clear, SpectralAverage, , 0.003, 0.837, 0.075, 0.075, 0.898, 0.081, 0.081;
WindowMaterial:Gas, Gap, Air, 0.013;";
        let rooms = fs::read_to_string(repository("tests/data/two_rooms.idf")).unwrap();
        let path =
            site.write("rooms.idf", rooms.replace("Construction, Glazing, Double Pane;", panes));
        client.ok("load_model", json!({ "file_path": path }));
        prepare(client, false);
        "idf"
    },
};

const ATTIC: Base = Base {
    name: "DOE small office, IDF",
    open: |client, _| {
        client.ok(
            "load_model",
            json!({ "file_path": corpus("idf/RefBldgSmallOfficeNew2004_Chicago.idf") }),
        );
        "idf"
    },
};

pub fn all() -> Vec<Case> {
    let office = |measure, moves: &[_]| Case::new(OFFICE, measure, moves);
    let rooms = |measure, moves: &[_]| Case::new(ROOMS, measure, moves);
    let (heating, cooling, lights) = ("Heating", "Cooling", "Interior Lighting");
    let both_down = [(heating, Down), (cooling, Down)];
    let panels = |roof_m2: f64| To(sun_on_the_level_gj_m2() * roof_m2 * 0.75 * 0.18 * 0.98, 0.1);
    let mut all = vec![
        office("insulate_roofs", &[("Roof R-value", To(30.0, 0.005)), (heating, Down), (COMPARED_LOAD, Down)]),
        Case::new(ATTIC, "insulate_roofs", &[(heating, Down)]).with(json!({ "r_value_ip": 60 })),
        office("insulate_walls", &[("Wall R-value", To(20.0, 0.005)), (heating, Down)]),
        office("add_window_film", &[("SHGC", To(0.39 * 0.6, 0.02)), (cooling, Down)]),
        rooms("add_window_film", &[("SHGC", To(0.764 * 0.6, 0.02)), ("Window U-factor", Same), (cooling, Down)]),
        office("replace_windows", &[("Window U-factor", To(1.7, 0.02)), ("SHGC", To(0.35, 0.02)), (heating, Down)]),
        office("replace_window_constructions", &[("SHGC", To(0.2, 0.02)), (cooling, Down)]),
        office("seal_air_leaks", &[(heating, Down)]),
        office("set_adiabatic_boundaries", &[(heating, Down)]),
        office("install_led_lighting", &[(lights, Down), (heating, Up), (cooling, Down)]),
        office("add_occupancy_sensors", &[(lights, Down)]),
        office("add_daylighting_controls", &[(lights, Down)]),
        rooms("add_daylighting_controls", &[(lights, Down)]),
        office("reduce_plug_loads", &[("Interior Equipment", Down), (lights, Same)]),
        // 10 cars take 4.5 kWh on each day.
        office("add_ev_load", &[("Exterior Equipment", To(10.0 * 4.5 * 365.0 * 0.0036, 0.01))]),
        office("add_zone_ventilation", &[(heating, Up)]),
        office("enable_ideal_air_loads", &[("Heating District Heating Water", Up), ("Fans", To(0.0, 0.0))]),
        office("add_thermostat_setback", &both_down).with(json!({ "heating_setback_c": 12 })),
        rooms("add_thermostat_setback", &both_down),
        office("adjust_thermostat_setpoints", &both_down),
        office("set_thermostat_schedules", &both_down),
        office("replace_thermostat_schedules", &both_down),
        // Setpoints that are high at night and low by day take more heat.
        office("shift_schedule_time", &[(heating, Up), (lights, Same)])
            .with(json!({ "schedule_name": "Medium Office Heating Setpoint Schedule", "shift_hours": 12 })),
        office("add_rooftop_pv", &[("Generated", panels(400.0)), ("Site", Same)]),
        rooms("add_rooftop_pv", &[("Generated", panels(100.0))]),
        office("add_pv_to_shading", &[("Generated", Up), ("Site", Same)]),
        office("clean_unused_objects", &[("Site", Same)]),
        office("add_cost_per_floor_area", &[("Life-cycle cost", Up), ("Site", Same)]),
        Case::new(COSTED_OFFICE, "set_lifecycle_cost_params", &[("Life-cycle cost", Up)]),
    ];
    all.extend(crate::hvac_cases::all());
    all
}

/// A year's global horizontal radiation. The engine does not read that column: it works from the
/// beam and the diffuse ones.
fn sun_on_the_level_gj_m2() -> f64 {
    let weather = fs::read_to_string(corpus("weather").join(CHICAGO)).unwrap();
    let hours =
        weather.lines().skip(8).filter_map(|line| line.split(',').nth(13)?.parse::<f64>().ok());
    hours.sum::<f64>() * 3600.0 / 1e9
}
