//! Why runs fail or miss their setpoints, and whether their figures are credible.

use std::fs;
use std::io::Write;

use crate::fixtures::*;

const ROOMS: &str = include_str!("../../data/two_rooms.idf");
const FAULTS: &str = include_str!("../../data/faults.txt");
/// Two weeks of January in place of the design days.
const WINTER: &str = "Yes, Yes, No; => Yes, No, Yes;";
const SERIES: &str =
    "+ Output:Variable, *, Zone Heating Setpoint Not Met While Occupied Time, Hourly;";

/// The head of `faults.txt` explains the lines.
fn rooms<'a>(edits: impl IntoIterator<Item = &'a str>) -> String {
    edits.into_iter().fold(ROOMS.to_owned(), |model, edit| {
        let edited = match (edit.split_once(" =>"), edit.split_at(2)) {
            (_, ("+ ", line)) => format!("{model}{line}\n"),
            (_, ("- ", start)) => {
                model.split_inclusive('\n').filter(|it| !it.starts_with(start)).collect()
            }
            (replacement, _) => {
                model.replacen(replacement.unwrap().0, replacement.unwrap().1.trim(), 1)
            }
        };
        assert_ne!(edited, model, "{edit}");
        edited
    })
}

fn diagnosed(client: &mut Client, arguments: Value) -> Value {
    let run = client.run(arguments);
    let diagnosis = client.about("diagnose_run", &run);
    assert!(diagnosis.to_string().len() < 10_000, "{diagnosis}");
    diagnosis
}

fn make(client: &mut Client, call: &Value) -> Value {
    client.ok(call["tool"].as_str().unwrap(), call["arguments"].clone())
}

/// Makes every call that is offered. If they claim to mend it, returns the next run's diagnosis.
fn follow(client: &mut Client, diagnosis: &Value, problem: &Value) -> Option<Value> {
    assert!(!list(&problem["fix"]["calls"]).is_empty(), "{problem}");
    for call in list(&diagnosis["before_fixes"]).iter().chain(list(&problem["fix"]["calls"])) {
        make(client, call);
    }
    let next = (problem["fix"]["complete"] == true).then(|| {
        assert_eq!(diagnosis["after_fixes"]["tool"], "run_simulation");
        diagnosed(client, diagnosis["after_fixes"]["arguments"].clone())
    });
    client.ok("clear_session", json!({}));
    next
}

/// A share of the table, so that the shares run side by side.
fn faults(share: usize) {
    let site = Site::embedded();
    let mut client = site.client();
    for fault in FAULTS.split("\n= ").skip(1 + share).step_by(2) {
        let mut lines = fault.lines().filter(|line| !line.is_empty());
        let head: Vec<_> = lines.next().unwrap().split(" | ").collect();
        let period = json!({ "design_day": !fault.contains("Yes, ") });
        let diagnosis =
            diagnosed(&mut client, and(model(&site, "faulty.idf", rooms(lines)), period));
        let problem = &diagnosis["problems"][0];
        assert_eq!([&problem["kind"], &diagnosis["root_cause"]], [head[0]; 2], "{diagnosis}");
        assert!(
            head[1] == "-" || column(&problem["objects"], "name").contains(&head[1]),
            "{problem}"
        );
        let next = follow(&mut client, &diagnosis, problem);
        assert_eq!(next.is_some(), head.get(2) == Some(&"mends"), "{problem}");
        if let Some(next) = next {
            assert_eq!(next["status"], "success", "{problem} {next}");
            assert!(!column(&next["problems"], "kind").contains(&head[0]), "{problem} {next}");
        }
    }
}

#[test]
fn each_known_error_is_traced_and_its_calls_work() {
    faults(0);
}

#[test]
fn each_known_error_is_traced_and_its_calls_work_too() {
    faults(1);
}

