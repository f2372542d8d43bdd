//! What a series' times and values show of it as a whole: its interval, and which end its times are.

use bem_document::reject;
use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::hours::Hours;
use super::times::{Stated, Times};
use crate::clock::{self, DAY, HOUR};
use crate::error::Result;
use crate::import::stamps::{Precision, Stamp};
use crate::import::{Marks, Options};

/// Fewer steps than this do not show an interval beyond doubt.
const FEW: u64 = 8;
/// So many equal steps in a row are no gaps, but another interval.
const STREAK: u64 = 12;
const MAX_KINDS_OF_STEP: usize = 256;
const MAX_BILLS: usize = 1200;

/// How a row's time gives its interval.
pub enum Cadence {
    Seconds(i64, Marks),
    /// The calendar month in which it lies, or else the one that it ends.
    Month(Marks),
    /// Up to the next of these wall times, or from the one before. With the longest that is believed.
    Reads(Vec<i64>, Marks, i64),
    /// Each row has its end. Whether an end that is a date is part of the interval.
    Stated(bool),
    /// A register: from the row before.
    Register,
}

#[derive(Default)]
struct Steps {
    last: Option<i64>,
    count: u64,
    backwards: u64,
    divisor: i64,
    /// Each length's count, and the line at which it first made a streak.
    lengths: HashMap<i64, (u64, Option<u64>)>,
    streak: (i64, u64),
}

#[derive(Default)]
pub struct Survey {
    /// Between all rows, and between those with a value.
    rows: Steps,
    valued: Steps,
    /// The earliest and the latest.
    walls: Option<[i64; 2]>,
    has_day_end: bool,
    pub hours: Hours,
    has_days: bool,
    /// While they are weeks apart.
    sparse: Vec<Stamp>,
    is_dense: bool,
    /// Of rows whose ends are dates.
    bills: Vec<[i64; 2]>,
    /// The first value, the last, and how often it rose and fell.
    values: Option<[f64; 2]>,
    moves: [u64; 2],
}

/// Loggers and spreadsheets miss the minute by a little.
pub fn to_the_minute(seconds: i64) -> i64 {
    (seconds + 30).div_euclid(60) * 60
}

impl Steps {
    fn add(&mut self, at: i64, line: u64) {
        let Some(last) = self.last.replace(at).filter(|last| *last != at) else { return };
        let step = match (at - last).abs() {
            long @ 270.. => {
                to_the_minute(at).abs_diff(to_the_minute(last)).max(1).min(long as u64 + 60) as i64
            }
            short => short,
        };
        self.count += 1;
        self.backwards += u64::from(at < last);
        if step != self.streak.0 {
            self.end_streak(line);
            self.streak.0 = step;
            let mut pair = (step, self.divisor);
            while pair.1 != 0 {
                pair = (pair.1, pair.0 % pair.1);
            }
            self.divisor = pair.0;
        }
        self.streak.1 += 1;
    }

    fn end_streak(&mut self, line: u64) {
        let (step, length) = std::mem::take(&mut self.streak);
        if length > 0
            && (self.lengths.len() < MAX_KINDS_OF_STEP || self.lengths.contains_key(&step))
        {
            let (count, streak) = self.lengths.entry(step).or_default();
            *count += length;
            *streak = streak.or((length >= STREAK).then_some(line));
        }
    }

