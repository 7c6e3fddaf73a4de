//! What `git add` and `git commit` put into the repository.

use super::{COMMIT_VALUED, Git, is_exclusion};
use crate::analysis::Analysis;
use crate::effect::Sink;
use crate::programs::options::Options;
use crate::programs::{member, or_here, read_operands};
use crate::selection::{Filter, Selection};
use crate::value::{Source, Value};
use crate::world::Kind;

/// The names that are looked for when a whole folder is staged.
const OFTEN_COMMITTED: &str = ".env .env.* .dev.vars id_* *.pem *.key *.p12 *credentials*.json *.tfstate";

impl Git<'_> {
    fn stage(&self, analysis: &mut Analysis, files: &[Value]) {
        // Git leaves out what it ignores, so only a file that is named by itself is sure to be staged.
        let forces = self.options("").has("-f --force");
        for file in files.iter().filter(|file| (file.pick.is_none() || forces) && !is_exclusion(file)) {
            let sources = analysis.read(file).sources;
            analysis.reveal(&sources, &Sink::Commit);
        }
    }

    pub(super) fn add(&self, analysis: &mut Analysis) {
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
        for folder in if options.has("-A --all") { or_here(&named) } else { named } {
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

    pub(super) fn commit(&self, analysis: &mut Analysis) {
        let options = self.options(COMMIT_VALUED);
        self.stage(analysis, &options.operands);
        let from_file = options.value("-F --file").map(|file| read_operands(analysis, std::slice::from_ref(file)));
        let message = Value::join(options.values("-m --message"), "");
        analysis.reveal(&from_file.map_or(message.sources, |text| text.sources), &Sink::Commit);
    }
}
