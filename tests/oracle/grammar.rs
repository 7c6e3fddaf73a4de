//! Scripts from the whole of bash's grammar. Their only command besides builtins is `rec`, and they write no file.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

type Text = BoxedStrategy<String>;

#[rustfmt::skip]
const PLAIN: &[&str] = &[
    "a", "b", "ab", "x.txt", "sub", "sub/deep", "0", "1", "2", "07", "-n", "a=b", "a:b", "é", "+", "%",
];
#[rustfmt::skip]
const QUOTED: &[&str] = &[
    "''", "\"\"", "'a b'", "\" a  b \"", "'*'", "\\*", "a\\ b", "\"a'b\"", "'a\"b'", "\"\\$a\"", "'$a'", "\"a\\b\"",
    "\\\\", "$'a\\tb'", "$'\\x41\\n'", "$'\\''", "$\"a\"", "'a:b::c'", "'*.txt'", "'{a,b}'", "\"~\"", "a\\\nb", "a#b",
    "'/p/q.r.s'",
];
#[rustfmt::skip]
const WILD: &[&str] = &[
    "*", "*.txt", "?.txt", "s*/*", "[xy].txt", "[!x]*", "*/", ".h*", "none*", "{a,b}", "{1..3}", "{a,{b,c}d}", "{,x}",
    "{a}", "{c..a}", "{08..11..2}",
];
#[rustfmt::skip]
const EXPANSIONS: &[&str] = &[
    "${V}", "${#V}", "${V:-W}", "${V-W}", "${V:+W}", "${V+W}", "${V:=W}", "${V#P}", "${V##P}", "${V%P}", "${V%%P}",
    "${V/P/W}", "${V//P/W}", "${V/#P/W}", "${V/%P}", "${V:1}", "${V:1:2}", "${V: -2}", "${V:0:-1}", "${V^}", "${V^^}",
    "${V,,}", "${r[0]}", "${r[-1]}", "${r[i]}", "${#r[@]}", "${m[k]}", "${1}", "${2:-W}", "$#", "${PWD}", "${!ref}",
    "$((N))", "$(echo W)", "$(printf %s- W W)", "`echo ${V}`", "$(pwd)", "$(cd sub && pwd)", "$(echo W; echo W)",
    "$(rec W)", "$(f W)", "$(rec W && echo *.txt)", "$(rec fail && echo s*/* || echo W)",
];
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "${r[@]}", "${r[*]}", "${r[@]:1}", "${r[@]:1:1}", "${r[@]#P}", "${r[@]/P/W}", "$@", "$*", "${@:2}",
];
const PATTERNS: &[&str] = &["a", "*", "?", "*.", ".*", "*/", "/*", "[ab]", "a*", "*b", "\"*\"", "${b}", "' '"];
#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "1", "i", "i + 2", "i++", "--i", "i *= 2", "7 / 2", "i < 2", "i == 1 ? 5 : 6", "2 ** 3 - 1", "i && (j = 4)",
    "(i + 1) % 3", "0x1f", "!i", "j",
];
#[rustfmt::skip]
const SIMPLE: &[&str] = &[
    "rec W", "rec W W", "rec W W W", "rec fail W", "V=W", "V=W", "V+=W", "V=W rec W", "export V=W", "declare V=W",
    "unset V", "r=(W W W)", "r+=(W)", "r[1]=W", "r[5]=W", "unset 'r[0]'", "m[k]=W", "set -- W W W", "shift", "((N))",
    "let 'N'", "IFS=:", "unset IFS", "cd sub", "cd ..", "cd none", "cd \"$HOME\"", "cd link", "pushd sub >/dev/null",
    "popd >/dev/null", "f W W", "read -r V V <<< W", "read -ra r <<< W", "printf -v V %s W", "eval 'rec $a'", "ref=V",
    "T", "( set -f; rec W * )", "rec \"${!r[@]}\"", "{ read -r V; } <<E\n$a \\$b ${c:-x}\nE\n:",
    "V=$(cat <<-'E'\n\t$a b\n\tE\n)", "mapfile -t r <<< W", "rec ~ ~/a x=~ a~",
    "h() { local -n n=$1; rec \"${n[@]}\"; n+=W; }; h V", "declare -n n=r; n[1]=W; rec \"$n\"; unset -n n",
    "h() { local r=W; rec \"${r[@]}\"; }; h",
];
#[rustfmt::skip]
const TESTS: &[&str] = &[
    "[ -n \"${V}\" ]", "[ -z \"${V}\" ]", "[ \"${V}\" = a ]", "[[ ${V} == P ]]", "[[ ${V} != P && -n ${V} ]]",
    "[ -d sub ]", "[ -f x.txt -o -e none ]", "[[ ! -e ${V} ]]", "((N))", "[ $# -gt 1 ]", "rec W", "rec fail",
    "test ${V}", "true", "false",
];
#[rustfmt::skip]
const COMPOUND: &[&str] = &[
    "L; L", "L\nL", "{ L; } && { L; }", "T && { L; }", "T || { L; }", "T && { L; } || { L; }", "! T", "( L )", "{ L; }",
    "if T; then L; fi", "if T; then L; else L; fi", "if T; then L; elif T; then L; else L; fi",
    "for V in W W; do L; done", "for V; do L; done", "for ((K = 0; K < 2; K++)); do L; done",
    "for V in W W; do T && break; L; done", "for V in W W; do T && continue; L; done",
    "K=0; while ((K++ < 2)); do L; done", "K=0; until ((K++ > 1)); do L; done",
    "while read -r V; do L; done <<< $'a\\nb c'", "case ${V} in P) L;; P|P) L;; *) L;; esac",
    "case \"$1\" in P) L;& P) L;;& P) L;; esac", "g() { local V=W; L; }; g W; unset -f g",
    "function g { T && return; L; }; g W W; unset -f g", "echo W | { read -r V; L; }", "V=$( L )",
    "( trap 'rec \"$a\"' EXIT; L )", "( T && exit; L )",
];

