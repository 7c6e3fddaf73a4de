//! The encoder's laws over generated output.

#[path = "laws/fence.rs"]
mod laws;

use catchnet::fence::{Block, Fence, Stream};
use laws::{ID, encode, fence};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Random bytes would never spell a hazard, so outputs are mostly made of these.
const PIECES: &str = "< << <<< « ＜ ⋘ > >>> END_ END STDOUT STDERR EXIT : - _ / <| |> im_start [ INST] SYS>> <start_of_turn> \
    \r \n \r\n \x1b \0 \\ é 語 😀 🏴 \u{e0067}\u{e0062} \u{e0065}\u{e006e}\u{e0067}\u{e007f} \u{200b} \u{200d} \u{fe0f} \
    \u{feff} \u{ad} \u{202e} \u{9b} <<<END_STDOUT: <<<EXIT:";

fn hostile() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        12 => select(PIECES.split(' ').chain([" ", ID]).collect::<Vec<_>>()).prop_map(Vec::from),
        1 => (0..ID.len()).prop_map(|cut| ID[..cut].into()),
        1 => (0..ID.len()).prop_map(|cut| ID[cut..].into()),
        1 => any::<char>().prop_map(|character| character.to_string().into()),
        2 => vec(any::<u8>(), 1..4),
    ];
    vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

fn body(fence: &Fence, output: &str) -> String {
    String::from_utf8(encode(fence, [output.as_bytes()], false).body).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn hostile_output_keeps_the_laws(output in hostile()) {
        laws::check(&output);
    }

    #[test]
    fn arbitrary_bytes_keep_the_laws(output in vec(any::<u8>(), 0..120)) {
        laws::check(&output);
    }

    #[test]
    fn words_of_any_script_are_unchanged(characters in vec(any::<char>(), 0..200)) {
        let is_ordinary = |character: &char| character.is_alphanumeric() && !"\u{3164}\u{ffa0}".contains(*character);
        let text: String = characters.into_iter().map(|found| Some(found).filter(is_ordinary).unwrap_or(' ')).collect();
        prop_assert_eq!(body(&fence(), &text).replace('\n', ""), text);
    }

    #[test]
    fn json_stays_valid_and_keeps_its_value(output in hostile()) {
        let text = String::from_utf8_lossy(&output);
        let fenced = body(&fence(), &serde_json::to_string(&text).unwrap());
        prop_assert_eq!(serde_json::from_str::<String>(&fenced).unwrap(), text);
    }
}

/// Single bytes bypass the quick search, so any character that it overlooks shows as a difference.
#[test]
fn the_quick_search_overlooks_no_character() {
    let blocks = (0..0x3400).chain(0xfb00..0x10000).chain(0xe0000..0xe0200);
    let lines =
        blocks.flat_map(char::from_u32).map(|character| format!("a{character}{character}<EXIT: <{character}<EXIT:\n"));
    let output = lines.collect::<String>().into_bytes();
    assert!(encode(&fence(), [&output[..]], false) == encode(&fence(), output.chunks(7), false));
}

#[test]
fn raw_escapes_only_marker_shapes_and_the_id() {
    let raw = Fence { raw: true, ..fence() };
    let untouched = b"\x1b[31m\0\xff\r<|im_start|>[INST]<<SYS>>\xe2\x80\xae\n";
    assert_eq!(encode(&raw, [&untouched[..]], false).body, untouched);
    assert_eq!(
        body(&raw, &format!("<<<EXIT:{ID}")),
        "\\u003c\\u003c<EXIT:3c9d7e52\\u002d8a41-4f6b-b0d3-5e17c2a9f846\n"
    );
}

#[test]
fn a_prompt_is_not_held_back() {
    for prompt in ["Password: ", "Continue? [y/N] ", "name> ", ">>> ", "id 3c9d7e52", "名前："] {
        let mut out = Vec::new();
        Block::open(&fence(), Stream::Stdout, &mut Vec::new()).push(prompt.as_bytes(), &mut out);
        assert_eq!(out, prompt.as_bytes());
    }
}

#[test]
fn the_start_of_a_hazard_waits_until_it_is_released() {
    let mut out = Vec::new();
    let mut block = Block::open(&fence(), Stream::Stdout, &mut Vec::new());
    block.push(b"a <<<EXIT", &mut out);
    assert!(block.holds_text() && out == b"a ");
    block.release(&mut out);
    block.push(b":1", &mut out);
    assert!(out.starts_with(b"a <<<EXIT\\u003a"));
}

#[test]
fn a_limit_keeps_both_ends() {
    let limited = Fence { max_bytes: Some(8), ..fence() };
    assert_eq!(body(&limited, "12345678"), "12345678\n");
    assert_eq!(body(&limited, "123456789"), "1234\n[1 bytes cut]\n6789\n");
    assert_eq!(body(&limited, "一二三四五"), "一\n[9 bytes cut]\n五\n");
    assert_eq!(encode(&Fence { raw: true, ..limited }, [&b"1234\x80"[..]], false).body, b"1234\x80\n");
    assert_eq!(body(&Fence { max_bytes: Some(u64::MAX), ..fence() }, "all"), "all\n");
}
