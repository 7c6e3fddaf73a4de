//! The tasks that `pyproject.toml`, `Pipfile`, `pixi.toml` and `mise.toml` hold.

use std::rc::Rc;

use super::{Excerpt, load_nearest, run_task, with_arguments};
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::programs::Call;
use crate::programs::options::Options;
use crate::shell::Settings;
use crate::text::listed;
use crate::value::Value;

/// A program, its files, and the table of tasks in them.
const TABLES: &[(&str, &str, &str)] = &[
    ("poe", "pyproject.toml", "tool.poe.tasks"),
    ("task", "pyproject.toml", "tool.taskipy.tasks"),
    ("pdm", "pyproject.toml", "tool.pdm.scripts"),
    ("rye", "pyproject.toml", "tool.rye.scripts"),
    ("hatch", "pyproject.toml", "tool.hatch.envs.default.scripts"),
    ("pipenv", "Pipfile", "scripts"),
    ("pixi", "pixi.toml", "tasks"),
    ("mise", "mise.toml .mise.toml", "tasks"),
];
/// The keys of a task that hold commands or the names of other tasks.
const STEPS: &str = ".cmd .shell .run .ref .deps .depends .depends-on .sequence .sequence.cmd .sequence.shell
    .sequence.ref .composite .chain";

const MAX_KEY_BYTES: usize = 256;
const MAX_DEPTH: usize = 8;

/// A string in the file, under its whole dotted key.
struct Entry {
    key: String,
    text: String,
    excerpt: Excerpt,
}

pub fn run(analysis: &mut Analysis, call: &Call) {
    let global = Options::leading(call.arguments, "");
    let options = Options::leading(global.after(listed("run r", global.word(0)).into()), "-e --environment");
    let only_shows = [&global, &options].iter().any(|options| options.has("-h --help -n -d --dry-run -l --list"));
    if let Some((_, files, table)) = TABLES.iter().find(|(program, ..)| *program == call.name && !only_shows)
        && let Some((folder, file)) = load_nearest(analysis, analysis.folder(), files)
    {
        let (entries, arguments) = (entries(&file, table), options.after(1));
        analysis.scoped(|analysis| {
            analysis.set_folder(&folder.into());
            run_named(analysis, &entries, options.word(0), arguments.strip_prefix(&["--".into()]).unwrap_or(arguments));
        });
    }
}

/// False if there is no such task, or it is running already.
fn run_named(analysis: &mut Analysis, entries: &[Entry], name: &str, arguments: &[Value]) -> bool {
    analysis.spend(entries.len() / 4);
    let is_step = |entry: &&Entry| entry.key.strip_prefix(name).is_some_and(|key| key.is_empty() || listed(STEPS, key));
    let steps: Vec<_> = entries.iter().filter(is_step).collect();
    let run = |analysis: &mut Analysis| {
        // A list under `cmd` is the words of one command.
        for step in steps.chunk_by(|one, next| one.key == next.key && one.key.strip_prefix(name) == Some(".cmd")) {
            let command = Vec::from_iter(step.iter().map(|word| word.text.as_str())).join(" ");
            if command == name || !run_named(analysis, entries, &command, &[]) {
                step[0].excerpt.run(analysis, &with_arguments(command.trim(), arguments), Settings::default());
            }
        }
    };
    !steps.is_empty() && run_task(analysis, ("toml", name), run).is_some()
}

/// The strings below `table`, with their keys from there on.
fn entries(file: &Rc<Code>, table: &str) -> Vec<Entry> {
    let (mut found, mut rest) = (Vec::new(), &*file.text);
    // The key of each open bracket, with the table's own first. `key` is being read, or has had its `=`.
    let (mut open, mut key, mut is_value) = (vec![(String::new(), '{')], String::new(), false);
    while let Some(first) = rest.chars().next().filter(|_| key.len() < MAX_KEY_BYTES) {
        let (start, whole) = (file.text.len() - rest.len(), || format!("{}{key}", open[open.len() - 1].0));
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
        let mut after = &rest[first.len_utf8()..];
        match (first, quote) {
            (_, Some(quote)) => {
                let body = &rest[quote.len()..];
                let closes = |&at: &usize| first == '\'' || !super::ends_in_backslash(&body[..at]);
                let end = body.match_indices(quote).map(|(at, _)| at).find(closes).unwrap_or(body.len());
                let (text, excerpt) =
                    (&body[..end], Excerpt { file: file.clone(), range: start..start + quote.len() + end });
                after = body.get(end + quote.len()..).unwrap_or_default();
                if !is_value {
                    key += text;
                } else if let Some(key) = whole().strip_prefix(table).and_then(|key| key.strip_prefix('.')) {
                    let text = if first == '"' { text.replace("\\\"", "\"") } else { text.into() };
                    found.push(Entry { key: key.trim_end_matches('.').into(), text, excerpt });
                }
            }
            ('#', _) => after = &rest[rest.find('\n').unwrap_or(rest.len())..],
            ('=', _) => is_value = true,
            ('[' | '{', _) if is_value && open.len() < MAX_DEPTH => {
                open.push((format!("{}.", whole().trim_end_matches('.')), first));
                (key, is_value) = (String::new(), first == '[');
            }
            (']', _) if open.len() == 1 && !key.is_empty() => open[0].0 = std::mem::take(&mut key) + ".",
            (']' | '}' | ',' | '\n', _) => {
                open.truncate((open.len() - usize::from(matches!(first, ']' | '}'))).max(1));
                (key, is_value) = (String::new(), open[open.len() - 1].1 == '[');
            }
            _ => key.extend(Some(first).filter(|&next| !is_value && !next.is_whitespace() && next != '[')),
        }
        rest = after;
    }
    found
}
