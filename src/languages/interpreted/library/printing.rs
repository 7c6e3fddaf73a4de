//! Printing, and writing to an open handle.

use super::{Arguments, Machine, Object, streams};
use crate::analysis::Port;
use crate::selection::Filter;
use crate::value::{HOLE, Stream, Value};

pub fn output(machine: &mut Machine, _: &Arguments) -> Object {
    Object::Handle(machine.analysis.port(1))
}

pub fn errors(machine: &mut Machine, _: &Arguments) -> Object {
    Object::Handle(machine.analysis.port(2))
}

/// Writes objects, and then `end`, to a handle.
pub fn send(machine: &mut Machine, handle: &Object, objects: &[Object], end: &str) -> Object {
    streams::note_written(machine, handle, objects);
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
        Object::Handle(port @ Port::File(file)) => machine.analysis.send(port, streams::put_back(text, file)),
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
    let content = streams::read(machine, arguments);
    print(machine, &Arguments::of([content]))
}

pub fn log(machine: &mut Machine, arguments: &Arguments) -> Object {
    let handle = errors(machine, arguments);
    send(machine, &handle, &arguments.positional, "\n")
}

pub fn show(machine: &mut Machine, object: &Object) {
    print_line(machine, &Arguments::of([object.clone()]));
}
