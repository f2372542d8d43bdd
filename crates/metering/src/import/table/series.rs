//! One meter's values in a table, on their way to being readings.

use bem_document::{clipped, reject, text};

use super::head::{REGISTER_WORDS, says};
use super::layout::{Layout, Values};
use super::placing::{Placer, Unplaced};
use super::rows::Row;
use super::spelling::Spelling;
use super::survey::{Cadence, Survey};
use super::times::Stated;
use crate::building::Kind;
use crate::clock::{self, DAY, HOUR, Period};
use crate::error::Result;
use crate::import::numbers::{self, Decimal};
use crate::import::sink::Sink;
use crate::import::targets::Target;
use crate::import::units::{Measure, Unit};
use crate::import::{Marks, Options};
use crate::series::{self, Reading};

pub struct Context<'a> {
    pub layout: &'a Layout<'a>,
    pub options: &'a Options,
    pub spelling: Spelling,
    pub last_line: u64,
}

pub struct Series<'a> {
    target: Target<'a>,
    lane: usize,
    placer: Placer,
    decimal: Decimal,
    unit_column: Option<usize>,
    /// The caller's.
    given: Option<Unit>,
    kwh_per_unit: Option<f64>,
    /// What the last row said of its unit, and what came of it.
    measure: Option<(Vec<u8>, Measure)>,
    /// The zone's name, unless the caller gave it.
    assumed_zone: Option<&'a str>,
    /// A register's last instant and value.
    register: Option<(i64, f64)>,
    /// The wall time and the period of the last reading that was not 0.
    last: Option<(i64, Period)>,
}

impl<'a> Series<'a> {
    pub fn new(
        target: Target<'a>,
        values: &Values,
        survey: &mut Survey,
        &Context { layout, options, spelling, last_line }: &Context,
        sink: &mut Sink<'a>,
    ) -> Result<Self> {
        let (name, is_temperature) = (target.id(), target.meter.kind == Kind::Temperature);
        let zone =
            options.timezone.as_deref().map_or_else(|| target.building.zone(), clock::zone)?;
        let is_power = values.unit.is_some_and(|unit| matches!(unit.measure, Measure::Power(_)));
        let is_register = survey.looks_like_a_register(says(&values.heading, &REGISTER_WORDS));
        let cadence = match options.cumulative {
            _ if !survey.has_values() => Cadence::Register,
            Some(true) if !is_temperature => Cadence::Register,
            None if is_register && !is_temperature && !is_power => reject!(
                "The values of {name} only ever rise, as those of a register do. Give cumulative=true to import their differences, or cumulative=false."
            ),
            _ => {
                let known = last_interval(target, sink)?;
                survey.cadence(&name, &layout.times, options, &zone, known, last_line)?
            }
        };
        if let Cadence::Seconds(seconds, marks) = cadence {
            let end = if marks == Marks::Start { "start" } else { "end" };
            let (minutes, zone) = (
                seconds as f64 / 60.0,
                options.timezone.as_ref().unwrap_or(&target.building.timezone),
            );
            sink.note(format!("Times were read as the {end} of {minutes} minutes, in {zone} unless they give an offset."));
        }
        // In a file with both, the unit of the energy is not that of the temperature.
        let given = options.unit.as_deref().map(Unit::given).transpose()?;
        let is_for_another =
            |unit: &Unit| layout.values.len() > 1 && unit.is_temperature() != is_temperature;
        Ok(Self {
            target,
            lane: sink.lane(target),
            placer: Placer::new(cadence, zone, survey),
            decimal: spelling.decimal,
            unit_column: layout.unit.filter(|_| !is_temperature || layout.values.len() == 1),
            given: given.filter(|unit| !is_for_another(unit)),
            kwh_per_unit: options.kwh_per_unit,
            measure: None,
            assumed_zone: options.timezone.is_none().then_some(&target.building.timezone),
            register: None,
            last: None,
        })
    }

