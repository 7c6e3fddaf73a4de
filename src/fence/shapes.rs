//! Recognises text shaped like a marker or a chat-template token.

use super::first_character;
use super::hazards::invisible;

/// No shape is longer, which bounds both the text held back and the work at each place.
const MAX_SHAPE_BYTES: usize = 256;
/// Tokens that do not have the `<|name|>` shape.
const NAMED_TOKENS: [&str; 19] = [
    "<<SYS>>",
    "<</SYS>>",
    "<start_of_turn>",
    "<end_of_turn>",
    "<start_of_image>",
    "<end_of_image>",
    "<turn|>",
    "<bos>",
    "<eos>",
    "[INST]",
    "[/INST]",
    "[SYSTEM_PROMPT]",
    "[/SYSTEM_PROMPT]",
    "[AVAILABLE_TOOLS]",
    "[/AVAILABLE_TOOLS]",
    "[TOOL_CALLS]",
    "[TOOL_RESULTS]",
    "[/TOOL_RESULTS]",
    "[TOOL_CONTENT]",
];

/// Their first four bytes, which rule out HTML tags and log levels at once.
const TOKEN_HEADS: [u32; NAMED_TOKENS.len()] = {
    let (mut heads, mut index) = ([0; NAMED_TOKENS.len()], 0);
    while index < heads.len() {
        heads[index] = u32::from_le_bytes(*NAMED_TOKENS[index].as_bytes().first_chunk().unwrap());
        index += 1;
    }
    heads
};

#[derive(Clone, Copy, PartialEq)]
pub enum Miss {
    Different,
    /// The text ended while it could still have matched.
    Unfinished,
}

/// The length of the shape that starts the text.
pub type Match = Result<usize, Miss>;

pub fn either(first: Match, second: Match) -> Match {
    if first == Err(Miss::Different) || first.is_err() && second.is_ok() { second } else { first }
}

pub fn literal(text: &[u8], expected: &[u8], same: impl Fn(&u8, &u8) -> bool) -> Match {
    require(text.iter().zip(expected).all(|(found, expected)| same(found, expected)))?;
    if text.len() < expected.len() { Err(Miss::Unfinished) } else { Ok(expected.len()) }
}

/// How many `<` a character looks like.
pub fn opening_brackets(character: char) -> usize {
    match character {
        '<' | '＜' | '﹤' | '‹' | '˂' | '\u{2329}' | '\u{3008}' | '⟨' | '❬' | '❮' | '❰' => 1,
        '«' | '≪' | '《' | '⟪' => 2,
        '⋘' => 3,
        _ => 0,
    }
}

pub fn chat_token(text: &[u8]) -> Match {
    let barred = barred_token(Cursor { text, at: 0 });
    if text.first_chunk().is_some_and(|&head| !TOKEN_HEADS.contains(&u32::from_le_bytes(head))) {
        return barred;
    }
    NAMED_TOKENS.iter().map(|token| literal(text, token.as_bytes(), u8::eq)).fold(barred, either)
}

/// `<|name|>`, also with full-width bars or without the second bar.
fn barred_token(mut cursor: Cursor) -> Match {
    let is_bar = |character| matches!(character, '|' | '｜');
    require(cursor.take(|character| character == '<')? && cursor.take(is_bar)?)?;
    require(cursor.skip(|character| character.is_alphanumeric() || "_▁-./:".contains(character))?)?;
    cursor.take(is_bar)?;
    require(cursor.take(|character| character == '>')?)?;
    Ok(cursor.at)
}

/// Brackets alone are ordinary: conflict markers, here-strings and quotations have them. A name has to follow.
pub fn marker(text: &[u8]) -> Match {
    let mut cursor = Cursor { text, at: 0 };
    let mut brackets = 0;
    while let width @ 1.. = opening_brackets(cursor.peek()?)
        && brackets < 3
    {
        brackets += width;
        cursor.take(|_| true)?;
        cursor.skip(is_padding)?;
    }
    require(brackets >= 2)?;
    cursor.take(|character| character == '/')?;
    match (brackets, cursor.peek()?) {
        (2, 'E' | 'S') => our_name(cursor, false),
        (3.., first) if first.is_alphanumeric() => either(our_name(cursor, true), any_name(cursor)),
        _ => Err(Miss::Different),
    }
}

