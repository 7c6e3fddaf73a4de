//! The user's own rules: loading rulebooks, and matching a command's words against them.

use super::document::{Step, keys, then};
use super::files::{Loaded, Loader, Location, RULE_LIST};
use super::format::{BookRule, BookTest, Intent, RuleChange, RuleList, Rulebook, Switch};
use crate::path;
use crate::text::listed;
use crate::value::{HOLE, Value};

/// Options that take no value in any common tool. After any other, a word may be its value.
const PLAIN_OPTIONS: &str = "--verbose --debug --quiet --help --bare --paginate --offline --silent --yes";
/// Options before the subcommand that always take a value, so that a value is never taken for the subcommand.
const VALUED_OPTIONS: &str = "-C --git-dir --work-tree --namespace --context --kube-context --kubeconfig --cluster
    --profile --region --project --subscription --config --host --prefix --cwd --filter --repo";

#[derive(Debug, Default)]
pub struct CustomRules {
    pub books: Vec<Book>,
    /// Programs that run the rest of their arguments as a command.
    pub wrappers: Vec<String>,
}

#[derive(Debug)]
pub struct Book {
    pub name: String,
    pub path: String,
    pub rules: Vec<BookRule>,
    /// The names of the rules that `rule.json` switches off.
    pub off: Vec<String>,
    pub tests: Vec<BookTest>,
}

impl CustomRules {
    /// Adds a location's rulebooks. Its `rule.json` can change only those, so a project cannot undo the user's.
    pub fn load(&mut self, loader: &mut Loader, location: &Location) {
        let Some(Loaded { document, content: mut list, earlier }) = loader.find::<RuleList>(location, RULE_LIST) else {
            return;
        };
        if let Some(earlier) = earlier {
            list.rules.extend(earlier.rules);
            list.transparent_wrappers.extend(earlier.transparent_wrappers);
        }
        self.wrappers.extend(list.transparent_wrappers);
        let first = self.books.len();
        for source in &list.rules {
            // A book that came from `owner/repo#ref/name` was copied in under its name.
            let (name, way) = (path::name(source), then(&keys("rules"), Step::Item(source.clone())));
            let file = format!("{}/{name}/rulebook.json", path::parent(&document.path));
            if self.books[first..].iter().any(|book| book.name == name) {
                continue;
            } else if self.books.iter().any(|book| book.name == name) {
                loader.problems.push(document.warning(way, "a rulebook of this name is in use already"));
            } else if !is_name(name) {
                loader.problems.push(document.error(way, "a name has up to 64 letters, digits, `-` and `_`"));
            } else if let Some(loaded) = loader.load(file.clone()) {
                self.books.push(Book::new(name, loaded, loader));
            } else {
                loader.problems.push(document.error(way, format!("{file} is missing; Catchnet downloads nothing")));
            }
        }
        for (id, change) in list.overrides {
            let (book, name) = id.trim_start_matches("custom.").split_once('/').unwrap_or_default();
            let book = self.books[first..].iter_mut().find(|known| known.name == book);
            let found =
                book.and_then(|book| Some((book.rules.iter_mut().find(|rule| rule.name == name)?, &mut book.off)));
            match (found, change) {
                (Some((_, off)), RuleChange::Switch(switch)) => {
                    off.extend((switch == Switch::Off).then(|| name.into()))
                }
                (Some((rule, _)), RuleChange::Reword { reason, intent }) => {
                    (rule.reason, rule.intent) = (reason, intent.unwrap_or(rule.intent));
                }
                (None, _) => {
                    let way = then(&keys("overrides"), Step::Key(id));
                    loader.problems.push(document.warning(way, "no rulebook that this file lists has such a rule"));
                }
            }
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = (&Book, &BookRule)> {
        self.books.iter().flat_map(|book| book.rules.iter().map(move |rule| (book, rule)))
    }

    /// The rules that a command matches, whether or not they are switched off.
    pub fn matching<'a>(&'a self, argv: &'a [Value]) -> impl Iterator<Item = (&'a Book, &'a BookRule)> {
        // A wrapper's own options are unknown, so its command may start at any word.
        let is_wrapped = argv.first().is_some_and(|first| self.wrappers.iter().any(|name| is_program(first, name)));
        let commands = (0..argv.len()).take(if is_wrapped { 64 } else { 1 }).map(|start| &argv[start..]);
        commands.flat_map(move |command| {
            let program = program_name(&command[0]);
            self.rules()
                .filter(move |(_, rule)| program.eq_ignore_ascii_case(&rule.command) && rule.matches(&command[1..]))
        })
    }
}

impl Book {
    fn new(name: &str, Loaded { document, content, earlier }: Loaded<Rulebook>, loader: &mut Loader) -> Self {
        let mut rules = content.rules;
        if rules.is_empty() && !document.text.is_empty() {
            loader.problems.push(document.warning(Vec::new(), "the rulebook has no rules"));
        }
        rules.retain(|rule| {
            let way = || then(&keys("rules"), Step::Item(rule.name.clone()));
            rule.fault().inspect(|fault| loader.problems.push(document.error(way(), *fault))).is_none()
        });
        for old in earlier.into_iter().flat_map(|earlier| earlier.rules) {
            if old.fault().is_none() && rules.iter().all(|rule| rule.name != old.name) {
                rules.push(old);
            }
        }
        Self { name: name.into(), path: document.path.clone(), rules, off: Vec::new(), tests: content.tests }
    }

    pub fn id(&self, rule: &BookRule) -> String {
        format!("custom.{}/{}", self.name, rule.name)
    }
}

impl BookRule {
    fn fault(&self) -> Option<&'static str> {
        match &self.matcher {
            _ if !is_name(&self.name) => Some("a rule needs a `name` of up to 64 letters, digits, `-` and `_`"),
            _ if self.command.is_empty() || self.command.contains([' ', '/']) => {
                Some("a rule needs a `command`: one program's name, with no folder or arguments")
            }
            Some(matcher) if matcher.command_path.is_none() => Some("`match` needs a `command_path`"),
            None if self.block_args.is_empty() => Some("a rule needs `match` or `block_args`"),
            _ => None,
        }
    }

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

impl Intent {
    /// What the agent should do next.
    pub fn advice(self) -> &'static str {
        match self {
            Self::UseAlternative => "Use the safer way that the rule names.",
            Self::ScopeDown => "Narrow the command to what you need.",
            Self::ManualOnly => "Ask the user to run it.",
            Self::HardStop => "Stop and tell the user. Do not look for another way to do it.",
            Self::StopAndExplain => "Stop and explain to the user what you meant to do.",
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

fn is_program(word: &Value, name: &str) -> bool {
    program_name(word).eq_ignore_ascii_case(name)
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
