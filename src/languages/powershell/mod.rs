//! PowerShell: its syntax, and the evaluation of a script into effects.

mod arguments;
mod ast;
mod branches;
mod cmdlets;
mod commands;
mod expressions;
mod items;
mod members;
mod objects;
mod parse;
mod pipelines;
mod statements;
mod words;

use std::rc::Rc;

use imbl::OrdMap;

pub use self::cmdlets::{is_accounted_for, is_cmdlet};

use self::arguments::Argument;
use self::ast::Jump;
use self::objects::{Closure, Object, Objects};
use self::parse::Parser;
use super::windows;
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::programs::Call;
use crate::value::{Stream, Value};
use crate::{path, rules};

/// The options of `pwsh` and `powershell` that take a value, apart from those that give the code.
const VALUED: &str = "executionpolicy ep workingdirectory wd windowstyle inputformat if outputformat of version
    configurationname settingsfile psconsolefile";

type Variables = OrdMap<Rc<str>, Rc<Objects>>;

struct Shell<'r, 'a> {
    analysis: &'r mut Analysis<'a>,
    session: &'r mut Session,
}

#[derive(Default)]
struct Session {
    /// Also the functions, each under `function:` and its name.
    variables: Variables,
    /// The variables that were assigned as `$script:` or `$global:`, and so outlive a function.
    shared: imbl::OrdSet<Rc<str>>,
    /// Where output goes, when it is not to standard output.
    captured: Option<Objects>,
    jump: Option<Jump>,
    folders: Vec<Value>,
    /// What follows the running command runs only if it succeeds.
    is_checked: bool,
    /// The stash or commit that the last statement was, which a test of `$?` can make sure of.
    git_step: Option<usize>,
}

/// `pwsh` and `powershell` themselves.
pub fn start(analysis: &mut Analysis, call: &Call) {
    analysis.scoped(|analysis| {
        let mut rest = call.arguments;
        while let [first, after @ ..] = rest {
            let lower = first.sketch().to_lowercase();
            let option = lower.strip_prefix(['-', '/']).filter(|name| !name.contains(['/', '.', ' ']));
            let option = option.map(|name| name.trim_start_matches('-'));
            let is = |name: &str| option.is_some_and(|option| name.starts_with(option));
            let operands = if option.is_some() { after } else { rest };
            match operands {
                _ if option == Some("") => break,
                [dash] if dash == "-" => break,
                [code, ..] if is("encodedcommand") || option == Some("ec") => return run(analysis, &decoded(code)),
                [file, arguments @ ..] if is("file") || option.is_none() && lower.ends_with(".ps1") => {
                    return run_file(analysis, &windows::file(analysis, file), arguments);
                }
                _ if option.is_none() || is("commandwithargs") => return run(analysis, &Value::join(operands, " ")),
                [value, after @ ..] if !is("interactive") && !is("sta") && VALUED.split_whitespace().any(is) => {
                    if option == Some("wd") || is("workingdirectory") && !is("windowstyle") {
                        windows::change_folder(analysis, value, true);
                    }
                    rest = after;
                }
                _ => rest = after,
            }
        }
        if analysis.has_input() {
            let code = analysis.take_input_text();
            run(analysis, &code);
        }
    });
}

/// Base64 of UTF-16 or UTF-8.
fn decoded(encoded: &Value) -> Value {
    let Some(bytes) = crate::text::from_base64(encoded.sketch()) else {
        return Value::unknown_from(encoded.sources.clone());
    };
    encoded.derive(if bytes.contains(&0) {
        crate::text::from_utf16(&bytes)
    } else {
        String::from_utf8_lossy(&bytes).into()
    })
}

pub fn run(analysis: &mut Analysis, code: &Value) {
    analysis.print(Stream::default());
    Shell { analysis, session: &mut Session::default() }.evaluate(code, None, Vec::new());
}

pub fn run_file(analysis: &mut Analysis, file: &Value, arguments: &[Value]) {
    analysis.print(Stream::default());
    let arguments = arguments.iter().map(Argument::from_word).collect();
    Shell { analysis, session: &mut Session::default() }.source(file, arguments);
}

impl Shell<'_, '_> {
    fn nested<T: Default>(&mut self, run: impl FnOnce(&mut Shell) -> T) -> T {
        self.analysis.spend(1);
        self.analysis.nested(|analysis| run(&mut Shell { analysis, session: self.session }))
    }

    /// Runs a script file in the present scope.
    fn source(&mut self, file: &Value, arguments: Vec<Argument>) {
        let (own, outer) = (self.analysis.file(file).named, self.session.variables.clone());
        let about = [("psscriptroot", path::parent(&own)), ("pscommandpath", &own), ("myinvocation", &own)];
        about.iter().for_each(|(name, path)| self.set(name, vec![Object::File((*path).into())]));
        self.evaluate(&self.analysis.read_text(file), Some(file), arguments);
        about.iter().for_each(|(name, _)| self.restore(name, &outer));
        self.session.jump.take_if(|jump| *jump == Jump::Exit);
    }

    /// Parses code and runs it in the present scope.
    fn evaluate(&mut self, code: &Value, file: Option<&Value>, arguments: Vec<Argument>) {
        if !self.analysis.admit_code(code) {
            return self.emit(objects::unknown());
        }
        self.analysis.once_more(code.sketch(), |analysis| {
            analysis.spend(code.sketch().len() / 16);
            // PowerShell takes the quotes and dashes of a word processor for plain ones.
            let plain = code.sketch().replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace(['–', '—'], "-");
            let code = Code::new(&code.derive(plain), file.map(|file| file.sketch().into()));
            let mut parser = Parser::new(&code.text, analysis.depth_left() / 2);
            let block = parser.script().into();
            if parser.is_too_deep {
                return analysis.give_up();
            } else if parser.has_problem {
                analysis.breach(rules::code::UNPARSED, "it is not valid PowerShell");
            }
            Shell { analysis, session: self.session }.enter(&Closure { block, code }, arguments);
        });
    }
}
