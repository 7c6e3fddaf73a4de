//! Bash's grammar. The parser notes an error and reads on: the text may be another dialect, or half typed.

mod compound;
mod redirect;
mod word;

use std::ops::Range;

use super::ast::{Command, DECLARATIONS, Form, Item, Join, List, Part, Pipeline, Script, bare};
use crate::text::listed;

const OPENERS: &str = "if while until for select case function coproc in ! { [[ ]]";
const CLOSERS: &str = "then elif else fi do done esac }";

/// Parses `text`, in which constructs may nest `depth_left` deep.
pub fn parse(text: &str, depth_left: usize) -> Script {
    let mut parser = Parser::new(text, depth_left);
    let list = parser.everything();
    Script { list, problem: parser.problem, problem_at: parser.problem_at, too_deep: parser.too_deep }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth_left: usize,
    /// Where the text stands in the original, if it had to be unescaped before parsing.
    pinned: Option<Range<usize>>,
    here_documents: Vec<redirect::Pending>,
    in_substitution: bool,
    problem: Option<String>,
    problem_at: Option<usize>,
    too_deep: bool,
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, depth_left: usize) -> Self {
        let (pinned, here_documents, problem, problem_at) = Default::default();
        Self {
            text,
            at: 0,
            depth_left,
            pinned,
            here_documents,
            in_substitution: false,
            problem,
            problem_at,
            too_deep: false,
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next byte, after any line continuations.
    fn peek(&mut self) -> Option<u8> {
        while self.text.as_bytes()[self.at..].starts_with(b"\\\n") {
            self.at += 2;
        }
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek();
        let start = self.at;
        for wanted in token.bytes() {
            if self.peek() != Some(wanted) {
                self.at = start;
                return false;
            }
            self.at += 1;
        }
        true
    }

    fn sees(&mut self, token: &str) -> bool {
        let start = self.at;
        let seen = self.eat(token);
        self.at = start;
        seen
    }

    fn skip_blanks(&mut self) {
        while let Some(byte) = self.peek() {
            match byte {
                b' ' | b'\t' => self.at += 1,
                b'#' => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => break,
            }
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_here_documents();
            self.skip_blanks();
        }
    }

    /// The next word, if it may be a reserved one.
    fn keyword(&mut self) -> &'a str {
        self.skip_blanks();
        let rest = self.rest();
        let length = rest.bytes().take(10).position(ends_word).unwrap_or(rest.len());
        let word = rest.get(..length).filter(|_| length < 10).unwrap_or_default();
        if !word.ends_with('\\') {
            return word;
        }
        // A line may be continued in the middle of a word.
        let start = self.at;
        let is_next = |keyword: &&str| {
            let is_next = self.eat(keyword) && self.peek().is_none_or(ends_word);
            self.at = start;
            is_next
        };
        OPENERS.split(' ').chain(CLOSERS.split(' ')).find(is_next).unwrap_or_default()
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.keyword() == keyword && self.eat(keyword)
    }

    fn expect(&mut self, keyword: &str) {
        if !self.eat_keyword(keyword) {
            self.complain(|| format!("`{keyword}` is missing"));
        }
    }

    fn complain(&mut self, problem: impl FnOnce() -> String) {
        self.problem.get_or_insert_with(problem);
        self.problem_at = self.problem_at.or(Some(self.at).filter(|&at| at < self.text.len()));
    }

    /// Runs `parse` one level deeper. Past the limit, the rest of the text is given up.
    fn nested<T: Default>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth_left == 0 {
            (self.too_deep, self.at) = (true, self.text.len());
            return T::default();
        }
        self.depth_left -= 1;
        let parsed = parse(self);
        self.depth_left += 1;
        parsed
    }

    /// Parses text that was taken from `range` and unescaped.
    fn apart<T>(&mut self, text: &str, range: Range<usize>, parse: impl FnOnce(&mut Parser) -> T) -> T {
        let mut inner = Parser { pinned: self.pinned.clone().or(Some(range)), ..Parser::new(text, self.depth_left) };
        let parsed = parse(&mut inner);
        self.too_deep |= inner.too_deep;
        parsed
    }

    fn everything(&mut self) -> List {
        self.list_until(None)
    }

    /// Commands up to `closer` or the end, stepping over whatever else would end a list.
    fn list_until(&mut self, closer: Option<&str>) -> List {
        let mut list = self.list();
        while !closer.is_some_and(|closer| self.eat(closer)) {
            if self.peek().is_none() {
                closer.inspect(|closer| self.complain(|| format!("`{closer}` is missing")));
                break;
            }
            let stray = Some(self.keyword()).filter(|keyword| !keyword.is_empty()).unwrap_or_else(|| &self.rest()[..1]);
            self.complain(|| format!("unexpected `{stray}`"));
            self.eat(stray);
            list.append(&mut self.list());
        }
        list
    }

    fn list(&mut self) -> List {
        let mut list = List::new();
        loop {
            self.skip_lines();
            if self.peek().is_none_or(|byte| matches!(byte, b')' | b';' | b'|'))
                || self.sees("&") && !self.sees("&>")
                || listed(CLOSERS, self.keyword())
            {
                return list;
            }
            let mut item = Item { first: self.pipeline(), rest: Vec::new(), background: false };
            while let Some(join) = self.eat("&&").then_some(Join::And).or_else(|| self.eat("||").then_some(Join::Or)) {
                self.skip_lines();
                item.rest.push((join, self.pipeline()));
            }
            if self.sees("{") {
                self.complain(|| "unexpected `{`".into());
            }
            item.background |= self.eat("&");
            if !item.background && !self.sees(";;") && !self.sees(";&") {
                self.eat(";");
            }
            list.push(item);
        }
    }

    fn pipeline(&mut self) -> Pipeline {
        let (start, mut negated) = (self.at, false);
        loop {
            match self.keyword() {
                "!" if !self.sees("!(") => negated ^= self.eat("!"),
                // Other options belong to the program of the same name.
                "time" if !self.rest()[4..].trim_start().starts_with('-') => self.at += 4,
                "time" if self.rest().starts_with("time -p ") => self.at += 8,
                _ => break,
            }
        }
        let may_be_empty = self.text[start..self.at].contains(['!', 't']);
        let mut commands = vec![self.command(may_be_empty)];
        while !self.sees("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines();
            commands.push(self.command(false));
        }
        Pipeline { negated, commands }
    }

    fn command(&mut self, may_be_empty: bool) -> Command {
        self.skip_blanks();
        let (start, mut redirects) = (self.at, Vec::new());
        let form = self.nested(Self::compound).unwrap_or_else(|| self.simple(&mut redirects));
        let mut end = self.at;
        while let Some(redirect) = self.redirect() {
            redirects.push(redirect);
            end = self.at;
        }
        if start == end && !may_be_empty {
            self.complain(|| "a command is missing".into());
        }
        Command { form, redirects, range: self.pinned.clone().unwrap_or(start..end) }
    }

    fn simple(&mut self, redirects: &mut Vec<super::ast::Redirect>) -> Form {
        let (mut assignments, mut words, mut declares) = (Vec::new(), Vec::new(), false);
        loop {
            let end = self.at;
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if let Some(assignment) = (words.is_empty() || declares).then(|| self.assignment(false)).flatten() {
                match words.is_empty() {
                    true => assignments.push(assignment),
                    false => words.push(vec![Part::Assignment(assignment.into())]),
                }
            } else if let Some(word) = self.word() {
                let may_declare = words.last().is_none_or(|last| matches!(bare(last), Some("builtin" | "command")));
                declares |= may_declare && bare(&word).is_some_and(|name| listed(DECLARATIONS, name));
                words.push(word);
            } else if !(words.is_empty() && assignments.is_empty()) && self.eat("(") {
                self.skip_blanks();
                if let [name] = words.as_slice()
                    && self.eat(")")
                {
                    return self.function(bare(name).unwrap_or_default());
                }
                // This is how fish writes a substitution.
                self.complain(|| "unexpected `(`".into());
                let mut word = vec![Part::Substitution(self.substitution())];
                word.extend(self.peek().filter(|&byte| !ends_word(byte)).and_then(|_| self.word()).unwrap_or_default());
                words.push(word);
            } else {
                self.at = self.at.min(if self.too_deep { self.at } else { end });
                return Form::Simple { assignments, words };
            }
        }
    }
}
