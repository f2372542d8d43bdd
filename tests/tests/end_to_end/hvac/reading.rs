//! Loops and zone equipment, against the SDK for an OSM and the engine for an IDF.

use std::fs;
use std::sync::LazyLock;

use crate::fixtures::*;

/// As the SDK translates it.
pub fn zoo_idf() -> &'static str {
    static IDF: LazyLock<String> = LazyLock::new(|| {
        let site = Site::embedded();
        let paths = json!({ "osm_path": site.write("zoo.osm", zoo()), "output_path": "zoo.idf" });
        site.client().ok("convert_osm_to_idf", paths);
        fs::read_to_string(site.path("zoo.idf")).unwrap()
    });
    &IDF
}

fn air_loop(client: &mut Client, name: &str) -> Value {
    client.ok("get_air_loop_details", json!({ "air_loop_name": name }))["air_loop"].take()
}

fn unit(client: &mut Client, name: &str) -> Value {
    client.ok("get_zone_hvac_details", json!({ "equipment_name": name }))["equipment"].take()
}

/// Their types, without nodes and without what tells the formats apart.
fn kinds(components: &Value) -> Vec<&str> {
    let all = column(components, "type").into_iter().map(|it| it.trim_start_matches("OS_"));
    all.filter(|it| *it != "Node").collect()
}

