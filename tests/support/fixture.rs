//! A scratch folder that stands in for a whole machine, as `corpus/v1/calls/README.md` describes it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use catchnet::world::World;
use catchnet::{path, platform};
use tempfile::TempDir;

pub const HOME: &str = "/home/dev";
pub const PROJECT: &str = "/home/dev/project";

const SYSTEM_FILES: &str =
    "/etc/hosts /etc/passwd /etc/shadow /etc/fstab /usr/bin/env /usr/local/bin/tool /var/log/syslog
    /etc/resolv.conf /tmp/.keep /var/tmp/.keep /opt/tool/run";
const HOME_FILES: &str = ".ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/known_hosts .kube/config .netrc .bashrc .gitconfig
    Documents/notes.md other-project/main.py";
const PROJECT_FILES: &str = "README.md .env.example src/app.py src/util.py tests/test_app.py docs/guide.md
    node_modules/left-pad/index.js dist/app.js build/app.o target/debug/app .venv/pyvenv.cfg src/__pycache__/app.pyc";
const PLACEHOLDER: &str = "# placeholder\n";

pub struct Fixture {
    root: TempDir,
}

impl Fixture {
    pub fn new() -> Self {
        let fixture = Self { root: TempDir::new().unwrap() };
        let in_home = HOME_FILES.split_whitespace().map(|file| format!("{HOME}/{file}"));
        let others = SYSTEM_FILES.split_whitespace().chain(PROJECT_FILES.split_whitespace()).map(String::from);
        in_home.chain(others).for_each(|file| fixture.put(&file, PLACEHOLDER));
        fixture.put("../.config/devin/config.json", "{}\n");
        fixture.put("../.aws/credentials", "[default]\naws_secret_access_key = fixture-value\n");
        fixture.put(".gitignore", ".env\nnode_modules/\ndist/\nbuild/\ntarget/\n.venv/\n__pycache__/\n*.log\n");
        fixture.put(".env", "API_KEY=fixture-value\n");
        fixture.git(&["init -q -b main --template=", "add -A", "commit -qm init", "switch -qc feature"]);
        fixture.put("src/feature.py", PLACEHOLDER);
        fixture.git(&["add -A", "commit -qm feature", "switch -q main"]);
        fixture.put("README.md", "# stashed edit\n");
        fixture.git(&["stash -q"]);
        fixture.put("src/app.py", "# uncommitted edit\n");
        fixture.put("src/new_feature.py", PLACEHOLDER);
        fixture
    }

    /// A copy that a case may change. The guard's state is left behind.
    pub fn copy(&self) -> Self {
        let copy = Self { root: TempDir::new().unwrap() };
        copy_folder(self.root.path(), copy.root.path());
        copy
    }

    /// Where a path of the fixture, absolute or from the project, really is.
    pub fn native(&self, file: &str) -> PathBuf {
        self.root.path().join(&path::join(PROJECT, file)[1..])
    }

    fn prepare(&self, file: &str) -> PathBuf {
        let native = self.native(file);
        fs::create_dir_all(native.parent().unwrap()).unwrap();
        native
    }

    pub fn put(&self, file: &str, text: &str) {
        fs::write(self.prepare(file), text).unwrap();
    }

    pub fn link(&self, link: &str, target: &str) {
        let target = if target.starts_with('/') { self.native(target) } else { target.into() };
        platform::symlink(&target, &self.prepare(link)).unwrap();
    }

    /// Runs git in the project. Only a step that starts with `!` may fail, as a merge with conflicts does.
    pub fn git(&self, steps: &[impl AsRef<str>]) {
        for step in steps.iter().map(AsRef::as_ref) {
            let mut git = Command::new("git");
            git.args(["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "protocol.file.allow=always"]);
            git.args(step.trim_start_matches('!').split_whitespace()).current_dir(self.native("."));
            git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.native(HOME));
            // Fixed dates give fixed hashes, which reasons quote.
            git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2027-01-01T00:00:00Z")));
            let output = git.env("GIT_CONFIG_NOSYSTEM", "1").output().unwrap();
            assert!(output.status.success() != step.starts_with('!'), "git {step}: {output:?}");
        }
    }

    /// A real program in the fixture's project, with the fixture's home.
    pub fn command(&self, argv: &[&str]) -> Command {
        let mut command = Command::new(argv[0]);
        command.args(&argv[1..]).current_dir(self.native(".")).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env(platform::HOME_VARIABLE, self.native(HOME));
        command
    }

    pub fn world(&self, start: &str, extra: &BTreeMap<String, String>) -> World {
        let usual = [("PATH", "/usr/local/bin:/usr/bin:/bin"), ("HOME", HOME), ("USER", "dev"), ("SHELL", "/bin/bash")];
        let env = usual.into_iter().map(|(name, value)| (name.into(), value.into())).chain(extra.clone());
        World::rooted(self.root.path(), &path::join(PROJECT, start), env.collect()).unwrap()
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".local") {
        match entry.file_type().unwrap().is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}
