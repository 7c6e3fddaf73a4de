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
    super::path(world, FOLDER).join(super::digest(format!("{session}\0{shell}").as_bytes()))
}

/// Also forgets the shells that are too old to be running.
pub fn add(world: &World, session: &str, shell: &str) {
    for entry in fs::read_dir(super::path(world, FOLDER)).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|metadata| metadata.modified());
        if written.is_ok_and(|written| written.elapsed().is_ok_and(|age| age > LIFE)) {
            let _ = fs::remove_file(entry.path());
        }
    }
    let _ = super::replace(&file(world, session, shell), b"");
}

pub fn remove(world: &World, session: &str, shell: &str) {
    let _ = fs::remove_file(file(world, session, shell));
}

pub fn contains(world: &World, session: &str, shell: &str) -> bool {
    file(world, session, shell).exists()
}
