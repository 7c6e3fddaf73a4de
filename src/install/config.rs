//! The text of Devin's config: which hooks it holds, and what it becomes with ours put in or taken out.

use std::collections::BTreeMap;

use jsonc_parser::ast::{Array, Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use serde_json::json;

use super::entry::{Entry, OurCommand, Role};
use super::splice::{self, Edit, List, Style};
use super::{Error, Problem};
use crate::jsonc;
use crate::platform::System;

/// How our entry spells its matcher under a `PostToolUse` key that was there, empty, before it. The space tells
/// uninstall to leave the key: a comment would break plain JSON, and Devin might refuse a key of our own.
const FOUND_EMPTY: &str = r#""matcher" :"#;

/// Whose the `PostToolUse` key is.
#[derive(Clone, Copy, PartialEq)]
enum FenceKey {
    /// It is there only to hold our entry.
    Ours,
    FoundEmpty,
    /// It is missing, or holds something of the user's.
    Other,
}

/// A config whose shape allows our entry to be added.
#[derive(Clone, Debug)]
pub struct Config {
    /// The file's name, for messages.
    pub path: String,
    pub text: String,
}

/// A handler of ours that Devin will load.
pub struct Registered {
    pub role: Role,
    pub command: OurCommand,
    pub matcher: Option<String>,
    pub fields: serde_json::Value,
}

/// What a config says about hooks.
#[derive(Default)]
pub struct Survey {
    pub ours: Vec<Registered>,
    /// How many handlers of ours stand where they do nothing.
    pub misplaced: usize,
    pub events: Vec<String>,
    /// Keys that are given twice.
    pub repeated: Vec<String>,
    pub has_cc_safety_net: bool,
}

impl Survey {
    pub fn has(&self, role: Role) -> bool {
        self.ours.iter().any(|handler| handler.role == role)
    }

    /// Whether an install left the fence out. A guard with no fallback was written by hand, and shows no such choice.
    pub fn declines_fence(&self) -> bool {
        !self.has(Role::Fence) && self.ours.iter().any(|handler| handler.command.fails_closed)
    }
}

impl Config {
    pub fn new(path: &str, bytes: &[u8]) -> Result<Self, Error> {
        let text = jsonc::decode(bytes).map_err(|error| Problem::Syntax(error).at(path))?;
        let config = Self { path: path.into(), text: text.into() };
        config.root()?;
        Ok(config)
    }

    /// The top object, unless the file holds no value at all.
    fn root(&self) -> Result<Option<Object<'_>>, Error> {
        let root = match jsonc::parse(&self.text).map_err(|error| Problem::Syntax(error).at(&self.path))? {
            None => return Ok(None),
            Some(Value::Object(root)) => root,
            Some(_) => return Err(Problem::NotAnObject.at(&self.path)),
        };
        if get(&root, "hooks").is_some_and(|hooks| hooks.as_object().is_none()) {
            return Err(Problem::HooksNotAnObject.at(&self.path));
        }
        self.entries(&root, Role::Guard)?;
        Ok(Some(root))
    }

    fn entries<'a>(&self, root: &'a Object<'a>, role: Role) -> Result<Option<&'a Array<'a>>, Error> {
        let entries = hooks(root).and_then(|hooks| get(hooks, role.event()));
        entries.map(|entries| entries.as_array().ok_or(Problem::NotAnArray(role).at(&self.path))).transpose()
    }

    pub fn survey(&self) -> Result<Survey, Error> {
        let mut survey = Survey::default();
        let Some(root) = self.root()? else { return Ok(survey) };
        for (role, entries) in events(&root) {
            for entry in &entries.elements {
                survey.misplaced += usize::from(handlers(entry).is_none() && is_ours(entry));
                for handler in handlers(entry).map_or(&[][..], |handlers| &handlers.elements) {
                    let command = string(handler, "command").unwrap_or_default();
                    survey.has_cc_safety_net |= command.contains("cc-safety-net");
                    match (OurCommand::recognise(command), role) {
                        (Some(command), Some(role)) => {
                            let matcher = string(entry, "matcher").filter(|text| !text.is_empty()).map(String::from);
                            survey.ours.push(Registered { role, command, matcher, fields: handler.clone().into() });
                        }
                        (Some(_), None) => survey.misplaced += 1,
                        (None, _) => {}
                    }
                }
            }
        }
        let properties = hooks(&root).map_or(&[][..], |hooks| &hooks.properties);
        survey.events = properties.iter().map(|event| event.name.as_str().into()).collect();
        survey.events.sort();
        let repeated = survey.events.chunk_by(PartialEq::eq).filter(|same| same.len() > 1);
        survey.repeated = repeated.map(|same| format!("hooks.{}", same[0])).collect();
        survey.repeated.extend(named(&root, "hooks").nth(1).map(|_| "hooks".into()));
        survey.events.dedup();
        Ok(survey)
    }

    /// This config with exactly one good entry for each of `roles`, running `binary`, and no other of ours.
    pub fn installed(&self, system: System, binary: &str, roles: &[Role]) -> Result<Self, Error> {
        let [binary, path] = [binary, &self.path].map(|path| system.for_shell(path));
        self.with_only(&Vec::from_iter(roles.iter().map(|&role| (role, Entry::new(role, &binary, &path)))))
    }

    /// This config with no handler of ours.
    pub fn uninstalled(&self) -> Result<Self, Error> {
        self.with_only(&[])
    }

    /// Edits in rounds, each on a fresh parse, until the `wanted` entries are there and nothing else of ours is.
    fn with_only(&self, wanted: &[(Role, Entry)]) -> Result<Self, Error> {
        let (mut config, mut fence_key) = (self.clone(), None);
        loop {
            let edits = match config.root()? {
                Some(root) => {
                    let fence_key = *fence_key.get_or_insert_with(|| config.fence_key(&root));
                    config.next_edits(&root, wanted, fence_key)?
                }
                None if wanted.is_empty() => Vec::new(),
                None => vec![splice::first_object(&config.text)],
            };
            if edits.is_empty() {
                return Ok(config);
            }
            config.text = splice::apply(&config.text, &edits);
        }
    }

    fn next_edits(&self, root: &Object, wanted: &[(Role, Entry)], fence_key: FenceKey) -> Result<Vec<Edit>, Error> {
        let mut edits = self.leave_shared_groups(root);
        if edits.is_empty() {
            edits = self.remove_entries(root, wanted);
        }
        if edits.is_empty() && fence_key == FenceKey::Ours && wanted.iter().all(|(role, _)| *role != Role::Fence) {
            edits.extend(hooks(root).and_then(|hooks| self.drop_fence_key(hooks)));
        }
        for (role, entry) in wanted {
            if edits.is_empty() {
                edits = self.add(root, *role, entry, fence_key)?;
            }
        }
        Ok(edits)
    }

    /// Takes our handlers out of the groups that hold others too.
    fn leave_shared_groups(&self, root: &Object) -> Vec<Edit> {
        let entries = events(root).flat_map(|(_, entries)| &entries.elements);
        let shared = entries.filter(|entry| !is_all_ours(entry)).filter_map(handlers);
        let edits = shared.filter_map(|handlers| {
            List::of_array(&self.text, handlers).remove(&Vec::from_iter(handlers.elements.iter().map(is_ours)))
        });
        edits.collect()
    }

    /// Removes every entry of ours but the first copy of each `wanted` one.
    fn remove_entries(&self, root: &Object, wanted: &[(Role, Entry)]) -> Vec<Edit> {
        let edits = events(root).filter_map(|(role, entries)| {
            let wanted = wanted.iter().find(|(wanted, _)| Some(*wanted) == role);
            let good = wanted.and_then(|(_, entry)| position(entries, entry));
            let all = entries.elements.iter().enumerate();
            let doomed: Vec<_> = all.map(|(index, entry)| Some(index) != good && is_all_ours(entry)).collect();
            List::of_array(&self.text, entries).remove(&doomed)
        });
        edits.collect()
    }

    /// Adds `entry` if it is missing, with the keys that lead to it.
    fn add(&self, root: &Object, role: Role, entry: &Entry, fence_key: FenceKey) -> Result<Vec<Edit>, Error> {
        let (text, style, event) = (&self.text, Style::of(&self.text, root), role.event());
        let mut edits = match (hooks(root), self.entries(root, role)?) {
            (None, _) => List::of_object(text, root).append(&style, Some("hooks"), &BTreeMap::from([(event, [entry])])),
            (Some(hooks), None) => List::of_object(text, hooks).append(&style, Some(event), &[entry]),
            (_, Some(entries)) if position(entries, entry).is_some() => Vec::new(),
            (_, Some(entries)) => List::of_array(text, entries).append(&style, None, entry),
        };
        if let Some(Edit(_, added)) = edits.last_mut().filter(|_| fence_key == FenceKey::FoundEmpty) {
            *added = added.replacen(r#""matcher":"#, FOUND_EMPTY, 1);
        }
        Ok(edits)
    }

    fn fence_key(&self, root: &Object) -> FenceKey {
        let is_marked = |entry: &Value| {
            // A formatter that puts a space before every colon has marked nothing.
            entry.text(&self.text).contains(FOUND_EMPTY) && entry.text(&self.text).contains(r#""hooks":"#)
        };
        match self.entries(root, Role::Fence).ok().flatten().map(|entries| &entries.elements) {
            Some(entries) if !entries.iter().all(is_all_ours) => FenceKey::Other,
            Some(entries) if entries.is_empty() || entries.iter().any(is_marked) => FenceKey::FoundEmpty,
            Some(_) => FenceKey::Ours,
            None => FenceKey::Other,
        }
    }

    /// The key stays if it holds a comment, or if dropping it would bring an earlier copy to life.
    fn drop_fence_key(&self, hooks: &Object) -> Option<Edit> {
        let name = Role::Fence.event();
        let is_bare = |event: &ObjectProp| event.name.as_str() == name && !splice::has_comment(&self.text, event);
        let doomed: Vec<_> = hooks.properties.iter().map(is_bare).collect();
        List::of_object(&self.text, hooks).remove(&doomed).filter(|_| named(hooks, name).count() == 1)
    }
}

fn named<'a>(object: &'a Object<'a>, name: &str) -> impl DoubleEndedIterator<Item = &'a Value<'a>> {
    object.properties.iter().filter(move |property| property.name.as_str() == name).map(|property| &property.value)
}

