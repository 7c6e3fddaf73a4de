//! Small facts about words that every layer needs.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::value::HOLE;

/// Whether `word` is one of the space-separated words of `list`. Tables are written this way to stay short.
pub fn listed(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether `text` can name a shell variable.
pub fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Little-endian UTF-16, in which Windows PowerShell saves files and encodes commands.
pub fn from_utf16(bytes: &[u8]) -> String {
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect::<Vec<_>>())
}

/// The bytes that `text` encodes, however it is wrapped.
pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(String::from_iter(text.split_whitespace())).ok()
}

/// `text` as one POSIX shell word.
pub fn shell_quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Words as a command line that people read: quoted only where they need it.
pub fn spell<'w>(words: impl Iterator<Item = &'w str>) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=:,+@%\0".contains(c));
    words.map(|word| if is_plain(word) { word.into() } else { shell_quote(word) }).collect::<Vec<_>>().join(" ")
}

/// One line of at most `limit` characters that is safe to print: controls are escaped, holes shown as `…`.
pub fn printable(text: &str, limit: usize) -> String {
    let mut shown = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == limit => return shown + "…",
            HOLE => shown.push('…'),
            _ if steers_terminal(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// [`printable`], however long.
pub fn escaped(text: &str) -> String {
    printable(text, usize::MAX)
}

/// Whether a character is a control, or turns the direction of the text around it.
pub fn steers_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
