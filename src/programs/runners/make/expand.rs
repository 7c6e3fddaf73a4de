//! Make's variables and functions.

use super::{Make, Variable};
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::path;
use crate::programs::runners::{DEPTH_RESERVE, output_of};
use crate::text::{is_name, listed};
use crate::value::{HOLE, Value};

/// Deeper references, as of a variable to itself, are unknown.
const MAX_DEPTH: usize = 24;
const MAX_FUNCTION_COST: usize = 1 << 17;
const BUILT_IN: &[(&str, &str)] = &[
    ("MAKE", "make"),
    ("RM", "rm -f"),
    ("SHELL", "/bin/sh"),
    ("CC", "cc"),
    ("CXX", "g++"),
    ("CPP", "cc -E"),
    ("AR", "ar"),
    ("AS", "as"),
    ("LD", "ld"),
    ("MAKE_VERSION", "\0"),
    ("MAKE_HOST", "\0"),
    ("MAKELEVEL", "\0"),
    (".FEATURES", "\0"),
];

impl Make {
    pub(super) fn expand(&mut self, analysis: &mut Analysis, mut text: &str) -> Value {
        let (mut expanded, mut is_quoted) = (Value::default(), false);
        while let Some((before, after)) = text.split_once('$') {
            expanded.push_str(before);
            is_quoted ^= before.matches('\'').count() % 2 == 1;
            let (reference, rest) = match after.chars().next() {
                Some('(') => split_outside(&after[1..], b")").unwrap_or((&after[1..], "")),
                Some('{') => split_outside(&after[1..], b"}").unwrap_or((&after[1..], "")),
                first => after.split_at(first.map_or(0, char::len_utf8)),
            };
            text = rest;
            analysis.spend(1 + reference.len() / 64);
            self.depth += 1;
            // Without fuel, only the references that are written on the line itself are followed.
            let is_too_deep = self.depth > if analysis.has_fuel() { MAX_DEPTH } else { 1 };
            let value = match reference {
                "$" => "$".into(),
                _ if is_too_deep => Value::unknown(),
                // Left to the shell, a forgotten variable in a path is judged as it is in any script.
                _ if rest.starts_with('/') && !is_quoted && self.is_forgotten(analysis, reference) => {
                    format!("${{{reference}}}").into()
                }
                _ => self.reference(analysis, reference),
            };
            self.depth -= 1;
            expanded.push(&analysis.afford(value));
        }
        expanded.push_str(text);
        expanded
    }

    pub(super) fn words(&mut self, analysis: &mut Analysis, text: &str) -> Vec<String> {
        self.expand(analysis, text).sketch().split_whitespace().map(String::from).collect()
    }

    /// What stands between `$(` and `)`.
    fn reference(&mut self, analysis: &mut Analysis, text: &str) -> Value {
        if let Some((name, arguments)) = text.split_once([' ', '\t']).filter(|(name, _)| !name.contains(['$', ':'])) {
            return self.function(analysis, name, arguments.trim_start());
        }
        let text = self.expand(analysis, text);
        let substitution = text.sketch().split_once(':').and_then(|(name, rest)| Some((name, rest.split_once('=')?)));
        match (text.sketch().as_bytes(), substitution) {
            (_, Some((name, (from, to)))) => {
                let (value, any) = (self.value(analysis, name), if from.contains('%') { "" } else { "%" });
                let arguments = [&format!("{any}{from}"), &format!("{any}{to}"), value.sketch()];
                value.derive(text_function("patsubst", &arguments).unwrap_or(HOLE.into()))
            }
            ([b'@' | b'<' | b'*', part @ (b'D' | b'F')], _) => {
                let file = self.value(analysis, &text.sketch()[..1]);
                let (folder, name) = file.sketch().rsplit_once('/').unwrap_or((".", file.sketch()));
                if *part == b'D' { folder.into() } else { name.into() }
            }
            _ => self.value(analysis, text.sketch()),
        }
    }

    pub(super) fn defined(&self, analysis: &Analysis, name: &str) -> Option<Variable> {
        let outside = || match name {
            "CURDIR" => Some(analysis.folder().into()),
            _ => analysis.assigned(name).or_else(|| Some(BUILT_IN.iter().find(|(known, _)| *known == name)?.1.into())),
        };
        self.variables.get(name).cloned().or_else(|| Some(Variable { value: outside()?, ..Variable::default() }))
    }

