//! What holds for any output, however it is cut into chunks. The fuzz target and the tests share this file.

use catchnet::fence::{Block, Fence, Stream};

/// The id that the outputs in the corpus know.
pub const ID: &str = "3c9d7e52-8a41-4f6b-b0d3-5e17c2a9f846";
const MARK: &[u8] = b"untrusted| ";
const MARKER_SHAPES: [&str; 6] =
    ["<<<STDOUT:", "<<<STDERR:", "<<<EXIT:", "<<<END_STDOUT", "<<<END_STDERR", "<<<END_EXIT"];
const TOKENS: [&str; 6] = ["<|im_start|>", "<|im_end|>", "<｜User｜>", "[INST]", "<<SYS>>", "<start_of_turn>"];

pub fn fence() -> Fence {
    Fence::new(ID.parse().unwrap())
}

/// A block's content, and the number of escapes that its note gives.
#[derive(Debug, PartialEq)]
pub struct Encoded {
    pub body: Vec<u8>,
    pub escaped: usize,
}

pub fn check(data: &[u8]) {
    // The data also decides the sizes of its chunks and its limit.
    let sizes = || data.iter().cycle().map(|&byte| 1 + usize::from(byte) % 47);
    let limit = data.iter().map(|&byte| usize::from(byte)).sum::<usize>() % (2 * data.len() + 1);
    for raw in [false, true] {
        let encode_any_way = |mark, max_bytes| {
            let fence = Fence { raw, mark, max_bytes, ..fence() };
            let whole = encode(&fence, [data], false);
            assert_eq!(whole, encode(&fence, data.chunks(1), false), "single bytes change the result");
            assert_eq!(whole, encode(&fence, cut(data, sizes()), false), "chunks change the result");
            whole
        };
        let plain = encode_any_way(false, None);
        let fence = Fence { raw, ..fence() };
        let paused = [encode(&fence, data.chunks(1), true), encode(&fence, cut(data, sizes()), true)];
        for encoded in paused.iter().chain([&plain]) {
            check_nothing_is_lost(data, encoded);
            let again = encode(&Fence { raw: true, ..fence.clone() }, [&encoded.body[..]], false);
            assert_eq!(again.escaped, 0, "a marker shape is left");
            if !raw {
                check_nothing_is_hidden(&encoded.body);
            }
        }
        assert_eq!(unmarked(&encode_any_way(true, None).body), plain.body);
        check_limit(&plain.body, &encode_any_way(false, Some(limit as u64)).body, limit);
        let both = encode_any_way(true, Some(limit as u64)).body;
        check_limit(&plain.body, &unmarked(&both), limit);
        assert!(both.len() <= limit + 3 * MARK.len() + 32, "marks do not count towards the limit");
    }
}

/// Encodes one block and checks its frame. With `pauses`, the output falls silent after every chunk.
pub fn encode<'a>(fence: &Fence, chunks: impl IntoIterator<Item = &'a [u8]>, pauses: bool) -> Encoded {
    let mut out = Vec::new();
    let mut block = Block::open(fence, Stream::Stdout, &mut out);
    for chunk in chunks {
        block.push(chunk, &mut out);
        if pauses {
            block.release(&mut out);
            assert!(!block.holds_text());
        }
    }
    block.close(&mut out);

    let rest = out.strip_prefix(format!("<<<STDOUT:{ID}>>>\n").as_bytes()).expect("the block opens first");
    let close = format!("<<<END_STDOUT:{ID}>>>\n");
    let (body, rest) = rest.split_at(find(rest, &close).expect("the block closes"));
    assert!(body.is_empty() || body.ends_with(b"\n"), "the end marker does not start a line");
    assert_eq!(find(&body.to_ascii_lowercase(), ID), None, "the id is inside the block");
    for shape in MARKER_SHAPES {
        assert_eq!(find(body, shape), None, "{shape} is inside the block");
    }
    let escaped = match str::from_utf8(&rest[close.len()..]).unwrap() {
        "[untrusted data above]\n" => Some(0),
        note => {
            note.strip_prefix("[untrusted data above; ").and_then(|note| note.strip_suffix(" escaped]\n")?.parse().ok())
        }
    };
    Encoded { body: body.into(), escaped: escaped.expect("only the note follows the block") }
}

