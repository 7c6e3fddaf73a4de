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
pub mod judge;
pub mod languages;
pub mod path;
pub mod pattern;
pub mod places;
pub mod platform;
pub mod policy;
pub mod programs;
pub mod redact;
pub mod repository;
pub mod rescue;
pub mod rules;
pub mod selection;
pub mod shell;
pub mod store;
pub mod text;
pub mod value;
pub mod world;
pub mod yaml;
