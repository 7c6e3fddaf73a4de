//! The expressions of a justfile.

use std::collections::HashMap;

use super::read::Justfile;
use crate::analysis::Analysis;
use crate::path;
use crate::programs::runners::{DEPTH_RESERVE, output_of};
use crate::value::{HOLE, Value};

/// What nests deeper is unknown.
const MAX_DEPTH: usize = 24;

pub enum Expression {
    Text(String),
    Name(String),
    /// A function. Backticks are `shell`, and `if` takes the two sides of its test and then its two branches.
    Call(String, Vec<Expression>),
    Joined(Vec<Expression>),
    Unknown,
}

/// What is left to read.
pub struct Cursor<'t> {
    pub rest: &'t str,
    depth: usize,
    /// Inside brackets, a line break is a blank.
    brackets: usize,
}

impl<'t> Cursor<'t> {
    pub fn new(rest: &'t str) -> Self {
        Self { rest, depth: 0, brackets: 0 }
    }

    fn skip_blanks(&mut self) {
        let is_blank = |character| matches!(character, ' ' | '\t') || character == '\n' && self.brackets > 0;
        self.rest = self.rest.trim_start_matches(is_blank);
        while let Some(rest) = self.rest.strip_prefix("\\\n") {
            self.rest = rest.trim_start_matches(is_blank);
        }
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    pub fn is_at_line_end(&mut self) -> bool {
        self.skip_blanks();
        self.rest.is_empty() || self.rest.starts_with(['\n', '#'])
    }

    pub fn is_at_string(&mut self) -> bool {
        self.skip_blanks();
        self.rest.starts_with(['"', '\''])
    }

    pub fn name(&mut self) -> Option<&'t str> {
        self.skip_blanks();
        let end = self.rest.find(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '_' | '-'));
        let name;
        (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        (!name.is_empty()).then_some(name)
    }

    /// Expressions up to `closing`, with or without commas.
    pub fn list(&mut self, closing: &str) -> Vec<Expression> {
        let mut items = Vec::new();
        self.brackets += 1;
        while !self.eat(closing) {
            let before = self.rest.len();
            items.push(self.expression());
            if !self.eat(",") && self.rest.len() == before {
                break;
            }
        }
        self.brackets -= 1;
        items
    }

    pub fn arguments(&mut self) -> Vec<Expression> {
        if self.eat("(") { self.list(")") } else { Vec::new() }
    }

    pub fn expression(&mut self) -> Expression {
        let slash = || Expression::Text("/".into());
        let mut parts = vec![if self.rest.trim_start_matches(' ').starts_with('/') {
            Expression::Joined(Vec::new())
        } else {
            self.value()
        }];
        loop {
            if self.eat("/") {
                parts.push(slash());
            } else if !self.eat("+") {
                return if parts.len() == 1 { parts.remove(0) } else { Expression::Joined(parts) };
            }
            parts.push(self.value());
        }
    }

    pub fn value(&mut self) -> Expression {
        if let Some(quote) = ["'''", "\"\"\"", "```", "'", "\"", "`"].into_iter().find(|quote| self.eat(quote)) {
            return self.string(quote);
        } else if self.depth >= MAX_DEPTH {
            return Expression::Unknown;
        }
        self.depth += 1;
        let value = match self.name() {
            Some("if") => self.conditional(),
            Some("x") if self.rest.starts_with(['"', '\'']) => Expression::Call("x".into(), vec![self.value()]),
            Some(name) if self.rest.starts_with('(') => Expression::Call(name.into(), self.arguments()),
            Some(name) => Expression::Name(name.into()),
            None if self.eat("(") => Expression::Joined(self.list(")")),
            None => Expression::Unknown,
        };
        self.depth -= 1;
        value
    }

    fn string(&mut self, quote: &str) -> Expression {
        let mut text = String::new();
        let mut characters = self.rest.chars();
        while !characters.as_str().starts_with(quote)
            && let Some(character) = characters.next()
        {
            match (character == '\\' && quote.starts_with('"')).then(|| characters.next()).flatten() {
                Some('n') => text.push('\n'),
                Some('t') => text.push('\t'),
                escaped => text.push(escaped.unwrap_or(character)),
            }
        }
        self.rest = characters.as_str().strip_prefix(quote).unwrap_or_default();
        let text = Expression::Text(text);
        if quote.starts_with('`') { Expression::Call("shell".into(), vec![text]) } else { text }
    }

