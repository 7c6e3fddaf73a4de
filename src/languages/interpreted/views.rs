//! An object seen as text, a path, a test, a list or a table.

use std::rc::Rc;

use super::heap::{ANY_KEY, List};
use super::machine::Machine;
use super::object::{Object, bounded, certain, decided};
use super::{Language, library};
use crate::path;
use crate::selection::{Filter, Selection};
use crate::value::{HOLE, Source, Stream, Value};

/// Of more conditions than this, nothing is known.
const MAX_CONDITIONS: usize = 16;

impl Machine<'_, '_> {
    pub fn text(&self, object: &Object) -> Value {
        match object {
            Object::Text(value) | Object::Path(value) => self.analysis.afford(Value::clone(value)),
            Object::Content(stream) => self.analysis.text(stream),
            Object::Number(number) => number.to_string().into(),
            _ => Value::unknown_from(self.sources([object])),
        }
    }

    /// The same without reading any file.
    pub fn stream(&self, object: &Object) -> Stream {
        if let Object::Content(stream) = object { Stream::clone(stream) } else { self.text(object).into() }
    }

    /// Where the text in these objects came from.
    pub fn sources<'o>(&'o self, objects: impl IntoIterator<Item = &'o Object>) -> Vec<Source> {
        let leaves = self.heap.leaves(objects);
        self.analysis.spend(leaves.len() / 4);
        let mut sources = self.heap.sources(leaves.iter().copied());
        if leaves.iter().any(|leaf| matches!(leaf, Object::Environment)) {
            sources.extend(self.analysis.environment_listing(false, &[]).sources);
        }
        sources
    }

    /// An unknown object that was made from these.
    pub fn derived<'o>(&'o self, objects: impl IntoIterator<Item = &'o Object>) -> Object {
        Object::unknown_from(self.sources(objects))
    }

    /// A path. An entry of a listing stands for the entries that pass the tests on the way here.
    pub fn path(&self, object: &Object) -> Value {
        let mut value = self.text(&self.narrowed(object));
        let Some(pick) = value.pick.take() else { return value };
        // A name from one folder's listing may have been joined to another folder.
        let file = self.analysis.entry(&value).path;
        let folder = path::known_part(&file).unwrap_or(self.analysis.folder());
        if path::within(folder, &pick.root) || file == pick.root { value.picked_from(pick) } else { value }
    }

    /// An entry of a listing or a row of a table, narrowed by the tests that it has passed. Any other object is as it was.
    pub fn narrowed(&self, object: &Object) -> Object {
        if object.is_library(library::EACH) && self.conditions.iter().any(|test| decided(test).is_none()) {
            return Object::Unknown;
        }
        let conditions = self.listing_from.and_then(|from| self.conditions.get(from..)).unwrap_or_default();
        let Some((value, pick)) = object.value().and_then(|value| Some((value, value.pick.as_ref()?))) else {
            return object.clone();
        };
        let mut tests: Vec<_> = conditions.iter().filter(|test| decided(test).is_none()).take(MAX_CONDITIONS).collect();
        if tests.is_empty() {
            return object.clone();
        }
        tests.push(&pick.filter);
        let filter = bounded(Filter::And(tests.into_iter().cloned().collect()));
        let narrowed = Rc::new(Selection { filter, matched: None, ..Selection::clone(pick) });
        // A known match that passed an unknown test is no longer sure to be among those meant.
        let is_match = value.known().is_some() && self.analysis.kind(&self.analysis.entry(value)).is_some();
        match value.known() {
            Some(_) if !is_match => object.clone(),
            Some(_) => object.with_value(value.derive(format!("{}/{HOLE}", pick.root)).picked_from(narrowed)),
            None => object.with_value(value.clone().picked_from(narrowed)),
        }
    }

    pub fn truth(&self, object: &Object) -> Filter {
        let truth = match object {
            Object::Test(test) => return Filter::clone(test),
            Object::Null => Some(false),
            Object::Number(number) => Some(*number != 0),
            Object::Text(text) if text.pick.is_some() => Some(true),
            Object::Text(text) if text.sketch().contains(|c| c != HOLE) => Some(true),
            Object::Text(text) => text.known().map(|_| false),
            Object::List(_) if self.language == Language::JavaScript => Some(true),
            Object::List(list) => {
                Some(&self.heap.lists[*list]).filter(|list| !list.is_vague).map(|list| !list.items.is_empty())
            }
            Object::Path(_) | Object::Function(..) | Object::Class(_) | Object::Environment => Some(true),
            Object::Either(choices) => {
                let first = self.is_true(&choices[0]);
                first.filter(|_| choices.iter().all(|choice| self.is_true(choice) == first))
            }
            _ => None,
        };
        truth.map_or(Filter::Unknown, certain)
    }

    /// What a loop over the object sees.
    pub fn items(&mut self, object: &Object) -> List {
        let vague = |item| List { items: vec![item], is_vague: true };
        let list = match object {
            Object::List(list) => self.heap.lists[*list].clone(),
            Object::Table(_) | Object::Environment => {
                let items: Vec<_> = self.pairs(object).into_iter().map(|(key, _)| key).collect();
                List { is_vague: items.iter().any(|key| key.known().is_none()), items }
            }
            Object::Either(choices) => {
                List { items: choices.iter().flat_map(|choice| self.items(choice).items).collect(), is_vague: true }
            }
            Object::Content(stream) => vague(library::line_of(stream)),
            Object::Handle(port) => vague(library::line_of(&library::content_of(self, port))),
            Object::Library(_) => vague(library::each_of(object)),
            _ => vague(self.derived([object])),
        };
        self.spend(list.items.len() / 8);
        list
    }

    /// The keys and values of a table. Those of parsed text are unknown, and only the values tell its secrets.
    pub fn pairs(&mut self, object: &Object) -> Vec<(Object, Object)> {
        let pairs: Vec<_> = match object {
            Object::Table(table) => {
                let key = |key: &str| if key == ANY_KEY { Object::Unknown } else { key.into() };
                self.heap.tables[*table].fields.iter().map(|(name, value)| (key(name), value.clone())).collect()
            }
            Object::Environment => {
                let listed = |(name, value): (String, Value)| (name.as_str().into(), value.listed_as(&name).into());
                self.analysis.environment(false).into_iter().map(listed).collect()
            }
            Object::List(_) => {
                let pairs = self.items(object).items;
                let split = |pair: &Object| [0, 1].map(|at| self.member(pair, &Object::Number(at)).unwrap_or_default());
                pairs.iter().map(split).map(|[key, value]| (key, value)).collect()
            }
            _ => vec![(Object::Unknown, self.derived([object]))],
        };
        self.spend(pairs.len());
        pairs
    }

    /// Whether the object counts as true, if that is known.
    pub fn is_true(&self, object: &Object) -> Option<bool> {
        decided(&self.truth(object))
    }

    /// The objects, with each list among them replaced by its items.
    pub fn flattened(&mut self, objects: &[Object]) -> Vec<Object> {
        let is_list = |object: &Object| matches!(object, Object::List(_));
        objects.iter().flat_map(|it| if is_list(it) { self.items(it).items } else { vec![it.clone()] }).collect()
    }
}
