//! Statements, blocks and definitions.

use super::Parser;
use crate::languages::interpreted::Language::{Awk, Perl, Php, Ruby};
use crate::languages::interpreted::tree::{Binding, Jump, Node};

impl Parser<'_> {
    /// Statements up to one of the `closers`, which is left to be read.
    pub fn statements(&mut self, closers: &str) -> Node {
        let mut nodes = Vec::new();
        loop {
            self.skip(true);
            if self.rest().is_empty() || closers.split_ascii_whitespace().any(|closer| self.sees(closer)) {
                return if self.is(Ruby) { Node::Block(nodes) } else { Node::hoisted(nodes) };
            } else if self.eat(";") {
                continue;
            }
            let start = self.at;
            nodes.push(if self.is(Awk) && closers.is_empty() { self.awk_rule() } else { self.statement() });
            if self.at == start {
                self.skip_character();
            }
        }
    }

    /// The same, with the closer read too.
    pub fn statements_through(&mut self, closer: &str) -> Node {
        let statements = self.statements(closer);
        self.eat(closer);
        statements
    }

    /// A pattern, an action or both. Each may be skipped for a line without the next being skipped too.
    fn awk_rule(&mut self) -> Node {
        if self.sees("function") {
            return self.statement();
        } else if self.eat_any("BEGIN END").is_some() {
            return self.body();
        }
        let pattern = if self.sees("{") { Node::UNKNOWN } else { self.expression() };
        let pattern = if self.eat(",") { Node::opaque(vec![pattern, self.expression()]) } else { pattern };
        let action = if self.sees("{") { self.body() } else { Node::operation("say", vec![Node::name("$_")]) };
        Node::branch(pattern, action, Node::NULL).perhaps()
    }

    pub fn statement(&mut self) -> Node {
        self.deeper(|this| {
            let mut node = match this.compound() {
                Some(compound) if !this.is(Ruby) => return compound,
                Some(compound) => compound,
                None => this.expression(),
            };
            while (this.is(Ruby) || this.is(Perl))
                && let Some(modifier) = this.eat_any("if unless while until for foreach rescue")
                && this.descend()
            {
                let operand = this.expression();
                node = match modifier {
                    "if" => Node::branch(operand, node, Node::NULL),
                    "unless" => Node::branch(operand, Node::NULL, node),
                    "rescue" => Node::Try([node, operand, Node::NULL].into()),
                    "until" => Node::While(operand.negated().into(), node.into()),
                    "while" => this.while_loop(operand, node),
                    _ => Node::For([Node::name("$_"), operand, node].into()),
                };
            }
            node
        })
    }

    /// A statement that starts with a keyword, if one does.
    pub fn compound(&mut self) -> Option<Node> {
        if self.sees("{") && !self.is(Ruby) {
            return Some(self.body());
        }
        let keywords = match self.language {
            Ruby => "if unless while until for def class module begin case",
            Perl => "if unless while until for foreach sub use no package BEGIN END",
            _ => "if while for foreach function class try switch do use namespace",
        };
        Some(match self.eat_any(keywords)? {
            keyword @ ("if" | "unless") => self.conditional(keyword == "unless"),
            keyword @ ("while" | "until") => {
                let (test, body) = (self.condition(), self.body());
                self.while_loop(if keyword == "until" { test.negated() } else { test }, body)
            }
            "for" | "foreach" => self.for_loop(),
            "def" | "sub" | "function" => {
                self.eat("self.");
                let name = Node::name(self.take_word());
                name.assign(self.function(), Binding::Nearest)
            }
            "class" | "module" => {
                self.skip_to(if self.is(Ruby) { ['\n', ';'] } else { ['{', ';'] });
                self.body()
            }
            "use" | "no" | "package" | "namespace" => {
                self.skip_to([';', '{']);
                Node::NULL
            }
            "case" => {
                let subject = Node::declare("case", self.expression());
                Node::Block(vec![subject, self.when()])
            }
            "switch" => {
                let (subject, mut cases) = (self.condition(), Vec::new());
                self.eat("{");
                while let Some(label) = self.eat_any("case default") {
                    let value = (label == "case").then(|| self.unary());
                    self.eat(":");
                    cases.push((value, self.statements("case default }")));
                }
                self.eat("}");
                Node::switch(subject, cases)
            }
            "try" => {
                let (body, mut handlers) = (self.body(), Vec::new());
                while self.eat_any("catch finally").is_some() {
                    self.sees("(").then(|| self.condition());
                    handlers.push(self.body());
                }
                Node::Try([body, Node::Block(handlers), Node::NULL].into())
            }
            _ => self.body(),
        })
    }

    fn condition(&mut self) -> Node {
        if self.is(Ruby) || !self.eat("(") {
            let test = self.expression();
            self.eat_any("then do");
            return test;
        }
        self.statements_through(")")
    }

    /// A block in braces, a single statement, or Ruby's statements up to `end`.
    pub fn body(&mut self) -> Node {
        self.deeper(|this| {
            this.skip(true);
            if !this.is(Ruby) && this.eat("{") {
                return this.statements_through("}");
            } else if !this.is(Ruby) {
                let statement = this.statement();
                this.eat(";");
                return statement;
            }
            let (body, mut others) = (this.statements("end rescue ensure when else"), Vec::new());
            while this.eat_any("rescue ensure when else").is_some() {
                others.push(this.statements("end rescue ensure when else").perhaps());
            }
            this.eat("end");
            if others.is_empty() { body } else { Node::Try([body, Node::Block(others), Node::NULL].into()) }
        })
    }

    fn conditional(&mut self, is_negated: bool) -> Node {
        let test = self.condition();
        let yes = if self.is(Ruby) { self.statements("elsif else end") } else { self.body() };
        self.skip(true);
        let no = match self.eat_any("elsif elseif else") {
            Some("else") => self.body(),
            Some(_) => self.deeper(|this| this.conditional(false)),
            None if self.is(Ruby) => self.statements_through("end"),
            None => Node::NULL,
        };
        Node::branch(if is_negated { test.negated() } else { test }, yes, no)
    }

    /// The remaining arms of Ruby's `case`.
    fn when(&mut self) -> Node {
        self.statements("when else end");
        if !self.eat("when") {
            self.eat("else");
            return self.body();
        }
        let test = Node::binary("in", Node::name("case"), Node::List(self.arguments("").positional));
        self.eat("then");
        let body = self.statements("when else end");
        Node::branch(test, body, self.deeper(Self::when))
    }

    /// Perl's `while (<FILE>)` puts each line in `$_`.
    fn while_loop(&mut self, test: Node, body: Node) -> Node {
        let reads_line = self.is(Perl) && matches!(test.last(), Node::Member(..));
        let test = if reads_line { Node::name("$_").assign(test, Binding::Nearest) } else { test };
        Node::While(test.into(), body.into())
    }

    fn for_loop(&mut self) -> Node {
        self.eat_any("my our");
        let named = (!self.sees("(")).then(|| self.variable());
        if self.is(Ruby) {
            self.eat("in");
            return Node::For([named.unwrap_or(Node::NULL), self.condition(), self.body()].into());
        }
        self.eat("(");
        let first = self.expression_list();
        let (target, items) = if self.eat("as") && self.is(Php) {
            let first_name = self.variable();
            match self.eat("=>") {
                true => (Node::List(vec![first_name, self.variable()]), first.member("entries").call(Vec::new(), None)),
                false => (first_name, first),
            }
        } else if self.is(Perl) && !self.sees(";") {
            (named.unwrap_or(Node::name("$_")), first)
        } else if let Node::Call(membership) = first {
            // Awk's `key in table`.
            let mut sides = membership.positional.into_iter();
            self.statements(")");
            (sides.next().unwrap_or(Node::NULL), sides.next().unwrap_or(Node::NULL))
        } else {
            // The three parts of a counting loop.
            let counter = match first {
                Node::Assign(counter, ..) => *counter,
                _ => Node::NULL,
            };
            (counter, Node::opaque(vec![self.statements(")")]))
        };
        self.eat(")");
        Node::For([target, items, self.body()].into())
    }

    /// Parameters and a body.
    pub fn function(&mut self) -> Node {
        let mut parameters = Vec::new();
        if self.eat("(") {
            parameters = self.parameters(")");
        }
        if self.is(Perl) && parameters.is_empty() {
            parameters.push(Node::Spread(Node::name("$_").into()));
        }
        if self.is(Php) {
            // A return type, or the variables that a closure takes along.
            self.skip_to(['{', ';']);
        }
        self.subroutines += 1;
        let body = self.body();
        self.subroutines -= 1;
        Node::function(parameters, body)
    }

    pub fn parameters(&mut self, closer: &str) -> Vec<Node> {
        let mut parameters = Vec::new();
        while !self.eat(closer) && !self.rest().is_empty() {
            let start = self.at;
            match self.is(Php) && !self.sees("$") {
                true => drop(self.take_word()),
                false if self.word().is_empty() && !self.sees("$") && !self.sees("@") => {}
                false => {
                    let name = self.variable();
                    let has_default = self.eat("=");
                    parameters.push(if has_default { Node::Default(name.into(), self.unary().into()) } else { name });
                }
            }
            if self.at == start {
                self.skip_character();
            }
        }
        parameters
    }

    /// `return`, `next` and the like.
    pub fn jump(&mut self, word: &str) -> Option<Node> {
        let jump = match word {
            "return" => Jump::Return,
            // In a Ruby block, `next` returns. In awk it leaves the rule.
            "next" | "break" if self.is(Ruby) => Jump::Return,
            "next" | "continue" => Jump::Continue,
            "last" | "break" => Jump::Break,
            "throw" => Jump::Exit,
            _ => return None,
        };
        let value = if self.starts_operand() { self.assignment() } else { Node::NULL };
        Some(Node::leave(jump, value))
    }
}
