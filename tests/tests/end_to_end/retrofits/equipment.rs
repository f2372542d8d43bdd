//! Upgrades of HVAC, and tariffs.

use bem_document::{Document, Object};

use super::*;
use crate::hvac::shared::{bare_office, closed, design_days};

fn add_system(client: &mut Client, number: u8, zones: &[String]) {
    let system = json!({ "system_type": number, "thermal_zone_names": zones, "economizer": false });
    client.ok("add_baseline_system", and(system, json!({ "system_name": format!("S{number}") })));
}

fn only<'a>(model: &'a Document, type_name: &str) -> Object<'a> {
    assert_eq!(model.count(type_name), 1, "{type_name}");
    model.first(type_name).unwrap()
}

#[test]
fn all_upgrades_together_run_and_a_second_round_finds_nothing_to_do() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    add_system(&mut client, 3, &zones[..1]);
    add_system(&mut client, 7, &zones[1..]);
    let upgrades = [
        "add_economizer",
        "add_demand_controlled_ventilation",
        "add_energy_recovery",
        "install_heat_pump_rooftop_units",
        "install_condensing_boilers",
        "install_electric_boilers",
        "upgrade_chillers",
        "upgrade_fans",
    ];
    let replies = upgrades.map(|name| applied(&mut client, name, json!({})));
    let ventilation = &replies[1]["overall"][0];
    assert_eq!(ventilation["before"], ventilation["after"]);
    assert_mentions(replies[3]["skipped"].to_string(), &["no DX cooling", "S7"]);

    let model = closed(&site, &mut client);
    assert_eq!(model.count("OS:HeatExchanger:AirToAir:SensibleAndLatent"), 2);
    assert_eq!(model.count("OS:Coil:Heating:Gas"), 0);
    let order = client.ok("get_air_loop_details", json!({ "air_loop_name": "S3" })).to_string();
    let places = ["S3 DX Cooling Coil", "S3 Heat Pump Coil", "S3 Backup Coil", "S3 Supply Fan"];
    assert!(places.map(|name| order.find(name).unwrap()).is_sorted(), "{order}");
    design_days(&mut client);
    for name in upgrades {
        assert_eq!(apply(&mut client, name, json!({}))["applied"], false, "{name}");
    }
}

#[test]
fn a_scope_reaches_plants_through_their_zones_and_spares_what_serves_others() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    add_system(&mut client, 3, &zones[..1]);
    add_system(&mut client, 7, &zones[1..]);
    let part = apply(&mut client, "upgrade_chillers", json!({ "zones": zones[..2] }));
    assert_mentions(&part["message"], &["applies to nothing", "outside the scope"]);
    applied(&mut client, "upgrade_chillers", json!({ "zones": zones[1..], "water_cooled_cop": 7 }));
    applied(&mut client, "upgrade_fans", json!({ "zones": zones[..1], "total_efficiency": 0.8 }));
    let dual_fuel = json!({ "backup": "existing", "heating_cop": 4, "cooling_cop": 4.5 });
    applied(&mut client, "install_heat_pump_rooftop_units", dual_fuel);

    let model = closed(&site, &mut client);
    let number = |type_name, field| only(&model, type_name).number(field).unwrap();
    assert!(
        model.of_type("OS:Chiller:Electric:EIR").all(|it| it.number("reference_cop") == Some(7.0))
    );
    assert_eq!(number("OS:Fan:ConstantVolume", "fan_total_efficiency"), 0.8);
    assert!(number("OS:Fan:VariableVolume", "fan_total_efficiency") < 0.7);
    assert_eq!(number("OS:Coil:Heating:DX:SingleSpeed", "rated_cop"), 4.0);
    assert_eq!(number("OS:Coil:Cooling:DX:SingleSpeed", "rated_cop"), 4.5);
    only(&model, "OS:Coil:Heating:Gas");
}