#[test]
fn every_known_kind_has_a_fault() {
    let catalogue =
        fs::read_to_string(repository("crates/diagnosis/src/errors/catalogue.rs")).unwrap();
    let names = catalogue.split(" [\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    let names: Vec<_> = names.collect();
    assert!(names.len() > 60);
    let manual = fs::read_to_string(repository("docs/diagnosis.md")).unwrap();
    for name in names {
        assert!(
            FAULTS.contains(&format!("\n= {name} |")) && manual.contains(&format!("`{name}`")),
            "{name}"
        );
    }
}

#[test]
fn a_run_with_no_energy_a_flood_or_a_timeout_is_explained() {
    let site = Site::embedded();
    let mut client = site.client();
    let saved = model(&site, "rooms.idf", ROOMS);
    let asked = diagnosed(&mut client, and(saved.clone(), json!({ "design_day": true })));
    assert_eq!((&asked["root_cause"], &asked["problem_count"]), (&Value::Null, &json!(0)));

    let run = client.simulate(saved);
    let diagnosis = client.ok("diagnose_run", json!({}));
    assert_eq!(diagnosis["root_cause"], "no_weather_run");
    let next = follow(&mut client, &diagnosis, &diagnosis["problems"][0]).unwrap();
    assert_eq!(next["root_cause"], Value::Null, "{next}");

    // The flood's count stands after more messages than are kept, and after a line of 5 MB.
    let path = run_file(&run, "run/eplusout.err");
    fs::remove_file(&path).unwrap();
    let mut log = fs::File::create(path).unwrap();
    let noise = format!("   ** Warning ** Something about \"{}\"\n", "É ".repeat(200));
    writeln!(log, "{}   ** Warning ** {}", noise.repeat(3000), "x".repeat(5_000_000)).unwrap();
    writeln!(
        log,
        "   *************  ** Warning ** Odd flow in Fan:ConstantVolume=SUPPLY FAN continues"
    )
    .unwrap();
    writeln!(log, "   *************  **   ~~~   **   This error occurred 1900000 total times;")
        .unwrap();
    let diagnosis = client.about("diagnose_run", &run);
    let flood = &diagnosis["problems"][0];
    assert_eq!((&flood["kind"], &flood["count"]), (&json!("recurring_warning"), &json!(1_900_000)));
    assert_eq!(column(&flood["objects"], "name"), ["Supply Fan"]);

    let idle = ["Lights", "ZoneHVAC", "ZoneControl"].iter().fold(BOX.to_owned(), |model, start| {
        model.split_inclusive('\n').filter(|line| !line.starts_with(start)).collect()
    });
    let idle = idle.replace("12, 31", "1, 2");
    assert_eq!(diagnosed(&mut client, model(&site, "idle.idf", idle))["root_cause"], "zero_energy");

    let slow = and(model(&site, "slow.idf", slow_box()), json!({ "timeout_seconds": 1 }));
    let diagnosis = diagnosed(&mut client, slow);
    assert_eq!(diagnosis["root_cause"], "timeout");
    follow(&mut client, &diagnosis, &diagnosis["problems"][0]);
}

#[test]
fn an_osms_own_objects_are_named_and_mended() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok("create_example_osm", json!({}));
    client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
    let listed = client.ok("list_objects", json!({ "object_type": "OS:Sizing:Zone" }));
    let zone = client.ok("list_model_objects", json!({ "object_type": "ThermalZone" }))["objects"]
        [0]["name"]
        .take();
    assert!(listed.to_string().contains(zone.as_str().unwrap()));
    let set = json!({ "zone_cooling_design_supply_air_temperature": 55 });
    client.ok("update_objects", json!({ "object_type": "OS:Sizing:Zone", "set": set }));
    let diagnosis = diagnosed(&mut client, json!({ "design_day": true }));
    let problem = &diagnosis["problems"][0];
    assert_eq!(problem["kind"], "crossed_supply_temperatures", "{diagnosis}");
    assert_eq!(problem["objects"][0], json!({ "object_type": "OS:ThermalZone", "name": zone }));
    assert_eq!(diagnosis["before_fixes"][0]["tool"], "open_model");
    assert_eq!(follow(&mut client, &diagnosis, problem).unwrap()["status"], "success");
}

#[test]
fn a_failure_outside_the_engines_checks_is_explained() {
    let site = Site::embedded();
    let mut client = site.client();
    site.write("lighting.csv", hourly("1"));
    let unreadable = box_osm().replacen("OS:Space,", "OS:Space,\n  Lost,", 1);
    let diagnosis = diagnosed(&mut client, model(&site, "box.osm", unreadable));
    assert_eq!(diagnosis["root_cause"], "translation_failed", "{diagnosis}");

    let overlong = format!("{BOX}HVACTemplate:Thermostat, Usual, , 20, , 25, 1, 2;\n");
    let diagnosis = diagnosed(&mut client, model(&site, "template.idf", overlong));
    assert_mentions(&diagnosis["problems"][0]["message"], &["Too many fields"]);

    // The engine names the schedule and then crashes. Without its message, only the crash is known.
    let run = client.run(model(&site, "box.idf", box_with("Room, Lighting", "Room, Nothing")));
    assert_eq!(client.about("diagnose_run", &run)["root_cause"], "missing_schedule");
    fs::remove_file(run_file(&run, "run/eplusout.err")).unwrap();
    let diagnosis = client.about("diagnose_run", &run);
    assert_eq!(diagnosis["root_cause"], "crash");
    make(&mut client, &diagnosis["before_fixes"][0]);
    assert_mentions(make(&mut client, &diagnosis["problems"][0]["fix"]["calls"][0]), &["Nothing"]);
}

