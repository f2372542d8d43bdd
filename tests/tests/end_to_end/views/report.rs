//! What a report's reader gets.

use super::view;
use crate::fixtures::*;

/// Solar panels, a tariff in euros, a trickle of water, and a meter that is not hourly.
const ADDED: &str = "
    ElectricLoadCenter:Distribution, Centre, Generators, Baseload, , , , DirectCurrentWithInverter, Inverter;
    ElectricLoadCenter:Generators, Generators, Panels, Generator:PVWatts, 2000, , ;
    Generator:PVWatts, Panels, 5, 2000, Standard, FixedOpenRack, 0.14, TiltAzimuth, 20, 180;
    ElectricLoadCenter:Inverter:PVWatts, Inverter, 1.1, 0.96;
    CurrencyType, EUR;
    UtilityCost:Tariff, Flat, Electricity:Facility, kWh;
    UtilityCost:Charge:Simple, Use, Flat, totalEnergy, Annual, EnergyCharges, 0.25;
    WaterUse:Equipment, Tap, , 0.00001;
    Output:Meter, Electricity:Facility, Timestep;";

#[test]
fn a_report_has_cost_generation_and_water_and_no_word_for_the_caller() {
    let site = Site::embedded();
    let mut client = site.client();
    let plain = client.simulate(model(&site, "box.idf", BOX));
    let solar = client.simulate(model(&site, "solar.idf", format!("{BOX}{ADDED}")));
    let reply = client.about("generate_results_report", &solar);
    assert_mentions(&reply["advice"], &["building_type"]);
    let report = view(&mut client, &reply);
    let blocks = |title| {
        let section = list(&report["sections"]).iter().find(|it| it["title"] == title);
        &section.unwrap_or_else(|| panic!("no {title}"))["blocks"]
    };

    // 8,760 kWh at 0.25, in 1,076 ft2.
    let cost = &blocks("Energy cost")[0]["table"];
    assert_eq!(cost["columns"], json!(["", "Cost (EUR)", "By floor area (EUR/ft²)"]));
    assert_eq!(cost["rows"][0], json!(["Electricity", "2,190", "2.03"]));
    assert_mentions(blocks("Summary"), &["Energy cost", "Net of on-site generation", "Ideal air"]);
    // 315.36 m3. The engine rounds its peak to 0.00 m3/s, which is no figure to pass on.
    assert_eq!(blocks("Water")[0]["table"]["rows"][0][1], "83,309");
    assert!(!blocks("Peak demand").to_string().contains("gal/min"));
    assert_eq!(blocks("Use hour by hour")[0]["chart"]["quantity"], "kWh in each hour");
    assert_eq!(blocks("Zones")[0]["table"]["rows"][0][0], "Room");
    assert_mentions(blocks("Schedules"), &["A weekday", "Lights"]);
    assert_mentions(blocks("Quality checks"), &["type is unknown", "Lighting 0.93 W/ft2"]);
    for si in ["/m2", " m2", "m3/s", " GJ", " K "] {
        assert!(!blocks("Quality checks").to_string().contains(si), "{si}");
    }
    let tables = client.about("view_simulation_report", &solar);
    assert!(!view(&mut client, &tables).to_string().contains("~~$~~"));
    for stray in ["~~", "building_type", "epw_path", site.path("").to_str().unwrap()] {
        assert!(!report.to_string().contains(stray), "{stray}");
    }

    let rows = list(&blocks("On-site generation")[0]["table"]["rows"]);
    let made = rows.iter().find(|row| row[0] == "Total On-Site Electric Sources").unwrap();
    let made_kwh: f64 = made[1].as_str().unwrap().replace(',', "").parse().unwrap();
    let both = json!({ "run_ids": [plain["run_id"], solar["run_id"]] });
    let runs = client.ok("plot_results", both)["runs"].take();
    let saved_gj = number(&runs[0]["total"]) - number(&runs[1]["total"]);
    assert!(made_kwh > 2000.0 && (saved_gj - made_kwh * 0.0036).abs() < 0.03, "{runs}");
}
