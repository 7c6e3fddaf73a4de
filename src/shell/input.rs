//! The builtins that fill variables from input or arguments: `read`, `mapfile` and `getopts`.

use super::state::Outcome;
use super::variables::ARGUMENTS;
use crate::analysis::Analysis;
use crate::programs::options::Options;
use crate::value::{HOLE, Value};

impl Analysis<'_> {
    #[inline(never)]
    pub(super) fn read_builtin(&mut self, arguments: &[Value]) -> Outcome {
        let options = Options::leading(arguments, "-a -d -i -n -N -p -t -u");
        let is_plain = !options.has("-n -N -u")
            && options.value("-d").is_none_or(|delimiter| delimiter.sketch().trim().is_empty());
        let (line, succeeds) = match options.value("-d") {
            // Text that holds no NUL is read whole, which is how scripts take in a here-document.
            Some(_) if is_plain && !self.input_is_listing() => (self.take_input_text(), None),
            _ if is_plain => self.take_line(),
            _ => (self.take_input_text().derive(HOLE), None),
        };
        let line = if line.sketch().contains('\\') && !options.has("-r") { line.derive(HOLE) } else { line };
        // A hole may be blanks, or end the line.
        let line = match line.sketch().split_once(HOLE) {
            Some((known, _)) if !self.input_has_columns() => line.derive(format!("{}{HOLE}", known.trim_end())),
            _ => line,
        };
        let separators = self.separators();
        let line = if separators.known().is_some() { line } else { line.derive(HOLE) };
        let separates = |character: char| character != HOLE && separators.sketch().contains(character);
        let is_blank = |character: char| character.is_whitespace() && separates(character);
        let mut rest = line.sketch().trim_matches(is_blank);
        let mut next_field = |is_last: bool| {
            let (field, after) = rest.split_at(rest.find(separates).unwrap_or(rest.len()));
            let after = after.trim_start_matches(is_blank);
            let after = after.strip_prefix(separates).unwrap_or(after).trim_start_matches(is_blank);
            // The last name takes all that is left, unless that is one field and its separator.
            let (field, after) = if is_last && !after.is_empty() { (rest, "") } else { (field, after) };
            // A hole may hold the following fields too.
            rest = if after.is_empty() && field.contains(HOLE) { "\0" } else { after };
            (line.derive(field), after.is_empty())
        };
        if let Some(array) = options.value("-a") {
            let mut is_done = line.sketch().trim_matches(is_blank).is_empty();
            let mut fields = Vec::new();
            while !is_done {
                let (field, is_last) = next_field(false);
                fields.push(loose_if_unknown(field));
                is_done = is_last;
            }
            self.set_array(array.sketch(), fields);
        } else if options.operands.is_empty() {
            self.set_variable("REPLY", line.clone());
        } else {
            for (index, name) in options.operands.iter().enumerate() {
                let (field, _) = next_field(index + 1 == options.operands.len());
                self.set_variable(name.sketch(), field);
            }
        }
        Outcome::of(&self.shell, succeeds)
    }

    #[inline(never)]
    pub(super) fn read_lines(&mut self, arguments: &[Value]) {
        let options = Options::leading(arguments, "-d -n -O -s -u -C -c");
        let text = self.take_input_text();
        let text = if options.has("-n -O -s -u") { text.derive(HOLE) } else { self.afford(text) };
        let line = |line: &str| {
            loose_if_unknown(text.derive(if options.has("-t -d") { line.trim_end_matches('\n') } else { line }))
        };
        let name = options.operands.first().map_or("MAPFILE", Value::sketch);
        self.set_array(name, text.sketch().split_inclusive('\n').map(line));
    }

    #[inline(never)]
    pub(super) fn getopts(&mut self, arguments: &[Value]) -> Outcome {
        let [letters, name, given @ ..] = arguments else { return Outcome::of(&self.shell, None) };
        let given = if given.is_empty() { self.array(ARGUMENTS).values() } else { given.to_vec() };
        let position = if self.declared("OPTIND").is_some() { self.calculate("OPTIND") } else { Some(1) };
        let position = position.map(|position| position.max(1) as usize);
        let step = position.and_then(|position| next_option(letters.known()?, &given, position));
        let succeeds = step.as_ref().map(|(found, _)| found.is_some());
        let (found, position) = step.unzip();
        let (letter, argument) = found.flatten().unwrap_or((Value::unknown(), Value::unknown()));
        self.set_variable(name.sketch(), letter);
        self.set_variable("OPTARG", argument);
        self.set_variable("OPTIND", position.map_or_else(Value::unknown, |position| position.to_string().into()));
        Outcome::of(&self.shell, succeeds)
    }
}

/// A hole may hold any number of an array's items.
fn loose_if_unknown(item: Value) -> Value {
    if item.known().is_some() && !item.is_tentative() { item } else { item.loosened() }
}

/// The option at `position` with its argument, and the next position. Clusters are not followed.
fn next_option(letters: &str, given: &[Value], position: usize) -> Option<(Option<(Value, Value)>, usize)> {
    let Some(word) = given.get(position - 1) else { return Some((None, position)) };
    let Some(option) = word.known()?.strip_prefix('-').filter(|option| !option.is_empty()) else {
        return Some((None, position));
    };
    let (letter, attached) = option.split_at_checked(1)?;
    match (letters.contains(&format!("{letter}:")), attached) {
        _ if option == "-" => Some((None, position + 1)),
        _ if !letters.contains(letter) => None,
        (true, "") => Some((Some((letter.into(), given.get(position)?.clone())), position + 2)),
        (true, _) | (false, "") => Some((Some((letter.into(), attached.into())), position + 1)),
        (false, _) => None,
    }
}
