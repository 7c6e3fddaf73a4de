//! The law: after the hook has allowed a command and it has run, all work is in the tree, in git, or restored.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use crate::machine::Machine;

const FILES: [&str; 6] = ["a.txt", "b.txt", "lib/c.txt", "lib/deep/d e.txt", "lib/rows.db", "topic.txt"];

/// Really run, so every path is relative and stays in the scratch folder.
const DELETES: &[&str] = &[
    "rm -rf lib",
    "rm -f a.txt lib/*.txt",
    "cd lib && rm -r ./*",
    "find . -name '*.txt' -delete",
    "find lib -type f -exec rm {} +",
    "find lib -type f -print0 | xargs -0 rm",
    "for f in *.txt; do : > \"$f\"; done",
    "mv a.txt b.txt",
    "cp b.txt lib/c.txt",
    "truncate -s 0 a.txt lib/rows.db",
    "echo new | tee a.txt",
    "ln -sf b.txt a.txt",
    "mv lib old && rm -rf old",
    "mv lib old && find old -type f -delete",
    "mv a.txt moved && echo new > moved",
    "mv a.txt moved; mv b.txt moved",
    "mkdir box && mv a.txt lib box && rm -r box",
    "git rm -rf lib",
    "git mv -f last a.txt",
    "git rm -f '*.txt'",
];
const DISCARDS: &[&str] = &[
    "git reset --hard",
    "git reset --hard topic",
    "git reset --hard HEAD~1",
    "git stash; git reset --hard",
    "git stash -u && git reset --hard topic",
    "git commit -am wip && git reset --hard",
    "git add a.txt && git commit -m wip && git reset --hard",
    "git add -A && git reset --hard",
    "git stash push -- a.txt && git checkout -- a.txt b.txt",
    "git stash push -u lib && git clean -fd lib",
    "git commit -m wip lib && git checkout HEAD -- lib",
    "git checkout --orphan fresh && git commit -m first && git branch -D main",
    "git branch backup && git stash && git reset --hard HEAD~1",
    "git checkout -- a.txt",
    "git checkout HEAD -- lib",
    "git checkout topic -- .",
    "git checkout -f topic",
    "git stash && git switch -f topic",
    "git restore .",
    "git restore -SW lib",
    "git reset && git checkout .",
    "git reset && git clean -fd",
    "git restore --staged . && git stash && git clean -fd",
    "git switch -c try && git reset --hard HEAD~1",
    "git clean -fd",
    "git clean -fdx lib",
    "git stash -u && git clean -fd",
    "git reset --hard && git clean -fd",
    "git stash clear",
    "git stash apply && git stash drop",
    "git branch -D topic",
    "git tag archived topic && git branch -D topic",
    "git checkout -B topic",
    "git rm -rf .",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum FileState {
    Committed,
    Edited,
    Staged,
    StagedAndEdited,
    AssumedUnchanged,
    Unindexed,
    Untracked,
    Absent,
}

#[derive(Debug)]
struct State {
    files: [FileState; FILES.len()],
    has_stash: bool,
    /// Enough files that the rescue asks git about them.
    is_large: bool,
    is_backed_up: bool,
}

fn states() -> impl Strategy<Value = State> {
    use FileState::*;
    let unusual = vec![Edited, Staged, StagedAndEdited, AssumedUnchanged, Unindexed, Untracked, Untracked, Absent];
    let file = prop_oneof![2 => Just(Committed), 1 => prop::sample::select(unusual)];
    (prop::array::uniform6(file), any::<[bool; 3]>()).prop_map(|(files, [has_stash, is_large, is_backed_up])| State {
        files,
        has_stash,
        is_large,
        is_backed_up,
    })
}

/// Every piece of work is one line that starts with `work`, and no two are alike.
fn build(state: &State) -> Machine {
    use FileState::*;
    let machine = Machine::new();
    machine.put(".gitignore", ".env\n*.db\n");
    (0..if state.is_large { 70 } else { 1 }).for_each(|n| machine.put(&format!("lib/{n}.txt"), format!("work {n}\n")));
    let mut script = String::from(
        "set -e; git init -qb main --template=; git add -A; git commit -qm first; git switch -qc topic
         echo work on topic > topic.txt; git add -A; git commit -qm topic; git switch -q main; mkdir lib/deep\n",
    );
    let each = |wanted: &[FileState], line: &str| -> String {
        let files = FILES.iter().zip(state.files).filter(|(_, state)| wanted.contains(state));
        files.map(|(file, _)| format!("f='{file}'; {line}\n")).collect()
    };
    let tracked = [Committed, Edited, Staged, StagedAndEdited, AssumedUnchanged, Unindexed];
    script += &each(&tracked, r#"echo "work committed in $f" > "$f"; git add -f "$f""#);
    script += "echo work in the last commit > last; git add last; git commit -qm last\n";
    script += if state.is_backed_up { "git tag kept-main; git tag kept-topic topic\n" } else { "" };
    script += if state.has_stash { "echo work stashed >> last; git stash -q\n" } else { "" };
    script += &each(&[Staged, StagedAndEdited], r#"echo "work staged in $f" >> "$f"; git add -f "$f""#);
    script += &each(&[AssumedUnchanged], r#"git update-index --assume-unchanged "$f""#);
    script += &each(&[Unindexed], r#"git rm -q --cached "$f""#);
    let edited = [Edited, StagedAndEdited, AssumedUnchanged, Unindexed, Untracked];
    script += &each(&edited, r#"echo "work edited in $f" >> "$f""#);
    machine.sh(&script);
    machine
}

/// The work that files, the index, refs and stashes hold. The reflog does not count.
fn work(machine: &Machine) -> BTreeSet<String> {
    let found = machine.sh("grep -rh --exclude-dir=.git ^work .
        git rev-list --objects --no-object-names --all --indexed-objects $(git stash list --format=%H) |
            git cat-file --batch | grep -a ^work");
    found.lines().map(String::from).collect()
}

/// Gives how many times the hook allowed a command and how many it blocked one.
fn hold_to_the_law(commands: &[&str]) -> [usize; 2] {
    let counts = std::cell::Cell::new([0, 0]);
    let cases = std::env::var("PROPTEST_CASES").map_or(4, |cases| cases.parse().unwrap());
    for command in commands {
        let check = |state: State| {
            let machine = build(&state);
            let ([allowed, blocked], before) = (counts.get(), work(&machine));
            if machine.block(command).is_some() {
                counts.set([allowed, blocked + 1]);
                return Ok(());
            }
            counts.set([allowed + 1, blocked]);
            machine.shell(command).output().unwrap();
            if !machine.rescues().is_empty() {
                machine.succeed(&["restore", "--to", "restored"]);
            }
            prop_assert_eq!(Vec::from_iter(before.difference(&work(&machine)).cloned()), Vec::<String>::new());
            Ok(())
        };
        let config = Config { cases, failure_persistence: None, max_shrink_iters: 40, ..Config::default() };
        TestRunner::new(config).run(&states(), check).unwrap_or_else(|failure| panic!("{command}: {failure}"));
    }
    counts.get()
}

#[test]
fn no_delete_loses_work_or_is_blocked() {
    assert_eq!(hold_to_the_law(DELETES)[1], 0);
}

#[test]
fn no_allowed_discard_loses_work() {
    let [allowed, blocked] = hold_to_the_law(DISCARDS);
    println!("{allowed} allowed, {blocked} blocked");
    assert!(allowed > DISCARDS.len() / 2 && blocked > DISCARDS.len() / 2);
}
