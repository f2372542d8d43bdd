//! What points at what. An OSM points by handle, and the other formats by name.

use std::cmp::Reverse;
use std::ops::Range;

use crate::document::begins_with;
use crate::{Document, Field, Format, LooseLink, Object, ObjectId};

/// A value that points at an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub from: ObjectId,
    pub position: usize,
}

impl Document {
    fn candidates<'a>(&'a self, ids: &'a [ObjectId]) -> impl Iterator<Item = Object<'a>> {
        ids.iter().filter_map(|id| self.get(*id))
    }

    /// The objects of any type that have this name, whatever its letter case.
    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = Object<'a>> {
        self.candidates(self.index().names.candidates(name))
            .filter(move |object| object.name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
    }

    /// The object with this [`Object::handle`].
    pub fn by_handle(&self, handle: &str) -> Option<Object<'_>> {
        if self.format() != Format::Osm {
            return self.get(ObjectId(handle.strip_prefix('#')?.parse().ok()?));
        }
        let mut found = self.candidates(self.index().names.candidates(handle));
        found.find(|object| object.holds(0, handle))
    }

    /// Every link that holds this text, or has it as a word of its code, whatever it means there.
    pub fn mentions(&self, text: &str) -> Vec<Reference> {
        let mut found = Vec::new();
        for object in self.candidates(self.index().mentions.candidates(text)) {
            let holds = |position: &usize| match object.field_at(*position) {
                Some(field) if field.is_code() => {
                    let line = object.value(*position);
                    identifiers(&line).any(|word| line[word].eq_ignore_ascii_case(text))
                }
                Some(field) => field.is_link() && object.holds(*position, text),
                None => false,
            };
            let positions = (0..object.value_count()).filter(holds);
            found.extend(positions.map(|position| Reference { from: object.id, position }));
        }
        found
    }

    /// Every value that points at this object, in the order of the file.
    pub fn referrers(&self, id: ObjectId) -> Vec<Reference> {
        let target = self.object(id);
        let handle = (self.format() == Format::Osm).then(|| target.handle());
        let mut found = Vec::new();
        for text in handle.into_iter().chain(target.name()) {
            let means_it = |mention: &Reference| {
                let meant = self.object(mention.from).resolve(mention.position, &text);
                meant.is_some_and(|meant| meant.id == id)
            };
            found.extend(self.mentions(&text).into_iter().filter(means_it));
        }
        found.sort();
        found
    }

    /// The objects whose names a field may hold, for each of its lists.
    pub fn members_of<'a>(&'a self, list: &'a str) -> impl Iterator<Item = Object<'a>> {
        let types = self.types().filter_map(|(name, _)| self.schema().get(name));
        let listed =
            types.filter(move |known| known.lists.iter().any(|own| own.eq_ignore_ascii_case(list)));
        listed.flat_map(|known| self.of_type(&known.name))
    }
}

