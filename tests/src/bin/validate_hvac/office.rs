//! The building that every system is tried in.

use std::path::PathBuf;

use bem_tests::{Client, Site};
use serde_json::{Value, json};

/// The standard's throttling range, 1 F.
const TOLERANCE_K: f64 = 0.556;
/// Each schedule's name, and its setpoints when set back and when not.
const SETPOINTS: [(&str, f64, f64); 2] = [("Heating", 15.6, 21.0), ("Cooling", 26.7, 24.0)];
/// From an hour before the first people come, until then.
const COMFORT_ENDS: [(&str, &str); 2] = [("weekdays", "22:00"), ("Sat", "17:00")];

pub struct Office {
    pub osm: PathBuf,
    pub zones: Value,
}

impl Office {
    /// The ten-zone baseline with a setback thermostat, and no HVAC.
    pub fn new(site: &Site, client: &mut Client, weather: &str) -> Self {
        client.ok("create_baseline_osm", json!({}));
        client.ok("change_building_location", json!({ "weather_file": weather }));
        client.ok("set_simulation_control", json!({ "timesteps_per_hour": 4 }));
        for (name, setback, comfort) in SETPOINTS {
            let schedule =
                json!({ "name": name, "schedule_type": "Temperature", "default_value": setback });
            client.ok("create_schedule_ruleset", schedule);
            for (days, end) in COMFORT_ENDS {
                let profile = json!({ "05:00": setback, end: comfort, "24:00": setback });
                let rule = json!({ "schedule_name": name, "days": days, "profile": profile });
                client.ok("add_schedule_rule", rule);
            }
        }
        let thermostat =
            json!({ "heating_schedule_name": "Heating", "cooling_schedule_name": "Cooling" });
        client.ok("set_zone_thermostat", thermostat);
        let fields = json!({
            "tolerance_for_time_heating_setpoint_not_met": TOLERANCE_K,
            "tolerance_for_time_cooling_setpoint_not_met": TOLERANCE_K,
        });
        let object_type = "OS:OutputControl:ReportingTolerances";
        client.ok("add_object", json!({ "object_type": object_type, "fields": fields }));

        let osm = site.path(weather).with_extension("osm");
        client.ok("save_osm_model", json!({ "osm_path": osm }));
        let listed = client.ok("list_thermal_zones", json!({ "max_results": 0 }));
        let zones = listed["thermal_zones"].as_array().unwrap().iter();
        Self { osm, zones: zones.map(|zone| zone["name"].clone()).collect() }
    }
}
