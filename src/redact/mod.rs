//! Takes secrets out of a command line before it is logged or quoted. One pass, no patterns.

mod arguments;
mod known;

use std::ops::Range;

use arguments::Arguments;
use known::{ORACLE_CLIENTS, SECRET_HEADERS, is_secret_name};
pub use known::{is_token, reads_a_secret};

use crate::text::{is_name, listed};

pub const MARK: &str = "[redacted]";

/// `text` with every secret that can be recognised replaced by [`MARK`].
pub fn redact(text: &str) -> String {
    let mut scanner = Scanner { text, ..Scanner::default() };
    while scanner.at < text.len() {
        scanner.step();
    }
    scanner.secrets.sort_by_key(|secret| secret.start);
    let (mut clean, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in scanner.secrets {
        if secret.start >= copied {
            clean.extend([&text[copied..secret.start], MARK]);
        }
        copied = copied.max(secret.end);
    }
    clean + &text[copied..]
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    secrets: Vec<Range<usize>>,
    /// The quote that is open here.
    quote: Option<u8>,
    previous: &'a str,
    /// The secret options of the program whose arguments these are.
    options: &'static str,
    /// What an `echo` prints into this pipeline.
    piped: Option<Range<usize>>,
    /// Where this command starts, or its latest here-string.
    command_start: usize,
}

impl<'a> Scanner<'a> {
    fn step(&mut self) {
        let (start, rest) = (self.at, &self.text.as_bytes()[self.at..]);
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(byte)).count();
        self.at += length.max(1);
        match rest[0] {
            _ if length > 0 => {
                let word = &self.text[start..self.at];
                self.leave_own_quotes(start);
                let end = self.at;
                if let Some(secret) = self.secret_at(start, word).filter(|secret| !secret.is_empty()) {
                    self.at = self.at.max(secret.end);
                    self.secrets.push(secret);
                }
                self.note(word, start..end);
            }
            b'\\' if self.quote != Some(b'\'') || rest.get(1) == Some(&b'n') => self.at += 1,
            quote @ (b'"' | b'\'') if self.quote.is_none_or(|open| open == quote) => {
                self.quote = self.quote.xor(Some(quote));
            }
            b'<' if rest.starts_with(b"<<<") => self.here_string(start),
            end @ (b'\n' | b';' | b'|' | b'&') if self.quote.is_none() => {
                (self.options, self.command_start) = ("", start);
                let goes_on = end == b'|' || self.text[..start].ends_with(['|', '>']);
                self.piped = self.piped.take().filter(|piped| start < piped.end || goes_on);
            }
            _ => {}
        }
    }

    fn here_string(&mut self, start: usize) {
        let command = &self.text[std::mem::replace(&mut self.command_start, start)..start];
        if reads_a_secret(command) {
            let secret = self.value(self.text.len() - self.text[start + 3..].trim_start_matches(' ').len());
            self.secrets.extend(secret.filter(|secret| !secret.is_empty()));
        }
    }

    /// Steps over what closes a word that has quotes of its own, as each has in `["mysql", "--password", "x"]`.
    fn leave_own_quotes(&mut self, start: usize) {
        let bytes = self.text.as_bytes();
        if let [quote @ (b'"' | b'\''), gap @ (b' ' | b','), ..] = bytes[self.at..]
            && bytes[..start].ends_with(&[quote])
        {
            self.quote = self.quote.filter(|&open| open != quote);
            self.at += 1 + usize::from(gap == b',');
        }
    }

    /// Keeps what a word says about the words around it.
    fn note(&mut self, word: &'a str, place: Range<usize>) {
        let after = &self.text[place.end..];
        // Most words are options or parts of paths and code, which no arguments follow.
        if after.starts_with([' ', '\t', '"', '\'', '\\']) && !word.starts_with(['-', '.']) {
            let program = word.trim_end_matches(".exe");
            self.note_program(program, place.start);
            self.note_arguments(program, place.clone());
        }
        let is_reader = || reads_a_secret(word) && !after.starts_with('/') || (self.previous, word) == ("sudo", "-S");
        let piped = self.piped.take_if(|piped| piped.end < place.start && is_reader());
        self.add_literals(piped);
        self.previous = word;
    }

    fn note_program(&mut self, program: &str, start: usize) {
        // An argument may be named like a program, as in `mysql -h login` or `curl example.com/login`.
        let is_value = || {
            let is_alone = self.text[..start].ends_with([' ', '\t', '"', '\'', '(']);
            !self.options.is_empty() && (!is_alone || listed("-h -H --host -u --user -D", self.previous))
        };
        self.options = known::secret_options(program).filter(|_| !is_value()).unwrap_or(self.options);
    }

    /// Looks ahead at the arguments of a program that prints them, or takes a secret by position.
    #[inline(never)]
    fn note_arguments(&mut self, program: &str, Range { start, end }: Range<usize>) {
        let text = self.text;
        let mut arguments = Arguments::new(text, end, self.quote);
        if matches!(program, "echo" | "printf" | "yes") {
            // A new password is asked for twice: `(echo new; echo new) | passwd`.
            let group = || {
                let rest = text[..start].ends_with('(').then(|| &text[end..text.floor_char_boundary(end + 256)])?;
                Some(end + 1..end + rest.find(") |")?)
            };
            self.piped = arguments.piped().or_else(group).or(self.piped.take());
        } else if listed(ORACLE_CLIENTS, program) {
            self.add_literals(arguments.find_map(|argument| oracle_password(text, argument)));
        } else {
            self.add_literals(known::usages(program).flat_map(|usage| arguments.clone().after(usage)).flatten());
        }
    }

    /// Takes these for secrets, unless they only stand for one. A substitution stays, since it shows what would run.
    fn add_literals(&mut self, ranges: impl IntoIterator<Item = Range<usize>>) {
        let is_literal = |text: &str| !is_reference(text) && text != "$" && !text.starts_with("\"$(");
        self.secrets
            .extend(ranges.into_iter().filter(|range| !range.is_empty() && is_literal(&self.text[range.clone()])));
    }

    /// The secret that a word is or introduces.
    fn secret_at(&mut self, start: usize, word: &str) -> Option<Range<usize>> {
        let (end, rest) = (self.at, &self.text[self.at..]);
        if word.ends_with("-----BEGIN") {
            let body = end + rest.find("-----")? + 5;
            return Some(body..self.text[body..].find("-----END").map_or(self.text.len(), |length| body + length));
        }
        if is_token(word) {
            return Some(start..start + word.len());
        }
        if rest.starts_with("://") {
            return self.login(word, end + 3);
        }
        if word == "hooks.slack.com" || word == "webhooks" && self.previous == "api" {
            return self.value(end + rest.starts_with('/').then_some(1)?);
        }
        let next = self.text.len() - rest.trim_start_matches([' ', '\t']).len();
        for option in self.options.split_whitespace() {
            match option.trim_end_matches('?') {
                _ if word == option.trim_end_matches('!') => {
                    return self.value(next + usize::from(rest.starts_with('=')));
                }
                short if short.len() == 2 && word.starts_with(short) => return self.value(start + 2),
                _ => {}
            }
        }
        // With any program, `-p` and text like `hunter2` is a password, unlike `-pthread`, `-print0` or `-p8080`.
        if let Some(attached) = word.strip_prefix("-p").filter(|text| text.len() >= 6 && !rest.starts_with('='))
            && attached.contains(char::is_alphabetic)
            && attached.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        {
            return self.value(start + 2);
        }
        // The name may be quoted, as in JSON, or an index, as in `environ["NAME"] = …`.
        let after_name = rest.trim_start_matches(['\\', '"', '\'', ']']).trim_start_matches(' ');
        if let Some(assigned) = after_name.strip_prefix(['=', ':']).filter(|value| !value.starts_with(['=', ':'])) {
            let is_spaced = after_name.starts_with(':') || rest.starts_with([' ', '"', '\'', '\\']);
            let value = if is_spaced { assigned.trim_start_matches([' ', '>']) } else { assigned };
            let value_start = self.text.len() - value.len();
            let is_header = listed(SECRET_HEADERS, &word.to_ascii_lowercase());
            if is_header && !value.starts_with(['"', '\'', '\\']) {
                let line = &value[..value.find(['"', '\'', '\\', '\n']).unwrap_or(value.len())];
                self.at = value_start + line.len();
                return (!is_reference(line.rsplit(' ').next()?)).then_some(value_start..self.at);
            }
            let is_query_key = word == "key" && self.text[..start].ends_with(['?', '&']);
            return (is_header || is_query_key || is_secret_name(word)).then(|| self.value(value_start))?;
        }
        let is_quoted = end == start + word.len() && self.text[next..].starts_with('\'');
        let introduces = match word {
            _ if next == start + word.len() || self.text[next..].trim_start_matches(['"', '\'']).starts_with("--") => {
                false
            }
            _ if self.text[next..].starts_with('-') => false,
            "Bearer" => true,
            "PASSWORD" | "password" if is_quoted => true,
            "BY" | "by" => is_quoted,
            _ if word.starts_with("--no-") => false,
            _ => {
                (word.starts_with('-') || listed("set setx ENV config --global", self.previous) || word == "_authToken")
                    && is_secret_name(word)
            }
        };
        introduces.then(|| self.value(next))?
    }

    /// The password in a URL, or the user where that may be a token.
    #[inline(never)]
    fn login(&self, scheme: &str, start: usize) -> Option<Range<usize>> {
        let rest = &self.text[start..];
        let authority = rest.split([' ', '\n', '"', '\'', '/']).next()?;
        // What follows a colon and is no port is a password, even one with a slash in it.
        let with_slash = || {
            authority.rsplit_once(':').filter(|(_, port)| port.starts_with(char::is_alphabetic))?;
            let end = authority.len() + rest[authority.len()..].find([' ', '\n', '"', '\'', ':', '@'])?;
            rest[end..].starts_with('@').then_some(end)
        };
        let login = &rest[..authority.rfind('@').or_else(with_slash)?];
        let from = login.find(':').map(|colon| colon + 1).or(scheme.starts_with("http").then_some(0))?;
        (!is_reference(&login[from..])).then_some(start + from..start + login.len())
    }

    /// The value that starts at `start`, without its quotes. One that only names a variable is no secret.
    fn value(&mut self, start: usize) -> Option<Range<usize>> {
        let rest = self.text.get(start..)?;
        if rest.trim_start_matches('"').starts_with("$(") {
            return None;
        }
        let opener = ["\\\"", "\"", "'", "$'"].into_iter().find(|quote| rest.starts_with(quote));
        // A quote that closes the enclosing string opens no value, unless text follows at once: `'KEY='"x"`.
        let closes =
            |quote: &&str| self.quote == quote.bytes().next() && rest[1..].starts_with([' ', '\n', ';', '|', '&', ')']);
        let (from, length) = match opener.filter(|quote| !closes(quote)) {
            Some(quote) => {
                let (inside, closer) = (&rest[quote.len()..], quote.trim_start_matches('$'));
                let mut ends = inside.match_indices(closer).map(|(at, _)| at);
                let length = ends.find(|&at| !inside[..at].ends_with('\\')).unwrap_or(inside.len());
                self.at = start + quote.len() + length + closer.len();
                // Text that touches the closing quote is more of the same value.
                let after = self.text.get(self.at..).filter(|after| after.starts_with(char::is_alphanumeric));
                match after.map(|after| after.find([' ', '\n']).unwrap_or(after.len())) {
                    Some(more) => return Some(start..self.at + more),
                    None => (start + quote.len(), length),
                }
            }
            None => {
                let ends = |at: usize, c: char| match self.quote {
                    _ if rest[..at].ends_with('\\') => false,
                    Some(quote) => c.is_whitespace() || c == char::from(quote),
                    None => c.is_whitespace() || ";|&<>)".contains(c),
                };
                let length = rest.char_indices().find(|&(at, c)| ends(at, c)).map_or(rest.len(), |(at, _)| at);
                self.at = start + length;
                (start, length)
            }
        };
        let value = &self.text[from..from + length];
        let is_literal = opener == Some("'") && self.quote.is_none() || !is_reference(value);
        (is_literal && !listed("true false", value)).then_some(from..from + length)
    }
}

/// The password in an argument such as `scott/tiger@db`.
fn oracle_password(text: &str, argument: Range<usize>) -> Option<Range<usize>> {
    let (user, rest) = text[argument.clone()].split_once('/')?;
    let start = argument.start + user.len() + 1;
    (user.ends_with(char::is_alphanumeric) && !user.contains('@'))
        .then(|| start..start + rest.rfind('@').unwrap_or(rest.len()))
}

/// Whether text is nothing but `$NAME` or `${NAME}`, in double quotes or none.
fn is_reference(text: &str) -> bool {
    let name = text.trim_matches('"').strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    name.is_some_and(|name| is_name(name) && (name == name.to_uppercase() || name == name.to_lowercase()))
}
