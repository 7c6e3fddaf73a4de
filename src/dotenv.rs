//! Files of `NAME=value` lines, read as dotenv libraries and `source` read them.

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub value: String,
}

/// Whether a path is named as these files are: `.env`, `.env.local`, `app.env`, `.envrc` or `.dev.vars`.
pub fn has_usual_name(file: &str) -> bool {
    let name = crate::path::name(file).to_ascii_lowercase();
    name.starts_with(".env") || name.starts_with(".dev.vars") || name.split('.').any(|part| part == "env")
}

/// The assignments, in order. Comments and lines that assign nothing are left out.
pub fn entries(text: &str) -> Vec<Entry> {
    read(text).0
}

/// Whether every line is blank, a comment or a whole assignment, so that cutting each at `=` shows no value.
pub fn has_only_one_line_values(text: &str) -> bool {
    read(text).1
}

/// The names, each with a mask that says only whether it has a value. Comments go too: they hold old secrets.
pub fn masked(text: &str) -> String {
    let line = |entry: &Entry| format!("{}={}\n", entry.name, if entry.value.is_empty() { "" } else { "********" });
    entries(text).iter().map(line).collect()
}

fn read(text: &str) -> (Vec<Entry>, bool) {
    let (mut entries, mut one_line_each) = (Vec::new(), true);
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while !rest.is_empty() {
        let line = first_line(rest);
        let mut length = line.len();
        if let Some((name, start)) = assignment(line) {
            let (value, value_length) = value(&rest[start..]);
            length = start + value_length + first_line(&rest[start + value_length..]).len();
            entries.push(Entry { name: name.into(), value });
            one_line_each &= length == line.len();
        } else if !line.starts_with('#') {
            length = armoured(rest).unwrap_or(length);
            one_line_each = false;
        }
        rest = rest[length..].trim_start();
    }
    (entries, one_line_each)
}

fn first_line(text: &str) -> &str {
    &text[..text.find(['\r', '\n']).unwrap_or(text.len())]
}

/// The name that a line assigns, and where its value starts.
fn assignment(line: &str) -> Option<(&str, usize)> {
    let (name, value) = line.split_once('=')?;
    let name = name.strip_prefix("export").filter(|name| name.starts_with([' ', '\t'])).unwrap_or(name).trim();
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    // The last line of wrapped Base64 looks like an assignment of nothing.
    let is_padding = matches!(value.trim(), "" | "=")
        && (value.starts_with('=')
            || !name.contains('_') && name != name.to_uppercase() && name != name.to_lowercase());
    (is_name && !is_padding).then(|| (name, line.len() - value.trim_start().len()))
}

/// The value at the start of `text`, and how much of the text it takes. An unclosed one takes it all.
fn value(text: &str) -> (String, usize) {
    if let Some(quote) = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| text.starts_with(quote)) {
        return quoted(text, quote);
    }
    let length = armoured(text).unwrap_or_else(|| unquoted_length(text));
    let comment = text[..length].match_indices('#').find(|(at, _)| text[..*at].ends_with([' ', '\t']));
    (text[..comment.map_or(length, |(at, _)| at)].trim_end().into(), length)
}

fn quoted(text: &str, quote: &str) -> (String, usize) {
    let (mut value, mut characters) = (String::new(), text[quote.len()..].chars());
    while !characters.as_str().starts_with(quote) {
        match characters.next() {
            None => return (value, text.len()),
            Some('\\') if quote == "\"" => match characters.next() {
                Some('n') => value.push('\n'),
                Some(plain @ ('"' | '\\' | '$')) => value.push(plain),
                other => value.extend(Some('\\').into_iter().chain(other)),
            },
            Some('\r') if characters.as_str().starts_with('\n') => {}
            Some(character) => value.push(character),
        }
    }
    (value, text.len() - characters.as_str().len() + quote.len())
}

/// An unquoted value goes on after a line that ends in a backslash.
fn unquoted_length(text: &str) -> usize {
    let mut length = first_line(text).len();
    while text[..length].ends_with('\\') && length < text.len() {
        length += if text[length..].starts_with("\r\n") { 2 } else { 1 };
        length += first_line(&text[length..]).len();
    }
    length
}

/// The length of a PEM block that was pasted in without quotes.
fn armoured(text: &str) -> Option<usize> {
    first_line(text)
        .contains("-----BEGIN")
        .then(|| text.find("-----END").map_or(text.len(), |end| end + first_line(&text[end..]).len()))
}
