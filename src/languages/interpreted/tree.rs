//! The one small tree that every language is read into. Operators and templates are calls in it.

use std::rc::Rc;

use super::object::Object;
use crate::effect::Span;

/// How deep a front end reads. What lies deeper is code that was not seen.
pub const MAX_NESTING: usize = 120;

pub enum Node {
    Constant(Object),
    Name(Rc<str>),
    /// An attribute or an index.
    Member(Box<Node>, Box<Node>),
    Call(Box<Call>),
    List(Vec<Node>),
    Table(Vec<(Node, Node)>),
    Spread(Box<Node>),
    Not(Box<Node>),
    And(Box<Node>, Box<Node>),
    Or(Box<Node>, Box<Node>),
    /// The target is a name, a member, or a list or table of targets.
    Assign(Box<Node>, Box<Node>, Binding),
    /// A target with the value that it takes when it is given none.
    Default(Box<Node>, Box<Node>),
    Function(Rc<Function>),
    /// The base class, and a body that declares the members.
    Class(Box<Node>, Box<Node>),
    /// What enters context managers, and the block at whose end they are left.
    With(Box<Node>, Box<Node>),
    /// Its value is that of the last node.
    Block(Vec<Node>),
    Scope(Box<Node>),
    If(Box<[Node; 3]>),
    /// The target, the items and the body. Its value lists the body's values.
    For(Box<[Node; 3]>),
    While(Box<Node>, Box<Node>),
    /// The body, what runs if that fails, and what always runs.
    Try(Box<[Node; 3]>),
    Leave(Jump, Box<Node>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// Makes a variable in the innermost scope.
    Local,
    /// Changes the nearest variable of that name, or makes a global one.
    Nearest,
}

/// Ordered by how far it leads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    Continue,
    Break,
    Return,
    Exit,
}

pub struct Call {
    pub callee: Node,
    pub positional: Vec<Node>,
    pub named: Vec<(Rc<str>, Node)>,
    /// Where a block points, if not at the call around it.
    pub site: Option<Span>,
}

impl Call {
    pub fn of(callee: Node) -> Self {
        Self { callee, positional: Vec::new(), named: Vec::new(), site: None }
    }
}

pub struct Function {
    pub parameters: Vec<Node>,
    pub body: Node,
}

/// A whole text, and how well it was read.
pub struct Program {
    pub body: Node,
    pub has_errors: bool,
    /// Some of it was too deep or too slow to read.
    pub is_cut: bool,
}

impl Node {
    pub const UNKNOWN: Node = Node::Constant(Object::Unknown);
    pub const NULL: Node = Node::Constant(Object::Null);

    pub fn text(text: &str) -> Self {
        Self::Constant(text.into())
    }

    pub fn number(digits: &str) -> Self {
        Self::Constant(digits.parse().map_or(Object::Unknown, Object::Number))
    }

    pub fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub fn library(name: &str) -> Self {
        Self::Constant(Object::Library(name.into()))
    }

    pub fn index(self, key: Node) -> Self {
        Self::Member(self.into(), key.into())
    }

    pub fn member(self, name: &str) -> Self {
        self.index(Self::text(name))
    }

    pub fn call(self, positional: Vec<Node>, site: Option<Span>) -> Self {
        Self::Call(Call { callee: self, positional, named: Vec::new(), site }.into())
    }

    /// An operator, or another call to the library that the text does not spell.
    pub fn operation(name: &str, operands: Vec<Node>) -> Self {
        Self::library(name).call(operands, None)
    }

    /// `left OPERATOR right` in any of the languages.
    pub fn binary(operator: &str, left: Node, right: Node) -> Self {
        match operator {
            "&&" | "and" => Self::And(left.into(), right.into()),
            "||" | "or" | "??" => Self::Or(left.into(), right.into()),
            "!=" | "!==" | "ne" | "is not" => Self::operation("==", vec![left, right]).negated(),
            "not in" => Self::operation("in", vec![left, right]).negated(),
            "!~" => Self::operation("=~", vec![left, right]).negated(),
            "<" => Self::operation(">", vec![right, left]),
            "<=" => Self::operation(">", vec![left, right]).negated(),
            ">=" => Self::operation(">", vec![right, left]).negated(),
            _ => Self::operation(operator, vec![left, right]),
        }
    }

