//! Load shifting, outages and the report, on readings and on a run.

use std::fs;

use crate::fixtures::*;

/// A building in Chicago, with a reading of each circuit for each step of some hours from `start`.
fn metered(
    site: &Site,
    more: Value,
    (start, hours, step_minutes): (&str, i64, i64),
    kw: impl Fn(i64) -> Option<[f64; 3]>,
) -> Client {
    let mut client = site.client();
    let meters = json!([
        { "circuit": "general" },
        { "circuit": "servers", "critical": true },
        { "circuit": "roof", "kind": "generation" },
    ]);
    let building =
        json!({ "building_id": "shop", "timezone": "America/Chicago", "meters": meters });
    client.ok("register_building", and(building, more));
    let mut csv = String::from("timestamp,meter_id,energy_kwh\n");
    for minute in (0..hours * 60).step_by(step_minutes as usize) {
        let time =
            start.parse::<jiff::Timestamp>().unwrap() + jiff::SignedDuration::from_mins(minute);
        for (circuit, kw) in
            ["general", "servers", "roof"].iter().zip(kw(minute).into_iter().flatten())
        {
            csv += &format!("{time},shop:{circuit},{}\n", kw * step_minutes as f64 / 60.0);
        }
    }
    client.ok("import_readings", json!({ "csv_path": site.write("readings.csv", csv) }));
    client
}

const MIDNIGHT: &str = "2026-01-05T06:00Z";

fn paper_battery() -> Value {
    json!({
        "capacity_kwh": 10, "reserve_fraction": 0.2, "max_charge_kw": 5, "max_discharge_kw": 5,
        "charge_efficiency": 1, "discharge_efficiency": 1,
    })
}

fn bands(bands: &[(u32, u32, f64)]) -> Value {
    let band = |&(start, end, price)| json!({ "start_minute": start, "end_minute": end, "price_per_kwh": price });
    bands.iter().map(band).collect()
}

