//! The grammar of cmd. Commands stay as text, since variables are filled in before words are split.

use std::ops::Range;

pub enum Node {
    Label(String),
    Command(Range<usize>),
    /// A list in parentheses, with the redirections after it.
    Redirected(Box<Node>, Range<usize>),
    /// Each command with the operator that follows it.
    List(Vec<(Node, Join)>),
    If {
        test: Range<usize>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    For {
        head: Range<usize>,
        set: Range<usize>,
        body: Box<Node>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Join {
    Always,
    And,
    Or,
    Pipe,
}

/// The lines of a script; `None` if they nest more than `depth_left` deep.
pub fn parse(text: &str, depth_left: usize) -> Option<Vec<Node>> {
    Parser { text, at: 0, depth_left, groups: 0 }.lines()
}

/// The length of `text` up to the first unquoted byte that `ends` it, or to the end of the line.
fn length(text: &str, ends: impl Fn(&[u8], usize) -> bool) -> usize {
    let (bytes, mut at, mut is_quoted) = (text.as_bytes(), 0, false);
    while at < bytes.len() && bytes[at] != b'\n' && (is_quoted || !ends(bytes, at)) {
        is_quoted ^= bytes[at] == b'"';
        at += match &bytes[at..] {
            [b'^', b'\r', b'\n', ..] if !is_quoted => 3,
            [b'^', _, ..] if !is_quoted => 2,
            _ => 1,
        };
    }
    at
}

/// Words with their quotes still on. A redirection's operator is a word of its own.
pub fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while let Some(continued) = rest.strip_prefix("^\n").or(rest.strip_prefix("^\r\n")) {
            rest = continued.trim_start();
        }
        let length = match rest.as_bytes() {
            [] => return None,
            [b'1' | b'2', b'>', b'>', ..] => 3,
            [b'1' | b'2', b'>', ..] | [b'>', b'>', ..] => 2,
            [b'>' | b'<', ..] => 1,
            _ => length(rest, |bytes, at| bytes[at].is_ascii_whitespace() || b"<>".contains(&bytes[at])),
        };
        let word;
        (word, rest) = rest.split_at(length);
        Some(word)
    })
}

pub fn unquote(word: &str) -> String {
    let parts = word.split('"').enumerate();
    parts.map(|(index, part)| if index % 2 == 0 { part.replace(['^', '\r', '\n'], "") } else { part.into() }).collect()
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
    depth_left: usize,
    groups: usize,
}

impl<'t> Parser<'t> {
    fn rest(&mut self) -> &'t str {
        let rest = self.text[self.at..].trim_start_matches([' ', '\t', '\r', '@']);
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest();
        let is_there = rest.get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token));
        let is_word = token.starts_with(char::is_alphabetic);
        let is_whole =
            is_there && !(is_word && rest[token.len()..].starts_with(|next: char| !" \t\r\n(".contains(next)));
        self.at += if is_whole { token.len() } else { 0 };
        is_whole
    }

    fn take(&mut self, ends: impl Fn(&[u8], usize) -> bool) -> Range<usize> {
        let length = length(self.rest(), ends);
        self.at += length;
        self.at - length..self.at
    }

    fn word(&mut self) -> &'t str {
        &self.text[self.take(|bytes, at| bytes[at].is_ascii_whitespace())]
    }

    fn lines(&mut self) -> Option<Vec<Node>> {
        let mut lines = Vec::new();
        while !(self.rest().is_empty() || self.groups > 0 && self.eat(")")) {
            if !self.eat("\n") {
                lines.push(self.line()?);
            }
        }
        Some(lines)
    }

    fn line(&mut self) -> Option<Node> {
        if self.eat(":") {
            let name = self.text[self.take(|_, _| false)].split_whitespace().next();
            return Some(Node::Label(name.unwrap_or_default().to_lowercase()));
        }
        self.depth_left = self.depth_left.checked_sub(2)?;
        let mut items = Vec::new();
        loop {
            let node = self.command()?;
            let joins = [("&&", Join::And), ("||", Join::Or), ("&", Join::Always), ("|", Join::Pipe)];
            let join = joins.into_iter().find(|(token, _)| self.eat(token)).map(|(_, join)| join);
            items.push((node, join.unwrap_or(Join::Always)));
            if join.is_none() {
                self.depth_left += 2;
                return Some(Node::List(items));
            }
        }
    }

    fn simple(&mut self) -> Range<usize> {
        let is_grouped = self.groups > 0;
        self.take(|bytes, at| match bytes[at] {
            b'&' => !bytes[..at].ends_with(b">"),
            byte => byte == b'|' || byte == b')' && is_grouped,
        })
    }

    fn group(&mut self) -> Option<Node> {
        self.groups += 1;
        let lines = self.lines()?;
        self.groups -= 1;
        Some(Node::List(lines.into_iter().map(|line| (line, Join::Always)).collect()))
    }

    fn command(&mut self) -> Option<Node> {
        Some(if self.eat("(") {
            Node::Redirected(self.group()?.into(), self.simple())
        } else if self.eat("rem") {
            self.take(|_, _| false);
            Node::List(Vec::new())
        } else if self.eat("if") {
            let test = self.test();
            let then = if self.eat("(") { self.group()? } else { self.line()? };
            let otherwise = if self.eat("else") { self.line()? } else { Node::List(Vec::new()) };
            Node::If { test, then: then.into(), otherwise: otherwise.into() }
        } else if self.eat("for") {
            let head = self.take(|bytes, at| bytes[at..].get(..4).is_some_and(|it| it.eq_ignore_ascii_case(b" in ")));
            let _ = self.eat("in") && self.eat("(");
            let set = self.take(|bytes, at| bytes[at] == b')');
            let _ = self.eat(")") && self.eat("do");
            Node::For { head, set, body: self.line()?.into() }
        } else {
            Node::Command(self.simple())
        })
    }

    fn test(&mut self) -> Range<usize> {
        let start = self.at;
        let _ = (self.eat("/i"), self.eat("not"));
        let is_unary = ["exist", "defined", "errorlevel"].into_iter().any(|word| self.eat(word));
        let first = self.word();
        let needs_more = |word: &str| word.ends_with("==") || !word.contains("==");
        if !is_unary && needs_more(first) && (first.ends_with("==") || needs_more(self.word())) {
            self.word();
        }
        start..self.at
    }
}
