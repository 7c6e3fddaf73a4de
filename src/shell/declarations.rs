//! Assignments, and the builtins that declare variables.

use super::arithmetic::number_value;
use super::ast::{Assignment, DECLARATIONS, Part, Redirect, Word, bare};
use super::content::{Array, Content, Key};
use super::state::Outcome;
use crate::analysis::Analysis;
use crate::text::{is_name, listed};
use crate::value::{HOLE, Value};

impl Analysis<'_> {
    pub(super) fn assign(&mut self, assignment: &Assignment) {
        let content = self.assigned_content(assignment, false);
        self.set_content(&assignment.name, content);
    }

    pub(super) fn assigned_content(&mut self, assignment: &Assignment, is_associative: bool) -> Content {
        let name = &assignment.name;
        if let [Part::Words(elements)] = assignment.value.as_slice() {
            let old = self.array(name);
            let is_associative = is_associative || old.is_associative;
            let mut array = if assignment.append { old } else { Array { is_associative, ..Array::default() } };
            for element in elements {
                match element.as_slice() {
                    [Part::Assignment(keyed)] => self.assign_item(&mut array, keyed),
                    _ => self.arguments(element).into_iter().for_each(|value| array.push(value)),
                }
            }
            return Content::Array(array);
        }
        if assignment.index.is_some() || matches!(self.content(name), Content::Array(_)) {
            let mut array = self.array(name);
            self.assign_item(&mut array, assignment);
            return Content::Array(array);
        }
        let mut value = self.assigned_string(&assignment.value);
        self.trace(std::slice::from_ref(&value));
        let old =
            if assignment.append { self.afford(self.assigned(name).unwrap_or_default()) } else { Value::default() };
        if self.declared(name).is_some_and(|variable| variable.is_integer) {
            value = number_value(self.calculate(&format!("{}+({})", old.sketch(), value.sketch())));
        } else if assignment.append {
            value = Value::join([&old, &value], "");
        }
        Content::Scalar(value)
    }

    fn assign_item(&mut self, array: &mut Array, assignment: &Assignment) {
        let key = assignment.index.as_ref().map_or(Some(Key::Index(0)), |index| self.key(array, index));
        let value = self.assigned_string(&assignment.value);
        let old = array.get(key.as_ref()).filter(|_| assignment.append).unwrap_or_default();
        let value = Value::join([&old, &value], "");
        match key.filter(|_| !array.is_vague) {
            Some(key) => drop(array.items.insert(key, value)),
            None => *array = Array::unknown(value.either(&array.get(None).unwrap_or_default()).sources),
        }
    }

    /// `declare` and its kind, if that is what the command is.
    pub(super) fn declaration(&mut self, words: &[Word], redirects: &[Redirect]) -> Option<Outcome> {
        let skipped = words.iter().take_while(|word| matches!(bare(word), Some("builtin" | "command"))).count();
        let (first, operands) = words[skipped..].split_first()?;
        let builtin = bare(first).filter(|name| listed(DECLARATIONS, name))?;
        Some(self.declare_all(builtin, operands, redirects))
    }

    #[inline(never)]
    fn declare_all(&mut self, builtin: &str, operands: &[Word], redirects: &[Redirect]) -> Outcome {
        let (mut letters, mut declared) = (String::new(), Vec::new());
        for operand in operands {
            let is_several = |value: &Word| super::braces::expand(value).is_some_and(|words| words.len() > 1);
            let arguments = match operand.as_slice() {
                // With braces it is ordinary arguments, unlike a plain assignment.
                [Part::Assignment(assignment)] if is_several(&assignment.value) => {
                    self.arguments(&[&[Part::Quoted(format!("{}=", assignment.name))], &assignment.value[..]].concat())
                }
                // A reference or a new local variable has nothing of the array that had its name.
                [Part::Assignment(assignment)]
                    if (letters.contains('n') && builtin != "export"
                        || self.makes_local(builtin, &letters, &assignment.name))
                        && assignment.index.is_none()
                        && !matches!(assignment.value[..], [Part::Words(_)]) =>
                {
                    let value = self.assigned_string(&assignment.value);
                    self.trace(std::slice::from_ref(&value));
                    declared.push((assignment.name.clone(), Some(Content::Scalar(value))));
                    continue;
                }
                [Part::Assignment(assignment)] => {
                    declared.push((
                        assignment.name.clone(),
                        Some(self.assigned_content(assignment, letters.contains('A'))),
                    ));
                    continue;
                }
                word => self.arguments(word),
            };
            for argument in arguments {
                match (argument.sketch().strip_prefix('-'), argument.assignment()) {
                    (Some(options), _) => letters += options,
                    (_, Some((name, value))) => {
                        // More words may follow within the hole, and assign again.
                        let value = if argument.loose && !value.is_tentative() { value.derive(HOLE) } else { value };
                        declared.push((name.into(), Some(Content::Scalar(value))));
                    }
                    _ => declared.push((argument.sketch().into(), None)),
                }
            }
        }
        self.redirected(redirects, |this| {
            let is_listing = letters.contains('p')
                || operands.iter().all(|word| bare(word).is_some_and(|text| text.starts_with('-')));
            if letters.contains(['f', 'F']) {
                return Outcome::of(&this.shell, None);
            } else if is_listing && builtin != "local" {
                let names: Vec<_> = declared.into_iter().map(|(name, _)| name).collect();
                this.print_environment(builtin != "export" && !letters.contains('x'), &names);
            } else {
                declared.into_iter().for_each(|(name, content)| this.declare(builtin, &letters, &name, content));
            }
            this.succeed()
        })
    }

    fn makes_local(&self, builtin: &str, letters: &str, name: &str) -> bool {
        let is_local =
            listed("local declare typeset", builtin) && !letters.contains('g') && self.flow.returns.is_some();
        is_local && !self.shell.shadowed.contains_key(name)
    }

    fn declare(&mut self, builtin: &str, letters: &str, name: &str, content: Option<Content>) {
        if !is_name(name) {
            self.shell.is_open |= name.contains(HOLE);
            // Each hole may be empty.
            let shortest = name.replace(HOLE, "");
            if is_name(&shortest) {
                self.perhaps(|this| this.declare(builtin, letters, &shortest, content));
            }
            return;
        }
        if self.makes_local(builtin, letters, name) {
            let (name, hidden) = self.hide(name);
            self.shell.shadowed.insert(name.clone(), hidden);
            self.rebind(&name, Content::Unset);
        }
        if letters.contains('n') && listed("local declare typeset", builtin) {
            let target = content.and_then(|content| content.into_array().get(Some(&Key::Index(0)))).map(Value::certain);
            let target = target.as_ref().map(Value::sketch).filter(|target| is_name(target) && *target != name);
            let content = target.map_or(Content::Scalar(Value::unknown()), |target| Content::Reference(target.into()));
            return self.rebind(name, content);
        }
        let content = match content {
            // Changes of case are not followed.
            _ if letters.contains(['l', 'u']) && builtin != "export" => Some(Content::Scalar(Value::unknown())),
            Some(Content::Scalar(value)) if letters.contains('i') => {
                Some(Content::Scalar(number_value(self.calculate(value.sketch()))))
            }
            None if letters.contains('A') => Some(Content::Array(Array { is_associative: true, ..self.array(name) })),
            content => content,
        };
        content.into_iter().for_each(|content| self.set_content(name, content));
        self.change(name, |variable| {
            variable.is_integer |= letters.contains('i');
            variable.is_exported |= letters.contains('x');
            if builtin == "export" {
                variable.is_exported = !letters.contains('n');
            }
        });
    }

    pub(super) fn unset_builtin(&mut self, arguments: &[Value]) {
        let [are_functions, are_references] = ["-f", "-n"].map(|option| arguments.contains(&option.into()));
        for argument in arguments.iter().map(Value::sketch) {
            match argument.strip_suffix(']').and_then(|item| item.split_once('[')) {
                _ if are_functions => drop(self.shell.functions.remove(argument)),
                Some((name, index)) => {
                    let mut array = self.array(name);
                    match self.key(&array, &[Part::Quoted(index.into())]).filter(|_| !array.is_vague) {
                        Some(key) => drop(array.items.remove(&key)),
                        None => array = Array::unknown(Vec::new()),
                    }
                    self.set_content(name, Content::Array(array));
                }
                None if is_name(argument) && are_references => self.rebind(argument, Content::Unset),
                None if is_name(argument) => self.unset(argument),
                None => {}
            }
        }
    }
}
