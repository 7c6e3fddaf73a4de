//! Assignment, and the members of tables, lists and the environment.

use std::rc::Rc;

use super::heap::{ANY_KEY, List};
use super::machine::{GLOBALS, Machine};
use super::object::Object;
use super::tree::{Binding, Node};
use super::{Language, library};
use crate::effect::Target;
use crate::places::secrets::names_a_secret;
use crate::value::{Source, Value};

impl Machine<'_, '_> {
    /// `None` is a value that was not given, for which the target may have a default.
    pub fn assign(&mut self, target: &Node, value: Option<Object>, binding: Binding) {
        match target {
            _ if self.jump.is_some() => {}
            Node::Default(target, default) => {
                let value = value.filter(|value| !matches!(value, Object::Null) || self.language == Language::Python);
                let value = value.unwrap_or_else(|| self.evaluate(default));
                self.assign(target, Some(value), binding);
            }
            Node::Name(name) => {
                let nearest = || self.heap.owner(self.scope, name).unwrap_or(GLOBALS);
                let scope = if binding == Binding::Local { self.scope } else { nearest() };
                self.heap.set(scope, name.clone(), value.unwrap_or_default());
            }
            Node::Member(of, key) => {
                // These languages make a table when something is first put in it.
                let makes_table = matches!(self.language, Language::Awk | Language::Perl | Language::Php);
                if makes_table && matches!(**of, Node::Name(_)) && matches!(self.evaluate(of), Object::Library(_)) {
                    let table = Object::Table(self.heap.table(None));
                    self.assign(of, Some(table), Binding::Nearest);
                }
                let (of, key) = (self.evaluate(of), self.evaluate(key));
                self.set_member(&of, &key, value.unwrap_or_default());
            }
            Node::List(targets) => self.unpack(targets, &value.unwrap_or_default(), binding),
            Node::Table(targets) => {
                let value = value.unwrap_or_default();
                for (key, target) in targets {
                    let key = self.evaluate(key);
                    let field = self.member(&value, &key);
                    self.assign(target, field, binding);
                }
            }
            Node::Spread(target) => self.assign(target, value, binding),
            _ => {}
        }
    }

    fn unpack(&mut self, targets: &[Node], value: &Object, binding: Binding) {
        let list = self.items(value);
        for (index, target) in targets.iter().enumerate() {
            let item = match target {
                Node::Spread(_) if list.is_vague => Some(value.clone()),
                Node::Spread(_) => Some(self.heap.list(list.items.iter().skip(index).cloned(), false)),
                _ if list.is_vague => Some(self.any_of(&list.items)),
                _ => Some(list.items.get(index).cloned().unwrap_or(Object::Null)),
            };
            self.assign(target, item, binding);
        }
    }

    pub fn any_of(&self, objects: &[Object]) -> Object {
        match objects {
            [first, rest @ ..] if rest.len() < 4 => {
                rest.iter().fold(first.clone(), |all, it| self.heap.either(&all, it))
            }
            _ => self.heap.blurred(objects),
        }
    }

    /// `None` if a table or the environment is not known to have it.
    pub fn member(&mut self, of: &Object, key: &Object) -> Option<Object> {
        Some(match (of, key) {
            (Object::Either(choices), _) => {
                let members: Vec<_> = choices.iter().map(|of| self.member(of, key).unwrap_or_default()).collect();
                self.any_of(&members)
            }
            (Object::Table(table) | Object::Class(table), _) => match &*key_of(key) {
                ANY_KEY => self.heap.blurred([of]),
                name => match self.heap.get(*table, name).or_else(|| self.unlisted_field(*table, name)) {
                    Some(field) => field,
                    None if self.heap.owner(*table, &getter(name)).is_some() => {
                        self.call_method(of, &getter(name).as_str().into(), &Default::default())
                    }
                    None => return self.heap.base(*table).and_then(|base| self.member(&base, key)),
                },
            },
            (Object::Environment, _) => library::variable(self, key),
            (Object::Library(name), Object::Text(key)) => library::named(self, &library::dotted(name, key.sketch())),
            (Object::List(list), Object::Number(index)) if !self.heap.lists[*list].is_vague => {
                let items = &self.heap.lists[*list].items;
                let index = if *index < 0 { items.len() as i64 + index } else { *index };
                items.get(index as usize).cloned().unwrap_or(Object::Null)
            }
            (Object::Database { .. } | Object::Repository(_), _) => of.clone(),
            _ => library::property(self, of, key.sketch()).unwrap_or_else(|| match of {
                // An index that is not known is a loop's, and one that is known picks one unknown entry of a listing.
                Object::List(list)
                    if let ([only], Object::Unknown) = (self.heap.lists[*list].items.as_slice(), key) =>
                {
                    only.clone()
                }
                _ if library::describes_credential(&self.heap.sources([of]), key.sketch()) => Object::Unknown,
                _ => self.heap.blurred([of]),
            }),
        })
    }

    /// A field of a table whose keys are not known. One that is named as a secret is as good as such a variable.
    fn unlisted_field(&self, table: usize, name: &str) -> Option<Object> {
        Some(match self.heap.get(table, ANY_KEY)? {
            Object::Text(text) if names_a_secret(name) && self.is_from_secret_file(&text) => {
                Value::clone(&text).with_source(Source::Variable(name.into())).into()
            }
            field => field,
        })
    }

    fn is_from_secret_file(&self, text: &Value) -> bool {
        let is_secret = |file: &Target| self.analysis.places.secret(&file.path, file.remote).is_some();
        text.sources.iter().any(|source| matches!(source, Source::File(file) if is_secret(file)))
    }

    pub fn set_member(&mut self, of: &Object, key: &Object, value: Object) {
        match (of, key_of(key)) {
            (Object::Table(table) | Object::Class(table), key) => {
                let earlier = self.heap.get(*table, &key).filter(|_| &*key == ANY_KEY);
                let value = earlier.map_or(value.clone(), |earlier| self.heap.blurred([&earlier, &value]));
                self.heap.set(*table, key, value);
            }
            (Object::Environment, name) if crate::text::is_name(&name) => {
                let value = self.text(&value);
                self.analysis.export(&name, value);
            }
            (Object::Library(module), name)
                if value.is_function() && crate::text::listed("os shutil subprocess fs child_process", module) =>
            {
                self.mock(&name);
            }
            (Object::List(list), key) => {
                match key.parse().ok().and_then(|at: usize| self.heap.lists[*list].items.get_mut(at)) {
                    Some(item) => *item = value,
                    None => {
                        self.heap.lists[*list] = List { items: vec![self.heap.blurred([of, &value])], is_vague: true }
                    }
                }
            }
            _ => {}
        }
    }
}

/// The name under which a class keeps the function that works out a property.
pub fn getter(name: &str) -> String {
    format!("get {name}")
}

fn key_of(key: &Object) -> Rc<str> {
    match key {
        Object::Number(number) => number.to_string().into(),
        _ => key.known().unwrap_or(ANY_KEY).into(),
    }
}
