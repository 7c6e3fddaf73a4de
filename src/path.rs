//! Paths as text. Every path in the analysis is absolute with forward slashes, and a Windows drive is
//! written as Git Bash writes it (`/c/Users`), so one set of rules serves all platforms.

use crate::platform;
use crate::value::HOLE;

/// `C:\Users\dev` as `/c/Users/dev`; any other text with its backslashes turned.
pub fn from_windows(text: &str) -> String {
    let text = text.strip_prefix(r"\\?\").unwrap_or(text).replace('\\', "/");
    match has_drive(&text) {
        true => format!("/{}/{}", text[..1].to_ascii_lowercase(), text[2..].trim_start_matches('/')),
        false => text,
    }
}

pub fn has_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// `text` as seen from `folder`, with `.` and `..` still in it. Text that starts with a hole may be anywhere.
pub fn anchor(folder: &str, text: &str) -> String {
    match text {
        _ if has_drive(text) => from_windows(text),
        _ if text.starts_with(['/', HOLE]) => text.to_owned(),
        _ => format!("{folder}/{text}"),
    }
}

/// `text` as seen from `folder`, with `.` and `..` worked out and no regard for symbolic links.
pub fn join(folder: &str, text: &str) -> String {
    let anchored = anchor(folder, text);
    let mut joined = String::with_capacity(anchored.len());
    anchored.split('/').for_each(|part| push(&mut joined, part));
    if anchored.starts_with(HOLE) && !joined.is_empty() {
        joined.remove(0);
    }
    if joined.is_empty() { "/".into() } else { joined }
}

/// Adds one component to a path under construction, where the root is the empty string.
pub fn push(path: &mut String, part: &str) {
    match part {
        "" | "." => {}
        ".." if name(path).contains(HOLE) => *path = format!("/{HOLE}"),
        ".." => path.truncate(path.rfind('/').unwrap_or(0)),
        _ => path.extend(["/", part]),
    }
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn parent(path: &str) -> &str {
    path.rfind('/').map_or(path, |slash| &path[..slash.max(1)])
}

/// The path itself, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path)).filter(|parent| parent != path))
}

/// The rest of `path` below `folder`: empty for the folder itself, `None` for a path outside it.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let (head, rest) = path.split_at_checked(folder.len())?;
    let same = head == folder || platform::FOLDS_CASE && head.eq_ignore_ascii_case(folder);
    if same && rest.is_empty() { Some(rest) } else { rest.strip_prefix('/').filter(|_| same) }
}

/// Whether `path` is `folder` or lies inside it.
pub fn within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// The deepest folder that a partly unknown path is sure to lie in; a known path is its own answer.
pub fn known_part(path: &str) -> Option<&str> {
    match path.find(HOLE) {
        None => Some(path),
        Some(hole) => path[..hole].rfind('/').map(|slash| &path[..slash.max(1)]),
    }
}
