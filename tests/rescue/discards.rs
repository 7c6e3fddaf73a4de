//! What a blocked discard says, and what asking git does not do.

use std::fs;

use serde_json::json;

use crate::machine::Machine;

#[test]
fn a_block_says_what_is_at_stake() {
    let machine = Machine::with_repository();
    machine.sh("git switch -qc topic && touch a b c && git add -A && git commit -qm more && git switch -q main
        echo 1 > src/app.py && git stash push -qm idea && git switch -q topic && echo 2 | tee a b c src/app.py new");
    for (command, at_stake) in [
        ("git reset --hard", "discard 4 files with uncommitted changes: a, b, c, …."),
        ("git restore src", "discard 1 file with uncommitted changes: src/app.py."),
        ("git clean -fdx", "delete 2 untracked files: .env, new."),
        ("git stash && git reset --hard main", "discard 1 commit that no other branch holds."),
        ("git stash drop", "discard the changes in stash@{0}: On main: idea."),
        ("git stash && make && git reset --hard", "that an earlier command of this call may leave."),
    ] {
        let reason = machine.block(command).unwrap();
        assert!(reason.contains(at_stake), "{reason}");
    }
}

#[test]
fn a_blocks_advice_is_allowed() {
    let machine = Machine::with_repository();
    machine.sh("git commit -qm own --allow-empty && git branch old && echo 1 | tee src/app.py new");
    for (blocked, advice, followed) in [
        ("git reset --hard", "git stash && git reset --hard", "git stash && git reset --hard"),
        ("git branch -D old && git reset --hard @~", "git reset --keep", "git reset --keep HEAD~1"),
        ("git checkout -f old", "git stash && ", "git stash && git checkout -f old"),
        ("git restore src", "git stash push -- PATH", "git stash push -- src"),
        ("git clean -f", "with rm", "git clean -n; rm new"),
        ("git stash; make; git reset --hard", "git stash -u &&", "make; git stash -u && git reset --hard"),
        ("git branch -D old; git branch -f main @~", "git branch`", "git branch keep main && git branch -f main @~"),
    ] {
        let reason = machine.block(blocked).unwrap();
        assert!(reason.contains(advice), "{reason}");
        assert_eq!(machine.block(followed), None);
    }
    machine.set_policy(json!({ "safety": { "level": "strict" } }));
    assert!(machine.block("git stash && git reset --hard").unwrap().contains("`git stash -u` clears"));
    assert_eq!(machine.block("git stash -u"), None);
}

#[test]
fn asking_git_starts_nothing_and_changes_nothing() {
    let machine = Machine::with_repository();
    machine.put("spy", format!("#!/bin/sh\necho \"$@\" >> '{}'\n", machine.at("../started").display()));
    (0..70).for_each(|n| machine.put(&format!("src/{n}.py"), "x\n"));
    machine.sh(
        "set -e; chmod +x spy; git init -q ../lib; cd ../lib; echo 1 > f; git add f; git commit -qm f; cd ../project
        git -c protocol.file.allow=always submodule -q add ../lib lib; git add -A; git commit -qm more
        echo 2 > src/app.py; git stash -q; git branch done; git config submodule.recurse true
        for key in core.fsmonitor core.pager pager.log diff.external diff.spy.textconv gpg.program; do
            git config $key \"$PWD/spy\"; done
        git config log.showSignature true; mkdir -p .git/hooks .git/info; cp spy .git/hooks/post-index-change
        git config -f .git/extra filter.a.b.clean \"$PWD/spy\"; git config include.path extra
        echo '* filter=a.b diff=spy' > .git/info/attributes
        git -C lib config filter.inner.process \"$PWD/spy\"; echo '* filter=inner' > .git/modules/lib/info/attributes
        touch -t 200101010000 src/* lib/f",
    );
    let index = fs::read(machine.at(".git/index")).unwrap();
    for command in ["git reset --hard", "git checkout done -- .", "git clean -fd", "git branch -D done", "rm -r src"] {
        assert_eq!(machine.block(command), None);
    }
    assert!(machine.block("git stash drop").is_some());
    assert!(!machine.at("../started").exists());
    assert_eq!(fs::read(machine.at(".git/index")).unwrap(), index);
    machine.shell("git -c core.fsmonitor=false status").output().unwrap();
    assert!(machine.at("../started").exists(), "git itself would have started the filter");
}

#[test]
fn a_failing_git_keeps_the_block() {
    let machine = Machine::with_repository();
    assert_eq!(machine.block("git reset --hard"), None);
    machine.put(".git/index", "damaged");
    assert!(machine.block("git reset --hard").unwrap().contains("git.reset-hard"));
}

#[test]
fn a_permitted_discard_is_rescued() {
    let machine = Machine::with_repository();
    machine.put("src/app.py", "edited\n");
    machine.put("notes/new.md", "new\n");
    machine.permit("git reset --hard && git clean -fd");
    machine.act("git reset --hard && git clean -fd");
    machine.succeed(&["restore", "--force"]);
    assert_eq!([machine.text("src/app.py"), machine.text("notes/new.md")], ["edited\n", "new\n"]);
}

#[test]
fn git_keeps_a_staged_version_that_is_not_rescued() {
    let machine = Machine::with_repository();
    machine.sh("echo staged > src/app.py && git add -A && echo edited > src/app.py");
    machine.act("git rm -qf src/app.py");
    machine.succeed(&["restore"]);
    assert_eq!(machine.text("src/app.py"), "edited\n");
    assert_eq!(machine.sh("git fsck --lost-found > /dev/null && cat .git/lost-found/other/*"), "staged\n");
}

#[test]
fn a_removed_worktrees_ignored_files_are_rescued() {
    let machine = Machine::with_repository();
    machine.sh("git worktree add -q ../review && echo rows > ../review/local.db");
    machine.act("git worktree remove ../review");
    machine.succeed(&["restore"]);
    assert_eq!(machine.text("../review/local.db"), "rows\n");
}
