//! Runs side by side.

use super::box_with_design_day;
use crate::fixtures::*;

const KBTU_PER_KWH: f64 = 3.412_142;

#[test]
fn a_saving_comes_with_its_cause_its_cost_and_its_carbon() {
    let site = Site::embedded();
    let mut client = site.client();
    let baseline = client.simulate(model(&site, "box.idf", BOX));
    let elsewhere =
        site.write("elsewhere.epw", [&chicago()[..9], b"Near ", &chicago()[9..]].concat());
    let moved = client.simulate(json!({ "model_path": "box.idf", "epw_path": elsewhere }));
    let solar = "Generator:PVWatts, Panels, 5, 5000, Standard, FixedOpenRack;
        ElectricLoadCenter:Generators, Array, Panels, Generator:PVWatts, 5000;
        ElectricLoadCenter:Inverter:PVWatts, Inverter;
        ElectricLoadCenter:Distribution, Plant, Array, Baseload, , , , DirectCurrentWithInverter, Inverter;";
    let generating = client.simulate(model(&site, "solar.idf", box_with_design_day(solar)));
    let dimmer =
        client.simulate(model(&site, "dim.idf", box_with("Watts/Area, , 10", "Watts/Area, , 6")));

    let only_electricity =
        |rate: Value| json!({ "electricity": rate, "District Cooling": 0, "District Heating": 0 });
    let with_baseline = |more| and(json!({ "baseline_run_id": baseline["run_id"] }), more);
    let rates = json!({ "prices": only_electricity(json!(0.2)), "emission_factors": only_electricity(json!("400 kg/MWh")) });
    let reply = client.ok("compare_runs", with_baseline(rates));
    let (retrofit, saved_kwh) = (&reply["retrofit"], 8760.0 * 0.4);
    assert_eq!(retrofit["run_id"], dimmer["run_id"]);
    let lighting = list(&reply["end_use_deltas"])
        .iter()
        .find(|row| row["category"] == "Interior Lighting")
        .unwrap();
    assert_near(&lighting["delta"], -saved_kwh * KBTU_PER_KWH, 10.0);
    assert_near(&lighting["delta_pct"], -40.0, 0.02);
    let eui = |run: &Value| number(&run["results"]["eui_kBtu_ft2"]);
    assert_near(&reply["delta_eui_kBtu_ft2"], eui(&dimmer) - eui(&baseline), 0.011);
    assert_near(&retrofit["change"]["cost"]["delta"], -saved_kwh * 0.2, 0.1);
    assert_near(&retrofit["change"]["carbon_kg"]["delta"], -saved_kwh * 0.4, 0.2);
    assert!(number(&retrofit["change"]["heating_load_kBtu"]["delta"]) > 0.0);
    assert!(number(&retrofit["change"]["peak_cooling_load_kW"]["delta"]) < 0.0);
    let changes = &retrofit["differences"]["model"]["changes"];
    assert_eq!(column(changes, "name"), ["Lamps"]);
    assert_eq!(changes[0]["fields"]["watts_per_floor_area"], json!({ "old": 10, "new": 6 }));
    assert!(retrofit["differences"]["weather"].is_null() && reply.to_string().len() < 10_000);

    let ids = [&baseline, &moved, &generating].map(|run| &run["run_id"]);
    let three = client.ok(
        "compare_runs",
        json!({ "run_ids": ids, "prices": only_electricity(json!("0.2/kWh")) }),
    );
    let (of_weather, with_solar) = (&three["retrofit"]["differences"], &three["other_runs"][0]);
    assert!(of_weather["model"].is_null());
    assert_mentions(of_weather, &["elsewhere.epw", "not a saving"]);
    let generated = -number(&with_solar["change"]["net_site_energy_kBtu"]["delta"]) / KBTU_PER_KWH;
    assert!(generated > 4000.0);
    assert_near(&with_solar["change"]["cost"]["delta"], -generated * 0.2, 2.0);
    // Its design day, which the engine's table of meters adds to the year, is no part of its load.
    assert_near(&with_solar["change"]["heating_load_kBtu"]["delta"], 0.0, 10.0);

    let month = client.simulate(model(&site, "month.idf", box_with("12, 31", "1, 31")));
    let july =
        client.simulate(model(&site, "july.idf", box_with("1, 1, , 12, 31", "7, 1, , 7, 31")));
    let seasons = json!({ "run_ids": [month["run_id"], july["run_id"]] });
    assert_mentions(client.refused("compare_runs", seasons), &["01/01 to 01/31", "07/01 to 07/31"]);
    for (more, words) in [
        (json!({ "retrofit_run_id": month["run_id"] }), &["744 hours", "annual=true"][..]),
        (json!({ "prices": { "Electricity": 0.2 } }), &["nothing for District"]),
        (json!({ "prices": { "Natural Gas": 1.1 } }), &["unit", "therm"]),
        (json!({ "prices": { "Electricity": -1 } }), &["from 0"]),
        (json!({ "emission_factors": { "Electrcity": 1 } }), &["Did you mean Electricity"]),
    ] {
        let arguments = and(with_baseline(json!({ "retrofit_run_id": dimmer["run_id"] })), more);
        assert_mentions(client.refused("compare_runs", arguments), words);
    }
    assert_mentions(client.refused("compare_runs", json!({})), &["baseline_run_id"]);
}
