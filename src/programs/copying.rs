//! Copying, moving and linking, here and to other machines.

use super::archives::Packing;
use super::listings::member;
use super::options::Options;
use super::{Call, Table};
use crate::analysis::{Analysis, REMOTE_HOME};
use crate::effect::{Means, Sink, Target, WriteMode};
use crate::path;
use crate::selection::{Filter, Selection};
use crate::value::{HOLE, Source, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table =
    &[("cp gcp mv gmv install ditto", copy), ("ln", link), ("rsync", rsync), ("scp", secure_copy)];

const RSYNC_VALUED: &str = "-e --rsh --exclude --include --exclude-from --include-from -f --filter --files-from --port
    --rsync-path --chmod --chown --link-dest --backup-dir --bwlimit --timeout --log-file --password-file -T --suffix";

/// Each source with the path that it will have.
fn destinations(analysis: &Analysis, options: &Options) -> Vec<(Value, Value)> {
    let (destination, sources) = match (options.value("-t --target-directory"), options.operands.split_last()) {
        (Some(folder), _) => (folder, options.after(0)),
        (None, Some(split)) => split,
        (None, None) => return Vec::new(),
    };
    let found = if options.has("-n -h --no-dereference") && options.has("-s --symbolic") {
        analysis.entry(destination)
    } else {
        analysis.file(destination)
    };
    let is_folder =
        analysis.kind(&found) == Some(Kind::Folder) || destination.sketch().ends_with('/') || sources.len() > 1;
    let goes_inside = options.has("-t --target-directory") || is_folder && !options.has("-T --no-target-directory");
    let place = |source: &Value| match goes_inside {
        true => inside(destination, path::name(source.sketch().trim_end_matches('/'))),
        false => destination.clone(),
    };
    sources.iter().filter(|source| !source.sketch().is_empty()).map(|source| (source.clone(), place(source))).collect()
}

fn inside(folder: &Value, name: &str) -> Value {
    let mut file = folder.derive(format!("{}/{name}", folder.sketch()));
    file.pick = None;
    file
}

fn copy(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-t --target-directory -S --suffix -m --mode -o --owner -g --group");
    if call.name == "install" && options.has("-d --directory") {
        return options.operands.iter().for_each(|folder| analysis.make_folder(folder));
    }
    let is_move = call.name.ends_with("mv");
    let keeps_existing = options.has("-n --no-c[lobber]")
        || options.value("--update").is_some_and(|when| when == "none")
        || options.has("-i --interactive") && !options.has("-f --force") && !analysis.has_input();
    for (source, destination) in destinations(analysis, &options) {
        let (from, to) = match is_move {
            true => (analysis.entry(&source), analysis.entry(&destination)),
            false => (analysis.file(&source), analysis.file(&destination)),
        };
        if analysis.kind(&to).is_some_and(|kind| kind != Kind::Folder) {
            if keeps_existing {
                continue;
            } else if options.has("-b --backup") {
                analysis.transfer(&to, &Target::local(format!("{}~", to.path)), true);
            }
        }
        analysis.transfer(&from, &to, is_move);
    }
    analysis.print(Stream::default());
}

fn link(analysis: &mut Analysis, call: &Call) {
    let mut options = call.options("-t --target-directory -S --suffix");
    if options.operands.len() == 1 && !options.has("-t --target-directory") {
        options.operands.push(".".into());
    }
    for (original, name) in destinations(analysis, &options) {
        let link = analysis.entry(&name);
        let is_relative_to_link = options.has("-s --symbolic") && !options.has("-r --relative");
        let points_to = if is_relative_to_link { original } else { analysis.file(&original).path.into() };
        match analysis.kind(&link) {
            Some(_) if !options.has("-f --force") => {}
            Some(Kind::File) => analysis.make_link(&link, &points_to, WriteMode::Replace),
            _ => analysis.make_link(&link, &points_to, WriteMode::Create),
        }
    }
}

/// The path in `host:path`.
fn remote_path(operand: &Value) -> Option<Value> {
    let (host, file) = operand.sketch().split_once(':')?;
    let file = file.strip_prefix('~').map_or(file, |rest| rest.trim_start_matches('/'));
    (!host.contains('/') && !path::has_drive(operand.sketch())).then(|| operand.derive(path::anchor(REMOTE_HOME, file)))
}

/// Copies between paths of which either may be on another machine.
fn send(analysis: &mut Analysis, source: &Value, destination: &Value, name: &str, packing: &Packing) {
    let from = match remote_path(source) {
        Some(file) => Target { remote: true, ..Target::local(path::join("/", file.sketch())) },
        None => analysis.file(source),
    };
    if remote_path(destination).is_some() {
        analysis.send_file(source, destination);
        let below = packing.files_below(analysis, &from);
        let mut sources = if from.remote { vec![Source::file(from)] } else { analysis.read_target(from).sources };
        sources.extend(below);
        return analysis.reveal(&sources, &Sink::Network);
    }
    let is_folder = |operand: &Value| {
        analysis.kind(&analysis.file(operand)) == Some(Kind::Folder) || operand.sketch().ends_with('/')
    };
    let to = if is_folder(destination) || is_folder(source) { inside(destination, name) } else { destination.clone() };
    analysis.transfer(&from, &analysis.file(&to), false);
    analysis.shell.overlay.is_partial = true;
}

fn secure_copy(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-i -P -o -F -J -l -c -S");
    let Some((destination, sources)) = options.operands.split_last() else { return };
    let packing = Packing { excluded: Vec::new(), is_selective: !options.has("-r") };
    for source in sources {
        let name = source.sketch().rsplit(['/', ':']).find(|name| !name.is_empty());
        send(analysis, source, destination, name.unwrap_or("\0"), &packing);
    }
}

fn rsync(analysis: &mut Analysis, call: &Call) {
    let options = call.options(RSYNC_VALUED);
    let Some((destination, sources)) =
        options.operands.split_last().filter(|_| !options.has("-n --dry-run --list-only --help"))
    else {
        return;
    };
    let excluded = options
        .values("--exclude")
        .map(|pattern| Filter::Name(path::name(pattern.sketch().trim_end_matches('/')).into()));
    let excluded = Filter::Or(excluded.collect());
    let packing = Packing {
        excluded: options.values("--exclude").map(|glob| glob.sketch().trim_start_matches('/')).collect(),
        is_selective: options.has("-f -F --filter --exclude-from --files-from")
            || !options.has("-a -r --archive --recursive"),
    };
    for source in sources {
        // A trailing slash means the folder's content rather than the folder.
        let name = source.sketch().rsplit(['/', ':']).next().unwrap_or_default();
        if !matches!(name, "" | ".") && excluded.accepts(source.sketch(), Kind::File) == Some(true) {
            continue;
        }
        let is_file = analysis.kind(&analysis.file(source)) == Some(Kind::File);
        if options.has("--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded")
            && !is_file
        {
            let kept = if options.has("--delete-excluded") { Filter::nothing() } else { excluded.clone() };
            match remote_path(destination) {
                Some(folder) => {
                    analysis.elsewhere(REMOTE_HOME, Vec::new(), |remote| empty(remote, &inside(&folder, name), kept))
                }
                None => empty(analysis, &inside(destination, name), kept),
            }
        }
        send(analysis, source, destination, if name.contains(HOLE) { "\0" } else { name }, &packing);
        if options.has("--remove-source-files") && remote_path(source).is_none() {
            let is_local = remote_path(destination).is_none();
            let to = if is_local { inside(destination, "\0") } else { Value::unknown() };
            analysis.note_move(&analysis.entry(source), &analysis.file(&to));
        }
    }
}

/// Deletes every file below a folder but those that are `kept`.
pub(super) fn empty(analysis: &mut Analysis, folder: &Value, kept: Filter) {
    let all = Selection::tree(analysis.file(folder).path);
    let files = member(folder, Selection { filter: kept.clone().negated(), prune: kept, ..all });
    analysis.delete(&files, false, Means::Remove);
}
