//! Variables, strings and operators.

use super::Shell;
use super::ast::Expression;
use super::objects::{self, Object, Objects, from_truth, joined, obscured, one, texts, truth};
use crate::languages::windows;
use crate::pattern::{self, LineSearch};
use crate::programs::key_names;
use crate::text::listed;
use crate::value::{HOLE, Source, Value};

/// Variables that PowerShell sets by itself, to what cannot be known here.
const AUTOMATIC: &str = "? _ lastexitcode iswindows islinux ismacos iscoreclr pid host error matches input pshome
    psversiontable pscmdlet psboundparameters executioncontext psculture";
const PROFILE: &str = "~/Documents/PowerShell/Microsoft.PowerShell_profile.ps1";
/// Without fuel, only variables up to this size stay known.
const SMALL_BYTES: usize = 512;
/// How many paths one string may stand for.
const MAX_SPELLINGS: usize = 16;

impl Shell<'_, '_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Objects {
        match expression {
            Expression::Text(text) if text.contains(HOLE) => one(self.analysis.site.code.hole.derive(text)),
            Expression::Text(text) => one(text.as_str()),
            Expression::Variable(name) | Expression::Splat(name) => self.variable(name),
            Expression::Parameter(..) | Expression::Type(_) => objects::unknown(),
            Expression::Script(block) => vec![self.closure(block)],
            Expression::Group(block) => self.capture(|shell| shell.block(block)),
            Expression::Joined(parts) => self.interpolate(parts),
            Expression::List(items) => items.iter().flat_map(|item| self.expression(item)).collect(),
            Expression::Access(base, steps) => self.nested(|shell| shell.access(base, steps)),
            Expression::Table(entries) => {
                let entries = entries.iter().map(|(key, value)| {
                    (joined(&self.expression(key), "").sketch().to_lowercase(), self.capture(|it| it.statement(value)))
                });
                vec![Object::table(entries.collect())]
            }
            Expression::Unary(operator, operand) => {
                let operand = self.nested(|shell| shell.expression(operand));
                match operator.as_str() {
                    "!" | "-not" => from_truth(truth(&operand).map(|truth| !truth)),
                    "bool" => from_truth(truth(&operand)),
                    "void" => Vec::new(),
                    "-" => one(format!("-{}", joined(&operand, "").sketch())),
                    "io.directoryinfo" | "io.fileinfo" => texts(&operand).into_iter().map(Object::File).collect(),
                    _ => operand,
                }
            }
            Expression::Binary(first, rest) => self.nested(|shell| {
                let first = shell.expression(first);
                rest.iter().fold(first, |left, (operator, right)| {
                    let (left, right) = (shell.afford(&left), shell.expression(right));
                    shell.operate(left, operator, right)
                })
            }),
        }
    }

    /// A copy of these objects if there is fuel to make one, and an unknown one otherwise.
    pub(super) fn afford(&self, objects: &[Object]) -> Objects {
        let has_fuel = self.analysis.has_fuel();
        let counted = &objects[..if has_fuel { objects.len() } else { objects.len().min(SMALL_BYTES / 8) }];
        let size: usize = counted.iter().map(Object::size).sum();
        if has_fuel || size <= SMALL_BYTES {
            self.analysis.spend(size / 16);
            return objects.to_vec();
        }
        let text = |object: &Object| if let Object::Text(text) = object { Some(text.derive(HOLE)) } else { None };
        one(counted.iter().find_map(text).unwrap_or_else(Value::unknown))
    }

    pub(super) fn variable(&self, name: &str) -> Objects {
        let name = match name.split_once(':') {
            Some(("env", name)) => {
                return windows::variable(self.analysis, name).map_or_else(|| self.unset(&format!("env:{name}")), one);
            }
            Some((_, name)) => name,
            None if name == "psitem" => "_",
            None => name,
        };
        match (self.session.variables.get(name), name) {
            (_, "true" | "false") => from_truth(Some(name == "true")),
            (_, "home") => one(self.analysis.tilde(&"~".into())),
            (_, "pwd") => vec![Object::File(self.analysis.folder().into())],
            (Some(value), _) => self.afford(value),
            (None, "null" | "args") => Vec::new(),
            (None, "profile") => vec![Object::File(self.analysis.tilde(&PROFILE.into()))],
            (None, _) if listed(AUTOMATIC, name) || self.analysis.shell.is_open => objects::unknown(),
            (None, _) if self.analysis.shell.settings.refuses_unset => objects::unknown(),
            (None, _) => self.unset(name),
        }
    }

    pub(super) fn unset(&self, name: &str) -> Objects {
        one(Value::default().with_source(Source::Unset(name.into())))
    }

    fn interpolate(&mut self, parts: &[Expression]) -> Objects {
        let is_path = parts.iter().any(|part| matches!(part, Expression::Text(text) if text.contains(['/', '\\'])));
        let mut spellings = vec![Value::default()];
        for part in parts {
            let values = texts(&self.expression(part));
            // A variable holds each value that a branch may have given it, and a path stands for all of them.
            if is_path && values.len() > 1 && values.len() * spellings.len() <= MAX_SPELLINGS {
                let with_each = |start| values.iter().map(move |value| Value::join([start, value], ""));
                spellings = spellings.iter().flat_map(with_each).collect();
            } else {
                let text = Value::join(&values, " ");
                spellings.iter_mut().for_each(|spelling| spelling.push(&text));
            }
        }
        spellings.into_iter().map(Object::Text).collect()
    }

    pub(super) fn operate(&mut self, left: Objects, operator: &str, right: Objects) -> Objects {
        let is_text = |it: &Object| matches!(it, Object::Text(text) | Object::File(text) if !objects::is_number(text));
        match (plain_operator(operator), left.as_slice()) {
            ("+", [only]) if is_text(only) => one(Value::join(&[only.text(), joined(&right, " ")], "")),
            ("+", [Object::Text(_)]) => obscured(&right),
            ("+" | ":", _) => [left, right].concat(),
            ("??", _) if truth(&left) == Some(true) => left,
            ("??", _) => [left, right].concat(),
            ("?", _) => right,
            ("and" | "or", _) => {
                let (sides, decisive) = ([truth(&left), truth(&right)], operator == "-or");
                from_truth(if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) })
            }
            ("join", _) => one(self.analysis.afford(joined(&left, short(&joined(&right, ""))))),
            ("f", _) => {
                let pieces = texts(&right).into_iter().enumerate().take(8);
                one(pieces.fold(joined(&left, ""), |all, (index, it)| self.replace(&all, &format!("{{{index}}}"), &it)))
            }
            ("split", _) => {
                left.iter().flat_map(|text| split(&text.text(), &joined(&right[..right.len().min(1)], ""))).collect()
            }
            ("replace", _) => {
                let (from, to) = texts(&right)
                    .split_first()
                    .map(|(from, to)| (from.clone(), Value::join(to, "")))
                    .unwrap_or_default();
                let replaced = |text: &Value| match from.sketch().trim_end_matches('$') {
                    "=.*" | "=.+" | "=(.*)" | "(?<==).*" | "(?<==).+" if !to.sketch().contains('$') => names_in(text),
                    "\\\\" => self.replace(text, "\\", &to),
                    plain if regex_lite::escape(plain) == plain => self.replace(text, plain, &to),
                    _ => text.derive(HOLE),
                };
                texts(&left).iter().map(replaced).map(Object::Text).collect()
            }
            ("as", _) => left,
            ("match" | "like" | "notmatch" | "notlike" | "ne", [_, _, ..]) => obscured(&left),
            ("match", _) => {
                let whole = joined(&left, "").derive(HOLE);
                let first = if joined(&right, "").sketch().contains('=') { names_in(&whole) } else { whole.clone() };
                self.set("matches", [whole.clone(), first, whole].map(Object::Text).into());
                from_truth(self.compare(&left, "match", &right))
            }
            (operator, _) => from_truth(self.compare(&left, operator, &right)),
        }
    }

    pub(super) fn replace(&self, text: &Value, from: &str, to: &Value) -> Value {
        let is_small = !from.is_empty() && text.sketch().matches(from).count() * to.sketch().len() < 1 << 16;
        let mut replaced = text.derive(if is_small { text.sketch().replace(from, to.sketch()) } else { HOLE.into() });
        crate::value::add_sources(&mut replaced.sources, &to.sources);
        self.analysis.afford(replaced)
    }

    fn compare(&self, left: &[Object], operator: &str, right: &[Object]) -> Option<bool> {
        let (operator, is_negated) = without_not(operator);
        let (subject, others) = if operator == "contains" { (right, left) } else { (left, right) };
        let known = |objects: &[Object]| {
            let text = Some(joined(objects, "")).filter(|text| objects.len() < 2 && !objects::is_number(text))?;
            text.known().map(str::to_lowercase)
        };
        let subject = known(subject)?;
        let holds = match operator {
            "eq" => subject == known(others)?,
            "like" => pattern::try_match(&known(others)?.replace('\\', "/"), &subject.replace('\\', "/"))?,
            "in" | "contains" => others.chunks(1).map(known).collect::<Option<Vec<_>>>()?.contains(&subject),
            "match" if self.analysis.has_fuel() && subject.len() < 1024 => {
                self.analysis.spend(200);
                search(others)?.selects(&subject)?
            }
            _ => return None,
        };
        Some(holds != is_negated)
    }
}

