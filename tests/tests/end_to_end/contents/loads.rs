use super::{all_refused, assert_equals_the_sdk, constructions, rooms};
use crate::fixtures::*;

fn load(client: &mut Client, tool: &str, place: &str, more: Value) -> Value {
    let reply = client.ok(tool, and(json!({ "name": "Load", "space_name": place }), more));
    reply.as_object().unwrap().values().find(|value| value.is_object()).unwrap().clone()
}

fn temperatures(client: &mut Client, name: &str, profile: Value) {
    let schedule = json!({ "name": name, "schedule_type": "Temperature", "profile": profile });
    client.ok("create_schedule_ruleset", schedule);
}

/// A cell of one of the engine's reports.
fn reported(run: &Value, table: &str, row: &str, column: &str) -> f64 {
    let query = "SELECT Value FROM TabularDataWithStrings \
                 WHERE TableName = ? AND RowName LIKE ? AND ColumnName = ?";
    let results = rusqlite::Connection::open(run_file(run, "run/eplusout.sql")).unwrap();
    let cell: String = results.query_row(query, [table, row, column], |row| row.get(0)).unwrap();
    cell.trim().parse().unwrap()
}

#[test]
fn the_engine_finds_the_loads_hours_and_u_factors_that_we_report() {
    let site = Site::embedded();
    let mut client = rooms(&site);
    constructions::build(&mut client);
    client.ok("set_window_to_wall_ratio", json!({ "facade": "South", "ratio": 0.3 }));
    let half = json!({ "06:00": 0, "18:00": 1, "24:00": 0 });
    client.ok("create_schedule_ruleset", json!({ "name": "Day", "profile": half }));
    let july = json!({ "start_date": "July 1", "end_date": "July 31", "profile": { "24:00": 0 } });
    let day = client.ok("add_schedule_rule", and(july, json!({ "schedule_name": "Day" })));
    client.ok("create_space_type", json!({ "name": "Office", "space_names": ["West", "East"] }));
    let set = json!({ "name": "Hours", "schedules": { "lighting": "Day" }, "assign_to": "Office" });
    client.ok("create_schedule_set", set);
    let thrice =
        json!({ "object_type": "ThermalZone", "name": "East Zone", "fields": { "multiplier": 3 } });
    client.ok("update_object", thrice);

    let people =
        load(&mut client, "create_people_definition", "Office", json!({ "area_per_person": 10 }));
    assert_eq!(people["building_total_people"], 25.0);
    assert_eq!(people["activity_level_schedule"], "Stand-in Activity 120 W");
    let lights =
        load(&mut client, "create_lights_definition", "Office", json!({ "watts_per_area": 8 }));
    assert_eq!(
        (&lights["schedule"], &lights["watts_per_floor_area_w_m2"]),
        (&json!("Day"), &json!(8.0))
    );
    let plugs = json!({ "name": "Plugs", "watts_per_person": 100 });
    assert_eq!(
        load(&mut client, "create_electric_equipment", "East", plugs)["building_total_w"],
        1500.0
    );
    let stove = json!({ "name": "Stove", "design_level_w": 1000, "schedule_name": "Day" });
    load(&mut client, "create_gas_equipment", "West", stove);
    let leaks =
        load(&mut client, "create_infiltration", "West", json!({ "name": "Leaks", "ach": 0.6 }));
    assert_eq!(leaks["building_total_m3_s"], 0.05);
    let office = client.ok("get_space_type_details", json!({ "space_type_name": "Office" }));
    assert_eq!(office["space_type"]["lighting_loads"][0]["watts_per_floor_area_w_m2"], 8.0);

    temperatures(&mut client, "Setback", json!({ "06:00": 16, "24:00": 21 }));
    let bare = client.ok("set_ideal_air_loads", json!({}));
    assert_eq!(bare["zones_without_thermostat"], json!(["East Zone", "West Zone"]));
    let setpoints = json!({ "heating_schedule_name": "Setback", "cooling_setpoint_c": 26 });
    client.ok("set_zone_thermostat", setpoints);
    client.ok(
        "set_zone_thermostat",
        json!({ "zone_names": ["East Zone"], "cooling_setpoint_c": 24 }),
    );
    let east = client.ok("get_thermal_zone_details", json!({ "zone_name": "East Zone" }));
    assert_mentions(east, &["Setback", "Setpoint 24 C"]);
    assert_equals_the_sdk(&site, &mut client);

    let run =
        client.simulate(json!({ "osm_path": "compared.osm", "epw_path": CHICAGO, "annual": true }));
    assert_eq!(client.about("extract_simulation_errors", &run)["severe"], json!([]));
    let totals = client.ok("list_space_loads", json!({}))["building"].take();
    let hours = number(&day["schedule"]["full_load_hours"]);
    assert_eq!(hours, 334.0 * 12.0);
    for (key, hours, row, fuel) in [
        ("lighting_w", hours, "Interior Lighting", "Electricity"),
        ("electric_equipment_w", 8760.0, "Interior Equipment", "Electricity"),
        ("gas_equipment_w", hours, "Interior Equipment", "Natural Gas"),
    ] {
        let gigajoules = number(&totals[key]) * hours * 3.6e-6;
        assert_near(&json!(reported(&run, "End Uses", row, fuel)), gigajoules, 0.01);
    }
    assert!(reported(&run, "End Uses", "Cooling", "District Cooling") > 1.0);
    let shell = client.ok("get_construction_details", json!({ "construction_name": "Shell" }));
    for (kind, key) in [("Wall", "wall"), ("RoofCeiling", "roof")] {
        let filter = json!({ "surface_type": kind, "boundary": "Outdoors" });
        let name = client.ok("list_surfaces", filter)["surfaces"][0]["name"].take();
        let theirs =
            reported(&run, "Opaque Exterior", name.as_str().unwrap(), "U-Factor with Film");
        assert_near(&shell["construction"]["u_factor_with_films_w_m2_k"][key], theirs, 0.0005);
    }
}

