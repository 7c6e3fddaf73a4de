//! One thread waits on the pipes and on signals together.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use libc::{POLLIN, POLLOUT, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, c_short, pid_t};
use signal_hook::iterator::backend::SignalDelivery;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::{CHUNK_BYTES, Ending, Event, Stream, spawn_piped};

/// How long a reader that has stopped reading can keep this process alive after it was told to end.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Relay {
    outputs: [File; 2],
    merged: bool,
    signals: SignalDelivery<UnixStream, WithRawSiginfo>,
    /// Until it has ended.
    child: Option<Child>,
    pipes: [Option<PipeReader>; 2],
    /// The stream to read first, so that a busy one cannot starve the other.
    turn: usize,
    buffer: Vec<u8>,
    /// What signals have brought and [`Relay::next`] has not yet told.
    ending: Option<Ending>,
    told_to_end: Option<c_int>,
    give_up_at: Option<Instant>,
    /// A signal that came while there was no child to pass it to.
    missed: Option<c_int>,
}

impl Relay {
    pub fn new() -> io::Result<Self> {
        let outputs: [File; 2] =
            [io::stdout().as_fd().try_clone_to_owned()?.into(), io::stderr().as_fd().try_clone_to_owned()?.into()];
        let (out, err) = (outputs[0].metadata()?, outputs[1].metadata()?);
        let merged = (out.dev(), out.ino()) == (err.dev(), err.ino());
        // Under `nohup` the child has to inherit the ignored signal, which a handler would undo.
        let caught = [SIGCHLD, SIGINT, SIGQUIT, SIGTERM].into_iter().chain((!is_ignored(SIGHUP)).then_some(SIGHUP));
        let (reader, writer) = UnixStream::pair()?;
        let signals = SignalDelivery::with_pipe(reader, writer, WithRawSiginfo, caught)?;
        Ok(Self {
            outputs,
            merged,
            signals,
            child: None,
            pipes: [None, None],
            turn: 0,
            buffer: Vec::new(),
            ending: None,
            told_to_end: None,
            give_up_at: None,
            missed: None,
        })
    }

    /// Whether stdout and stderr go to one place.
    pub fn is_merged(&self) -> bool {
        self.merged
    }