#[track_caller]
fn brief(reply: Value) -> Value {
    assert!(reply.to_string().len() < 10_000, "{} bytes", reply.to_string().len());
    assert!(fs::read(reply["image_path"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    reply
}

#[test]
fn an_outage_on_paper_comes_out_exactly_and_a_gap_is_refused() {
    let site = Site::embedded();
    // 2 kW for two days, but for 6 kW in the 31st hour. The third day lacks its noon.
    let kw = |minute: i64| match minute / 60 {
        30 => Some([5.25, 0.75, 0.0]),
        60 => None,
        _ => Some([1.25, 0.75, 0.0]),
    };
    let mut client = metered(&site, json!({ "battery": paper_battery() }), (MIDNIGHT, 72, 15), kw);
    let outage = |start: &str, more| and(json!({ "building_id": "shop", "start": start }), more);
    let reply =
        brief(client.ok("simulate_outage", outage("2026-01-05", json!({ "target_hours": 12 }))));
    let (full, critical) = (&reply["full_building"], &reply["critical_only"]);
    assert_eq!(
        (&full["autonomy_minutes"], &critical["autonomy_minutes"]),
        (&json!(240.0), &json!(640.0))
    );
    assert_eq!(
        (&full["depleted_reason"], &full["total_unmet_kwh"]),
        (&json!("energy_exhausted"), &json!(40.0))
    );
    assert_eq!(
        list(&full["timeline"]).iter().map(|row| number(&row["battery_out_kwh"])).sum::<f64>(),
        8.0
    );
    let size = &full["battery_for_target"][0];
    assert_eq!((&size["capacity_kwh"], &size["max_discharge_kw"]), (&json!(30.0), &json!(2.0)));

    // A start between two readings neither blends them nor rounds.
    let reply =
        client.ok("simulate_outage", outage("2026-01-06T05:07", json!({ "horizon_hours": 2 })));
    let (full, critical) = (&reply["full_building"], &reply["critical_only"]);
    assert_eq!(
        (&full["autonomy_minutes"], &full["depleted_reason"]),
        (&json!(53.0), &json!("power_insufficient"))
    );
    assert_eq!(
        (&critical["autonomy_minutes"], &critical["autonomy_is_lower_bound"]),
        (&json!(120.0), &json!(true))
    );

    let reply = brief(
        client.ok("simulate_outage", outage("2026-01-05", json!({ "end": "2026-01-06T12:00" }))),
    );
    let full = &reply["full_building"];
    assert_eq!((&full["starts"], &full["power_insufficient"]), (&json!(36), &json!(4)));
    assert_eq!(full["worst_start"], "2026-01-06T06:00:00-06:00");
    assert_eq!(
        list(&full["worst_autonomy_minutes_by_start_hour"])[2..8],
        [240.0, 180.0, 120.0, 60.0, 0.0, 240.0]
    );

    let gap = client.refused("simulate_outage", outage("2026-01-07", json!({})));
    assert_mentions(gap, &["2026-01-07T12:00", "not filled"]);
    let too_long =
        client.refused("simulate_outage", outage("2026-01-05", json!({ "target_hours": 200 })));
    assert_mentions(too_long, &["target_hours", "168"]);
}

#[test]
fn a_metered_load_is_counted_once_and_the_binding_limit_is_named() {
    let site = Site::embedded();
    let pump = json!({
        "id": "pump", "power_kw": 4, "duration_minutes": 90, "usual_start_minute": 720, "metered": true,
    });
    // Hourly readings of 2 kW, with the pump's run from noon.
    let kw = |minute| match minute {
        720 => Some([5.0, 1.0, 0.0]),
        780 => Some([3.0, 1.0, 0.0]),
        _ => Some([1.0, 1.0, 0.0]),
    };
    let mut client = metered(&site, json!({ "flexible_loads": [pump] }), (MIDNIGHT, 48, 60), kw);
    let tariff = bands(&[(1320, 360, 0.1), (360, 1320, 0.3)]);
    let day = |more| {
        and(json!({ "building_id": "shop", "date": "2026-01-05", "tariff_bands": tariff }), more)
    };
    let reply = brief(client.ok("optimize_schedule", day(json!({}))));
    assert_eq!(
        (&reply["original"]["import_kwh"], &reply["proposed"]["import_kwh"]),
        (&json!(54.0), &json!(54.0))
    );
    assert_eq!(
        (&reply["original"]["cost"], &reply["savings_variable_cost"]),
        (&json!(13.0), &json!(1.2))
    );
    assert_eq!(
        (&reply["optimal"], &reply["proposed"]["starts_minute"]),
        (&json!(true), &json!({ "pump": 270 }))
    );

    // 8 kWh move from the day to the night, and the battery ends full.
    let reply = brief(client.ok("optimize_schedule", day(json!({ "battery": paper_battery() }))));
    assert_eq!(
        (&reply["savings_total"], &reply["battery"]["stored_at_end_kwh"]),
        (&json!(2.8), &json!(10.0))
    );

    for (limit, cause) in [(5, "the load pump"), (1, "what cannot move draws 2 kW")] {
        let reply = brief(client.ok("optimize_schedule", day(json!({ "max_demand_kw": limit }))));
        assert_eq!((&reply["feasible"], &reply["lowest_peak_kw"]), (&json!(false), &json!(6.0)));
        assert_mentions(
            &reply["reason_if_infeasible"],
            &[&format!("demand limit of {limit} kW"), cause],
        );
    }
    for (wrong, words) in [
        (json!({ "date": "2026-01-06" }), ["pump", "12:00"]),
        (json!({ "date": "2026-01-07" }), ["2026-01-07", "not filled"]),
        (json!({ "tariff_bands": bands(&[(0, 600, 0.1), (615, 1440, 0.1)]) }), ["covers", "600"]),
        (json!({ "tariff_bands": bands(&[(0, 1440, 0.1), (60, 90, 0.1)]) }), ["Two", "60"]),
        (json!({ "tariff_bands": bands(&[(0, 1440, -0.1)]) }), ["negative", "-0.1"]),
    ] {
        assert_mentions(client.refused("optimize_schedule", day(wrong)), &words);
    }
}

#[test]
fn days_of_23_and_25_hours_are_priced_by_the_clock() {
    let load = json!({
        "id": "kiln", "power_kw": 10, "duration_minutes": 120, "usual_start_minute": 60, "latest_end_minute": 240,
    });
    let tariff = bands(&[(0, 60, 0.5), (60, 120, 0.1), (120, 180, 0.2), (180, 1440, 0.3)]);
    // In spring the kiln runs from 1:00 to 4:00. In autumn it runs through both hours from 1:00.
    for (midnight, hours, base, kiln) in
        [("2026-03-08T06:00Z", 23, 6.9, 4.0), ("2026-11-01T05:00Z", 25, 7.2, 2.0)]
    {
        let site = Site::embedded();
        let more = json!({ "flexible_loads": [load] });
        let mut client = metered(&site, more, (midnight, hours, 15), |_| Some([0.5, 0.5, 0.0]));
        let day = json!({ "building_id": "shop", "date": &midnight[..10], "tariff_bands": tariff });
        let reply = client.ok("optimize_schedule", day);
        let proposed = &reply["proposed"];
        assert_eq!(
            (number(&reply["hours_in_day"]), &proposed["starts_minute"]["kiln"]),
            (hours as f64, &json!(60))
        );
        assert_eq!(proposed["import_kwh"], hours as f64 + 20.0);
        assert_near(&proposed["cost"], base + kiln, 1e-9);
    }
}

#[test]
fn a_run_stands_in_for_readings() {
    let site = Site::embedded();
    let mut client = site.client();
    // Its only load is 1 kW of lighting.
    let run = client.simulate(model(&site, "box.idf", BOX));
    let outage = json!({ "start": "2030-06-01T18:00", "battery": paper_battery(), "critical_fraction": 0.5 });
    let reply = brief(client.ok("simulate_outage", of(&run, outage)));
    assert_eq!(
        (&reply["data"], &reply["full_building"]["autonomy_minutes"]),
        (&json!("simulated"), &json!(480.0))
    );
    assert_eq!(reply["critical_only"]["autonomy_minutes"], 960.0);

    let tariff = bands(&[(0, 1080, 0.3), (1080, 1440, 0.1)]);
    let day = json!({ "date": "2030-06-01", "tariff_bands": tariff, "battery": paper_battery() });
    assert_eq!(client.ok("optimize_schedule", of(&run, day))["savings_total"], 1.6);
}

#[test]
fn the_demo_gives_brief_replies_and_a_report_with_their_plots() {
    let site = Site::embedded();
    let mut client = site.client();
    let demo = |more| and(json!({ "building_id": "demo-building" }), more);
    let week = json!({ "start": "2026-02-02T08:00", "horizon_hours": 168, "target_hours": 8 });
    let outage = brief(client.ok("simulate_outage", demo(week)));
    let all = json!({ "start": "2026-01-05", "end": "2026-03-03", "target_hours": 8 });
    let all = brief(client.ok("simulate_outage", demo(all)));
    assert_eq!(all["critical_only"]["starts"], 57 * 24 - 23);
    assert_mentions(&all["notes"], &["last 23 start hours"]);

    let load = |number: u32| json!({ "id": format!("{number:080}"), "power_kw": 0.2, "duration_minutes": 20, "usual_start_minute": number });
    let day = json!({
        "date": "2026-03-02", "tariff_bands": bands(&[(0, 1080, 0.1), (1080, 1440, 0.3)]), "time_limit_seconds": 0.5,
        "demand_charge_per_kw": 10, "flexible_loads": (0..200).map(load).collect::<Value>(),
    });
    assert_eq!(brief(client.ok("optimize_schedule", demo(day)))["feasible"], true);

    let body = format!(
        "It lasts <b>long</b>.\n\n![The outage]({})",
        outage["image_path"].as_str().unwrap()
    );
    let report = |body: &str| {
        demo(
            json!({ "title": "</script> *plan*", "sections": [{ "heading": "Power", "body_markdown": body }] }),
        )
    };
    let reply = client.ok("prepare_report", report(&body));
    let markdown = reply["markdown"].as_str().unwrap();
    assert_mentions(markdown, &[r"# \</script\> \*plan\*", "synthetic", "## Power", "&lt;b>long"]);
    let page = fs::read_to_string(reply["report_path"].as_str().unwrap()).unwrap();
    assert!(
        page.contains("iVBORw0KGgo")
            && !page.contains("</script> *plan*")
            && !page.contains("<b>long")
    );

    let long = client.ok("prepare_report", report(&"\"é\" ".repeat(50_000)));
    assert!(long["truncated"] == true && long.to_string().len() < 10_000);
    assert!(fs::metadata(long["markdown_path"].as_str().unwrap()).unwrap().len() > 250_000);
    assert_mentions(client.refused("prepare_report", report("![](/etc/passwd)")), &["picture"]);
}

#[test]
fn a_metered_load_is_taken_out_of_readings_that_begin_at_half_past() {
    let site = Site::embedded();
    let pump = json!({
        "id": "pump", "power_kw": 4, "duration_minutes": 60, "usual_start_minute": 570, "metered": true,
    });
    let kw = |minute| Some([if minute == 600 { 5.0 } else { 1.0 }, 0.0, 0.0]);
    let mut client =
        metered(&site, json!({ "flexible_loads": [pump] }), ("2026-01-05T05:30Z", 26, 60), kw);
    let day = json!({ "building_id": "shop", "date": "2026-01-05", "tariff_bands": bands(&[(0, 1440, 0.1)]) });
    let original = &client.ok("optimize_schedule", day)["original"];
    assert_eq!([&original["max_demand_kw"], &original["import_kwh"]], [5.0, 28.0]);
}
