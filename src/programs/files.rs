//! Programs that make, delete or change single files and folders.

use super::editors::change;
use super::options::Options;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::{Effect, Means, WriteMode};
use crate::languages::dialect::is_powershell_parameter;
use crate::rules;
use crate::text::listed;
use crate::value::{Stream, Value};

pub const PROGRAMS: Table = &[
    ("rm grm unlink", remove),
    ("rimraf premove del-cli", remove_trees),
    ("rmdir", |_, _| {}),
    ("trash trash-put", |analysis, call| put_away(analysis, &call.options("").operands)),
    ("rename", |analysis, call| put_away(analysis, call.options("").after(1))),
    ("shred gshred srm wipe", shred),
    ("truncate gtruncate", truncate),
    ("mkdir", make_folders),
    ("touch", |analysis, call| {
        change(analysis, &call.options("-d -r -t --date --reference").operands, WriteMode::Create)
    }),
    ("chmod chown chgrp chattr chflags setfacl", change_mode),
    ("dd gdd", dd),
];

fn remove(analysis: &mut Analysis, call: &Call) {
    // `-Recurse` is no cluster of letters: `rm` refuses it, or takes it for a file.
    let own = call.arguments.iter().filter(|word| !is_powershell_parameter(word.sketch()));
    let options = Options::read(&own.cloned().collect::<Vec<_>>(), "");
    let mut leading =
        call.arguments.iter().map(Value::sketch).take_while(|word| word.starts_with('-') && *word != "--");
    if !options.asks_for_help() && !leading.any(is_powershell_parameter) {
        let recursive = options.has("-r -R --r[ecursive]");
        options.operands.iter().for_each(|operand| analysis.delete(operand, recursive, Means::Remove));
        analysis.print(if options.has("-v --verbose") { Stream::unknown() } else { Stream::default() });
    }
}

fn remove_trees(analysis: &mut Analysis, call: &Call) {
    let options = call.options("--impl --tmp");
    for pattern in options.operands.iter().filter(|_| !options.has("--help -h --version --dry-run")) {
        analysis.scoped(|analysis| {
            analysis.shell.settings.globs_deeply = true;
            let paths = if pattern.pick.is_some() { vec![pattern.clone()] } else { analysis.glob(pattern) };
            paths.iter().for_each(|path| analysis.delete(path, true, Means::Remove));
        });
    }
}

/// What goes to the bin or into an archive can be got back, but is no longer where it was.
pub(super) fn put_away(analysis: &mut Analysis, files: &[Value]) {
    for file in files {
        analysis.note_move(&analysis.entry(file), &analysis.file(&Value::unknown()));
    }
}

fn shred(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-n -s --iterations --size --random-source");
    for operand in options.operands.iter().filter(|_| !options.asks_for_help()) {
        analysis.emit(Effect::Write {
            target: analysis.file(operand),
            mode: WriteMode::Replace,
            rule: Some(rules::files::SHRED),
        });
    }
}

fn truncate(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-s --size -r --reference");
    let only_grows = options.value("-s --size").is_some_and(|size| size.sketch().starts_with(['+', '>']));
    let mode = if only_grows { WriteMode::Append } else { WriteMode::Replace };
    for file in &options.operands {
        // Emptying every file that is found loses what deleting them would.
        match mode == WriteMode::Replace && analysis.file(file).members().is_some() {
            true => analysis.delete(file, false, Means::Remove),
            false => drop(analysis.open(file, mode)),
        }
    }
}

fn make_folders(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-m --mode");
    let are_new = options.operands.iter().all(|folder| analysis.kind(&analysis.file(folder)).is_none());
    options.operands.iter().for_each(|folder| analysis.make_folder(folder));
    if are_new || options.has("-p --parents") {
        analysis.succeeds();
    }
    analysis.print(Stream::default());
}

fn change_mode(analysis: &mut Analysis, call: &Call) {
    let options = call.options("--reference -m");
    let recursive = options.has("-R --rec[ursive]");
    // Making a file executable takes nothing away.
    if !recursive
        && listed("+x u+x a+x 755 0755", options.word(0))
        && options.after(1).iter().all(|file| file.known().is_some())
    {
        return;
    }
    // A mode such as `-x` has been read as an option.
    let has_no_mode_operand = call.name == "setfacl" || options.has("--reference -x -w -r -i -a");
    for operand in options.after((!has_no_mode_operand).into()).iter().filter(|operand| !operand.sketch().is_empty()) {
        analysis.emit(Effect::ChangeMode { target: analysis.file(operand), recursive });
    }
}

fn dd(analysis: &mut Analysis, call: &Call) {
    let operand = |name| call.arguments.iter().rev().find_map(|argument| argument.strip_prefix(name));
    let input = operand("if=").map_or_else(|| analysis.peek_input(), |file| analysis.read(&file)).obscured();
    let Some(output) = operand("of=") else { return analysis.print(input) };
    analysis.erase_disk(&output, rules::files::DD);
    let keeps_rest = operand("conv=").is_some_and(|flags| flags.sketch().contains("notrunc"));
    let appends = keeps_rest && operand("oflag=").is_some_and(|flags| flags.sketch().contains("append"));
    analysis.write(&output, if appends { WriteMode::Append } else { WriteMode::Replace }, input);
}
