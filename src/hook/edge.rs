//! The hook as a process. Devin lets a call through when its hook fails, so every failure here is a block.

use std::io::{self, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process;
use std::time::Duration;

use crate::host::{MAX_PAYLOAD_BYTES, Reply};
use crate::judge::Block;
use crate::platform::process::Deadline;
use crate::rules::guard;
use crate::world::World;

const DEADLINE: Duration = Duration::from_secs(5);
/// Spelled out, because a signal handler cannot build text.
const LATE_REPLY: &str = concat!(
    r#"{"decision":"block","reason":"Catchnet blocked this call. It would go unchecked, because the guard failed: "#,
    r"there was no answer within 5 seconds (standard input left open, or a slow file system).\nRule: guard.failure\n",
    r#"Instead: Try again. If it repeats, ask the user to run `catchnet doctor`."}"#,
    "\n"
);

pub fn main() -> ! {
    let reply = Deadline::start(DEADLINE, LATE_REPLY).and_then(|deadline| {
        let reply = guarded(read_and_answer).unwrap_or_else(|block| Ok((*block).into()));
        deadline.meet();
        reply
    });
    let text = reply.unwrap_or_else(|error| failure(&error.to_string())).to_json();
    // The line's end flushes it. Status 2 blocks as well.
    process::exit(if text.is_empty() || io::stdout().write_all(text.as_bytes()).is_ok() { 0 } else { 2 })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_late_reply_is_worded_as_any_failure_is() {
        let cause = "there was no answer within 5 seconds (standard input left open, or a slow file system)";
        assert_eq!(LATE_REPLY, failure(cause).to_json());
    }

    #[test]
    fn a_panic_is_a_block() {
        assert_eq!(guarded::<()>(|| panic!("on purpose")).unwrap_err().rule, guard::FAILURE.id);
    }
}