/// A separator, which must not make a joined text much longer than its parts.
fn short(separator: &Value) -> &str {
    if separator.sketch().len() <= 16 { separator.sketch() } else { "\0" }
}

/// `-ceq` and `-ieq` as `eq`.
pub fn plain_operator(operator: &str) -> &str {
    let name = operator.strip_prefix('-').unwrap_or(operator);
    let is_cased = |rest: &&str| listed("eq ne like notlike match notmatch replace split contains in", rest);
    name.strip_prefix(['c', 'i']).filter(is_cased).unwrap_or(name)
}

/// A comparison without its negation, and whether it had one.
pub fn without_not(operator: &str) -> (&str, bool) {
    if operator == "ne" {
        ("eq", true)
    } else {
        operator.strip_prefix("not").map_or((operator, false), |rest| (rest, true))
    }
}

/// What `-match` looks for.
pub fn search(pattern: &[Object]) -> Option<LineSearch> {
    let patterns = vec![joined(pattern, "|").known().filter(|it| it.len() < 1024)?.into()];
    Some(LineSearch { patterns, ignore_case: true, ..LineSearch::default() })
}

/// What stands before the `=` of each line.
pub fn names_in(text: &Value) -> Value {
    Value::unknown_from(key_names(&text.clone().into()).sources)
}

pub fn split(text: &Value, separator: &Value) -> Objects {
    match separator.sketch() {
        "=" if !text.sources.is_empty() => vec![Object::Text(names_in(text)), Object::Text(text.derive(HOLE))],
        plain @ ("=" | "," | ";" | " " | "\n") => objects::lines(&text.derive(text.sketch().replace(plain, "\n"))),
        _ => one(text.derive(HOLE)),
    }
}
