//! Where a command's input comes from and where its output goes.

use std::rc::Rc;

use super::ast::{Action, Redirect};
use super::state::Outcome;
use crate::analysis::{Analysis, Input, Port};
use crate::effect::WriteMode;
use crate::value::{Stream, Value};

impl Analysis<'_> {
    pub(super) fn redirected(&mut self, redirects: &[Redirect], run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if redirects.is_empty() {
            return run(self);
        }
        let (ports, input) = (self.shell.ports.clone(), self.shell.input.clone());
        redirects.iter().for_each(|redirect| self.redirect(redirect));
        let is_input_replaced = !self.shell.input.is_at(&input);
        let undo = |state: &mut super::State| {
            state.ports = ports.clone();
            if is_input_replaced {
                state.input = input.clone();
            }
        };
        let marks = self.flow.marks();
        let mut outcome = run(self);
        outcome.states().chain(self.flow.left_since(marks)).for_each(undo);
        outcome
    }

    #[inline(never)]
    pub(super) fn redirect(&mut self, redirect: &Redirect) {
        let word = match redirect.action {
            Action::HereDocument | Action::HereString => self.string(redirect.word()),
            _ => self.arguments(redirect.word()).into_iter().next().unwrap_or_default(),
        };
        let copied = word.sketch().trim_end_matches('-').parse::<u32>();
        let input = match redirect.action {
            Action::HereDocument => word.into(),
            Action::HereString => Stream::line(word),
            Action::Read => self.read(&word),
            Action::CopyInput => {
                copied.map_or_else(|_| Stream::unknown(), |from| self.read(&format!("/dev/fd/{from}").into()))
            }
            Action::CopyOutput => {
                return match copied {
                    Ok(from) => self.connect(redirect.descriptor.unwrap_or(1), self.port(from)),
                    Err(_) if word == *"-" => self.connect(redirect.descriptor.unwrap_or(1), Port::Nowhere),
                    Err(_) => self.redirect_output(redirect.descriptor, &word, false, true),
                };
            }
            Action::Write { append, both } => return self.redirect_output(redirect.descriptor, &word, append, both),
        };
        match redirect.descriptor {
            None | Some(0) => self.shell.input = Input::new(input),
            Some(other) => self.connect(other, Port::Source(Rc::new(input))),
        }
    }

    fn redirect_output(&mut self, descriptor: Option<u32>, file: &Value, append: bool, both: bool) {
        let is_forced = || self.site.text().contains(">|");
        let keeps = append || self.shell.settings.no_clobber && !is_forced();
        let port = self.open(file, if keeps { WriteMode::Append } else { WriteMode::Replace });
        if both {
            self.connect(2, port.clone());
        }
        self.connect(descriptor.unwrap_or(1), port);
    }
}
