//! Operators, calls and their arguments.

use super::Parser;
use crate::languages::interpreted::Language::{Awk, Perl, Php, Ruby};
use crate::languages::interpreted::object::Object;
use crate::languages::interpreted::tree::{Binding, Call, Node};
use crate::text::listed;

/// Binary operators, loosest first. In each row a longer one comes before its own start.
const LEVELS: [&str; 6] = [
    "|| ??",
    "&&",
    "=== !== == != =~ !~ <=> <= >= eq ne lt gt le ge cmp ~ in",
    "<< >> < > | & ... ..",
    "+ - .",
    "** * / % ^",
];
const COMPARISON_LEVEL: usize = 2;
const SUM_LEVEL: usize = 4;
/// The variable that `$1` and its like are taken from.
pub const GROUPS: &str = "=~ groups";
/// Words that go on with an expression or end it, and so start no argument.
const CONNECTIVES: &str =
    "if unless while until for foreach and or do end then else rescue in as eq ne lt gt le ge cmp";

impl Parser<'_> {
    pub fn expression(&mut self) -> Node {
        self.deeper(|this| {
            let mut node = this.assignment();
            while let Some(operator) = this.eat_any("or and")
                && this.descend()
            {
                this.skip(true);
                node = Node::binary(operator, node, this.assignment());
            }
            node
        })
    }

    /// One expression, or a list if commas join several. Perl's lists hold no lists.
    pub fn expression_list(&mut self) -> Node {
        let mut call = self.arguments("");
        match call.positional.len() {
            1 if !self.is(Perl) || !matches!(call.positional[0], Node::Constant(_)) => call.positional.remove(0),
            _ => Node::List(call.positional).member("flat").call(Vec::new(), None),
        }
    }

    pub fn assignment(&mut self) -> Node {
        self.deeper(|this| {
            if this.eat("not") {
                return this.assignment().negated();
            }
            let binding =
                if this.is(Perl) && this.eat_any("my our local").is_some() { Binding::Local } else { Binding::Nearest };
            let (start, left) = (this.at, this.binary(0));
            let name = this.code.text.get(start..this.at).unwrap_or_default().trim();
            if this.eat("?") {
                let yes = this.assignment();
                this.eat(":");
                return Node::branch(left, yes, this.assignment());
            } else if this.sees("=>") {
                return left;
            }
            let Some(operator) = this.eat_any("= += -= *= .= ||= //= ??=") else { return left };
            this.skip(true);
            let (is_name, value) = (crate::text::is_name(name.trim_start_matches(['$', '@'])), this.assignment());
            this.variables.extend(is_name.then_some(name));
            let target = if is_name { this.variable_named(name) } else { left };
            let value = match operator {
                "=" => value,
                _ if !is_name => Node::opaque(vec![value]),
                ".=" => Node::template(vec![this.variable_named(name), value]),
                _ => Node::binary(
                    operator.trim_end_matches('=').replace("//", "||").as_str(),
                    this.variable_named(name),
                    value,
                ),
            };
            target.assign(value, binding)
        })
    }

    fn operator(&mut self, level: usize) -> Option<&'static str> {
        let start = self.at;
        let operator = if level == 0 && self.is(Perl) && self.eat("//") { "||" } else { self.eat_any(LEVELS[level])? };
        let is_other = match operator {
            _ if self.rest().starts_with('=') && level != COMPARISON_LEVEL => true,
            "|" | "&" if self.rest().starts_with(operator) => true,
            "|" | ">" | ">>" => self.is_printing || self.is(Ruby) && operator == "|",
            "." => self.rest().starts_with('.'),
            "in" | "~" => !self.is(Awk),
            _ => false,
        };
        if is_other {
            self.at = start;
        }
        (!is_other).then_some(operator)
    }

    fn binary(&mut self, level: usize) -> Node {
        if level == LEVELS.len() {
            return self.unary();
        }
        let (depth, start) = (self.depth, self.at);
        let mut node = self.binary(level + 1);
        loop {
            // Awk joins what stands side by side.
            let is_joined = self.is(Awk) && level == SUM_LEVEL && self.starts_operand() && !self.sees("/");
            let Some(operator) = is_joined.then_some(".").or_else(|| self.operator(level)).filter(|_| self.descend())
            else {
                break;
            };
            self.skip(!is_joined);
            node = match operator {
                "=~" | "!~" | "~" => self.matched(node, start, operator == "!~"),
                "|" if self.is(Awk) && self.eat("getline") => self.read_line(Node::operation("`", vec![node])),
                "." => Node::template(vec![node, self.binary(level + 1)]),
                _ => Node::binary(operator, node, self.binary(level + 1)),
            };
        }
        self.depth = depth;
        node
    }

    /// The right side of `=~`. A substitution changes the variable on the left, which starts at `start`.
    fn matched(&mut self, subject: Node, start: usize, is_negated: bool) -> Node {
        let name = self.code.text.get(start..self.at).unwrap_or_default().trim_end_matches(['=', '~', '!', ' ']).trim();
        let name = if name.contains([' ', '{', '[']) { "$_" } else { name };
        let test = match self.pattern_operation() {
            Some((regex, None)) => tested(subject, regex),
            Some((regex, Some(new))) => {
                self.variable_named(name).assign(replaced(subject, regex, new), Binding::Nearest)
            }
            None => Node::operation("=~", vec![subject, self.unary()]),
        };
        if is_negated { test.negated() } else { test }
    }

    pub fn unary(&mut self) -> Node {
        self.deeper(|this| {
            this.skip_blanks();
            if let [b'-', letter @ b'a'..=b'z', b' ' | b'$' | b'"', ..] = this.rest().as_bytes()
                && this.is(Perl)
            {
                this.at += 2;
                let file = if this.starts_operand() { this.unary() } else { Node::name("$_") };
                return Node::operation(&format!("-{}", *letter as char), vec![file]);
            }
            if this.is(Perl) && this.eat("\\&") {
                return Node::name(this.take_word());
            }
            match this.eat_any("! ++ -- - + \\ & * new") {
                Some("!") => this.unary().negated(),
                Some("++" | "--" | "-") => Node::opaque(vec![this.unary()]),
                // `&:name` is a block that calls that method.
                Some("&") if this.is(Ruby) && this.eat(":") => {
                    let (start, method) = (this.at, Node::name("_1").member(this.take_word()));
                    Node::function(vec![Node::name("_1")], method.call(Vec::new(), this.site(start)))
                }
                Some("*") if this.is(Ruby) => Node::Spread(this.unary().into()),
                Some(_) => this.unary(),
                None => this.chain(),
            }
        })
    }

    /// An operand with its members, indexes and calls.
    fn chain(&mut self) -> Node {
        self.skip_blanks();
        let (start, mut node) = (self.at, self.operand());
        while self.descend() {
            let is_variable = matches!(node, Node::Name(_) | Node::Member(..));
            let is_close = !self.code.text.get(..self.at).unwrap_or_default().ends_with([' ', '\n']);
            let has_arrow = !self.is(Ruby) && !self.is(Awk) && self.eat("->");
            let is_next =
                |this: &mut Self, token| (has_arrow || is_close && this.rest().starts_with(token)) && this.eat(token);
            node = if is_next(self, "[") {
                let key = self.statements_through("]");
                if node.is_name("Dir") { node.member("glob").call(vec![key], None) } else { node.index(key) }
            } else if self.is(Perl) && (is_variable || has_arrow) && is_next(self, "{") {
                let key = if self.word().is_empty() { self.expression() } else { Node::text(self.take_word()) };
                self.eat("}");
                node.index(key)
            } else if has_arrow || self.eat("::") || self.eat_dot() {
                let name = self.take_word();
                let is_call = self.rest().starts_with('(') || !self.is(Php) && name.starts_with(char::is_lowercase);
                if is_call { self.call(node.member(name), start) } else { node.member(name) }
            } else if self.eat_any("++ --").is_some() {
                node.assign(Node::UNKNOWN, Binding::Nearest)
            } else {
                break;
            };
        }
        node
    }

    /// Ruby's dot, which may start the next line.
    fn eat_dot(&mut self) -> bool {
        let (start, documents) = (self.at, self.after_documents);
        self.skip(true);
        let is_dot = self.is(Ruby) && !self.sees("..") && self.eat_any("&. .").is_some();
        if !is_dot {
            (self.at, self.after_documents) = (start, documents);
        }
        is_dot
    }

    pub fn starts_operand(&mut self) -> bool {
        let (word, rest) = (self.word(), self.rest());
        let is_tight = rest.get(1..).is_some_and(|after| !after.starts_with([' ', '=']));
        match rest.chars().next().unwrap_or(';') {
            _ if !word.is_empty() => !listed(CONNECTIVES, word),
            '"' | '\'' | '`' | '$' | '@' | '(' => true,
            _ if self.is(Awk) => false,
            '[' | '/' | '%' | '!' | '\\' | '*' | '<' => is_tight,
            ':' => self.is(Ruby) && is_tight && !rest.starts_with("::"),
            _ => false,
        }
    }

    /// The arguments and any block of a call, with or without brackets.
    pub fn call(&mut self, callee: Node, start: usize) -> Node {
        let has_brackets = if self.is(Ruby) || self.is(Awk) { self.rest().starts_with('(') } else { self.sees("(") };
        let is_spaced = !self.rest().starts_with(['[', '/', '%', '*', '<']) || self.is(Perl);
        let mut call = match has_brackets && self.eat("(") {
            true => self.arguments(")"),
            false if is_spaced && self.starts_operand() => self.arguments(""),
            false => Call::of(Node::NULL),
        };
        (call.callee, call.site) = (callee, self.site(start));
        if let Some(opener) = self.is(Ruby).then(|| self.eat_any("{ do")).flatten() {
            let parameters = if self.eat("|") { self.parameters("|") } else { vec![Node::name("_1")] };
            let body = if opener == "do" { self.body() } else { self.statements_through("}") };
            call.positional.push(Node::function(parameters, body));
        }
        Node::Call(call.into())
    }

    /// Values separated by commas, up to `closer` if there is one. `key => value` and `key: value` are named.
    pub fn arguments(&mut self, closer: &str) -> Call {
        let mut call = Call::of(Node::NULL);
        let was_printing = self.is_printing;
        self.is_printing &= closer.is_empty();
        loop {
            self.skip(!closer.is_empty() || !call.positional.is_empty());
            if self.rest().is_empty() || !closer.is_empty() && self.eat(closer) {
                break;
            }
            let (word, start) = (self.word(), self.at);
            let after = self.rest()[word.len()..].trim_start_matches(' ');
            let is_label = self.is(Ruby) && self.rest()[word.len()..].starts_with(": ") || after.starts_with("=>");
            let first = match is_label && !word.is_empty() {
                true => Node::text(self.take_word()),
                false if closer.is_empty() => self.assignment(),
                false => self.expression(),
            };
            match ((is_label && self.eat(":") || self.eat("=>")).then(|| self.assignment()), first) {
                (Some(value), Node::Constant(key @ Object::Text(_))) => call.named.push((key.sketch().into(), value)),
                (Some(value), _) | (None, value) => call.positional.push(value),
            }
            if !self.eat(",") && closer.is_empty() {
                break;
            } else if self.at == start {
                self.skip_character();
            }
        }
        self.is_printing = was_printing;
        call
    }
}

/// A test with a pattern, which leaves what its groups match in [`GROUPS`].
pub fn tested(subject: Node, regex: Node) -> Node {
    let set = |name, value| Node::name(name).assign(value, Binding::Nearest);
    let operands = || vec![Node::name("=~ subject"), Node::name("=~ regex")];
    let groups = set(GROUPS, Node::operation("<groups>", operands()));
    Node::Block(vec![set("=~ subject", subject), set("=~ regex", regex), groups, Node::operation("=~", operands())])
}

pub fn replaced(subject: Node, regex: Node, replacement: Node) -> Node {
    subject.member("replace").call(vec![regex, replacement], None)
}
