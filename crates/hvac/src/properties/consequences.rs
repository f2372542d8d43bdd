//! What must change with a value for the value to take effect. The engine ignores in silence an amount
//! that its method does not use, and a pressure or an efficiency where the power is stated.

use bem_building::contents::{ScheduleKind, constant_schedule};
use bem_building::patterns::{Patterns, says};
use bem_document::{Document, Fields, Format, Object, ObjectId, Rejected, reject, rounded};
use serde_json::{Value as Json, json};

use super::controls::{ECONOMIZER_TYPE, SETPOINT};
use super::equipment::{FAN_EFFICIENCY, POWER_METHOD, PRESSURE, RATED_FLOW, RATED_POWER};
use super::properties;
use super::property::{AUTOSIZE, Method, Property, field_of, is_automatic};
use crate::layout::Setpoint;

const MOTOR: &str = "motor_efficiency";
const DRY_BULB_LIMIT: &str = "economizer_maximum_limit_dry_bulb_temperature";
/// Without its limit such an economizer is open in any weather. The limits are among ASHRAE 90.1's.
const FIXED_LIMITS: [(&str, &str, f64); 4] = [
    ("FixedDryBulb", DRY_BULB_LIMIT, 21.1),
    ("FixedEnthalpy", "economizer_maximum_limit_enthalpy", 47_000.0),
    ("FixedDewPointAndDryBulb", DRY_BULB_LIMIT, 23.9),
    ("FixedDewPointAndDryBulb", "economizer_maximum_limit_dewpoint_temperature", 12.8),
];

/// The fields to set on an object that is still as it was.
pub struct Edit<'a> {
    object: Object<'a>,
    wanted: &'a [(&'static Property, Json)],
    pub fields: Fields,
    pub notes: Vec<String>,
}

