//! The results of a finished run.

pub mod compare;
pub mod end_uses;
pub mod envelope;
pub mod errors;
pub mod export;
mod listing;
mod overview;
pub mod peaks;
pub mod query;
pub mod series;
pub mod sizing;
pub mod summary;
pub mod tables;
pub mod variables;

use bem_results::Simulated;
use bem_results::units::System;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::call::Call;
use crate::failure::Result;

/// The resources that show the last run.
#[derive(Clone, Copy)]
pub enum RunLookup {
    Results,
    PeakLoads,
}

impl RunLookup {
    pub async fn answer(self, call: &Call) -> Result<Value> {
        match self {
            Self::Results => {
                let ended = call.ended_run(None).await?;
                call.blocking(move |_| overview::overview(&ended)).await
            }
            Self::PeakLoads => {
                call.read_run(None, |_, sql, _| peaks::reply(sql, listing::Window::default())).await
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Units {
    Ip,
    #[default]
    Si,
}

impl Units {
    pub(super) fn ip() -> Self {
        Self::Ip
    }

    pub(super) fn system(self) -> System {
        match self {
            Self::Ip => System::Ip,
            Self::Si => System::Si,
        }
    }
}

fn simulated(simulated: &Simulated) -> Value {
    json!({ "description": simulated.to_string(), "weather_hours": simulated.weather_hours, "is_annual": simulated.is_annual() })
}
