//! One row of a table: where a value is kept, what it may be, and what it needs to take effect.

use bem_building::patterns::Patterns;
use bem_document::{Field, Format, Object, clipped, number, same_letters};
use serde_json::Value as Json;

use super::controls::SETPOINT;
use super::speeds::{self, BY_SPEED};
use crate::layout::Setpoint;

pub const AUTOSIZE: &str = "Autosize";

#[derive(Clone, Copy)]
pub enum Kind {
    Number(Range),
    /// One of the schema's words.
    Choice,
    YesOrNo,
    Schedule,
}

/// What is physically possible, which is often less than the schema allows.
#[derive(Clone, Copy)]
pub struct Range {
    unit: &'static str,
    least: f64,
    can_be_least: bool,
    most: f64,
}

pub const fn from(least: f64, most: f64, unit: &'static str) -> Kind {
    Kind::Number(Range { unit, least, can_be_least: true, most })
}

pub const fn positive(most: f64, unit: &'static str) -> Kind {
    Kind::Number(Range { unit, least: 0.0, can_be_least: false, most })
}

pub const fn celsius(least: f64, most: f64) -> Kind {
    from(least, most, "C")
}

pub const FRACTION: Kind = from(0.0, 1.0, "");
pub const FLOW: Kind = from(0.0, f64::INFINITY, "m3/s");

/// The choice under which the engine uses a value.
#[derive(Clone, Copy)]
pub struct Method {
    pub fields: &'static str,
    pub choice: &'static str,
    /// What else is set when the choice changes.
    pub along: &'static [(&'static str, &'static str)],
}

pub struct Property {
    pub key: &'static str,
    /// The keys that its field has in the formats, their versions and the types of the table.
    pub fields: &'static str,
    pub kind: Kind,
    pub method: Option<Method>,
    /// Values that would overrule it, and so are left to the engine's sizing once it is set.
    pub frees: &'static [&'static str],
    pub can_be_blank: bool,
    pub note: Option<&'static str>,
}

pub const fn property(key: &'static str, fields: &'static str, kind: Kind) -> Property {
    Property { key, fields, kind, method: None, frees: &[], can_be_blank: false, note: None }
}

/// One whose key is that of its field.
pub const fn plain(key: &'static str, kind: Kind) -> Property {
    property(key, key, kind)
}

/// The first of these fields that the object's type has.
pub fn field_of<'a>(object: Object<'a>, fields: &str) -> Option<&'a Field> {
    fields.split_ascii_whitespace().find_map(|key| object.field_at(object.position(key)?))
}

impl Property {
    pub const fn under(self, fields: &'static str, choice: &'static str) -> Self {
        Self { method: Some(Method { fields, choice, along: &[] }), ..self }
    }

