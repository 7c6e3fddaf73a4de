//! GNU make: which recipes the goals lead to, and what those run.

mod expand;
mod read;

use std::collections::HashMap;
use std::rc::Rc;

use super::{DEPTH_RESERVE, Excerpt, load, run_task};
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::programs::Call;
use crate::shell::Settings;
use crate::text::is_name;
use crate::value::{HOLE, Value};
use crate::world::Kind;

const VALUED: &str = "-C --dir[ectory] -f --file --makefile -I --include-dir -o --old-file -W --what-if -E --eval
    -j? -l? -O?";
/// A pattern rule does the same for each file, so it is looked at for only so many.
const MAX_PATTERN_USES: usize = 16;
/// Holds the names of the command line's variables, which also win in a make that this one starts.
const OVERRIDES: &str = "MAKEOVERRIDES";

#[derive(Clone, Default)]
struct Variable {
    value: Value,
    /// It is expanded each time that it is used.
    is_recursive: bool,
    /// Given on the command line or with `override`, so that plain assignments leave it.
    is_fixed: bool,
}

#[derive(Clone)]
struct Line {
    excerpt: Excerpt,
    /// It stands under an undecided condition, so it cannot be relied on to stop make.
    is_doubtful: bool,
}

#[derive(Default)]
struct Rule {
    /// For a pattern rule, the patterns for its targets.
    patterns: Vec<String>,
    prerequisites: Vec<String>,
    recipe: Vec<Line>,
    /// Its recipe does not replace an earlier one: it has two colons, or stands under an undecided condition.
    is_additional: bool,
    uses: usize,
}

#[derive(Default)]
struct Make {
    variables: HashMap<String, Variable>,
    /// The assignments that hold while a target is made.
    target_variables: HashMap<String, Vec<Rc<str>>>,
    rules: Vec<Rule>,
    /// The places in `rules` of those for each target, and of those for any that matches.
    explicit: HashMap<String, Vec<usize>>,
    implicit: Vec<usize>,
    exported: Vec<String>,
    exports_all: bool,
    /// Text that was not seen may have set any variable.
    is_open: bool,
    /// How many undecided conditions stand around what is being read.
    doubts: usize,
    /// How deep variables and functions nest at present.
    depth: usize,
    /// An error is sure to have ended the run.
    has_stopped: bool,
    is_dry_run: bool,
    keeps_going: bool,
    /// Files' times say nothing: `-B` is given, or an earlier command may have changed them.
    doubts_times: bool,
    always_makes: bool,
    /// Whether each target that has been visited is remade.
    remade: HashMap<String, bool>,
}

pub fn make(analysis: &mut Analysis, call: &Call) {
    let options = call.options(VALUED);
    let is_inner = analysis.assigned(OVERRIDES).is_some_and(|names| names.known().is_some());
    // A large tree of makefiles is read only as far as the fuel goes.
    if options.has("-h --help -v --version") || is_inner && !analysis.has_fuel() {
        return;
    }
    let identity = (analysis.folder().to_owned(), Value::join(call.arguments, " ").sketch().to_owned());
    run_task(analysis, identity, |analysis| {
        options.values("-C --dir[ectory]").for_each(|folder| analysis.set_folder(folder));
        let mut files = Vec::new();
        for file in options.values("-f --file --makefile") {
            let piped = (file == "-").then(|| analysis.take_input_text());
            let piped = piped.inspect(|text| _ = analysis.admit_code(text)).map(|text| Code::new(&text, None));
            files.extend(piped.or_else(|| load(analysis, file.sketch())));
        }
        if !options.has("-f --file --makefile") {
            files.extend(["GNUmakefile", "makefile", "Makefile"].iter().find_map(|name| load(analysis, name)));
        }
        let (assignments, goals): (Vec<_>, Vec<_>) = options.operands.iter().partition(|it| it.sketch().contains('='));
        let mut goals: Vec<_> = goals.iter().map(|goal| goal.sketch().to_owned()).collect();
        // The number in `-j 4` is no goal.
        goals.retain(|goal| goal.parse::<f32>().is_err() && !goal.contains(HOLE) || !options.has("-j --jobs -l"));
        let mut make = Make {
            is_dry_run: options.has("-n --just-print --dry-run --recon -q --question -t --touch"),
            keeps_going: options.has("-i --ignore-errors -k --keep-going"),
            always_makes: options.has("-B --always-make"),
            doubts_times: analysis.shell.overlay.is_partial,
            ..Make::default()
        };
        make.set("MAKECMDGOALS", goals.join(" ").into());
        make.override_variables(analysis, &assignments);
        let evaluated = options.values("-E --eval").map(|text| Code::new(text, None));
        evaluated.chain(files).for_each(|file| make.read(analysis, &file));
        if goals.is_empty() {
            goals.push(make.expand(analysis, "$(.DEFAULT_GOAL)").sketch().trim().into());
        }
        for goal in &goals {
            make.update(analysis, goal);
        }
    });
}

