//! What a tool makes again on demand, so that losing it loses nothing.

use crate::path;
use crate::repository::Repositories;
use crate::text::listed;
use crate::world::World;

/// Folders and files that a tool makes again on demand, wherever they are.
const REGENERABLE: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv .next
    .nuxt .turbo .parcel-cache .svelte-kit .eslintcache .sass-cache .hypothesis .ipynb_checkpoints .angular
    .dart_tool .DS_Store Thumbs.db";
const REGENERABLE_EXTENSIONS: &str = "pyc pyo egg-info tsbuildinfo";
/// Folders that hold a build's output if git ignores them, and may be anything otherwise.
const OUTPUT: &str = "dist build target _build .gradle bower_components Pods DerivedData";
/// Files by which a cache or a virtual environment says what it is.
const MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Whether a file name, or every name that a pattern matches, is something that tools make again.
pub fn is_regenerable_name(name: &str) -> bool {
    listed(REGENERABLE, name) || listed(REGENERABLE_EXTENSIONS, path::extension(name)) || name == "*.py[co]"
}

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
