//! Shell arithmetic, in which any number may be unknown.

use super::ast::Part;
use crate::analysis::Analysis;
use crate::value::{HOLE, Value};

type Number = Option<i64>;

/// Binary operators by how tightly they bind, longer spellings first.
#[rustfmt::skip]
const BINARY: [(&str, u8); 19] = [
    ("||", 1), ("&&", 2), ("==", 6), ("!=", 6), ("<<", 8), (">>", 8), ("<=", 7), (">=", 7), ("**", 11), ("|", 3),
    ("^", 4), ("&", 5), ("<", 7), (">", 7), ("+", 9), ("-", 9), ("*", 10), ("/", 10), ("%", 10),
];
const MAX_NESTING: usize = 64;

impl Analysis<'_> {
    pub(super) fn arithmetic(&mut self, expression: &[Part]) -> Number {
        let expression = self.string(expression).certain();
        self.calculate(expression.sketch())
    }

    pub(super) fn calculate(&mut self, text: &str) -> Number {
        if text.trim().is_empty() {
            return Some(0);
        }
        let mut calculator = Calculator { analysis: self, rest: text, runs: Some(true), nesting: 0 };
        let result = calculator.sequence();
        result.filter(|_| calculator.rest.trim().is_empty())
    }
}

pub fn number_value(number: Number) -> Value {
    number.map_or_else(Value::unknown, |number| number.to_string().into())
}

struct Calculator<'c, 'a> {
    analysis: &'c mut Analysis<'a>,
    rest: &'c str,
    /// Whether the part being read is evaluated, as far as that is known.
    runs: Option<bool>,
    nesting: usize,
}

impl<'c> Calculator<'c, '_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn sequence(&mut self) -> Number {
        let mut result = self.choice();
        while self.eat(",") {
            result = self.choice();
        }
        result
    }

    fn only_if(&mut self, condition: Option<bool>, read: impl FnOnce(&mut Self) -> Number) -> Number {
        let outer = self.runs;
        self.runs = if outer == Some(false) || condition == Some(false) { Some(false) } else { outer.and(condition) };
        let result = self.deeper(read);
        self.runs = outer;
        result
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Number) -> Number {
        if self.nesting == MAX_NESTING {
            self.rest = "";
            return None;
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    fn choice(&mut self) -> Number {
        let test = self.binary(1);
        if !self.eat("?") {
            return test;
        }
        let holds = test.map(|test| test != 0);
        let first = self.only_if(holds, Self::sequence);
        self.eat(":");
        let second = self.only_if(holds.map(|holds| !holds), Self::choice);
        if holds? { first } else { second }
    }

    fn binary(&mut self, weakest: u8) -> Number {
        let mut left = self.deeper(Self::operand);
        loop {
            let next = BINARY.into_iter().find(|(operator, _)| self.rest.trim_start().starts_with(operator));
            let Some((operator, strength)) = next.filter(|(_, strength)| *strength >= weakest) else { return left };
            self.eat(operator);
            let needed = if strength <= 2 { left.map(|left| (left != 0) == (operator == "&&")) } else { Some(true) };
            let right = self.only_if(needed, |this| this.binary(strength + u8::from(operator != "**")));
            left = apply(operator, left, if needed == Some(false) { Some(0) } else { right });
        }
    }

    fn operand(&mut self) -> Number {
        if self.eat("(") {
            let inside = self.sequence();
            self.eat(")");
            return inside;
        }
        for (token, step) in [("++", 1), ("--", -1)] {
            let before = self.rest;
            if self.eat(token)
                && self.rest.trim_start().starts_with(|first: char| first.is_alphabetic() || first == '_')
            {
                let name = self.token();
                return self.store(name, apply("+", self.load(name), Some(step)));
            }
            self.rest = before;
        }
        if let Some(sign) = ["-", "+", "!", "~"].into_iter().find(|sign| self.eat(sign)) {
            let number = self.deeper(Self::operand)?;
            return Some(match sign {
                "-" => number.wrapping_neg(),
                "!" => (number == 0).into(),
                "~" => !number,
                _ => number,
            });
        }
        let token = self.token();
        if !crate::text::is_name(token) {
            return literal(token);
        }
        if self.eat("[") {
            self.sequence();
            self.eat("]");
            self.update(None, |this, _| this.analysis.forget(token));
            return None;
        }
        self.update(self.load(token), |this, result| _ = this.store(token, result))
    }

    /// Reads an assignment or `++` after a variable, if one follows.
    fn update(&mut self, old: Number, store: impl FnOnce(&mut Self, Number)) -> Number {
        if let Some(step) = ["++", "--"].into_iter().find(|step| self.eat(step)) {
            store(self, apply(&step[1..], old, Some(1)));
            return old;
        }
        let rest = self.rest.trim_start();
        let assigns = |operator: &&str| {
            rest.strip_prefix(operator).is_some_and(|rest| rest.starts_with('=') && !rest.starts_with("=="))
        };
        let Some(operator) = ["", "+", "-", "*", "/", "%", "<<", ">>", "&", "^", "|"].into_iter().find(assigns) else {
            return old;
        };
        self.rest = &rest[operator.len() + 1..];
        let right = self.choice();
        let result = if operator.is_empty() { right } else { apply(operator, old, right) };
        store(self, result);
        result
    }

    fn token(&mut self) -> &'c str {
        let rest = self.rest.trim_start();
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '#' | HOLE));
        let (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        self.rest = rest;
        token
    }

    fn load(&self, name: &str) -> Number {
        let value = self.analysis.variable(name);
        match value.certain().known()?.trim() {
            "" => Some(0),
            text => {
                text.strip_prefix('-').map_or_else(|| literal(text), |digits| literal(digits).map(i64::wrapping_neg))
            }
        }
    }

    fn store(&mut self, name: &str, number: Number) -> Number {
        if self.runs != Some(false) {
            self.analysis.set_variable(name, number_value(self.runs.and(number)));
        }
        number
    }
}

fn literal(text: &str) -> Number {
    let (radix, digits) = match text.split_once('#') {
        Some((radix, digits)) => (radix.parse().ok().filter(|radix| (2..=36).contains(radix))?, digits),
        None if text.starts_with("0x") || text.starts_with("0X") => (16, &text[2..]),
        None => (if text.starts_with('0') { 8 } else { 10 }, text),
    };
    i64::from_str_radix(digits, radix).ok()
}

fn apply(operator: &str, left: Number, right: Number) -> Number {
    let (left, right) = (left?, right?);
    Some(match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "**" => left.wrapping_pow(right.try_into().ok()?),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        _ => left.checked_rem(right)?,
    })
}
