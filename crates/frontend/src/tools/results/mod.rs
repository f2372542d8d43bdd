//! The results of a finished run.

pub mod end_uses;
pub mod errors;
pub mod summary;

use bem_results::Simulated;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Units {
    Ip,
    #[default]
    Si,
}

impl Units {
    fn ip() -> Self {
        Self::Ip
    }
}

fn simulated(simulated: &Simulated) -> Value {
    json!({ "description": simulated.to_string(), "weather_hours": simulated.weather_hours, "is_annual": simulated.is_annual() })
}
