//! Commands that would remove this guard or lift its blocks.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::rules;
use crate::text::listed;

pub const PROGRAMS: Table = &[("catchnet", catchnet), ("cargo brew pkill killall", remove_by_name)];

fn catchnet(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    let weakens =
        listed("uninstall allow trust", options.word(0)) || options.word(0) == "install" && options.has("--no-fence");
    if weakens && !options.has("--help -h --dry-run") {
        analysis.breach(rules::guard::COMMAND, &format!("catchnet {}", options.word(0)));
    }
}

fn remove_by_name(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    let names = if call.name.contains("kill") { Some(options.after(0)) } else { options.subcommand("uninstall") };
    if names.is_some_and(|names| names.iter().any(|name| name.sketch().split([' ', '@']).next() == Some("catchnet")))
        && !options.asks_for_help()
    {
        analysis.breach(rules::guard::COMMAND, call.name);
    }
}
