//! Loading the user's own rules from their rulebooks.

use super::document::{Step, keys, then};
use super::files::{Loaded, Loader, Location, RULE_LIST};
use super::format::{BookRule, BookTest, Intent, RuleChange, RuleList, Rulebook, Switch};
use crate::path;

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
        if let Some(list) = loader.find(location, RULE_LIST) {
            self.add_list(loader, list);
        }
    }

    #[inline(never)]
    fn add_list(&mut self, loader: &mut Loader, Loaded { document, content: mut list, earlier }: Loaded<RuleList>) {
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

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
