//! Statements, assignments and scopes.

use std::rc::Rc;

use super::arguments::{self, Argument};
use super::ast::{Block, Expression, Form, Jump, Statement, Step};
use super::objects::{self, Closure, Object, Objects, joined};
use super::{Shell, Variables};
use crate::languages::windows;

impl Shell<'_, '_> {
    pub(super) fn emit(&mut self, output: Objects) {
        match &mut self.session.captured {
            Some(captured) => captured.extend(output),
            None => self.analysis.print(objects::stream(&output)),
        }
    }

    pub(super) fn capture(&mut self, run: impl FnOnce(&mut Self)) -> Objects {
        let outer = self.session.captured.replace(Vec::new());
        run(self);
        std::mem::replace(&mut self.session.captured, outer).unwrap_or_default()
    }

    pub(super) fn set(&mut self, name: &str, value: Objects) {
        match name.split_once(':') {
            _ if name == "null" => {}
            Some(("env", name)) => windows::set_variable(self.analysis, name, joined(&value, " ")),
            Some((scope, name)) if scope != "function" => {
                self.session.shared.insert(name.into());
                self.session.variables.insert(name.into(), value.into());
            }
            _ => drop(self.session.variables.insert(name.into(), value.into())),
        }
    }

    pub(super) fn restore(&mut self, name: &str, earlier: &Variables) {
        match earlier.get(name) {
            Some(value) => drop(self.session.variables.insert(name.into(), value.clone())),
            None => drop(self.session.variables.remove(name)),
        }
    }

    /// Runs `run` with variables of its own.
    pub(super) fn in_scope(&mut self, run: impl FnOnce(&mut Self)) {
        let outer = self.session.variables.clone();
        run(self);
        let inner = std::mem::replace(&mut self.session.variables, outer);
        self.analysis.spend(self.session.shared.len());
        self.session.shared.clone().iter().for_each(|name| self.restore(name, &inner));
    }

    /// Runs a function or script block in the present scope.
    pub(super) fn enter(&mut self, closure: &Closure, arguments: Vec<Argument>) {
        self.analysis.within(closure.code.clone(), |analysis| {
            let mut shell = Shell { analysis, session: self.session };
            shell.bind(&closure.block, arguments);
            shell.block(&closure.block);
        });
        self.session.jump.take_if(|jump| *jump == Jump::Return);
    }

    /// The same, unless it has been run often enough. Gives its output.
    pub(super) fn invoke(&mut self, closure: &Closure, arguments: Vec<Argument>) -> Objects {
        let output = self.analysis.once_more(Rc::as_ptr(&closure.block), |analysis| {
            Shell { analysis, session: self.session }.capture(|shell| shell.enter(closure, arguments))
        });
        output.unwrap_or_else(objects::unknown)
    }

    fn bind(&mut self, block: &Block, arguments: Vec<Argument>) {
        if block.parameters.is_empty() && arguments.is_empty() {
            return;
        }
        let names = |are_switches| {
            let parameters = block.parameters.iter().filter(|parameter| parameter.is_switch == are_switches);
            parameters.map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(" ")
        };
        self.analysis.spend(block.parameters.len() * arguments.len());
        let bound = arguments::bind(&arguments, &names(false), &names(true));
        self.set("args", if block.parameters.is_empty() { arguments::flatten(&arguments) } else { bound.rest.clone() });
        self.set("whatifpreference", objects::from_truth(Some(self.is_rehearsal(&bound))));
        for parameter in &block.parameters {
            let value = match (bound.get(&parameter.name), &parameter.default) {
                ([], _) if parameter.is_piped && self.session.variables.contains_key("input") => self.variable("input"),
                ([], Some(default)) => self.expression(default),
                ([], None) if parameter.is_mandatory => objects::unknown(),
                ([], None) if !parameter.is_switch => self.unset(&parameter.name),
                (given, _) => given.to_vec(),
            };
            self.set(&parameter.name, value);
        }
    }

    pub(super) fn block(&mut self, block: &Block) {
        for statement in &block.statements {
            if self.session.jump.is_some() || self.analysis.has_given_up() {
                return;
            }
            self.statement(statement);
        }
    }

    pub(super) fn statement(&mut self, statement: &Statement) {
        let outer = std::mem::replace(&mut self.analysis.site.range, statement.range.clone());
        self.nested(|shell| shell.form(&statement.form));
        self.analysis.site.range = outer;
    }

