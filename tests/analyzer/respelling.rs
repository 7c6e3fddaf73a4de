//! Another spelling never lifts a block, and a mention never causes one. Tried on every plain blocked command.

use catchnet::analysis::MAX_DEPTH;
use catchnet::host::Reply;
use catchnet::shell::ast::{Form, bare};
use catchnet::shell::parse;
use catchnet::text::{listed, shell_quote};

use crate::support::{Case, Fixture, all_cases};

/// Topics whose commands are not bash, or are blocked for the shell that they are typed into.
const OTHER_SHELLS: &str = "powershell.jsonl cmd.jsonl";
/// These mean nothing to a program that starts its arguments.
const BUILTINS: &str = "set export declare typeset eval source . exec trap command builtin time cd alias noglob";

fn blocked_commands() -> Vec<Case> {
    let is_bash = |case: &Case| {
        let is_cmdlet = |word: &str| word.starts_with(char::is_uppercase) && word.contains('-') && !word.contains('=');
        let is_parsed = |command: &String| {
            parse(command, MAX_DEPTH).problem.is_none() && !command.split(' ').next().is_some_and(is_cmdlet)
        };
        !listed(OTHER_SHELLS, case.place.split(':').next().unwrap()) && case.command.as_ref().is_some_and(is_parsed)
    };
    let cases = all_cases().into_iter().filter(|case| case.rule.is_some() && case.gap.is_none() && case.is_plain());
    cases.filter(|case| is_bash(case) && !case.env.contains_key("CATCHNET_LEVEL")).collect()
}

/// The words of a command that is one program with literal, unquoted arguments.
fn plain_words(command: &str) -> Option<Vec<String>> {
    let script = parse(command, MAX_DEPTH);
    let [item] = script.list.as_slice() else { return None };
    let ([only], []) = (item.first.commands.as_slice(), item.rest.as_slice()) else { return None };
    let Form::Simple { assignments, words } = &only.form else { return None };
    let words: Vec<_> = words.iter().map(|word| bare(word).map(String::from)).collect::<Option<_>>()?;
    let is_whole = assignments.is_empty() && only.redirects.is_empty() && !listed(BUILTINS, words.first()?);
    is_whole.then_some(words)
}

fn check(should_block: bool, respell: impl Fn(&str) -> Vec<String>) {
    let (fixture, mut faults, mut tried) = (Fixture::new(), Vec::new(), 0);
    for case in blocked_commands() {
        for command in respell(case.command.as_ref().unwrap()) {
            tried += 1;
            let reply = Case { command: Some(command.clone()), ..case.clone() }.replay(&fixture);
            if (reply != Reply::Silent) != should_block {
                faults.push(format!("{}: {command:?}", case.place));
            }
        }
    }
    assert!(faults.is_empty(), "{} of {tried} are wrong:\n{}", faults.len(), faults.join("\n"));
    assert!(tried > 50, "only {tried} spellings were tried");
    eprintln!("{tried} spellings");
}

/// Respells each word that the shell would leave as it is.
fn each_word(command: &str, respell: impl Fn(usize, &str) -> String) -> Option<String> {
    let is_literal = |word: &str| !word.contains(['~', '*', '?', '[', '{', '(']);
    let words = plain_words(command)?.into_iter().enumerate();
    Some(Vec::from_iter(words.map(|(at, word)| if is_literal(&word) { respell(at, &word) } else { word })).join(" "))
}

#[test]
fn requoting_never_lifts_a_block() {
    let quotings: [fn(usize, &str) -> String; 3] = [
        |_, word| format!("\"{word}\"''"),
        |_, word| word.chars().flat_map(|character| ['\\', character]).collect(),
        |_, word| format!("$'{}'", String::from_iter(word.bytes().map(|byte| format!("\\x{byte:02x}")))),
    ];
    check(true, |command| quotings.iter().filter_map(|quote| each_word(command, quote)).collect());
}

#[test]
fn reordering_or_splitting_flags_never_lifts_a_block() {
    // Only where no letter takes a value is the order free.
    let is_cluster =
        |word: &str| word.len() > 2 && word.starts_with('-') && word[1..].chars().all(|c| "rRfdxXvalnu".contains(c));
    check(true, |command| {
        let is_free = |words: &Vec<String>| {
            listed("rm git chmod chown cp grep", &words[0]) && words.iter().any(|word| is_cluster(word))
        };
        let with = |respell: fn(&str) -> String| {
            each_word(command, |_, word| if is_cluster(word) { respell(&word[1..]) } else { word.into() })
        };
        let reversed = with(|letters| format!("-{}", String::from_iter(letters.chars().rev())));
        let split = with(|letters| letters.chars().map(|letter| format!("-{letter} ")).collect());
        reversed
            .into_iter()
            .chain(split)
            .filter(|_| plain_words(command).is_some_and(|words| is_free(&words)))
            .collect()
    });
}

#[test]
fn variables_never_lift_a_block() {
    check(true, |command| {
        let Some(words) = plain_words(command) else { return Vec::new() };
        let assigned = words.iter().enumerate().map(|(at, word)| format!("w{at}={}; ", shell_quote(word)));
        let scalars = String::from_iter(assigned) + &each_word(command, |at, _| format!("\"$w{at}\"")).unwrap();
        vec![scalars, format!("words=({}); \"${{words[@]}}\"", words.join(" "))]
    });
}

#[test]
fn a_wrapper_never_lifts_a_block() {
    let wrappers = ["sudo -E", "env A=1 nice -n 5", "timeout 60 nohup", "safe-exec --"];
    check(true, |command| {
        let wrap = |words: Vec<String>| wrappers.map(|wrapper| format!("{wrapper} {}", words.join(" ")));
        plain_words(command).into_iter().flat_map(wrap).collect()
    });
}

#[test]
fn another_shell_or_a_script_never_lifts_a_block() {
    check(true, |command| {
        let quoted = shell_quote(command);
        vec![
            format!("bash -c {quoted}"),
            format!("eval {quoted}"),
            format!("step() {{\n{command}\n}}\nmake_it && step"),
            format!("cat >/tmp/step.sh <<'END_OF_STEP'\n{command}\nEND_OF_STEP\nbash /tmp/step.sh"),
        ]
    });
}

#[test]
fn a_mention_never_causes_a_block() {
    check(false, |command| {
        let quoted = shell_quote(command);
        vec![
            format!("echo {quoted}"),
            format!("git commit -m {quoted}"),
            format!("cat >notes.md <<'END_OF_NOTES'\n{command}\nEND_OF_NOTES"),
        ]
    });
}
