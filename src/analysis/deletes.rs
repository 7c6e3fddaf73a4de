//! Deleting files, and with them what the call moved there.

use std::rc::Rc;

use super::Analysis;
use super::overlay::{Entry, Node};
use crate::effect::{Effect, Means, Target};
use crate::path;
use crate::selection::Selection;
use crate::value::{HOLE, Value};
use crate::world::Kind;

impl Analysis<'_> {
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
}