#[test]
fn a_stand_in_gives_way_to_a_later_set_and_other_loads_are_named() {
    let site = Site::embedded();
    let mut client = rooms(&site);
    client.ok("create_space_type", json!({ "name": "Office", "space_names": ["West"] }));
    for (name, kind, value) in
        [("Half", "Fractional", 0.5), ("Own", "Fractional", 0.2), ("Busy", "Activity", 200.0)]
    {
        let schedule = json!({ "name": name, "schedule_type": kind, "default_value": value });
        client.ok("create_schedule_ruleset", schedule);
    }
    for (name, place, schedule) in
        [("Typed", "Office", None), ("Apart", "East", None), ("Fixed", "West", Some("Own"))]
    {
        let more = json!({ "name": name, "watts_per_area": 5, "schedule_name": schedule });
        load(&mut client, "create_lights_definition", place, more);
    }
    load(&mut client, "create_people_definition", "East", json!({ "num_people": 2 }));
    let details = |client: &mut Client, name| {
        client.ok("get_load_details", json!({ "load_name": name }))["load"].take()
    };
    for (holder, apart, missed) in [
        ("Office", "Stand-in Always On", json!(["Fixed"])),
        ("building", "Half", json!(["Fixed", "Load"])),
    ] {
        let slots = json!({ "lighting": "Half", "activity": "Busy" });
        let set = json!({ "name": "Hours", "schedules": slots, "assign_to": holder });
        assert_eq!(client.ok("create_schedule_set", set)["loads_not_reached"], missed);
        for (name, schedule) in [("Typed", "Half"), ("Apart", apart), ("Fixed", "Own")] {
            assert_eq!(details(&mut client, name)["schedule"], schedule);
        }
    }
    assert_eq!(details(&mut client, "Load")["activity_level_schedule"], "Busy");

    let by_hand = json!({ "number_of_people_schedule_name": "Half" });
    client.ok("update_objects", json!({ "object_type": "DefaultScheduleSet", "set": by_hand }));
    assert_eq!(details(&mut client, "Load")["schedule"], "Half");
}

#[test]
fn a_load_that_has_lost_its_schedule_is_not_ready_to_run() {
    let site = Site::embedded();
    let mut client = opened(&site, "office.osm", two_zone_osm());
    assert_eq!(client.ok("validate_model", json!({}))["ready_to_simulate"], true);
    let cleared = json!({ "people_activity_level_schedule_name": null });
    client.ok("update_objects", json!({ "object_type": "DefaultScheduleSet", "set": cleared }));
    let errors = client.call("validate_model", json!({}))["errors"].take();
    assert_mentions(errors, &["People", "activity_level_schedule_name", "inherits none"]);
}

#[test]
fn a_negative_load_a_wrong_schedule_or_crossed_setpoints_are_refused() {
    let site = Site::embedded();
    let mut client = rooms(&site);
    temperatures(&mut client, "Warm", json!({ "12:00": 20, "13:00": 23, "24:00": 20 }));
    client.ok("create_schedule_ruleset", json!({ "name": "Use" }));
    let west = |more| and(json!({ "zone_names": ["West Zone"] }), more);
    let setpoints = json!({ "heating_schedule_name": "Warm", "cooling_setpoint_c": 24 });
    client.ok("set_zone_thermostat", west(setpoints));
    let new = |more| and(json!({ "name": "New", "space_name": "West" }), more);
    let hot = json!({ "schedule_name": "Warm", "days": "Sun", "profile": { "24:00": 25 } });
    let (lights, thermostat) = ("create_lights_definition", "set_zone_thermostat");
    all_refused(
        &site,
        &mut client,
        &[
            (lights, new(json!({ "watts_per_area": -1 })), &["negative"]),
            ("create_infiltration", new(json!({ "ach": -1 })), &["negative"]),
            ("create_people_definition", new(json!({})), &["exactly one", "people_per_area"]),
            (lights, new(json!({ "watts_per_area": 1, "lighting_level_w": 1 })), &["exactly one"]),
            (
                lights,
                new(json!({ "watts_per_area": 1, "space_name": "Wets" })),
                &["not found", "West"],
            ),
            (lights, new(json!({ "watts_per_area": 1, "schedule_name": "No" })), &["not found"]),
            (lights, new(json!({ "watts_per_area": 1, "schedule_name": "Warm" })), &["fractions"]),
            (thermostat, west(json!({ "cooling_schedule_name": "Use" })), &["temperature"]),
            (thermostat, west(json!({ "cooling_setpoint_c": 22 })), &["above", "until 13:00"]),
            (thermostat, west(json!({ "heating_setpoint_c": 68 })), &["Fahrenheit"]),
            (thermostat, json!({}), &["required"]),
            ("add_schedule_rule", hot, &["above", "4 January"]),
        ],
    );

    let mut client = opened(&site, "campus.osm", campus());
    let refusal = client.refused("set_ideal_air_loads", json!({ "zone_names": ["Zone 4"] }));
    assert_mentions(refusal, &["Zone 4", "delete_object"]);
}
