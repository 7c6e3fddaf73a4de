//! Reads a settings file that may be partly wrong: keeps what is valid, and says where the rest is.

use std::fmt;
use std::rc::Rc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

use crate::jsonc;
use crate::text::{escaped, printable};

#[derive(Debug, Default)]
pub struct Document {
    pub path: String,
    pub text: String,
}

/// One step of the way to a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Key(String),
    Index(usize),
    /// The element of a list that is this text, or has it as its `name`.
    Item(String),
}

/// The way to a value below plain keys, such as `safety.level`.
pub fn keys(dotted: &str) -> Vec<Step> {
    dotted.split('.').map(|key| Step::Key(key.into())).collect()
}

pub fn then(way: &[Step], step: Step) -> Vec<Step> {
    [way, &[step]].concat()
}

pub fn describe(way: &[Step]) -> String {
    let steps = way.iter().enumerate().map(|(count, step)| match step {
        Step::Key(key) => format!("{}{}", if count == 0 { "" } else { "." }, printable(key, 80)),
        Step::Index(index) => format!("[{index}]"),
        Step::Item(text) => format!("[\"{}\"]", printable(text, 80)),
    });
    steps.collect()
}

#[derive(Debug)]
pub struct Problem {
    /// An error is something that does not work as written. Anything else is a warning.
    pub is_error: bool,
    pub document: Rc<Document>,
    pub way: Vec<Step>,
    pub message: String,
}

impl Document {
    pub fn error(self: &Rc<Self>, way: Vec<Step>, message: impl Into<String>) -> Problem {
        Problem { is_error: true, document: self.clone(), way, message: message.into() }
    }

    pub fn warning(self: &Rc<Self>, way: Vec<Step>, message: impl Into<String>) -> Problem {
        Problem { is_error: false, ..self.error(way, message) }
    }

    /// The valid part of the document, or why there is none.
    pub fn parse<T: DeserializeOwned>(self: &Rc<Self>, problems: &mut Vec<Problem>) -> Result<T, String> {
        // Plain, valid JSON is the usual case, and needs no tree.
        if self.text.starts_with('{')
            && let Ok(whole) = serde_json::from_str(&self.text)
        {
            return Ok(whole);
        }
        let root = jsonc::parse(&self.text).map_err(|error| error.to_string())?.ok_or("the file is empty")?;
        root.as_object().ok_or("the file must hold a JSON object")?;
        let mut sifter = Sifter { document: self, way: Vec::new(), problems, check: |json| T::deserialize(json).err() };
        let json = sifter.convert(root);
        T::deserialize(&json)
            .or_else(|_| T::deserialize(sifter.sift(json).unwrap_or_default()))
            .map_err(|error| error.to_string())
    }

    /// The line of a value, or of the nearest one around it.
    fn line(&self, way: &[Step]) -> Option<usize> {
        let root = jsonc::parse(&self.text).ok()??;
        let (mut value, mut offset) = (&root, None);
        for step in way {
            let Some((start, inner)) = follow(value, step) else { break };
            (value, offset) = (inner, Some(start));
        }
        Some(jsonc::position(&self.text, offset?).0)
    }
}

fn follow<'v, 't>(value: &'v ast::Value<'t>, step: &Step) -> Option<(usize, &'v ast::Value<'t>)> {
    let element = match step {
        Step::Key(key) => {
            let property = value.as_object()?.properties.iter().rfind(|property| property.name.as_str() == key)?;
            return Some((property.start(), &property.value));
        }
        Step::Index(index) => value.as_array()?.elements.get(*index)?,
        Step::Item(text) => value.as_array()?.elements.iter().find(|element| {
            let name = element.as_string_lit().or_else(|| element.as_object()?.get_string("name"));
            name.is_some_and(|name| name.value == **text)
        })?,
    };
    Some((element.start(), element))
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let line = self.document.line(&self.way).map(|line| format!(":{line}")).unwrap_or_default();
        let key = if self.way.is_empty() { String::new() } else { format!(": {}", describe(&self.way)) };
        write!(out, "{}{line}{key}: {}", escaped(&self.document.path), printable(&self.message, 300))
    }
}

/// Asks the file's own type about each value in turn, so that the format is written down only once.
struct Sifter<'a> {
    document: &'a Rc<Document>,
    way: Vec<Step>,
    problems: &'a mut Vec<Problem>,
    check: fn(&Json) -> Option<serde_json::Error>,
}

impl Sifter<'_> {
    fn inside<R>(&mut self, step: Step, visit: impl FnOnce(&mut Self) -> R) -> R {
        self.way.push(step);
        let result = visit(self);
        self.way.pop();
        result
    }

    fn report(&mut self, message: String) {
        self.problems.push(self.document.error(self.way.clone(), message));
    }

    /// Keeps both values of a repeated key where it can: dropping the first could drop a protection.
    fn convert(&mut self, value: ast::Value) -> Json {
        let ast::Value::Object(object) = value else { return value.into() };
        let mut map = Map::new();
        for ast::ObjectProp { name, value, .. } in object.properties {
            let key = name.into_string();
            self.inside(Step::Key(key.clone()), |sifter| {
                if map.contains_key(&key) {
                    sifter.report("the key appears twice".into());
                }
                merge(map.entry(key).or_insert(Json::Null), sifter.convert(value));
            });
        }
        map.into()
    }

    /// What is wrong with a file that holds nothing but `value`, at the current place.
    fn fault(&self, value: Json) -> Option<serde_json::Error> {
        (self.check)(&self.way.iter().rfold(value, |inner, step| match step {
            Step::Key(key) => json!({ key: inner }),
            _ => json!([inner]),
        }))
    }

    fn sift(&mut self, value: Json) -> Option<Json> {
        let Some(fault) = self.fault(value.clone()) else { return Some(value) };
        match value {
            // Only a fixed word, such as a level, can be wrong as it is and right in lower case.
            Json::String(word) if self.fault(json!(word.trim().to_lowercase())).is_none() => {
                Some(json!(word.trim().to_lowercase()))
            }
            Json::Object(map) if self.fault(json!({})).is_none() => {
                let sift = |(key, value): (String, _)| {
                    self.inside(Step::Key(key.clone()), |sifter| sifter.sift(value)).map(|value| (key, value))
                };
                Some(map.into_iter().filter_map(sift).collect())
            }
            Json::Array(list) if self.fault(json!([])).is_none() && self.fault(json!({})).is_some() => {
                let sift = |(index, value)| self.inside(Step::Index(index), |sifter| sifter.sift(value));
                Some(list.into_iter().enumerate().filter_map(sift).collect())
            }
            _ => {
                let fault = fault.to_string().replace("unknown field", "unknown key").replace("a sequence", "a list");
                self.report(fault.replace("unknown variant", "unknown value"));
                None
            }
        }
    }
}

fn merge(old: &mut Json, new: Json) {
    match (old, new) {
        (Json::Object(old), Json::Object(new)) => {
            new.into_iter().for_each(|(key, value)| merge(old.entry(key).or_insert(Json::Null), value));
        }
        (Json::Array(old), Json::Array(new)) => old.extend(new),
        (old, new) => *old = new,
    }
}
