//! How each git subcommand changes what a later discard in the same call would lose.

use super::{COMMIT_VALUED, Git, SWITCH_VALUED, folder, has_branch, is_exclusion, top_level};
use crate::analysis::Analysis;
use crate::effect::{Effect, GitStep, Reach, Target};
use crate::programs::options::Options;
use crate::text::listed;
use crate::value::{HOLE, Value};

/// These leave files and refs alone, or all that they do to them is among their other effects.
const NEUTRAL: &str = "status diff log show blame annotate cat-file grep rev-parse rev-list ls-files ls-tree ls-remote
    describe shortlog help version merge-base check-ignore for-each-ref show-ref fsck reflog gc prune count-objects
    config clean clone name-rev cherry diff-tree diff-index diff-files";
const CHANGES_FILES: &str = "apply mv submodule format-patch archive lfs sparse-checkout update-index init";
const STASH_OPTIONS: &str = "-u --include-untracked -a --all -q --quiet -m --message -k --keep-index";

impl Git<'_> {
    pub(super) fn record_step(&self, analysis: &mut Analysis, name: &str) {
        if name.is_empty() || listed(NEUTRAL, name) {
            return;
        }
        let options = self.options(match name {
            "commit" => COMMIT_VALUED,
            "checkout" | "switch" => SWITCH_VALUED,
            _ => "-m --message -X --strategy-option --chmod --format --sort --contains --merged --no-merged",
        });
        if listed("fetch pull", name) && options.has("-p --prune") {
            analysis.git_step(folder(analysis), remotes_dropped(), false);
        }
        let step = match name {
            "add" | "stage" | "push" | "rm" if options.has("-n --dry-run") => None,
            "add" | "stage" => Some(add(analysis, &options)),
            "commit" => Some(commit(analysis, &options)),
            "stash" => stash(analysis, &options),
            "checkout" | "switch" => switch(analysis, &options, name),
            "branch" | "tag" => name_commit(&options, name),
            "push" => push(&options),
            "fetch" => Some(GitStep::Fetched),
            "merge" if options.operands.len() == 1 && !options.has("--squash --no-commit -s --strategy") => {
                analysis.git_step(folder(analysis), GitStep::Merged, false);
                Some(GitStep::Kept(options.operands[0].clone()))
            }
            "merge" | "pull" | "cherry-pick" | "revert" | "am" | "rebase" => Some(GitStep::Merged),
            "worktree" if options.word(0) == "remove" => {
                options.operands.get(1).map(|tree| GitStep::RemovedWorktree(analysis.file(tree)))
            }
            "worktree" => None,
            "symbolic-ref" if options.operands.len() < 2 => None,
            "remote" if !listed("remove rm prune update", options.word(0)) => None,
            "reset" if options.has("--h[ard]") => None,
            "reset" if options.operands.is_empty() || options.word(0) == "HEAD" || options.separator == Some(0) => {
                Some(GitStep::Unstaged)
            }
            "restore" => options.has("-S --st[aged]").then_some(GitStep::Unstaged),
            "rm" => options.has("--cached").then_some(GitStep::ChangedFiles),
            _ if listed(CHANGES_FILES, name) => Some(GitStep::ChangedFiles),
            _ => Some(GitStep::Unknown),
        };
        // These fail only for causes that the repository shows, so a `;` after them is as good as `&&`.
        let is_sure = match &step {
            Some(GitStep::Staged { paths, .. }) => paths.is_empty(),
            Some(GitStep::Stashed(_, paths)) => paths.is_empty() && !options.has_other_than(STASH_OPTIONS),
            _ => false,
        };
        step.into_iter().for_each(|step| analysis.git_step(folder(analysis), step, is_sure));
    }
}

/// What pathspecs name. A pattern is an unknown path, and an exclusion makes all of them unknown.
fn locate(analysis: &Analysis, pathspecs: &[Value]) -> Vec<Target> {
    let unknown = || Target::local(HOLE.into());
    let one =
        |path: &Value| if path.sketch().contains(['*', '?', '[', ':']) { unknown() } else { analysis.entry(path) };
    if pathspecs.iter().any(is_exclusion) { vec![unknown()] } else { pathspecs.iter().map(one).collect() }
}

