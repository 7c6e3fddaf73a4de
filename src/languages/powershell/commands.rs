//! Finding what a command's name stands for, and running it.

use super::arguments::{self, Argument, Bound};
use super::ast::{Expression, Stage, StageKind};
use super::objects::{self, Closure, Object, Objects, joined, texts, truth};
use super::{Shell, cmdlets};
use crate::effect::WriteMode;
use crate::languages::cmd;
use crate::languages::windows::{self, Switches};
use crate::text::listed;
use crate::value::{Stream, Value};

/// Aliases on Windows, and the usual programs anywhere else.
const UNIX_NAMES: &str = "rm rmdir cp mv cat ls tee sort mkdir curl wget diff";
/// Aliases that are often given the switches of cmd's command of the same name.
const CMD_NAMES: &str = "rd rmdir del erase dir copy move cd";

/// What the stage before has put out, if there is one.
type Piped = Option<Objects>;

impl Shell<'_, '_> {
    pub(super) fn pipeline(&mut self, stages: &[Stage]) {
        let mut output: Piped = None;
        for stage in stages {
            let input = output.map(|output| self.afford(&output));
            let mut result = self.nested(|shell| shell.stage(stage, input));
            for redirect in &stage.redirects {
                let file = joined(&self.expression(&redirect.file), " ");
                let content = if redirect.takes_output { std::mem::take(&mut result) } else { Vec::new() };
                self.save(&file, redirect.appends, &content);
            }
            output = Some(result);
        }
        self.emit(output.unwrap_or_default());
    }

    pub(super) fn save(&mut self, file: &Value, appends: bool, content: &[Object]) {
        if !file.sketch().eq_ignore_ascii_case("nul") {
            let mode = if appends { WriteMode::Append } else { WriteMode::Replace };
            self.analysis.write(&windows::file(self.analysis, file), mode, objects::stream(content));
        }
    }

    fn stage(&mut self, stage: &Stage, input: Piped) -> Objects {
        let Some((first, words)) = stage.words.split_first() else { return Vec::new() };
        let command = self.expression(first);
        if stage.kind == StageKind::Expression {
            return command;
        }
        self.analysis.spend(16 * stage.words.len());
        let arguments: Vec<_> = words.iter().flat_map(|word| self.argument(word)).collect();
        let mut output = Vec::new();
        for command in command.iter().filter(|command| **command != Object::Absent).take(4) {
            output.extend(self.command(command, arguments.clone(), input.clone(), stage.kind));
        }
        output
    }

    fn argument(&mut self, word: &Expression) -> Vec<Argument> {
        match word {
            Expression::Parameter(name, value) => {
                vec![Argument::Name(name.clone(), value.as_ref().map(|value| self.expression(value)))]
            }
            Expression::Splat(name) => match self.variable(name).as_slice() {
                [Object::Table(entries)] => {
                    entries.iter().map(|(name, value)| Argument::Name(name.clone(), Some(value.clone()))).collect()
                }
                items => texts(items).iter().map(Argument::from_word).collect(),
            },
            _ => vec![Argument::Value(self.expression(word))],
        }
    }

    fn command(&mut self, command: &Object, arguments: Vec<Argument>, input: Piped, kind: StageKind) -> Objects {
        let program = command.text();
        let lower = program.sketch().to_lowercase();
        let function = self.session.variables.get(format!("function:{lower}").as_str()).cloned();
        match function.as_ref().and_then(|function| function.first()).unwrap_or(command) {
            Object::Script(closure) => return self.call(closure, arguments, input, kind),
            Object::Text(aliased) if function.is_some() => return self.named(aliased.clone(), arguments, input),
            _ if !lower.ends_with(".ps1") => return self.named(program, arguments, input),
            _ => {}
        }
        let file = windows::file(self.analysis, &program);
        self.capture(|shell| match kind {
            StageKind::Sourced => shell.source(&file, arguments),
            _ => shell.in_scope(|shell| shell.source(&file, arguments)),
        })
    }

    pub(super) fn call(
        &mut self,
        closure: &Closure,
        arguments: Vec<Argument>,
        input: Piped,
        kind: StageKind,
    ) -> Objects {
        if kind == StageKind::Sourced {
            return self.invoke(closure, arguments);
        }
        let mut output = Vec::new();
        self.in_scope(|shell| {
            input.iter().for_each(|input| ["_", "input"].into_iter().for_each(|name| shell.set(name, input.clone())));
            output = shell.invoke(closure, arguments);
        });
        output
    }

    /// A cmdlet, or else a program.
    fn named(&mut self, program: Value, arguments: Vec<Argument>, input: Piped) -> Objects {
        let lower = program.sketch().to_lowercase();
        let name = lower.strip_prefix("microsoft.powershell.").and_then(|it| it.rsplit('\\').next()).unwrap_or(&lower);
        let words = || texts(&arguments::flatten(&arguments));
        let Some((positional, model)) = cmdlets::find(name) else {
            return self.native(&[vec![program], words()].concat(), input);
        };
        if listed(CMD_NAMES, name) && Switches::read(&words()).has("s q f y d b a") {
            let line = cmd::command_line(&[vec![program], words()].concat());
            let output = self.analysis.capture(|analysis| cmd::run(analysis, &line));
            return objects::lines(&self.analysis.text(&output));
        } else if listed(UNIX_NAMES, name) && is_for_unix(name, positional, &arguments) {
            let expand = |word: &Value| {
                if word.sketch().contains("://") {
                    vec![word.clone()]
                } else {
                    self.analysis.glob(&windows::file(self.analysis, word))
                }
            };
            let argv: Vec<_> = [program].into_iter().chain(words().iter().flat_map(expand)).collect();
            return self.native(&argv, input);
        }
        let mut bound = arguments::bind(&arguments, positional, "");
        (bound.input, bound.command) = (input, name.into());
        if self.is_rehearsal(&bound) && cmdlets::changes_things(name) { Vec::new() } else { model(self, &bound) }
    }

    /// Whether `-WhatIf` is in force.
    pub(super) fn is_rehearsal(&self, bound: &Bound) -> bool {
        let preference = self.session.variables.get("whatifpreference").map(|preference| preference.as_slice());
        Some(bound.get("whatif")).filter(|given| !given.is_empty()).or(preference).and_then(truth) == Some(true)
    }

    pub(super) fn native(&mut self, argv: &[Value], input: Piped) -> Objects {
        let input = input.map_or_else(Stream::terminal, |input| objects::stream(&input));
        let output = self.analysis.capture(|it| it.with_input(input, |analysis| windows::run(analysis, argv)));
        objects::lines(&self.analysis.text(&output))
    }
}

/// Whether the options are those of the Unix program, such as `-rf`, rather than the cmdlet's.
fn is_for_unix(name: &str, positional: &str, arguments: &[Argument]) -> bool {
    let is_own = |given: &str| arguments::resolve(given, positional, "").is_some();
    let mut names = arguments.iter().filter_map(|it| if let Argument::Name(name, _) = it { Some(name) } else { None });
    let is_long_option = |it: &Argument| matches!(it, Argument::Value(it) if joined(it, "").sketch().starts_with("--"));
    match name {
        _ if names.clone().any(|given| given.len() > 2 && is_own(given)) => false,
        "curl" | "wget" => true,
        _ => names.any(|given| !is_own(given)) || arguments.iter().any(is_long_option),
    }
}
