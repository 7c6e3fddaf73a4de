//! A scratch home with a project in it, and the real binaries run inside it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const USER_POLICY: &str = ".config/catchnet/policy.json";
pub const PROJECT_POLICY: &str = "project/.catchnet/policy.json";

pub struct Machine {
    _scratch: TempDir,
    pub home: PathBuf,
}

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Machine {
    pub fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let home = scratch.path().canonicalize().unwrap().join("dev");
        let machine = Self { _scratch: scratch, home };
        machine.write("project/src/app.py", "print(1)\n");
        machine.write("project/.env", "API_KEY=swordfish\n");
        machine.write("Documents/notes.md", "notes\n");
        machine
    }

    /// Writes a file by its path below home.
    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let file = self.home.join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn command(&self, binary: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary);
        command.args(arguments).current_dir(self.home.join("project")).stdin(Stdio::null());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("TZ", "UTC");
        command.env("HOME", &self.home).env("USERPROFILE", &self.home);
        command
    }

    pub fn catchnet(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_catchnet"), arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        finish(&mut self.catchnet(arguments))
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        let ran = self.run(arguments);
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{}{}", ran.out, ran.err))
    }

    pub fn status(&self) -> Value {
        self.json(&["status", "--json"])
    }

    /// The findings of `status`, with paths from home.
    pub fn findings(&self) -> Vec<String> {
        let line = |finding: &Value| {
            format!("{}: {}", finding["severity"].as_str().unwrap(), finding["message"].as_str().unwrap())
        };
        let status = self.status();
        status["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| line(one).replace(self.home.to_str().unwrap(), "~"))
            .collect()
    }

    /// The values of a setting in `status`.
    pub fn setting(&self, key: &str) -> Vec<Value> {
        let status = self.status();
        status["settings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["key"] == key)
            .map(|row| row["value"].clone())
            .collect()
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}
