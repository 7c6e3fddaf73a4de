//! What is remembered of each lasting shell, in a private file that one call holds at a time.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::world::World;

const FOLDER: &str = "shells-v1";
const LIFE: Duration = Duration::from_hours(24);

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Shell {
    /// The line that has had no Enter yet, as it was sent.
    pub pieces: Vec<String>,
    /// The working directory, unless it is where the agent started.
    pub folder: Option<String>,
    /// What `pushd` has put aside.
    pub folder_stack: Vec<String>,
    pub variables: BTreeMap<String, Variable>,
    pub flavor: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Variable {
    pub value: String,
    pub is_exported: bool,
}

/// A shell's file. Other calls for the same shell wait until this is dropped.
pub struct Held(File);

impl Held {
    /// A file that is new, damaged or too old gives a shell of which nothing is known.
    #[inline(never)]
    pub fn open(world: &World, session: &str, shell: &str) -> io::Result<(Self, Shell)> {
        let path = super::shell_file(world, FOLDER, session, shell);
        // Every other shell's file is looked at only when a shell is first seen.
        if !fs::metadata(&path).is_ok_and(|metadata| !super::is_older(&metadata, LIFE)) {
            super::remove_older(&super::path(world, FOLDER), LIFE);
        }
        let mut file = super::open_to_lock(&path)?;
        file.lock()?;
        let mut content = Vec::new();
        file.read_to_end(&mut content)?;
        Ok((Self(file), serde_json::from_slice(&content).unwrap_or_default()))
    }

    /// Writes in place, since a renamed file would not be the one that other calls wait for.
    pub fn save(mut self, shell: &Shell) -> io::Result<()> {
        let content = serde_json::to_vec(shell)?;
        self.0.rewind()?;
        self.0.write_all(&content)?;
        self.0.set_len(content.len() as u64)
    }
}

#[inline(never)]
pub fn forget(world: &World, session: &str, shell: &str) {
    let _ = fs::remove_file(super::shell_file(world, FOLDER, session, shell));
}
