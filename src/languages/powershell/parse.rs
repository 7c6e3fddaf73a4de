//! PowerShell's statements. The parser notes an error and reads on, since the text may be half typed.

use super::ast::{Block, Expression, Form, Jump, Parameter, Redirect, Stage, StageKind, Statement};
use crate::text::listed;

pub struct Parser<'t> {
    pub(super) text: &'t str,
    pub(super) at: usize,
    depth_left: usize,
    pub has_problem: bool,
    pub is_too_deep: bool,
}

impl<'t> Parser<'t> {
    pub fn new(text: &'t str, depth_left: usize) -> Self {
        Self { text, at: 0, depth_left, has_problem: false, is_too_deep: false }
    }

    pub fn script(&mut self) -> Block {
        self.statements(None)
    }

    pub(super) fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest().bytes().next()
    }

    /// Takes `token` if it comes next, with nothing before it.
    pub(super) fn take(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'t str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|character| !wanted(character)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub(super) fn take_until(&mut self, end: &str) -> &'t str {
        let (taken, rest) = self.rest().split_once(end).unwrap_or((self.rest(), ""));
        self.at = self.text.len() - rest.len();
        taken
    }

    /// Skips blanks, comments and continuations within a line.
    pub(super) fn blanks(&mut self) {
        loop {
            self.take_while(|character| character.is_whitespace() && character != '\n');
            if self.take("<#") {
                self.take_until("#>");
            } else if self.take("#") {
                self.take_while(|character| character != '\n');
            } else if !self.take("`\n") && !self.take("`\r\n") {
                return;
            }
        }
    }

    pub(super) fn lines(&mut self) {
        while self.eat("\n") {}
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.blanks();
        self.take(token)
    }

    /// Takes one of these keywords, here or on a later line.
    fn keyword(&mut self, keywords: &str) -> Option<String> {
        let start = self.at;
        self.lines();
        let word = self.take_while(|letter| letter.is_ascii_alphabetic()).to_ascii_lowercase();
        let is_whole = self.peek().is_none_or(|next| next.is_ascii_whitespace() || b"({[;})$".contains(&next));
        let found = (is_whole && listed(keywords, &word)).then_some(word);
        self.at = if found.is_some() { self.at } else { start };
        found
    }

    /// Parses one level deeper, or else gives up on all that is left.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth_left == 0 {
            (self.is_too_deep, self.at) = (true, self.text.len());
            return None;
        }
        self.depth_left -= 1;
        let parsed = parse(self);
        self.depth_left += 1;
        Some(parsed)
    }

    /// Calls `item` until `closer`, passing over separators and whatever it cannot read.
    pub(super) fn until(&mut self, closer: Option<&str>, mut item: impl FnMut(&mut Self)) {
        loop {
            self.lines();
            if self.rest().is_empty() || closer.is_some_and(|closer| self.take(closer)) {
                return;
            }
            let start = self.at;
            if !self.take(";") && !self.take(",") {
                self.nested(&mut item);
            }
            if self.at == start {
                self.has_problem = true;
                self.at += self.rest().chars().next().map_or(0, char::len_utf8);
            }
        }
    }

    pub(super) fn statements(&mut self, closer: Option<&str>) -> Block {
        let mut block = Block::default();
        self.until(closer, |this| match this.keyword("param begin process end trap").as_deref() {
            Some("param") => block.parameters = this.parameters(),
            Some("trap") => block.statements.push(this.spanned(|this| {
                let handlers = vec![this.handler()];
                Form::Try { body: Block::default(), handlers, finally: Block::default() }
            })),
            Some(_) => block.statements.extend(this.enclosed("{", "}").statements),
            None => block.statements.push(this.statement()),
        });
        block
    }

    fn enclosed(&mut self, opener: &str, closer: &str) -> Block {
        self.lines();
        if self.take(opener) { self.statements(Some(closer)) } else { Block::default() }
    }

    fn handler(&mut self) -> Block {
        self.take_while(|character| character != '{' && character != '\n');
        self.enclosed("{", "}")
    }

    fn parameters(&mut self) -> Vec<Parameter> {
        let (mut parameters, mut attributes) = (Vec::new(), String::new());
        if self.eat("(") {
            self.until(Some(")"), |this| {
                if this.peek() == Some(b'[') {
                    attributes += &this.type_name();
                } else if let Some(Expression::Variable(name)) = this.variable() {
                    let default = this.eat("=").then(|| this.expression(false));
                    let is_mandatory = attributes.contains("mandatory") && !attributes.contains("$false");
                    let is_piped = attributes.contains("valuefrompipeline");
                    let is_switch = std::mem::take(&mut attributes).ends_with("switch");
                    parameters.push(Parameter { name, default, is_switch, is_mandatory, is_piped });
                }
            });
        }
        parameters
    }

    fn spanned(&mut self, parse: impl FnOnce(&mut Self) -> Form) -> Statement {
        self.lines();
        let start = self.at;
        let form = self.nested(parse).unwrap_or(Form::Pipelines(Vec::new()));
        Statement { form, range: start..self.at }
    }

    pub(super) fn statement(&mut self) -> Statement {
        const KEYWORDS: &str =
            "if foreach for while do switch try function filter class enum return exit throw break continue";
        self.spanned(|this| this.keyword(KEYWORDS).map(|word| this.compound(&word)).unwrap_or_else(|| this.pipelines()))
    }

    fn compound(&mut self, keyword: &str) -> Form {
        match keyword {
            "if" => {
                let mut branches = Vec::new();
                while branches.is_empty() || self.keyword("elseif").is_some() {
                    branches.push((Expression::Group(self.enclosed("(", ")")), self.enclosed("{", "}")));
                }
                Form::If {
                    branches,
                    otherwise: self.keyword("else").map(|_| self.enclosed("{", "}")).unwrap_or_default(),
                }
            }
            "foreach" => {
                let _ = self.eat("(") && self.eat("$");
                let name = self.take_while(|letter| letter.is_alphanumeric() || letter == '_').to_lowercase();
                self.keyword("in");
                Form::ForEach { name, list: self.statements(Some(")")), body: self.enclosed("{", "}") }
            }
            "for" | "while" => Form::Loop { head: self.enclosed("(", ")"), body: self.enclosed("{", "}") },
            "do" => {
                let body = self.enclosed("{", "}");
                Form::Loop {
                    head: self.keyword("while until").map(|_| self.enclosed("(", ")")).unwrap_or_default(),
                    body,
                }
            }
            "switch" => {
                let (mut is_exact, mut file, mut arms) = (true, None, Vec::new());
                self.blanks();
                while self.take("-") {
                    let is_file = self.take_while(char::is_alphabetic).starts_with(['f', 'F']);
                    self.blanks();
                    (is_exact, file) = (false, is_file.then(|| self.word()).or(file));
                    self.blanks();
                }
                let subject = if file.is_none() { self.enclosed("(", ")") } else { Block::default() };
                self.lines();
                if self.take("{") {
                    self.until(Some("}"), |this| arms.push((this.word(), this.enclosed("{", "}"))));
                }
                Form::Switch { subject, file, is_exact, arms }
            }
            "try" => {
                let body = self.enclosed("{", "}");
                let handlers = std::iter::from_fn(|| self.keyword("catch").map(|_| self.handler())).collect();
                let finally = self.keyword("finally").map(|_| self.enclosed("{", "}")).unwrap_or_default();
                Form::Try { body, handlers, finally }
            }
            "function" | "filter" | "class" | "enum" => {
                let name = self.take_while(|character| !"({\n".contains(character)).trim().to_lowercase();
                let (parameters, mut body) = (self.parameters(), self.enclosed("{", "}"));
                body.parameters.extend(parameters);
                Form::Function { name: name.rsplit(':').next().unwrap_or_default().into(), body: body.into() }
            }
            _ => {
                let jump = match keyword {
                    "return" => Jump::Return,
                    "exit" => Jump::Exit,
                    "throw" => Jump::Throw,
                    _ => Jump::Loop,
                };
                Form::Jump(jump, (!self.is_at_end()).then(|| self.statement().into()))
            }
        }
    }

    fn is_at_end(&mut self) -> bool {
        self.blanks();
        self.peek().is_none_or(|next| b"\n;|&)}".contains(&next))
    }

    fn pipelines(&mut self) -> Form {
        let mut first = self.stage();
        self.blanks();
        let sign = self.peek().unwrap_or_default();
        if first.kind == StageKind::Expression
            && ["=", "+=", "-=", "*=", "/=", "??="].iter().any(|operator| self.take(operator))
            && let Some(target) = first.words.pop()
        {
            return Form::Assignment { target, operator: sign, value: self.statement().into() };
        }
        let (mut pipelines, mut stages) = (Vec::new(), vec![first]);
        loop {
            let start = self.at;
            self.lines();
            let needs_success = self.take("&&");
            if needs_success || self.take("||") {
                pipelines.push((std::mem::take(&mut stages), needs_success));
            } else if !self.take("|") {
                self.at = start;
                pipelines.push((stages, false));
                return Form::Pipelines(pipelines);
            }
            self.lines();
            stages.push(self.stage());
        }
    }

    fn stage(&mut self) -> Stage {
        let mut stage = Stage { kind: StageKind::Command, words: Vec::new(), redirects: Vec::new() };
        let after_digits = self.rest().trim_start_matches(|digit: char| digit.is_ascii_digit());
        let is_number = after_digits.len() < self.rest().len() && !after_digits.starts_with(char::is_alphabetic);
        if is_number || self.peek().is_some_and(|first| b"$(@\"'[{-!+,".contains(&first)) {
            (stage.kind, stage.words) = (StageKind::Expression, vec![self.expression(true)]);
        } else if self.take(". ") {
            stage.kind = StageKind::Sourced;
        } else {
            self.take("&");
        }
        while !self.is_at_end() {
            let start = self.at;
            if self.rest().starts_with("<<") {
                // This is bash's, and PowerShell would run none of it.
                (self.has_problem, self.at) = (true, self.text.len());
            } else if !self.redirect(&mut stage.redirects) && stage.kind != StageKind::Expression && !self.take("--% ")
            {
                stage.words.push(self.argument());
            }
            if self.at == start {
                break;
            }
        }
        stage
    }

    fn redirect(&mut self, redirects: &mut Vec<Redirect>) -> bool {
        let (takes_output, length) = match self.rest().as_bytes() {
            [b'>', ..] => (true, 1),
            [stream @ (b'1'..=b'6' | b'*'), b'>', ..] => (b"1*".contains(stream), 2),
            _ => return false,
        };
        self.at += length;
        let appends = self.take(">");
        if !self.take("&1") && !self.take("&2") {
            self.blanks();
            redirects.push(Redirect { takes_output, appends, file: self.word() });
        }
        true
    }
}
