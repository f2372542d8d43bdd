//! Variables and meters over time, and their export.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::RowAccessor;

use super::{HOURLY, box_with_design_day};
use crate::fixtures::*;

const ELECTRICITY: &str = "Electricity:Facility";
const TEMPERATURE: &str = "Zone Mean Air Temperature";
/// The box's lights.
const JOULES_AN_HOUR: f64 = 3.6e6;

fn query(client: &mut Client, name: &str, more: Value) -> Value {
    client.ok("query_timeseries", and(json!({ "variable_name": name }), more))
}

fn values(reply: &Value) -> Vec<f64> {
    list(&reply["data"]).iter().map(|row| number(&row["value"])).collect()
}

#[test]
fn a_series_has_no_design_days_or_warm_up_and_sums_to_its_annual_total() {
    let site = Site::embedded();
    let mut client = site.client();
    let more = "Output:Diagnostics, ReportDuringWarmup;
        RunPeriodControl:DaylightSavingTime, 3/10, 11/3;
        Output:Meter, Electricity:Facility, Timestep; Output:Meter, Electricity:Facility, Daily;
        Output:Meter, Electricity:Facility, Monthly; Output:Meter, Electricity:Facility, RunPeriod;
        Output:Meter, DistrictCooling:Facility, Hourly; Output:Variable, *, Zone Air System Sensible Cooling Rate, Detailed;";
    let text =
        box_with_design_day(&format!("{HOURLY}{more}")).replace("Timestep, 1;", "Timestep, 2;");
    let run = client.simulate(model(&site, "box.idf", text));
    let sql = fs::read(run_file(&run, "run/eplusout.sql")).unwrap();

    for (frequency, count) in [
        ("Zone Timestep", 17_520),
        ("hourly", 8760),
        ("Daily", 365),
        ("Monthly", 12),
        ("RunPeriod", 1),
    ] {
        let series = query(&mut client, ELECTRICITY, json!({ "frequency": frequency }));
        assert_eq!(
            (&series["total_points"], &series["environments"]),
            (&json!(count), &json!({ "2": "YEAR" }))
        );
        assert_eq!(
            series["series"][0]["statistics"]["sum"],
            8760.0 * JOULES_AN_HOUR,
            "{frequency}"
        );
        assert_eq!(series["truncated"], count > 24);
    }
    let totals = client.ok("extract_end_use_breakdown", json!({ "units": "SI" }))["totals"].take();
    let cooling = query(&mut client, "districtcooling:facility", json!({ "aggregate": "total" }));
    assert_near(&totals["District Cooling"], values(&cooling)[0] / 1e9, 0.005);

    // Stamps end their interval, and do not move with daylight saving.
    let july =
        query(&mut client, ELECTRICITY, of(&run, json!({ "start_month": 7, "end_month": 7 })));
    assert_eq!((&july["count"], &july["frequency"]), (&json!(744), &json!("Hourly")));
    let row = |timestamp, day, hour| json!({ "timestamp": timestamp, "month": 7, "day": day, "hour": hour, "minute": 0, "value": JOULES_AN_HOUR });
    assert_eq!(
        [&july["data"][0], &july["data"][743]],
        [&row("2017-07-01T01:00:00", 1, 1), &row("2017-08-01T00:00:00", 31, 24)]
    );
    let winter = json!({ "start_month": 12, "start_day": 31, "end_month": 1, "end_day": 2 });
    assert_eq!(query(&mut client, ELECTRICITY, winter)["total_points"], 72);
    let last = query(&mut client, ELECTRICITY, json!({ "offset": 8759 }));
    assert_eq!(
        last["data"],
        json!([{ "timestamp": "2018-01-01T00:00:00", "value": JOULES_AN_HOUR }])
    );

    let design = query(&mut client, TEMPERATURE, json!({ "environment": "sizing" }));
    assert_eq!(
        (&design["total_points"], &design["data"][0]["timestamp"]),
        (&json!(24), &json!("2000-01-21T01:00:00"))
    );
    // The engine calls this a month of 31 days.
    let day =
        query(&mut client, ELECTRICITY, json!({ "environment": "winter", "frequency": "Monthly" }));
    assert_eq!(
        [&day["data"][0]["start"], &day["data"][0]["timestamp"]],
        ["2000-01-21T00:00:00", "2000-01-22T00:00:00"]
    );

    let months = query(&mut client, ELECTRICITY, json!({ "aggregate": "month", "units": "IP" }));
    assert_eq!((&months["units"], &values(&months)[..2]), (&json!("kWh"), &[744.0, 672.0][..]));
    let warmest = query(&mut client, TEMPERATURE, json!({ "statistic": "peak", "units": "IP" }));
    assert_near(&warmest["data"][0]["value"], 77.0, 0.01);
    // Steps of uneven length count by their length, which the engine rounds to a minute.
    let rate =
        query(&mut client, "Zone Air System Sensible Cooling Rate", json!({ "statistic": "sum" }));
    let compared = client.ok("compare_runs", json!({ "baseline_run_id": run["run_id"] }));
    assert_eq!(rate["units"], "J");
    let load = values(&rate)[0] / 1_055_055.85;
    assert_near(&compared["baseline"]["cooling_load_kBtu"], load, load * 1e-3);

    for (name, more, words) in [
        (TEMPERATURE, json!({ "statistic": "sum" }), &["means nothing"][..]),
        (TEMPERATURE, json!({ "frequency": "Daily" }), &["not found", "Hourly", "aggregate"]),
        (TEMPERATURE, json!({ "frequency": "Weekly" }), &["frequency must be"]),
        (TEMPERATURE, json!({ "environment": "Summer" }), &["not found", "WINTER, YEAR"]),
        (TEMPERATURE, json!({ "start_day": 3 }), &["start_month"]),
        (ELECTRICITY, json!({ "frequency": "Monthly", "aggregate": "day" }), &["more often"]),
    ] {
        assert_mentions(
            client.refused("query_timeseries", and(json!({ "variable_name": name }), more)),
            words,
        );
    }
    assert!(
        sql == fs::read(run_file(&run, "run/eplusout.sql")).unwrap(),
        "the run's own file is never changed"
    );
}

