//! Programs that print files or their input, whole or changed.

use std::rc::Rc;

use super::listings::{any_match, listing};
use super::options::Options;
use super::{Call, Table, deliver, read_operands};
use crate::analysis::Analysis;
use crate::effect::{Sink, WriteMode};
use crate::path;
use crate::pattern::{self, LineSearch};
use crate::selection::Filter;
use crate::shell::escapes;
use crate::value::{Chunk, HOLE, Source, Stream, Value};

pub const PROGRAMS: Table = &[
    ("cat gcat", cat),
    ("head tail ghead gtail", |analysis, call| keep_lines(analysis, call, "-n -c --lines --bytes -s --pid")),
    ("sort tac shuf", |analysis, call| keep_lines(analysis, call, "-k -t -o --output --key -S -T")),
    ("uniq", |analysis, call| convert(analysis, call, "-f -s -w", |lines| Stream { inexact: true, ..lines })),
    ("xxd", |analysis, call| {
        convert(analysis, call, "-c -g -l -s -o -n -cols -len -seek -name", |bytes| bytes.obscured())
    }),
    ("iconv", |analysis, call| {
        let options = call.options("-f -t -o --output");
        let input = read_operands(analysis, &options.operands);
        deliver(analysis, options.value("-o --output"), input.obscured());
    }),
    ("split csplit", |analysis, call| {
        let input = read_operands(analysis, call.options("-a -b -C -l -n -f").operands.get(..1).unwrap_or_default());
        analysis.reveal(&input.sources, &Sink::Archive);
        analysis.ran_unseen();
    }),
    ("tee", tee),
    ("sponge", sponge),
    ("cut", cut),
    ("tr", translate),
    ("base64 base32 basenc", base64),
    ("diff sdiff diff3 colordiff delta difft icdiff vimdiff comm cmp", compare),
    (
        "less more most bat batcat nl pr fold fmt rev strings od hexdump hd column paste join expand unexpand pv
         gron col zcat zless bzcat xzcat zstdcat uuencode look glow pygmentize highlight ccat view csvlook csvcut
         mlr hexyl lolcat mdcat plutil xmllint",
        |analysis, call| obscure(analysis, &call.options("").operands),
    ),
    ("pbcopy xclip xsel wl-copy clip", |analysis, call| {
        let copied = read_operands(analysis, &Options::words(call.arguments, "-selection -sel").operands);
        analysis.reveal(&copied.sources, &Sink::Archive);
    }),
];

pub(super) fn obscure(analysis: &mut Analysis, files: &[Value]) {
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
        let is_one = call.arguments.contains(&"-1".into()) || options.value("-n --lines").is_some_and(|it| it == "1");
        lines.pick = lines.pick.map(|pick| pick.narrowed(if is_one { Filter::One } else { Filter::Unknown }).into());
        let is_spelled = lines.sources.iter().all(Source::is_assumption);
        // A glob's matches are all spelled out, and which of them is left is not known.
        if let Some(pick) = lines.pick.as_deref().filter(|pick| is_one && is_spelled && pick.matched > Some(1)) {
            lines = listing(any_match(pick));
        }
    }
    deliver(analysis, options.value("-o --output"), lines);
}

/// For a program whose second operand is where its output goes.
fn convert(analysis: &mut Analysis, call: &Call, valued: &str, change: fn(Stream) -> Stream) {
    let read = if call.name == "xxd" { Options::words } else { Options::read };
    let options = read(call.arguments, valued);
    let input = read_operands(analysis, options.operands.get(..1).unwrap_or_default());
    deliver(analysis, options.operands.get(1), change(input));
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

/// What is left when the lines of a search of several files are cut after this many `:`-separated fields.
pub fn match_places(input: &Stream, fields: usize) -> Stream {
    let mut places = input.obscured();
    let shows_no_text = |search: &LineSearch| !search.hides_names && fields <= 1 + usize::from(search.numbers_lines);
    places.sources.retain(|source| !matches!(source, Source::Matches(_, search) if shows_no_text(search)));
    places
}

fn cut(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-d -f -c -b --delimiter --fields --characters --bytes");
    let input = read_operands(analysis, &options.operands);
    let delimiter = options.value("-d --delimiter").map_or("\t", Value::sketch);
    let number = |text: &str, open| if text.is_empty() { Some(open) } else { text.parse::<usize>().ok() };
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(number(first, 1)?..=number(last, usize::MAX)?)
    };
    let fields = options.value("-f --fields").filter(|_| !options.has("--complement -s -z --output-delimiter"));
    let fields: Option<Vec<_>> = fields.and_then(|fields| fields.sketch().split(',').map(range).collect());
    let last = fields.iter().flatten().map(|range| *range.end()).max().unwrap_or(usize::MAX);
    let is_traced = !input.sources.iter().all(Source::is_assumption);
    // The holes in a listing are columns and a path, and hide no blank.
    let has_columns = input.pick.is_some() && matches!(delimiter, "\t" | " ");
    let text = short_text(&input).filter(|text| (has_columns || !text.contains(HOLE)) && !is_traced);
    analysis.print(match (fields, text) {
        (Some(fields), Some(text)) if delimiter.len() == 1 && delimiter != "\0" => {
            let is_kept = |at| fields.iter().any(|range| range.contains(&at));
            let kept_fields = |line: &str| {
                let kept = line.split(delimiter).zip(1..).filter(|(_, at)| is_kept(*at) || !line.contains(delimiter));
                Vec::from_iter(kept.map(|(field, _)| field)).join(delimiter)
            };
            let keeps_path = !has_columns || is_kept(text.split(delimiter).count());
            Stream { pick: input.pick.clone().filter(|_| keeps_path), ..map_lines(&input, &text, kept_fields) }
        }
        _ if delimiter == "=" && last == 1 => key_names(&input),
        _ if delimiter == ":" => match_places(&input, last),
        _ => input.obscured(),
    });
}

