//! Lists, tables and scopes. A scope is a table whose parent is the scope around it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::object::Object;
use crate::value::{Source, add_sources};

/// Items past this many are folded into one that is unknown.
const MAX_ITEMS: usize = 200;
/// With more possible values than this, an object is unknown.
const MAX_CHOICES: usize = 4;
/// How many objects are searched for the sources of one.
const MAX_SEARCHED: usize = 1000;
/// The key of what was stored under a key that is not known.
pub const ANY_KEY: &str = "\0";

/// The key of the library's name that has the members which a class or module does not define itself.
pub const BASE: &str = " base";

#[derive(Clone, Default)]
pub struct List {
    pub items: Vec<Object>,
    /// Each item may be missing, or stand for many.
    pub is_vague: bool,
}

#[derive(Default)]
pub struct Table {
    pub fields: BTreeMap<Rc<str>, Object>,
    pub parent: Option<usize>,
}

pub type Slot = (usize, Rc<str>);

/// What a branch has changed, so that the other branch can start without it.
struct Journal {
    /// Later tables were made in the branch, and need no undoing.
    tables: usize,
    earlier: BTreeMap<Slot, Option<Object>>,
}

#[derive(Default)]
pub struct Heap {
    pub lists: Vec<List>,
    pub tables: Vec<Table>,
    journals: Vec<Journal>,
}

impl Heap {
    pub fn list(&mut self, items: impl IntoIterator<Item = Object>, is_vague: bool) -> Object {
        self.lists.push(List { items: Vec::new(), is_vague });
        items.into_iter().for_each(|item| self.push(self.lists.len() - 1, item));
        Object::List(self.lists.len() - 1)
    }

    pub fn push(&mut self, list: usize, mut item: Object) {
        if let Some(last) = self.lists[list].items.get(MAX_ITEMS) {
            item = Object::unknown_from(self.sources([last, &item]));
            self.lists[list].items.pop();
            self.lists[list].is_vague = true;
        }
        self.lists[list].items.push(item);
    }

    pub fn table(&mut self, parent: Option<usize>) -> usize {
        self.tables.push(Table { parent, ..Table::default() });
        self.tables.len() - 1
    }

    /// A new table with these fields.
    pub fn record<const N: usize>(&mut self, fields: [(&str, Object); N]) -> Object {
        self.tables.push(Table { fields: fields.map(|(key, value)| (key.into(), value)).into(), parent: None });
        Object::Table(self.tables.len() - 1)
    }

    /// The table that has `key`: this one, or the nearest parent.
    pub fn owner(&self, table: usize, key: &str) -> Option<usize> {
        let mut chain = std::iter::successors(Some(table), |&table| self.tables[table].parent).take(MAX_SEARCHED);
        chain.find(|&table| self.tables[table].fields.contains_key(key))
    }

    pub fn get(&self, table: usize, key: &str) -> Option<Object> {
        self.tables[self.owner(table, key)?].fields.get(key).cloned()
    }

    pub fn base(&self, table: usize) -> Option<Object> {
        self.get(table, BASE).filter(|base| matches!(base, Object::Library(_)))
    }

    pub fn set(&mut self, table: usize, key: Rc<str>, value: Object) {
        let earlier = self.tables[table].fields.insert(key.clone(), value);
        if let Some(journal) = self.journals.last_mut().filter(|journal| table < journal.tables) {
            journal.earlier.entry((table, key)).or_insert(earlier);
        }
    }

    pub fn begin_branch(&mut self) {
        self.journals.push(Journal { tables: self.tables.len(), earlier: BTreeMap::new() });
    }

    pub fn is_in_branch(&self) -> bool {
        !self.journals.is_empty()
    }

    /// Undoes what the branch has set, and gives it.
    pub fn end_branch(&mut self) -> BTreeMap<Slot, Object> {
        let earlier = self.journals.pop().map(|journal| journal.earlier).unwrap_or_default();
        let undo = |((table, key), earlier): (Slot, Option<Object>)| {
            let fields = &mut self.tables[table].fields;
            let latest = match earlier {
                Some(earlier) => fields.insert(key.clone(), earlier),
                None => fields.remove(&key),
            };
            Some(((table, key), latest?))
        };
        earlier.into_iter().filter_map(undo).collect()
    }

    pub fn either(&self, one: &Object, other: &Object) -> Object {
        let is_new = |choice: &&Object| !one.choices().iter().any(|seen| seen.is_same(choice));
        let choices: Vec<_> = one.choices().iter().chain(other.choices().iter().filter(is_new)).cloned().collect();
        match choices.len() {
            1 => one.clone(),
            ..=MAX_CHOICES => Object::Either(choices.into()),
            _ => self.blurred(&choices),
        }
    }

    /// An unknown object that was made from these.
    pub fn blurred<'o>(&'o self, objects: impl IntoIterator<Item = &'o Object>) -> Object {
        Object::unknown_from(self.sources(objects))
    }

    pub fn sources<'o>(&'o self, objects: impl IntoIterator<Item = &'o Object>) -> Vec<Source> {
        let mut sources = Vec::new();
        for leaf in self.leaves(objects) {
            match leaf {
                Object::Text(value) | Object::Path(value) => add_sources(&mut sources, &value.sources),
                Object::Content(stream) => add_sources(&mut sources, &stream.sources),
                _ => {}
            }
        }
        sources.truncate(MAX_ITEMS);
        sources
    }

    /// The objects, with each list and table replaced by what it holds.
    pub fn leaves<'o>(&'o self, objects: impl IntoIterator<Item = &'o Object>) -> Vec<&'o Object> {
        let (mut found, mut next): (Vec<_>, _) = (objects.into_iter().collect(), 0);
        while let Some(&object) = found.get(next).filter(|_| found.len() < MAX_SEARCHED) {
            match object {
                Object::List(list) => found.extend(&self.lists[*list].items),
                Object::Table(table) => found.extend(self.tables[*table].fields.values().take(MAX_SEARCHED)),
                Object::Either(choices) => found.extend(choices.iter()),
                _ => {}
            }
            next += 1;
        }
        found.retain(|object| !matches!(object, Object::List(_) | Object::Table(_) | Object::Either(_)));
        found
    }
}
