//! Times every feature through the real binaries, small and large: `cargo bench [-- NAME]`. It reports, and asserts
//! no time. Commands are only ever handed to the hook as text.

#[path = "../tests/support/mod.rs"]
mod support;

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use support::{Fixture, exec_payload, extremes};

const CATCHNET: &str = env!("CARGO_BIN_EXE_catchnet");
const SAFE_EXEC: &str = env!("CARGO_BIN_EXE_safe-exec");
const HOOK: [&str; 3] = [CATCHNET, "hook", "--devin"];
const TIME_EACH: Duration = Duration::from_secs(1);

/// A machine on which one thing is timed.
struct Trial {
    name: String,
    fixture: Fixture,
}

impl Trial {
    fn hook(&self, payload: &[u8]) {
        self.time(&HOOK, payload, |_| {});
    }

    fn exec(&self, command: &str) {
        self.hook(&exec_payload(command));
    }

    fn tool(&self, name: &str, input: Json) {
        self.hook(json!({ "session_id": "s", "tool_name": name, "tool_input": input }).to_string().as_bytes());
    }

    fn with(&self, file: &str, text: &str) -> &Self {
        self.fixture.put(file, text);
        self
    }

    /// Runs `argv` in turn with `true`, so that a change in the machine's load reaches both.
    fn time(&self, argv: &[&str], input: &[u8], before_each: impl Fn(usize)) {
        let (input_file, output_file) = (self.fixture.native("/input"), self.fixture.native("/output"));
        fs::write(&input_file, input).unwrap();
        let run = |mut command: Command, output: Stdio| {
            command.stdin(File::open(&input_file).unwrap()).stdout(output).stderr(Stdio::null());
            let start = Instant::now();
            assert!(command.status().unwrap().success(), "{} failed", self.name);
            start.elapsed().as_secs_f64() * 1000.0
        };
        before_each(0);
        run(self.fixture.command(argv), File::create(&output_file).unwrap().into());
        let (start, mut times, mut floors) = (Instant::now(), Vec::new(), Vec::new());
        while times.len() < 5 || start.elapsed() < TIME_EACH {
            before_each(times.len() + 1);
            floors.push(run(self.fixture.command(&["/usr/bin/true"]), Stdio::null()));
            times.push(run(self.fixture.command(argv), Stdio::null()));
        }
        let output = fs::read_to_string(output_file).unwrap();
        let rule = output.split_once(r"\nRule: ").and_then(|(_, rest)| rest.split('\\').next()).unwrap_or_default();
        let (time, floor) = (median(times), median(floors));
        println!("{:<52} {time:>9.2} ms {:>8.2}x true  {rule}", self.name, time / floor);
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

type Feature = (&'static str, &'static [usize], fn(&Trial, usize));

/// A `#` in the name stands for each size.
const FEATURES: &[Feature] = &[
    ("one command", &[1], |trial, _| trial.exec("git status --short")),
    ("a pipeline", &[1], |trial, _| trial.exec("cd src && grep -n 'def ' app.py | sort | head -20; ls -la")),
    ("a block", &[1], |trial, _| trial.exec("rm -rf ~/Documents")),
    ("the read tool", &[1], |trial, _| trial.tool("read", json!({ "file_path": "src/app.py" }))),
    ("a typed line", &[1], |trial, _| trial.tool("write_to_process", json!({ "shell_id": "a", "text_input": "ls\n" }))),
    ("PowerShell", &[1], |trial, _| trial.exec("Get-ChildItem src -Filter *.py | Select-Object -First 3")),
    ("a recursive search", &[1], |trial, _| trial.exec("grep -rn TODO .")),
    ("a package script", &[1], |trial, _| {
        trial.with("package.json", r#"{"scripts": {"pretest": "tsc", "test": "jest --ci"}}"#).exec("npm test");
    }),
    ("a makefile of # targets", &[100, 1000], |trial, size| {
        trial.with("Makefile", &lines(size, |n| format!("t{n}: t{}\n\t$(CC) -c {n}.c", 2 * n + 1))).exec("make");
    }),
    ("# custom rules", &[100, 1000], |trial, size| {
        let rule = |n| json!({ "name": format!("r{n}"), "command": format!("tool{n}"), "match": { "command_path": ["publish"] }, "reason": "No." });
        let book = json!({ "rulebook_version": 2, "name": "team", "rules": Vec::from_iter((0..size).map(rule)) });
        trial.with(".catchnet/rules/rule.json", r#"{"version": 1, "rules": ["team"]}"#);
        trial.with(".catchnet/rules/team/rulebook.json", &book.to_string()).exec("git status --short");
    }),
    ("# commands", &[1000, 10_000], |trial, size| trial.exec(&lines(size, |n| format!("echo {n} | tr a b >>out.log")))),
    ("a heredoc of # KiB", &[100, 1024], |trial, size| {
        trial.exec(&format!("cat >notes.txt <<'E'\n{}E", "some text here.\n".repeat(size << 6)));
    }),
    ("a write of # KiB", &[1600, 16_384], |trial, size| {
        trial.tool("write", json!({ "file_path": "big.txt", "content": "some text here.\n".repeat(size << 6) }));
    }),
    ("a script of # lines", &[1000, 10_000], |trial, size| {
        let step = |n| format!("if [ -n \"$(probe {n})\" ]; then\n  v{n}=\"$PWD/{n}\"\n  cc -o \"$v{n}\" {n}.c\nfi");
        trial.with("build.sh", &lines(size / 4, step)).exec("bash build.sh");
    }),
    ("Python of # lines that edits a file", &[10, 1000, 10_000], |trial, size| {
        let edits = lines(size, |n| format!("text = text.replace('old {n}', 'new {n}')"));
        trial.exec(&format!(
            "python3 - <<'E'\ntext = open('src/util.py').read()\n{edits}open('src/util.py', 'w').write(text)\nE"
        ));
    }),
    ("JavaScript of # lines", &[10, 400, 4000], |trial, size| {
        let code = lines(size, |n| format!("if (fs.existsSync('{n}.tmp')) fs.rmSync('{n}.tmp');"));
        trial.with("clean.js", &format!("const fs = require('fs');\n{code}")).exec("node clean.js");
    }),
    ("SQL of # statements", &[1000, 10_000], |trial, size| {
        trial.with("seed.sql", &lines(size, |n| format!("INSERT INTO t VALUES ({n}, 'x');"))).exec("psql -f seed.sql");
    }),
    ("a discard check", &[1], |trial, _| trial.exec("git restore README.md")),
    ("node_modules of # files", &[10, 100_000], |trial, size| {
        (0..size).for_each(|n| trial.fixture.put(&format!("node_modules/{}/{n}.js", n / 100), ""));
        trial.exec("rm -rf node_modules");
    }),
    ("a rescue of # new files", &[1, 100, 1000], |trial, size| {
        let change = |round| (0..size).for_each(|n| trial.fixture.put(&format!("work/{n}"), &format!("{round} {n}\n")));
        trial.time(&HOOK, &exec_payload("rm -rf work"), change);
    }),
    ("safe-exec true", &[1], |trial, _| trial.time(&[SAFE_EXEC, "/usr/bin/true"], b"", |_| {})),
    ("safe-exec over # MiB", &[10, 100], |trial, size| {
        trial.time(&[SAFE_EXEC, "cat"], "some text here.\n".repeat(size << 16).as_bytes(), |_| {});
    }),
    ("logs, searching # lines", &[100_000, 1_000_000], |trial, size| {
        support::feed(&mut trial.fixture.command(&HOOK), &exec_payload("cargo test --workspace"));
        let today =
            fs::read_dir(trial.fixture.native("../.local/state/catchnet/log")).unwrap().next().unwrap().unwrap();
        fs::write(today.path(), fs::read(today.path()).unwrap().repeat(size)).unwrap();
        trial.time(&[CATCHNET, "logs"], b"", |_| {});
    }),
    ("install into a config of # kB", &[1, 500, 5000], |trial, size| {
        let config = format!(
            "{{\n{}}}\n",
            lines(size * 20, |n| format!("  \"key{n:06}\": [1, true, \"value\"], // a comment."))
        );
        // The first run copies the binaries out of the build folder, and later ones start the copy.
        support::feed(&mut trial.fixture.command(&[CATCHNET, "install"]), b"");
        trial.time(&[CATCHNET, "install"], b"", |_| trial.fixture.put("../.config/devin/config.json", &config));
    }),
];

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, sizes, feature) in FEATURES.iter().filter(|(name, ..)| name.contains(&wanted)) {
        for &size in *sizes {
            feature(&Trial { name: name.replace('#', &size.to_string()), fixture: Fixture::new() }, size);
        }
    }
    let named = extremes::extremes().into_iter().map(|(name, command, _)| (format!("limit: {name}"), command));
    let mut fixture = None;
    for (name, command) in named.filter(|(name, _)| name.contains(&wanted)) {
        let trial = Trial { name, fixture: fixture.take().unwrap_or_else(extremes::fixture) };
        trial.time(&["sh", "-c", extremes::IN_1_GIB, CATCHNET], &exec_payload(&command), |_| {});
        fixture = Some(trial.fixture);
    }
}
