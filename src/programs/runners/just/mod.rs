//! just: which recipes a command line leads to, and what those run.

mod expression;
mod read;

use std::collections::{HashMap, HashSet};

use self::expression::{Cursor, Expression, Scope};
use self::read::{Justfile, Recipe};
use super::{Excerpt, load_chosen, may_have_succeeded, run_task};
use crate::analysis::Analysis;
use crate::path;
use crate::programs::options::Options;
use crate::programs::{Call, program_name};
use crate::shell::Settings;
use crate::text::listed;
use crate::value::{Stream, Value};

const NAMES: &str = "justfile Justfile .justfile JUSTFILE";
const VALUED: &str = "-f --justfile -d --working-directory --shell --shell-arg --color --dotenv-filename -E
    --dotenv-path --set";
const RUNS_NOTHING: &str = "-n --dry-run -l --list -s --show --summary --dump --variables --fmt --init -e --edit
    --groups --choose --completions --evaluate -h --help -V --version";

/// One start of just.
struct Run<'j> {
    justfile: &'j Justfile,
    variables: Scope<'j>,
    skips_dependencies: bool,
    /// Each recipe runs once for the same arguments.
    done: HashSet<String>,
}

pub fn just(analysis: &mut Analysis, call: &Call) {
    // `--set NAME VALUE` is `NAME=VALUE`.
    let (mut arguments, mut overrides) = (call.arguments.to_vec(), HashMap::new());
    while let Some(at) = arguments.iter().position(|word| word == "--set").filter(|at| at + 2 < arguments.len()) {
        overrides.insert(arguments[at + 1].sketch().to_owned(), arguments[at + 2].clone());
        arguments.drain(at..at + 3);
    }
    let options = Options::leading(&arguments, VALUED);
    if options.has("-c --command") {
        return analysis.run(&options.operands);
    } else if options.has(RUNS_NOTHING) {
        return;
    }
    let assignments: Vec<_> = options.operands.iter().map_while(Value::assignment).collect();
    let mut words = options.after(assignments.len()).to_vec();
    overrides.extend(assignments.into_iter().map(|(name, value)| (name.into(), value)));
    // `just web/build` looks for the justfile in `web`.
    let mut start = analysis.folder().to_owned();
    if let Some((folder, name)) = words.first().cloned().as_ref().and_then(|first| first.sketch().rsplit_once('/')) {
        start = path::join(&start, folder);
        words.splice(..1, (!name.is_empty()).then(|| name.into()));
    }
    let Some((home, file)) = load_chosen(analysis, &start, options.value("-f --justfile"), NAMES) else { return };
    let folder = options.value("-d --working-directory").map_or(home.clone(), |it| path::join(&start, it.sketch()));
    let justfile = Justfile::read(analysis, &home, &file);
    run_justfile(analysis, &justfile, &folder, overrides, &words, options.has("--no-deps"));
}

fn run_justfile(
    analysis: &mut Analysis,
    justfile: &Justfile,
    folder: &str,
    overrides: HashMap<String, Value>,
    words: &[Value],
    skips_dependencies: bool,
) {
    run_task(analysis, (folder, Value::join(words, " ").sketch()), |analysis| {
        let variables = Scope::new(justfile, analysis.folder(), overrides);
        let mut run = Run { justfile, variables, skips_dependencies, done: HashSet::new() };
        analysis.set_folder(&folder.into());
        run.prepare(analysis);
        let default = justfile.recipes.iter().find(|recipe| recipe.attribute("default").is_some());
        if let Some(recipe) = default.or(justfile.recipes.first()).filter(|_| words.is_empty()) {
            run.recipe(analysis, recipe, &[]);
        }
        let mut words = words;
        while let Some((name, rest)) = words.split_first() {
            let (module, inner) = name.sketch().split_once("::").unwrap_or((name.sketch(), ""));
            if let Some(module) = justfile.module(analysis, module) {
                let words = [Vec::from_iter((!inner.is_empty()).then(|| inner.into())), rest.to_vec()].concat();
                return run_justfile(analysis, &module, &module.folder, HashMap::new(), &words, skips_dependencies);
            }
            let Some(recipe) = justfile.recipe(name.sketch()) else { return };
            let takes_all = recipe.parameters.last().is_some_and(|parameter| parameter.is_variadic);
            let (arguments, next) =
                rest.split_at(if takes_all { rest.len() } else { recipe.parameters.len().min(rest.len()) });
            words = if run.recipe(analysis, recipe, arguments) { next } else { &[] };
        }
    });
}

impl<'j> Run<'j> {
    /// Applies the settings, and works out every variable, as just does whichever recipe runs.
    fn prepare(&mut self, analysis: &mut Analysis) {
        let justfile = self.justfile;
        let mut setting =
            |analysis: &mut Analysis, name| Some(self.variables.evaluate(analysis, justfile.settings.get(name)?));
        let dotenv = setting(analysis, "dotenv-path").or_else(|| setting(analysis, "dotenv-filename"));
        dotenv.or(justfile.is_set("dotenv-load").then(|| ".env".into())).inspect(|file| analysis.load_dotenv(file));
        setting(analysis, "working-directory").inspect(|folder| analysis.set_folder(folder));
        for assignment in &justfile.assignments {
            let value = self.variables.get(analysis, &assignment.name);
            if assignment.is_exported || justfile.is_set("export") {
                analysis.export(&assignment.name, value);
            }
        }
    }

