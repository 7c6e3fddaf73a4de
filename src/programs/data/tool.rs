//! Tools whose destructive uses can be told from their arguments alone.
//!
//! A tool's uses are written apart by commas, each as terms apart by spaces:
//!
//! | Term | Matches |
//! |---|---|
//! | `rm\|remove`, `db:drop*` | the next operand, in any letter case; only the first `*` is a wildcard |
//! | `~:` | the next operand, if it contains this |
//! | `...` | any number of operands |
//! | `$` | the end of the operands |
//! | `-v\|--volumes`, `--to=0` | an option that is on, or has that value |
//! | `!--soft`, `!*.tmp` | an option that is not on; no operand like that |

use crate::analysis::Analysis;
use crate::programs::Call;
use crate::programs::options::Options;
use crate::rules::Rule;
use crate::text::listed;

/// A subcommand starts within this many operands. Each position is a bit.
const MAX_OPERANDS: usize = 63;

pub struct Tool {
    pub rule: &'static Rule,
    /// Options that take a value. One that is missing here cannot hide a subcommand.
    pub valued: &'static str,
    /// Options that make it only show what it would do, besides `--dry-run`.
    pub previews: &'static str,
    /// Whether it takes `-name` for `--name`.
    pub has_word_options: bool,
    pub destroys: &'static str,
}

/// A table of programs from rows of `"names" RULE field: value, … => "uses";`.
macro_rules! tools {
    ($($names:literal $rule:ident $($field:ident: $value:expr),* => $destroys:expr;)*) => {
        &[$(($names, |analysis, call| {
            let usual = $crate::programs::data::tool::Tool::new($crate::rules::data::$rule, $destroys);
            $crate::programs::data::tool::Tool { $($field: $value,)* ..usual }.check(analysis, call)
        })),*]
    };
}
pub(super) use tools;

impl Tool {
    pub const fn new(rule: &'static Rule, destroys: &'static str) -> Self {
        Self { rule, valued: "", previews: "", has_word_options: false, destroys }
    }

    pub fn check(&self, analysis: &mut Analysis, call: &Call) {
        let read = if self.has_word_options { Options::words } else { Options::read };
        let options = read(call.arguments, self.valued);
        let found = find(&options, self.destroys);
        if let Some(end) = found.filter(|_| !only_shows(&options) && !is_on(&options, self.previews)) {
            let words = (0..end).filter(|&at| at + 1 == end || !options.may_be_value(at)).map(|at| options.word(at));
            let flag = self.destroys.split([' ', '|', ',']).find(|term| term.starts_with('-') && options.has(term));
            analysis.breach(
                self.rule,
                &[call.name]
                    .into_iter()
                    .filter(|name| *name != "\0")
                    .chain(words)
                    .chain(flag)
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
    }
}

/// Whether a program is asked for help or for a dry run.
pub fn only_shows(options: &Options) -> bool {
    let last = options.word(options.operands.len().saturating_sub(1));
    options.has("--help -help -?")
        || options.has("-h") && options.value("-h").is_none()
        || [options.word(0), last].contains(&"help")
        || is_on(options, "--dry-run --dryrun --dry_run -dry-run -dry_run")
}

fn is_on(options: &Options, names: &str) -> bool {
    options.has(names) && !options.value(names).is_some_and(|value| listed("false False none", value.sketch()))
}

/// How many operands the first of the `uses` that matches takes up.
pub fn find(options: &Options, uses: &str) -> Option<usize> {
    let operands: Vec<_> =
        options.operands.iter().take(MAX_OPERANDS).map(|word| word.sketch().to_lowercase()).collect();
    let pass_values = |positions: u64| {
        // An unknown word may be options too.
        let may_pass = |at| options.may_be_value(at) || options.word(at) == "\0";
        (0..operands.len()).fold(positions, |all, at| all | (all >> at & u64::from(may_pass(at))) << (at + 1))
    };
    let step = |positions: u64, term: &str| {
        let after = match term.as_bytes() {
            b"..." => u64::MAX << positions.trailing_zeros(),
            b"$" => pass_values(positions) & 1 << operands.len(),
            [b'!', b'-', ..] => positions * u64::from(!has_option(options, &term[1..])),
            [b'!', ..] => positions * u64::from(!operands.iter().any(|word| is_any(word, &term[1..]))),
            [b'-', ..] => positions * u64::from(has_option(options, term)),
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

fn has_option(options: &Options, term: &str) -> bool {
    match term.split_once('=') {
        Some((names, wanted)) => {
            options.values(&names.replace('|', " ")).any(|value| is_any(&value.sketch().to_lowercase(), wanted))
        }
        None => term.split('|').any(|name| is_on(options, name)),
    }
}

fn is_any(word: &str, patterns: &str) -> bool {
    patterns.split('|').any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => word.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern.strip_prefix('~').map_or(word == pattern, |part| word.contains(part)),
    })
}
