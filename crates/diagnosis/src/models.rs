//! The two models of a run, and the way back from the engine's names to the user's.

use bem_building::patterns::{Patterns, bare_type};
use bem_document::{Document, Object, clipped};

#[derive(Clone, Copy, Default)]
pub struct Models<'a> {
    /// What the user edits: the OSM, or the IDF before its templates were expanded.
    pub own: Option<&'a Document>,
    /// What the engine ran.
    pub engine: Option<&'a Document>,
}

impl<'a> Models<'a> {
    /// The objects of this name: the user's, or else those that translation or expansion made.
    pub(crate) fn named(self, name: &str) -> Vec<Object<'a>> {
        let all = self.own.into_iter().chain(self.engine);
        all.map(|model| model.named(name).collect::<Vec<_>>())
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The engine writes names in upper case.
    pub(crate) fn spelling(self, name: &str) -> String {
        let known = self.named(name).first().and_then(|object| object.name());
        clipped(&known.unwrap_or(name.into()), 120)
    }

    pub(crate) fn is_own(self, object: Object) -> bool {
        self.own.is_some_and(|own| std::ptr::eq(own, object.document))
    }

    /// The user's object from which one of the engine's was made, if it kept its name.
    pub(crate) fn origin(self, object: Object) -> Option<Object<'a>> {
        let namesakes: Vec<_> = self.own?.named(&object.name()?).collect();
        let is_of_its_type = |it: &&Object| {
            bare_type(**it) == bare_type(object) || it.is("OS:ThermalZone") && object.is("Zone")
        };
        let only = Some(&namesakes).filter(|all| all.len() == 1).and_then(|all| all.first());
        namesakes.iter().find(is_of_its_type).or(only).copied()
    }

    pub(crate) fn own_of(self, types: &'static str) -> impl Iterator<Item = Object<'a>> {
        self.own.into_iter().flat_map(move |own| Patterns(types).objects(own))
    }
}

pub(crate) fn name_of(object: Object) -> String {
    object.name().unwrap_or_default().into()
}

/// The objects that point at this one.
pub(crate) fn users_of(object: Object<'_>) -> impl Iterator<Item = Object<'_>> {
    let model = object.document;
    model.referrers(object.id).into_iter().map(|reference| model.object(reference.from))
}
