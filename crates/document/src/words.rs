//! Names as people type them, and as messages repeat them.

use smallvec::SmallVec;

/// ` Did you mean a or b?`, or nothing if no name is close.
pub fn did_you_mean<S: AsRef<str>>(wrong: &str, names: impl IntoIterator<Item = S>) -> String {
    let wrong = clipped(wrong, 200).to_lowercase();
    let likeness = |name: &S| {
        let name = clipped(name.as_ref(), 200).to_lowercase();
        // Shared pairs of letters miss a swap in a short word, and a part of a long one.
        let slip =
            name.len().abs_diff(wrong.len()) <= 1 && strsim::osa_distance(&wrong, &name) <= 1;
        let part = wrong.len() > 2 && name.contains(&wrong);
        let pairs = strsim::sorensen_dice(&wrong, &name);
        pairs.max(if slip { 0.9 } else { 0.0 }).max(if part { 0.5 + pairs / 10.0 } else { 0.0 })
    };
    let scored = names.into_iter().map(|name| (likeness(&name), name));
    let mut close: Vec<_> = scored.filter(|(score, _)| *score >= 0.5).collect();
    close.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut close: Vec<_> =
        close.iter().take(3).map(|(_, name)| clipped(name.as_ref(), 200)).collect();
    close.dedup();
    if close.is_empty() { String::new() } else { format!(" Did you mean {}?", close.join(" or ")) }
}

/// Users' text as a message may repeat it: short, and with no control codes.
pub fn clipped(text: &str, characters: usize) -> String {
    let plain = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let cut = text.chars().nth(characters).map(|_| '…');
    plain.take(characters).chain(cut).collect()
}

/// Whether two spellings differ only in case and punctuation, as `Coil:Heating` and `coil_heating`.
pub fn same_letters(one: &str, other: &str) -> bool {
    letters(one).eq(letters(other))
}

pub(crate) fn letters(text: &str) -> impl Iterator<Item = u8> + Clone {
    text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}

/// A key for a look-up that ignores the case of ASCII letters. Most need no allocation.
pub(crate) fn lower_case(name: &[u8]) -> SmallVec<[u8; 64]> {
    let mut key = SmallVec::from_slice(name);
    key.make_ascii_lowercase();
    key
}