    fn is_forgotten(&self, analysis: &Analysis, name: &str) -> bool {
        is_name(name) && !self.is_open && self.defined(analysis, name).is_none()
    }

    pub(super) fn variable(&self, analysis: &Analysis, name: &str) -> Variable {
        let value = if self.is_open || name.contains(HOLE) { Value::unknown() } else { Value::default() };
        self.defined(analysis, name).unwrap_or(Variable { value, ..Variable::default() })
    }

    pub(super) fn value(&mut self, analysis: &mut Analysis, name: &str) -> Value {
        let Variable { value, is_recursive, .. } = self.variable(analysis, name);
        if !is_recursive {
            return value;
        }
        let mut expanded = self.expand(analysis, value.sketch());
        expanded.push(&value.derive(""));
        expanded
    }

    /// Expands `text` with some variables set for that time.
    fn expand_with(&mut self, analysis: &mut Analysis, bound: Vec<(String, Value)>, text: &str) -> Value {
        let bind = |(name, value): (String, Value)| {
            (self.variables.insert(name.clone(), Variable { value, ..Variable::default() }), name)
        };
        let hidden = Vec::from_iter(bound.into_iter().map(bind));
        let value = self.expand(analysis, text);
        for (outer, name) in hidden {
            self.variables.remove(&name);
            self.variables.extend(outer.map(|outer| (name, outer)));
        }
        value
    }

    /// Expands text that may not be reached.
    fn expand_in_doubt(&mut self, analysis: &mut Analysis, text: &str) -> Value {
        self.doubts += 1;
        let value = self.expand(analysis, text);
        self.doubts -= 1;
        value
    }

    fn function(&mut self, analysis: &mut Analysis, name: &str, text: &str) -> Value {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some((part, after)) = split_outside(rest, b",").filter(|_| !listed("shell eval info", name)) {
            parts.push(part);
            rest = after;
        }
        parts.push(rest);
        let part = |index: usize| parts.get(index).copied().unwrap_or_default();
        let first = self.expand(analysis, part(0));
        let word = first.sketch().trim();
        match name {
            "shell" => output_of(analysis, &first),
            "if" if word.contains(HOLE) => {
                self.expand_in_doubt(analysis, part(1)).either(&self.expand_in_doubt(analysis, part(2)))
            }
            "if" => self.expand(analysis, part(if word.is_empty() { 2 } else { 1 })),
            "or" | "and" if parts.len() == 1 || word.contains(HOLE) || word.is_empty() == (name == "and") => first,
            "or" | "and" => self.expand(analysis, &format!("$({name} {})", parts[1..].join(","))),
            "foreach" => {
                let items = self.words(analysis, part(1));
                let each = |item: String| self.expand_with(analysis, vec![(word.into(), item.into())], part(2));
                Value::join(&Vec::from_iter(items.into_iter().map(each)), " ")
            }
            "call" => {
                let numbered = (1..parts.len().max(10)).map(|at| (at.to_string(), self.expand(analysis, part(at))));
                let arguments = numbered.collect();
                self.expand_with(analysis, arguments, &format!("$({word})"))
            }
            "eval" if analysis.has_fuel() && analysis.depth_left() > DEPTH_RESERVE => {
                analysis.spend(word.len() / 16);
                analysis.nested(|analysis| self.read(analysis, &Code::new(&first, None)));
                Value::default()
            }
            "info" | "warning" | "error" => {
                self.has_stopped |= name == "error" && self.doubts == 0;
                analysis.print_error(first);
                Value::default()
            }
            "origin" if self.defined(analysis, word).is_none() && !self.is_open => "undefined".into(),
            "value" => self.variable(analysis, word).value,
            "abspath" | "realpath" => {
                Vec::from_iter(word.split_whitespace().map(|it| path::join(analysis.folder(), it))).join(" ").into()
            }
            "wildcard" => {
                let found = word.split_whitespace().flat_map(|wild| analysis.glob(&analysis.tilde(&wild.into())));
                let is_there = |file: &Value| file.known().is_none() || analysis.kind(&analysis.file(file)).is_some();
                Value::join(&Vec::from_iter(found.filter(is_there)), " ")
            }
            _ => {
                let mut values = vec![first];
                values.extend(parts[1..].iter().map(|part| self.expand(analysis, part)));
                let texts: Vec<_> = values.iter().map(Value::sketch).collect();
                // The result may be as long as the product of its arguments.
                let cost = texts.iter().fold(1, |cost: usize, text| cost.saturating_mul(1 + text.len() / 8));
                let result = (cost < MAX_FUNCTION_COST).then(|| text_function(name, &texts)).flatten();
                analysis.spend(cost.min(MAX_FUNCTION_COST) / 64);
                Value::join(&values, "").derive(result.unwrap_or(HOLE.into()))
            }
        }
    }
}

