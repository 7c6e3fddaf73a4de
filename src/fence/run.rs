//! Runs a command with its output inside a fence.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::process::Command;
use std::time::{Duration, Instant};

use super::{Block, Fence, Stream};
use crate::platform::relay::{Ending, Event, Relay};
use crate::text::printable;

/// The status when the command was refused or cannot be executed.
pub const CANNOT_RUN: i32 = 126;
const NOT_FOUND: i32 = 127;
/// The status when the command succeeded but its output was lost.
const OUTPUT_LOST: i32 = 125;

/// How long text that could start a hazard waits for its rest.
const HOLD: Duration = Duration::from_millis(250);
/// How long processes that outlive the command may go on writing.
const LINGER: Duration = Duration::from_millis(500);
/// How long a command has to end once it was told to.
const SHUTDOWN: Duration = Duration::from_secs(3);
/// The most that two pipes can hold, and so all that can still be the command's own when time is up.
const MAX_BACKLOG_BYTES: usize = 2 << 20;

pub enum Job {
    /// A program and its arguments, which no shell reads.
    Program(OsString, Vec<OsString>),
    Line(OsString),
}

/// Gives the status to exit with.
pub fn run(fence: &Fence, job: &Job) -> io::Result<i32> {
    // From here on a signal cannot end this process with the fence open.
    let relay = Relay::new()?;
    let mut session = Session { relay, blocks: [None, None], text: fence.preamble().into_bytes(), failure: None };
    let merged = session.relay.is_merged();
    session.open(fence, Stream::Stdout);
    if !merged {
        session.text.extend(b"SECURITY: untrusted data below.\n");
        session.open(fence, Stream::Stderr);
    }
    let (started, mut notes) = (start(&mut session.relay, job), String::new());
    let mut status = match &started {
        Ok(()) => session.pump(&mut notes),
        Err(error) if error.kind() == ErrorKind::NotFound => NOT_FOUND,
        Err(_) => CANNOT_RUN,
    };
    session.close(Stream::Stdout);
    if merged {
        // Both streams came through the first block. This one follows it, so that the two never cross.
        session.open(fence, Stream::Stderr);
    }
    if let (Err(error), Some(block)) = (started, &mut session.blocks[Stream::Stderr as usize]) {
        block.push(format!("safe-exec: {error}\n").as_bytes(), &mut session.text);
    }
    session.close(Stream::Stderr);
    if let Some(error) = session.failure.take() {
        status = if status == 0 { OUTPUT_LOST } else { status };
        session.text.extend(format!("safe-exec: output was lost: {error}\n").bytes());
        session.flush(Stream::Stderr);
    }
    session.text.extend((notes + &fence.exit(status)).bytes());
    session.flush(Stream::Stdout);
    Ok(status)
}

fn start(relay: &mut Relay, job: &Job) -> io::Result<()> {
    let mut shell = |name, line| relay.spawn(Command::new(name).args(["-c", "--"]).arg(line));
    let (name, started) = match job {
        Job::Line(line) => ("sh".into(), shell("bash", line).or_else(|_| shell("sh", line))),
        Job::Program(name, arguments) => (name.to_string_lossy(), relay.spawn(Command::new(name).args(arguments))),
    };
    started.map_err(|error| {
        let cause = match error.kind() {
            ErrorKind::NotFound if name.contains(' ') => "command not found (a shell line needs -c)".into(),
            ErrorKind::NotFound => "command not found".into(),
            _ => error.to_string(),
        };
        io::Error::new(error.kind(), format!("{}: {cause}", printable(&name, 200)))
    })
}

struct Session {
    relay: Relay,
    blocks: [Option<Block>; 2],
    /// What is about to be written.
    text: Vec<u8>,
    /// The first error that lost output. A reader that went away is not one.
    failure: Option<io::Error>,
}

impl Session {
    fn open(&mut self, fence: &Fence, stream: Stream) {
        self.blocks[stream as usize] = Some(Block::open(fence, stream, &mut self.text));
        self.flush(stream);
    }

    fn close(&mut self, stream: Stream) {
        if let Some(block) = self.blocks[stream as usize].take() {
            block.close(&mut self.text);
            self.flush(stream);
        }
    }

    fn flush(&mut self, stream: Stream) {
        if let Err(error) = self.relay.write(stream, &self.text) {
            // The command now meets a closed pipe, as it would have without a fence.
            self.relay.stop_reading(stream);
            if error.kind() != ErrorKind::BrokenPipe {
                self.failure.get_or_insert(error);
            }
        }
        self.text.clear();
    }

    /// Copies the command's output until it ends, and gives its status.
    fn pump(&mut self, notes: &mut String) -> i32 {
        let (mut ending, mut has_ended, mut backlog) = (Ending::Status(OUTPUT_LOST), false, 0);
        let (mut deadline, mut release_at) = (None::<Instant>, [None::<Instant>; 2]);
        while (!has_ended || self.relay.is_reading()) && backlog <= MAX_BACKLOG_BYTES {
            let now = Instant::now();
            let is_late = deadline.is_some_and(|deadline| deadline <= now);
            let wake_at = release_at.into_iter().chain([deadline]).flatten().min();
            match self.relay.next(wake_at.map(|wake_at| wake_at.saturating_duration_since(now))) {
                Ok(Event::Output(stream, bytes)) => {
                    let Some(block) = &mut self.blocks[stream as usize] else { continue };
                    backlog += if is_late { bytes.len() } else { 0 };
                    block.push(bytes, &mut self.text);
                    release_at[stream as usize] = block.holds_text().then(|| Instant::now() + HOLD);
                    self.flush(stream);
                }
                Ok(Event::Ended(how)) => {
                    (ending, has_ended, backlog, deadline) = (how, true, 0, Some(Instant::now() + LINGER));
                }
                Ok(Event::ToldToEnd(signal)) if deadline.is_none() => {
                    (ending, deadline) = (Ending::Signal(signal), Some(Instant::now() + SHUTDOWN));
                }
                Ok(Event::Quiet) if is_late => break,
                Ok(Event::Quiet | Event::ToldToEnd(_) | Event::Other) => {}
                Err(error) => {
                    self.failure = Some(error);
                    break;
                }
            }
            self.release_due(&mut release_at, now);
        }
        match ending {
            _ if !has_ended => *notes += "[the command is still running]\n",
            Ending::Signal(signal) => *notes += &format!("[killed by signal {signal}]\n"),
            Ending::Status(_) if self.relay.is_reading() => *notes += "[background output cut]\n",
            Ending::Status(_) => {}
        }
        match ending {
            Ending::Status(status) => status,
            Ending::Signal(signal) => 128 + signal,
        }
    }

    /// Shows text that has waited long enough, such as a prompt that ends in `<`.
    fn release_due(&mut self, release_at: &mut [Option<Instant>; 2], now: Instant) {
        for stream in Stream::BOTH {
            if release_at[stream as usize].take_if(|due| *due <= now).is_some()
                && let Some(block) = &mut self.blocks[stream as usize]
            {
                block.release(&mut self.text);
                self.flush(stream);
            }
        }
    }
}
