//! Input, output and pipes.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Analysis;
use crate::dotenv;
use crate::effect::{Effect, Sink, Target};
use crate::value::{Chunk, HOLE, Source, Stream, Value};

/// What a file descriptor is connected to.
#[derive(Clone, Debug)]
pub enum Port {
    Model,
    Nowhere,
    Network,
    /// A program that runs what it reads, as in `>(sh)`.
    Interpreter,
    File(Rc<Target>),
    /// A pipe or substitution, by its place among those that are open.
    Capture(usize),
    /// Something to read.
    Source(Rc<Stream>),
}

/// Standard input, and how much of it has been read.
#[derive(Clone)]
pub struct Input {
    feed: Rc<(Stream, OnceCell<Value>)>,
    /// Unknown after paths that read different amounts.
    offset: Option<usize>,
}

impl Default for Input {
    fn default() -> Self {
        Self::new(Stream::terminal())
    }
}

impl Input {
    pub fn new(stream: Stream) -> Self {
        Self { feed: Rc::new((stream, OnceCell::new())), offset: Some(0) }
    }

    pub fn is_at(&self, other: &Input) -> bool {
        Rc::ptr_eq(&self.feed, &other.feed) && self.offset == other.offset
    }

    pub fn merge(&mut self, other: &Input) {
        self.offset = self.offset.filter(|_| self.is_at(other));
    }

    fn is_terminal(&self) -> bool {
        self.feed.0 == Stream::terminal()
    }
}

