//! What a slice reported day by day, and a whole run's days joined from those.

use std::ops::Range;

use bem_results::{Frequency, Sql, Variable};
use foldhash::{HashMap, HashSet};

use crate::inputs::{Requests, UNMET_BY_THE_HOUR};
use crate::{Date, Obstacle, Plan, obstacle};

/// The meters of single zones and spaces are most of all meters, and few are needed.
const OF_A_PART: [&str; 3] = [":ZONE:", ":SPACE:", ":SPACETYPE:"];

#[derive(Clone, PartialEq)]
pub(crate) struct Day {
    pub year: i64,
    pub date: Date,
    /// A weekday, `Holiday` or another special day.
    pub kind: String,
    pub is_daylight_saving: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Series {
    pub units: String,
    pub values: Vec<f64>,
    /// Of one time step.
    pub highest: Vec<f64>,
}

#[derive(Default)]
pub(crate) struct Days {
    pub days: Vec<Day>,
    /// Where each day ends in the table `Time`.
    pub time_indexes: Vec<i64>,
    pub step_seconds: f64,
    /// Each day's occupied hours in which any zone was too cold or too warm.
    pub unmet_hours: Vec<f64>,
    /// By name and key, in upper case. A meter has no key.
    series: HashMap<(String, String), Series>,
}

impl Days {
    /// Fails unless the slice simulated these dates.
    pub fn read(sql: &Sql, requests: &Requests, dates: &[Date]) -> Result<Self, Obstacle> {
        let connection = sql.connection();
        // Days of warm-up, if they are reported, come before.
        let mut last_days = connection.prepare(
            "SELECT TimeIndex, Year, Month, Day, DayType, Dst FROM Time WHERE IntervalType = 2
            ORDER BY TimeIndex DESC LIMIT ?",
        )?;
        let found = last_days.query_map([dates.len() as i64], |row| {
            let (year, date) = (row.get(1)?, Date { month: row.get(2)?, day: row.get(3)? });
            let day = Day { year, date, kind: row.get(4)?, is_daylight_saving: row.get(5)? };
            Ok((row.get::<_, i64>(0)?, day))
        })?;
        let (time_indexes, days): (Vec<_>, Vec<_>) =
            found.collect::<Result<Vec<_>, _>>()?.into_iter().rev().unzip();
        if !days.iter().map(|day| &day.date).eq(dates) {
            return obstacle(format!("the slice from {} did not simulate its days", dates[0]));
        }

        let variables = sql.variables()?;
        let cumulated = variables.iter().filter(|it| it.is_meter && !it.is_sum);
        let cumulated: HashSet<_> = cumulated.map(|it| &*it.name).collect();
        let wanted = variables.iter().filter(|it| is_wanted(it, &cumulated, requests));
        let zeros = || vec![0.0; days.len()];
        let empty =
            |it: &Variable| Series { units: it.units.clone(), values: zeros(), highest: zeros() };
        let mut by_index: HashMap<_, _> = wanted.map(|it| (it.index, (it, empty(it)))).collect();
        let is_unmet = |it: &&Variable| {
            (it.frequency, &it.schedule) == (Frequency::Hourly, &None)
                && UNMET_BY_THE_HOUR.contains(&&*it.name)
        };
        let mut by_the_hour: HashMap<_, _> =
            variables.iter().filter(is_unmet).map(|it| (it.index, Vec::new())).collect();
        let indexes = by_index.keys().chain(by_the_hour.keys());
        let indexes = Vec::from_iter(indexes.map(i64::to_string)).join(",");
        let mut values = connection.prepare(&format!(
            "SELECT ReportDataDictionaryIndex, TimeIndex, Value, MaxValue
            FROM ReportData LEFT JOIN ReportExtendedData USING (ReportDataIndex)
            WHERE ReportDataDictionaryIndex IN ({indexes}) ORDER BY ReportDataIndex"
        ))?;
        let mut rows = values.query([])?;
        while let Some(row) = rows.next()? {
            let (index, day) = (row.get(0)?, time_indexes.binary_search(&row.get(1)?));
            if let Some(hours) = by_the_hour.get_mut(&index) {
                hours.push(row.get(2)?);
            } else if let (Some((_, series)), Ok(day)) = (by_index.get_mut(&index), day) {
                series.values[day] = row.get(2)?;
                series.highest[day] = row.get::<_, Option<f64>>(3)?.unwrap_or(0.0);
            }
        }
        let steps: f64 =
            connection
                .query_row("SELECT NumTimestepsPerHour FROM Simulations", [], |it| it.get(0))?;
        let series = by_index.into_values().map(|(it, series)| (name(&it.name, &it.key), series));
        let unmet_hours = unmet_either_way(by_the_hour.into_values(), days.len());
        let (step_seconds, series) = (3600.0 / steps, series.collect());
        Ok(Self { days, time_indexes, step_seconds, unmet_hours, series })
    }

