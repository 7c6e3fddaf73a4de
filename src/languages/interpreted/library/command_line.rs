//! Option parsers such as `argparse`, so that a subcommand or an option such as `--dry-run` decides what runs.
//! A parser is the table of its results.

use super::{Arguments, Language, Machine, Object, processes};
use crate::languages::interpreted::heap::ANY_KEY;
use crate::programs::options::Options;
use crate::text::listed;
use crate::value::Value;

/// Fields for the parser's own use: the options that take a value, and how many operands have been given out.
const VALUED: &str = " valued";
const TAKEN: &str = " taken";

/// A function that click or Typer calls when the command line names it. A group has none to call.
pub struct Command {
    is_named: bool,
    function: Option<Object>,
    parser: Object,
}

fn is_named(machine: &Machine, subcommand: &str) -> bool {
    machine.argv.iter().skip(1).any(|word| word.sketch() == subcommand)
}

fn field(machine: &mut Machine, parser: &Object, name: &str) -> Option<Object> {
    machine.member(parser, &name.into())
}

fn options(machine: &mut Machine, parser: &Object) -> Options {
    let valued = field(machine, parser, VALUED).unwrap_or("".into());
    Options::read(machine.argv.get(1..).unwrap_or_default(), valued.sketch())
}

/// The operands that are left, of which the next is now given out.
fn take_operand(machine: &mut Machine, parser: &Object) -> Vec<Value> {
    let taken = if let Some(Object::Number(taken)) = field(machine, parser, TAKEN) { taken } else { 0 };
    machine.set_member(parser, &TAKEN.into(), Object::Number(taken + 1));
    options(machine, parser).after(taken as usize).to_vec()
}

pub fn add_argument(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (parser, names) = (arguments.at(0), arguments.after(1).iter().map(Object::sketch).collect::<Vec<_>>());
    let setting = |name| arguments.by_name(name).map_or("", Object::sketch);
    // click spells a flag as `is_flag=True` or as `--on/--off`, and may give its variable a name of its own.
    let is_flag = arguments.by_name("is_flag").is_some() || names.iter().any(|name| name.contains("/-"));
    let names: Vec<_> = names.iter().filter_map(|name| name.split('/').next()).collect();
    let (spelled, action) = (names.join(" "), if is_flag { "store_true" } else { setting("action") });
    let longest = names
        .iter()
        .find(|name| !name.starts_with('-'))
        .or(names.iter().find(|name| name.starts_with("--")))
        .or(names.first())
        .copied()
        .unwrap_or_default();
    let name = arguments.by_name("dest").map_or(longest, Object::sketch).trim_start_matches('-').replace('-', "_");
    let default = || arguments.by_name("default").cloned().unwrap_or(Object::Null);
    let as_typed = |value: &Value| match arguments.by_name("type") {
        Some(Object::Library(kind)) if kind.contains("Path") => Object::path(value.clone()),
        Some(Object::Library(kind)) if &**kind != "str" && !kind.contains("Choice") => Object::Unknown,
        Some(Object::Function(..)) => Object::Unknown,
        _ => value.clone().into(),
    };
    let takes_many = arguments.by_name("nargs").is_some_and(|count| count.sketch() != "?");
    let value = if machine.argv.iter().any(|word| word.loose) {
        Object::Unknown
    } else if !spelled.starts_with('-') {
        match take_operand(machine, parser).as_slice() {
            [] => default(),
            all if takes_many => machine.heap.list(all.iter().map(as_typed), false),
            [first, ..] => as_typed(first),
        }
    } else if listed("store_true store_false", action) {
        let is_given = options(machine, parser).has(&spelled);
        let unset = arguments.by_name("default").cloned().unwrap_or(Object::truth(action == "store_false"));
        if is_given { Object::truth(action == "store_true") } else { unset }
    } else if takes_many {
        let given = machine.argv.iter().skip_while(|word| !listed(&spelled, word.sketch())).skip(1);
        let given: Vec<_> = given.take_while(|word| !word.sketch().starts_with('-')).map(as_typed).collect();
        if given.is_empty() { default() } else { machine.heap.list(given, false) }
    } else if !action.is_empty() {
        Object::Unknown
    } else {
        let valued = format!("{} {spelled}", field(machine, parser, VALUED).unwrap_or("".into()).sketch());
        machine.set_member(parser, &VALUED.into(), valued.as_str().into());
        options(machine, parser).value(&spelled).map_or_else(default, as_typed)
    };
    machine.set_member(parser, &name.as_str().into(), value);
    Object::Unknown
}

pub fn add_subparsers(machine: &mut Machine, arguments: &Arguments) -> Object {
    let chosen = take_operand(machine, arguments.at(0)).first().cloned().map_or(Object::Null, Object::from);
    machine.set_member(arguments.at(0), arguments.by_name("dest").unwrap_or(&"command".into()), chosen);
    arguments.at(0).clone()
}

/// The subcommand that was given fills in the same table. The others fill in one that nobody reads.
pub fn add_parser(machine: &mut Machine, arguments: &Arguments) -> Object {
    if is_named(machine, arguments.at(1).sketch()) { arguments.at(0).clone() } else { machine.heap.record([]) }
}

