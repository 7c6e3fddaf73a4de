//! Starting programs, running more code, and the process's own environment.

use super::{Arguments, Language, Machine, Object, collections, streams};
use crate::analysis::{Analysis, Port};
use crate::effect::{Code, Span, Target};
use crate::languages::interpreted::tree::Jump;
use crate::languages::interpreted::{parse, plain_text};
use crate::places::secrets;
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
pub fn run_as(machine: &mut Machine, words: &str, operand: &Object) -> Object {
    let line = machine.heap.list(words.split(' ').map(Object::from).chain([operand.clone()]), false);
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

pub fn quote(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.text(arguments.at(0)).quoted().into()
}

/// `eval`, in the present scope.
pub fn evaluate(machine: &mut Machine, arguments: &Arguments) -> Object {
    if arguments.at(0).is_function() {
        return Object::Unknown;
    }
    let text = machine.text(arguments.at(0));
    if !machine.analysis.admit_code(&text) || !machine.has_fuel() {
        return Object::Unknown;
    }
    let code = Code::new(&plain_text(&text), None);
    let site = std::mem::replace(&mut machine.analysis.site, Span::whole(code.clone()));
    let body = parse(machine.analysis, machine.language, &code);
    let result = machine.evaluate(&body);
    machine.analysis.site = site;
    result
}

pub fn evaluate_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let content = streams::read(machine, arguments);
    evaluate(machine, &Arguments::of([content]))
}

pub fn exit(machine: &mut Machine, arguments: &Arguments) -> Object {
    streams::log(machine, arguments);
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

/// The command line as the language shows it. It is one list, since code may shift arguments off it.
pub fn argument_list(machine: &mut Machine, _: &Arguments) -> Object {
    if let Some(list) = &machine.argument_list {
        return list.clone();
    }
    let mut words = machine.argv.clone();
    match machine.language {
        Language::Python | Language::Php => {}
        Language::JavaScript if machine.analysis.site.code.file.is_some() => {
            let script = crate::path::join(&machine.start_folder, words[0].sketch());
            words.splice(..1, ["node".into(), script.into()]);
        }
        Language::JavaScript => {}
        _ => drop(words.drain(..words.len().min(1))),
    }
    let is_vague = words.iter().any(|word| word.loose);
    let list = machine.heap.list(words.into_iter().map(Object::from), is_vague);
    machine.argument_list.insert(list).clone()
}

/// Whether a dotenv file sets a variable to something that is no secret, such as a port.
fn is_setting(machine: &Machine, file: &Target, name: &str) -> bool {
    let entries = crate::dotenv::entries(&machine.analysis.world.read(&file.path).unwrap_or_default());
    // A long word is more likely a key under an unusual name.
    let is_plain = |value: &str| {
        !secrets::is_secret_variable(name, value) && !value.split([':', '/', '.', ' ']).any(|word| word.len() >= 20)
    };
    entries.iter().rfind(|entry| entry.name == name).is_some_and(|entry| is_plain(&entry.value))
}

/// A variable of the environment. One that holds a secret says so, since sending that is using it.
pub fn variable(machine: &mut Machine, name: &Object) -> Object {
    let Some(name) = name.known() else { return Object::Unknown };
    match machine.analysis.assigned(name) {
        Some(ref value) if let ([Source::File(file)], None) = (value.sources.as_slice(), value.known()) => {
            // A project's programs print their settings as they start, and the agent has to start them.
            let is_shown_anyway = machine.analysis.site.code.file.is_some() && is_setting(machine, file, name);
            if is_shown_anyway {
                Object::Unknown
            } else {
                value.clone().with_source(Source::Variable(name.into())).into()
            }
        }
        Some(value) => value.into(),
        None => Object::Null,
    }
}

pub fn get_variable(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.positional.is_empty() {
        true => Object::Environment,
        false => collections::get(machine, &arguments.preceded_by(Object::Environment)),
    }
}

/// A setting from a library that looks in the environment and in `.env`.
pub fn setting(machine: &mut Machine, arguments: &Arguments) -> Object {
    streams::load_dotenv(machine, &Arguments::default());
    get_variable(machine, arguments)
}

/// `expandvars`, for `$NAME` and `${NAME}`.
pub fn expand_variables(machine: &mut Machine, arguments: &Arguments) -> Object {
    let text = machine.text(arguments.at(0));
    let mut pieces = text.sketch().split('$');
    let mut expanded = text.derive(pieces.next().unwrap_or_default());
    for piece in pieces {
        let bare = piece.trim_start_matches('{');
        let (name, rest) = bare.split_at(bare.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(bare.len()));
        expanded.push(&machine.analysis.assigned(name).unwrap_or_else(|| format!("${name}").into()));
        expanded.push_str(rest.strip_prefix('}').unwrap_or(rest));
    }
    expanded.into()
}
