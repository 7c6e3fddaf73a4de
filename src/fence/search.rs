//! A quick search for the places where a hazard could start. It may name too many, but never too few.

/// How many places are tested at once.
const LANES: usize = 32;

pub struct Search<'a> {
    text: &'a [u8],
    /// What follows the id's first hyphen.
    id_digits: [u8; 2],
    batch: Batch,
}

/// The places tested last: where they end, and a bit for each.
#[derive(Default)]
struct Batch {
    end: usize,
    suspects: u32,
}

impl<'a> Search<'a> {
    pub fn new(text: &'a [u8], id_digits: [u8; 2]) -> Self {
        Self { text, id_digits, batch: Batch::default() }
    }

    /// The first suspect place from `at` on.
    pub fn next_suspect(&mut self, at: usize) -> Option<usize> {
        let Self { text, id_digits, batch } = self;
        if at >= batch.end || batch.suspects >> (at + LANES - batch.end) == 0 {
            *batch = find_suspects(text, at.max(batch.end), *id_digits);
        }
        let start = at.max(batch.end - LANES);
        let found = start + (batch.suspects >> (start + LANES - batch.end)).trailing_zeros() as usize;
        (found < text.len()).then_some(found)
    }
}

/// Goes on to the first places that hold a suspect. Near the end of the text, every place is one.
///
/// Each place is tested by its three bytes and without a branch, so the compiler turns the loops into vector code.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn find_suspects(text: &[u8], mut at: usize, id_digits: [u8; 2]) -> Batch {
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
            return Batch { end: at, suspects };
        }
    }
    Batch { end: at + LANES, suspects: u32::MAX }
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