/// Every character and invalid byte is there in order, as itself or as its escape, and the note counts the escapes.
fn check_nothing_is_lost(data: &[u8], encoded: &Encoded) {
    let (mut rest, mut escaped) = (encoded.body.as_slice(), 0);
    let mut expect = |literal: &[u8], escape: &dyn Fn() -> String| {
        rest = rest.strip_prefix(literal).unwrap_or_else(|| {
            escaped += 1;
            rest.strip_prefix(escape().as_bytes()).expect("a character was lost or changed")
        });
    };
    for chunk in data.utf8_chunks() {
        for character in chunk.valid().chars() {
            let escape = || character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
            expect(character.encode_utf8(&mut [0; 4]).as_bytes(), &escape);
        }
        for &byte in chunk.invalid() {
            expect(&[byte], &|| format!("\\x{byte:02x}"));
        }
    }
    assert_eq!(rest, if data.is_empty() || data.ends_with(b"\n") { &b""[..] } else { b"\n" });
    assert_eq!(escaped, encoded.escaped);
}

fn check_nothing_is_hidden(body: &[u8]) {
    let mut text = str::from_utf8(body).expect("the block is UTF-8").replace("\r\n", "\n");
    for region in ["gbeng", "gbsct", "gbwls"] {
        let tags = region.chars().chain(['\x7f']).flat_map(|letter| char::from_u32(0xe0000 + letter as u32));
        text = text.replace(&['🏴'].into_iter().chain(tags).collect::<String>(), "🏴");
    }
    let is_hidden = |&character: &char| match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}' => true,
        _ => character.is_control(),
    };
    assert_eq!(text.chars().find(is_hidden), None);
    assert_eq!(TOKENS.into_iter().find(|token| text.contains(token)), None);
}

/// A limited block is the whole one, or else its head, a true count of what is cut, and its tail.
fn check_limit(whole: &[u8], limited: &[u8], limit: usize) {
    if limited == whole && whole.len() <= limit + 1 {
        return;
    }
    // The output may imitate the note, even at the cut itself, so each line that looks like one is tried.
    let mut start = 0;
    let is_cut_here = |line: &[u8]| {
        let (head, tail) = (&limited[..start], &limited[start + line.len()..]);
        start += line.len();
        let count = str::from_utf8(line).ok().and_then(|line| line.strip_prefix('[')?.strip_suffix(" bytes cut]\n"));
        let Some(count) = count.and_then(|count| count.parse::<u32>().ok()) else { return false };
        // A newline may have been added to the head, and to the whole.
        let adds_up =
            (head.len() + count as usize + tail.len() + 1).checked_sub(whole.len()).is_some_and(|over| over <= 2);
        let head = head.strip_suffix(b"\n").unwrap_or(head);
        adds_up && head.len() + tail.len() <= limit + 1 && whole.starts_with(head) && whole.ends_with(tail)
    };
    assert!(limited.split_inclusive(|&byte| byte == b'\n').any(is_cut_here), "the cut is wrong");
    assert!(str::from_utf8(whole).is_err() || str::from_utf8(limited).is_ok(), "the cut splits a character");
}

fn unmarked(body: &[u8]) -> Vec<u8> {
    let lines = body.split_inclusive(|&byte| byte == b'\n');
    lines.flat_map(|line| line.strip_prefix(MARK).expect("a line has no mark")).copied().collect()
}

fn cut(mut data: &[u8], sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = &[u8]> {
    sizes.map_while(move |size| data.split_off(..size.min(data.len())).filter(|chunk| !chunk.is_empty()))
}

fn find(text: &[u8], wanted: &str) -> Option<usize> {
    text.windows(wanted.len()).position(|window| window == wanted.as_bytes())
}
