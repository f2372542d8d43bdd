//! The figures of real runs, where other tools have got them wrong.

use std::fs;

use crate::fixtures::*;

const WATER: &str = "WaterUse:Equipment, Tap, Taps, 0.00001, Always;";

#[test]
fn figures_are_the_same_whatever_units_the_model_asks_for() {
    let site = Site::embedded();
    let mut client = site.client();
    let mut first = None;
    for (conversion, unit) in [
        ("None", "GJ"),
        ("JtoKWH", "kWh"),
        ("JtoMJ", "GJ"),
        ("InchPound", "GJ"),
        ("InchPound; Output:SQLite, , InchPound", "kBtu"),
        ("InchPoundExceptElectricity; Output:SQLite, , InchPoundExceptElectricity", "kBtu"),
    ] {
        let run = client.simulate(model(
            &site,
            "box.idf",
            format!("{BOX}{WATER}OutputControl:Table:Style, HTML, {conversion};"),
        ));
        let metrics = client.about("extract_summary_metrics", &run)["metrics"].take();
        assert_eq!(metrics["total_site_energy"]["detail"]["units"], unit);
        assert_near(&metrics["total_building_area_m2"], 100.0, 0.01);
        assert_near(
            &metrics["eui_MJ_m2"],
            *first.get_or_insert(number(&metrics["eui_MJ_m2"])),
            0.06,
        );
        assert_near(&metrics["eui_kBtu_ft2"], number(&metrics["eui_MJ_m2"]) * 0.088_055, 0.002);

        let si = client.ok("extract_end_use_breakdown", of(&run, json!({ "units": "si" })));
        assert_near(&si["totals"]["Electricity"], 31.536, 0.005);
        assert_near(&si["water"]["total"], 315.36, 0.02);
        // Water is no fuel, and district heating water is one.
        let fuels = si["totals"].as_object().unwrap();
        assert_eq!(
            fuels.keys().collect::<Vec<_>>(),
            ["Electricity", "District Cooling", "District Heating Water"]
        );
        assert_near(&metrics["total_site_energy"]["value"], fuels.values().map(number).sum(), 0.02);
        let ip = client.about("extract_end_use_breakdown", &run);
        assert_near(&ip["totals"]["Electricity"], 29_890.4, 5.0);
        assert_near(&ip["water"]["total"], 83_309.3, 6.0);
    }
}

#[test]
fn only_a_whole_year_has_an_eui_and_annual_makes_one() {
    let site = Site::embedded();
    let mut client = site.client();
    let months = "RunPeriod, January, 1, 1, , 1, 31;\nRunPeriod, April, 4, 1, , 4, 30;\nOutput:SQLite, Simple;";
    let sizing_too = "SimulationControl, No, No, No, Yes,";
    for (text, simulated, lighting_gj) in [
        (
            box_with("SimulationControl, No, No, No, No, Yes", &format!("{sizing_too} No")),
            "1 design days only",
            None,
        ),
        (
            box_with("RunPeriod, Year, 1, 1, , 12, 31, , Sunday;", months),
            "1464 hours of weather in 2 run periods",
            Some(5.27),
        ),
    ] {
        let arguments = model(&site, "box.idf", &text);
        let saved = client.simulate(arguments.clone());
        let summary = client.about("extract_summary_metrics", &saved);
        assert_eq!(summary["simulated"]["description"], simulated);
        assert!(
            summary["metrics"]["eui_MJ_m2"].is_null() && saved["results"]["eui_kBtu_ft2"].is_null()
        );
        assert_eq!(
            summary["metrics"]["total_site_energy"]["value"].is_null(),
            lighting_gj.is_none()
        );
        assert_eq!(
            client.about("extract_end_use_breakdown", &saved)["totals"] == json!({}),
            lighting_gj.is_none()
        );
        assert!(lighting_gj.is_none_or(|expected| lighting(&mut client, &saved) == expected));
        assert_mentions(&summary["warnings"], &[simulated, "annual=true"]);

        // Design days that are simulated too add nothing to the year.
        let year = client.simulate(and(arguments, json!({ "annual": true })));
        assert_eq!(year["results"]["simulated"], "one year (8760 hours)");
        assert_eq!(lighting(&mut client, &year), LIGHTING_GJ);
        assert_eq!(fs::read_to_string(site.path("box.idf")).unwrap(), text);
    }
}

