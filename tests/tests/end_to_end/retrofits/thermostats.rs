use bem_building::contents::Timetable;
use bem_document::{Document, Format, Version};

use super::*;

fn schedule(client: &mut Client, name: &str) -> Value {
    client.ok("get_schedule_details", json!({ "schedule_name": name }))["schedule"].take()
}

#[test]
fn design_days_change_only_when_asked_and_other_zones_never() {
    let site = Site::embedded();
    let mut client = with_office(&site);
    client.ok("adjust_thermostat_setpoints", json!({ "heating_offset_f": -9, "zones": [CORE] }));
    let own = schedule(&mut client, "Heating Sch Adjusted");
    assert_eq!(
        [&own["default_day_profile"]["24:00"], &own["winter_design_day_profile"]["24:00"]],
        [19.0, 24.0]
    );
    assert_eq!(schedule(&mut client, "Heating Sch")["minimum"], 24.0);

    client.ok(
        "adjust_thermostat_setpoints",
        json!({ "cooling_offset_f": 1.8, "alter_design_days": true }),
    );
    let shared = schedule(&mut client, "Cooling Sch");
    assert_eq!([&shared["minimum"], &shared["maximum"]], [29.0; 2]);
}

#[test]
fn setback_follows_the_people_with_time_to_recover() {
    let site = Site::embedded();
    let mut client = with_office(&site);
    applied(&mut client, "add_thermostat_setback", json!({}));
    let heating = schedule(&mut client, "Heating Sch");
    assert_eq!(
        heating["default_day_profile"],
        json!({ "04:00": 15.6, "22:00": 24.0, "24:00": 15.6 })
    );
    assert_eq!(heating["winter_design_day_profile"], json!({ "24:00": 24.0 }));
    assert_eq!(heating["num_rules"], 2);
    assert_mentions(
        &apply(&mut client, "add_thermostat_setback", json!({}))["message"],
        &["set back as far already"],
    );

    let mut client = opened(&site, "rooms.idf", ROOMS);
    let hours = json!({ "zones": "East Room", "occupied_from_hour": 9, "occupied_until_hour": 17.5, "recovery_hours": 1 });
    applied(&mut client, "add_thermostat_setback", hours);
    assert_has(
        &objects(&site, &mut client),
        &[
            "ThermostatSetpoint:DualSetpoint,Setpoints,Heat To,Cool To",
            "ZoneControl:Thermostat,East Thermostat,East Room,Both Ways,ThermostatSetpoint:DualSetpoint,Setpoints Setback",
            "Schedule:Constant,Heat To,Any Number,21",
            "Schedule:Compact,Heat To Setback,Any Number,Through: 12/31,For: SummerDesignDay WinterDesignDay,Until: 24:00,21,\
         For: Sunday Saturday Holiday CustomDay1 CustomDay2,Until: 24:00,15.6,For: AllOtherDays,Until: 08:00,15.6,Until: 17:30,21,",
        ],
    );
}

#[test]
fn a_templates_constant_setpoints_move_too() {
    let site = Site::embedded();
    let template = "Version, 25.2; Zone, Room; HVACTemplate:Thermostat, Plain, , 20, , 25;
        HVACTemplate:Zone:IdealLoadsAirSystem, Room, Plain;";
    let mut client = opened(&site, "template.idf", template);
    assert_mentions(
        client.refused("adjust_thermostat_setpoints", json!({ "cooling_offset_f": -10 })),
        &["cross"],
    );
    let reply = client.ok("adjust_thermostat_setpoints", json!({ "cooling_offset_f": -9 }));
    assert_eq!([&reply["overall"][0]["before"], &reply["overall"][0]["after"]], [25.0, 20.0]);
    assert_mentions(&reply["runner_messages"]["warnings"], &["sized for the former setpoints"]);
}

