//! The one mutator: seeded damage to any file or text.

use std::ops::Range;

use fastrand::Rng;

const TROUBLE: [&[u8]; 36] = [
    b",",
    b";",
    b"!",
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b"##",
    b"{",
    b"}",
    b"[",
    b"]",
    b"(",
    b")",
    b"<",
    b">",
    b"\"",
    b":",
    b"/",
    b"\\",
    b".",
    b"-",
    b"*",
    b"$",
    b"\0",
    b"\xFF",
    b"\xC3",
    b"\x1A",
    b"\xEF\xBB\xBF",
    b"\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x7F",
    b"&#44",
    b"null",
    b",,,,,,,,,,,,,,,,,,,,,,,,,,,,",
    "é".as_bytes(),
    "İ".as_bytes(),
    "🏠".as_bytes(),
];
/// The ends of calendars, clocks and types of number.
const EXTREMES: &str = "0 -1 -0 1 2 0.5 13 24 25 29 32 61 256 367 9999 32768 65536 2147483647 \
    4294967296 9223372036854775807 18446744073709551615 1e-320 1e9 1e18 1e308 -1e308 1e999 NaN inf";
const OPENINGS: [&str; 6] = ["[", "{\"a\":", "<a>", "(", "> ", "- "];
/// Enough to overflow a stack, and to show time that grows with the square.
const MANY: usize = 20_000;

/// With one to three faults.
pub fn damaged(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    (0..random.u8(1..4)).for_each(|_| damage(random, &mut bytes));
    bytes
}

pub fn damaged_text(random: &mut Rng, sample: &str) -> String {
    String::from_utf8_lossy(&damaged(random, sample.as_bytes())).into()
}

/// Most faults leave the syntax whole, so that they reach what lies behind the parser.
fn damage(random: &mut Rng, bytes: &mut Vec<u8>) {
    let start = random.usize(..=bytes.len());
    let part = start..bytes.len().min(start + random.usize(..40));
    let word =
        |random: &mut Rng| run_of(random, bytes, |it| it.is_ascii_alphanumeric() || it > 127);
    let line = |random: &mut Rng| {
        let line = run_of(random, bytes, |it| it != b'\n');
        line.start..bytes.len().min(line.end + 1)
    };
    let (old, new) = match random.u8(..40) {
        0 => (start..bytes.len(), Vec::new()),
        1..3 => (part, Vec::new()),
        3..5 => (run_of(random, bytes, |_| false), bytes[part].into()),
        5..11 => (start..start, random.choice(TROUBLE).unwrap().into()),
        11..14 => {
            let trouble = random.choice(TROUBLE).unwrap();
            (start..bytes.len().min(start + trouble.len()), trouble.into())
        }
        14..26 => {
            let extremes: Vec<_> = EXTREMES.split_whitespace().collect();
            let number = run_of(random, bytes, |it| it.is_ascii_digit() || it == b'.');
            (number, random.choice(extremes).unwrap().into())
        }
        26..31 => (word(random), bytes[word(random)].into()),
        31..33 => (word(random), Vec::new()),
        33..35 => (line(random), Vec::new()),
        35..38 => {
            let place = line(random).start;
            (place..place, bytes[line(random)].into())
        }
        38 => (start..start, random.choice(OPENINGS).unwrap().repeat(MANY).into()),
        _ => {
            let piece = if random.bool() { line(random) } else { word(random) };
            (piece.clone(), bytes[piece.clone()].repeat(MANY / piece.len().max(10) * 10))
        }
    };
    bytes.splice(old, new);
}

/// The first run of such bytes after a random place, or else that place.
fn run_of(random: &mut Rng, bytes: &[u8], is_part: impl Fn(u8) -> bool) -> Range<usize> {
    let from = random.usize(..=bytes.len());
    let Some(inside) = (from..bytes.len()).find(|at| is_part(bytes[*at])) else {
        return from..from;
    };
    let start = bytes[..inside].iter().rposition(|it| !is_part(*it)).map_or(0, |it| it + 1);
    start..(inside..bytes.len()).find(|at| !is_part(bytes[*at])).unwrap_or(bytes.len())
}
