//! Text and keys that are sent to a running process.

use serde_json::Value as Json;

use super::{Unreadable, text};
use crate::text::listed;

/// Keys that move the cursor, erase or recall, so that the line is no longer what was typed.
const EDITING_KEYS: [&str; 6] = ["ESC", "BS", "UP", "DOWN", "LEFT", "RIGHT"];

#[derive(Debug, PartialEq)]
pub enum Keystroke {
    /// Plain text, where Enter is a line break.
    Text(String),
    /// `<C-c>` or `<C-u>`, which drop the line.
    Interrupt,
    /// Other keys, with no text. `erased` counts the backspaces.
    Keys { erased: usize, ends_line: bool },
}

impl Keystroke {
    #[inline(never)]
    pub(super) fn read(input: &Json) -> Result<Self, Unreadable> {
        let (plain, keyed) = (text(input, "text_input")?, text(input, "bytes_input")?);
        if plain.is_none() && keyed.is_none() {
            return Err(Unreadable::Malformed("`write_to_process` has neither `text_input` nor `bytes_input`".into()));
        }
        let has_text = |text: &str| text.contains(|character: char| !character.is_control());
        let (plain, (keyed, keys)) = (plain.unwrap_or_default(), decode(keyed.unwrap_or_default())?);
        if has_text(plain) && has_text(&keyed) {
            return Err(Unreadable::Keys("both `text_input` and `bytes_input` hold text".into()));
        }
        let line = [plain, &keyed].concat().replace("\r\n", "\n").replace('\r', "\n");
        let raw_key = line.chars().find(|key| key.is_control() && !matches!(key, '\n' | '\t'));
        let presses =
            |names, raw: &[char]| keys.iter().filter(|key| listed(names, key)).count() + line.matches(raw).count();
        Ok(match keys.first().cloned().or(raw_key.map(|key| key.escape_default().to_string())) {
            None => Self::Text(line),
            Some(key) if has_text(&line) => return Err(Unreadable::Keys(format!("text is mixed with the key {key}"))),
            Some(_) if presses("<C-c> <C-C> <C-u> <C-U>", &['\x03', '\x15']) > 0 => Self::Interrupt,
            Some(_) => Self::Keys {
                erased: presses("<BS> <C-h> <C-H>", &['\x08', '\x7f']),
                ends_line: presses("<C-m> <C-M> <C-j> <C-J>", &['\n']) > 0,
            },
        })
    }
}

/// Splits `bytes_input` into its text, with Enter as a line break, and its other keys.
fn decode(input: &str) -> Result<(String, Vec<String>), Unreadable> {
    let mut pieces = input.split('<');
    let (mut text, mut keys) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
    for piece in pieces {
        let is_name = |name: &str| match name.get(..2) {
            Some("C-" | "M-" | "S-" | "A-") => name.len() > 2 && !name.contains(' '),
            _ => {
                name.starts_with(|first: char| first.is_ascii_alphabetic())
                    && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            }
        };
        let Some((name, rest)) = piece.split_once('>').filter(|(name, _)| is_name(name)) else {
            text.extend(["<", piece]);
            continue;
        };
        match name {
            "CR" | "LF" => text.push('\n'),
            _ if EDITING_KEYS.contains(&name) || name.starts_with("C-") => keys.push(format!("<{name}>")),
            _ => return Err(Unreadable::Keys(format!("<{name}> is not a key that Devin lists"))),
        }
        text.push_str(rest);
    }
    Ok((text, keys))
}