    /// Each day as the slice that owns it has it.
    pub fn join(slices: &[Self], plan: &Plan) -> Result<Self, Obstacle> {
        let mut run = Self { step_seconds: slices[0].step_seconds, ..Self::default() };
        for (number, slice) in slices.iter().enumerate() {
            let own = plan.overlap(number).len()..;
            run.days.extend_from_slice(&slice.days[own.clone()]);
            run.unmet_hours.extend_from_slice(&slice.unmet_hours[own.clone()]);
            for name in slices[0].series.keys() {
                let Some(part) = slice.series.get(name) else {
                    return obstacle(format!("only some slices report {}", name.0));
                };
                let whole = run.series.entry(name.clone()).or_default();
                whole.units.clone_from(&part.units);
                whole.values.extend_from_slice(&part.values[own.clone()]);
                whole.highest.extend_from_slice(&part.highest[own.clone()]);
            }
        }
        Ok(run)
    }

    pub fn series(&self, variable: &str, key: &str) -> Option<&Series> {
        self.series.get(&name(variable, key))
    }

    /// Each key of a variable, in order.
    pub fn keys(&self, variable: &str) -> Vec<&str> {
        let own = self.series.keys().filter(|(name, _)| name.eq_ignore_ascii_case(variable));
        let mut keys: Vec<_> = own.map(|(_, key)| &**key).collect();
        keys.sort();
        keys
    }

    /// The engine has no meter for what is never used, so that is zero.
    pub fn total(&self, variable: &str, key: &str) -> f64 {
        self.series(variable, key).map_or(0.0, |series| series.values.iter().sum())
    }
}

impl Series {
    /// The first of those days with the highest time step.
    pub fn peak_day(&self, days: Range<usize>) -> Option<usize> {
        days.rev().max_by(|&a, &b| self.highest[a].total_cmp(&self.highest[b]))
    }
}

/// By day, for the last so many days. Only where both kinds take a part of the same hour may they
/// have been at the same time, and then the hour counts a little too much.
fn unmet_either_way(kinds: impl Iterator<Item = Vec<f64>>, days: usize) -> Vec<f64> {
    let mut hours = vec![0.0; 24 * days];
    for kind in kinds {
        hours.iter_mut().rev().zip(kind.iter().rev()).for_each(|(both, one)| *both += one);
    }
    hours.chunks(24).map(|day| day.iter().map(|hour: &f64| hour.min(1.0)).sum()).collect()
}

fn name(variable: &str, key: &str) -> (String, String) {
    (variable.to_ascii_uppercase(), key.to_ascii_uppercase())
}

fn is_wanted(variable: &Variable, cumulated: &HashSet<&str>, requests: &Requests) -> bool {
    // One that follows a schedule has only some of each day's hours.
    if variable.frequency != Frequency::Daily || variable.schedule.is_some() {
        return false;
    }
    if !variable.is_meter {
        return requests.is_read(&variable.name);
    }
    let name = variable.name.to_ascii_uppercase();
    variable.is_sum
        && (!OF_A_PART.iter().any(|part| name.contains(part))
            || name.contains("ING:ENERGYTRANSFER:ZONE:")
            || cumulated.contains(&*variable.name))
}
