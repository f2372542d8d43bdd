//! Numbers, with either decimal mark and with or without thousands. A negative one may be
//! written as accountants do: `(120)`, or `120-`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MISSING: [&str; 13] = [
    "",
    "nan",
    "na",
    "n/a",
    "#n/a",
    "n.a.",
    "null",
    "none",
    "-",
    "--",
    "—",
    "no data",
    "not available",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decimal {
    Point,
    Comma,
}

/// What a number says of its file's decimal mark.
#[derive(PartialEq)]
pub enum Evidence {
    For(Decimal),
    /// Such as 1,234: that mark could be either.
    Doubtful(Decimal),
    None,
}

/// Whether the cell says that there is no reading.
pub fn is_missing(cell: &[u8]) -> bool {
    !cell.first().is_some_and(u8::is_ascii_digit)
        && MISSING.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(cell))
}

/// The number, and whatever follows its last digit, such as a unit.
pub fn split(cell: &[u8]) -> (&[u8], &[u8]) {
    let cell = match cell {
        [b'(', .., b')'] => cell[..cell.len() - 1].trim_ascii_end(),
        [b'(', ..] if !cell.contains(&b')') => return (&[], cell),
        _ => cell,
    };
    let digits = cell.strip_suffix(b"m3").or_else(|| cell.strip_suffix(b"ft3")).unwrap_or(cell);
    let length = digits.iter().rposition(u8::is_ascii_digit).map_or(0, |last| last + 1);
    let has_minus = matches!(cell[length..], [b'-'] | [b'-', b' ', ..]) && length > 0;
    let (number, rest) = cell.split_at(length + usize::from(has_minus));
    let rest = rest.strip_prefix(b".").unwrap_or(rest);
    (number, rest.strip_prefix(b")").filter(|_| cell[0] == b'(').unwrap_or(rest).trim_ascii())
}

pub fn is_number(cell: &[u8]) -> bool {
    let (number, unit) = split(cell);
    (unit.is_empty() || super::units::Unit::named(&bem_document::text(unit)).is_some())
        && [Decimal::Point, Decimal::Comma].iter().any(|mark| read(number, *mark).is_some())
}

pub fn evidence(number: &[u8]) -> Evidence {
    match [Decimal::Point, Decimal::Comma].map(|mark| read(number, mark)) {
        [Some(_), None] => Evidence::For(Decimal::Point),
        [None, Some(_)] => Evidence::For(Decimal::Comma),
        [Some(one), Some(other)] if one != other => {
            Evidence::Doubtful(if number.contains(&b'.') { Decimal::Point } else { Decimal::Comma })
        }
        _ => Evidence::None,
    }
}

/// It is finite. Thousands come in threes.
pub fn read(number: &[u8], decimal: Decimal) -> Option<f64> {
    let (mark, other) = match decimal {
        Decimal::Point => (b'.', b','),
        Decimal::Comma => (b',', b'.'),
    };
    let is_plain = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
    let value: f64 = if mark == b'.' && number.iter().all(is_plain) {
        str::from_utf8(number).ok()?.parse().ok()?
    } else {
        let text = bem_document::text(number).replace('−', "-");
        let text = match text.strip_prefix('(').or_else(|| text.strip_suffix('-')) {
            Some(magnitude) => format!("-{}", magnitude.trim_start()),
            None => text,
        };
        let digits = text.trim_start_matches(['-', '+']);
        let (whole, fraction) = digits.split_once(char::from(mark)).unwrap_or((digits, ""));
        let groups: Vec<_> =
            whole.split([char::from(other), ' ', '\'', '\u{a0}', '\u{202f}']).collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        if groups.len() > 1 && !is_grouped {
            return None;
        }
        let (sign, point) =
            (&text[..text.len() - digits.len()], if fraction.is_empty() { "" } else { "." });
        format!("{sign}{}{point}{fraction}", groups.concat()).parse().ok()?
    };
    value.is_finite().then_some(value)
}
