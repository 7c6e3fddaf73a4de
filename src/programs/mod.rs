//! What each program would do with its arguments. A model says so in the verbs of [`Analysis`], and
//! leaves it to the judge which paths matter.

mod archives;
mod cleaners;
mod copying;
mod credentials;
mod data;
mod disks;
mod editors;
mod elsewhere;
mod fetchers;
mod file_tools;
mod files;
mod filters;
mod find;
mod git;
mod guard;
mod interpreters;
mod keys;
mod launchers;
mod listings;
mod network;
pub mod options;
mod output;
mod runners;
mod scripts;
mod search;
mod templates;
mod uses;
mod windows;
mod wrappers;
mod xargs;

pub use editors::drops_values;
pub use file_tools::{Access, FileUse, patched_files, tool_path, use_file};
pub use filters::{key_names, match_places};
pub use listings::{member, names_matching};
pub use output::printf;
pub use search::{FileSearch, search_files, selected_lines};
pub use wrappers::safe_exec_options;

use std::rc::Rc;

use self::options::Options;
use crate::analysis::Analysis;
use crate::effect::WriteMode;
use crate::text::listed;
use crate::value::{HOLE, Source, Stream, Value};
use crate::{path, rules};

/// One start of a program.
pub struct Call<'c> {
    /// In lower case, without a folder or `.exe`.
    pub name: &'c str,
    pub arguments: &'c [Value],
}

impl Call<'_> {
    /// The arguments read as GNU tools read them. `valued` lists the options that take a value.
    pub fn options(&self, valued: &str) -> Options {
        Options::read(self.arguments, valued)
    }
}

pub type Model = fn(&mut Analysis, &Call);
/// Rows of space-separated names with their model.
pub type Table = &'static [(&'static str, Model)];

/// Programs whose models account for every file that they make.
const COMPLETE: &[Table] = &[
    output::PROGRAMS,
    listings::PROGRAMS,
    filters::PROGRAMS,
    templates::PROGRAMS,
    editors::PROGRAMS,
    search::PROGRAMS,
    files::PROGRAMS,
    copying::PROGRAMS,
    find::PROGRAMS,
    xargs::PROGRAMS,
    scripts::PROGRAMS,
];
/// Programs that may do more than their models say. One may be in several of these tables, and all apply.
const PARTIAL: &[Table] = &[
    git::PROGRAMS,
    wrappers::PROGRAMS,
    launchers::PROGRAMS,
    runners::PROGRAMS,
    interpreters::PROGRAMS,
    network::PROGRAMS,
    fetchers::PROGRAMS,
    archives::PROGRAMS,
    keys::PROGRAMS,
    cleaners::PROGRAMS,
    file_tools::PROGRAMS,
    credentials::PROGRAMS,
    disks::PROGRAMS,
    elsewhere::PROGRAMS,
    guard::PROGRAMS,
    windows::PROGRAMS,
];

/// Of those, the ones whose findings tell of every change that they make to a work tree.
const ACCOUNTED_FOR: &str = "git sudo env time timeout nice nohup rtk safe-exec";
/// Wrappers put a client's name this many words into a command, at most.
const CLIENT_WITHIN: usize = 8;
/// How the names end of variables that hold optional words.
const OPTION_HOLDERS: &str = "FLAG FLAGS OPT OPTS OPTIONS ARG ARGS EXTRA TTY SUDO @ *";

fn models(tables: &[Table], name: &str) -> impl Iterator<Item = Model> {
    tables.iter().flat_map(|table| table.iter()).filter(move |(names, _)| listed(names, name)).map(|(_, model)| *model)
}

/// The models for one name. Finding them reads every table, so an analysis keeps them.
#[derive(Default)]
pub(crate) struct Models {
    complete: Option<Model>,
    partial: Vec<Model>,
    data: Vec<Model>,
    /// It talks to a service or another machine.
    is_client: bool,
}

impl Models {
    fn find(name: &str) -> Self {
        if let Some(complete) = models(COMPLETE, name).next() {
            return Self { complete: Some(complete), ..Self::default() };
        }
        let tools = Vec::from_iter(models(data::TABLES, name));
        Self {
            complete: None,
            partial: models(PARTIAL, name).collect(),
            is_client: !tools.is_empty() || models(&[elsewhere::PROGRAMS], name).next().is_some(),
            data: models(&[data::LAUNCHERS], name).chain(tools).collect(),
        }
    }

