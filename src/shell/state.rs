//! What a shell knows at one point of one path through a script. Copies share their parts, so a branch
//! costs only what it changes.

use std::collections::BTreeMap;
use std::rc::Rc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;

use super::ast::Command;
use super::content::Variable;
use crate::analysis::{Input, Mount, Overlay, Port, Printed};
use crate::effect::Code;
use crate::value::Value;

#[derive(Clone)]
pub struct Function {
    pub body: Rc<Command>,
    pub code: Rc<Code>,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
    }
}

/// The options of `set` and `shopt` that change what a script does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    pub exits_on_error: bool,
    pub refuses_unset: bool,
    pub exports_all: bool,
    pub only_parses: bool,
    pub no_globs: bool,
    pub no_clobber: bool,
    pub globs_dot_files: bool,
    pub globs_deeply: bool,
    pub drops_empty_globs: bool,
    pub traces: bool,
    pub is_fish: bool,
    pub is_zsh: bool,
}

impl Settings {
    /// Takes on the ways of the shell with this name.
    pub fn follow(&mut self, shell: &str) {
        (self.is_fish, self.is_zsh) = (shell == "fish", shell == "zsh");
        self.globs_deeply = self.is_fish || self.is_zsh;
    }

    /// Switches an option, given by its letter or its name.
    pub fn switch(&mut self, option: &str, on: bool) {
        *match option {
            "e" | "errexit" => &mut self.exits_on_error,
            "u" | "nounset" => &mut self.refuses_unset,
            "a" | "allexport" => &mut self.exports_all,
            "n" | "noexec" => &mut self.only_parses,
            "x" | "xtrace" => &mut self.traces,
            "f" | "noglob" => &mut self.no_globs,
            "C" | "noclobber" => &mut self.no_clobber,
            "dotglob" | "globdots" => &mut self.globs_dot_files,
            "globstar" => &mut self.globs_deeply,
            "nullglob" => &mut self.drops_empty_globs,
            _ => return,
        } = on;
    }

    /// Reads the options of `set` or `sh`. Gives the letters that were switched on, and the operands.
    pub fn read<'v>(&mut self, mut arguments: &'v [Value]) -> (String, &'v [Value]) {
        let mut letters = String::new();
        while let [first, rest @ ..] = arguments
            && let Some(cluster) = first.sketch().strip_prefix(['-', '+'])
        {
            arguments = rest;
            let on = first.sketch().starts_with('-');
            match cluster {
                "" | "-" => break,
                "-rcfile" | "-init-file" => arguments = rest.get(1..).unwrap_or_default(),
                "-command" => letters.push('c'),
                "-help" | "-version" => self.only_parses = true,
                _ if cluster.starts_with('-') => {}
                _ => {
                    for letter in cluster.chars() {
                        letters.extend(on.then_some(letter));
                        match arguments.split_first().filter(|_| matches!(letter, 'o' | 'O')) {
                            Some((name, rest)) => {
                                self.switch(name.sketch(), on);
                                arguments = rest;
                            }
                            None => self.switch(&letter.to_string(), on),
                        }
                    }
                }
            }
        }
        (letters, arguments)
    }
}

#[derive(Clone, Default)]
pub struct State {
    /// Also the folder, the arguments and the traps, under names that no script can use.
    pub variables: OrdMap<Rc<str>, Rc<Variable>>,
    /// What the running function's local variables hide.
    pub shadowed: OrdMap<Rc<str>, Rc<Variable>>,
    pub functions: OrdMap<Rc<str>, Function>,
    /// How many processes down this is. It sees an earlier one's variables only if they are exported.
    pub generation: u32,
    /// Code that was not seen may have set any variable.
    pub is_open: bool,
    /// Some variable has had more than one possible value.
    pub has_choices: bool,
    pub settings: Settings,
    pub status: Option<i64>,
    pub ports: Rc<BTreeMap<u32, Port>>,
    pub input: Input,
    pub printed: Printed,
    pub overlay: Overlay,
    /// On another machine or in a container: the local folders that are mounted there.
    pub remote: Option<Rc<[Mount]>>,
}

impl State {
    /// The state after either of two paths.
    pub fn merge(self, other: &State) -> State {
        self.combine(other, Variable::either)
    }

    /// As [`State::merge`], but what differs becomes unknown, so that a loop reaches a fixed point.
    pub fn widen(self, other: &State) -> State {
        self.combine(other, |first, second| Variable::either(first, second).blurred())
    }

