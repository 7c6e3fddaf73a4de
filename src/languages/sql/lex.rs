//! SQL text into statements of tokens, and the lines that a client acts on itself.

use std::ops::Range;

use super::Dialect;
use crate::value::HOLE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'t> {
    /// A keyword, number or plain name. It may have holes.
    Word(&'t str),
    /// A quoted name, without its quotes.
    Name(&'t str),
    /// A string, without its quotes.
    Text(&'t str),
    Sign(char),
}

impl Token<'_> {
    /// Whether it is one of the space-separated keywords, in any letter case.
    pub fn is(&self, keywords: &str) -> bool {
        matches!(self, Self::Word(word) if keywords.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word)))
    }
}

pub enum Piece<'t> {
    Statement(Vec<Token<'t>>),
    /// A client's own command, such as `\i` or `.read`, with the rest of its line.
    Meta(&'t str, &'t str),
}

pub struct Lexer<'t> {
    text: &'t str,
    at: usize,
    dialect: Dialect,
    /// What MySQL's `DELIMITER` has chosen to end a statement.
    delimiter: &'t str,
}

impl<'t> Iterator for Lexer<'t> {
    type Item = (Piece<'t>, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let (mut tokens, mut range) = (Vec::new(), 0..0);
        let mut blocks = Blocks::default();
        while let Some(first) = self.skip_blanks() {
            let start = self.at;
            if self.is_meta(tokens.is_empty()) {
                if !tokens.is_empty() {
                    break;
                }
                return Some((self.meta(), start..self.at));
            }
            let is_custom = self.delimiter != ";";
            // In SQL Server, a routine's body is the rest of the batch.
            let is_in_body = blocks.depth > 0 || blocks.is_routine && self.dialect == Dialect::SqlServer;
            if self.rest().starts_with(self.delimiter) && (is_custom || !is_in_body) {
                self.at += self.delimiter.len();
                if tokens.is_empty() {
                    continue;
                }
                self.skip_copied_rows(&tokens);
                break;
            }
            let token = self.token(first);
            range = if tokens.is_empty() { start } else { range.start }..self.at;
            blocks.follow(&tokens, token);
            tokens.push(token);
        }
        (!tokens.is_empty()).then_some((Piece::Statement(tokens), range))
    }
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, dialect: Dialect) -> Self {
        Self { text, at: 0, dialect, delimiter: ";" }
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// The text up to `end`, which is passed over. Without one, the rest.
    fn until(&mut self, end: &str) -> &'t str {
        let (taken, after) = self.rest().split_once(end).unwrap_or((self.rest(), ""));
        self.at = self.text.len() - after.len();
        taken
    }

    /// Passes over spaces and comments, up to the character that it gives.
    fn skip_blanks(&mut self) -> Option<char> {
        loop {
            let rest = self.rest().trim_start_matches(|blank: char| blank.is_whitespace() || blank == '\u{feff}');
            self.at = self.text.len() - rest.len();
            match (rest.as_bytes(), self.dialect) {
                // MySQL runs what is in a versioned comment.
                ([b'/', b'*', b'!', ..], Dialect::MySql) => {
                    self.at += 3 + rest[3..].bytes().take_while(u8::is_ascii_digit).count()
                }
                ([b'/', b'*', ..], _) => drop(self.until("*/")),
                ([b'-', b'-', ..], _) | ([b'#', ..], Dialect::MySql) | ([b'/', b'/', ..], Dialect::Cassandra) => {
                    self.until("\n");
                }
                _ => return rest.chars().next(),
            }
        }
    }

    fn is_meta(&self, starts_statement: bool) -> bool {
        let rest = self.rest();
        let word = Token::Word(&rest[..rest.bytes().take(12).take_while(u8::is_ascii_alphanumeric).count()]);
        let starts_line = || self.text[..self.at].trim_end_matches([' ', '\t']).ends_with('\n');
        match self.dialect {
            Dialect::SqlServer => {
                (word.is("go") || rest.starts_with([':', '!'])) && (starts_statement || starts_line())
            }
            _ if rest.starts_with('\\') => true,
            Dialect::Oracle if rest.starts_with('/') => starts_line(),
            _ if !starts_statement => false,
            Dialect::Sqlite => rest.starts_with('.'),
            Dialect::MySql | Dialect::Cassandra => word.is("source system delimiter"),
            Dialect::Oracle => rest.starts_with(['@', '!']) || word.is("host prompt rem set spool whenever"),
            Dialect::Standard => false,
        }
    }

    fn meta(&mut self) -> Piece<'t> {
        let rest = self.rest();
        let sign = ["\\!", "\\.", "\\G", ":!!", "!!", "!", "@@", "@"].into_iter().find(|sign| rest.starts_with(sign));
        let name = sign.unwrap_or_else(|| &rest[..rest.find(char::is_whitespace).unwrap_or(rest.len())]);
        self.at += name.len();
        let length = match name.to_lowercase().as_str() {
            "\\g" if self.dialect == Dialect::MySql => Some(0),
            "source" => self.rest().find(['\n', ';']),
            _ => self.rest().find('\n'),
        };
        let argument = &self.rest()[..length.unwrap_or(self.rest().len())];
        self.at += argument.len();
        if name.eq_ignore_ascii_case("delimiter") {
            self.delimiter = argument.split_whitespace().next().unwrap_or(";");
        }
        Piece::Meta(name, argument.trim())
    }

    /// The lines after `COPY … FROM stdin` are data.
    fn skip_copied_rows(&mut self, tokens: &[Token]) {
        if tokens[0].is("copy") && tokens.iter().any(|token| token.is("stdin")) {
            self.until("\n\\.");
        }
    }

    fn token(&mut self, first: char) -> Token<'t> {
        let rest = self.rest();
        let has_escapes = self.dialect == Dialect::MySql;
        match first {
            '\'' => Token::Text(self.quoted(b'\'', has_escapes)),
            'E' | 'e' if rest[1..].starts_with('\'') => {
                self.at += 1;
                Token::Text(self.quoted(b'\'', true))
            }
            '"' | '`' => Token::Name(self.quoted(first as u8, has_escapes && first == '"')),
            '[' if matches!(self.dialect, Dialect::SqlServer | Dialect::Sqlite) => {
                Token::Name(self.quoted(b']', false))
            }
            '$' if let Some(tag) = dollar_tag(rest).filter(|_| !has_escapes) => {
                self.at += tag.len();
                Token::Text(self.until(tag))
            }
            _ if is_in_word(first) => {
                let word = &rest[..rest.find(|next| !is_in_word(next)).unwrap_or(rest.len())];
                self.at += word.len();
                Token::Word(word)
            }
            _ => {
                self.at += first.len_utf8();
                Token::Sign(first)
            }
        }
    }

    fn quoted(&mut self, closer: u8, has_escapes: bool) -> &'t str {
        let (bytes, start) = (self.text.as_bytes(), self.at + 1);
        let mut end = start;
        while let Some(&byte) = bytes.get(end) {
            match byte {
                b'\\' if has_escapes => end += 2,
                _ if byte != closer => end += 1,
                _ if bytes.get(end + 1) == Some(&closer) => end += 2,
                _ => break,
            }
        }
        self.at = bytes.len().min(end + 1);
        &self.text[start..end.min(bytes.len())]
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '#' | '@' | HOLE)
}

