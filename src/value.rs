//! Text as the analysis knows it: partly unknown, and marked with where it came from.

use std::rc::Rc;

use crate::effect::Target;
use crate::pattern::LineSearch;
use crate::selection::Selection;

/// Stands for a stretch of text that is known only at run time. No argument or path can hold a NUL,
/// so a hole survives being joined, split and parsed again without being mistaken for real text.
pub const HOLE: char = '\0';

/// Where text came from. The judge decides which of these are secrets.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Some or all of a file's content.
    File(Rc<Target>),
    /// The lines that a search finds in the files that the target stands for.
    Matches(Rc<Target>, Rc<LineSearch>),
    /// What stands before the `=` on each line of a file.
    KeyNames(Rc<Target>),
    /// The files of a folder that is archived or sent whole.
    Packed(Rc<Target>),
    /// An inherited variable that is named as a secret.
    Variable(Rc<str>),
    /// One `NAME=value` line of a listing of the environment, and where its value came from.
    Listed(Rc<str>, Rc<Source>),
    /// A credential, with the command that prints it.
    Token(Rc<str>),
    Network,
    /// A variable that nothing assigns, taken to be empty.
    Unset(Rc<str>),
    /// A listing of files, taken to be printed in full. What may be in it is judged, but it decides no branch.
    Listing,
}

/// One word, variable or string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    text: String,
    pub sources: Vec<Source>,
    /// The set of files that this path was picked from by a glob, `find` or a listing.
    pub pick: Option<Rc<Selection>>,
    /// As an argument, it may stand for any number of words.
    pub loose: bool,
}

impl Source {
    pub fn file(target: Target) -> Self {
        Self::File(Rc::new(target))
    }

    /// Whether it only marks what the text was taken to be.
    pub fn is_assumption(&self) -> bool {
        matches!(self, Self::Unset(_) | Self::Listing)
    }

    /// Whether the text is some of this file's content.
    pub fn is_from(&self, file: &Target) -> bool {
        matches!(self, Self::File(own) | Self::Matches(own, _) if own.path == file.path)
    }
}

impl Value {
    pub fn unknown() -> Self {
        Self::from(HOLE.to_string())
    }

    pub fn unknown_from(sources: Vec<Source>) -> Self {
        Self { sources, ..Self::unknown() }
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        (!self.text.contains(HOLE)).then_some(&self.text)
    }

    /// Whether it comes from a listing, of which any part may be missing.
    pub fn is_tentative(&self) -> bool {
        self.sources.contains(&Source::Listing)
    }

    /// The value as far as a branch may be decided by it.
    pub fn certain(self) -> Self {
        if self.is_tentative() { Self { text: HOLE.into(), ..self } } else { self }
    }

    /// The text with a [`HOLE`] for each unknown stretch. It never equals a real word by accident.
    pub fn sketch(&self) -> &str {
        &self.text
    }

    /// Whether it has no known text, and so is empty or may turn out to be.
    pub fn may_be_empty(&self) -> bool {
        self.text.chars().all(|character| character == HOLE)
    }

    /// Whether a line starts with a hole, and so may be any command.
    pub fn has_unknown_line(&self) -> bool {
        self.known().is_none() && self.text.lines().any(|line| line.trim_start().starts_with(HOLE))
    }

