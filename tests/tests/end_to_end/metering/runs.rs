//! A simulation in place of readings, and against them.

use bem_metering::{Period, clock};

use super::*;

/// Its lights draw 1 kW from 08:00 to 18:00 on weekdays, by a clock that keeps daylight saving.
fn office(outputs: &str) -> String {
    let schedule = "Schedule:Compact, Lighting, , Through: 12/31, For: Weekdays, Until: 08:00, 0.25, Until: 18:00, 1, Until: 24:00, 0.25, For: AllOtherDays, Until: 24:00, 0.25;
        RunPeriodControl:DaylightSavingTime, 2nd Sunday in March, 1st Sunday in November;";
    box_with("Schedule:Constant, Lighting, , 1;", &format!("{schedule}\n{outputs}"))
}

fn simulate(site: &Site, client: &mut Client, model: String) -> Value {
    client.simulate(json!({ "model_path": site.write("office.idf", model), "epw_path": CHICAGO }))
}

#[test]
fn a_typical_year_fits_readings_that_keep_its_schedule_in_another_year() {
    let site = Site::embedded();
    let mut client = site.client();
    register(&mut client, "America/Chicago");
    let zone = clock::zone("America/Chicago").unwrap();
    let [start, end] = ["2025-01-01", "2026-01-01"].map(|it| clock::parse(&zone, "", it).unwrap());
    let row = |at: i64| {
        let local = clock::civil(clock::wall_at(&zone, at));
        let is_open =
            local.weekday().to_monday_zero_offset() < 5 && (8..18).contains(&local.hour());
        let is_lost = Period::month(&zone, at).start == start && local.day() < 3;
        format!(
            "{local},{}\n",
            if is_lost {
                ""
            } else if is_open {
                "1"
            } else {
                "0.25"
            }
        )
    };
    let file: String = (start..end).step_by(1800).map(row).collect();
    client.ok(
        "import_readings",
        json!({ "csv_path": site.write("year.csv", file), "meter_id": "main", "unit": "kW" }),
    );

    let without = simulate(&site, &mut client, office("Output:Meter, *, RunPeriod;"));
    let building = json!({ "building_id": "b" });
    assert_mentions(
        client.refused("compare_to_measured", of(&without, building.clone())),
        &["add_output_meter", "Electricity:Facility", "DistrictHeatingWater:Facility"],
    );

    let run = simulate(&site, &mut client, office("Output:Meter, District*, RunPeriod;"));
    let reply =
        client.ok("compare_to_measured", of(&run, and(building.clone(), json!({ "plot": true }))));
    let fit = &reply["comparisons"][0];
    assert_eq!(
        (&fit["alignment"], &fit["hours_compared"], &fit["covers_a_year"]),
        (&json!("weekday"), &json!(8712.0), &json!(true))
    );
    for step in ["monthly", "hourly"] {
        assert_eq!([&fit[step]["nmbe_pct"], &fit[step]["cv_rmse_pct"]], [0.0; 2], "{reply:#}");
    }
    assert!(list(&reply["notes"]).len() == 1 && reply["image_path"].is_string(), "{reply:#}");
    let by_date = client
        .ok("compare_to_measured", of(&run, and(building.clone(), json!({ "alignment": "date" }))));
    assert_eq!(by_date["comparisons"][0]["hourly"]["meets_limits"], false);

    let year = client.about("get_energy_summary", &run);
    assert_eq!(year["consumption_kwh"], 260.0 * 13.5 + 105.0 * 6.0);
    assert_mentions(&year["notes"], &["leave out the model's district_heating"]);
    let day = json!({ "start": "2030-07-01", "end": "2030-07-02" });
    let monday = client.ok("get_energy_summary", of(&run, and(building, day)));
    assert_eq!(
        (&monday["data"], &monday["peak_start"]),
        (&json!("simulated"), &json!("2030-07-01T08:00:00-05:00"))
    );
    assert_eq!(monday["consumption_kwh"], 13.5);
}

