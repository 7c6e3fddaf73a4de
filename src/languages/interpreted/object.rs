//! What an expression may evaluate to.

use std::rc::Rc;

use super::calls::Arguments;
use super::machine::GLOBALS;
use super::tree::Function;
use crate::analysis::Port;
use crate::selection::Filter;
use crate::value::{Source, Stream, Value};

/// Lists and tables are numbers in the [`super::heap::Heap`], so that circles among them cost nothing.
#[derive(Clone, Default)]
pub enum Object {
    #[default]
    Unknown,
    Null,
    Number(i64),
    /// True, false, unknown, or true for some of the files that a listing stands for.
    Test(Rc<Filter>),
    /// Also any unknown thing that was made from a file, a secret or a download.
    Text(Rc<Value>),
    Path(Rc<Value>),
    /// A regular expression.
    Pattern(Rc<str>),
    /// A file open for reading, or all its text. It is not read until the text is needed.
    Content(Rc<Stream>),
    /// A file open for writing, or a standard stream.
    Handle(Port),
    List(usize),
    Table(usize),
    Class(usize),
    /// With the scope in which it was defined.
    Function(Rc<Function>, usize),
    /// A function with some of its arguments already given.
    Partial(Rc<(Object, Arguments)>),
    /// Something that the code does not define, by its dotted name. `name()` is what calling it gave.
    Library(Rc<str>),
    Environment,
    /// A connection, cursor or engine.
    Database {
        is_throwaway: bool,
    },
    /// A library's handle on the git repository in this folder.
    Repository(Rc<Value>),
    /// One entry for each way of getting here.
    Either(Rc<[Object]>),
}

impl Object {
    pub fn truth(truth: impl Into<Option<bool>>) -> Self {
        truth.into().map_or(Self::Unknown, |truth| Self::Test(certain(truth).into()))
    }

    pub fn path(value: Value) -> Self {
        Self::Path(value.into())
    }

    pub fn unknown_from(sources: Vec<Source>) -> Self {
        if sources.is_empty() { Self::Unknown } else { Value::unknown_from(sources).into() }
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Text(value) | Self::Path(value) = self { Some(value) } else { None }
    }

    pub fn known(&self) -> Option<&str> {
        self.value()?.known()
    }

    /// The text with its holes; one hole if this is no text.
    pub fn sketch(&self) -> &str {
        self.value().map_or("\0", Value::sketch)
    }

    /// Other text that was made from this, and is a path if this is one.
    pub fn with_value(&self, value: Value) -> Self {
        if matches!(self, Self::Path(_)) { Self::path(value) } else { value.into() }
    }

    pub fn choices(&self) -> &[Object] {
        if let Self::Either(choices) = self { choices } else { std::slice::from_ref(self) }
    }

    /// The word for it in the table of methods.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Text(_) | Self::Content(_) => "text",
            Self::Path(_) => "path",
            Self::Pattern(_) => "pattern",
            Self::Handle(_) => "handle",
            Self::List(_) => "list",
            Self::Table(_) => "table",
            Self::Environment => "environment",
            Self::Database { .. } => "database",
            _ => "other",
        }
    }

    pub fn is_library(&self, name: &str) -> bool {
        matches!(self, Self::Library(own) if **own == *name)
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Self::Function(..) | Self::Partial(_))
    }

    /// Whether the two are the same in every respect that is known.
    pub fn is_same(&self, other: &Object) -> bool {
        match (self, other) {
            (Self::Unknown, Self::Unknown) | (Self::Null, Self::Null) | (Self::Environment, Self::Environment) => true,
            (Self::Number(one), Self::Number(other)) => one == other,
            (Self::Test(one), Self::Test(other)) => one == other,
            (Self::Text(one), Self::Text(other)) | (Self::Path(one), Self::Path(other)) => one == other,
            (Self::List(one), Self::List(other)) | (Self::Table(one), Self::Table(other)) => one == other,
            (Self::Library(one), Self::Library(other)) => one == other,
            (Self::Function(one, _), Self::Function(other, _)) => Rc::ptr_eq(one, other),
            _ => false,
        }
    }

    /// Whether the two are equal at run time, if that can be told.
    pub fn equals(&self, other: &Object) -> Option<bool> {
        let is_settled = |object: &Object| match object {
            Self::Text(value) | Self::Path(value) => value.sketch() != "\0",
            Self::Test(test) => decided(test).is_some(),
            Self::Unknown | Self::Library(_) | Self::Either(_) => false,
            _ => true,
        };
        match (self, other) {
            (Self::Null, any) | (any, Self::Null) => is_settled(any).then_some(matches!(any, Self::Null)),
            (Self::Number(one), Self::Number(other)) => Some(one == other),
            // `require.main === module`, in a module that was imported.
            (Self::Table(GLOBALS), Self::Table(_)) | (Self::Table(_), Self::Table(GLOBALS)) => Some(false),
            (Self::Test(one), Self::Test(other)) => Some(decided(one)? == decided(other)?),
            _ => Some(self.known()? == other.known()?),
        }
    }
}

impl From<Value> for Object {
    fn from(value: Value) -> Self {
        Self::Text(value.into())
    }
}

impl From<&str> for Object {
    fn from(text: &str) -> Self {
        Value::from(text).into()
    }
}

impl From<Stream> for Object {
    fn from(stream: Stream) -> Self {
        Self::Content(stream.into())
    }
}

/// The test with this outcome for every file.
pub fn certain(outcome: bool) -> Filter {
    if outcome { Filter::All } else { Filter::nothing() }
}

/// The outcome of a test, if it is the same for every file.
pub fn decided(test: &Filter) -> Option<bool> {
    match test {
        Filter::All => Some(true),
        Filter::Or(none) if none.is_empty() => Some(false),
        _ => None,
    }
}

pub fn negate(test: Filter) -> Filter {
    match (decided(&test), test) {
        (Some(outcome), _) => certain(!outcome),
        (_, Filter::Unknown) => Filter::Unknown,
        (_, Filter::Not(test)) => *test,
        (_, test) => bounded(test.negated()),
    }
}

/// `test`, unless a loop has built it up beyond reason.
pub fn bounded(test: Filter) -> Filter {
    fn size(test: &Filter) -> usize {
        match test {
            Filter::Not(test) => 1 + size(test),
            Filter::And(tests) | Filter::Or(tests) => 1 + tests.iter().map(size).sum::<usize>(),
            _ => 1,
        }
    }
    if size(&test) > 100 { Filter::Unknown } else { test }
}
