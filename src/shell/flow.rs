//! Lists, pipelines and branches: which commands may run, and in what state.

use super::ast::{Arm, ArmEnd, Command, Form, Item, Join, List, Part, Pipeline};
use super::content::Content;
use super::state::{Function, Outcome, State, either};
use super::variables::FOLDER;
use crate::analysis::Analysis;
use crate::pattern;
use crate::value::{Stream, Value};

/// How many combinations of its variables' values one command is tried with.
const MAX_TRIES: usize = 48;
/// The same once fuel is getting low. Up to this many, the alternatives within its words are told apart as well.
const FEW_TRIES: usize = 6;

impl Analysis<'_> {
    /// Runs `run` from `state`, if that point can be reached.
    pub(super) fn resume(&mut self, state: Option<State>, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let Some(state) = state.filter(|_| !self.has_given_up()) else { return Outcome::default() };
        self.shell = state;
        run(self)
    }

    pub(super) fn succeed(&self) -> Outcome {
        Outcome::of(&self.shell, Some(true))
    }

    pub(super) fn list(&mut self, list: &[Item]) -> Outcome {
        let mut outcome = self.succeed();
        for (index, item) in list.iter().enumerate() {
            let state = if index == 0 { Some(self.shell.clone()) } else { outcome.merged() };
            let outer = self.if_set_after_all.take();
            outcome = self.resume(state, |this| this.item(item));
            // A script that stops for want of a variable goes on in a shell that has it.
            let fallback = std::mem::replace(&mut self.if_set_after_all, outer);
            match fallback {
                Some(state) if outcome.states().next().is_none() => outcome = Outcome::of(&state, Some(true)),
                Some(_) if self.flow.is_testing => self.if_set_after_all = fallback,
                _ => {}
            }
        }
        outcome
    }

    /// Runs commands whose failure is an answer, and so does not end a script under `set -e`.
    pub(super) fn testing(&mut self, is_testing: bool, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = self.flow.is_testing;
        self.flow.is_testing |= is_testing;
        let outcome = run(self);
        self.flow.is_testing = outer;
        outcome
    }

    fn item(&mut self, item: &Item) -> Outcome {
        if item.background { self.in_background(item) } else { self.joined_pipelines(item) }
    }

    #[inline(never)]
    fn in_background(&mut self, item: &Item) -> Outcome {
        self.scoped(|this| this.finish_shell(|this| this.joined_pipelines(item)));
        self.succeed()
    }

    fn joined_pipelines(&mut self, item: &Item) -> Outcome {
        let mut outcome = self.testing(!item.rest.is_empty(), |this| this.pipeline(&item.first));
        for (index, (join, pipeline)) in item.rest.iter().enumerate() {
            let state = if *join == Join::And { outcome.succeeded.take() } else { outcome.failed.take() };
            let is_tested = index + 1 < item.rest.len();
            outcome = outcome.or(self.resume(state, |this| this.testing(is_tested, |this| this.pipeline(pipeline))));
        }
        outcome
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Outcome {
        if pipeline.negated {
            return self.testing(true, |this| this.split(&pipeline.commands, 1)).negated();
        }
        let mut outcome = self.split(&pipeline.commands, 1);
        // A compound command fails only through a command inside, which has been looked at already.
        let is_judged = pipeline.commands.len() > 1
            || matches!(pipeline.commands[0].form, Form::Simple { .. } | Form::Subshell(_) | Form::Conditional(_));
        if is_judged && !self.flow.is_testing {
            let stopped = outcome.failed.take_if(|state| state.settings.exits_on_error);
            stopped.filter(|_| outcome.succeeded.is_none()).into_iter().for_each(|state| self.flow.exits.add(state));
        }
        outcome
    }

    /// Runs the commands once for each value that the folder and their variables may have.
    fn split(&mut self, commands: &[Command], tries: usize) -> Outcome {
        let most = if self.has_spare_fuel() { MAX_TRIES } else { FEW_TRIES };
        let has_choices = |name: &str| {
            let variable = self.declared(name).filter(|it| (2..=most / tries).contains(&it.choices.len()))?;
            Some((name.to_owned(), variable.clone()))
        };
        let uses_folder =
            |command: &Command| matches!(command.form, Form::Simple { .. } | Form::For { .. } | Form::Conditional(_));
        let find = |command: &Command| {
            uses_folder(command).then(|| has_choices(FOLDER)).flatten().or_else(|| command.find_variable(&has_choices))
        };
        let may_split = self.shell.has_choices && self.has_fuel();
        match may_split.then(|| commands.iter().find_map(find)).flatten() {
            Some((name, variable)) => self.for_each_choice(&name, &variable.choices, commands, tries),
            None if tries <= FEW_TRIES && commands.iter().any(Command::may_have_alternatives) => {
                self.with_each_alternative(commands)
            }
            None => self.piped(commands),
        }
    }

    #[inline(never)]
    fn for_each_choice(&mut self, name: &str, choices: &[Content], commands: &[Command], tries: usize) -> Outcome {
        let (start, mut outcome) = (self.shell.clone(), Outcome::default());
        for choice in choices {
            self.shell = start.clone();
            // A variable that some path assigns is not one that was forgotten.
            let is_only_named = || crate::places::secrets::names_a_secret(name) && self.world.var(name).is_none();
            let is_forgotten =
                *choice == Content::Inherited && (self.inherited(name) == Content::Unset || is_only_named());
            let choice = if is_forgotten { Content::Scalar(Value::unknown()) } else { choice.clone() };
            self.change(name, |variable| variable.choices = vec![choice]);
            let tried = self.split(commands, tries * choices.len());
            outcome = self.or_retried(outcome, tried);
        }
        outcome
    }

    pub(super) fn piped(&mut self, commands: &[Command]) -> Outcome {
        let [first @ .., last] = commands else { return self.succeed() };
        if first.is_empty() {
            return self.command(last);
        }
        let stage = |this: &mut Self, command, input: Option<Stream>| {
            let run = |this: &mut Self| this.scoped(|this| this.finish_shell(|this| this.command(command)));
            match input {
                Some(input) => this.with_input(input, run),
                None => run(this),
            }
        };
        let mut input = None;
        for command in first {
            input = Some(self.capture(|this| stage(this, command, input)));
        }
        // What the last command prints is the doing of the whole line.
        let outer = self.flow.pipeline_start.replace((last.range.start, first[0].range.start));
        stage(self, last, input);
        self.flow.pipeline_start = outer;
        Outcome::of(&self.shell, None)
    }

    pub(super) fn command(&mut self, command: &Command) -> Outcome {
        let start = self.flow.pipeline_start.filter(|(last, _)| *last == command.range.start).map(|(_, first)| first);
        let outer = std::mem::replace(&mut self.site.range, start.unwrap_or(command.range.start)..command.range.end);
        self.spend(20);
        let outcome = self.nested(|this| match &command.form {
            Form::Simple { assignments, words } => this.simple(assignments, words, &command.redirects),
            form => this.redirected(&command.redirects, |this| this.compound(form)),
        });
        self.site.range = outer;
        outcome
    }

    fn compound(&mut self, form: &Form) -> Outcome {
        match form {
            Form::Simple { .. } => self.succeed(),
            Form::Group(list) => self.list(list),
            Form::Subshell(list) => {
                self.scoped(|this| this.finish_shell(|this| this.list(list)));
                Outcome::of(&self.shell, None)
            }
            Form::If { branches, otherwise } => self.branches(branches, otherwise),
            Form::While { until, test, body } => self.while_loop(*until, test, body),
            Form::For { name, words, body, is_menu } => self.for_loop(name, words, body, *is_menu),
            Form::Count { start, test, step, body } => self.counting_loop(start, test, step, body),
            Form::Case { subject, arms } => self.case(subject, arms),
            Form::Function { name, body } => {
                let function = Function { body: body.clone(), code: self.site.code.clone() };
                self.shell.functions.insert(name.as_str().into(), function);
                self.succeed()
            }
            Form::Arithmetic(expression) => {
                let number = self.arithmetic(expression);
                Outcome::of(&self.shell, number.map(|number| number != 0))
            }
            Form::Conditional(words) => self.conditional(words),
        }
    }

    fn branches(&mut self, branches: &[(List, List)], otherwise: &List) -> Outcome {
        let (mut untaken, mut outcome) = (Some(self.shell.clone()), Outcome::default());
        for (test, body) in branches {
            let tested = self.resume(untaken, |this| this.testing(true, |this| this.list(test)));
            outcome = outcome.or(self.resume(tested.succeeded, |this| this.list(body)));
            untaken = tested.failed;
        }
        outcome.or(self.resume(untaken, |this| this.list(otherwise)))
    }

    fn case(&mut self, subject: &[Part], arms: &[Arm]) -> Outcome {
        let subject = self.string(subject).certain();
        let (mut unmatched, mut falling, mut outcome) = (Some(self.shell.clone()), None, Outcome::default());
        for arm in arms {
            let tested = self.resume(unmatched, |this| {
                let answers: Vec<_> =
                    arm.patterns.iter().map(|word| arm_matches(&this.pattern(word), &subject)).collect();
                let matches = if answers.contains(&Some(true)) {
                    Some(true)
                } else {
                    (!answers.contains(&None)).then_some(false)
                };
                Outcome::of(&this.shell, matches)
            });
            unmatched = tested.failed;
            let ended = self.resume(either(tested.succeeded, falling.take()), |this| this.list(&arm.body));
            match arm.end {
                ArmEnd::Stop => outcome = outcome.or(ended),
                ArmEnd::FallThrough => falling = ended.merged(),
                ArmEnd::KeepMatching => unmatched = either(unmatched, ended.merged()),
            }
        }
        let is_sure = arms.iter().all(|arm| arm.end == ArmEnd::Stop).then_some(true);
        outcome.or(self.resume(either(unmatched, falling), |this| Outcome::of(&this.shell, is_sure)))
    }
}

fn arm_matches(pattern: &Value, subject: &Value) -> Option<bool> {
    if pattern == "*" { Some(true) } else { pattern::try_match(pattern.known()?, subject.known()?) }
}
