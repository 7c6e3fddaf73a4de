//! Backslash escapes, as `$'…'`, `echo -e` and `printf` read them.

use crate::value::HOLE;

/// `text` with its escapes replaced. A NUL becomes a line break, since it only ever separates items.
pub fn decode(text: &str) -> String {
    let (mut decoded, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.push_str(before);
        let (character, length) = escape(after).unwrap_or(('\\', 0));
        decoded.push(character);
        rest = &after[length..];
    }
    decoded + rest
}

/// The character for what follows a backslash, and how many bytes that took.
fn escape(text: &str) -> Option<(char, usize)> {
    let number = |skip: usize, most: usize, radix: u32| {
        let digits = text[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let code = u32::from_str_radix(&text[skip..skip + digits], radix).ok()?;
        let character = match code {
            0 => '\n',
            // One byte of a longer character cannot be told as text.
            0x80.. if most <= 4 && !text.starts_with('u') => HOLE,
            _ => char::from_u32(code)?,
        };
        Some((character, skip + digits))
    };
    let plain = match text.chars().next()? {
        'x' => return number(1, 2, 16),
        'u' => return number(1, 4, 16),
        'U' => return number(1, 8, 16),
        '0'..='7' => return number(0, 3, 8),
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        same @ ('\\' | '\'' | '"' | '?') => same,
        _ => return None,
    };
    Some((plain, 1))
}
