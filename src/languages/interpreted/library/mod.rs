//! What the functions of each language's library do. A table row gives names to a verb, and the verbs are shared.

mod aws;
mod collections;
mod command_line;
mod conditions;
mod contexts;
mod environment;
mod files;
mod git;
mod iteration;
mod json;
mod listings;
mod modules;
mod names;
mod network;
mod paths;
mod printing;
mod processes;
mod services;
mod streams;
mod text;

use std::collections::HashSet;

pub use command_line::Command;
pub use environment::variable;
pub use modules::{Modules, dotted, may_import};
pub use network::describes_credential;
pub use printing::show;
pub use services::{EACH, Services, each_of};
pub use streams::{content_of, line_of};

use super::Language;
use super::calls::Arguments;
use super::machine::{GLOBALS, Machine};
use super::object::Object;
use crate::text::listed;
use crate::value::{HOLE, Source};

type Verb = fn(&mut Machine, &Arguments) -> Object;
/// Rows of owners, their members and the verb for each of those. An owner is a module, `.` for a bare name, or
/// for a method, the [`Object::kind`] of what it is called on.
type Table = &'static [(&'static str, &'static str, Verb)];

/// Takes the owner and the member of any call into one package, and gives the result of those that it knows.
type Client = fn(&mut Machine, &str, &str, &Arguments) -> Option<Object>;

struct Library {
    /// Functions that touch files, programs, secrets or services. Code that names none of them is not parsed.
    effects: Table,
    helpers: Table,
    /// Names that have a value without being called.
    values: Table,
}

/// A chain of calls into the library gives a longer name with each link.
const MAX_NAME_BYTES: usize = 120;
/// Functions that keep a callback for a request or an event, which starting the code does not cause, or run it in a browser.
const KEEPS_CALLBACK: &str = "get post put patch delete all use route on once addListener addEventListener
    createServer serve handle action command tool subscribe trap defineProperty evaluate evaluateHandle $eval $$eval
    addInitScript";
/// Events that come by themselves.
const OWN_EVENTS: &str = "data end close exit line finish open connect ready response listening";
/// Members that are worked out as a method with no arguments is.
const PROPERTIES: &str = "parent parents name suffix parts path parentPath pathname length stdout text content
    returncode status status_code ok pid code exitCode buffer stdin value";

fn find(table: Table, owner: &str, name: &str) -> Option<Verb> {
    let fits = |owners| listed(owners, owner) || owners == "any";
    table.iter().find(|(owners, names, _)| listed(names, name) && fits(owners)).map(|(_, _, verb)| *verb)
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or((".", name))
}

/// The one spelling of a name that the tables use.
fn canonical(language: Language, name: &str) -> String {
    let name = ["builtins.", "globalThis.", "global.", "node:", "npm:", "Kernel.", "CORE."]
        .iter()
        .fold(name, |name, prefix| name.strip_prefix(prefix).unwrap_or(name));
    if language != Language::JavaScript {
        return name.into();
    }
    let parts = name.split(['.', '/']).enumerate();
    let parts = parts.filter(|(at, part)| *at == 0 || !listed("promises default posix promise", part));
    let plain = |(_, part)| match part {
        "fs-extra" | "graceful-fs" | "original-fs" => "fs",
        part => str::strip_suffix(part, "Sync").unwrap_or(part),
    };
    parts.map(plain).collect::<Vec<_>>().join(".")
}

/// Whether the code spells every part of some name that has an effect.
pub fn is_named_in(language: Language, code: &str) -> bool {
    let is_separator = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '$');
    if !matches!(language, Language::Python | Language::JavaScript) {
        return true;
    }
    let words: HashSet<_> = code.split(is_separator).map(|word| word.strip_suffix("Sync").unwrap_or(word)).collect();
    let is_spelled = |name: &str| name.split(is_separator).all(|part| part.is_empty() || words.contains(part));
    let any_spelled = |names: &str| names.split_ascii_whitespace().any(is_spelled);
    let library = names::library(language);
    library.effects.iter().chain(library.values).any(|(owners, names, _)| any_spelled(owners) && any_spelled(names))
        || names::EFFECT_METHODS.iter().any(|(_, names, _)| any_spelled(names))
        || names::CLIENTS.iter().any(|(package, _)| is_spelled(package))
}

/// What `from MODULE import *` brings in.
pub fn python_members(module: &str) -> impl Iterator<Item = &'static str> {
    let library = names::library(Language::Python);
    let rows = [library.effects, library.helpers, library.values].into_iter().flatten();
    rows.filter(move |(owners, ..)| listed(owners, module)).flat_map(|(_, names, _)| names.split_ascii_whitespace())
}

/// What a name stands for that the code has not defined.
pub fn named(machine: &mut Machine, name: &str) -> Object {
    if name.len() > MAX_NAME_BYTES || name.contains(HOLE) {
        return Object::unknown_from(machine.analysis.site.code.hole.sources.clone());
    }
    if let Some(module) = machine.modules.by_name.get(name) {
        return module.clone();
    }
    let name = canonical(machine.language, name);
    let (owner, member) = split(&name);
    match find(names::library(machine.language).values, owner, member) {
        Some(value) => value(machine, &Arguments::default()),
        None => Object::Library(name.into()),
    }
}

