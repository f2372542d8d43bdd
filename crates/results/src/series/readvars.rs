//! Every reported variable and meter as one table, in the layout of ReadVarsESO's `eplusout.csv`.

use std::collections::HashMap;
use std::io::Write;

use super::export::as_text;
use crate::sql::{Sql, SqlError, string};

/// A row for each moment at which anything is reported. Values that share it share the row.
const VALUES: &str = "SELECT t.EnvironmentPeriodIndex, t.SimulationDays, t.Month, t.Day, t.Hour, t.Minute, t.IntervalType,
        d.ReportDataDictionaryIndex, d.Value
    FROM ReportData d CROSS JOIN Time t ON t.TimeIndex = d.TimeIndex
    WHERE t.WarmupFlag IS NOT 1 ORDER BY d.ReportDataIndex";
const COLUMNS: &str = "SELECT ReportDataDictionaryIndex, KeyValue, Name, Units, ReportingFrequency
    FROM ReportDataDictionary ORDER BY ReportDataDictionaryIndex";
/// Longer intervals end with the last hour's row.
const HOURLY: i64 = 1;

impl Sql {
    pub fn write_series(&self, target: impl Write) -> Result<(), SqlError> {
        let columns = self.all(COLUMNS, "variables and meters", |row| {
            let key = Some(string(row, 1)?)
                .filter(|key| !key.is_empty())
                .map_or(String::new(), |key| key + ":");
            let frequency = match &*string(row, 4)? {
                "Zone Timestep" => "TimeStep".into(),
                "HVAC System Timestep" => "Each Call".into(),
                other => other.replace(' ', ""),
            };
            let title = format!("{key}{} [{}]({frequency})", string(row, 2)?, string(row, 3)?);
            Ok((row.get::<_, i64>(0)?, as_text(&title)))
        })?;
        let places: HashMap<_, _> = columns.iter().map(|(index, _)| *index).zip(1..).collect();
        let mut csv = csv::Writer::from_writer(target);
        csv.write_record(
            ["Date/Time"].into_iter().chain(columns.iter().map(|(_, title)| &**title)),
        )?;

        let mut statement = self.connection().prepare(VALUES)?;
        let (mut values, mut moment) = (statement.query([])?, None);
        let mut line = vec![String::new(); columns.len() + 1];
        while let Some(row) = values.next()? {
            let number = |column| row.get::<_, Option<i64>>(column).map(Option::unwrap_or_default);
            let (period, day) = (number(0)?, number(1)?);
            let time = if number(6)? > HOURLY { (24, 0) } else { (number(4)?, number(5)?) };
            if moment != Some((period, day, time)) {
                if moment.replace((period, day, time)).is_some() {
                    csv.write_record(&line)?;
                }
                line.iter_mut().for_each(String::clear);
                line[0] = match (number(2)?, number(3)?) {
                    (0, _) => format!("simdays={day}"),
                    (month, day) => format!(" {month:02}/{day:02}  {:02}:{:02}:00", time.0, time.1),
                };
            }
            if let Some(&place) = places.get(&number(7)?) {
                line[place] =
                    row.get::<_, Option<f64>>(8)?.map_or(String::new(), |value| value.to_string());
            }
        }
        moment.iter().try_for_each(|_| csv.write_record(&line))?;
        Ok(csv.flush().map_err(csv::Error::from)?)
    }
}
