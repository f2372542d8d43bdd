//! Finds a model's objects in a message. The engine has hundreds of ways to word one.

use bem_building::patterns::{Patterns, bare_type};
use bem_document::Object;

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

/// The one name that is a slip away from this one, and nearer than any other.
pub fn meant<S: AsRef<str>>(wrong: &str, names: impl IntoIterator<Item = S>) -> Option<S> {
    let wrong = wrong.to_lowercase();
    let most = (wrong.len() / 3).clamp(1, 3);
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    let scored = names.into_iter().filter_map(|name| {
        let lower = name.as_ref().to_lowercase();
        // Zone 3 is another zone than Zone 2, not a slip for it.
        let is_near = lower.len().abs_diff(wrong.len()) <= most
            && lower.len() <= MAX_NAME_BYTES
            && digits(&lower) == digits(&wrong);
        let distance = is_near.then(|| strsim::osa_distance(&wrong, &lower))?;
        (1..=most).contains(&distance).then_some((distance, lower, name))
    });
    let mut near: Vec<_> = scored.collect();
    near.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    near.dedup_by(|a, b| a.1 == b.1);
    let is_alone = near.get(1).is_none_or(|next| next.0 > near[0].0);
    near.into_iter().next().filter(|_| is_alone).map(|(.., name)| name)
}

#[cfg(test)]
mod tests {
    use super::{has_words, meant};

    #[test]
    fn a_slip_is_mended_only_where_one_name_is_meant() {
        assert_eq!(meant("ofice hours", ["Office Hours", "Always On"]), Some("Office Hours"));
        assert_eq!(meant("Zone 3", ["Zone 2", "Zone 1"]), None);
        assert_eq!(meant("Zone 3", ["Zone 2"]), None);
        assert_eq!(meant("Coil C", ["Coil A", "Coil B"]), None);
        assert_eq!(meant("Night", ["Office Hours"]), None);
        assert!(has_words("invalid Name=\"SHEL\".", "Shel") && !has_words("Name=SHELL", "Shel"));
    }
}