pub fn parse(machine: &mut Machine, arguments: &Arguments) -> Object {
    if options(machine, arguments.at(0)).has("-h --help") {
        processes::exit(machine, &Arguments::default());
    }
    if arguments.at(1).kind() == "list" && machine.argv.len() < 2 { Object::Unknown } else { arguments.at(0).clone() }
}

/// Registers a name, its function and whether it is a group. Gives the parser of its arguments.
pub fn add_command(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_named = is_named(machine, arguments.at(0).sketch());
    let parser = machine.heap.record([(TAKEN, Object::Number(is_named.into()))]);
    let function = (machine.is_true(arguments.at(2)) != Some(true)).then(|| arguments.at(1).clone());
    machine.commands.push(Command { is_named, function, parser: parser.clone() });
    parser
}

/// Calls the command that is named, or else the only one.
pub fn run_command(machine: &mut Machine, _: &Arguments) -> Object {
    let commands = std::mem::take(&mut machine.commands);
    for Command { function, parser, .. } in commands.iter().filter(|it| it.is_named || commands.len() == 1) {
        parse(machine, &Arguments::of([parser.clone()]));
        let named = machine.pairs(parser).into_iter().map(|(name, value)| (name.sketch().into(), value)).collect();
        machine.invoke(function.as_ref().unwrap_or(&Object::Unknown), &Arguments { positional: Vec::new(), named });
    }
    Object::Unknown
}

/// `typer.run(function)`, which gives the function the operands and the options by their names.
pub fn run_function(machine: &mut Machine, arguments: &Arguments) -> Object {
    let options = given_options(machine, "");
    let operands = field(machine, &options, "_");
    let named =
        machine.pairs(&options).into_iter().map(|(name, it)| (name.sketch().replace('-', "_").into(), it)).collect();
    let given = Arguments { positional: machine.flattened(operands.as_slice()), named };
    if is_named(machine, "--help") { Object::Unknown } else { machine.invoke(arguments.at(0), &given) }
}

/// A link in a chain of calls to Commander or yargs. The owner's name says whether it is about the command that runs.
pub fn commander(machine: &mut Machine, owner: &str, method: &str, arguments: &Arguments) -> Object {
    let owner = match method {
        "command" if is_named(machine, arguments.at(0).sketch().split(' ').next().unwrap_or_default()) => {
            "commander.named"
        }
        "command" => "commander.other",
        "opts" => return given_options(machine, ""),
        _ => owner,
    };
    let is_run = listed("action command", method) && owner != "commander.other" && !is_named(machine, "--help");
    if let Some(handler) = arguments.positional.last().filter(|last| is_run && last.is_function()) {
        let options = given_options(machine, "");
        let operands = field(machine, &options, "_").filter(|_| method == "action");
        let operands = machine.flattened(operands.as_slice()).into_iter().skip((owner == "commander.named").into());
        machine.call_back(handler, &operands.chain([options]).collect::<Vec<_>>());
    }
    Object::Library(owner.into())
}

fn camel_case(option: &str) -> String {
    let capitalised =
        |part: &str| part.chars().take(1).flat_map(char::to_uppercase).chain(part.chars().skip(1)).collect();
    option.split('-').enumerate().map(|(at, part)| if at == 0 { part.to_owned() } else { capitalised(part) }).collect()
}

/// The command line as minimist reads it: a word after an option is its value, unless the option is one of `flags`.
pub fn given_options(machine: &mut Machine, flags: &str) -> Object {
    let (table, mut operands) = (machine.heap.table(None), Vec::new());
    let mut words = machine.argv.clone().into_iter().skip(1).peekable();
    machine.heap.set(table, ANY_KEY.into(), Object::Null);
    while let Some(word) = words.next() {
        let option = word.sketch().trim_start_matches('-');
        let (name, value) = match option.split_once('=') {
            _ if !word.sketch().starts_with('-') => {
                operands.push(word.into());
                continue;
            }
            Some((name, value)) => (name, Some(word.derive(value))),
            None => (option, words.next_if(|next| !next.sketch().starts_with('-') && !listed(flags, option))),
        };
        for name in [name, &camel_case(name)] {
            machine.heap.set(table, name.into(), value.clone().map_or(Object::truth(true), Object::from));
        }
    }
    let operands = machine.heap.list(operands, false);
    machine.heap.set(table, "_".into(), operands);
    Object::Table(table)
}

/// Node's `parseArgs`, which is told each option's type, letter and default.
pub fn parse_declared(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (declared, mut flags) = (machine.option(arguments, "options").unwrap_or_default(), String::new());
    let declared = machine.pairs(&declared);
    for (name, option) in &declared {
        if field(machine, option, "type").is_some_and(|kind| kind.sketch() == "boolean") {
            flags += &format!("{} ", name.sketch());
        }
    }
    let values = given_options(machine, &flags);
    for (name, option) in &declared {
        let letter = field(machine, option, "short").unwrap_or(name.clone());
        let given = [name, &letter].map(|key| machine.member(&values, key).filter(|it| !matches!(it, Object::Null)));
        let value = given.into_iter().flatten().next().or_else(|| field(machine, option, "default"));
        machine.set_member(&values, name, value.unwrap_or(Object::Null));
    }
    let operands = field(machine, &values, "_").unwrap_or_default();
    machine.heap.record([("positionals", operands), ("values", values)])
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
