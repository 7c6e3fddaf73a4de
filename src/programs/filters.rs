//! Programs that print files or their input, whole or changed.

use super::options::Options;
use super::{Call, Table, read_operands};
use crate::analysis::Analysis;
use crate::effect::{Sink, WriteMode};
use crate::selection::Filter;
use crate::shell::escapes;
use crate::text::listed;
use crate::value::{HOLE, Source, Stream, Value};

pub const PROGRAMS: Table = &[
    ("cat gcat", cat),
    ("head tail ghead gtail", |analysis, call| keep_lines(analysis, call, "-n -c --lines --bytes -s --pid")),
    ("sort uniq tac shuf", |analysis, call| keep_lines(analysis, call, "-k -t -o --output --key -S -T")),
    ("tee", tee),
    ("sponge", sponge),
    ("sed gsed", sed),
    ("cut", cut),
    ("tr", translate),
    ("base64 base32 basenc", base64),
    ("jq yq gojq jaq tomlq xq dasel", query),
    ("diff sdiff diff3 colordiff delta difft icdiff vimdiff comm", compare),
    (
        "less more most bat batcat nl pr fold fmt rev strings od xxd hexdump hd column paste join expand unexpand iconv
         col zcat zless bzcat xzcat zstdcat uuencode look glow pygmentize highlight ccat view envsubst csvlook",
        |analysis, call| obscure(analysis, &call.options("").operands),
    ),
    ("vi vim nvim nano emacs ed ex pico micro hx sudoedit", edit),
    ("pbcopy xclip xsel wl-copy clip", |analysis, call| {
        let copied = read_operands(analysis, &Options::words(call.arguments, "-selection -sel").operands);
        analysis.reveal(&copied.sources, &Sink::Archive);
    }),
];

fn obscure(analysis: &mut Analysis, files: &[Value]) {
    let input = read_operands(analysis, files);
    analysis.print(input.obscured());
}

fn cat(analysis: &mut Analysis, call: &Call) {
    let options = call.options("");
    let input = read_operands(analysis, &options.operands);
    analysis.print(if options.has_other_than("-u") { input.obscured() } else { input });
}

/// The output is some of the input's lines.
fn keep_lines(analysis: &mut Analysis, call: &Call, valued: &str) {
    let options = call.options(valued);
    let mut lines = Stream { inexact: true, ..read_operands(analysis, &options.operands) };
    if call.name.ends_with("head") || call.name.ends_with("tail") {
        lines.pick = lines.pick.map(|pick| pick.narrowed(Filter::Unknown).into());
    }
    match options.value("-o --output") {
        Some(file) => analysis.write(file, WriteMode::Replace, lines),
        None => analysis.print(lines),
    }
}

fn tee(analysis: &mut Analysis, call: &Call) {
    let (options, input) = (call.options(""), analysis.take_input());
    let mode = if options.has("-a --a[ppend]") { WriteMode::Append } else { WriteMode::Replace };
    options.operands.iter().for_each(|file| analysis.write(file, mode, input.clone()));
    analysis.print(input);
}

fn sponge(analysis: &mut Analysis, call: &Call) {
    match call.options("").operands.is_empty() {
        true => cat(analysis, call),
        false => drop(analysis.capture(|analysis| tee(analysis, call))),
    }
}

/// What is left of `NAME=value` lines when the values are dropped.
pub fn key_names(input: &Stream) -> Stream {
    let names = input.sources.iter().filter_map(|source| match source {
        Source::File(file) => Some(Source::KeyNames(file.clone())),
        Source::Listed(..) => None,
        other => Some(other.clone()),
    });
    Stream::unknown_from(names.collect())
}

fn cut(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-d -f -c -b --delimiter --fields --characters --bytes");
    let input = read_operands(analysis, &options.operands);
    let is = |names, wanted: &str| options.value(names).is_some_and(|value| value == wanted);
    let keeps_names = is("-d --delimiter", "=") && is("-f --fields", "1") && !options.has("--complement");
    analysis.print(if keeps_names { key_names(&input) } else { input.obscured() });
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
        return files.iter().for_each(|file| drop(analysis.open(file, WriteMode::Edit)));
    }
    let input = read_operands(analysis, files);
    analysis.print(if drops_values(script.sketch()) { key_names(&input) } else { input.obscured() });
}

