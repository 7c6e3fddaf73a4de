//! Everything that the analysis may know of the machine: the environment, files and git's answers.

use std::collections::BTreeMap;
use std::fs::{self, File, FileType};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::value::HOLE;
use crate::{path, platform};

/// Files larger than this are not read: their text is unknown.
pub const MAX_FILE_BYTES: u64 = 1 << 20;
/// Longer paths cannot exist, so they are not looked up.
const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A device, pipe or socket.
    Special,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

#[derive(Clone, Debug)]
pub struct World {
    /// The folder that stands in for `/`, so that a corpus case sees the same machine everywhere.
    root: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// The folder that the agent was started in.
    pub start: String,
    pub home: String,
}

impl World {
    pub fn real() -> io::Result<Self> {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        // Collecting would sort first, with code that nothing else in an ordinary call pages in.
        let mut env = BTreeMap::new();
        env.extend(std::env::vars_os().map(|(name, value)| (text(name), text(value))));
        let start = std::env::current_dir()
            .map_err(|error| io::Error::other(format!("cannot find the working directory: {error}")))?;
        Self::new(None, platform::from_native(&start), env)
    }

    /// A machine whose whole file system is the folder `root`.
    pub fn rooted(root: &Path, start: &str, env: BTreeMap<String, String>) -> io::Result<Self> {
        Self::new(Some(root.into()), start.into(), env)
    }

    fn new(root: Option<PathBuf>, start: String, env: BTreeMap<String, String>) -> io::Result<Self> {
        let home = env.get(platform::HOME_VARIABLE).filter(|home| !home.is_empty());
        let home = home.ok_or_else(|| io::Error::other(format!("{} is not set", platform::HOME_VARIABLE)))?;
        let home = path::join(&start, &platform::from_native(Path::new(home)));
        Ok(Self { root, env, start, home })
    }

    /// The running binary, if this is the real machine.
    pub fn binary(&self) -> Option<String> {
        self.root.is_none().then(std::env::current_exe)?.ok().map(|binary| platform::from_native(&binary))
    }

    /// A variable that is set and not empty.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The folder that a variable names, or else `default` under home.
    pub fn folder(&self, variable: &str, default: &str) -> String {
        match self.var(variable) {
            Some(folder) => path::join(&self.start, &platform::from_native(Path::new(folder))),
            None => path::join(&self.home, default),
        }
    }

    /// Where the user's policy lives.
    pub fn config_folder(&self) -> String {
        self.folder("XDG_CONFIG_HOME", ".config") + "/catchnet"
    }

    /// Where the log, rescued files and other state live.
    pub fn state_folder(&self) -> String {
        self.folder("XDG_STATE_HOME", ".local/state") + "/catchnet"
    }

    /// The path to give to the operating system.
    pub fn native(&self, path: &str) -> PathBuf {
        match &self.root {
            Some(root) => root.join(path::join("/", path).trim_start_matches('/')),
            None => platform::to_native(path),
        }
    }

    /// The reverse of [`World::native`], for paths that links and git hold.
    pub fn unnative(&self, native: &Path) -> String {
        match self.root.as_ref().and_then(|root| native.strip_prefix(root).ok()) {
            Some(inside) => format!("/{}", platform::from_native(inside)),
            None => platform::from_native(native),
        }
    }

    fn reachable(&self, path: &str) -> Option<PathBuf> {
        (path.len() <= MAX_PATH_BYTES && !path.contains(HOLE)).then(|| self.native(path))
    }

    /// What is at `path`, without following a last link.
    pub fn kind(&self, path: &str) -> Option<Kind> {
        fs::symlink_metadata(self.reachable(path)?).ok().map(|metadata| metadata.file_type().into())
    }

    pub fn size(&self, path: &str) -> Option<u64> {
        fs::metadata(self.reachable(path)?).ok().map(|metadata| metadata.len())
    }

    pub fn modified(&self, path: &str) -> Option<std::time::SystemTime> {
        fs::metadata(self.reachable(path)?).ok()?.modified().ok()
    }

