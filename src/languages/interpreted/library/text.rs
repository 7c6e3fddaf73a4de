//! Building and taking apart text.

use super::{Arguments, Language, Machine, Object, collections, paths};
use crate::programs::{drops_values, key_names, match_places};
use crate::value::{HOLE, Source, Value};

/// Longer text is not worked out.
const MAX_BYTES: usize = 64 << 10;
/// The name of where the first `=` stands in some text.
const SIGN_POSITION: &str = "<sign>";

pub fn concatenate(machine: &mut Machine, arguments: &Arguments) -> Object {
    let parts: Vec<_> = arguments.positional.iter().map(|part| machine.text(part)).collect();
    Value::join(&parts, "").into()
}

pub fn add(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.positional.as_slice() {
        [Object::Number(one), Object::Number(other)] => Object::Number(one.saturating_add(*other)),
        [Object::Path(_), ..] => paths::new_path(machine, arguments),
        parts if parts.iter().any(|part| part.kind() == "list") => collections::chain(machine, arguments),
        parts if parts.iter().any(|part| part.kind() == "text") => concatenate(machine, arguments),
        _ => Object::Unknown,
    }
}

pub fn to_text(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.at(0) {
        content @ Object::Content(_) => content.clone(),
        other => machine.text(other).into(),
    }
}

/// Changes text that is at hand. A file's content stays as it is, since these changes do not alter what it says.
pub fn change(arguments: &Arguments, change: impl Fn(&str) -> String) -> Object {
    arguments.at(0).value().map_or(arguments.at(0).clone(), |text| text.derive(change(text.sketch())).into())
}

/// `strip`, and with `is_end_only`, `rstrip`.
pub fn trim(arguments: &Arguments, is_end_only: bool) -> Object {
    let Some(text) = arguments.at(0).value() else { return arguments.at(0).clone() };
    let is_cut = |c: char| arguments.at(1).known().map_or(c.is_whitespace(), |set| set.contains(c));
    let trimmed = text.sketch().trim_end_matches(is_cut);
    text.derive(if is_end_only { trimmed } else { trimmed.trim_start_matches(is_cut) }).into()
}

pub fn replace(machine: &mut Machine, arguments: &Arguments) -> Object {
    let [whole, old, new] = [0, 1, 2].map(|index| arguments.at(index));
    match (whole.value(), old, old.known(), new.value()) {
        (Some(text), Object::Pattern(regex), ..) if let Some(replaced) = replaced_once(machine, text, regex, new) => {
            replaced
        }
        (_, Object::Pattern(regex), ..) => {
            let replacement = new.sketch().replace('$', "\\").replace("\\g<", "\\");
            let regex = regex.trim_start_matches("(?m)").replace(r"\w", "[a]").replace(r"\s", "[ ]");
            match new.known().is_some() && drops_values(&format!("s\x01{regex}\x01{replacement}\x01"), false) {
                true => Object::unknown_from(key_names(&machine.stream(whole)).sources),
                false => machine.derived([whole, new]),
            }
        }
        (Some(whole), _, Some(old), Some(new))
            if whole.pick.is_none() && whole.sketch().len() * new.sketch().len() < 16 * MAX_BYTES =>
        {
            let parts: Vec<_> = whole.sketch().split(old).map(|part| whole.derive(part)).collect();
            let mut replaced = Value::join(&parts, new.sketch());
            replaced.sources.extend(new.sources.iter().cloned());
            machine.analysis.afford(replaced).into()
        }
        _ => machine.derived([whole, new]),
    }
}

/// Short known text with its only match replaced, as when a leading `~` becomes the home folder.
fn replaced_once(machine: &Machine, text: &Value, regex: &str, new: &Object) -> Option<Object> {
    let whole = text.known().filter(|whole| whole.len() + regex.len() < 256 && machine.has_fuel())?;
    let new =
        new.known().filter(|new| !new.contains(['$', '\\']) && !regex.contains(HOLE) && text.sources.is_empty())?;
    machine.analysis.spend(200);
    let regex = regex_lite::Regex::new(regex).ok().filter(|regex| regex.find_iter(whole).count() < 2)?;
    Some(text.derive(regex.replace(whole, new)).into())
}

/// `re.sub(pattern, replacement, text)`.
pub fn substitute(machine: &mut Machine, arguments: &Arguments) -> Object {
    let regex = match arguments.at(0) {
        regex @ Object::Pattern(_) => regex.clone(),
        text => Object::Pattern(text.sketch().trim_matches('/').into()),
    };
    replace(machine, &Arguments::of([arguments.get(2, "string").clone(), regex, arguments.at(1).clone()]))
}