    /// Runs a recipe between its dependencies. False if it is sure to fail.
    fn recipe(&mut self, analysis: &mut Analysis, recipe: &'j Recipe, arguments: &[Value]) -> bool {
        let call = format!("{} {}", recipe.name, Value::join(arguments, "\n").sketch());
        if !self.done.insert(call) {
            return true;
        }
        let outer = std::mem::take(&mut self.variables.parameters);
        let succeeds = run_task(analysis, (&self.justfile.folder, &recipe.name), |analysis| {
            let (before, after) = recipe.dependencies.split_at(recipe.prior);
            self.bind(analysis, recipe, arguments)
                && self.dependencies(analysis, before)
                && analysis.scoped(|analysis| self.body(analysis, recipe, arguments))
                && self.dependencies(analysis, after)
        });
        self.variables.parameters = outer;
        succeeds.unwrap_or(true)
    }

    /// False if an argument is missing.
    fn bind(&mut self, analysis: &mut Analysis, recipe: &Recipe, arguments: &[Value]) -> bool {
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let value = match (arguments.get(index), &parameter.default) {
                (Some(_), _) if parameter.is_variadic => Value::join(&arguments[index..], " "),
                (Some(argument), _) => argument.clone(),
                (None, Some(default)) => self.variables.evaluate(analysis, default),
                (None, None) => return false,
            };
            if parameter.is_exported || self.justfile.is_set("export") {
                analysis.export(&parameter.name, value.clone());
            }
            self.variables.parameters.insert(parameter.name.clone(), value);
        }
        true
    }

    fn dependencies(&mut self, analysis: &mut Analysis, dependencies: &[(String, Vec<Expression>)]) -> bool {
        self.skips_dependencies
            || dependencies.iter().all(|(name, arguments)| {
                let arguments = Vec::from_iter(arguments.iter().map(|it| self.variables.evaluate(analysis, it)));
                self.justfile.recipe(name).is_none_or(|recipe| self.recipe(analysis, recipe, &arguments))
            })
    }

    fn body(&mut self, analysis: &mut Analysis, recipe: &Recipe, arguments: &[Value]) -> bool {
        let Some(first) = recipe.body.first() else { return true };
        recipe.attribute("no-cd").inspect(|_| analysis.set_folder(&self.variables.invoked_in.as_str().into()));
        if let Some([folder, ..]) = recipe.attribute("working-directory") {
            analysis.set_folder(&folder.as_str().into());
        }
        let is_positional =
            self.justfile.is_set("positional-arguments") || recipe.attribute("positional-arguments").is_some();
        let argv = [&[recipe.name.as_str().into()][..], if is_positional { arguments } else { &[] }].concat();
        let shebang = first.text().trim_start().strip_prefix("#!").map(|line| line.split_whitespace().collect());
        let script = recipe.attribute("script").map(|words| words.iter().map(String::as_str).collect::<Vec<_>>());
        if let Some(interpreter) = script.or(shebang) {
            return self.script(analysis, recipe, &interpreter, &argv);
        }
        let shell = Vec::from_iter(self.justfile.shell.iter().map(|word| Value::from(word.as_str())));
        recipe.body.iter().all(|line| {
            let text = line.text().trim_start();
            let command = text.trim_start_matches(['@', '-']);
            let command = line.cite(analysis, |analysis| self.interpolate(analysis, command));
            analysis.shell.status = None;
            line.cite(analysis, |analysis| analysis.run(&[&shell[..], &[command], &argv].concat()));
            text.trim_start_matches('@').starts_with('-') || may_have_succeeded(analysis)
        })
    }

    /// Runs a body that is one script.
    fn script(&mut self, analysis: &mut Analysis, recipe: &Recipe, interpreter: &[&str], argv: &[Value]) -> bool {
        let (first, last) = (&recipe.body[0], &recipe.body[recipe.body.len() - 1]);
        let whole = Excerpt { range: first.range.start..last.range.end, ..first.clone() };
        let indent = &first.text()[..first.text().len() - first.text().trim_start().len()];
        let lines = Vec::from_iter(whole.text().lines().map(|line| line.strip_prefix(indent).unwrap_or(line)));
        let is_shell =
            interpreter.is_empty() || interpreter.iter().any(|it| listed("sh bash zsh dash", &program_name(it)));
        whole.cite(analysis, |analysis| {
            let code = self.interpolate(analysis, &lines.join("\n"));
            if is_shell {
                // Blank lines in front keep the justfile's line numbers.
                let code = code.derive("\n".repeat(analysis.site.line() - 1) + code.sketch());
                let file = whole.file.file.as_deref().map(Value::from);
                analysis.run_script(&code, file.as_ref(), argv, Settings::default());
            } else {
                let command = Vec::from_iter(interpreter.iter().copied().chain(["-"]).map(Value::from));
                analysis.with_input(Stream::line(code), |analysis| analysis.run(&[&command, &argv[1..]].concat()));
            }
        });
        !is_shell || may_have_succeeded(analysis)
    }

    /// Fills in each `{{…}}`.
    fn interpolate(&mut self, analysis: &mut Analysis, mut text: &str) -> Value {
        let mut filled = Value::default();
        while let Some((before, after)) = text.split_once("{{") {
            filled.push_str(before);
            let mut cursor = Cursor::new(after);
            if after.starts_with("{{") {
                filled.push_str("{{");
                cursor.eat("{{");
            } else {
                filled.push(&self.variables.evaluate(analysis, &cursor.expression()));
                cursor.eat("}}");
            }
            text = cursor.rest;
        }
        filled.push_str(text);
        filled
    }
}