/// The `$$` or `$tag$` that `text` starts with.
fn dollar_tag(text: &str) -> Option<&str> {
    let length = text[1..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    text.get(..length + 2).filter(|tag| tag.ends_with('$') && !tag.as_bytes()[1].is_ascii_digit())
}

/// Whether a statement defines a routine, whose body runs only when it is called.
pub fn defines_routine(tokens: &[Token]) -> bool {
    let mut start = tokens.iter().take(12).take_while(|token| !token.is("table view index schema database"));
    tokens.first().is_some_and(|first| first.is("create alter"))
        && start.any(|token| token.is("function procedure proc trigger event rule package task"))
}

/// The open `BEGIN … END` blocks of a routine, in which a semicolon does not end the statement.
#[derive(Default)]
struct Blocks {
    is_routine: bool,
    depth: usize,
}

impl Blocks {
    fn follow(&mut self, before: &[Token], token: Token) {
        self.is_routine |= before.len() <= 12 && defines_routine(before);
        let follows_end = before.last().is_some_and(|last| last.is("end"));
        match token {
            _ if !self.is_routine => {}
            // These ends close something that was not counted.
            _ if follows_end && token.is("if loop while repeat") => self.depth += 1,
            _ if !follows_end && token.is("begin case") => self.depth += 1,
            _ if token.is("end") => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }
}
