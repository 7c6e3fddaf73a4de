//! What is saved and what is not, and how the store bears limits, crashes and crowds.

use std::fs::{self, File};
use std::time::{Duration, Instant, SystemTime};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use serde_json::{Value, json};

use crate::machine::{Machine, finish};
use crate::scratch::{STORE, exec, verdict, write_tool};

/// A file that takes no room on disk.
fn put_sparse(machine: &Machine, file: &str, size: u64) {
    machine.put(file, "");
    File::options().write(true).open(machine.at(file)).unwrap().set_len(size).unwrap();
}

#[test]
fn a_file_that_is_replaced_in_place_is_saved() {
    for command in [
        "sed -i '/a/,$d' a.txt",
        "yq -i .a a.txt",
        "perl -pi -e 's/a/b/' *.txt",
        "ruby -i -pe '$_.upcase!' a.txt",
        "gawk -i inplace 'NR > 1' a.txt",
    ] {
        let machine = Machine::with_repository();
        machine.put("a.txt", "a\n");
        machine.allow(&exec(command));
        assert_eq!(machine.rescued_files(), ["a.txt"], "{command}");
    }
}

#[test]
fn an_edit_in_place_that_cannot_be_saved_still_runs() {
    let machine = Machine::with_repository();
    machine.put("a.txt", "a\n");
    put_sparse(&machine, "big.csv", 300 << 20);
    machine.allow(&exec("sed -i 1d big.csv"));
    machine.allow(&exec("grep -rl a . | xargs sed -i s/a/b/"));
    assert_eq!(machine.rescued_files(), [""; 0]);
    machine.allow(&exec("sed -i 1d big.csv && rm a.txt"));
    assert_eq!(machine.rescued_files(), ["a.txt"]);
}

