//! A stitched run reads as the exact one does.

use std::collections::HashMap;

use super::*;

const CELLS: &str = "SELECT ReportName, ReportForString, TableName, RowName, ColumnName, Value
    FROM TabularDataWithStrings ORDER BY TabularDataIndex";

/// Each cell that the stitched run gives a figure for is the exact run's, or close to it.
fn assert_same_tables([fast, exact]: &[Value; 2]) {
    let mut expected = HashMap::<String, Vec<String>>::new();
    for (cell, value) in rows(exact, CELLS).into_iter().rev() {
        expected.entry(cell).or_default().push(value);
    }
    let mut wrong = Vec::new();
    for (cell, value) in rows(fast, CELLS) {
        let exact = expected.get_mut(&cell).and_then(Vec::pop).unwrap_or("absent".into());
        let agrees = match (value.parse::<f64>(), exact.parse::<f64>()) {
            (Ok(one), Ok(other)) => {
                // What is left of the seams shows most in the peak of a month that begins at one, in a
                // mild month, and in a peak's small parts.
                let (share, least) = match &cell {
                    _ if cell.contains("{Maximum}") && !cell.contains("Maximum of") => (0.1, 1.0),
                    _ if cell.contains("{Maximum}") => (0.01, 1.0),
                    _ if cell.contains("Monthly") || cell.contains("MONTHLY") => (0.02, 2e7),
                    _ if cell.contains("Gain Components") => (0.02, 30.0),
                    _ if cell.contains("Time") => (0.01, 2.0),
                    _ => (0.003, 0.011),
                };
                (one - other).abs() <= share * other.abs() + least
            }
            // Equal peaks can fall on several days.
            _ if cell.contains("Monthly") && cell.contains("{TIMESTAMP}") => {
                value.get(2..6) == exact.get(2..6)
            }
            _ if value == "unavailable" => cell.starts_with("LightingSummary"),
            _ => value == exact || value.contains("YMD="),
        };
        wrong.extend((!agrees).then(|| format!("{cell}: {value}, not {exact}")));
    }
    assert!(wrong.is_empty(), "{} cells differ:\n{}", wrong.len(), wrong.join("\n"));

    let tables = |run, from: &str| {
        let query = format!("SELECT DISTINCT ReportName, TableName, '' FROM {from} ORDER BY 1, 2");
        rows(run, &query)
    };
    let either = "(SELECT ReportName, TableName FROM TabularDataWithStrings
        UNION SELECT ReportName, TableName FROM UnavailableTables)";
    assert_eq!(tables(fast, either), tables(exact, "TabularDataWithStrings"));
}

#[test]
fn an_office_gives_the_years_figures_through_the_tools_and_the_report() {
    let site = Site::embedded();
    let mut client = site.client();
    let office = std::fs::read(example("model/RefBldgSmallOfficeNew2004_Chicago.idf")).unwrap();
    let arguments = and(model(&site, "office.idf", office), json!({ "annual": true }));
    let runs = both(&mut client, &arguments, 3);
    let [fast, exact] = &runs;
    assert_stitched(fast, 3);
    assert_eq!(fast["results"]["simulated"], "one year (8760 hours)");
    assert_near(&json!(site_energy(fast)), site_energy(exact), 0.001 * site_energy(exact));
    assert_eq!(fast["verdict"]["rating"], exact["verdict"]["rating"]);
    assert_same_tables(&runs);

    let mut ask =
        |tool: &str, more: Value| [fast, exact].map(|run| client.ok(tool, of(run, more.clone())));
    for tool in ["extract_envelope_summary", "extract_hvac_sizing", "extract_component_sizing"] {
        let [ours, theirs] = ask(tool, json!({}));
        assert_eq!(and(ours, json!({ "run_id": theirs["run_id"] })), theirs);
    }
    let [ours, theirs] = ask("list_output_variables", json!({}));
    assert_eq!(and(ours, json!({ "run_id": theirs["run_id"] })), theirs);
    let [ours, theirs] = ask("diagnose_run", json!({}));
    assert_eq!(column(&ours["problems"], "kind"), column(&theirs["problems"], "kind"));
    let [ours, theirs] = ask("generate_results_report", json!({}));
    let lost = list(&theirs["sections"]).iter().filter(|it| !list(&ours["sections"]).contains(it));
    assert_eq!(lost.collect::<Vec<_>>(), ["Energy cost", "Heat gains and losses", "Ventilation"]);
    let page = std::fs::read_to_string(ours["report_path"].as_str().unwrap()).unwrap();
    assert_mentions(page, &["stitched from 3 slices", "unavailable in fast mode"]);
    ask("analyze_peak_loads", json!({}));
    ask("run_qaqc_checks", json!({}));

    let compared =
        client.ok("compare_runs", json!({ "run_ids": [exact["run_id"], fast["run_id"]] }));
    assert_near(&compared["delta_eui_pct"], 0.0, 0.1);

    // Nothing of one slice passes for the year's.
    let tariffs = "Economics Results Summary Report";
    let refusal =
        client.refused("query_simulation_table", of(fast, json!({ "report_name": tariffs })));
    assert_mentions(refusal, &["is unavailable", "fast mode"]);
    assert_mentions(
        &client.about("list_simulation_reports", fast)["unavailable_in_fast_mode"],
        &[tariffs],
    );
    for file in ["eplustbl.htm", "eplusout.eso", "eplusout.mtr"] {
        assert!(
            run_file(exact, "run").join(file).exists()
                && !run_file(fast, "run").join(file).exists()
        );
    }
    let input = |run| std::fs::read(run_file(run, "run/in.idf")).unwrap();
    assert!(input(fast) == input(exact));
}

