//! Each parameter for which openstudio-mcp states a unit, by what it does to the model in SI.

use std::collections::BTreeSet;

use super::*;

const FOOT: f64 = 0.3048;

/// A client that remembers which parameters it has given.
struct Measuring {
    client: Client,
    given: BTreeSet<(String, String)>,
}

impl Measuring {
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.given.extend(members(&arguments).map(|(key, _)| (tool.into(), key.clone())));
        self.client.ok(tool, arguments)
    }

    #[track_caller]
    fn assert_building(&mut self, figures: &[(&str, f64)]) {
        let building = self.client.ok("get_building_info", json!({}))["building"].take();
        for (key, expected) in figures {
            assert_near(&building[key], *expected, expected * 1e-6);
        }
    }

    fn whole_buildings(&mut self) {
        for tool in ["create_bar_building", "create_new_building"] {
            let bar = json!({
                "total_bldg_floor_area": 10_000, "num_stories_above_grade": 1, "floor_height": 12,
                "bar_width": 50, "building_rotation": 30, "climate_zone": "5A",
            });
            self.call(tool, bar);
            self.assert_building(&[
                ("floor_area_m2", 10_000.0 * FOOT.powi(2)),
                ("air_volume_m3", 120_000.0 * FOOT.powi(3)),
                ("exterior_wall_area_m2", 2.0 * (50.0 + 200.0) * 12.0 * FOOT.powi(2)),
                ("north_axis_deg", 30.0),
            ]);
        }
        let office =
            json!({ "num_floors": 1, "floor_to_floor_height": 3, "perimeter_zone_depth": 4 });
        self.call("create_baseline_osm", office);
        self.assert_building(&[("air_volume_m3", 100.0 * 50.0 * 3.0)]);
        let core = self.call("get_space_details", json!({ "space_name": "Story 1 Core Space" }));
        assert_near(&core["space"]["floor_area_m2"], 92.0 * 42.0, 1e-6);
    }

    fn a_room_and_its_loads(&mut self) {
        self.call("new_model", json!({ "format": "osm" }));
        let floor = json!([[0, 0], [10, 0], [10, 5], [0, 5]]);
        let room = json!({ "name": "Room", "floor_vertices": floor, "floor_to_ceiling_height": 3 });
        self.call("create_space_from_floor_print", room);
        self.call("create_thermal_zone", json!({ "name": "Zone", "space_names": ["Room"] }));
        for (tool, key, amount) in [
            ("create_people_definition", "people_per_area", 0.1),
            ("create_lights_definition", "watts_per_area", 8.0),
            ("create_electric_equipment", "watts_per_area", 6.0),
            ("create_gas_equipment", "watts_per_area", 4.0),
            ("create_infiltration", "flow_per_exterior_surface_area", 0.001),
            ("create_infiltration", "ach", 2.4),
        ] {
            self.call(tool, json!({ "name": key, "space_name": "Room", key: amount }));
        }
        self.assert_building(&[
            ("air_volume_m3", 150.0),
            ("number_of_people", 5.0),
            ("lighting_power_w", 400.0),
            ("electric_equipment_power_w", 300.0),
            ("gas_equipment_power_w", 200.0),
            ("infiltration_design_flow_rate_m3_s", 0.001 * 140.0 + 2.4 * 150.0 / 3600.0),
        ]);

        let corners = json!([[0, -1, 0], [4, -1, 0], [4, -1, 3], [0, -1, 3]]);
        let wall = json!({ "name": "Screen", "space_name": "Room", "vertices": corners });
        assert_near(&self.call("create_surface", wall)["surface"]["gross_area_m2"], 12.0, 1e-6);
        let corners = json!([[1, -1, 1], [3, -1, 1], [3, -1, 2], [1, -1, 2]]);
        let pane = json!({ "name": "Pane", "parent_surface_name": "Screen", "vertices": corners });
        let pane = self.call("create_subsurface", pane);
        assert_near(&pane["subsurface"]["gross_area_m2"], 2.0, 1e-6);
    }

    fn retrofits_of_the_room(&mut self) {
        let setpoints = json!({ "heating_setpoint_c": 20, "cooling_setpoint_c": 25 });
        self.call("set_zone_thermostat", setpoints);
        let offsets = json!({ "heating_offset_f": -1.8, "cooling_offset_f": 3.6 });
        self.call("adjust_thermostat_setpoints", offsets);
        let zone = self.call("get_thermal_zone_details", json!({ "zone_name": "Zone" }));
        assert_near(&zone["thermal_zone"]["heating_setpoint_c"]["maximum"], 19.0, 1e-6);
        assert_near(&zone["thermal_zone"]["cooling_setpoint_c"]["maximum"], 27.0, 1e-6);

        self.call("create_schedule_ruleset", json!({ "name": "Open", "default_value": 1 }));
        let air = json!({ "zone_name": "Zone", "design_flow_rate": 0.25, "schedule_name": "Open" });
        self.call("add_zone_ventilation", air);
        self.call("add_cost_per_floor_area", json!({ "material_cost": 10, "om_cost": 1 }));
        for (kind, at, field, expected) in [
            ("OS:ZoneVentilation:DesignFlowRate", 0, "design_flow_rate", 0.25),
            ("OS:LifeCycleCost", 0, "cost", 10.0 / FOOT.powi(2)),
            ("OS:LifeCycleCost", 1, "cost", 1.0 / FOOT.powi(2)),
        ] {
            let all = json!({ "object_type": kind, "include_all_fields": true });
            assert_near(&self.call("list_objects", all)["objects"][at][field], expected, 1e-6);
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs the corpus")]
fn those_of_openstudio_mcp() {
    let site = Site::embedded();
    let mut measuring = Measuring { client: site.client(), given: BTreeSet::new() };
    measuring.whole_buildings();
    measuring.a_room_and_its_loads();
    measuring.retrofits_of_the_room();
    for (tool, theirs) in members(&interface(OPENSTUDIO)["tools"]) {
        for (key, _) in members(&theirs["params"]).filter(|(_, it)| it["unit"].is_string()) {
            assert!(measuring.given.contains(&(tool.clone(), key.clone())), "{tool}.{key}");
        }
    }
}
