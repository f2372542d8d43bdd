//! What each tool is held to: how its time may grow, and what it is compared with.

use std::fs;

use bem_tests::corpus;
use bem_tests::stage::{Example, IDF};
use serde_json::Value;

use super::waits_on_engine;

pub const HTTP_ONLY: [&str; 2] = ["request_upload", "request_download"];

/// A third of the most that the peers took over a call that has no target of its own.
pub const ANY_OTHER_CALL_SECONDS: f64 = 0.041 / 3.0;

/// Tools that are given a name or a value, and still work through the whole input.
const OVER_THE_WHOLE: &str = "add_baseline_system add_doas_system add_radiant_system \
    add_vrf_system apply_measure batch_add_objects calibrate_model list_measure_arguments \
    optimize_design remove_objects search_objects test_measure update_objects";

/// Tools for one loop or zone that first read how all of the model's loops are connected.
const OVER_ALL_LOOPS: &str = "add_air_loop add_air_loop_supply_component add_demand_component \
    add_setpoint_manager add_supply_equipment add_zones_to_air_loop create_plant_loop \
    get_air_loop_details get_plant_loop_details get_zone_hvac_details \
    remove_air_loop_supply_component remove_all_zone_equipment remove_demand_component \
    remove_setpoint_manager remove_supply_equipment remove_zone_equipment \
    replace_air_loop_supply_component replace_air_terminals replace_zone_terminal \
    set_economizer_properties set_sizing_properties";

/// The parts of the benchmark that time a tool beside the bare SDK.
const BESIDE_THE_SDK: [(&str, &str); 5] = [
    ("models", "load_osm_model save_osm_model"),
    (
        "buildings",
        "create_baseline_osm create_example_osm get_building_info get_model_summary \
         list_space_loads match_surfaces",
    ),
    ("hvac", "add_baseline_system"),
    ("measures", "apply_measure"),
    ("retrofits", "enable_ideal_air_loads"),
];

const TEN_TIMES_FASTER: [&str; 4] =
    ["load_model", "save_model", "check_model_integrity", "get_zone_properties"];

#[derive(Clone, Copy)]
pub enum Job {
    /// About one thing that the call names, however large the rest is.
    One,
    AllLoops,
    Whole,
}

#[derive(Clone, Copy)]
pub enum Baseline {
    /// How many times faster it is to be on the large input. On the small one that is always 3.
    Idfkit(f64),
    /// Both wait on the same engine, so it is only to add no time.
    IdfkitOnEngine,
    /// The part that has the comparison.
    Sdk(&'static str),
    AnyOtherCall,
    None,
}

impl Job {
    /// Whether the large input took no longer than it should. The slack is for the processor's
    /// caches, and for the noise of a short call.
    pub fn allows(self, small: f64, large: f64) -> bool {
        let factor = match self {
            Self::One => 2.0,
            Self::AllLoops | Self::Whole => 15.0,
        };
        large <= factor * small + 0.002
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::One => "one thing",
            Self::AllLoops => "all loops",
            Self::Whole => "whole",
        }
    }
}

pub fn job(tool: &Value) -> Job {
    let schema = &tool["inputSchema"];
    let names_a_part =
        schema["properties"]["model"].is_object() && schema["required"][0].is_string();
    let is_in = |names: &str| names.split(' ').any(|name| tool["name"] == name);
    if is_in(OVER_ALL_LOOPS) {
        Job::AllLoops
    } else if names_a_part && !is_in(OVER_THE_WHOLE) {
        Job::One
    } else {
        Job::Whole
    }
}

/// Their recorded interfaces.
pub struct Peers {
    idfkit: Value,
    openstudio: Value,
}

impl Peers {
    pub fn read() -> Self {
        let [idfkit, openstudio] = ["idfkit", "openstudio"].map(|peer| {
            let interface = fs::read(corpus(&format!("../compat/{peer}-mcp.json"))).unwrap();
            serde_json::from_slice::<Value>(&interface).unwrap()["tools"].take()
        });
        Self { idfkit, openstudio }
    }

    pub fn baseline(&self, tool: &str, call: &Example) -> Baseline {
        let is_idfkits = self.idfkit[tool].is_object() && call.model.ends_with(IDF);
        let with_sdk = BESIDE_THE_SDK.iter().find(|(_, own)| own.split(' ').any(|it| it == tool));
        match (is_idfkits, waits_on_engine(tool, call), with_sdk) {
            (true, true, _) => Baseline::IdfkitOnEngine,
            (true, ..) if TEN_TIMES_FASTER.contains(&tool) => Baseline::Idfkit(10.0),
            (true, ..) => Baseline::Idfkit(3.0),
            (.., Some((part, _))) => Baseline::Sdk(part),
            (_, false, _) if self.openstudio[tool].is_object() => Baseline::AnyOtherCall,
            _ => Baseline::None,
        }
    }
}
