//! Commands that would remove this guard or lift its blocks.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::rules;
use crate::text::listed;

pub const PROGRAMS: Table =
    &[("catchnet", catchnet), ("cargo brew apt apt-get dnf npm pnpm pipx scoop winget pkill killall", remove_by_name)];

fn catchnet(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    if options.find("uninstall|allow|trust, install --no-fence").is_some() && !options.has("--help -h --dry-run") {
        analysis.breach(rules::guard::COMMAND, &format!("catchnet {}", options.word(0)));
    }
}

fn remove_by_name(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    let mut words = options.operands.iter().map(|word| word.sketch().split([' ', '@']).next().unwrap_or_default());
    let verb = if call.name.contains("kill") { Some("remove") } else { words.find(|word| !word.starts_with('+')) };
    let removes = verb.is_some_and(|verb| listed("uninstall remove rm purge unlink", verb));
    // `cargo remove` only drops a dependency.
    let is_dependency = call.name == "cargo" && verb != Some("uninstall");
    if removes && !is_dependency && !options.asks_for_help() && words.any(|word| listed("catchnet safe-exec", word)) {
        analysis.breach(rules::guard::COMMAND, call.name);
    }
}
