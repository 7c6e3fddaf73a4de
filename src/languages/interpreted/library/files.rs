//! Paths, and the verbs that delete, move and copy.

use super::{Arguments, Machine, Object, listings};
use crate::effect::{Effect, Means, Sink, Target, WriteMode};
use crate::languages::interpreted::object::obscured;
use crate::path;
use crate::value::{HOLE, Source, Stream, Value};
use crate::world::Kind;

const FIRST: &str = "path src name file top";
const SECOND: &str = "dst target";

/// Deletes each path, whether given alone or in a list.
fn delete(machine: &mut Machine, paths: &[Object], recursive: bool) -> Object {
    let is_path = |object: &Object| !matches!(object, Object::Table(_) | Object::Function(..) | Object::Test(_));
    for object in machine.flattened(paths).iter().flat_map(Object::choices).filter(|object| is_path(object)) {
        let path = machine.path(object);
        machine.analysis.delete(&path, recursive, Means::Remove);
    }
    Object::Unknown
}

pub fn remove(machine: &mut Machine, arguments: &Arguments) -> Object {
    let recursive = machine.has_option(arguments, "recursive");
    delete(machine, &[arguments.get(0, FIRST).clone()], recursive)
}

/// Perl's `unlink`, which takes any number of files.
pub fn remove_each(machine: &mut Machine, arguments: &Arguments) -> Object {
    delete(machine, &arguments.positional, false)
}

pub fn remove_tree(machine: &mut Machine, arguments: &Arguments) -> Object {
    match machine.has_option(arguments, "noop dryRun") {
        true => Object::Unknown,
        false => delete(machine, &[arguments.get(0, FIRST).clone()], true),
    }
}

pub fn remove_trees(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_flag = |object: &&Object| matches!(object, Object::Number(_));
    delete(machine, &arguments.positional.iter().filter(|it| !is_flag(it)).cloned().collect::<Vec<_>>(), true)
}

/// `rimraf` and `del`, which expand wildcards.
pub fn remove_matches(machine: &mut Machine, arguments: &Arguments) -> Object {
    let matches = listings::glob(machine, arguments);
    remove_tree(machine, &Arguments::of([&[matches], arguments.after(1)].concat()))
}

pub fn empty_folder(machine: &mut Machine, arguments: &Arguments) -> Object {
    let entries = listings::entries(machine, arguments);
    delete(machine, &[entries], true)
}

fn transfer(machine: &mut Machine, arguments: &Arguments, is_move: bool, enters_folder: bool) -> Object {
    let destination = machine.path(arguments.get(1, SECOND));
    for source in machine.flattened(&[arguments.get(0, FIRST).clone()]) {
        let (source, analysis) = (machine.path(&source), &mut *machine.analysis);
        let from = if is_move { analysis.entry(&source) } else { analysis.file(&source) };
        let mut to = analysis.file(&destination);
        if enters_folder && analysis.kind(&to) == Some(Kind::Folder) {
            to = analysis.file(&format!("{}/{}", to.path, path::name(&from.named)).into());
        }
        // Renaming the entries of a listing is taken to keep a secret among them in its place.
        match is_move && from.members().is_some() {
            true => analysis.emit(Effect::Move { from: Target { pick: None, ..from }, to }),
            false => analysis.transfer(&from, &to, is_move),
        }
    }
    destination.into()
}

pub fn rename(machine: &mut Machine, arguments: &Arguments) -> Object {
    transfer(machine, arguments, true, false)
}

pub fn move_into(machine: &mut Machine, arguments: &Arguments) -> Object {
    transfer(machine, arguments, true, true)
}

pub fn copy_into(machine: &mut Machine, arguments: &Arguments) -> Object {
    transfer(machine, arguments, false, true)
}

/// A filter may leave out any file, so nothing is known of such a copy.
pub fn copy(machine: &mut Machine, arguments: &Arguments) -> Object {
    match machine.has_option(arguments, "ignore filter") {
        true => make_folder(machine, &Arguments::of([arguments.get(1, SECOND).clone()])),
        false => transfer(machine, arguments, false, false),
    }
}