    pub fn link(&self, path: &str) -> Option<String> {
        fs::read_link(self.reachable(path)?).ok().map(|target| self.unnative(&target))
    }

    /// The entries of a folder, in no order; none if it cannot be read.
    pub fn list(&self, folder: &str) -> impl Iterator<Item = (String, Kind)> + use<> {
        let entries = self.reachable(folder).and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
        entries.flatten().filter_map(|entry| {
            Some((entry.file_name().to_string_lossy().into_owned(), entry.file_type().ok()?.into()))
        })
    }

    /// The text of a regular file of at most [`MAX_FILE_BYTES`], without its byte order mark.
    pub fn read(&self, path: &str) -> Option<String> {
        let size = self.size(path).filter(|&size| size <= MAX_FILE_BYTES)?;
        self.head(path, size)
    }

    /// The start of a regular file. Pipes and devices are never opened: they could block or never end.
    pub fn head(&self, path: &str, limit: u64) -> Option<String> {
        let native = self.reachable(path).filter(|native| native.is_file())?;
        let mut bytes = Vec::with_capacity(limit as usize);
        File::open(native).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
        if let Some(wide) = bytes.strip_prefix(b"\xff\xfe") {
            return Some(crate::text::from_utf16(wide));
        }
        Some(String::from_utf8_lossy(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).into_owned())
    }

    /// `path` with every symbolic link followed.
    pub fn resolve(&self, path: &str) -> String {
        follow_links(path, true, |path| self.link(path))
    }

    /// The top of the git work tree that holds `folder`.
    pub fn work_tree<'a>(&self, folder: &'a str) -> Option<&'a str> {
        path::ancestors(folder).find(|folder| self.kind(&path::join(folder, ".git")).is_some())
    }

    /// Starts a read-only git query. Ask through [`crate::repository`], which sees to filters.
    pub fn start_git(&self, folder: &str, arguments: &[&str]) -> Option<Child> {
        let mut git = Command::new("git");
        let settings = ["core.fsmonitor=false", "core.quotePath=false", "safe.bareRepository=explicit"];
        git.args(["--no-optional-locks", "--no-pager"]).args(settings.iter().flat_map(|it| ["-c", it])).args(arguments);
        git.current_dir(self.reachable(folder)?).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        if let Some(root) = &self.root {
            git.env_clear().env("PATH", std::env::var_os("PATH")?).env("HOME", self.native(&self.home));
            git.env("GIT_CEILING_DIRECTORIES", root);
        }
        // A partial clone would fetch what it lacks, through a transport that its config chooses.
        git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none").env("LC_ALL", "C").spawn().ok()
    }
}

/// Resolves an absolute path as the kernel does, asking `link` what each component points to.
pub fn follow_links(path: &str, follow_last: bool, link: impl Fn(&str) -> Option<String>) -> String {
    if !path.starts_with('/') || path.len() > MAX_PATH_BYTES {
        return path::join("/", path);
    }
    let (mut resolved, mut rest, mut links_left) = (String::with_capacity(path.len()), path.to_owned(), 40);
    let mut at = 0;
    while at < rest.len() {
        let end = rest[at..].find('/').map_or(rest.len(), |slash| at + slash);
        let part = &rest[at..end];
        path::push(&mut resolved, part);
        // What /dev/stdin and /proc/self point to in the hook says nothing about the command.
        let personal = path::within(&resolved, "/proc") || resolved.starts_with("/dev/std") || resolved == "/dev/fd";
        let follows = !matches!(part, "" | "." | "..") && (follow_last || end < rest.len()) && !personal;
        at = end + 1;
        if let Some(target) = (follows && links_left > 0).then(|| link(&resolved)).flatten() {
            links_left -= 1;
            resolved.truncate(if target.starts_with('/') { 0 } else { resolved.rfind('/').unwrap_or(0) });
            (rest, at) = (target + &rest[end..], 0);
        }
    }
    if resolved.is_empty() { "/".into() } else { resolved }
}
