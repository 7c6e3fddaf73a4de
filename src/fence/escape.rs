//! Replaces the hazards in a stream with visible escapes, wherever its chunks begin and end.
//!
//! Nothing is deleted, because that could join two harmless halves into a marker.

use super::hazards::{Hazards, LOOK_BEHIND_BYTES, Sight};
use super::{Fence, first_character};

/// What can be said of the input that has not come yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    Flowing,
    /// It may be a long time coming, so text that is harmless so far is shown.
    Idle,
    Ended,
}

pub struct Escaper {
    hazards: Hazards,
    /// The first bytes of a character whose rest has not come.
    partial: Vec<u8>,
    /// A little old text for context, then the text that is not settled.
    window: Vec<u8>,
    /// Where in the window the search goes on, and how much of it has been written.
    settled: usize,
    shown: usize,
    holds_text: bool,
    /// How many characters and invalid bytes were escaped.
    pub count: u64,
}

impl Escaper {
    pub fn new(fence: &Fence) -> Self {
        let hazards = Hazards::new(fence);
        Self { hazards, partial: Vec::new(), window: Vec::new(), settled: 0, shown: 0, holds_text: false, count: 0 }
    }

    pub fn holds_text(&self) -> bool {
        self.holds_text
    }

    /// Gives `write` all that can be shown now, in pieces of whole characters.
    pub fn push(&mut self, bytes: &[u8], pace: Pace, write: &mut impl FnMut(&[u8])) {
        self.admit(bytes, pace);
        self.scan(pace, write);
        let stale = self.settled.saturating_sub(LOOK_BEHIND_BYTES);
        self.window.drain(..stale);
        self.settled -= stale;
        self.shown -= stale;
    }

    /// Adds whole characters to the window, with invalid bytes already escaped.
    fn admit(&mut self, bytes: &[u8], pace: Pace) {
        let start = self.window.len();
        self.window.append(&mut self.partial);
        self.window.extend_from_slice(bytes);
        if pace != Pace::Ended {
            self.partial = self.window.split_off(self.window.len() - partial_length(&self.window[start..]));
        }
        if self.hazards.raw || simdutf8::basic::from_utf8(&self.window[start..]).is_ok() {
            return;
        }
        for chunk in self.window.split_off(start).utf8_chunks() {
            self.window.extend_from_slice(chunk.valid().as_bytes());
            self.window.extend(chunk.invalid().iter().flat_map(|byte| byte.escape_ascii()));
            self.count += chunk.invalid().len() as u64;
        }
    }

    fn scan(&mut self, pace: Pace, write: &mut impl FnMut(&[u8])) {
        let text = self.window.as_slice();
        let (mut next, mut stop, mut unsettled) = (self.settled, text.len(), None);
        self.holds_text = false;
        let mut search = self.hazards.search(text);
        while let Some(at) = search.next_suspect(next) {
            next = at + 1;
            match (self.hazards.inspect(text, at, pace == Pace::Ended), pace) {
                (Sight::Plain, _) | (Sight::UnfinishedShape, Pace::Ended) => {}
                (Sight::Flag { end }, _) => next = end,
                (Sight::Hazard { end }, _) => {
                    let broken_at = at.max(self.shown);
                    let Some((character, length)) = text.get(broken_at..end).and_then(first_character) else {
                        continue;
                    };
                    write(&text[self.shown..broken_at]);
                    character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| write(&json_escape(unit)));
                    self.shown = broken_at + length;
                    self.count += 1;
                }
                (Sight::UnfinishedShape, Pace::Idle) => unsettled = unsettled.or(Some(at)),
                (sight @ (Sight::UnfinishedShape | Sight::Undecided), _) => {
                    self.holds_text = sight == Sight::UnfinishedShape;
                    stop = at;
                    break;
                }
            }
        }
        write(text.get(self.shown..stop).unwrap_or_default());
        self.shown = self.shown.max(stop);
        self.settled = unsettled.unwrap_or(stop);
    }
}

/// JSON's spelling, so that JSON stays valid even when one of its strings holds a hazard.
fn json_escape(unit: u16) -> [u8; 6] {
    let digit = |shift: u16| b"0123456789abcdef"[usize::from(unit >> shift & 0xf)];
    [b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]
}

/// How many bytes at the end of `text` are the valid start of a character.
fn partial_length(text: &[u8]) -> usize {
    let is_partial = |&length: &usize| {
        let error = str::from_utf8(&text[text.len() - length..]).err();
        error.is_some_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (1..=text.len().min(3)).find(is_partial).unwrap_or(0)
}
