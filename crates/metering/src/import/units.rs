//! The units of readings, and what they are in kWh or °C.

use bem_document::{clipped, reject, units};

use crate::building::{Kind, Meter};
use crate::error::Result;

/// In kWh.
const BTU: f64 = units::BTU / units::KWH;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// In kWh.
    Energy(f64),
    /// The mean over the interval, in kW.
    Power(f64),
    /// Of a fuel. With what natural gas has in one, for a hint.
    Quantity(f64),
    /// What is added to it, and the factor that then gives °C.
    Temperature(f64, f64),
    /// A thousand Btu to some, and a million to others.
    Disputed,
    /// Reactive and apparent power.
    Unusable,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub name: &'static str,
    pub measure: Measure,
}

/// Each with its other spellings, in lower case and without signs or spaces.
const UNITS: [(&str, &[&str], Measure); 29] = [
    ("kWh", &["kwh", "kilowatthour", "kilowatthours", "kwhr"], Measure::Energy(1.0)),
    ("Wh", &["wh", "watthour", "watthours"], Measure::Energy(1e-3)),
    ("MWh", &["mwh"], Measure::Energy(1e3)),
    ("J", &["j", "joules"], Measure::Energy(1.0 / units::KWH)),
    ("kJ", &["kj"], Measure::Energy(1.0 / 3.6e3)),
    ("MJ", &["mj"], Measure::Energy(1.0 / 3.6)),
    ("GJ", &["gj"], Measure::Energy(1e3 / 3.6)),
    ("Btu", &["btu"], Measure::Energy(BTU)),
    ("kBtu", &["kbtu", "thousandbtu"], Measure::Energy(1e3 * BTU)),
    (
        "MMBtu",
        &["mmbtu", "millionbtu", "dth", "dekatherm", "dekatherms"],
        Measure::Energy(1e6 * BTU),
    ),
    ("therms", &["therm", "therms", "thm"], Measure::Energy(1e5 * BTU)),
    ("ton-hours", &["tonhour", "tonhours", "tonhr", "tonhrs", "tonh"], Measure::Energy(12e3 * BTU)),
    ("kW", &["kw", "kilowatt", "kilowatts"], Measure::Power(1.0)),
    ("W", &["w", "watt", "watts"], Measure::Power(1e-3)),
    ("MW", &["mw"], Measure::Power(1e3)),
    ("Btu/h", &["btuh", "btuhr"], Measure::Power(BTU)),
    ("kBtu/h", &["kbtuh", "kbtuhr", "mbh"], Measure::Power(1e3 * BTU)),
    ("m3", &["m3", "m³", "cubicmeters", "cubicmetres"], Measure::Quantity(10.7)),
    ("ft3", &["ft3", "ft³", "cf", "cubicfeet"], Measure::Quantity(0.304)),
    ("ccf", &["ccf", "hcf"], Measure::Quantity(30.4)),
    ("Mcf", &["mcf", "kcf"], Measure::Quantity(304.0)),
    ("gallons", &["gal", "gallon", "gallons"], Measure::Quantity(0.0)),
    ("litres", &["litre", "litres", "liter", "liters"], Measure::Quantity(0.0)),
    ("klb", &["klb", "klbs"], Measure::Quantity(0.0)),
    ("°C", &["c", "degc", "celsius", "degreesc"], Measure::Temperature(0.0, 1.0)),
    ("°F", &["f", "degf", "fahrenheit", "degreesf"], Measure::Temperature(-32.0, 5.0 / 9.0)),
    ("K", &["k", "kelvin"], Measure::Temperature(-273.15, 1.0)),
    ("MBtu", &["mbtu"], Measure::Disputed),
    ("kVA", &["kva", "kvah", "kvar", "kvarh", "varh"], Measure::Unusable),
];

impl Unit {
    pub fn named(text: &str) -> Option<Self> {
        let is_kept = |c: &char| c.is_alphanumeric() && *c != 'º' || "$€£%¢".contains(*c);
        let plain: String = text.to_lowercase().chars().filter(is_kept).collect();
        let known = UNITS.iter().find(|(_, spellings, _)| spellings.contains(&&*plain));
        known.map(|&(name, _, measure)| Self { name, measure })
    }

