//! The text of Devin's config: which hooks it holds, and what it becomes with ours put in or taken out.

use jsonc_parser::ast::{Array, Object, ObjectProp, Value};
use serde_json::json;

use super::entry::{Entry, OurCommand, Role};
use super::splice::{self, Edit, List, Style};
use super::{Error, Problem};
use crate::jsonc;
use crate::platform::System;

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
        let wanted: Vec<_> = roles.iter().map(|&role| (role, Entry::new(role, &binary, &path))).collect();
        let mut config = self.keeping_only(&wanted)?;
        if config.root()?.is_none() {
            let (text, newline) = (&self.text, splice::newline(&self.text));
            let ends_line = text.trim_start_matches('\u{feff}').is_empty() || text.ends_with(['\n', '\r']);
            config.text.extend([if ends_line { "" } else { newline }, "{}", newline]);
        }
        for (role, entry) in &wanted {
            // Each round adds the outermost part that is missing.
            while config.edit(|config, root| config.next_addition(root, *role, entry))? {}
        }
        Ok(config)
    }

    /// This config with no handler of ours.
    pub fn uninstalled(&self) -> Result<Self, Error> {
        self.keeping_only(&[])
    }

    fn next_addition(&self, root: &Object, role: Role, entry: &Entry) -> Result<Vec<Edit>, Error> {
        let (text, style) = (&self.text, Style::of(&self.text, root));
        Ok(match (hooks(root), self.entries(root, role)?) {
            (None, _) => List::of_object(text, root).append(&style, Some("hooks"), &json!({})),
            (Some(hooks), None) => List::of_object(text, hooks).append(&style, Some(role.event()), &json!([])),
            (_, Some(entries)) if position(entries, entry).is_some() => Vec::new(),
            (_, Some(entries)) => List::of_array(text, entries).append(&style, None, entry),
        })
    }

    /// Removes every handler of ours but the first copy of each `wanted` entry.
    fn keeping_only(&self, wanted: &[(Role, Entry)]) -> Result<Self, Error> {
        let wanted = |role| wanted.iter().find(|(wanted, _)| Some(*wanted) == role).map(|(_, entry)| entry);
        let mut config = self.clone();
        config.edit(|config, root| {
            let entries = events(root).flat_map(|(_, entries)| &entries.elements);
            let shared = entries.filter(|entry| !is_all_ours(entry)).filter_map(handlers);
            let edits = shared.filter_map(|handlers| {
                let doomed: Vec<_> = handlers.elements.iter().map(is_ours).collect();
                List::of_array(&config.text, handlers).remove(&doomed)
            });
            Ok(edits.collect())
        })?;
        let mut emptied_fence = false;
        config.edit(|config, root| {
            let edits = events(root).filter_map(|(role, entries)| {
                let good = wanted(role).and_then(|entry| position(entries, entry));
                let all = entries.elements.iter().enumerate();
                let doomed: Vec<_> = all.map(|(index, entry)| Some(index) != good && is_all_ours(entry)).collect();
                let edit = List::of_array(&config.text, entries).remove(&doomed)?;
                emptied_fence |= role == Some(Role::Fence) && !doomed.contains(&false);
                Some(edit)
            });
            Ok(edits.collect())
        })?;
        if emptied_fence && wanted(Some(Role::Fence)).is_none() {
            config.edit(|config, root| {
                Ok(hooks(root).and_then(|hooks| config.drop_fence_key(hooks)).into_iter().collect())
            })?;
        }
        Ok(config)
    }

    /// The key stays if it holds a comment, or if dropping it would bring an earlier copy to life.
    fn drop_fence_key(&self, hooks: &Object) -> Option<Edit> {
        let name = Role::Fence.event();
        let is_bare = |event: &ObjectProp| event.name.as_str() == name && !splice::has_comment(&self.text, event);
        let doomed: Vec<_> = hooks.properties.iter().map(is_bare).collect();
        List::of_object(&self.text, hooks).remove(&doomed).filter(|_| named(hooks, name).count() == 1)
    }

    /// Applies the edits that `plan` finds, and says whether there were any.
    fn edit(&mut self, plan: impl FnOnce(&Self, &Object) -> Result<Vec<Edit>, Error>) -> Result<bool, Error> {
        let edits = self.root()?.map(|root| plan(self, &root)).transpose()?.unwrap_or_default();
        if !edits.is_empty() {
            self.text = splice::apply(&self.text, &edits);
        }
        Ok(!edits.is_empty())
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