    pub fn template(mut parts: Vec<Node>) -> Self {
        match parts.as_slice() {
            [Self::Constant(Object::Text(_))] => parts.remove(0),
            _ => Self::operation("<concatenate>", parts),
        }
    }

    /// Makes a variable in the innermost scope.
    pub fn declare(name: &str, value: Node) -> Self {
        Self::name(name).assign(value, Binding::Local)
    }

    /// `this.name = name`, with which a constructor keeps a parameter.
    pub fn kept(name: &str) -> Self {
        Self::name("this").member(name).assign(Self::name(name), Binding::Local)
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(self, Self::Name(own) if **own == *name)
    }

    pub fn negated(self) -> Self {
        Self::Not(self.into())
    }

    pub fn assign(self, value: Node, binding: Binding) -> Self {
        Self::Assign(self.into(), value.into(), binding)
    }

    pub fn function(parameters: Vec<Node>, body: Node) -> Self {
        Self::Function(Function { parameters, body }.into())
    }

    pub fn branch(test: Node, yes: Node, no: Node) -> Self {
        Self::If([test, yes, no].into())
    }

    /// A loop of one round, which `break` leaves. Once a case has matched, those after it run too.
    pub fn switch(subject: Node, cases: impl IntoIterator<Item = (Option<Node>, Node)>) -> Self {
        let set_matched = |truth| Self::declare("case", Self::Constant(Object::truth(truth)));
        let case = |(value, body): (Option<Node>, Node)| {
            let is_equal = value.map_or(Self::number("1"), |value| Self::binary("==", Self::name("switch"), value));
            Self::branch(
                Self::binary("||", Self::name("case"), is_equal),
                Self::Block(vec![set_matched(true), body]),
                Self::NULL,
            )
        };
        let body = [set_matched(false)].into_iter().chain(cases.into_iter().map(case)).collect();
        Self::Scope(Self::For([Self::name("switch"), Self::List(vec![subject]), Self::Block(body)].into()).into())
    }

    /// Something that may or may not run.
    pub fn perhaps(self) -> Self {
        Self::branch(Self::UNKNOWN, self, Self::NULL)
    }

    pub fn leave(jump: Jump, value: Node) -> Self {
        Self::Leave(jump, value.into())
    }

    /// Nodes that run for their effects, and give an unknown value.
    pub fn opaque(mut nodes: Vec<Node>) -> Self {
        nodes.push(Self::UNKNOWN);
        Self::Block(nodes)
    }

    /// The variable that a test is about, and the outcome of the test that shows it to be empty.
    pub fn tested_variable(&self) -> Option<(&Rc<str>, bool)> {
        match self {
            Self::Name(name) => Some((name, false)),
            Self::Not(test) => test.tested_variable().map(|(name, outcome)| (name, !outcome)),
            Self::Call(call) => match (&call.callee, call.positional.as_slice()) {
                (Self::Constant(Object::Library(operator)), [Self::Name(name), Self::Constant(other)])
                    if matches!(&**operator, "==" | "===" | "is") =>
                {
                    (matches!(other, Object::Null) || other.known() == Some("")).then_some((name, true))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The node that gives a block its value.
    pub fn last(&self) -> &Node {
        if let Self::Block(nodes) = self { nodes.last().map_or(self, Node::last) } else { self }
    }

    /// A block in a language whose functions may be called above their definition.
    pub fn hoisted(mut nodes: Vec<Node>) -> Self {
        nodes.sort_by_key(|node| !matches!(node, Self::Assign(_, value, _) if matches!(**value, Self::Function(_))));
        Self::Block(nodes)
    }
}
