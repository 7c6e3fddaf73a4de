//! Opening, reading and writing files.

use super::{Arguments, Machine, Object, files, network, printing, processes};
use crate::analysis::Port;
use crate::effect::{Effect, Target, WriteMode};
use crate::programs::read_operands;
use crate::value::{Chunk, Source, Stream, Value};

pub const FILE: &str = "file path filename dotenv_path";

/// Any one line of a text.
pub fn line_of(text: &Stream) -> Object {
    // A listing that is described has one line, which stands for every path in it.
    let mut line = match (text.chunks.as_slice(), &text.pick) {
        ([Chunk::Text(line)], Some(pick)) if pick.matched.is_none() => {
            Value::from(line.trim_end()).picked_from(pick.clone())
        }
        _ => Value::unknown(),
    };
    line.sources.clone_from(&text.sources);
    line.into()
}

pub fn content_of(machine: &mut Machine, port: &Port) -> Stream {
    match port {
        Port::File(file) => {
            machine.files_read.insert(file.path.clone());
            machine.analysis.read_target((**file).clone())
        }
        Port::Source(stream) => Stream::clone(stream),
        _ => Stream::unknown(),
    }
}

pub fn input(machine: &mut Machine, _: &Arguments) -> Object {
    if machine.analysis.has_input() { machine.analysis.peek_input().into() } else { Object::Unknown }
}

/// The files that the arguments name, or else standard input, as Perl's `<>` reads them.
pub fn named_inputs(machine: &mut Machine, arguments: &Arguments) -> Object {
    match machine.argv.get(1..).unwrap_or_default().to_vec().as_slice() {
        [] => input(machine, arguments),
        files => read_operands(machine.analysis, files).into(),
    }
}

/// `fileinput.input`. In place, what is printed from then on goes back to the files.
pub fn file_input(machine: &mut Machine, arguments: &Arguments) -> Object {
    let files = match arguments.get(0, "files") {
        Object::Null => machine.argv.iter().skip(1).cloned().collect(),
        given => {
            machine.flattened(std::slice::from_ref(given)).iter().map(|file| machine.path(file)).collect::<Vec<_>>()
        }
    };
    if machine.has_option(arguments, "inplace") {
        machine.analysis.rewrite(&files);
        machine.analysis.connect(1, Port::Nowhere);
    }
    read_operands(machine.analysis, &files).into()
}

pub fn read(machine: &mut Machine, arguments: &Arguments) -> Object {
    let file = match arguments.get(0, FILE) {
        Object::Number(0) => return input(machine, arguments),
        Object::Handle(port) => return content_of(machine, port).into(),
        open @ Object::Content(_) => return open.clone(),
        file => machine.path(file),
    };
    if file.sketch().starts_with("http://") || file.sketch().starts_with("https://") {
        return network::request(machine, arguments);
    }
    machine.files_read.insert(machine.analysis.file(&file).path);
    machine.analysis.read(&file).into()
}

pub fn read_lines(machine: &mut Machine, arguments: &Arguments) -> Object {
    let content = read(machine, arguments);
    let lines = machine.items(&content).items;
    machine.heap.list(lines, true)
}

fn was_read(machine: &Machine, file: &Value) -> bool {
    machine.files_read.contains(&machine.analysis.file(file).path)
}

/// Cutting an open file short loses nothing if the code has read it, and so writes it again.
pub fn truncate(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.at(0) {
        Object::Handle(Port::File(file)) if !machine.files_read.contains(&file.path) => {
            files::truncate(machine, &Arguments::of([file.path.as_str().into()]))
        }
        _ => Object::Unknown,
    }
}

/// Text that goes back to the entry of a listing that it came from has gone nowhere.
pub fn put_back(mut text: Stream, file: &Target) -> Stream {
    text.sources
        .retain(|source| file.is_known() || !matches!(source, Source::File(origin) if origin.path == file.path));
    text
}

/// Opens a file in a mode such as `w`, `ab` or `r+`.
fn open_in(machine: &mut Machine, object: &Object, mode: &str) -> Object {
    let file = machine.path(object);
    let mode = match mode {
        _ if mode.contains('x') => WriteMode::Create,
        _ if mode.contains('w') && was_read(machine, &file) => {
            machine.files_reopened.insert(machine.analysis.file(&file).path, None);
            WriteMode::Rewrite
        }
        _ if mode.contains('w') => WriteMode::Replace,
        _ if mode.contains('a') => WriteMode::Append,
        _ if mode.contains('+') => WriteMode::Edit,
        _ => return read(machine, &Arguments::of([object.clone()])),
    };
    Object::Handle(machine.analysis.open(&file, mode))
}

