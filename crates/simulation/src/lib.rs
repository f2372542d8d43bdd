//! What a model needs in order to be simulated: its files, its period and its outputs.
//!
//! Pure functions on documents. The frontend uses them to refuse what cannot run, and the worker
//! to prepare the engine's copy. The user's own file is never changed.

mod files;
mod hourly;
mod needs;
mod osm;
mod outputs;
mod period;
mod progress;
mod schedule_file;
mod source;
mod weather_file;

pub use files::{FILE_FIELDS, FileReference, file_references};
pub use hourly::request_hourly_series;
pub use needs::{Needs, Refusal};
pub use osm::{dangling_references, osm_outline};
pub use outputs::{first_or_new, request_outputs};
pub use period::{
    Period, move_period, period_dates, period_year, set_period, weather_notes, weather_periods,
};
pub use progress::{EngineProgress, Stage};
pub use schedule_file::{ScheduleError, Tidied, tidy_schedule_file};
pub use source::as_the_engines_read;
pub use weather_file::{
    drop_weather_path, is_the_models_station, name_weather, replace_workflow_weather,
    replaced_workflow_weather, weather_reference,
};