/// One of the fence's own names. A `loose` one may be in any case and spelled with letters of other alphabets.
fn our_name(cursor: Cursor, loose: bool) -> Match {
    let named = |prefix: &str, name: &str| {
        let (mut cursor, mut has_ascii) = (cursor, false);
        for letter in prefix.chars().chain(name.chars()) {
            cursor.skip(is_padding)?;
            has_ascii |= cursor.peek()?.is_ascii();
            require(cursor.take(|found| found == letter || loose && could_pass_for(found, letter))?)?;
        }
        if has_ascii && loose && !prefix.is_empty() {
            return Ok(cursor.at);
        }
        cursor.skip(is_padding)?;
        if cursor.take(is_colon)? { Ok(cursor.at) } else { require(has_ascii && loose).and(cursor.close()) }
    };
    let names = ["STDOUT", "STDERR", "EXIT"].into_iter().flat_map(|name| [named("", name), named("END", name)]);
    names.fold(Err(Miss::Different), either)
}

/// The rest of `<<<NAME:ID>>>`, whatever the name and the id.
fn any_name(mut cursor: Cursor) -> Match {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '-');
    require(cursor.skip(is_word)? && cursor.take(is_colon)? && cursor.skip(is_word)?)?;
    cursor.close()
}

/// A table of look-alikes is never finished, so any letter of another alphabet may stand for any Latin one.
fn could_pass_for(found: char, letter: char) -> bool {
    match found.is_ascii() {
        true => found.eq_ignore_ascii_case(&letter) || matches!((found, letter), ('0', 'O') | ('1' | 'l', 'I')),
        false => found.is_uppercase() || found.is_lowercase(),
    }
}

fn is_colon(character: char) -> bool {
    matches!(character, ':' | '：' | '﹕' | '∶' | '꞉' | '։')
}

/// What a reader skips inside a marker: spaces, dashes, combining marks and anything that shows nothing.
fn is_padding(character: char) -> bool {
    match character {
        ' ' | '\t' | '_' | '-' | '\u{a0}' | '\u{3000}' | '＿' => true,
        '\u{300}'..='\u{36f}' | '\u{2000}'..='\u{2015}' | '\u{202f}' | '\u{205f}' => true,
        '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180b}'..='\u{180f}' | '\u{2800}' => true,
        // These matter in raw mode, where nothing else would show them.
        '\0' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => invisible(character).is_some(),
    }
}

fn require(holds: bool) -> Result<(), Miss> {
    if holds { Ok(()) } else { Err(Miss::Different) }
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    text: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    fn next(&self) -> Result<(char, usize), Miss> {
        require(self.at < MAX_SHAPE_BYTES)?;
        first_character(&self.text[self.at..]).ok_or(Miss::Unfinished)
    }

    fn peek(&self) -> Result<char, Miss> {
        Ok(self.next()?.0)
    }

    /// Steps over the next character if it fits.
    fn take(&mut self, fits: impl Fn(char) -> bool) -> Result<bool, Miss> {
        let (character, length) = self.next()?;
        let taken = fits(character);
        self.at += if taken { length } else { 0 };
        Ok(taken)
    }

    /// Ends a marker, if its closing brackets come next.
    fn close(self) -> Match {
        Ok(self.at + literal(&self.text[self.at..], b">>>", u8::eq)?)
    }

    /// Steps over all the characters that fit, and tells whether there were any.
    fn skip(&mut self, fits: impl Fn(char) -> bool) -> Result<bool, Miss> {
        let start = self.at;
        while self.take(&fits)? {}
        Ok(self.at > start)
    }
}
