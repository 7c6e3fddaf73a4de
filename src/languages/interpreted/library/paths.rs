//! Working out paths.

use super::{Arguments, Machine, Object};
use crate::path;
use crate::value::{HOLE, Value};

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
    arguments.at(0).with_value(Value::unknown_from(child.sources.clone()).derive(parent))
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
