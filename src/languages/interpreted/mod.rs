//! Python, JavaScript, Ruby, Perl, PHP and awk. Each is read into one small tree, which one machine evaluates.
//! Tables say what the calls into each language's library do.

mod calls;
mod flow;
mod heap;
mod library;
mod machine;
mod members;
mod object;
mod read;
mod tree;
mod typed;
mod views;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

pub use typed::typed_line;

use self::calls::Arguments;
use self::machine::{GLOBALS, Machine};
use self::object::Object;
use self::tree::Node;
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::rules;
use crate::value::{Chunk, Stream, Value};
use crate::world::Kind;

const MAX_LINES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Python,
    /// TypeScript too.
    JavaScript,
    Ruby,
    Perl,
    Php,
    Awk,
}

/// One run of an interpreter.
pub struct Script {
    pub language: Language,
    pub code: Value,
    /// The file that the code was read from.
    pub file: Option<Value>,
    /// The script's own name, then its arguments.
    pub argv: Vec<Value>,
    /// The value of the last expression is printed, as by `node -p`.
    pub prints_result: bool,
    /// The code runs for each line of this text, as it does in awk and `perl -n`.
    pub lines: Option<Lines>,
    /// Variables that the command line sets.
    pub variables: Vec<(String, Value)>,
}

pub struct Lines {
    pub input: Stream,
    pub separator: Value,
    /// Each line is printed after the code has run, as by `perl -p`.
    pub are_printed: bool,
}

impl Script {
    pub fn new(language: Language, code: Value, argv: Vec<Value>) -> Self {
        Self { language, code, file: None, argv, prints_result: false, lines: None, variables: Vec::new() }
    }

    /// Whether it can be told without parsing that the code does nothing that a rule is about.
    fn is_inert(&self, analysis: &Analysis) -> bool {
        let handles_nothing = self.code.known().is_some()
            && self.lines.is_none()
            && self.argv.iter().all(|argument| argument.sources.is_empty());
        let (code, file) = (self.code.sketch(), self.file.as_ref().map(Value::sketch));
        handles_nothing
            && !library::is_named_in(self.language, code)
            && !library::may_import(analysis, self.language, code, file)
    }
}

/// The code of installed packages is a program like any other, and is not read.
pub fn is_installed(file: &str) -> bool {
    ["/node_modules/", "/site-packages/", "/dist-packages/"].iter().any(|folder| file.contains(folder))
}

/// The first file that is there, of those named by `stem` and one of the `endings`.
pub fn first_file(analysis: &Analysis, stem: &str, endings: &[&str]) -> Option<Value> {
    let mut files = endings.iter().map(|ending| Value::from(format!("{stem}{ending}")));
    files.find(|file| analysis.kind(&analysis.file(file)) == Some(Kind::File))
}

/// Runs a script as a process of its own.
pub fn run(analysis: &mut Analysis, script: &Script) {
    if !analysis.admit_code(&script.code) {
        return;
    }
    // Output that another command reads may be code or paths, so it is always worked out.
    if matches!(analysis.port(1), crate::analysis::Port::Model) && script.is_inert(analysis) {
        return;
    }
    let mut hasher = DefaultHasher::new();
    script.code.sketch().hash(&mut hasher);
    let code = plain_code(&script.code, script.file.as_ref().map(|file| file.sketch().into()));
    let in_new_process = |analysis: &mut Analysis| {
        analysis.shell.generation += 1;
        analysis.within(code.clone(), |analysis| evaluate(analysis, script, &code));
    };
    analysis.once_more(hasher.finish(), |analysis| analysis.scoped(in_new_process));
}

/// Code without a byte order mark or Windows's line endings.
fn plain_code(text: &Value, file: Option<String>) -> Rc<Code> {
    Code::new(&text.derive(text.sketch().trim_start_matches('\u{feff}').replace("\r\n", "\n")), file)
}

fn evaluate(analysis: &mut Analysis, script: &Script, code: &Rc<Code>) {
    let body = parse(analysis, script.language, code);
    let mut machine = Machine::new(analysis, script.language, script.argv.clone());
    let separator = script.lines.iter().map(|lines| ("FS".to_owned(), lines.separator.clone()));
    let name = (script.language == Language::Python).then(|| ("__name__".to_owned(), "__main__".into()));
    for (name, value) in separator.chain(name).chain(script.variables.iter().cloned()) {
        machine.heap.set(GLOBALS, name.into(), value.into());
    }
    match &script.lines {
        Some(lines) => for_each_line(&mut machine, lines, &body),
        None => {
            let result = machine.evaluate(&body);
            script.prints_result.then(|| library::show(&mut machine, &result));
        }
    }
    library::finish(&mut machine);
}

/// Short input that the call spells out is gone through line by line. Otherwise one unknown line stands for all.
fn for_each_line(machine: &mut Machine, lines: &Lines, body: &Node) {
    let is_spelled = lines.input.chunks.iter().all(|chunk| matches!(chunk, Chunk::Text(_)));
    let text = if is_spelled { machine.analysis.text(&lines.input) } else { Value::unknown() };
    let each = match text.known().filter(|text| (1..=MAX_LINES).contains(&text.lines().count())) {
        Some(known) => known.lines().map(|line| text.derive(line).into()).collect(),
        None => vec![library::line_of(&lines.input)],
    };
    for line in each {
        let fields =
            library::function(machine, "<fields>", &Arguments::of([line.clone(), lines.separator.clone().into()]));
        machine.heap.set(GLOBALS, "$_".into(), line);
        machine.heap.set(GLOBALS, "$F".into(), fields);
        machine.perhaps(|machine| {
            machine.evaluate(body);
            let line = machine.heap.get(GLOBALS, "$_").filter(|_| lines.are_printed);
            line.iter().for_each(|line| library::show(machine, line));
            Object::Unknown
        });
    }
}

fn parse(analysis: &mut Analysis, language: Language, code: &Rc<Code>) -> Node {
    analysis.spend(code.text.len() / 4);
    let program = read::program(language, code);
    if program.has_errors {
        analysis.breach(rules::code::UNPARSED, &format!("this is not valid {language:?}"));
    }
    // Tools write files that nest deeper than anyone does by hand.
    match (program.is_cut, &code.file) {
        (true, Some(_)) => analysis.breach(rules::code::UNKNOWN_CODE, ""),
        (true, None) => analysis.give_up(),
        (false, _) => {}
    }
    program.body
}
