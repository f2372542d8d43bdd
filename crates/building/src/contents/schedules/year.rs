//! A schedule, day by day.

use bem_document::{Document, Object};
use foldhash::HashSet;

use super::when::{Date, MONTHS, WEEKDAYS, When};
use super::{Day, Profile, rules};
use crate::patterns::{bare_type, says};

/// The weekdays that begin the years which the SDK takes where nothing says.
const START_OF_2008: usize = 2;
const START_OF_2009: usize = 4;
const SPECIAL_DAYS: [(Day, &str); 3] = [
    (Day::SummerDesign, "the summer design day"),
    (Day::WinterDesign, "the winter design day"),
    (Day::Holiday, "holidays"),
];

pub struct Year {
    profiles: Vec<Profile>,
    /// Each date, with the number of its profile.
    dates: Vec<(Date, usize)>,
    /// The same for [`SPECIAL_DAYS`].
    special: [usize; 3],
    /// Whether values change evenly between the times, and not in steps.
    has_ramps: bool,
}

impl Year {
    /// Of an OSM's ruleset or constant schedule.
    pub fn of(schedule: Object) -> Option<Self> {
        let calendar = calendar(schedule.document);
        if bare_type(schedule) == "Schedule:Constant" {
            return Some(Self {
                profiles: vec![Profile::constant(schedule.number("value")?)],
                dates: calendar.map(|(date, _)| (date, 0)).collect(),
                special: [0; 3],
                has_ramps: false,
            });
        }
        let rule = |rule: Object<'_>| Some((When::of(rule), rule.target("day_schedule_name")?.id));
        let (whens, mut days): (Vec<_>, Vec<_>) =
            rules(schedule).into_iter().filter_map(rule).unzip();
        let default = whens.len();
        for day in [Day::Default].into_iter().chain(SPECIAL_DAYS.map(|(day, _)| day)) {
            days.push(day.of(schedule)?.id);
        }
        let days = || days.iter().map(|id| schedule.document.object(*id));
        let chosen = |date, weekday| whens.iter().position(|when| when.covers(date, weekday));
        Some(Self {
            profiles: days().map(Profile::of).collect(),
            dates: calendar
                .map(|(date, day)| (date, chosen(date, day).unwrap_or(default)))
                .collect(),
            special: [1, 2, 3].map(|step| default + step),
            has_ramps: days().any(|day| says(day, "interpolate_to_timestep", "Linear")),
        })
    }

    /// The least and the greatest value of all its profiles.
    pub fn range(&self) -> (f64, f64) {
        let values = self.profiles.iter().flat_map(Profile::values);
        values.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)))
    }

    /// Those that some date has.
    pub(super) fn profiles_in_use(&self) -> Vec<&Profile> {
        let mut numbers: Vec<_> = self.dates.iter().map(|(_, profile)| *profile).collect();
        numbers.sort_unstable();
        numbers.dedup();
        numbers.into_iter().map(|number| &self.profiles[number]).collect()
    }

    pub fn hours(&self) -> f64 {
        self.dates.len() as f64 * 24.0
    }

    /// Of a fraction, its full-load hours. Holidays count as ordinary days.
    pub fn sum_over_hours(&self) -> Option<f64> {
        let sums: Vec<_> = self.profiles.iter().map(Profile::sum_over_hours).collect();
        (!self.has_ramps).then(|| self.dates.iter().map(|(_, profile)| sums[*profile]).sum())
    }

    /// When it is above another, in words, and both values.
    pub(crate) fn excess_over(&self, other: &Self) -> Option<(String, f64, f64)> {
        // A pair of profiles is compared on the first date that has it.
        let mut met = HashSet::default();
        let pairs = self.dates.iter().zip(&other.dates);
        let new_pairs = pairs.filter(|(own, theirs)| met.insert((own.1, theirs.1)));
        let dates = new_pairs.map(|(((month, day), own), theirs)| {
            (format!("{day} {}", MONTHS[usize::from(*month) - 1].0), *own, theirs.1)
        });
        let special =
            (0..3).map(|at| (SPECIAL_DAYS[at].1.to_owned(), self.special[at], other.special[at]));
        dates.chain(special).find_map(|(day, own, theirs)| {
            let (time, high, low) = self.profiles[own].excess_over(&other.profiles[theirs])?;
            Some((format!("on {day} until {time}"), high, low))
        })
    }
}

/// Each date of the model's year, with its weekday from Sunday. As in the SDK, the year is the
/// stated one, or one that begins on the stated weekday, or else the weather file's.
fn calendar(model: &Document) -> impl Iterator<Item = (Date, usize)> {
    let (stated, weather) = (model.first("OS:YearDescription"), model.first("OS:WeatherFile"));
    let weekday = |holder: Option<Object>, field| {
        WEEKDAYS.iter().position(|day| holder.is_some_and(|it| says(it, field, day)))
    };
    let stated_day = weekday(stated, "day_of_week_for_start_day");
    let actual = || weather.filter(|_| stated_day.is_none())?.number("start_date_actual_year");
    let year = stated.and_then(|it| it.number("calendar_year")).or_else(actual);
    let new_year = year.and_then(|year| jiff::civil::Date::new(year as i16, 1, 1).ok());
    let (is_leap, first) = match new_year {
        Some(day) => (day.in_leap_year(), day.weekday().to_sunday_zero_offset() as usize),
        None => {
            let is_leap = stated.is_some_and(|it| says(it, "is_leap_year", "Yes"));
            let first = stated_day.or(weekday(weather, "start_day_of_week"));
            (is_leap, first.unwrap_or(if is_leap { START_OF_2008 } else { START_OF_2009 }))
        }
    };
    let dates =
        (1..).zip(MONTHS).flat_map(|(month, (_, days))| (1..=days).map(move |day| (month, day)));
    dates.filter(move |date| is_leap || *date != (2, 29)).zip((0..7).cycle().skip(first))
}

/// A year whose dates fall on the same weekdays as the model's.
pub fn model_year(model: &Document) -> i16 {
    let own = (has_leap_day(model), calendar(model).next().map(|(_, weekday)| weekday));
    let is_alike = |year: &i16| {
        let first = jiff::civil::date(*year, 1, 1);
        (first.in_leap_year(), Some(first.weekday().to_sunday_zero_offset() as usize)) == own
    };
    (2001..2029).find(is_alike).expect("28 years hold every calendar")
}

pub fn has_leap_day(model: &Document) -> bool {
    calendar(model).any(|(date, _)| date == (2, 29))
}
