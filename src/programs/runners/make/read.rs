//! Reading a makefile: assignments, conditionals, includes and rules.

use std::rc::Rc;

use super::expand::split_outside;
use super::{Line, Make, Rule, Variable};
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::programs::runners::{DEPTH_RESERVE, Excerpt, ends_in_backslash, lines, load, output_of};
use crate::text::listed;
use crate::value::{HOLE, Value};

/// One `ifeq` … `endif`. `None` is undecided.
struct Conditional {
    is_active: Option<bool>,
    was_taken: Option<bool>,
}

impl Make {
    pub(super) fn read(&mut self, analysis: &mut Analysis, file: &Rc<Code>) {
        // Help targets search this list for comments, which shows nothing of an included `.env`.
        if let Some(name) = file.file.as_ref().filter(|name| !crate::dotenv::has_usual_name(name)) {
            let path = crate::path::join(&analysis.world.start, name);
            let name = crate::path::below(&path, analysis.folder()).unwrap_or(&path);
            self.assign(analysis, &format!("MAKEFILE_LIST += {name}"));
        }
        let (mut conditionals, mut rule, doubts) = (Vec::<Conditional>::new(), None::<usize>, self.doubts);
        let (mut lines, mut prefix) = (lines(file, ends_in_backslash), '\t');
        while let Some(line) = lines.next().filter(|_| !self.has_stopped && !analysis.has_given_up()) {
            analysis.spend(conditionals.len() / 8);
            let is_skipped = conditionals.iter().any(|conditional| conditional.is_active == Some(false));
            self.doubts = doubts + conditionals.iter().filter(|conditional| conditional.is_active.is_none()).count();
            if let Some(rule) = rule.filter(|_| line.text().starts_with(prefix)) {
                let excerpt = Excerpt { range: line.range.start + prefix.len_utf8()..line.range.end, ..line };
                self.rules[rule].recipe.extend((!is_skipped).then_some(Line { excerpt, is_doubtful: self.doubts > 0 }));
                continue;
            }
            let text = without_comment(line.text());
            let (word, rest) = first_word(&text);
            if word.is_empty() && rest.is_empty() {
                continue;
            }
            line.cite(analysis, |analysis| match word {
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                    let is_active = if is_skipped { Some(false) } else { self.condition(analysis, word, rest) };
                    conditionals
                        .push(Conditional { is_active, was_taken: if is_skipped { Some(true) } else { is_active } });
                }
                "else" => conditionals.last_mut().into_iter().for_each(|it| self.otherwise(analysis, it, rest)),
                "endif" => drop(conditionals.pop()),
                _ if word == "define" || listed("export override", word) && first_word(rest).0 == "define" => {
                    let body = definition(&mut lines);
                    let head = text.replacen("define", "", 1);
                    let operator = if head.contains('=') { "" } else { "=" };
                    (!is_skipped).then(|| self.assign(analysis, &format!("{}{operator}{body}", head.trim())));
                }
                _ if is_skipped => {}
                _ => {
                    rule = self.statement(analysis, &line, &text);
                    if word == ".RECIPEPREFIX" {
                        prefix = self.value(analysis, word).sketch().chars().next().unwrap_or('\t');
                    }
                }
            });
        }
        self.doubts = doubts;
    }

    fn condition(&mut self, analysis: &mut Analysis, word: &str, rest: &str) -> Option<bool> {
        let holds = if word.ends_with("def") {
            let name = self.expand(analysis, rest);
            let value = self.variable(analysis, name.known()?.trim()).value;
            (value.sketch() != "\0").then(|| !value.sketch().is_empty())?
        } else {
            let (left, right) = match rest.trim_end().strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
                Some(inner) => split_outside(inner, b",")?,
                None => rest.get(1..)?.split_once(['"', '\'']).map(|(left, right)| (left, right.trim()))?,
            };
            let [left, right] = [left, right].map(|side| self.expand(analysis, side.trim().trim_matches(['"', '\''])));
            left.known()?.trim() == right.known()?.trim()
        };
        Some(holds != word.starts_with("ifn"))
    }

    fn otherwise(&mut self, analysis: &mut Analysis, conditional: &mut Conditional, rest: &str) {
        let holds = match first_word(rest) {
            _ if conditional.was_taken == Some(true) => Some(false),
            ("", _) => Some(true),
            (word, rest) => self.condition(analysis, word, rest),
        };
        conditional.is_active = holds.filter(|holds| !holds || conditional.was_taken.is_some());
        conditional.was_taken = if holds == Some(false) { conditional.was_taken } else { holds };
    }

    /// Reads a line that is no recipe or conditional. Gives the rule that it starts, if it does.
    fn statement(&mut self, analysis: &mut Analysis, line: &Excerpt, text: &str) -> Option<usize> {
        // The values of an included secret file are holes.
        let origin = if text.contains(HOLE) { line.file.hole.clone() } else { Value::default() };
        if self.assign_from(analysis, text, &origin) {
            return None;
        }
        match first_word(text) {
            ("include" | "-include" | "sinclude", names) => self.include(analysis, names),
            ("export", "") => self.exports_all = true,
            ("export", names) => {
                let names = self.words(analysis, names);
                self.exports_all |= names.iter().any(|name| name.contains(HOLE));
                self.exported.extend(names);
            }
            ("undefine", name) => drop(self.variables.remove(name.trim())),
            _ if split_outside(text, b":").is_some() => return self.rule(analysis, line, text),
            _ => self.is_open |= self.expand(analysis, text).known().is_none(),
        }
        None
    }

    fn include(&mut self, analysis: &mut Analysis, names: &str) {
        for name in self.words(analysis, names) {
            // A compiler's dependency files are many, and hold no commands.
            if listed("d Po Plo", crate::path::extension(&name)) {
                continue;
            }
            for name in analysis.glob(&analysis.tilde(&name.into())) {
                let can_read = analysis.has_fuel() && analysis.depth_left() > DEPTH_RESERVE;
                match can_read.then(|| load(analysis, name.sketch())).flatten() {
                    Some(file) => analysis.nested(|analysis| self.read(analysis, &file)),
                    None => {
                        self.is_open |= !can_read || name.known().is_none() || self.explicit.contains_key(name.sketch())
                    }
                }
            }
        }
    }

    fn rule(&mut self, analysis: &mut Analysis, line: &Excerpt, text: &str) -> Option<usize> {
        let (targets, rest) = split_outside(text, b":")?;
        let targets = self.words(analysis, &targets.trim_end_matches('&').replace("\\:", ":"));
        let (is_double, rest) = (rest.starts_with(':'), rest.trim_start_matches(':'));
        let head = split_outside(rest, b";").map_or(rest, |(head, _)| head);
        if split_outside(head, b"=").is_some() {
            let assignment = Rc::<str>::from(rest.trim());
            targets.into_iter().for_each(|it| self.target_variables.entry(it).or_default().push(assignment.clone()));
            return None;
        }
        let (pattern, prerequisites) = split_outside(head, b":").unwrap_or(("", head));
        let mut rule = Rule {
            patterns: self.words(analysis, pattern),
            prerequisites: self.words(analysis, &prerequisites.replace('|', " ").replace("\\:", ":")),
            is_additional: is_double || self.doubts > 0,
            ..Rule::default()
        };
        if let Some((_, command)) = split_outside(line.text(), b";").filter(|_| head.len() < rest.len()) {
            let excerpt = Excerpt { range: line.range.end - command.len()..line.range.end, ..line.clone() };
            rule.recipe.push(Line { excerpt, is_doubtful: self.doubts > 0 });
        }
        let index = self.rules.len();
        for target in targets {
            if target.contains('%') {
                self.implicit.push(index);
                rule.patterns.push(target);
                continue;
            }
            let is_special = target.starts_with('.') && !target.contains('/');
            if !is_special && self.variables.get(".DEFAULT_GOAL").is_none_or(|goal| goal.value == *"") {
                self.set(".DEFAULT_GOAL", target.as_str().into());
            }
            self.explicit.entry(target.strip_prefix("./").unwrap_or(&target).into()).or_default().push(index);
        }
        self.rules.push(rule);
        Some(index)
    }

    /// Carries out `text` if it is an assignment.
    pub(super) fn assign(&mut self, analysis: &mut Analysis, text: &str) -> bool {
        self.assign_from(analysis, text, &Value::default())
    }

    fn assign_from(&mut self, analysis: &mut Analysis, text: &str, origin: &Value) -> bool {
        let Some((left, right)) = split_outside(text, b"=") else { return false };
        let head = left.trim_end_matches([':', '+', '?', '!']);
        if split_outside(head, b":").is_some() {
            return false;
        }
        let mut words = self.words(analysis, head);
        let (name, operator) = (words.pop().unwrap_or_default(), &left[head.len()..]);
        let is_fixed = words.iter().any(|word| word == "override");
        self.exported.extend(words.iter().any(|word| word == "export").then(|| name.clone()));
        if self.variables.get(&name).is_some_and(|old| old.is_fixed && !is_fixed) {
            return true;
        }
        let old = self.defined(analysis, &name);
        let is_recursive = match operator {
            "+" => old.as_ref().is_none_or(|old| old.is_recursive),
            _ => matches!(operator, "" | "?"),
        };
        let mut value = origin.derive(right.trim_start());
        if !is_recursive && right.contains('$') {
            value = self.expand(analysis, value.sketch());
        }
        value = match (operator, &old) {
            ("?", Some(_)) => return true,
            ("+", Some(old)) => analysis.afford(Value::join([&old.value, &value], " ")),
            ("!", _) => output_of(analysis, &value),
            _ => value,
        };
        if self.doubts > 0 {
            value = value.either(&old.unwrap_or_default().value);
        }
        self.variables.insert(name, Variable { value, is_recursive, is_fixed });
        true
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find([' ', '\t', '(', '=']).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// A line outside a recipe, joined with those that continue it.
fn without_comment(line: &str) -> String {
    let line = split_outside(line, b"#").map_or(line, |(before, _)| before);
    Vec::from_iter(line.split("\\\n").map(str::trim_ascii_start)).join(" ").replace("\\#", "#")
}

/// The lines of a `define`, up to its `endef`.
fn definition(lines: &mut impl Iterator<Item = Excerpt>) -> String {
    let mut depth = 1;
    let body = lines.take_while(|line| {
        let word = first_word(line.text()).0;
        depth += i32::from(word == "define") - i32::from(word == "endef");
        depth > 0
    });
    Vec::from_iter(body.map(|line| line.text().to_owned())).join("\n")
}
