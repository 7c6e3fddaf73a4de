//! Variables, bare words, and the built-in functions that have a syntax of their own.

use super::Parser;
use super::expressions::{GROUPS, replaced, tested};
use crate::languages::interpreted::Language::{Awk, Perl, Ruby};
use crate::languages::interpreted::object::Object;
use crate::languages::interpreted::tree::{Binding, Call, Node};
use crate::text::listed;

/// Perl's functions that take `$_` when they are given nothing.
const TAKES_LINE: &str = "print say unlink lc uc";

fn line() -> Node {
    Node::name("$_")
}

impl<'t> Parser<'t> {
    pub fn operand(&mut self) -> Node {
        if let Some((regex, replacement)) = self.pattern_operation() {
            return match replacement {
                Some(replacement) => line().assign(replaced(line(), regex, replacement), Binding::Nearest),
                None if self.is(Ruby) || self.rest().trim_start_matches(' ').starts_with(',') => regex,
                None => tested(line(), regex),
            };
        } else if let Some(literal) = self.literal() {
            return literal;
        }
        match self.eat_any("( [ {") {
            Some("(") if self.is(Ruby) => self.statements_through(")"),
            Some("(") => match self.arguments(")") {
                mut call if call.positional.len() == 1 && !self.sees("= ") => call.positional.remove(0),
                call => collection(call),
            },
            Some("[") => collection(self.arguments("]")),
            Some(_) => collection(self.arguments("}")),
            None if self.is(Awk) && self.eat("$") => self.awk_field(),
            None if self.rest().starts_with(['$', '@', '%']) => self.variable(),
            None if self.is(Ruby) && self.eat(":") => Node::text(self.take_word()),
            None if self.is(Perl) && self.sees("<") => self.angle_brackets(),
            None => self.bare_word(),
        }
    }

    /// A name with any sigil. Perl's `$x`, `@x` and `%x` are taken for one variable.
    pub fn variable(&mut self) -> Node {
        self.skip_blanks();
        let (start, rest) = (self.at, self.rest());
        let sigils = rest.len() - rest.trim_start_matches(['$', '@', '%']).len();
        let length = rest[sigils..].find(|c| !super::is_word_character(c)).unwrap_or(rest.len() - sigils);
        // Punctuation such as `$!` is a name too.
        let is_special =
            length == 0 && sigils > 0 && rest[sigils..].starts_with(['!', '?', '&', '/', '.', ',', '#', '|', '\\']);
        self.at += sigils + length + usize::from(is_special);
        let name = &self.code.text[start..self.at];
        self.variables.insert(name);
        match name {
            "$1" | "$2" | "$3" => Node::name(GROUPS).index(Node::number(&name[1..])),
            "$&" => Node::name(GROUPS).index(Node::number("0")),
            _ => self.variable_named(name),
        }
    }

    pub fn variable_named(&self, name: &str) -> Node {
        match name.strip_prefix(['$', '@', '%']).filter(|_| self.is(Perl)) {
            Some(bare) => Node::name(&format!("${}", bare.trim_start_matches('$'))),
            None => Node::name(name),
        }
    }

    fn awk_field(&mut self) -> Node {
        let fields = || Node::operation("<fields>", vec![line(), Node::name("FS")]);
        let field = |index| fields().index(Node::Constant(Object::Number(index)));
        match self.deeper(Self::operand) {
            Node::Constant(Object::Number(0)) => line(),
            // Of `NAME=value`, this leaves the name.
            Node::Constant(Object::Number(2)) if !self.sees("==") && self.eat("=") => {
                line().assign(Node::template(vec![field(0), self.assignment()]), Binding::Nearest)
            }
            Node::Constant(Object::Number(number)) => field(number - 1),
            name if name.is_name("NF") => field(-1),
            _ => line().member("field"),
        }
    }

    /// `<FILE>` reads a line, and `<*.txt>` is a glob.
    fn angle_brackets(&mut self) -> Node {
        let Some(length) = self.rest().bytes().take(256).position(|byte| byte == b'>') else { return Node::UNKNOWN };
        let inside = &self.rest()[1..length];
        let source = match inside {
            "" => Node::name("ARGV").member("line"),
            _ if crate::text::is_name(inside.trim_start_matches('$')) => self.variable_named(inside).member("line"),
            _ => Node::operation("glob", vec![self.interpolated(self.at + 1..self.at + length)]),
        };
        self.at += length + 1;
        source
    }

