//! The text syntax that IDF and OSM share: `Type, value, value;` with `!` comments.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use memchr::{memchr, memchr_iter};

use crate::document::{Origin, Record, Value};
use crate::{BYTE_ORDER_MARK, Document, Error, Object, text};

/// The objects of a file, up to the first error.
pub(crate) fn objects(source: &[u8]) -> impl Iterator<Item = Result<Record, Error>> {
    let at = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut scanner = Scanner { source, at };
    iter::from_fn(move || {
        // The engine passes over a doubled semicolon too.
        while scanner.skip_blanks()? == b';' {
            scanner.at += 1;
        }
        Some(scanner.object().inspect_err(|_| scanner.at = source.len()))
    })
}

struct Scanner<'a> {
    source: &'a [u8],
    at: usize,
}

impl Scanner<'_> {
    /// Passes white space and comments, and returns the byte that follows.
    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match *self.source.get(self.at)? {
                b'!' => self.at += memchr(b'\n', &self.source[self.at..])?,
                // 0x1A ends files that old DOS programs wrote.
                byte if byte.is_ascii_whitespace() || byte == 0x1A => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    fn value(&mut self) -> Value {
        let start = self.at;
        let rest = &self.source[start..];
        let length = rest.iter().position(|b| matches!(b, b',' | b';' | b'!' | b'\n'));
        self.at += rest[..length.unwrap_or(rest.len())].trim_ascii_end().len();
        // The size limit keeps offsets within 32 bits.
        Value { span: Some(start as u32..self.at as u32), own: None }
    }

    fn object(&mut self) -> Result<Record, Error> {
        let source = self.source;
        let start = self.at;
        if source[start..].starts_with(b"##") {
            return Err(Error::Macro { line: self.line_of(start) });
        }
        let excerpt = |value: &Value| text(value.bytes(source)).chars().take(60).collect();
        let type_name = self.value();
        let mut values: Vec<Value> = Vec::new();
        loop {
            let value_end = self.at;
            match self.skip_blanks() {
                Some(b',') => {
                    self.at += 1;
                    if self.skip_blanks().is_some() {
                        values.push(self.value());
                    }
                }
                Some(b';') => {
                    self.at += 1;
                    return Ok(Record::new(type_name, values, Origin::Text(start..self.at)));
                }
                Some(_) => {
                    let last = values.last().unwrap_or(&type_name);
                    let line = self.line_of(value_end);
                    return Err(if last.bytes(source).starts_with(b"##") {
                        Error::Macro { line }
                    } else {
                        Error::MissingSeparator { line, after: excerpt(last) }
                    });
                }
                None => {
                    let line = self.line_of(start);
                    return Err(Error::Truncated { line, type_name: excerpt(&type_name) });
                }
            }
        }
    }

    fn line_of(&self, offset: usize) -> usize {
        memchr_iter(b'\n', &self.source[..offset]).count() + 1
    }
}

/// The characters that would end a value, and how OSM spells them. IDF has no way to.
const OSM_ESCAPES: [(char, &str); 5] =
    [('\n', "&#10"), ('\r', "&#13"), ('!', "&#33"), (',', "&#44"), (';', "&#59")];

pub(crate) fn check_writable(value: &str) -> Result<&str, Error> {
    if value.contains(OSM_ESCAPES.map(|(plain, _)| plain)) {
        return Err(Error::Unwritable(value.into()));
    }
    Ok(value)
}

pub(crate) fn escape_for_osm(value: &str) -> String {
    OSM_ESCAPES
        .iter()
        .fold(value.into(), |value: String, (plain, code)| value.replace(*plain, code))
}

pub(crate) fn unescape_from_osm(value: Cow<'_, str>) -> Cow<'_, str> {
    if !value.contains("&#") {
        return value;
    }
    let unescape =
        |value: String, (plain, code): &(char, &str)| value.replace(code, &plain.to_string());
    OSM_ESCAPES.iter().fold(value.into_owned(), unescape).into()
}

/// The source with the edits spliced in, so that all else stays as it was written.
pub(crate) fn write_edits(document: &Document) -> Vec<u8> {
    let source = &document.source;
    let crlf = memchr(b'\n', source).is_some_and(|at| source[..at].ends_with(b"\r"));
    let newline = if crlf { "\r\n" } else { "\n" };
    let mut out = Vec::with_capacity(source.len());
    let mut copied = 0;
    let mut splice = |range: Range<usize>, with: &[u8]| {
        out.extend_from_slice(&source[copied..range.start]);
        out.extend_from_slice(with);
        copied = range.end;
    };
    for record in &document.records {
        let Origin::Text(whole) = &record.origin else { continue };
        if record.removed {
            splice(whole.start..end_of_last_comment(source, whole.end), b"");
        } else if record.edited {
            let semicolon = whole.end - 1;
            for value in &record.values {
                match &value.span {
                    Some(_) if value.own.is_none() => {}
                    Some(span) => {
                        splice(span.start as usize..span.end as usize, value.bytes(source))
                    }
                    None => splice(semicolon..semicolon, &[b", ", value.bytes(source)].concat()),
                }
            }
        }
    }
    out.extend_from_slice(&source[copied..]);
    for added in document.objects().filter(|object| matches!(object.record().origin, Origin::Added))
    {
        out.extend_from_slice(newline.as_bytes());
        write_object(&mut out, added, source, newline);
    }
    out
}

/// The comment after an object's semicolon names its last field, so it goes with the object.
fn end_of_last_comment(source: &[u8], object_end: usize) -> usize {
    let rest = &source[object_end..];
    let line = rest[..memchr(b'\n', rest).unwrap_or(rest.len())].trim_ascii_end();
    object_end + if line.trim_ascii_start().starts_with(b"!") { line.len() } else { 0 }
}

pub(crate) fn write_all(document: &Document) -> Result<Vec<u8>, Error> {
    let mut out = Vec::new();
    for object in document.objects() {
        object.values().try_for_each(|value| check_writable(&value).map(drop))?;
        write_object(&mut out, object, &document.source, "\n");
        out.push(b'\n');
    }
    Ok(out)
}

fn write_object(out: &mut Vec<u8>, object: Object, source: &[u8], newline: &str) {
    let values = &object.record().values;
    let object_type = object.object_type();
    let separator = |next: usize| if next < values.len() { ',' } else { ';' };
    out.extend(format!("{}{}{newline}", object.type_name(), separator(0)).bytes());
    for (position, value) in values.iter().enumerate() {
        let value = format!("{}{}", text(value.bytes(source)), separator(position + 1));
        let field = object_type.and_then(|known| known.field_at(position));
        let label = field.map_or("", |field| &field.label);
        out.extend(format!("  {value:<26} !- {label}{newline}").bytes());
    }
}
