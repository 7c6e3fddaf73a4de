//! Catchnet works out what a coding agent's tool call would do, and judges that once.
//! `ARCHITECTURE.md` has the map.

pub mod analysis;
pub mod cli;
pub mod dotenv;
pub mod effect;
pub mod fence;
pub mod hook;
pub mod host;
pub mod install;
pub mod jsonc;
mod judge;
mod languages;
pub mod path;
mod pattern;
pub mod places;
pub mod platform;
pub mod policy;
mod programs;
pub mod redact;
mod repository;
mod rescue;
pub mod rules;
mod selection;
pub mod shell;
pub mod store;
pub mod text;
pub mod value;
pub mod world;
mod yaml;
