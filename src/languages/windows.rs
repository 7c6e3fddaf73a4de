//! What PowerShell and cmd have in common: paths, the environment, switches and starting programs.

use super::{cmd, powershell};
use crate::analysis::Analysis;
use crate::effect::Means;
use crate::programs::member;
use crate::selection::{Filter, Selection};
use crate::text::listed;
use crate::value::{HOLE, Value};
use crate::world::Kind;
use crate::{path, pattern};

/// What these variables hold on any Windows machine.
const USUAL_VARIABLES: &[(&str, &str)] = &[
    ("USERPROFILE HOME HOMEPATH", "~"),
    ("TEMP TMP", "~/AppData/Local/Temp"),
    ("LOCALAPPDATA", "~/AppData/Local"),
    ("APPDATA", "~/AppData/Roaming"),
    ("ONEDRIVE", "~/OneDrive"),
    ("HOMEDRIVE", ""),
    ("SYSTEMDRIVE", "C:"),
    ("SYSTEMROOT WINDIR", "C:/Windows"),
    ("PROGRAMFILES PROGRAMW6432", "C:/Program Files"),
    ("PROGRAMFILES(X86)", "C:/Program Files (x86)"),
    ("PROGRAMDATA ALLUSERSPROFILE", "C:/ProgramData"),
    ("PUBLIC", "C:/Users/Public"),
    ("COMSPEC", "cmd.exe"),
    ("COMPUTERNAME USERDOMAIN OS PROCESSOR_ARCHITECTURE RANDOM DATE TIME ERRORLEVEL", "\0"),
];
/// How much of a folder is searched for a name in another letter case.
const MAX_ENTRIES: usize = 1_000;

/// The name under which the environment holds a variable, whose case does not count.
pub fn variable_name(analysis: &Analysis, name: &str) -> String {
    let inherited = analysis.world.env.keys().find(|key| key.eq_ignore_ascii_case(name));
    inherited.cloned().unwrap_or_else(|| name.to_uppercase())
}

pub fn usual_variable(analysis: &Analysis, name: &str) -> Option<Value> {
    let name = name.to_uppercase();
    if name == "USERNAME" {
        return Some(path::name(&analysis.world.home).into());
    }
    USUAL_VARIABLES.iter().find(|(names, _)| listed(names, &name)).map(|(_, text)| analysis.tilde(&(*text).into()))
}

pub fn variable(analysis: &Analysis, name: &str) -> Option<Value> {
    let assigned = analysis.assigned(&variable_name(analysis, name)).or_else(|| analysis.assigned(name));
    let usual = || usual_variable(analysis, name);
    let value = if assigned.as_ref().is_some_and(|it| it.known().is_some()) { assigned } else { usual().or(assigned) };
    value.map(|value| analysis.afford(value))
}

pub fn set_variable(analysis: &mut Analysis, name: &str, value: Value) {
    let name = variable_name(analysis, name);
    if value.sketch().is_empty() { analysis.unset(&name) } else { analysis.export(&name, value) }
}

/// An operand as a path of the analysis.
pub fn file(analysis: &Analysis, operand: &Value) -> Value {
    let file = operand.derive(path::from_windows(operand.sketch()));
    if file.sketch().split('/').next() == Some("~") { analysis.tilde(&file) } else { file }
}

/// The paths that an operand matches. A leading dot hides nothing here, and `*.*` needs no dot.
pub fn wildcards(analysis: &mut Analysis, operand: &Value) -> Vec<Value> {
    let file = file(analysis, operand);
    let file = if path::name(file.sketch()) == "*.*" { file.derive(file.sketch().replace("*.*", "*")) } else { file };
    let outer = std::mem::replace(&mut analysis.shell.settings.globs_dot_files, true);
    let mut matches = if file.pick.is_some() { vec![file] } else { analysis.glob(&file) };
    analysis.shell.settings.globs_dot_files = outer;
    // A block then speaks of the folder that is emptied, rather than of `.env`.
    matches.sort_by_key(|file| path::name(file.sketch()).starts_with('.'));
    matches
}

/// Deletes a path, whose last name may be in another letter case than the one on disk.
pub fn delete(analysis: &mut Analysis, operand: &Value, recursive: bool, means: Means) {
    let target = analysis.entry(operand);
    let is_missing = analysis.has_fuel() && target.is_known() && !target.remote && analysis.kind(&target).is_none();
    let (folder, name) = (path::parent(&target.path), path::name(&target.path));
    let respelled = is_missing.then(|| {
        let mut entries = analysis.entries(folder).take(MAX_ENTRIES).inspect(|_| analysis.spend(2));
        entries.find(|(entry, _)| entry.eq_ignore_ascii_case(name))
    });
    let respelled = respelled.flatten().map(|(entry, _)| operand.derive(path::join(folder, &entry)));
    analysis.delete(respelled.as_ref().unwrap_or(operand), recursive, means);
}

/// The test of a name against a wildcard.
pub fn named(wildcard: &str) -> Filter {
    match wildcard {
        "*.*" => Filter::All,
        _ if wildcard.contains(HOLE) => Filter::Unknown,
        _ => Filter::FoldedName(wildcard.to_lowercase()),
    }
}