#[test]
fn a_bill_is_the_energy_times_its_price_in_an_osm_and_an_idf() {
    let site = Site::embedded();
    for is_osm in [true, false] {
        let mut client = opened(&site, "rooms.idf", ROOMS);
        if is_osm {
            client.ok("create_example_osm", json!({}));
        }
        let week = json!({ "begin_month": 3, "begin_day": 1, "end_month": 3, "end_day": 7 });
        client.ok("set_run_period", week);
        let late = json!({ "peak_start_hour": 18, "peak_end_hour": 12 });
        let refusal = apply(&mut client, "set_utility_tariffs", late);
        assert_mentions(&refusal["error"], &["before peak_end_hour"]);
        // The second replaces the first. Its two prices are alike, so no hour may be left out.
        applied(&mut client, "set_utility_tariffs", json!({ "electricity_usd_per_kwh": 0.01 }));
        let prices = json!({ "electricity_usd_per_kwh": 2, "peak_usd_per_kwh": 2 });
        applied(&mut client, "set_utility_tariffs", prices);
        let run = crate::buildings::simulate_soundly(&mut client, json!({ "epw_path": CHICAGO }));
        let mut cell = |report, table, row| {
            let place = json!({
                "report_name": report, "table_name": table, "row_name": row, "column_name": "Electricity",
            });
            let found = client.ok("query_simulation_table", of(&run, place));
            found["rows"][0]["value"].as_str().unwrap().trim().parse::<f64>().unwrap()
        };
        let used_gj = cell("AnnualBuildingUtilityPerformanceSummary", "End Uses", "Total End Uses");
        let bill = cell("Economics Results Summary Report", "Annual Cost", "Cost");
        let rounding = 0.005 / 0.0036 * 2.0;
        assert!(
            bill > 100.0 && (bill - used_gj / 0.0036 * 2.0).abs() < rounding,
            "{bill} for {used_gj} GJ"
        );
    }
}

fn update(client: &mut Client, type_name: &str, set: Value) {
    client.ok("update_objects", json!({ "object_type": type_name, "set": set }));
}

#[test]
fn a_unit_of_fixed_sizes_keeps_them_and_its_outdoor_air() {
    const DCV: &str = "add_demand_controlled_ventilation";
    const PROCEDURE: &str = "Standard62.1VentilationRateProcedure";
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    add_system(&mut client, 3, &zones[..1]);
    let sizes = json!({ "rated_total_cooling_capacity": 200_000, "rated_air_flow_rate": 10 });
    update(&mut client, "OS:Coil:Cooling:DX:SingleSpeed", sizes);
    applied(&mut client, "install_heat_pump_rooftop_units", json!({}));

    let least = |flow: &str| json!({ "minimum_outdoor_air_flow_rate": flow });
    update(&mut client, "OS:Controller:OutdoorAir", least("8"));
    assert_mentions(&apply(&mut client, DCV, json!({}))["message"], &["nothing", "more outdoor"]);
    update(&mut client, "OS:Controller:OutdoorAir", least("Autosize"));
    let method = |name: &str| json!({ "system_outdoor_air_method": name });
    update(&mut client, "OS:Sizing:System", method(PROCEDURE));
    update(&mut client, "OS:Controller:MechanicalVentilation", method("ZoneSum"));
    applied(&mut client, DCV, json!({}));

    let model = closed(&site, &mut client);
    let pump = only(&model, "OS:Coil:Heating:DX:SingleSpeed");
    assert_eq!(pump.number("rated_total_heating_capacity"), Some(200_000.0));
    assert_eq!(pump.number("rated_air_flow_rate"), Some(10.0));
    let by_zone = only(&model, "OS:Controller:MechanicalVentilation");
    assert_eq!(by_zone.get("system_outdoor_air_method").unwrap(), PROCEDURE);
}

#[test]
fn no_placeholder_replaces_a_tariff() {
    let site = Site::embedded();
    let own = "UtilityCost:Tariff, Own, Electricity:Facility, kWh;
        UtilityCost:Tariff, Sales, ElectricitySurplusSold:Facility, kWh, , , , , , , , , , , , SellToUtility;";
    let mut client = opened(&site, "rooms.idf", format!("{ROOMS}{own}"));
    let refusal = apply(&mut client, "set_utility_tariffs", json!({ "demand_usd_per_kw": 9 }));
    assert_mentions(&refusal["error"], &["Give electricity_usd_per_kwh"]);
    applied(&mut client, "set_utility_tariffs", json!({ "gas_usd_per_therm": 0.8 }));
    assert_has(&objects(&site, &mut client), &["UtilityCost:Tariff,Own,"]);

    applied(&mut client, "set_utility_tariffs", json!({ "electricity_usd_per_kwh": 0.2 }));
    let all = objects(&site, &mut client);
    let gas = "UtilityCost:Charge:Simple,NaturalGasEnergy,NaturalGas Tariff,totalEnergy,Annual,EnergyCharges,0.8";
    assert_has(&all, &[gas, "UtilityCost:Tariff,Sales,"]);
    assert!(!all.iter().any(|it| it.starts_with("UtilityCost:Tariff,Own,")));
}
