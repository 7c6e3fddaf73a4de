//! The one matcher of subcommands.
//!
//! A program's uses are written apart by commas, each as terms apart by spaces:
//!
//! | Term | Matches |
//! |---|---|
//! | `rm\|remove`, `db:drop*` | the next operand, in any letter case; only the first `*` is a wildcard |
//! | `~:` | the next operand, if it contains this |
//! | `...` | any number of operands |
//! | `$` | the end of the operands |
//! | `-v\|--volumes`, `--to=0` | an option that is on, or has that value |
//! | `!--soft`, `!*.tmp` | an option that is not on; no operand like that |

use super::options::Options;
use crate::text::listed;
use crate::value::Value;

/// A subcommand starts within this many operands. Each position is a bit.
const MAX_OPERANDS: usize = 63;

impl Options {
    /// The operands after the first of the `uses` that matches.
    pub fn subcommand(&self, uses: &str) -> Option<&[Value]> {
        self.find(uses).map(|end| self.after(end))
    }

    /// A use that was found to end at `end`, as a message names it.
    pub fn spell_use(&self, program: &str, uses: &str, end: usize) -> String {
        let words = (0..end).filter(|&at| at + 1 == end || !self.may_be_value(at)).map(|at| self.word(at));
        let option = uses.split([' ', '|', ',']).find(|term| term.starts_with('-') && self.has(term));
        let program = Some(program).filter(|program| *program != "\0");
        Vec::from_iter(program.into_iter().chain(words).chain(option)).join(" ")
    }

    /// Whether the program is asked for help or for a dry run.
    pub fn only_shows(&self) -> bool {
        let last = self.word(self.operands.len().saturating_sub(1));
        self.has("--help -help -?")
            || self.has("-h") && self.value("-h").is_none()
            || [self.word(0), last].contains(&"help")
            || self.is_on("--dry-run --dryrun --dry_run -dry-run -dry_run")
    }

    /// Whether one of the options is given, and not as `--name=false`.
    pub fn is_on(&self, names: &str) -> bool {
        self.has(names) && !self.value(names).is_some_and(|value| listed("false False none", value.sketch()))
    }

    /// How many operands the first of the `uses` that matches takes up.
    pub fn find(&self, uses: &str) -> Option<usize> {
        let operands: Vec<_> =
            self.operands.iter().take(MAX_OPERANDS).map(|word| word.sketch().to_lowercase()).collect();
        let pass_values = |positions: u64| {
            // An unknown word may be options too.
            let may_pass = |at| self.may_be_value(at) || self.word(at) == "\0";
            (0..operands.len()).fold(positions, |all, at| all | (all >> at & u64::from(may_pass(at))) << (at + 1))
        };
        let step = |positions: u64, term: &str| {
            let after = match term.as_bytes() {
                b"..." => u64::MAX << positions.trailing_zeros(),
                b"$" => pass_values(positions) & 1 << operands.len(),
                [b'!', b'-', ..] => positions * u64::from(!self.has_option(&term[1..])),
                [b'!', ..] => positions * u64::from(!operands.iter().any(|word| is_any(word, &term[1..]))),
                [b'-', ..] => positions * u64::from(self.has_option(term)),
                _ => {
                    let starts = pass_values(positions);
                    let fits = |at: &usize| starts >> at & 1 == 1 && is_any(&operands[*at], term);
                    (0..operands.len()).filter(fits).fold(0, |all, at| all | 2 << at)
                }
            };
            Some(after).filter(|&after| after != 0)
        };
        let ends = uses.split(',').find_map(|terms| terms.split_whitespace().try_fold(1, step))?;
        Some(ends.trailing_zeros() as usize)
    }

    fn has_option(&self, term: &str) -> bool {
        match term.split_once('=') {
            Some((names, wanted)) => {
                self.values(&names.replace('|', " ")).any(|value| is_any(&value.sketch().to_lowercase(), wanted))
            }
            None => term.split('|').any(|name| self.is_on(name)),
        }
    }
}

fn is_any(word: &str, patterns: &str) -> bool {
    patterns.split('|').any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => word.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern.strip_prefix('~').map_or(word == pattern, |part| word.contains(part)),
    })
}
