//! The tasks of `Taskfile.yml`.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Excerpt, load_at, load_chosen, output_of, run_task, with_arguments};
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::path;
use crate::programs::Call;
use crate::shell::Settings;
use crate::value::Value;
use crate::yaml::{self, Node};

const NAMES: &str = "Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml";

type Variables = HashMap<String, Value>;

struct Taskfile {
    file: Rc<Code>,
    root: Node,
    /// Where its commands start.
    folder: String,
}

pub fn task(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-d --dir -t --taskfile -o --output -C --concurrency");
    if options.has("-h --help --version -n --dry -l --list -a --list-all --summary --status -i --init -g --global") {
        return;
    }
    let start = path::join(analysis.folder(), options.value("-d --dir").map_or(".", Value::sketch));
    let Some((folder, file)) = load_chosen(analysis, &start, options.value("-t --taskfile"), NAMES) else { return };
    let (words, arguments) = options.around_separator();
    let mut given: Variables = words.iter().filter_map(Value::assignment).map(|(it, to)| (it.into(), to)).collect();
    given.insert("CLI_ARGS".into(), with_arguments("", arguments));
    given.extend(["ROOT_DIR", "TASKFILE_DIR"].map(|name| (name.into(), folder.as_str().into())));
    let taskfile = Taskfile { root: yaml::parse(&file.text), file, folder };
    let names: Vec<_> = words.iter().filter(|word| word.assignment().is_none()).map(Value::sketch).collect();
    let names = if names.is_empty() { vec!["default"] } else { names };
    names.iter().all(|name| taskfile.run(analysis, name, &given));
}

impl Taskfile {
    /// False if the task is sure to fail.
    fn run(&self, analysis: &mut Analysis, name: &str, given: &Variables) -> bool {
        let run = |analysis: &mut Analysis| {
            let mut variables = given.clone();
            analysis.set_folder(&self.folder.as_str().into());
            define(analysis, &self.root.get("vars"), &mut variables, given);
            let tasks = self.root.get("tasks").entries;
            analysis.spend(tasks.len() + variables.len());
            let has_alias = |task: &Node| task.get("aliases").items().any(|alias| *alias.text == *name);
            match tasks.iter().find(|(key, task)| key == name || has_alias(task)) {
                Some((_, task)) => self.run_steps(analysis, task, variables),
                None => self.included(analysis, name).is_none_or(|(file, name)| file.run(analysis, name, &variables)),
            }
        };
        run_task(analysis, (&self.file.file, name), run).unwrap_or(true)
    }

    /// The file that `NAMESPACE:TASK` leads to, and the task's name there.
    fn included<'n>(&self, analysis: &Analysis, name: &'n str) -> Option<(Self, &'n str)> {
        let (namespace, name) = name.split_once(':').unwrap_or((name, "default"));
        let include = self.root.get("includes").get(namespace);
        let place = [include.get("taskfile").text, include.text.clone()].into_iter().find(|it| !it.is_empty())?;
        let (_, file) = load_at(analysis, &path::join(&self.folder, &place), NAMES)?;
        let folder = path::join(&self.folder, &include.get("dir").text);
        Some((Self { root: yaml::parse(&file.text), file, folder }, name))
    }

    fn run_steps(&self, analysis: &mut Analysis, task: &Node, mut variables: Variables) -> bool {
        define(analysis, &task.get("vars"), &mut variables, &Variables::new());
        analysis.set_folder(&filled(analysis, &task.get("dir").text, &variables));
        for (name, value) in [self.root.get("env"), task.get("env")].iter().flat_map(|env| env.entries.iter()) {
            let value = evaluated(analysis, value, &variables);
            analysis.export(name, value);
        }
        let lists = [task.get("deps"), task.get("preconditions"), task.get("cmd"), task.get("cmds"), task.clone()];
        let mut steps = lists.iter().enumerate().flat_map(|(at, list)| list.items().map(move |step| (at == 0, step)));
        steps.all(|(is_dependency, step)| {
            // The long form of a task is not a step itself.
            let inner = if step.range == task.range && step.text.is_empty() { "" } else { "cmd sh" };
            let deferred = step.get("defer");
            let step = deferred.items().next().unwrap_or(step);
            let called = if is_dependency && !step.text.is_empty() { step.clone() } else { step.get("task") };
            if !called.text.is_empty() {
                let mut given = variables.clone();
                define(analysis, &step.get("vars"), &mut given, &Variables::new());
                return self.run(analysis, filled(analysis, &called.text, &given).sketch(), &given);
            }
            let command = inner.split(' ').map(|key| step.get(key)).find(|command| !command.text.is_empty());
            let command = command.unwrap_or_else(|| step.clone());
            let (line, range) = (filled(analysis, &command.text, &variables), command.range);
            Excerpt { file: self.file.clone(), range }.run(analysis, &line, Settings::default())
                || [step, task].iter().any(|node| &*node.get("ignore_error").text == "true")
        })
    }
}

/// Adds the variables of a mapping, except those that are `fixed`.
fn define(analysis: &mut Analysis, mapping: &Node, variables: &mut Variables, fixed: &Variables) {
    for (name, value) in mapping.entries.iter().filter(|(name, _)| !fixed.contains_key(name)) {
        let value = evaluated(analysis, value, variables);
        variables.insert(name.clone(), value);
    }
}

fn evaluated(analysis: &mut Analysis, value: &Node, variables: &Variables) -> Value {
    match &*value.get("sh").text {
        "" if value.entries.is_empty() => filled(analysis, &value.text, variables),
        "" => Value::unknown(),
        command => output_of(analysis, &filled(analysis, command, variables)),
    }
}

/// Fills in `{{.NAME}}` and `{{.NAME | default "text"}}`. Any other template is unknown.
fn filled(analysis: &Analysis, template: &str, variables: &Variables) -> Value {
    let mut pieces = template.split("{{");
    let mut text = Value::from(pieces.next().unwrap_or_default());
    for (action, rest) in pieces.map(|piece| piece.split_once("}}").unwrap_or((piece, ""))) {
        let (name, default) = action.split_once("| default").unwrap_or((action, ""));
        let name = name.trim().strip_prefix('.').filter(|name| crate::text::is_name(name));
        let value = name.and_then(|name| variables.get(name).cloned().or_else(|| analysis.assigned(name)));
        let default = default.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map(Value::from);
        text.push(&analysis.afford(value.or(default).unwrap_or_else(Value::unknown)));
        text.push_str(rest);
    }
    text
}
