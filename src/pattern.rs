//! Shell wildcards and search patterns, matched as the programs that take them would.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use regex_lite::{Regex, RegexBuilder};

/// Steps after which a match is given up, since extended patterns can backtrack without end.
const MAX_STEPS: usize = 20_000;

/// Whether unescaped `*`, `?`, `[…]` or `+(…)` make `pattern` more than plain text.
pub fn has_wildcard(pattern: &str) -> bool {
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '*' | '?' => return true,
            '[' if characters.as_str().contains(']') => return true,
            '[' => return characters.as_str().contains(['*', '?']),
            '+' | '@' | '!' if characters.as_str().starts_with('(') => return true,
            _ => {}
        }
    }
    false
}

/// A pattern that matches only `text`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | ']' | '\\' | '(' | ')' | '|') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

pub fn unescape(pattern: &str) -> String {
    let mut characters = pattern.chars();
    std::iter::from_fn(|| characters.next().map(|c| if c == '\\' { characters.next().unwrap_or(c) } else { c }))
        .collect()
}

/// Whether it ends in a backslash that escapes nothing. Bash's operators and globs disagree on what that matches.
pub fn is_cut_short(pattern: &str) -> bool {
    (pattern.len() - pattern.trim_end_matches('\\').len()) % 2 == 1
}

/// Whether bash's `pattern` matches all of `text`. A match too costly to finish counts as one.
pub fn matches(pattern: &str, text: &str) -> bool {
    try_match(pattern, text).unwrap_or(true)
}

/// As [`matches`], with `None` for a match too costly to finish.
pub fn try_match(pattern: &str, text: &str) -> Option<bool> {
    if pattern.len() > 1024 {
        return (!has_wildcard(pattern)).then(|| unescape(pattern) == text);
    }
    let matcher = Matcher { steps: Cell::new(0) };
    let matched = matcher.whole(pattern, text);
    (matcher.steps.get() <= MAX_STEPS).then_some(matched)
}

/// Every position at which `text` can be cut, from the start to the end.
pub fn cuts(text: &str) -> impl DoubleEndedIterator<Item = usize> + '_ {
    text.char_indices().map(|(at, _)| at).chain([text.len()])
}

struct Matcher {
    steps: Cell<usize>,
}

impl Matcher {
    fn whole(&self, mut pattern: &str, mut text: &str) -> bool {
        loop {
            self.steps.set(self.steps.get() + 1);
            let mut rest = pattern.chars();
            let Some(wanted) = rest.next().filter(|_| self.steps.get() <= MAX_STEPS) else {
                return text.is_empty();
            };
            if "*?+@!".contains(wanted)
                && let Some((choices, after)) = alternatives(rest.as_str())
            {
                return self.group(wanted, &choices, after, text, 0);
            }
            if wanted == '*' {
                return rest.as_str().is_empty() || cuts(text).any(|at| self.whole(rest.as_str(), &text[at..]));
            }
            let Some(found) = text.chars().next() else { return false };
            let (matched, after) = match wanted {
                '?' => (true, rest.as_str()),
                '[' => class(rest.as_str(), found).unwrap_or((found == '[', rest.as_str())),
                '\\' => (rest.next().unwrap_or('\\') == found, rest.as_str()),
                _ => (wanted == found, rest.as_str()),
            };
            if !matched {
                return false;
            }
            (pattern, text) = (after, &text[found.len_utf8()..]);
        }
    }

    fn group(&self, kind: char, choices: &[&str], after: &str, text: &str, repeats: usize) -> bool {
        if repeats > 256 {
            self.steps.set(MAX_STEPS + 1);
        }
        (matches!(kind, '*' | '?') && self.whole(after, text))
            || cuts(text).take_while(|_| self.steps.get() <= MAX_STEPS).any(|at| {
                let chosen = choices.iter().any(|choice| self.whole(choice, &text[..at]));
                match kind {
                    '!' => !chosen && self.whole(after, &text[at..]),
                    '*' | '+' if at > 0 => chosen && self.group('*', choices, after, &text[at..], repeats + 1),
                    _ => chosen && self.whole(after, &text[at..]),
                }
            })
    }
}

