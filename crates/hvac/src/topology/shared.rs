//! Schedules and curves that many components use, made once.

use bem_document::{ObjectId, Rejected, number};

use super::{Builder, Value};
use crate::fields;

/// What a schedule's values are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Temperature,
    Fraction,
    OnOff,
    Any,
}

impl Builder<'_> {
    /// What `make` gave the first time that this key was asked for.
    pub fn shared(
        &mut self,
        key: &str,
        make: impl FnOnce(&mut Self) -> Result<ObjectId, Rejected>,
    ) -> Result<ObjectId, Rejected> {
        if let Some(&id) = self.made.get(key).filter(|id| self.model.get(**id).is_some()) {
            return Ok(id);
        }
        let id = make(self)?;
        self.made.insert(key.into(), id);
        Ok(id)
    }

    pub fn always_on(&mut self) -> Result<ObjectId, Rejected> {
        bem_building::always_on(self.model)
    }

    pub fn always_off(&mut self) -> Result<ObjectId, Rejected> {
        self.constant("Always Off Discrete", Unit::OnOff, 0.0)
    }

    /// A schedule of one value. The model's own is used if it has this name and value.
    pub fn constant(&mut self, name: &str, unit: Unit, value: f64) -> Result<ObjectId, Rejected> {
        self.shared(&format!("{name} {unit:?} {value}"), |b| {
            let mut namesakes = b.model.named(name).filter(|it| it.is("OS:Schedule:Constant"));
            if let Some(same) = namesakes.find(|it| it.number("value") == Some(value)) {
                return Ok(same.id);
            }
            drop(namesakes);
            let limits = b.limits(unit)?;
            b.make(
                "Schedule:Constant",
                name,
                fields! { schedule_type_limits_name: limits, value: value },
            )
        })
    }

    /// The type limits for a schedule of this unit.
    pub fn limits(&mut self, unit: Unit) -> Result<ObjectId, Rejected> {
        let (name, range, numeric_type, unit_type) = match unit {
            Unit::Temperature => ("Temperature", None, "Continuous", "Temperature"),
            Unit::Fraction => ("Fractional", Some((0.0, 1.0)), "Continuous", "Dimensionless"),
            Unit::OnOff => ("OnOff", Some((0.0, 1.0)), "Discrete", "Availability"),
            Unit::Any => ("Any Number", None, "Continuous", "Dimensionless"),
        };
        let (lower, upper) = range.unzip();
        let says = bem_building::patterns::says;
        let same = self.model.of_type("OS:ScheduleTypeLimits").find(|it| {
            (it.number("lower_limit_value"), it.number("upper_limit_value")) == (lower, upper)
                && says(*it, "numeric_type", numeric_type)
                && says(*it, "unit_type", unit_type)
        });
        if let Some(same) = same {
            return Ok(same.id);
        }
        let fields = fields! {
            lower_limit_value: lower,
            upper_limit_value: upper,
            numeric_type: numeric_type,
            unit_type: unit_type,
        };
        self.make("ScheduleTypeLimits", name, fields)
    }

    /// A curve of a form such as `Biquadratic`. `values` stand in the order of its fields: the
    /// coefficients, then the limits. The model's own is used if it has this name and these values.
    pub fn curve(&mut self, form: &str, name: &str, values: &[f64]) -> Result<ObjectId, Rejected> {
        /// After the handle and the name.
        const FIRST: usize = 2;
        let type_name = format!("OS:Curve:{form}");
        let same = self.model.named(name).find(|curve| {
            let has = |(at, value): (usize, &f64)| number(&curve.value(at)) == Some(*value);
            curve.is(&type_name) && (FIRST..).zip(values).all(has)
        });
        if let Some(same) = same {
            return Ok(same.id);
        }
        self.shared(&format!("{form} {name} {values:?}"), |b| {
            let id = b.named(&type_name, name)?;
            (FIRST..).zip(values).try_for_each(|(at, it)| b.set_at(id, at, &Value::from(*it)))?;
            b.model.check_complete(id)?;
            Ok(id)
        })
    }
}