#[test]
fn unmet_hours_get_their_zone_and_their_reason() {
    let site = Site::embedded();
    let mut client = site.client();
    let setback = "+ Schedule:Compact, Heat To, Any Number, Through: 12/31, For: WinterDesignDay, Until: 24:00, 21, \
        For: AllOtherDays, Until: 8:00, 10, Until: 17:00, 21, Until: 24:00, 10;";
    let july = ["1, 1, , 1, 14 => 7, 8, , 7, 21", "- SizingPeriod:DesignDay, Hot"];
    let cases: [(&str, &str, bool, &[&str]); 9] = [
        ("undersized", "Gas Boiler", true, &["NaturalGas, Autosize => NaturalGas, 1500"]),
        (
            "design_days",
            "Cold Day",
            true,
            &[
                "WinterDesignDay, -20, 0, , , Wetbulb, -20 => WinterDesignDay, 15, 0, , , Wetbulb, 15",
                "- SizingPeriod:DesignDay, Hot",
            ],
        ),
        (
            "design_days",
            "Cold Day",
            true,
            &[july[0], july[1], "Watts/Area, , 8; => Watts/Area, , 40;"],
        ),
        (
            "off_while_occupied",
            "Supply Fan",
            true,
            &[
                "Supply Fan, Always On => Supply Fan, Mornings",
                "+ Schedule:Compact, Mornings, Share, Through: 12/31, For: AllDays, Until: 12:00, 1, Until: 24:00, 0;",
            ],
        ),
        (
            "supply_setpoint",
            "Water Control",
            true,
            &["Water Temperature, Any Number, 80 => Water Temperature, Any Number, 30"],
        ),
        (
            "single_zone_control",
            "East Room",
            false,
            &[
                "West Room, Office Hours, Watts/Area, , 6 => West Room, Office Hours, Watts/Area, , 40",
            ],
        ),
        (
            "setback_recovery",
            "Heat To",
            false,
            &["- Schedule:Constant, Heat To", setback, SERIES, "1.25, 1.15 => 1, 1"],
        ),
        (
            "tight_tolerance",
            "East Room",
            true,
            &[
                "+ OutputControl:ReportingTolerances, 0, 0;",
                "- SetpointManager:SingleZone",
                "+ SetpointManager:MultiZone:Heating:Average, Supply Air Control, Air Handler, 13, 40, Controlled Air;",
            ],
        ),
        (
            "no_equipment",
            "West Room",
            false,
            &[
                july[0],
                "CoilSystem:Cooling:DX, Cooling Section, Fan Out => Duct, Cooling Section, Fan Out",
                "- CoilSystem",
                "- Coil:Cooling",
                "+ Duct, Cooling Section, Fan Out, Cooled Air;",
            ],
        ),
    ];
    for (kind, object, mends, edits) in cases {
        let edits = edits.iter().copied().chain([WINTER]);
        let diagnosis = diagnosed(&mut client, model(&site, "rooms.idf", rooms(edits)));
        let (unmet, reason) = (&diagnosis["unmet_hours"], &diagnosis["unmet_hours"]["reasons"][0]);
        assert_eq!([&reason["kind"], &diagnosis["root_cause"]], [kind; 2], "{diagnosis}");
        assert!(column(&reason["objects"], "name").contains(&object), "{reason}");
        let worst = &unmet["zones"][0];
        if kind == "setback_recovery" {
            assert_near(&worst["when"]["by_month"]["1"], number(&worst["hours"]), 0.01);
            let at = |hour: &str| worst["when"]["by_hour"][hour].as_f64().unwrap_or(0.0);
            assert!(at("8") > at("9") && at("9") > at("11"), "{worst}");
            assert!(worst["when"]["by_hour"]["7"].is_null());
        } else {
            assert_eq!(unmet["to_see_when"][0]["tool"], "add_output_variable");
        }
        let next = follow(&mut client, &diagnosis, reason);
        assert_eq!(next.is_some(), mends, "{reason}");
        let hours = |it: &Value| {
            ["heating_hours", "cooling_hours"]
                .iter()
                .filter_map(|key| it["unmet_hours"][key].as_f64())
                .sum::<f64>()
        };
        assert!(
            next.as_ref().is_none_or(|next| hours(next) < hours(&diagnosis) / 4.0),
            "{reason} {next:?}"
        );
    }
}

