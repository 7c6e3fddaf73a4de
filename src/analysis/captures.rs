//! Output that goes into a pipe or a substitution, and which of it each path through the commands prints.

use super::{Analysis, Port};
use crate::value::Stream;

/// Paths are told apart by the first few pieces of output, so that the sets of them fit in [`Printed::ways`].
const MAX_PIECES: usize = 6;
const MAX_WAYS: u32 = 6;

#[derive(Default)]
pub(super) struct Capture {
    all: Stream,
    count: usize,
    first_pieces: Vec<Stream>,
}

/// What the paths that lead here have added to the innermost capture.
#[derive(Clone, Copy)]
pub struct Printed {
    /// The number of pieces on the path that has the fewest.
    fewest: usize,
    /// Bit `n` is set if a path has printed just the pieces whose bits are set in `n`.
    ways: Option<u64>,
}

impl Default for Printed {
    fn default() -> Self {
        Self { fewest: 0, ways: Some(1) }
    }
}

impl Printed {
    /// After a path that was not followed to its end.
    pub const UNKNOWN: Self = Self { fewest: 0, ways: None };

    pub fn either(self, other: Self) -> Self {
        Self { fewest: self.fewest.min(other.fewest), ways: self.ways.zip(other.ways).map(|(one, two)| one | two) }
    }

    fn add(&mut self, piece: usize) {
        self.fewest += 1;
        self.ways = self.ways.filter(|_| piece < MAX_PIECES).map(|ways| ways << (1 << piece));
    }
}

impl Analysis<'_> {
    pub(super) fn add_to_capture(&mut self, index: usize, output: Stream) {
        let output = if self.has_fuel() || output.chunks.len() < 4 { output } else { output.obscured() };
        let is_innermost = index + 1 == self.captures.len();
        let Some(capture) = self.captures.get_mut(index) else { return };
        if is_innermost {
            self.shell.printed.add(capture.count);
        }
        capture.all.append(&output);
        capture.count += 1;
        capture.first_pieces.extend((is_innermost && capture.count <= MAX_PIECES).then_some(output));
    }

    fn record(&mut self, run: impl FnOnce(&mut Self)) -> (Capture, Printed) {
        let (ports, outer, prints) = (self.shell.ports.clone(), std::mem::take(&mut self.shell.printed), self.prints);
        self.connect(1, Port::Capture(self.captures.len()));
        self.captures.push(Capture::default());
        run(self);
        let (mut capture, printed) = (self.captures.pop().unwrap_or_default(), self.shell.printed);
        capture.all.inexact |= printed.fewest != capture.count;
        (self.shell.ports, self.shell.printed, self.prints) = (ports, outer, prints);
        (capture, printed)
    }

    /// What `run` prints. It is exact only if every path through `run` printed all of it.
    pub fn capture(&mut self, run: impl FnOnce(&mut Self)) -> Stream {
        self.record(run).0.all
    }

    /// The same, and then the pieces that each path prints, unless there are too many to tell.
    pub(crate) fn capture_ways(&mut self, run: impl FnOnce(&mut Self)) -> (Stream, Vec<Vec<Stream>>) {
        let (Capture { all, count, first_pieces }, printed) = self.record(run);
        let is_told = |ways: &u64| ways.count_ones() <= MAX_WAYS && first_pieces.len() == count && self.has_fuel();
        let ways = printed.ways.filter(is_told).unwrap_or(0);
        let pieces_of = |way: u32| {
            let printed = first_pieces.iter().enumerate().filter(|(piece, _)| way >> piece & 1 == 1);
            printed.map(|(_, piece)| piece.clone()).collect()
        };
        (all, (0..u64::BITS).filter(|way| ways >> way & 1 == 1).map(pieces_of).collect())
    }
}
