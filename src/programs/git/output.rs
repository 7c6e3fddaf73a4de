//! The git subcommands that print content, paths or revisions.

use super::{Git, folder, is_exclusion, top_level};
use crate::analysis::Analysis;
use crate::effect::{Effect, Finding, GitStep};
use crate::path;
use crate::programs::listings::{listing, member};
use crate::programs::{Call, search};
use crate::repository::current_branch;
use crate::selection::{Filter, Selection};
use crate::value::{HOLE, Source, Stream, Value};
use crate::world::Kind;

impl Git<'_> {
    pub(super) fn show(&self, analysis: &mut Analysis, name: &str) {
        let options = self.options("-S -G -n -L --grep --author --since --until");
        let shows_content = match name {
            "log" => options.has("-p -u --patch"),
            _ => !options
                .has("--stat --numstat --shortstat --name-only --name-status --quiet -s --no-patch -e -t --check"),
        };
        let mut shown = Stream::unknown();
        let operands = options.operands.iter().enumerate();
        for (index, operand) in operands.filter(|(_, operand)| shows_content && !is_exclusion(operand)) {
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

    pub(super) fn grep(&self, analysis: &mut Analysis) {
        let options = self.options("-e -f -A -B -C -m");
        // Tracked files are searched only when they are named, as a search of ignored ones is asked for.
        let name = if options.has("--no-index --no-exclude-standard") { "rgrep" } else { "grep" };
        let arguments: Vec<_> = self.arguments.iter().filter(|word| !is_exclusion(word)).cloned().collect();
        analysis
            .with_input(Stream::unknown(), |analysis| search::search(analysis, &Call { name, arguments: &arguments }));
    }

    pub(super) fn locate(&self, analysis: &mut Analysis) {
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

    pub(super) fn list_files(&self, analysis: &mut Analysis) {
        let options = self.options("-x --exclude");
        let outside_git = Filter::Name(".git".into());
        let mut filter = vec![Filter::Kind(Kind::File), outside_git.clone().negated()];
        // Which files have changed, or what a pathspec's magic picks, is not known here.
        if options.has_other_than("-z -c --cached") || !options.operands.is_empty() {
            filter.push(Filter::Unknown);
        }
        let below = |spec: &Value| Filter::Path(path::join(&folder(analysis).path, spec.sketch()) + "*");
        filter.extend((!options.operands.is_empty()).then(|| Filter::Or(options.operands.iter().map(below).collect())));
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

    /// Prints the current branch or commit if the command asks for it, so that `origin/$(…)` is a known revision.
    pub(super) fn print_head(&self, analysis: &mut Analysis, name: &str) {
        let wants_commit = match (name, self.arguments) {
            ("branch", [only]) if only == "--show-current" => false,
            ("rev-parse", [option, head]) if option == "--abbrev-ref" && head == "HEAD" => false,
            ("symbolic-ref", [option, head]) if option == "--short" && head == "HEAD" => false,
            ("rev-parse", [head]) if head == "HEAD" => true,
            _ => return,
        };
        let may_move = |finding: &Finding| match finding.effect {
            Effect::Git { step: GitStep::Switched { .. } | GitStep::Unknown, .. } => true,
            Effect::Git { .. } | Effect::Discard { .. } => wants_commit,
            _ => false,
        };
        analysis.spend(analysis.findings.len() / 16);
        let head = || {
            let top = top_level(analysis).filter(|_| analysis.has_fuel() && !analysis.findings.iter().any(may_move))?;
            let branch = current_branch(analysis.world, &top)?;
            if wants_commit { analysis.world.read(&format!("{top}/.git/refs/heads/{branch}")) } else { Some(branch) }
        };
        head().into_iter().for_each(|head| analysis.print(Stream::line(head.trim().into())));
    }
}