    fn of(analysis: &Analysis, name: String) -> Rc<Self> {
        let mut found = analysis.models.borrow_mut();
        found.entry(name).or_insert_with_key(|name| Self::find(name).into()).clone()
    }
}

pub fn has_model(analysis: &Analysis, program: &str) -> bool {
    let found = Models::of(analysis, program_name(program));
    found.complete.is_some() || !found.partial.is_empty() || found.is_client
}

/// Whether a variable that nothing here assigns is taken for one unknown word after `argv`, rather than for none.
///
/// A client's host, user or container is often in a variable that only the agent's shell has, and
/// `redis-cli -h $HOST flushall` would otherwise lose its command.
#[inline(never)]
pub fn keeps_its_place(analysis: &Analysis, argv: &[Value], variable: &str) -> bool {
    let mut programs = argv.iter().take(CLIENT_WITHIN).filter_map(Value::known);
    !OPTION_HOLDERS.split(' ').any(|end| variable.to_uppercase().ends_with(end))
        && programs.any(|program| Models::of(analysis, program_name(program)).is_client)
}

/// The name under which the program at `path` is modelled.
pub fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    match name.rsplit_once('.') {
        Some((stem, "exe" | "cmd" | "bat" | "com")) => stem.into(),
        _ if name.starts_with("mkfs.") => "mkfs".into(),
        _ if name.starts_with("docker-credential-") => "docker-credential".into(),
        // `python3.12` is `python3`.
        Some((stem, minor)) if minor.parse::<u8>().is_ok() => stem.into(),
        _ => name,
    }
}

pub(crate) fn run(analysis: &mut Analysis, argv: &[Value]) {
    if crate::languages::windows::run_file(analysis, argv) {
        return;
    }
    let (program, name) = (&argv[0], program_name(argv[0].sketch()));
    let call = Call { name: &name, arguments: &argv[1..] };
    let found = Models::of(analysis, name.clone());
    let Models { complete, partial, data, .. } = &*found;
    data.iter().for_each(|model| model(analysis, &call));
    let is_modelled = complete.is_some() || !partial.is_empty();
    let is_installed = || listed("bin sbin .bin Scripts", path::name(path::parent(program.sketch())));
    if program.sketch().contains('/') && !(is_modelled && is_installed()) && scripts::run_file(analysis, argv) {
        return;
    }
    if let Some(model) = complete {
        return model(analysis, &call);
    }
    partial.iter().for_each(|model| model(analysis, &call));
    if !is_modelled && analysis.wrappers.iter().any(|wrapper| wrapper.eq_ignore_ascii_case(&name)) {
        wrappers::run_recognised(analysis, call.arguments);
    }
    analysis.shell.overlay.is_partial = true;
    if !listed(ACCOUNTED_FOR, &name) && !crate::languages::powershell::is_accounted_for(program.sketch()) {
        analysis.ran_unseen();
    }
    if name.contains(HOLE) {
        let is_downloaded = program.sketch().starts_with(HOLE)
            && !program.sketch().contains('/')
            && program.sources.contains(&Source::Network);
        analysis.breach(if is_downloaded { rules::code::DOWNLOADED } else { rules::code::UNKNOWN_PROGRAM }, "");
    }
    // An unknown program is taken to use a secret that it is fed, and to pass downloaded text on.
    if !is_modelled && analysis.peek_input().sources.contains(&Source::Network) {
        analysis.print(Stream::unknown_from(vec![Source::Network]));
    }
}

/// The content of the files, or else of standard input, which `-` also stands for.
pub fn read_operands(analysis: &mut Analysis, files: &[Value]) -> Stream {
    let mut all = if files.is_empty() { analysis.take_input() } else { Stream::default() };
    for file in files {
        all.append(&if file == "-" { analysis.take_input() } else { analysis.read(file) });
    }
    all
}

/// The words after a leading `--`, or all of them if there is none.
pub(crate) fn without_separator(words: &[Value]) -> &[Value] {
    words.strip_prefix(&["--".into()]).unwrap_or(words)
}

/// The folders given, or else the working directory.
fn or_here(folders: &[Value]) -> Vec<Value> {
    if folders.is_empty() { vec![".".into()] } else { folders.to_vec() }
}

/// Saves a program's output in the file, or else prints it, which `-` also stands for.
fn deliver(analysis: &mut Analysis, file: Option<&Value>, output: Stream) {
    match file.filter(|file| *file != "-") {
        Some(file) => analysis.write(file, WriteMode::Replace, output),
        None => analysis.print(output),
    }
}
