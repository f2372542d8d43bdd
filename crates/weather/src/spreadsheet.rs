//! An EPW that was edited in a spreadsheet, and saved in another dialect of CSV.

use std::borrow::Cow;

use memchr::memchr_iter;

const FIRST_CELL: &[u8] = b"LOCATION";

/// The file with commas between its cells, points in its numbers, no quotes and line feeds.
pub(crate) fn as_plain_csv(source: &[u8]) -> Cow<'_, [u8]> {
    // What follows the first cell is the separator, so nothing is guessed.
    let dialect = source.split(|byte| b"\r\n".contains(byte)).find_map(|line| {
        let (cell, rest) =
            line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(FIRST_CELL.len())?;
        let separator = *rest.strip_prefix(b"\"").unwrap_or(rest).first()?;
        (cell.eq_ignore_ascii_case(FIRST_CELL) && b",;\t".contains(&separator))
            .then_some((separator, line.contains(&b'"')))
    });
    let has_bare_returns =
        || memchr_iter(b'\r', source).any(|at| source.get(at + 1) != Some(&b'\n'));
    let Some((separator, _)) =
        dialect.filter(|&dialect| dialect != (b',', false) || has_bare_returns())
    else {
        return source.into();
    };
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true).from_reader(source);
    let mut plain = Vec::with_capacity(source.len());
    for row in reader.into_byte_records().flatten() {
        for (column, cell) in row.iter().enumerate() {
            plain.extend((column > 0).then_some(b','));
            // Under another separator a comma in a number can only be its decimal mark.
            let is_number =
                separator != b',' && cell.iter().all(|byte| b"0123456789,+-eE ".contains(byte));
            plain.extend(cell.iter().map(|&byte| match byte {
                b',' if is_number => b'.',
                b',' | b'\r' | b'\n' => b' ',
                other => other,
            }));
        }
        plain.push(b'\n');
    }
    plain.into()
}
