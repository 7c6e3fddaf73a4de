//! Finding and reading files, as the call has left them so far.

use super::Analysis;
use super::overlay::{Entry, Node};
use super::streams::Port;
use crate::effect::Target;
use crate::path;
use crate::value::{Chunk, HOLE, Source, Stream, Value};
use crate::world::{Kind, follow_links};

impl Analysis<'_> {
    /// The file that an operand leads to, through any link.
    pub fn file(&self, operand: &Value) -> Target {
        self.locate(operand, true)
    }

    /// The entry that an operand names, which may be a link itself.
    pub fn entry(&self, operand: &Value) -> Target {
        self.locate(operand, false)
    }

    /// The working directory, with nothing looked up.
    pub(super) fn folder_target(&self) -> Target {
        Target { remote: self.shell.remote.is_some(), ..Target::local(self.folder().into()) }
    }

    fn locate(&self, operand: &Value, follow_last: bool) -> Target {
        let mut anchored = path::anchor(self.folder(), operand.sketch());
        let mut remote = false;
        if let Some(mounts) = &self.shell.remote {
            let inside = path::join("/", &anchored);
            let local = mounts
                .iter()
                .find_map(|mount| Some(format!("{}/{}", mount.local, path::below(&inside, &mount.inside)?)));
            (remote, anchored) = (local.is_none(), local.unwrap_or(inside));
        }
        self.spend(4 + anchored.len() / 16);
        let named = path::join("/", &anchored);
        let path = if remote { named.clone() } else { follow_links(&anchored, follow_last, |file| self.link(file)) };
        // A name from one folder's listing may be put below another folder.
        let pick = operand.pick.clone().filter(|pick| remote || pick.may_hold(&path) || pick.may_hold(&named));
        Target { path, named, pick, unset: operand.unset_variable().cloned(), remote }
    }

    fn link(&self, file: &str) -> Option<String> {
        let on_disk = match self.shell.overlay.get(file).map(|entry| entry.node) {
            Some(Node::Link(target)) => return Some(target),
            Some(Node::Copy { of, .. }) => of,
            Some(_) => return None,
            // The operating system gave the starting folder with its links resolved.
            None if path::within(&self.world.start, file) || file.contains(HOLE) => return None,
            None => file.into(),
        };
        self.links.borrow_mut().entry(on_disk).or_insert_with_key(|file| self.world.link(file)).clone()
    }

    /// What is at a target by now, as far as is known.
    pub fn kind(&self, target: &Target) -> Option<Kind> {
        self.kind_at(&target.path).filter(|_| !target.remote)
    }

    pub(super) fn kind_at(&self, file: &str) -> Option<Kind> {
        self.spend(4);
        match self.shell.overlay.get(file) {
            None | Some(Entry { node: Node::Gone, is_sure: false }) => self.world.kind(file),
            Some(Entry { node, .. }) => match node {
                Node::Gone => None,
                Node::File(_) => Some(Kind::File),
                Node::Folder => Some(Kind::Folder),
                Node::Link(_) => Some(Kind::Link),
                Node::Copy { of, .. } => self.world.kind(&of),
            },
        }
    }

    /// Whether a target exists by now, if that is certain.
    pub fn exists(&self, target: &Target) -> Option<bool> {
        if target.remote || !target.is_known() {
            return None;
        }
        let exists = self.kind(target).is_some();
        let is_sure =
            self.shell.overlay.get(&target.path).is_none_or(|entry| {
                entry.is_sure || entry.node != Node::Gone && self.world.kind(&target.path).is_some()
            });
        (is_sure && (exists || !self.shell.overlay.is_partial)).then_some(exists)
    }

    /// When a file was last written, unless the call has changed it.
    pub fn modified(&self, target: &Target) -> Option<std::time::SystemTime> {
        self.world.modified(&target.path).filter(|_| !target.remote && self.shell.overlay.get(&target.path).is_none())
    }

    /// The entries of a folder by now, in no order.
    pub fn entries(&self, folder: &str) -> impl Iterator<Item = (String, Kind)> {
        let on_disk = match self.shell.overlay.get(folder) {
            Some(Entry { node: Node::Copy { of, .. }, .. }) => Some(of),
            Some(Entry { is_sure: true, .. }) => None,
            _ => Some(folder.to_owned()),
        };
        let changed = self.shell.overlay.below(folder).filter(|(file, _)| path::parent(file) == folder);
        let changed: std::collections::BTreeMap<_, _> =
            changed.map(|(file, _)| (path::name(file), self.kind_at(file))).collect();
        let added: Vec<_> = changed.iter().filter_map(|(name, kind)| Some((name.to_string(), (*kind)?))).collect();
        let listed = on_disk.into_iter().flat_map(|folder| self.world.list(&folder));
        listed.filter(move |(name, _)| !changed.contains_key(name.as_str())).chain(added)
    }

    /// A file's content. Nothing is read until [`Analysis::text`] is asked for it.
    pub fn read(&self, operand: &Value) -> Stream {
        self.read_target(self.file(operand))
    }

    pub fn read_text(&self, operand: &Value) -> Value {
        self.text(&self.read(operand))
    }

    pub fn read_target(&self, target: Target) -> Stream {
        match self.device(&target.path) {
            Some(Port::Source(stream)) => return Stream::clone(&stream),
            Some(Port::Nowhere) if target.path == "/dev/null" => return Stream::default(),
            Some(Port::Network) => return Stream::unknown_from(vec![Source::Network]),
            Some(_) => return Stream::unknown(),
            None if path::within(&target.path, "/proc") && path::name(&target.path) == "environ" => {
                return self.environment_listing(false, &[]);
            }
            None => {}
        }
        let on_disk = |file: &str| Stream { chunks: vec![Chunk::Disk(file.into())], ..Stream::default() };
        let mut stream = match self.shell.overlay.get(&target.path).filter(|_| !target.remote) {
            _ if target.remote
                && let Some(chunks) = self.sent_files.get(path::name(&target.path)) =>
            {
                Stream { chunks: chunks.clone(), ..Stream::default() }
            }
            _ if target.remote || !target.is_known() => Stream::unknown(),
            Some(Entry { node: Node::File(content), is_sure: true }) => return Stream::clone(&content),
            Some(Entry { node: Node::File(content), .. }) => Stream { inexact: true, ..Stream::clone(&content) },
            Some(Entry { node: Node::Copy { of, .. }, is_sure }) => {
                let original = Stream { sources: vec![Source::file(Target::local(of.clone()))], ..on_disk(&of) };
                if is_sure { return original } else { original }
            }
            Some(Entry { is_sure: true, .. }) => Stream::unknown(),
            _ => on_disk(&target.path),
        };
        stream.sources.push(Source::file(target));
        stream
    }
}