#[test]
fn any_year_of_weeks_and_days_is_shifted_hour_for_hour() {
    let (site, mut random) = (Site::embedded(), fastrand::Rng::with_seed(9));
    let mut client = site.client();
    let schema = bem_tests::engines().schema(Version::new(25, 2), &|_| {}).unwrap();
    let hours = |bytes: Vec<u8>| {
        let model = Document::parse(bytes, Format::Idf, schema.clone()).unwrap();
        let table = Timetable::of(model.find(None, "Year").unwrap(), 2024).unwrap();
        [table.dates, table.special.into()].concat()
    };
    for _ in 0..25 {
        let mut idf = String::from("Version, 25.2;");
        for day in 0..4 {
            let values: Vec<_> = (0..24).map(|_| random.u8(..3).to_string()).collect();
            idf += &format!("Schedule:Day:Hourly, Day {day}, , {};", values.join(","));
        }
        for week in 0..2 {
            let days: Vec<_> = (0..12).map(|_| format!("Day {}", random.u8(..4))).collect();
            idf += &format!("Schedule:Week:Daily, Week {week}, {};", days.join(","));
        }
        let (month, day) = (random.u8(1..=12), random.u8(1..28));
        idf += &format!(
            "Schedule:Year, Year, , Week 0, 1, 1, {month}, {day}, Week 1, {month}, {}, 12, 31;",
            day + 1
        );
        client.ok("load_model", json!({ "file_path": site.write("year.idf", &idf) }));
        let shift = random.i32(1..24) * if random.bool() { 1 } else { -1 };
        client.ok("shift_schedule_time", json!({ "schedule_name": "year", "shift_hours": shift }));
        let mut expected = hours(idf.into_bytes());
        expected.iter_mut().for_each(|day| day.rotate_right(shift.rem_euclid(24) as usize));
        assert!(hours(saved(&site, &mut client, "shifted.idf")) == expected, "by {shift} hours");
    }
}

#[test]
fn servers_and_cold_stores_are_not_set_back() {
    let site = Site::embedded();
    let servers = "ElectricEquipment, Servers, East Room, Always On, Watts/Area, , 400;";
    let model = ROOMS.replace("People, Staff, Rooms", "People, Staff, West Room") + servers;
    let mut client = opened(&site, "servers.idf", model);
    for measure in ["add_thermostat_setback", "reduce_plug_loads"] {
        assert_eq!(
            applied(&mut client, measure, json!({}))["skipped"][0]["objects"][0],
            "East Room"
        );
    }
    let kept = [
        "ZoneControl:Thermostat,East Thermostat,East Room,Both Ways,ThermostatSetpoint:DualSetpoint,Setpoints",
        "Schedule:Constant,Cool To,Any Number,24",
        "ElectricEquipment,Servers,East Room,Always On,Watts/Area,,400",
    ];
    let all = objects(&site, &mut client);
    assert!(kept.iter().all(|it| all.iter().any(|own| own == it)), "{all:#?}");
    let named = applied(&mut client, "reduce_plug_loads", json!({ "zones": "East Room" }));
    assert_eq!(named["overall"][0]["after"], 326.4);

    let cold = ROOMS.replace("Any Number, 21", "Any Number, 1").replace("Number, 24", "Number, 4");
    let mut client = opened(&site, "cold.idf", cold);
    assert_eq!(apply(&mut client, "add_thermostat_setback", json!({}))["applied"], false);
}

#[test]
fn a_program_that_overrides_a_schedule_overrides_its_copy() {
    let site = Site::embedded();
    let programs =
        "EnergyManagementSystem:Actuator, Heat, Heat To, Schedule:Constant, Schedule Value;
        EnergyManagementSystem:Actuator, Lamps, East Lamps, Lights, Electricity Rate;
        EnergyManagementSystem:ProgramCallingManager, Caller, BeginTimestepBeforePredictor, Late;
        EnergyManagementSystem:Program, Late, IF Hour==5, set heat=12, ELSE, SET Heat = NULL, ENDIF,
            SET Lamps = NULL;";
    let mut client = opened(&site, "programs.idf", format!("{ROOMS}{programs}"));
    let east = json!({ "heating_offset_f": -2, "zones": "East Room" });
    applied(&mut client, "adjust_thermostat_setpoints", east);
    assert_has(
        &objects(&site, &mut client),
        &[
            "EnergyManagementSystem:Actuator,Heat,Heat To,Schedule:Constant,",
            "EnergyManagementSystem:Actuator,Heat_2,Heat To Adjusted,Schedule:Compact,",
            "EnergyManagementSystem:Program,Late,IF Hour==5,SET Heat_2 = 12,set heat=12,ELSE,SET Heat_2 = NULL,SET Heat = NULL,ENDIF",
        ],
    );
    let reply = applied(&mut client, "install_led_lighting", json!({}));
    assert_mentions(&reply["runner_messages"]["warnings"], &["A program sets"]);
    crate::buildings::simulate_soundly(
        &mut client,
        json!({ "epw_path": CHICAGO, "design_day": true }),
    );
}
