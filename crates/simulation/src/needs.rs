//! What a model asks of the engine, known before it is queued.

use bem_document::{Document, Format};
use bem_weather::{Epw, MonthDay};

use crate::Period;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "design_day=true, but the model has no design days. Add SizingPeriod:DesignDay objects \
         from the site's DDY file, or run it on weather"
    )]
    NoDesignDays,
    #[error(
        "annual=true needs a year of weather, but the weather file has {days} days from \
         {first_day}. Use a full-year EPW, or leave annual out"
    )]
    PartYearWeather { days: u32, first_day: MonthDay },
    #[error(
        "the model asks for the Slab or Basement preprocessor (GroundHeatTransfer:Control), which \
         is not run here. Run it once in a full EnergyPlus installation and simulate the expanded \
         IDF, or model the ground with Foundation:Kiva"
    )]
    GroundPreprocessor,
    #[error(
        "the weather file has {0} days, of several years, and the engine would take the first \
         whatever the model's year. Cut the file to one year, or give each RunPeriod of an IDF its \
         years and set Treat Weather as Actual"
    )]
    SeveralYears(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    pub runs_on_weather: bool,
    /// Why it cannot do without a weather file, as that reads on from "the model".
    pub weather: Option<&'static str>,
    pub template_expansion: bool,
    pub python_plugins: bool,
}

impl Needs {
    pub fn of(model: &Document, period: Period) -> Result<Self, Refusal> {
        let osm = model.format() == Format::Osm;
        let prefix = if osm { "OS:" } else { "" };
        let has = |family: &str| model.has_family(&format!("{prefix}{family}"));
        if period == Period::DesignDays && !has("SizingPeriod:") {
            return Err(Refusal::NoDesignDays);
        }
        let ground = model.first("GroundHeatTransfer:Control");
        if ground.is_some_and(|control| {
            control.values().skip(1).any(|run| run.eq_ignore_ascii_case("yes"))
        }) {
            return Err(Refusal::GroundPreprocessor);
        }
        let control = model.first(&format!("{prefix}SimulationControl"));
        let switch =
            control.and_then(|control| control.get("run_simulation_for_weather_file_run_periods"));
        let switched_off = switch.is_some_and(|switch| switch.eq_ignore_ascii_case("no"));
        let runs_on_weather = match period {
            Period::Annual => true,
            Period::DesignDays => false,
            // The SDK gives an OSM a run period if it has none.
            Period::AsSaved => !switched_off && (osm || model.first("RunPeriod").is_some()),
        };
        let site = model.first(if osm { "OS:Site" } else { "Site:Location" });
        let reasons = [
            (runs_on_weather, "runs on weather"),
            (has("SizingPeriod:WeatherFile"), "sizes its equipment on weather"),
            (has("Foundation:Kiva"), "takes its ground's temperature from weather"),
            // The SDK writes no location for a site that is all defaults.
            (site.is_none_or(|site| osm && site.value(2).is_empty()), "has no location of its own"),
        ];
        Ok(Self {
            runs_on_weather,
            weather: reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason)),
            template_expansion: has("HVACTemplate:"),
            python_plugins: has("PythonPlugin:Instance"),
        })
    }

    pub fn check_weather(model: &Document, period: Period, weather: &Epw) -> Result<(), Refusal> {
        if period == Period::Annual && weather.days < 365 {
            return Err(Refusal::PartYearWeather {
                days: weather.days,
                first_day: weather.first_day,
            });
        }
        let is_actual = |period: bem_document::Object| {
            let actual = period.get("treat_weather_as_actual");
            period.get("begin_year").is_some()
                && actual.is_some_and(|actual| actual.eq_ignore_ascii_case("yes"))
        };
        let chooses_its_years =
            model.first("RunPeriod").is_some() && model.of_type("RunPeriod").all(is_actual);
        if weather.days > 366 && !chooses_its_years {
            return Err(Refusal::SeveralYears(weather.days));
        }
        Ok(())
    }
}
