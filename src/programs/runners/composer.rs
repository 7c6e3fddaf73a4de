//! The scripts of `composer.json`.

use super::manifest::Manifest;
use super::{run_task, with_arguments};
use crate::analysis::Analysis;
use crate::path;
use crate::programs::Call;
use crate::shell::Settings;
use crate::text::listed;
use crate::value::Value;

/// The scripts that Composer's own commands run.
const EVENTS: &[(&str, &str)] = &[
    ("install i", "pre-install-cmd pre-autoload-dump post-autoload-dump post-install-cmd"),
    ("update u upgrade require r remove rm", "pre-update-cmd pre-autoload-dump post-autoload-dump post-update-cmd"),
    ("dump-autoload dumpautoload", "pre-autoload-dump post-autoload-dump"),
];

pub fn composer(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-d --working-dir --timeout");
    if options.has("-h --help -l --list --dry-run --no-scripts") {
        return;
    }
    let folder = path::join(analysis.folder(), options.value("-d --working-dir").map_or(".", Value::sketch));
    let Some(manifest) = Manifest::nearest(analysis, &folder, "composer.json") else { return };
    let start = usize::from(listed("run run-script", options.word(0)));
    match EVENTS.iter().find(|(commands, _)| listed(commands, options.word(0))) {
        Some((_, events)) => events.split(' ').for_each(|event| run_script(analysis, &manifest, event, &[])),
        None => run_script(analysis, &manifest, options.word(start), options.after(start + 1)),
    }
}

fn run_script(analysis: &mut Analysis, manifest: &Manifest, name: &str, arguments: &[Value]) {
    let Some(script) = manifest.scripts.get(name) else { return };
    run_task(analysis, (&manifest.folder, name), |analysis| {
        analysis.set_folder(&manifest.folder.as_str().into());
        for (command, excerpt) in &script.commands {
            let arguments = if command.contains("@no_additional_args") { &[] } else { arguments };
            let command = command.replace("@no_additional_args", "").replace("@additional_args", "");
            let (first, rest) = command.split_once(' ').unwrap_or((&command, ""));
            let line = match first.strip_prefix('@') {
                Some("putenv") => {
                    Value::from(rest).assignment().into_iter().for_each(|(name, value)| analysis.export(name, value));
                    continue;
                }
                Some("php" | "composer") => command[1..].to_owned(),
                Some(other) => format!("composer run-script {other} -- {rest}"),
                // A method of a PHP class.
                None if first.contains("::") => continue,
                None => command,
            };
            if !excerpt.run(analysis, &with_arguments(&line, arguments), Settings::default()) {
                break;
            }
        }
    });
}
