//! What a run calculates, over which days, and what it reports.

use bem_arguments::{Effect, Group, given};
use bem_building::site::{self, Control};
use bem_document::Document;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::design_day::date;
use crate::replies::{fitting, with};
use crate::{Changed, Edit, Query, Result, Tables};

/// Which sizing calculations and runs the model asks for, and its timestep.
///
/// In short: Give the sizing and run switches, and the timestep.
///
/// Topics: simulation settings, is sizing on.
#[derive(Deserialize, JsonSchema)]
pub struct GetSimulationControl {}

crate::register_query!(GetSimulationControl);

impl Query for GetSimulationControl {
    const NAME: &str = "get_simulation_control";
    const GROUP: Group = Group::Weather;

    fn read(self, document: &Document) -> Result<Value> {
        Ok(json!({ "simulation_control": site::control(document) }))
    }
}

/// Switch sizing calculations and runs on or off, or set the timestep. What is left out stays.
///
/// In short: Set the sizing and run switches, and the timestep.
///
/// Topics: simulation settings, turn on or off autosizing, minute time step, per hour.
#[derive(Deserialize, JsonSchema)]
pub struct SetSimulationControl {
    do_zone_sizing: Option<bool>,
    do_system_sizing: Option<bool>,
    do_plant_sizing: Option<bool>,
    /// Simulate the design days.
    run_for_sizing_periods: Option<bool>,
    /// Simulate the run period.
    run_for_weather_file: Option<bool>,
    /// A divisor of 60.
    #[schemars(range(min = 1, max = 60))]
    timesteps_per_hour: Option<u32>,
}

crate::register_edit!(SetSimulationControl);

impl Edit for SetSimulationControl {
    const NAME: &str = "set_simulation_control";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let change = Control {
            do_zone_sizing: self.do_zone_sizing,
            do_system_sizing: self.do_system_sizing,
            do_plant_sizing: self.do_plant_sizing,
            run_for_sizing_periods: self.run_for_sizing_periods,
            run_for_weather_file: self.run_for_weather_file,
            timesteps_per_hour: self.timesteps_per_hour,
        };
        site::set_control(document, change)?;
        let control = site::control(document);
        let is_idle =
            [control.run_for_sizing_periods, control.run_for_weather_file] == [Some(false); 2];
        let idle = is_idle.then(|| "Neither design days nor weather will be simulated.".to_owned());
        let reply =
            with("warnings", Vec::from_iter(idle), json!({ "simulation_control": control }));
        Ok(("Set the simulation control".into(), reply))
    }
}

fn periods(document: &Document) -> Value {
    let periods = site::run_periods(document);
    let mut reply = json!({ "run_period": periods.first(), "is_simulated": !periods.is_empty() && site::control(document).run_for_weather_file == Some(true) });
    if periods.len() > 1 {
        reply["run_periods"] = fitting(&periods, 6000).into();
        reply["total_run_periods"] = periods.len().into();
    }
    reply
}

/// The days of the weather file that the model simulates. An IDF can have none, or several.
///
/// In short: Give the dates that the model simulates.
///
/// Topics: which months, whole year, start and end.
#[derive(Deserialize, JsonSchema)]
pub struct GetRunPeriod {}

crate::register_query!(GetRunPeriod);

impl Query for GetRunPeriod {
    const NAME: &str = "get_run_period";
    const GROUP: Group = Group::Weather;

    fn read(self, document: &Document) -> Result<Value> {
        Ok(periods(document))
    }
}

/// Make these days the model's one run period, and switch the weather run on. An end before the
/// beginning is in the next year.
///
/// In short: Set the dates that the model simulates.
///
/// Topics: only, just one week, month, January, February, March, April, June, July, August,
/// September, October, November, December, summer, winter, start and end, limit.
#[derive(Deserialize, JsonSchema)]
pub struct SetRunPeriod {
    #[schemars(range(min = 1, max = 12))]
    begin_month: u8,
    #[schemars(range(min = 1, max = 31))]
    begin_day: u8,
    #[schemars(range(min = 1, max = 12))]
    end_month: u8,
    #[schemars(range(min = 1, max = 31))]
    end_day: u8,
    /// Else unchanged.
    name: Option<String>,
}

