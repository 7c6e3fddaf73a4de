//! Bash: its syntax, and the evaluation of a script into the programs that it would start.
//! Nothing here knows what `rm` or `git` do.

mod arithmetic;
pub mod ast;
mod braces;
mod builtins;
mod condition;
mod content;
mod declarations;
mod edits;
pub mod escapes;
mod expand;
mod flow;
mod input;
mod loops;
mod parameter;
mod parse;
mod redirect;
mod simple;
mod state;
mod substitution;
mod trials;
mod variables;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use parse::parse;
pub use state::{Settings, State, unite};
pub(crate) use trials::Trial;

use self::loops::Loop;
use self::state::{Exits, Outcome};
use self::variables::{ARGUMENTS, TRAPS};
use crate::analysis::Analysis;
use crate::effect::{Code, Span};
use crate::rules;
use crate::value::{Stream, Value};

/// Where `break`, `return` and `exit` lead from the command being evaluated.
#[derive(Default)]
pub struct Flow {
    loops: Vec<Loop>,
    returns: Option<Exits>,
    exits: Exits,
    /// What runs next depends on whether the running command succeeds.
    pub(crate) is_testing: bool,
    /// What `$_` holds.
    last_argument: Option<Value>,
    /// Where each trap was set, for a block to point at.
    trap_sites: Vec<(Value, Span)>,
    /// Where the last command of the running pipeline starts, and where its first does.
    pipeline_start: Option<(usize, usize)>,
}

impl Flow {
    fn jumps(&mut self) -> impl Iterator<Item = &mut Exits> {
        self.loops.iter_mut().flat_map(|it| [&mut it.breaks, &mut it.continues]).chain(&mut self.returns)
    }

    fn marks(&mut self) -> Vec<usize> {
        self.jumps().map(|exits| exits.count()).collect()
    }

    /// The states that have jumped away since [`Flow::marks`].
    fn left_since(&mut self, marks: Vec<usize>) -> impl Iterator<Item = &mut State> {
        self.jumps().zip(marks).flat_map(|(exits, mark)| exits.since(mark))
    }
}

impl Analysis<'_> {
    /// Runs a line in this shell itself, which keeps its folder and variables afterwards.
    pub fn run_here(&mut self, code: &Value) {
        self.finish_shell(|this| this.evaluate(code, None));
    }

    /// Runs a line in a new shell, as `sh -c` and `system()` do.
    pub fn run_shell(&mut self, code: &Value) {
        self.run_script(code, None, &["sh".into()], Settings::default());
    }

    /// Runs code in a new shell. `argv` starts with `$0`; `file` is where the code was read from.
    /// Its exit status, if that is known, is left in `shell.status`.
    pub fn run_script(&mut self, code: &Value, file: Option<&Value>, argv: &[Value], settings: Settings) {
        self.print(Stream::default());
        if settings.only_parses {
            return;
        }
        self.shell.status = self.scoped(|this| {
            this.shell.generation += 1;
            this.shell.settings = settings;
            this.set_variable("!0", argv.first().cloned().unwrap_or_else(Value::unknown));
            this.set_variable("BASH_SOURCE", file.cloned().unwrap_or_default());
            this.set_array(ARGUMENTS, argv.iter().skip(1).cloned());
            this.finish_shell(|this| this.evaluate(code, file));
            this.shell.status
        });
        self.ending = Default::default();
    }

    /// Runs a shell or subshell to its end, traps included, and leaves its last state in place.
    fn finish_shell(&mut self, run: impl FnOnce(&mut Self) -> Outcome) {
        let pipeline_start = self.flow.pipeline_start;
        let outer = std::mem::replace(&mut self.flow, Flow { pipeline_start, ..Flow::default() });
        // A subshell in a function may return, and may have local variables.
        self.flow.returns = outer.returns.as_ref().map(|_| Exits::default());
        let fallback = self.if_set_after_all.take();
        self.shell.variables.remove(TRAPS);
        let outcome = run(self);
        self.settle(outcome);
        let traps = self.shell.variables.get(TRAPS).map(|traps| traps.choices.clone()).unwrap_or_default();
        for trap in traps.into_iter().flat_map(|choice| choice.into_array().values()) {
            let set_at = self.flow.trap_sites.iter().rfind(|(code, _)| *code == trap).map(|(_, site)| site);
            let set_at = set_at.unwrap_or(&self.site).clone();
            let site = std::mem::replace(&mut self.site, set_at);
            let outcome = self.evaluate(&trap, None);
            self.site = site;
            self.settle(outcome);
        }
        (self.flow, self.if_set_after_all) = (outer, fallback);
    }

    fn settle(&mut self, outcome: Outcome) {
        let returns = self.flow.returns.as_mut().map(std::mem::take).unwrap_or_default();
        let ended = outcome.or(std::mem::take(&mut self.flow.exits).outcome()).or(returns.outcome());
        ended.merged().into_iter().for_each(|state| self.shell = state);
    }

    /// Parses code and runs it in this shell, as `eval` and `source` do.
    fn evaluate(&mut self, code: &Value, file: Option<&Value>) -> Outcome {
        let mut hasher = DefaultHasher::new();
        (self.depth() > 0).then(|| code.sketch().hash(&mut hasher));
        let is_seen = self.admit_code(code);
        self.shell.is_open |= code.has_unknown_line();
        let evaluated = self.once_more(hasher.finish(), |this| {
            this.spend(code.sketch().len() / 16);
            let has_returns = is_seen && code.sketch().contains("\r\n");
            let code = if has_returns { &code.derive(code.sketch().replace("\r\n", "\n")) } else { code };
            let (copied, code) = (std::slice::from_ref(code), Code::new(code, file.map(|file| file.sketch().into())));
            let script = parse(if is_seen { &code.text } else { "" }, this.depth_left());
            if script.too_deep {
                this.give_up();
            }
            let pipeline_start = this.flow.pipeline_start.take();
            let outcome = this.within(code, |this| {
                script.problem.iter().for_each(|problem| this.breach(rules::code::UNPARSED, problem));
                this.nested_over(copied, |this| this.list(&script.list))
            });
            this.flow.pipeline_start = pipeline_start;
            outcome
        });
        evaluated.filter(|_| is_seen).unwrap_or_else(|| {
            self.print(Stream::unknown());
            Outcome::of(&self.shell, None)
        })
    }
}
