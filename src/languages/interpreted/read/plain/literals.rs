//! Strings, commands in backticks, regular expressions and here-documents.

use std::ops::Range;

use super::{Parser, is_word_character};
use crate::languages::interpreted::Language::{Awk, Perl, Php, Ruby};
use crate::languages::interpreted::tree::Node;
use crate::shell::escapes;
use crate::text::listed;

impl<'t> Parser<'t> {
    /// What stands between the delimiter that comes next and its match.
    fn delimited(&mut self) -> Range<usize> {
        let rest = self.rest();
        let open = rest.chars().next().unwrap_or(' ');
        let close = "([{<".find(open).map_or(open, |at| b")]}>"[at] as char);
        let (start, mut depth, mut characters) = (self.at + open.len_utf8(), 0, rest.char_indices().skip(1));
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' => drop(characters.next()),
                // Ruby's `#{…}` may hold quotes of its own.
                '#' if self.is(Ruby) && open == '"' && rest[at..].starts_with("#{") => {
                    _ = characters.find(|(_, c)| *c == '}')
                }
                _ if character == close && depth == 0 => {
                    let end = self.at + at;
                    self.at = end + close.len_utf8();
                    return start..end;
                }
                _ if character == close => depth -= 1,
                _ if character == open => depth += 1,
                _ => {}
            }
        }
        self.at = self.end;
        start.min(self.end)..self.end
    }

    fn slice(&self, range: Range<usize>) -> &'t str {
        self.code.text.get(range).unwrap_or_default()
    }

    /// The letters of Perl's `qq{…}` or Ruby's `%w[…]`, if they are among `kinds`.
    fn quote_word(&mut self, kinds: &str) -> Option<&'t str> {
        let (word, rest) = (self.word(), self.rest());
        let word = match self.language {
            Perl => word,
            Ruby if rest.starts_with('%') => {
                rest.get(..2).filter(|it| it.ends_with(char::is_alphabetic)).unwrap_or("%")
            }
            _ => return None,
        };
        let opens = rest[word.len()..].starts_with(|c: char| c.is_ascii_punctuation() && !"=;)_}".contains(c));
        let word = Some(word).filter(|word| opens && listed(kinds, word))?;
        self.at += word.len();
        Some(word)
    }

    pub fn literal(&mut self) -> Option<Node> {
        let start = self.at;
        let kind = match self.quote_word("q qq qw qx % %q %Q %w %i %x") {
            Some(kind) => kind,
            None if self.sees("<<") && !self.is(Awk) => return self.here_document(),
            None => self.rest().get(..1).filter(|quote| listed("' \" `", quote))?,
        };
        let range = self.delimited();
        Some(match kind {
            "'" | "q" | "%q" => Node::text(&self.slice(range).replace("\\'", "'").replace("\\\\", "\\")),
            "qw" | "%w" | "%i" => Node::List(self.slice(range).split_whitespace().map(Node::text).collect()),
            "`" | "qx" | "%x" => Node::library("`").call(vec![self.interpolated(range)], self.site(start)),
            _ => self.interpolated(range),
        })
    }

    /// A regular expression, with its replacement if it is Perl's `s///` or `tr///`.
    pub fn pattern_operation(&mut self) -> Option<(Node, Option<Node>)> {
        let kind = self.quote_word("m qr s tr y %r").or((self.sees("/") && !self.is(Php)).then_some("m"))?;
        let is_bracketed = self.rest().starts_with(['(', '[', '{', '<']);
        let pattern = self.delimited();
        let replacement = listed("s tr y", kind).then(|| {
            // One delimiter both ends the pattern and starts the replacement.
            if is_bracketed {
                self.skip_blanks()
            } else {
                self.at = pattern.end
            }
            let replacement = self.delimited();
            Node::text(self.slice(replacement))
        });
        let flags = if self.rest().starts_with(char::is_alphabetic) && !self.is(Awk) { self.take_word() } else { "" };
        let regex = format!("{}{}", if flags.contains('i') { "(?i)" } else { "" }, self.slice(pattern));
        Some((Node::operation("<regex>", vec![Node::text(&regex)]), replacement))
    }

    fn here_document(&mut self) -> Option<Node> {
        let rest = self.rest();
        let quoted = rest.trim_start_matches(['<', '~', '-']);
        let bare = quoted.trim_start_matches(['\'', '"']);
        let name = &bare[..bare.find(|c| !is_word_character(c)).unwrap_or(bare.len())];
        let line_end = self.at + rest.find('\n').filter(|_| !name.is_empty())?;
        self.at += rest.len() - bare.len() + name.len() + usize::from(bare.len() < quoted.len());
        let start = self.after_documents.map_or(line_end + 1, |(_, resume)| resume);
        let lines = self.slice(start..self.end).split_inclusive('\n');
        let is_last = |line: &str| line.trim().trim_end_matches([';', ')', ',']) == name;
        let end = start + lines.take_while(|line| !is_last(line)).map(str::len).sum::<usize>();
        let resume = end + self.slice(end..self.end).find(name).map_or(0, |at| at + name.len());
        match self.is(Php) {
            true => self.at = resume,
            false => self.after_documents = Some((line_end, resume)),
        }
        Some(if quoted.starts_with('\'') { Node::text(self.slice(start..end)) } else { self.interpolated(start..end) })
    }

    /// Text with the variables and expressions in it.
    pub fn interpolated(&mut self, range: Range<usize>) -> Node {
        let outer = (self.at, self.end, self.after_documents.take());
        (self.at, self.end) = (range.start, range.end);
        let (mut parts, mut text) = (Vec::new(), String::new());
        while let Some(first) = self.rest().chars().next() {
            let rest = self.rest();
            let is_name_next = rest[first.len_utf8()..].starts_with(|c| is_word_character(c) || c == '{');
            let part = match (self.language, first) {
                (Ruby, '#') if rest.starts_with("#{") => {
                    self.at += 2;
                    self.deeper(|this| this.statements_through("}"))
                }
                (Php, '{') if rest.starts_with("{$") => {
                    self.at += 1;
                    self.deeper(|this| this.statements_through("}"))
                }
                (Perl | Php, '$') | (Perl, '@') if is_name_next => self.embedded_variable(),
                _ => {
                    let length = rest.chars().take(if first == '\\' { 2 } else { 1 }).map(char::len_utf8).sum();
                    text += if listed(r"\$ \@ \# \`", &rest[..length]) { &rest[1..length] } else { &rest[..length] };
                    self.at += length;
                    continue;
                }
            };
            parts.extend([Node::text(&escapes::decode(&std::mem::take(&mut text))), part]);
        }
        parts.push(Node::text(&escapes::decode(&text)));
        if !self.is_cut {
            (self.at, self.end, self.after_documents) = outer;
        }
        Node::template(parts)
    }

    /// `$name`, `${name}`, `$name{key}` or `$name[index]` inside a string.
    fn embedded_variable(&mut self) -> Node {
        if self.rest()[1..].starts_with('{') {
            self.at += 1;
            let name = self.delimited();
            return Node::name(&format!("${}", self.slice(name)));
        }
        let variable = self.variable();
        if !self.rest().starts_with(['{', '[']) {
            return variable;
        }
        let key = self.delimited();
        match self.slice(key).trim_matches(['\'', '"']) {
            name if name.starts_with('$') => variable.index(Node::name(name)),
            digits if digits.parse::<i64>().is_ok() => variable.index(Node::number(digits)),
            key => variable.member(key),
        }
    }
}