/// The functions that only compute. `None` if the result is unknown.
fn text_function(name: &str, arguments: &[&str]) -> Option<String> {
    let words = arguments.last()?.split_whitespace();
    let each = |change: &dyn Fn(&str) -> String| Vec::from_iter(words.clone().map(change)).join(" ");
    let folder_end = |word: &str| word.rfind('/').map_or(0, |slash| slash + 1);
    Some(match (name, arguments) {
        ("strip", _) => each(&|word| word.into()),
        ("subst", [from, to, text]) if !from.is_empty() => text.replace(from, to),
        ("addprefix", [prefix, _]) => each(&|word| format!("{prefix}{word}")),
        ("addsuffix", [suffix, _]) => each(&|word| format!("{word}{suffix}")),
        _ if arguments.iter().any(|argument| argument.contains(HOLE)) => return None,
        ("patsubst", [from, to, _]) => {
            each(&|word| stem(from.trim(), word).map_or(word.into(), |stem| to.trim().replacen('%', stem, 1)))
        }
        ("filter" | "filter-out", [patterns, _]) => {
            let matches = |word: &str| patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some());
            Vec::from_iter(words.filter(|word| matches(word) == (name == "filter"))).join(" ")
        }
        ("findstring", [needle, text]) => if text.contains(needle) { needle } else { "" }.into(),
        ("sort", _) => Vec::from_iter(std::collections::BTreeSet::from_iter(words)).join(" "),
        ("dir", _) => each(&|word| if word.contains('/') { &word[..folder_end(word)] } else { "./" }.into()),
        ("notdir", _) => each(&|word| word[folder_end(word)..].into()),
        ("basename", _) => {
            each(&|word| word.rsplit_once('.').filter(|it| !it.1.contains('/')).map_or(word, |it| it.0).into())
        }
        ("firstword", _) => words.take(1).collect(),
        ("lastword", _) => words.rev().take(1).collect(),
        ("word", [number, _]) => words.skip(number.trim().parse::<usize>().ok()?.checked_sub(1)?).take(1).collect(),
        ("wordlist", [first, last, _]) => {
            let [first, last] = [first, last].map(|number| number.trim().parse::<usize>().ok());
            Vec::from_iter(words.take(last?).skip(first?.checked_sub(1)?)).join(" ")
        }
        ("words", _) => words.count().to_string(),
        _ => return None,
    })
}

/// What the `%` of a pattern stands for in `word`, if the pattern matches.
pub(super) fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((prefix, suffix)) => word.strip_prefix(prefix)?.strip_suffix(suffix),
        None => (pattern == word).then_some(""),
    }
}

/// Splits at the first of `separators` that is outside any brackets. A backslash hides a `#` or a `:`.
pub(super) fn split_outside<'t>(text: &'t str, separators: &[u8]) -> Option<(&'t str, &'t str)> {
    // As in make, the end of a reference is found by counting its own kind of bracket.
    let (opening, closing): (&[u8], &[u8]) = match separators {
        b")" => (b"(", b")"),
        b"}" => (b"{", b"}"),
        _ => (b"({", b")}"),
    };
    let mut depth = 0usize;
    for (at, byte) in text.bytes().enumerate() {
        if depth == 0 && separators.contains(&byte) && !(matches!(byte, b'#' | b':') && text[..at].ends_with('\\')) {
            return Some((&text[..at], &text[at + 1..]));
        }
        depth = (depth + usize::from(opening.contains(&byte))).saturating_sub(closing.contains(&byte).into());
    }
    None
}
