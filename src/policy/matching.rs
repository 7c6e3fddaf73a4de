//! Matching a command's words against the user's own rules.

use super::custom::{Book, CustomRules};
use super::format::{BookRule, BookTest, Expectation};
use crate::text::listed;
use crate::value::{HOLE, Value};

/// Options that take no value in any common tool. After any other, a word may be its value.
const PLAIN_OPTIONS: &str = "--verbose --debug --quiet --help --bare --paginate --offline --silent --yes";
/// Options before the subcommand that always take a value, so that a value is never taken for the subcommand.
const VALUED_OPTIONS: &str = "-C --git-dir --work-tree --namespace --context --kube-context --kubeconfig --cluster
    --profile --region --project --subscription --config --host --prefix --cwd --filter --repo";

impl CustomRules {
    /// The rules that a command matches, whether or not they are switched off.
    pub fn matching<'a>(&'a self, argv: &'a [Value]) -> impl Iterator<Item = (&'a Book, &'a BookRule)> {
        // A wrapper's own options are unknown, so its command may start at any word.
        let is_wrapped = argv
            .first()
            .map(program_name)
            .is_some_and(|first| self.wrappers.iter().any(|name| first.eq_ignore_ascii_case(name)));
        let commands = (0..argv.len()).take(if is_wrapped { 64 } else { 1 }).map(|start| &argv[start..]);
        commands.flat_map(move |command| {
            let program = program_name(&command[0]);
            self.rules()
                .filter(move |(_, rule)| program.eq_ignore_ascii_case(&rule.command) && rule.matches(&command[1..]))
        })
    }

    /// Why a book's test fails, given the commands that its line would run. Only that book's rules count.
    pub fn test_fault<'a>(
        &'a self,
        book: &Book,
        test: &BookTest,
        commands: impl Iterator<Item = &'a [Value]>,
    ) -> Option<String> {
        let matches = commands.flat_map(|argv| self.matching(argv)).filter(|(own, _)| own.name == book.name);
        let matched = Vec::from_iter(matches.map(|(_, rule)| rule.name.as_str()));
        let fault = match (test.expect, test.rule.as_deref(), matched.first()) {
            (Expectation::Allowed, _, rule) => format!("should be allowed, but `{}` blocks it", rule?),
            (Expectation::Blocked, _, None) => "should be blocked, but no rule matches".into(),
            (Expectation::Blocked, wanted, Some(rule)) => {
                format!("should be blocked by `{}`, not `{rule}`", wanted.filter(|wanted| !matched.contains(wanted))?)
            }
        };
        Some(format!("`{}` {fault}", test.command))
    }
}

impl BookRule {
    fn matches(&self, arguments: &[Value]) -> bool {
        let has = |wanted: &String| arguments.iter().any(|word| word.sketch() == wanted);
        match &self.matcher {
            Some(matcher) => {
                starts_with_path(arguments, matcher.command_path.as_deref().unwrap_or_default())
                    && (matcher.any_args.is_empty() || matcher.any_args.iter().any(has))
                    && !matcher.exclude_args.iter().any(has)
            }
            None => {
                let bundled = |wanted: &String| arguments.iter().any(|word| is_in_bundle(wanted, word.sketch()));
                starts_with_path(arguments, self.subcommand.as_slice())
                    && self.block_args.iter().any(|wanted| has(wanted) || bundled(wanted))
            }
        }
    }
}

/// Whether the subcommands are `wanted`, whatever options stand before and between them.
fn starts_with_path(arguments: &[Value], mut wanted: &[String]) -> bool {
    let mut option = "";
    for word in arguments.iter().map(Value::sketch) {
        let Some((next, rest)) = wanted.split_first() else { break };
        let may_be_value = option.starts_with('-')
            && !(option.contains('=')
                || option == "--"
                || option.starts_with("--no-")
                || listed(PLAIN_OPTIONS, option));
        if word == next && !listed(VALUED_OPTIONS, option) {
            wanted = rest;
        } else if !may_be_value && !word.starts_with(['-', '+', HOLE]) {
            return false;
        }
        option = word;
    }
    wanted.is_empty()
}

/// Whether `wanted` is a short option such as `-f`, and `word` holds it, as `-fd` does.
fn is_in_bundle(wanted: &str, word: &str) -> bool {
    let letters = word.strip_prefix('-').filter(|letters| letters.bytes().all(|byte| byte.is_ascii_alphabetic()));
    matches!((wanted.as_bytes(), letters), ([b'-', letter], Some(letters)) if letters.as_bytes().contains(letter))
}

/// A program's name without its folder, Windows extension or package version.
fn program_name(word: &Value) -> &str {
    let name = word.sketch().rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    let stem = name.rsplit_once('.').filter(|(_, extension)| listed("exe EXE cmd CMD bat BAT", extension));
    stem.map_or(name, |(stem, _)| stem)
}