/// Each check's status by its name, and the findings.
fn checked(client: &mut Client, arguments: Value) -> (Value, Value) {
    let reply = client.ok("run_qaqc_checks", arguments);
    assert!(reply.to_string().len() < 10_000, "{reply}");
    let mut found = (json!({}), json!({}));
    for finding in list(&reply["findings"]) {
        let name = finding["check"].as_str().unwrap();
        match finding["status"].as_str().unwrap() {
            "not_checked" => assert_mentions(&finding["message"], &["Not checked: "]),
            _ => assert!(
                finding["threshold"].is_string() && finding["source"].is_string(),
                "{finding}"
            ),
        }
        (found.0[name], found.1[name]) = (finding["status"].clone(), finding.clone());
    }
    found
}

#[test]
fn a_sound_year_passes_its_checks_and_a_faulty_one_does_not() {
    let site = Site::embedded();
    let mut client = site.client();
    let common = [
        "Timestep, 4 => Timestep, 2",
        "Two Rooms => Two Room Office",
        "+ Output:Meter, HeatingCoils:EnergyTransfer, Hourly;",
        "+ Output:Meter, CoolingCoils:EnergyTransfer, Hourly;",
    ];
    let year = |edits: &[&str]| {
        and(
            model(&site, "rooms.idf", rooms(common.iter().chain(edits).copied())),
            json!({ "annual": true }),
        )
    };
    let tank = |degrees| {
        format!(
            "+ Schedule:Constant, Tap, , {degrees};\nWaterHeater:Mixed, Tank, 0.1, Tap, 2, 90, Cycle, 3000, , , , NaturalGas, 0.8, , , , , , , , Schedule, Heat To, , , 1, , 1, , 0.0000005;"
        )
    };
    let run =
        client.simulate(year(&[&tank(60), "+ OutputControl:ReportingTolerances, 0.556, 0.556;"]));
    let (statuses, findings) = checked(&mut client, json!({ "template": "90.1-2019" }));
    assert!(statuses.as_object().unwrap().values().all(|it| it == "pass"), "{findings}");
    assert_eq!(statuses.as_object().unwrap().len(), 13);
    let eui = number(&run["results"]["eui_MJ_m2"]);
    assert_mentions(
        &findings["eui"],
        &[&format!("{eui:.0} MJ/m2"), "Office (from the building's name) in zone 5A"],
    );
    assert_mentions(
        &findings["internal_loads"],
        &["Lighting 6.0 W/m2, equipment 8.0 W/m2, 5.0 people", "90.1-2019"],
    );
    assert_mentions(&findings["schedules"], &["occupancy 3285"]);

    client.simulate(year(&[
        &tank(30),
        "Foam, Rough, 6 => Foam, Rough, 0.3",
        "East Room, Office Hours, Watts/Area, , 6 => East Room, Always On, Watts/Area, , 70",
        "Autosize, 0.85, , => 2000, 0.6, ,",
        "1.25, 1.15 => 1.25, 2.1",
        "Flat Line, 1, 0 => Flat Line, 0.7, 0",
        "Water Temperature, Any Number, 80 => Water Temperature, Any Number, 60",
        "NodeList, Controlled Air, Cooled Air, => SetpointManager:Scheduled, Cold Deck, Temperature, Twelve, Cooled Air; NodeList, Controlled Air,",
        "+ Schedule:Constant, Twelve, , 12;",
    ]));
    let (statuses, findings) = checked(&mut client, json!({}));
    assert_eq!(statuses["unmet_hours"], "fail");
    for (check, word) in [
        ("eui", "times the highest"),
        ("end_uses", "lighting"),
        ("simultaneous_htg_clg", "setpoints differ"),
        ("internal_loads", "East Room"),
        ("schedules", "Lighting"),
        ("envelope", "Wall Shell (114 m2)"),
        ("mech_efficiency", "Gas Boiler: 0.60"),
        ("part_load_eff", "Cooler: Flat Line is 0.70"),
        ("capacity", "Gas Boiler: nominal capacity is 2000 W"),
        ("supply_air_temp", "Hot Water is sized for 80.0 C"),
        ("mech_type", "Air Handler"),
        ("dhw", "Tank is set to 30.0 C"),
    ] {
        assert_eq!(statuses[check], "warning", "{}", findings[check]);
        assert_mentions(&findings[check]["items"], &[word]);
    }
}

