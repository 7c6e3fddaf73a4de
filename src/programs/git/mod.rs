//! Git: its global options, and which model each subcommand goes to.

mod aliases;
mod discards;
mod output;
mod refs;
mod staging;
mod steps;

use super::files::put_away;
use super::options::Options;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::{Target, WriteMode};
use crate::path;
use crate::text::listed;
use crate::value::Value;
use crate::world::Kind;

pub(super) use discards::reverse_input;

pub const PROGRAMS: Table = &[
    ("git hub", git),
    ("git-filter-repo", |analysis, call| analysis.run_as("git filter-repo", call.arguments)),
    ("bfg", |analysis, call| analysis.run_as("git filter-branch", call.arguments)),
    ("gh", sync_fork),
];

/// Git's own commands that need no model here. No alias can take their names, so none is looked up.
const HARMLESS: &str = "status pull merge remote init tag cherry-pick revert describe shortlog rev-list help config
    ls-remote ls-tree merge-base check-ignore for-each-ref show-ref symbolic-ref format-patch am notes version fsck lfs";
const MAY_DISCARD: &str = "checkout switch restore branch push stash submodule reset clean rm worktree update-ref fetch
    read-tree checkout-index apply reflog gc prune filter-branch filter-repo";

/// The options that take a value.
const COMMIT_VALUED: &str = "-m --message -F --file -C -c -t --author --date --fixup --squash --trailer -S? -u?";
const SWITCH_VALUED: &str = "-b -B -c -C --create --force-create --orphan --pathspec-from-file";

/// One git command, after its global options.
struct Git<'g> {
    arguments: &'g [Value],
    settings: Vec<&'g str>,
}

/// `gh repo sync --force` resets a branch to its parent's: in the repository that it names, or else here.
fn sync_fork(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-b --branch -s --source");
    match options.subcommand("repo sync --force").filter(|_| !options.only_shows()) {
        Some([]) => analysis.run_as("git reset --hard", &[Value::unknown()]),
        Some(fork) => analysis.run_as("git push --force", fork),
        None => {}
    }
}

fn git(analysis: &mut Analysis, call: &Call) {
    let global = Options::leading(call.arguments, "-C -c --git-dir --work-tree --namespace --config-env");
    if global.has("--help --version -h -v")
        || global.after(1).first().is_some_and(|first| listed("--help -h", first.sketch()))
    {
        return;
    }
    let git = Git { arguments: global.after(1), settings: global.values("-c").map(Value::sketch).collect() };
    analysis.scoped(|analysis| {
        global.values("-C").for_each(|folder| analysis.set_folder(folder));
        let work_tree = global.value("--work-tree").cloned().or_else(|| analysis.assigned("GIT_WORK_TREE"));
        let git_folder = global.value("--git-dir").cloned().or_else(|| analysis.assigned("GIT_DIR"));
        match (work_tree, git_folder) {
            (None, None) => {}
            (Some(tree), Some(git)) if analysis.file(&git).path == analysis.file(&tree).path + "/.git" => {
                analysis.set_folder(&tree)
            }
            // A repository and a work tree that lie apart are not followed.
            _ => analysis.set_folder(&Value::unknown()),
        }
        // What git says of the usual index proves nothing about another.
        let has_other_index = analysis.assigned("GIT_INDEX_FILE").is_some();
        if has_other_index {
            analysis.ran_unseen();
        }
        git.run(analysis, global.word(0));
        git.print_head(analysis, global.word(0));
        if !has_other_index {
            git.record_step(analysis, global.word(0));
        }
    });
    if global.word(0) == "config" {
        git.remember_setting(analysis);
    }
}

fn folder(analysis: &Analysis) -> Target {
    analysis.file(&".".into())
}

fn is_exclusion(pathspec: &Value) -> bool {
    [":!", ":^", ":(exclude", ":(top,exclude", ":(glob,exclude"]
        .iter()
        .any(|magic| pathspec.sketch().starts_with(magic))
}

fn top_level(analysis: &Analysis) -> Option<String> {
    let folder = folder(analysis);
    let has_git = |above: &&str| analysis.kind(&Target::local(path::join(above, ".git"))).is_some();
    path::ancestors(&folder.path).find(has_git).filter(|_| folder.is_known() && !folder.remote).map(String::from)
}

/// Whether a local branch is known to exist, without asking git.
fn has_branch(analysis: &Analysis, name: &str) -> bool {
    let Some(top) = top_level(analysis) else { return false };
    let git = analysis.places.git_folder(&top);
    analysis.world.kind(&format!("{git}/refs/heads/{name}")) == Some(Kind::File)
        || analysis
            .world
            .read(&format!("{git}/packed-refs"))
            .is_some_and(|refs| refs.contains(&format!(" refs/heads/{name}\n")))
}

impl Git<'_> {
    fn options(&self, valued: &str) -> Options {
        Options::read(self.arguments, valued)
    }

    fn run(&self, analysis: &mut Analysis, name: &str) {
        match name {
            "add" | "stage" => self.add(analysis),
            "commit" => self.commit(analysis),
            "show" | "diff" | "log" | "blame" | "annotate" | "cat-file" => self.show(analysis, name),
            "grep" => self.grep(analysis),
            "rev-parse" => self.locate(analysis),
            "ls-files" => self.list_files(analysis),
            "mv" => self.move_files(analysis),
            "rebase" => self.options("-x --exec").values("-x --exec").for_each(|line| analysis.run_shell(line)),
            "clone" => self.clone_repository(analysis),
            "worktree" if let Some([tree, ..]) = self.options("-b -B --reason").subcommand("add") => {
                analysis.open(&format!("{}/.git", tree.sketch()).into(), WriteMode::Create);
            }
            // Without -f it only removes what a commit holds.
            "rm" if !self.options("").has("-f --force --cached -n --dry-run") => {
                put_away(analysis, &self.options("").operands)
            }
            "bisect" => analysis.run(self.arguments.strip_prefix(&[Value::from("run")]).unwrap_or_default()),
            _ if listed(HARMLESS, name) => {}
            _ if listed(MAY_DISCARD, name) => self.discard(analysis, name),
            _ => self.alias(analysis, name),
        }
    }

    fn move_files(&self, analysis: &mut Analysis) {
        let options = self.options("");
        if !options.has("-n --dry-run") {
            analysis.run_as(if options.has("-f --force") { "mv -f" } else { "mv -n" }, &options.operands);
        }
    }

    /// A clone may fail, and a `cd` into its folder with it.
    fn clone_repository(&self, analysis: &mut Analysis) {
        for folder in self.options("-b --branch --depth -c -o --origin -j --filter --reference").after(1) {
            analysis.perhaps(|analysis| analysis.make_folder(&format!("{}/.git/objects", folder.sketch()).into()));
        }
    }
}