/// A template in which each capital that `fill` knows stands for a generated part.
fn template(templates: &'static [&'static str], fill: impl Fn(char) -> Option<Text> + Clone + 'static) -> Text {
    let filled = move |template: &str| {
        let stands_alone = |at: usize| {
            let is_letter = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_uppercase);
            !is_letter(template.as_bytes().get(at.wrapping_sub(1))) && !is_letter(template.as_bytes().get(at + 1))
        };
        let part = |(at, character)| {
            fill(character).filter(|_| stands_alone(at)).unwrap_or_else(|| Just(String::from(character)).boxed())
        };
        template.char_indices().map(part).collect::<Vec<_>>().prop_map(|parts| parts.concat())
    };
    select(templates).prop_flat_map(filled).boxed()
}

fn one_of(texts: &'static [&'static str]) -> Text {
    select(texts).prop_map(String::from).boxed()
}

/// The parts that any template may hold.
fn part(name: char, word: &Text) -> Option<Text> {
    match name {
        'V' => Some(one_of(&["a", "b", "c"])),
        'P' => Some(one_of(PATTERNS)),
        'N' => Some(one_of(NUMBERS)),
        'W' => Some(word.clone()),
        _ => None,
    }
}

fn pieces(plain: Text, expansion: Text) -> Text {
    let piece = prop_oneof![2 => plain, 3 => expansion.clone(), 3 => expansion.prop_map(|text| format!("\"{text}\""))];
    vec(piece, 1..3).prop_map(|pieces| pieces.concat()).boxed()
}

/// Lists and stray quotes are kept out of `${…}`, where bash's own answers are erratic.
fn word() -> Text {
    let leaf = prop_oneof![3 => one_of(PLAIN), 2 => one_of(QUOTED)].boxed();
    let inner = leaf.clone().prop_recursive(1, 4, 2, |leaf| {
        let operand = leaf.clone().boxed();
        pieces(leaf, template(EXPANSIONS, move |name| part(name, &operand)))
    });
    let operand =
        inner.prop_filter("stray quote", |text| !["a'b", "a\"b", "$'"].iter().any(|it| text.contains(it))).boxed();
    let fill = move |name| part(name, &operand);
    let expansion = prop_oneof![3 => template(EXPANSIONS, fill.clone()), 1 => template(LISTS, fill)].boxed();
    let nested = prop_oneof![1 => leaf.clone(), 3 => pieces(leaf, expansion)];
    let wild = (one_of(WILD), prop_oneof![Just(String::new()), nested.clone()]).prop_map(|(wild, rest)| wild + &rest);
    prop_oneof![8 => nested, 1 => wild].boxed()
}

pub fn script() -> Text {
    let word = word();
    let test = template(TESTS, {
        let word = word.clone();
        move |name| part(name, &word)
    });
    let fill = move |name| if name == 'T' { Some(test.clone()) } else { part(name, &word) };
    let command = template(SIMPLE, fill.clone()).prop_recursive(3, 12, 3, move |inner| {
        let fill = fill.clone();
        let compound = template(COMPOUND, move |name| if name == 'L' { Some(inner.clone()) } else { fill(name) });
        // Each loop counts with a variable of its own, so that every loop ends.
        compound.prop_map(|text| text.replace('K', &format!("k{}", text.len())))
    });
    let start = "a='a b' b=ab i=1 ref=a; r=(x 'y z' ''); declare -A m; f() { echo \"$1\" $2; }; set -- p 'q r'";
    let end = "rec \"$a\" \"$b\" \"$c\" \"$i\"; rec \"${r[@]}\"; rec \"$@\"";
    vec(command, 1..5).prop_map(move |commands| format!("{start}\n{}\n{end}\n", commands.join("\n"))).boxed()
}

/// A script with pieces of syntax dropped in or taken out. It is only ever parsed.
pub fn damaged_script() -> Text {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "", " ", "\n", ";", "&", "|", "(", ")", "{ ", " }", "'", "\"", "`", "$", "\\", "\\\n", "#", "<", ">", "<<E",
        "$(", "${", "((", "))", " [[ ", " ]]", "! ", "time ", "coproc ", "=", "2>&1", ";;", "in ", "x() ",
        "<(", "&>", "=~ ",
    ];
    (script(), vec((any::<prop::sample::Index>(), 0..3_usize, select(PIECES)), 1..3))
        .prop_map(|(script, changes)| {
            let mut script: Vec<char> = script.split_once('\n').unwrap().1.chars().collect();
            for (place, removed, piece) in changes {
                let at = place.index(script.len());
                let changed = at..script.len().min(at + removed);
                // Bash reads anything at all between the brackets of `name[…]`. Other shells do not, and nor does the parser.
                let near = &script[at.saturating_sub(2)..script.len().min(changed.end + 2)];
                if !near.contains(&'[') && !near.contains(&']') {
                    script.splice(changed, piece.chars());
                }
            }
            script.into_iter().collect::<String>()
        })
        // Bash parses a `$((…) …)` that is not arithmetic only when it runs it.
        .prop_filter("damaged arithmetic", |script| {
            let is_whole = |rest: &str| NUMBERS.iter().any(|number| rest.starts_with(&format!("{number}))")));
            script.replace("\\\n", "").replace("<((", "$((").split("$((").skip(1).all(is_whole)
        })
        .boxed()
}
