//! `find` and `fd`: a description of files, and what is done to each.

use super::listings::{formatted, listing, member, names_matching};
use super::options::Options;
use super::xargs::{run_with, substituted};
use super::{Call, Table, or_here};
use crate::analysis::Analysis;
use crate::effect::{Means, WriteMode};
use crate::pattern;
use crate::selection::{Filter, Selection};
use crate::text::listed;
use crate::value::{Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table = &[("find gfind bfs", find), ("fd fdfind", fd)];

const AGE_TESTS: &str = "-mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer -newermt";
/// Tests that take one argument and are not modelled.
const VALUED_TESTS: &str =
    "-size -perm -user -group -uid -gid -links -inum -samefile -regex -iregex -lname -ilname -fstype -used -xtype";
const OPTIONS: &str = "-depth -d -xdev -mount -follow -noleaf -daystart -true -nowarn -ignore_readdir_race -quit -ls";
const MAX_TERMS: usize = 400;
const FD_VALUED: &str = "-e --extension -t --type -E --exclude -d --max-depth --min-depth -S --size --changed-within
    --changed-before -o --owner -j --threads -c --color";

enum Action<'v> {
    Print,
    Format(&'v Value),
    Delete,
    Prune,
    Run(&'v [Value]),
    Write(&'v Value),
}

/// The expression, read for one starting folder.
struct Expression<'v> {
    rest: &'v [Value],
    shown: &'v str,
    root: String,
    depths: (usize, usize),
    /// Each action, with what a file must pass to reach it.
    actions: Vec<(Filter, Action<'v>)>,
}

impl<'v> Expression<'v> {
    fn next(&mut self) -> Option<&'v Value> {
        self.rest.split_off_first()
    }

    fn eat(&mut self, words: &str) -> bool {
        self.rest.first().is_some_and(|word| listed(words, word.sketch())) && self.next().is_some()
    }

    fn choices(&mut self, reached: &Filter) -> Filter {
        let mut choices = vec![self.sequence(reached)];
        while self.eat("-o -or ,") {
            // With no action to reach, the earlier choices need not be carried along.
            let acts = self
                .rest
                .iter()
                .take_while(|word| *word != ")")
                .any(|word| listed("-delete -exec -execdir -print -print0", word.sketch()));
            let earlier = if acts { Filter::Or(choices.clone()).negated() } else { Filter::All };
            choices.push(self.sequence(&Filter::And(vec![reached.clone(), earlier])));
        }
        Filter::Or(choices)
    }

    fn sequence(&mut self, reached: &Filter) -> Filter {
        let mut terms = Vec::new();
        while self.rest.first().is_some_and(|word| !listed("-o -or , )", word.sketch())) {
            let term = self.term(&Filter::And([std::slice::from_ref(reached), &terms].concat()));
            terms.extend((term != Filter::All).then_some(term));
        }
        Filter::And(terms)
    }

    fn term(&mut self, reached: &Filter) -> Filter {
        let word = self.next().map_or("", Value::sketch);
        let action = match word {
            "!" | "-not" => return self.term(reached).negated(),
            "(" => {
                let inner = self.choices(reached);
                self.eat(")");
                return inner;
            }
            "-delete" => Action::Delete,
            "-prune" => Action::Prune,
            "-print" | "-print0" => Action::Print,
            "-printf" => self.next().map_or(Action::Print, Action::Format),
            "-fprint" | "-fprint0" | "-fls" | "-fprintf" => self.next().map_or(Action::Print, Action::Write),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let length = self.rest.iter().position(|word| listed("; +", word.sketch())).unwrap_or(self.rest.len());
                let (command, rest) = self.rest.split_at(length);
                self.rest = rest.get(1..).unwrap_or_default();
                self.actions.push((reached.clone(), Action::Run(command)));
                return Filter::Unknown;
            }
            _ => return self.test(word),
        };
        self.actions.push((reached.clone(), action));
        Filter::All
    }

    fn test(&mut self, word: &str) -> Filter {
        let takes_value = listed("-name -iname -path -ipath -wholename -type -maxdepth -mindepth -regextype", word)
            || listed(AGE_TESTS, word)
            || listed(VALUED_TESTS, word);
        let Some(value) = (if takes_value { self.next().and_then(Value::known) } else { Some("") }) else {
            return Filter::Unknown;
        };
        match word {
            "-mindepth" => self.depths.0 = value.parse().unwrap_or(0),
            "-maxdepth" => self.depths.1 = value.parse().unwrap_or(usize::MAX),
            _ => {}
        }
        match (word, value) {
            ("-name", _) => Filter::Name(value.into()),
            ("-iname", _) => Filter::FoldedName(value.to_lowercase()),
            ("-path" | "-ipath" | "-wholename", _) => {
                let below = value.strip_prefix(self.shown.trim_end_matches('/')).unwrap_or(value);
                Filter::Path(pattern::escape(self.root.trim_end_matches('/')) + below)
            }
            ("-type", letters) => kinds(letters.split(',')),
            ("-empty", _) => Filter::Empty,
            _ if listed(AGE_TESTS, word) => Filter::Age,
            _ if listed(OPTIONS, word) || listed("-a -and -regextype -mindepth -maxdepth", word) => Filter::All,
            _ => Filter::Unknown,
        }
    }
}

/// The test for any of these types, as `find` and `fd` name them.
fn kinds<'t>(types: impl Iterator<Item = &'t str>) -> Filter {
    let kind = |name| match name {
        "f" | "file" => Filter::Kind(Kind::File),
        "d" | "dir" | "directory" => Filter::Kind(Kind::Folder),
        "l" | "symlink" => Filter::Kind(Kind::Link),
        _ => Filter::Unknown,
    };
    match Vec::from_iter(types.map(kind)).as_slice() {
        [only] => only.clone(),
        all => Filter::Or(all.to_vec()),
    }
}

