//! `$name` and every form of `${…}`.

use super::arithmetic::number_value;
use super::ast::{Operator, Parameter, Part, bare};
use super::content::{Array, Content, Key};
use super::edits::edit;
use super::expand::{Fields, Quoting};
use super::trials::MAX_ALTERNATIVES;
use super::variables::ARGUMENTS;
use crate::analysis::Analysis;
use crate::text::is_name;
use crate::value::{HOLE, Source, Value};

enum Subject {
    Unset,
    One(Value),
    /// The items of `@`, or of `*`, which joins them when it is quoted.
    Many {
        items: Vec<Value>,
        joins: bool,
    },
}

impl Analysis<'_> {
    pub(super) fn parameter(&mut self, parameter: &Parameter, fields: &mut Fields, quoting: Quoting) {
        let subject = self.subject(parameter);
        if let Operator::Test { sign, colon } = parameter.operator {
            return self.test_parameter(parameter, subject, (sign, colon), fields, quoting);
        }
        let subject = match subject {
            Subject::Unset if !parameter.length => {
                self.operate(parameter, Subject::Unset);
                return self.push(fields, &self.unset_value(&parameter.name), quoting);
            }
            Subject::Unset => Subject::One(self.unset_value(&parameter.name)),
            subject => subject,
        };
        let result = match subject {
            Subject::One(value) if parameter.length => {
                Subject::One(number_value(value.certain().known().map(|text| text.chars().count() as i64)))
            }
            Subject::Many { items, .. } if parameter.length => Subject::One(count(&items)),
            subject => self.operate(parameter, subject),
        };
        self.push_subject(result, fields, quoting);
    }

    fn push_subject(&mut self, subject: Subject, fields: &mut Fields, quoting: Quoting) {
        match subject {
            Subject::Unset => self.push(fields, &Value::default(), quoting),
            Subject::One(value) => self.push(fields, &self.afford(value), quoting),
            Subject::Many { items, joins: true } if quoting == Quoting::Quoted || !fields.splits => {
                let separator = String::from_iter(self.separators().sketch().chars().take(1));
                self.push(fields, &self.afford(Value::join_words(&items, &separator)), quoting);
            }
            // Bash's ways with a list that is unquoted, or made one string, are only regular under the usual separators.
            Subject::Many { items, .. }
                if (quoting != Quoting::Quoted || !fields.splits) && !self.has_usual_separators(fields.splits) =>
            {
                self.push(fields, &Value::join(&items, " ").derive(HOLE), quoting);
            }
            Subject::Many { items, .. } if has_unsure_joins(&items, fields, quoting) => {
                self.push(fields, &Value::join(&items, " ").derive(HOLE).loosened(), quoting);
            }
            Subject::Many { items, .. } if !fields.splits => {
                self.push(fields, &self.afford(Value::join_words(&items, " ")), quoting);
            }
            Subject::Many { items, .. } => {
                for (index, item) in items.into_iter().enumerate() {
                    if index > 0 {
                        fields.separate();
                    }
                    self.push(fields, &self.afford(item), quoting);
                }
            }
        }
    }

    fn has_usual_separators(&self, splits: bool) -> bool {
        let all = self.separators();
        all.sketch().starts_with(' ') || splits && all.sketch().trim().is_empty()
    }

    fn items(&self, array: &Array, joins: bool) -> Subject {
        self.spend(array.items.len());
        let is_affordable = self.has_fuel() || array.items.len() <= 16;
        let items = if is_affordable { array.values() } else { vec![Value::unknown().loosened()] };
        Subject::Many { items, joins }
    }

    fn subject(&mut self, parameter: &Parameter) -> Subject {
        let name = parameter.name.as_str();
        let index = parameter.index.as_deref();
        let all = if let Some([Part::Quoted(all)]) = index { Some(all.as_str()) } else { None };
        if let Some(all @ ("@" | "*")) = all {
            let mut array = match self.content(name) {
                // A variable of which nothing is known may also be unset.
                Content::Scalar(value) if value.sketch() == "\0" => Array::of([value.loosened()]),
                content => content.into_array(),
            };
            if parameter.indirect && !array.is_vague {
                array = Array::of(array.items.keys().map(|key| match key {
                    Key::Index(index) => number_value(Some(*index)),
                    Key::Name(name) => name.as_str().into(),
                }));
            } else if parameter.indirect {
                array = Array::unknown(Vec::new());
            }
            return self.items(&array, all == "*");
        }
        let subject = match index {
            Some(index) => {
                let array = self.array(name);
                let key = self.key(&array, index);
                let any_item = |_: &Self| {
                    let items = array.items.values().take(MAX_ALTERNATIVES).map(|item| item.derive(item.sketch()));
                    array.get(None).into_iter().chain(items).collect()
                };
                let chosen = if key.is_none() { self.choose(any_item) } else { None };
                chosen.or_else(|| array.get(key.as_ref())).map_or(Subject::Unset, Subject::One)
            }
            None => self.named(name),
        };
        match subject {
            Subject::One(name) if parameter.indirect => {
                let name = name.certain();
                let name = name.known().filter(|name| !name.contains('[') && parameter.operator != Operator::Other);
                name.map_or(Subject::One(Value::unknown()), |name| self.named(name))
            }
            _ if parameter.indirect => Subject::One(Value::unknown()),
            subject => subject,
        }
    }

    /// The key that an index stands for, if it is known.
    pub(super) fn key(&mut self, array: &Array, index: &[Part]) -> Option<Key> {
        if array.is_associative {
            return self.string(index).certain().known().map(|name| Key::Name(name.trim_matches('\'').into()));
        }
        match self.arithmetic(index)? {
            index @ 0.. => Some(Key::Index(index)),
            from_end => (!array.is_vague).then(|| Key::Index(array.end() + from_end)),
        }
    }

    fn named(&self, name: &str) -> Subject {
        let value = match name {
            "@" | "*" => return self.items(&self.array(ARGUMENTS), name == "*"),
            "#" => {
                let arguments = self.array(ARGUMENTS);
                Some(number_value((!arguments.is_vague).then_some(arguments.items.len() as i64)))
            }
            "?" => Some(number_value(self.shell.status)),
            "0" => Some(self.assigned("!0").unwrap_or_else(Value::unknown)),
            "BASH_SOURCE" => self.assigned(name),
            // Zsh and fish give every item of an array, where bash gives the first.
            _ if (self.shell.settings.is_zsh || self.shell.settings.is_fish) && self.array(name).items.len() > 1 => {
                return self.items(&self.array(name), false);
            }
            _ if is_name(name) => self.assigned(name),
            _ => match name.parse::<i64>() {
                Ok(position) => self.array(ARGUMENTS).get(Some(&Key::Index(position - 1))),
                Err(_) => Some(Value::unknown()),
            },
        };
        value.map_or(Subject::Unset, |value| Subject::One(value.derive(value.sketch())))
    }

    fn test_parameter(
        &mut self,
        parameter: &Parameter,
        subject: Subject,
        test: (u8, bool),
        fields: &mut Fields,
        quoting: Quoting,
    ) {
        let (sign, colon) = test;
        let value = match &subject {
            Subject::Unset => None,
            Subject::One(value) => Some(value.clone()),
            Subject::Many { items, .. } => (!items.is_empty()).then(|| Value::join(items, " ")),
        };
        let is_missing = match &value {
            None => Some(true),
            Some(value) if value.is_tentative() => None,
            Some(value) if value.sketch().is_empty() => Some(colon),
            Some(value) => (!value.may_be_empty()).then_some(false),
        };
        // An unknown value is tried once more as one that brings the operand in.
        let may_bring = is_missing.is_none() && sign != b'?' && !parameter.first.is_empty();
        let is_missing = if may_bring { self.choose(|_| vec![None, Some(sign != b'+')]).flatten() } else { is_missing };
        match (sign, is_missing) {
            (b'+', Some(true)) if matches!(subject, Subject::Many { .. }) => {}
            (b'+', Some(true)) => self.push_subject(Subject::Unset, fields, quoting),
            (b'+', Some(false)) | (b'-', Some(true)) => {
                self.push(fields, &Value::default(), quoting);
                self.expand_word(&parameter.first, fields, quoting, false);
            }
            (_, Some(false)) => self.push_subject(subject, fields, quoting),
            _ => {
                let expand = |this: &mut Self| this.string(&parameter.first);
                let other = if is_missing.is_some() { expand(self) } else { self.perhaps(expand) };
                let result = match (sign, value) {
                    (b'=', _) if is_missing.is_some() => other,
                    (b'+', _) => other.derive(HOLE),
                    (_, Some(listing)) if listing.is_tentative() => listing,
                    // After `${x:?}` the shell only goes on if the variable is set after all.
                    (_, value) => value.filter(|_| is_missing.is_none()).unwrap_or_else(Value::unknown).derive(HOLE),
                };
                if matches!(sign, b'=' | b'?')
                    && is_name(&parameter.name)
                    && parameter.index.is_none()
                    && !parameter.indirect
                {
                    self.set_variable(&parameter.name, result.clone());
                }
                let is_list = matches!(subject, Subject::Many { .. });
                self.push(fields, &if is_list { result.loosened() } else { result }, quoting);
            }
        }
    }

    fn operate(&mut self, parameter: &Parameter, subject: Subject) -> Subject {
        match &subject {
            _ if parameter.operator == Operator::None => subject,
            Subject::One(value) if !value.may_be_empty() => self.apply_operator(parameter, subject),
            Subject::Many { items, .. } if !items.iter().all(Value::may_be_empty) => {
                self.apply_operator(parameter, subject)
            }
            // With nothing to work on, bash may not expand the operands.
            _ => self.perhaps(|this| this.apply_operator(parameter, subject)),
        }
    }

    fn apply_operator(&mut self, parameter: &Parameter, subject: Subject) -> Subject {
        let operator = parameter.operator;
        // In zsh, a letter after the colon is a modifier.
        if let (Operator::Slice, Subject::One(value), true) = (operator, &subject, self.shell.settings.is_zsh)
            && let Some(modifier) = bare(&parameter.first).filter(|text| text.starts_with(char::is_alphabetic))
        {
            let is_head = modifier == "h" && parameter.second.is_none();
            return Subject::One(value.derive(if is_head { crate::path::parent(value.sketch()) } else { "\0" }));
        } else if operator == Operator::Slice {
            return self.slice(parameter, subject);
        }
        let pattern = self.pattern(&parameter.first);
        let replacement = parameter.second.as_ref().map(|word| self.string(word)).unwrap_or_default();
        let apply = |value: &Value| {
            self.spend(value.sketch().len());
            let edited = pattern
                .known()
                .filter(|_| self.has_fuel())
                .and_then(|pattern| edit(operator, value.sketch(), pattern, replacement.sketch()));
            let mut result = value.derive(edited.unwrap_or_else(|| HOLE.into()));
            result.pick = result
                .pick
                .take()
                .filter(|_| result.sketch().trim_end_matches('/') == value.sketch().trim_end_matches('/'));
            result
                .sources
                .extend(replacement.sources.iter().filter(|source| !matches!(source, Source::Unset(_))).cloned());
            result.loose = value.loose;
            result
        };
        match subject {
            Subject::Many { items, joins } => Subject::Many { items: items.iter().map(apply).collect(), joins },
            Subject::One(value) => Subject::One(apply(&value)),
            Subject::Unset => subject,
        }
    }

    fn slice(&mut self, parameter: &Parameter, subject: Subject) -> Subject {
        let offset = self.arithmetic(&parameter.first);
        let length = parameter.second.as_ref().map_or(Some(i64::MAX), |length| self.arithmetic(length));
        let range = |size: usize| {
            let (size, offset, length) = (size as i64, offset?, length?);
            let start = if offset < 0 { size + offset } else { offset.min(size) };
            let end = if length < 0 { size + length } else { start.saturating_add(length).min(size) };
            Some(if start < 0 || end < start { 0..0 } else { start as usize..end as usize })
        };
        match subject {
            Subject::Many { mut items, joins } => {
                if parameter.index.is_none() {
                    items.insert(0, Value::unknown());
                }
                let array = self.array(&parameter.name);
                let is_dense = parameter.index.is_none() || array.end() as usize == items.len();
                let is_sure = |range: &std::ops::Range<usize>| {
                    let counted = if length == Some(i64::MAX) && offset >= Some(0) { range.start } else { items.len() };
                    is_dense && !items[..counted].iter().any(|item| item.loose)
                };
                let unknown = || vec![Value::join(&items, " ").derive(HOLE).loosened()];
                Subject::Many {
                    items: range(items.len()).filter(is_sure).map_or_else(unknown, |range| items[range].to_vec()),
                    joins,
                }
            }
            Subject::One(value) => {
                let characters: Vec<_> = value.sketch().chars().collect();
                let range = range(characters.len()).filter(|_| value.known().is_some());
                // A few characters are how people check a secret without showing it.
                let is_glimpse = length.is_some_and(|length| (0..=8).contains(&length))
                    || offset.is_some_and(|offset| (-8..0).contains(&offset));
                Subject::One(match range {
                    Some(range) => value.derive(characters[range].iter().collect::<String>()),
                    None if is_glimpse => Value::unknown(),
                    None => value.derive(HOLE),
                })
            }
            Subject::Unset => subject,
        }
    }
}

/// Whether an item may vanish where that changes its neighbour: at an end that other text joins, or within one string.
fn has_unsure_joins(items: &[Value], fields: &Fields, quoting: Quoting) -> bool {
    match items {
        [_, _, ..] if !fields.splits => quoting != Quoting::Quoted && items.iter().any(Value::may_be_empty),
        [first, .., last] => fields.has_affixes && [first, last].iter().any(|end| end.loose && end.pick.is_none()),
        _ => false,
    }
}

fn count(items: &[Value]) -> Value {
    number_value((!items.iter().any(|item| item.loose)).then_some(items.len() as i64))
}