pub fn function(machine: &mut Machine, name: &str, arguments: &Arguments) -> Object {
    if let Some(operator) = find(names::OPERATORS, ".", name) {
        return operator(machine, arguments);
    }
    let (name, library) = (canonical(machine.language, name), names::library(machine.language));
    let (owner, member) = split(&name);
    if let Some(verb) = find(library.effects, owner, member) {
        let folder = machine.analysis.folder().to_owned();
        let result = verb(machine, arguments);
        return hand_over(machine, result, arguments, &folder);
    } else if let Some(verb) = find(library.helpers, owner, member).or_else(|| find(library.values, owner, member)) {
        return verb(machine, arguments);
    } else if let Some((_, client)) = names::CLIENTS.iter().find(|(package, _)| owner.starts_with(package))
        && let Some(result) = client(machine, owner, member, arguments)
    {
        return result;
    } else if let Some(verb) = find(names::EFFECT_METHODS, "other", member).filter(|_| owner != ".") {
        return verb(machine, &arguments.preceded_by(Object::Library(owner.into())));
    }
    match unknown_call(machine, member, arguments, &Object::Unknown) {
        Object::Unknown if !name.is_empty() && name.len() < MAX_NAME_BYTES => {
            Object::Library(format!("{name}()").into())
        }
        result => result,
    }
}

pub fn method(machine: &mut Machine, name: &str, arguments: &Arguments) -> Object {
    let of = arguments.at(0);
    let name = name.strip_suffix("Sync").unwrap_or(name);
    if matches!(of, Object::Repository(_)) && !listed("then catch finally", name) {
        return git::call(machine, name, arguments);
    } else if let Some(verb) =
        find(names::EFFECT_METHODS, of.kind(), name).or_else(|| find(names::METHODS, of.kind(), name))
    {
        return verb(machine, arguments);
    }
    let itself = match of {
        Object::Database { .. } => of.clone(),
        // A question's answer shows none of the text.
        _ if name.ends_with('?') || name.starts_with("is") => Object::Unknown,
        // The fields of an object do not all come out of each of its methods.
        Object::Table(_) | Object::Environment | Object::Path(_) => Object::Unknown,
        _ => machine.derived([of]),
    };
    let result = unknown_call(machine, name, &arguments.without_first(), &itself);
    if matches!(itself, Object::Unknown) { result } else { itself }
}

pub fn property(machine: &mut Machine, of: &Object, name: &str) -> Option<Object> {
    let verb = find(names::METHODS, of.kind(), name).filter(|_| listed(PROPERTIES, name))?;
    Some(verb(machine, &Arguments::of([of.clone()])))
}

/// Gives a result to Node's callback or Ruby's block, if the call has one. `folder` is where the call was made.
fn hand_over(machine: &mut Machine, result: Object, arguments: &Arguments, folder: &str) -> Object {
    let Some(callback @ Object::Function(function, _)) = arguments.positional.last() else { return result };
    match machine.language {
        Language::Ruby if matches!(result, Object::List(_) | Object::Content(_)) => {
            iteration::map(machine, &Arguments::of([result, callback.clone()]))
        }
        Language::Ruby => {
            let result = machine.call_back(callback, &[result]);
            machine.analysis.set_folder(&folder.into());
            result
        }
        // The first parameter is the error, unless it is the only one and the answer to a request.
        _ if function.parameters.len() == 1 && machine.sources([&result]).contains(&Source::Network) => {
            machine.call_back(callback, &[result])
        }
        _ => {
            machine.perhaps(|machine| machine.call_back(callback, &[Object::Unknown, result.clone()]));
            result
        }
    }
}

/// An unknown function is taken to use a secret that it is given, and to pass downloaded text on.
fn unknown_call(machine: &mut Machine, name: &str, arguments: &Arguments, receiver: &Object) -> Object {
    // The methods of a class in Ruby or PHP are read as plain functions.
    let own_name = match machine.language {
        Language::Ruby if name == "new" => "initialize",
        Language::Php if name.starts_with(char::is_uppercase) => "__construct",
        Language::Ruby | Language::Php => name,
        _ => "",
    };
    if let Some(method) = machine.heap.get(GLOBALS, own_name).filter(Object::is_function) {
        let result = machine.invoke(&method, arguments);
        return if own_name == name { result } else { Object::Unknown };
    }
    let is_kept = listed(KEEPS_CALLBACK, name) && !listed(OWN_EVENTS, arguments.at(0).sketch());
    // Python code hands functions over for many reasons, so only the tables say which are called.
    if machine.language != Language::Python && !is_kept {
        for callback in arguments.all().filter(|argument| argument.is_function()) {
            machine.perhaps(|machine| machine.call_back(callback, std::slice::from_ref(receiver)));
        }
    }
    let is_downloaded = machine.heap.sources(arguments.all()).contains(&Source::Network);
    Object::unknown_from(is_downloaded.then_some(Source::Network).into_iter().collect())
}

/// What is judged only once the code has ended.
pub fn finish(machine: &mut Machine) {
    streams::close_files(machine);
    machine.services.session.take().into_iter().for_each(|session| session.close(machine.analysis));
}

/// `functools.partial` and `bind`.
pub fn partial(_: &mut Machine, arguments: &Arguments) -> Object {
    // One is never put inside another, so that they stay shallow.
    match arguments.all().flat_map(Object::choices).any(|it| matches!(it, Object::Partial(_))) {
        true => arguments.at(0).clone(),
        false => Object::Partial((arguments.at(0).clone(), arguments.without_first()).into()),
    }
}

fn same(_: &mut Machine, arguments: &Arguments) -> Object {
    arguments.at(0).clone()
}

/// The result tells nothing of the arguments.
fn opaque(_: &mut Machine, _: &Arguments) -> Object {
    Object::Unknown
}

/// The result is made from the arguments in a way that is not worked out.
fn derived(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.derived(arguments.all())
}
