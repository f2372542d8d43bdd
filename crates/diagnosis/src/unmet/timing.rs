//! When a zone missed its setpoint, from the series that the run has.

use std::collections::BTreeMap;

use bem_results::{Span, Sql, SqlError};
use serde::Serialize;

/// Unmet hours. Months and hours that have none are left out.
#[derive(Debug, Default, Serialize)]
pub struct When {
    /// From 1.
    pub by_month: BTreeMap<u8, f64>,
    /// By the hour's start in standard time, from 0. Empty if the series is of days or months.
    pub by_hour: BTreeMap<u8, f64>,
}

impl When {
    pub(super) fn read(sql: &Sql, variable: &str, zone: &str) -> Result<Option<Self>, SqlError> {
        let all = sql.matching(variable, None)?;
        let finest = all
            .into_iter()
            .filter(|it| it.key.eq_ignore_ascii_case(zone) && it.schedule.is_none())
            .min_by_key(|it| it.frequency);
        let Some(variable) = finest else { return Ok(None) };
        let mut when = Self::default();
        for point in
            sql.series(variable, &Span::default())?.points.iter().filter(|it| it.value > 0.0)
        {
            if point.time.minutes <= 31 * 1440 {
                *when.by_month.entry(point.time.month).or_default() += point.value;
            }
            if point.time.minutes <= 60 {
                *when.by_hour.entry(point.time.hour_of_day()).or_default() += point.value;
            }
        }
        when.by_month
            .values_mut()
            .chain(when.by_hour.values_mut())
            .for_each(|it| *it = super::hundredths(*it));
        Ok(Some(when).filter(|it| !it.by_month.is_empty()))
    }
}
