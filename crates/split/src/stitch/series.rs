//! The variables and meters of all slices, in the first one's results file. SQLite does the copying.

use rusqlite::{Connection, named_params, params};

use super::Simulated;
use crate::inputs::Request;
use crate::{Obstacle, obstacle};

/// `ours` has the daily series that the model did not ask for. `twins` pairs each series of a month
/// or more with the daily one that it is worked out from.
const PREPARE: &str = "
CREATE TEMP TABLE ours (id INTEGER PRIMARY KEY);
INSERT INTO ours SELECT ReportDataDictionaryIndex FROM ReportDataDictionary
    WHERE ReportingFrequency = 'Daily' AND ifnull(ScheduleName, '') = '' AND (NOT IsMeter OR ifnull(KeyValue, '') = '');
CREATE TEMP TABLE twins AS
    SELECT long.ReportDataDictionaryIndex AS long, daily.ReportDataDictionaryIndex AS daily,
        long.ReportingFrequency = 'Monthly' AS is_monthly, long.Type = 'Sum' AS is_sum
    FROM ReportDataDictionary long LEFT JOIN ReportDataDictionary daily
        ON daily.Name = long.Name AND daily.KeyValue IS long.KeyValue AND daily.ReportDataDictionaryIndex IN ours
    WHERE long.ReportingFrequency IN ('Monthly', 'Run Period', 'Annual') AND (NOT long.IsMeter OR ifnull(long.KeyValue, '') = '');
CREATE INDEX twins_by_daily ON twins (daily);
CREATE TEMP TABLE matches (theirs INTEGER PRIMARY KEY, id INTEGER, meter TEXT, head_start REAL DEFAULT 0);";

