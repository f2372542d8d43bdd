//! What it takes to apply every built-in measure to any model.

use serde_json::{Value, json};

use crate::Client;

/// They remove what others change, so a sequence has them last.
pub const DESTRUCTIVE: [&str; 3] =
    ["set_adiabatic_boundaries", "enable_ideal_air_loads", "clean_unused_objects"];

/// Their names, with the destructive ones last.
pub fn catalogue(client: &mut Client) -> Vec<String> {
    let listed = client.ok("list_common_measures", json!({ "max_results": 0 }));
    let own = listed["measures"].as_array().unwrap().iter().filter(|row| row["built_in"] == true);
    let mut names: Vec<String> = own.map(|row| row["name"].as_str().unwrap().into()).collect();
    names.sort_by_key(|name| DESTRUCTIVE.iter().position(|last| last == name));
    names
}

/// Gives the current model the schedules and the window that [`arguments`] names.
pub fn prepare(client: &mut Client, is_osm: bool) {
    let days = [
        ("Trial Heating", [10.0, 15.0, 21.0]),
        ("Trial Cooling", [30.0, 28.0, 24.0]),
        ("Trial Hours", [0.0, 1.0, 1.0]),
    ];
    for (name, [night, day, design]) in days {
        if is_osm {
            let kind = if day == 1.0 { "Fractional" } else { "Temperature" };
            let profile = json!({ "08:00": night, "18:00": day, "24:00": night });
            client.ok(
                "create_schedule_ruleset",
                json!({ "name": name, "schedule_type": kind, "profile": profile }),
            );
        } else {
            let data = json!([
                "Through: 12/31",
                // The engine cannot size the prototypes' coils for rooms at 15 and 28 C.
                "For: SummerDesignDay WinterDesignDay",
                "Until: 24:00",
                design,
                "For: AllOtherDays",
                "Until: 8:00",
                night,
                "Until: 18:00",
                day,
                "Until: 24:00",
                night
            ]);
            client.ok("add_object", json!({ "object_type": "Schedule:Compact", "name": name, "fields": { "data": data } }));
        }
    }
    if is_osm {
        client.ok(
            "create_window_construction",
            json!({ "name": "Trial Window", "u_factor_w_m2_k": 1, "shgc": 0.2 }),
        );
        return;
    }
    let glass = json!({ "u_factor": 1, "solar_heat_gain_coefficient": 0.2 });
    client.ok("add_object", json!({ "object_type": "WindowMaterial:SimpleGlazingSystem", "name": "Trial Glass", "fields": glass }));
    client.ok("add_object", json!({ "object_type": "Construction", "name": "Trial Window", "fields": { "outside_layer": "Trial Glass" } }));
}

/// For those whose defaults are refused or do nothing. `zone` is one of the model's.
pub fn arguments(measure: &str, zone: &str) -> Value {
    match measure {
        "adjust_thermostat_setpoints" => json!({ "heating_offset_f": -2, "cooling_offset_f": 2 }),
        "set_thermostat_schedules" | "replace_thermostat_schedules" => {
            json!({ "heating_schedule": "Trial Heating", "cooling_schedule": "Trial Cooling" })
        }
        "shift_schedule_time" => json!({ "schedule_name": "Trial Hours" }),
        "replace_window_constructions" => json!({ "construction_name": "Trial Window" }),
        "add_zone_ventilation" => {
            json!({ "zone_name": zone, "design_flow_rate": 0.2, "schedule_name": "Trial Hours" })
        }
        "add_cost_per_floor_area" => json!({ "material_cost": 2, "om_cost": 0.1 }),
        "set_lifecycle_cost_params" => json!({ "study_period": 30 }),
        _ => json!({}),
    }
}

/// One that has a thermostat if any does, as a plenum takes no equipment. Empty if there is none.
pub fn some_zone(client: &mut Client) -> String {
    let listed = client.ok("list_thermal_zones", json!({ "max_results": 0, "detailed": true }));
    let zones = listed["thermal_zones"].as_array().unwrap();
    let zone = zones.iter().find(|zone| zone["thermostat"].is_string()).or(zones.first());
    zone.map_or("", |zone| zone["name"].as_str().unwrap()).into()
}

/// The reply of `apply_measure`, whatever it is.
pub fn apply(client: &mut Client, measure: &str, arguments: Value) -> Value {
    client.call("apply_measure", json!({ "measure_dir": measure, "arguments": arguments }))
}