/// The text of a stream, if it is short and needs no file to be read.
pub(super) fn short_text(input: &Stream) -> Option<Rc<str>> {
    match input.chunks.as_slice() {
        [Chunk::Text(text)] if text.len() < 4096 => Some(text.clone()),
        _ => None,
    }
}

/// `input`, whose text is `text`, with each line changed.
pub(super) fn map_lines(input: &Stream, text: &str, change: impl Fn(&str) -> String) -> Stream {
    let changed: String = text.lines().map(|line| change(line) + "\n").collect();
    Stream { chunks: vec![Chunk::Text(changed.into())], ..input.clone() }
}

fn translate(analysis: &mut Analysis, call: &Call) {
    let (options, input) = (call.options(""), analysis.take_input());
    let short = |set: &Value| Some(escapes::decode(set.known()?)).filter(|set| set.len() == 1);
    let replaced = match options.operands.as_slice() {
        [from, to] if !options.has_other_than("") => short(from).zip(short(to)),
        [from] if options.has("-d") && !options.has_other_than("-d") && input.pick.is_none() => {
            short(from).map(|from| (from, String::new()))
        }
        _ => None,
    };
    if let (Some((from, to)), [Chunk::Text(text)]) = (replaced, input.chunks.as_slice())
        && from != "\0"
        && to != "\0"
    {
        return analysis.print(Stream { chunks: vec![Chunk::Text(text.replace(&from, &to).into())], ..input });
    }
    let is_separator = |set: &str| escapes::decode(set).trim().is_empty();
    let keeps_words = options.operands.iter().all(|set| is_separator(set.sketch()))
        && (!options.has("-d") || options.word(0) == "\\r");
    analysis.print(if keeps_words { Stream { inexact: true, ..input } } else { input.obscured() });
}

fn base64(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-w --wrap -b -o");
    let input = read_operands(analysis, &options.operands);
    let output =
        if options.has("-d -D --decode") { analysis.text(&input).base64_decoded().into() } else { input.obscured() };
    deliver(analysis, options.value("-o"), output);
}

fn compare(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-x --exclude -I -U -C -L --label");
    let shows_content = if call.name == "cmp" { options.has("-l -b") } else { !options.has("-q --brief") };
    if !shows_content {
        return;
    }
    obscure(analysis, &options.operands);
    // Of two folders, it shows the files at their top that differ.
    let [one, other] = options.operands.as_slice() else { return };
    let folders = [one, other].map(|folder| analysis.file(folder).path);
    let names = folders.iter().flat_map(|folder| analysis.entries(folder).take(500)).map(|(name, _)| name);
    let is_compared = |name: &String| !options.values("-x --exclude").any(|glob| pattern::matches(glob.sketch(), name));
    for name in names.filter(is_compared).collect::<Vec<_>>() {
        analysis.spend(10);
        let files = folders.each_ref().map(|folder| path::join(folder, &name));
        if analysis.places.secret(&files[0], false).is_some() {
            let [old, new] = files.each_ref().map(|file| analysis.world.read(file));
            if old != new && (old.is_some() && new.is_some() || options.has("-N --new-file")) {
                obscure(analysis, &files.map(Value::from));
            }
        }
    }
}