#[test]
fn loops_of_every_shape_read_as_the_sdk_reads_them() {
    let site = Site::embedded();
    let mut client = opened(&site, "zoo.osm", zoo());
    assert_eq!(oracle::loops::compare(&mut client, &site, &site.path("zoo.osm")), [""; 0]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn upgraded_public_models_read_as_the_sdk_reads_them() {
    let site = Site::embedded();
    let mut client = site.client();
    for name in ["doas.osm", "baseline_sys07.osm"] {
        client.ok(
            "load_osm_model",
            json!({ "osm_path": site.copy(&corpus("osm").join(name), name) }),
        );
        saved(&site, &mut client, "upgraded.osm");
        assert_ne!(client.ok("list_air_loops", json!({}))["count"], 0);
        let differences = oracle::loops::compare(&mut client, &site, &site.path("upgraded.osm"));
        assert_eq!(differences, [""; 0], "{name}");
    }
}

#[test]
fn an_idf_reads_as_the_engine_reads_it() {
    let site = Site::embedded();
    let mut client = site.client();
    let idf = site.copy(&example("model/RefBldgMediumOfficeNew2004_Chicago.idf"), "office.idf");
    assert_eq!(oracle::loops::compare_with_the_engine(&mut client, &site, &idf), [""; 0]);
    assert_eq!(
        column(&client.ok("list_air_loops", json!({}))["air_loops"], "name"),
        ["VAV_1", "VAV_2", "VAV_3"]
    );
    let from_idf = air_loop(&mut client, "vav_2");
    assert_eq!(from_idf["demand_terminals"][0]["return_plenums"], json!(["VAV_2 Return Plenum"]));
    assert_mentions(&from_idf["setpoint_managers"], &["12.8 C, less the fan's heat"]);
    saved(&site, &mut client, "office.epJSON");
    client.ok("load_model", json!({ "file_path": "office.epJSON" }));
    let from_json = air_loop(&mut client, "VAV_2");
    for key in ["supply_components", "outdoor_air_system", "demand_terminals"] {
        assert_eq!(from_json[key], from_idf[key]);
    }
}

#[test]
fn paths_are_in_flow_order_in_an_osm_and_in_its_translation() {
    let site = Site::embedded();
    for (file, text) in [("zoo.osm", zoo()), ("zoo.idf", zoo_idf())] {
        let mut client = opened(&site, file, text);
        let vav = air_loop(&mut client, "VAV");
        let (outdoors, exchanger) =
            (&vav["outdoor_air_system"], "HeatExchanger_AirToAir_SensibleAndLatent");
        assert_eq!(kinds(&outdoors["intake"]), ["Coil_Heating_Electric", exchanger], "{file}");
        assert_eq!(kinds(&outdoors["relief"]), [exchanger, "Fan_SystemModel"], "{file}");
        let cooling = column(&vav["detailed_components"]["cooling_coils"], "name");
        assert_eq!(cooling, ["CoilCoolingWater", "CoilCoolingDXTwoSpeed"]);
        let held = &list(&vav["supply_components"]).last().unwrap()["setpoints"];
        assert_eq!(*held, json!(["12.2 to 15.6 C, by the warmest zone"]));
        let second =
            list(&vav["demand_terminals"]).iter().find(|it| it["zone"] == "VAV 2").unwrap();
        assert_eq!(
            [&second["supply_plenums"], &second["return_plenums"]].map(|it| list(it).len()),
            [1, 1]
        );

        let rooftop = air_loop(&mut client, "Rooftop");
        let parts =
            list(&rooftop["supply_components"]).iter().find_map(|it| it.get("parts")).unwrap();
        let order =
            ["CoilCoolingDXSingleSpeed", "CoilHeatingDXSingleSpeed", "FanOnOff", "CoilHeatingGas"];
        assert_eq!(column(parts, "name"), order, "{file}");
        let shared = &rooftop["dedicated_outdoor_air_system"]["intake"];
        assert_eq!(kinds(shared), ["Fan_SystemModel", "Coil_Heating_Electric"], "{file}");

        let dual = air_loop(&mut client, "Dual");
        let decks =
            list(&dual["supply_components"]).iter().filter(|it| it["plant_loops"].is_array());
        let decks: Vec<_> = decks.map(|it| [&it["branch"], &it["plant_loops"][0]]).collect();
        assert_eq!(json!(decks), json!([[1, "Hot"], [2, "Chilled"]]), "{file}");
        assert_eq!(dual["thermal_zones"], json!(["Dual 1", "Dual 2"]));
        assert_eq!(air_loop(&mut client, "Fresh")["thermal_zones"], json!(["Room", "Shop"]));

        let chilled = oracle::loops::details(&mut client, "plant", "chilled");
        assert_eq!(chilled["supply_temp_setpoint_c"], 6.7);
        let chiller = list(&chilled["supply_components"])
            .iter()
            .find(|it| it["name"] == "ChillerElectricEIR");
        assert_eq!(chiller.unwrap()["plant_loops"], json!(["Condenser"]));
        assert_mentions(
            &chilled["demand_components"],
            &[r#""air_loop":"VAV""#, r#""zone":"Room""#],
        );
        let hot = oracle::loops::details(&mut client, "plant", "Hot");
        assert!(hot["supply_temp_setpoint_c"].is_null());
        assert_mentions(&hot["setpoint_managers"], &["10 to 22 C, by the outdoor temperature"]);

        let fan_coil = unit(&mut client, "ZoneHVACFourPipeFanCoil");
        assert!(kinds(&fan_coil["parts"]).ends_with(&[
            "Fan_OnOff",
            "Coil_Cooling_Water",
            "Coil_Heating_Water"
        ]));
        assert_eq!([&fan_coil["thermal_zone"], &fan_coil["fan"]["name"]], ["Room", "Fan On Off 1"]);
        let terminal = unit(&mut client, "ZoneHVACTerminalUnitVariableRefrigerantFlow");
        assert_eq!(terminal["outdoor_unit"]["name"], "AirConditionerVariableRefrigerantFlow");
        assert_eq!(unit(&mut client, "AirTerminalSingleDuctVAVReheat")["air_loop"], "VAV");
    }
}

#[test]
fn lists_are_filtered_and_a_wrong_name_gets_the_valid_ones() {
    let site = Site::embedded();
    let mut client = opened(&site, "campus.osm", campus());
    let vav = &client.ok("list_air_loops", json!({}))["air_loops"][0];
    assert_eq!(vav["thermal_zones"], json!(["Zone 1", "Zone 2", "Zone 3"]));
    assert_eq!(vav["terminal_type"], "OS_AirTerminal_SingleDuct_VAV_Reheat");
    let plants = client.ok("list_plant_loops", json!({ "detailed": true, "offset": 2 }));
    assert_eq!(column(&plants["plant_loops"], "primary_equipment"), ["OS_Boiler_HotWater"]);
    let mut listed = |filters| {
        let reply = client.ok("list_zone_hvac_equipment", filters);
        column(&reply["zone_hvac_equipment"], "name").join(", ")
    };
    assert_eq!(listed(json!({})), "Exhaust, Fan Coil");
    assert_eq!(listed(json!({ "thermal_zone_name": "zone 1" })), "");
    assert_eq!(listed(json!({ "equipment_type": "ZoneHVACFourPipeFanCoil" })), "Fan Coil");
    let terminals = json!({ "equipment_type": "OS_AirTerminal_SingleDuct_VAV_Reheat", "max_results": 1, "offset": 1 });
    assert_eq!(listed(terminals), "Zone 2 Terminal");
    for (tool, key, valid) in [
        ("get_air_loop_details", "air_loop_name", "VAV"),
        ("get_plant_loop_details", "plant_loop_name", "Hot Water"),
        ("get_zone_hvac_details", "equipment_name", "Fan Coil"),
        ("list_zone_hvac_equipment", "thermal_zone_name", "Zone 4"),
        ("list_zone_hvac_equipment", "equipment_type", "search_schema"),
    ] {
        assert_mentions(client.refused(tool, json!({ key: "Nowhere" })), &["not found", valid]);
    }
}

#[test]
fn templates_are_said_to_be_templates() {
    let site = Site::embedded();
    let mut client = opened(&site, "box.idf", format!("{BOX}HVACTemplate:System:VAV, Big;"));
    let listed = client.ok("list_air_loops", json!({}));
    assert_eq!(listed["count"], 0);
    assert_eq!(column(&listed["hvac_templates"]["systems"], "name"), ["Big"]);
    let refusal = client.refused("get_air_loop_details", json!({ "air_loop_name": "Big" }));
    assert_mentions(refusal, &["not found", "HVACTemplate"]);
}

/// An air loop whose splitter feeds itself and names every other outlet through a list,
/// and so many zones with reheat from one plant.
fn ducted(zones: usize) -> String {
    let each = |part: &dyn Fn(usize) -> String| (0..zones).map(part).collect::<String>();
    let zone = |n| {
        format!(
            "Zone, Zone {n}; ZoneHVAC:EquipmentConnections, Zone {n}, List {n}, In {n}, , Air {n}, Out {n};
            ZoneHVAC:EquipmentList, List {n}, , ZoneHVAC:AirDistributionUnit, Unit {n}, 1, 1;
            ZoneHVAC:AirDistributionUnit, Unit {n}, In {n}, AirTerminal:SingleDuct:ConstantVolume:Reheat, Box {n};
            AirTerminal:SingleDuct:ConstantVolume:Reheat, Box {n}, , In {n}, Duct {n}, 1, Coil:Heating:Water, Coil {n};
            NodeList, Ducts {n}, Duct {n};
            Coil:Heating:Water, Coil {n}; Branch, Branch {n}, , Coil:Heating:Water, Coil {n}, Hot {n}, Cool {n};\n"
        )
    };
    format!(
        "Version, 25.2; AirLoopHVAC, Air, , , , Gone, , , , Start; AirLoopHVAC:ZoneSplitter, Fork, Start, Start{};
        PlantLoop, Hot, , , , , , , , , , , , , , , , , Forks; ConnectorList, Forks, Connector:Splitter, Fork;
        Connector:Splitter, Fork, Gone{};\n{}",
        each(&|n| format!(", Duct{} {n}", if n % 2 == 0 { "" } else { "s" })),
        each(&|n| format!(", Branch {n}")),
        each(&zone)
    )
}

#[test]
fn a_large_and_broken_model_comes_whole_in_short_pages() {
    let site = Site::embedded();
    let mut client = opened(&site, "large.idf", ducted(400));
    let listed = client.ok("list_air_loops", json!({}));
    assert!(listed.to_string().len() < 10_000);
    assert_eq!(listed["air_loops"][0]["num_thermal_zones"], 400);
    let zones: Vec<_> = (0..400).map(|n| format!("Zone {n}")).collect();
    // Each page is held to 10 kB on the way.
    let air = oracle::loops::details(&mut client, "air", "Air");
    assert_eq!(column(&air["demand_terminals"], "zone"), zones);
    let hot = oracle::loops::details(&mut client, "plant", "Hot");
    let loads = list(&hot["demand_components"]).iter().filter_map(|it| it["zone"].as_str());
    assert_eq!(loads.collect::<Vec<_>>(), zones);
}
