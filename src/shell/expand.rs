//! Turns words into arguments: `~`, expansions, splitting and wildcards.

use super::arithmetic::number_value;
use super::ast::{Part, Word};
use super::braces;
use crate::analysis::{Analysis, Port};
use crate::effect::Effect;
use crate::pattern;
use crate::rules::code::UNKNOWN_CODE;
use crate::text::is_name;
use crate::value::{HOLE, Stream, Value};

/// How a piece of text came to be in a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    Quoted,
    /// Written without quotes: wildcards count.
    Bare,
    /// From an unquoted expansion: it is also split.
    Expanded,
}

#[derive(Default)]
struct Field {
    value: Value,
    /// The same text with its quoted parts escaped, once it has an unquoted wildcard.
    pattern: Option<String>,
    /// Quotes make even empty text an argument.
    is_kept: bool,
}

/// The arguments that a word is becoming.
#[derive(Default)]
pub(super) struct Fields {
    done: Vec<Field>,
    current: Field,
    /// Unset where the result is one string.
    pub splits: bool,
    /// The word is more than one expansion, so other text may join a list's first or last item.
    pub has_affixes: bool,
}

impl Fields {
    fn append(&mut self, value: &Value, is_quoted: bool) {
        let (field, text) = (&mut self.current, value.sketch());
        if !is_quoted && field.pattern.is_none() && text.contains(['*', '?', '[', '(', '\\']) {
            field.pattern = Some(pattern::escape(field.value.sketch()));
        }
        if let Some(pattern) = &mut field.pattern {
            pattern.push_str(&if is_quoted { pattern::escape(text) } else { text.into() });
        }
        field.value.push(value);
        field.value.loose |= value.loose;
        field.is_kept |= is_quoted || !text.is_empty();
    }

    /// Ends the current argument.
    pub(super) fn separate(&mut self) {
        let field = std::mem::take(&mut self.current);
        self.done.extend(field.is_kept.then_some(field));
    }

    fn split(&mut self, value: &Value, separators: &str) {
        let is_tentative = value.is_tentative();
        // What was cut from the whole of a listing may be left of a part of it.
        let text = if is_tentative && value.sketch().chars().all(|it| separators.contains(it)) {
            "\0"
        } else {
            value.sketch()
        };
        let piece = |text: &str| {
            if is_tentative || text.contains(HOLE) { value.derive(text).loosened() } else { value.derive(text) }
        };
        let (mut start, mut after_blank) = (0, false);
        for (at, separator) in text.match_indices(|character| separators.contains(character)) {
            self.append(&piece(&text[start..at]), false);
            let is_blank = separator.trim().is_empty();
            // Only a separator that is not blank makes an empty argument.
            let joins_blank = after_blank && at == start;
            after_blank = is_blank && (self.current.is_kept || joins_blank);
            self.current.is_kept |= !is_blank && !joins_blank;
            self.separate();
            start = at + separator.len();
        }
        if start < text.len() || text.is_empty() || is_tentative {
            self.append(&piece(&text[start..]), false);
        }
    }
}