fn find(analysis: &mut Analysis, call: &Call) {
    let skipped =
        call.arguments.iter().take_while(|word| listed("-H -L -P -E -X -x -s -O1 -O2 -O3 --", word.sketch())).count();
    let arguments = &call.arguments[skipped..];
    let (roots, terms) =
        arguments.split_at(arguments.iter().take_while(|word| !word.sketch().starts_with(['-', '(', '!'])).count());
    if terms.len() > MAX_TERMS {
        return analysis.give_up();
    }
    for shown in or_here(roots).iter().filter(|root| !root.sketch().is_empty()) {
        analysis.spend(terms.len() * terms.len());
        let start = analysis.file(shown);
        let (root, depths) = (start.path.clone(), (0, usize::MAX));
        let mut expression = Expression { rest: terms, shown: shown.sketch(), root, depths, actions: Vec::new() };
        let whole = expression.choices(&Filter::All);
        let Expression { root, depths, actions, .. } = expression;
        let (pruning, mut actions): (Vec<_>, Vec<_>) =
            actions.into_iter().partition(|(_, action)| matches!(action, Action::Prune));
        let prune = Filter::Or(pruning.into_iter().map(|(filter, _)| filter).collect());
        if actions.is_empty() {
            actions.push((whole, Action::Print));
        }
        let is_alone = depths.1 == 0 || analysis.kind(&start) == Some(Kind::File);
        for (filter, action) in actions {
            if is_alone && filter.accepts(&root, analysis.kind(&start).unwrap_or(Kind::Folder)) == Some(false) {
                continue;
            }
            let selection = Selection {
                filter,
                prune: prune.clone(),
                depths: depths.0..=depths.1,
                ..Selection::tree(root.clone())
            };
            let each = if is_alone { shown.clone() } else { member(shown, selection) };
            match action {
                Action::Delete => analysis.delete(&each, false, Means::Find),
                Action::Run(command) => run_with(analysis, Means::FindExec, &substituted(command, "{}", &each)),
                Action::Write(file) => analysis.write(file, WriteMode::Replace, Stream::unknown()),
                Action::Format(format) => {
                    let line = formatted(format, &each, "p", "P f");
                    analysis.print(Stream { inexact: true, ..line.into() })
                }
                Action::Print | Action::Prune => analysis.print(listing(each)),
            }
        }
    }
}

fn fd(analysis: &mut Analysis, call: &Call) {
    let start = call.arguments.iter().position(|word| listed("-x -X --exec --exec-batch", word.sketch()));
    let (own, command) = call.arguments.split_at(start.unwrap_or(call.arguments.len()));
    let options = Options::read(own, FD_VALUED);
    let hidden = (!options.has("-H --hidden -u --unrestricted")).then(|| Filter::Name(".*".into()));
    let excluded = options.values("-E --exclude").map(|glob| Filter::Name(glob.sketch().into()));
    let prune = Filter::Or(excluded.chain(hidden).collect());
    let filter = Filter::And(vec![fd_tests(&options), prune.clone().negated()]);
    let depth = options.value("-d --max-depth").and_then(|depth| depth.sketch().parse().ok()).unwrap_or(usize::MAX);
    for shown in &or_here(options.after(1)) {
        let all = Selection::tree(analysis.file(shown).path);
        let each = member(shown, Selection { filter: filter.clone(), prune: prune.clone(), depths: 1..=depth, ..all });
        match command.get(1..) {
            None => analysis.print(listing(each)),
            Some(command) => {
                let appended = (!command.iter().any(|word| word.sketch().contains('{'))).then(|| "{}".into());
                let command: Vec<_> = command.iter().filter(|word| *word != ";").cloned().chain(appended).collect();
                run_with(analysis, Means::FindExec, &substituted(&command, "{}", &each));
            }
        }
    }
}

fn fd_tests(options: &Options) -> Filter {
    let mut tests = vec![match options.word(0) {
        "" | "." | ".*" => Filter::All,
        glob if options.has("-g --glob") => Filter::Name(glob.into()),
        regex => names_matching(regex),
    }];
    let extensions = options.values("-e --extension").map(|ending| Filter::Name(format!("*.{}", ending.sketch())));
    tests.extend(options.has("-e --extension").then(|| Filter::Or(extensions.collect())));
    let (empty, types): (Vec<_>, Vec<_>) =
        options.values("-t --type").map(Value::sketch).partition(|name| listed("e empty", name));
    tests.extend((!empty.is_empty()).then_some(Filter::Empty));
    tests.extend((!types.is_empty()).then(|| kinds(types.into_iter())));
    tests.extend(options.has("-S --size --changed-within --changed-before -o --owner").then_some(Filter::Unknown));
    Filter::And(tests)
}
