//! Plays a call through the analysis.

use std::rc::Rc;

use crate::analysis::{Analysis, MAX_DEPTH};
use crate::effect::{Code, Finding, Span};
use crate::host::{Action, Exec, Keystroke, Search, Unreadable};
use crate::languages::{dialect, interpreted, sql};
use crate::path;
use crate::pattern::LineSearch;
use crate::places::Places;
use crate::policy::Policy;
use crate::programs::{FileSearch, search_files, tool_path, use_file};
use crate::value::{HOLE, Value};
use crate::world::Kind;

pub(super) fn findings(action: &Action, places: &Places, policy: &Policy) -> Result<Vec<Finding>, Unreadable> {
    play(action, places, policy, |_| {}).map(|analysis| analysis.findings)
}

/// The analysis once the call has run in a shell that `prepare` has set up.
pub(super) fn play<'a>(
    action: &Action,
    places: &'a Places<'a>,
    policy: &Policy,
    prepare: impl FnOnce(&mut Analysis<'a>),
) -> Result<Analysis<'a>, Unreadable> {
    let size = match action {
        Action::Exec(exec) => exec.command.len(),
        Action::Type(Keystroke::Text(text)) => text.len(),
        Action::Type(_) | Action::Search(_) | Action::Files(_) => 0,
    };
    let mut analysis = Analysis::new(places, &places.world.start, size);
    analysis.wrappers.clone_from(&policy.custom.wrappers);
    prepare(&mut analysis);
    match action {
        Action::Exec(exec) => run(&mut analysis, exec)?,
        Action::Type(Keystroke::Text(text)) => {
            let line = known(text);
            sql::typed_line(&mut analysis, &line);
            interpreted::typed_line(&mut analysis, &line);
            dialect::run(&mut analysis, &line, None);
        }
        Action::Type(_) => {}
        Action::Search(search) => search_contents(&mut analysis, search),
        Action::Files(uses) => {
            for used in uses {
                point_at(&mut analysis, &used.path);
                use_file(&mut analysis, used);
            }
        }
    }
    match analysis.has_given_up() {
        true => Err(Unreadable::TooLarge(format!("it nests more than {MAX_DEPTH} deep, or expands beyond the limit"))),
        false => Ok(analysis),
    }
}

/// Text from the payload. A shell drops the NULs in what it reads, and here they would be holes.
fn known(text: &str) -> Value {
    text.replace(HOLE, "").into()
}

fn run(analysis: &mut Analysis, exec: &Exec) -> Result<(), Unreadable> {
    if let Some(workdir) = exec.workdir {
        let folder = analysis.file(&tool_path(analysis, workdir));
        if analysis.kind(&folder) != Some(Kind::Folder) {
            return Err(Unreadable::Workdir(format!("`workdir` {workdir} is not an existing folder")));
        }
        analysis.set_folder(&folder.path.into());
    }
    for (name, value) in exec.env.iter().filter(|(name, _)| crate::text::is_name(name)) {
        analysis.export(name, known(value));
    }
    analysis.shell.settings.follow(exec.flavor.unwrap_or_default());
    dialect::run(analysis, &known(exec.command), exec.flavor);
    Ok(())
}

fn point_at(analysis: &mut Analysis, text: &str) {
    analysis.site = Span::whole(Code::new(&known(text), None));
}

fn search_contents(analysis: &mut Analysis, search: &Search) {
    point_at(analysis, &[search.path, search.glob].into_iter().flatten().collect::<Vec<_>>().join(" "));
    let lines =
        LineSearch { patterns: vec![search.pattern.into()], ignore_case: search.ignores_case, ..LineSearch::default() };
    let (excluded, included) = search.glob.into_iter().partition::<Vec<_>, _>(|glob| glob.starts_with('!'));
    let [excluded, included] =
        [excluded, included].map(|globs| globs.iter().map(|glob| glob.trim_start_matches('!').into()).collect());
    let files = FileSearch { lines: Rc::new(lines), included, excluded, skips_hidden: false, skips_ignored: false };
    let root = tool_path(analysis, search.path.unwrap_or("."));
    let mut found = search_files(analysis, &analysis.glob(&root), &files);
    // A glob that asks for secret files by name counts as naming them.
    if let Some(glob) = search.glob.filter(|glob| !glob.starts_with('!')) {
        let name = path::name(glob).trim_end_matches('*').replace('*', "x");
        let asked = analysis.file(&format!("{}/{name}", root.sketch()).into());
        found
            .sources
            .extend(crate::places::secrets::by_name(&name.to_lowercase()).map(|_| crate::value::Source::file(asked)));
    }
    analysis.print(found);
}
