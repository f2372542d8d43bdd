//! Sets of types and fields, for the tables that say what objects mean.

use bem_document::{Document, Object};

/// Names with spaces between them. A `*` stands for any text. Types go without their `OS:`, so that
/// one table serves all formats.
#[derive(Clone, Copy)]
pub struct Patterns(pub &'static str);

impl Patterns {
    pub fn matches(self, text: &str) -> bool {
        // Long sets are asked about every object, so only the names that begin right are read.
        let (all, text) = (self.0.as_bytes(), text.as_bytes());
        memchr::memchr2_iter(*text.first().unwrap_or(&b'*'), b'*', all).any(|at| {
            (at == 0 || all[at - 1].is_ascii_whitespace()) && first_fits(&all[at..], text)
        })
    }

    pub fn has(self, object: Object) -> bool {
        self.matches(bare_type(object))
    }

    /// Whether the key of the field at this position is in the set.
    pub fn has_field(self, object: Object, position: usize) -> bool {
        object.field_at(position).is_some_and(|field| self.matches(&field.key))
    }

    /// The model's objects of these types, type by type.
    pub fn objects(self, model: &Document) -> impl Iterator<Item = Object<'_>> {
        let types = model.types().filter(move |(name, _)| self.matches(bare(name)));
        types.flat_map(|(name, _)| model.of_type(name))
    }
}

fn first_fits(patterns: &[u8], text: &[u8]) -> bool {
    let is_plain = |byte: &u8| *byte != b'*' && !byte.is_ascii_whitespace();
    let shared = patterns.iter().zip(text).take_while(|(own, its)| own == its && is_plain(own));
    let shared = shared.count();
    let (patterns, text) = (&patterns[shared..], &text[shared..]);
    let Some(patterns) = patterns.strip_prefix(b"*") else {
        return text.is_empty() && !patterns.first().is_some_and(is_plain);
    };
    match patterns.split(u8::is_ascii_whitespace).next().unwrap_or_default() {
        [middle @ .., b'*'] => memchr::memmem::find(text, middle).is_some(),
        end => text.ends_with(end),
    }
}

fn bare(type_name: &str) -> &str {
    type_name.strip_prefix("OS:").unwrap_or(type_name)
}

/// An object's type without `OS:`. Blank if the schema does not have it.
pub fn bare_type(object: Object<'_>) -> &str {
    object.object_type().map_or("", |known| bare(&known.name))
}

/// Whether a field, or else its default, is this word.
pub fn says(object: Object, field: &str, word: &str) -> bool {
    object.get_or_default(field).is_some_and(|value| value.eq_ignore_ascii_case(word))
}

/// Whether a position is in one of the object's repeating groups.
pub fn repeats(object: Object, position: usize) -> bool {
    object.object_type().is_some_and(|known| known.group_at(position).is_some())
}

#[cfg(test)]
mod tests {
    use super::Patterns;

    #[test]
    fn a_star_stands_for_any_text_and_nothing_else_does() {
        let set = Patterns("Zone Coil:*  *Path\nAir*Plenum *dx*");
        let members =
            ["Zone", "Coil:", "Coil:Gas", "Path", "SupplyPath", "AirReturnPlenum", "a_dx_b"];
        let others =
            ["", "Zon", "ZoneList", "one", "Zone Coil:", "Coil", "Paths", "AirPlenums", "*"];
        assert_eq!(members.map(|it| set.matches(it)), [true; 7]);
        assert_eq!(others.map(|it| set.matches(it)), [false; 9]);
        assert!(Patterns("*").matches(""));
    }
}
