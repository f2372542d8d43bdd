//! Changes loops and zones one component at a time.
//!
//! ```text
//! plant        a new plant loop; its sources and its loads
//! air          a new air loop; its fans and coils
//! branches     more zones for an air loop
//! zone         a zone's own units, and the order in which they run
//! setpoints    setpoint managers
//! deletion     what deleting a component costs its loop and its zones
//! unfinished   what a loop still lacks
//! ```
//!
//! A loop is built in several steps, so a step that leaves it unable to run is allowed, and says
//! what is missing. A step that could never work is refused.

pub mod air;
pub mod branches;
mod deletion;
pub mod plant;
pub mod setpoints;
mod unfinished;
pub mod zone;

use bem_document::{Fields, ObjectId, Rejected, clipped, number, reject, same_letters};

pub use self::deletion::delete;
use crate::properties;
use crate::takeover::Taken;
use crate::topology::Builder;

/// What an edit did.
#[derive(Debug)]
pub struct Edited {
    /// Of what was made, moved or removed.
    pub name: String,
    /// What went besides, and all warnings.
    pub taken: Taken,
}

/// A component that a caller asks for.
pub struct Wanted<'a> {
    /// As the SDK's class or the model's type.
    pub kind: &'a str,
    pub name: Option<&'a str>,
    pub properties: &'a Fields,
}

impl Wanted<'_> {
    /// The capacity that is asked for, which decides the efficiency that the code requires.
    fn capacity_w(&self) -> Option<f64> {
        let (_, given) = self.properties.iter().find(|(key, _)| key.ends_with("capacity_w"))?;
        given.as_f64().or_else(|| number(given.as_str()?)).filter(|watts| *watts > 0.0)
    }

    /// Its own name, if that is free for this type, or else the usual one.
    fn name_or(&self, b: &mut Builder, kind: &str, usual: String) -> Result<String, Rejected> {
        let Some(name) = self.name else { return Ok(usual) };
        b.check_name(kind, name)?;
        Ok(name.trim().into())
    }

    /// Returns notes on what followed from them.
    fn set_properties(&self, b: &mut Builder, id: ObjectId) -> Result<Vec<String>, Rejected> {
        if self.properties.is_empty() {
            return Ok(Vec::new());
        }
        Ok(properties::set(b.model, id, self.properties)?.notes)
    }
}

/// The one of `choices` that a caller means, whatever the case and the punctuation.
fn choose(argument: &str, given: &str, choices: &[&'static str]) -> Result<&'static str, Rejected> {
    let bare = given.trim().trim_start_matches("OS:").trim_start_matches("OS_");
    if let Some(found) = choices.iter().find(|choice| same_letters(choice, bare)) {
        return Ok(found);
    }
    let classes: Vec<_> = choices.iter().map(|choice| choice.replace(':', "")).collect();
    reject!("Unknown {argument} '{}'. Valid: {}.", clipped(given, 100), classes.join(", "))
}

/// The end of an edit to a loop: all that it still lacks joins the warnings.
fn finish(
    b: &Builder,
    owner: ObjectId,
    name: String,
    mut taken: Taken,
) -> Result<Edited, Rejected> {
    let lacks = unfinished::lacks(b.model, owner);
    taken.warnings.retain(|it| !lacks.contains(it));
    taken.warnings.extend(lacks);
    Ok(Edited { name, taken })
}

fn noting(warnings: Vec<String>) -> Taken {
    Taken { warnings, ..Taken::default() }
}
