//! Names: which are free, and changing one everywhere.

use crate::references::identifiers;
use crate::{Document, Field, Format, Object, ObjectId, Reference, Rejected, clipped, reject};

/// The engine cuts longer ones short in places, and then does not find them.
const LONGEST_NAME: usize = 100;

#[derive(Debug, Default)]
pub struct Renamed {
    /// How many other values followed.
    pub references: usize,
    pub warnings: Vec<String>,
}

impl Document {
    /// The object that a reference to `name` could be taken for, if `id` had that name.
    pub fn rival(&self, id: ObjectId, name: &str) -> Option<Object<'_>> {
        let known = self.object(id).object_type().filter(|known| !known.allows_namesakes())?;
        // Lists that begin with "valid" are used together with a type.
        let lists = || known.lists.iter().filter(|list| !list.starts_with("valid"));
        self.named(name).filter(|other| other.id != id).find(|other| {
            let shares_a_list =
                |other: &crate::ObjectType| lists().any(|list| other.lists.contains(list));
            other.is(&known.name) || other.object_type().is_some_and(shares_a_list)
        })
    }

    /// `wanted`, or else it with the next free number at its end.
    pub fn free_name(&self, id: ObjectId, wanted: &str) -> String {
        let numbered = wanted
            .rsplit_once(' ')
            .and_then(|(stem, last)| Some((stem, last.parse::<u32>().ok()?)));
        let (stem, last) = numbered.unwrap_or((wanted, 0));
        let name = |step: u64| {
            if step == 0 { wanted.into() } else { format!("{stem} {}", u64::from(last) + step) }
        };
        let is_free = |step| self.rival(id, &name(step)).is_none();
        // Numbers are mostly taken in a row, so the row's end is found by halving.
        let (mut taken, mut free) = (0, 0);
        while !is_free(free) {
            (taken, free) = (free, free * 2 + 1);
        }
        while free > taken + 1 {
            let middle = (taken + free) / 2;
            *if is_free(middle) { &mut free } else { &mut taken } = middle;
        }
        name(free)
    }

    /// Its type's words, and a number.
    pub(super) fn make_up_a_name(&mut self, id: ObjectId) -> String {
        let kind = self.object(id).record().kind as usize;
        let stem = self.kinds[kind].name.trim_start_matches("OS:").replace(':', " ");
        // Going on from the last one saves a search for each of a loop's many nodes.
        let last = self.kinds[kind].last_number;
        let next = if self.rival(id, &format!("{stem} {last}")).is_some() { last + 1 } else { 1 };
        let name = self.free_name(id, &format!("{stem} {next}"));
        self.kinds[kind].last_number = name[stem.len() + 1..].parse().unwrap_or(0);
        name
    }

    pub(super) fn check_name(&self, id: ObjectId, name: &str) -> Result<(), Rejected> {
        // An OSM's names end up in IDF text too, where these cannot be escaped.
        if name.contains([',', ';', '!']) && self.format() != Format::EpJson
            || name.contains(char::is_control)
        {
            reject!(
                "The name {:?} has a comma, semicolon, ! or line break, which EnergyPlus cannot read. Leave it out.",
                clipped(name, 200)
            );
        }
        if name.is_empty() || name.chars().count() > LONGEST_NAME {
            reject!(
                "A name has from 1 to {LONGEST_NAME} characters, and {:?} does not.",
                clipped(name, 200)
            );
        }
        match self.rival(id, name) {
            Some(rival) => reject!("{rival} already exists. Choose another name."),
            None => Ok(()),
        }
    }

    /// Changes an object's name, and every value that names it.
    pub fn rename(&mut self, id: ObjectId, new_name: &str) -> Result<Renamed, Rejected> {
        let (object, new_name) = (self.object(id), new_name.trim());
        let Some(name_at) = object.object_type().and_then(|known| known.name_at) else {
            reject!("{object} has no name to change. update_object sets its fields.");
        };
        self.check_name(id, new_name)?;
        let old_name = object.name().map(String::from).unwrap_or_default();
        // Some objects bear the name of the one that they point at, and are pointed at in turn.
        let (mut renamed, mut following) = (vec![id], Vec::new());
        let mut next = 0;
        while let Some(&target) = renamed.get(next) {
            for reference in self.referrers(target) {
                let from = self.object(reference.from);
                if from.object_type().is_some_and(|known| known.name_at == Some(reference.position))
                    && !renamed.contains(&from.id)
                {
                    renamed.push(from.id);
                }
                following.push(reference);
            }
            next += 1;
        }
        // The schema's lists have gaps. A link that fits nothing, to the only object of this name, means it.
        let fits_nothing = |mention: &Reference| {
            let from = self.object(mention.from);
            from.field_at(mention.position).is_some_and(|field| !field.refers_to.is_empty())
                && from.target_at(mention.position).is_none()
        };
        if self.format() != Format::Osm && self.named(&old_name).count() == 1 {
            following.extend(self.mentions(&old_name).into_iter().filter(fits_nothing));
        }
        following.sort();
        let mut report = Renamed::default();
        for mention in self
            .mentions(&old_name)
            .into_iter()
            .filter(|mention| following.binary_search(mention).is_err())
        {
            let from = self.object(mention.from);
            let could_be_any = from
                .field_at(mention.position)
                .and_then(|field| field.loose.as_ref())
                .is_some_and(|link| link.families.is_empty());
            if could_be_any
                && from.target_at(mention.position).is_none()
                && report.warnings.len() < 5
            {
                report.warnings.push(format!("{from} still names {old_name:?}, because it could mean something else of that name. Check it."));
            }
        }
        for Reference { from, position } in following.iter().copied() {
            let value = self.follower(self.object(from), position, &old_name, new_name)?;
            self.set_at(from, position, &value)?;
            report.references += 1;
        }
        self.set_at(id, name_at, new_name)?;
        self.check_none_is_captured(&following, &renamed)?;
        Ok(report)
    }

    /// A value that points at an object, once that has its new name.
    fn follower(
        &self,
        from: Object,
        position: usize,
        old_name: &str,
        new_name: &str,
    ) -> Result<String, Rejected> {
        let mut value = from.value(position).into_owned();
        if !from.field_at(position).is_some_and(Field::is_code) {
            return Ok(if value.eq_ignore_ascii_case(old_name) { new_name.into() } else { value });
        }
        let words: Vec<_> = identifiers(&value)
            .filter(|word| value[word.clone()].eq_ignore_ascii_case(old_name))
            .collect();
        let is_a_word = new_name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !new_name.starts_with(|c: char| c.is_ascii_digit());
        if !words.is_empty() && !is_a_word {
            reject!(
                "{from} uses {old_name:?} in its code, so the new name must be one word of letters, digits and underscores."
            );
        }
        if identifiers(&value).any(|word| value[word].eq_ignore_ascii_case(new_name))
            && !old_name.eq_ignore_ascii_case(new_name)
        {
            reject!("{from} has the word {new_name:?} in its code already. Choose another name.");
        }
        words.into_iter().rev().for_each(|word| value.replace_range(word, new_name));
        Ok(value)
    }

    /// A field that admits several lists could now be read as pointing at a namesake.
    fn check_none_is_captured(
        &self,
        references: &[Reference],
        renamed: &[ObjectId],
    ) -> Result<(), Rejected> {
        for reference in references {
            let from = self.object(reference.from);
            if let Some(other) =
                from.target_at(reference.position).filter(|now| !renamed.contains(&now.id))
            {
                reject!(
                    "{other} already exists, and {from} would be taken to mean it. Choose another name."
                );
            }
        }
        Ok(())
    }
}
