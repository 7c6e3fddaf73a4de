//! What has to be escaped, and a quick search for the places where it could start.

use super::shapes::{self, Miss};
use super::{Fence, continues_character, first_character};

/// The two characters before a place are all the context that it has.
pub const LOOK_BEHIND_BYTES: usize = 8;
/// How many places the search tests at once.
const LANES: usize = 32;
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

/// The places tested last: where they end, and a bit for each.
#[derive(Default)]
pub struct Search {
    end: usize,
    suspects: u32,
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

    /// The first place from `at` on that [`Hazards::inspect`] might not find plain.
    pub fn next_suspect(&self, text: &[u8], at: usize, search: &mut Search) -> Option<usize> {
        if at >= search.end || search.suspects >> (at + LANES - search.end) == 0 {
            *search = find_suspects(text, at.max(search.end), [self.id_tail[1], self.id_tail[2]]);
        }
        let start = at.max(search.end - LANES);
        let found = start + (search.suspects >> (start + LANES - search.end)).trailing_zeros() as usize;
        (found < text.len()).then_some(found)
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

/// Goes on to the first places that hold a suspect. Near the end of the text, every place is one.
///
/// Each place is tested by its three bytes and without a branch, so the compiler turns the loops into vector code.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn find_suspects(text: &[u8], mut at: usize, id_digits: [u8; 2]) -> Search {
    while let Some(bytes) = text.get(at..).and_then(<[u8]>::first_chunk::<{ LANES + 2 }>) {
        at += LANES;
        let three = |lane: usize| [bytes[lane], bytes[lane + 1], bytes[lane + 2]];
        let mut flags = [0; LANES];
        for (lane, flag) in flags.iter_mut().enumerate() {
            *flag = u8::from(is_ascii_suspect(three(lane), id_digits));
        }
        if !bytes[..LANES].is_ascii() {
            for (lane, flag) in flags.iter_mut().enumerate() {
                *flag |= u8::from(is_wide_suspect(three(lane)));
            }
        }
        if flags != [0; LANES] {
            // The product gathers the low bits of eight bytes in its top byte.
            let gather = |&eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32;
            let suspects = flags.as_chunks().0.iter().map(gather).rfold(0, |suspects, bits| suspects << 8 | bits);
            return Search { end: at, suspects };
        }
    }
    Search { end: at + LANES, suspects: u32::MAX }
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

#[inline(always)]
fn within(byte: u8, first: u8, last: u8) -> bool {
    byte.wrapping_sub(first) <= last - first
}

#[inline(always)]
fn is_ascii_suspect([first, second, third]: [u8; 3], id_digits: [u8; 2]) -> bool {
    let is_layout = within(first, b'\t', b'\n') | (first == b'\r') & (second == b'\n');
    let is_control = (first < b' ') & !is_layout | (first == 0x7f);
    // HTML tags and generics are passed over, unless the third byte is that of a named chat token.
    let is_code = within(second, b'/', b';') | within(second, b'=', b'^');
    let is_tag = within(second, b'a', b'z') & !(within(third, b'n', b'o') | within(third, b't', b'u'));
    let is_angle = (first == b'<') & !is_code & !is_tag;
    let is_square = (first == b'[') & (within(second, b'A', b'Z') | (second == b'/'));
    let is_id = (first == b'-') & (second | 0x20 == id_digits[0]) & (third | 0x20 == id_digits[1]);
    is_control | is_angle | is_square | is_id
}

/// Covers the UTF-8 of every control, invisible character and look-alike bracket, and little of common punctuation.
#[inline(always)]
fn is_wide_suspect([first, second, third]: [u8; 3]) -> bool {
    let is_punctuation = (second == 0x80) & within(third, 0x90, 0xa9);
    (first == 0xc2) & (second <= 0xad)
        | (first == 0xcb) & (second == 0x82)
        | (first == 0xe2) & ((second <= 0x8c) & !is_punctuation | within(second, 0x9d, 0x9f))
        | (first == 0xe3) & ((second == 0x80) & (third | 2 == 0x8a) | (second == 0x85))
        | (first == 0xef) & ((second != 0xbc) | (third == 0x9c))
        | (first == 0xf3)
}
