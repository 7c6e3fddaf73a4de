//! Programs that delete or empty a folder on the way to something else.

use super::copying::empty;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::Means;
use crate::selection::Filter;
use crate::text::listed;
use crate::value::Value;

pub const PROGRAMS: Table = &[
    ("cmake", cmake),
    ("gio", |analysis, call| match call.arguments {
        [verb, rest @ ..] if listed("trash cat", verb.sketch()) => analysis.run_as(verb.sketch(), rest),
        [verb, rest @ ..] if verb == "remove" => analysis.run_as("rm", rest),
        _ => {}
    }),
    ("venv virtualenv", |analysis, call| {
        let options = call.options("-p --python --prompt");
        empty_local(analysis, options.operands.first().filter(|_| options.has("--clear")));
    }),
    ("vite", |analysis, call| {
        let options = call.options("--outDir");
        empty_local(analysis, options.value("--outDir").filter(|_| options.has("--emptyOutDir")));
    }),
    ("rclone aws gsutil", mirror),
    ("userdel deluser", |analysis, call| {
        let options = call.options("");
        if options.has("-r --remove --remove-home") {
            analysis.delete(&analysis.tilde(&format!("~{}", options.word(0)).into()), true, Means::Remove);
        }
    }),
];

/// `cmake -E` has portable versions of the usual commands.
fn cmake(analysis: &mut Analysis, call: &Call) {
    let [option, verb, rest @ ..] = call.arguments else { return };
    let usual = match verb.sketch() {
        _ if option != "-E" => return,
        same @ ("rm" | "cat" | "env" | "time") => same,
        "remove" => "rm",
        "remove_directory" => "rm -r",
        "copy" | "copy_if_different" => "cp",
        "rename" => "mv",
        "chdir" => "env -C",
        _ => return,
    };
    analysis.run_as(usual, rest);
}

/// A sync from cloud storage deletes what the source does not have.
fn mirror(analysis: &mut Analysis, call: &Call) {
    let options = call.options("--profile --region --config --transfers --exclude --include -x");
    let emptied = match call.name {
        _ if options.has("-n --dry-run --dryrun --help --include") => None,
        "rclone" => options.subcommand("purge|delete, sync *"),
        _ => options.subcommand("s3 sync * --delete, rsync * -d"),
    };
    empty_local(analysis, emptied.and_then(<[_]>::first));
}

fn empty_local(analysis: &mut Analysis, folder: Option<&Value>) {
    if let Some(folder) = folder.filter(|folder| !folder.sketch().contains(':')) {
        empty(analysis, folder, Filter::nothing());
    }
}
