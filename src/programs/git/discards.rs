//! The git subcommands that throw work away.

use super::refs::{branch, fetch, push, reset_branch, update_ref};
use super::{Git, SWITCH_VALUED, folder, has_branch, top_level};
use crate::analysis::Analysis;
use crate::effect::{Discarded, Effect, Means};
use crate::programs::member;
use crate::programs::options::Options;
use crate::rules::{Rule, git as rules};
use crate::selection::{Filter, Selection};
use crate::text::listed;
use crate::value::Value;
use crate::{path, pattern};

pub const FORCE: &str = "-f --f[orce]";
pub const DRY_RUN: &str = "-n --dry[-run]";
/// Expiry dates that spare nothing.
const NOW: &str = "now all 0";

pub fn discard(analysis: &mut Analysis, rule: &'static Rule, what: Discarded) {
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

impl Git<'_> {
    pub(super) fn discard(&self, analysis: &mut Analysis, name: &str) {
        let options = self.options(match name {
            "checkout" | "switch" => SWITCH_VALUED,
            "restore" => "-s --source --pathspec-from-file",
            "clean" => "-e --exclude",
            "stash" | "update-ref" => "-m --message",
            "push" => "-o --push-option --repo --receive-pack",
            "prune" => "--expire",
            "branch" => "-u --set-upstream-to --format --sort",
            _ => "",
        });
        match name {
            _ if options.has("--help") => {}
            "checkout" => checkout(analysis, &options),
            "switch" => switch(analysis, &options),
            "restore" => restore(analysis, &options),
            "branch" => branch(analysis, &options),
            "push" => push(analysis, &options),
            "update-ref" => update_ref(analysis, &options),
            "submodule" => self.submodule(analysis, &options),
            "fetch" if !options.has("--dry-run") => fetch(analysis, &options),
            "clean" if self.cleans(&options) => clean(analysis, &options),
            "rm" if options.has(FORCE) && !options.has("--cached") && !options.has(DRY_RUN) => {
                remove(analysis, &options)
            }
            "worktree" if options.word(0) == "remove" && options.has(FORCE) => {
                for tree in options.after(1) {
                    discard(analysis, rules::WORKTREE_REMOVE, Discarded::Worktree(analysis.file(tree)));
                }
            }
            _ if let Some((rule, what)) = discarded(analysis, name, &options) => discard(analysis, rule, what),
            _ if let Some(rule) = self.erases_history(name, &options) => discard(analysis, rule, Discarded::History),
            _ => {}
        }
    }

    fn erases_history(&self, name: &str, options: &Options) -> Option<&'static Rule> {
        let is_now = |names| options.value(names).is_some_and(|when| listed(NOW, when.sketch()));
        let is_set_to_now = |keys| {
            let mut settings = self.settings.iter().filter_map(|setting| setting.split_once('='));
            settings.any(|(key, when)| listed(keys, &key.to_lowercase()) && listed(NOW, when))
        };
        Some(match name {
            _ if options.has(DRY_RUN) => return None,
            "reflog" if listed("delete drop expire", options.word(0)) => rules::REFLOG,
            "gc" if is_now("--prune") || is_set_to_now("gc.pruneexpire") => rules::PRUNE,
            "gc" if is_set_to_now("gc.reflogexpire gc.reflogexpireunreachable") => rules::REFLOG,
            "prune" if is_now("--expire") || !options.has("--expire") => rules::PRUNE,
            "filter-branch" | "filter-repo" if !options.has("--analyze --version -h") => rules::REWRITE,
            _ => return None,
        })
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

/// The subcommands whose arguments alone say what is lost.
fn discarded(analysis: &Analysis, name: &str, options: &Options) -> Option<(&'static Rule, Discarded)> {
    let first = options.operands.first();
    let unstaged = |paths: &[Value]| Discarded::Changes { paths: paths.to_vec(), from: None };
    Some(match name {
        "stash" if options.word(0) == "drop" => (rules::STASH_DROP, Discarded::Stash(Some(named_stash(options)))),
        "stash" if options.word(0) == "clear" => (rules::STASH_CLEAR, Discarded::Stash(None)),
        "reset" if options.has("--h[ard]") => (rules::RESET_HARD, Discarded::Reset { to: first.cloned() }),
        "reset" if options.has("--me[rge]") => (rules::RESET_MERGE, Discarded::Reset { to: first.cloned() }),
        "read-tree" if options.has("--reset") && options.has("-u") && !options.has(DRY_RUN) => {
            (rules::READ_TREE, all_changes(first))
        }
        "checkout-index" if options.has(FORCE) && !options.has("--prefix") => {
            (rules::CHECKOUT_FORCE, unstaged(&options.operands))
        }
        "apply" if options.has("-R --reverse") && !options.has("--check --cached") && follows_plain_diff(analysis) => {
            (rules::RESTORE, unstaged(&[]))
        }
        _ => return None,
    })
}

/// `git rm -f` deletes as `rm` does.
fn remove(analysis: &mut Analysis, options: &Options) {
    let is_everything =
        |path: &Value| path == ":/" || path == "*" || Some(analysis.file(path).path) == top_level(analysis);
    if options.operands.iter().any(is_everything) {
        return discard(analysis, rules::RM_FORCE, all_changes(None));
    }
    for pathspec in &options.operands {
        let here = folder(analysis).path;
        // In a pattern of git's, `*` also matches `/`.
        let matches = || Selection {
            filter: Filter::And(vec![Filter::Path(path::join(&here, pathspec.sketch())), Filter::Unknown]),
            prune: Filter::Name(".git".into()),
            skips_ignored: true,
            ..Selection::tree(top_level(analysis).unwrap_or_else(|| here.clone()))
        };
        let is_pattern = pathspec.known().is_some_and(|text| text.contains(['*', '?', '[']))
            && analysis.kind(&analysis.entry(pathspec)).is_none();
        let files = if is_pattern { member(&".".into(), matches()) } else { pathspec.clone() };
        analysis.delete(&files, options.has("-r") && !is_pattern, Means::Remove);
    }
}

/// For `patch -R`, which undoes the diff that it is fed.
pub fn reverse_input(analysis: &mut Analysis) {
    if follows_plain_diff(analysis) {
        discard(analysis, rules::RESTORE, Discarded::Changes { paths: Vec::new(), from: None });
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
        let rule = if is_worktree { rules::RESTORE_WORKTREE } else { rules::RESTORE };
        replace_paths(analysis, options, rule, paths, from);
    }
}

fn clean(analysis: &mut Analysis, options: &Options) {
    let mut words = Vec::from_iter(["-d", "-x", "-X"].into_iter().filter(|it| options.has(it)).map(Value::from));
    words.extend((options.count(FORCE) > 1).then(|| "-ff".into()));
    words.extend(options.values("-e --exclude").map(|pattern| format!("--exclude={}", pattern.sketch()).into()));
    discard(analysis, rules::CLEAN, Discarded::Untracked { options: words, paths: options.operands.clone() });
}

/// The stash that a subcommand of `git stash` means, as `stash@{N}`.
pub(super) fn named_stash(options: &Options) -> Value {
    match options.word(1) {
        "" => "stash@{0}".into(),
        number if number.parse::<u32>().is_ok() => format!("stash@{{{number}}}").into(),
        name => name.into(),
    }
}
