//! Finds a model's objects in a message. The engine has hundreds of ways to word one.

use bem_building::patterns::{Patterns, bare_type};
use bem_document::{Object, same_letters};

use crate::Models;

/// The engine's own limit.
const MAX_NAME_BYTES: usize = 100;
const MAX_FOUND: usize = 12;

/// In the order of the message. A name counts if it is in upper case or is quoted.
pub fn objects_in<'a>(models: Models<'a>, message: &str) -> Vec<Object<'a>> {
    let (mut found, mut taken, upper) = (Vec::new(), 0, message.to_ascii_uppercase());
    let gaps = message.char_indices().filter(|(_, c)| !c.is_alphanumeric());
    let starts = [0].into_iter().chain(gaps.clone().map(|(at, c)| at + c.len_utf8()));
    let ends: Vec<_> = gaps.map(|(at, _)| at).chain([message.len()]).collect();
    for start in starts {
        if start < taken || found.len() == MAX_FOUND {
            continue;
        }
        let reach = |limit| ends.partition_point(|end| *end <= limit);
        let longest =
            ends[reach(start)..reach(start + MAX_NAME_BYTES)].iter().rev().find_map(|&end| {
                let (before, name, after) =
                    (&message[..start], &message[start..end], &message[end..]);
                let is_quoted =
                    before.ends_with(['"', '\'', '[']) && after.starts_with(['"', '\'', ']']);
                let is_upper = name.len() > 1
                    && name.contains(char::is_alphabetic)
                    && !name.contains(|c: char| c.is_ascii_lowercase());
                // What stands before an equals sign or in a path's first brackets is a type.
                let is_label = after.starts_with('=') || before.ends_with("<root>[");
                let namesakes =
                    ((is_quoted || is_upper) && !is_label).then(|| models.named(name))?;
                let is_mentioned =
                    |it: &&Object| upper.contains(&bare_type(**it).to_ascii_uppercase());
                let meant =
                    namesakes.iter().filter(is_mentioned).max_by_key(|it| bare_type(**it).len());
                // A period is mostly named only to say when something happened.
                let unmentioned =
                    namesakes.first().filter(|it| !Patterns("SizingPeriod:* RunPeriod").has(**it));
                Some((end, *meant.or(unmentioned)?))
            });
        if let Some((end, object)) = longest {
            found.push(object);
            taken = end;
        }
    }
    found
}

/// Whether the text stands in the message as whole words, in any letter case.
pub fn has_words(message: &str, text: &str) -> bool {
    let (message, text) = (message.to_ascii_uppercase(), text.to_ascii_uppercase());
    message.match_indices(&text).any(|(at, _)| {
        !message[..at].ends_with(char::is_alphanumeric)
            && !message[at + text.len()..].starts_with(char::is_alphanumeric)
    })
}

/// The one name that differs from this one by a letter, or only in spaces and punctuation. Two
/// letters already turn East into West.
pub fn meant<S: AsRef<str>>(wrong: &str, names: impl IntoIterator<Item = S>) -> Option<S> {
    let wrong = wrong.to_lowercase();
    only(&wrong, names, |name| {
        same_letters(&wrong, name)
            || name.len().abs_diff(wrong.len()) <= 1 && strsim::osa_distance(&wrong, name) == 1
    })
}

/// The only other name that is near this one. `is_near` gets names in lower case.
pub fn only<S: AsRef<str>>(
    wrong: &str,
    names: impl IntoIterator<Item = S>,
    is_near: impl Fn(&str) -> bool,
) -> Option<S> {
    // Zone 3 is another zone than Zone 2, and Coil B another coil than Coil A.
    let marks = |text: &str| -> String {
        let letters = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() == 1);
        text.matches(char::is_numeric).chain(letters).collect()
    };
    let wrong = wrong.to_lowercase();
    let mut near = names.into_iter().filter(|name| {
        let name = name.as_ref().to_lowercase();
        name.len() <= MAX_NAME_BYTES
            && name != wrong
            && is_near(&name)
            && marks(&name) == marks(&wrong)
    });
    let first = near.next()?;
    near.all(|other| other.as_ref().eq_ignore_ascii_case(first.as_ref())).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::{has_words, meant};

    #[test]
    fn a_slip_is_mended_only_where_one_name_is_meant() {
        assert_eq!(meant("ofice hours", ["Office Hours", "Always On"]), Some("Office Hours"));
        assert_eq!(meant("Zone 3", ["Zone 2", "Zone 1"]), None);
        assert_eq!(meant("Zone 3", ["Zone 2"]), None);
        assert_eq!(meant("Coil B", ["Coil A"]), None);
        assert_eq!(meant("East Wall Construction", ["West Wall Construction"]), None);
        assert_eq!(meant("Pane", ["Pine", "Lane"]), None);
        assert_eq!(meant("Office_Hours", ["Office - Hours"]), Some("Office - Hours"));
        assert_eq!(meant("Night", ["Office Hours"]), None);
        assert!(has_words("invalid Name=\"SHEL\".", "Shel") && !has_words("Name=SHELL", "Shel"));
    }
}
