//! A code's efficiencies, from the sizes that the engine finds.

use super::baseline::{add, assert_fields, named};
use super::shared::*;
use crate::fixtures::*;

const CORE: &str = "Story 1 Core Thermal Zone";

fn update(client: &mut Client, object_type: &str, name: &str, fields: Value) {
    client
        .ok("update_object", json!({ "object_type": object_type, "name": name, "fields": fields }));
}

fn setting<'a>(reply: &'a Value, name: &str) -> &'a Value {
    list(&reply["settings"])
        .iter()
        .find(|it| it["name"] == name)
        .unwrap_or_else(|| panic!("{reply}"))
}

fn size(setting: &Value) -> f64 {
    setting["size"].as_str().unwrap().split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_plant_and_its_air_handler_follow_their_real_size_and_climate() {
    let site = Site::embedded();
    let mut client = site.client();
    client.ok(
        "create_baseline_osm",
        json!({ "num_floors": 1, "perimeter_zone_depth": 0, "ashrae_sys_num": "7" }),
    );
    assert_mentions(
        client.refused("apply_code_efficiencies", json!({})),
        &["no design days", "change_building_location"],
    );
    assert_eq!(current(&site, &mut client).count("OS:Chiller:Electric:EIR"), 1);
    // It grows eightfold, needs far more outdoor air, and moves to where economizers are not asked for.
    update(&mut client, "OS:ThermalZone", CORE, json!({ "multiplier": 8 }));
    update(
        &mut client,
        "OS:DesignSpecification:OutdoorAir",
        "Baseline Model OA",
        json!({ "outdoor_air_flow_per_floor_area": 0.003 }),
    );
    client.ok("change_building_location", json!({ "weather_file": CHICAGO, "climate_zone": "4A" }));

    let reply = client.ok("apply_code_efficiencies", json!({}));
    assert_mentions(
        &reply["notes"],
        &["Economizers set anew", "chillers and not 1", "energy recovery of 50 %"],
    );
    let model = closed(&site, &mut client);
    let (count, chiller) =
        (model.count("OS:Chiller:Electric:EIR"), setting(&reply, "Chilled Water Loop Chiller"));
    let tons = size(chiller) / 3.517 * count as f64;
    assert!(tons > 600.0 && count == ((tons / 800.0).ceil() as usize).max(2), "{count} for {tons}");
    for chiller in model.of_type("OS:Chiller:Electric:EIR") {
        assert_fields(
            chiller,
            &[("reference_cop", 3.517 / 0.576), ("sizing_factor", 1.0 / count as f64)],
        );
    }
    assert_fields(
        named(&model, "Condenser Water Loop Pumps"),
        &[("number_of_pumps_in_bank", count as f64)],
    );
    let controller = model.first("OS:Controller:OutdoorAir").unwrap();
    assert_eq!(controller.get("economizer_control_type").unwrap(), "NoEconomizer");
    // 38.2 gpm/hp, and 0.0013 bhp/cfm with 0.6 in. of water for each side of the wheel.
    let tower = setting(&reply, "Condenser Water Loop Cooling Tower");
    assert_near(&tower["new"], size(tower) * 15.85 / 38.2 * 746.0, 50.0);
    let fan = named(&model, "VAV with Reheat Supply Fan");
    let [pressure, total, motor] = ["pressure_rise", "fan_total_efficiency", "motor_efficiency"]
        .map(|it| fan.number(it).unwrap());
    let outdoor_share = 5000.0 * 0.003508 / size(setting(&reply, "VAV with Reheat Supply Fan"));
    assert_near(
        &json!(pressure / total * motor / 746.0 / 2118.88),
        0.0013 + 1.2 * outdoor_share / 4131.0,
        2e-6,
    );
    design_days(&mut client);

    // One step takes it all back, and the same model is not sized twice.
    client.ok("undo_change", json!({}));
    assert_eq!(current(&site, &mut client).count("OS:Chiller:Electric:EIR"), 1);
    let again = client.ok("apply_code_efficiencies", json!({}));
    assert_eq!((&again["sizing_cached"], &again["settings"]), (&json!(true), &reply["settings"]));
}

#[test]
fn a_loaded_model_gets_the_edition_asked_for_and_hears_what_was_left() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let before = current(&site, &mut client);
    let reply = client.ok("apply_code_efficiencies", json!({}));
    assert_eq!(reply["template"], "90.1-2019");
    assert_mentions(&reply["skipped"], &["Pump:VariableSpeed", "designer's head"]);
    let model = closed(&site, &mut client);
    let chiller = model.first("OS:Chiller:Electric:EIR").unwrap();
    assert!(size(setting(&reply, &chiller.name().unwrap())) < 75.0 * 3.517);
    assert_fields(chiller, &[("reference_cop", 3.517 / 0.75)]);
    assert_eq!(model.count("OS:Chiller:Electric:EIR"), before.count("OS:Chiller:Electric:EIR"));

    client.ok("undo_change", json!({}));
    let older =
        client.ok("apply_code_efficiencies", json!({ "template": "2004", "fan_power": false }));
    assert_eq!(older["sizing_cached"], true);
    assert_eq!(setting(&older, &chiller.name().unwrap())["new"], 4.45);
    assert!(column(&older["settings"], "object_type").iter().all(|it| !it.starts_with("Fan")));
    assert_mentions(
        client.refused("apply_code_efficiencies", json!({ "template": "Title 24" })),
        &["90.1-2022"],
    );
}

#[test]
fn a_multiplied_zone_is_rated_by_the_size_of_one_unit() {
    let site = Site::embedded();
    let (mut client, zones) = bare_office(&site);
    assert_mentions(client.refused("apply_code_efficiencies", json!({})), &["no HVAC"]);
    let east = zones.iter().find(|it| it.contains("East")).unwrap();
    add(&mut client, 4, &[east], json!({ "system_name": "Unit" }));
    let mut coil = |multiplier: u32| {
        update(&mut client, "OS:ThermalZone", east, json!({ "multiplier": multiplier }));
        setting(&client.ok("apply_code_efficiencies", json!({})), "Unit HP Cooling Coil").clone()
    };
    let (one, many) = (coil(1), coil(20));
    assert_near(&json!(size(&many)), size(&one), 0.2);
    assert_eq!(many["new"], one["new"]);
}
