//! Task runners: programs that look a name up in a project's file and run the commands under it.

mod composer;
mod just;
mod make;
mod manifest;
mod monorepos;
mod packages;
mod taskfile;
mod toml_tasks;
mod workspaces;

use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

use super::Table;
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::path;
use crate::shell::Settings;
use crate::value::{HOLE, Value};
use crate::world::Kind;

pub const PROGRAMS: Table = &[
    ("npm pnpm yarn yarnpkg bun", packages::manager),
    ("npm-run-all npm-run-all2 run-s run-p", packages::run_all),
    ("concurrently conc", packages::concurrently),
    ("turbo lerna", monorepos::turbo),
    ("nx", monorepos::nx),
    ("node", packages::node),
    ("deno", packages::deno),
    ("composer composer.phar", composer::composer),
    ("make gmake gnumake mingw32-make", make::make),
    ("just", just::just),
    ("poe task pdm rye hatch pipenv pixi mise makers", toml_tasks::run),
    ("cargo", |analysis, call| {
        if let Some(arguments) = call.arguments.strip_prefix(&["make".into()]) {
            analysis.run_as("makers", arguments);
        }
    }),
    ("task go-task", taskfile::task),
];

/// Nesting that is left for a task's own commands. A longer chain of tasks is not followed.
const DEPTH_RESERVE: usize = 60;

/// A stretch of a task file.
#[derive(Clone, Default)]
struct Excerpt {
    file: Rc<Code>,
    range: Range<usize>,
}

impl Excerpt {
    fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// Runs `run` so that a block names this file and line.
    fn cite<T>(&self, analysis: &mut Analysis, run: impl FnOnce(&mut Analysis) -> T) -> T {
        analysis.within(self.file.clone(), |analysis| {
            analysis.site.range = self.range.clone();
            run(analysis)
        })
    }

    /// Runs a command that is written here. False if it is sure to fail.
    fn run(&self, analysis: &mut Analysis, command: &Value, settings: Settings) -> bool {
        self.cite(analysis, |analysis| analysis.run_script(command, None, &["sh".into()], settings));
        may_have_succeeded(analysis)
    }
}

/// Whether the runner may go on after the shell that has just ended.
fn may_have_succeeded(analysis: &Analysis) -> bool {
    analysis.shell.status.is_none_or(|status| status == 0)
}

/// A task file, with plain line endings, if it is there.
fn load(analysis: &Analysis, file: &str) -> Option<Rc<Code>> {
    let target = analysis.file(&file.into());
    analysis.kind(&target).filter(|kind| *kind == Kind::File)?;
    let shown = path::below(&target.named, &analysis.world.start).unwrap_or(&target.named).to_owned();
    let text = analysis.text(&analysis.read_target(target));
    Some(Code::new(&text.derive(text.sketch().replace("\r\n", "\n")), Some(shown)))
}

/// The first of `names` in `folder` or the nearest folder above it, and where that is.
fn load_nearest(analysis: &Analysis, folder: &str, names: &str) -> Option<(String, Rc<Code>)> {
    // Below an unknown folder, a nearer file may be missed.
    path::ancestors(folder).take_while(|folder| !folder.contains(HOLE)).find_map(|folder| {
        let file = names.split(' ').find_map(|name| load(analysis, &path::join(folder, name)))?;
        Some((folder.into(), file))
    })
}

/// A task file by its own path, or the first of `names` in the folder at that path, and where it is.
fn load_at(analysis: &Analysis, given: &str, names: &str) -> Option<(String, Rc<Code>)> {
    let inside = || names.split(' ').find_map(|name| load(analysis, &path::join(given, name)));
    load(analysis, given).map(|file| (path::parent(given).into(), file)).or_else(|| Some((given.into(), inside()?)))
}

/// The task file that an option has `given`, or else the nearest to `folder`.
fn load_chosen(analysis: &Analysis, folder: &str, given: Option<&Value>, names: &str) -> Option<(String, Rc<Code>)> {
    match given {
        Some(file) => load_at(analysis, &path::join(folder, file.sketch()), names),
        None => load_nearest(analysis, folder, names),
    }
}

/// The lines of a file, where one that `continues` takes in the next.
fn lines(file: &Rc<Code>, continues: impl Fn(&str) -> bool) -> impl Iterator<Item = Excerpt> {
    let (file, mut start) = (file.clone(), 0);
    std::iter::from_fn(move || {
        let mut end = start;
        for line in file.text.get(start..).filter(|rest| !rest.is_empty())?.split('\n') {
            end += line.len() + 1;
            if !continues(line) {
                break;
            }
        }
        let range = std::mem::replace(&mut start, end)..end - 1;
        Some(Excerpt { file: file.clone(), range })
    })
}

fn ends_in_backslash(line: &str) -> bool {
    line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// Runs a task as a process of its own. `identity` tells it from others, since tasks may call each other in a circle.
fn run_task<T>(analysis: &mut Analysis, identity: impl Hash, run: impl FnOnce(&mut Analysis) -> T) -> Option<T> {
    let in_new_process = |analysis: &mut Analysis| {
        analysis.shell.generation += 1;
        analysis.nested(|analysis| Some(run(analysis)))
    };
    let has_room = analysis.depth_left() > DEPTH_RESERVE;
    has_room.then(|| analysis.once_more(identity, |analysis| analysis.scoped(in_new_process)))??
}

/// What a command prints, on one line.
fn output_of(analysis: &mut Analysis, command: &Value) -> Value {
    let output = analysis.capture(|analysis| analysis.run_shell(command));
    let text = analysis.text(&if output.inexact { output.obscured() } else { output });
    text.derive(text.sketch().trim_end_matches('\n').replace('\n', " "))
}

/// A command with the user's arguments after it.
fn with_arguments(command: &str, arguments: &[Value]) -> Value {
    let mut line = Value::from(command);
    for argument in arguments {
        line.push_str(" ");
        line.push(&argument.quoted());
    }
    line
}
