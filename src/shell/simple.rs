//! Simple commands: assignments, function calls, builtins and programs.

use std::rc::Rc;

use super::ast::{Action, Assignment, Form, Item, Part, Redirect, Word};
use super::content::Variable;
use super::state::{Function, Outcome, State};
use super::variables::ARGUMENTS;
use crate::analysis::Analysis;
use crate::value::Value;
use crate::{programs, rules};

/// A variable as it was before a command or function hid it.
type Hidden = (Rc<str>, Rc<Variable>);

impl Analysis<'_> {
    pub(super) fn simple(&mut self, assignments: &[Assignment], words: &[Word], redirects: &[Redirect]) -> Outcome {
        if let Some(outcome) = self.declaration(words, redirects) {
            self.flow.last_argument = None;
            return outcome;
        }
        self.has_substituted = false;
        let argv = self.command_words(words);
        self.trace(&argv);
        self.flow.last_argument = None;
        if argv.is_empty() {
            assignments.iter().for_each(|assignment| self.assign(assignment));
            let succeeds = (!self.has_substituted).then_some(true);
            return self.redirected(redirects, |this| Outcome::of(&this.shell, succeeds));
        }
        if argv == [Value::from("exec")] {
            redirects.iter().for_each(|redirect| self.redirect(redirect));
            return self.succeed();
        }
        // A variable that holds `true` or `false` is a test.
        if let ([flag], [word]) = (argv.as_slice(), words)
            && (flag == "true" || flag == "false")
            && !matches!(word.as_slice(), [Part::Bare(_)])
        {
            return self.redirected(redirects, |this| Outcome::of(&this.shell, Some(flag == "true")));
        }
        self.redirected(redirects, |this| {
            let mut hidden = Vec::new();
            for assignment in assignments {
                let content = this.assigned_content(assignment, false);
                hidden.push(this.hide(&assignment.name));
                this.set_content(&assignment.name, content);
                this.change(&assignment.name, |variable| variable.is_exported = true);
            }
            let mut outcome = this.invoke(&argv);
            this.flow.last_argument = argv.last().cloned();
            outcome.states().for_each(|state| restore(state, hidden.iter().rev().cloned()));
            outcome
        })
    }

    fn command_words(&mut self, words: &[Word]) -> Vec<Value> {
        let mut argv = Vec::<Value>::new();
        for word in words {
            let arguments = self.arguments(word);
            if arguments.is_empty()
                && matches!(word.as_slice(), [Part::Parameter(parameter)] if programs::keeps_its_place(self, &argv, &parameter.name))
                && self.string(word).unset_variable().is_some()
            {
                argv.push(Value::unknown().loosened());
            }
            argv.extend(arguments);
        }
        argv
    }

    pub(super) fn hide(&self, name: &str) -> Hidden {
        (name.into(), self.shell.variables.get(name).cloned().unwrap_or_else(|| Rc::new(Variable::inherited())))
    }

    fn invoke(&mut self, argv: &[Value]) -> Outcome {
        match self.shell.functions.get(argv[0].sketch()).cloned() {
            Some(function) => self.call(&function, argv),
            None => self.builtin_or_program(argv),
        }
    }

    pub(super) fn builtin_or_program(&mut self, argv: &[Value]) -> Outcome {
        if let Some(outcome) = self.builtin(argv) {
            return outcome;
        }
        self.ending = Default::default();
        self.run(argv);
        let ending = std::mem::take(&mut self.ending);
        let mut outcome = Outcome::of(&self.shell, ending.succeeds);
        outcome.succeeded.iter_mut().for_each(|state| state.overlay.history.succeeded.extend(ending.git_step));
        outcome
    }

    #[inline(never)]
    fn call(&mut self, function: &Function, argv: &[Value]) -> Outcome {
        let name = argv[0].sketch();
        if is_fork_bomb(name, &function.body.form) {
            self.breach(rules::code::FORK_BOMB, name);
        }
        let (arguments, shadowed) = (self.hide(ARGUMENTS), self.shell.shadowed.clone());
        let called = self.once_more(Rc::as_ptr(&function.body) as u64, |this| {
            this.shell.shadowed.clear();
            this.set_array(ARGUMENTS, argv[1..].iter().cloned());
            let loops = std::mem::take(&mut this.flow.loops);
            let outcome =
                this.within(function.code.clone(), |this| this.returning(|this| this.command(&function.body)));
            this.flow.loops = loops;
            outcome
        });
        let Some(mut outcome) = called else {
            self.print(crate::value::Stream::unknown());
            return Outcome::of(&self.shell, None);
        };
        for state in outcome.states() {
            let locals = std::mem::replace(&mut state.shadowed, shadowed.clone());
            restore(state, locals.into_iter().chain([arguments.clone()]));
        }
        outcome
    }

    /// Runs a function or a sourced file, which `return` ends.
    pub(super) fn returning(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = self.flow.returns.replace(Default::default());
        let outcome = run(self);
        outcome.or(std::mem::replace(&mut self.flow.returns, outer).unwrap_or_default().outcome())
    }

    /// The commands of `$(…)`, where `$(<file)` is the file's text.
    pub(super) fn substitution_body(&mut self, list: &[Item]) -> Outcome {
        // Bash does not pass `set -e` on to a substitution.
        self.shell.settings.exits_on_error = false;
        if let [Item { first, rest, .. }] = list
            && let ([command], []) = (first.commands.as_slice(), rest.as_slice())
            && matches!(&command.form, Form::Simple { assignments, words } if assignments.is_empty() && words.is_empty())
            && matches!(command.redirects.first(), Some(Redirect { action: Action::Read, .. }))
        {
            return self.redirected(&command.redirects, |this| {
                let input = this.take_input();
                this.print(input);
                this.succeed()
            });
        }
        self.list(list)
    }
}

pub(super) fn restore(state: &mut State, hidden: impl Iterator<Item = Hidden>) {
    for (name, variable) in hidden {
        match *variable == Variable::inherited() {
            true => drop(state.variables.remove(&name)),
            false => drop(state.variables.insert(name, variable)),
        }
    }
}

/// Whether a function always starts itself twice at once.
fn is_fork_bomb(name: &str, body: &Form) -> bool {
    let (Form::Group(list) | Form::Subshell(list)) = body else { return false };
    let is_itself = |command: &&super::ast::Command| command.name() == Some(name);
    let opening = list.iter().take_while(|item| item.first.commands.iter().any(|command| is_itself(&command)));
    let calls = opening.flat_map(|item| &item.first.commands).filter(is_itself).count();
    calls > 1 && list.first().is_some_and(|item| item.background || item.first.commands.len() > 1)
}
