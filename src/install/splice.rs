//! Adding and removing items of a JSONC array or object, leaving every other byte as it is.
//! Removing what was just appended gives back the same text.

use std::ops::Range;

use jsonc_parser::Scanner;
use jsonc_parser::ast::{Array, Object};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// A range of the text and what replaces it.
pub struct Edit(pub Range<usize>, pub String);

/// Applies edits that are in order and do not overlap.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut edited, mut at) = (String::with_capacity(text.len()), 0);
    for Edit(range, replacement) in edits {
        edited.extend([&text[at..range.start], replacement]);
        at = range.end;
    }
    edited + &text[at..]
}

/// Gives an empty object to a text that holds at most comments.
pub fn first_object(text: &str) -> Edit {
    let ends_line = text.trim_start_matches('\u{feff}').is_empty() || text.ends_with(LINE_ENDS);
    Edit(text.len()..text.len(), [if ends_line { "" } else { newline(text) }, "{}", newline(text)].concat())
}

/// How a file lays out its values.
pub struct Style<'a> {
    newline: &'a str,
    indent: &'a str,
    /// What follows a colon or a comma within a line.
    space: &'a str,
}

impl<'a> Style<'a> {
    pub fn of(text: &'a str, root: &Object) -> Self {
        let first = root.properties.first();
        let indent = first.and_then(|first| own_indent(text, first.start()));
        let indent = indent.map(|indent| indent.strip_prefix(line_indent(text, root.start())).unwrap_or(indent));
        let tight = first.is_some_and(|first| text[..first.value.start()].ends_with(':'));
        Self { newline: newline(text), indent: indent.unwrap_or("  "), space: if tight { "" } else { " " } }
    }

    /// `value` over several lines, each after the first starting with `margin`. With no margin, on one line.
    fn render(&self, name: Option<&str>, value: &impl Serialize, margin: Option<&str>) -> String {
        let formatter = PrettyFormatter::with_indent(margin.map_or("", |_| self.indent).as_bytes());
        let mut json = name.map_or_else(Vec::new, |name| format!("\"{name}\":{}", self.space).into_bytes());
        let mut serializer = serde_json::Serializer::with_formatter(&mut json, formatter);
        value.serialize(&mut serializer).expect("entries are plain data");
        // No string holds a raw line break, and the first `": ` of a line ends one of our own keys.
        let (json, colon) = (String::from_utf8_lossy(&json), format!("\":{}", self.space));
        let lines = json.lines().map(|line| line.replacen("\": ", &colon, 1)).collect::<Vec<_>>().join("\n");
        match margin {
            Some(margin) => lines.replace('\n', margin),
            None => lines.replace(",\n", &format!(",{}", self.space)).replace('\n', ""),
        }
    }
}

/// The elements of an array or the properties of an object.
pub struct List<'a> {
    text: &'a str,
    /// Everything between the brackets.
    inner: Range<usize>,
    items: Vec<Range<usize>>,
}

impl<'a> List<'a> {
    pub fn of_array(text: &'a str, array: &Array) -> Self {
        Self::new(text, array, &array.elements)
    }

    pub fn of_object(text: &'a str, object: &Object) -> Self {
        Self::new(text, object, &object.properties)
    }

    fn new(text: &'a str, whole: &impl Ranged, items: &[impl Ranged]) -> Self {
        let items = items.iter().map(|item| item.start()..item.end()).collect();
        Self { text, inner: whole.start() + 1..whole.end() - 1, items }
    }

    fn comma_after(&self, item: &Range<usize>) -> Option<usize> {
        let next = tokens(self.text, item.end..self.inner.end).find(|(token, _)| !is_comment(token));
        next.filter(|(token, _)| *token == Token::Comma).map(|(_, range)| range.start)
    }

    /// Adds a last item, after any comments. An object's item has a `name`.
    pub fn append(&self, style: &Style, name: Option<&str>, value: &impl Serialize) -> Vec<Edit> {
        let Self { text, inner, .. } = self;
        let last = self.items.last();
        let last_token = tokens(text, last.map_or(inner.start, |last| last.end)..inner.end).last();
        let end = last_token.map(|(_, range)| range.end).or(last.map(|last| last.end)).unwrap_or(inner.start);
        let (is_blank, tail) = (end == inner.start, &text[end..inner.end]);
        let outer = line_indent(text, inner.start);
        let indent = last.and_then(|last| own_indent(text, last.start));
        let indent = indent.map_or_else(|| format!("{outer}{}", style.indent), String::from);
        let comma = if last.is_some_and(|last| self.comma_after(last).is_some()) { "," } else { "" };
        let lines = |newline: &str| {
            format!("{indent}{}{comma}{newline}", style.render(name, value, Some(&format!("{newline}{indent}"))))
        };
        let ends_its_line = !text[inner.end + 1..].trim_start_matches([' ', '\t', ',']).starts_with(['}', ']', '"']);

        let (at, item) = match split_line(tail) {
            // An empty line records that these brackets were on two lines already, so removal leaves them so.
            Some((_, newline, rest)) if is_blank => (inner.end - rest.len(), format!("{newline}{}", lines(newline))),
            Some((_, newline, rest)) => (inner.end - rest.len(), lines(newline)),
            None if is_blank && ends_its_line => (inner.end, [style.newline, &lines(style.newline), outer].concat()),
            None if is_blank => (end, style.render(name, value, None)),
            None => (end, [style.space, &style.render(name, value, None), comma].concat()),
        };
        let separator = last.filter(|_| comma.is_empty()).map(|last| Edit(last.end..last.end, ",".into()));
        separator.into_iter().chain([Edit(at..at, item)]).collect()
    }

