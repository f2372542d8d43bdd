//! Reads an Input Data Dictionary: a type's name, then `A1, \field Name` lines with `\` notes.

use super::{Field, FieldKind, ObjectType};

#[derive(Default)]
struct Draft {
    object_type: ObjectType,
    group_size: usize,
    group_start: Option<usize>,
}

pub(super) fn object_types(idd: &str) -> Vec<ObjectType> {
    let mut drafts: Vec<Draft> = Vec::new();
    let mut within_object = false;
    for line in idd.lines().map(str::trim).filter(|line| !line.starts_with('!')) {
        let (declarations, note) = line.split_once('\\').unwrap_or((line, ""));
        for declaration in declarations.trim().split_inclusive([',', ';']) {
            let name = declaration.trim_end_matches([',', ';']).trim();
            match drafts.last_mut().filter(|_| within_object) {
                Some(draft) => {
                    let kind =
                        if name.starts_with('N') { FieldKind::Number } else { FieldKind::Text };
                    draft.object_type.fields.push(Field { kind, ..Field::default() });
                }
                None => {
                    let object_type = ObjectType { name: name.into(), ..ObjectType::default() };
                    drafts.push(Draft { object_type, ..Draft::default() });
                }
            }
            within_object = !declaration.ends_with(';');
        }
        if let Some(draft) = drafts.last_mut() {
            draft.note(note);
        }
    }
    drafts.into_iter().map(Draft::finish).collect()
}

impl Draft {
    fn note(&mut self, note: &str) {
        let (word, rest) = note.split_once([' ', ':']).unwrap_or((note, ""));
        let last = self.object_type.fields.len().checked_sub(1);
        match (word, self.object_type.fields.last_mut()) {
            ("extensible", _) => {
                let size = rest.split_whitespace().next().and_then(|size| size.parse().ok());
                self.group_size = size.unwrap_or(0);
            }
            ("begin-extensible", _) => self.group_start = self.group_start.or(last),
            ("field", Some(field)) => {
                field.label = rest.trim().into();
                let words = rest
                    .split(|c: char| !c.is_ascii_alphanumeric())
                    .filter(|word| !word.is_empty());
                field.key = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
            }
            ("key", Some(field)) => field.choices.push(rest.trim().into()),
            ("autosizable", Some(field)) => field.choices.push("Autosize".into()),
            ("autocalculatable", Some(field)) => field.choices.push("Autocalculate".into()),
            _ => {}
        }
    }

    fn finish(mut self) -> ObjectType {
        if let Some(start) = self.group_start {
            self.object_type.group = self.object_type.fields.split_off(start);
            self.object_type.group.truncate(self.group_size);
        }
        self.object_type
    }
}
