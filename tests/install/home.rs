//! A scratch home with `catchnet` where `cargo install` would put it.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const BUILT: &str = env!("CARGO_BIN_EXE_catchnet");

pub struct Home {
    pub folder: TempDir,
    pub binary: PathBuf,
    pub config: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    /// Its name holds what a shell would act on if a path were not quoted.
    pub fn new() -> Self {
        let folder = TempDir::with_prefix_in("Pat O'Neil $x \"é\" ", env!("CARGO_TARGET_TMPDIR")).unwrap();
        let [binary, config] =
            [".cargo/bin/catchnet", ".config/devin/config.json"].map(|name| folder.path().join(name));
        link(&binary);
        Self { folder, binary, config }
    }

    pub fn with_config(text: impl AsRef<[u8]>) -> Self {
        let home = Self::new();
        write(&home.config, text, 0o644);
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.folder.path()).env("PATH", "/usr/bin:/bin").current_dir(&self.folder);
        command
    }

    pub fn catchnet(&self, arguments: &str) -> Outcome {
        run(self.command(&self.binary).args(arguments.split(' ')))
    }

    pub fn text(&self) -> String {
        fs::read_to_string(&self.config).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    pub fn guard_command(&self) -> String {
        self.json()["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap().into()
    }
}

impl Outcome {
    #[track_caller]
    pub fn expect(self, status: i32, text: &str) -> Self {
        assert!(self.status == status && (self.stdout.contains(text) || self.stderr.contains(text)), "{self:#?}");
        self
    }
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code().unwrap(), stdout, stderr }
}

/// Puts the built binary at `path` without the cost of a copy.
pub fn link(path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::hard_link(BUILT, path).unwrap();
}

/// Makes a new file, so that nothing is ever written through a [`link`].
pub fn write(path: &Path, bytes: impl AsRef<[u8]>, mode: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let _ = fs::remove_file(path);
    fs::write(path, bytes).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}