/// One path that stands for all that passes `filter` in a folder, or anywhere below it.
pub fn members(analysis: &Analysis, folder: &Value, filter: Filter, is_deep: bool) -> Value {
    let depths = 1..=if is_deep { usize::MAX } else { 1 };
    let selection = Selection { filter, depths, ..Selection::tree(analysis.file(folder).path) };
    member(folder, selection)
}

/// A path as the folder to list and the test for names in it, as `dir` and `Get-ChildItem` read one.
pub fn listing(file: &Value) -> (Value, Filter) {
    let name = path::name(file.sketch());
    match &file.sketch()[..file.sketch().len() - name.len()] {
        _ if !pattern::has_wildcard(name) => (file.clone(), Filter::All),
        "" => (file.derive("."), named(name)),
        folder => (file.derive(folder), named(name)),
    }
}

pub fn copy(analysis: &mut Analysis, sources: &[Value], to: Option<&Value>, is_move: bool) {
    let to = to.map_or_else(|| ".".into(), |to| file(analysis, to));
    analysis.run_as(if is_move { "mv --" } else { "cp --" }, &[sources, &[to]].concat());
}

/// Changes folder. After a failure the script goes on where it was, unless it `is_checked`.
pub fn change_folder(analysis: &mut Analysis, operand: &Value, is_checked: bool) {
    let folder = file(analysis, operand);
    let exists = |folder: &Value| analysis.exists(&analysis.file(folder));
    let fails =
        !folder.sketch().starts_with('/') && exists(&folder) == Some(false) && exists(&".".into()) == Some(true);
    if is_checked || !fails {
        analysis.set_folder(&analysis.afford(path::join(analysis.folder(), folder.sketch()).into()));
    }
}

/// `Some(true)` if something is at a path. A missing one proves nothing, as its name may differ in case or drive.
pub fn exists(analysis: &Analysis, operand: &Value) -> Option<bool> {
    match operand.sketch() {
        "" => Some(false),
        _ => analysis.exists(&analysis.file(&file(analysis, operand))).filter(|exists| *exists),
    }
}

/// Starts a program, with the backslashes turned in those arguments that are plainly paths.
pub fn run(analysis: &mut Analysis, argv: &[Value]) {
    let turned = |word: &Value| {
        let text = word.sketch();
        let is_rooted = path::has_drive(text) || text.starts_with('/');
        let is_path = !text.starts_with('\\') && !text.contains(['"', '\'', '|', '^', '$', '[', ';', '\n']);
        let word =
            if is_path && (is_rooted || !text.contains(' ')) { &word.derive(text.replace('\\', "/")) } else { word };
        if word == "~" || word.sketch().starts_with("~/") { analysis.tilde(word) } else { word.clone() }
    };
    let argv: Vec<_> = argv.iter().map(turned).collect();
    analysis.run(&argv);
}

/// The stashes and commits that a chain of `&&` has made sure of. They prove nothing once it ends.
#[derive(Default)]
pub struct Chain(Vec<usize>);

impl Chain {
    /// Notes that a command has ended, and whether the next runs only if it succeeded.
    pub fn advance(&mut self, analysis: &mut Analysis, needs_success: bool) {
        let step = std::mem::take(&mut analysis.ending).git_step.filter(|_| needs_success);
        let succeeded = &mut analysis.shell.overlay.history.succeeded;
        succeeded.extend(step);
        self.0.extend(step);
        if !needs_success {
            self.0.drain(..).for_each(|step| _ = succeeded.remove(&step));
        }
    }
}

/// Runs the file that `argv` starts with, if it is a PowerShell script or a batch file.
pub fn run_file(analysis: &mut Analysis, argv: &[Value]) -> bool {
    let has_extension = |wanted: &str| path::extension(argv[0].sketch()).eq_ignore_ascii_case(wanted);
    let Some(extension) = ["ps1", "bat", "cmd"].into_iter().find(|wanted| has_extension(wanted)) else { return false };
    let script = file(analysis, &argv[0]);
    // npm and its kind install their programs as such files.
    if analysis.kind(&analysis.file(&script)) != Some(Kind::File) || script.sketch().contains("node_modules/") {
        return false;
    }
    let run = if extension == "ps1" { powershell::run_file } else { cmd::run_file };
    analysis.scoped(|analysis| run(analysis, &script, &argv[1..]));
    true
}

/// Arguments in the manner of `/S /A:D name`.
pub struct Switches {
    /// In lower case, without the slash.
    given: Vec<String>,
    pub operands: Vec<Value>,
}

impl Switches {
    pub fn read(arguments: &[Value]) -> Self {
        let mut line = Self { given: Vec::new(), operands: Vec::new() };
        for word in arguments {
            // Git Bash needs the slash doubled, and `/s/q` is two switches, but `/c/Users` is a path.
            let text = word.sketch().to_lowercase();
            let names: Vec<_> = text.trim_start_matches('/').split('/').collect();
            let is_switch = match names.as_slice() {
                [name] => !name.is_empty() && !listed("* *.* home etc usr var tmp opt root", name),
                names => names[0].contains(':') || names.iter().all(|name| listed("s q f a y i", name)),
            };
            match text.starts_with('/') && is_switch {
                true => line.given.extend(names.into_iter().map(String::from)),
                false => line.operands.push(word.clone()),
            }
        }
        line
    }

    pub fn has(&self, names: &str) -> bool {
        self.given
            .iter()
            .any(|given| listed(names, given) || listed(names, given.split(':').next().unwrap_or_default()))
    }
}
