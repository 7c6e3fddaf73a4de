//! Programs whose output can be worked out: `echo`, `printf`, `pwd`, `mktemp` and the like.

use super::{Call, Table, without_separator};
use crate::analysis::Analysis;
use crate::path;
use crate::shell::escapes;
use crate::value::{HOLE, Source, Stream, Value};

pub const PROGRAMS: Table = &[
    ("echo print", echo),
    ("printf", |analysis, call| analysis.print(as_printed(analysis.afford(printf(call.arguments))))),
    ("pwd", pwd),
    ("dirname basename", path_part),
    ("realpath readlink greadlink grealpath", real_path),
    ("mktemp", make_temporary),
    ("printenv", print_variables),
    ("compgen", |analysis, call| {
        let options = call.options("");
        let lists_all = options.has("-e -v") && options.operands.is_empty();
        let variables = if lists_all { analysis.environment(options.has("-v")) } else { Vec::new() };
        variables.into_iter().for_each(|(name, _)| analysis.print(Stream::line(name.into())));
    }),
    ("which type whereis", which),
    ("whoami logname id", |analysis, call| {
        let user = analysis.assigned("USER").filter(|_| call.name != "id" || call.options("").count("-u -n") == 2);
        print_line(analysis, user.unwrap_or_else(Value::unknown));
    }),
    ("ps", |analysis, call| {
        let letters = call.arguments.first().map_or("", Value::sketch);
        if letters.contains(if letters.starts_with('-') { 'E' } else { 'e' }) && !letters.contains(['o', '=']) {
            analysis.print(analysis.environment_listing(false, &[]).obscured());
        }
    }),
    ("yes", |analysis, call| {
        analysis.print(Stream { inexact: true, ..Stream::line(Value::join(call.arguments, " ")) })
    }),
    ("sleep date uname hostname seq file df kill tput clear expr nproc tree lsof pgrep", |_, _| {}),
    ("wc md5sum md5 sha1sum sha256sum sha512sum shasum cksum b2sum", |analysis, _| drop(analysis.take_input())),
];

fn print_line(analysis: &mut Analysis, line: Value) {
    analysis.print(Stream::line(line));
    analysis.succeeds();
}

fn echo(analysis: &mut Analysis, call: &Call) {
    let is_option = |word: &&Value| {
        word.sketch()
            .strip_prefix('-')
            .is_some_and(|rest| !rest.is_empty() && rest.trim_matches(['n', 'e', 'E']).is_empty())
    };
    let (options, words) = call.arguments.split_at(call.arguments.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.sketch().contains(letter));
    // With its holes empty, the first word would be one more option.
    if words.first().is_some_and(|first| is_option(&&first.sketch().replace(HOLE, "").into())) {
        return analysis.print(Value::join(words, " ").derive(HOLE));
    }
    let mut text = Value::join_words(words, " ");
    if has('e') {
        text = text.derive(escapes::decode(text.sketch()));
    }
    let text = as_printed(text);
    analysis.print(if has('n') { text.into() } else { Stream::line(text) });
}

/// A secret file's values are read as holes, so text from one that has no hole holds only its names.
fn as_printed(mut text: Value) -> Value {
    let is_known = text.known().is_some();
    for source in text.sources.iter_mut().filter(|_| is_known) {
        if let Source::File(file) = source
            && crate::dotenv::has_usual_name(&file.path)
        {
            *source = Source::KeyNames(file.clone());
        }
    }
    text
}