    pub const fn freeing(self, frees: &'static [&'static str]) -> Self {
        Self { frees, ..self }
    }

    pub const fn or_blank(self) -> Self {
        Self { can_be_blank: true, ..self }
    }

    pub const fn noting(self, note: &'static str) -> Self {
        Self { note: Some(note), ..self }
    }

    pub fn is_of(&self, object: Object) -> bool {
        match self.key {
            // An outdoor air reset's schedule holds no setpoints: it chooses between two rules.
            SETPOINT | "schedule" => Patterns("SetpointManager:Scheduled").has(object),
            _ if self.fields == BY_SPEED => speeds::rated(object).is_some(),
            _ => field_of(object, self.fields).is_some(),
        }
    }

    /// In any letter case, and by its field's key too.
    pub fn answers_to(&self, given: &str) -> bool {
        let mut names = [self.key].into_iter().chain(self.fields.split_ascii_whitespace());
        names.any(|name| same_letters(name, given))
    }

    pub fn unit(&self) -> &'static str {
        if let Kind::Number(range) = self.kind { range.unit } else { "" }
    }

    pub fn read(&self, object: Object) -> Json {
        if self.key == SETPOINT {
            let setpoint = Setpoint::of(object);
            return setpoint.fixed().filter(|_| setpoint.unit() == "C").into();
        }
        if self.fields == BY_SPEED {
            return speeds::rated(object).into();
        }
        let Some(field) = field_of(object, self.fields) else { return Json::Null };
        let Some(text) = object.get_or_default(&field.key) else {
            return match self.kind {
                Kind::YesOrNo => false.into(),
                _ => inherited_factor(object, self.key).into(),
            };
        };
        match self.kind {
            Kind::Number(_) if is_automatic(&text) => AUTOSIZE.into(),
            Kind::Number(_) => number(&text).map_or_else(|| text.into(), Json::from),
            Kind::Choice => field.choice(&text).unwrap_or(&text).into(),
            Kind::YesOrNo => text.eq_ignore_ascii_case("Yes").into(),
            Kind::Schedule => {
                object.target(&field.key).and_then(Object::name).unwrap_or(text).into()
            }
        }
    }

    /// A caller's value as its field takes it, or a sentence that says what it must be.
    pub fn parse(&self, object: Object, value: &Json) -> Result<Json, String> {
        let field = field_of(object, self.fields);
        let choices = field.map_or(&[][..], |field| &field.choices);
        let automatic = field.and_then(|field| field.choice(AUTOSIZE));
        let text = match value {
            Json::Null if self.can_be_blank => return Ok(Json::Null),
            Json::String(text) => text.trim().into(),
            other => other.to_string(),
        };
        let is = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(&text));
        let (parsed, expected) = match self.kind {
            Kind::Number(range) => {
                let parsed = match is_automatic(&text) {
                    true => automatic.map(Json::from),
                    false => number(&text).filter(|it| range.holds(*it)).map(Json::from),
                };
                let or = if automatic.is_some() { ", or Autosize" } else { "" };
                (parsed, format!("{}{or}", range.in_words()))
            }
            Kind::Choice => {
                let found = choices.iter().find(|choice| same_letters(choice, &text));
                (found.map(|it| it.as_str().into()), format!("one of {}", choices.join(", ")))
            }
            Kind::YesOrNo => {
                let word = if is(&["true", "yes", "1"]) { "Yes" } else { "No" };
                let is_either = word == "Yes" || is(&["false", "no", "0"]);
                (is_either.then(|| word.into()), "true or false".into())
            }
            Kind::Schedule => {
                let is_a_name = value.is_string() && !text.is_empty();
                (is_a_name.then(|| text.as_str().into()), "the name of a schedule".into())
            }
        };
        let or = if self.can_be_blank { ", or null for none" } else { "" };
        parsed.ok_or_else(|| {
            format!("{} must be {expected}{or}, not {}.", self.key, clipped(&value.to_string(), 80))
        })
    }
}

impl Range {
    fn holds(self, value: f64) -> bool {
        let is_enough = value > self.least || self.can_be_least && value == self.least;
        value.is_finite() && is_enough && value <= self.most
    }

    fn in_words(self) -> String {
        let Self { unit, least, most, .. } = self;
        let words = match (self.can_be_least, most.is_finite()) {
            (true, true) => format!("a number from {least} to {most} {unit}"),
            (true, false) => format!("a number of at least {least} {unit}"),
            (false, true) => format!("a number above {least} and at most {most} {unit}"),
            (false, false) => format!("a number above {least} {unit}"),
        };
        words.trim_end().into()
    }
}

pub fn is_automatic(text: &str) -> bool {
    [AUTOSIZE, "Autosized", "Autocalculate"].iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A zone with no sizing factor of its own has the model's. The SDK gives a model that states none
/// those of ASHRAE 90.1.
fn inherited_factor(object: Object, key: &str) -> Option<f64> {
    let (field, model) = (key.strip_prefix("zone_")?, object.document);
    let usual = match field {
        "heating_sizing_factor" => 1.25,
        "cooling_sizing_factor" => 1.15,
        _ => return None,
    };
    match Patterns("Sizing:Parameters").objects(model).next() {
        Some(stated) => stated.number(field),
        None => Some(if model.format() == Format::Osm { usual } else { 1.0 }),
    }
}