impl<'a> Edit<'a> {
    pub fn new(object: Object<'a>, wanted: &'a [(&'static Property, Json)]) -> Self {
        let field = |(it, value): &(&Property, Json)| {
            Some((field_of(object, it.fields)?.key.clone(), value.clone()))
        };
        let notes = wanted.iter().filter_map(|(it, _)| it.note).map(String::from).collect();
        Self { object, wanted, fields: wanted.iter().filter_map(field).collect(), notes }
    }

    pub fn follow(&mut self) -> Result<(), Rejected> {
        if self.wanted.iter().any(|(it, _)| it.key == SETPOINT) && self.is_set("schedule_name") {
            reject!("{SETPOINT} and schedule are both given. Give one of them.");
        }
        self.follow_methods()?;
        if Patterns("Fan:* Pump:* HeaderedPumps:*").has(self.object) {
            self.follow_with_power();
        }
        self.follow_with_part_load_effectiveness();
        self.limit_the_economizer();
        Ok(())
    }

    fn is_set(&self, fields: &str) -> bool {
        self.new_value(fields).is_some()
    }

    fn new_value(&self, fields: &str) -> Option<&Json> {
        self.fields.get(&field_of(self.object, fields)?.key)
    }

    fn old_number(&self, fields: &str) -> Option<f64> {
        self.object.number(&field_of(self.object, fields)?.key)
    }

    fn will_say(&self, fields: &str, word: &str) -> bool {
        match self.new_value(fields) {
            Some(new) => new == word,
            None => {
                field_of(self.object, fields).is_some_and(|it| says(self.object, &it.key, word))
            }
        }
    }

    /// Unless the caller has set it too, or the type has no such field.
    fn also(&mut self, fields: &str, value: impl Into<Json>) {
        if let Some(field) = field_of(self.object, fields) {
            self.fields.entry(&field.key).or_insert(value.into());
        }
    }

    fn follow_methods(&mut self) -> Result<(), Rejected> {
        let is_stated =
            |value: &Json| !value.is_null() && !value.as_str().is_some_and(is_automatic);
        let given = self.fields.clone();
        for (property, _) in self.wanted.iter().filter(|(_, value)| is_stated(value)) {
            let method =
                property.method.and_then(|it| Some((it, field_of(self.object, it.fields)?)));
            match method.filter(|(it, _)| !self.will_say(it.fields, it.choice)) {
                Some((method, field)) if given.contains_key(&field.key) => {
                    let (key, choice) = (property.key, method.choice);
                    self.notes
                        .push(format!("{key} has no effect until {} is {choice}.", field.key));
                    continue;
                }
                Some((_, field)) if self.is_set(&field.key) => reject!(
                    "{} and another of the values given need different choices of {}, so only one \
                     of them would count. Give one.",
                    property.key,
                    field.key
                ),
                // The formats do not all have every choice.
                Some((method, field)) if field.choice(method.choice).is_none() => {
                    reject!("{} cannot be used in this format. Give another amount.", property.key)
                }
                Some((method, _)) => {
                    self.also(method.fields, method.choice);
                    method.along.iter().for_each(|(fields, value)| self.also(fields, *value));
                }
                None => method.into_iter().for_each(|(it, _)| self.also(it.fields, it.choice)),
            }
            self.free(property);
        }
        // A method that is chosen puts its amount to work just the same.
        for property in properties(self.object) {
            let is_chosen = |method: Method| {
                let field = field_of(self.object, method.fields);
                field.and_then(|it| given.get(&it.key)).is_some_and(|it| it == method.choice)
            };
            if property.method.is_some_and(is_chosen) && self.old_number(property.fields).is_some()
            {
                self.free(property);
            }
        }
        Ok(())
    }

    fn free(&mut self, property: &Property) {
        for fields in property.frees {
            if self.old_number(fields).is_some() {
                self.also(fields, AUTOSIZE);
            }
        }
    }

    /// The new value over the old one; 1 if it stays, and `None` if either is no number.
    fn ratio(&self, fields: &str) -> Option<f64> {
        match (self.new_value(fields), self.old_number(fields)) {
            (None, _) => Some(1.0),
            (Some(new), None) => new.is_string().then_some(1.0),
            (Some(new), Some(old)) => Some(new.as_f64()? / old).filter(|it| it.is_finite()),
        }
    }

    fn scale(&mut self, fields: &str, ratio: f64, most: f64) {
        if let Some(old) = self.old_number(fields).filter(|_| ratio != 1.0) {
            self.also(fields, rounded((old * ratio).min(most), 6));
        }
    }

    /// The wheel or impeller stays as efficient as it was, so the power follows the pressure, the flow
    /// and the motor.
    fn follow_with_power(&mut self) {
        let (pressure, motor) = (self.ratio(PRESSURE), self.ratio(MOTOR).unwrap_or(1.0));
        let is_a_fan = Patterns("Fan:*").has(self.object);
        if is_a_fan && motor != 1.0 && !self.is_set(FAN_EFFICIENCY) {
            self.scale(FAN_EFFICIENCY, motor, 1.0);
            self.notes.push(
                "The fan's total efficiency, from which its power comes, has followed the motor's."
                    .into(),
            );
        }
        if self.is_set(POWER_METHOD) {
            self.also(RATED_POWER, AUTOSIZE);
        } else if self.old_number(RATED_POWER).is_some() {
            match pressure.zip(self.ratio(RATED_FLOW)) {
                Some((pressure, flow)) => {
                    self.scale(RATED_POWER, pressure * flow / motor, f64::MAX)
                }
                None => self.also(RATED_POWER, AUTOSIZE),
            }
        }
        if self.will_say(POWER_METHOD, "PowerPerFlow") {
            let per_flow =
                "electric_power_per_unit_flow_rate design_electric_power_per_unit_flow_rate";
            self.scale(per_flow, pressure.unwrap_or(1.0) / motor, f64::MAX);
        } else if self.will_say(POWER_METHOD, "PowerPerFlowPerPressure") {
            self.scale(
                "electric_power_per_unit_flow_rate_per_unit_pressure",
                1.0 / motor,
                f64::MAX,
            );
        }
    }

    /// Before version 24.1 a heat exchanger states its effectiveness at 75 % of its flow too.
    fn follow_with_part_load_effectiveness(&mut self) {
        let full: Vec<_> =
            self.fields.keys().filter(|key| key.contains("_at_100_")).cloned().collect();
        for key in full {
            let part = key.replace("_at_100_", "_at_75_");
            match self.ratio(&key) {
                Some(ratio) => self.scale(&part, ratio, 1.0),
                None => self.also(&part, self.fields[&key].clone()),
            }
        }
    }

    fn limit_the_economizer(&mut self) {
        for (kind, limit, value) in FIXED_LIMITS {
            let is_chosen = self.new_value(ECONOMIZER_TYPE).is_some_and(|it| it == kind);
            if is_chosen && !self.is_set(limit) && self.old_number(limit).is_none() {
                self.also(limit, value);
                self.notes
                    .push(format!("{kind} needs {limit}, which was blank and is now {value}."));
            }
        }
    }
}

/// The fixed limits that this kind of economizer cannot do without.
pub fn needed_limits(controller: Object<'_>) -> impl Iterator<Item = &'static str> {
    let curve = ("ElectronicEnthalpy", "electronic_enthalpy_limit_curve_name");
    let all = FIXED_LIMITS.into_iter().map(|(kind, limit, _)| (kind, limit)).chain([curve]);
    all.filter(move |(kind, _)| says(controller, ECONOMIZER_TYPE, kind)).map(|(_, limit)| limit)
}

/// What a manager's schedule field must hold for one temperature. The old schedule stays as it is,
/// since others may use it.
pub fn holding(model: &mut Document, manager: ObjectId, value: &Json) -> Result<String, Rejected> {
    let setpoint = Setpoint::of(model.object(manager));
    let Some(value) = value.as_f64().filter(|_| setpoint.unit() == "C") else {
        reject!(
            "{SETPOINT} is a temperature, and this manager sets {}. Give a schedule.",
            setpoint.variable
        );
    };
    let name = format!("Setpoint {value} C");
    if model.format() == Format::Osm {
        let id = constant_schedule(model, &name, ScheduleKind::Temperature, value)?;
        return Ok(model.object(id).handle().into());
    }
    let is_it =
        |it: &Object| it.is("Schedule:Constant") && it.number("hourly_value") == Some(value);
    let same = model.named(&name).find(is_it).map(|it| it.id);
    let id = match same {
        Some(id) => id,
        None => {
            bem_building::add(model, "Schedule:Constant", &name, json!({ "hourly_value": value }))?
        }
    };
    Ok(model.object(id).name().unwrap_or_default().into())
}
