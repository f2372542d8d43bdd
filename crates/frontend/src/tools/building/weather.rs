//! Where the building stands: its site and its weather.

use bem_building::site;
use bem_weather::{ClimateZone, Criteria, Location};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ground::ground_temperatures;
use crate::call::Call;
use crate::failure::{Failure, Result, refuse};
use crate::staging::{models_weather, read_weather};
use crate::tools::model::replies::with;
use crate::tools::{Effect, Group, Tool, given};
use crate::weather::{Relocation, SiteFiles};
use crate::words::{clipped, fitting, merged, shown};
use crate::workspace::Access;

const LOOK_UP: &str = "Lookup From Stat File";

/// The model's weather file, site, climate zone, design days and ground temperatures.
///
/// Topics: which climate, location, where is it, city, latitude, EPW in use, what climate is it set
/// up for.
#[derive(Deserialize, JsonSchema)]
pub struct GetWeatherInfo {}

crate::register_tool!(GetWeatherInfo);

impl Tool for GetWeatherInfo {
    const NAME: &str = "get_weather_info";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Reads;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        call.on_model(Access::Read, |model, call| {
            let (document, found) = (model.document(), models_weather(call, model));
            let path = found.as_ref().ok().and_then(Option::as_ref);
            let read = path.map(read_weather).transpose();
            let problems = [found.as_ref().err(), read.as_ref().err()];
            let problems = problems.into_iter().flatten().map(|failure| failure.message.clone()).collect();
            let station = read.ok().flatten().map(|(_, weather)| weather.location);
            let url = bem_simulation::weather_reference(document).or(path.map(|path| shown(path.path())));
            let describe = |at: Location| json!({
                "city": at.city, "state_province": at.state, "country": at.country, "wmo": at.wmo,
                "latitude": at.latitude, "longitude": at.longitude, "time_zone": at.time_zone,
                "elevation": at.elevation, "url": url.unwrap_or_default(),
            });
            let days: Vec<_> = site::design_days(document).map(site::describe_design_day).collect();
            let reply = json!({
                "weather_file": station.or_else(|| site::recorded_weather(document)).map(describe),
                "epw_path": path.map(|path| shown(path.path())),
                "site": site::site(document),
                "climate_zones": site::climate_zones(document),
                "design_days": fitting(&days, 6000),
                "total_design_days": days.len(),
                "ground_temperatures": ground_temperatures(document),
            });
            Ok(with("warnings", problems, reply))
        })
        .await
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Days {
    #[default]
    Standard,
    All,
    Keep,
}

/// Move the model to a weather file's site: sets its weather, location, design days, mains
/// temperature and climate zone. Design days come from the DDY file beside the EPW, else from the
/// EPW's header, else from its hours; the reply says which. run_simulation then needs no epw_path.
///
/// In short: Give the model a weather file, with its site, design days and climate zone.
///
/// Topics: move, relocate the project to another city, set, switch, use EPW, different climate.
#[derive(Deserialize, JsonSchema)]
pub struct ChangeBuildingLocation {
    /// An EPW's path or name, from list_weather_files or download_weather_file.
    ///
    /// In short: An EPW's path or name.
    #[serde(default)]
    weather_file: String,
    /// Such as 5A, ASHRAE 169-2013-5A or CEC T24-CEC3.
    ///
    /// In short: As 5A.
    #[serde(default = "look_up")]
    climate_zone: String,
    /// A DDY file of another name than the EPW.
    ///
    /// In short: Else beside the EPW.
    ddy_file: Option<String>,
    /// standard: a heating day, and cooling days for dry bulb and for wet bulb. all: every day of
    /// the DDY. keep: the model's own.
    ///
    /// In short: keep leaves the model's own.
    #[serde(default)]
    design_days: Days,
    /// 99.6 or 99.
    ///
    /// Without it, 99.6.
    heating_percentile: Option<f64>,
    /// 0.4, 1 or 2.
    ///
    /// Without it, 0.4.
    cooling_percentile: Option<f64>,
}

fn look_up() -> String {
    LOOK_UP.into()
}

fn percentile(argument: &str, given: Option<f64>, choices: &[f64]) -> Result<f64> {
    match given.unwrap_or(choices[0]) {
        percent if choices.contains(&percent) => Ok(percent),
        other => refuse!("{argument} must be one of {choices:?}, not {other}."),
    }
}

crate::register_tool!(ChangeBuildingLocation);

impl Tool for ChangeBuildingLocation {
    const NAME: &str = "change_building_location";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Sets;
    const ON_MODEL: bool = true;

    async fn run(self, call: &Call) -> Result<Value> {
        let handle = call.model_handle(Access::Write)?;
        let asked =
            json!({ "weather_file_name": self.weather_file, "climate_zone": self.climate_zone });
        let Some(epw) = given(Some(self.weather_file)) else {
            refuse!(
                "weather_file is required: an EPW from list_weather_files or download_weather_file."
            );
        };
        let zone = given(Some(self.climate_zone))
            .filter(|zone| !zone.trim().eq_ignore_ascii_case(LOOK_UP));
        let zone = zone.map(|zone| ClimateZone::parse(&zone).ok_or_else(|| Failure::new(format!(
            "climate_zone {:?} is not one of 0A to 6B, 3C to 5C, 7, 8 and CEC1 to CEC16. Leave it out to have it looked up.",
            clipped(&zone, 80)
        ))));
        let zone = zone.transpose()?;
        let criteria = Criteria {
            heating: percentile("heating_percentile", self.heating_percentile, &Criteria::HEATING)?,
            cooling: percentile("cooling_percentile", self.cooling_percentile, &Criteria::COOLING)?,
        };
        let (ddy, days) = (given(self.ddy_file), self.design_days);
        let planning = call.blocking(move |call| {
            let roots = call.roots()?;
            let mut files = SiteFiles::read(&roots, &epw)?;
            let days = (days != Days::Keep).then_some((criteria, days == Days::All));
            days.map_or(Ok(()), |_| files.read_ddy(&roots, ddy.as_deref()))?;
            Relocation::plan(call, files, days, zone)
        });
        let relocation = planning.await?;
        let call = call.about(Some(handle));
        let moved = call.on_model(Access::Write, |model, call| {
            let (roots, place, is_saved) =
                (call.roots()?, model.place(call)?, model.path().is_some());
            model.edit(call, |document| {
                let (summary, mut reply) = relocation.apply(&roots, &place, is_saved, document)?;
                // An OSM's year may be its weather's.
                let changes = site::drop_missing_leap_day(document)?;
                if let Some(warnings) = reply["runner_messages"]["warnings"].as_array_mut() {
                    let shown = fitting(&changes, 2000);
                    warnings.extend(shown.iter().map(|change| json!(change)));
                    let more = changes.len() - shown.len();
                    warnings
                        .extend((more > 0).then(|| json!(format!("So were {more} more changed."))));
                }
                Ok((summary, reply))
            })
        });
        // The peer applies a measure here, and names its folders.
        Ok(merged(
            moved.await?,
            json!({ "measure_dir": "", "run_dir": "", "arguments_applied": asked }),
        ))
    }
}
