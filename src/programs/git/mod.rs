//! Git: its global options and aliases, and the subcommands that print, stage or run something.

mod discards;
mod steps;

use super::listings::{listing, member};
use super::options::Options;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::{Means, Sink, Target, WriteMode};
use crate::path;
use crate::selection::{Filter, Selection};
use crate::text::listed;
use crate::value::{HOLE, Source, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table = &[
    ("git hub", git),
    ("git-filter-repo", |analysis, call| {
        analysis.run(&[&["git".into(), "filter-repo".into()], call.arguments].concat())
    }),
    ("bfg", |analysis, call| analysis.run(&[&["git".into(), "filter-branch".into()], call.arguments].concat())),
];

/// Git's own commands that need no model. No alias can take their names, so none is looked up.
const HARMLESS: &str = "status pull merge remote init tag cherry-pick revert describe shortlog rev-list help
    ls-remote ls-tree merge-base check-ignore for-each-ref show-ref symbolic-ref format-patch am notes version fsck lfs";

/// The names that are looked for when a whole folder is staged.
const OFTEN_COMMITTED: &str = ".env .env.* .dev.vars id_* *.pem *.key *.p12 *credentials*.json *.tfstate";

/// The options that take a value.
const COMMIT_VALUED: &str = "-m --message -F --file -C -c -t --author --date --fixup --squash --trailer -S? -u?";
const SWITCH_VALUED: &str = "-b -B -c -C --create --force-create --orphan --pathspec-from-file";

/// One git command, after its global options.
struct Git<'g> {
    arguments: &'g [Value],
    settings: Vec<&'g str>,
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
        git.subcommand(analysis, global.word(0));
        git.print_head(analysis, global.word(0));
        if !has_other_index {
            git.record_step(analysis, global.word(0));
        }
    });
    if let ("config", [.., key, value]) = (global.word(0), global.after(1)) {
        // Kept under a name that no script can use, for later commands of this call.
        analysis.export(&format!("!{}", key.sketch()), value.clone());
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

impl Git<'_> {
    fn options(&self, valued: &str) -> Options {
        Options::read(self.arguments, valued)
    }

    fn subcommand(&self, analysis: &mut Analysis, name: &str) {
        match name {
            "add" | "stage" => self.add(analysis),
            "commit" => self.commit(analysis),
            "show" | "diff" | "log" | "blame" | "annotate" | "cat-file" => self.show(analysis, name),
            "grep" => self.grep(analysis),
            "rev-parse" => self.locate(analysis),
            "ls-files" => self.list_files(analysis),
            "mv" if self.options("").has("-n --dry-run") => {}
            "mv" => {
                let (options, mv) = (self.options(""), Value::from("mv"));
                let clobbering = if options.has("-f --force") { "-f" } else { "-n" };
                analysis.run(&[&[mv, clobbering.into()], options.after(0)].concat());
            }
            "rebase" => self.options("-x --exec").values("-x --exec").for_each(|line| analysis.run_shell(line)),
            "clone" => {
                // It may fail, and a `cd` into the folder with it.
                for folder in self.options("-b --branch --depth -c -o --origin -j --filter --reference").after(1) {
                    analysis
                        .perhaps(|analysis| analysis.make_folder(&format!("{}/.git/objects", folder.sketch()).into()));
                }
            }
            // Without -f it only removes what a commit holds.
            "rm" if !self.options("").has("-f --force --cached -n --dry-run") => {
                super::files::put_away(analysis, &self.options("").operands)
            }
            "bisect" => analysis.run(self.arguments.strip_prefix(&[Value::from("run")]).unwrap_or_default()),
            _ if listed(HARMLESS, name) || name == "config" || self.discard(analysis, name) => {}
            _ => self.alias(analysis, name),
        }
    }

    fn stage(&self, analysis: &mut Analysis, files: &[Value]) {
        // Git leaves out what it ignores, so only a file that is named by itself is sure to be staged.
        let forces = self.options("").has("-f --force");
        for file in files.iter().filter(|file| (file.pick.is_none() || forces) && !is_exclusion(file)) {
            let sources = analysis.read(file).sources;
            analysis.reveal(&sources, &Sink::Commit);
        }
    }

    fn add(&self, analysis: &mut Analysis) {
        let options = self.options("--pathspec-from-file --chmod");
        if options.has("-n --dry-run") {
            return;
        }
        self.stage(analysis, &options.operands);
        // What the call itself has told git to ignore is not followed.
        let ignores = analysis.file(&".gitignore".into());
        let has_new_ignores = analysis.kind(&ignores).is_some() && analysis.modified(&ignores).is_none();
        if !options.has("-u --update -p --patch") && !has_new_ignores {
            Self::stage_folders(analysis, &options);
        }
    }

    /// The untracked secrets near the top of each folder that is staged whole.
    fn stage_folders(analysis: &mut Analysis, options: &Options) {
        let (left_out, named): (Vec<_>, Vec<_>) = options.operands.iter().cloned().partition(is_exclusion);
        let name = |spec: &Value| {
            Filter::Name(spec.sketch().rsplit([':', '!', '^', ')', '/']).next().unwrap_or_default().into())
        };
        let wanted = Filter::Or(OFTEN_COMMITTED.split(' ').map(|name| Filter::Name(name.into())).collect());
        let prune = Filter::Or(left_out.iter().map(name).chain([Filter::Name(".git".into())]).collect());
        for folder in if options.has("-A --all") { super::or_here(&named) } else { named } {
            let root = analysis.file(&folder);
            if analysis.kind(&root) == Some(Kind::Folder) {
                let filter = Filter::And(vec![wanted.clone(), prune.clone().negated()]);
                let new = Selection {
                    filter,
                    prune: prune.clone(),
                    depths: 1..=3,
                    skips_ignored: !options.has("-f --force"),
                    ..Selection::tree(root.path)
                };
                analysis.reveal(&[Source::file(analysis.file(&member(&folder, new)))], &Sink::Commit);
            }
        }
    }

    fn commit(&self, analysis: &mut Analysis) {
        let options = self.options(COMMIT_VALUED);
        self.stage(analysis, &options.operands);
        let from_file =
            options.value("-F --file").map(|file| super::read_operands(analysis, std::slice::from_ref(file)));
        let message = Value::join(options.values("-m --message"), "");
        analysis.reveal(&from_file.map_or(message.sources, |text| text.sources), &Sink::Commit);
    }

    fn show(&self, analysis: &mut Analysis, name: &str) {
        let options = self.options("-S -G -n -L --grep --author --since --until");
        let shows_content = match name {
            "log" => options.has("-p -u --patch"),
            _ => !options
                .has("--stat --numstat --shortstat --name-only --name-status --quiet -s --no-patch -e -t --check"),
        };
        let mut shown = Stream::unknown();
        for (index, operand) in
            options.operands.iter().enumerate().filter(|(_, operand)| shows_content && !is_exclusion(operand))
        {
            let is_path = options.separator.is_none_or(|separator| index >= separator);
            let file = match operand.sketch().split_once(':') {
                Some((_, file)) => operand.derive(file),
                None if is_path && name != "cat-file" => operand.clone(),
                None => continue,
            };
            // A branch may be named like a secret file.
            let target = analysis.entry(&file);
            if file != *operand
                || options.separator.is_some()
                || analysis.kind(&target).is_some()
                || file.sketch().starts_with('.')
            {
                shown.sources.push(Source::file(target));
            }
        }
        analysis.print(shown);
    }

    fn grep(&self, analysis: &mut Analysis) {
        let options = self.options("-e -f -A -B -C -m");
        // Tracked files are searched only when they are named, as a search of ignored ones is asked for.
        let name = if options.has("--no-index --no-exclude-standard") { "rgrep" } else { "grep" };
        let arguments: Vec<_> = self.arguments.iter().filter(|word| !is_exclusion(word)).cloned().collect();
        analysis.with_input(Stream::unknown(), |analysis| {
            super::search::search(analysis, &Call { name, arguments: &arguments })
        });
    }

    fn locate(&self, analysis: &mut Analysis) {
        let asked = self.arguments.iter().map(Value::sketch).collect::<Vec<_>>();
        let suffix = match asked[..] {
            ["--show-toplevel"] => "",
            ["--git-dir" | "--absolute-git-dir" | "--git-common-dir"] => "/.git",
            _ => return,
        };
        let top = top_level(analysis);
        if top.is_some() {
            analysis.succeeds();
        }
        analysis.print(Stream::line((top.unwrap_or_else(|| HOLE.into()) + suffix).into()));
    }

    fn list_files(&self, analysis: &mut Analysis) {
        let options = self.options("-x --exclude");
        let outside_git = Filter::Name(".git".into());
        // Which files git tracks is not known here, so none of them is sure to be listed.
        let mut filter = vec![Filter::Kind(Kind::File), outside_git.clone().negated()];
        if options.has_other_than("-z -c --cached") || !options.operands.is_empty() {
            let names = options
                .operands
                .iter()
                .map(|spec| Filter::Path(path::join(&folder(analysis).path, spec.sketch()) + "*"));
            filter.extend(
                [Filter::Unknown]
                    .into_iter()
                    .chain((!options.operands.is_empty()).then(|| Filter::Or(names.collect()))),
            );
        }
        let skips_ignored =
            !options.has("-o --others") || options.has("--exclude-standard") && !options.has("-i --ignored");
        let all = Selection {
            filter: Filter::And(filter),
            prune: outside_git,
            skips_ignored,
            ..Selection::tree(folder(analysis).path)
        };
        analysis.print(listing(member(&".".into(), all)));
    }

    fn alias(&self, analysis: &mut Analysis, name: &str) {
        let inline = self
            .settings
            .iter()
            .rev()
            .find_map(|setting| setting.strip_prefix("alias.")?.strip_prefix(name)?.strip_prefix('='));
        let stored = || {
            let files = [
                top_level(analysis).unwrap_or_default() + "/.git/config",
                "~/.gitconfig".into(),
                "~/.config/git/config".into(),
            ];
            files
                .into_iter()
                .find_map(|file| find_alias(analysis.read_text(&analysis.tilde(&file.into())).sketch(), name))
        };
        let earlier = || analysis.assigned(&format!("!alias.{name}")).map(|alias| alias.sketch().to_owned());
        let Some(alias) = inline.map(String::from).or_else(earlier).or_else(stored) else { return };
        let line = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from) + " \"$@\"";
        if alias.starts_with('!') {
            top_level(analysis).into_iter().for_each(|top| analysis.set_folder(&top.into()));
        }
        analysis.run_script(&line.into(), None, &[&["git".into()], self.arguments].concat(), Default::default());
    }

    /// `git rm -f` deletes as `rm` does. Without the option it only removes what a commit holds.
    fn remove_files(&self, analysis: &mut Analysis, options: &Options) {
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

    fn add_worktree(&self, analysis: &mut Analysis, options: &Options) {
        if let Some(folder) = options.operands.get(1) {
            analysis.open(&format!("{}/.git", folder.sketch()).into(), WriteMode::Create);
        }
    }
}

fn find_alias(config: &str, name: &str) -> Option<String> {
    let sections = config.split('\n').map(str::trim).scan(false, |in_aliases, line| {
        *in_aliases = if line.starts_with('[') { line.to_lowercase().starts_with("[alias]") } else { *in_aliases };
        Some(line.split_once('=').filter(|(key, _)| *in_aliases && key.trim().eq_ignore_ascii_case(name)))
    });
    let (_, value) = sections.flatten().last()?;
    Some(value.trim().replace("\\\"", "\u{1}").replace('"', "").replace('\u{1}', "\""))
}
