//! Copying and moving files.

use super::Analysis;
use super::overlay::Node;
use crate::effect::{Effect, Means, Sink, Target, WriteMode};
use crate::path;
use crate::value::{HOLE, Source, Stream, Value};
use crate::world::Kind;

impl Analysis<'_> {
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

        let is_merge = self.kind(to) == Some(Kind::Folder);
        let mode = match sources.iter().any(|source| source.is_from(to)) {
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

    /// Notes that a file is copied to `HOST:PATH`, so that a later command there can be seen to run it.
    pub fn send_file(&mut self, source: &Value, destination: &Value) {
        let (file, chunks) = (self.file(source), self.read(source).chunks);
        let renamed = destination.sketch().rsplit(['/', ':']).next().filter(|name| name.contains('.'));
        if self.kind(&file) == Some(Kind::File) {
            self.sent_files
                .insert(renamed.filter(|name| *name != ".").unwrap_or(path::name(&file.named)).into(), chunks);
        }
    }
}
