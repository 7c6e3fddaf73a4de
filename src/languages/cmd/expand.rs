//! Filling in cmd's variables, arguments and loop variables.

use std::ops::Range;

use super::{Batch, command_line, parse, words};
use crate::languages::windows;
use crate::path;
use crate::value::{HOLE, Source, Value, add_sources};

impl Batch<'_, '_> {
    pub(super) fn expand_all(&self, range: &Range<usize>) -> Vec<Value> {
        parse::words(&self.script.code.text[range.clone()]).flat_map(|word| self.expand(word)).collect()
    }

    /// A word with its variables filled in. Outside quotes, they may hold several words.
    pub(super) fn expand(&self, word: &str) -> Vec<Value> {
        self.analysis.spend(16);
        let bare = word.trim_matches('"');
        let whole = bare.starts_with('%').then(|| self.reference(bare)).flatten();
        if let Some((files, _)) = whole.filter(|(value, length)| value.pick.is_some() && *length == bare.len()) {
            return vec![files];
        }
        let (mut expanded, mut rest) = (Value::default(), word);
        while let Some(at) = rest.find(['%', '!']) {
            let (value, length) = self.reference(&rest[at..]).unwrap_or_else(|| (rest[at..=at].into(), 1));
            expanded.push_str(&rest[..at]);
            expanded.push(&self.analysis.afford(value));
            rest = &rest[at + length..];
        }
        expanded.push_str(rest);
        if word.contains(HOLE) {
            add_sources(&mut expanded.sources, &self.script.code.hole.sources);
        }
        words(&expanded)
    }

    /// The value and length of the `%NAME%`, `!NAME!`, `%1` or `%%i` that `text` starts with.
    fn reference(&self, text: &str) -> Option<(Value, usize)> {
        let (mark, is_batch) = (&text[..1], !self.script.arguments.is_empty());
        let after = text.strip_prefix("%%").unwrap_or(&text[1..]);
        let modifiers =
            after.strip_prefix('~').map(|rest| rest.bytes().take(8).take_while(|it| b"fdpnxs".contains(it)).count());
        for length in (0..=modifiers.map_or(0, |count| count + 1)).rev().filter(|_| mark == "%") {
            let value = match after[length..].chars().next() {
                Some('*') if is_batch => Some(command_line(&self.script.arguments[1..])),
                Some(digit @ '0'..='9') if is_batch => {
                    let unset = || Value::default().with_source(Source::Unset(digit.to_string().into()));
                    Some(self.script.arguments.get(digit as usize - '0' as usize).cloned().unwrap_or_else(unset))
                }
                Some(_) if is_batch && !text.starts_with("%%") => None,
                letter => {
                    self.script.loops.iter().rev().find(|(name, _)| Some(*name) == letter).map(|(_, it)| it.clone())
                }
            };
            if let Some(value) = value {
                return Some((modified(value, &after[..length]), text.len() - after.len() + length + 1));
            }
        }
        let (name, rest) = text[1..].split_once(mark).filter(|(name, _)| !name.is_empty())?;
        let (plain, edit) = name.split_once(':').unwrap_or((name, ""));
        let mut value = match windows::variable(self.analysis, plain) {
            _ if plain.eq_ignore_ascii_case("cd") => self.analysis.folder().into(),
            Some(value) if edit.is_empty() => value,
            Some(value) => value.derive(HOLE),
            // Only a batch file takes an unset variable to be empty.
            None if is_batch && mark == "%" => Value::default().with_source(Source::Unset(plain.into())),
            None => return None,
        };
        // On its way through bash, `%TEMP%\build` loses the backslash.
        if rest.starts_with(char::is_alphanumeric) && windows::usual_variable(self.analysis, plain).is_some() {
            value.push_str(if value.known().is_some() { "/" } else { "" });
        }
        Some((value, name.len() + 2))
    }
}

/// The part of a path that modifiers such as `~dp` ask for.
fn modified(value: Value, modifiers: &str) -> Value {
    match modifiers.trim_start_matches('~') {
        "" | "f" | "s" | "fs" | "dpnx" => value,
        "dp" => value.derive(format!("{}/", path::parent(value.sketch()))),
        "nx" => value.derive(path::name(value.sketch())),
        _ => Value::unknown(),
    }
}
