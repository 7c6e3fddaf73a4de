//! `$(…)`. Where its commands print one thing or another, the command that holds it is tried with each.

use super::ast::Item;
use super::state::Outcome;
use crate::analysis::Analysis;
use crate::value::{HOLE, Source, Stream, Value};

/// How the running command is being tried. Only its first substitution with several results has them told apart.
#[derive(Clone, Copy, Default)]
pub(super) enum Trial {
    #[default]
    None,
    Wants(usize),
    Found {
        results: usize,
    },
}

impl Analysis<'_> {
    #[inline(never)]
    pub(super) fn with_each_result(&mut self, run: &dyn Fn(&mut Self) -> Outcome) -> Outcome {
        let (start, outer, mut outcome) = (self.shell.clone(), self.flow.trial, Outcome::default());
        for index in 0.. {
            self.flow.trial = Trial::Wants(index);
            outcome = outcome.or(run(self));
            if !matches!(self.flow.trial, Trial::Found { results } if index + 1 < results) {
                break;
            }
            self.shell = start.clone();
        }
        self.flow.trial = outer;
        outcome
    }

    #[inline(never)]
    pub(super) fn substitute(&mut self, list: &[Item]) -> Value {
        let run = |this: &mut Self| this.scoped(|this| this.finish_shell(|this| this.substitution_body(list)));
        let (all, ways) = self.capture_ways(run);
        self.has_substituted = true;
        if let Trial::Wants(index) = self.flow.trial
            && !matches!(&ways[..], [only] if only.len() < 2)
            && let mut results = self.results(&ways)
            && results.len() > index.max(1)
        {
            self.flow.trial = Trial::Found { results: results.len() };
            return results.swap_remove(index);
        }
        self.result(&all)
    }

    fn results(&self, ways: &[Vec<Stream>]) -> Vec<Value> {
        let mut results = Vec::new();
        for pieces in ways {
            // What may have been printed before the last piece is often nothing, as when `a` fails in `a || b`.
            let unsure = pieces.iter().take_while(|piece| self.text(piece).known().is_none()).count();
            for start in [0, unsure.min(pieces.len().saturating_sub(1))] {
                let mut output = Stream::default();
                pieces[start..].iter().for_each(|piece| output.append(piece));
                // A path that prints nothing has mostly failed, and scripts do not go on as if it had not.
                let result = Some(self.result(&output)).filter(|it| !it.sketch().is_empty());
                let result = result.unwrap_or_else(Value::unknown);
                if !results.contains(&result) {
                    results.push(result);
                }
            }
        }
        if results.iter().all(Value::may_be_empty) { Vec::new() } else { results }
    }

    fn result(&self, output: &Stream) -> Value {
        let text = self.text(output);
        match text.sketch().trim_end_matches('\n') {
            _ if output.inexact && output.pick.is_none() => text.derive(HOLE),
            lines if output.inexact && !lines.is_empty() => text.derive(lines).with_source(Source::Listing),
            // Lines before a hole end the text, and so are trimmed, if it turns out to be empty.
            lines if lines.trim_end_matches(HOLE).ends_with('\n') && !text.is_tentative() => {
                text.derive(format!("{}{HOLE}", lines.trim_end_matches(['\n', HOLE])))
            }
            lines => text.derive(lines),
        }
    }
}
