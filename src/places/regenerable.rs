//! What a tool makes again on demand, so that losing it loses nothing.

use super::is_regenerable_name;
use crate::path;
use crate::repository::Repositories;
use crate::text::listed;
use crate::world::World;

/// Folders that hold a build's output if git ignores them, and may be anything otherwise.
const OUTPUT: &str = "dist build target _build .gradle bower_components Pods DerivedData";
/// Files by which a cache or a virtual environment says what it is.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Whether a folder is regenerable as a whole. Nothing in it is listed. Without `git`, output is not.
pub fn is_regenerable_folder(folder: &str, world: &World, git: Option<&Repositories>) -> bool {
    let (parent, name) = (path::parent(folder), path::name(folder));
    let is_ignored = |git: &Repositories| {
        world.work_tree(folder).is_some_and(|top| top != folder)
            && git.ask(parent, &["check-ignore", "--", name]).is_some()
    };
    // `python -m venv .` marks a folder that holds the work as well.
    let is_marked = || {
        let has = |file: &str| world.kind(&format!("{folder}/{file}")).is_some();
        MARKERS.into_iter().any(has) && !has(".git") && !path::within(&world.start, folder)
    };
    is_regenerable_name(name) || is_marked() || listed(OUTPUT, name) && git.is_some_and(is_ignored)
}
