//! Tools whose destructive uses can be told from their arguments alone.

use crate::analysis::Analysis;
use crate::programs::Call;
use crate::programs::options::Options;
use crate::rules::Rule;

pub struct Tool {
    pub rule: &'static Rule,
    /// Options that take a value. One that is missing here cannot hide a subcommand.
    pub valued: &'static str,
    /// Options that make it only show what it would do, besides `--dry-run`.
    pub previews: &'static str,
    /// Whether it takes `-name` for `--name`.
    pub has_word_options: bool,
    /// As [`crate::programs::uses`] describes.
    pub destroys: &'static str,
}

/// A table of programs from rows of `"names" RULE field: value, … => "uses";`.
macro_rules! tools {
    ($($names:literal $rule:ident $($field:ident: $value:expr),* => $destroys:expr;)*) => {
        &[$(($names, |analysis, call| {
            let usual = $crate::programs::data::tool::Tool::new($crate::rules::data::$rule, $destroys);
            $crate::programs::data::tool::Tool { $($field: $value,)* ..usual }.check(analysis, call)
        })),*]
    };
}
pub(super) use tools;

impl Tool {
    pub const fn new(rule: &'static Rule, destroys: &'static str) -> Self {
        Self { rule, valued: "", previews: "", has_word_options: false, destroys }
    }

    pub fn check(&self, analysis: &mut Analysis, call: &Call) {
        let read = if self.has_word_options { Options::words } else { Options::read };
        let options = read(call.arguments, self.valued);
        if let Some(end) =
            options.find(self.destroys).filter(|_| !options.only_shows() && !options.is_on(self.previews))
        {
            analysis.breach(self.rule, &options.spell_use(call.name, self.destroys, end));
        }
    }
}
