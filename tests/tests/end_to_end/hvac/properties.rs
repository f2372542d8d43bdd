//! The properties of equipment, setpoint managers, economizers and sizing.

use std::fs;

use serde_json::Map;

use super::reading::zoo_idf;
use crate::fixtures::*;

/// An object of the zoo, and the tools that reach it.
struct Subject {
    name: String,
    /// As in `set_component_properties`.
    tool: &'static str,
    argument: &'static str,
    /// The SDK's getter from the named object to the one that has the properties.
    through: Option<&'static str>,
}

impl Subject {
    fn read(&self, client: &mut Client) -> Map<String, Value> {
        let (tool, key) = match self.tool {
            "economizer" | "sizing" => return self.read_as_a_component(client),
            "sizing_zone" => (self.tool, "zone_name"),
            tool => (tool, self.argument),
        };
        values(client.ok(&format!("get_{tool}_properties"), json!({ key: self.name })))
    }

    /// These two have no tool of their own to read them.
    fn read_as_a_component(&self, client: &mut Client) -> Map<String, Value> {
        if self.tool == "economizer" {
            return get(client, "ControllerOutdoorAir");
        }
        let plant = oracle::loops::details(client, "plant", &self.name);
        let keys = [
            ("loop_type", "loop_type"),
            ("design_loop_exit_temperature_c", "design_loop_exit_temp_c"),
            ("loop_design_temperature_difference_c", "loop_design_delta_temp_c"),
        ];
        keys.into_iter().map(|(key, own)| (key.into(), plant[own].clone())).collect()
    }

    /// The new value, if it was taken.
    fn set(&self, client: &mut Client, key: &str, value: &Value) -> Option<Value> {
        let tool = format!("set_{}_properties", self.tool);
        let reply =
            client.call(&tool, json!({ self.argument: self.name, "properties": { key: value } }));
        let changed = reply.pointer("/results/0").unwrap_or(&reply);
        (reply["ok"] == true).then(|| changed["changes"][key]["new"].clone())
    }

    /// Values to try for a property, of which one must be taken.
    fn others(&self, client: &mut Client, key: &str, old: &Value) -> Vec<Value> {
        let mut all = match old {
            Value::Bool(old) => vec![json!(!old)],
            Value::String(_) if key.ends_with("schedule") => vec![json!("20 C"), json!("25 C")],
            Value::String(word) if word != "Autosize" => {
                let wrong = json!({ self.argument: self.name, "properties": { key: "?" } });
                let refusal = client.refused(&format!("set_{}_properties", self.tool), wrong);
                let choices =
                    refusal.split_once("one of ").unwrap().1.split_once(", not").unwrap().0;
                choices.split(", ").map(Value::from).collect()
            }
            _ => {
                let usual = [0.5, 0.0005, 15.0, 25.0, 40_000.0, 4e6];
                old.as_f64()
                    .map(|it| it * 0.875)
                    .into_iter()
                    .chain(usual)
                    .map(Value::from)
                    .collect()
            }
        };
        all.retain(|it| it != old);
        all
    }
}

fn values(mut reply: Value) -> Map<String, Value> {
    let Value::Object(all) = reply["properties"].take() else { panic!("{reply}") };
    all.into_iter().map(|(key, it)| (key, it.get("value").unwrap_or(&it).clone())).collect()
}

fn get(client: &mut Client, name: &str) -> Map<String, Value> {
    values(client.ok("get_component_properties", json!({ "component_name": name })))
}

fn set(client: &mut Client, name: &str, properties: Value) -> Value {
    client
        .ok("set_component_properties", json!({ "component_name": name, "properties": properties }))
}

fn subjects(client: &mut Client) -> Vec<Subject> {
    let subject = |name: &str, tool, argument, through| Subject {
        name: name.into(),
        tool,
        argument,
        through,
    };
    let mut all = vec![
        subject("VAV", "economizer", "air_loop_name", None),
        subject("Hot", "sizing", "loop_name", Some("sizingPlant")),
        subject("VAV", "sizing_system", "air_loop_name", Some("sizingSystem")),
        subject("Shop", "sizing_zone", "zone_names", Some("sizingZone")),
    ];
    let names =
        zoo().lines().filter_map(|line| line.strip_suffix("!- Name")?.trim().strip_suffix(','));
    for name in
        names.filter(|it| it.len() > 7 && !it.contains([' ', '{']) && *it != "ControllerOutdoorAir")
    {
        if name.starts_with("SetpointManager") {
            all.push(subject(name, "setpoint_manager", "setpoint_name", None));
        } else if client.call("get_component_properties", json!({ "component_name": name }))["ok"]
            == true
        {
            all.push(subject(name, "component", "component_name", None));
        }
    }
    all
}