    pub fn take(
        &mut self,
        row: &Row,
        values: &Values,
        stated: Stated,
        shown: &dyn Fn() -> String,
        sink: &mut Sink,
    ) -> Result<()> {
        let mut invalid = |reason: &dyn Fn() -> String| {
            sink.invalid(row.line, || (reason(), shown()));
            Ok(())
        };
        // An empty row too counts towards which of a repeated hour comes next.
        let (cell, period) = (row.cell(values.column), self.placer.place(stated));
        if numbers::is_missing(cell) {
            sink.report.empty_values += 1;
            return Ok(());
        }
        let (number, suffix) = numbers::split(cell);
        let Some(mut value) = numbers::read(number, self.decimal) else {
            return invalid(&|| format!("{:?} is not a number.", clipped(&text(cell), 40)));
        };
        let said = if suffix.is_empty() {
            self.unit_column.map_or(suffix, |at| row.cell(at))
        } else {
            suffix
        };
        let Some(measure) = self.measure(said, values)? else {
            return invalid(&|| {
                format!("{:?} is not a unit of energy or power.", clipped(&text(said), 40))
            });
        };
        let period = period.and_then(|period| self.unless_taken(stated, period, value));
        let mut period = match (period, self.assumed_zone) {
            (Ok(period), _) => period,
            (Err(Unplaced::Open(reason)), _) => return invalid(&|| reason.into()),
            (Err(Unplaced::Skipped | Unplaced::Surplus), _) if value == 0.0 => {
                sink.report.empty_values += 1;
                return Ok(());
            }
            (Err(Unplaced::Surplus), _) => {
                return invalid(&|| "That day has not so many hours. Check timezone.".into());
            }
            (Err(Unplaced::Skipped), None) => {
                return invalid(&|| "The clocks skipped that time.".into());
            }
            (Err(Unplaced::Skipped), Some(zone)) => reject!(
                "Line {} has a reading at {}, in the hour that the clocks skipped in {zone}. If the file keeps standard time or UTC all year, give that as timezone, such as -05:00 or UTC. Otherwise give timezone={zone}.",
                row.line,
                clock::civil(stated.start.wall)
            ),
        };
        if let Cadence::Register = self.placer.cadence {
            if !matches!(measure, Measure::Energy(_)) {
                reject!("A register counts energy, not power. Check unit and cumulative.");
            }
            let Some((then, before)) = self.register.replace((period.start, value)) else {
                return Ok(());
            };
            if (then, before) == (period.start, value) {
                sink.report.duplicates_skipped += 1;
                return Ok(());
            }
            value = (value - before) * (period.start - then).signum() as f64;
            period = Period { start: then.min(period.start), end: then.max(period.start) };
            if value < 0.0 {
                // The next rise would be from a figure that may be a slip.
                self.register = None;
                return invalid(&|| {
                    "The register went back, so this stretch is left as a gap.".into()
                });
            }
        }
        if matches!(measure, Measure::Power(_))
            && self.given.is_none()
            && may_be_a_peak(&values.heading, period.seconds())
        {
            reject!(
                "{:?} looks like a peak demand, which does not give the energy used. Send the column of energy to the meter with meter_map, or give unit=kW if this is the mean power.",
                clipped(&values.heading, 80)
            );
        }
        let value = measure.convert(value, period.seconds());
        sink.push(
            self.lane,
            Reading { start: period.start, end: period.end, value },
            row.line,
            shown,
        )
    }

    /// As the clocks go forward, an hour may be said to end at 02:00 or at 03:00. A file that has
    /// both does not follow the clocks.
    fn unless_taken(
        &mut self,
        stated: Stated,
        period: Period,
        value: f64,
    ) -> std::result::Result<Period, Unplaced> {
        if value == 0.0 || stated.start.offset.is_some() || stated.end.is_some() {
            return Ok(period);
        }
        match self.last.replace((stated.start.wall, period)) {
            Some((wall, last))
                if last == period
                    && (wall - stated.start.wall).abs() == HOUR
                    && period.seconds() == HOUR =>
            {
                Err(Unplaced::Skipped)
            }
            _ => Ok(period),
        }
    }

    pub fn finish(&self, sink: &mut Sink) {
        if let Some(zone) = self.assumed_zone.filter(|_| self.placer.missed_the_repeated_hour()) {
            sink.note(format!("The hour that the clocks repeat in {zone} is in the file only once. If the file keeps standard time all year, delete this import and give that as timezone, such as -05:00."));
        }
    }

    /// `said` is the row's own unit. `None` if that is not one to use.
    fn measure(&mut self, said: &[u8], values: &Values) -> Result<Option<Measure>> {
        if let Some((_, measure)) = self.measure.as_ref().filter(|(last, _)| last == said) {
            return Ok(Some(*measure));
        }
        // As in `therms (US)`.
        let named = |text: &str| Unit::named(text).or_else(|| Unit::named(text.split('(').next()?));
        let own = match named(&text(said)).filter(|unit| unit.measure != Measure::Unusable) {
            None if !said.is_empty() => return Ok(None),
            own => own.or(values.unit),
        };
        let name = self.target.id();
        let unit = match (own, self.given) {
            (Some(own), Some(given)) if own != given && own.measure != Measure::Disputed => {
                reject!(
                    "The file gives {name} in {}, and unit says {}. Leave out unit, or mend the file.",
                    own.name,
                    given.name
                )
            }
            (_, Some(unit)) | (Some(unit), None) => unit,
            (None, None) if self.target.meter.kind == Kind::Temperature => {
                reject!(
                    "The file does not say whether {name} is in C or F. Give unit, or add it to the heading."
                )
            }
            (None, None) => reject!(
                "The file does not give the unit of {name}. Give unit: kWh for the energy of each interval, kW for its mean power, or therms, MJ and the like."
            ),
        };
        let measure = unit.on(self.target.meter, self.kwh_per_unit)?;
        self.measure = Some((said.into(), measure));
        Ok(Some(measure))
    }
}

/// A bill's kW are its highest, unless it says otherwise.
fn may_be_a_peak(heading: &str, seconds: i64) -> bool {
    seconds > HOUR
        && (seconds > 8 * DAY || says(heading, &["peak", "max"]))
        && !says(heading, &["mean", "average", "avg"])
}

fn last_interval(Target { building, meter }: Target, sink: &Sink) -> Result<Option<i64>> {
    let Some(held) = sink.store.held(building, meter)? else { return Ok(None) };
    let last_day = Period { start: held.period.end - DAY, ..held.period };
    Ok(series::usual_seconds(&sink.store.readings(building, meter, last_day)?))
}