/// JSON readers take the last of several keys with one name.
fn get<'a>(object: &'a Object<'a>, name: &str) -> Option<&'a Value<'a>> {
    named(object, name).next_back()
}

fn string<'a>(object: &'a Value<'a>, name: &str) -> Option<&'a str> {
    Some(&get(object.as_object()?, name)?.as_string_lit()?.value)
}

fn hooks<'a>(root: &'a Object<'a>) -> Option<&'a Object<'a>> {
    get(root, "hooks")?.as_object()
}

/// The entries of every event, hidden copies included, with the role that one of ours would play there.
fn events<'a>(root: &'a Object<'a>) -> impl Iterator<Item = (Option<Role>, &'a Array<'a>)> {
    let live = Role::ALL.map(|role| (role, hooks(root).and_then(|hooks| get(hooks, role.event()))));
    named(root, "hooks").filter_map(Value::as_object).flat_map(|hooks| &hooks.properties).filter_map(move |event| {
        let role = live.iter().find(|(_, live)| live.is_some_and(|live| std::ptr::eq(live, &event.value)));
        Some((role.map(|(role, _)| *role), event.value.as_array()?))
    })
}

fn handlers<'a>(entry: &'a Value<'a>) -> Option<&'a Array<'a>> {
    get(entry.as_object()?, "hooks")?.as_array()
}

fn is_ours(handler: &Value) -> bool {
    string(handler, "command").and_then(OurCommand::recognise).is_some()
}

/// Whether an entry holds handlers of ours and no others, or is one of ours written without its group.
fn is_all_ours(entry: &Value) -> bool {
    match handlers(entry) {
        Some(handlers) => !handlers.elements.is_empty() && handlers.elements.iter().all(is_ours),
        None => is_ours(entry),
    }
}

fn position(entries: &Array, wanted: &Entry) -> Option<usize> {
    let wanted = json!(wanted);
    let is_wanted = |entry: &Value| serde_json::Value::from(entry.clone()) == wanted;
    entries.elements.iter().position(is_wanted)
}