    /// Other text that was derived from this value, and so keeps its sources.
    pub fn derive(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), sources: self.sources.clone(), pick: self.pick.clone(), loose: false }
    }

    pub fn loosened(self) -> Self {
        Self { loose: true, ..self }
    }

    pub fn with_source(mut self, source: Source) -> Self {
        self.sources.push(source);
        self
    }

    pub fn picked_from(self, selection: Rc<Selection>) -> Self {
        Self { pick: Some(selection), ..self }
    }

    pub fn push_str(&mut self, text: &str) {
        if !matches!(text, "" | "/" | "\n") {
            self.pick = None;
        }
        self.text.push_str(text);
    }

    pub fn push(&mut self, other: &Value) {
        self.push_str(&other.text);
        add_sources(&mut self.sources, &other.sources);
        if other.pick.is_some() {
            self.pick.clone_from(&other.pick);
        }
    }

    pub fn join<'a>(values: impl IntoIterator<Item = &'a Value>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, value) in values.into_iter().enumerate() {
            joined.push_str(if index == 0 { "" } else { separator });
            joined.push(value);
        }
        joined
    }

    /// Joins arguments. An unknown list may be empty, and then has no separator of its own.
    pub fn join_words(words: &[Value], separator: &str) -> Self {
        let (mut joined, mut is_first) = (Self::default(), true);
        for word in words {
            let may_vanish = word.loose && word.may_be_empty() && word.pick.is_none();
            joined.push_str(if is_first || may_vanish { "" } else { separator });
            joined.push(word);
            is_first &= may_vanish;
        }
        joined
    }

    /// A value that may be either of two.
    pub fn either(&self, other: &Value) -> Self {
        let mut merged = if self.text == other.text { self.clone() } else { Self::unknown_from(self.sources.clone()) };
        add_sources(&mut merged.sources, &other.sources);
        merged
    }

    pub fn strip_prefix(&self, prefix: &str) -> Option<Self> {
        self.text.strip_prefix(prefix).map(|rest| self.derive(rest))
    }

    /// The value as part of a listing of the environment, in which it stands under `name`.
    pub fn listed_as(mut self, name: &str) -> Self {
        self.sources = self.sources.into_iter().map(|source| Source::Listed(name.into(), source.into())).collect();
        self
    }

    /// The text that this is the Base64 of, which may be code; unknown unless it is spelled out.
    pub fn base64_decoded(&self) -> Self {
        let text = crate::text::from_base64(&self.text).and_then(|bytes| String::from_utf8(bytes).ok());
        text.filter(|text| !text.contains(HOLE))
            .map_or_else(|| Self::unknown_from(self.sources.clone()), |text| self.derive(text))
    }

    /// Splits `NAME=value`.
    pub fn assignment(&self) -> Option<(&str, Self)> {
        let (name, value) = self.text.split_once('=')?;
        crate::text::is_name(name).then(|| (name, self.derive(value)))
    }

    /// The first variable that was taken to be empty in building this value.
    pub fn unset_variable(&self) -> Option<&Rc<str>> {
        self.sources.iter().find_map(|source| if let Source::Unset(name) = source { Some(name) } else { None })
    }

    /// The value as one shell word, for building a command line around it.
    pub fn quoted(&self) -> Self {
        self.derive(crate::text::shell_quote(&self.text))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::from(text.to_owned())
    }
}

impl PartialEq<str> for Value {
    fn eq(&self, text: &str) -> bool {
        self.text == text
    }
}

/// Repeats are only dropped among the latest few, which keeps a long list linear to build.
pub fn add_sources(sources: &mut Vec<Source>, more: &[Source]) {
    for source in more {
        if !sources.iter().rev().take(16).any(|seen| seen == source) {
            sources.push(source.clone());
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Chunk {
    Text(Rc<str>),
    /// A file as it is on disk, read only if something needs the text.
    Disk(Rc<str>),
    /// The lines that a search selects from such a file.
    Searched(Rc<str>, Rc<LineSearch>),
}

/// What flows through a pipe or lies in a file. `Analysis::text` turns it into a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stream {
    pub chunks: Vec<Chunk>,
    pub sources: Vec<Source>,
    pub pick: Option<Rc<Selection>>,
    /// The text may be there, but parts of it may be missing or repeated.
    pub inexact: bool,
}

impl Stream {
    pub fn unknown() -> Self {
        Value::unknown().into()
    }

    pub fn unknown_from(sources: Vec<Source>) -> Self {
        Value::unknown_from(sources).into()
    }

    /// The input of a command that nothing is piped into.
    pub fn terminal() -> Self {
        Self { inexact: true, ..Self::default() }
    }

    pub fn line(mut value: Value) -> Self {
        value.text.push('\n');
        value.into()
    }

    pub fn append(&mut self, other: &Stream) {
        self.chunks.extend_from_slice(&other.chunks);
        add_sources(&mut self.sources, &other.sources);
        self.inexact |= other.inexact;
        if other.pick.is_some() {
            self.pick.clone_from(&other.pick);
        }
    }

    /// The file on disk, if this is all of one and nothing else.
    pub fn only_file(&self) -> Option<Value> {
        if let [Chunk::Disk(file)] = self.chunks.as_slice() { Some(Value::from(&**file)) } else { None }
    }

    /// What is left after a filter whose result cannot be told.
    pub fn obscured(&self) -> Self {
        Self::unknown_from(self.sources.clone())
    }
}

impl From<Value> for Stream {
    fn from(value: Value) -> Self {
        let chunks = if value.text.is_empty() { Vec::new() } else { vec![Chunk::Text(value.text.into())] };
        Self { chunks, sources: value.sources, pick: value.pick, inexact: false }
    }
}