crate::register_edit!(SetRunPeriod);

impl Edit for SetRunPeriod {
    const NAME: &str = "set_run_period";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let (begin, end) =
            (date(self.begin_month, self.begin_day)?, date(self.end_month, self.end_day)?);
        let notes = site::set_run_period(document, begin, end, given(self.name).as_deref())?;
        Ok((
            format!("Set the run period to {begin} - {end}"),
            with("notes", notes, periods(document)),
        ))
    }
}

fn hourly() -> String {
    "Hourly".into()
}

fn every_key() -> String {
    "*".into()
}

/// Ask for an output variable's time series in the model's runs.
///
/// With readvars, run_simulation writes the series to a CSV file.
///
/// Topics: record, log, track, capture, request hourly zone temperature, humidity, next run.
#[derive(Deserialize, JsonSchema)]
pub struct AddOutputVariable {
    /// Such as Zone Mean Air Temperature.
    variable_name: String,
    /// An object, or *.
    #[serde(default = "every_key")]
    key_value: String,
    /// Detailed, Timestep, Hourly, Daily, Monthly, RunPeriod or Annual.
    ///
    /// In short: Timestep to Annual.
    #[serde(default = "hourly")]
    reporting_frequency: String,
}

crate::register_edit!(AddOutputVariable);

impl Edit for AddOutputVariable {
    const NAME: &str = "add_output_variable";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let key = given(Some(self.key_value)).unwrap_or_else(every_key);
        let frequency = given(Some(self.reporting_frequency)).unwrap_or_else(hourly);
        let (id, added) = site::add_variable(document, &self.variable_name, &key, &frequency)?;
        let request = document.object(id);
        let [name, key, frequency] = ["variable_name", "key_value", "reporting_frequency"]
            .map(|field| request.get_or_default(field).unwrap_or_default());
        let variable = json!({ "handle": request.handle(), "variable_name": name, "key_value": key, "reporting_frequency": frequency });
        Ok((
            format!("Asked for the variable {name}"),
            json!({ "output_variable": variable, "added": added }),
        ))
    }
}

/// Ask for a meter's time series in the model's runs.
///
/// The same request again adds nothing.
///
/// Topics: record, log, track, capture, request hourly or monthly electricity, gas, facility, next
/// run.
#[derive(Deserialize, JsonSchema)]
pub struct AddOutputMeter {
    /// Such as Electricity:Facility or Heating:NaturalGas.
    ///
    /// In short: As Electricity:Facility.
    meter_name: String,
    /// Timestep, Hourly, Daily, Monthly, RunPeriod or Annual.
    ///
    /// In short: Timestep to Annual.
    #[serde(default = "hourly")]
    reporting_frequency: String,
}

crate::register_edit!(AddOutputMeter);

impl Edit for AddOutputMeter {
    const NAME: &str = "add_output_meter";
    const GROUP: Group = Group::Weather;
    const EFFECT: Effect = Effect::Sets;

    fn apply(self, document: &mut Document, _: Tables) -> Changed {
        let frequency = given(Some(self.reporting_frequency)).unwrap_or_else(hourly);
        // The engine updates meters once a timestep, and an OSM has no other word for that.
        let frequency =
            if frequency.eq_ignore_ascii_case("Detailed") { "Timestep".into() } else { frequency };
        let (id, added) = site::add_meter(document, &self.meter_name, &frequency)?;
        let request = document.object(id);
        let name = site::meter_name(request);
        let meter = json!({ "handle": request.handle(), "name": name, "reporting_frequency": request.get_or_default("reporting_frequency") });
        Ok((
            format!("Asked for the meter {name}"),
            json!({ "output_meter": meter, "added": added }),
        ))
    }
}
