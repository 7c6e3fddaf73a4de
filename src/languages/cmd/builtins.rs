//! The commands that are built into cmd.

use super::{Batch, Flow};
use crate::effect::Means;
use crate::languages::windows::{self, Switches};
use crate::selection::Filter;
use crate::text::listed;
use crate::value::{Stream, Value};
use crate::world::Kind;
use crate::{path, pattern};

impl Batch<'_, '_> {
    pub(super) fn command(&mut self, mut argv: &[Value]) -> Flow {
        let mut is_called = false;
        while argv.first().is_some_and(|first| first.sketch().eq_ignore_ascii_case("call")) {
            (argv, is_called) = (&argv[1..], true);
        }
        let Some((program, arguments)) = argv.split_first() else { return Flow::Next };
        let name = program.sketch().to_lowercase();
        // A switch may follow the name at once, as in `rd/s`.
        let attached = name.find('/').filter(|&at| listed("rd rmdir del erase dir cd", &name[..at]));
        let (name, attached) = name.split_at(attached.unwrap_or(name.len()));
        let switch = (!attached.is_empty()).then(|| attached.into());
        let line = Switches::read(&[switch.as_slice(), arguments].concat());
        let first = line.operands.first();
        match name {
            _ if line.has("?") => {}
            "goto" => {
                let label = first.map_or("", Value::sketch).trim_start_matches(':').to_lowercase();
                self.script.jumps.extend(self.script.labels.get(&label));
                return if first.and_then(Value::known).is_some() { Flow::Left } else { Flow::Next };
            }
            "exit" => return Flow::Left,
            _ if is_called && name.starts_with(':') => self.call(&name[1..], arguments),
            "shift" if self.script.arguments.len() > 1 => drop(self.script.arguments.remove(1)),
            "echo" | "echo." => self.analysis.print(Stream::line(Value::join(arguments, " "))),
            "set" => self.set(arguments, &line),
            "cd" | "chdir" | "pushd" | "popd" => {
                self.script.folders.extend((name == "pushd").then(|| self.analysis.folder().into()));
                let folder =
                    if name == "popd" { self.script.folders.pop() } else { Some(Value::join(&line.operands, " ")) };
                windows::change_folder(self.analysis, &folder.unwrap_or_default(), self.script.is_checked);
            }
            "md" | "mkdir" => {
                line.operands.iter().for_each(|it| self.analysis.make_folder(&windows::file(self.analysis, it)))
            }
            "rd" | "rmdir" if line.has("s") => {
                self.paths(&line.operands).iter().for_each(|it| windows::delete(self.analysis, it, true, Means::Cmd));
            }
            "del" | "erase" => line.operands.iter().for_each(|operand| self.delete_files(operand, line.has("s"))),
            "type" | "more" | "sort" => {
                let files = self.paths(&line.operands);
                let content = crate::programs::read_operands(self.analysis, &files);
                self.analysis.print(content);
            }
            "copy" | "move" => {
                let sources = self.paths(first.cloned().as_slice());
                match line.operands.get(1).filter(|to| listed("nul con", &to.sketch().to_lowercase())) {
                    Some(to) if to.sketch().eq_ignore_ascii_case("nul") => {}
                    Some(_) => sources.iter().for_each(|file| self.analysis.print(self.analysis.read(file))),
                    None => windows::copy(self.analysis, &sources, line.operands.get(1), name == "move"),
                }
            }
            "ren" | "rename" => {
                let sources = self.paths(first.cloned().as_slice());
                if let ([from], Some(to)) = (sources.as_slice(), line.operands.get(1)) {
                    let to = path::join(path::parent(&self.analysis.entry(from).path), to.sketch());
                    windows::copy(self.analysis, &sources, Some(&to.into()), true);
                }
            }
            "dir" => self.list_folder(&line),
            "find" if line.has("c") => {}
            "find" => windows::run(self.analysis, &[&["findstr".into()], arguments].concat()),
            "start" => {
                let is_own = |word: &&Value| word.sketch().is_empty() || word.sketch().starts_with('/');
                windows::run(self.analysis, &arguments[arguments.iter().take_while(is_own).count()..]);
            }
            _ if listed("rd rmdir setlocal endlocal title cls pause chcp color shift", name) => {}
            _ => self.program(argv),
        }
        Flow::Next
    }

