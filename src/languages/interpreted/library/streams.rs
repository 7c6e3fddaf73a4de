//! Reading, writing and printing.

use super::{Arguments, Language, Machine, Object, files, network, processes};
use crate::analysis::Port;
use crate::effect::{Effect, Target, WriteMode};
use crate::selection::Filter;
use crate::value::{Chunk, HOLE, Source, Stream, Value};

const FILE: &str = "file path filename dotenv_path";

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

/// The files that the arguments name, or else standard input, as `fileinput` and Perl's `<>` read them.
pub fn named_inputs(machine: &mut Machine, arguments: &Arguments) -> Object {
    match machine.argv.get(1..).unwrap_or_default().to_vec().as_slice() {
        [] => input(machine, arguments),
        files => crate::programs::read_operands(machine.analysis, files).into(),
    }
}

pub fn output(machine: &mut Machine, _: &Arguments) -> Object {
    Object::Handle(machine.analysis.port(1))
}

pub fn errors(machine: &mut Machine, _: &Arguments) -> Object {
    Object::Handle(machine.analysis.port(2))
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
fn put_back(mut text: Stream, file: &Target) -> Stream {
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
fn note_written(machine: &mut Machine, handle: &Object, objects: &[Object]) {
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
        let outer = std::mem::replace(&mut machine.analysis.site, site);
        let target = machine.analysis.file(&file.into());
        machine.analysis.emit(Effect::Write { target, mode: WriteMode::Replace, rule: None });
        machine.analysis.site = outer;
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
    send(machine, &handle, &[arguments.at(1).clone()], "")
}

/// Writes objects, and then `end`, to a handle.
pub fn send(machine: &mut Machine, handle: &Object, objects: &[Object], end: &str) -> Object {
    note_written(machine, handle, objects);
    let mut text = Stream::default();
    for (index, object) in objects.iter().enumerate() {
        text.append(&Value::from(if index > 0 && !end.is_empty() { " " } else { "" }).into());
        text.append(&machine.stream(&machine.narrowed(object)));
    }
    text.append(&Value::from(end).into());
    // Lines that are printed only if they match a pattern are judged as those that grep prints.
    for test in machine.conditions.iter().rev().take(if text.sources.is_empty() { 0 } else { 8 }) {
        if let Filter::Listed { root, search, .. } = test
            && root.starts_with(HOLE)
        {
            text.sources = crate::programs::selected_lines(machine.analysis, text.obscured(), search).sources;
        }
    }
    match handle {
        Object::Handle(port @ Port::File(file)) => machine.analysis.send(port, put_back(text, file)),
        Object::Handle(port) => machine.analysis.send(port, text),
        Object::Library(pipe) if pipe.starts_with('|') => {
            machine.analysis.with_input(text, |analysis| analysis.run_shell(&pipe[1..].into()))
        }
        _ => {}
    }
    Object::Unknown
}

pub fn write(machine: &mut Machine, arguments: &Arguments) -> Object {
    send(machine, arguments.at(0), arguments.after(1), "")
}

pub fn write_line(machine: &mut Machine, arguments: &Arguments) -> Object {
    send(machine, arguments.at(0), arguments.after(1), "\n")
}

/// `json.dump(data, handle)`, which with no handle gives the text.
pub fn dump(machine: &mut Machine, arguments: &Arguments) -> Object {
    let text = machine.derived([arguments.at(0)]);
    send(machine, arguments.get(1, "fp stream file"), std::slice::from_ref(arguments.at(0)), "");
    text
}

fn print_ending(machine: &mut Machine, arguments: &Arguments, end: &str) -> Object {
    let handle = arguments.by_name("file").cloned().unwrap_or_else(|| output(machine, arguments));
    send(machine, &handle, &arguments.positional, arguments.by_name("end").map_or(end, Object::sketch))
}

pub fn print_line(machine: &mut Machine, arguments: &Arguments) -> Object {
    print_ending(machine, arguments, "\n")
}

pub fn print(machine: &mut Machine, arguments: &Arguments) -> Object {
    print_ending(machine, arguments, "")
}

pub fn print_formatted(machine: &mut Machine, arguments: &Arguments) -> Object {
    let text = super::text::percent_format(machine, arguments);
    print(machine, &Arguments { positional: vec![text], named: arguments.named.clone() })
}

pub fn print_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let content = read(machine, arguments);
    print(machine, &Arguments::of([content]))
}

pub fn log(machine: &mut Machine, arguments: &Arguments) -> Object {
    let handle = errors(machine, arguments);
    send(machine, &handle, &arguments.positional, "\n")
}

pub fn show(machine: &mut Machine, object: &Object) {
    print_line(machine, &Arguments::of([object.clone()]));
}

fn dotenv_files(machine: &mut Machine, arguments: &Arguments) -> Vec<Value> {
    let given =
        machine.option(arguments, FILE).or(arguments.positional.first().filter(|it| it.value().is_some()).cloned());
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
        let value = text.derive(entry.value).with_source(Source::Variable(entry.name.as_str().into()));
        machine.heap.set(
            table,
            entry.name.into(),
            if text.known().is_some() { text.derive(value.sketch()) } else { value }.into(),
        );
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
    let (parsed, result) = (dotenv_values(machine, arguments), machine.heap.table(None));
    machine.heap.set(result, "parsed".into(), parsed);
    Object::Table(result)
}
