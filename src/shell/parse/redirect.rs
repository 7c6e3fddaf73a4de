//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Parser;
use super::word::Mode;
use crate::shell::ast::{Action, Part, Redirect, Word};
use crate::text::is_name;

const OPERATORS: [(&str, Action); 12] = [
    ("<<<", Action::HereString),
    ("<<-", Action::HereDocument),
    ("<<", Action::HereDocument),
    ("<&", Action::CopyInput),
    ("<>", Action::Read),
    ("<", Action::Read),
    ("&>>", Action::Write { append: true, both: true }),
    ("&>", Action::Write { append: false, both: true }),
    (">>", Action::Write { append: true, both: false }),
    (">&", Action::CopyOutput),
    (">|", Action::Write { append: false, both: false }),
    (">", Action::Write { append: false, both: false }),
];
/// The first descriptor that bash picks for `{name}>file`.
const CHOSEN_DESCRIPTOR: u32 = 10;

/// A here-document whose text starts on the next line.
pub(super) struct Pending {
    delimiter: String,
    strips_tabs: bool,
    expands: bool,
    text: Rc<OnceCell<Word>>,
}

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Option<Redirect> {
        self.skip_blanks();
        let (start, rest) = (self.at, self.rest());
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_{}".contains(byte)).count();
        let (before, after) = rest.split_at(length);
        if !after.starts_with(['<', '>', '&']) || after[1..].starts_with('(') || length > 0 && after.starts_with('&') {
            return None;
        }
        let descriptor = match before.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
            Some(name) if is_name(name) => Some(CHOSEN_DESCRIPTOR),
            _ if before.is_empty() => None,
            _ => Some(before.parse().ok()?),
        };
        self.at += length;
        let Some((operator, action)) = OPERATORS.into_iter().find(|(operator, _)| self.eat(operator)) else {
            self.at = start;
            return None;
        };
        self.skip_blanks();
        let word_start = self.at;
        let word = self.word().unwrap_or_else(|| {
            self.complain(|| format!("nothing follows `{operator}`"));
            Word::new()
        });
        if action != Action::HereDocument {
            return Some(Redirect { descriptor, action, word: Rc::new(word.into()) });
        }
        let written = &self.text[word_start..self.at];
        let delimiter = literal(&word).unwrap_or_else(|| written.replace(['"', '\'', '\\'], ""));
        let (expands, text) = (!written.contains(['"', '\'', '\\']), Rc::default());
        self.here_documents.push(Pending {
            delimiter,
            strips_tabs: operator == "<<-",
            expands,
            text: Rc::clone(&text),
        });
        Some(Redirect { descriptor, action, word: text })
    }

    pub(super) fn read_here_documents(&mut self) {
        for pending in std::mem::take(&mut self.here_documents) {
            let start = self.at;
            let text = self.here_document(&pending);
            let word = match pending.expands {
                true => self.apart(&text, start..self.at, |parser| parser.parts(Mode::HereDocument, b"")),
                false => vec![Part::Quoted(text)],
            };
            pending.text.get_or_init(|| word);
        }
    }

    fn here_document(&mut self, pending: &Pending) -> String {
        let (mut text, mut line_start) = (String::new(), 0);
        while self.at < self.text.len() {
            if pending.strips_tabs && line_start == text.len() {
                self.at = self.text.len() - self.rest().trim_start_matches('\t').len();
            }
            let rest = self.rest();
            let line = &rest[..rest.find('\n').unwrap_or(rest.len())];
            if self.in_substitution && line.strip_prefix(&pending.delimiter).is_some_and(|after| after.starts_with(')'))
            {
                self.at += pending.delimiter.len();
                break;
            }
            self.at += rest.len().min(line.len() + 1);
            if pending.expands && (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 {
                text.push_str(&line[..line.len() - 1]);
                continue;
            }
            text.push_str(line);
            if text[line_start..] == pending.delimiter {
                text.truncate(line_start);
                break;
            }
            text.push('\n');
            line_start = text.len();
        }
        text
    }
}

fn literal(word: &[Part]) -> Option<String> {
    let text = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        Part::Double(inner) => literal(inner),
        _ => None,
    };
    word.iter().map(text).collect()
}
