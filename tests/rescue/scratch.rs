//! What these tests do on a scratch machine. Paths are from its project.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use catchnet::store::log;
use catchnet::store::permissions::Permission;
use catchnet::world::World;
use serde_json::{Value, json};

use crate::machine::{Machine, Ran, USER_POLICY, finish};

pub const STORE: &str = "../.local/state/catchnet/rescue/v1";

pub fn exec(command: &str) -> Value {
    json!({ "tool_name": "exec", "tool_input": { "command": command } })
}

pub fn write_tool(file: &str) -> Value {
    json!({ "tool_name": "write", "tool_input": { "file_path": file, "content": "new\n" } })
}

/// The reason, if the hook blocks.
pub fn verdict(hook: Child) -> Option<String> {
    let output = hook.wait_with_output().unwrap();
    assert!(output.status.success());
    let reply = String::from_utf8(output.stdout).unwrap();
    (!reply.is_empty()).then(|| serde_json::from_str::<Value>(&reply).unwrap()["reason"].as_str().unwrap().into())
}

impl Machine {
    /// A machine whose project is a repository with one commit.
    pub fn with_repository() -> Self {
        let machine = Self::new();
        machine.put(".gitignore", ".env\n*.db\ndist/\n");
        machine.sh("git init -qb main --template= && git add -A && git commit -qm init");
        machine
    }

    pub fn at(&self, file: &str) -> PathBuf {
        self.home.join("project").join(file)
    }

    pub fn put(&self, file: &str, content: impl AsRef<[u8]>) {
        self.write(&format!("project/{file}"), content);
    }

    pub fn text(&self, file: &str) -> String {
        fs::read_to_string(self.at(file)).unwrap()
    }

    pub fn set_policy(&self, policy: Value) {
        self.write(USER_POLICY, policy.to_string());
    }

    /// A shell in the project, from which git finds no repository above the scratch folder.
    pub fn shell(&self, line: &str) -> Command {
        let mut shell = self.command("sh", &["-c", line]);
        shell.env("GIT_CEILING_DIRECTORIES", &self.home).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "dev").env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        shell
    }

    /// Really runs a line, whose paths must all be relative.
    pub fn sh(&self, line: &str) -> String {
        let ran = finish(&mut self.shell(line));
        assert_eq!(ran.code, Some(0), "{line}: {}", ran.err);
        ran.out
    }

    pub fn start_hook(&self, call: &Value) -> Child {
        let mut hook = self.catchnet(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        hook.stdin.take().unwrap().write_all(call.to_string().as_bytes()).unwrap();
        hook
    }

    pub fn block(&self, command: &str) -> Option<String> {
        verdict(self.start_hook(&exec(command)))
    }

    pub fn allow(&self, call: &Value) {
        assert_eq!(verdict(self.start_hook(call)), None, "{call}");
    }

    /// Asks the hook, then really runs the line.
    pub fn act(&self, line: &str) {
        self.allow(&exec(line));
        self.sh(line);
    }

    /// Permits a blocked command once, as `catchnet allow` would.
    pub fn permit(&self, command: &str) {
        let reason = self.block(command).unwrap();
        let id = reason.split("catchnet allow ").nth(1).unwrap().split('`').next().unwrap();
        let home = self.home.to_str().unwrap();
        let world = World::rooted("/".as_ref(), home, [("HOME".into(), home.into())].into()).unwrap();
        let permission = Permission::new(&log::find(&world, id).unwrap(), false, jiff::Timestamp::now());
        permission.unwrap().save(&world).unwrap();
    }

    pub fn succeed(&self, arguments: &[&str]) -> Ran {
        let ran = self.run(arguments);
        assert_eq!(ran.code, Some(0), "{arguments:?}: {}", ran.err);
        ran
    }

    pub fn rescues(&self) -> Vec<Value> {
        self.json(&["rescued", "--json"]).as_array().unwrap().clone()
    }

    /// The files of every rescue, newest first.
    pub fn rescued_files(&self) -> Vec<String> {
        let files = self.rescues().into_iter().flat_map(|rescue| rescue["files"].as_array().unwrap().clone());
        files.map(|file| file.as_str().unwrap().replace(self.at("").to_str().unwrap(), "")).collect()
    }

    pub fn objects(&self) -> usize {
        fs::read_dir(self.at(STORE).join("objects")).map_or(0, Iterator::count)
    }
}