    /// The commonest step, or what divides them all if the rows are in no order.
    fn interval(&self, name: &str) -> Result<Option<i64>> {
        let most = self.lengths.iter().max_by_key(|(step, (count, _))| (*count, -**step));
        let Some((&usual, &(count, _))) = most else { return Ok(None) };
        if let Some((step, (_, Some(line)))) =
            self.lengths.iter().find(|(step, it)| **step != usual && it.1.is_some())
        {
            reject!(
                "{name} changes its interval: most readings are {} min apart, but those before line {line} are {} min apart. Import the parts as two files, or give interval_minutes if those are gaps.",
                usual as f64 / 60.0,
                *step as f64 / 60.0
            );
        }
        let is_shuffled = self.backwards.min(self.count - self.backwards) * 5 > self.count;
        Ok(match 2 * count > self.count && !is_shuffled {
            true => Some(usual),
            // Daylight saving makes days differ by an hour.
            false
                if self.lengths.keys().all(|step| *step >= DAY - HOUR) && self.divisor <= HOUR =>
            {
                self.lengths.contains_key(&DAY).then_some(DAY)
            }
            false => (self.lengths.contains_key(&self.divisor) && self.divisor >= 60
                || is_shuffled && self.divisor >= 300)
                .then_some(self.divisor),
        })
    }
}

impl Survey {
    pub fn add(&mut self, stated: Stated, value: Option<f64>, line: u64) {
        let Stated { start, end, .. } = stated;
        let at = start.wall - i64::from(start.offset.unwrap_or(0));
        self.is_dense |=
            self.rows.last.is_some_and(|last| (1..8 * DAY).contains(&(at - last).abs()));
        self.rows.add(at, line);
        let [first, last] = self.walls.unwrap_or([start.wall; 2]);
        self.walls = Some([first.min(start.wall), last.max(start.wall)]);
        self.has_day_end |= start.ends_day;
        self.has_days |= start.precision != Precision::Month;
        if !self.is_dense && self.sparse.len() < MAX_BILLS {
            self.sparse.push(start);
        }
        if let Some(end) = end.filter(|end| {
            end.wall % DAY == 0 && start.wall % DAY == 0 && self.bills.len() < MAX_BILLS
        }) {
            self.bills.push([start.wall, end.wall]);
        }
        if let Some(value) = value {
            self.valued.add(at, line);
            self.hours.add(stated);
            let [first, last] = self.values.unwrap_or([value; 2]);
            self.moves[0] += u64::from(value > last);
            self.moves[1] += u64::from(value < last);
            self.values = Some([first, value]);
        }
    }

    /// Whether the file has its latest reading first.
    pub fn is_descending(&self) -> bool {
        2 * self.rows.backwards > self.rows.count
    }

    pub fn has_values(&self) -> bool {
        self.values.is_some()
    }

    /// Whether the values only ever rise, by steps that are small beside them. A few are enough if
    /// the heading speaks of a register.
    pub fn looks_like_a_register(&self, is_named_so: bool) -> bool {
        let [rises, falls] =
            if self.is_descending() { [self.moves[1], self.moves[0]] } else { self.moves };
        let [first, last] = self.values.unwrap_or_default();
        let is_high = first.min(last) > 10.0 * (last - first).abs() / rises as f64;
        let least = match (is_named_so, is_high) {
            (true, true) => 1,
            (true, false) | (false, true) => 5,
            (false, false) => 100,
        };
        rises >= least + 100 * falls
    }

