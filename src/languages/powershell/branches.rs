//! The paths through a script: following each branch, and joining them again.

use std::rc::Rc;

use super::ast::{Block, Expression, Jump};
use super::objects::{self, Object, Objects, truth};
use super::{Shell, Variables};
use crate::shell::{State, unite};
use crate::text::listed;

/// A variable with more possible values than this is unknown.
const MAX_CHOICES: usize = 64;
/// Joining paths costs as much as they differ, so only this many branches of an `if` leave their variables behind.
const MAX_PATHS: usize = 32;

/// Where one path through a script has got to.
struct Path {
    state: State,
    variables: Variables,
    jump: Option<Jump>,
}

impl Shell<'_, '_> {
    pub(super) fn choose(&mut self, branches: &[(Expression, Block)], otherwise: &Block, mut git_step: Option<usize>) {
        let (mut ends, mut last, mut proven) = (Vec::new(), otherwise, None);
        for (test, body) in branches {
            let (step, means_success) = (git_step.take(), tests_success(test));
            match truth(&self.expression(test)) {
                Some(false) => {}
                Some(true) => {
                    last = body;
                    break;
                }
                None => {
                    let mut subject = None;
                    let filter = self.file_test(test, &mut subject);
                    ends.push(self.branch(|shell| {
                        shell.narrow(subject, filter.clone());
                        shell.succeeded(step.filter(|_| means_success == Some(true)));
                        shell.block(body);
                    }));
                    ends.truncate(MAX_PATHS);
                    self.narrow(subject, filter.negated());
                    if means_success == Some(false) {
                        self.succeeded(step);
                        proven = proven.or(step.filter(|_| ends[0].jump.is_some()));
                    }
                }
            }
        }
        self.block(last);
        ends.into_iter().for_each(|end| self.join(end));
        self.succeeded(proven);
    }

    fn succeeded(&mut self, git_step: Option<usize>) {
        self.analysis.shell.overlay.history.succeeded.extend(git_step);
    }

    pub(super) fn switch(&mut self, subject: Objects, is_exact: bool, arms: &[(Expression, Block)]) {
        self.each("_", subject, |shell| {
            let (subject, mut is_matched) = (shell.variable("_"), false);
            for (pattern, body) in arms {
                let pattern = shell.expression(pattern);
                let matches = match pattern.as_slice() {
                    [Object::Text(word)] if word.sketch().eq_ignore_ascii_case("default") => {
                        is_matched.then_some(false)
                    }
                    [Object::Text(_)] if is_exact => truth(&shell.operate(subject.clone(), "-eq", pattern)),
                    // The pattern may be a regular expression, which sets `$matches`.
                    [Object::Text(_)] => {
                        shell.operate(subject.clone(), "-match", pattern);
                        None
                    }
                    _ => None,
                };
                is_matched |= matches == Some(true);
                if matches != Some(false) {
                    shell.perhaps(|shell| shell.block(body));
                }
            }
        });
    }

    /// Follows another path from here, and comes back.
    fn branch(&mut self, run: impl FnOnce(&mut Self)) -> Path {
        let (state, variables) = (self.analysis.shell.clone(), self.session.variables.clone());
        run(self);
        Path {
            state: std::mem::replace(&mut self.analysis.shell, state),
            variables: std::mem::replace(&mut self.session.variables, variables),
            jump: self.session.jump.take(),
        }
    }

    pub(super) fn perhaps(&mut self, run: impl FnOnce(&mut Self)) {
        let mut end = self.branch(run);
        end.jump.take_if(|jump| *jump == Jump::Loop);
        self.join(end);
    }

    /// Goes on from either this path or `other`.
    fn join(&mut self, other: Path) {
        let own = std::mem::take(&mut self.analysis.shell);
        self.analysis.shell = if other.jump.is_some() { own.merge(&other.state) } else { other.state.merge(&own) };
        match (self.session.jump, other.jump) {
            (None, Some(_)) => {}
            (Some(_), None) => self.session.variables = other.variables,
            _ => unite(&mut self.session.variables, &other.variables, |first, second| {
                self.analysis.spend(MAX_CHOICES / 4);
                either(first, second)
            }),
        }
        self.session.jump = self.session.jump.min(other.jump);
    }
}

/// Whether a condition holds when the last program succeeded or when it failed, if that is all that it asks.
fn tests_success(test: &Expression) -> Option<bool> {
    match test {
        Expression::Group(block) => tests_success(block.only_expression()?),
        Expression::Unary(not, test) if listed("! -not", not) => tests_success(test).map(|it| !it),
        Expression::Variable(name) if listed("? lastexitcode", name) => Some(name == "?"),
        Expression::Binary(code, rest) => match (&**code, rest.as_slice()) {
            (Expression::Variable(name), [(operator, Expression::Text(zero))])
                if name == "lastexitcode" && zero == "0" =>
            {
                listed("-eq -ne", operator).then(|| operator == "-eq")
            }
            _ => None,
        },
        _ => None,
    }
}

fn either(first: Option<&Rc<Objects>>, second: Option<&Rc<Objects>>) -> Rc<Objects> {
    let [first, second] =
        [first, second].map(|it| it.filter(|it| !it.is_empty()).map_or(&[Object::Absent][..], |it| it));
    if first.len() + second.len() > MAX_CHOICES {
        return objects::obscured(&[first, second].concat()).into();
    }
    Rc::new(first.iter().chain(second.iter().filter(|object| !first.contains(object))).cloned().collect())
}
