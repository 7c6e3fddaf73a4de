//! Deleting, moving and copying files.

use super::{Arguments, Machine, Object, listings};
use crate::effect::{Effect, Means, Sink, Target, WriteMode};
use crate::path;
use crate::value::{Source, Stream};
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