#[test]
fn the_sdk_reads_back_each_property_as_it_was_when_set_and_autosized() {
    let site = Site::embedded();
    let mut client = opened(&site, "zoo.osm", zoo());
    let subjects = subjects(&mut client);
    assert_eq!(subjects.len(), 57);
    let (mut questions, mut ours) = (Vec::new(), Vec::new());
    let mut keep = |client: &mut Client, file: &str| {
        saved(&site, client, file);
        for subject in &subjects {
            let name =
                if subject.tool == "economizer" { "ControllerOutdoorAir" } else { &subject.name };
            let read = subject.read(client);
            let keys: Vec<_> = read.keys().collect();
            questions.push(
                json!({ "file": file, "name": name, "through": subject.through, "keys": keys }),
            );
            ours.push(read);
        }
    };
    // A zone with no factors of its own has the model's, which the SDK's getters do not say.
    let factors = json!({ "zone_heating_sizing_factor": 1.3, "zone_cooling_sizing_factor": 1.2 });
    client.ok("set_sizing_zone_properties", json!({ "zone_names": "Shop", "properties": factors }));
    keep(&mut client, "before.osm");
    let mut autosized = Vec::new();
    for subject in &subjects {
        for key in subject.read(&mut client).keys() {
            // The engine cannot take a water coil's flow beside its capacity.
            if subject.name == "CoilHeatingWater" && key == "max_water_flow_rate_m3s" {
                set(
                    &mut client,
                    &subject.name,
                    json!({ "performance_input_method": "UFactorTimesAreaAndDesignWaterFlowRate" }),
                );
            }
            let old = subject.read(&mut client)[key].take();
            let others = subject.others(&mut client, key, &old);
            let taken = others.iter().find_map(|it| Some((it, subject.set(&mut client, key, it)?)));
            // Some managers can control only one variable, and this has no choice in an OSM.
            if others.is_empty() || key == "heating_supply_air_flow_rate_per_unit_heating_capacity"
            {
                continue;
            }
            let (given, new) = taken.unwrap_or_else(|| panic!("{key} of {}", subject.name));
            assert_eq!(new, *given, "{key} of {}", subject.name);
            autosized.extend((old == "Autosize").then(|| (subject, key.clone())));
        }
    }
    keep(&mut client, "set.osm");
    for (subject, key) in autosized {
        assert_eq!(
            subject.set(&mut client, &key, &json!("autosize")),
            Some(json!("Autosize")),
            "{key}"
        );
    }
    keep(&mut client, "autosized.osm");
    site.write("questions.json", json!(questions).to_string());
    let printed = with_sdk(&site, "property_facts.py", &["questions.json".as_ref()]);
    let theirs: Vec<Value> = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    let mut differences = Vec::new();
    for ((question, ours), theirs) in questions.iter().zip(ours).zip(theirs) {
        let differing = ours.into_iter().filter(|(key, it)| *it != theirs[key]);
        let place = format!("{} in {}", question["name"], question["file"]);
        differences.extend(
            differing.map(|(key, it)| format!("{place}: {key} is {it}, not {}", theirs[&key])),
        );
    }
    assert_eq!(differences, [""; 0]);
}

