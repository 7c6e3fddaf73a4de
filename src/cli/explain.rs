//! `catchnet explain`: what a command would do, and the verdict.

use std::process::ExitCode;

use crate::world::World;

/// Show what a command would do and whether it is allowed, without running it
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _world: &World) -> super::Result<ExitCode> {
        Err("the analyzer is not built yet".into())
    }
}