    fn conditional(&mut self) -> Expression {
        let left = self.expression();
        let operator = ["==", "!=", "=~", "!~"].into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        let right = self.expression();
        let branch =
            |cursor: &mut Self| if cursor.eat("{") { Expression::Joined(cursor.list("}")) } else { cursor.value() };
        let then = branch(self);
        self.eat("else");
        Expression::Call(format!("if{operator}"), vec![left, right, then, branch(self)])
    }
}

/// The variables of a justfile, each worked out when first needed, and the running recipe's parameters.
pub struct Scope<'j> {
    justfile: &'j Justfile,
    values: HashMap<String, Value>,
    pub parameters: HashMap<String, Value>,
    pub invoked_in: String,
}

impl<'j> Scope<'j> {
    pub fn new(justfile: &'j Justfile, invoked_in: &str, overrides: HashMap<String, Value>) -> Self {
        Self { justfile, values: overrides, parameters: HashMap::new(), invoked_in: invoked_in.into() }
    }

    pub fn get(&mut self, analysis: &mut Analysis, name: &str) -> Value {
        if let Some(value) = self.parameters.get(name).or(self.values.get(name)) {
            return analysis.afford(value.clone());
        }
        let Some(assignment) = self.justfile.assignment(name) else { return Value::unknown() };
        // A variable that refers to itself meets this.
        self.values.insert(name.into(), Value::unknown());
        let value = assignment.line.cite(analysis, |analysis| self.evaluate(analysis, &assignment.value));
        self.values.insert(name.into(), value.clone());
        value
    }

    pub fn evaluate(&mut self, analysis: &mut Analysis, expression: &Expression) -> Value {
        if analysis.depth_left() <= DEPTH_RESERVE {
            return Value::unknown();
        }
        analysis.nested(|analysis| match expression {
            Expression::Text(text) => text.as_str().into(),
            Expression::Name(name) => self.get(analysis, name),
            Expression::Joined(parts) => Value::join(&self.each(analysis, parts), ""),
            Expression::Call(name, parts) if name.starts_with("if") && parts.len() == 4 => {
                let [left, right] = [0, 1].map(|side| self.evaluate(analysis, &parts[side]));
                match left.known().zip(right.known()).filter(|_| name.ends_with('=')) {
                    Some((left, right)) => {
                        self.evaluate(analysis, &parts[if (left == right) == (name == "if==") { 2 } else { 3 }])
                    }
                    None => self.evaluate(analysis, &parts[2]).either(&self.evaluate(analysis, &parts[3])),
                }
            }
            Expression::Call(name, arguments) => {
                let arguments = self.each(analysis, arguments);
                self.function(analysis, &name.replace("_directory", "_dir"), &arguments)
            }
            Expression::Unknown => Value::unknown(),
        })
    }

    fn each(&mut self, analysis: &mut Analysis, expressions: &[Expression]) -> Vec<Value> {
        expressions.iter().map(|expression| self.evaluate(analysis, expression)).collect()
    }

    fn function(&self, analysis: &mut Analysis, name: &str, arguments: &[Value]) -> Value {
        match (name, arguments) {
            ("shell", [command, ..]) => output_of(analysis, command),
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                analysis.assigned(name.sketch()).or(default.first().cloned()).unwrap_or_else(Value::unknown)
            }
            ("justfile_dir" | "source_dir", _) => self.justfile.folder.as_str().into(),
            ("invocation_dir" | "invocation_dir_native", _) => self.invoked_in.as_str().into(),
            ("home_dir", _) => analysis.variable("HOME"),
            ("just_executable", _) => "just".into(),
            ("os", _) => std::env::consts::OS.into(),
            ("os_family", _) => std::env::consts::FAMILY.into(),
            ("quote", [text]) => text.quoted(),
            ("join", _) => Value::join(arguments, "/"),
            ("x", [text]) if !text.sketch().contains('$') => analysis.tilde(text),
            ("clean" | "trim", [text]) => text.derive(text.sketch().trim()),
            ("absolute_path" | "canonicalize", [file]) => file.derive(path::join(analysis.folder(), file.sketch())),
            ("parent_dir", [file]) => file.derive(path::parent(file.sketch())),
            _ => Value::join(arguments, "").derive(HOLE),
        }
    }
}
