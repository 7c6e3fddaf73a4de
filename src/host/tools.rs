//! The files that a tool other than the shell would use. Only paths count, never prose or content.

use serde_json::Value as Json;

use super::{Action, Unreadable};
use crate::programs::{Access, FileUse, patched_files};
use crate::text::listed;

/// Tools of Devin's whose input names no file that they read or change.
const WITHOUT_FILES: &str = "glob find_file_by_name get_output kill_shell web_search todo_write ask_user_question
    run_subagent read_subagent exit_plan_mode mcp_list_servers mcp_list_tools request_scope";
const PATH_WORDS: &str = "path paths file files filename filenames filepath dir directory folder uri source src from
    attachment attachments location";
const DESTINATION_WORDS: &str = "destination dest dst to output out new target";
const PROSE_WORDS: &str = "content contents text string pattern patterns query message body title description prompt
    task comment code old regex exclude replacement";
/// A file under a key with one of these words is used without being shown.
const CREDENTIAL_WORDS: &str = "key identity env kubeconfig credentials cert";
/// Past this many paths, a call is refused.
const MAX_PATHS: usize = 10_000;

/// A search of file contents.
#[derive(Debug)]
pub struct Search<'p> {
    pub pattern: &'p str,
    pub path: Option<&'p str>,
    pub glob: Option<&'p str>,
    pub ignores_case: bool,
}

#[inline(never)]
pub(super) fn action<'p>(tool: &str, input: &'p Json) -> Result<Action<'p>, Unreadable> {
    let mut uses = Vec::new();
    match tool {
        "grep" if input["output_mode"].as_str().is_none_or(|mode| mode == "content") => {
            let [pattern, path, glob] =
                ["pattern", "path", "glob_pattern"].map(|field| input[field].as_str().filter(|text| !text.is_empty()));
            let ignores_case = input["case_insensitive"].as_bool().unwrap_or(false);
            return Ok(Action::Search(Search { pattern: pattern.unwrap_or("."), path, glob, ignores_case }));
        }
        "mcp_call_tool" => {
            let inner = format!("mcp__{}", input["tool_name"].as_str().unwrap_or_default());
            let parsed = input["arguments"].as_str().and_then(|text| serde_json::from_str(text).ok());
            by_name(&inner, parsed.as_ref().unwrap_or(&input["arguments"]), &mut uses);
        }
        "read" | "write" | "edit" if !input["file_path"].is_string() && !input["path"].is_string() => {
            return Err(Unreadable::Malformed(format!("`{tool}` has no `file_path`")));
        }
        _ if tool == "grep" || listed(WITHOUT_FILES, tool) => {}
        _ => by_name(tool, input, &mut uses),
    }
    match uses.len() {
        ..=MAX_PATHS => Ok(Action::Files(uses)),
        _ => Err(Unreadable::TooLarge(format!("it names over {MAX_PATHS} files"))),
    }
}

/// The words of a name in any of the usual spellings, in lower case.
fn words(name: &str) -> Vec<String> {
    let spaced = name.chars().zip(" ".chars().chain(name.chars())).flat_map(|(character, before)| {
        (character.is_uppercase() && before.is_lowercase()).then_some(' ').into_iter().chain(character.to_lowercase())
    });
    spaced.collect::<String>().split([' ', '_', '-', '.']).map(String::from).collect()
}

/// Every string in `input`, with the key that it is under.
fn strings<'p>(key: &'p str, input: &'p Json, found: &mut Vec<(&'p str, &'p str)>) {
    match input {
        Json::String(text) => found.push((key, text)),
        Json::Array(items) => items.iter().for_each(|item| strings(key, item, found)),
        Json::Object(fields) => fields.iter().for_each(|(key, value)| strings(key, value, found)),
        _ => {}
    }
}

/// A tool's name, or a field that picks its operation, says what it does with the paths that it is given.
fn by_name(tool: &str, input: &Json, uses: &mut Vec<FileUse>) {
    let operations = ["command", "operation", "action", "mode"].map(|field| input[field].as_str());
    let operations = operations.into_iter().flatten().filter(|operation| crate::text::is_name(operation));
    let verbs: Vec<_> = tool.rsplit("__").take(1).chain(operations).flat_map(words).collect();
    let does = |names| verbs.iter().any(|verb| listed(names, verb));
    let (mut texts, mut sources, mut destinations) = (Vec::new(), Vec::new(), Vec::new());
    strings("", input, &mut texts);
    for (key, text) in texts {
        let key = words(key);
        let is = |names| key.iter().any(|word| listed(names, word));
        if does("patch") {
            patched_files(text, uses);
        }
        let is_prose = key.last().is_some_and(|last| listed(PROSE_WORDS, last))
            || key == ["new", "source"]
            || is(CREDENTIAL_WORDS) && !does("read view get cat open upload write edit delete")
            || text.len() > 4096
            || text.contains('\n');
        let is_named = is(PATH_WORDS) || key.len() == 1 && is(DESTINATION_WORDS);
        let path = file_uri(text)
            .or_else(|| (!text.contains("://") && (is_named || text.starts_with(['/', '~']))).then(|| text.into()));
        (if is(DESTINATION_WORDS) && !does("read view cat open show edit delete") {
            &mut destinations
        } else {
            &mut sources
        })
        .extend(path.filter(|path| !is_prose && !path.is_empty()));
    }
    let access = match destinations.first() {
        Some(to) if does("move rename mv") => Access::MoveTo(to.clone()),
        Some(to) if does("copy cp") => Access::CopyTo(to.clone()),
        _ if does("view") => Access::Read,
        _ if does("delete remove unlink rm rmdir trash erase") => {
            if does("directory dir folder") || input["recursive"] == true {
                Access::DeleteFolder
            } else {
                Access::Delete
            }
        }
        _ if does("mkdir") || does("create make") && does("directory dir folder") => Access::MakeFolder,
        _ if does("append") => Access::Append,
        _ if does("edit patch replace insert modify update") => Access::Edit,
        _ if does("write create save overwrite truncate download") => Access::Replace,
        _ if does("list ls tree stat info exists metadata glob")
            || does("search find") && does("find file files") && !does("content contents code text grep in") =>
        {
            return;
        }
        _ => Access::Read,
    };
    let written = destinations.into_iter().filter(|_| !matches!(access, Access::MoveTo(_) | Access::CopyTo(_)));
    uses.extend(written.map(|path| FileUse { path, access: Access::Replace }));
    uses.extend(sources.into_iter().map(|path| FileUse { path, access: access.clone() }));
}

fn file_uri(text: &str) -> Option<String> {
    let rest = text.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:")).map(|_| &text[5..])?;
    let path = rest.strip_prefix("//").map_or(rest, |rest| rest.trim_start_matches("localhost"));
    let path = percent_encoding::percent_decode_str(path.split(['?', '#']).next()?).decode_utf8_lossy();
    Some(path.strip_prefix('/').filter(|rest| crate::path::has_drive(rest)).unwrap_or(&path).into())
}
