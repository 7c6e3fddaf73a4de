//! Programs that change a file in place.

use super::{Call, Table, key_names, read_operands};
use crate::analysis::Analysis;
use crate::effect::WriteMode;
use crate::text::listed;
use crate::value::{Stream, Value};

pub const PROGRAMS: Table = &[
    ("sed gsed", sed),
    ("vi vim nvim nano emacs ed ex pico micro hx sudoedit", edit),
    ("sd", |analysis, call| {
        let options = call.options("-f --flags -n");
        change_or_print(analysis, options.after(2), !options.has("-p --preview"));
    }),
    ("dos2unix unix2dos", |analysis, call| change_or_print(analysis, &call.options("").operands, true)),
    ("dasel json", |analysis, call| {
        let options = call.options("-f --file -e -v -t");
        let files: Vec<_> = options.values("-f --file").cloned().collect();
        change_or_print(analysis, &files, options.has("-I --in-place") || listed("put delete", options.word(0)));
    }),
];

pub(super) fn change(analysis: &mut Analysis, files: &[Value], mode: WriteMode) {
    files.iter().for_each(|file| drop(analysis.open(file, mode)));
}

fn change_or_print(analysis: &mut Analysis, files: &[Value], is_in_place: bool) {
    match is_in_place && !files.is_empty() {
        true => change(analysis, files, WriteMode::Edit),
        false => super::filters::obscure(analysis, files),
    }
}

/// An editor shows the file as well.
fn edit(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-c --cmd -u");
    for file in options.operands.iter().filter(|file| !file.sketch().starts_with('+')) {
        analysis.print(analysis.read(file).obscured());
        if !options.has("-R -M --view") {
            analysis.open(file, WriteMode::Edit);
        }
    }
}

fn sed(analysis: &mut Analysis, call: &Call) {
    let mut options = call.options("-e -f -l -i? -I? --expression --file");
    let is_in_place = options.has("-i -I --in[-place]");
    // BSD's `-i` takes its suffix as the next argument.
    if is_in_place
        && (options.word(0).is_empty() || listed(".bak .orig", options.word(0)))
        && !options.operands.is_empty()
    {
        options.operands.remove(0);
    }
    let (script, files) = match options.has("-e -f --expression --file") {
        true => (Value::join(options.values("-e --expression"), ";"), options.after(0)),
        false => (options.word(0).into(), options.after(1)),
    };
    if is_in_place {
        let empties = listed("d 1,$d", script.sketch());
        return change(analysis, files, if empties { WriteMode::Replace } else { WriteMode::Edit });
    }
    let input = read_operands(analysis, files);
    analysis.print(if drops_values(script.sketch(), options.has("-n --quiet")) {
        key_names(&input)
    } else if let Some(line) = framed_line(script.sketch()) {
        Stream::line(Value::unknown_from(input.sources).derive(line))
    } else {
        input.obscured()
    });
}

/// What a sed script makes of any line, if it puts text before or around each: `s/^/DROP TABLE /`.
fn framed_line(script: &str) -> Option<String> {
    let framed = |start: &str| script.strip_prefix(start)?.split('/').next();
    let prefixed = framed("s/^/").map(|text| format!("{text}\0"));
    prefixed.or_else(|| Some(framed("s/.*/")?.replace('&', "\0")))
}

/// Whether a sed script replaces everything after the `=` of every line that it prints.
pub fn drops_values(script: &str, is_quiet: bool) -> bool {
    // Then the lines that it does not change are not printed.
    let prints_only_changed = is_quiet && !script.contains(';');
    let addressed = script.strip_prefix('/').and_then(|rest| rest.split_once('/')).filter(|_| prints_only_changed);
    let script = addressed.map_or(script, |(_, command)| command);
    let Some(rest) = script
        .split(';')
        .map(str::trim)
        .find(|command| !command.ends_with("/d"))
        .and_then(|first| first.strip_prefix('s'))
    else {
        return false;
    };
    let mut characters = rest.chars();
    let Some(delimiter) = characters.next() else { return false };
    let [pattern, replacement, _] = characters.as_str().split(delimiter).collect::<Vec<_>>()[..] else { return false };
    let pattern = pattern.replace('\\', "");
    let Some(before) = [".*", ".+", "..*", "(.*)", "(.+)"]
        .iter()
        .rev()
        .find_map(|any| pattern.trim_end_matches('$').strip_suffix(any))
    else {
        return false;
    };
    // What comes before the `=` must fit every name, so it may hold classes but no word of its own.
    let outside_classes: String = before.split('[').map(|part| part.rsplit(']').next().unwrap_or_default()).collect();
    let fits_all = !outside_classes.contains(|c: char| c.is_alphanumeric() && !prints_only_changed || c == '.');
    let kept_groups = before.matches('(').count();
    let keeps_value =
        replacement.contains('&') || (kept_groups + 1..10).any(|group| replacement.contains(&format!("\\{group}")));
    before.trim_end_matches(')').ends_with('=') && fits_all && !keeps_value
}
