//! Requests over the network, and the credentials for them.

use super::{Arguments, Machine, Object, processes, streams};
use crate::effect::{Effect, Sink, WriteMode};
use crate::text::printable;
use crate::value::{Source, Stream};

/// How the names of the fields end that come with a credential and are none.
const DESCRIPTIONS: &str =
    "name arn metadata date expiration expiry expires_on expiresontimestamp version versionid type
    host port region";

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

/// A request whose first argument is its address.
pub fn request(machine: &mut Machine, arguments: &Arguments) -> Object {
    if machine.option(arguments, "method").is_some_and(|method| method.sketch().eq_ignore_ascii_case("delete")) {
        return delete(machine, arguments);
    }
    upload(machine, arguments);
    fetch(machine, arguments)
}

/// `request(method, address)`.
pub fn request_by_method(machine: &mut Machine, arguments: &Arguments) -> Object {
    let mut rest = arguments.without_first();
    rest.named.push(("method".into(), arguments.at(0).clone()));
    request(machine, &rest)
}

/// Curl's model knows which addresses stand for a whole index or repository.
pub fn delete(machine: &mut Machine, arguments: &Arguments) -> Object {
    let address = machine.option(arguments, "url").unwrap_or(arguments.at(0).clone());
    processes::run_as(machine, "curl -X DELETE", &[address]);
    fetch(machine, arguments)
}

pub fn fetch(machine: &mut Machine, _: &Arguments) -> Object {
    machine.analysis.emit(Effect::Fetch);
    Object::unknown_from(vec![Source::Network])
}

pub fn upload_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let content = streams::read(
        machine,
        &Arguments::of([arguments.get(1, "Filename filename path_or_fileobj localpath local").clone()]),
    );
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

/// A call that gives a credential.
pub fn credential(machine: &mut Machine, _: &Arguments) -> Object {
    Object::unknown_from(vec![Source::Token(printable(machine.analysis.site.text(), 80).into())])
}

/// Whether a field of an answer that holds a credential only describes it.
pub fn describes_credential(answer: &[Source], field: &str) -> bool {
    let field = field.to_lowercase();
    answer.iter().all(|source| matches!(source, Source::Token(_) | Source::Network))
        && answer.iter().any(|source| *source != Source::Network)
        && DESCRIPTIONS.split_ascii_whitespace().any(|ending| field.ends_with(ending))
}
