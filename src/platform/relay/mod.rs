//! Stands between a child process and this one's standard streams, so that the child writes only to pipes.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io::{self, PipeReader};
use std::process::{Child, Command, Stdio};

pub use system::Relay;

/// The most that one read takes.
const CHUNK_BYTES: usize = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    pub const BOTH: [Self; 2] = [Self::Stdout, Self::Stderr];
}

#[derive(Clone, Copy)]
pub enum Ending {
    Status(i32),
    Signal(i32),
}

pub enum Event<'a> {
    Output(Stream, &'a [u8]),
    Ended(Ending),
    /// This process got the signal, and the child was told too.
    ToldToEnd(i32),
    /// Nothing happened within the time given.
    Quiet,
    Other,
}

/// Starts a child on new pipes. Merged streams share the first, which keeps their order.
fn spawn_piped(command: &mut Command, merged: bool) -> io::Result<(Child, [Option<PipeReader>; 2])> {
    let (out, out_writer) = io::pipe()?;
    let (err, err_writer) = match merged {
        true => (None, out_writer.try_clone()?),
        false => io::pipe().map(|(reader, writer)| (Some(reader), writer))?,
    };
    let child = command.stdout(out_writer).stderr(err_writer).spawn();
    // The command keeps its ends of the pipes open until they are replaced.
    command.stdout(Stdio::inherit()).stderr(Stdio::inherit());
    Ok((child?, [Some(out), err]))
}
