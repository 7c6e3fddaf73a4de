//! Registering the hook in Devin CLI's config, removing it, and checking that it works.

pub mod binaries;
mod config;
pub mod doctor;
mod entry;
mod file;
pub mod probe;
mod splice;

use std::{fmt, io};

pub use config::{Config, Survey};
pub use entry::{OurCommand, Role};
pub use file::{ConfigFile, MAX_CONFIG_BYTES, config_path};

use crate::world::World;
use crate::{jsonc, text};

pub const HOST: &str = "Devin CLI";

/// Whether the config holds an entry of ours for each role. [`doctor`] proves that they work.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Status {
    pub configured: bool,
    pub fencing: bool,
}

impl From<&Survey> for Status {
    fn from(survey: &Survey) -> Self {
        Self { configured: survey.has(Role::Guard), fencing: survey.has(Role::Fence) }
    }
}

/// Reads the config and runs nothing.
pub fn status(world: &World) -> Result<Status, Error> {
    Ok(Status::from(&ConfigFile::find(world)?.config.survey()?))
}

/// Why a config was left as it is.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    pub path: String,
    pub problem: Problem,
}

#[derive(Debug)]
pub enum Problem {
    Syntax(jsonc::Error),
    NotAnObject,
    HooksNotAnObject,
    NotAnArray(Role),
    Read(io::Error),
    Write(io::Error),
    Changed,
}

impl Problem {
    fn at(self, path: &str) -> Error {
        Error { path: path.into(), problem: self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let config = format!("{HOST} config {}", self.path);
        let message = match &self.problem {
            Problem::Syntax(reason) => format!("Failed to parse {config}: {reason}"),
            Problem::NotAnObject => format!("{config} must be a JSON object"),
            Problem::HooksNotAnObject => format!("{config} \"hooks\" must be an object"),
            Problem::NotAnArray(role) => format!("{config} \"hooks.{}\" must be an array", role.event()),
            Problem::Read(reason) => format!("Failed to read {config}: {reason}"),
            Problem::Write(reason) => format!("Failed to write {config}: {reason}. The file is unchanged."),
            Problem::Changed => format!("{config} was changed by another program, so nothing was written. Try again."),
        };
        out.write_str(&text::escaped(&message))
    }
}
