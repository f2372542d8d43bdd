//! Sets what a code makes depend on size, once a sizing run has found the sizes.
//!
//! Call [`follow_climate`], run a copy that [`Sizes::ask_for`] has prepared, and then [`apply`].
//!
//! ```text
//! packaged   DX coils, furnaces and VRF units
//! air        fans; the energy recovery and fan-powered boxes of baseline systems
//! prescribed the controls that a prescriptive system's size calls for
//! plants     boilers, chillers and towers; the staging and pumps of plants that we built
//! survey     what a model has, and where it stands
//! sizes      the engine's results
//! ```

mod air;
mod packaged;
mod plants;
mod prescribed;
mod sizes;
mod survey;

use std::collections::BTreeMap;

use bem_building::patterns::bare_type;
use bem_document::{Document, ObjectId, Rejected, rounded};
use bem_standards::{Code, Rating, Standards, Template};
use serde::Serialize;

pub use self::sizes::Sizes;
use self::survey::Survey;
use crate::baseline::economizer;
use crate::equipment::marks::{BASELINE_SYSTEM, DESIGNED_TO};
use crate::topology::Builder;

/// One value of one piece of equipment. It is listed even if it had that value already.
#[derive(Debug, Serialize)]
pub struct Setting {
    pub name: String,
    pub object_type: String,
    pub property: &'static str,
    /// With its unit.
    pub size: String,
    /// `None` if the engine sized it.
    pub old: Option<f64>,
    pub new: f64,
    pub basis: String,
}

#[derive(Debug, Default)]
pub struct Applied {
    pub settings: Vec<Setting>,
    /// The names of what was left as it is, by type and reason.
    pub skipped: BTreeMap<(String, &'static str), Vec<String>>,
    /// Changes to what a system is made of.
    pub notes: Vec<String>,
}

struct Work<'a, 'm> {
    b: &'a mut Builder<'m>,
    code: Code<'a>,
    sizes: &'a Sizes,
    done: Applied,
}

const UNSIZED: &str = "the sizing run gave it no size";

/// Appendix G's for a model that has one of its systems, or else the edition that its systems were
/// designed to, or else the current minimums.
pub fn usual_template(model: &Document) -> Template {
    let first = |mark: &str| {
        model.of_type("OS:AdditionalProperties").find_map(|it| {
            Some(it.value(it.group_starts().find(|at| it.value(*at) == mark)? + 2).to_string())
        })
    };
    match first(BASELINE_SYSTEM) {
        Some(_) => Template::APPENDIX_G,
        None => first(DESIGNED_TO)
            .and_then(|year| Template::parse(&year).ok())
            .unwrap_or(Template::CURRENT),
    }
}

/// Whether a model has anything that [`apply`] would look at.
pub fn has_equipment(model: &Document) -> bool {
    ["OS:Coil:", "OS:Fan:", "OS:PlantLoop"].iter().any(|family| model.has_family(family))
}

/// Brings the economizers and towers that we designed to the model's present climate. Returns notes.
pub fn follow_climate(b: &mut Builder, standards: &Standards) -> Result<Vec<String>, Rejected> {
    let economizers = economizer::follow_climate(b, standards.code(Template::APPENDIX_G))?;
    let counts = [("Economizers", economizers), ("Cooling towers", plants::redesign_towers(b)?)];
    let changed = counts.into_iter().filter(|(_, count)| *count > 0);
    Ok(changed
        .map(|(what, count)| format!("{what} set anew for the model's climate: {count}."))
        .collect())
}

/// Gives all equipment on loops and in zones the code's minimum, even where it was better.
pub fn apply(
    b: &mut Builder,
    code: Code,
    sizes: &Sizes,
    sets_fans: bool,
) -> Result<Applied, Rejected> {
    let survey = Survey::of(b.model);
    let mut work = Work { b, code, sizes, done: Applied::default() };
    survey.plants.iter().try_for_each(|plant| work.plant(plant))?;
    survey.outdoor_units.iter().try_for_each(|unit| work.vrf(*unit))?;
    for unit in &survey.units {
        work.coils(unit)?;
        let recovery = work.baseline_parts(unit)?;
        let recovery = work.prescribed_parts(unit, recovery)?;
        if sets_fans {
            work.fans(unit, recovery)?;
        }
    }
    let mut outdated =
        survey.units.iter().filter(|it| it.air.as_ref().is_some_and(|air| air.is_outdated));
    if let Some(first) = outdated.next() {
        work.done.notes.push(format!(
            "The supply air of {} is no longer 11.1 K below its zones' cooling setpoint, as G3.1.2.8 has it. add_baseline_system designs it anew.",
            work.b.name(first.id)
        ));
    }
    Ok(work.done)
}

impl Work<'_, '_> {
    /// Appendix G lists only the equipment of its own systems. Other kinds get the edition's minimum.
    fn rating(&self, find: impl Fn(Code) -> Result<Rating, Rejected>) -> Option<Rating> {
        let for_designs = self.code.standards.code(self.code.template.for_designs());
        find(self.code).or_else(|_| find(for_designs)).ok()
    }

    fn size(&self, id: ObjectId, field: &str, ending: &str) -> Option<f64> {
        self.sizes.of(self.b.object(id), field, ending)
    }

    fn skip(&mut self, id: ObjectId, reason: &'static str) {
        let key = (bare_type(self.b.object(id)).to_owned(), reason);
        self.done.skipped.entry(key).or_default().push(self.b.name(id));
    }

    fn record(
        &mut self,
        id: ObjectId,
        property: &'static str,
        size: String,
        (old, new): (Option<f64>, f64),
        basis: String,
    ) {
        let (name, object_type) = (self.b.name(id), bare_type(self.b.object(id)).into());
        let (old, new) = (old.map(|old| rounded(old, 4)), rounded(new, 4));
        self.done.settings.push(Setting { name, object_type, property, size, old, new, basis });
    }

    /// Sets a field to the rating for this capacity. Returns whether there was one.
    fn rate(
        &mut self,
        (id, field): (ObjectId, &'static str),
        capacity_w: Option<f64>,
        find: impl Fn(Code, f64) -> Result<Rating, Rejected>,
    ) -> Result<bool, Rejected> {
        let Some(capacity_w) = capacity_w else {
            self.skip(id, UNSIZED);
            return Ok(false);
        };
        let Some(rating) = self.rating(|code| find(code, capacity_w)) else {
            self.skip(id, "this edition has no minimum for it");
            return Ok(false);
        };
        let old = self.b.object(id).number(field);
        self.b.set(id, &[(field, rating.value.into())])?;
        self.record(id, field, kilowatts(capacity_w), (old, rating.value), basis(&rating));
        Ok(true)
    }
}

fn kilowatts(watts: f64) -> String {
    format!("{:.1} kW", watts / 1000.0)
}

fn basis(rating: &Rating) -> String {
    format!("{}, {}", rating.stated, rating.source)
}
