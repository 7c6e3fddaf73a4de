//! `xargs` and `parallel`, which run a command on what they are fed.

use super::options::Options;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::Means;
use crate::value::{HOLE, Stream, Value};

pub const PROGRAMS: Table = &[("xargs gxargs", xargs), ("parallel", parallel)];

/// More items than this are one unknown item.
const MAX_ITEMS: usize = 500;

/// Runs a command on behalf of another program, which names the rule for any delete.
pub(super) fn run_with(analysis: &mut Analysis, means: Means, argv: &[Value]) {
    let outer = analysis.means.replace(means);
    analysis.with_input(Stream::terminal(), |analysis| analysis.perhaps(|analysis| analysis.run(argv)));
    analysis.means = outer;
}

/// A command with `item` in the place of each `marker`.
pub(super) fn substituted(command: &[Value], marker: &str, item: &Value) -> Vec<Value> {
    command.iter().map(|word| replace(word, marker, item)).collect()
}

fn replace(word: &Value, marker: &str, item: &Value) -> Value {
    if marker.is_empty() || !word.sketch().contains(marker) {
        return word.clone();
    }
    let mut replaced = Value::join([word, item], "").derive(word.sketch().replacen(marker, item.sketch(), 16));
    replaced.pick.clone_from(&item.pick);
    replaced
}

/// The words or lines of a file, or else of standard input.
pub(super) fn items(analysis: &mut Analysis, file: Option<&Value>, separators: &str) -> Vec<Value> {
    let text = file.map(|file| analysis.read_text(file)).unwrap_or_else(|| analysis.take_input_text());
    let pieces = text
        .sketch()
        .split(|c: char| c == '\n' || separators.contains(c))
        .map(str::trim)
        .filter(|piece| !piece.is_empty());
    let mut items: Vec<_> =
        pieces.take(MAX_ITEMS + 1).map(|piece| text.derive(piece.trim_matches(['"', '\'']))).collect();
    items.get_mut(MAX_ITEMS).into_iter().for_each(|last| *last = text.derive(HOLE));
    items.into_iter().map(|item| if item.known().is_some() { item } else { item.loosened() }).collect()
}

fn xargs(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(
        call.arguments,
        "-a -d -E -I -J -L -n -P -s -e? -i? -l? --arg-file --delimiter --max-args --max-procs",
    );
    let marker = options.value("-I -J -i --replace").map(Value::sketch).filter(|marker| !marker.is_empty());
    let marker = marker.or(options.has("-i --replace").then_some("{}"));
    let delimiter = options.value("-d --delimiter").and_then(Value::known).filter(|delimiter| delimiter.len() == 1);
    let blanks = if marker.is_some() || options.has("-0 -d --null --delimiter") { "" } else { " \t\r" };
    let items = items(analysis, options.value("-a --arg-file"), delimiter.unwrap_or(blanks));
    let command = if options.operands.is_empty() { &["echo".into()][..] } else { &options.operands };
    match marker {
        Some(marker) => {
            items.iter().for_each(|item| run_with(analysis, Means::Xargs, &substituted(command, marker, item)))
        }
        // One `echo` is sure to run, which keeps `$(… | xargs)` exact.
        None if options.operands.is_empty() => analysis.print(Stream::line(Value::join(&items, " "))),
        None if options.value("-n --max-args -L").is_some_and(|count| count == "1") => {
            items.into_iter().for_each(|item| run_with(analysis, Means::Xargs, &[command, &[item]].concat()));
        }
        None => run_with(analysis, Means::Xargs, &[command, &items].concat()),
    }
}

fn parallel(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(
        call.arguments,
        "-j -P -n -N -L -I -a -d -S --jobs --arg-file --colsep --joblog --results --timeout --delay --halt --retries",
    );
    let mut groups = options.operands.split(|word| word.sketch().starts_with(":::"));
    let command = Value::join(groups.next().unwrap_or_default(), " ");
    let mut given: Vec<_> = groups.flatten().cloned().collect();
    if options.operands.contains(&"::::".into()) || given.is_empty() {
        given = items(analysis, given.first().or(options.value("-a --arg-file")), "");
    }
    let marker = options.value("-I").map_or("{}", Value::sketch);
    let command = command.derive(command.sketch().replace("{1}", marker).replace("{2}", marker));
    for item in given.iter().filter(|_| !options.has("--dry-run --dryrun --help")) {
        let line = match command.sketch() {
            "" => item.clone(),
            text if text.contains(marker) => replace(&command, marker, &item.quoted()),
            _ => Value::join([&command, &item.quoted()], " "),
        };
        run_with(analysis, Means::Parallel, &["sh".into(), "-c".into(), line]);
    }
}
