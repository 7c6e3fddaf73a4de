//! Anonymous pipes cannot be waited on together, so a thread reads each and another waits for the child.

use std::io::{self, IsTerminal, PipeReader, Read, Write};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use super::{CHUNK_BYTES, Ending, Event, Stream, spawn_piped};

#[link(name = "kernelbase", kind = "raw-dylib")]
unsafe extern "system" {
    fn CompareObjectHandles(first: RawHandle, second: RawHandle) -> i32;
    fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
}

enum Message {
    /// No bytes mean the end of the stream.
    Output(Stream, Vec<u8>),
    Ended(io::Result<Ending>),
}

pub struct Relay {
    merged: bool,
    sender: SyncSender<Message>,
    messages: Receiver<Message>,
    /// A stream's thread reads for as long as its token is here.
    tokens: [Option<Arc<()>>; 2],
    buffer: Vec<u8>,
}

impl Relay {
    pub fn new() -> io::Result<Self> {
        /// The console gives Ctrl+C to the child too, so this process only has to outlive it.
        extern "system" fn survive(_event: u32) -> i32 {
            1
        }
        let (out, err) = (io::stdout(), io::stderr());
        // SAFETY: the handler does nothing, and both handles live as long as the process.
        let same_handle = unsafe {
            SetConsoleCtrlHandler(survive, 1);
            CompareObjectHandles(out.as_raw_handle(), err.as_raw_handle()) != 0
        };
        let merged = same_handle || out.is_terminal() && err.is_terminal();
        let (sender, messages) = mpsc::sync_channel(2);
        Ok(Self { merged, sender, messages, tokens: [None, None], buffer: Vec::new() })
    }

    /// Whether stdout and stderr go to one place.
    pub fn is_merged(&self) -> bool {
        self.merged
    }

    pub fn spawn(&mut self, command: &mut Command) -> io::Result<()> {
        let (mut child, pipes) = spawn_piped(command, self.merged)?;
        for (stream, pipe) in Stream::BOTH.into_iter().zip(pipes) {
            let Some(pipe) = pipe else { continue };
            let token = Arc::downgrade(self.tokens[stream as usize].insert(Arc::new(())));
            let sender = self.sender.clone();
            thread::spawn(move || read_all(stream, pipe, &token, &sender));
        }
        let sender = self.sender.clone();
        thread::spawn(move || {
            sender.send(Message::Ended(child.wait().map(|status| Ending::Status(status.code().unwrap_or(1)))))
        });
        Ok(())
    }

    pub fn is_reading(&self) -> bool {
        self.tokens.iter().any(Option::is_some)
    }

    pub fn stop_reading(&mut self, stream: Stream) {
        self.tokens[stream as usize] = None;
    }

    pub fn next(&mut self, timeout: Option<Duration>) -> io::Result<Event<'_>> {
        // A reading thread gets a moment to hand over what its pipe already holds.
        let timeout = timeout.unwrap_or(Duration::MAX).max(Duration::from_millis(20));
        Ok(match self.messages.recv_timeout(timeout) {
            Ok(Message::Output(stream, bytes)) if bytes.is_empty() => {
                self.stop_reading(stream);
                Event::Other
            }
            Ok(Message::Output(stream, bytes)) => {
                self.buffer = bytes;
                Event::Output(stream, &self.buffer)
            }
            Ok(Message::Ended(ending)) => Event::Ended(ending?),
            Err(_) => Event::Quiet,
        })
    }

    pub fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Stderr if !self.merged => io::stderr().write_all(bytes),
            _ => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        }
    }
}

fn read_all(stream: Stream, mut pipe: PipeReader, token: &Weak<()>, sender: &SyncSender<Message>) {
    let mut buffer = vec![0; CHUNK_BYTES];
    while token.strong_count() > 0 {
        let length = pipe.read(&mut buffer).unwrap_or(0);
        if sender.send(Message::Output(stream, buffer[..length].to_vec())).is_err() || length == 0 {
            return;
        }
    }
}
