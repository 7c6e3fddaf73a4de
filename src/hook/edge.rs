//! The hook as a process. Devin lets a call through when its hook fails, so every failure here is a block.

use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;
use std::{process, thread};

use crate::host::{MAX_PAYLOAD_BYTES, Reply};
use crate::judge::Block;
use crate::rules::guard;
use crate::world::World;

const DEADLINE: Duration = Duration::from_secs(5);

pub fn main() -> ! {
    let watchdog = thread::Builder::new().stack_size(64 << 10).spawn(|| {
        thread::sleep(DEADLINE);
        finish(&failure("there was no answer within 5 seconds (standard input left open, or a slow file system)"));
    });
    let answer = || watchdog.and_then(|_| read_and_answer()).unwrap_or_else(|error| failure(&error.to_string()));
    finish(&guarded(answer).unwrap_or_else(|block| (*block).into()))
}

fn read_and_answer() -> io::Result<Reply> {
    let mut payload = Vec::with_capacity(4096);
    io::stdin().take(MAX_PAYLOAD_BYTES as u64 + 1).read_to_end(&mut payload)?;
    Ok(super::answer(&payload, &World::real()?))
}

fn failure(cause: &str) -> Reply {
    Block::new(guard::FAILURE, cause).into()
}

/// Turns a panic into a block.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Box<Block>> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| Block::new(guard::FAILURE, "it met an internal error").into())
}

/// The lock is held until the exit, so that only one reply is ever written.
fn finish(reply: &Reply) -> ! {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(reply.to_json().as_bytes()).and_then(|()| stdout.flush());
    // Status 2 blocks as well.
    process::exit(if written.is_ok() { 0 } else { 2 })
}
