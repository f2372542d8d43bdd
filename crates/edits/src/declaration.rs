//! What a tool states of itself, and how one is run.

use std::sync::OnceLock;

use bem_arguments::{Effect, Group, Signature};
use bem_document::{Document, Rejected, clipped, reject};
use bem_retrofit::Category;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::replies::merged;
use crate::{Result, Tables};

/// A line for the change log, and the reply.
pub type Changed = Result<(String, Value), Refusal>;

/// Why an edit was not made.
pub struct Refusal {
    pub cause: Rejected,
    /// More keys for the reply.
    pub details: Option<Box<Value>>,
}

impl<E: Into<Rejected>> From<E> for Refusal {
    fn from(cause: E) -> Self {
        Self { cause: cause.into(), details: None }
    }
}

/// Its fields are the arguments, and its doc comment is the description.
pub trait Edit: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const GROUP: Group;
    const EFFECT: Effect;

    /// It runs inside a transaction, so it may fail half way.
    fn apply(self, model: &mut Document, standards: Tables) -> Changed;
}

/// Declared as an [`Edit`] is.
pub trait Query: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const GROUP: Group;

    fn read(self, model: &Document) -> Result<Value>;
}

type Arguments = Map<String, Value>;

enum Work {
    Query(fn() -> Signature, fn(Arguments, &Document) -> Result<Value>),
    Edit(fn() -> Signature, fn(Arguments, &mut Document, Tables) -> Changed),
    Retrofit(&'static bem_retrofit::Entry),
}

/// A tool as the catalogue has it.
pub struct Entry {
    pub name: &'static str,
    pub group: Group,
    pub effect: Effect,
    signature: OnceLock<Signature>,
    work: Work,
}

impl Entry {
    pub(crate) fn edit<T: Edit>() -> Self {
        let work = Work::Edit(Signature::of::<T>, |given, model, standards| {
            bem_arguments::read::<T>(given)?.apply(model, standards)
        });
        Self::new(T::NAME, T::GROUP, T::EFFECT, work)
    }

    pub(crate) fn query<T: Query>() -> Self {
        let work = Work::Query(Signature::of::<T>, |given, model| {
            bem_arguments::read::<T>(given)?.read(model)
        });
        Self::new(T::NAME, T::GROUP, Effect::Reads, work)
    }

    pub(crate) fn retrofit(own: &'static bem_retrofit::Entry) -> Self {
        let effect =
            if own.category == Category::Cleanup { Effect::Destroys } else { Effect::Adds };
        Self::new(own.name, Group::Retrofits, effect, Work::Retrofit(own))
    }

    fn new(name: &'static str, group: Group, effect: Effect, work: Work) -> Self {
        Self { name, group, effect, signature: OnceLock::new(), work }
    }

    /// Most retrofits are no tools of their own, and are applied as measures.
    pub fn is_tool(&self) -> bool {
        !matches!(self.work, Work::Retrofit(own) if !own.is_tool)
    }

    /// Made anew, for a caller that keeps its own.
    pub fn describe(&self) -> Signature {
        match self.work {
            Work::Query(describe, _) | Work::Edit(describe, _) => describe(),
            Work::Retrofit(own) => own.signature().clone(),
        }
    }

    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| self.describe())
    }

    /// Checks the arguments and makes the edit, whole or not at all. Returns the tool's reply.
    pub fn apply(
        &self,
        model: &mut Document,
        given: Arguments,
        standards: Tables,
    ) -> Result<Value> {
        let arguments = bem_arguments::check(self.name, &self.signature().schema, given)?;
        model.transact(|model| {
            let (_, reply) = self.change(model, arguments, standards).map_err(|it| it.cause)?;
            bem_building::contents::follow_changes(model)?;
            Ok(reply)
        })
    }

    /// The edit alone, for a caller that has checked the arguments and opened a transaction.
    pub fn change(&self, model: &mut Document, arguments: Arguments, standards: Tables) -> Changed {
        match self.work {
            Work::Query(..) => reject!("{} only reads a model, and changes nothing.", self.name),
            Work::Edit(_, edit) => edit(arguments, model, standards),
            Work::Retrofit(own) => {
                let outcome = own.apply(model, arguments, standards)?;
                let summary = clipped(&format!("{}. {}", own.title, outcome.summary()), 300);
                // It has no folder, and leaves no file.
                let places = json!({ "measure_dir": own.name, "run_dir": "", "built_in": true });
                Ok((summary, merged(outcome.to_json(), places)))
            }
        }
    }

    /// A query's reply, for arguments that have been checked.
    pub fn read(&self, model: &Document, arguments: Arguments) -> Result<Value> {
        match self.work {
            Work::Query(_, query) => query(arguments, model),
            _ => reject!("{} changes a model, and is no query.", self.name),
        }
    }
}
