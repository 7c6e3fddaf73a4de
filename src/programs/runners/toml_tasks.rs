//! The tasks that `pyproject.toml`, `Pipfile`, `pixi.toml`, `mise.toml` and `Makefile.toml` hold.

use std::rc::Rc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Excerpt, load_nearest, run_task, with_arguments};
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::programs::options::Options;
use crate::programs::{Call, without_separator};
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
    ("makers", "Makefile.toml", "tasks"),
];
/// The keys of a task that hold commands or the names of other tasks.
const STEPS: &str = ".cmd .shell .run .ref .deps .depends .depends-on .sequence .sequence.cmd .sequence.shell
    .sequence.ref .composite .chain .script .dependencies .run_task";

const MAX_KEY_BYTES: usize = 256;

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
            run_named(analysis, &entries, options.word(0), without_separator(arguments));
        });
    }
}

/// False if there is no such task, or it is running already.
fn run_named(analysis: &mut Analysis, entries: &[Entry], name: &str, arguments: &[Value]) -> bool {
    analysis.spend(entries.len() / 4);
    let is_step = |entry: &&Entry| entry.key.strip_prefix(name).is_some_and(|key| key.is_empty() || listed(STEPS, key));
    let steps: Vec<_> = entries.iter().filter(is_step).collect();
    // cargo-make keeps a program apart from its arguments.
    let under = |key: &'static str| entries.iter().filter(move |entry| entry.key.strip_prefix(name) == Some(key));
    let program = under(".command").next();
    let run = |analysis: &mut Analysis| {
        // A list under `cmd` is the words of one command.
        for step in steps.chunk_by(|one, next| one.key == next.key && one.key.strip_prefix(name) == Some(".cmd")) {
            let command = Vec::from_iter(step.iter().map(|word| word.text.as_str())).join(" ");
            if command == name || !run_named(analysis, entries, &command, &[]) {
                step[0].excerpt.run(analysis, &with_arguments(command.trim(), arguments), Settings::default());
            }
        }
        if let Some(Entry { text, excerpt, .. }) = program {
            let words = Vec::from_iter(under(".args").map(|word| Value::from(word.text.as_str())));
            excerpt.run(analysis, &with_arguments(text, &words), Settings::default());
        }
    };
    (program.is_some() || !steps.is_empty()) && run_task(analysis, ("toml", name), run).is_some()
}

/// The strings below `table`, with their keys from there on.
fn entries(file: &Rc<Code>, table: &str) -> Vec<Entry> {
    let (root, _errors) = DeTable::parse_recoverable(&file.text);
    let tasks = table.split('.').try_fold(root.get_ref(), |table, key| table.get(key)?.get_ref().as_table());
    let mut found = Vec::new();
    tasks.into_iter().flatten().for_each(|(name, task)| flatten(file, name.get_ref(), task, &mut found));
    found
}

fn flatten(file: &Rc<Code>, key: &str, value: &Spanned<DeValue>, found: &mut Vec<Entry>) {
    match value.get_ref() {
        _ if key.len() > MAX_KEY_BYTES => {}
        DeValue::String(text) => {
            let excerpt = Excerpt { file: file.clone(), range: value.span() };
            found.push(Entry { key: key.into(), text: text.to_string(), excerpt });
        }
        DeValue::Array(items) => items.iter().for_each(|item| flatten(file, key, item, found)),
        DeValue::Table(table) => {
            table.iter().for_each(|(name, inner)| flatten(file, &format!("{key}.{}", name.get_ref()), inner, found));
        }
        _ => {}
    }
}