    pub fn given(argument: &str) -> Result<Self> {
        let usable =
            UNITS.iter().filter(|it| !matches!(it.2, Measure::Disputed | Measure::Unusable));
        match Self::named(argument) {
            Some(unit) => Ok(unit),
            None => reject!(
                "The unit {:?} is not known. Give one of {}.",
                clipped(argument, 40),
                usable.map(|it| it.0).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    /// A heading's unit, and the heading without it: `Main (kWh)`, `energy_kwh`, `kW demand`.
    pub fn in_heading(heading: &str) -> (Option<Self>, &str) {
        let is_edge = |c: char| !c.is_alphanumeric();
        let starts =
            heading.char_indices().filter(|(_, c)| is_edge(*c)).map(|(at, c)| at + c.len_utf8());
        // A lone letter is more often a wing or a phase than a unit.
        let is_marked = |before: &str, unit: &str| {
            let lower = before.to_lowercase();
            unit.chars().filter(|c| c.is_alphanumeric()).count() > 1
                || unit.contains(['(', '（', '[', '°'])
                || before.is_empty()
                || before.ends_with(['(', '（', '[', '°'])
                || ["temp", "outdoor", "power", "oat"].iter().any(|word| lower.contains(word))
        };
        let ending = [0].into_iter().chain(starts).take(40).find_map(|at| {
            let (before, unit) = heading.split_at(at);
            let unit = Self::named(unit).filter(|_| is_marked(before, unit))?;
            Some((unit, before))
        });
        if let Some((unit, before)) = ending {
            let is_a_ratio =
                before.trim_end().ends_with('/') || before.to_lowercase().ends_with("per ");
            return (Some(unit).filter(|_| !is_a_ratio), before.trim_end_matches(is_edge));
        }
        let mut words = heading.split(is_edge).filter(|word| word.len() > 1);
        (words.find_map(Self::named).filter(|_| !heading.contains('/')), heading)
    }

    pub fn is_temperature(self) -> bool {
        matches!(self.measure, Measure::Temperature(..))
    }

    /// As [`Measure::Energy`], [`Measure::Power`] or [`Measure::Temperature`].
    pub fn on(self, meter: &Meter, kwh_per_unit: Option<f64>) -> Result<Measure> {
        let (name, circuit) = (self.name, &meter.circuit);
        match (self.measure, kwh_per_unit) {
            _ if self.is_temperature() != (meter.kind == Kind::Temperature) => reject!(
                "Values in {name} do not fit the meter {circuit}. Temperatures need a meter of the kind temperature, and energy any other. Check unit and meter_id."
            ),
            (Measure::Quantity(_) | Measure::Disputed, Some(heat)) => Ok(Measure::Energy(heat)),
            (Measure::Quantity(gas), None) => reject!(
                "The values are in {name}, whose energy depends on the fuel. Give kwh_per_unit, from the bill or the supplier{}.",
                if gas > 0.0 { format!("; natural gas has about {gas}") } else { String::new() }
            ),
            (Measure::Disputed, None) => {
                reject!(
                    "MBtu is a thousand Btu to some and a million to others. Give unit=kBtu or unit=MMBtu."
                )
            }
            (Measure::Unusable, _) => {
                reject!(
                    "Reactive and apparent power are not energy use. Import the values in kWh or kW."
                )
            }
            (measure, _) => Ok(measure),
        }
    }
}

impl Measure {
    /// In kWh or °C.
    pub fn convert(self, value: f64, seconds: i64) -> f64 {
        match self {
            Self::Energy(kwh) => value * kwh,
            Self::Power(kw) => value * kw * seconds as f64 / 3600.0,
            Self::Temperature(shift, factor) => (value + shift) * factor,
            Self::Quantity(_) | Self::Disputed | Self::Unusable => f64::NAN,
        }
    }
}