#[test]
fn the_engines_running_totals_keep_design_days_out_and_a_key_is_plain_text() {
    let site = Site::embedded();
    let mut client = site.client();
    let more = "Output:Meter, Electricity:Facility, Annual; Output:Meter, Electricity:Facility, RunPeriod;
        Output:Meter:Cumulative, Electricity:Facility, Daily; Output:Meter:Cumulative, Electricity:Building, Daily;
        Lights, Desk (A+B, Room, Always, Watts/Area, , 0; Output:Variable, desk (a+b, Lights Electricity Rate;
        Output:Variable, Supply|Air, System Node Temperature; Output:Variable, Hall (A), Zone Air Temperature;
        UtilityCost:Tariff, Rate, ElectricityPurchased:Facility, kWh, , , , , , , , 10;";
    let text = box_with_design_day(more).replace("1, 1, , 12, 31", "12, 29, , 12, 31");
    let run = client.simulate(model(&site, "box.idf", text));
    for meter in [ELECTRICITY, "Electricity:Building"] {
        let so_far = query(&mut client, meter, json!({ "frequency": "Daily" }));
        assert_eq!(values(&so_far), [24.0, 48.0, 72.0].map(|it| it * JOULES_AN_HOUR), "{meter}");
    }
    let annual = json!({ "variable_name": ELECTRICITY, "frequency": "Annual" });
    assert_mentions(client.refused("query_timeseries", annual), &["design days", "RunPeriod"]);
    // Both ends of the period are among these dates, and its middle is not.
    let ends = json!({ "frequency": "RunPeriod", "start_month": 12, "start_day": 31, "end_month": 12, "end_day": 29 });
    assert_eq!(query(&mut client, ELECTRICITY, ends)["total_points"], 0);

    assert_eq!(query(&mut client, "Lights Electricity Rate", json!({}))["key"], "DESK (A+B");
    assert_eq!(list(&query(&mut client, "System Node Temperature", json!({}))["series"]).len(), 2);
    let lacking = client.about("list_output_variables", &run)["requested_but_not_reported"].take();
    assert_eq!(lacking, json!(["ZONE AIR TEMPERATURE of Hall (A)"]));
    let costs =
        json!({ "report_name": "Economics Results Summary Report", "table_name": "Annual Cost" });
    assert_eq!(client.ok("query_simulation_table", costs)["rows"][0]["units"], "currency");
}

#[test]
fn a_run_has_the_hours_of_each_fuel_that_it_uses_unless_the_model_asks_otherwise() {
    let site = Site::embedded();
    let mut client = site.client();
    let fuels = "GasEquipment, Stove, Room, Always, EquipmentLevel, 500;
        Exterior:FuelEquipment, Torch, Propane, Always, 200; Output:Meter, Propane:Facility, Monthly;
        Exterior:FuelEquipment, Engine, Diesel, Always, 100;";
    let two_days = box_with("1, 1, , 12, 31", "1, 1, , 1, 2");
    let run = client.simulate(model(&site, "box.idf", two_days + fuels));
    for (fuel, kilowatts) in [("Electricity", 1.0), ("NaturalGas", 0.5), ("Diesel", 0.1)] {
        let hours = query(&mut client, &format!("{fuel}:Facility"), json!({ "limit": 100 }));
        assert_eq!(values(&hours), [kilowatts * JOULES_AN_HOUR; 48], "{fuel}");
    }
    let outdoors =
        query(&mut client, "Site Outdoor Air Drybulb Temperature", json!({ "limit": 100 }));
    assert_eq!(values(&outdoors).len(), 48);
    assert_eq!(values(&query(&mut client, "Propane:Facility", json!({}))).len(), 1);
    let log = client.about("extract_simulation_errors", &run).to_string();
    assert!(!log.contains("Output:Meter"), "{log}");
}

#[test]
fn several_keys_stay_apart_and_a_name_that_matches_nothing_is_told() {
    let site = Site::embedded();
    let mut client = site.client();
    let more = "Lights, =cmd(), Room, Always, Watts/Area, , 20;
        Output:Variable, *, Lights Electricity Energy, Hourly; Output:Meter, DistrictHeating:Facility, Hourly;
        Output:Variable, *, Lights Electric Power, Hourly; Output:Meter, DistrictHeatingWater:Facility, Hourly;";
    let text = box_with("1, 1, , 12, 31, , Sunday", "2, 28, 2024, 3, 1, 2024");
    let run = client.simulate(model(&site, "box.idf", format!("{text}{HOURLY}{more}")));
    let lights = "Lights Electricity Energy";
    let both = query(&mut client, lights, json!({ "aggregate": "total" }));
    assert_eq!(column(&both["data"], "key"), ["LAMPS", "=CMD()"]);
    assert_eq!(values(&both), [48.0 * JOULES_AN_HOUR, 96.0 * JOULES_AN_HOUR]);
    assert_mentions(&both["notes"], &["29 February"]);
    assert_eq!(query(&mut client, lights, json!({ "key_value": "lamps" }))["key_value"], "LAMPS");
    let fuels = query(&mut client, "*:Facility", json!({ "limit": 3 }));
    assert_eq!(
        column(&fuels["data"], "variable"),
        [ELECTRICITY, "DistrictHeatingWater:Facility", "DistrictCooling:Facility"]
    );

    for (more, words) in [
        (json!({ "key_value": "Lamp" }), &["not_found", "Did you mean LAMPS"][..]),
        (
            json!({ "variable_name": "DistrictHeating:Facility" }),
            &["not found", "Did you mean DistrictHeatingWater:Facility"],
        ),
        (
            json!({ "variable_name": "site wind speed" }),
            &["add_output_variable(variable_name=\"Site Wind Speed\")"],
        ),
        (json!({ "variable_name": "InteriorLights:Electricity" }), &["add_output_meter"]),
    ] {
        assert_mentions(
            client.refused("query_timeseries", and(json!({ "variable_name": lights }), more)),
            words,
        );
    }
    let listed = client.about("list_output_variables", &run);
    assert_eq!(listed["variables"]["Hourly"][0]["key_values"], json!(["LAMPS", "=CMD()"]));
    assert_eq!(
        listed["requested_but_not_reported"],
        json!(["DISTRICTHEATING:FACILITY", "LIGHTS ELECTRIC POWER"])
    );
    let found = client.ok("list_output_variables", json!({ "search": "^lights electricity" }));
    assert_eq!(column(&found["variables"], "name"), [lights, "Lights Electricity Rate"]);
    assert_eq!(
        [&found["variables"][0]["reported"], &found["variables"][1]["reported"]],
        [&json!("Hourly"), &Value::Null]
    );
    assert_mentions(
        client.refused("list_output_variables", json!({ "search": "(" })),
        &["regular expression"],
    );

    let export = |more| and(json!({ "variable_name": lights }), more);
    let csv = client.ok("export_timeseries", export(json!({})));
    let text = fs::read_to_string(csv["path"].as_str().unwrap()).unwrap();
    assert_eq!((text.lines().count(), &csv["rows"]), (97, &json!(96)));
    let last = format!("2024-03-02T00:00:00,7200000,2024-03-01T23:00:00,YEAR,{lights},'=CMD(),J");
    assert_eq!(text.lines().last(), Some(&*last));

    client.ok("export_timeseries", export(json!({ "output_path": "out/lights.parquet" })));
    let parquet =
        SerializedFileReader::new(File::open(site.path("out/lights.parquet")).unwrap()).unwrap();
    let rows: Vec<_> = parquet.get_row_iter(None).unwrap().map(Result::unwrap).collect();
    let last = (
        rows[95].get_timestamp_millis(0).unwrap(),
        rows[95].get_double(1).unwrap(),
        &**rows[95].get_string(5).unwrap(),
    );
    assert_eq!((rows.len(), last), (96, (1_709_337_600_000, 7.2e6, "=CMD()")));

    let own = site.write("mine.csv", "my notes");
    let one = export(json!({ "output_path": "mine.csv", "key_value": "Lamps" }));
    assert_mentions(
        client.refused("export_timeseries", one.clone()),
        &["already exists", "overwrite"],
    );
    assert_eq!(fs::read_to_string(&own).unwrap(), "my notes");
    client.ok("export_timeseries", and(one.clone(), json!({ "overwrite": true })));
    client.ok("export_timeseries", one);
    assert!(
        fs::read_to_string(&own).unwrap().starts_with("timestamp,Lights Electricity Energy [J],")
    );
    for (path, words) in [("../outside.csv", "not allowed"), ("lights.xlsx", ".parquet")] {
        assert_mentions(
            client.refused("export_timeseries", export(json!({ "output_path": path }))),
            &[words],
        );
    }
}

#[test]
fn the_index_is_made_again_and_a_damaged_results_file_is_an_error() {
    let site = Site::embedded();
    let mut client = site.client();
    let run = client.simulate(model(&site, "box.idf", format!("{BOX}{HOURLY}")));
    let (index, sql) = (run_file(&run, ".index"), run_file(&run, "run/eplusout.sql"));
    let first = query(&mut client, TEMPERATURE, json!({ "aggregate": "month" }));
    let cut =
        |name| File::options().write(true).open(index.join(name)).unwrap().set_len(40).unwrap();
    let damages: [&dyn Fn(); 3] = [
        &|| ["series", "tables"].into_iter().for_each(cut),
        &|| fs::remove_dir_all(&index).unwrap(),
        // So that none can be made.
        &|| fs::remove_dir_all(&index).and_then(|()| fs::write(&index, "")).unwrap(),
    ];
    for damage in damages {
        damage();
        assert_eq!(query(&mut client, TEMPERATURE, json!({ "aggregate": "month" })), first);
    }
    fs::remove_file(&index).unwrap();
    query(&mut client, TEMPERATURE, json!({}));

    // A new file each time, as the old one may be the cache's too.
    let whole = fs::read(&sql).unwrap();
    let replace =
        |bytes: &[u8]| fs::remove_file(&sql).and_then(|()| fs::write(&sql, bytes)).unwrap();
    let temperature = json!({ "variable_name": TEMPERATURE });
    for broken in [&whole[..whole.len() / 2], b"no database", b""] {
        replace(broken);
        for (tool, arguments) in
            [("query_timeseries", temperature.clone()), ("extract_zone_summary", json!({}))]
        {
            assert_mentions(client.refused(tool, arguments), &["cannot be read", "again"]);
        }
    }
    replace(&whole);
    File::options().write(true).open(&sql).unwrap().write_all_at(b"x", 21_000_000_000).unwrap();
    assert_mentions(
        client.refused("query_timeseries", temperature),
        &["more than", "bytes", "fewer outputs"],
    );
    client.ok("delete_run", of(&run, json!({})));
    assert!(!index.exists());
}
