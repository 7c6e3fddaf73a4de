//! What a file tool or a patch does to each file that it names.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::{Means, WriteMode};
use crate::path;
use crate::value::{HOLE, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table = &[("patch apply_patch applypatch", patch)];

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    Read,
    Replace,
    Append,
    /// Changes part of a file, and shows the lines around the change.
    Edit,
    MakeFolder,
    /// Deletes whatever is there.
    Delete,
    DeleteFolder,
    MoveTo(String),
    CopyTo(String),
}

#[derive(Debug)]
pub struct FileUse {
    pub path: String,
    pub access: Access,
}

pub fn tool_path(analysis: &Analysis, text: &str) -> Value {
    let text = text.replace(HOLE, "");
    let text = if path::has_drive(&text) || cfg!(windows) { path::from_windows(&text) } else { text };
    analysis.tilde(&text.strip_prefix("$HOME/").map(|rest| format!("~/{rest}")).unwrap_or(text).into())
}

pub fn use_file(analysis: &mut Analysis, used: &FileUse) {
    let file = tool_path(analysis, &used.path);
    match &used.access {
        Access::Read => analysis.glob(&file).iter().for_each(|file| analysis.print(analysis.read(file))),
        Access::Replace => analysis.write(&file, WriteMode::Replace, Stream::unknown()),
        Access::Append => analysis.write(&file, WriteMode::Append, Stream::unknown()),
        Access::Edit => {
            let shown = analysis.kind(&analysis.file(&file)).map(|_| analysis.read(&file));
            analysis.open(&file, WriteMode::Edit);
            analysis.print(shown.unwrap_or_default());
        }
        Access::MakeFolder => analysis.make_folder(&file),
        // A path that is not there may be a route or a page of some service.
        Access::Delete => {
            analysis.delete(&file, analysis.kind(&analysis.entry(&file)) == Some(Kind::Folder), Means::Remove)
        }
        Access::DeleteFolder => analysis.delete(&file, true, Means::Remove),
        Access::MoveTo(to) => analysis.run_as("mv --", &[file, tool_path(analysis, to)]),
        Access::CopyTo(to) => analysis.run_as("cp --", &[file, tool_path(analysis, to)]),
    }
}

fn patch(analysis: &mut Analysis, call: &Call) {
    let (options, mut uses) = (call.options("-p -i -d -o -r --input --directory"), Vec::new());
    match (options.operands.first(), options.value("-i --input")) {
        _ if options.has("--dry-run --help") => {}
        (Some(file), _) if call.name == "patch" => {
            uses.push(FileUse { path: file.sketch().into(), access: Access::Edit })
        }
        (Some(text), _) => patched_files(text.sketch(), &mut uses),
        (None, Some(file)) => patched_files(analysis.read_text(file).sketch(), &mut uses),
        (None, None) => {
            if options.has("-R --reverse") && !options.has("-d --directory") {
                super::git::reverse_input(analysis);
            }
            patched_files(analysis.take_input_text().sketch(), &mut uses);
        }
    }
    // Unlike a file tool, it does not show what it changes.
    analysis.capture(|analysis| {
        analysis.scoped(|analysis| {
            options.value("-d --directory").into_iter().for_each(|folder| analysis.set_folder(folder));
            uses.iter().filter(|used| !used.path.contains(HOLE)).for_each(|used| use_file(analysis, used));
        })
    });
}

/// The files that a patch names, in Codex's format or as a unified diff.
pub fn patched_files(patch: &str, uses: &mut Vec<FileUse>) {
    let is_unified = !patch.contains("*** Begin Patch");
    for line in patch.lines() {
        let header = line
            .trim_start_matches(if is_unified { "" } else { "\t" })
            .strip_prefix("*** ")
            .and_then(|header| header.split_once(':'));
        let (access, path) = match (header.map(|(kind, path)| (kind, path.trim())), uses.last()) {
            (Some(("Add File", path)), _) => (Access::Replace, path.into()),
            (Some(("Update File", path)), _) => (Access::Edit, path.into()),
            (Some(("Delete File", path)), _) => (Access::Delete, path.into()),
            (Some(("Move to", path)), Some(updated)) => (Access::MoveTo(path.into()), updated.path.clone()),
            (_, Some(old)) if is_unified && line.starts_with("+++ /dev/null") => (Access::Delete, old.path.clone()),
            _ => match line.strip_prefix("--- ").or(line.strip_prefix("+++ ")).and_then(|rest| rest.split('\t').next())
            {
                Some(path) if is_unified && path != "/dev/null" => {
                    (Access::Edit, path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path).into())
                }
                _ => continue,
            },
        };
        uses.push(FileUse { path, access });
    }
}
