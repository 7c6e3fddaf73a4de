//! Text typed into a process that may be Python's, Node's or Ruby's prompt.

use super::machine::{GLOBALS, Machine};
use super::object::Object;
use super::{Language, library, plain_code, read};
use crate::analysis::Analysis;
use crate::text::is_name;
use crate::value::Value;

/// Words with which a line may do something though it has no call and no assignment.
const SIGNS: [&str; 4] = ["import ", "environ", "process.env", "FileUtils."];

/// Runs the text in each language in which it is valid. Which prompt is reading it is not known.
pub fn typed_line(analysis: &mut Analysis, text: &Value) {
    let line = text.sketch();
    if !line.contains(['(', '=', '`']) && !SIGNS.iter().any(|sign| line.contains(sign)) {
        return;
    }
    // A line inside a block is typed with its indent, and the block's first line alone is not valid.
    let code = plain_code(&text.derive(line.trim_start()), None);
    // Most shell lines are valid Ruby, so it is tried only on those that start with its file classes.
    let is_ruby = ["FileUtils.", "File.", "Dir."].iter().any(|class| line.trim_start().starts_with(class));
    for language in [Language::Python, Language::JavaScript].into_iter().chain(is_ruby.then_some(Language::Ruby)) {
        let program = read::program(language, &code);
        if program.has_errors {
            continue;
        }
        analysis.within(code.clone(), |analysis| {
            let mut machine = Machine::new(analysis, language, vec![Value::default()]);
            recall(&mut machine);
            let result = machine.evaluate(&program.body);
            if !matches!(program.body.last(), super::Node::Assign(..)) {
                library::show(&mut machine, &result);
            }
            library::finish(&mut machine);
            remember(&mut machine);
        });
    }
}

/// A prompt's variables are remembered between calls as those of a shell are, under names that start with this.
fn prefix(language: Language) -> String {
    format!("{language:?}__")
}

fn recall(machine: &mut Machine) {
    let prefix = prefix(machine.language);
    for (name, stored) in machine.analysis.environment(true) {
        let Some((name, (kind, text))) = name.strip_prefix(&prefix).zip(stored.sketch().split_once(' ')) else {
            continue;
        };
        let object = match kind {
            "text" => text.into(),
            "path" => Object::path(text.into()),
            "library" => library::named(machine, text),
            _ => Object::Unknown,
        };
        machine.heap.set(GLOBALS, name.into(), object);
    }
}

fn remember(machine: &mut Machine) {
    for (name, object) in machine.heap.tables[GLOBALS].fields.iter().filter(|(name, _)| is_name(name)) {
        let key = prefix(machine.language) + name;
        let (kind, text) = match object {
            Object::Text(text) => ("text", Value::clone(text)),
            Object::Path(path) => ("path", Value::clone(path)),
            // In `NAME=word` the word is no module: the line is for a shell.
            Object::Library(name) if !machine.analysis.site.text().ends_with(&format!("={name}")) => {
                ("library", Value::from(&**name))
            }
            _ => {
                machine.analysis.unset(&key);
                continue;
            }
        };
        let is_secret = crate::places::secrets::is_secret_variable(name, text.sketch());
        let stored = if is_secret { Value::unknown() } else { text.derive(format!("{kind} {}", text.sketch())) };
        machine.analysis.set_variable(&key, stored);
    }
}
