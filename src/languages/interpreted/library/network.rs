//! Requests over the network, and the credentials for them.

use super::{Arguments, Machine, Object, streams};
use crate::effect::{Effect, Sink, WriteMode};
use crate::value::{Source, Stream};

/// A credential in a header or a variable is being used. A file's content in the body is being sent away.
pub fn upload(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_body =
        |object: &&Object| !matches!(object, Object::Table(table) if machine.heap.get(*table, "headers").is_some());
    let mut body: Vec<_> = arguments.after(1).iter().filter(is_body).cloned().collect();
    body.extend(
        ["data", "files", "json", "body content Body"].iter().filter_map(|name| machine.option(arguments, name)),
    );
    for part in machine.heap.leaves(&body).into_iter().cloned().collect::<Vec<_>>() {
        let sources = machine.sources([&part]);
        if !sources.iter().any(|source| matches!(source, Source::Variable(_))) {
            machine.analysis.reveal(&sources, &Sink::Network);
        }
    }
    Object::Unknown
}

pub fn request(machine: &mut Machine, arguments: &Arguments) -> Object {
    upload(machine, arguments);
    fetch(machine, arguments)
}

pub fn fetch(machine: &mut Machine, _: &Arguments) -> Object {
    machine.analysis.emit(Effect::Fetch);
    Object::unknown_from(vec![Source::Network])
}

pub fn upload_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let content = streams::read(machine, &Arguments::of([arguments.get(1, "Filename").clone()]));
    send(machine, content)
}

pub fn send(machine: &mut Machine, body: Object) -> Object {
    upload(machine, &Arguments::of([Object::Null, body]))
}

pub fn download_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let file = machine.path(arguments.get(1, "filename"));
    machine.analysis.emit(Effect::Fetch);
    machine.analysis.write(&file, WriteMode::Replace, Stream::unknown_from(vec![Source::Network]));
    Object::Unknown
}

/// A credential that a library's `call` gives.
pub fn token(call: &str) -> Object {
    Object::unknown_from(vec![Source::Token(call.into())])
}
