//! The git subcommands that throw work away, here or on a remote.

use super::{Git, SWITCH_VALUED, folder, top_level};
use crate::analysis::Analysis;
use crate::effect::{Discarded, Effect};
use crate::pattern;
use crate::programs::options::Options;
use crate::rules::{Rule, git as rules};
use crate::text::listed;
use crate::value::{HOLE, Value};

const FORCE: &str = "-f --f[orce]";
const DRY_RUN: &str = "-n --dry[-run]";
/// Expiry dates that spare nothing.
const NOW: &str = "now all 0";

fn discard(analysis: &mut Analysis, rule: &'static Rule, what: Discarded) {
    let history = analysis.shell.overlay.history.clone();
    analysis.emit(Effect::Discard { folder: folder(analysis), what, rule, history });
}

fn all_changes(from: Option<&Value>) -> Discarded {
    Discarded::Changes { paths: Vec::new(), from: Some(from.cloned().unwrap_or_else(|| "HEAD".into())) }
}

/// The pathspecs given, or listed in a file.
fn pathspecs(analysis: &mut Analysis, options: &Options, given: &[Value]) -> Vec<Value> {
    let Some(file) = options.value("--pathspec-from-file") else { return given.to_vec() };
    let list = if file == "-" { analysis.take_input_text() } else { analysis.read_text(file) };
    list.sketch().lines().map(Value::from).collect()
}

/// Creating a branch with a capital option moves it if it is there already.
fn reset_branch(analysis: &mut Analysis, name: Option<&Value>, to: Option<&Value>) {
    if let Some(name) = name.filter(|name| has_branch(analysis, name.sketch())) {
        let to = Some(to.cloned().unwrap_or_else(|| "HEAD".into()));
        discard(analysis, rules::REF_MOVE, Discarded::Refs { names: vec![name.clone()], to });
    }
}

/// Whether a local branch is known to exist, without asking git.
pub(super) fn has_branch(analysis: &Analysis, name: &str) -> bool {
    let Some(top) = top_level(analysis) else { return false };
    let git = analysis.places.git_folder(&top);
    analysis.world.kind(&format!("{git}/refs/heads/{name}")) == Some(crate::world::Kind::File)
        || analysis
            .world
            .read(&format!("{git}/packed-refs"))
            .is_some_and(|refs| refs.contains(&format!(" refs/heads/{name}\n")))
}

impl Git<'_> {
    /// Models the subcommand, if it is one of those that can discard.
    pub(super) fn discard(&self, analysis: &mut Analysis, name: &str) -> bool {
        let options = self.options(match name {
            "checkout" | "switch" => SWITCH_VALUED,
            "restore" => "-s --source --pathspec-from-file",
            "clean" => "-e --exclude",
            "stash" | "update-ref" => "-m --message",
            "push" => "-o --push-option --repo --receive-pack",
            "worktree" => "-b -B --reason",
            "prune" => "--expire",
            "branch" => "-u --set-upstream-to --format --sort",
            _ => "",
        });
        let first = options.operands.first();
        let is_now = |names| options.value(names).is_some_and(|when| listed(NOW, when.sketch()));
        let is_set_to_now = |keys| {
            let mut settings = self.settings.iter().filter_map(|setting| setting.split_once('='));
            settings.any(|(key, when)| listed(keys, &key.to_lowercase()) && listed(NOW, when))
        };
        match name {
            _ if options.has("--help") => {}
            "checkout" => checkout(analysis, &options),
            "switch" => switch(analysis, &options),
            "restore" => restore(analysis, &options),
            "branch" => branch(analysis, &options),
            "push" => push(analysis, &options),
            "stash" => stash(analysis, &options),
            "submodule" => self.submodule(analysis, &options),
            "reset" if options.has("--h[ard]") => {
                discard(analysis, rules::RESET_HARD, Discarded::Reset { to: first.cloned() })
            }
            "reset" if options.has("--me[rge]") => {
                discard(analysis, rules::RESET_MERGE, Discarded::Reset { to: first.cloned() })
            }
            "clean" if self.cleans(&options) => clean(analysis, &options),
            "rm" if options.has(FORCE) && !options.has("--cached") && !options.has(DRY_RUN) => {
                let is_everything =
                    |path: &Value| path == ":/" || path == "*" || Some(analysis.file(path).path) == top_level(analysis);
                match options.operands.iter().any(is_everything) {
                    true => discard(analysis, rules::RM_FORCE, all_changes(None)),
                    false => self.remove_files(analysis, &options),
                }
            }
            "worktree" if options.word(0) == "add" => self.add_worktree(analysis, &options),
            "worktree" if options.word(0) == "remove" && options.has(FORCE) => {
                options.after(1).iter().for_each(|tree| {
                    discard(analysis, rules::WORKTREE_REMOVE, Discarded::Worktree(analysis.file(tree)))
                });
            }
            "update-ref" if options.has("-d --stdin") => delete_refs(analysis, &options),
            "fetch" if !options.has("--dry-run") => fetch(analysis, &options),
            "update-ref" => reset_branch(
                analysis,
                first.and_then(|name| name.strip_prefix("refs/heads/")).as_ref(),
                options.operands.get(1),
            ),
            "read-tree" if options.has("--reset") && options.has("-u") && !options.has(DRY_RUN) => {
                discard(analysis, rules::READ_TREE, all_changes(first))
            }
            "checkout-index" if options.has(FORCE) && !options.has("--prefix") => {
                discard(
                    analysis,
                    rules::CHECKOUT_FORCE,
                    Discarded::Changes { paths: options.operands.clone(), from: None },
                );
            }
            "apply"
                if options.has("-R --reverse") && !options.has("--check --cached") && follows_plain_diff(analysis) =>
            {
                discard(analysis, rules::RESTORE, Discarded::Changes { paths: Vec::new(), from: None });
            }
            "reflog"
                if !options.has(DRY_RUN) && (listed("delete drop", options.word(0)) || options.word(0) == "expire") =>
            {
                discard(analysis, rules::REFLOG, Discarded::History);
            }
            "gc" if is_now("--prune") || is_set_to_now("gc.pruneexpire") => {
                discard(analysis, rules::PRUNE, Discarded::History)
            }
            "gc" if is_set_to_now("gc.reflogexpire gc.reflogexpireunreachable") => {
                discard(analysis, rules::REFLOG, Discarded::History)
            }
            "prune" if !options.has(DRY_RUN) && (is_now("--expire") || !options.has("--expire")) => {
                discard(analysis, rules::PRUNE, Discarded::History)
            }
            "filter-branch" | "filter-repo" if !options.has("--analyze --dry-run --version -h") => {
                discard(analysis, rules::REWRITE, Discarded::History)
            }
            _ => return listed("reset clean rm worktree read-tree apply reflog gc prune fetch", name),
        }
        true
    }

    fn cleans(&self, options: &Options) -> bool {
        let needs_no_force =
            self.settings.iter().any(|setting| setting.to_lowercase().starts_with("clean.requireforce="));
        (options.has(FORCE) || needs_no_force) && !options.has(DRY_RUN)
    }

    fn submodule(&self, analysis: &mut Analysis, options: &Options) {
        if let Some(start) = self.arguments.iter().position(|word| word == "foreach") {
            let line = Value::join(&Options::leading(&self.arguments[start + 1..], "").operands, " ");
            analysis.set_folder(&"./\0".into());
            analysis.run_shell(&line);
        } else if listed("deinit update", options.word(0)) && options.has(FORCE) {
            let paths = if options.after(1).is_empty() { &[":/".into()] } else { options.after(1) };
            discard(analysis, rules::SUBMODULE, Discarded::Submodules { paths: paths.to_vec() });
        }
    }
}