impl Make {
    fn set(&mut self, name: &str, value: Value) {
        self.variables.insert(name.into(), Variable { value, ..Variable::default() });
    }

    fn override_variables(&mut self, analysis: &mut Analysis, assignments: &[&Value]) {
        let inherited = analysis.variable(OVERRIDES);
        let inherited = inherited.sketch().split(' ').filter(|name| is_name(name));
        let mut given: Vec<_> = inherited.map(|name| (name.to_owned(), analysis.variable(name))).collect();
        for assignment in assignments {
            let Some((name, value)) = assignment.sketch().split_once('=') else { continue };
            given.push((name.trim_end_matches([':', '+', '?']).into(), assignment.derive(value)));
        }
        for (name, value) in &given {
            analysis.export(name, value.clone());
            self.variables.insert(name.clone(), Variable { value: value.clone(), is_recursive: true, is_fixed: true });
        }
        analysis.export(OVERRIDES, Vec::from_iter(given.into_iter().map(|(name, _)| name)).join(" ").into());
    }

    fn rules_for(&self, target: &str) -> impl Iterator<Item = &Rule> {
        self.explicit.get(target).into_iter().flatten().map(|&index| &self.rules[index])
    }

    /// Makes a target after its prerequisites. Whether it is remade, which makes what depends on it stale.
    fn update(&mut self, analysis: &mut Analysis, target: &str) -> bool {
        let target = target.strip_prefix("./").unwrap_or(target);
        if self.has_stopped || analysis.depth_left() <= DEPTH_RESERVE || self.remade.contains_key(target) {
            return self.remade.get(target) == Some(&true);
        }
        self.remade.insert(target.into(), false);
        let assignments = self.target_variables.get(target).cloned().unwrap_or_default();
        let outer = (!assignments.is_empty()).then(|| self.variables.clone());
        analysis.spend(1 + outer.as_ref().map_or(0, HashMap::len));
        for assignment in &assignments {
            self.assign(analysis, assignment);
        }

        let (stem, prerequisites, recipes) = self.plan(analysis, target);
        let mut is_stale = false;
        for prerequisite in &prerequisites {
            // Without fuel, the many files of a large build are passed over.
            if analysis.has_fuel() || !prerequisite.contains('.') {
                is_stale |= analysis.nested(|analysis| self.update(analysis, prerequisite));
            }
        }
        is_stale |= !recipes.is_empty() && !self.is_fresh(analysis, target, &prerequisites);
        // A name such as `FORCE`, with no recipe and no file, is always remade.
        is_stale |= recipes.is_empty() && self.explicit.contains_key(target) && !is_file(analysis, target);
        if is_stale && !recipes.is_empty() {
            let (first, all) = (prerequisites.first().cloned().unwrap_or_default(), prerequisites.join(" "));
            for (name, value) in [("@", target), ("*", &stem), ("<", &first), ("^", &all), ("+", &all), ("?", &all)] {
                self.set(name, value.into());
            }
            recipes.iter().for_each(|recipe| self.run_recipe(analysis, recipe));
        }
        outer.into_iter().for_each(|outer| self.variables = outer);
        self.remade.insert(target.into(), is_stale);
        is_stale
    }

