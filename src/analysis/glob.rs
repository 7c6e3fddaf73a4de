//! Expanding wildcards against the files.

use std::rc::Rc;

use super::Analysis;
use crate::selection::{Filter, Selection};
use crate::value::{HOLE, Value};
use crate::world::Kind;
use crate::{path, pattern};

/// Past either of these, the matches are described rather than listed.
const MAX_VISITED: usize = 5_000;
const MAX_MATCHES: usize = 500;

impl Analysis<'_> {
    /// The paths that `pattern` matches, for a program that expands wildcards itself.
    pub fn glob(&self, pattern: &Value) -> Vec<Value> {
        if !pattern::has_wildcard(pattern.sketch()) {
            return vec![pattern.clone()];
        }
        self.expand_glob(pattern, pattern.sketch())
    }

    /// The paths that `wild` matches, or else `word`, which is the same text unescaped.
    pub(crate) fn expand_glob(&self, word: &Value, wild: &str) -> Vec<Value> {
        // Zsh's qualifiers, as in `*(N.)`, only narrow the matches.
        let qualified = wild
            .rsplit_once('(')
            .filter(|(_, rest)| self.shell.settings.is_zsh && !rest.contains('|') && rest.ends_with(')'));
        let wild = qualified.map_or(wild, |(plain, _)| plain);
        let components: Vec<_> = wild.split('/').collect();
        let fixed = components.iter().take_while(|component| !pattern::has_wildcard(component)).count();
        let prefix: String = components[..fixed].iter().map(|component| pattern::unescape(component) + "/").collect();
        let root = self.file(&format!("{prefix}.").replace(&format!("{HOLE}/."), "\0").into());
        let wants_folders = wild.ends_with('/');
        let rest: Vec<_> = components[fixed..].iter().copied().filter(|component| !component.is_empty()).collect();
        let mut selection = self.describe(&root.path, &rest, wants_folders);
        let is_known = root.is_known() && !wild.contains(HOLE) && !pattern::is_cut_short(wild);
        let is_listable = !root.remote && is_known && self.has_fuel() && rest.len() < 64;
        let matches = is_listable.then(|| self.matches(&root.path, &rest, wants_folders)).flatten();
        selection.matched = matches.as_ref().map(Vec::len);
        let selection = Rc::new(selection);
        let picked = |text: String| word.derive(text).picked_from(selection.clone());
        match matches {
            None => vec![picked(format!("{prefix}{HOLE}")).loosened()],
            Some(none)
                if none.is_empty() && self.shell.settings.drops_empty_globs && !self.shell.overlay.is_partial =>
            {
                Vec::new()
            }
            Some(none) if none.is_empty() => vec![picked(word.sketch().into())],
            Some(all) => all
                .iter()
                .map(|found| picked(format!("{prefix}{found}{}", if wants_folders { "/" } else { "" })))
                .collect(),
        }
    }

    fn describe(&self, root: &str, components: &[&str], wants_folders: bool) -> Selection {
        let (last, above) = components.split_last().unwrap_or((&"*", &[]));
        let mut filters = vec![Filter::Name((*last).into())];
        if !last.starts_with('.') && !self.shell.settings.globs_dot_files {
            filters.push(Filter::Name(".*".into()).negated());
        }
        if above.iter().any(|component| !matches!(*component, "*" | "**")) {
            filters.push(Filter::Path(format!(
                "{}/{}",
                pattern::escape(root.trim_end_matches('/')),
                components.join("/")
            )));
        }
        filters.extend(wants_folders.then_some(Filter::Kind(Kind::Folder)));
        let is_deep = components.contains(&"**") && self.shell.settings.globs_deeply;
        let depths = if is_deep { 1..=usize::MAX } else { components.len()..=components.len() };
        Selection { filter: Filter::And(filters), depths, ..Selection::tree(root.into()) }
    }

    /// The matches below `root`, relative to it and sorted; `None` if there are too many, or they cost too much to tell.
    fn matches(&self, root: &str, components: &[&str], wants_folders: bool) -> Option<Vec<String>> {
        let (mut found, mut waiting, mut visited) = (Vec::new(), vec![(String::new(), components)], 0);
        let resolve = |relative: &str| self.file(&format!("{root}/{relative}").into()).path;
        while let Some((relative, components)) = waiting.pop() {
            let Some((&component, rest)) = components.split_first() else {
                if !relative.is_empty() && (!wants_folders || self.kind_at(&resolve(&relative)) == Some(Kind::Folder)) {
                    found.push(relative);
                }
                continue;
            };
            let inside = |name: &str| if relative.is_empty() { name.to_owned() } else { format!("{relative}/{name}") };
            let folder = if relative.is_empty() { root.into() } else { resolve(&relative) };
            if !pattern::has_wildcard(component) {
                let name = pattern::unescape(component);
                waiting.extend(self.kind_at(&path::join(&folder, &name)).map(|_| (inside(&name), rest)));
                continue;
            }
            let is_deep = component == "**" && self.shell.settings.globs_deeply;
            if is_deep {
                waiting.push((relative.clone(), if rest.is_empty() { &["*"] } else { rest }));
            }
            let shows_hidden =
                component.starts_with('.') || component.starts_with("\\.") || self.shell.settings.globs_dot_files;
            for (name, kind) in self.entries(&folder) {
                self.spend(2);
                visited += 1;
                if visited > MAX_VISITED {
                    return None;
                } else if name.starts_with('.') && !shows_hidden || !rest.is_empty() && kind == Kind::File {
                    continue;
                } else if is_deep {
                    waiting.extend((kind == Kind::Folder).then(|| (inside(&name), components)));
                } else if pattern::try_match(component, &name)? {
                    waiting.push((inside(&name), rest));
                }
            }
        }
        found.sort_unstable();
        (found.len() <= MAX_MATCHES).then_some(found)
    }
}
