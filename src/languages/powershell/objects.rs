//! What flows through a pipeline and lies in a variable.

use std::rc::Rc;

use super::ast::Block;
use crate::effect::Code;
use crate::value::{HOLE, Stream, Value};

/// A longer text stays in one piece rather than becoming an object for each line.
const MAX_LINES: usize = 200;

#[derive(Clone, PartialEq)]
pub enum Object {
    Text(Value),
    /// A file or folder, by its path.
    File(Value),
    Truth(bool),
    Script(Closure),
    /// A hash table or a record, with its keys in lower case. Tables inside it are text.
    Table(Rc<Vec<(String, Objects)>>),
    /// Among a variable's possible values: that it has none.
    Absent,
}

pub type Objects = Vec<Object>;

#[derive(Clone)]
pub struct Closure {
    pub block: Rc<Block>,
    pub code: Rc<Code>,
}

impl Closure {
    fn text(&self) -> &str {
        let ends = self.block.statements.first().zip(self.block.statements.last());
        ends.and_then(|(first, last)| self.code.text.get(first.range.start..last.range.end)).unwrap_or("{}")
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.block, &other.block)
    }
}

impl Object {
    pub fn table(mut entries: Vec<(String, Objects)>) -> Self {
        let inner = entries.iter_mut().flat_map(|(_, values)| values).filter(|it| matches!(it, Self::Table(_)));
        inner.for_each(|table| *table = Self::Text(table.text()));
        Self::Table(entries.into())
    }

    pub fn text(&self) -> Value {
        match self {
            Self::Text(text) | Self::File(text) => text.clone(),
            Self::Truth(truth) => truth.to_string().into(),
            Self::Script(closure) => closure.text().into(),
            Self::Table(entries) => {
                Value::join(&entries.iter().map(|(_, it)| joined(it, " ")).collect::<Vec<_>>(), "=")
            }
            Self::Absent => Value::default(),
        }
    }

    /// About how many bytes it holds.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::File(text) => 16 * (1 + text.sources.len()) + text.sketch().len(),
            Self::Table(entries) => entries.iter().flat_map(|(_, values)| values).map(Self::size).sum(),
            Self::Script(closure) => closure.text().len(),
            _ => 16,
        }
    }
}

pub fn one(text: impl Into<Value>) -> Objects {
    vec![Object::Text(text.into())]
}

pub fn unknown() -> Objects {
    one(Value::unknown())
}

/// Something unknown that was made from these objects.
pub fn obscured(objects: &[Object]) -> Objects {
    one(Value::unknown_from(joined(objects, "").sources))
}

pub fn texts(objects: &[Object]) -> Vec<Value> {
    objects.iter().filter(|object| **object != Object::Absent).map(Object::text).collect()
}

pub fn joined(objects: &[Object], separator: &str) -> Value {
    Value::join(&texts(objects), separator)
}

pub fn stream(objects: &[Object]) -> Stream {
    if objects.is_empty() { Stream::default() } else { Stream::line(joined(objects, "\n")) }
}

pub fn lines(text: &Value) -> Objects {
    match text.sketch().lines().nth(MAX_LINES) {
        Some(_) => one(text.clone()),
        None if text.sketch().is_empty() && !text.sources.is_empty() => one(text.clone()),
        None => text.sketch().lines().map(|line| Object::Text(text.derive(line))).collect(),
    }
}

/// What a condition makes of these objects, if that is known.
pub fn truth(objects: &[Object]) -> Option<bool> {
    match objects {
        [] => Some(false),
        [Object::Truth(truth)] => Some(*truth),
        [Object::Text(text)] if !text.sketch().contains(HOLE) && !is_number(text) => Some(!text.sketch().is_empty()),
        _ => None,
    }
}

pub fn from_truth(truth: Option<bool>) -> Objects {
    truth.map_or_else(unknown, |truth| vec![Object::Truth(truth)])
}

/// Counting is not followed, so a number never decides anything.
pub fn is_number(text: &Value) -> bool {
    text.sketch().parse::<i64>().is_ok()
}