    /// `known` is the interval of what the meter already has.
    pub fn cadence(
        &mut self,
        name: &str,
        times: &Times,
        options: &Options,
        zone: &TimeZone,
        known: Option<i64>,
        last_line: u64,
    ) -> Result<Cadence> {
        if times.has_end() {
            return Ok(Cadence::Stated(
                options.end_inclusive.map_or_else(|| self.includes_end_dates(name), Ok)?,
            ));
        }
        self.rows.end_streak(last_line);
        self.valued.end_streak(last_line);
        self.has_day_end &= !self.hours.reaches_24_from_zero();
        let marks = options.stamp.or(times.marks).or(self.has_day_end.then_some(Marks::End));
        let given = options.interval_minutes.map(|minutes| (minutes * 60.0).round() as i64);
        if !self.has_days {
            return Ok(Cadence::Month(Marks::Start));
        } else if given.is_none()
            && !self.is_dense
            && self.rows.count > 0
            && known.is_none_or(|it| it > 8 * DAY)
        {
            return self.monthly(name, marks, times.is_read_date, zone);
        }
        let steps = if self.valued.count < FEW { &self.rows } else { &self.valued };
        let known =
            known.filter(|known| steps.count < FEW && *known <= DAY && steps.divisor % known == 0);
        let Some(seconds) =
            given.or(known).map_or_else(|| steps.interval(name), |it| Ok(Some(it)))?
        else {
            reject!(
                "The times of {name} do not show a regular interval. Give interval_minutes, or a column of end times."
            );
        };
        let [first, last] = self.walls.unwrap_or_default().map(|wall| wall.rem_euclid(DAY));
        if marks.is_none() && seconds < DAY && (first, last) == (seconds, 0) {
            reject!(
                "The times of {name} go from one interval after midnight to midnight, as if each were the end of its interval. Give stamp: end or start."
            );
        }
        // The day that ends on a date is that date.
        let is_dated = seconds == DAY
            && options.stamp.is_none()
            && !self.has_day_end
            && self.sparse.first().is_some_and(|it| it.precision == Precision::Day);
        Ok(Cadence::Seconds(seconds, marks.filter(|_| !is_dated).unwrap_or(Marks::Start)))
    }

    fn monthly(
        &self,
        name: &str,
        marks: Option<Marks>,
        is_read_date: bool,
        zone: &TimeZone,
    ) -> Result<Cadence> {
        let mut walls: Vec<_> = self.sparse.iter().map(|stamp| local_wall(*stamp, zone)).collect();
        walls.sort_unstable();
        walls.dedup();
        let mut steps: Vec<_> = walls.windows(2).map(|pair| pair[1] - pair[0]).collect();
        steps.sort_unstable();
        let Some(&usual) = steps.get(steps.len().saturating_sub(1) / 2) else {
            reject!("The times of {name} do not show an interval. Give interval_minutes.");
        };
        let all_are = |day: fn(jiff::civil::Date) -> i8| {
            usual <= 31 * DAY
                && walls.iter().map(|wall| clock::civil(*wall)).all(|it| it.day() == day(it.date()))
        };
        match marks {
            None | Some(Marks::End) if all_are(|date| date.days_in_month()) => {
                Ok(Cadence::Month(Marks::Start))
            }
            None if all_are(|_| 1) && !is_read_date => Ok(Cadence::Month(Marks::Start)),
            Some(marks) if all_are(|_| 1) => Ok(Cadence::Month(marks)),
            Some(marks) => Ok(Cadence::Reads(walls, marks, usual * 8 / 5)),
            None => reject!(
                "{name} has one date for each bill. Give stamp=end if it is the day on which the meter was read, or stamp=start."
            ),
        }
    }

    /// Bills that follow each other tell: the next starts on the end date, or on the day after.
    fn includes_end_dates(&self, name: &str) -> Result<bool> {
        let mut bills = self.bills.clone();
        bills.sort_unstable();
        let following =
            |days: i64| bills.windows(2).filter(|it| it[1][0] - it[0][1] == days * DAY).count();
        let is_first = |wall: i64| clock::civil(wall).day() == 1;
        match (following(0), following(1)) {
            (same, next) if same != next => Ok(next > same),
            _ if bills.is_empty() => Ok(false),
            _ if bills
                .iter()
                .all(|[start, end]| start == end || is_first(*start) && is_first(end + DAY)) =>
            {
                Ok(true)
            }
            _ if bills.iter().all(|[start, end]| is_first(*start) && is_first(*end)) => Ok(false),
            _ => reject!(
                "The bills of {name} do not show whether each covers its end date. Give end_inclusive."
            ),
        }
    }
}

/// A stated offset is dropped where the stamp is the zone's own midnight.
pub fn local_wall(stamp: Stamp, zone: &TimeZone) -> i64 {
    let local = stamp.offset.map(|offset| clock::wall_at(zone, stamp.wall - i64::from(offset)));
    local.filter(|wall| wall % DAY == 0).unwrap_or(stamp.wall)
}