    fn combine(mut self, other: &State, join: impl Fn(&Variable, &Variable) -> Variable) -> State {
        let inherited = Rc::new(Variable::inherited());
        let mut has_choices = self.has_choices || other.has_choices;
        unite(&mut self.variables, &other.variables, |first, second| {
            has_choices = true;
            Rc::new(join(first.unwrap_or(&inherited), second.unwrap_or(&inherited)))
        });

        // A variable that is local on one path only may yet be assigned for good.
        unite(&mut self.shadowed, &other.shadowed, |first, second| {
            has_choices = true;
            let unknown = Rc::new(Variable::unknown());
            Rc::new(first.unwrap_or(&unknown).either(second.unwrap_or(&unknown)))
        });
        if !self.functions.ptr_eq(&other.functions) {
            self.functions = self.functions.union(other.functions.clone());
        }
        self.has_choices = has_choices;
        self.is_open |= other.is_open;
        // A setting that protects only counts if every path has it.
        self.settings.exits_on_error &= other.settings.exits_on_error;
        self.settings.refuses_unset &= other.settings.refuses_unset;
        self.settings.no_clobber &= other.settings.no_clobber;
        self.settings.no_globs &= other.settings.no_globs;
        self.status = self.status.filter(|_| self.status == other.status);
        self.printed = self.printed.either(other.printed);
        self.input.merge(&other.input);
        self.overlay.merge(&other.overlay);
        self
    }

    /// Whether another round of a loop from either state would do the same.
    pub fn behaves_like(&self, other: &State) -> bool {
        let same_variables = self.variables.diff(&other.variables).next().is_none();
        same_variables && self.input.is_at(&other.input)
    }
}

/// Brings `other` into `map`, asking `join` only about the keys on which they differ.
pub fn unite<V: Clone + PartialEq>(
    map: &mut OrdMap<Rc<str>, V>,
    other: &OrdMap<Rc<str>, V>,
    join: impl FnMut(Option<&V>, Option<&V>) -> V,
) {
    if !map.ptr_eq(other) {
        join_differences(map, other, join);
    }
}

#[inline(never)]
fn join_differences<V: Clone + PartialEq>(
    map: &mut OrdMap<Rc<str>, V>,
    other: &OrdMap<Rc<str>, V>,
    mut join: impl FnMut(Option<&V>, Option<&V>) -> V,
) {
    let joined = map.diff(other).map(|difference| match difference {
        DiffItem::Add(key, second) => (key.clone(), join(None, Some(second))),
        DiffItem::Remove(key, first) => (key.clone(), join(Some(first), None)),
        DiffItem::Update { old: (key, first), new: (_, second) } => (key.clone(), join(Some(first), Some(second))),
    });
    let joined: Vec<_> = joined.collect();
    map.extend(joined);
}

/// The states in which a command may end. With neither, it never returns.
#[derive(Clone, Default)]
pub struct Outcome {
    pub succeeded: Option<State>,
    pub failed: Option<State>,
}

pub fn either(first: Option<State>, second: Option<State>) -> Option<State> {
    match (first, second) {
        (Some(first), Some(second)) => Some(first.merge(&second)),
        (first, second) => first.or(second),
    }
}

impl Outcome {
    /// `state`, after a command whose success may be known.
    pub fn of(state: &State, succeeds: Option<bool>) -> Self {
        let with_status = |status| State { status, ..state.clone() };
        Self {
            succeeded: (succeeds != Some(false)).then(|| with_status(Some(0))),
            failed: (succeeds != Some(true)).then(|| with_status(succeeds.map(|_| 1))),
        }
    }

    pub fn or(self, other: Outcome) -> Self {
        Self { succeeded: either(self.succeeded, other.succeeded), failed: either(self.failed, other.failed) }
    }

    pub fn negated(self) -> Self {
        let with_status = |state: Option<State>, status| state.map(|state| State { status: Some(status), ..state });
        Self { succeeded: with_status(self.failed, 0), failed: with_status(self.succeeded, 1) }
    }

    pub fn merged(self) -> Option<State> {
        either(self.succeeded, self.failed)
    }

    pub fn states(&mut self) -> impl Iterator<Item = &mut State> {
        self.succeeded.iter_mut().chain(&mut self.failed)
    }
}

/// The states in which a loop, function or script was left early.
#[derive(Default)]
pub struct Exits(Vec<State>);

impl Exits {
    /// Merging costs as much as the states differ, so only this many are kept.
    const MOST: usize = 32;

    pub fn add(&mut self, mut state: State) {
        if self.0.len() == Self::MOST {
            self.0.pop();
            state.printed = Printed::UNKNOWN;
        }
        self.0.push(state);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn since(&mut self, count: usize) -> impl Iterator<Item = &mut State> {
        self.0.iter_mut().skip(count)
    }

    pub fn outcome(self) -> Outcome {
        self.0.into_iter().fold(Outcome::default(), with_exit)
    }
}

#[inline(never)]
fn with_exit(outcome: Outcome, state: State) -> Outcome {
    outcome.or(match state.status {
        Some(0) => Outcome { succeeded: Some(state), failed: None },
        Some(_) => Outcome { succeeded: None, failed: Some(state) },
        None => Outcome::of(&state, None),
    })
}