/// What `printf` prints. Anything but plain `%s`, `%b`, `%q` and `%d` gives a hole.
pub fn printf(arguments: &[Value]) -> Value {
    let arguments = without_separator(arguments);
    let Some((format, values)) = arguments.split_first() else { return Value::default() };
    if values.iter().any(|value| value.loose && value.pick.is_none()) {
        return Value::join(arguments, "").derive(HOLE);
    }
    let (mut printed, mut values) = (format.derive(""), values.iter());
    loop {
        let (left, mut rest) = (values.len(), format.sketch());
        while let Some((text, after)) = rest.split_once('%') {
            printed.push_str(&escapes::decode(text));
            let length = after.find(|c: char| c.is_ascii_alphabetic() || c == '%').map_or(after.len(), |at| at + 1);
            let conversion = &after[..length];
            rest = &after[length..];
            let value = if conversion == "%" { "%".into() } else { values.next().cloned().unwrap_or_default() };
            printed.push(&match conversion {
                "%" | "s" => value,
                "b" => value.derive(escapes::decode(value.sketch())),
                "q" => value.quoted(),
                "d" | "i" if value.sketch().parse::<i64>().is_ok_and(|number| number.to_string() == value.sketch()) => {
                    value
                }
                _ => value.derive(HOLE),
            });
        }
        printed.push_str(&escapes::decode(rest));
        if printed.sketch().len() > 1 << 22 || values.len() == left && format.known().is_none() {
            return Value::join(arguments, "").derive(HOLE);
        } else if values.len() == left || values.len() == 0 {
            printed.loose = false;
            return printed;
        }
    }
}

fn pwd(analysis: &mut Analysis, call: &Call) {
    let is_physical = call.options("").has("-P");
    print_line(analysis, if is_physical { analysis.file(&".".into()).path } else { analysis.folder().into() }.into());
}

fn path_part(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-s");
    let Some(operand) = options.operands.first() else { return };
    let text = operand.sketch().trim_end_matches('/');
    let part = match call.name {
        _ if text.ends_with(HOLE) && call.name == "basename" => "\0",
        _ if text.ends_with(HOLE) => path::known_part(text).map_or("\0", |_| text),
        _ if text.is_empty() && !operand.sketch().is_empty() => "/",
        "basename" => {
            path::name(text).strip_suffix(options.word(1)).filter(|stem| !stem.is_empty()).unwrap_or(path::name(text))
        }
        _ if text.contains('/') => path::parent(text),
        _ => ".",
    };
    let mut part = operand.derive(if options.has("-s -a") { "\0" } else { part });
    part.pick = None;
    print_line(analysis, part);
}

fn real_path(analysis: &mut Analysis, call: &Call) {
    let options = call.options("--relative-to --relative-base");
    let is_whole = call.name.ends_with("realpath") || options.has("-f -e -m --canonicalize");
    if let ([operand], true) = (options.operands.as_slice(), is_whole && !options.has("--relative-to --relative-base"))
    {
        let target = analysis.file(operand);
        let path = if operand.sketch().is_empty() {
            String::new()
        } else if options.has("-s") {
            target.named
        } else {
            target.path
        };
        print_line(analysis, operand.derive(path));
    }
}

fn make_temporary(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-p --suffix");
    let template = options.word(0).trim_end_matches('X');
    let given = options.value("-p --tmpdir").cloned().or_else(|| analysis.assigned("TMPDIR"));
    let folder = given.as_ref().map(Value::sketch).filter(|folder| !folder.is_empty()).unwrap_or("/tmp");
    let is_in_folder = options.operands.is_empty() || options.has("-p -t --tmpdir");
    let prefix = if is_in_folder { format!("{}/{template}", folder.trim_end_matches('/')) } else { template.into() };
    let made = analysis.temporary(&prefix, options.has("-d --directory"));
    print_line(analysis, made);
}

fn print_variables(analysis: &mut Analysis, call: &Call) {
    let names = call.options("").operands;
    if names.is_empty() {
        return analysis.print_environment(false, &[]);
    }
    for name in names {
        analysis.print(Stream::line(name.known().map_or_else(Value::unknown, |name| analysis.variable(name))));
    }
}

fn which(analysis: &mut Analysis, call: &Call) {
    for name in call.options("").operands.iter().filter(|name| !name.sketch().contains('/')) {
        analysis.print(Stream::line(format!("{HOLE}/bin/{}", name.sketch()).into()));
    }
}