const KEEP: &str = r"
DELETE FROM ours WHERE id IN (SELECT ReportDataDictionaryIndex FROM ReportDataDictionary
    WHERE Name LIKE :name ESCAPE '\' AND ifnull(KeyValue, '') LIKE :key ESCAPE '\')";

const ALSO_OURS: &str = "
INSERT INTO ours SELECT ReportDataDictionaryIndex FROM ReportDataDictionary
    WHERE Name = ? AND ReportingFrequency = 'Hourly' AND ifnull(ScheduleName, '') = ''";

/// Series are numbered anew in each slice. `meter` names a cumulative one.
const MATCH: &str = "
DELETE FROM matches;
INSERT OR IGNORE INTO matches (theirs, id, meter)
    SELECT b.ReportDataDictionaryIndex, a.ReportDataDictionaryIndex, iif(a.IsMeter AND a.KeyValue <> '', a.Name, NULL)
    FROM main.ReportDataDictionary a JOIN slice.ReportDataDictionary b
        ON a.Name = b.Name AND a.KeyValue IS b.KeyValue AND a.ReportingFrequency = b.ReportingFrequency AND a.ScheduleName IS b.ScheduleName
    WHERE a.ReportDataDictionaryIndex NOT IN ours OR a.ReportDataDictionaryIndex IN (SELECT daily FROM twins);";

/// A cumulative meter goes on from the design days, unless it is also reported by the run period.
const BEFORE_THE_WEATHER: &str = "
SELECT total(Value) FROM main.ReportData JOIN main.ReportDataDictionary USING (ReportDataDictionaryIndex)
WHERE Name = ?1 AND TimeIndex < ?2 AND ReportingFrequency = 'Daily' AND ifnull(KeyValue, '') = ''
    AND NOT EXISTS (SELECT * FROM main.ReportDataDictionary WHERE Name = ?1 AND ReportingFrequency = 'Run Period')";

/// A month that ends with the overlap's last day is stamped after that day, and belongs to the
/// slice before. So the copy starts with the first moment of the next day.
const FIRST_MOMENT: &str =
    "SELECT min(TimeIndex) FROM slice.Time WHERE TimeIndex > ? AND IntervalType <= 2";

const COPY_TIMES: &str = "
INSERT INTO main.Time
    SELECT TimeIndex + :times, Year, Month, Day, Hour, Minute, Dst,
        iif(IntervalType = 4, Interval + :days * 1440, Interval), IntervalType, SimulationDays + :days, DayType,
        (SELECT max(EnvironmentPeriodIndex) FROM main.EnvironmentPeriods), WarmupFlag
    FROM slice.Time WHERE TimeIndex >= :first";

const COPY_VALUES: &str = "
INSERT INTO main.ReportData
    SELECT ReportDataIndex + :values, TimeIndex + :times, id, Value + head_start
    FROM slice.ReportData CROSS JOIN matches ON theirs = ReportDataDictionaryIndex WHERE TimeIndex >= :first";

const COPY_EXTREMES: &str = "
INSERT INTO main.ReportExtendedData
    SELECT NULL, copied.ReportDataIndex, MaxValue, MaxMonth, MaxDay, MaxHour, MaxStartMinute, MaxMinute,
        MinValue, MinMonth, MinDay, MinHour, MinStartMinute, MinMinute
    FROM slice.ReportExtendedData theirs CROSS JOIN main.ReportData copied
        ON copied.ReportDataIndex = theirs.ReportDataIndex + :values";

/// Each slice gave its months and its whole period over its own days only. Month 0 is the period.
const FOLD: &str = "
CREATE TEMP TABLE days AS
    SELECT long, iif(is_monthly, Month, 0) AS month, is_sum, Value, extremes.*
    FROM ReportData CROSS JOIN twins ON daily = ReportDataDictionaryIndex CROSS JOIN Time USING (TimeIndex)
        LEFT JOIN ReportExtendedData extremes ON extremes.ReportDataIndex = ReportData.ReportDataIndex
    WHERE TimeIndex >= (SELECT first FROM beginning);
CREATE TEMP TABLE places AS
    SELECT ReportDataIndex AS place, ReportDataDictionaryIndex AS long, iif(IntervalType = 3, Month, 0) AS month
    FROM ReportData CROSS JOIN Time USING (TimeIndex)
    WHERE ReportDataDictionaryIndex IN (SELECT long FROM twins) AND TimeIndex >= (SELECT first FROM beginning);
UPDATE ReportData SET Value = folded.value
    FROM places JOIN (SELECT long, month, iif(is_sum, sum(Value), avg(Value)) AS value FROM days GROUP BY 1, 2) folded USING (long, month)
    WHERE ReportDataIndex = place;
UPDATE ReportExtendedData SET (MaxValue, MaxMonth, MaxDay, MaxHour, MaxStartMinute, MaxMinute) = (v, m, d, h, s, e)
    FROM places JOIN (SELECT long, month, max(MaxValue) v, MaxMonth m, MaxDay d, MaxHour h, MaxStartMinute s, MaxMinute e
        FROM days GROUP BY 1, 2) USING (long, month)
    WHERE ReportDataIndex = place;
UPDATE ReportExtendedData SET (MinValue, MinMonth, MinDay, MinHour, MinStartMinute, MinMinute) = (v, m, d, h, s, e)
    FROM places JOIN (SELECT long, month, min(MinValue) v, MinMonth m, MinDay d, MinHour h, MinStartMinute s, MinMinute e
        FROM days GROUP BY 1, 2) USING (long, month)
    WHERE ReportDataIndex = place;";

/// The table of errors has only the first slice's.
const TIDY: &str = "
DELETE FROM ReportExtendedData WHERE ReportDataIndex IN
    (SELECT ReportDataIndex FROM ReportData WHERE ReportDataDictionaryIndex IN ours);
DELETE FROM ReportData WHERE ReportDataDictionaryIndex IN ours;
DELETE FROM ReportDataDictionary WHERE ReportDataDictionaryIndex IN ours;
DELETE FROM Errors;";

pub(super) fn join(file: &Connection, simulated: &Simulated) -> Result<(), Obstacle> {
    let number = |query: &str| file.query_row(query, [], |row| row.get::<_, i64>(0));
    file.execute_batch(PREPARE)?;
    for Request { key, name } in &simulated.split.requests.own {
        // A key may be a regular expression, and then all keys stay.
        let key = if key.contains(['\\', '(', '[', '|', '?', '+', '*']) { "*" } else { key };
        file.execute(KEEP, named_params! { ":name": pattern(name), ":key": pattern(key) })?;
    }
    for name in &simulated.split.requests.added_hourly {
        file.execute(ALSO_OURS, [name])?;
    }
    if number("SELECT count(*) FROM twins WHERE daily IS NULL")? > 0 {
        return obstacle("a series of a month or more could not be reported by day");
    }
    for slice in 1..simulated.slices.len() {
        file.execute("ATTACH ? AS slice", [simulated.files[slice].to_string_lossy()])?;
        append(file, simulated, slice)?;
        file.execute_batch("DETACH slice")?;
    }
    if number("SELECT count(*) FROM twins")? > 0 {
        let first = simulated.slices[0].time_indexes[0];
        file.execute("CREATE TEMP TABLE beginning AS SELECT ? AS first", [first])?;
        file.execute_batch(FOLD)?;
    }
    Ok(file.execute_batch(TIDY)?)
}

fn append(file: &Connection, simulated: &Simulated, slice: usize) -> Result<(), Obstacle> {
    let (days, overlap) = (&simulated.slices[slice], simulated.split.plan.overlap(slice));
    file.execute_batch(MATCH)?;
    let mut cumulative = file.prepare("SELECT theirs, meter FROM matches WHERE meter NOT NULL")?;
    let cumulative = cumulative.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
    for (theirs, meter) in cumulative.collect::<Result<Vec<(i64, String)>, _>>()? {
        let (Some(run), Some(own)) = (simulated.run.series(&meter, ""), days.series(&meter, ""))
        else {
            return obstacle(format!("the meter {meter} could not be reported by day"));
        };
        let first = simulated.slices[0].time_indexes[0];
        let before: f64 =
            file.query_row(BEFORE_THE_WEATHER, params![meter, first], |it| it.get(0))?;
        let head_start = before + run.values[..overlap.end].iter().sum::<f64>()
            - own.values[..overlap.len()].iter().sum::<f64>();
        file.execute(
            "UPDATE matches SET head_start = ? WHERE theirs = ?",
            params![head_start, theirs],
        )?;
    }

    let number = |query: &str| file.query_row(query, [], |row| row.get::<_, i64>(0));
    let first: i64 =
        file.query_row(FIRST_MOMENT, [days.time_indexes[overlap.len() - 1]], |it| it.get(0))?;
    let times = number("SELECT max(TimeIndex) FROM main.Time")? + 1 - first;
    let values = number("SELECT max(ReportDataIndex) FROM main.ReportData")?;
    let start = overlap.start as i64;
    file.execute(COPY_TIMES, named_params! { ":times": times, ":days": start, ":first": first })?;
    file.execute(
        COPY_VALUES,
        named_params! { ":values": values, ":times": times, ":first": first },
    )?;
    file.execute(COPY_EXTREMES, named_params! { ":values": values })?;
    Ok(())
}

/// A name in which `*` is any text, for `LIKE`.
fn pattern(name: &str) -> String {
    name.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_").replace('*', "%")
}