impl<'a> Object<'a> {
    /// The object that a field points at.
    pub fn target(self, field: &str) -> Option<Object<'a>> {
        self.target_at(self.position(field)?)
    }

    pub fn target_at(self, position: usize) -> Option<Object<'a>> {
        self.field_at(position).filter(|field| !field.is_code())?;
        self.resolve(position, &self.value(position))
    }

    /// Every object that it points at, with the position that does.
    pub fn targets(self) -> Vec<(usize, Object<'a>)> {
        let mut found = Vec::new();
        for position in 0..self.value_count() {
            if self.field_at(position).is_some_and(Field::is_code) {
                let line = self.value(position);
                let words =
                    identifiers(&line).filter_map(|word| self.resolve(position, &line[word]));
                found.extend(words.map(|target| (position, target)));
            } else {
                found.extend(self.target_at(position).map(|target| (position, target)));
            }
        }
        found
    }

    /// The objects of one type that point at it through a field, each once.
    pub fn pointed_at_by(self, type_name: &str, field: &str) -> Vec<Object<'a>> {
        let document = self.document;
        let through = |reference: &Reference| {
            let from = document.object(reference.from);
            from.is(type_name)
                && from.field_at(reference.position).is_some_and(|own| own.key == field)
        };
        let mut ids: Vec<_> =
            document.referrers(self.id).into_iter().filter(through).map(|r| r.from).collect();
        ids.dedup();
        ids.into_iter().map(|id| document.object(id)).collect()
    }

    /// What `text` would mean at one of its positions.
    pub(crate) fn resolve(self, position: usize, text: &str) -> Option<Object<'a>> {
        let field = self.field_at(position).filter(|field| field.is_link() && !text.is_empty())?;
        let document = self.document;
        if document.format() == Format::Osm && (text.starts_with('{') || field.loose.is_none()) {
            return document.by_handle(text);
        }
        // A name that is itself a link, as a material's extra properties have, means the other object.
        let is_own_name = self.object_type()?.name_at == Some(position);
        let others = || document.named(text).filter(|other| !is_own_name || other.id != self.id);
        if field.follows_its_type {
            let stated = self.value(position.checked_sub(1)?);
            if let Some(typed) = others().find(|other| other.is(&stated)) {
                return Some(typed);
            }
        }
        match &field.loose {
            Some(link) => self.likeliest(position, link, others()),
            None => {
                others().find(|other| other.object_type().is_some_and(|known| field.admits(known)))
            }
        }
    }

    /// The key of an output or an actuator can name anything, and the words beside it, such as
    /// `People Occupant Count`, say which of several namesakes it is. `None` if they do not.
    fn likeliest(
        self,
        position: usize,
        link: &LooseLink,
        namesakes: impl Iterator<Item = Object<'a>>,
    ) -> Option<Object<'a>> {
        let borrows_name = |other: Object| {
            let known = other.object_type();
            known.and_then(|known| known.field_at(known.name_at?)).is_some_and(Field::is_link)
        };
        // Each tariff has names of its own.
        let is_in_reach = |other: &Object| match (self.get("tariff_name"), other.get("tariff_name"))
        {
            (Some(own), Some(theirs)) => own.eq_ignore_ascii_case(&theirs),
            _ => true,
        };
        let fits = |other: &Object| {
            link.admits(&other.type_name()) && !borrows_name(*other) && is_in_reach(other)
        };
        let mut namesakes: Vec<_> = namesakes.filter(fits).collect();
        if !link.families.is_empty() || namesakes.is_empty() {
            return namesakes.first().copied();
        }
        let beside = self.value(position + 1).to_ascii_lowercase();
        // Comfort is reported under the names of zones, but for each People object.
        let beside = beside.replace("zone thermal comfort", "people");
        if beside.starts_with("system node") {
            return namesakes.into_iter().find(|other| other.type_name().ends_with(":Node"));
        }
        let beside = type_words(&beside);
        let score = |other: &Object| {
            let own = type_words(&other.type_name());
            let shared = own.iter().filter(|word| beside.contains(word)).count();
            Reverse((beside.first().is_some_and(|first| own.contains(first)), shared))
        };
        namesakes.sort_by_key(score);
        match namesakes[..] {
            [best, next, ..] if score(&best) == score(&next) => None,
            _ => namesakes.first().copied(),
        }
    }
}

/// `ZoneHVAC:IdealLoads` gives zone, hvac, ideal and loads.
fn type_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced.split([' ', ':']).filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
}

/// Where a line of the engine's small languages has words that could be names. Those that begin
/// with `@` are its own functions.
pub(crate) fn identifiers(line: &str) -> impl Iterator<Item = Range<usize>> {
    let is_gap = |c: char| c.is_whitespace() || "+-*/^=<>|&(),".contains(c);
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + line[at..].find(|c| !is_gap(c))?;
        let rest = &line[start..];
        // An OSM's programs hold handles, whose dashes are no minus signs.
        let handle = rest.starts_with('{').then(|| Some(rest.get(..38)?.find('}')? + 1)).flatten();
        at = start + handle.or_else(|| rest.find(is_gap)).unwrap_or(rest.len());
        Some(start..at)
    })
}

impl LooseLink {
    pub(crate) fn admits(&self, type_name: &str) -> bool {
        let type_name = type_name.strip_prefix("OS:").unwrap_or(type_name);
        let has = |family: &String| match family.strip_suffix('*') {
            Some(prefix) => begins_with(type_name, prefix),
            None => type_name == family,
        };
        self.families.is_empty() || self.families.iter().any(has)
    }
}
