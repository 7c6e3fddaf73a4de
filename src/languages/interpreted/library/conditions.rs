//! Comparisons and other tests. On an entry of a listing, a test gives the filter for the entries that pass it.

use super::{Arguments, Machine, Object, collections, iteration};
use crate::languages::interpreted::object::{bounded, decided, negate};
use crate::pattern::{self, LineSearch};
use crate::programs::key_names;
use crate::selection::Filter;
use crate::text::listed;
use crate::value::{HOLE, Source};
use crate::world::Kind;

fn is_entry(object: &Object) -> bool {
    object.value().is_some_and(|value| value.pick.is_some() && value.sketch().ends_with(HOLE))
}

fn filter(test: Filter) -> Object {
    Object::Test(bounded(test).into())
}

/// Whether any of the tests holds. A vague list of them may have lost or gained some.
fn any(machine: &Machine, tests: &[Object], is_vague: bool) -> Object {
    let mut tests: Vec<_> = tests.iter().map(|test| machine.truth(test)).collect();
    tests.retain(|test| decided(test) != Some(false));
    match tests.iter().any(|test| decided(test) == Some(true)) {
        _ if is_vague || tests.contains(&Filter::Unknown) => Object::Unknown,
        true => Object::truth(true),
        false if tests.len() == 1 => filter(tests.remove(0)),
        false => filter(Filter::Or(tests)),
    }
}

/// `any(tests)` and `list.some(test)`.
pub fn any_item(machine: &mut Machine, arguments: &Arguments) -> Object {
    let tests = iteration::map(machine, arguments);
    let tests = machine.items(&tests);
    any(machine, &tests.items, tests.is_vague)
}

fn equal(one: &Object, other: &Object) -> Object {
    // A failed match is null.
    if let (Object::Test(test), Object::Null) = (one, other)
        && decided(test).is_none()
    {
        return filter(negate(Filter::clone(test)));
    }
    let (entry, name) = if is_entry(one) { (one, other) } else { (other, one) };
    match (is_entry(entry).then(|| entry.sketch()), name.known().map(pattern::escape)) {
        (Some("\0"), Some(name)) => filter(Filter::Name(name)),
        (Some(".\0"), Some(extension)) => filter(Filter::Name(format!("*{extension}"))),
        _ => Object::truth(one.equals(other)),
    }
}

pub fn equals(_: &mut Machine, arguments: &Arguments) -> Object {
    equal(arguments.at(0), arguments.at(1))
}

pub fn greater(_: &mut Machine, arguments: &Arguments) -> Object {
    match (arguments.at(0), arguments.at(1)) {
        (Object::Number(one), Object::Number(other)) => Object::truth(one > other),
        _ => Object::Unknown,
    }
}

pub fn contains(machine: &mut Machine, whole: &Object, part: &Object) -> Object {
    match (whole, part.known()) {
        (Object::List(_), _) => {
            let list = machine.items(whole);
            any(machine, &list.items.iter().map(|item| equal(item, part)).collect::<Vec<_>>(), list.is_vague)
        }
        (Object::Table(table), Some(key)) => Object::truth(machine.heap.get(*table, key).map(|_| true)),
        (Object::Environment, Some(name)) => {
            Object::truth(machine.analysis.assigned(name).map_or(Some(false), |value| value.known().map(|_| true)))
        }
        (_, Some(part)) if is_entry(whole) => {
            let wild = format!("*{}*", pattern::escape(part));
            filter(if whole.sketch() == "\0" { Filter::Name(wild) } else { Filter::Path(wild) })
        }
        (_, Some(part)) => match whole.known() {
            Some(whole) => Object::truth(whole.contains(part)),
            None => matches(machine, whole, &regex_lite::escape(part)),
        },
        _ => Object::Unknown,
    }
}

/// `startswith` or `endswith`, with one text or a list of them.
pub fn has_affix(machine: &mut Machine, arguments: &Arguments, is_prefix: bool) -> Object {
    let (whole, affixes) = (arguments.at(0), machine.flattened(&[arguments.at(1).clone()]));
    let test = |affix: &Object| match (whole.known(), affix.known()) {
        (Some(whole), Some(affix)) => {
            Object::truth(if is_prefix { whole.starts_with(affix) } else { whole.ends_with(affix) })
        }
        (_, Some(affix)) if is_entry(whole) && !is_prefix => {
            filter(Filter::Name(format!("*{}", pattern::escape(affix))))
        }
        (_, Some(affix)) if is_entry(whole) && whole.sketch() == "\0" => {
            filter(Filter::Name(pattern::escape(affix) + "*"))
        }
        (_, Some(affix)) if is_prefix => matches(machine, whole, &format!("^{}", regex_lite::escape(affix))),
        _ => Object::Unknown,
    };
    any(machine, &affixes.iter().map(test).collect::<Vec<_>>(), false)
}

pub fn matches_wildcard(_: &mut Machine, arguments: &Arguments) -> Object {
    match (arguments.at(0).known(), arguments.at(1).known()) {
        (Some(name), Some(wild)) => Object::truth(pattern::try_match(wild, name)),
        (_, Some(wild)) if is_entry(arguments.at(0)) && !wild.contains('/') => filter(Filter::Name(wild.into())),
        _ => Object::Unknown,
    }
}

