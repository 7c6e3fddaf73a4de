//! The process's variables, and the dotenv files that set them.

use super::{Arguments, Language, Machine, Object, collections, streams};
use crate::effect::Target;
use crate::places::secrets;
use crate::value::{Source, Value};

/// Whether a dotenv file sets a variable to something that is no secret, such as a port.
fn is_setting(machine: &Machine, file: &Target, name: &str) -> bool {
    let entries = crate::dotenv::entries(&machine.analysis.world.read(&file.path).unwrap_or_default());
    // A long word is more likely a key under an unusual name.
    let is_plain = |value: &str| {
        !secrets::is_secret_variable(name, value) && !value.split([':', '/', '.', ' ']).any(|word| word.len() >= 20)
    };
    entries.iter().rfind(|entry| entry.name == name).is_some_and(|entry| is_plain(&entry.value))
}

/// A variable of the environment. One that holds a secret says so, since sending that is using it.
pub fn variable(machine: &mut Machine, name: &Object) -> Object {
    let Some(name) = name.known() else { return Object::Unknown };
    match machine.analysis.assigned(name) {
        Some(ref value) if let ([Source::File(file)], None) = (value.sources.as_slice(), value.known()) => {
            // A project's programs print their settings as they start, and the agent has to start them.
            let is_shown_anyway = machine.analysis.site.code.file.is_some() && is_setting(machine, file, name);
            if is_shown_anyway {
                Object::Unknown
            } else {
                value.clone().with_source(Source::Variable(name.into())).into()
            }
        }
        Some(value) => value.into(),
        None => Object::Null,
    }
}

pub fn get_variable(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.positional.is_empty() {
        true => Object::Environment,
        false => collections::get(machine, &arguments.preceded_by(Object::Environment)),
    }
}

/// A setting from a library that looks in the environment and in `.env`.
pub fn setting(machine: &mut Machine, arguments: &Arguments) -> Object {
    load_dotenv(machine, &Arguments::default());
    get_variable(machine, arguments)
}

/// `expandvars`, for `$NAME` and `${NAME}`.
pub fn expand_variables(machine: &mut Machine, arguments: &Arguments) -> Object {
    let text = machine.text(arguments.at(0));
    let mut pieces = text.sketch().split('$');
    let mut expanded = text.derive(pieces.next().unwrap_or_default());
    for piece in pieces {
        let bare = piece.trim_start_matches('{');
        let (name, rest) = bare.split_at(bare.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(bare.len()));
        expanded.push(&machine.analysis.assigned(name).unwrap_or_else(|| format!("${name}").into()));
        expanded.push_str(rest.strip_prefix('}').unwrap_or(rest));
    }
    expanded.into()
}

fn dotenv_files(machine: &mut Machine, arguments: &Arguments) -> Vec<Value> {
    let given = machine.option(arguments, streams::FILE).or(arguments
        .positional
        .first()
        .filter(|it| it.value().is_some())
        .cloned());
    machine.flattened(&[given.unwrap_or(".env".into())]).iter().map(|file| machine.path(file)).collect()
}

/// The entries of dotenv text, as a table.
pub fn parse_dotenv(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (text, table) = (machine.text(arguments.at(0)), machine.heap.table(None));
    let entries = crate::dotenv::entries(text.sketch());
    if entries.is_empty() {
        return Object::unknown_from(text.sources);
    }
    for entry in entries {
        let mut value = text.derive(entry.value);
        // Only a secret file is read with holes.
        value.sources.extend(text.known().is_none().then(|| Source::Variable(entry.name.as_str().into())));
        machine.heap.set(table, entry.name.into(), value.into());
    }
    Object::Table(table)
}

pub fn dotenv_values(machine: &mut Machine, arguments: &Arguments) -> Object {
    let files = dotenv_files(machine, arguments);
    let text = files.first().map(|file| machine.analysis.read(file)).unwrap_or_default();
    parse_dotenv(machine, &Arguments::of([text.into()]))
}

/// Node's dotenv also gives what it has loaded.
pub fn load_dotenv(machine: &mut Machine, arguments: &Arguments) -> Object {
    dotenv_files(machine, arguments).iter().for_each(|file| machine.analysis.load_dotenv(file));
    if machine.language != Language::JavaScript {
        return Object::Unknown;
    }
    let parsed = dotenv_values(machine, arguments);
    machine.heap.record([("parsed", parsed)])
}