    fn form(&mut self, form: &Form) {
        let (step_before, mut step) = (self.session.git_step.take(), None);
        match form {
            Form::Pipelines(pipelines) => {
                let mut chain = windows::Chain::default();
                for (stages, needs_success) in pipelines {
                    self.session.is_checked = *needs_success;
                    self.pipeline(stages);
                    step = self.analysis.ending.git_step.filter(|_| pipelines.len() == 1);
                    chain.advance(self.analysis, *needs_success);
                }
            }
            Form::Assignment { target, operator, value } => {
                let value = self.capture(|shell| shell.statement(value));
                let value = if *operator == b'=' { value } else { self.updated(target, *operator, value) };
                self.assign(target, value);
            }
            Form::If { branches, otherwise } => self.choose(branches, otherwise, step_before),
            Form::ForEach { name, list, body } => {
                let items = self.capture(|shell| shell.block(list));
                self.each(name, items, |shell| shell.block(body));
            }
            Form::Loop { head, body } => {
                self.capture(|shell| shell.block(head));
                self.perhaps(|shell| shell.block(body));
            }
            Form::Switch { subject, file: None, is_exact, arms } => {
                let subject = self.capture(|shell| shell.block(subject));
                self.switch(subject, *is_exact, arms);
            }
            Form::Switch { file: Some(file), arms, .. } => {
                let file = joined(&self.expression(file), " ");
                let text = self.analysis.read_text(&windows::file(self.analysis, &file));
                self.switch(objects::lines(&text), false, arms);
            }
            Form::Try { body, handlers, finally } => {
                self.block(body);
                let jump = self.session.jump.take().filter(|jump| *jump != Jump::Throw || handlers.is_empty());
                self.set("_", objects::unknown());
                handlers.iter().for_each(|handler| self.perhaps(|shell| shell.block(handler)));
                self.block(finally);
                self.session.jump = self.session.jump.or(jump);
            }
            Form::Function { name, body } => self.set(&format!("function:{name}"), vec![self.closure(body)]),
            Form::Jump(jump, value) => {
                value.iter().for_each(|value| self.statement(value));
                self.session.jump = Some(*jump);
            }
        }
        self.session.git_step = step;
    }

    pub(super) fn closure(&self, block: &Rc<Block>) -> Object {
        Object::Script(Closure { block: block.clone(), code: self.analysis.site.code.clone() })
    }

    fn updated(&mut self, target: &Expression, operator: u8, value: Objects) -> Objects {
        let old = self.expression(target);
        self.operate(old, &char::from(operator).to_string(), value)
    }

    fn assign(&mut self, target: &Expression, mut value: Objects) {
        match target {
            Expression::Variable(name) => self.set(name, value),
            Expression::Unary(_, typed) => self.assign(typed, value),
            Expression::List(targets) => {
                let is_matched = targets.len() == value.len();
                value = if is_matched { value } else { objects::obscured(&value) };
                for (index, target) in targets.iter().enumerate() {
                    self.assign(target, vec![value[if is_matched { index } else { 0 }].clone()]);
                }
            }
            Expression::Access(base, steps) => {
                let key = match &steps[0] {
                    Step::Index(key) => joined(&self.expression(key), "").sketch().to_lowercase(),
                    Step::Property(key) | Step::Method(key, _) => key.clone(),
                };
                if let [Object::Table(entries)] = self.expression(base).as_slice() {
                    let others = entries.iter().filter(|(name, _)| *name != key).cloned();
                    self.assign(base, vec![Object::table(others.chain([(key.clone(), value)]).collect())]);
                }
            }
            _ => {}
        }
    }

    /// Runs `body` with `name` set to each item. Without fuel, one unknown item stands for the rest.
    pub(super) fn each(&mut self, name: &str, items: Objects, mut body: impl FnMut(&mut Self)) {
        let outer = self.session.variables.clone();
        for (round, item) in items.iter().enumerate().filter(|(_, item)| **item != Object::Absent) {
            let is_last = !self.analysis.has_fuel() && round + 1 < items.len();
            self.set(name, if is_last { objects::obscured(&items[round..]) } else { vec![item.clone()] });
            body(self);
            self.session.jump = None;
            if is_last {
                break;
            }
        }
        self.restore(name, &outer);
    }
}
