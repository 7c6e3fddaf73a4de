//! What a variable holds: a string, an array, or one of several after branches.

use std::rc::Rc;

use imbl::OrdMap;

use crate::value::{Source, Value, add_sources};

/// With more possible values than this, only the words that all of them start with are known.
const MAX_CHOICES: usize = 6;
const MAX_SHARED_WORDS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Index(i64),
    Name(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    pub items: OrdMap<Key, Value>,
    pub is_associative: bool,
    /// The items are there, but their keys and number are not known.
    pub is_vague: bool,
}

impl Array {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let mut array = Self::default();
        values.into_iter().for_each(|value| array.push(value));
        array
    }

    pub fn unknown(sources: Vec<Source>) -> Self {
        Self::of([Value::unknown_from(sources).loosened()])
    }

    pub fn end(&self) -> i64 {
        if let Some((Key::Index(last), _)) = self.items.get_max() { last.saturating_add(1) } else { 0 }
    }

    pub fn push(&mut self, value: Value) {
        self.is_vague |= value.loose;
        self.items.insert(Key::Index(self.end()), value);
    }

    pub fn values(&self) -> Vec<Value> {
        self.items.values().cloned().collect()
    }

    /// The item under a key, which may itself be unknown. `None` if it is sure to be unset.
    pub fn get(&self, key: Option<&Key>) -> Option<Value> {
        let is_sure = |key: &&Key| {
            !self.is_vague
                || !self.is_associative
                    && self.items.iter().take_while(|(earlier, _)| earlier <= key).all(|(_, item)| !item.loose)
                    && self.items.contains_key(*key)
        };
        match key.filter(is_sure) {
            Some(key) => self.items.get(key).cloned(),
            None => Some(Content::Array(self.clone()).blurred()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Whatever the environment holds.
    Inherited,
    Unset,
    Scalar(Value),
    Array(Array),
    /// Another variable, as `declare -n` names one.
    Reference(Rc<str>),
}

impl Content {
    /// An unknown value with this content's sources.
    fn blurred(&self) -> Value {
        let mut blurred = Value::unknown();
        match self {
            Self::Scalar(value) => add_sources(&mut blurred.sources, &value.sources),
            Self::Array(array) => {
                array.items.values().take(64).for_each(|item| add_sources(&mut blurred.sources, &item.sources))
            }
            Self::Inherited | Self::Unset | Self::Reference(_) => {}
        }
        blurred.sources.retain(|source| !source.is_assumption());
        blurred
    }

    fn leading_words(&self) -> Vec<Value> {
        let words: Vec<_> = match self {
            Self::Scalar(text) => {
                text.sketch().split(' ').take(MAX_SHARED_WORDS).map(|word| text.derive(word)).collect()
            }
            Self::Array(array) => {
                (0..MAX_SHARED_WORDS as i64).map_while(|at| array.items.get(&Key::Index(at)).cloned()).collect()
            }
            _ => Vec::new(),
        };
        words.into_iter().take_while(|word| word.known().is_some() && !word.loose).collect()
    }

    pub fn into_array(self) -> Array {
        match self {
            Self::Array(array) => array,
            Self::Scalar(value) => Array::of([value]),
            Self::Inherited | Self::Unset => Array::default(),
            Self::Reference(_) => Array::unknown(Vec::new()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// What it may hold, one entry for each way of getting here.
    pub choices: Vec<Content>,
    pub is_exported: bool,
    pub is_integer: bool,
    pub generation: u32,
}

impl Variable {
    pub fn inherited() -> Self {
        Self { choices: vec![Content::Inherited], is_exported: false, is_integer: false, generation: 0 }
    }

    pub fn unknown() -> Self {
        Self { choices: vec![Content::Array(Array::unknown(Vec::new()))], ..Self::inherited() }
    }

    pub fn either(&self, other: &Self) -> Self {
        let mut choices = self.choices.clone();
        choices.extend(other.choices.iter().filter(|choice| !self.choices.contains(choice)).cloned());
        let (is_exported, is_integer) = (self.is_exported || other.is_exported, self.is_integer || other.is_integer);
        let merged = Self { choices, is_exported, is_integer, generation: self.generation.max(other.generation) };
        if merged.choices.len() > MAX_CHOICES {
            Self { choices: vec![merged.shared_start()], ..merged }
        } else {
            merged
        }
    }

    /// The words that every choice starts with, and then an unknown rest. Commands are built up this way.
    fn shared_start(&self) -> Content {
        let all: Vec<_> = self.choices.iter().map(Content::leading_words).collect();
        let is_shared = |(at, word): &(usize, &Value)| all.iter().all(|words| words.get(*at) == Some(word));
        let shared: Vec<_> = all[0].iter().enumerate().take_while(is_shared).map(|(_, word)| word.clone()).collect();
        match self.content() {
            Content::Scalar(rest) => Content::Scalar(Value::join([&Value::join(&shared, " "), &rest], "")),
            Content::Array(rest) if self.choices.iter().all(|choice| matches!(choice, Content::Array(_))) => {
                Content::Array(Array::of(shared.into_iter().chain(rest.values())))
            }
            unknown => unknown,
        }
    }

    pub fn blurred(self) -> Self {
        Self { choices: vec![self.content()], ..self }
    }

    /// The content, or an unknown one if there are several.
    pub(super) fn content(&self) -> Content {
        if let [only] = self.choices.as_slice() {
            return only.clone();
        }
        let blurred = self.choices.iter().fold(Value::unknown(), |all, choice| all.either(&choice.blurred()));
        match self.choices.iter().any(|choice| matches!(choice, Content::Array(_))) {
            true => Content::Array(Array::unknown(blurred.sources)),
            false => Content::Scalar(blurred),
        }
    }
}