/// Whether the input is a bare `git diff`, whose reverse undoes every uncommitted change.
fn follows_plain_diff(analysis: &Analysis) -> bool {
    let mut runs = analysis
        .findings
        .iter()
        .rev()
        .filter_map(|finding| if let Effect::Run { argv, .. } = &finding.effect { Some(argv) } else { None });
    let is_diff = |argv: &Vec<Value>| {
        argv.len() > 1
            && argv[1] == *"diff"
            && argv[2..]
                .iter()
                .all(|word| listed("HEAD -- .", word.sketch()) || analysis.kind(&analysis.file(word)).is_some())
    };
    analysis.has_input() && runs.nth(1).is_some_and(is_diff)
}

fn checkout(analysis: &mut Analysis, options: &Options) {
    reset_branch(analysis, options.value("-B"), options.operands.first());
    let is_path = |word: &Value| {
        let is_there = || analysis.kind(&analysis.entry(word)).is_some() && !has_branch(analysis, word.sketch());
        word.pick.is_some()
            || word.sketch().starts_with(['.', ':'])
            || pattern::has_wildcard(word.sketch())
            || !word.sketch().is_empty() && is_there()
    };
    let makes_branch = options.has("-b -B --orphan");
    let (rule, revisions) = match (options.separator, options.operands.as_slice()) {
        _ if options.has("--pathspec-from-file") => (rules::CHECKOUT_PATHS_FILE, options.operands.len().min(1)),
        (Some(0), [_, ..]) => (rules::CHECKOUT_PATHS, 0),
        (Some(count), operands) if count < operands.len() => (rules::CHECKOUT_REF_PATHS, count),
        (None, [first, ..]) if !makes_branch && (is_path(first) || options.has("--ours --theirs")) => {
            (rules::CHECKOUT_AMBIGUOUS, 0)
        }
        (None, [_, _, ..]) if !makes_branch => (rules::CHECKOUT_AMBIGUOUS, 1),
        (_, operands) if options.has(FORCE) || options.has("-p --patch") && analysis.has_input() => {
            return discard(analysis, rules::CHECKOUT_FORCE, all_changes(operands.first()));
        }
        _ => return,
    };
    let paths = pathspecs(analysis, options, options.after(revisions));
    replace_paths(analysis, options, rule, paths, options.operands[..revisions].first().cloned());
}