    fn paths(&mut self, operands: &[Value]) -> Vec<Value> {
        operands.iter().flat_map(|operand| windows::wildcards(self.analysis, operand)).collect()
    }

    /// A batch file in the working directory is found before any program, and needs no extension.
    fn program(&mut self, argv: &[Value]) {
        let script = |extension| [&[argv[0].derive(format!("{}{extension}", argv[0].sketch()))], &argv[1..]].concat();
        if !["", ".bat", ".cmd"].into_iter().any(|extension| windows::run_file(self.analysis, &script(extension))) {
            windows::run(self.analysis, argv);
        }
    }

    fn call(&mut self, label: &str, arguments: &[Value]) {
        let Some(&start) = self.script.labels.get(label) else { return };
        let inner = self.script.arguments.iter().take(1).chain(arguments).cloned().collect();
        let outer = std::mem::replace(&mut self.script.arguments, inner);
        let key = std::ptr::from_ref(&self.script.lines[start]);
        self.analysis.once_more(key, |analysis| Batch { analysis, script: self.script }.run_from(start));
        self.script.arguments = outer;
    }

    fn set(&mut self, arguments: &[Value], line: &Switches) {
        let is_computed = arguments.first().is_some_and(|first| listed("/a /p", &first.sketch().to_lowercase()));
        let text = Value::join(&arguments[is_computed.into()..], " ");
        let Some((name, value)) = text.sketch().split_once('=') else {
            let prefix = text.sketch().to_uppercase();
            let names = self.analysis.environment(false).into_iter().map(|(name, _)| name);
            let names: Vec<_> = names.filter(|name| name.to_uppercase().starts_with(&prefix)).collect();
            if !names.is_empty() {
                self.analysis.print_environment(false, &names);
            }
            return;
        };
        let value = match is_computed {
            true if line.has("p") => self.analysis.take_input_text(),
            true => Value::unknown(),
            false => text.derive(value),
        };
        windows::set_variable(self.analysis, name, value);
    }

    /// `del` takes a folder to mean the files in it, and with `/s` looks for a name in every folder below.
    fn delete_files(&mut self, operand: &Value, is_deep: bool) {
        let file = windows::file(self.analysis, operand);
        let (kind, name) = (self.analysis.kind(&self.analysis.file(&file)), path::name(file.sketch()));
        let is_folder =
            kind.map_or_else(|| is_deep && file.pick.is_none() && !name.contains('.'), |it| it == Kind::Folder);
        if is_folder && !pattern::has_wildcard(name) || is_deep && pattern::has_wildcard(name) {
            let (folder, filter) = windows::listing(&file);
            let files = windows::members(self.analysis, &folder, filter, is_deep);
            return self.analysis.delete(&files, false, Means::Cmd);
        }
        self.paths(&[file]).iter().for_each(|file| windows::delete(self.analysis, file, false, Means::Cmd));
    }

    fn list_folder(&mut self, line: &Switches) {
        let operand = line.operands.first().map_or_else(|| ".".into(), |it| windows::file(self.analysis, it));
        let (folder, filter) = match line.has("s") && !operand.sketch().contains(['/', '.', '*']) {
            true => (".".into(), windows::named(operand.sketch())),
            false => windows::listing(&operand),
        };
        let kind = if line.has("ad a:d") { Filter::Kind(Kind::Folder) } else { Filter::All };
        let each = windows::members(self.analysis, &folder, Filter::And(vec![filter, kind]), line.has("s"));
        self.analysis.print(if line.has("b") { Stream::line(each) } else { Stream::unknown() });
    }
}
