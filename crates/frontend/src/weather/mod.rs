//! A station's files: getting them, reading them, and moving a model to them.

mod archive;
mod files;
mod relocation;

use bem_weather::Stations;

pub use self::archive::{Downloaded, FOLDER, fetch};
pub use self::files::SiteFiles;
pub use self::relocation::{Relocation, look_up_zone};
use crate::call::Call;
use crate::failure::Result;

pub fn stations(call: &Call) -> Result<Stations> {
    Ok(call.app.engines.stations(&|step| call.report_install(step))?)
}
