//! One tolerant reader for the plain forms of Ruby, Perl, PHP and awk. It skips what it does not understand.

mod expressions;
mod literals;
mod operands;
mod statements;

use std::collections::HashSet;
use std::rc::Rc;

use crate::effect::{Code, Span};
use crate::languages::interpreted::Language;
use crate::languages::interpreted::tree::{MAX_NESTING, Node, Program};

struct Parser<'t> {
    code: &'t Rc<Code>,
    language: Language,
    at: usize,
    /// Where the text being read ends: before the end of the code while inside a string.
    end: usize,
    /// The end of the present line, and where the code goes on after the here-documents that follow it.
    after_documents: Option<(usize, usize)>,
    depth: usize,
    is_cut: bool,
    /// Ruby's variables. Any other bare name is a call.
    variables: HashSet<&'t str>,
    /// In awk's `print`, where `>` and `|` redirect.
    is_printing: bool,
    /// How many Perl subroutines are open, in which `shift` takes from `@_`.
    subroutines: usize,
}

pub fn read(code: &Rc<Code>, language: Language) -> Program {
    // What stands before PHP's opening tag is only printed.
    let start = code.text.find("<?php").filter(|_| language == Language::Php).map_or(0, |at| at + "<?php".len());
    let end = ["\n__END__", "\n__DATA__"].iter().find_map(|mark| code.text.find(mark)).unwrap_or(code.text.len());
    let mut parser = Parser {
        code,
        language,
        at: start,
        end,
        after_documents: None,
        depth: 0,
        is_cut: false,
        variables: HashSet::new(),
        is_printing: false,
        subroutines: 0,
    };
    let body = parser.statements("");
    Program { body, has_errors: false, is_cut: parser.is_cut }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == crate::value::HOLE
}

impl<'t> Parser<'t> {
    fn is(&self, language: Language) -> bool {
        self.language == language
    }

    fn rest(&self) -> &'t str {
        self.code.text.get(self.at..self.end).unwrap_or_default()
    }

    fn skip_character(&mut self) {
        match self.after_documents.take_if(|(line_end, _)| *line_end <= self.at) {
            Some((_, resume)) => self.at = resume.max(self.at + 1),
            None => self.at += self.rest().chars().next().map_or(1, char::len_utf8),
        }
    }

    /// Skips to the next of these characters.
    fn skip_to(&mut self, stops: [char; 2]) {
        self.at += self.rest().find(stops).unwrap_or(self.rest().len());
    }

    /// Skips blanks and comments, and line breaks too where they do not end a statement.
    fn skip_blanks(&mut self) {
        self.skip(self.is(Language::Perl) || self.is(Language::Php));
    }

    fn skip(&mut self, skips_lines: bool) {
        loop {
            let rest = self.rest();
            let past = |mark: &str| rest.find(mark).map_or(rest.len(), |at| at + mark.len());
            match rest.as_bytes() {
                [b'\n', b'=', b'a'..=b'z', ..] if !self.is(Language::Php) => {
                    self.at += past(if self.is(Language::Ruby) { "\n=end" } else { "\n=cut" })
                }
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                [b'\n', ..] if skips_lines => self.skip_character(),
                [b'\\', b'\n', ..] => self.at += 2,
                [b'#', ..] => self.at += rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'/', ..] if self.is(Language::Php) => self.at += rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] if self.is(Language::Php) => self.at += past("*/"),
                [b'?', b'>', ..] if self.is(Language::Php) => self.at += past("<?php"),
                _ => return,
            }
        }
    }

    /// The word that comes next, which may be empty.
    fn word(&mut self) -> &'t str {
        self.skip_blanks();
        let rest = self.rest();
        let length = rest.find(|character| !is_word_character(character)).unwrap_or(rest.len());
        let after = &rest[length..];
        let has_mark =
            self.is(Language::Ruby) && length > 0 && after.starts_with(['?', '!']) && !after[1..].starts_with('=');
        &rest[..length + usize::from(has_mark)]
    }

    fn take_word(&mut self) -> &'t str {
        let word = self.word();
        self.at += word.len();
        word
    }

    /// Whether a whole word, or some punctuation, comes next.
    fn sees(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.rest().starts_with(token) && (!token.ends_with(is_word_character) || self.word() == token)
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_next = self.sees(token);
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    fn eat_any(&mut self, tokens: &'static str) -> Option<&'static str> {
        self.skip_blanks();
        let first = *self.rest().as_bytes().first()?;
        memchr::memchr(first, tokens.as_bytes())?;
        tokens.split_ascii_whitespace().find(|token| token.as_bytes()[0] == first && self.eat(token))
    }

    fn site(&self, start: usize) -> Option<Span> {
        Some(Span { code: self.code.clone(), range: start..self.at.min(self.end) })
    }

    /// Counts a level of the tree. Past the limit, the rest of the code is not read.
    fn descend(&mut self) -> bool {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            (self.is_cut, self.at) = (true, self.code.text.len());
        }
        self.depth <= MAX_NESTING
    }

    fn deeper(&mut self, build: impl FnOnce(&mut Self) -> Node) -> Node {
        let depth = self.depth;
        let node = if self.descend() { build(self) } else { Node::UNKNOWN };
        self.depth = depth;
        node
    }
}
