//! PowerShell's expressions, strings and arguments.

use super::ast::{Expression, Step};
use super::parse::Parser;
use crate::text::listed;

/// How tightly the tightest binary operator binds.
const TIGHTEST: usize = 3;

fn ends_word(character: char) -> bool {
    character.is_whitespace() || ";|&(){},".contains(character)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl Parser<'_> {
    fn is_after_word(&self) -> bool {
        self.rest().chars().next().is_none_or(ends_word)
            || self.rest().starts_with("`\n")
            || self.rest().starts_with("`\r")
    }

    pub(super) fn argument(&mut self) -> Expression {
        let start = self.at;
        let (is_parameter, is_splat) = (self.take("-"), self.take("@"));
        let name = self.take_while(is_in_name);
        if name.starts_with(char::is_alphabetic) && is_parameter != is_splat {
            if is_parameter && self.take(":") {
                self.blanks();
                return Expression::Parameter(name.into(), Some(self.list(Self::word).into()));
            } else if self.is_after_word() {
                return if is_splat {
                    Expression::Splat(name.to_lowercase())
                } else {
                    Expression::Parameter(name.into(), None)
                };
            }
        }
        self.at = start;
        self.list(Self::word)
    }

    /// One item, or several with commas between them.
    fn list(&mut self, item: fn(&mut Self) -> Expression) -> Expression {
        let mut items = vec![item(self)];
        while self.eat(",") {
            self.lines();
            items.push(item(self));
        }
        if items.len() == 1 { items.remove(0) } else { Expression::List(items) }
    }

    pub(super) fn word(&mut self) -> Expression {
        if ["(", "{", "@(", "@{", "@'", "@\""].iter().any(|opener| self.rest().starts_with(opener)) {
            return self.access();
        }
        let mut parts = Vec::new();
        if self.peek().is_some_and(|first| b"$\"'".contains(&first)) {
            parts.push(self.access());
        }
        while !self.is_after_word() {
            parts.push(match self.peek() {
                Some(b'"' | b'\'') => self.primary(),
                // As in `stash@{0}`.
                Some(b'@') if self.take("@{") => Expression::Text(format!("@{{{}}}", self.take_until("}"))),
                _ => self.string_part(|character| ends_word(character) || "\"'@".contains(character)),
            });
        }
        if parts.len() == 1 { parts.remove(0) } else { Expression::Joined(parts) }
    }

    /// An expansion, an escape, or at least one character of plain text.
    fn string_part(&mut self, ends: impl Fn(char) -> bool) -> Expression {
        if self.take("$(") {
            return Expression::Group(self.statements(Some(")")));
        } else if let Some(variable) = self.variable() {
            return variable;
        }
        let is_escaped = self.take("`");
        let first = self.rest().chars().next();
        self.at += first.map_or(0, char::len_utf8);
        let first = match first {
            Some('n') if is_escaped => Some('\n'),
            Some('r') if is_escaped => Some('\r'),
            Some('t') if is_escaped => Some('\t'),
            first => first,
        };
        let rest = self.take_while(|character| !"$`".contains(character) && !ends(character));
        Expression::Text(first.into_iter().chain(rest.chars()).collect())
    }

    pub(super) fn variable(&mut self) -> Option<Expression> {
        let rest =
            self.rest().strip_prefix('$').filter(|rest| rest.starts_with(|it| is_in_name(it) || "{?".contains(it)))?;
        self.at += 1;
        if self.take("{") {
            return Some(Expression::Variable(self.take_until("}").to_lowercase()));
        }
        let start = self.at;
        if !self.take("?")
            && listed("env script global local private using", &self.take_while(is_in_name).to_lowercase())
        {
            let _ = self.take(":") && self.take_while(is_in_name).is_empty();
        }
        Some(Expression::Variable(rest[..self.at - start].to_lowercase()))
    }

    /// The text in `[…]`, without a leading `System.`.
    pub(super) fn type_name(&mut self) -> String {
        let mut open = 0;
        let rest = self.rest();
        let end = rest.bytes().position(|byte| {
            open += i64::from(byte == b'[') - i64::from(byte == b']');
            open == 0
        });
        self.at += end.map_or(rest.len(), |end| end + 1);
        rest[1..end.unwrap_or(rest.len())].to_lowercase().trim_start_matches("system.").into()
    }

    /// Where commas separate arguments, they do not make a list.
    pub(super) fn expression(&mut self, has_lists: bool) -> Expression {
        self.lines();
        self.binary(0, has_lists)
    }

    fn binary(&mut self, level: usize, has_lists: bool) -> Expression {
        if level > TIGHTEST {
            return if has_lists { self.list(Self::unary) } else { self.unary() };
        }
        let (first, mut rest) = (self.binary(level + 1, has_lists), Vec::new());
        while let Some(operator) = self.operator(level) {
            self.lines();
            rest.push((operator, self.binary(level + 1, has_lists)));
        }
        if rest.is_empty() { first } else { Expression::Binary(first.into(), rest) }
    }

    fn operator(&mut self, level: usize) -> Option<String> {
        self.blanks();
        let (rest, start) = (self.rest(), self.at);
        let (length, its_level) = match rest.as_bytes() {
            [b'-', next, ..] if next.is_ascii_alphabetic() => {
                let name = rest[1..].split(|letter: char| !letter.is_ascii_alphabetic()).next()?.to_ascii_lowercase();
                (name.len() + 1, if name == "f" { TIGHTEST } else { usize::from(!listed("and or xor", &name)) })
            }
            [_, b'=' | b'>', ..] | [b'?', b'?', b'=', ..] => return None,
            [b'?', b'?', ..] => (2, 0),
            [b'?' | b':', b' ', ..] => (1, 0),
            _ if self.take("++") || self.take("--") => return None,
            [b'+' | b'-', ..] => (1, 2),
            [b'.', b'.', ..] => (2, TIGHTEST),
            [b'*' | b'/' | b'%', ..] => (1, TIGHTEST),
            _ => return None,
        };
        self.at = if its_level == level { start + length } else { start };
        (its_level == level).then(|| rest[..length].to_ascii_lowercase())
    }

    fn unary(&mut self) -> Expression {
        self.blanks();
        let operator = match self.peek() {
            _ if let Some(sign) = ["!", ",", "+"].into_iter().find(|sign| self.take(sign)) => sign.into(),
            _ if self.take("-") => format!("-{}", self.take_while(|it| it.is_ascii_alphabetic()).to_lowercase()),
            Some(b'[') => {
                let name = self.type_name();
                self.blanks();
                if !self.peek().is_some_and(|next| b"$(@\"'[".contains(&next)) {
                    return self.steps(Expression::Type(name));
                }
                name
            }
            _ => return self.access(),
        };
        Expression::Unary(operator, self.nested(Self::unary).unwrap_or(Expression::List(Vec::new())).into())
    }

    fn access(&mut self) -> Expression {
        let base = self.primary();
        self.steps(base)
    }

    fn steps(&mut self, base: Expression) -> Expression {
        let mut steps = Vec::new();
        loop {
            let mut arguments = Vec::new();
            let is_member = self.rest().strip_prefix('.').is_some_and(|name| name.starts_with(is_in_name));
            if self.take("[") {
                self.until(Some("]"), |this| arguments.push(this.expression(true)));
                steps.extend(arguments.pop().map(Step::Index));
            } else if is_member && self.take(".") || self.take("::") || self.take("?.") {
                let name = self.take_while(is_in_name).to_lowercase();
                if self.take("(") {
                    self.until(Some(")"), |this| arguments.push(this.expression(false)));
                } else if self.peek() == Some(b'{') && listed("foreach where", &name) {
                    arguments.push(self.primary());
                } else {
                    steps.push(Step::Property(name));
                    continue;
                }
                steps.push(Step::Method(name, arguments));
            } else {
                return if steps.is_empty() { base } else { Expression::Access(base.into(), steps) };
            }
        }
    }

    fn primary(&mut self) -> Expression {
        if self.take("(") || self.take("$(") || self.take("@(") {
            Expression::Group(self.statements(Some(")")))
        } else if self.take("{") {
            Expression::Script(self.statements(Some("}")).into())
        } else if self.take("@{") {
            let mut entries = Vec::new();
            self.until(Some("}"), |this| {
                let key = this.primary();
                entries.extend(this.eat("=").then(|| (key, this.statement())));
            });
            Expression::Table(entries)
        } else if self.take("@'") {
            Expression::Text(self.take_until("\n'@").trim_matches(['\r', '\n']).into())
        } else if self.take("@\"") {
            let _ = self.take("\r\n") || self.take("\n");
            self.expandable("\n\"@")
        } else if self.take("\"") {
            self.expandable("\"")
        } else if self.take("'") {
            let mut text = self.take_until("'").to_owned();
            while self.take("'") {
                text.extend(["'", self.take_until("'")]);
            }
            Expression::Text(text)
        } else {
            let is_plain = |character| is_in_name(character) || character == crate::value::HOLE;
            self.variable().unwrap_or_else(|| Expression::Text(self.take_while(is_plain).into()))
        }
    }

    fn expandable(&mut self, closer: &str) -> Expression {
        let mut parts = Vec::new();
        while !self.rest().is_empty() {
            if closer == "\"" && self.take("\"\"") {
                parts.push(Expression::Text("\"".into()));
            } else if self.take(closer) {
                break;
            } else {
                parts.push(self.string_part(|character| closer.starts_with(character)));
            }
        }
        Expression::Joined(parts)
    }
}
