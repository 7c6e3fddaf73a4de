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
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::text::steers_terminal;
use crate::world::World;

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
    let command = Cli::parse().command;
    let result = World::real().map_err(Box::from).and_then(|world| match command {
        Command::Install(args) => args.run(&world),
        Command::Uninstall(args) => args.run(&world),
        Command::Doctor(args) => args.run(&world),
        Command::Status(args) => args.run(&world),
        Command::Explain(args) => args.run(&world),
        Command::Logs(args) => args.run(&world),
        Command::Rescued(args) => args.run(&world),
        Command::Restore(args) => args.run(&world),
        Command::Allow(args) => args.run(&world),
        Command::Trust(args) => args.run(&world),
        Command::Peek(args) => args.run(&world),
        Command::Rules(args) => args.run(&world),
        Command::Case(args) => args.run(&world),
        Command::Completions(args) => args.run(),
        Command::Hook { .. } => crate::hook::main(),
    });
    result.unwrap_or_else(|error| match error.downcast_ref::<io::Error>() {
        Some(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        _ => {
            anstream::eprintln!("{error}");
            ExitCode::FAILURE
        }
    })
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
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            _ if character != '\n' && steers_terminal(character) => {
                escaped += &format!("\\u{:04x}", u32::from(character));
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