pub fn split(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (whole, separator) = (arguments.at(0), arguments.at(1));
    let separator = if let Object::Pattern(regex) = separator { regex } else { separator.sketch() };
    let is_simple = matches!(arguments.at(1), Object::Null | Object::Text(_)) && arguments.all().count() < 3;
    match whole.value().filter(|text| is_simple && text.sketch().contains(|c| c != HOLE) && text.pick.is_none()) {
        Some(text) if separator == "\0" => {
            machine.heap.list(text.sketch().split_whitespace().map(|it| text.derive(it).into()), false)
        }
        Some(text) if text.known().is_some() => {
            machine.heap.list(text.sketch().split(separator).map(|it| text.derive(it).into()), false)
        }
        _ if separator == "=" => {
            let text = machine.stream(whole);
            machine.heap.list([key_names(&text).sources, text.sources].map(Object::unknown_from), false)
        }
        // A line of a listing is a path, after any columns.
        _ if let ("\0" | " " | "\t" | "\\t", Some(line)) =
            (separator, whole.value().filter(|line| line.pick.is_some())) =>
        {
            let mut fields: Vec<_> = line.sketch().split_whitespace().collect();
            let path = fields.pop().map(|path| line.derive(path));
            machine.heap.list(fields.into_iter().map(Value::from).chain(path).map(Object::from), false)
        }
        _ if separator == ":" && machine.stream(whole).sources.iter().any(|it| matches!(it, Source::Matches(..))) => {
            let text = machine.stream(whole);
            machine.heap.list([1, 2, 3].map(|fields| Object::unknown_from(match_places(&text, fields).sources)), false)
        }
        // The statements of a script are run one by one.
        _ if separator == ";" => machine.heap.list([whole.clone()], true),
        _ => {
            let lines = machine.items(whole).items;
            machine.heap.list(lines, true)
        }
    }
}

/// The function `split(separator, text)` of Perl and PHP.
pub fn split_by(machine: &mut Machine, arguments: &Arguments) -> Object {
    split(machine, &Arguments::of([arguments.at(1).clone(), arguments.at(0).clone()]))
}

pub fn position(_: &mut Machine, arguments: &Arguments) -> Object {
    if arguments.at(1).sketch() == "=" { Object::Library(SIGN_POSITION.into()) } else { Object::Unknown }
}

pub fn slice(machine: &mut Machine, arguments: &Arguments) -> Object {
    let text = machine.stream(arguments.at(0));
    Object::unknown_from(if arguments.at(2).is_library(SIGN_POSITION) { key_names(&text) } else { text }.sources)
}

pub fn partition(machine: &mut Machine, arguments: &Arguments) -> Object {
    let text = machine.stream(arguments.at(0));
    let before = if arguments.at(1).sketch() == "=" { key_names(&text).sources } else { text.sources.clone() };
    machine.heap.list([before, Vec::new(), text.sources].map(Object::unknown_from), false)
}

/// `separator.join(list)`, `list.join(separator)` or `join(separator, items…)`.
pub fn join(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (separator, parts) = match arguments.positional.as_slice() {
        [list @ Object::List(_), rest @ ..] => (rest.first().map_or(",", Object::sketch), machine.items(list)),
        [separator, list] if machine.language == Language::Python => (separator.sketch(), machine.items(list)),
        _ => {
            let all = collections::chain(machine, &Arguments::of(arguments.after(1)));
            (arguments.at(0).sketch(), machine.items(&all))
        }
    };
    let mut texts: Vec<_> = parts.items.iter().map(|part| machine.text(part)).collect();
    texts.extend(parts.is_vague.then(Value::unknown));
    if separator.len() * texts.len() > MAX_BYTES {
        machine.derived(arguments.all())
    } else {
        Value::join(&texts, separator).into()
    }
}

/// `%` and `sprintf`.
pub fn percent_format(machine: &mut Machine, arguments: &Arguments) -> Object {
    let Some(template) = arguments.at(0).value().filter(|it| it.sketch().len() < MAX_BYTES) else {
        return machine.derived(arguments.all());
    };
    let (mut values, mut rest) = (machine.flattened(arguments.after(1)).into_iter(), template.sketch());
    let mut text = template.derive("");
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        let (key, after) = after.strip_prefix('(').and_then(|named| named.split_once(')')).unwrap_or(("", after));
        let length = after.find(|c: char| c.is_ascii_alphabetic() || c == '%').map_or(after.len(), |at| at + 1);
        let value = match key {
            _ if after.starts_with('%') => Some("%".into()),
            "" => values.next(),
            key => machine.member(arguments.at(1), &key.into()),
        };
        text.push(&machine.text(&value.unwrap_or_default()));
        rest = &after[length..];
    }
    text.push_str(rest);
    text.into()
}

/// Python's `format`.
pub fn brace_format(machine: &mut Machine, arguments: &Arguments) -> Object {
    let Some(template) = arguments.at(0).known().filter(|template| !template.contains("{{")) else {
        return machine.derived(arguments.all());
    };
    let (mut text, mut rest, mut next) = (Value::default(), template, 0);
    while let Some((before, (field, after))) =
        rest.split_once('{').and_then(|(it, open)| Some((it, open.split_once('}')?)))
    {
        let name = field.split([':', '!']).next().unwrap_or_default();
        let index = if name.is_empty() { Ok(next) } else { name.parse::<usize>() };
        next += 1;
        let value = index.map_or_else(|_| arguments.by_name(name), |index| arguments.after(1).get(index));
        text.push_str(before);
        text.push(&machine.text(value.unwrap_or(&Object::Unknown)));
        rest = after;
    }
    text.push_str(rest);
    text.into()
}

/// Base64 is decoded where it is spelled out, since it may hold code.
pub fn decode(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.text(arguments.at(0)).base64_decoded().into()
}