#[test]
fn design_days_need_no_weather_with_or_without_simulation_control() {
    let site = Site::embedded();
    for text in [BOX.into(), box_with("SimulationControl, No, No, No, No, Yes;", "")] {
        let run = site
            .client()
            .simulate(json!({ "model_path": site.write("box.idf", text), "design_day": true }));
        assert_eq!(run["results"]["simulated"], "1 design days only");
        assert!(run["results"]["unmet_hours_heating"].is_null() && run["epw_path"].is_null());
    }
}

#[test]
fn unmet_hours_are_the_facilitys_and_occupied_ones_are_told_apart() {
    let site = Site::embedded();
    let mut client = site.client();
    // Two zones that never reach 60 °C, with people in them for six hours a day.
    let weak =
        box_with("Ideal, , Supply;", "Ideal, , Supply, , , 80, 13, , , LimitCapacity, , 10;")
            .replace("Heating, , 20", "Heating, , 60")
            .replace("Cooling, , 25", "Cooling, , 70")
            + "People, Staff, Room, Mornings, People, 1, , , 0.3, , Activity;\n";
    let of_the_zone = |line: &&str| line.contains("Room") || line.starts_with("ZoneHVAC");
    let renamed = [
        "Room",
        " Floor",
        " Roof",
        "South",
        "East",
        "North",
        "West",
        "Lamps",
        " Thermostat,",
        " Equipment",
        " Supply",
        " Air",
        " Return",
        " Ideal",
        "Staff",
    ];
    let twin =
        renamed.iter().fold(weak.lines().filter(of_the_zone).collect::<String>(), |text, name| {
            text.replace(name, &name.replacen(|c: char| c.is_uppercase(), "X", 1))
        });
    let schedules = "Schedule:Constant, Activity, , 100;
        Schedule:Compact, Mornings, , Through: 12/31, For: AllDays, Until: 6:00, 1, Until: 24:00, 0;";
    let run = client.simulate(model(&site, "box.idf", weak + &twin + schedules));
    let summary = client.about("extract_summary_metrics", &run);
    let metrics = &summary["metrics"];
    assert_eq!(metrics["total_building_area_m2"], 200.0);
    assert_eq!(
        [&metrics["unmet_hours_heating"], &metrics["unmet_hours_heating_all_hours"]],
        [2190.0, 8760.0]
    );
    assert_eq!(summary["rating"], "suspect");
    assert_mentions(&summary["warnings"], &["Unmet hours total 2190"]);
}

#[test]
fn the_eui_states_its_basis_and_counts_multipliers_and_generation() {
    let site = Site::embedded();
    let mut client = site.client();
    let solar = "
        Zone, Shed, 0, 0, 0, 0, 1, 1;
        Floor:Adiabatic, Shed Floor, Shell, Shed, , 90, 180, 20, 0, 0, 10, 10;
        Roof, Shed Roof, Shell, Shed, , 180, 0, 20, 0, 3, 10, 10;
        Generator:PVWatts, Panels, 5, 5000, Standard, FixedOpenRack;
        ElectricLoadCenter:Generators, Array, Panels, Generator:PVWatts, 5000;
        ElectricLoadCenter:Inverter:PVWatts, Inverter;
        ElectricLoadCenter:Distribution, Plant, Array, Baseload, , , , DirectCurrentWithInverter, Inverter;";
    let run = client.simulate(model(
        &site,
        "box.idf",
        box_with("Room, 0, 0, 0, 0, 1, 1", "Room, 0, 0, 0, 0, 1, 3") + solar,
    ));
    let metrics =
        client.ok("extract_summary_metrics", of(&run, json!({ "include_raw": true })))["metrics"]
            .take();
    assert_eq!(
        [&metrics["total_building_area_m2"], &metrics["conditioned_area_m2"]],
        [400.0, 300.0]
    );
    assert_eq!(lighting(&mut client, &run), 94.61);
    let (total, net) =
        (number(&metrics["total_site_energy"]["value"]), number(&metrics["net_site_energy_GJ"]));
    assert!(total - net > 15.0);
    assert_near(&metrics["eui_MJ_m2"], total / 0.4, 0.001);
    assert_near(&metrics["net_eui_MJ_m2"], net / 0.4, 0.001);
    assert_near(&metrics["eui_per_conditioned_area_MJ_m2"], total / 0.3, 0.001);
    assert_near(&metrics["raw"]["eui"]["computed_eui"], total / 400.0, 1e-6);
    assert_mentions(&metrics["eui_basis"], &["total site energy", "total building area"]);
}