#[test]
fn an_idf_has_the_properties_of_the_osm_that_it_came_from() {
    let site = Site::embedded();
    let (mut osm, mut idf) = (opened(&site, "zoo.osm", zoo()), opened(&site, "zoo.idf", zoo_idf()));
    let mut differences = Vec::new();
    for subject in subjects(&mut osm) {
        // An IDF's baseboard has no coil apart from itself.
        let name =
            subject.name.replace("CoilHeatingWaterBaseboard", "ZoneHVACBaseboardConvectiveWater");
        let theirs = Subject { name, ..subject }.read(&mut idf);
        let differing =
            subject.read(&mut osm).into_iter().filter(|(key, it)| theirs.get(key) != Some(it));
        differences.extend(differing.map(|(key, it)| {
            format!("{}: {key} is {it}, not {:?}", subject.name, theirs.get(&key))
        }));
    }
    assert_eq!(differences, [""; 0]);
    set(&mut idf, "CoilHeatingGas", json!({ "gas_burner_efficiency": "0.95" }));
    let held = json!({ "setpoint_name": "SetpointManagerScheduled", "properties": r#"{"setpoint_c": 5.5}"# });
    idf.ok("set_setpoint_manager_properties", held);
    assert_eq!(oracle::loops::details(&mut idf, "plant", "Chilled")["supply_temp_setpoint_c"], 5.5);
    let coil = idf.ok(
        "get_object_fields",
        json!({ "object_type": "Coil:Heating:Fuel", "object_name": "CoilHeatingGas" }),
    );
    assert_mentions(coil, &["0.95"]);
}

#[test]
fn what_is_impossible_is_refused_with_what_is_valid_and_changes_nothing() {
    let site = Site::embedded();
    let mut client = opened(&site, "zoo.osm", zoo());
    let component = ("component", "component_name");
    let manager = ("setpoint_manager", "setpoint_name");
    let (economizer, zones) = (("economizer", "air_loop_name"), ("sizing_zone", "zone_names"));
    let (boiler, fan) = ("BoilerHotWater", "FanConstantVolume");
    for ((tool, argument), name, properties, words) in [
        (
            component,
            boiler,
            json!({ "nominal_thermal_efficiency": 90 }),
            &["above 0 and at most 1"][..],
        ),
        (
            component,
            boiler,
            json!({ "nominal_capacity_w": 5e4, "fuel_type": "Gas" }),
            &["NaturalGas", "Propane"],
        ),
        (component, boiler, json!({ "nominal_capacity_w": -1 }), &["at least 0 W, or Autosize"]),
        (
            component,
            boiler,
            json!({ "nominal_capacity_w": "NaN", "efficency": 1 }),
            &["NaN", "Unknown property", "fuel_type"],
        ),
        (component, boiler, json!({}), &["required", "fuel_type"]),
        (component, "CoilHeatingElectric", json!({ "efficiency": -0.5 }), &["above 0"]),
        (component, "ChillerElectricEIR", json!({ "reference_cop": 50 }), &["at most 12"]),
        (component, "ChillerElectricEIR", json!({ "reference_cop": "Autosize" }), &["a number"]),
        (component, "ChillerElectricEIR", json!({ "leaving_chw_temp_c": 44 }), &["30 C"]),
        (component, fan, json!({ "fan_efficiency": 0.95 }), &["at most motor_efficiency (0.9)"]),
        (component, fan, json!({ "fan_efficiency": 0.6, "fan_total_efficiency": 0.5 }), &["twice"]),
        (
            component,
            "CoilHeatingWater",
            json!({ "rated_capacity_w": 9e3, "ua_w_per_k": 300 }),
            &["Give one"],
        ),
        (
            component,
            "CoilHeatingWater",
            json!({ "rated_capacity_w": 9e3, "max_water_flow_rate_m3s": 0.001 }),
            &["as Autosize"],
        ),
        (
            component,
            "PumpConstantSpeed",
            json!({ "rated_flow_rate_m3s": 0.1, "rated_power_w": 100 }),
            &["19928 W"],
        ),
        (
            component,
            "AirLoopHVACUnitarySystem",
            json!({ "rated_cop": 4 }),
            &["CoilCoolingDXSingleSpeed"],
        ),
        (component, "Boiler Hot", json!({ "fuel_type": "Coal" }), &["not found", "Did you mean"]),
        (
            manager,
            "SetpointManagerWarmest",
            json!({ "minimum_setpoint_temperature": 19 }),
            &["at most maximum"],
        ),
        (
            manager,
            "SetpointManagerWarmest",
            json!({ "strategy": "Coolest" }),
            &["MaximumTemperature"],
        ),
        (
            manager,
            "SetpointManagerOutdoorAirReset",
            json!({ "outdoor_low_temperature": 24 }),
            &["below"],
        ),
        (
            manager,
            "SetpointManagerScheduled",
            json!({ "control_variable": "HumidityRatio" }),
            &["humidity ratios"],
        ),
        (manager, "SetpointManagerScheduled", json!({ "schedule": "None" }), &["not found"]),
        (
            manager,
            "SetpointManagerScheduledDualSetpoint",
            json!({ "high_setpoint_schedule": "6.7 C" }),
            &["rises above"],
        ),
        (
            economizer,
            "VAV",
            json!({ "economizer_control_type": "On" }),
            &["FixedDryBulb", "NoEconomizer"],
        ),
        (economizer, "VAV", json!({ "min_limit_drybulb_temp_c": 29 }), &["below max_limit"]),
        (
            economizer,
            "VAV",
            json!({ "economizer_control_type": "FixedDryBulb", "max_limit_drybulb_temp_c": null }),
            &["any weather"],
        ),
        (
            economizer,
            "Dual",
            json!({ "economizer_control_type": "FixedDryBulb" }),
            &["no outdoor air"],
        ),
        (
            ("sizing", "loop_name"),
            "Hot",
            json!({ "loop_design_temperature_difference_c": 0 }),
            &["above 0"],
        ),
        (
            ("sizing_system", "air_loop_name"),
            "VAV",
            json!({ "cooling_design_air_flow_method": "Flow/System" }),
            &["cooling_design_air_flow_rate_m3s"],
        ),
        (zones, "Shop", json!({ "zone_cooling_design_supply_air_temperature": 55 }), &["35 C"]),
        (
            zones,
            r#"["Shop", "Attic"]"#,
            json!({ "zone_cooling_sizing_factor": 1.1 }),
            &["Attic", "not found"],
        ),
    ] {
        let reply = client.call(
            &format!("set_{tool}_properties"),
            json!({ argument: name, "properties": properties }),
        );
        assert_eq!(reply["ok"], false, "{properties}");
        assert_mentions(&reply["error"], words);
    }
    assert!(saved(&site, &mut client, "after.osm") == zoo().as_bytes());
}

#[test]
fn methods_and_stated_powers_follow_the_values_that_are_set() {
    let site = Site::embedded();
    let mut client = opened(&site, "zoo.osm", zoo());
    let mut follows = |name, properties, key: &str| {
        set(&mut client, name, properties)["changes"][key]["new"].take()
    };
    let pump = "PumpVariableSpeed";
    follows(
        pump,
        json!({ "rated_pump_head_pa": 1e5, "rated_flow_rate_m3s": 0.01, "rated_power_w": 2000 }),
        "",
    );
    assert_eq!(follows(pump, json!({ "rated_pump_head_pa": 1.5e5 }), "rated_power_w"), 3000.0);
    assert_eq!(
        follows(pump, json!({ "rated_flow_rate_m3s": "Autosize" }), "rated_power_w"),
        "Autosize"
    );
    assert_eq!(
        follows(pump, json!({ "power_per_flow_w_per_m3s": 3e5 }), "design_power_sizing_method"),
        "PowerPerFlow"
    );
    assert_eq!(
        follows(pump, json!({ "rated_pump_head_pa": 1e5 }), "power_per_flow_w_per_m3s"),
        2e5
    );
    let efficient = json!({ "fan_total_efficiency": 0.75 });
    assert_eq!(
        follows("FanSystemModel", efficient, "design_power_sizing_method"),
        "TotalEfficiencyAndPressure"
    );
    assert_eq!(
        follows("FanConstantVolume", json!({ "motor_efficiency": 0.45 }), "fan_efficiency"),
        0.35
    );
    let least = json!({ "min_air_flow_rate_m3s": 0.1 });
    assert_eq!(
        follows("AirTerminalSingleDuctVAVReheat", least, "min_air_flow_method"),
        "FixedFlowRate"
    );

    let warmer = json!({ "zone_heating_design_supply_air_temperature_difference": 11, "dedicated_outdoor_air_low_setpoint_temp": 15 });
    let zones = client.ok(
        "set_sizing_zone_properties",
        json!({ "zone_names": ["Shop", "Room", "shop"], "properties": warmer }),
    );
    assert_eq!(column(&zones["results"], "zone"), ["Shop", "Room"]);
    let changes = &zones["results"][1]["changes"];
    assert_eq!(
        changes["zone_heating_design_supply_air_temp_input_method"]["new"],
        "TemperatureDifference"
    );
    assert_eq!(changes["account_for_dedicated_outdoor_air_system"]["new"], true);
    let mut economizer = |properties| {
        client.ok(
            "set_economizer_properties",
            json!({ "air_loop_name": "VAV", "properties": properties }),
        )
    };
    assert_mentions(
        &economizer(json!({ "max_limit_drybulb_temp_c": null }))["notes"],
        &["no effect"],
    );
    assert_eq!(
        economizer(json!({ "economizer_control_type": "fixed dry bulb" }))["changes"]["max_limit_drybulb_temp_c"]
            ["new"],
        21.1
    );
    let sized = client.ok(
        "set_sizing_properties",
        json!({ "loop_name": "Chilled", "properties": { "design_loop_exit_temperature_c": 9 } }),
    );
    assert_mentions(&sized["notes"], &["still holds it at 6.7 C"]);
}

#[test]
fn zones_that_share_their_sizing_change_only_together() {
    let site = Site::embedded();
    let shared = "Zone, Attic; Zone, Shed; ZoneList, Both, Room, Attic; Sizing:Zone, Both, , 13, , , 40, , 0.008, 0.008;";
    let mut client = opened(&site, "box.idf", format!("{BOX}{shared}"));
    let factor =
        |zones| json!({ "zone_names": zones, "properties": { "zone_cooling_sizing_factor": 1.2 } });
    assert_mentions(
        client.refused("set_sizing_zone_properties", factor(json!("Room"))),
        &["Both", "Attic"],
    );
    assert_mentions(
        client.refused("set_sizing_zone_properties", factor(json!("Shed"))),
        &["add_object"],
    );
    let both = client.ok("set_sizing_zone_properties", factor(json!(["Room", "Attic"])));
    assert_eq!(
        both["results"][1]["changes"]["zone_cooling_sizing_factor"],
        json!({ "old": 1.0, "new": 1.2, "unit": "" })
    );
}

#[test]
fn the_engine_works_with_what_was_set() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let fan = json!({ "pressure_rise_pa": 600, "fan_total_efficiency": 0.6, "motor_efficiency": 0.8, "max_flow_rate_m3s": 2 });
    set(&mut client, "Supply Fan", fan);
    set(&mut client, "Supply Fan", json!({ "motor_efficiency": 0.96 }));
    set(
        &mut client,
        "Hot Pump",
        json!({ "rated_flow_rate_m3s": 0.002, "power_per_flow_w_per_m3s": 3e5, "rated_pump_head_pa": 1e5 }),
    );
    set(&mut client, "Hot Pump", json!({ "rated_pump_head_pa": 5e4 }));
    set(&mut client, "Preheat", json!({ "max_water_flow_rate_m3s": 0.0004 }));
    set(&mut client, "Preheat", json!({ "rated_capacity_w": 12_000 }));
    let factor = client.ok("get_sizing_zone_properties", json!({ "zone_name": "Zone 1" }));
    saved(&site, &mut client, "set.osm");
    let run = client.simulate(json!({ "osm_path": "set.osm", "design_day": true }));
    let results = rusqlite::Connection::open(run_file(&run, "run/eplusout.sql")).unwrap();
    let reported = |row: &str, column: &str| -> Value {
        let query = "SELECT Value FROM TabularDataWithStrings WHERE RowName = ? AND ColumnName = ?";
        let text: String = results.query_row(query, [row, column], |it| it.get(0)).unwrap();
        text.trim().parse::<f64>().unwrap().into()
    };
    assert_near(&reported("SUPPLY FAN", "Rated Electricity Rate"), 600.0 * 2.0 / 0.72, 0.01);
    assert_near(&reported("HOT PUMP", "Electricity Rate"), 300.0, 0.01);
    // The engine reports what the UA that it has solved for gives.
    assert_near(&reported("PREHEAT", "Nominal Total Capacity"), 12_000.0, 60.0);
    let sizes = fs::read_to_string(run_file(&run, "run/eplusout.eio")).unwrap();
    let used =
        sizes.lines().find(|it| it.contains("Cooling Sizing Factor Information, Zone ZONE 1,"));
    let used: f64 = used.unwrap().rsplit(',').next().unwrap().trim().parse().unwrap();
    assert_eq!(factor["properties"]["zone_cooling_sizing_factor"], used);
}

#[test]
fn all_speeds_of_a_coil_follow_its_rated_cop() {
    let site = Site::embedded();
    with_sdk(&site, "hvac_speeds_osm.py", &[]);
    let paths = json!({ "osm_path": site.path("speeds.osm"), "output_path": "speeds.idf" });
    site.client().ok("convert_osm_to_idf", paths);
    for file in ["speeds.osm", "speeds.idf"] {
        let mut client = site.client();
        client.ok("load_model", json!({ "file_path": site.path(file) }));
        // One is rated at its highest speed, and the other at its first.
        assert_eq!(get(&mut client, "Staged")["rated_cop"], 4.0);
        assert_eq!(get(&mut client, "Variable")["rated_cop"], 5.0);
        set(&mut client, "Staged", json!({ "rated_cop": 4.4 }));
        set(&mut client, "Variable", json!({ "rated_cop": 3.5, "rated_capacity_w": 9000 }));
        assert_eq!(get(&mut client, "Variable")["rated_capacity_w"], 9000.0);
        let text = String::from_utf8(saved(&site, &mut client, file)).unwrap();
        let lines = text.lines().filter(|it| it.contains("Cooling COP"));
        let mut cops: Vec<_> = lines.filter_map(|it| it.trim().split([',', ';']).next()).collect();
        cops.retain(|it| !it.is_empty());
        cops.sort();
        assert_eq!(cops, ["2.8", "3.5", "4.4", "5.5"], "{file}");
    }
}
