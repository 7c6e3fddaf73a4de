//! The shells whose latest command fetched text, as an empty file each.
//!
//! Errors are ignored: the output in hand has to be fenced even when nothing can be stored.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::world::World;

const FOLDER: &str = "fenced-shells-v1";
const LIFE: Duration = Duration::from_hours(7 * 24);

fn file(world: &World, session: &str, shell: &str) -> PathBuf {
    super::shell_file(world, FOLDER, session, shell)
}

/// Also forgets the shells that are too old to be running.
pub fn add(world: &World, session: &str, shell: &str) {
    super::remove_older(&super::path(world, FOLDER), LIFE);
    let _ = super::replace(&file(world, session, shell), b"");
}

pub fn remove(world: &World, session: &str, shell: &str) {
    let _ = fs::remove_file(file(world, session, shell));
}

pub fn contains(world: &World, session: &str, shell: &str) -> bool {
    file(world, session, shell).exists()
}
