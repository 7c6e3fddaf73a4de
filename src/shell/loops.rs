//! Loops: followed round by round while they are decided, and then until nothing more changes.

use super::ast::{Item, Part};
use super::state::{Exits, Outcome, State, either};
use crate::analysis::{Analysis, Printed};
use crate::value::{HOLE, Source, Value};

/// Rounds after which a loop's changing variables become unknown.
const MAX_DECIDED_ROUNDS: usize = 64;
const MAX_UNDECIDED_ROUNDS: usize = 1;
/// Each further round can only make more variables unknown.
const MAX_WIDENINGS: usize = 8;

#[derive(Default)]
pub struct Loop {
    pub breaks: Exits,
    pub continues: Exits,
}

impl Analysis<'_> {
    /// One round. Gives the state at its end; the states that left the loop are added to `left`.
    fn round(&mut self, state: Option<State>, body: &[Item], left: &mut Option<State>) -> (Option<State>, bool) {
        self.flow.loops.push(Loop::default());
        let ended = self.resume(state, |this| this.list(body));
        let Loop { breaks, continues } = self.flow.loops.pop().unwrap_or_default();
        let broken = breaks.outcome().merged();
        let may_break = broken.is_some();
        *left = either(left.take(), broken);
        (ended.or(continues.outcome()).merged(), may_break)
    }

    /// Runs `body` for as long as `test` may succeed. `test` is told whether this is the first round.
    fn repeat(&mut self, body: &[Item], mut test: impl FnMut(&mut Self, bool) -> Outcome) -> Outcome {
        let (mut left, mut undecided, mut widenings) = (None, 0, 0);
        let mut start = self.shell.clone();
        for round in 0.. {
            let tested = self.resume(Some(start.clone()), |this| test(this, round == 0));
            let may_stop = tested.failed.is_some();
            left = either(left, tested.failed);
            let (Some(end), may_break) = self.round(tested.succeeded, body, &mut left) else { break };
            undecided += usize::from(may_stop || may_break);
            let widens = undecided > MAX_UNDECIDED_ROUNDS || round >= MAX_DECIDED_ROUNDS || !self.has_fuel();
            widenings += usize::from(widens);
            let mut next = if widens { start.clone().widen(&end) } else { end };
            if round > 0 && next.behaves_like(&start) || widenings > MAX_WIDENINGS || !self.has_fuel() {
                next.printed = Printed::UNKNOWN;
                left = either(left, Some(next));
                break;
            }
            start = next;
        }
        self.resume(left, |this| Outcome::of(&this.shell, None))
    }

    pub(super) fn while_loop(&mut self, until: bool, test: &[Item], body: &[Item]) -> Outcome {
        let is_endless = matches!(test, [only] if only.rest.is_empty() && !only.first.negated
            && matches!(only.first.commands.as_slice(), [command] if matches!(command.name(), Some("true" | ":"))));
        self.repeat(body, |this, _| {
            let mut tested = this.testing(true, |this| this.list(test));
            tested.failed.take_if(|_| is_endless);
            if until { tested.negated() } else { tested }
        })
    }

    pub(super) fn counting_loop(&mut self, start: &[Part], test: &[Part], step: &[Part], body: &[Item]) -> Outcome {
        self.repeat(body, |this, is_first| {
            this.arithmetic(if is_first { start } else { step });
            let test = this.string(test).certain();
            let holds = if test.sketch().trim().is_empty() { Some(1) } else { this.calculate(test.sketch()) };
            Outcome::of(&this.shell, holds.map(|number| number != 0))
        })
    }

    pub(super) fn for_loop(&mut self, name: &str, words: &[Part], body: &[Item], is_menu: bool) -> Outcome {
        let values = self.arguments(words);
        let (mut state, mut left) = (Some(self.shell.clone()), None);
        for (index, value) in values.iter().enumerate() {
            let Some(start) = state.take() else { break };
            self.shell = start;
            let is_last_try = !self.has_fuel() && index + 1 < values.len();
            let value = if is_last_try { Value::join(&values[index..], " ").derive(HOLE) } else { value.clone() };
            if value.loose || is_menu || is_last_try {
                // Only the first of the words would start with the part that is known.
                let is_listed = value.pick.is_some() || value.is_tentative();
                let mut value = if value.loose && !is_listed { value.derive(HOLE) } else { value };
                // A listed name that is there is whole: if its round comes, this is its value.
                if value.is_tentative() && value.pick.is_some() && self.exists(&self.file(&value)) == Some(true) {
                    value.sources.retain(|source| *source != Source::Listing);
                }
                let any_number_of_times = self.repeat(body, |this, _| {
                    let failed = Some(this.shell.clone());
                    this.set_variable(name, value.clone());
                    Outcome { failed, ..this.succeed() }
                });
                state = any_number_of_times.merged();
                left = either(left, state.clone());
            } else {
                self.set_variable(name, value);
                state = self.round(Some(self.shell.clone()), body, &mut left).0;
            }
            if is_last_try {
                break;
            }
        }
        self.resume(either(state, left), |this| Outcome::of(&this.shell, None))
    }
}