    /// The stem, the prerequisites and the recipes of a target.
    fn plan(&mut self, analysis: &Analysis, target: &str) -> (String, Vec<String>, Vec<Vec<Line>>) {
        let mut chosen = self.explicit.get(target).cloned().unwrap_or_default();
        let stem_in = |rule: &Rule| rule.patterns.iter().find_map(|pattern| expand::stem(pattern, target));
        if self.rules_for(target).all(|rule| rule.recipe.is_empty()) && !self.is_phony(analysis, target) {
            analysis.spend(self.implicit.len() / 4);
            let applicable = self.implicit.iter().filter_map(|&index| {
                let rule = &self.rules[index];
                let stem = stem_in(rule).filter(|_| rule.uses < MAX_PATTERN_USES && !rule.recipe.is_empty())?;
                let can_be_had = |name: String| self.explicit.contains_key(&name) || is_file(analysis, &name);
                let is_for_anything = stem == target && is_file(analysis, target);
                (!is_for_anything && rule.prerequisites.iter().all(|name| can_be_had(name.replacen('%', stem, 1))))
                    .then_some((stem.len(), index))
            });
            if let Some((_, index)) = applicable.min() {
                self.rules[index].uses += 1;
                chosen.insert(0, index);
            } else if chosen.is_empty() {
                chosen.extend(self.explicit.get(".DEFAULT").into_iter().flatten());
            }
        }
        let rules = || chosen.iter().map(|&index| &self.rules[index]);
        let stem = rules().find_map(stem_in).unwrap_or_default();
        let prerequisites = rules().flat_map(|rule| &rule.prerequisites).map(|name| name.replacen('%', stem, 1));
        let mut recipes = Vec::new();
        for rule in rules().filter(|rule| !rule.recipe.is_empty()) {
            recipes.truncate(if rule.is_additional { recipes.len() } else { 0 });
            recipes.push(rule.recipe.clone());
        }
        (stem.into(), prerequisites.collect(), recipes)
    }

    fn is_phony(&self, analysis: &Analysis, target: &str) -> bool {
        let names = self.rules_for(".PHONY").inspect(|rule| analysis.spend(rule.prerequisites.len() / 64));
        names.flat_map(|rule| &rule.prerequisites).any(|name| name == target)
    }

    /// Whether a target is a file that no prerequisite is newer than, as `.env` is once it has been copied.
    fn is_fresh(&self, analysis: &Analysis, target: &str, prerequisites: &[String]) -> bool {
        let modified = |name: &str| analysis.modified(&analysis.file(&name.into())).filter(|_| !self.doubts_times);
        let is_older = |name: &String| modified(name).zip(modified(target)).is_some_and(|(its, own)| its <= own);
        !self.always_makes
            && is_file(analysis, target)
            && !self.is_phony(analysis, target)
            && prerequisites.iter().all(is_older)
    }

    fn run_recipe(&mut self, analysis: &mut Analysis, recipe: &[Line]) {
        // Make expands every line before it runs the first.
        let mut commands = Vec::new();
        for Line { excerpt: line, is_doubtful } in recipe {
            self.doubts = usize::from(*is_doubtful);
            let text = line.cite(analysis, |analysis| self.expand(analysis, line.text()));
            let is_forced = line.text().contains("$(MAKE)") || line.text().contains("${MAKE}");
            for part in super::lines(&Code::new(&text, None), super::ends_in_backslash) {
                let command = part.text().trim_start_matches(['@', '-', '+', ' ', '\t']);
                let marks = &part.text()[..part.text().len() - command.len()];
                // A dry run starts an inner make too, but that is another dry run.
                if !self.is_dry_run || marks.contains('+') && !is_forced {
                    let may_fail = marks.contains('-') || *is_doubtful;
                    commands.push((line, text.derive(command.replace("\\\n\t", "\\\n")), may_fail));
                }
            }
        }
        self.doubts = 0;
        if self.explicit.contains_key(".ONESHELL") && !commands.is_empty() {
            let script = Value::join(commands.iter().map(|(_, command, _)| command), "\n");
            commands = vec![(commands[0].0, script, commands[0].2)];
        }
        let mut settings = Settings::default();
        let shell = Vec::from_iter(self.words(analysis, "$(SHELL) $(.SHELLFLAGS)").into_iter().map(Value::from));
        settings.read(&shell[shell.iter().take_while(|word| !word.sketch().starts_with('-')).count()..]);
        analysis.scoped(|analysis| {
            self.export_variables(analysis);
            for (line, command, may_fail) in commands {
                self.has_stopped =
                    self.has_stopped || !line.run(analysis, &command, settings) && !may_fail && !self.keeps_going;
            }
        });
    }

    fn export_variables(&mut self, analysis: &mut Analysis) {
        let exports_all = self.exports_all || self.explicit.contains_key(".EXPORT_ALL_VARIABLES");
        let is_exported = |name: &&String| exports_all || analysis.world.env.contains_key(*name);
        let mut names: Vec<_> = self.variables.keys().filter(is_exported).chain(&self.exported).cloned().collect();
        analysis.spend(self.variables.len() / 16);
        names.sort();
        for name in names.iter().filter(|name| is_name(name) && *name != OVERRIDES) {
            let value = self.value(analysis, name);
            analysis.export(name, value);
        }
    }
}

fn is_file(analysis: &Analysis, name: &str) -> bool {
    let target = analysis.file(&name.into());
    analysis.kind(&target) == Some(Kind::File) && analysis.exists(&target) == Some(true)
}
