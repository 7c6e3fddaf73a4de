//! Arguments and printing. Each subcommand is an `Args` struct in a file of its own.

pub mod doctor;
mod explain;
pub mod install;
pub mod safe_exec;

use std::error::Error;
use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::world::World;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A safety net for coding agents: stops tool calls that would destroy work or reveal a secret
#[derive(Parser)]
#[command(name = "catchnet", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Args),
    Uninstall(install::UninstallArgs),
    Doctor(doctor::Args),
    Explain(explain::Args),
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let result = World::real().map_err(Box::from).and_then(|world| match command {
        Command::Install(args) => args.run(&world),
        Command::Uninstall(args) => args.run(&world),
        Command::Doctor(args) => args.run(&world),
        Command::Explain(args) => args.run(&world),
    });
    result.unwrap_or_else(|error| match error.downcast_ref::<io::Error>() {
        Some(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        _ => {
            anstream::eprintln!("{error}");
            ExitCode::FAILURE
        }
    })
}