#[test]
fn a_runs_solar_is_kept_apart_and_never_silently_left_out() {
    let site = Site::embedded();
    let too_coarse = "Output:Meter, ElectricityProduced:Facility, RunPeriod;";
    let mut client = opened(&site, "office.idf", office(too_coarse));
    client.ok("add_rooftop_pv", json!({}));
    let week = json!({ "begin_month": 6, "begin_day": 5, "end_month": 6, "end_day": 11 });
    client.ok("set_run_period", week);
    let run = client.simulate(json!({ "epw_path": CHICAGO }));
    assert_mentions(
        client.refused("get_energy_summary", of(&run, json!({}))),
        &["ElectricityProduced:Facility"],
    );

    client.ok("remove_objects", json!({ "object_type": "Output:Meter" }));
    let run = client.simulate(json!({ "epw_path": CHICAGO }));
    let summary = client.about("get_energy_summary", &run);
    assert_eq!(summary["consumption_by_fuel_kwh"]["electricity"], 5.0 * 13.5 + 2.0 * 6.0);
    // 13.5 kW of cells, and from 4 to 7 hours of full sun a day.
    assert!((375.0..660.0).contains(&number(&summary["generation_kwh"])), "{summary:#}");
    register(&mut client, "America/Chicago");
    client.ok("import_readings", json!({ "csv_path": site.write("a.csv", minutes(100)) }));
    assert_mentions(
        client.refused("compare_to_measured", json!({ "building_id": "b" })),
        &["uses or what it buys"],
    );
}

#[test]
fn a_net_meter_calibrates_a_model_with_solar_and_refuses_one_without() {
    const NET: &str = "ElectricityNet:Facility";
    let site = Site::embedded().with("OSMCP_MAX_CONCURRENCY", 2);
    let mut client = opened(&site, "office.idf", office(&format!("Output:Meter, {NET}, Hourly;")));
    let weeks = json!({ "begin_month": 1, "begin_day": 2, "end_month": 1, "end_day": 29 });
    client.ok("set_run_period", weeks);
    let without = client.simulate(json!({ "epw_path": CHICAGO }));
    client.ok("add_rooftop_pv", json!({ "fraction_of_surface": 0.08 }));
    let run = client.simulate(json!({ "epw_path": CHICAGO }));
    let sql = site.path(&format!("../runs/{}/run/eplusout.sql", run["run_id"].as_str().unwrap()));
    let hours = bem_metering::run::series(&bem_results::Sql::open(&sql).unwrap(), NET, -6 * 3600);
    let row = |it: &bem_metering::Reading| format!("{},{:.5}\n", clock::utc(it.start), it.value);
    let file: String = hours.unwrap().iter().map(row).collect();
    assert!(file.contains(",-"));
    let meters = json!([{ "circuit": "main", "net": true }]);
    let building = json!({ "building_id": "b" });
    let own = json!({ "timezone": "America/Chicago", "meters": meters });
    client.ok("register_building", and(building.clone(), own));
    client.ok(
        "import_readings",
        json!({ "csv_path": site.write("net.csv", file), "meter_id": "main", "unit": "kWh" }),
    );
    assert_mentions(
        client.refused("compare_to_measured", of(&without, building.clone())),
        &["the model makes none"],
    );

    let scale = json!({ "object_type": "Lights", "scale": { "watts_per_floor_area": "$lights" } });
    let search = json!({
        "epw_path": CHICAGO, "period": "as_saved", "max_runs": 5, "wait_seconds": 600,
        "steps": [{ "tool": "update_objects", "arguments": scale }],
        "parameters": { "lights": { "min": 0.5, "max": 2 } },
    });
    let study = client.ok("calibrate_model", and(building, search));
    let study = json!({ "study_id": study["study_id"], "wait_seconds": 600 });
    let found = &client.ok("get_study", study)["calibration"];
    assert_near(&found["parameters"]["lights"]["value"], 1.0, 0.01);
    assert_mentions(&found["warnings"], &["asks for 12 months"]);
}