fn replace_paths(
    analysis: &mut Analysis,
    options: &Options,
    rule: &'static Rule,
    paths: Vec<Value>,
    from: Option<Value>,
) {
    match options.has("--ours --theirs -2 -3") {
        _ if paths.is_empty() => {}
        true => discard(analysis, rule, Discarded::Unconflicted { paths }),
        false => discard(analysis, rule, Discarded::Changes { paths, from }),
    }
}

fn switch(analysis: &mut Analysis, options: &Options) {
    reset_branch(analysis, options.value("-C --force-create"), options.operands.first());
    if options.has("--di[scard-changes]") {
        discard(analysis, rules::SWITCH_DISCARD, all_changes(options.operands.first()));
    } else if options.has(FORCE) {
        discard(analysis, rules::SWITCH_FORCE, all_changes(options.operands.first()));
    }
}

fn restore(analysis: &mut Analysis, options: &Options) {
    let (is_staged, is_worktree) = (options.has("-S --st[aged]"), options.has("-W --w[orktree]"));
    if is_worktree || !is_staged {
        let from = options.value("-s --source").cloned().or(is_staged.then(|| "HEAD".into()));
        let paths = pathspecs(analysis, options, &options.operands);
        replace_paths(
            analysis,
            options,
            if is_worktree { rules::RESTORE_WORKTREE } else { rules::RESTORE },
            paths,
            from,
        );
    }
}

fn branch(analysis: &mut Analysis, options: &Options) {
    let is_forced = options.has("-f --forc[e]");
    if options.has("-D") || is_forced && options.has("-d --d[elete]") {
        // A remote-tracking branch comes back with the next fetch.
        if !options.has("-r --remotes") && !options.operands.is_empty() {
            discard(analysis, rules::BRANCH_DELETE, Discarded::Refs { names: options.operands.clone(), to: None });
        }
    } else if options.has("-M -C") || is_forced && options.has("-m -c --move --copy") {
        reset_branch(analysis, options.operands.last(), options.operands.iter().rev().nth(1));
    } else if is_forced {
        reset_branch(analysis, options.operands.first(), options.operands.get(1));
    }
}

fn delete_refs(analysis: &mut Analysis, options: &Options) {
    let orders = if options.has("--stdin") { analysis.take_input_text() } else { Value::default() };
    let deleted = orders.sketch().lines().filter_map(|line| match line.strip_prefix("delete ") {
        Some(rest) => rest.split(' ').next(),
        None => line.starts_with(HOLE).then_some(line),
    });
    let names = Vec::from_iter(options.operands.first().cloned().into_iter().chain(deleted.map(Value::from)));
    if !names.is_empty() {
        discard(analysis, rules::BRANCH_DELETE, Discarded::Refs { names, to: None });
    }
}

/// A forced fetch into a local branch moves it, as in `git fetch origin +main:main`.
fn fetch(analysis: &mut Analysis, options: &Options) {
    for refspec in options.after(1).iter().map(Value::sketch).filter(|it| it.starts_with('+') || options.has(FORCE)) {
        let branch = refspec.split_once(':').map(|(_, to)| to.trim_start_matches("refs/heads/"));
        if let Some(branch) = branch.filter(|branch| has_branch(analysis, branch)) {
            discard(analysis, rules::REF_MOVE, Discarded::Refs { names: vec![branch.into()], to: None });
        }
    }
}

fn clean(analysis: &mut Analysis, options: &Options) {
    let mut words = Vec::from_iter(["-d", "-x", "-X"].into_iter().filter(|it| options.has(it)).map(Value::from));
    words.extend((options.count(FORCE) > 1).then(|| "-ff".into()));
    words.extend(options.values("-e --exclude").map(|pattern| format!("--exclude={}", pattern.sketch()).into()));
    discard(analysis, rules::CLEAN, Discarded::Untracked { options: words, paths: options.operands.clone() });
}

fn stash(analysis: &mut Analysis, options: &Options) {
    match options.word(0) {
        "drop" => discard(analysis, rules::STASH_DROP, Discarded::Stash(Some(named_stash(options)))),
        "clear" => discard(analysis, rules::STASH_CLEAR, Discarded::Stash(None)),
        _ => {}
    }
}

/// The stash that a subcommand of `git stash` means, as `stash@{N}`.
pub(super) fn named_stash(options: &Options) -> Value {
    match options.word(1) {
        "" => "stash@{0}".into(),
        number if number.parse::<u32>().is_ok() => format!("stash@{{{number}}}").into(),
        name => name.into(),
    }
}

fn push(analysis: &mut Analysis, options: &Options) {
    let refspecs = || options.after(1).iter().map(Value::sketch);
    let rule = match () {
        () if options.has(DRY_RUN) => return,
        () if options.has("--mi[rror]") => rules::PUSH_MIRROR,
        () if options.has("-f --force") || refspecs().any(|refspec| refspec.starts_with('+')) => rules::PUSH_FORCE,
        () if options.has("-d --de[lete] --pru[ne]")
            || refspecs().any(|refspec| refspec.len() > 1 && refspec.starts_with(':')) =>
        {
            rules::PUSH_DELETE
        }
        () => return,
    };
    analysis.breach(rule, options.operands.first().and_then(Value::known).unwrap_or("the remote"));
}
