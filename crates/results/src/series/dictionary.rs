//! What a run reported, and over which periods.

use std::fmt;

use bem_document::same_letters;

use crate::sql::{Sql, SqlError, integer, once, string};

/// From the finest to the coarsest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Frequency {
    /// Each step of the HVAC system, which vary in length.
    Detailed,
    Timestep,
    Hourly,
    Daily,
    Monthly,
    RunPeriod,
    Annual,
}

impl Frequency {
    /// With the results file's name first, then those of a model.
    const NAMES: [(Self, &[&str]); 7] = [
        (Self::Detailed, &["HVAC System Timestep", "Detailed", "Each Call"]),
        (Self::Timestep, &["Zone Timestep", "Timestep"]),
        (Self::Hourly, &["Hourly"]),
        (Self::Daily, &["Daily"]),
        (Self::Monthly, &["Monthly"]),
        (Self::RunPeriod, &["Run Period", "Environment"]),
        (Self::Annual, &["Annual"]),
    ];

    pub fn named(name: &str) -> Option<Self> {
        let is_it = |names: &[&str]| names.iter().any(|known| same_letters(known, name));
        Self::NAMES.iter().find(|(_, names)| is_it(names)).map(|&(frequency, _)| frequency)
    }

    /// As the results file has it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1[0]
    }
}

impl fmt::Display for Frequency {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// In the table `ReportDataDictionary`.
    pub index: i64,
    pub name: String,
    /// The zone, surface or other object. A meter has none.
    pub key: String,
    pub units: String,
    pub frequency: Frequency,
    pub is_meter: bool,
    /// An amount in each interval, such as energy; otherwise an average over it.
    pub is_sum: bool,
    /// If it is only reported while a schedule is on. A value then covers only that part of its
    /// interval, and an interval with no such part has none.
    pub schedule: Option<String>,
}

/// A design day, another sizing period, or a run period on the weather file.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    pub index: u32,
    pub name: String,
    pub is_weather: bool,
}

impl Sql {
    /// Meters too.
    pub fn variables(&self) -> Result<&[Variable], SqlError> {
        let query = "SELECT ReportDataDictionaryIndex, Name, KeyValue, Units, ReportingFrequency, IsMeter, Type, ScheduleName
            FROM ReportDataDictionary ORDER BY ReportDataDictionaryIndex";
        let read = || {
            if !self.has("ReportDataDictionary")? {
                return Ok(Vec::new());
            }
            let variables = self.all(query, "variables and meters", |row| {
                let (index, name, key) = (integer(row, 0)?, string(row, 1)?, string(row, 2)?);
                let (units, is_meter) = (string(row, 3)?, integer(row, 5)? != 0);
                // A cumulative meter has this key, and each of its values is the total so far.
                let is_sum = string(row, 6)? == "Sum" && !(is_meter && key == "Cumulative");
                let frequency = Frequency::named(&string(row, 4)?);
                let schedule = Some(string(row, 7)?).filter(|name| !name.is_empty());
                Ok(frequency.map(|frequency| Variable {
                    index,
                    name,
                    key,
                    units,
                    frequency,
                    is_meter,
                    is_sum,
                    schedule,
                }))
            })?;
            Ok(variables.into_iter().flatten().collect())
        };
        Ok(once(&self.variables, read)?)
    }

    /// In the order in which they were simulated.
    pub fn environments(&self) -> Result<&[Environment], SqlError> {
        let query = "SELECT EnvironmentPeriodIndex, EnvironmentName, EnvironmentType IS 3
            FROM EnvironmentPeriods ORDER BY EnvironmentPeriodIndex";
        let read = || {
            if !self.has("EnvironmentPeriods")? {
                return Ok(Vec::new());
            }
            self.all(query, "periods", |row| {
                Ok(Environment {
                    index: row.get(0)?,
                    name: string(row, 1)?,
                    is_weather: row.get(2)?,
                })
            })
        };
        Ok(once(&self.environments, read)?)
    }
}
