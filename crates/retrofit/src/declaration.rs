//! What a retrofit states of itself, and how one is run.

use std::sync::{Arc, OnceLock};

use bem_arguments::Signature;
use bem_document::{Document, Format, Object, Rejected, clipped, reject};
use bem_standards::Standards;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Limit, Outcome, Scope};

/// Its fields are the arguments, each with its unit in its name or its comment, and its range. Its
/// doc comment is the description, whose first sentence stands alone in lists.
pub trait Retrofit: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TITLE: &str;
    const CATEGORY: Category;
    /// What it acts on, to follow "the model has no".
    const SUBJECT: &str;
    /// The arguments by which a caller can narrow its scope.
    const LIMITS: &[Limit] = &[Limit::Zones, Limit::SpaceTypes];
    const NEEDS_OSM: bool = false;
    /// Whether it is a tool of its own too.
    const IS_TOOL: bool = false;

    /// Unless it records a change in the outcome, whatever it has edited is taken back.
    fn apply(self, work: &mut Work) -> Result<(), Rejected>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Envelope,
    Loads,
    Thermostat,
    Schedule,
    Hvac,
    Renewables,
    Cost,
    Cleanup,
}

impl Category {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Gives the tables of ASHRAE 90.1, which are loaded only if a retrofit asks.
pub type Tables<'a> = &'a dyn Fn() -> Result<Arc<Standards>, Rejected>;

/// One application of a retrofit.
pub struct Work<'a> {
    pub model: &'a mut Document,
    pub scope: Scope,
    pub outcome: Outcome,
    pub standards: Tables<'a>,
}

type Arguments = Map<String, Value>;

/// A retrofit as the catalogue has it.
pub struct Entry {
    pub name: &'static str,
    pub title: &'static str,
    pub category: Category,
    pub needs_osm: bool,
    pub is_tool: bool,
    subject: &'static str,
    limits: &'static [Limit],
    describe: fn() -> Signature,
    signature: OnceLock<Signature>,
    run: fn(Arguments, &mut Work) -> Result<(), Rejected>,
}

impl Entry {
    pub(crate) fn of<R: Retrofit>() -> Self {
        Self {
            name: R::NAME,
            title: R::TITLE,
            category: R::CATEGORY,
            needs_osm: R::NEEDS_OSM,
            is_tool: R::IS_TOOL,
            subject: R::SUBJECT,
            limits: R::LIMITS,
            describe: Signature::of::<R>,
            signature: OnceLock::new(),
            run: |arguments, work| bem_arguments::read::<R>(arguments)?.apply(work),
        }
    }

    /// Its own arguments, and then those of its scope.
    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let add = |own: Signature, limit: &Limit| own.with(limit.name(), limit.property());
            self.limits.iter().fold((self.describe)(), add)
        })
    }

    /// The first sentence of its description.
    pub fn summary(&self) -> String {
        let mut description = self.signature().description();
        description.truncate(description.find(". ").map_or(usize::MAX, |end| end + 1));
        description
    }

    /// The arguments in their types, unless one is unknown, missing or out of range.
    pub fn check(&self, arguments: Arguments) -> Result<Arguments, Rejected> {
        bem_arguments::check(self.name, &self.signature().schema, arguments)
    }

    /// One transaction: if it is refused, or applies to nothing, the model is as it was.
    pub fn apply(
        &self,
        model: &mut Document,
        arguments: Arguments,
        standards: Tables,
    ) -> Result<Outcome, Rejected> {
        let mut arguments = self.check(arguments)?;
        if self.needs_osm && model.format() != Format::Osm {
            reject!(
                "{} works on an OSM, and the model is an {}. Load an OSM, or make the change with \
                 update_objects.",
                self.name,
                model.format()
            );
        }
        let scope = Scope::new(model, &arguments)?;
        let outcome = Outcome::new(self.spelt(&arguments));
        arguments.retain(|name, _| !self.limits.iter().any(|limit| limit.name() == name));
        // An error holds the result of a run that is to leave no trace.
        let kept = model.transact(|model| {
            let mut work = Work { model, scope, outcome, standards };
            (self.run)(arguments, &mut work).map_err(Err)?;
            let Work { model, scope, mut outcome, .. } = work;
            if !outcome.is_applied() {
                outcome.explain_nothing(self.subject, scope.is_whole());
                return Err(Ok(Box::new(outcome)));
            }
            drop_empty_components(model);
            bem_building::contents::follow_changes(model).map_err(Err)?;
            Ok(outcome)
        });
        kept.or_else(|taken_back| taken_back.map(|outcome| *outcome))
    }

    /// As text, with the defaults of those that are left out.
    fn spelt(&self, given: &Arguments) -> Arguments {
        let spelt = |(name, property): (&String, &Value)| {
            let value = given.get(name).or(property.get("default"))?;
            let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
            Some((name.clone(), clipped(&text, 300).into()))
        };
        self.signature().arguments().filter_map(spelt).collect()
    }
}

/// The SDK complains of the record of a library's component once all its objects are gone.
fn drop_empty_components(model: &mut Document) {
    let empty = model.of_type("OS:ComponentData").filter(|it| it.group_starts().len() == 0);
    for id in empty.map(|it| it.id).collect::<Vec<_>>() {
        model.remove(id);
    }
}

/// An object's name, or else what tells it from others.
pub(crate) fn name_of(object: Object) -> String {
    object.name().map_or_else(|| object.to_string(), |name| clipped(&name, 100))
}