pub fn archive(machine: &mut Machine, packed: &Object) -> Object {
    let packed = machine.analysis.file(&machine.path(packed));
    machine.analysis.reveal(&[Source::file(packed)], &Sink::Archive);
    Object::Unknown
}

pub fn truncate(machine: &mut Machine, arguments: &Arguments) -> Object {
    let file = machine.path(arguments.get(0, FIRST));
    machine.analysis.write(&file, WriteMode::Replace, Stream::unknown());
    Object::Unknown
}

/// Ruby's `chmod_R` and `chown_R`, whose paths come last.
pub fn change_modes(machine: &mut Machine, arguments: &Arguments) -> Object {
    for object in machine.flattened(arguments.after(arguments.positional.len().saturating_sub(1))) {
        let target = machine.analysis.file(&machine.path(&object));
        machine.analysis.emit(Effect::ChangeMode { target, recursive: true });
    }
    Object::Unknown
}

/// A change of one file's mode, which is recursive if that file is each one in a tree.
pub fn change_mode(machine: &mut Machine, arguments: &Arguments) -> Object {
    let file = machine.analysis.file(&machine.path(arguments.get(0, FIRST)));
    match file.members().filter(|members| members.filter.is_broad() && *members.depths.end() > 1) {
        Some(members) => change_modes(machine, &Arguments::of([members.root.as_str().into()])),
        None => Object::Unknown,
    }
}

pub fn make_folder(machine: &mut Machine, arguments: &Arguments) -> Object {
    let folder = machine.path(arguments.get(0, FIRST));
    machine.analysis.make_folder(&folder);
    Object::Unknown
}

pub fn change_folder(machine: &mut Machine, arguments: &Arguments) -> Object {
    let folder = machine.path(arguments.get(0, FIRST));
    machine.analysis.set_folder(&folder);
    Object::Unknown
}

pub fn working_folder(machine: &mut Machine, _: &Arguments) -> Object {
    machine.analysis.folder().into()
}

pub fn home(machine: &mut Machine, _: &Arguments) -> Object {
    machine.analysis.tilde(&"~".into()).into()
}

pub fn own_file(machine: &mut Machine, _: &Arguments) -> Object {
    if let Some(module) = machine.heap.get(machine.scope, "__file__") {
        return module;
    }
    let file = machine.analysis.site.code.file.as_ref().and(machine.argv.first());
    path::join(&machine.start_folder, file.map_or("[inline]", Value::sketch)).as_str().into()
}

pub fn own_folder(machine: &mut Machine, arguments: &Arguments) -> Object {
    path::parent(own_file(machine, arguments).sketch()).into()
}

pub fn temporary_root(machine: &mut Machine, _: &Arguments) -> Object {
    machine.analysis.assigned("TMPDIR").unwrap_or_else(|| "/tmp".into()).into()
}

pub fn temporary(machine: &mut Machine, arguments: &Arguments, is_folder: bool) -> Object {
    let root = machine.option(arguments, "dir DIR").unwrap_or_else(|| temporary_root(machine, arguments));
    machine.analysis.temporary(&format!("{}/tmp", root.sketch()), is_folder).into()
}

/// Node's `mkdtemp`, which is given the start of the path.
pub fn temporary_at(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.analysis.temporary(arguments.at(0).sketch(), true).into()
}

pub fn as_path(machine: &mut Machine, object: &Object) -> Object {
    Object::path(machine.text(object))
}

/// With `restarts`, an absolute part replaces what came before it.
fn joined(machine: &mut Machine, arguments: &Arguments, restarts: bool) -> Value {
    let mut whole = Value::default();
    for part in machine.flattened(&arguments.positional) {
        let part = machine.text(&part);
        if whole.sketch().is_empty() || restarts && part.sketch().starts_with('/') {
            whole = part;
        } else if !part.sketch().is_empty() {
            whole.push_str(if whole.sketch().ends_with('/') { "" } else { "/" });
            whole.push(&part);
        }
    }
    whole
}

pub fn join(machine: &mut Machine, arguments: &Arguments) -> Object {
    joined(machine, arguments, true).into()
}

