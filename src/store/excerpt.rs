//! The part of a tool call that may be written down: no secrets, and no file's content.

use serde_json::Value as Json;

use crate::redact::{MARK, reads_a_secret, redact};
use crate::text::{counted, listed};

/// Parts of the names of input fields that say where or how a tool works, and not what it writes.
const TELLING: &str = "path file dir folder uri url glob pattern source dest target mode flavor shell_id _name scope";
/// How many values of a call's input are kept, and how long each may be.
const MAX_VALUES: usize = 100;
const MAX_VALUE_BYTES: usize = 1000;

/// A command of at most about `limit` bytes, with a note where it was cut.
pub fn command(text: &str, limit: usize) -> String {
    let text = without_private_heredocs(text);
    let kept = &text[..text.floor_char_boundary(limit)];
    match text.len() - kept.len() {
        0 => redact(kept),
        cut => format!("{} [{cut} bytes left out]", redact(kept)),
    }
}

/// A tool's input with its paths and options, and with all other text emptied.
pub fn input(tool: &str, input: &Json) -> Json {
    Pruner { is_patch: tool == "apply_patch", values_left: MAX_VALUES }.prune("", input)
}

struct Pruner {
    is_patch: bool,
    values_left: usize,
}

impl Pruner {
    fn prune(&mut self, key: &str, value: &Json) -> Json {
        self.values_left = self.values_left.saturating_sub(1);
        let room = self.values_left;
        match value {
            Json::Object(variables) if key == "env" => {
                let keep = |(name, value): (&String, &Json)| {
                    let assignment = format!("{name}='{}'", value.as_str().unwrap_or_default());
                    let is_plain =
                        value.is_string() && assignment.len() <= MAX_VALUE_BYTES && redact(&assignment) == assignment;
                    (name.clone(), if is_plain { value.clone() } else { MARK.into() })
                };
                variables.iter().take(room).map(keep).collect()
            }
            Json::Object(map) => map.iter().take(room).map(|(key, value)| (key, self.prune(key, value))).collect(),
            Json::Array(list) => list.iter().take(room).map(|value| self.prune(key, value)).collect(),
            Json::String(patch) if self.is_patch => {
                let headers = Vec::from_iter(patch.lines().filter(|line| line.starts_with("*** ")).take(room));
                headers.join("\n").into()
            }
            Json::String(text) => {
                let key = key.to_ascii_lowercase();
                let is_content = ["content", "text", "data", "new_"].iter().any(|part| key.contains(part));
                let is_telling = !is_content && TELLING.split(' ').any(|part| key.contains(part));
                if is_telling && !text.contains('\n') { command(text, MAX_VALUE_BYTES) } else { String::new() }.into()
            }
            other => other.clone(),
        }
    }
}

/// Replaces the body of each heredoc that goes into a file, or to a program that reads a secret, with a count of its lines.
fn without_private_heredocs(text: &str) -> String {
    let (mut kept, mut lines) = (String::new(), text.split_inclusive('\n'));
    while let Some(line) = lines.next() {
        kept += line;
        let Some(delimiter) = private_heredoc(line) else { continue };
        let Some(count) = lines.clone().position(|line| line.trim() == delimiter) else { break };
        if count > 0 {
            kept += &format!("[{} left out]\n", counted(count, "line"));
            lines.nth(count - 1);
        }
    }
    kept.extend(lines);
    kept
}

fn private_heredoc(line: &str) -> Option<&str> {
    let (_, after) = line.split_once("<<")?;
    let delimiter = after.trim_start_matches(['-', ' ', '\\', '\'', '"']);
    let delimiter = delimiter.split(|c: char| c.is_whitespace() || "'\";|&<>)".contains(c)).next()?;
    let has = |programs| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| listed(programs, word));
    let writes = has("tee patch apply apply_patch sponge dd") || has("cat") && line.contains('>');
    let is_private = writes || reads_a_secret(line);
    (is_private && !delimiter.is_empty()).then_some(delimiter)
}
