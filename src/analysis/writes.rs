//! Writing and making files.

use std::rc::Rc;

use super::Analysis;
use super::overlay::{Entry, Node};
use super::streams::Port;
use crate::effect::{Effect, Sink, Target, WriteMode};
use crate::value::{Stream, Value};
use crate::{path, rules};

impl Analysis<'_> {
    /// Opens a file for writing. What is sent to the port becomes its content.
    pub fn open(&mut self, operand: &Value, mode: WriteMode) -> Port {
        let target = self.file(operand);
        if let Some(port) = self.device(&target.path).or(operand.sketch().is_empty().then_some(Port::Nowhere)) {
            return port;
        }
        let content = match mode {
            WriteMode::Replace | WriteMode::Rewrite => Stream::default(),
            _ if self.kind(&target).is_none() => Stream::default(),
            _ => self.read_target(target.clone()),
        };
        self.emit_write(&target, mode);
        // An edit is taken to leave the rest of a script as it was.
        self.change_file(&target, Node::File(content.into()));
        Port::File(Rc::new(target))
    }

    /// Replaces each file with a changed copy of itself, as `perl -pi` does. Later commands see the text that it had.
    pub fn rewrite(&mut self, operands: &[Value]) {
        operands.iter().for_each(|operand| self.emit_write(&self.file(operand), WriteMode::Rewrite));
    }

    pub(super) fn emit_write(&mut self, target: &Target, mode: WriteMode) {
        // What the call has already moved away or replaced is not lost a second time.
        let earlier = self.shell.overlay.get(&target.path).filter(|entry| entry.is_sure).map(|entry| entry.node);

        let is_spent = earlier.is_some_and(|node| match node {
            Node::File(content) => !content.sources.iter().any(|source| source.is_from(target)),
            _ => true,
        });
        let mode = if is_spent && mode == WriteMode::Replace { WriteMode::Create } else { mode };
        self.emit(Effect::Write { target: target.clone(), mode, rule: None });
    }

    pub(super) fn change_file(&mut self, target: &Target, node: Node) {
        if target.is_known() && !target.remote {
            self.shell.overlay.set(&target.path, node);
        }
    }

    #[inline(never)]
    pub(super) fn add_to_file(&mut self, target: &Target, output: &Stream) {
        self.reveal(&output.sources, &Sink::File(target.clone()));
        if let Some(Entry { node: Node::File(content), is_sure }) = self.shell.overlay.get(&target.path) {
            self.spend(content.chunks.len() / 4);
            let mut content =
                if self.has_fuel() || content.chunks.len() < 16 { Stream::clone(&content) } else { content.obscured() };
            content.append(&if self.has_fuel() || output.chunks.len() < 16 {
                output.clone()
            } else {
                output.obscured()
            });
            self.shell.overlay.put(&target.path, Entry { node: Node::File(content.into()), is_sure });
        }
    }

    pub fn write(&mut self, operand: &Value, mode: WriteMode, content: impl Into<Stream>) {
        let (content, own) = (content.into(), self.file(operand));
        let is_rewrite = mode == WriteMode::Replace && content.sources.iter().any(|source| source.is_from(&own));
        let port = self.open(operand, if is_rewrite { WriteMode::Rewrite } else { mode });
        self.send(&port, content);
    }

    /// Makes a folder, and those above it.
    pub fn make_folder(&mut self, operand: &Value) {
        let target = self.file(operand);
        let is_missing = |folder: &&str| self.exists(&Target::local((*folder).into())) != Some(true);
        let missing: Vec<_> = path::ancestors(&target.path).take(64).take_while(is_missing).collect();
        for folder in missing.into_iter().rev().filter(|_| target.is_known() && !target.remote) {
            if self.world.kind(folder).is_none() || self.kind_at(folder).is_none() {
                self.shell.overlay.set(folder, Node::Folder);
            }
        }
        self.emit(Effect::Write { target, mode: WriteMode::Create, rule: None });
    }

    pub fn make_link(&mut self, link: &Target, points_to: &Value, mode: WriteMode) {
        self.emit_write(link, mode);
        self.change_file(link, Node::Link(points_to.sketch().into()));
    }

    /// A new file or folder with a name of its own, as `mktemp` makes. `prefix` is the path before that name.
    pub fn temporary(&mut self, prefix: &str, is_folder: bool) -> Value {
        let name = Value::from(format!("{prefix}~{}", self.findings.len()));
        let node = if is_folder { Node::Folder } else { Node::File(Rc::default()) };
        self.change_file(&self.file(&name), node);
        name
    }

    /// Overwrites a disk, if that is what the operand is.
    pub fn erase_disk(&mut self, operand: &Value, rule: &'static rules::Rule) {
        let target = self.file(operand);
        if crate::places::is_disk(&target.path) || crate::places::is_disk(&target.named) {
            self.breach(rule, &target.named);
        }
    }
}