/// For a line of unknown text, the filter's root is a hole: it selects no file, and tells which lines are printed.
fn matches(machine: &Machine, subject: &Object, regex: &str) -> Object {
    let search = LineSearch { patterns: vec![regex.into()], ..LineSearch::default() };
    let Some(value) = subject.value().filter(|_| !regex.contains([HOLE, '\n'])) else { return Object::Unknown };
    let root = match (value.known(), &value.pick) {
        (Some(text), _) => {
            machine.analysis.spend(200 + text.len());
            return Object::truth(machine.has_fuel().then(|| search.selects(text)).flatten());
        }
        (_, Some(_))
            if let Some(extension) = regex.strip_prefix("\\.").and_then(|rest| rest.strip_suffix('$'))
                && crate::text::is_name(extension) =>
        {
            return filter(Filter::Name(format!("*.{extension}")));
        }
        (_, Some(pick)) if pick.depths == (1..=1) => pick.root.clone(),
        (_, None) if value.sources.iter().any(is_searchable) => HOLE.into(),
        _ => return Object::Unknown,
    };
    filter(Filter::Listed { root, shown: String::new(), search: search.into() })
}

/// Whether it can be told which lines of a source a pattern selects.
fn is_searchable(source: &Source) -> bool {
    matches!(source, Source::Listed(..)) || matches!(source, Source::File(file) if file.members().is_some())
}

/// The pattern and the text that it is tried on, in whichever order they were given.
fn pattern_and_subject(arguments: &Arguments) -> (&str, &Object) {
    match (arguments.at(0), arguments.at(1)) {
        (Object::Pattern(regex), subject) | (subject, Object::Pattern(regex)) => (regex, subject),
        (regex, subject) => (regex.sketch(), subject),
    }
}

pub fn regex(machine: &mut Machine, arguments: &Arguments) -> Object {
    let flags = match arguments.get(1, "flags") {
        Object::Null => "",
        Object::Library(flag) if listed("re.A re.ASCII re.M re.MULTILINE re.S re.DOTALL", flag) => "",
        Object::Library(flag) if listed("re.I re.IGNORECASE", flag) => "(?i)",
        _ => "\0",
    };
    Object::Pattern(format!("{flags}{}", machine.text(arguments.at(0)).sketch()).into())
}

pub fn test_regex(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (regex, subject) = pattern_and_subject(arguments);
    matches(machine, subject, regex)
}

/// A match holds parts of the text, which are only the names of settings if the pattern stops at the `=`.
pub fn search(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (regex, subject) = pattern_and_subject(arguments);
    let text = machine.stream(subject);
    let stops_at_sign =
        regex.trim_end_matches(')').ends_with('=') || regex.trim_end_matches([')', '+', '*']).ends_with("[^=]");
    match text.sources.is_empty() {
        true if arguments.all().count() > 2 => Object::Unknown,
        true => match matches(machine, subject, regex) {
            // Python's `match` is tried only at the start, so only a failure is sure.
            Object::Test(test) if decided(&test) == Some(true) && !regex.starts_with('^') => Object::Unknown,
            Object::Test(test) if decided(&test) == Some(false) => Object::Null,
            test => test,
        },
        false if stops_at_sign && !regex.contains('.') => Object::unknown_from(key_names(&text).sources),
        false if starts_with_name_group(regex) => {
            let [name, whole] = [key_names(&text).sources, text.sources].map(Object::unknown_from);
            let groups = machine.heap.list([whole.clone(), name, whole.clone(), whole], false);
            machine.heap.either(&groups, &Object::Null)
        }
        false => Object::unknown_from(text.sources),
    }
}

/// Whether the first group of a pattern is what stands before an `=`, as in `^(\w+)=(.*)`.
fn starts_with_name_group(regex: &str) -> bool {
    let regex = regex.replace(r"\s*", "").replace("(?", "");
    regex.split_once(")=").is_some_and(|(name, _)| name.matches('(').count() == 1 && !name.contains(['.', 'S']))
}

/// Every match. Python's `findall` and Ruby's `scan` give only the groups of each, and so `skip` the whole.
pub fn search_all(machine: &mut Machine, arguments: &Arguments, skip: i64) -> Object {
    let found = search(machine, arguments);
    let Some(groups @ Object::List(_)) = found.choices().first() else { return found };
    let groups = collections::slice(machine, &Arguments::of([groups.clone(), Object::Number(skip)]));
    machine.heap.list([groups], true)
}

pub fn exists(machine: &mut Machine, arguments: &Arguments) -> Object {
    let file = machine.analysis.file(&machine.text(arguments.at(0)));
    Object::truth(if is_entry(arguments.at(0)) { Some(true) } else { machine.analysis.exists(&file) })
}

pub fn is_kind(machine: &mut Machine, arguments: &Arguments, kind: Kind) -> Object {
    if is_entry(arguments.at(0)) {
        return filter(Filter::Kind(kind));
    }
    let (path, analysis) = (machine.text(arguments.at(0)), &machine.analysis);
    let file = if kind == Kind::Link { analysis.entry(&path) } else { analysis.file(&path) };
    Object::truth(analysis.exists(&file).map(|_| analysis.kind(&file) == Some(kind)))
}

pub fn is_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    is_kind(machine, arguments, Kind::File)
}

pub fn is_folder(machine: &mut Machine, arguments: &Arguments) -> Object {
    is_kind(machine, arguments, Kind::Folder)
}

pub fn is_link(machine: &mut Machine, arguments: &Arguments) -> Object {
    is_kind(machine, arguments, Kind::Link)
}
