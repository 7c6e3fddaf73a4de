//! Binding a command's arguments to its parameters, whose names may be shortened.

use super::objects::{Object, Objects, joined, one, truth};
use crate::text::listed;
use crate::value::Value;

/// A shortened name means the first that it fits: of the command's own, then of these two lists.
const SWITCHES: &str = "recurse force whatif file directory hidden name raw append quiet simplematch casesensitive
    notmatch allmatches list verbose confirm passthru nonewline noclobber wait nonewwindow usebasicparsing parent leaf
    resolve unique descending removedata removeoem debug asbytestream followsymlink container";
const VALUED: &str = "path literalpath filter include exclude erroraction destination depth totalcount tail encoding
    first last skip expandproperty context outfile infile method body headers form workingdirectory value";
const ALIASES: &[(&str, &str)] = &[
    ("literalpath lp pspath", "path"),
    ("ea", "erroraction"),
    ("wi", "whatif"),
    ("ad", "directory"),
    ("af", "file"),
    ("s", "recurse"),
    ("args", "argumentlist"),
];

#[derive(Clone)]
pub enum Argument {
    /// As spelled, without its dash, and with the value after a colon.
    Name(String, Option<Objects>),
    Value(Objects),
}

impl Argument {
    /// A word of another program's command line.
    pub fn from_word(word: &Value) -> Self {
        let Some(name) = word.sketch().strip_prefix('-') else { return Self::Value(one(word.clone())) };
        match name.split_once(':') {
            Some((name, "$false" | "false")) => Self::Name(name.into(), Some(vec![Object::Truth(false)])),
            Some((name, value)) => Self::Name(name.into(), Some(one(word.derive(value)))),
            None => Self::Name(name.into(), None),
        }
    }
}

#[derive(Default)]
pub struct Bound {
    named: Vec<(String, Objects)>,
    /// The values for which no parameter was left.
    pub rest: Objects,
    /// What is piped in.
    pub input: Option<Objects>,
    /// The name that the command was called by, in lower case.
    pub command: String,
}

impl Bound {
    pub fn get(&self, name: &str) -> &[Object] {
        self.named.iter().rev().find(|(given, _)| given == name).map_or(&[], |(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<Value> {
        Some(self.get(name)).filter(|value| !value.is_empty()).map(|value| joined(value, " "))
    }

    /// Whether one of these parameters is given, and may be true.
    pub fn has(&self, names: &str) -> bool {
        self.named.iter().any(|(given, value)| listed(names, given) && truth(value) != Some(false))
    }

    /// A parameter's value, or else what is piped in.
    pub fn or_input(&self, name: &str) -> &[Object] {
        if self.get(name).is_empty() { self.input.as_deref().unwrap_or_default() } else { self.get(name) }
    }

    pub fn names(&self) -> impl Iterator<Item = &(String, Objects)> {
        self.named.iter()
    }
}

/// The full name of a parameter, and whether it is a switch.
pub fn resolve(given: &str, positional: &str, switches: &str) -> Option<(String, bool)> {
    let lower = given.to_lowercase();
    let lists = [(positional, false), (switches, true), (SWITCHES, true), (VALUED, false)];
    let names = || lists.iter().flat_map(|(list, is_switch)| list.split_whitespace().map(|name| (name, *is_switch)));
    let unaliased = |name| ALIASES.iter().find(|(aliases, _)| listed(aliases, name)).map_or(name, |(_, name)| name);
    let own = || names().take(positional.split(' ').count() + switches.split_whitespace().count());
    let (name, is_switch) = own()
        .find(|(name, _)| *name == lower)
        .or_else(|| names().find(|(name, _)| *name == unaliased(&lower)))
        .or_else(|| names().find(|(name, _)| name.starts_with(&lower)))?;
    Some((if listed(positional, name) { name } else { unaliased(name) }.into(), is_switch))
}

/// `positional` lists the parameters that take the unnamed values, in order.
pub fn bind(arguments: &[Argument], positional: &str, switches: &str) -> Bound {
    let (mut bound, mut unnamed, mut rest) = (Bound::default(), Vec::new(), arguments.iter().peekable());
    while let Some(argument) = rest.next() {
        match argument {
            Argument::Value(value) => unnamed.push(value),
            Argument::Name(given, value) => {
                let (name, is_switch) = resolve(given, positional, switches).unwrap_or((given.to_lowercase(), false));
                let next = rest.next_if(|next| !is_switch && value.is_none() && matches!(next, Argument::Value(_)));
                let value = if let Some(Argument::Value(next)) = next { Some(next) } else { value.as_ref() };
                bound.named.push((name, value.cloned().unwrap_or_else(|| vec![Object::Truth(true)])));
            }
        }
    }
    let mut unnamed = unnamed.into_iter().cloned();
    let free = positional.split_whitespace().filter(|name| bound.named.iter().all(|(given, _)| given != name));
    let placed: Vec<_> = free.map(String::from).zip(&mut unnamed).collect();
    bound.named.extend(placed);
    bound.rest = unnamed.flatten().collect();
    bound
}

/// The arguments as a program gets them.
pub fn flatten(arguments: &[Argument]) -> Objects {
    let words = |argument: &Argument| match argument {
        Argument::Name(name, None) => one(format!("-{name}")),
        Argument::Name(name, Some(value)) => one(Value::join(&[format!("-{name}:").into(), joined(value, ",")], "")),
        Argument::Value(value) => value.clone(),
    };
    arguments.iter().flat_map(words).collect()
}
