//! The one reader of command-line options: clusters, `--`, `--name=value` and abbreviations.
//!
//! Options are named in space-separated lists such as `"-r -R --rec[ursive]"`, where brackets hold the
//! part that may be left off. In the list of options that take a value, `-i?` takes one only if attached.

use crate::value::Value;

#[derive(Debug, Default)]
pub struct Options {
    given: Vec<(String, Option<Value>)>,
    pub operands: Vec<Value>,
    /// How many operands came before `--`, if it is there.
    pub separator: Option<usize>,
    /// A bit for each of the first operands that directly follows an option with no value.
    doubtful: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Anywhere,
    Leading,
    SingleDashWords,
}

impl Options {
    /// Reads options wherever they stand, as GNU tools do.
    pub fn read(arguments: &[Value], valued: &str) -> Self {
        Self::parse(arguments, valued, Style::Anywhere)
    }

    /// Reads options up to the first operand, as a wrapper does: the operands are the wrapped command.
    pub fn leading(arguments: &[Value], valued: &str) -> Self {
        Self::parse(arguments, valued, Style::Leading)
    }

    /// Reads options for a tool that takes `-name` for `--name` and has no clusters. List them as `-name`.
    pub fn words(arguments: &[Value], valued: &str) -> Self {
        Self::parse(arguments, valued, Style::SingleDashWords)
    }

    fn parse(arguments: &[Value], valued: &str, style: Style) -> Self {
        let mut options = Self::default();
        let mut rest = arguments.iter();
        let mut follows_option = false;
        while let Some(argument) = rest.next() {
            let (text, operands) = (argument.sketch(), options.operands.len());
            if text == "--" {
                options.separator = Some(options.operands.len());
                break;
            } else if text.len() < 2 || !text.starts_with('-') {
                options.doubtful |= u64::from(follows_option && operands < 64) << (operands % 64);
                options.operands.push(argument.clone());
                if style == Style::Leading {
                    break;
                }
            } else if text.starts_with("--") || style == Style::SingleDashWords {
                let text = if style == Style::SingleDashWords && text.starts_with("--") { &text[1..] } else { text };
                let (name, value) = match text.split_once('=') {
                    Some((name, value)) => (name, Some(argument.derive(value))),
                    None => (text, if is_named(valued, text) { rest.next().cloned() } else { None }),
                };
                options.given.push((name.into(), value));
            } else {
                for (at, letter) in text.char_indices().skip(1) {
                    let (name, attached) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
                    let value = match is_named(valued, &name) {
                        true if attached.is_empty() => rest.next().cloned(),
                        true => Some(argument.derive(attached)),
                        false => is_named(valued, &format!("{name}?")).then(|| argument.derive(attached)),
                    };
                    let ends_cluster = value.is_some();
                    options.given.push((name, value));
                    if ends_cluster {
                        break;
                    }
                }
            }
            follows_option = options.operands.len() == operands && matches!(options.given.last(), Some((_, None)));
        }
        options.operands.extend(rest.cloned());
        options
    }

    pub fn has(&self, names: &str) -> bool {
        self.count(names) > 0
    }

    pub fn count(&self, names: &str) -> usize {
        self.given.iter().filter(|(name, _)| is_named(names, name)).count()
    }

    /// Whether an option is given that is not among `names`.
    pub fn has_other_than(&self, names: &str) -> bool {
        self.given.iter().any(|(name, _)| !is_named(names, name))
    }

    pub fn values<'a>(&'a self, names: &str) -> impl Iterator<Item = &'a Value> {
        self.given.iter().filter(|(name, _)| is_named(names, name)).filter_map(|(_, value)| value.as_ref())
    }

    /// The same in the order given, each with whether its option is also among `marked`.
    pub fn marked_values<'a>(&'a self, names: &str, marked: &str) -> impl Iterator<Item = (&'a Value, bool)> {
        let given = self.given.iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        given.filter(|(name, _)| is_named(names, name)).map(|(name, value)| (value, is_named(marked, name)))
    }

    /// Whether an operand may really be the value of an option that was not listed as taking one.
    pub fn may_be_value(&self, index: usize) -> bool {
        index < 64 && self.doubtful >> index & 1 == 1
    }

    /// The last value given for an option.
    pub fn value(&self, names: &str) -> Option<&Value> {
        self.values(names).last()
    }

    /// The text of an operand, or `""` if there are not that many.
    pub fn word(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", Value::sketch)
    }

    /// The operands from `index` on.
    pub fn after(&self, index: usize) -> &[Value] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The operands before `--`, and those after it.
    pub fn around_separator(&self) -> (&[Value], &[Value]) {
        self.operands.split_at(self.separator.unwrap_or(self.operands.len()))
    }

    /// Whether the program would only describe itself.
    pub fn asks_for_help(&self) -> bool {
        self.has("--help --version")
    }
}

fn is_named(names: &str, given: &str) -> bool {
    names.split_ascii_whitespace().any(|name| match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some((needed, optional)) => given.strip_prefix(needed).is_some_and(|rest| optional.starts_with(rest)),
        None => name == given,
    })
}