#[test]
fn baseline_systems_raise_no_alarm() {
    let site = Site::embedded();
    let mut client = site.client();
    for (system, checks) in
        [("04", "mech_efficiency"), ("07", "mech_efficiency"), ("09", "capacity")]
    {
        let plan = json!({ "name": system, "num_floors": 1, "perimeter_zone_depth": 0, "ashrae_sys_num": system });
        client.ok("create_baseline_osm", plan);
        client.ok("change_building_location", json!({ "weather_file": CHICAGO }));
        client.simulate(json!({ "design_day": true }));
        let (statuses, findings) = checked(&mut client, json!({ "checks": checks }));
        assert_eq!(statuses[checks], "pass", "{findings}");
    }
}

#[test]
fn boilers_that_share_a_load_are_judged_together() {
    let site = Site::embedded();
    let mut client = site.client();
    // The plant needs 5.4 kW.
    for (watts, status) in [(3500, "pass"), (1000, "warning")] {
        let boilers = format!(
            "NaturalGas, Autosize, 0.85, , , Autosize, 0, 1.1, 1, Pump Out, => NaturalGas, {watts}, 0.85, , , Autosize, 0, 1.1, 1, Pump Out, Between; \
            Boiler:HotWater, Twin, NaturalGas, {watts}, 0.85, , , Autosize, 0, 1.1, 1, Between,"
        );
        let edits = [
            "Gas Boiler, Pump Out, => Gas Boiler, Pump Out, Between, Boiler:HotWater, Twin, Between,",
            "Boilers, Boiler:HotWater, => Boilers, Boiler:HotWater, Twin, Boiler:HotWater,",
            &boilers,
        ];
        client.simulate(model(&site, "rooms.idf", rooms(edits)));
        let (statuses, findings) = checked(&mut client, json!({ "checks": "capacity" }));
        assert_eq!(statuses["capacity"], status, "{findings}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_prototypes_loads_and_equipment_raise_no_alarm() {
    let site = Site::embedded().with("OSMCP_ALLOWED_ROOTS", corpus("").display());
    let mut client = site.client();
    for name in ["OfficeSmall", "RestaurantFastFood", "RetailStandalone"] {
        let path = corpus(&format!("idf/ASHRAE901_{name}_STD2019_Denver.idf"));
        client.simulate(json!({ "model_path": path, "epw_path": CHICAGO, "design_day": true }));
        let checks = json!({ "checks": "internal_loads, schedules, mech_efficiency", "template": "90.1-2019" });
        let (statuses, findings) = checked(&mut client, checks);
        assert!(statuses.as_object().unwrap().values().all(|it| it == "pass"), "{findings}");
    }
}

#[test]
fn a_check_that_cannot_be_made_says_why() {
    let site = Site::embedded();
    let mut client = site.client();
    assert_mentions(client.refused("run_qaqc_checks", json!({})), &["run_simulation"]);
    client.simulate(json!({ "model_path": site.write("rooms.idf", ROOMS) }));
    let (statuses, findings) = checked(&mut client, json!({}));
    for (check, word) in [
        ("eui", "annual=true"),
        ("end_uses", "annual=true"),
        ("unmet_hours", "annual=true"),
        ("simultaneous_htg_clg", "annual=true"),
        ("schedules", "building_type"),
        ("envelope", "climate_zone"),
        ("dhw", "no water heater"),
    ] {
        assert_eq!(statuses[check], "not_checked", "{check}");
        assert_mentions(&findings[check]["message"], &[word]);
    }
    let given = json!({ "checks": "check_envelope_conductance, Schedules", "climate_zone": "5a", "building_type": "small office" });
    assert_eq!(checked(&mut client, given).0, json!({ "envelope": "pass", "schedules": "pass" }));
    for (arguments, word) in [
        (json!({ "checks": ["envelop"] }), "Did you mean envelope"),
        (json!({ "building_type": "Castle" }), "Office"),
        (json!({ "climate_zone": "9Z" }), "6B"),
        (json!({ "template": "90.1-1999" }), "90.1-2019"),
    ] {
        assert_mentions(client.refused("run_qaqc_checks", arguments), &[word]);
    }

    site.write("lighting.csv", hourly("1"));
    client.simulate(model(&site, "box.osm", box_osm()));
    let (statuses, findings) = checked(&mut client, json!({ "building_type": "Office" }));
    assert_eq!(statuses["mech_efficiency"], "not_checked", "{findings}");
    assert_ne!(statuses["envelope"], "not_checked", "{findings}");
}
