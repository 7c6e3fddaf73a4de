//! `sed`, and the other programs that can change a file in place.

use regex_lite::RegexBuilder;

use super::filters::{map_lines, obscure, short_text};
use super::{Call, Table, key_names, match_places, read_operands};
use crate::analysis::Analysis;
use crate::effect::WriteMode;
use crate::pattern::Syntax;
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};

pub const PROGRAMS: Table = &[
    ("sed gsed", sed),
    ("vi vim nvim nano emacs ed ex pico micro hx sudoedit", edit),
    ("sd", |analysis, call| {
        let options = call.options("-f --flags -n");
        change_or_print(analysis, options.after(2), !options.has("-p --preview"));
    }),
    ("crudini", |analysis, call| {
        let options = call.options("");
        change_or_print(analysis, options.operands.get(..1).unwrap_or_default(), !options.has("--get"));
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
        true => analysis.rewrite(files),
        false => obscure(analysis, files),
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
    if is_in_place && options.operands.first().is_some_and(|first| matches!(first.sketch(), "" | ".bak" | ".orig")) {
        options.operands.remove(0);
    }
    let (script, files) = match options.has("-e -f --expression --file") {
        true => (Value::join(options.values("-e --expression"), ";"), options.after(0)),
        false => (options.word(0).into(), options.after(1)),
    };
    if is_in_place && listed("d 1,$d", script.sketch()) {
        return change(analysis, files, WriteMode::Replace);
    } else if is_in_place {
        return analysis.rewrite(files);
    }
    let input = read_operands(analysis, files);
    let syntax = if options.has("-E -r --regexp-extended") { Syntax::Extended } else { Syntax::Basic };
    let is_followed = analysis.has_fuel() && !options.has("-n --quiet -z -f --file");
    let commands = script.known().filter(|_| is_followed).and_then(substitutions);
    let apply = |text, command: &[&str; 3]| substitute(analysis, &text, *command, syntax);
    analysis.print(match commands.as_deref() {
        _ if drops_values(script.sketch(), options.has("-n --quiet")) => key_names(&input),
        Some([[":.*" | ":.*$", replacement, _]]) if !replacement.contains('&') => match_places(&input, 1),
        all => all.and_then(|all| all.iter().try_fold(input.clone(), apply)).unwrap_or_else(|| input.obscured()),
    });
}

/// The pattern, replacement and flags of each command, if a script has only `s` commands.
fn substitutions(mut script: &str) -> Option<Vec<[&str; 3]>> {
    let mut commands = Vec::new();
    while !script.is_empty() {
        let mut characters = script.trim_start().strip_prefix('s')?.chars();
        let delimiter = characters.next()?;
        let mut parts = characters.as_str().splitn(3, delimiter);
        let (pattern, replacement, rest) = (parts.next()?, parts.next()?, parts.next()?);
        let (flags, more) = rest.split_once(';').unwrap_or((rest, ""));
        // An escaped delimiter has cut the command in the wrong places.
        commands.push((!flags.contains(delimiter)).then_some([pattern, replacement, flags])?);
        script = more;
    }
    Some(commands)
}

/// What an `s` command makes of some text. Lines that are not known can only be added to or stripped of `./`.
#[inline(never)]
fn substitute(analysis: &Analysis, input: &Stream, command: [&str; 3], syntax: Syntax) -> Option<Stream> {
    let [pattern, replacement, flags] = command;
    let only_adds = listed(r"^ $ .* ^.* ^.*$ (.*) ^(.*)$ \(.*\) ^\(.*\)$ ^\./ ^./", pattern);
    let text = short_text(input).unwrap_or_else(|| "\0".into());
    if text.contains(HOLE) && !only_adds {
        return None;
    }
    // POSIX takes the longest of several choices, where the engine takes the first.
    if !matches!(flags, "" | "g") || pattern.is_empty() || pattern.contains('|') || replacement.len() > 256 {
        return None;
    }
    analysis.spend(100 + text.len() * (pattern.len() + replacement.len()) / 16);
    let regex = RegexBuilder::new(&syntax.translate(pattern)).size_limit(1 << 16).build().ok()?;
    let (mut template, mut characters) = (String::new(), replacement.chars());
    while let Some(first) = characters.next() {
        match if first == '\\' { (true, characters.next()?) } else { (false, first) } {
            (false, '&') => template += "${0}",
            (true, group @ '0'..='9') => template += &format!("${{{group}}}"),
            (true, letter) if letter.is_alphabetic() => return None,
            (_, '$') => template += "$$",
            (_, plain) => template.push(plain),
        }
    }
    Some(map_lines(input, &text, |line| regex.replacen(line, usize::from(flags.is_empty()), &template).into()))
}

/// Whether a sed script replaces everything after the `=` of every line that it prints.
pub fn drops_values(script: &str, is_quiet: bool) -> bool {
    // Then the lines that it does not change are not printed.
    let prints_only_changed = is_quiet && !script.contains(';');
    let addressed = script.strip_prefix('/').and_then(|rest| rest.split_once('/')).filter(|_| prints_only_changed);
    let script = addressed.map_or(script, |(_, command)| command);
    let first = script.split(';').map(str::trim).find(|command| !command.ends_with("/d"));
    let Some([pattern, replacement, _]) = first.and_then(substitutions).and_then(|mut one| one.pop()) else {
        return false;
    };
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
