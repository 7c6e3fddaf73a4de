//! The files as the call has left them so far, laid over the real ones.

use std::ops::Bound;
use std::rc::Rc;

use imbl::OrdMap;

use crate::effect::History;
use crate::path;
use crate::selection::Selection;
use crate::shell::unite;
use crate::value::Stream;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Gone,
    File(Rc<Stream>),
    /// A new folder, with nothing in it but what the overlay holds.
    Folder,
    Link(String),
    /// The same as a path on disk, from which it was copied or moved.
    Copy {
        of: String,
        is_moved: bool,
        /// The glob that picked it.
        pick: Option<Rc<Selection>>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub node: Node,
    /// Every path through the call so far leaves it this way.
    pub is_sure: bool,
}

#[derive(Clone, Default)]
pub struct Overlay {
    entries: OrdMap<Rc<str>, Entry>,
    /// A program that is not modelled has run, so a missing file may be there by now.
    pub is_partial: bool,
    pub history: History,
}

impl Overlay {
    pub fn merge(&mut self, other: &Overlay) {
        self.is_partial |= other.is_partial;
        let (history, other_history) = (&mut self.history, &other.history);
        history.unseen_before = history.unseen_before.max(other_history.unseen_before);
        if !history.succeeded.ptr_eq(&other_history.succeeded) {
            history.succeeded = history.succeeded.clone().intersection(other_history.succeeded.clone());
        }
        unite(&mut self.entries, &other.entries, |first, second| {
            let is_sure = first.is_some_and(|it| it.is_sure) && second.is_some_and(|it| it.is_sure);
            match (first.map(|it| &it.node), second.map(|it| &it.node)) {
                (Some(Node::File(first)), Some(Node::File(second))) => {
                    let shared = first.chunks.iter().zip(&second.chunks).take_while(|(one, two)| one == two).count();
                    let mut both = Stream { inexact: true, ..Stream::clone(first) };
                    both.append(&Stream { chunks: second.chunks[shared..].to_vec(), ..Stream::clone(second) });
                    Entry { node: Node::File(both.into()), is_sure }
                }
                (Some(Node::Gone) | None, Some(node)) | (Some(node), _) => Entry { node: node.clone(), is_sure: false },
                (None, None) => Entry { node: Node::Gone, is_sure: false },
            }
        });
    }

    /// What the call has put at `file`, itself or through a folder above it.
    pub(super) fn get(&self, file: &str) -> Option<Entry> {
        if self.entries.is_empty() {
            return None;
        }
        let (above, entry) = path::ancestors(file).take(256).find_map(|above| self.entries.get_key_value(above))?;
        let node = match (&entry.node, &file[above.len()..]) {
            (node, "") => node.clone(),
            (Node::Copy { of, is_moved, .. }, rest) => {
                Node::Copy { of: format!("{of}{rest}"), is_moved: *is_moved, pick: None }
            }
            _ => Node::Gone,
        };
        Some(Entry { node, is_sure: entry.is_sure })
    }

    pub(super) fn below<'o>(&'o self, folder: &str) -> impl Iterator<Item = (&'o Rc<str>, &'o Entry)> + use<'o> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        let from = self.entries.range::<_, str>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        from.take_while(move |(file, _)| file.starts_with(&prefix))
    }

    pub(super) fn put(&mut self, file: &str, entry: Entry) {
        let inside: Vec<_> = self.below(file).map(|(file, _)| file.clone()).collect();
        inside.iter().for_each(|file| drop(self.entries.remove(file)));
        self.entries.insert(file.into(), entry);
    }

    pub(super) fn set(&mut self, file: &str, node: Node) {
        self.put(file, Entry { node, is_sure: true });
    }
}
