//! What has to be escaped.

use super::search::Search;
use super::shapes::{self, Miss};
use super::{Fence, continues_character, first_character};

/// The two characters before a place are all the context that it has.
pub const LOOK_BEHIND_BYTES: usize = 8;
/// The flags of England, Scotland and Wales are U+1F3F4 and then these tags: the only use that tags have in text.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// What starts at one place in the text.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    Plain,
    /// Escaping any one character before `end` makes it harmless.
    Hazard {
        end: usize,
    },
    /// Tags that belong to an emoji.
    Flag {
        end: usize,
    },
    /// Visible text that more input could turn into a hazard.
    UnfinishedShape,
    /// An invisible character that only more input can show to be harmless.
    Undecided,
}

pub struct Hazards {
    pub raw: bool,
    /// The id from its first hyphen on. Escapes end in hex digits, so they could supply the start of the id itself.
    id_tail: Vec<u8>,
}

impl Hazards {
    pub fn new(fence: &Fence) -> Self {
        let id_tail = fence.id.0.bytes().skip_while(|&byte| byte != b'-').map(|byte| byte.to_ascii_lowercase());
        Self { raw: fence.raw, id_tail: id_tail.collect() }
    }

    /// A search for the places that [`Hazards::inspect`] might not find plain.
    pub fn search<'a>(&self, text: &'a [u8]) -> Search<'a> {
        Search::new(text, [self.id_tail[1], self.id_tail[2]])
    }

    pub fn inspect(&self, text: &[u8], at: usize, ended: bool) -> Sight {
        let (before, rest) = text.split_at(at);
        let Some((character, length)) = first_character(rest) else { return Sight::Plain };
        let shape = match character {
            '-' => shapes::literal(rest, &self.id_tail, u8::eq_ignore_ascii_case),
            '[' if !self.raw => shapes::chat_token(rest),
            '<' if !self.raw => shapes::either(shapes::marker(rest), shapes::chat_token(rest)),
            _ if shapes::opening_brackets(character) > 0 => shapes::marker(rest),
            _ if self.raw => return Sight::Plain,
            _ => {
                let hazard = Sight::Hazard { end: at + length };
                return match inspect_character(character, before, rest, hazard) {
                    Sight::Undecided if ended => hazard,
                    sight => sight,
                };
            }
        };
        match shape {
            Ok(length) => Sight::Hazard { end: at + length },
            Err(Miss::Unfinished) => Sight::UnfinishedShape,
            Err(Miss::Different) => Sight::Plain,
        }
    }
}

/// `rest` starts with the character, and `hazard` is the answer if it has to be escaped.
fn inspect_character(character: char, before: &[u8], rest: &[u8], hazard: Sight) -> Sight {
    let plain_if = |plain| if plain { Sight::Plain } else { hazard };
    let plain_before = |fits: fn(char) -> bool| match first_character(&rest[character.len_utf8()..]) {
        Some((next, _)) => plain_if(fits(next)),
        None => Sight::Undecided,
    };
    match character {
        '\t' | '\n' => Sight::Plain,
        '\r' => plain_before(|next| next == '\n'),
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}' => hazard,
        '\u{e0000}'..='\u{e007f}' if before.ends_with("\u{1f3f4}".as_bytes()) => {
            match FLAG_TAGS
                .map(|tags| shapes::literal(rest, tags.as_bytes(), u8::eq))
                .into_iter()
                .reduce(shapes::either)
            {
                Some(Ok(length)) => Sight::Flag { end: before.len() + length },
                Some(Err(Miss::Unfinished)) => Sight::Undecided,
                _ => hazard,
            }
        }
        '\u{e0000}'..='\u{e007f}' => hazard,
        '\u{feff}' if before.is_empty() => Sight::Plain,
        _ => {
            let Some(kind) = invisible(character) else { return plain_if(!character.is_control()) };
            let (previous, earlier) = last_character(before).unwrap_or(('\n', before));
            match kind {
                // Emoji need a selector and a joiner in a row. A longer run is a way to hide data.
                Invisible::Joiner if invisible(previous).is_some() => {
                    plain_if(last_character(earlier).and_then(|(character, _)| invisible(character)).is_none())
                }
                Invisible::Joiner => Sight::Plain,
                _ if invisible(previous).is_some() => hazard,
                Invisible::Selector => plain_if(!previous.is_ascii() || matches!(previous, '0'..='9' | '#' | '*')),
                Invisible::Spacer if previous.is_ascii() => {
                    plain_before(|next| !next.is_ascii() && invisible(next).is_none())
                }
                Invisible::Spacer => Sight::Plain,
            }
        }
    }
}

/// Characters that show nothing and yet have a place in ordinary text.
pub enum Invisible {
    /// Joiners, direction marks and the soft hyphen, which any script may use.
    Joiner,
    /// Picks the form of the emoji, keycap or ideograph before it.
    Selector,
    /// Separates words in scripts that have no spaces; in ASCII text it only hides something.
    Spacer,
}

pub fn invisible(character: char) -> Option<Invisible> {
    match character {
        '\u{ad}' | '\u{200c}'..='\u{200f}' => Some(Invisible::Joiner),
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => Some(Invisible::Selector),
        '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}' => Some(Invisible::Spacer),
        _ => None,
    }
}

/// The last character of `text`, and the text before it.
fn last_character(text: &[u8]) -> Option<(char, &[u8])> {
    let (earlier, last) = text.split_at(text.iter().rposition(|&byte| !continues_character(byte))?);
    Some((first_character(last)?.0, earlier))
}
