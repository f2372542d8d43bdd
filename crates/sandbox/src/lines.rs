//! Turns a program's output into lines that are safe to store and to show.

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

/// A longer line is cut to this many bytes of the program's output, and ends in `…`.
pub const MAX_LINE_BYTES: usize = 8192;

#[derive(Debug)]
pub(crate) struct Lines<R> {
    reader: BufReader<R>,
    /// The unfinished line lives here, not in a future, so that a cancelled read loses nothing.
    pending: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::new(reader), pending: Vec::new() }
    }

    pub async fn next(&mut self) -> Option<String> {
        loop {
            let chunk = self.reader.fill_buf().await.unwrap_or_default();
            if chunk.is_empty() {
                return (!self.pending.is_empty()).then(|| self.finish_line());
            }
            let newline = chunk.iter().position(|&byte| byte == b'\n');
            let length = newline.unwrap_or(chunk.len());
            // One byte past the bound is kept as the sign that the line was cut.
            let room = MAX_LINE_BYTES + 1 - self.pending.len();
            self.pending.extend_from_slice(&chunk[..length.min(room)]);
            self.reader.consume(length + usize::from(newline.is_some()));
            if newline.is_some() {
                return Some(self.finish_line());
            }
        }
    }

    fn finish_line(&mut self) -> String {
        let kept = self.pending.len().min(MAX_LINE_BYTES);
        let mut line = strip_control_codes(&String::from_utf8_lossy(&self.pending[..kept]));
        if kept < self.pending.len() {
            line.push('…');
        }
        self.pending.clear();
        line
    }
}

/// Characters that move a cursor, start an escape sequence or reorder the text around them.
pub(crate) fn is_control_code(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn strip_control_codes(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c == '\x1b' && chars.next_if_eq(&'[').is_some() {
            // Drop a colour or cursor sequence whole; its tail is harmless but unreadable.
            chars.find(|c| !(' '..='?').contains(c));
        } else if c == '\t' || !is_control_code(c) {
            clean.push(c);
        }
    }
    clean
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;
    use tokio::io::AsyncWriteExt;

    use super::*;

    #[tokio::test]
    async fn control_codes_are_stripped_and_text_is_kept() {
        let output = "\x1b[1;31mZone\x1b[0m\t20 °C\r\n\n\x1b]0;t\x07\0\u{9b}\u{202e}x\nlast";
        let mut lines = Lines::new(output.as_bytes());
        for expected in [Some("Zone\t20 °C"), Some(""), Some("]0;tx"), Some("last"), None] {
            assert_eq!(lines.next().await.as_deref(), expected);
        }
    }

    #[tokio::test]
    async fn only_lines_past_the_bound_are_cut() {
        let full = "x".repeat(MAX_LINE_BYTES);
        let output = format!("{full}\n{}\nnext\n", full.repeat(100));
        let mut lines = Lines::new(output.as_bytes());
        for expected in [full.clone(), full + "…", "next".into()] {
            assert_eq!(lines.next().await, Some(expected));
        }
    }

    #[tokio::test]
    async fn a_cancelled_read_loses_nothing() {
        let (mut writer, reader) = tokio::io::duplex(64);
        let mut lines = Lines::new(reader);
        writer.write_all(b"half").await.unwrap();
        assert!(tokio::time::timeout(Duration::ZERO, lines.next()).await.is_err());
        writer.write_all(b" \xff whole\n").await.unwrap();
        assert_eq!(lines.next().await.unwrap(), "half \u{fffd} whole");
    }

    /// The lines of `output` when it arrives `chunk` bytes at a time.
    fn read(output: &[u8], chunk: usize) -> Vec<String> {
        let reader = BufReader::with_capacity(chunk, output);
        let mut lines = Lines { reader, pending: Vec::new() };
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let mut all = Vec::new();
            while let Some(line) = lines.next().await {
                all.push(line);
            }
            all
        })
    }

    fn hostile_output() -> impl Strategy<Value = Vec<u8>> {
        let piece = prop_oneof![
            prop::collection::vec(any::<u8>(), 0..12),
            "\n|\r\n|\x1b|\x1b\\[[0-9;]{0,4}m?|\u{9b}|\u{202e}|é".prop_map(String::into_bytes),
            (MAX_LINE_BYTES - 3..MAX_LINE_BYTES + 3).prop_map(|length| vec![b'x'; length]),
        ];
        prop::collection::vec(piece, 0..10).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_output_gives_bounded_clean_lines_however_it_arrives(
            output in hostile_output(),
            chunk in 1..200_usize,
        ) {
            let lines = read(&output, chunk);
            prop_assert_eq!(&lines, &read(&output, 1 << 20));
            prop_assert_eq!(lines.len(), output.split_inclusive(|&byte| byte == b'\n').count());
            for line in lines {
                prop_assert!(line.chars().count() <= MAX_LINE_BYTES + 1);
                let is_unsafe = |c: char| c.is_control() && c != '\t' || c == '\u{202e}';
                prop_assert!(!line.contains(is_unsafe), "{:?}", line);
            }
        }

        #[test]
        fn plain_text_passes_unchanged(
            lines in prop::collection::vec("[ -~\té°建]{0,40}", 0..8),
            chunk in 1..20_usize,
        ) {
            let output: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
            prop_assert_eq!(read(output.as_bytes(), chunk), lines);
        }
    }
}
