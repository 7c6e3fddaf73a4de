//! The member packages of a monorepo.

use super::manifest::Manifest;
use crate::analysis::Analysis;
use crate::value::{HOLE, Value};
use crate::{path, pattern, yaml};

/// The top of the monorepo that the working directory is in, and the patterns for its members.
pub fn root(analysis: &Analysis) -> Option<(String, Vec<String>)> {
    path::ancestors(analysis.folder()).find_map(|folder| {
        let patterns = match super::load(analysis, &path::join(folder, "pnpm-workspace.yaml")) {
            Some(file) => yaml::parse(&file.text).get("packages").items().map(|it| it.text.to_string()).collect(),
            None => Some(Manifest::package(analysis, folder)?.workspaces).filter(|patterns| !patterns.is_empty())?,
        };
        Some((folder.into(), patterns))
    })
}

/// The members that `filters` pick by name or folder, or all without any. One that starts with `!` leaves out.
pub fn members(analysis: &Analysis, filters: &[&str]) -> Vec<Manifest> {
    let Some((root, patterns)) = root(analysis) else { return Vec::new() };
    let folders_of = |pattern: &str| {
        let depths = [pattern.replace("**", "*"), pattern.replace("**", "*/*")];
        let patterns = depths.into_iter().take(if pattern.contains("**") { 2 } else { 1 });
        let found = patterns.flat_map(|pattern| analysis.glob(&Value::from(path::join(&root, &pattern))));
        found.map(|folder| folder.sketch().to_owned()).collect::<Vec<_>>()
    };
    let excluded: Vec<_> = patterns.iter().filter_map(|it| it.strip_prefix('!')).flat_map(folders_of).collect();
    let folders = patterns.iter().filter(|pattern| !pattern.starts_with('!')).flat_map(|pattern| folders_of(pattern));
    let folders = folders.filter(|folder| !excluded.contains(folder) && path::name(folder) != "node_modules");
    let (dropped, picked): (Vec<&str>, Vec<&str>) = filters.iter().partition(|filter| filter.starts_with('!'));
    let is_picked = |member: &Manifest| {
        (picked.is_empty() || picked.iter().any(|filter| selects(analysis, filter, member)))
            && !dropped.iter().any(|filter| selects(analysis, &filter[1..], member))
    };
    folders.filter_map(|folder| Manifest::package(analysis, &folder)).filter(is_picked).collect()
}

fn selects(analysis: &Analysis, filter: &str, member: &Manifest) -> bool {
    // Which packages changed, or depend on another, is not worked out: any may.
    if filter.contains([HOLE, '[']) || filter.contains("...") {
        return true;
    }
    let folder = path::join(analysis.folder(), filter.trim_matches(['{', '}']));
    pattern::matches(filter, &member.name)
        || filter == path::name(&member.name)
        || path::ancestors(&member.folder).any(|above| pattern::matches(&folder, above))
}