    /// The child stays in this process group, so that it can read the terminal and dies with the group.
    pub fn spawn(&mut self, command: &mut Command) -> io::Result<()> {
        let (child, pipes) = match spawn_piped(command, self.merged) {
            // Like `env`, leave a script that has no `#!` line to the shell.
            Err(error) if error.raw_os_error() == Some(libc::ENOEXEC) => {
                let mut shell = Command::new("sh");
                shell.args(["-c", r#"exec "$0" "$@""#]).arg(command.get_program()).args(command.get_args());
                spawn_piped(&mut shell, self.merged)
            }
            spawned => spawned,
        }?;
        if let Some(signal) = self.missed {
            signal_family(child.id() as pid_t, signal);
        }
        (self.child, self.pipes) = (Some(child), pipes);
        Ok(())
    }

    pub fn is_reading(&self) -> bool {
        self.pipes.iter().any(Option::is_some)
    }

    pub fn stop_reading(&mut self, stream: Stream) {
        self.pipes[stream as usize] = None;
    }

    pub fn next(&mut self, timeout: Option<Duration>) -> io::Result<Event<'_>> {
        if let Some(event) =
            self.ending.take().map(Event::Ended).or_else(|| self.told_to_end.take().map(Event::ToldToEnd))
        {
            return Ok(event);
        }
        let pipes = self.pipes.each_ref().map(|pipe| pipe.as_ref().map_or(-1, AsRawFd::as_raw_fd));
        let Some(ready) = self.wait(pipes, POLLIN, timeout)? else { return Ok(Event::Quiet) };
        let index = if ready[self.turn] { self.turn } else { 1 - self.turn };
        let Some(pipe) = self.pipes[index].as_mut().filter(|_| ready[index]) else { return Ok(Event::Other) };
        self.turn = 1 - index;
        if self.buffer.is_empty() {
            self.buffer = vec![0; CHUNK_BYTES];
            // A pipe that holds several chunks lets the child write on while one is encoded.
            // SAFETY: the call takes plain integers, and a refusal leaves the pipe as it was.
            #[cfg(target_os = "linux")]
            let _ = unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETPIPE_SZ, 4 * CHUNK_BYTES as c_int) };
        }
        match pipe.read(&mut self.buffer)? {
            0 => self.pipes[index] = None,
            length => return Ok(Event::Output(Stream::BOTH[index], &self.buffer[..length])),
        }
        Ok(Event::Other)
    }

    /// Signals are still forwarded while a slow reader holds this up.
    pub fn write(&mut self, stream: Stream, mut bytes: &[u8]) -> io::Result<()> {
        let index = if self.merged { 0 } else { stream as usize };
        // Past a limit nothing is written, so no write would fail to tell that the reader has gone.
        if bytes.is_empty() && has_no_reader(&self.outputs[index]) {
            return Err(ErrorKind::BrokenPipe.into());
        }
        while !bytes.is_empty() {
            let patience = self.give_up_at.map(|moment| moment.saturating_duration_since(Instant::now()));
            let ready = self.wait([self.outputs[index].as_raw_fd(), -1], POLLOUT, patience)?;
            if let [true, _] = ready.ok_or(ErrorKind::TimedOut)? {
                // A write that fits the room which the wait found cannot block.
                let most = if self.give_up_at.is_some() { libc::PIPE_BUF } else { usize::MAX };
                match self.outputs[index].write(&bytes[..bytes.len().min(most)]) {
                    Ok(length) => bytes = &bytes[length..],
                    Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    /// Which of two descriptors are ready, unless the time ran out. Signals are dealt with on the way.
    fn wait(&mut self, files: [RawFd; 2], events: c_short, timeout: Option<Duration>) -> io::Result<Option<[bool; 2]>> {
        let watched = [(files[0], events), (files[1], events), (self.signals.get_read().as_raw_fd(), POLLIN)];
        let mut watched = watched.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
        let milliseconds = timeout.map_or(-1, |timeout| timeout.as_micros().div_ceil(1000) as c_int);
        // SAFETY: the pointer and the length are those of one live array.
        match unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as libc::nfds_t, milliseconds) } {
            0 => return Ok(None),
            -1 if io::Error::last_os_error().kind() != ErrorKind::Interrupted => return Err(io::Error::last_os_error()),
            _ => {}
        }
        let [first, second, signalled] = watched.map(|watch| watch.revents != 0);
        if signalled {
            self.take_signals()?;
        }
        Ok(Some([first, second]))
    }

    fn take_signals(&mut self) -> io::Result<()> {
        for signal in self.signals.pending() {
            let number = signal.si_signo;
            match (number, &self.child) {
                (SIGCHLD, _) => {}
                (_, None) => self.missed = Some(number),
                // A key press reaches the whole process group, and twice would mean "force" to many programs.
                (SIGINT | SIGQUIT, _) if is_from_terminal(&signal) => {}
                (_, Some(child)) => signal_family(child.id() as pid_t, number),
            }
            // A program may handle an interrupt and carry on, but these two ask it to end.
            if matches!(number, SIGTERM | SIGHUP) {
                self.told_to_end = Some(number);
                self.give_up_at.get_or_insert(Instant::now() + PATIENCE);
            }
        }
        if let Some(status) = self.child.as_mut().map_or(Ok(None), Child::try_wait)? {
            self.ending = status.code().map(Ending::Status).or(status.signal().map(Ending::Signal));
            self.child = None;
        }
        Ok(())
    }
}

fn has_no_reader(output: &File) -> bool {
    let mut watch = libc::pollfd { fd: output.as_raw_fd(), events: 0, revents: 0 };
    // SAFETY: the pointer is that of one live value.
    unsafe { libc::poll(&mut watch, 1, 0) == 1 && watch.revents & (libc::POLLERR | libc::POLLHUP) != 0 }
}

/// The sender's id would not tell: one outside this container has none either.
#[cfg(target_os = "linux")]
fn is_from_terminal(signal: &libc::siginfo_t) -> bool {
    signal.si_code == libc::SI_KERNEL
}

#[cfg(not(target_os = "linux"))]
fn is_from_terminal(signal: &libc::siginfo_t) -> bool {
    // SAFETY: the sender's id is plain data that the kernel fills in for all of the signals caught.
    unsafe { signal.si_pid() == 0 }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Signals a process and its descendants in this process group: a shell passes nothing on to its pipeline.
/// Younger siblings go first, or the end of a pipeline could see its input close and finish as if all were well.
fn signal_family(process: pid_t, signal: c_int) {
    let children = children(process);
    // SAFETY: these calls take and give plain integers.
    unsafe {
        libc::kill(process, signal);
        for child in children.into_iter().rev().filter(|&child| libc::getpgid(child) == libc::getpgrp()) {
            signal_family(child, signal);
        }
    }
}

#[cfg(not(target_os = "macos"))]
fn children(process: pid_t) -> Vec<pid_t> {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists: String = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children"))).collect();
    lists.split_whitespace().flat_map(str::parse).collect()
}

#[cfg(target_os = "macos")]
fn children(process: pid_t) -> Vec<pid_t> {
    let mut children = [0; 1024];
    // SAFETY: the pointer and the size are those of one live array.
    unsafe { libc::proc_listchildpids(process, children.as_mut_ptr().cast(), size_of_val(&children) as c_int) };
    children.into_iter().take_while(|&child| child > 0).collect()
}
