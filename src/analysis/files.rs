//! Finding, reading, writing, moving and deleting files.

use std::rc::Rc;

use super::Analysis;
use super::overlay::{Entry, Node};
use super::streams::Port;
use crate::effect::{Effect, Means, Sink, Target, WriteMode};
use crate::selection::Selection;
use crate::value::{Chunk, HOLE, Source, Stream, Value};
use crate::world::{Kind, follow_links};
use crate::{path, rules};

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

    /// Notes that a file is copied to `HOST:PATH`, so that a later command there can be seen to run it.
    pub fn send_file(&mut self, source: &Value, destination: &Value) {
        let (file, chunks) = (self.file(source), self.read(source).chunks);
        let renamed = destination.sketch().rsplit(['/', ':']).next().filter(|name| name.contains('.'));
        if self.kind(&file) == Some(Kind::File) {
            self.sent_files
                .insert(renamed.filter(|name| *name != ".").unwrap_or(path::name(&file.named)).into(), chunks);
        }
    }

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

    fn emit_write(&mut self, target: &Target, mode: WriteMode) {
        // What the call has already moved away or replaced is not lost a second time.
        let earlier = self.shell.overlay.get(&target.path).filter(|entry| entry.is_sure).map(|entry| entry.node);
        let own = Source::file(target.clone());
        let is_spent = earlier.is_some_and(|node| match node {
            Node::File(content) => !content.sources.iter().any(|source| is_same_file(source, &own)),
            _ => true,
        });
        let mode = if is_spent && mode == WriteMode::Replace { WriteMode::Create } else { mode };
        self.emit(Effect::Write { target: target.clone(), mode, rule: None });
    }

    fn change_file(&mut self, target: &Target, node: Node) {
        if target.is_known() && !target.remote {
            self.shell.overlay.set(&target.path, node);
        }
    }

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
        let (content, own) = (content.into(), Source::file(self.file(operand)));
        let is_rewrite = mode == WriteMode::Replace && content.sources.iter().any(|source| is_same_file(source, &own));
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

    pub fn delete(&mut self, operand: &Value, recursive: bool, means: Means) {
        match operand.sketch() {
            "" if operand.unset_variable().is_none() => {}
            "" => self.delete_target(Target::local(HOLE.into()), recursive, means),
            _ => self.delete_target(self.entry(operand), recursive, means),
        }
    }

    pub fn delete_target(&mut self, target: Target, recursive: bool, means: Means) {
        let means = self.means.unwrap_or(means);
        let reached = target.members().map_or(target.path.as_str(), |members| &members.root);
        let overlay = &self.shell.overlay;
        let is_emptied = target.members().is_some_and(|members| members.filter.is_broad());
        let takes_folders = recursive || is_emptied && target.members().is_some_and(|it| *it.depths.end() > 1);
        let inside = overlay.below(reached).filter(|_| recursive || is_emptied).map(|(_, entry)| entry.clone());
        let origin = |entry: Entry| match entry.node {
            Node::Copy { of, is_moved: true, pick } => Some(Target { pick, ..Target::local(of) }),
            _ => None,
        };
        // The members of a folder that was moved are those of the folder that it was.
        let own = overlay.get(reached).and_then(origin).map(|old| match target.members() {
            Some(members) => Target {
                pick: Some(Rc::new(Selection { root: old.path.clone(), ..members.clone() })),
                ..Target::local(format!("{}/{HOLE}", old.path))
            },
            None => old,
        });
        let inside = inside.filter_map(origin).map(|origin| (origin, takes_folders));
        let origins: Vec<_> = own.map(|own| (own, recursive)).into_iter().chain(inside).collect();
        // A folder that the call made holds nothing from before, unless an unknown program has had a hand in it.
        // One from `mktemp` is there to be thrown away, wherever it lies.
        let is_scratch = path::known_part(reached).is_some_and(|known| known.contains('~'));
        let is_made = |file: &str| overlay.get(file).is_some_and(|entry| entry.node != Node::Gone);
        let in_new_work_tree = || path::ancestors(reached).take(32).any(|top| is_made(&format!("{top}/.git")));
        let is_new = (is_scratch && overlay.get(reached).is_some() || is_made(&target.path) || in_new_work_tree())
            && (is_scratch || origins.is_empty() && (!recursive || overlay.history.unseen_before.is_none()))
            && !target.remote
            && !reached.contains(HOLE)
            && self.world.kind(reached).is_none();
        for (origin, recursive) in origins.into_iter().filter(|_| !target.remote) {
            self.emit(Effect::Delete { target: origin, recursive, means });
        }
        if recursive || self.kind(&target) != Some(Kind::Folder) {
            self.change_file(&target, Node::Gone);
        }
        if !is_new {
            self.emit(Effect::Delete { target, recursive, means });
        }
    }

    /// Copies or moves `from` to exactly `to`. A folder is merged into one that is there.
    pub fn transfer(&mut self, from: &Target, to: &Target, is_move: bool) {
        if is_move && to.path == "/dev/null" {
            return self.delete_target(from.clone(), true, Means::Remove);
        } else if let Some(port) = self.device(&to.path) {
            return self.send(&port, self.read_target(from.clone()));
        }
        let entry = self.shell.overlay.get(&from.path).filter(|entry| entry.is_sure || entry.node != Node::Gone);
        let node = match entry.map(|entry| entry.node) {
            _ if from.remote || !from.is_known() || self.device(&from.path).is_some() => {
                Node::File(self.read_target(from.clone()).into())
            }
            Some(Node::Copy { of, is_moved, pick }) => Node::Copy { of, is_moved: is_moved && is_move, pick },
            Some(Node::Gone) => Node::File(Stream::unknown().into()),
            Some(node) => node,
            None => Node::Copy { of: from.path.clone(), is_moved: is_move, pick: from.pick.clone() },
        };
        let sources = match &node {
            Node::File(content) => content.sources.clone(),
            Node::Copy { of, .. } if *of != from.path => vec![Source::file(Target::local(of.clone()))],
            _ => vec![Source::file(from.clone())],
        };
        let own = Source::file(to.clone());
        let is_merge = self.kind(to) == Some(Kind::Folder);
        let mode = match sources.iter().any(|source| is_same_file(source, &own)) {
            _ if is_merge => WriteMode::Edit,
            true => WriteMode::Rewrite,
            false => WriteMode::Replace,
        };
        if is_move {
            self.note_move(from, to);
        }
        self.emit_write(to, mode);
        // A folder that is moved keeps its secrets to itself, as one that is renamed does.
        if !(is_move && self.kind(from) == Some(Kind::Folder)) || self.places.secret(&from.path, from.remote).is_some()
        {
            self.reveal(&sources, &Sink::File(to.clone()));
        }
        if is_merge {
            return self.merge_folder(from, to, is_move);
        }
        let inside: Vec<_> =
            self.shell.overlay.below(&from.path).map(|(file, entry)| (file.clone(), entry.clone())).collect();
        if is_move {
            self.change_file(from, Node::Gone);
        }
        self.change_file(to, node);
        for (file, entry) in inside.into_iter().filter(|_| to.is_known() && !to.remote) {
            self.spend(10);
            self.shell.overlay.put(&format!("{}{}", to.path, &file[from.path.len()..]), entry);
        }
    }

    /// Reports a move. What goes into a folder under names that are not known is still lost with that folder.
    pub fn note_move(&mut self, from: &Target, to: &Target) {
        if !from.remote
            && !to.remote
            && !to.is_known()
            && !path::parent(&to.path).contains(HOLE)
            && to.path.starts_with('/')
        {
            let moved = Node::Copy { of: from.path.clone(), is_moved: true, pick: from.pick.clone() };
            self.shell.overlay.set(&format!("{}{}", to.path, self.findings.len()), moved);
        }
        self.emit(Effect::Move { from: from.clone(), to: to.clone() });
    }

    /// Only the entries that both folders have can lose anything.
    fn merge_folder(&mut self, from: &Target, to: &Target, is_move: bool) {
        self.shell.overlay.is_partial = true;
        if from.remote || from.path == to.path || path::within(&to.path, &from.path) {
            return;
        }
        let names: Vec<_> = self.entries(&from.path).take(1000).map(|(name, _)| name).collect();
        for name in names {
            let [from, to] = [from, to].map(|folder| Target::local(path::join(&folder.path, &name)));
            if self.has_fuel() && !crate::places::is_regenerable_name(&name) && self.kind(&to).is_some() {
                self.nested(|this| this.transfer(&from, &to, is_move));
            }
        }
    }

    /// Overwrites a disk, if that is what the operand is.
    pub fn erase_disk(&mut self, operand: &Value, rule: &'static rules::Rule) {
        let target = self.file(operand);
        if crate::places::is_disk(&target.path) || crate::places::is_disk(&target.named) {
            self.breach(rule, &target.named);
        }
    }
}

fn is_same_file(source: &Source, file: &Source) -> bool {
    matches!((source, file), (Source::File(one) | Source::Matches(one, _), Source::File(other)) if one.path == other.path)
}
