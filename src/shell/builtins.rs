//! The builtins that change the shell itself.

use super::state::{Outcome, State};
use super::variables::{ARGUMENTS, FOLDER_STACK, TRAPS};
use crate::analysis::Analysis;
use crate::programs::options::Options;
use crate::text::{is_name, listed};
use crate::value::{Source, Stream, Value};
use crate::world::Kind;

impl Analysis<'_> {
    pub(super) fn builtin(&mut self, argv: &[Value]) -> Option<Outcome> {
        let (name, arguments) = (argv[0].sketch(), &argv[1..]);
        match name {
            // Only a test decides a branch, so that these cannot hide one.
            ":" | "true" | "false" | "wait" | "unalias" | "hash" | "umask" | "ulimit" | "disown" => {
                return Some(Outcome::of(&self.shell, None));
            }
            "test" => return Some(self.test(arguments)),
            "[" => return Some(self.test(arguments.split_last().map_or(&[], |(_, terms)| terms))),
            "cd" | "chdir" | "pushd" | "popd" => return Some(self.change_folder(name, arguments)),
            "exit" | "logout" | "return" | "break" | "continue" => return Some(self.jump(name, arguments.first())),
            "eval" => {
                return Some(self.evaluate(&Value::join(crate::programs::without_separator(arguments), " "), None));
            }
            "source" | "." => return Some(self.source(arguments)),
            "read" => return Some(self.read_builtin(arguments)),
            "getopts" => return Some(self.getopts(arguments)),
            "shift" => return Some(self.shift(arguments.first())),
            "command" | "builtin" | "exec" | "noglob" | "nocorrect" | "and" | "or" | "not" | "begin" => {
                return Some(self.nested_over(arguments, |this| this.prefixed(name, arguments)));
            }
            "let" => {
                let last = arguments.iter().fold(None, |_, expression| self.calculate(expression.sketch()));
                return Some(Outcome::of(&self.shell, last.map(|number| number != 0)));
            }
            "printf" if arguments.first().is_some_and(|first| first == "-v") && arguments.len() > 2 => {
                let text = crate::programs::printf(&arguments[2..]);
                self.set_variable(arguments[1].sketch(), self.afford(text));
            }
            "alias" => {
                arguments.iter().filter_map(Value::assignment).for_each(|(name, text)| self.alias(name, &text));
                return Some(Outcome::of(&self.shell, None));
            }
            "mapfile" | "readarray" => self.read_lines(arguments),
            "set" => self.set(arguments),
            "shopt" | "setopt" => {
                let options = Options::read(arguments, "");
                let switches = options.operands.iter().filter(|_| options.has("-s -u") || name == "setopt");
                switches.for_each(|option| self.shell.settings.switch(option.sketch(), !options.has("-u")));
                return Some(Outcome::of(&self.shell, None));
            }
            "unset" => self.unset_builtin(arguments),
            "trap" => {
                let code = arguments.iter().find(|argument| *argument != "--");
                let code = code.filter(|code| !code.sketch().starts_with('-'));
                self.flow.trap_sites.extend(code.map(|code| (code.clone(), self.site.clone())));
                // Any of them may run, when a signal comes before the next is set.
                let traps = self.array(TRAPS).values().into_iter().filter(|old| Some(old) != code);
                self.set_array(TRAPS, code.cloned().into_iter().chain(traps).take(8));
            }
            _ => return None,
        }
        Some(self.succeed())
    }

    /// Prints words as `set -x` does.
    pub(super) fn trace(&mut self, words: &[Value]) {
        if self.shell.settings.traces {
            self.print_words(words);
        }
    }

    /// Shows words in a program's diagnostics. A variable that is only named as a secret is not taken to hold one.
    #[inline(never)]
    pub fn print_words<'v>(&mut self, words: impl IntoIterator<Item = &'v Value>) {
        for word in words.into_iter().filter(|word| word.known().is_none()) {
            let is_there =
                |source: &&Source| !matches!(source, Source::Variable(name) if self.world.var(name).is_none());
            self.print_error(Stream::unknown_from(word.sources.iter().filter(is_there).cloned().collect()));
        }
    }

    /// Only some shells expand an alias, so one may add a command but never hide one.
    fn alias(&mut self, name: &str, text: &Value) {
        if text.known().is_some()
            && !crate::programs::has_model(self, name)
            && !listed("cd pushd popd eval source exec", name)
        {
            self.evaluate(&format!("{name}() {{\n{} \"$@\"\n}}", text.sketch()).into(), None);
        }
    }

    #[inline(never)]
    fn prefixed(&mut self, prefix: &str, arguments: &[Value]) -> Outcome {
        let options = Options::leading(arguments, "-a");
        match options.operands.as_slice() {
            [] => self.succeed(),
            names if options.has("-v -V") => self.builtin_or_program(&[&["which".into()], names].concat()),
            argv if prefix == "command" || prefix == "builtin" => self.builtin_or_program(argv),
            argv => self.builtin_or_program(argv).merged().map(|state| Outcome::of(&state, None)).unwrap_or_default(),
        }
    }

    #[inline(never)]
    fn jump(&mut self, name: &str, argument: Option<&Value>) -> Outcome {
        let number = argument.map(|number| number.sketch().parse::<i64>().ok());
        let mut state = State { status: number.unwrap_or(self.shell.status), ..self.shell.clone() };
        let exits = match name {
            "exit" | "logout" => Some(&mut self.flow.exits),
            "return" => self.flow.returns.as_mut(),
            _ => {
                state.status = Some(0);
                let index = self.flow.loops.len().saturating_sub(number.flatten().unwrap_or(1).max(1) as usize);
                self.flow
                    .loops
                    .get_mut(index)
                    .map(|it| if name == "break" { &mut it.breaks } else { &mut it.continues })
            }
        };
        let Some(exits) = exits else { return Outcome::of(&state, None) };
        exits.add(state);
        Outcome::default()
    }

    /// The folders that `popd` returns to, the next one last.
    pub fn folder_stack(&self) -> Vec<Value> {
        self.array(FOLDER_STACK).values()
    }

    pub fn set_folder_stack(&mut self, folders: impl IntoIterator<Item = Value>) {
        self.set_array(FOLDER_STACK, folders);
    }

    #[inline(never)]
    fn change_folder(&mut self, name: &str, arguments: &[Value]) -> Outcome {
        let options = Options::leading(arguments, "");
        let (before, old) = (self.shell.clone(), Value::from(self.folder()));
        let mut stack = self.folder_stack();
        let destination = match (name, options.operands.first()) {
            ("popd", _) | ("pushd", None) => match stack.pop() {
                Some(folder) => folder,
                None => return Outcome::of(&self.shell, None),
            },
            (_, Some(previous)) if previous == "-" => self.variable("OLDPWD"),
            (_, Some(folder)) => folder.clone(),
            (_, None) => self.variable("HOME"),
        };
        self.set_folder(&destination);
        let target = self.file(&".".into());
        if options.has("-P") {
            self.set_folder(&target.path.as_str().into());
        }
        self.set_variable("OLDPWD", old.clone());
        if name == "pushd" || name == "popd" {
            self.spend(stack.len());
            self.set_folder_stack(stack.into_iter().take(64).chain((name == "pushd").then_some(old)));
            self.print(Stream::unknown());
        }
        let succeeded = self.succeed();
        if self.exists(&target) == Some(true) && self.kind(&target) == Some(Kind::Folder) {
            return succeeded;
        }
        self.shell = before;
        // A step to an unknown folder leaves the folder unknown, whether or not it works.
        if !target.is_known() {
            self.set_folder(&Value::unknown());
        }
        succeeded.or(Outcome::of(&self.shell, Some(false)))
    }

    #[inline(never)]
    fn source(&mut self, arguments: &[Value]) -> Outcome {
        // Without a file, fish reads its input.
        let input = Value::from("/dev/stdin");
        let (file, arguments) = arguments.split_first().unwrap_or((&input, &[]));
        let text = self.read_text(file);
        let hidden = [self.hide("BASH_SOURCE"), self.hide(ARGUMENTS)];
        self.set_variable("BASH_SOURCE", file.clone());
        // A script tells that it is sourced by a `$0` other than its own name.
        if self.declared("!0").is_none() {
            self.set_variable("!0", "bash".into());
        }
        if !arguments.is_empty() {
            self.set_array(ARGUMENTS, arguments.iter().cloned());
        }
        let outcome = self.returning(|this| this.evaluate(&text, Some(file)));
        // A file that ends the shell was most likely misread, so what follows is still looked at.
        let mut state = outcome.merged().unwrap_or_else(|| State { is_open: true, ..self.shell.clone() });
        super::simple::restore(&mut state, hidden.into_iter().take(if arguments.is_empty() { 1 } else { 2 }));
        Outcome::of(&state, None)
    }

    #[inline(never)]
    fn shift(&mut self, count: Option<&Value>) -> Outcome {
        let arguments = self.array(ARGUMENTS).values();
        self.spend(arguments.len());
        let count =
            count.map_or(Some(1), |count| self.calculate(count.sketch())).and_then(|count| usize::try_from(count).ok());
        match count.filter(|&count| self.has_fuel() && !arguments.iter().take(count).any(|argument| argument.loose)) {
            Some(count) if count > arguments.len() => Outcome::of(&self.shell, Some(false)),
            Some(count) => {
                self.set_array(ARGUMENTS, arguments.into_iter().skip(count));
                self.succeed()
            }
            None => {
                self.forget(ARGUMENTS);
                Outcome::of(&self.shell, None)
            }
        }
    }

    #[inline(never)]
    fn set(&mut self, arguments: &[Value]) {
        if arguments.is_empty() {
            return self.print_environment(true, &[]);
        }
        if self.shell.settings.is_fish {
            let options = Options::leading(arguments, "");
            if is_name(options.word(0)) && !options.has("-q --query") {
                self.set_array(options.word(0), options.after(1).iter().cloned());
                self.change(options.word(0), |variable| variable.is_exported |= options.has("-x --export"));
            }
            return;
        }
        let (_, operands) = self.shell.settings.read(arguments);
        if !operands.is_empty() || arguments.last().is_some_and(|last| last == "--") {
            self.set_array(ARGUMENTS, operands.iter().cloned());
        }
    }
}