fn add(analysis: &Analysis, options: &Options) -> GitStep {
    let is_partial = options.has_other_than("-A --all -u --update -v --verbose");
    let paths = match options.operands.as_slice() {
        _ if options.has("-f --force") => return GitStep::ChangedFiles,
        [] if !is_partial && options.has("-A --all -u --update") => Vec::new(),
        [only] if !is_partial && (only == ":/" || Some(analysis.file(only).path) == top_level(analysis)) => Vec::new(),
        paths @ [_, ..] if !is_partial => locate(analysis, paths),
        _ => vec![Target::local(HOLE.into())],
    };
    GitStep::Staged { paths, untracked: !options.has("-u --update") }
}

fn commit(analysis: &Analysis, options: &Options) -> GitStep {
    let reach = match () {
        () if options.has("--dry-run --short --porcelain --long -p --patch --interactive --pathspec-from-file") => {
            Reach::Part
        }
        () if options.has("-a --all") || !options.operands.is_empty() => Reach::Tracked,
        () if options.has("-o --only") => Reach::Part,
        () => Reach::Staged,
    };
    GitStep::Committed(reach, locate(analysis, &options.operands))
}

fn stash(analysis: &Analysis, options: &Options) -> Option<GitStep> {
    let paths = match options.word(0) {
        "list" | "show" | "create" | "drop" | "clear" => return None,
        "apply" => return Some(GitStep::Applied(super::discards::named_stash(options))),
        "pop" | "branch" => return Some(GitStep::Popped),
        "save" => &[],
        "push" => options.after(1),
        _ => options.after(0),
    };
    let reach = match () {
        () if options.has("-p --patch -S --staged --pathspec-from-file") => Reach::Part,
        () if options.has("-a --all") => Reach::Ignored,
        () if options.has("-u --include-untracked") => Reach::Untracked,
        () => Reach::Tracked,
    };
    Some(GitStep::Stashed(reach, locate(analysis, paths)))
}

fn switch(analysis: &Analysis, options: &Options, name: &str) -> Option<GitStep> {
    let first = options.operands.first().cloned();
    // An orphan holds none of the commits that it starts from.
    if let Some(new) = options.value("--orphan") {
        return Some(GitStep::Switched { to: new.clone(), start: None });
    } else if let Some(new) = options.value("-b -B -c -C --create --force-create") {
        return Some(GitStep::Switched { to: new.clone(), start: Some(first.unwrap_or_else(|| "HEAD".into())) });
    }
    // With paths it is a discard, which speaks for itself.
    let last = analysis.findings.last().map(|finding| &finding.effect);
    let has_paths = matches!(last, Some(Effect::Discard { what, .. }) if !what.pathspecs().is_empty());
    match first.filter(|_| name == "switch" || !has_paths)? {
        _ if options.has("-m --merge -p --patch") => Some(GitStep::Unknown),
        to if options.has("-d --detach") && has_branch(analysis, to.sketch()) => Some(GitStep::Unknown),
        to => Some(GitStep::Switched { to, start: None }),
    }
}

/// `git branch NAME [COMMIT]` and `git tag NAME [COMMIT]`.
fn name_commit(options: &Options, name: &str) -> Option<GitStep> {
    match options.operands.as_slice() {
        [] => None,
        // A forced change to a branch is a discard.
        _ if name == "branch" && options.has("-D -f --force") && !options.has("-r --remotes -m --move") => None,
        names if options.has("-d --delete") && !options.has("-r --remotes") => {
            let kind = if name == "tag" { "tags" } else { "heads" };
            Some(GitStep::Dropped(
                names.iter().map(|it| format!("refs/{kind}/{}", it.known().unwrap_or("*"))).collect(),
            ))
        }
        _ if options.has("-l --list -u --set-upstream-to") => None,
        [from, _] if name == "branch" && options.has("-c --copy") => Some(GitStep::Kept(from.clone())),
        _ if options.has_other_than("-a -q --no-track --annotate") && !(name == "tag" && options.has("-m")) => {
            Some(GitStep::Unknown)
        }
        [_, rest @ ..] => Some(GitStep::Kept(rest.first().cloned().unwrap_or_else(|| "HEAD".into()))),
    }
}

fn remotes_dropped() -> GitStep {
    GitStep::Dropped(vec!["refs/remotes/*".into()])
}

fn push(options: &Options) -> Option<GitStep> {
    let is_plain = !options.has_other_than("-u --set-upstream -q --quiet --no-verify --tags --follow-tags");
    match options.after(1) {
        _ if !is_plain => Some(remotes_dropped()),
        [refspec] if !refspec.sketch().starts_with([':', '+']) => {
            Some(GitStep::Kept(refspec.derive(refspec.sketch().split(':').next()?)))
        }
        _ => None,
    }
}
