//! `test`, `[` and `[[`: decided where the values and files are known.

use super::ast::{Part, Word, bare};
use super::state::Outcome;
use crate::analysis::Analysis;
use crate::pattern;
use crate::text::{is_name, listed};
use crate::value::{HOLE, Value};
use crate::world::Kind;

const COMPARISONS: &str = "= == != =~ < > -eq -ne -lt -le -gt -ge -nt -ot -ef";
/// Longer tests are left undecided, which also bounds their nesting.
const MAX_TERMS: usize = 100;

struct Term {
    value: Value,
    /// Inside `[[`, only unquoted text is an operator.
    may_be_operator: bool,
}

impl Term {
    fn is(&self, operators: &str) -> bool {
        self.may_be_operator && listed(operators, self.value.sketch())
    }
}

impl Analysis<'_> {
    pub(super) fn test(&mut self, arguments: &[Value]) -> Outcome {
        let terms: Vec<_> =
            arguments.iter().map(|value| Term { value: value.clone().certain(), may_be_operator: true }).collect();
        self.conclude(&terms, false)
    }

    pub(super) fn conditional(&mut self, words: &[Word]) -> Outcome {
        let mut terms: Vec<Term> = Vec::new();
        for word in words {
            let is_pattern = terms.last().is_some_and(|last| last.is("= == !="));
            let value = if is_pattern { self.pattern(word) } else { self.string(word).certain() };
            // Quotes change what a regular expression means, and the value no longer shows them.
            let is_quoted = word.iter().any(|part| matches!(part, Part::Quoted(_) | Part::Double(_)));
            let is_blurred = is_quoted && terms.last().is_some_and(|last| last.is("=~"));
            let value = if is_blurred { Value::unknown() } else { value };
            terms.push(Term { value, may_be_operator: bare(word).is_some() && !is_pattern });
        }
        self.conclude(&terms, true)
    }

    fn conclude(&mut self, terms: &[Term], is_extended: bool) -> Outcome {
        let is_readable = terms.len() <= MAX_TERMS && !terms.iter().any(|term| term.value.loose);
        let holds = is_readable.then(|| self.holds(terms, is_extended)).flatten();
        let outcome = Outcome::of(&self.shell, holds);
        let unset = terms.iter().filter_map(|term| term.value.unset_variable()).filter(|name| is_name(name));
        let unset: Vec<_> = unset.cloned().collect();
        if !unset.is_empty() {
            unset.iter().for_each(|name| self.set_variable(name, Value::unknown()));
            self.if_set_after_all = Some(self.shell.clone());
        }
        outcome
    }

    fn holds(&mut self, terms: &[Term], is_extended: bool) -> Option<bool> {
        if let [left, operator, right] = terms
            && operator.is(COMPARISONS)
        {
            return self.compare(&left.value, operator.value.sketch(), &right.value, is_extended);
        }
        for (operator, decisive) in
            if is_extended { [("||", true), ("&&", false)] } else { [("-o", true), ("-a", false)] }
        {
            let mut depth = 0;
            let split = terms.iter().enumerate().position(|(index, term)| {
                depth += i32::from(term.is("(")) - i32::from(term.is(")"));
                depth == 0 && index > 0 && index + 1 < terms.len() && term.is(operator)
            });
            if let Some(split) = split {
                let sides = [self.holds(&terms[..split], is_extended), self.holds(&terms[split + 1..], is_extended)];
                return if sides.contains(&Some(decisive)) { Some(decisive) } else { sides[0].and(sides[1]) };
            }
        }
        match terms {
            [] => Some(false),
            [only] => is_filled(&only.value),
            [not, rest @ ..] if not.is("!") => self.holds(rest, is_extended).map(|holds| !holds),
            [open, inside @ .., close] if open.is("(") && close.is(")") => self.holds(inside, is_extended),
            [operator, operand] => self.unary(operator.value.sketch(), &operand.value),
            _ => None,
        }
    }

    fn unary(&self, operator: &str, operand: &Value) -> Option<bool> {
        match operator {
            "-n" => return is_filled(operand),
            "-z" => return is_filled(operand).map(|filled| !filled),
            "-v" => {
                return self
                    .assigned(operand.known().filter(|name| is_name(name))?)
                    .map_or(Some(false), |value| value.known().map(|_| true));
            }
            _ if !listed("-e -a -f -d -L -h -r -w -x -s", operator) => return None,
            _ if operand.sketch().is_empty() => return Some(false),
            _ => {}
        }
        let target = if listed("-L -h", operator) { self.entry(operand) } else { self.file(operand) };
        if !self.exists(&target)? {
            return Some(false);
        }
        match (operator, self.kind(&target)?) {
            ("-f", kind) => Some(kind == Kind::File),
            ("-d", kind) => Some(kind == Kind::Folder),
            ("-L" | "-h", kind) => Some(kind == Kind::Link),
            ("-x" | "-w", _) => None,
            ("-s", _) => self.world.size(&target.path).filter(|&size| size > 0).map(|_| true),
            _ => Some(true),
        }
    }

    fn compare(&mut self, left: &Value, operator: &str, right: &Value, is_extended: bool) -> Option<bool> {
        if operator == "=~" {
            self.forget("BASH_REMATCH");
        }
        let (left, right) = (left.known()?, right.known()?);
        if operator == "=~" {
            self.spend(50 + left.len() * right.len() / 64);
            return Some(regex_lite::Regex::new(Some(right).filter(|_| self.has_fuel())?).ok()?.is_match(left));
        } else if listed("= == !=", operator) {
            let is_same = if is_extended { pattern::try_match(right, left)? } else { left == right };
            return Some(is_same == (operator != "!="));
        }
        let mut number = |text: &str| if is_extended { self.calculate(text) } else { text.trim().parse().ok() };
        let holds: fn(&i64, &i64) -> bool = match operator {
            "-eq" => i64::eq,
            "-ne" => i64::ne,
            "-lt" => i64::lt,
            "-le" => i64::le,
            "-gt" => i64::gt,
            "-ge" => i64::ge,
            _ => return None,
        };
        Some(holds(&number(left)?, &number(right)?))
    }
}

fn is_filled(value: &Value) -> Option<bool> {
    let text = value.sketch();
    (text.is_empty() || text.contains(|character| character != HOLE)).then_some(!text.is_empty())
}
