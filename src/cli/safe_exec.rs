//! The `safe-exec` binary: runs a command with its output inside a fence.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};

use clap::Parser;

use crate::fence::{self, CANNOT_RUN, Fence, Id, Job};
use crate::hook::{self, Request};
use crate::world::World;

const AFTER_HELP: &str = "\
Examples:
  safe-exec gh issue view 42 --comments
  safe-exec -c 'curl -s https://example.com/api | jq .items'
  safe-exec --max-bytes 20000 --mark curl -s https://example.com/

Exit status:
  The command's own, or 128+N if signal N ended it
  125  the command succeeded, but its output could not be written
  126  Catchnet's hook would block the command, or it cannot be executed
  127  the command was not found";

/// Run a command with its output between markers that the output cannot forge
#[derive(Default, Parser)]
#[command(name = "safe-exec", version, after_help = AFTER_HELP, arg_required_else_help = true)]
#[command(override_usage = "safe-exec [OPTIONS] [--] COMMAND [ARGS]...\n       safe-exec [OPTIONS] -c LINE")]
struct Args {
    /// Run a whole shell line, with its pipes and redirections
    #[arg(short = 'c', value_name = "LINE", allow_hyphen_values = true, conflicts_with = "command")]
    line: Option<OsString>,
    /// Show at most N bytes of each stream: its head and its tail
    #[arg(long, value_name = "N")]
    max_bytes: Option<u64>,
    /// Start every line with "untrusted| ", for hosts that show a slice of long output
    #[arg(long)]
    mark: bool,
    /// Escape only marker shapes and the id
    #[arg(long)]
    raw: bool,
    /// Put this UUID in the markers instead of a random one
    #[arg(long, value_name = "ID")]
    uuid: Option<Id>,
    /// The program and its arguments, which no shell reads
    #[arg(trailing_var_arg = true, required_unless_present = "line")]
    command: Vec<OsString>,
}

/// Gives the status to exit with.
pub fn main() -> i32 {
    let command: Vec<_> = env::args_os().skip(1).collect();
    // Most calls have no option, and starting clap would be a tenth of their time.
    let args = match command.first() {
        Some(first) if !first.as_encoded_bytes().starts_with(b"-") => Args { command, ..Args::default() },
        _ => Args::parse(),
    };
    args.run().unwrap_or_else(|error| {
        // With stderr closed, the status still tells.
        let _ = writeln!(io::stderr(), "safe-exec: {error}");
        CANNOT_RUN
    })
}

impl Args {
    fn run(self) -> super::Result<i32> {
        let Self { line, max_bytes, mark, raw, uuid, command } = self;
        let world =
            World::real().map_err(|error| format!("the command cannot be checked, so it was not run: {error}"))?;
        let argv: Vec<String> = command.iter().map(|word| word.to_string_lossy().into()).collect();
        let text = line.as_ref().map(|line| line.to_string_lossy());
        if let Some(reason) = hook::refusal(&world, text.as_deref().map_or(Request::Argv(&argv), Request::Line)) {
            return Err(reason.into());
        }
        let mut words = command.into_iter();
        let job = line.map_or_else(|| Job::Program(words.next().unwrap_or_default(), words.collect()), Job::Line);
        Ok(fence::run(&Fence { id: uuid.unwrap_or_else(Id::random), raw, mark, max_bytes }, &job)?)
    }
}