    fn bare_word(&mut self) -> Node {
        if self.is(Ruby) && listed("if unless case begin", self.word()) {
            return self.compound().unwrap_or(Node::UNKNOWN);
        } else if listed("end else elsif when", self.word()) {
            return Node::UNKNOWN;
        }
        let (start, word) = (self.at, self.take_word());
        match word {
            "" => Node::UNKNOWN,
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => Node::number(word),
            "true" | "false" => Node::Constant(Object::truth(word == "true")),
            "nil" | "null" | "undef" => Node::NULL,
            _ if let Some(jump) = self.jump(word) => jump,
            "sub" | "function" if !self.is(Awk) && !self.is(Ruby) => self.function(),
            "do" | "eval" if self.is(Perl) && self.sees("{") => self.body().perhaps(),
            "print" | "printf" | "say" if self.is(Perl) || self.is(Awk) => self.print(word, start),
            "getline" if self.is(Awk) => self.read_line(line()),
            "sub" | "gsub" if self.is(Awk) && self.eat("(") => {
                let mut parts = self.arguments(")").positional.into_iter();
                let [regex, replacement] = [(); 2].map(|()| parts.next().unwrap_or(Node::UNKNOWN));
                parts.next().map_or_else(
                    || line().assign(replaced(line(), regex, replacement), Binding::Nearest),
                    |_| Node::UNKNOWN,
                )
            }
            "split"
                if self.is(Perl)
                    && self.sees("/")
                    && let Some((regex, _)) = self.pattern_operation() =>
            {
                let subject = if self.eat(",") { self.arguments("").positional.into_iter().next() } else { None };
                Node::operation(word, vec![regex, subject.unwrap_or_else(line)])
            }
            "open" | "opendir" if self.is(Perl) => self.open(word, start),
            "map" | "grep" if self.is(Perl) && self.sees("{") => {
                let block = Node::function(vec![line()], self.body());
                Node::operation(word, vec![block, self.expression_list()])
            }
            _ if self.is(Awk) && !self.rest().starts_with('(') => Node::name(word),
            _ if self.is(Ruby) && self.variables.contains(word) => Node::name(word),
            _ if !word.starts_with(char::is_lowercase) && !self.rest().starts_with('(') => Node::name(word),
            _ => self.named_call(word, start),
        }
    }

    fn named_call(&mut self, word: &str, start: usize) -> Node {
        let mut node = self.call(Node::name(word), start);
        if let Node::Call(call) = &mut node
            && (self.is(Perl) || self.is(Ruby) && word == "print")
            && call.positional.is_empty()
        {
            let implied = if word == "shift" && self.subroutines == 0 { Node::name("$ARGV") } else { line() };
            call.positional.extend((word == "shift" || listed(TAKES_LINE, word)).then_some(implied));
        }
        node
    }

    /// Perl's `print HANDLE list`, and awk's `print list > file` and `print list | command`.
    fn print(&mut self, word: &str, start: usize) -> Node {
        let (before, has_brackets) = (self.at, self.is(Perl) && self.eat("("));
        let is_variable = self.sees("$");
        let first =
            (self.is(Perl) && (is_variable || self.word().starts_with(char::is_uppercase))).then(|| self.variable());
        let is_handle = self.rest().starts_with([' ', ';']) && (!is_variable || self.starts_operand());
        let mut handle = first.filter(|_| is_handle);
        if handle.is_none() {
            self.at = before;
            has_brackets.then(|| self.eat("("));
        }
        self.is_printing = self.is(Awk);
        let mut values = match has_brackets {
            true => self.arguments(")").positional,
            false if self.starts_operand() => self.arguments("").positional,
            false => vec![line()],
        };
        self.is_printing = false;
        if let Some(sign) = self.is(Awk).then(|| self.eat_any(">> > |")).flatten() {
            handle = Some(Node::operation("open", vec![Node::text(sign), self.assignment()]));
        }
        if let ([Node::List(_)], true) = (values.as_slice(), self.is(Awk)) {
            values = vec![Node::Spread(values.remove(0).into())];
        }
        let callee = Node::library(if word == "print" && self.is(Awk) { "say" } else { word });
        let named = handle.into_iter().map(|handle| ("file".into(), handle)).collect();
        Node::Call(Call { callee, positional: values, named, site: self.site(start) }.into())
    }

    /// Awk's `getline`, which reads from `source` unless a file follows.
    pub fn read_line(&mut self, source: Node) -> Node {
        let target = if self.word().is_empty() { line() } else { Node::name(self.take_word()) };
        let source = if self.eat("<") { Node::operation("open", vec![Node::text("<"), self.unary()]) } else { source };
        Node::opaque(vec![target.assign(source.member("line"), Binding::Nearest)])
    }

    /// Perl's `open` assigns to its first argument.
    fn open(&mut self, word: &str, start: usize) -> Node {
        let closer = if self.eat("(") { ")" } else { "" };
        self.eat_any("my local our");
        let handle = self.variable();
        self.eat(",");
        let opened = Node::library(word).call(self.arguments(closer).positional, self.site(start));
        Node::opaque(vec![handle.assign(opened, Binding::Nearest)])
    }
}

/// What stands between brackets: a table if it has keys.
fn collection(call: Call) -> Node {
    match call.named.is_empty() {
        true => Node::List(call.positional),
        false => Node::Table(call.named.into_iter().map(|(key, value)| (Node::text(&key), value)).collect()),
    }
}
