//! The tools that read the engine's tables.

use crate::fixtures::*;

const TOOLS: [&str; 4] = [
    "extract_envelope_summary",
    "extract_zone_summary",
    "extract_hvac_sizing",
    "extract_component_sizing",
];

#[track_caller]
fn assert_like_its_page(client: &mut Client, run: &Value, at_least: usize) {
    let agreement = engine_tables::compare(client, run);
    assert_eq!(agreement.differences, [""; 0]);
    assert!(agreement.compared >= at_least, "{agreement:?}");
}

/// The first place at which two replies differ by more than the tables' rounding. The coarsest is
/// 0.005 Btu/h-ft2, or 0.016 W/m2, beside the 0.005 of the table in SI.
fn unlike(one: &Value, other: &Value, place: &str) -> Option<String> {
    match (one, other) {
        (Value::Object(own), _) => own
            .iter()
            .filter(|(key, _)| *key != "run_id")
            .find_map(|(key, value)| unlike(value, &other[key], &format!("{place}.{key}"))),
        (Value::Array(own), _) => {
            own.iter().enumerate().find_map(|(at, value)| unlike(value, &other[at], place))
        }
        _ => {
            let numbers = one.as_f64().zip(other.as_f64());
            let is_close = numbers.is_some_and(|(a, b)| (a - b).abs() <= 0.021 + a.abs() * 1e-4);
            (one != other && !is_close).then(|| format!("{place}: {one} and {other}"))
        }
    }
}

