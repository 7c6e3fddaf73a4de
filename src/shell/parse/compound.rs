//! Commands that hold other commands.

use std::rc::Rc;

use super::word::Mode;
use super::{Parser, ends_word};
use crate::shell::ast::{Arm, ArmEnd, Command, Form, Item, List, Part, Pipeline, Word, bare};
use crate::text::listed;

impl Parser<'_> {
    pub(super) fn compound(&mut self) -> Option<Form> {
        if let Some(expression) = self.expression() {
            return Some(Form::Arithmetic(expression));
        }
        if self.eat("(") {
            return Some(Form::Subshell(self.list_until(Some(")"))));
        }
        let keyword = self.keyword();
        let parse: fn(&mut Self) -> Form = match keyword {
            "{" => |parser| Form::Group(parser.list_before("}")),
            "if" => Self::branches,
            "while" => |parser| Form::While { until: false, test: parser.list(), body: parser.body() },
            "until" => |parser| Form::While { until: true, test: parser.list(), body: parser.body() },
            "for" => |parser| parser.for_loop(false),
            "select" => |parser| parser.for_loop(true),
            "case" => Self::case,
            "[[" => Self::conditional,
            "function" => Self::named_function,
            "coproc" => Self::coprocess,
            _ => return None,
        };
        self.eat(keyword);
        Some(parse(self))
    }

    fn list_before(&mut self, keyword: &str) -> List {
        let list = self.list();
        self.expect(keyword);
        list
    }

    fn branches(&mut self) -> Form {
        let mut branches = vec![(self.list_before("then"), self.list())];
        while self.eat_keyword("elif") {
            branches.push((self.list_before("then"), self.list()));
        }
        let otherwise = if self.eat_keyword("else") { self.list() } else { List::new() };
        self.expect("fi");
        Form::If { branches, otherwise }
    }

    fn body(&mut self) -> List {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        if self.eat_keyword("{") {
            return self.list_before("}");
        }
        self.expect("do");
        self.list_before("done")
    }

    fn for_loop(&mut self, is_menu: bool) -> Form {
        self.skip_blanks();
        let clause = |parser: &mut Parser| {
            let clause = parser.parts(Mode::Arithmetic, b";");
            parser.eat(";");
            clause
        };
        if let Some([start, test, step]) = self.arithmetic(|parser| std::array::from_fn(|_| clause(parser))) {
            return Form::Count { start, test, step, body: self.body() };
        }
        let name = self.word().and_then(|word| bare(&word).map(String::from)).unwrap_or_default();
        self.skip_lines();
        let words = if self.eat_keyword("in") {
            std::iter::from_fn(|| self.word()).collect()
        } else if self.eat("(") {
            self.elements()
        } else {
            vec![self.apart("\"$@\"", 0..0, |parser| parser.word()).unwrap_or_default()]
        };
        Form::For { name, words: vec![Part::Words(words)], body: self.body(), is_menu }
    }

    fn case(&mut self) -> Form {
        let subject = self.word().unwrap_or_default();
        self.skip_lines();
        self.expect("in");
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.keyword() == "esac" {
                break;
            }
            self.eat("(");
            let mut patterns = Vec::new();
            while let Some(pattern) = self.word() {
                patterns.push(pattern);
                self.skip_blanks();
                self.eat("|");
            }
            if !self.eat(")") {
                break;
            }
            let body = self.list();
            let ends = [(";;&", ArmEnd::KeepMatching), (";;", ArmEnd::Stop), (";&", ArmEnd::FallThrough)];
            let end = ends.into_iter().find(|(token, _)| self.eat(token)).map_or(ArmEnd::Stop, |(_, end)| end);
            arms.push(Arm { patterns, body, end });
        }
        self.expect("esac");
        Form::Case { subject, arms }
    }

    fn conditional(&mut self) -> Form {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines();
            if self.keyword() == "]]" {
                break;
            }
            let is_regex = words.last().and_then(|word| bare(word)) == Some("=~");
            let word = if is_regex { Some(self.parts(Mode::Regex, b"")) } else { self.word() };
            let mut operator = || ["&&", "||", "(", ")", "<", ">"].into_iter().find(|operator| self.eat(operator));
            let Some(word) = word.or_else(|| Some(vec![Part::Bare(operator()?.into())])) else { break };
            words.push(word);
        }
        self.expect("]]");
        Form::Conditional(words)
    }

    fn named_function(&mut self) -> Form {
        let name = self.word().and_then(|word| bare(&word).map(String::from)).unwrap_or_default();
        self.skip_blanks();
        let start = self.at;
        let opens = self.eat("(");
        self.skip_blanks();
        if !(opens && self.eat(")")) {
            self.at = start;
        }
        self.function(&name)
    }

    pub(super) fn function(&mut self, name: &str) -> Form {
        self.skip_lines();
        match self.nested(|parser| Some(parser.command(false))) {
            Some(body) => Form::Function { name: name.into(), body: Rc::new(body) },
            None => Form::Group(List::new()),
        }
    }

    fn coprocess(&mut self) -> Form {
        self.skip_blanks();
        let (name, after) = self.rest().split_at(self.rest().bytes().position(ends_word).unwrap_or(0));
        let after = after.trim_start_matches([' ', '\t']);
        let next = &after[..after.bytes().position(ends_word).unwrap_or(0)];
        let opens = |word| listed("{ [[ if while until for select case", word);
        if !name.contains(['$', '\'', '"', '`', '\\']) && !opens(name) && (opens(next) || after.starts_with('(')) {
            self.at += name.len();
        }
        let commands: Vec<Command> = vec![self.command(false)];
        Form::Group(vec![Item { first: Pipeline { negated: false, commands }, rest: Vec::new(), background: true }])
    }
}
