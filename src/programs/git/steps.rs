//! How each git subcommand changes what a later discard in the same call would lose.

use super::discards::has_branch;
use super::{Git, folder, top_level};
use crate::analysis::Analysis;
use crate::effect::{Effect, Finding, GitStep, Reach, Target};
use crate::programs::options::Options;
use crate::repository::current_branch;
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};

/// These leave files and refs alone, or all that they do to them is among their other effects.
const NEUTRAL: &str = "status diff log show blame annotate cat-file grep rev-parse rev-list ls-files ls-tree ls-remote
    describe shortlog help version merge-base check-ignore for-each-ref show-ref fsck reflog gc prune count-objects
    config clean clone name-rev cherry diff-tree diff-index diff-files";
const CHANGES_FILES: &str = "apply mv submodule format-patch archive lfs sparse-checkout update-index init";

impl Git<'_> {
    /// Prints the current branch if the command asks for it, so that `origin/$(…)` is a known revision.
    pub(super) fn print_branch(&self, analysis: &mut Analysis, name: &str) {
        let is_asked = match (name, self.arguments) {
            ("branch", [only]) => only == "--show-current",
            ("rev-parse" | "symbolic-ref", [option, head]) => {
                head == "HEAD" && option == if name == "rev-parse" { "--abbrev-ref" } else { "--short" }
            }
            _ => false,
        };
        let branch = || {
            let may_switch = |finding: &Finding| {
                matches!(finding.effect, Effect::Git { step: GitStep::Switched { .. } | GitStep::Unknown, .. })
            };
            analysis.spend(analysis.findings.len() / 16);
            let is_settled = analysis.has_fuel() && !analysis.findings.iter().any(may_switch);
            current_branch(analysis.world, &top_level(analysis).filter(|_| is_settled)?)
        };
        if let Some(branch) = is_asked.then(branch).flatten() {
            analysis.print(Stream::line(branch.into()));
        }
    }

    pub(super) fn record_step(&self, analysis: &mut Analysis, name: &str) {
        if name.is_empty() || listed(NEUTRAL, name) {
            return;
        }
        let options = self.options(match name {
            "commit" => "-m --message -F --file -C -c -t --author --date --fixup --squash --trailer -S? -u?",
            "checkout" | "switch" => "-b -B -c -C --create --force-create --orphan",
            _ => "-m --message -X --strategy-option --chmod --format --sort --contains --merged --no-merged",
        });
        if listed("fetch pull", name) && options.has("-p --prune") {
            analysis.git_step(folder(analysis), remotes_dropped(), false);
        }
        let step = match name {
            "add" | "stage" | "push" | "rm" if options.has("-n --dry-run") => None,
            "add" | "stage" => Some(add(analysis, &options)),
            "commit" => Some(commit(&options)),
            "stash" => stash(&options),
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
            step => matches!(step, Some(GitStep::Stashed(_))) && !options.has_other_than(STASH_OPTIONS),
        };
        step.into_iter().for_each(|step| analysis.git_step(folder(analysis), step, is_sure));
    }
}

const STASH_OPTIONS: &str = "-u --include-untracked -a --all -q --quiet -m --message -k --keep-index";

fn add(analysis: &Analysis, options: &Options) -> GitStep {
    let is_partial = options.has_other_than("-A --all -u --update -v --verbose");
    let is_plain = |path: &Value| !path.sketch().contains(['*', '?', '[', ':']);
    let locate = |path: &Value| if is_plain(path) { analysis.entry(path) } else { Target::local(HOLE.into()) };
    let paths = match options.operands.as_slice() {
        _ if options.has("-f --force") => return GitStep::ChangedFiles,
        [] if !is_partial && options.has("-A --all -u --update") => Vec::new(),
        [only] if !is_partial && (only == ":/" || Some(analysis.file(only).path) == top_level(analysis)) => Vec::new(),
        paths @ [_, ..] if !is_partial => paths.iter().map(locate).collect(),
        _ => vec![Target::local(HOLE.into())],
    };
    GitStep::Staged { paths, untracked: !options.has("-u --update") }
}

fn commit(options: &Options) -> GitStep {
    let is_partial = !options.operands.is_empty()
        || options.has("--dry-run --short --porcelain --long -p --patch --interactive -o --only --pathspec-from-file");
    GitStep::Committed(match () {
        () if is_partial => Reach::Part,
        () if options.has("-a --all") => Reach::Tracked,
        () => Reach::Staged,
    })
}

fn stash(options: &Options) -> Option<GitStep> {
    let has_paths = match options.word(0) {
        "list" | "show" | "create" | "drop" | "clear" => return None,
        "apply" => return Some(GitStep::Applied(super::discards::named_stash(options))),
        "pop" | "branch" => return Some(GitStep::Popped),
        "save" => false,
        "push" => options.operands.len() > 1,
        _ => !options.operands.is_empty(),
    };
    Some(GitStep::Stashed(match () {
        () if has_paths || options.has("-p --patch -S --staged --pathspec-from-file") => Reach::Part,
        () if options.has("-a --all") => Reach::Ignored,
        () if options.has("-u --include-untracked") => Reach::Untracked,
        () => Reach::Tracked,
    }))
}

fn switch(analysis: &Analysis, options: &Options, name: &str) -> Option<GitStep> {
    let first = options.operands.first().cloned();
    if let Some(new) = options.value("-b -B -c -C --create --force-create --orphan") {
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
        [branch] if !branch.sketch().contains([':', '+']) => Some(GitStep::Kept(branch.clone())),
        _ => None,
    }
}
