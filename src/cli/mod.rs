//! Arguments and printing. Each subcommand is an `Args` struct in a file of its own.

mod allow;
mod case;
mod completions;
pub mod doctor;
mod explain;
pub mod install;
mod logs;
mod peek;
mod rescued;
mod restore;
mod rules;
pub mod safe_exec;
mod status;
mod trust;

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::text::{escaped, steers_terminal};
use crate::world::World;
use crate::{path, platform};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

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
    Status(status::Args),
    Explain(explain::Args),
    Logs(logs::Args),
    Rescued(rescued::Args),
    Restore(restore::Args),
    Allow(allow::Args),
    Trust(trust::Args),
    Peek(peek::Args),
    Rules(rules::Args),
    Case(case::Args),
    Completions(completions::Args),
    /// Judge the tool call on standard input; this is what Devin CLI runs
    Hook {
        /// Read Devin CLI's payload (the default, and the only host so far)
        #[arg(long)]
        devin: bool,
    },
}

pub fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        // An error may quote a path or a file, and may come from any library.
        error.to_string().lines().for_each(|line| anstream::eprintln!("{}", escaped(line)));
        ExitCode::FAILURE
    })
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        let world = World::real();
        match self {
            Self::Install(args) => args.run(&world?),
            Self::Uninstall(args) => args.run(&world?),
            Self::Doctor(args) => args.run(&world?),
            Self::Status(args) => args.run(&world?),
            Self::Explain(args) => args.run(&world?),
            Self::Logs(args) => args.run(&world?),
            Self::Rescued(args) => args.run(&world?),
            Self::Restore(args) => args.run(&world?),
            Self::Allow(args) => args.run(&world?),
            Self::Trust(args) => args.run(&world?),
            Self::Peek(args) => args.run(&world?),
            Self::Rules(args) => args.run(&world?),
            Self::Case(args) => args.run(&world?),
            Self::Completions(args) => args.run(),
            // The hook answers its own failures with a block. Status 1 would let the call through.
            Self::Hook { .. } => crate::hook::main(),
        }
    }
}

/// A path from the command line, as the analysis spells it. Links are not followed.
fn absolute(world: &World, argument: &Path) -> String {
    path::anchor(&world.start, &platform::from_native(argument))
}

fn shown(path: impl AsRef<Path>) -> String {
    escaped(&path.as_ref().to_string_lossy())
}

fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// Prints a command's output and gives its status, which a reader that has left does not change.
fn finish(text: &str, succeeded: bool) -> Result<ExitCode> {
    match write!(anstream::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
    }
}

fn print(text: &str) -> Result<ExitCode> {
    finish(text, true)
}

/// A value as indented JSON, with a final newline.
fn json(value: &impl serde::Serialize) -> Result<String> {
    Ok(escape_controls(&serde_json::to_string_pretty(value)?) + "\n")
}

/// JSON text in which even the characters that JSON permits raw cannot steer a terminal.
fn escape_controls(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            _ if character != '\n' && steers_terminal(character) => {
                safe += &format!("\\u{:04x}", u32::from(character));
            }
            _ => safe.push(character),
        }
    }
    safe
}
