//! The programs that come with Windows.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::{Effect, Means, WriteMode};
use crate::languages::windows::{Switches, copy, file, listing, members, named, wildcards};
use crate::languages::{cmd, powershell};
use crate::rules::files::{DISK_ERASE, MKFS};
use crate::selection::Filter;
use crate::text::listed;
use crate::value::{HOLE, Value};
use crate::{path, pattern};

pub const PROGRAMS: Table = &[
    ("pwsh powershell pwsh-preview", powershell::start),
    ("cmd", cmd::start),
    ("robocopy", robocopy),
    ("xcopy", |analysis, call| {
        let line = Switches::read(call.arguments);
        if let Some((from, rest)) = line.operands.split_first().filter(|_| !line.has("l ?")) {
            let sources = wildcards(analysis, from);
            copy(analysis, &sources, rest.first(), false);
        }
    }),
    ("findstr", findstr),
    ("forfiles", forfiles),
    ("certutil", |analysis, call| match call.arguments {
        [.., verb, from, to] if listed("-encode -encodehex", &verb.sketch().to_lowercase()) => {
            let content = analysis.read(&file(analysis, from)).obscured();
            analysis.write(&file(analysis, to), WriteMode::Replace, content);
        }
        _ => {}
    }),
    ("format", |analysis, call| {
        let drives = call.arguments.iter().filter(|word| path::has_drive(word.sketch()) && word.sketch().len() <= 3);
        drives.for_each(|drive| analysis.breach(MKFS, drive.sketch()));
    }),
    ("diskpart", diskpart),
    ("icacls takeown", permissions),
];

fn robocopy(analysis: &mut Analysis, call: &Call) {
    let is_exclusion = |word: &Value| listed("xd xf", word.sketch().to_lowercase().trim_start_matches('/'));
    let (own, excluded) = call.arguments.split_at(call.arguments.iter().take_while(|it| !is_exclusion(it)).count());
    let (line, operands) = (Switches::read(call.arguments), Switches::read(own).operands);
    let ([from, to, names @ ..], false) = (operands.as_slice(), line.has("l ?")) else { return };
    let (from, to) = (file(analysis, from), file(analysis, to));
    let any = |names: &[Value]| Filter::Or(names.iter().map(|name| named(path::name(name.sketch()))).collect());
    let wanted = if names.is_empty() { Filter::All } else { any(names) };
    let filter = Filter::And(vec![wanted, any(&Switches::read(excluded).operands).negated()]);
    if line.has("mir purge") {
        analysis.delete(&members(analysis, &to, filter.clone(), true), true, Means::Cmd);
    }
    let copied = members(analysis, &from, filter, line.has("s e mir"));
    let to = analysis.file(&to.derive(format!("{}/{HOLE}", to.sketch())));
    analysis.transfer(&analysis.file(&copied), &to, line.has("mov move"));
}

fn findstr(analysis: &mut Analysis, call: &Call) {
    let line = Switches::read(call.arguments);
    let is_phrase = |word: &&Value| word.sketch().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("/c:"));
    let mut patterns: Vec<_> = call.arguments.iter().filter(is_phrase).map(|word| &word.sketch()[3..]).collect();
    let (words, files) = line.operands.split_at(usize::from(patterns.is_empty()).min(line.operands.len()));
    patterns.extend(words.iter().flat_map(|word| word.sketch().split_whitespace()));
    let options = [("i", "-i"), ("v", "-v"), ("m", "-l")].into_iter().filter(|(switch, _)| line.has(switch));
    let mut argv: Vec<Value> = vec!["grep".into()];
    argv.extend(
        options.map(|(_, option)| option).chain(patterns.into_iter().flat_map(|it| ["-e", it])).map(Value::from),
    );
    for operand in files {
        let (folder, filter) = listing(&file(analysis, operand));
        match line.has("s") && pattern::has_wildcard(path::name(operand.sketch())) {
            true => argv.push(members(analysis, &folder, filter, true)),
            false => argv.extend(wildcards(analysis, operand)),
        }
    }
    analysis.run(&argv);
}

fn forfiles(analysis: &mut Analysis, call: &Call) {
    let is_switch = |word: &Value, name: &str| word.sketch().trim_start_matches(['/', '-']).eq_ignore_ascii_case(name);
    let value = |name| call.arguments.windows(2).find(|pair| is_switch(&pair[0], name)).map(|pair| &pair[1]);
    let command = value("c").map(|line| line.sketch().to_lowercase()).unwrap_or_default();
    if command.split_whitespace().any(|word| listed("del erase rd rmdir", word)) {
        let tests = [value("m").map(|mask| named(mask.sketch())), value("d").map(|_| Filter::Unknown)];
        let folder = value("p").map_or_else(|| ".".into(), |folder| file(analysis, folder));
        let is_deep = Switches::read(call.arguments).has("s");
        let files = members(analysis, &folder, Filter::And(tests.into_iter().flatten().collect()), is_deep);
        analysis.delete(&files, command.contains("/s"), Means::Cmd);
    }
}

fn diskpart(analysis: &mut Analysis, call: &Call) {
    let script = match Switches::read(call.arguments).operands.first() {
        Some(script) => analysis.read_text(&file(analysis, script)),
        None => analysis.take_input_text(),
    };
    let script = script.sketch().to_lowercase();
    if script.lines().filter_map(|line| line.split_whitespace().next()).any(|verb| listed("clean format delete", verb))
    {
        analysis.breach(DISK_ERASE, "that diskpart selects");
    }
}

fn permissions(analysis: &mut Analysis, call: &Call) {
    let line = Switches::read(call.arguments);
    if let Some(folder) = line.operands.first().filter(|_| line.has("f grant deny remove reset setowner inheritance")) {
        analysis
            .emit(Effect::ChangeMode { target: analysis.file(&file(analysis, folder)), recursive: line.has("t r") });
    }
}
