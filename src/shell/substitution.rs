//! What `$(…)` expands to, by each path through its commands.

use super::ast::Item;
use super::trials::MAX_ALTERNATIVES;
use crate::analysis::Analysis;
use crate::value::{HOLE, Source, Stream, Value};

/// Longer output is a document, and not a name or two.
const MAX_ALTERNATIVE_BYTES: usize = 4096;

impl Analysis<'_> {
    #[inline(never)]
    pub(super) fn substitute(&mut self, list: &[Item]) -> Value {
        let run = |this: &mut Self| this.scoped(|this| this.finish_shell(|this| this.substitution_body(list)));
        let (all, ways) = self.capture_ways(run);
        self.has_substituted = true;
        let text = self.text(&all);
        let is_plain = !all.inexact && matches!(&ways[..], [only] if only.len() < 2);
        let has_alternatives = !is_plain && text.sketch().len() <= MAX_ALTERNATIVE_BYTES;
        let chosen = if has_alternatives { self.choose(|this| this.results(&ways)) } else { None };
        chosen.unwrap_or_else(|| result(&text, all.inexact))
    }

    fn results(&self, ways: &[Vec<Stream>]) -> Vec<Value> {
        let mut results = Vec::new();
        for pieces in ways {
            let texts = Vec::from_iter(pieces.iter().map(|piece| self.text(piece)));
            // What may have been printed before the last piece is often nothing, as when `a` fails in `a || b`.
            let unsure = texts.iter().take_while(|text| text.known().is_none()).count();
            let later = Some(unsure.min(pieces.len().saturating_sub(1))).filter(|start| *start > 0);
            for start in [0].into_iter().chain(later) {
                let (text, is_inexact) =
                    (Value::join(&texts[start..], ""), pieces[start..].iter().any(|it| it.inexact));
                // A path that prints nothing has mostly failed, and scripts do not go on as if it had not.
                let whole = Some(result(&text, is_inexact)).filter(|whole| !whole.sketch().is_empty());
                let lines = if is_inexact && text.pick.is_none() { few_lines(&text) } else { Vec::new() };
                for result in [whole.unwrap_or_else(Value::unknown)].into_iter().chain(lines) {
                    if !results.contains(&result) {
                        results.push(result);
                    }
                }
            }
        }
        if results.iter().all(Value::may_be_empty) { Vec::new() } else { results }
    }
}

/// The lines that a filter such as `sort` may leave, unless they are too many to try.
fn few_lines(text: &Value) -> Vec<Value> {
    let lines = text.sketch().lines().filter(|line| !line.trim().is_empty());
    let lines = Vec::from_iter(lines.take(MAX_ALTERNATIVES).map(|line| text.derive(line)));
    if lines.len() < MAX_ALTERNATIVES { lines } else { Vec::new() }
}

fn result(text: &Value, is_inexact: bool) -> Value {
    match text.sketch().trim_end_matches('\n') {
        _ if is_inexact && text.pick.is_none() => text.derive(HOLE),
        lines if is_inexact && !lines.is_empty() => text.derive(lines).with_source(Source::Listing),
        // Lines before a hole end the text, and so are trimmed, if it turns out to be empty.
        lines if lines.trim_end_matches(HOLE).ends_with('\n') && !text.is_tentative() => {
            text.derive(format!("{}{HOLE}", lines.trim_end_matches(['\n', HOLE])))
        }
        lines => text.derive(lines),
    }
}