/// Whether a sed script replaces everything after the `=` of every line that it prints.
fn drops_values(script: &str) -> bool {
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
    let fits_all = !outside_classes.contains(|c: char| c.is_alphanumeric() || c == '.');
    let kept_groups = before.matches('(').count();
    let keeps_value =
        replacement.contains('&') || (kept_groups + 1..10).any(|group| replacement.contains(&format!("\\{group}")));
    before.trim_end_matches(')').ends_with('=') && fits_all && !keeps_value
}

fn translate(analysis: &mut Analysis, call: &Call) {
    let (options, input) = (call.options(""), analysis.take_input());
    let is_separator = |set: &str| escapes::decode(set).trim().is_empty();
    let keeps_words = options.operands.iter().all(|set| is_separator(set.sketch()))
        && (!options.has("-d") || options.word(0) == "\\r");
    analysis.print(if keeps_words { Stream { inexact: true, ..input } } else { input.obscured() });
}

fn base64(analysis: &mut Analysis, call: &Call) {
    use base64::Engine;
    let options = call.options("-w --wrap -b -o");
    let input = read_operands(analysis, &options.operands);
    let decode = || {
        let encoded: String = analysis.text(&input).known()?.split_whitespace().collect();
        String::from_utf8(base64::prelude::BASE64_STANDARD.decode(encoded).ok()?)
            .ok()
            .filter(|text| !text.contains(HOLE))
    };
    let decoded = options.has("-d -D --decode").then(decode).flatten();
    let output = decoded
        .map_or_else(|| input.obscured(), |text| Stream { sources: input.sources.clone(), ..Value::from(text).into() });
    match options.value("-o") {
        Some(file) => analysis.write(file, WriteMode::Replace, output),
        None => analysis.print(output),
    }
}

fn query(analysis: &mut Analysis, call: &Call) {
    let (mut arguments, mut included, mut rest) = (Vec::new(), Stream::unknown(), call.arguments);
    while let [first, more @ ..] = rest {
        rest = match (first.sketch(), more) {
            ("--arg" | "--argjson", [_, value, more @ ..]) => (included.append(&value.clone().into()), more).1,
            ("--rawfile" | "--slurpfile", [_, file, more @ ..]) => (included.append(&analysis.read(file)), more).1,
            _ => (arguments.push(first.clone()), more).1,
        };
    }
    let options = Options::read(&arguments, "--indent -o -p --output-format --input-format");
    let operands = options.after(usize::from(listed("e eval ea eval-all", options.word(0))));
    let has_only_file = call.name == "yq"
        && matches!(operands, [only] if analysis.exists(&analysis.file(only)) == Some(true) && only != ".");
    let (filter, files) = operands.split_at(usize::from(!has_only_file).min(operands.len()));
    if call.name == "yq" && options.has("-i --inplace") {
        return files.iter().for_each(|file| drop(analysis.open(file, WriteMode::Edit)));
    }
    let filter = filter.first().map_or("", Value::sketch).trim();
    if listed("env $ENV", filter) {
        included.append(&analysis.environment_listing(false, &[]));
    }
    let input = if options.has("-n --null-input") { Stream::default() } else { read_operands(analysis, files) };
    let last = filter.rsplit('|').next().unwrap_or_default().trim();
    let shows_no_value = listed("keys keys[] keys_unsorted length type empty", last) || last.starts_with("has(");
    if !shows_no_value || filter.contains(',') || input.sources.contains(&Source::Network) {
        included.append(&input);
    }
    analysis.print(included.obscured());
}

fn compare(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-x --exclude -I -U -C -L --label");
    if !options.has("-q --brief") {
        obscure(analysis, &options.operands);
    }
}

/// An editor shows the file as well.
fn edit(analysis: &mut Analysis, call: &Call) {
    for file in call.options("-c --cmd -u").operands.iter().filter(|file| !file.sketch().starts_with('+')) {
        analysis.print(analysis.read(file).obscured());
        analysis.open(file, WriteMode::Edit);
    }
}