#[test]
fn only_what_git_lacks_is_copied_from_a_large_folder() {
    let machine = Machine::with_repository();
    (0..100).for_each(|n| machine.put(&format!("src/{n}.py"), format!("{n}\n")));
    machine.sh("git add -A && git commit -qm more && echo mine | tee src/1.py src/2.py src/new.py src/local.db
        git add src/2.py");
    machine.act("rm -rf src");
    assert_eq!(machine.rescued_files(), ["src/1.py", "src/2.py", "src/local.db", "src/new.py"]);
    assert_eq!(machine.objects(), 1);
    assert!(machine.succeed(&["restore"]).out.contains("Git holds 99 more files."));
    machine.act("git checkout-index -aq || true");
    assert_eq!([machine.text("src/1.py"), machine.text("src/3.py")], ["mine\n", "3\n"]);
}

#[test]
fn a_deleted_repository_is_saved_with_its_history() {
    let machine = Machine::with_repository();
    (0..100).for_each(|n| machine.put(&format!("inner/{n}.py"), format!("{n}\n")));
    machine.sh("cd inner && git init -q --template= && git add -A && git commit -qm only-here");
    machine.act("rm -rf inner");
    machine.succeed(&["restore"]);
    machine.succeed(&["restore", "--to", "../copy"]);
    for folder in ["inner", "../copy/inner"] {
        assert_eq!(machine.sh(&format!("cd {folder} && git status -s && git log --format=%s")), "only-here\n");
    }
}

#[test]
fn what_is_regenerable_is_not_even_measured() {
    let machine = Machine::with_repository();
    for folder in ["node_modules/x", "src/__pycache__", "dist", "cache", "env/lib", "../.cache/tool"] {
        put_sparse(&machine, &format!("{folder}/huge"), 1 << 30);
    }
    machine.sh("touch cache/CACHEDIR.TAG env/pyvenv.cfg");
    machine.allow(&exec(
        "rm -rf node_modules dist/* cache env ../.cache/tool; : > cache/huge; find . -name '*.pyc' -delete",
    ));
    assert!(!machine.at(STORE).exists());
    machine.put("build/script.sh", "git does not ignore this\n");
    machine.allow(&exec("rm -rf build src"));
    assert_eq!(machine.rescued_files(), ["build/script.sh", "src/app.py"]);
}

#[test]
fn file_tools_and_safe_exec_rescue() {
    let machine = Machine::new();
    ["one", "two", "three"].iter().for_each(|file| machine.put(file, file));
    machine.allow(&write_tool("one"));
    let patch = "*** Begin Patch\n*** Delete File: two\n*** End Patch\n";
    machine.allow(&json!({ "tool_name": "apply_patch", "tool_input": { "patch": patch } }));
    machine.allow(&exec("safe-exec rm three"));
    assert_eq!(finish(&mut machine.command(env!("CARGO_BIN_EXE_safe-exec"), &["rm", "three"])).code, Some(0));
    assert_eq!(machine.rescued_files(), ["three", "two", "one"]);
    let commands = Vec::from_iter(machine.rescues().iter().map(|rescue| rescue["command"].clone()));
    assert_eq!(commands, ["rm three", "apply_patch two", "write one"]);
    assert_eq!(machine.status()["rescues_this_week"], 3);
}

#[test]
fn code_in_other_languages_rescues() {
    let machine = Machine::new();
    let calls = [
        "python3 -c \"import shutil; shutil.rmtree('box')\"",
        "python3 -c \"import glob, os; [os.remove(f) for f in glob.glob('box/*.txt')]\"",
        "node -e \"for (const f of fs.readdirSync('box')) fs.unlinkSync(path.join('box', f))\"",
        "Get-ChildItem box | Remove-Item",
    ];
    for (earlier, call) in calls.into_iter().enumerate() {
        machine.put("box/-a \"b\"\n[é]*.txt", call);
        machine.allow(&exec(call));
        assert_eq!(machine.rescued_files(), vec!["box/-a \"b\"\n[é]*.txt"; earlier + 1], "{call}");
    }
}

#[test]
fn content_that_a_crash_cut_short_or_zeroed_is_stored_again() {
    let large = "all of it".repeat(200_000);
    for (content, stored) in [("all of it", "all"), ("all of it", &"\0".repeat(9)), (&large, &"\0".repeat(large.len()))]
    {
        let machine = Machine::new();
        machine.put("notes", content);
        machine.put(&format!("{STORE}/objects/{}", catchnet::store::digest(content.as_bytes())), stored);
        machine.act("rm notes");
        machine.succeed(&["restore"]);
        assert!(machine.text("notes") == content);
    }
}

#[test]
fn a_call_that_will_not_run_or_loses_nothing_saves_nothing() {
    let machine = Machine::new();
    machine.succeed(&["explain", "rm -r src"]);
    let mut trial = exec("rm -r src");
    trial["session_id"] = "catchnet-doctor".into();
    machine.allow(&trial);
    assert!(machine.block("rm -r src; cat .env").is_some());
    machine.allow(&exec("echo more >> src/app.py; echo new > new.txt; mv src lib; rm -f missing"));
    assert!(!machine.at(STORE).exists());
}

#[test]
fn too_much_is_blocked_until_the_user_permits_it() {
    let machine = Machine::new();
    put_sparse(&machine, "data/huge", 257 << 20);
    let reason = machine.block("rm -r data").unwrap();
    assert!(reason.contains("with data they come to more than 256 MiB.\nRule: rescue.failed"), "{reason}");
    assert!(reason.contains("with mv in a call of its own"), "{reason}");
    assert_eq!(machine.block("mv data data.old"), None);
    machine.permit("rm -r data");
    machine.allow(&exec("rm -r data"));
    assert_eq!(machine.objects(), 0);

    (0..=20_000).for_each(|n| drop(File::create(machine.at(&format!("src/{n}"))).unwrap()));
    assert!(machine.block("rm -r src").unwrap().contains("more than 20000 files"));
    machine.set_policy(json!({ "destructive_command_protection": { "overrides": { "rescue.failed": "off" } } }));
    assert_eq!(machine.block("rm -r data"), None);
}

#[test]
fn overwrites_are_evicted_before_deletes() {
    let machine = Machine::new();
    machine.set_policy(json!({ "rescue": { "max_size_mib": 1 } }));
    machine.put("deleted", vec![0; 300_000]);
    machine.allow(&exec("rm deleted"));
    for round in 1..=5 {
        machine.put(&format!("edited-{round}"), vec![round; 300_000]);
        machine.allow(&write_tool(&format!("edited-{round}")));
    }
    assert_eq!(machine.objects(), 3);
    assert_eq!(machine.rescued_files(), ["edited-5", "edited-4", "deleted"]);
}

#[test]
fn old_rescues_and_leftovers_go_once_a_day() {
    let machine = Machine::new();
    machine.allow(&exec("rm src/app.py"));
    let manifest = format!("{STORE}/rescues/{}.json", machine.rescues()[0]["id"].as_str().unwrap());
    let mut old: Value = serde_json::from_str(&machine.text(&manifest)).unwrap();
    old["time"] = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(15 * 24)).to_string().into();
    machine.put(&manifest, old.to_string());
    machine.put(&format!("{STORE}/objects/.new-left"), "half");
    machine.put(&format!("{STORE}/rescues/cut.json"), "");
    assert_eq!((machine.rescues().len(), machine.objects()), (0, 2));

    let yesterday = SystemTime::now() - Duration::from_hours(25);
    File::options().write(true).open(machine.at(STORE).join("lock")).unwrap().set_modified(yesterday).unwrap();
    machine.allow(&exec("rm ../Documents/notes.md"));
    assert_eq!((machine.objects(), machine.at(&manifest).exists()), (1, false));
}

