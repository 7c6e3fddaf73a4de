//! One stream's block: its markers, and between them the output, escaped, limited and marked.

use super::escape::{Escaper, Pace};
use super::limit::Limit;
use super::{Fence, Stream};

/// Says what a line is even to a reader who sees no marker.
const MARK: &[u8] = b"untrusted| ";

/// A streaming encoder. Every method appends to `out`, and where the input was cut into chunks changes nothing.
pub struct Block {
    stream: Stream,
    /// What both markers hold between their brackets, but for `END_`.
    label: String,
    escaper: Escaper,
    limit: Option<Limit>,
    lines: Lines,
}

impl Block {
    pub fn open(fence: &Fence, stream: Stream, out: &mut Vec<u8>) -> Self {
        let label = format!("{}:{}", if stream == Stream::Stdout { "STDOUT" } else { "STDERR" }, fence.id);
        out.extend(format!("<<<{label}>>>\n").bytes());
        let mark = if fence.mark { MARK } else { b"" };
        let limit = fence.max_bytes.map(|bytes| Limit::new(bytes, mark.len()));
        Self { stream, label, escaper: Escaper::new(fence), limit, lines: Lines { mark, unfinished: false } }
    }

    pub fn push(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        self.advance(bytes, Pace::Flowing, out);
    }

    /// Whether text is waiting for more input to tell if it starts a marker, a token or the id.
    pub fn holds_text(&self) -> bool {
        self.escaper.holds_text()
    }

    /// Shows the waiting text. If it does go on to be a hazard, its next character is escaped in place of its first.
    pub fn release(&mut self, out: &mut Vec<u8>) {
        self.advance(b"", Pace::Idle, out);
    }

    pub fn close(mut self, out: &mut Vec<u8>) {
        self.advance(b"", Pace::Ended, out);
        if let Some(limit) = &self.limit {
            let (cut, tail) = limit.tail();
            if cut > 0 {
                self.lines.finish(out);
                self.lines.write(format!("[{cut} bytes cut]\n").as_bytes(), out);
            }
            self.lines.write(tail, out);
        }
        self.lines.finish(out);
        // The warning is repeated for hosts that keep only the end of long output.
        let note = match (self.stream, self.escaper.count) {
            (Stream::Stdout, 0) => "[untrusted data above]\n".into(),
            (Stream::Stdout, count) => format!("[untrusted data above; {count} escaped]\n"),
            (Stream::Stderr, 0) => String::new(),
            (Stream::Stderr, count) => format!("[{count} escaped]\n"),
        };
        out.extend(format!("<<<END_{}>>>\n{note}", self.label).bytes());
    }

    fn advance(&mut self, bytes: &[u8], pace: Pace, out: &mut Vec<u8>) {
        self.escaper.push(bytes, pace, &mut |text| {
            self.lines.write(self.limit.as_mut().map_or(text, |limit| limit.head(text)), out);
        });
    }
}

struct Lines {
    mark: &'static [u8],
    /// Whether the last line written still lacks its newline.
    unfinished: bool,
}

impl Lines {
    fn write(&mut self, mut text: &[u8], out: &mut Vec<u8>) {
        while !text.is_empty() {
            let newline = if self.mark.is_empty() { None } else { memchr::memchr(b'\n', text) };
            let (line, rest) = text.split_at(newline.map_or(text.len(), |newline| newline + 1));
            if !self.unfinished {
                out.extend_from_slice(self.mark);
            }
            out.extend_from_slice(line);
            (self.unfinished, text) = (!line.ends_with(b"\n"), rest);
        }
    }

    fn finish(&mut self, out: &mut Vec<u8>) {
        if self.unfinished {
            self.write(b"\n", out);
        }
    }
}
