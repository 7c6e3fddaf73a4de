//! How a process starts and how long it may last, both at the least cost: the hook runs before every tool call.

use std::time::Duration;

/// Defines a binary's entry point from a `fn() -> i32`. The binary also needs
/// `#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]`.
///
/// Rust's own start-up reads `/proc/self/maps` and maps a signal stack, only to word a stack overflow better.
/// With glibc the standard library finds the arguments without it.
#[macro_export]
macro_rules! entry_point {
    ($run:path) => {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[unsafe(no_mangle)]
        extern "C" fn main() -> std::ffi::c_int {
            $crate::platform::process::prepare();
            std::process::exit(std::panic::catch_unwind($run).unwrap_or(101))
        }

        /// Static glibc looks its own path up in `/proc` at every start, for a `dlopen` that never comes. `build.rs`
        /// has it ask here instead, and -1 is its own word for an origin that is not known.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[unsafe(no_mangle)]
        extern "C" fn __wrap__dl_get_origin() -> isize {
            -1
        }

        #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
        fn main() {
            std::process::exit($run())
        }
    };
}

/// The parts of Rust's own start-up that programs rely on. A write to a closed pipe becomes an error, and a closed
/// standard descriptor becomes `/dev/null`, or the next file to be opened would take its number and its output.
#[cfg(target_os = "linux")]
pub fn prepare() {
    let mut standard = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: ignoring a signal installs no code, and the pointers are those of a live array and a static string.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::poll(standard.as_mut_ptr(), standard.len() as libc::nfds_t, 0);
        for _ in standard.iter().filter(|descriptor| descriptor.revents & libc::POLLNVAL != 0) {
            // A new descriptor takes the lowest free number.
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
    }
}

/// Unless it is met in time, the process prints some last words on standard output and exits with status 0.
pub struct Deadline(());

#[cfg(unix)]
impl Deadline {
    /// A signal costs a tenth of what a watching thread does.
    pub fn start(time: Duration, last_words: &'static str) -> std::io::Result<Self> {
        static LAST_WORDS: std::sync::OnceLock<&str> = std::sync::OnceLock::new();
        extern "C" fn give_up(_signal: libc::c_int) {
            let text = LAST_WORDS.get().copied().unwrap_or_default();
            // SAFETY: both calls may be made in a signal handler, and the text is static.
            unsafe { libc::_exit(if libc::write(1, text.as_ptr().cast(), text.len()) > 0 { 0 } else { 2 }) }
        }
        LAST_WORDS.get_or_init(|| last_words);
        // SAFETY: the handler reads only what is set above, and the signal set is initialised before it is used.
        unsafe {
            libc::signal(libc::SIGALRM, give_up as *const () as libc::sighandler_t);
            let mut alarm = std::mem::zeroed();
            libc::sigemptyset(&mut alarm);
            libc::sigaddset(&mut alarm, libc::SIGALRM);
            // The host may have started this process with the signal masked.
            libc::sigprocmask(libc::SIG_UNBLOCK, &alarm, std::ptr::null_mut());
            libc::alarm(time.as_secs() as libc::c_uint);
        }
        #[cfg(target_os = "linux")]
        kill_after(time + Duration::from_secs(1));
        Ok(Self(()))
    }

    /// After this the last words are never printed.
    pub fn meet(self) {
        // SAFETY: cancelling an alarm touches no memory.
        unsafe { libc::alarm(0) };
    }
}

/// No handler runs while a process waits on a hung network file system, but it can be killed.
#[cfg(target_os = "linux")]
fn kill_after(time: Duration) {
    // SAFETY: all zeroes are valid for these C structures, and each pointer is to a live local.
    unsafe {
        let (mut event, mut when, mut timer): (libc::sigevent, libc::itimerspec, _) = std::mem::zeroed();
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, libc::SIGKILL);
        when.it_value.tv_sec = time.as_secs() as libc::time_t;
        if libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) == 0 {
            libc::timer_settime(timer, 0, &when, std::ptr::null_mut());
        }
    }
}

#[cfg(windows)]
static IS_SETTLED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

#[cfg(windows)]
impl Deadline {
    pub fn start(time: Duration, last_words: &'static str) -> std::io::Result<Self> {
        use std::io::Write;
        std::thread::Builder::new().spawn(move || {
            std::thread::sleep(time);
            if !IS_SETTLED.swap(true, std::sync::atomic::Ordering::SeqCst) {
                std::process::exit(if std::io::stdout().write_all(last_words.as_bytes()).is_ok() { 0 } else { 2 });
            }
        })?;
        Ok(Self(()))
    }

    /// After this the last words are never printed. If they are being printed, it waits for the end.
    pub fn meet(self) {
        while IS_SETTLED.swap(true, std::sync::atomic::Ordering::SeqCst) {
            std::thread::park();
        }
    }
}
