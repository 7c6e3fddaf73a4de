//! Real bash as the oracle. `PROPTEST_CASES` sets how many scripts are tried, and `PROPTEST_RNG_SEED` which.
#![cfg(unix)]

mod grammar;

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use catchnet::analysis::{Analysis, MAX_DEPTH};
use catchnet::effect::Effect;
use catchnet::places::Places;
use catchnet::value::{HOLE, Value};
use catchnet::world::World;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Writes the count of its arguments, its folder and the arguments, and fails when asked to.
const RECORDER: &str = r#"ulimit -t 1; exec 9>&1 >/dev/null; cat() { printf '%s\n' "$(</dev/stdin)"; }
rec() { local IFS=$'\1'; printf '%s\2' "$PWD"$'\1'"$#${1+$IFS}$*" >&9; [ "${1-}" != fail ]; }"#;

fn runner() -> TestRunner {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    TestRunner::new(config)
}

/// Bash 5 is the reference, and macOS ships version 3.
fn bash_is_recent() -> bool {
    Command::new("bash").args(["-c", "((BASH_VERSINFO[0] >= 5))"]).status().is_ok_and(|status| status.success())
}

/// With no `PATH`, nothing but builtins can run.
fn bash(options: &[&str], script: &str, home: &Path) -> Output {
    let mut bash = Command::new("bash");
    bash.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home).env("LC_ALL", "C.UTF-8");
    bash.args(options)
        .args(["-c", &format!("PATH=/nonexistent\n{script}")])
        .current_dir(home)
        .stdin(Stdio::null())
        .output()
        .unwrap()
}

/// Whether `text` can be what `sketch` says, where a hole is any text.
fn fits(sketch: &str, text: &str) -> bool {
    let mut pieces = sketch.split(HOLE);
    let Some(rest) = text.strip_prefix(pieces.next().unwrap()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some_and(|rest| rest.ends_with(last))
}

fn all_fit(predicted: &[Value], real: &[&str]) -> bool {
    match predicted {
        [] => real.is_empty(),
        [first, rest @ ..] if first.loose => (0..=real.len()).any(|taken| all_fit(rest, &real[taken..])),
        [first, rest @ ..] => real.first().is_some_and(|word| fits(first.sketch(), word)) && all_fit(rest, &real[1..]),
    }
}

#[test]
fn every_invocation_is_predicted_and_known_values_are_exact() {
    if !bash_is_recent() {
        return eprintln!("skipped: bash 5 is not installed");
    }
    let scratch = tempfile::tempdir().unwrap();
    // Deep enough that `cd ..` stays among folders that nothing else changes.
    let home = scratch.path().canonicalize().unwrap().join("1/2/3/4/5/6/7/8/9/home");
    fs::create_dir_all(home.join("sub/deep")).unwrap();
    ["x.txt", "y.txt", "a b", ".hidden", "sub/z.txt"].iter().for_each(|file| fs::write(home.join(file), "").unwrap());
    std::os::unix::fs::symlink("sub/deep", home.join("link")).unwrap();
    let start = home.to_str().unwrap();
    let world = World::rooted("/".as_ref(), start, [("HOME".into(), start.into())].into()).unwrap();
    let (invocations, exact) = (Cell::new(0), Cell::new(0));
    let result = runner().run(&grammar::script(), |script| {
        let output = bash(&[], &format!("{RECORDER}\n{script}"), &home);
        // Patterns on a variable that a loop has doubled can take bash minutes.
        if output.status.code().is_none() {
            return Ok(());
        }
        let places = Places::new(&world);
        let mut analysis = Analysis::new(&places, start, script.len());
        analysis.run_here(&script.as_str().into());
        let predicted = analysis.findings.iter().filter_map(|finding| match &finding.effect {
            Effect::Run { argv, folder } if argv[0] == *"rec" => {
                Some((folder.path.as_str(), argv[1..].iter().cloned().map(Value::certain).collect::<Vec<_>>()))
            }
            _ => None,
        });
        let predicted: Vec<_> = predicted.collect();
        // After an error in an expansion, bash skips commands that the analysis takes to run.
        let complaints = String::from_utf8_lossy(&output.stderr);
        let is_benign = |line: &str| ["cd:", "popd:", "pushd:", "test:"].iter().any(|builtin| line.contains(builtin));
        for record in String::from_utf8_lossy(&output.stdout)
            .split_terminator('\u{2}')
            .filter(|_| complaints.lines().all(is_benign))
        {
            let fields: Vec<_> = record.split('\u{1}').collect();
            let (folder, real) = (fields[0], &fields[2..]);
            let mut fitting = predicted
                .iter()
                .filter(|(at, argv)| real.len() > 250 || fits(at, folder) && all_fit(argv, real))
                .peekable();
            let shown = || {
                predicted
                    .iter()
                    .map(|(at, argv)| format!("{at} {:?}\n", argv.iter().map(Value::sketch).collect::<Vec<_>>()))
                    .collect::<String>()
            };
            prop_assert!(
                fitting.peek().is_some(),
                "\n{script}\nbash ran {real:?} in {folder}; predicted:\n{}",
                shown()
            );
            invocations.set(invocations.get() + 1);
            exact.set(
                exact.get() + usize::from(fitting.any(|(_, argv)| argv.iter().all(|value| value.known().is_some()))),
            );
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    eprintln!("{} of {} invocations were predicted with every argument known", exact.get(), invocations.get());
    assert!(exact.get() * 10 > invocations.get() * 8, "calling everything unknown would prove nothing");
}

#[test]
fn the_parser_accepts_what_bash_accepts() {
    if !bash_is_recent() {
        return eprintln!("skipped: bash 5 is not installed");
    }
    let scratch = tempfile::tempdir().unwrap();
    let result = runner().run(&prop_oneof![1 => grammar::script(), 4 => grammar::damaged_script()], |script| {
        let is_clean = |script: &str| {
            let checked = bash(&["-n"], script, scratch.path());
            checked.status.success() && checked.stderr.is_empty()
        };
        // At some errors bash stops reading without a word, which shows when it misses one more.
        let is_accepted = || is_clean(&script) && !is_clean(&format!("{script}\n)"));
        let problem = catchnet::shell::parse(&script, MAX_DEPTH).problem;
        prop_assert!(problem.is_none() || !is_accepted(), "\n{script}\n{problem:?}");
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}
