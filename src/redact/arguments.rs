//! A command's arguments as ranges of its text, read well enough to tell which is which.
//!
//! The shell's parser would not do: the command may be cut short, in another dialect, or inside a string.

use std::ops::Range;

/// A secret is never further along than this, and the bound keeps the cost linear.
const MAX_ARGUMENTS: usize = 32;

/// The arguments from a place in the text up to the end of their command, or its first redirection.
#[derive(Clone)]
pub struct Arguments<'a> {
    text: &'a str,
    at: usize,
    /// The quote that the whole command is in.
    enclosing: Option<u8>,
    left: usize,
}

impl<'a> Arguments<'a> {
    pub fn new(text: &'a str, at: usize, enclosing: Option<u8>) -> Self {
        Self { text, at, enclosing, left: MAX_ARGUMENTS }
    }

    /// The operands that follow a usage such as `-b add _`, if these arguments fit it.
    pub fn after<'u>(self, usage: impl Iterator<Item = &'u str>) -> Option<Vec<Range<usize>>> {
        let (text, mut operands) = (self.text, self.clone().operands());
        for part in usage {
            let fits = match part {
                "_" => operands.next().is_some(),
                _ if part.starts_with('-') => self.clone().any(|argument| has_option(bare(&text[argument]), part)),
                _ => operands
                    .find(|(operand, may_be_value)| !may_be_value || bare(&text[operand.clone()]) == part)
                    .is_some_and(|(operand, _)| bare(&text[operand]) == part),
            };
            fits.then_some(())?;
        }
        Some(operands.map(|(operand, _)| operand).collect())
    }

    /// What an `echo` with these arguments prints, if that goes into a pipe.
    pub fn piped(self) -> Option<Range<usize>> {
        let text = self.text;
        let mut printed = self.skip_while(|argument| matches!(&text[argument.clone()], "-n" | "-e" | "-en" | "-ne"));
        let first = printed.next()?;
        let end = printed.last().map_or(first.end, |last| last.end);
        let after = text[end..].trim_start_matches([' ', '\t', '\\', '\r', '\n']);
        (after.starts_with('|') && !after.starts_with("||")).then_some(first.start..end)
    }

    /// Each operand, and whether it follows an option.
    fn operands(self) -> impl Iterator<Item = (Range<usize>, bool)> {
        let (text, mut follows_option) = (self.text, false);
        self.filter_map(move |argument| {
            let is_option = is_option(bare(&text[argument.clone()]));
            let may_be_value = std::mem::replace(&mut follows_option, is_option);
            (!is_option).then_some((argument, may_be_value))
        })
    }
}

impl Iterator for Arguments<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        self.left = self.left.checked_sub(1)?;
        let bytes = self.text.as_bytes();
        while let Some(gap) = [" ", "\t", "\\\n", "\\\r\n"].iter().find(|gap| self.text[self.at..].starts_with(*gap)) {
            self.at += gap.len();
        }
        let (start, mut quote) = (self.at, None);
        while let Some(&byte) = bytes.get(self.at).filter(|&&byte| Some(byte) != self.enclosing) {
            match byte {
                b'\\' if quote != Some(b'\'') && self.at + 1 < bytes.len() => self.at += 1,
                b'"' | b'\'' if quote.is_none_or(|open| open == byte) => quote = quote.xor(Some(byte)),
                _ if quote.is_none() && b" \t\r\n;|&<>()`".contains(&byte) => break,
                _ => {}
            }
            self.at += 1;
        }
        let is_descriptor = matches!(bytes[start..], [b'0'..=b'9', b'<' | b'>', ..]);
        (start < self.at && !is_descriptor && bytes[start] != b'#').then_some(start..self.at)
    }
}

/// An argument without its quotes, or the comma that follows it in a list.
fn bare(argument: &str) -> &str {
    argument.trim_matches(['"', '\'', ','])
}

/// `-b` and `--batch`, or Windows's `/add` and `/active:no`.
fn is_option(word: &str) -> bool {
    let switch = word.strip_prefix('/').and_then(|switch| switch.split(':').next());
    word.starts_with('-') || switch.is_some_and(|name| crate::text::listed("add delete domain active", name))
}

/// Whether `word` is `option`, or a cluster that holds it.
fn has_option(word: &str, option: &str) -> bool {
    word == option
        || option.len() == 2 && !word.starts_with("--") && word.starts_with('-') && word.contains(&option[1..])
}
