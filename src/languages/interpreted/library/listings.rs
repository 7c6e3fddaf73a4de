//! Listing folders. The files are not looked up: one item stands for them all, and tests on it narrow the set.

use super::{Arguments, Language, Machine, Object, paths};
use crate::languages::interpreted::machine::GLOBALS;
use crate::languages::interpreted::object::bounded;
use crate::pattern;
use crate::selection::{Filter, Selection};
use crate::value::{HOLE, Value};
use crate::world::Kind;

/// More matches of a glob than this are described, so that a loop over them stays short.
const MAX_MATCHES: usize = 32;

/// Everything below the first argument, and how a path in there starts.
fn tree(machine: &mut Machine, arguments: &Arguments) -> (Selection, String) {
    let folder = match arguments.get(0, "path top") {
        Object::Null => ".".into(),
        folder => machine.path(folder),
    };
    let target = machine.analysis.file(&folder);
    let selection = match target.members().filter(|members| members.matched.is_none()) {
        // A function that calls itself for each subfolder goes down the whole tree.
        Some(outer) if outer.filter.is_broad() => Selection::tree(outer.root.clone()),
        Some(outer) => Selection::tree(outer.root.clone()).narrowed(Filter::Unknown),
        None => Selection::tree(target.path),
    };
    (selection, format!("{}/", folder.sketch().trim_end_matches('/')))
}

fn one_level(machine: &mut Machine, arguments: &Arguments) -> (Selection, String) {
    let (selection, prefix) = tree(machine, arguments);
    let is_deep =
        machine.has_option(arguments, "recursive") || prefix.ends_with("\0/") && !selection.root.contains(HOLE);
    (if is_deep { selection } else { Selection { depths: 1..=1, ..selection } }, prefix)
}

fn member(selection: Selection, prefix: &str) -> Value {
    Value::from(format!("{prefix}{HOLE}")).picked_from(selection.into())
}

/// Bare names, as `os.listdir` gives. With Node's `withFileTypes` they have a path's methods.
pub fn names(machine: &mut Machine, arguments: &Arguments) -> Object {
    if machine.has_option(arguments, "withFileTypes") {
        return entries(machine, arguments);
    }
    let (selection, _) = one_level(machine, arguments);
    machine.heap.list([member(selection, "").into()], true)
}

pub fn entries(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (selection, prefix) = one_level(machine, arguments);
    machine.heap.list([Object::path(member(selection, &prefix))], true)
}

pub fn descendants(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (selection, prefix) = tree(machine, arguments);
    machine.heap.list([Object::path(member(selection, &prefix))], true)
}

/// File::Find's `find(wanted, folders…)`.
pub fn find(machine: &mut Machine, arguments: &Arguments) -> Object {
    let wanted = machine.option(arguments, "wanted").unwrap_or(arguments.at(0).clone());
    for folder in machine.flattened(arguments.after(1)) {
        let found = descendants(machine, &Arguments::of([folder]));
        machine.iterate(&found, &mut |machine, path| {
            machine.heap.set(GLOBALS, "$File::Find::name".into(), path.clone());
            machine.invoke(&wanted, &Arguments { positional: Vec::new(), named: vec![("$_".into(), path)] })
        });
    }
    Object::Unknown
}

/// `os.walk`: a folder, the names of its folders and those of its files.
pub fn walk(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (selection, prefix) = tree(machine, arguments);
    let of_kind = |kind, prefix| member(selection.narrowed(Filter::Kind(kind)), prefix);
    let [folders, files] = [Kind::Folder, Kind::File].map(|kind| machine.heap.list([of_kind(kind, "").into()], true));
    let step = machine.heap.list([arguments.at(0).with_value(of_kind(Kind::Folder, &prefix)), folders, files], false);
    machine.heap.list([step], true)
}

fn matches(machine: &mut Machine, wild: &Value, takes_hidden: bool) -> Vec<Value> {
    let Some((root, rest)) = wild.sketch().split_once("**").filter(|(root, _)| !pattern::has_wildcard(root)) else {
        let outer = std::mem::replace(&mut machine.analysis.shell.settings.globs_dot_files, takes_hidden);
        let found = machine.analysis.glob(wild);
        machine.analysis.shell.settings.globs_dot_files = outer;
        return match found.first().and_then(|first| first.pick.as_deref()).filter(|_| found.len() > MAX_MATCHES) {
            Some(all) => vec![member(Selection { matched: None, ..all.clone() }, &format!("{}/", all.root))],
            None => found,
        };
    };
    let (selection, prefix) = tree(machine, &Arguments::of([if root.is_empty() { "." } else { root }.into()]));
    let rest = rest.trim_matches('/');
    let mut tests = vec![match rest {
        _ if rest.contains(['{', HOLE]) => Filter::Unknown,
        _ if rest.contains('/') => Filter::Path(format!("*/{rest}")),
        "" => Filter::All,
        name => Filter::Name(name.into()),
    }];
    tests.extend((!takes_hidden && !rest.starts_with('.')).then(|| Filter::Name(".*".into()).negated()));
    vec![member(selection.narrowed(bounded(Filter::And(tests))), &prefix)]
}

/// The list is vague, since the code or a program before it may have made more files.
pub fn glob(machine: &mut Machine, arguments: &Arguments) -> Object {
    let folder = machine.option(arguments, "cwd root_dir base").filter(|_| machine.has_option(arguments, "absolute"));
    let takes_hidden = machine.has_option(arguments, "dot include_hidden");
    let mut found = Vec::new();
    for wild in machine.flattened(&[arguments.get(0, "pathname").clone()]) {
        let wild = paths::join(machine, &Arguments::of([folder.clone().unwrap_or("".into()), wild]));
        let wild = machine.path(&wild);
        let wild = if machine.language == Language::Perl { machine.analysis.tilde(&wild) } else { wild };
        found.extend(matches(machine, &wild, takes_hidden).into_iter().map(Object::from));
    }
    machine.heap.list(found, true)
}

/// `Path.glob`, with `between` put before the pattern.
pub fn glob_below(machine: &mut Machine, arguments: &Arguments, between: &str) -> Object {
    let folder = pattern::escape(machine.path(arguments.at(0)).sketch().trim_end_matches('/'));
    let wild = format!("{folder}/{between}{}", arguments.get(1, "pattern").sketch());
    let found = matches(machine, &wild.into(), true);
    machine.heap.list(found.into_iter().map(Object::path), true)
}