impl Analysis<'_> {
    pub fn port(&self, descriptor: u32) -> Port {
        self.shell.ports.get(&descriptor).cloned().unwrap_or(Port::Model)
    }

    pub fn connect(&mut self, descriptor: u32, port: Port) {
        Rc::make_mut(&mut self.shell.ports).insert(descriptor, port);
    }

    /// Writes to standard output.
    pub fn print(&mut self, output: impl Into<Stream>) {
        self.prints += 1;
        self.send(&self.port(1), output.into());
    }

    pub fn print_error(&mut self, output: impl Into<Stream>) {
        self.send(&self.port(2), output.into());
    }

    pub fn send(&mut self, port: &Port, output: Stream) {
        if output.chunks.is_empty() && output.sources.is_empty() {
            return;
        }
        self.spend(output.chunks.len() + output.sources.len());
        match port {
            Port::Model => self.reveal(&output.sources, &Sink::Model),
            Port::Network => self.reveal(&output.sources, &Sink::Network),
            Port::Interpreter => drop(self.admit_code(&self.text(&output))),
            Port::File(target) => self.add_to_file(target, &output),
            Port::Capture(index) => self.add_to_capture(*index, output),
            Port::Nowhere | Port::Source(_) => {}
        }
    }

    /// Text from these sources ends up in `sink`.
    pub fn reveal(&mut self, sources: &[Source], sink: &Sink) {
        for source in sources.iter().filter(|source| **source != Source::Network && !source.is_assumption()) {
            self.emit(Effect::Reveal { source: source.clone(), sink: sink.clone() });
        }
    }

    pub fn with_input<T>(&mut self, input: Stream, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.shell.input, Input::new(input));
        let result = run(self);
        self.shell.input = outer;
        result
    }

    /// Whether anything is piped or redirected into the running command.
    pub fn has_input(&self) -> bool {
        !self.shell.input.is_terminal()
    }

    pub(crate) fn input_is_listing(&self) -> bool {
        self.shell.input.feed.0.pick.is_some() || self.shell.input.feed.0.inexact
    }

    /// Whether each hole in a line of input is one column or one path.
    pub(crate) fn input_has_columns(&self) -> bool {
        let input = &self.shell.input.feed.0;
        input.pick.is_some() && (input.inexact || input.sources.contains(&Source::Listing))
    }

    /// What is left of standard input, without using it up.
    pub fn peek_input(&self) -> Stream {
        let Input { feed, offset } = &self.shell.input;
        match offset {
            Some(0) => feed.0.clone(),
            Some(usize::MAX) => Stream::default(),
            Some(offset) => {
                feed.1.get().map_or_else(Stream::default, |text| text.derive(&text.sketch()[*offset..]).into())
            }
            None => Stream { inexact: true, pick: feed.0.pick.clone(), ..feed.0.obscured() },
        }
    }

    /// All that is left of standard input.
    pub fn take_input(&mut self) -> Stream {
        let input = self.peek_input();
        if self.has_input() {
            self.shell.input.offset = Some(usize::MAX);
        }
        input
    }

    /// The same as text, which is unknown when it would be typed.
    pub fn take_input_text(&mut self) -> Value {
        let input = if self.has_input() { self.take_input() } else { Stream::unknown() };
        self.text(&input)
    }

    /// The next line of input, and whether there was a whole one, if that is known.
    pub(crate) fn take_line(&mut self) -> (Value, Option<bool>) {
        let Input { feed, offset } = self.shell.input.clone();
        let Some(offset) = offset.filter(|_| self.has_input()) else {
            return (self.text(&self.peek_input()).derive(HOLE), None);
        };
        let text = feed.1.get_or_init(|| self.text(&feed.0));
        let rest = text.sketch().get(offset..).unwrap_or_default();
        let line = &rest[..rest.find('\n').unwrap_or(rest.len())];
        // A hole may be any number of lines, so the last one is never used up.
        let is_open = line.contains(HOLE) && rest.len() <= line.len() + 1;
        if !is_open && !rest.is_empty() {
            self.shell.input.offset = Some(offset + rest.len().min(line.len() + 1));
        }
        let is_sure = !line.contains(HOLE) && !feed.0.inexact || rest.is_empty();
        (text.derive(line), is_sure.then_some(line.len() < rest.len()))
    }

    /// A stream as text. The values in a secret file are holes, so that no message can quote them.
    pub fn text(&self, stream: &Stream) -> Value {
        let mut text = String::new();
        for chunk in &stream.chunks {
            let before = text.len();
            match chunk {
                _ if before > 0 && !self.has_fuel() => text.push(HOLE),
                Chunk::Text(part) => text += part,
                Chunk::Disk(file) => text += &self.disk_text(file),
                Chunk::Searched(file, search) => {
                    let all = self.disk_text(file);
                    text += &if all.len() <= MAX_SEARCHED_BYTES && self.has_fuel() {
                        self.spend(all.len() / 4);
                        search.may_select(&all)
                    } else {
                        all
                    };
                }
            }
            self.spend((text.len() - before) / 16);
        }
        let mut value = Value::from(text);
        (value.sources, value.pick) = (stream.sources.clone(), stream.pick.clone());
        value
    }

    fn disk_text(&self, file: &str) -> String {
        match self.world.read(file).filter(|content| !content.contains(HOLE)) {
            Some(content) if self.places.secret(file, false).is_none() => content,
            content => content.map_or_else(|| HOLE.into(), |content| masked(&content)),
        }
    }

    /// A path from which `content` can be read, as `<(…)` gives.
    pub fn pipe_file(&mut self, content: Stream) -> Value {
        self.pipe_to(Port::Source(Rc::new(content)))
    }

    pub(crate) fn pipe_to(&mut self, port: Port) -> Value {
        self.pipes.push(port);
        format!("/dev/fd/{}", FIRST_PIPE + self.pipes.len() - 1).into()
    }

    /// What a path such as `/dev/stderr` is connected to.
    pub(super) fn device(&self, path: &str) -> Option<Port> {
        let descriptor = match path {
            "/dev/null" | "/dev/zero" | "/dev/full" => return Some(Port::Nowhere),
            "/dev/tty" | "/dev/console" => return Some(Port::Model),
            "/dev/stdin" => 0,
            "/dev/stdout" => 1,
            "/dev/stderr" => 2,
            _ if path.starts_with("/dev/tcp/") || path.starts_with("/dev/udp/") => return Some(Port::Network),
            _ => path.strip_prefix("/dev/fd/").or(path.strip_prefix("/proc/self/fd/"))?.parse::<usize>().ok()?,
        };
        match descriptor.checked_sub(FIRST_PIPE) {
            Some(pipe) => self.pipes.get(pipe).cloned(),
            None if descriptor == 0 => Some(Port::Source(Rc::new(self.peek_input()))),
            None => Some(self.port(descriptor as u32)),
        }
    }

    /// The environment as `env` lists it: the named variables, or else every one.
    pub fn environment_listing(&self, all: bool, names: &[String]) -> Stream {
        let mut listing = Stream::default();
        for (name, value) in
            self.environment(all).into_iter().filter(|(name, _)| names.is_empty() || names.contains(name))
        {
            let mut line = Value::from(format!("{name}={}\n", value.sketch().replace('\n', " ")));
            line.sources = value.listed_as(&name).sources;
            listing.append(&line.into());
        }
        listing
    }

    pub fn print_environment(&mut self, all: bool, names: &[String]) {
        self.print(self.environment_listing(all, names));
    }
}

const FIRST_PIPE: usize = 63;
/// Any line of a longer file may be one that a search selects.
const MAX_SEARCHED_BYTES: usize = 8 << 10;

fn masked(secret: &str) -> String {
    let lines: String = dotenv::entries(secret).iter().map(|entry| format!("{}={HOLE}\n", entry.name)).collect();
    if lines.is_empty() && !secret.trim().is_empty() { HOLE.into() } else { lines }
}
