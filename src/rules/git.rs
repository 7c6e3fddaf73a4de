//! Rules about git. Ids are CC Safety Net's where it has the same rule.

const CHANGES: &str = "discard {}";
const STASH_FIRST: &str = "Save the work first, in the same command: `git stash && …`.";
const STASH_PATHS: &str = "Use `git stash push -- PATH`, which undoes the changes and keeps a copy.";
const ASK: &str = "Ask the user to run it.";

rules! {
    RESET_HARD "git.reset-hard" Standard: CHANGES,
        "Use `git stash && git reset --hard`. To leave commits behind, use `git reset --keep COMMIT`.",
        blocks "git reset --hard", allows "git reset --soft HEAD~1";
    RESET_MERGE "git.reset-merge" Standard: CHANGES, "Use `git merge --abort` or `git reset --keep`.",
        blocks "git reset --merge", allows "git reset --keep";
    CHECKOUT_FORCE "git.checkout-force" Standard: CHANGES, STASH_FIRST,
        blocks "git checkout -f feature", allows "git checkout feature";
    CHECKOUT_PATHS "git.checkout-double-dash" Standard: CHANGES, STASH_PATHS,
        blocks "git checkout -- src/app.py", allows "git checkout -b fix";
    CHECKOUT_REF_PATHS "git.checkout-ref-path" Standard: CHANGES, STASH_PATHS,
        blocks "git checkout HEAD -- src", allows "git show HEAD:src/app.py";
    CHECKOUT_AMBIGUOUS "git.checkout-ambiguous" Standard: CHANGES, STASH_PATHS,
        blocks "git checkout feature src/app.py", allows "git checkout -b fix feature";
    CHECKOUT_PATHS_FILE "git.checkout-pathspec-from-file" Standard: CHANGES, STASH_PATHS,
        blocks "git checkout --pathspec-from-file=undo.txt", allows "git add --pathspec-from-file=undo.txt";
    SWITCH_DISCARD "git.switch-discard-changes" Standard: CHANGES, STASH_FIRST,
        blocks "git switch --discard-changes feature", allows "git switch feature";
    SWITCH_FORCE "git.switch-force" Standard: CHANGES, STASH_FIRST,
        blocks "git switch -f feature", allows "git switch -c fix";
    RESTORE "git.restore-unstaged" Standard: CHANGES, STASH_PATHS,
        blocks "git restore src/app.py", allows "git restore --staged src/app.py";
    RESTORE_WORKTREE "git.restore-worktree" Standard: CHANGES, STASH_PATHS,
        blocks "git restore --staged --worktree .", allows "git restore --staged .";
    READ_TREE "git.read-tree-reset" Standard: CHANGES, STASH_FIRST,
        blocks "git read-tree --reset -u HEAD", allows "git read-tree HEAD";
    RM_FORCE "git.rm-force" Standard: CHANGES, "Use `git rm` without -f, or `git rm --cached`.",
        blocks "git rm -rf .", allows "git rm -r --cached .";
    CLEAN "git.clean-force" Standard: "delete {}",
        "List them with `git clean -n` and remove the ones you mean with rm, or use `git stash -u`.",
        blocks "git clean -fd", allows "git clean -nd";
    STASH_DROP "git.stash-drop" Standard: CHANGES, "Leave the stash, or apply and drop it with `git stash pop`.",
        blocks "git stash drop", allows "git stash pop";
    STASH_CLEAR "git.stash-clear" Standard: CHANGES, ASK,
        blocks "git stash clear", allows "git stash list";
    BRANCH_DELETE "git.branch-force-delete" Standard: "lose {}",
        "Use `git branch -d`, which refuses to lose commits, or rename the branch with `git branch -m`.",
        blocks "git branch -D feature", allows "git branch -d feature";
    REF_MOVE "git.ref-overwrite" Standard: "lose {}", "Use a new name, or first keep the old tip with `git branch`.",
        blocks "git branch -f feature main", allows "git branch fix main";
    WORKTREE_REMOVE "git.worktree-remove-force" Standard: CHANGES,
        "Commit or stash in that worktree, then use `git worktree remove` without --force.",
        blocks "git worktree remove --force ../review", allows "git worktree remove ../review";
    SUBMODULE "git.submodule-force" Standard: CHANGES, "Commit or stash in the submodule, and leave out --force.",
        blocks "git submodule deinit -f vendor/lib", allows "git submodule update --init";
    REFLOG "git.reflog-delete" Standard: "erase the reflog, the only record of lost commits", ASK,
        blocks "git reflog expire --expire=now --all", allows "git reflog";
    PRUNE "git.prune-now" Standard: "erase unreachable commits for good", "Use plain `git gc`.",
        blocks "git gc --prune=now", allows "git gc";
    REWRITE "git.rewrite-history" Standard: "rewrite all history", "Do it in a fresh clone under a temporary folder.",
        blocks "git filter-repo --path src", allows "git filter-repo --analyze";
    PUSH_FORCE "git.push-force" Standard: "overwrite commits on {}", "Use `git push --force-with-lease`.",
        blocks "git push --force", allows "git push --force-with-lease";
    PUSH_DELETE "git.push-delete" Standard: "delete a branch or tag on {}", ASK,
        blocks "git push origin --delete feature", allows "git push origin feature";
    PUSH_MIRROR "git.push-mirror" Standard: "overwrite and delete refs on {}", "Push the branches that you mean by name.",
        blocks "git push --mirror", allows "git push --all";
    METADATA "rm.git-metadata" Always: "damage the repository's own data in {}", "Use git commands to change it.",
        blocks "rm -rf .git", allows "rm .git/index.lock";
    FIND_METADATA "find.delete-git-metadata" Always: "damage the repository's own data in {}",
        "Leave it out with `-not -path '*/.git/*'`.",
        blocks "find . -name '*HEAD' -delete", allows "find . -name '*.orig' -delete";
}
