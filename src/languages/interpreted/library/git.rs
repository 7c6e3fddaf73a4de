//! GitPython and simple-git, whose methods are git's subcommands.

use super::{Arguments, Machine, Object, processes};

pub fn open(machine: &mut Machine, arguments: &Arguments) -> Object {
    let folder = match machine.option(arguments, "path baseDir").unwrap_or(arguments.at(0).clone()) {
        Object::Null | Object::Table(_) => ".".into(),
        folder => machine.path(&folder),
    };
    Object::Repository(folder.into())
}

pub fn call(machine: &mut Machine, method: &str, arguments: &Arguments) -> Object {
    let (Object::Repository(folder), given) = (arguments.at(0), arguments.after(1)) else { return Object::Unknown };
    let mut words = machine.flattened(given);
    let mut options = arguments.named.clone();
    for table in words.extract_if(.., |word| word.kind() == "table").collect::<Vec<_>>() {
        words.extend(machine.pairs(&table).into_iter().map(|(option, _)| option));
    }
    options.retain(|(_, value)| machine.is_true(value) == Some(true));
    words.extend(options.iter().filter_map(|(name, _)| match &**name {
        "index" => None,
        "working_tree" => Some("--hard".into()),
        name => Some(format!("{}{}", if name.len() == 1 { "-" } else { "--" }, name.replace('_', "-")).as_str().into()),
    }));
    // simple-git takes a mode without its dashes.
    match (method, words.first_mut()) {
        ("reset", Some(mode)) if mode.sketch() == "hard" => *mode = "--hard".into(),
        ("clean", Some(mode)) if mode.known().is_some_and(|it| !it.starts_with('-')) => {
            *mode = format!("-{}", mode.sketch()).as_str().into()
        }
        _ => {}
    }
    let subcommand = match method {
        "remote" => return arguments.at(0).clone(),
        "raw" => "",
        "delete_head" => "branch -d",
        other => other,
    };
    let line = ["git"].into_iter().chain(subcommand.split_whitespace()).map(Object::from).chain(words);
    let line = machine.heap.list(line, false);
    let named = vec![("cwd".into(), Object::Path(folder.clone()))];
    processes::output_of(machine, &Arguments { positional: vec![line], named });
    arguments.at(0).clone()
}
