//! Each slice's model.
//!
//! The engine's tables add up all the days that it simulated, overlap included. So every slice also
//! reports its meters and unmet hours day by day, and the year's tables are built from those.

use bem_document::{Document, Error, Object};
use bem_results::Frequency;
use bem_simulation::{move_period, period_dates, period_year};
use bem_weather::MonthDay;
use serde::{Deserialize, Serialize};

use crate::memory::Watched;
use crate::{Obstacle, Split, ems, holidays, obstacle, reports};

pub(crate) const ZONE_TEMPERATURE: &str = "Zone Mean Air Temperature";
/// Each is a variable after `Zone` and after `Facility`.
pub(crate) const HOURS: [&str; 7] = [
    "Heating Setpoint Not Met While Occupied Time",
    "Cooling Setpoint Not Met While Occupied Time",
    "Heating Setpoint Not Met Time",
    "Cooling Setpoint Not Met Time",
    "Thermal Comfort ASHRAE 55 Simple Model Winter Clothes Not Comfortable Time",
    "Thermal Comfort ASHRAE 55 Simple Model Summer Clothes Not Comfortable Time",
    "Thermal Comfort ASHRAE 55 Simple Model Summer or Winter Clothes Not Comfortable Time",
];
/// No variable counts the time that is unmet either way, so it is worked out from these by the hour.
pub(crate) const UNMET_BY_THE_HOUR: [&str; 2] = [
    "Facility Heating Setpoint Not Met While Occupied Time",
    "Facility Cooling Setpoint Not Met While Occupied Time",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Request {
    pub key: String,
    pub name: String,
}

/// The daily outputs of a run's slices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Requests {
    /// Ours, beside every meter.
    pub added: Vec<Request>,
    /// Those of [`UNMET_BY_THE_HOUR`] that the model does not report by the hour itself.
    pub added_hourly: Vec<String>,
    /// The model's own, which stay in the result. A meter has no key.
    pub own: Vec<Request>,
    /// The variables that show how full a store is.
    pub watched: Vec<String>,
    in_programs: Vec<ems::Variable>,
    /// Whether the model itself asks for a meter of carbon. Asking for all meters does.
    pub reports_carbon: bool,
}

impl Requests {
    pub fn of(model: &Document, watched: Watched) -> Result<Self, Obstacle> {
        let Watched { variables, in_programs } = watched;
        let of_programs = in_programs.iter().map(output_name);
        let watched: Vec<_> = variables.into_iter().map(String::from).chain(of_programs).collect();
        let hours = HOURS.iter().flat_map(|it| [format!("Zone {it}"), format!("Facility {it}")]);
        let names = hours.chain([ZONE_TEMPERATURE.into()]).chain(watched.iter().cloned());
        let mut added: Vec<_> = names.map(|name| Request { key: "*".into(), name }).collect();

        let (mut own, mut added_hourly) =
            (Vec::new(), UNMET_BY_THE_HOUR.map(String::from).to_vec());
        for output in model.of_type("Output:Variable") {
            let key = output.get("key_value").unwrap_or("*".into()).into();
            let request = Request { key, name: output.value(1).into() };
            match frequency(output) {
                Frequency::Daily => own.push(request),
                Frequency::Hourly if output.get("schedule_name").is_none() => {
                    added_hourly.retain(|name| !name.eq_ignore_ascii_case(&request.name));
                }
                Frequency::Detailed | Frequency::Timestep | Frequency::Hourly => {}
                // Its days would count alike, whatever their hours.
                _ if output.get("schedule_name").is_some() => {
                    let name = request.name;
                    return obstacle(format!(
                        "it reports {name} on a schedule, over more than a day"
                    ));
                }
                // A month can lie in two slices, so it is worked out from its days.
                _ => added.push(request),
            }
        }
        let meters =
            model.of_family("Output:Meter").filter(|it| frequency(*it) == Frequency::Daily);
        let meters =
            meters.filter(|it| !it.type_name().to_ascii_lowercase().contains("cumulative"));
        own.extend(meters.map(|it| Request { key: String::new(), name: it.value(0).into() }));
        let mut meters = model.of_family("Output:Meter").map(|it| it.value(0).to_ascii_lowercase());
        let reports_carbon = meters.any(|name| name.starts_with("carbon") || name.starts_with('*'));
        Ok(Self { added, added_hourly, own, watched, in_programs, reports_carbon })
    }

    /// Whether the seams or the tables need a variable.
    pub fn is_read(&self, variable: &str) -> bool {
        variable == ZONE_TEMPERATURE
            || HOURS.iter().any(|hours| variable.ends_with(hours))
            || self.watched.iter().any(|watched| watched.eq_ignore_ascii_case(variable))
    }
}

fn frequency(output: Object) -> Frequency {
    let named = output.get("reporting_frequency").and_then(|name| Frequency::named(&name));
    named.unwrap_or(Frequency::Hourly)
}

fn output_name(variable: &ems::Variable) -> String {
    format!("EMS variable {} {}", variable.name, variable.program).trim_end().into()
}

impl Split {
    /// The engine's input for each slice. Each runs to the end of the whole period, as a period that
    /// ended sooner would see another sun in its last days. The engine is stopped from outside.
    pub fn models(&self, mut model: Document) -> Result<Vec<Vec<u8>>, Obstacle> {
        self.request_days(&mut model)?;
        reports::choose_files(&mut model)?;
        let input_of = |slice, model: &Document| {
            let mut model = model.clone();
            if slice != self.plan.lightest {
                reports::drop_monthly_variables(&mut model)?;
            }
            model.to_bytes()
        };
        let mut models = vec![input_of(0, &model)?];
        reports::drop_what_is_written_once(&mut model)?;
        let period = model.first("RunPeriod").map(|it| (it, period_dates(it)));
        let Some((period, Some((_, last)))) = period else {
            return obstacle("it has no run period");
        };
        let (id, weekday) = (period.id, "day_of_week_for_start_day");
        // The engine's default holds for the first day, so it must move with that day.
        if period_year(period, "begin_year").is_none() && period.get(weekday).is_none() {
            model.set(id, weekday, "Sunday")?;
        }
        let dates = &self.calendar.dates;
        let mut leap_day = dates.iter().position(|date| date.month_day() == MonthDay::LEAP_DAY);
        for slice in &self.plan.slices[1..] {
            if leap_day.take_if(|day| *day < slice.start).is_some() {
                holidays::count_as_from_before_the_leap_day(&mut model)?;
            }
            move_period(&mut model, id, dates[slice.start].month_day(), last)?;
            models.push(input_of(models.len(), &model)?);
        }
        Ok(models)
    }

    fn request_days(&self, model: &mut Document) -> Result<(), Error> {
        let mut add = |type_name: &str, values: &[&str]| {
            let id = model.add(type_name)?;
            values.iter().enumerate().try_for_each(|(at, value)| model.set_at(id, at, value))
        };
        for variable in &self.requests.in_programs {
            let (name, ems::Variable { name: source, program }) = (output_name(variable), variable);
            let values = [&*name, source, "Averaged", "ZoneTimestep", program];
            add("EnergyManagementSystem:OutputVariable", &values)?;
        }
        for Request { key, name } in &self.requests.added {
            add("Output:Variable", &[key, name, "Daily"])?;
        }
        for name in UNMET_BY_THE_HOUR {
            add("Output:Variable", &["*", name, "Hourly"])?;
        }
        add("Output:Meter", &["*", "Daily"])
    }
}