/// Restores every listed rescue, which checks each file against its digest, and gives how many files each has.
fn restore_all(machine: &Machine) -> Vec<usize> {
    let restore = |rescue: Value| {
        let id = rescue["id"].as_str().unwrap();
        machine.succeed(&["restore", id, "--to", &format!("../restored/{id}")]);
        rescue["files"].as_array().unwrap().len()
    };
    machine.rescues().into_iter().map(restore).collect()
}

#[test]
fn a_killed_hook_leaves_a_whole_rescue_or_none() {
    let machine = Machine::new();
    // The store fills every few rounds, so pruning is interrupted too.
    machine.set_policy(json!({ "rescue": { "max_size_mib": 1 } }));
    let fill = |round| (0..60).for_each(|n| machine.put(&format!("data/{n}"), format!("{round} {n}\n")));
    fill(0);
    let start = Instant::now();
    machine.allow(&exec("rm -r data"));
    let (whole, mut runner) = (start.elapsed(), proptest::test_runner::TestRunner::default());
    for round in 1..=40 {
        fill(round);
        let mut hook = machine.start_hook(&exec("rm -r data"));
        std::thread::sleep(whole.mul_f64((0.0..1.5_f64).new_tree(&mut runner).unwrap().current()));
        hook.kill().unwrap();
        hook.wait().unwrap();
        let counts = restore_all(&machine);
        assert!(!counts.is_empty() && counts.iter().all(|files| *files == 60), "{counts:?}");
    }
    machine.act("rm -r data");
    machine.succeed(&["restore"]);
    assert_eq!(machine.text("data/59"), "40 59\n");
}

#[test]
fn many_hooks_at_once_each_get_their_rescue() {
    for max_size_mib in [2048, 1] {
        let machine = Machine::new();
        machine.set_policy(json!({ "rescue": { "max_size_mib": max_size_mib } }));
        for n in 0..24 {
            machine.put(&format!("{n}/shared"), "the same in each\n");
            machine.put(&format!("{n}/own"), vec![n; 100_000]);
        }
        let hooks = Vec::from_iter((0..24).map(|n| machine.start_hook(&exec(&format!("rm -r {n}")))));
        assert!(hooks.into_iter().map(verdict).all(|block| block.is_none()));
        let counts = restore_all(&machine);
        assert!(counts.iter().all(|files| *files == 2));
        assert!(if max_size_mib == 1 { (8..=10).contains(&counts.len()) } else { counts.len() == 24 }, "{counts:?}");
        assert_eq!(fs::read_dir(machine.at(STORE).join("objects")).unwrap().count(), counts.len() + 1);
    }
}
