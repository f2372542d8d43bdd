//! A file of readings into the caller's store.

use std::path::Path;

use bem_metering::Error;
use bem_metering::import::Options;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::store;
use crate::call::Call;
use crate::failure::Result;
use crate::tools::{Effect, Group, Tool};
use crate::words::{file_name, fitting, merged};

const MAX_FILE_BYTES: u64 = 4_000_000_000;

/// Import meter readings, interval data, utility bills or outdoor temperatures: CSV or Green Button XML.
///
/// It asks for what the file leaves open. Importing again changes nothing, and bad rows are reported
/// by line.
///
/// Topics: load smart meter data, AMI, 15-minute, spreadsheet, gas bills, therms, utility export, trend log.
#[derive(Deserialize, JsonSchema)]
pub struct ImportReadings {
    csv_path: String,
    #[serde(flatten)]
    options: Options,
}

crate::register_tool!(ImportReadings);

impl Tool for ImportReadings {
    const NAME: &str = "import_readings";
    const GROUP: Group = Group::Metering;
    const EFFECT: Effect = Effect::Sets;

    async fn run(self, call: &Call) -> Result<Value> {
        call.blocking(move |call| {
            let path = call.roots()?.confine(Path::new(&self.csv_path))?;
            let (mut file, store) = (path.open_within(MAX_FILE_BYTES)?, store(call)?);
            let mut room = call.user.uploads.reserve(0, 0)?;
            let mut grow = |bytes| {
                let advice = "Nothing was imported. delete_readings frees room too.";
                room.grow(bytes, 0).map_err(|full| Error::Refused(format!("{full} {advice}")))
            };
            let report = store.import(&mut file, &file_name(path.path()), &self.options, &mut grow)?;
            let outcome = match report.invalid_row_count {
                0 => format!("{} readings were added.", report.inserted),
                bad => format!("{} readings were added, and {bad} were NOT: see invalid_rows.", report.inserted),
            };
            let meters = json!({ "meters": fitting(&report.meters, 2000), "meter_count": report.meters.len() });
            Ok(merged(merged(json!({ "message": outcome }), json!(report)), meters))
        })
        .await
    }
}
