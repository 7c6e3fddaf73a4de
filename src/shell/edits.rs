//! What the pattern operators of `${…}` make of a text.

use super::ast::{Anchor, Operator};
use crate::pattern::{self, cuts};
use crate::value::HOLE;

/// Patterns are tried at every position, so longer text is not searched.
const MAX_SEARCHED_BYTES: usize = 1024;

/// `text` after a trim, a replacement or a change of case; `None` if that cannot be told.
pub fn edit(operator: Operator, text: &str, pattern: &str, replacement: &str) -> Option<String> {
    // `${line%%=*}` ends at the first `=`, whatever follows it.
    if operator == (Operator::Trim { suffix: true, longest: true })
        && let Some((kept, _)) = pattern
            .strip_suffix('*')
            .filter(|end| end.len() == 1 && !end.contains(['*', '?', '\\']))
            .and_then(|end| text.split_once(end))
        && !kept.contains(HOLE)
    {
        return Some(kept.into());
    }
    if text.len() > MAX_SEARCHED_BYTES || text.contains(HOLE) || replacement.contains('&') {
        return None;
    }
    let matches = |part: &str| pattern::try_match(pattern, part) == Some(true);
    let prefixes =
        |from: usize| cuts(&text[from..]).map(move |end| from + end).filter(move |&end| matches(&text[from..end]));
    let mut suffixes = cuts(text).filter(|&start| matches(&text[start..]));
    Some(match operator {
        Operator::Trim { suffix: false, longest } => {
            text[if longest { prefixes(0).next_back() } else { prefixes(0).next() }.unwrap_or(0)..].into()
        }
        Operator::Trim { longest, .. } => {
            text[..if longest { suffixes.next() } else { suffixes.next_back() }.unwrap_or(text.len())].into()
        }
        Operator::Replace(Anchor::Start) => {
            prefixes(0).next_back().map_or(text.into(), |end| [replacement, &text[end..]].concat())
        }
        Operator::Replace(Anchor::End) => {
            suffixes.next().map_or(text.into(), |start| [&text[..start], replacement].concat())
        }
        // Unless it was quoted, this is an anchor even when a variable supplies it.
        Operator::Replace(Anchor::First) if pattern.starts_with(['#', '%']) => return None,
        Operator::Replace(_) if text.is_empty() => {
            if !pattern.is_empty() && matches("") { replacement } else { "" }.into()
        }
        Operator::Replace(_) if text.len() > 256 => return None,
        Operator::Replace(anchor) => {
            let (mut edited, mut copied) = (String::new(), 0);
            for start in cuts(text) {
                let is_wanted = start >= copied && (anchor == Anchor::All || copied == 0);
                if let Some(end) = is_wanted.then(|| prefixes(start).next_back()).flatten().filter(|&end| end > start) {
                    edited.extend([&text[copied..start], replacement]);
                    copied = end;
                }
            }
            edited + &text[copied..]
        }
        Operator::Case { upper, all } if pattern.is_empty() => {
            let (changed, kept) = text.split_at(if all { text.len() } else { cuts(text).nth(1).unwrap_or(0) });
            (if upper { changed.to_uppercase() } else { changed.to_lowercase() }) + kept
        }
        _ => return None,
    })
}