#[test]
fn the_numbers_equal_the_engines_page_whichever_units_the_sql_has() {
    let site = Site::embedded();
    let mut client = site.client();
    let plain = client.simulate(doe_office(&site, ""));
    assert_like_its_page(&mut client, &plain, 1000);
    for conversion in ["InchPound", "InchPoundExceptElectricity", "JtoKWH"] {
        let run = client.simulate(doe_office(&site, conversion));
        let summary = client.ok("extract_summary_metrics", json!({}));
        assert_near(&summary["metrics"]["conditioned_area_m2"], 511.16, 0.01);
        for tool in TOOLS {
            let [mut ours, mut usual] = [&run, &plain].map(|run| client.about(tool, run));
            // A total has the rounding of each of its surfaces.
            let totals = [&mut ours, &mut usual].map(|reply| reply["by_construction"].take());
            for (at, total) in totals[1].as_array().into_iter().flatten().enumerate() {
                let rounding = 0.006 * number(&total["count"]);
                assert_near(&totals[0][at]["area"], number(&total["area"]), rounding);
            }
            assert_eq!(unlike(&usual, &ours, tool), None, "{conversion}");
        }
    }

    let zones = client.ok("extract_zone_summary", of(&plain, json!({ "units": "ip" })));
    assert_eq!(list(&zones["zones"]).len(), 6, "total rows are not zones");
    assert_eq!(zones["units"]["area"], "ft2");
    assert_near(&zones["totals"][1]["area"], 511.16 / 0.3048 / 0.3048, 0.1);

    let only = |more| of(&plain, and(json!({ "component_type": "CoilCoolingDX" }), more));
    let coils = client.ok("extract_component_sizing", only(json!({ "max_results": 3 })));
    assert_eq!([&coils["count"], &coils["total_available"], &coils["next_offset"]], [3, 5, 3]);
    let rest = client.ok("extract_component_sizing", only(json!({ "offset": 3 })));
    assert!(rest["count"] == 2 && rest["truncated"].is_null());
    let none = client
        .refused("extract_component_sizing", of(&plain, json!({ "component_type": "Chiller" })));
    assert_mentions(none, &["not_found", "Fan:ConstantVolume"]);

    let peaks = client.about("analyze_peak_loads", &plain);
    assert_mentions(&peaks["cooling"]["unavailable_reason"], &["no weather period"]);
    assert_eq!(list(&peaks["sizing_cooling"]).len(), 5);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn the_numbers_equal_the_engines_page_for_plants_multipliers_and_an_osm() {
    let site = Site::embedded().with("OSMCP_ALLOWED_ROOTS", corpus("").display());
    let mut client = site.client();
    for model in
        ["idf/5ZoneAirCooled.idf", "idf/RefBldgLargeOfficeNew2004_Chicago.idf", "osm/doas.osm"]
    {
        let run = client.simulate(
            json!({ "model_path": corpus(model), "epw_path": CHICAGO, "design_day": true }),
        );
        assert_like_its_page(&mut client, &run, 500);
    }
}

#[test]
fn a_peak_is_the_heat_delivered_with_multipliers_and_its_components_sum_to_it() {
    let site = Site::embedded();
    let mut client = site.client();
    let rate = "Zone Air System Sensible Cooling Rate";
    let text = box_with("Room, 0, 0, 0, 0, 1, 1", "Room, 0, 0, 0, 0, 1, 3");
    let run = client.simulate(model(
        &site,
        "box.idf",
        format!("{text}Output:Variable, *, {rate}, Detailed;"),
    ));
    assert_like_its_page(&mut client, &run, 250);
    let series = client.ok("query_timeseries", json!({ "variable_name": rate }));
    assert_mentions(&series["notes"], &["without its multiplier"]);
    let of_one_zone = number(&series["series"][0]["statistics"]["peak"]);

    let peaks = client.ok("analyze_peak_loads", json!({}));
    let (cooling, zone) = (&peaks["cooling"], &peaks["cooling"]["zones"][0]);
    assert_near(&cooling["peak_w"], 3.0 * of_one_zone, 0.2);
    assert_near(&zone["peak_w_per_m2"], of_one_zone / 100.0, 0.06);
    assert_eq!((&zone["multiplier"], &peaks["total_floor_area_m2"]), (&json!(3), &json!(300.0)));
    let lights = |peak: &Value| {
        list(&peak["components"]).iter().find(|part| part["name"] == "Lights").unwrap()["value_w"]
            .clone()
    };
    assert_eq!([lights(cooling), lights(&peaks["heating"])], [3000.0, -3000.0]);
    for peak in [cooling, &peaks["heating"]] {
        let sum = list(&peak["components"]).iter().map(|part| number(&part["value_w"])).sum();
        assert_near(&peak["peak_w"], sum, 0.3);
    }
    assert_eq!(resource(&mut client, "idfkit://simulation/peak-loads")["cooling"], *cooling);
}

#[test]
fn a_peak_has_the_time_of_its_series_and_is_not_lost_to_a_zone_that_is_heated() {
    let site = Site::embedded();
    let mut client = site.client();
    // In January a second, far leakier zone needs more heat than the first needs cooling.
    let more = "Zone, Store; Roof, Lid, Shell, Store, , 180, 0, 0, 20, 3, 10, 10;
        Floor:Adiabatic, Base, Shell, Store, , 90, 180, 0, 20, 0, 10, 10;
        ZoneInfiltration:DesignFlowRate, Leaks, Store, Always, Flow/Zone, 2;
        ZoneControl:Thermostat, Second, Store, Dual, ThermostatSetpoint:DualSetpoint, Setpoints;
        ZoneHVAC:EquipmentConnections, Store, Its Equipment, Its Supply, , Its Air, Its Return;
        ZoneHVAC:EquipmentList, Its Equipment, SequentialLoad, ZoneHVAC:IdealLoadsAirSystem, Its Ideal, 1, 1;
        ZoneHVAC:IdealLoadsAirSystem, Its Ideal, , Its Supply;
        Output:Variable, Room, Zone Air System Sensible Cooling Rate, Timestep;";
    let text = box_with("12, 31", "1, 5").replace("Watts/Area, , 10", "Watts/Area, , 60") + more;
    client.simulate(model(&site, "box.idf", text));
    let rate = json!({ "variable_name": "Zone Air System Sensible Cooling Rate" });
    let series = client.ok("query_timeseries", rate)["series"][0]["statistics"].take();
    let peaks = client.ok("analyze_peak_loads", json!({}));
    assert_near(&peaks["cooling"]["peak_w"], number(&series["peak"]), 1.0);
    let time = series["peak_timestamp"].as_str().unwrap();
    assert_eq!(
        peaks["cooling"]["peak_timestamp"],
        format!("{}-JAN-{}", &time[8..10], &time[11..16])
    );
    assert_mentions(&peaks["flags"], &["at least that of ROOM"]);
}

#[test]
fn any_table_can_be_read_and_a_wrong_name_gets_the_right_ones() {
    let site = Site::embedded();
    let mut client = site.client();
    // In inch-pounds the engine would convert this table's numbers and leave their titles.
    client.simulate(model(
        &site,
        "box.idf",
        format!("{BOX}OutputControl:Table:Style, HTML, InchPound;"),
    ));
    let site_table = json!({ "report_name": "initialization summary", "table_name": "Site:Location", "column_name": "Elevation {m}" });
    assert_eq!(client.ok("query_simulation_table", site_table)["rows"][0]["value"], "201.00");

    let reports = client.ok("list_simulation_reports", json!({}));
    assert!(list(&reports["result"]).contains(&json!("EnvelopeSummary")));
    let report = json!({ "report_name": "Annual Building Utility Performance Summary" });
    assert!(
        list(&client.ok("list_simulation_reports", report.clone())["result"])
            .contains(&json!("End Uses"))
    );
    let lighting = and(
        report.clone(),
        json!({ "table_name": "end uses", "row_name": "interior lighting", "column_name": "Electricity" }),
    );
    for (units, unit, value) in [("SI", "GJ", "31.54"), ("IP", "kWh", "8761.11")] {
        let cells =
            client.ok("query_simulation_table", and(lighting.clone(), json!({ "units": units })));
        assert_eq!(cells["row_count"], 1);
        assert_eq!([&cells["rows"][0]["units"], &cells["rows"][0]["value"]], [unit, value]);
    }
    let whole = client.ok("query_simulation_table", report);
    assert!(whole["truncated"] == true && whole["next_offset"] == whole["row_count"]);
    for (wrong, right) in [
        (
            json!({ "report_name": "AnualBuildingUtility" }),
            "AnnualBuildingUtilityPerformanceSummary",
        ),
        (json!({ "table_name": "End Use" }), "End Uses"),
        (json!({ "row_name": "Lighting" }), "Interior Lighting"),
        (json!({ "column_name": "Gas" }), "Natural Gas"),
    ] {
        let refusal = client.refused("query_simulation_table", and(lighting.clone(), wrong));
        assert_mentions(refusal, &["not found", "Did you mean", right]);
    }
    let january = json!({ "report_name": "EndUseEnergyConsumptionElectricityMonthly", "row_name": "January", "column_name": "InteriorLights:Electricity" });
    assert_eq!(client.ok("query_simulation_table", january)["rows"][0]["value"], "2.6784");
    assert_mentions(&client.ok("extract_hvac_sizing", json!({}))["basis"], &["sized nothing"]);
}