#[test]
fn a_fatal_error_fails_the_run_with_its_cause_and_leaves_no_metrics() {
    let site = Site::embedded();
    let mut client = site.client();
    let lamps: String = (0..300)
        .map(|n| format!("Lights, Lamp {n}, Hall {n}, Always, Watts/Area, , 1;\n"))
        .collect();
    let arguments = model(&site, "box.idf", format!("{BOX}{lamps}"));
    let run = client.run(arguments.clone());
    assert_eq!((&run["status"], &run["verdict"]["rating"]), (&json!("failed"), &json!("failed")));
    assert_mentions(&run["error"], &["EnergyPlus stopped", "Cause:", "LAMP"]);
    assert!(run["results"].is_null());
    for tool in ["extract_summary_metrics", "extract_end_use_breakdown"] {
        assert_mentions(client.refused(tool, of(&run, json!({}))), &["no_sql", "failed", "LAMP"]);
    }

    // The engine sums the 300 up in one more.
    let errors = client.about("extract_simulation_errors", &run);
    assert_eq!(
        [&errors["fatal_count"], &errors["severe_count"], &errors["causes"][1]["count"]],
        [1, 301, 300]
    );
    assert!(
        errors["truncated"] == true
            && errors.to_string().len() < 10_000
            && run.to_string().len() < 10_000
    );
    assert_eq!(
        list(
            &client.ok("extract_simulation_errors", of(&run, json!({ "max_results": 0 })))["severe"]
        )
        .len(),
        301
    );
    // It ran once, and a failure is never cached.
    assert!(!client.about("get_run_logs", &run)["text"].to_string().contains("Attempt 2"));
    assert_eq!(client.run(arguments)["cached"], false);
}

#[test]
fn a_crash_of_the_engine_names_the_error_before_it() {
    let site = Site::embedded();
    let run = site.client().run(model(&site, "box.idf", box_with("Room, Lighting", "Room, Nope")));
    assert_mentions(&run["error"], &["EnergyPlus crashed", "NOPE, item not found"]);
}

#[test]
fn a_success_with_severe_errors_is_suspect() {
    let site = Site::embedded();
    let run = site.client().simulate(model(
        &site,
        "box.idf",
        box_with("0.04, 0.4, MinimalShadowing, 25", "0.0001, 0.0001, MinimalShadowing, 2"),
    ));
    assert_eq!(run["verdict"]["rating"], "suspect");
    assert_mentions(&run["verdict"]["causes"][0], &["severe", "converge"]);
}

#[test]
fn a_leap_year_on_365_days_of_weather_is_pointed_out() {
    let site = Site::embedded();
    let run = site.client().simulate(model(
        &site,
        "box.idf",
        box_with("1, 1, , 12, 31, , Sunday", "1, 1, 2024, 12, 31, 2024"),
    ));
    assert_mentions(&run["notes"], &["2024 is a leap year", "29 February"]);
}

#[test]
fn a_model_that_switches_its_outputs_off_still_has_results() {
    let site = Site::embedded();
    let mut client = site.client();
    let off = format!(
        "{BOX}OutputControl:Files{};Output:Table:SummaryReports, EnvelopeSummary;",
        ", No".repeat(20)
    );
    let run = client.simulate(model(&site, "box.idf", off));
    assert_eq!(lighting(&mut client, &run), LIGHTING_GJ);
}
