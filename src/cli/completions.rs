//! `catchnet completions`: a shell's completion script.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  catchnet completions bash > ~/.local/share/bash-completion/completions/catchnet
  catchnet completions zsh > ~/.zfunc/_catchnet
  catchnet completions fish > ~/.config/fish/completions/catchnet.fish")]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> super::Result<ExitCode> {
        // The generator panics on a failed write, which a closed pipe would be.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "catchnet", &mut script);
        super::print(str::from_utf8(&script)?)
    }
}
