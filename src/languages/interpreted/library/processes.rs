//! Starting programs and threads, and ending the process.

use super::{Arguments, Machine, Object, printing};
use crate::analysis::{Analysis, Port};
use crate::languages::interpreted::tree::Jump;
use crate::value::{Source, Value};

/// Starts what the arguments spell: one text for a shell, or several words. Gives the output if that is captured.
fn spawn(machine: &mut Machine, arguments: &Arguments, is_captured: bool) -> Object {
    machine.last_started = Some(arguments.clone());
    let given = arguments.by_name("args cmd command").cloned().or_else(|| machine.option(arguments, "cmd"));
    let more = arguments.by_name("args").is_none().then(|| machine.option(arguments, "args")).flatten();
    let is_word = |object: &&Object| !matches!(object, Object::Table(_) | Object::Function(..) | Object::Null);
    let parts: Vec<_> = given.iter().chain(arguments.positional.iter().filter(is_word)).chain(&more).cloned().collect();
    let is_line = matches!(parts.as_slice(), [only] if !matches!(only, Object::List(_)));
    let words = machine.flattened(&parts);
    let word = |word: &Object| if is_line { machine.text(&machine.narrowed(word)) } else { machine.path(word) };
    let words: Vec<_> = words.iter().map(word).collect();
    let uses_shell = is_line || machine.has_option(arguments, "shell") || words.len() == 1;
    let folder = machine.option(arguments, "cwd chdir").map(|folder| machine.path(&folder));
    let input = machine.option(arguments, "input stdin stdin_data").map(|input| machine.stream(&input));
    let variables = own_variables(machine, arguments);
    let run = |analysis: &mut Analysis| {
        let start = |analysis: &mut Analysis| match uses_shell {
            true => analysis.run_shell(&Value::join(&words, " ")),
            false => analysis.run(&words),
        };
        analysis.scoped(|analysis| {
            folder.iter().for_each(|folder| analysis.set_folder(folder));
            variables.iter().for_each(|(name, value)| analysis.export(name, value.clone()));
            match input {
                Some(input) => analysis.with_input(input, start),
                None => start(analysis),
            }
        })
    };
    let redirected = match machine.option(arguments, "stdout out stdio") {
        Some(each @ Object::List(_)) => machine.member(&each, &Object::Number(1)),
        other => other,
    };
    let port = match &redirected {
        Some(Object::Handle(port)) => port.clone(),
        Some(Object::Text(mode)) if mode.sketch().starts_with("inherit") => machine.analysis.port(1),
        Some(Object::Number(1)) => machine.analysis.port(1),
        Some(_) => Port::Nowhere,
        None if is_captured || machine.has_option(arguments, "capture_output") => Port::Nowhere,
        None => machine.analysis.port(1),
    };
    let output = machine.analysis.capture(run);
    machine.analysis.send(&port, output.clone());
    if !matches!(port, Port::Nowhere) {
        return Object::Unknown;
    }
    let text = machine.analysis.text(&output);
    // One known line, such as what `pwd` prints, is worth having as text.
    if !output.inexact && text.known().is_some_and(|text| text.lines().count() == 1) {
        text.into()
    } else {
        output.into()
    }
}

/// The variables in a call's `env`, other than those copied from the environment.
fn own_variables(machine: &mut Machine, arguments: &Arguments) -> Vec<(String, Value)> {
    let Some(table @ Object::Table(_)) = machine.option(arguments, "env") else { return Vec::new() };
    let pairs = machine.pairs(&table);
    let pairs = pairs.iter().filter_map(|(name, value)| Some((name.known()?.to_owned(), machine.text(value))));
    pairs.filter(|(_, value)| !value.sources.iter().any(|source| matches!(source, Source::Listed(..)))).collect()
}

pub fn system(machine: &mut Machine, arguments: &Arguments) -> Object {
    spawn(machine, arguments, false)
}

pub fn output_of(machine: &mut Machine, arguments: &Arguments) -> Object {
    spawn(machine, arguments, true)
}

fn first_only(arguments: &Arguments) -> Arguments {
    Arguments { positional: arguments.positional.iter().take(1).cloned().collect(), named: arguments.named.clone() }
}

/// The same for functions whose later arguments are modes and results.
pub fn system_first(machine: &mut Machine, arguments: &Arguments) -> Object {
    spawn(machine, &first_only(arguments), false)
}

pub fn output_of_first(machine: &mut Machine, arguments: &Arguments) -> Object {
    spawn(machine, &first_only(arguments), true)
}

/// Input for the program that was started last, which is judged again with it.
pub fn feed(machine: &mut Machine, arguments: &Arguments) -> Object {
    let input = arguments.get(0, "input");
    if let Some(mut start) = machine.last_started.clone().filter(|_| !matches!(input, Object::Null)) {
        start.named.insert(0, ("input".into(), input.clone()));
        spawn(machine, &start, true);
    }
    Object::Unknown
}

/// Runs the command line that a library's call stands for.
pub fn run_as(machine: &mut Machine, words: &str, operands: &[Object]) -> Object {
    let line = machine.heap.list(words.split(' ').map(Object::from).chain(operands.iter().cloned()), false);
    spawn(machine, &Arguments::of([line]), true)
}

/// `execvp(file, argv)`, where the words start with the program's name again.
pub fn replace_process(machine: &mut Machine, arguments: &Arguments) -> Object {
    spawn(machine, &Arguments::of(arguments.after(1)), false)
}

/// `shlex.split`. Its words are only ever run, and the shell splits them the same way.
pub fn split_words(machine: &mut Machine, arguments: &Arguments) -> Object {
    let line = machine.text(arguments.at(0));
    if line.sketch().contains(['\'', '"', '\\']) {
        return line.into();
    }
    machine.heap.list(line.sketch().split_whitespace().map(|word| line.derive(word).into()), false)
}

pub fn exit(machine: &mut Machine, arguments: &Arguments) -> Object {
    printing::log(machine, arguments);
    machine.jump = Some(Jump::Exit);
    Object::Unknown
}

/// Calls the first function among the arguments, as a timer, a thread or an event loop will.
pub fn call_later(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_callable = |object: &&Object| object.is_function() || matches!(object, Object::Library(_));
    let Some(callee) = arguments.all().find(is_callable) else { return Object::Unknown };
    let given = match arguments.by_name("args") {
        Some(given) => machine.items(given).items,
        None => arguments.positional.iter().skip_while(|it| !is_callable(it)).skip(1).cloned().collect(),
    };
    machine.perhaps(|machine| machine.call_back(callee, &given))
}

/// A word, or each word of a list, quoted for a shell.
pub fn quote(machine: &mut Machine, arguments: &Arguments) -> Object {
    let words = machine.flattened(&arguments.positional);
    Value::join(&words.iter().map(|word| machine.text(word).quoted()).collect::<Vec<_>>(), " ").into()
}