/// Splits `(a|b)rest` into its choices and the rest.
fn alternatives(pattern: &str) -> Option<(Vec<&str>, &str)> {
    let body = pattern.strip_prefix('(')?;
    let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0);
    let mut bytes = body.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b'|' | b')' if depth == 0 => {
                choices.push(&body[start..at]);
                start = at + 1;
                if byte == b')' {
                    return Some((choices, &body[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// Tries `found` against the bracket expression whose `[` has been read, and gives what follows it.
fn class(pattern: &str, found: char) -> Option<(bool, &str)> {
    let body = pattern.strip_prefix(['!', '^']).unwrap_or(pattern);
    let (mut rest, mut matched) = (body, false);
    loop {
        if let Some(after) = rest.strip_prefix(']').filter(|_| rest.len() < body.len()) {
            return Some((matched == (body.len() == pattern.len()), after));
        }
        if let Some((name, after)) = rest.strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            matched |= match name {
                "alpha" => found.is_alphabetic(),
                "digit" => found.is_ascii_digit(),
                "upper" => found.is_uppercase(),
                "lower" => found.is_lowercase(),
                "space" | "blank" => found.is_whitespace(),
                "punct" => found.is_ascii_punctuation(),
                "xdigit" => found.is_ascii_hexdigit(),
                "cntrl" => found.is_control(),
                "print" | "graph" => !found.is_control(),
                _ => found.is_alphanumeric(),
            };
            rest = after;
            continue;
        }
        let mut characters = rest.strip_prefix('\\').unwrap_or(rest).chars();
        let low = characters.next()?;
        let is_range = characters.as_str().starts_with('-') && !characters.as_str().starts_with("-]");
        let high = if is_range { characters.nth(1)? } else { low };
        matched |= (low..=high).contains(&found);
        rest = characters.as_str();
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Syntax {
    Fixed,
    Basic,
    #[default]
    Extended,
}

/// What `grep` and its kind look for. It is compiled only if a line has to be tried.
#[derive(Clone, Debug, Default)]
pub struct LineSearch {
    /// With no pattern (one that is unknown, or kept in a file), any line may match.
    pub patterns: Vec<String>,
    pub syntax: Syntax,
    pub ignore_case: bool,
    pub whole_words: bool,
    pub inverted: bool,
    /// Lines around a match are printed too.
    pub context: bool,
    /// Only the part of a line that matches is printed.
    pub only_matches: bool,
    /// Lines are printed without the name of their file.
    pub hides_names: bool,
    pub numbers_lines: bool,
    /// The search that the output is piped through.
    pub then: Option<Rc<LineSearch>>,
    pub compiled: OnceCell<Option<Regex>>,
}

impl PartialEq for LineSearch {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl LineSearch {
    /// Whether `line` is selected; `None` if the pattern is unknown or beyond the regex engine.
    pub fn selects(&self, line: &str) -> Option<bool> {
        let compiled = self.compiled.get_or_init(|| {
            let choices: Vec<_> =
                self.patterns.iter().flat_map(|p| p.lines()).map(|p| self.syntax.translate(p)).collect();
            let edge = if self.whole_words { r"\b" } else { "" };
            let regex = format!("{edge}(?:{}){edge}", choices.join("|"));
            let mut builder = RegexBuilder::new(&regex);
            builder.case_insensitive(self.ignore_case).size_limit(1 << 16).build().ok().filter(|_| !choices.is_empty())
        });
        compiled.as_ref().map(|regex| regex.is_match(line) != self.inverted)
    }

    /// The lines of `text` that are selected, or of which that cannot be told.
    pub fn may_select(&self, text: &str) -> String {
        let is_kept = |line: &&str| line.contains(crate::value::HOLE) || self.selects(line.trim_end()) != Some(false);
        text.split_inclusive('\n').filter(is_kept).collect()
    }

    /// Whether more of a file may be printed than the names before each `=`. `shown` is its path.
    pub fn may_print(&self, shown: &str, text: &str) -> bool {
        let passes = |then: &Rc<Self>, line: &str| {
            let starts =
                if self.hides_names { vec![String::new()] } else { vec![format!("./{shown}:1:"), format!("{shown}:")] };
            let mut answers = starts.iter().map(|start| then.selects(&format!("{start}{line}")) != Some(false));
            // A filter is written for the spelling that the search really has.
            if then.inverted { answers.all(|passes| passes) } else { answers.any(|passes| passes) }
        };
        let shows_value = |line: &str| match (self.compiled.get(), line.split_once('=')) {
            (Some(Some(regex)), Some((name, _))) if self.only_matches && crate::text::is_name(name) => {
                regex.find_iter(line).any(|found| found.end() > name.len() + 1)
            }
            _ => true,
        };
        text.lines().any(|line| {
            self.selects(line) != Some(false)
                && shows_value(line)
                && self.then.as_ref().is_none_or(|then| passes(then, line))
        })
    }
}

impl Syntax {
    /// A pattern of this syntax, in that of the regex engine.
    pub fn translate(self, pattern: &str) -> String {
        if self == Syntax::Fixed {
            return regex_lite::escape(pattern);
        }
        let (mut regex, mut characters) = (String::new(), pattern.chars());
        while let Some(first) = characters.next() {
            let escaped = first == '\\';
            let character = if escaped { characters.next().unwrap_or(first) } else { first };
            match character {
                '[' if !escaped => {
                    // In POSIX brackets, a backslash, a leading `]` and a lone `[` are plain characters.
                    let rest = characters.as_str();
                    let after = class(&rest.replace('\\', "/"), ' ').map_or(0, |(_, after)| after.len());
                    let inside = &rest[..rest.len() - after];
                    let plain = self == Syntax::Basic && !inside.contains("[:");
                    regex.push('[');
                    regex += &if plain { inside.replace('\\', r"\\").replace('[', r"\[") } else { inside.into() };
                    characters = rest[inside.len()..].chars();
                }
                // A basic expression gives these their meaning when escaped, and only then.
                '(' | ')' | '{' | '}' | '|' | '+' | '?' if self == Syntax::Basic => {
                    regex.extend((!escaped).then_some('\\').into_iter().chain([character]));
                }
                '*' if !escaped && regex.is_empty() => regex += r"\*",
                '<' | '>' if escaped => regex += r"\b",
                _ if escaped && (character.is_ascii_punctuation() || "bBdDsSwW123456789".contains(character)) => {
                    regex.extend(['\\', character]);
                }
                _ => regex.push(character),
            }
        }
        regex
    }
}