pub fn append_parts(machine: &mut Machine, arguments: &Arguments) -> Object {
    joined(machine, arguments, false).into()
}

pub fn new_path(machine: &mut Machine, arguments: &Arguments) -> Object {
    let whole = joined(machine, arguments, true);
    Object::path(if whole.sketch().is_empty() { ".".into() } else { whole })
}

/// `/`, which joins paths and divides everything else.
pub fn divide(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_path = arguments.all().any(|part| matches!(part, Object::Path(_)) || part.known().is_some());
    if is_path { new_path(machine, arguments) } else { Object::Unknown }
}

pub fn resolve(machine: &mut Machine, arguments: &Arguments) -> Object {
    let whole = joined(machine, arguments, true);
    arguments.at(0).with_value(whole.derive(path::join(machine.analysis.folder(), whole.sketch())))
}

pub fn absolute(machine: &mut Machine, arguments: &Arguments) -> Object {
    resolve(machine, &Arguments::of([arguments.at(0).clone()]))
}

pub fn expand_home(machine: &mut Machine, arguments: &Arguments) -> Object {
    arguments.at(0).with_value(machine.analysis.tilde(&machine.text(arguments.at(0))))
}

/// Ruby's `expand_path(path, base)`.
pub fn expand_path(machine: &mut Machine, arguments: &Arguments) -> Object {
    let parts: Vec<_> = arguments.after(1).iter().cloned().chain([expand_home(machine, arguments)]).collect();
    arguments.at(0).with_value(Value::from(resolve(machine, &Arguments::of(parts)).sketch()))
}

pub fn as_address(machine: &mut Machine, arguments: &Arguments) -> Object {
    format!("file://{}", absolute(machine, arguments).sketch()).as_str().into()
}

/// `new URL('..', import.meta.url)` is a path. Any other address stays as it is.
pub fn address(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.at(1).known().and_then(|base| base.strip_prefix("file://")) {
        Some(base) => path::join(path::parent(base), arguments.at(0).sketch()).as_str().into(),
        None => machine.text(arguments.at(0)).into(),
    }
}

pub fn parent(machine: &mut Machine, arguments: &Arguments) -> Object {
    let child = machine.text(arguments.at(0));
    let parent = match child.sketch().trim_end_matches('/') {
        "" if !child.sketch().is_empty() => "/",
        // A hole may hold any number of slashes.
        text if path::name(text).contains(HOLE) => return Object::Unknown,
        text if text.contains('/') => path::parent(text),
        _ => ".",
    };
    arguments.at(0).with_value(obscured(&child).derive(parent))
}

pub fn parents(machine: &mut Machine, arguments: &Arguments) -> Object {
    let Some(known) = arguments.at(0).known() else { return Object::Unknown };
    machine.heap.list(path::ancestors(known).skip(1).map(|folder| Object::path(folder.into())), false)
}

pub fn base_name(machine: &mut Machine, arguments: &Arguments) -> Object {
    let whole = machine.text(arguments.at(0));
    whole.derive(path::name(whole.sketch().trim_end_matches('/'))).into()
}

/// For an entry of a listing it is a dot and a hole, which comparisons know as the ending of the entry's name.
pub fn extension(machine: &mut Machine, arguments: &Arguments) -> Object {
    let whole = machine.text(arguments.at(0));
    match path::name(whole.sketch()).rsplit_once('.') {
        _ if whole.sketch().ends_with(HOLE) => whole.derive(format!(".{HOLE}")).into(),
        Some((stem, extension)) if !stem.is_empty() => format!(".{extension}").as_str().into(),
        _ => "".into(),
    }
}

pub fn with_name(machine: &mut Machine, arguments: &Arguments) -> Object {
    let folder = parent(machine, arguments);
    new_path(machine, &Arguments::of([folder, arguments.at(1).clone()]))
}

pub fn with_extension(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (whole, old) = (arguments.at(0).sketch(), extension(machine, arguments));
    Object::path(format!("{}{}", whole.strip_suffix(old.sketch()).unwrap_or(whole), arguments.at(1).sketch()).into())
}
