//! Words: quoting, expansions and assignments.

use std::rc::Rc;

use super::{Parser, ends_word};
use crate::shell::ast::{Anchor, Assignment, List, Operator, Parameter, Part, Word};
use crate::shell::escapes;
use crate::value::HOLE;

/// Where text stands, which decides what ends it and which characters are special.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Word,
    /// The right side of `=~`.
    Regex,
    /// Inside `${…}`, where blanks are text.
    Operand,
    /// The same within double quotes, where single quotes are text too.
    QuotedOperand,
    Double,
    /// Double quotes within a quoted operand, where a backslash escapes anything.
    InnerDouble,
    HereDocument,
    Arithmetic,
}

const OPERATORS: [(&str, Operator); 13] = [
    ("##", Operator::Trim { suffix: false, longest: true }),
    ("#", Operator::Trim { suffix: false, longest: false }),
    ("%%", Operator::Trim { suffix: true, longest: true }),
    ("%", Operator::Trim { suffix: true, longest: false }),
    ("//", Operator::Replace(Anchor::All)),
    ("/#", Operator::Replace(Anchor::Start)),
    ("/%", Operator::Replace(Anchor::End)),
    ("/", Operator::Replace(Anchor::First)),
    ("^^", Operator::Case { upper: true, all: true }),
    ("^", Operator::Case { upper: true, all: false }),
    (",,", Operator::Case { upper: false, all: true }),
    (",", Operator::Case { upper: false, all: false }),
    (":", Operator::Slice),
];

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Bare(last)), false) | (Some(Part::Quoted(last)), true) => last.push_str(text),
        (_, false) => word.push(Part::Bare(text.into())),
        (_, true) => word.push(Part::Quoted(text.into())),
    }
}

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Option<Word> {
        self.skip_blanks();
        Some(self.parts(Mode::Word, b"")).filter(|word| !word.is_empty())
    }

    pub(super) fn close(&mut self, closer: &str) {
        if !self.eat(closer) {
            self.complain(|| format!("a closing `{closer}` is missing"));
        }
    }

    /// Reads up to one of `stops`, or to whatever ends text in this mode.
    pub(super) fn parts(&mut self, mode: Mode, stops: &[u8]) -> Word {
        let quoted = !matches!(mode, Mode::Word | Mode::Regex | Mode::Operand);
        let (mut word, mut brackets) = (Word::new(), 0_usize);
        while let Some(byte) = self.peek() {
            let opens_pattern =
                || matches!(word.last(), Some(Part::Bare(text)) if text.ends_with(['*', '?', '+', '@', '!']));
            match byte {
                _ if (brackets == 0 || byte == b'}') && stops.contains(&byte) => break,
                b'\\' => self.escape(mode, &mut word),
                b'\'' if !quoted => {
                    let text = self.rest()[1..].split('\'').next().unwrap_or_default();
                    push_text(&mut word, text, true);
                    self.at += text.len() + 1;
                    self.close("'");
                }
                // These quotes stay in the text and let expansions through, yet they hide a closing brace.
                b'\'' if mode == Mode::QuotedOperand && self.rest()[1..].contains('\'') => {
                    let text = self.rest()[1..].split('\'').next().unwrap_or_default();
                    let range = self.at..self.at + text.len() + 2;
                    self.at = range.end;
                    push_text(&mut word, "'", true);
                    word.extend(self.apart(text, range, |parser| parser.parts(mode, b"")));
                    push_text(&mut word, "'", true);
                }
                b'"' if mode != Mode::HereDocument => word.push(self.double(mode)),
                b'$' => self.dollar(mode, quoted, &mut word),
                b'`' => word.push(self.backquotes(mode == Mode::Double)),
                b'<' | b'>' if !quoted && self.rest()[1..].starts_with('(') => {
                    self.at += 2;
                    word.push(Part::Process { list: self.substitution(), is_output: byte == b'>' });
                }
                _ => {
                    match (mode, byte) {
                        (Mode::Arithmetic, b'[') | (Mode::Regex, b'(') => brackets += 1,
                        (Mode::Word, b'(') if brackets > 0 || opens_pattern() => brackets += 1,
                        (Mode::Arithmetic, b']') | (Mode::Word | Mode::Regex, b')') if brackets > 0 => brackets -= 1,
                        (Mode::Regex, b'|') => {}
                        (Mode::Word | Mode::Regex, _) if brackets == 0 && ends_word(byte) => break,
                        _ => {}
                    }
                    let is_special = |next: &u8| {
                        matches!(next, b'\\' | b'\'' | b'"' | b'$' | b'`' | b'[' | b']')
                            || ends_word(*next) && !matches!(mode, Mode::Double | Mode::HereDocument)
                            || stops.contains(next)
                    };
                    let rest = self.rest();
                    let length = 1 + rest.as_bytes()[1..].iter().position(is_special).unwrap_or(rest.len() - 1);
                    push_text(&mut word, &rest[..length], quoted);
                    self.at += length;
                }
            }
        }
        word
    }

    #[inline(never)]
    fn escape(&mut self, mode: Mode, word: &mut Word) {
        let next = self.rest()[1..].chars().next().filter(|&next| match mode {
            Mode::Word | Mode::Regex | Mode::Operand | Mode::InnerDouble => true,
            Mode::HereDocument => "$`\\".contains(next),
            Mode::QuotedOperand => "$`\\\"}".contains(next),
            Mode::Double | Mode::Arithmetic => "$`\\\"".contains(next),
        });
        self.at += 1 + next.map_or(0, char::len_utf8);
        push_text(word, next.unwrap_or('\\').encode_utf8(&mut [0; 4]), true);
    }

    fn double(&mut self, outer: Mode) -> Part {
        self.at += 1;
        let mode = if outer == Mode::QuotedOperand { Mode::InnerDouble } else { Mode::Double };
        let inner = self.nested(|parser| parser.parts(mode, b"\""));
        self.close("\"");
        Part::Double(inner)
    }

    /// Text up to an unescaped `quote`, after the opening one.
    fn escaped_text(&mut self, quote: &str) -> (usize, usize) {
        let (start, bytes) = (self.at, self.text.as_bytes());
        while bytes.get(self.at).is_some_and(|byte| *byte != quote.as_bytes()[0]) {
            self.at = bytes.len().min(self.at + if bytes[self.at] == b'\\' { 2 } else { 1 });
        }
        let end = self.at;
        self.close(quote);
        (start, end)
    }

    #[inline(never)]
    fn backquotes(&mut self, in_double: bool) -> Part {
        self.at += 1;
        let (start, end) = self.escaped_text("`");
        let (mut code, mut characters) = (String::new(), self.text[start..end].chars().peekable());
        while let Some(character) = characters.next() {
            let is_escaped = |next: &char| character == '\\' && ("$`\\".contains(*next) || in_double && *next == '"');
            code.push(characters.next_if(is_escaped).unwrap_or(character));
        }
        Part::Substitution(Rc::new(self.nested(|parser| parser.apart(&code, start..end, |inner| inner.everything()))))
    }

    /// The commands up to a closing parenthesis, after the opening one.
    pub(super) fn substitution(&mut self) -> Rc<List> {
        let outer = (std::mem::take(&mut self.here_documents), std::mem::replace(&mut self.in_substitution, true));
        let list = self.nested(|parser| parser.list_until(Some(")")));
        let unread = std::mem::replace(&mut self.here_documents, outer.0);
        self.here_documents.extend(unread);
        self.in_substitution = outer.1;
        Rc::new(list)
    }

    /// `((…))`, unless the parentheses close apart and so are two subshells.
    pub(super) fn arithmetic<T: Default>(&mut self, read: impl FnOnce(&mut Parser) -> T) -> Option<T> {
        let inside = self.rest().strip_prefix('(')?.trim_start_matches("\\\n").strip_prefix('(')?;
        let mut depth = 1;
        let end = inside.bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        // An unclosed run of parentheses is read as subshells, which meets the nesting limit soonest.
        let (expression, closers) = inside.split_at(end?);
        let after = closers[1..].trim_start_matches("\\\n").strip_prefix(')')?;
        let range = self.at..self.text.len() - after.len();
        self.at = range.end;
        Some(self.nested(|parser| parser.apart(expression, range, read)))
    }

    pub(super) fn expression(&mut self) -> Option<Word> {
        self.arithmetic(|parser| parser.parts(Mode::Arithmetic, b""))
    }

    #[inline(never)]
    fn dollar(&mut self, mode: Mode, quoted: bool, word: &mut Word) {
        self.at += 1;
        let part = match self.peek() {
            Some(b'(') => self.expression().map(Part::Arithmetic).unwrap_or_else(|| {
                self.at += 1;
                Part::Substitution(self.substitution())
            }),
            Some(b'[') => Part::Arithmetic(self.index(b"]")),
            Some(b'{') => Part::Parameter(Rc::new(self.nested(|parser| parser.braced(quoted)))),
            Some(b'\'') if !quoted || mode == Mode::QuotedOperand => {
                self.at += 1;
                let (start, end) = self.escaped_text("'");
                Part::Quoted(escapes::decode(&self.text[start..end]))
            }
            Some(b'"') if !quoted || mode == Mode::QuotedOperand => self.double(mode),
            _ => match self.parameter_name(false) {
                name if name.is_empty() => return push_text(word, "$", quoted),
                name => Part::Parameter(Rc::new(Parameter { name, ..Parameter::default() })),
            },
        };
        word.push(part);
    }

    fn parameter_name(&mut self, braced: bool) -> String {
        let rest = self.rest();
        let length = match rest.bytes().next() {
            Some(b'$') if braced && rest[1..].starts_with(['(', '{']) => 0,
            Some(b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!') => 1,
            Some(b'0'..=b'9') if !braced => 1,
            _ => name_length(rest),
        };
        self.at += length;
        rest[..length].into()
    }

    fn index(&mut self, stops: &[u8]) -> Word {
        self.at += 1;
        let index = self.nested(|parser| parser.parts(Mode::Arithmetic, stops));
        if !self.sees("}") {
            self.close("]");
        }
        index
    }

    fn braced(&mut self, quoted: bool) -> Parameter {
        self.at += 1;
        let names_more = self.rest().chars().nth(1).is_some_and(|next| next.is_alphanumeric() || "_@*#".contains(next));
        let (length, indirect) = (names_more && self.eat("#"), names_more && self.eat("!"));
        let name = self.parameter_name(true);
        let index = (self.peek() == Some(b'[')).then(|| self.index(b"]}"));
        let colon = self.rest().starts_with(':');
        let operator = match self.rest().as_bytes().get(usize::from(colon)) {
            Some(&sign @ (b'-' | b'=' | b'?' | b'+')) => {
                self.at += 1 + usize::from(colon);
                Operator::Test { sign, colon }
            }
            Some(b'}') if !colon => Operator::None,
            _ => OPERATORS.into_iter().find(|(token, _)| self.eat(token)).map_or(Operator::Other, |(_, found)| found),
        };
        let (mode, stops): (_, &[u8]) = match operator {
            Operator::Test { .. } if quoted => (Mode::QuotedOperand, b"}"),
            Operator::Replace(_) => (Mode::Operand, b"}/"),
            Operator::Slice => (Mode::Operand, b"}:"),
            _ => (Mode::Operand, b"}"),
        };
        // In `${path////_}` the third slash is the pattern.
        let mut first = Word::new();
        if operator == Operator::Replace(Anchor::All) && self.eat("/") {
            push_text(&mut first, "/", false);
        }
        first.extend(self.parts(mode, stops));
        let second = (self.eat("/") || self.eat(":")).then(|| self.parts(mode, b"}"));
        self.close("}");
        Parameter { name, index, length, indirect, operator, first, second }
    }

    /// `name=value`, or `[key]=value` in an array.
    pub(super) fn assignment(&mut self, in_array: bool) -> Option<Assignment> {
        let (mut name, mut after) = (String::new(), self.rest());
        while !in_array && name_length(after) > 0 {
            let (piece, rest) = after.split_at(name_length(after));
            name.push_str(piece);
            after = rest.trim_start_matches("\\\n");
        }
        if !in_array && !crate::text::is_name(&name) {
            return None;
        }
        let mut depth = 0;
        let index_length = after.bytes().take(512).position(|byte| {
            depth += i32::from(byte == b'[') - i32::from(byte == b']');
            depth <= 0
        });
        let has_index = after.starts_with('[');
        let sign = after.get(if has_index { index_length? + 1 } else { 0 }..)?.trim_start_matches("\\\n");
        if in_array && !has_index || !sign.strip_prefix('+').unwrap_or(sign).trim_start_matches("\\\n").starts_with('=')
        {
            return None;
        }
        self.at = self.text.len() - after.len();
        let index = has_index.then(|| self.index(b"]"));
        let append = self.eat("+");
        self.eat("=");
        let elements = self.eat("(").then(|| self.nested(Self::elements));
        let text = self.parts(Mode::Word, b"");
        let value = match elements {
            None => text,
            Some(elements) if text.is_empty() => vec![Part::Words(elements)],
            // Text right after the parenthesis, even a `#`, makes it all one string.
            Some(elements) => [vec![Part::Words(elements), Part::Quoted(HOLE.into())], text].concat(),
        };
        Some(Assignment { name, index, append, value })
    }

    /// The words up to a closing parenthesis, after the opening one.
    pub(super) fn elements(&mut self) -> Vec<Word> {
        let elements = std::iter::from_fn(|| {
            self.skip_lines();
            self.assignment(true).map(|keyed| vec![Part::Assignment(keyed.into())]).or_else(|| self.word())
        });
        let elements = elements.collect();
        self.close(")");
        elements
    }
}