/// Notes whether what goes to a file that was read and reopened can have been made from its old text.
pub fn note_written(machine: &mut Machine, handle: &Object, objects: &[Object]) {
    let Object::Handle(Port::File(file)) = handle else { return };
    let is_literal = |leaf: &&Object| match leaf.value() {
        Some(text) => text.known().is_some() && text.sources.is_empty(),
        None => matches!(leaf, Object::Number(_) | Object::Test(_) | Object::Null),
    };
    match machine.files_reopened.get_mut(&file.path) {
        Some(site) if machine.heap.leaves(objects).iter().all(is_literal) => {
            *site = Some(machine.analysis.site.clone())
        }
        _ => drop(machine.files_reopened.remove(&file.path)),
    }
}

/// A file that was read and then given nothing but literal text has been replaced after all.
pub fn close_files(machine: &mut Machine) {
    for (file, site) in std::mem::take(&mut machine.files_reopened) {
        let Some(site) = site else { continue };
        let write = Effect::Write { target: machine.analysis.file(&file.into()), mode: WriteMode::Replace, rule: None };
        machine.at(site, |machine| machine.analysis.emit(write));
    }
}

pub fn open(machine: &mut Machine, arguments: &Arguments) -> Object {
    let mode = machine.option(arguments, "mode flags").filter(|mode| mode.known().is_some());
    open_in(machine, arguments.get(0, FILE), mode.as_ref().unwrap_or(arguments.at(1)).sketch())
}

pub fn open_to_write(machine: &mut Machine, arguments: &Arguments) -> Object {
    open_in(machine, arguments.at(0), machine.option(arguments, "flags").unwrap_or("w".into()).sketch())
}

/// Perl's `open` without its handle, and awk's redirections: a mode such as `>>` or `-|`, and what it applies to.
pub fn open_by_sign(machine: &mut Machine, arguments: &Arguments) -> Object {
    let first = machine.text(arguments.at(0));
    let text = first.sketch().trim();
    let name = text.trim_start_matches(['+', '<', '>', '|']).trim_end_matches('|').trim();
    let rest =
        if arguments.positional.len() > 1 { arguments.after(1).to_vec() } else { vec![first.derive(name).into()] };
    match text {
        _ if text.starts_with('|') => Object::Library(format!("|{}", rest[0].sketch()).into()),
        _ if text.ends_with('|') => processes::output_of(machine, &Arguments::of(rest)),
        _ if text.starts_with(">>") => open_in(machine, &rest[0], "a"),
        _ if text.starts_with('>') => open_in(machine, &rest[0], "w"),
        _ => open_in(machine, &rest[0], if text.starts_with('+') { "+" } else { "r" }),
    }
}

pub fn write_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let flag = machine.option(arguments, "flag mode");
    let is_flag = |object: &Object| matches!(object, Object::Library(name) if name.contains("APPEND"));
    let appends = machine.has_option(arguments, "append") || is_flag(arguments.at(2));
    let (file, content) = (machine.path(arguments.at(0)), machine.stream(arguments.get(1, "data")));
    let mode = match flag.as_ref().map_or("w", Object::sketch) {
        flag if appends || flag.starts_with('a') => WriteMode::Append,
        flag if flag.contains('x') => WriteMode::Create,
        // An unknown function may have made the new text from the old.
        _ if arguments.at(1).known().is_none() && was_read(machine, &file) => WriteMode::Rewrite,
        _ => WriteMode::Replace,
    };
    // Emptying each file of a listing loses as much as deleting it.
    if mode == WriteMode::Replace && file.pick.is_some() && arguments.at(1).known() == Some("") {
        files::remove(machine, &Arguments::of([arguments.at(0).clone()]));
    }
    machine.analysis.write(&file, mode, put_back(content, &machine.analysis.file(&file)));
    Object::Unknown
}

pub fn append_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let handle = open_in(machine, arguments.at(0), "a");
    printing::send(machine, &handle, &[arguments.at(1).clone()], "")
}