#[test]
fn series_of_each_frequency_are_the_years_and_in_any_units() {
    let site = Site::embedded();
    let mut text = light_box().replace("No, No, No, No, Yes;", "No, No, No, Yes, Yes;")
        + "Output:Meter:Cumulative, DistrictCooling:Facility, Daily;
        Output:Meter:Cumulative, Electricity:Facility, Monthly;
        Output:Variable, *, Nonsense, Monthly;
        Output:SQLite, SimpleAndTabular, InchPound;";
    for frequency in ["Timestep", "Hourly", "Daily", "Monthly", "RunPeriod"] {
        text += &format!("Output:Variable, Room, Zone Mean Air Temperature, {frequency};");
    }
    for frequency in ["Monthly", "RunPeriod"] {
        text += &format!("Output:Meter, District*, {frequency};");
    }
    let mut client = site.client();
    let runs =
        both(&mut client, &and(model(&site, "box.idf", text), json!({ "readvars": true })), 5);
    assert_stitched(&runs[0], 5);
    assert_same_series(&runs, "true", 0.002);
    assert_same_tables(&runs);
    assert_eq!(runs[0]["error_summary"], runs[1]["error_summary"]);

    let [ours, theirs] = runs.each_ref().map(|run| {
        let table = std::fs::read_to_string(run_file(run, "run/eplusout.csv")).unwrap();
        Vec::from_iter(table.lines().map(|line| line.split(',').next().unwrap().to_owned()))
    });
    assert!(ours == theirs);
    let asked = json!({ "variable_name": "Zone Mean Air Temperature", "frequency": "Monthly" });
    let [ours, theirs] =
        runs.each_ref().map(|run| client.ok("query_timeseries", of(run, asked.clone())));
    assert_eq!(column(&ours["data"], "timestamp"), column(&theirs["data"], "timestamp"));
}

#[test]
fn an_hour_that_is_too_cold_in_one_zone_and_too_warm_in_another_counts_once() {
    let site = Site::embedded();
    let ideal = "ZoneHVAC:IdealLoadsAirSystem, Ideal, , Supply;";
    let unserved = "ZoneHVAC:IdealLoadsAirSystem, Ideal, Never, Supply;
        Schedule:Constant, Never, , 0; Schedule:Constant, Resting, , 100;
        People, In the room, Room, Always, People, 1, , , 0.3, , Resting;
        Zone, Servers; Roof, Lid, Shell, Servers, , 180, 0, 20, 0, 3, 3, 3;
        Floor:Adiabatic, Base, Shell, Servers, , 90, 180, 20, 0, 0, 3, 3;
        People, At the servers, Servers, Always, People, 3, , , 0.3, , Resting;
        ZoneControl:Thermostat, Other, Servers, Dual, ThermostatSetpoint:DualSetpoint, Setpoints;
        ZoneHVAC:EquipmentConnections, Servers, Its equipment, Its supply, , Its air, Its return;
        ZoneHVAC:EquipmentList, Its equipment, SequentialLoad, ZoneHVAC:IdealLoadsAirSystem, Idle, 1, 1;
        ZoneHVAC:IdealLoadsAirSystem, Idle, Never, Its supply;
        Output:Variable, *, Facility Heating Setpoint Not Met While Occupied Time, Hourly;";
    let text = light_box().replace(ideal, unserved).replace("Timestep, 1;", "Timestep, 4;");
    let mut client = site.client();
    let runs = both(&mut client, &model(&site, "box.idf", text), 3);
    assert_stitched(&runs[0], 3);
    let [ours, theirs] = runs.each_ref().map(|run| client.about("extract_summary_metrics", run));
    let hours = |key: &str| number(&theirs["metrics"][key]);
    assert!(
        hours("unmet_hours_heating") + hours("unmet_hours_cooling") > hours("unmet_hours") + 1e3
    );
    assert_near(&ours["metrics"]["unmet_hours"], hours("unmet_hours"), 2.0);
    let series = "SELECT Name, ReportingFrequency FROM ReportDataDictionary ORDER BY 1, 2";
    assert_eq!(rows(&runs[0], series), rows(&runs[1], series));
}
