//! Keeps the head and the tail of a long stream.

use super::{continues_character, first_character};

/// The tail has to wait in memory, so past this size the head gets the rest of the limit.
const MAX_TAIL_BYTES: u64 = 1 << 20;

pub struct Limit {
    /// What the head may still show. It hands its leftover to the tail.
    head_room: u64,
    tail_room: u64,
    /// What each newline costs on top of its own byte.
    mark_bytes: u64,
    /// The latest bytes past the head, and how many there were in all.
    recent: Vec<u8>,
    withheld: u64,
}

impl Limit {
    pub fn new(bytes: u64, mark_bytes: usize) -> Self {
        let tail_room = (bytes / 2).min(MAX_TAIL_BYTES);
        Self { head_room: bytes - tail_room, tail_room, mark_bytes: mark_bytes as u64, recent: Vec::new(), withheld: 0 }
    }

    /// The part of `text` to show now. `text` holds whole characters.
    pub fn head<'a>(&mut self, text: &'a [u8]) -> &'a [u8] {
        let (head, rest) = text.split_at(if self.withheld == 0 { self.fill_head(text) } else { 0 });
        self.withheld += rest.len() as u64;
        self.recent.extend_from_slice(rest);
        // Trimming only once the buffer has doubled keeps the cost linear.
        let room = (self.head_room + self.tail_room) as usize;
        if self.recent.len() / 2 > room {
            self.recent.drain(..self.recent.len() - room);
        }
        head
    }

    /// How many bytes are cut, and the text that follows the cut.
    pub fn tail(&self) -> (u64, &[u8]) {
        let mut cost = 0;
        let fits = |byte: &[u8]| {
            cost += self.cost(byte);
            cost <= self.head_room + self.tail_room
        };
        let mut length = self.recent.rchunks(1).map(fits).take_while(|&fits| fits).count();
        let last = |length: usize| &self.recent[self.recent.len() - length..];
        if (length as u64) < self.withheld {
            length -= last(length).iter().take(3).take_while(|&&byte| continues_character(byte)).count();
        }
        (self.withheld - length as u64, last(length))
    }

    /// Spends the head's room on as many characters as fit, and gives their length.
    fn fill_head(&mut self, text: &[u8]) -> usize {
        if let Some(left) = self.head_room.checked_sub(self.cost(text)) {
            self.head_room = left;
            return text.len();
        }
        let mut end = 0;
        while let Some((_, length)) = first_character(&text[end..])
            && let Some(left) = self.head_room.checked_sub(self.cost(&text[end..end + length]))
        {
            (self.head_room, end) = (left, end + length);
        }
        end
    }

    fn cost(&self, text: &[u8]) -> u64 {
        text.len() as u64 + self.mark_bytes * memchr::memchr_iter(b'\n', text).count() as u64
    }
}