impl Analysis<'_> {
    pub(super) fn push(&mut self, fields: &mut Fields, value: &Value, quoting: Quoting) {
        if quoting != Quoting::Expanded || !fields.splits {
            return fields.append(value, quoting == Quoting::Quoted);
        }
        match self.separators().known() {
            Some(separators) => fields.split(value, separators),
            None => fields.append(&value.derive(HOLE).loosened(), false),
        }
    }

    /// The arguments that `word` stands for.
    pub(super) fn arguments(&mut self, word: &[Part]) -> Vec<Value> {
        match word {
            [Part::Bare(text)] if !text.contains(['*', '?', '[', '(', '{', '~', HOLE]) => {
                return vec![text.as_str().into()];
            }
            [Part::Words(words)] => return words.iter().flat_map(|word| self.arguments(word)).collect(),
            _ => {}
        }
        let has_affixes = word.len() > 1 || matches!(word, [Part::Double(inner)] if inner.len() > 1);
        let mut fields = Fields { splits: true, has_affixes, ..Fields::default() };
        let expanded = self.has_fuel().then(|| braces::expand(word)).flatten();
        for word in expanded.as_ref().map_or_else(|| vec![word], |words| words.iter().map(Word::as_slice).collect()) {
            self.spend(2);
            self.expand_word(word, &mut fields, Quoting::Bare, false);
            fields.separate();
        }
        let mut arguments = Vec::with_capacity(fields.done.len());
        for field in fields.done {
            match field.pattern.filter(|wild| pattern::has_wildcard(wild) && !self.shell.settings.no_globs) {
                Some(wild) if field.value.is_tentative() => {
                    arguments.extend(self.expand_glob(&field.value, &wild).into_iter().map(Value::loosened));
                }
                Some(wild) => arguments.extend(self.expand_glob(&field.value, &wild)),
                None => arguments.push(field.value),
            }
        }
        arguments
    }

    /// A word as one string, with no splitting and no wildcards.
    pub(super) fn string(&mut self, word: &[Part]) -> Value {
        self.joined(word, false).value
    }

    /// The right side of an assignment, where `~` also expands after a colon.
    pub(super) fn assigned_string(&mut self, word: &[Part]) -> Value {
        self.joined(word, true).value
    }

    /// A word as a pattern, in which only the unquoted wildcards count.
    pub(super) fn pattern(&mut self, word: &[Part]) -> Value {
        let field = self.joined(word, false);
        let wild = field.pattern.unwrap_or_else(|| pattern::escape(field.value.sketch()));
        field.value.derive(if pattern::is_cut_short(&wild) { HOLE.into() } else { wild }).certain()
    }

    fn joined(&mut self, word: &[Part], is_assigned: bool) -> Field {
        let mut fields = Fields::default();
        self.expand_word(word, &mut fields, Quoting::Bare, is_assigned);
        fields.current.value.loose = false;
        fields.current
    }

    /// `literal` is how the word's unquoted text counts: inside `${x:-…}` it is split, or quoted.
    pub(super) fn expand_word(&mut self, word: &[Part], fields: &mut Fields, literal: Quoting, is_assigned: bool) {
        let quoting = if literal == Quoting::Quoted { literal } else { Quoting::Expanded };
        for (index, part) in word.iter().enumerate() {
            match part {
                Part::Bare(text) if text.contains('~') => {
                    self.expand_tildes(text, (index == 0, index + 1 == word.len()), is_assigned, fields, literal);
                }
                Part::Bare(text) => self.push(fields, &self.literal(text, true), literal),
                Part::Quoted(text) => fields.append(&self.literal(text, false), true),
                Part::Double(inner) if inner.is_empty() => fields.append(&Value::default(), true),
                Part::Double(inner) => self.nested(|this| this.expand_word(inner, fields, Quoting::Quoted, false)),
                Part::Parameter(parameter) => self.nested(|this| this.parameter(parameter, fields, quoting)),
                Part::Substitution(list) => {
                    let value = self.substitute(list);
                    self.push(fields, &value, quoting);
                }
                Part::Process { list, is_output } => {
                    let run = |this: &mut Self| this.scoped(|this| this.finish_shell(|this| this.list(list)));
                    let pipe = match is_output {
                        // What the command will write there is not known yet, so it counts as run or as printed.
                        true => {
                            let start = self.findings.len();
                            self.with_input(Stream::unknown(), run);
                            let runs_it = self.findings[start..].iter().any(
                                |found| matches!(found.effect, Effect::Breach { rule, .. } if rule == UNKNOWN_CODE),
                            );
                            self.pipe_to(if runs_it { Port::Interpreter } else { Port::Model })
                        }
                        false => {
                            let output = self.capture(run);
                            self.pipe_file(output)
                        }
                    };
                    fields.append(&pipe, true);
                }
                Part::Arithmetic(expression) => {
                    let number = number_value(self.nested(|this| this.arithmetic(expression)));
                    fields.append(&number, true);
                }
                Part::Words(words) => words.iter().for_each(|word| drop(self.string(word))),
                Part::Assignment(assignment) => {
                    fields.append(&format!("{}=", assignment.name).into(), true);
                    self.expand_word(&assignment.value, fields, literal, true);
                }
            }
        }
    }

    /// Text of the script itself. A hole in it stands for what the outer shell put there.
    fn literal(&self, text: &str, is_bare: bool) -> Value {
        if !text.contains(HOLE) {
            return text.into();
        }
        let mut value = self.site.code.hole.derive(text);
        value.loose = is_bare;
        value
    }

    #[inline(never)]
    fn expand_tildes(
        &mut self,
        text: &str,
        edges: (bool, bool),
        is_assigned: bool,
        fields: &mut Fields,
        literal: Quoting,
    ) {
        let (starts_word, ends_word) = edges;
        // Bash also expands an argument that only looks like an assignment, such as dd's `of=~/x`.
        let name =
            text.split_once('=').map(|(name, _)| name).filter(|name| starts_word && fields.splits && is_name(name));
        let (head, text) = text.split_at(name.map_or(0, |name| name.len() + 1));
        self.push(fields, &head.into(), literal);
        let in_list = is_assigned || name.is_some();
        for (index, item) in text.split_inclusive(|character| in_list && character == ':').enumerate() {
            let end = item.find(['/', ':']).or(ends_word.then_some(item.len()));
            let user = end.and_then(|end| item[..end].strip_prefix('~')).filter(|_| index > 0 || starts_word);
            let home = user.and_then(|user| self.home_of(user));
            home.iter().for_each(|home| fields.append(home, true));
            self.push(fields, &self.literal(&item[home.and(end).unwrap_or(0)..], true), literal);
        }
    }
}