    /// Removes each item whose flag is set, with its comma and the lines that it had to itself.
    /// Comments inside such an item are the user's, and stay.
    pub fn remove(&self, doomed: &[bool]) -> Option<Edit> {
        let Self { text, inner, .. } = self;
        let last = self.items.last().filter(|_| doomed.contains(&true))?;
        let last_kept = doomed.iter().rposition(|doomed| !doomed);
        let (mut kept, mut at) = (String::new(), inner.start);
        for (index, (item, &doomed)) in self.items.iter().zip(doomed).enumerate() {
            let comma = self.comma_after(item);
            if doomed {
                kept += &text[at..item.start];
                at = self.cut(item.start..comma.map_or(item.end, |comma| comma + 1), &mut kept, last_kept.is_some());
            } else if let Some(comma) = comma.filter(|_| Some(index) == last_kept && self.comma_after(last).is_none()) {
                kept += &text[at..comma];
                at = comma + 1;
            }
        }
        kept += &text[at..inner.end];
        if let Some((head, newline, rest)) = split_line(&kept).filter(|_| tokens(&kept, 0..kept.len()).next().is_none())
        {
            kept = match rest.contains(LINE_ENDS) {
                true => [head, newline, rest.strip_prefix(newline).unwrap_or(rest)].concat(),
                false => head.into(),
            };
        }
        Some(Edit(inner.clone(), kept))
    }

    /// Closes the gap that `item` leaves after `kept`, and returns where the text resumes.
    fn cut(&self, item: Range<usize>, kept: &mut String, others_stay: bool) -> usize {
        let before = kept.trim_end_matches(BLANKS).len();
        let after = self.text[item.end..self.inner.end].trim_start_matches(BLANKS);
        let mut starts_line = kept[..before].ends_with(LINE_ENDS);
        let indent = kept[before..].to_owned();
        for (token, range) in tokens(self.text, item.clone()).filter(|(token, _)| is_comment(token)) {
            starts_line |= matches!(token, Token::CommentLine(_));
            let ending = if starts_line { [newline(&self.text[range.end..]), &indent] } else { [" ", ""] };
            kept.extend([&self.text[range]].into_iter().chain(ending));
        }
        let takes_whole_lines = starts_line && after.starts_with(LINE_ENDS);
        if !takes_whole_lines && (starts_line || before == 0 && others_stay) {
            // What follows on the line moves up to where the item began.
            return self.inner.end - after.len();
        }
        kept.truncate(kept.trim_end_matches(BLANKS).len());
        let next_line = takes_whole_lines.then(|| split_line(after)).flatten();
        next_line.map_or(item.end, |(_, _, rest)| self.inner.end - rest.len())
    }
}

pub fn has_comment(text: &str, part: &impl Ranged) -> bool {
    tokens(text, part.start()..part.end()).any(|(token, _)| is_comment(&token))
}

fn is_comment(token: &Token) -> bool {
    matches!(token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn tokens(text: &str, range: Range<usize>) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut scanner = Scanner::new(&text[range.clone()], &Default::default());
    std::iter::from_fn(move || {
        let token = scanner.scan().ok()??;
        Some((token, range.start + scanner.token_start()..range.start + scanner.token_end()))
    })
}

/// The first line, its ending and the rest.
fn split_line(text: &str) -> Option<(&str, &str, &str)> {
    let (line, rest) = text.split_at(text.find(LINE_ENDS)?);
    let (ending, rest) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { 1 });
    Some((line, ending, rest))
}

/// The first line ending in `text`.
fn newline(text: &str) -> &str {
    split_line(text).map_or("\n", |(_, ending, _)| ending)
}

/// The indentation of the line that holds `at`.
fn line_indent(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit(LINE_ENDS).next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// The indentation of what starts at `at`, if that is first on its line.
fn own_indent(text: &str, at: usize) -> Option<&str> {
    text[..at].trim_end_matches(BLANKS).ends_with(LINE_ENDS).then(|| line_indent(text, at))
}
