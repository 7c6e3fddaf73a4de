//! `cmd.exe` and its batch files.

mod builtins;
mod expand;
mod parse;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use self::parse::{Join, Node};
use super::windows::{self, Switches};
use crate::analysis::{Analysis, Input, Port};
use crate::effect::{Code, WriteMode};
use crate::pattern;
use crate::programs::Call;
use crate::selection::Filter;
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};
use crate::world::Kind;

/// `cmd /c …`, or commands on standard input.
pub fn start(analysis: &mut Analysis, call: &Call) {
    let is_command = |word: &Value| listed("/c /k /r //c //k", &word.sketch().to_lowercase());
    let code = match call.arguments.iter().position(is_command).map(|at| &call.arguments[at + 1..]) {
        Some([line]) => line.clone(),
        Some(words) => command_line(words),
        None if analysis.has_input() => analysis.take_input_text(),
        None => return,
    };
    analysis.scoped(|analysis| run(analysis, &code));
}

pub fn run(analysis: &mut Analysis, code: &Value) {
    evaluate(analysis, code, None, Vec::new());
}

pub fn run_file(analysis: &mut Analysis, file: &Value, arguments: &[Value]) {
    let own_path = analysis.file(file).named.into();
    evaluate(analysis, &analysis.read_text(file), Some(file), [&[own_path], arguments].concat());
}

/// Words as one line again.
pub fn command_line(words: &[Value]) -> Value {
    let quoted = |word: &Value| match word.sketch().contains(' ') && !word.sketch().contains('"') {
        true => word.derive(format!("\"{}\"", word.sketch())),
        false => word.clone(),
    };
    Value::join(&words.iter().map(quoted).collect::<Vec<_>>(), " ")
}

/// The words of a command line, without their quotes.
pub fn words(line: &Value) -> Vec<Value> {
    parse::words(line.sketch()).map(|word| line.derive(parse::unquote(word))).collect()
}

fn evaluate(analysis: &mut Analysis, code: &Value, file: Option<&Value>, arguments: Vec<Value>) {
    analysis.print(Stream::default());
    if !analysis.admit_code(code) {
        return analysis.print(Stream::unknown());
    }
    analysis.once_more(code.sketch(), |analysis| {
        analysis.spend(code.sketch().len() / 16);
        let code = Code::new(code, file.map(|file| file.sketch().into()));
        let Some(lines) = parse::parse(&code.text, analysis.depth_left()) else { return analysis.give_up() };
        let label =
            |(at, line): (usize, &Node)| if let Node::Label(name) = line { Some((name.clone(), at)) } else { None };
        let labels = lines.iter().enumerate().filter_map(label).collect();
        let script = &mut Script { code: code.clone(), lines: lines.into(), labels, arguments, ..Script::default() };
        analysis.within(code, |analysis| Batch { analysis, script }.run_from(0));
    });
}

struct Batch<'r, 'a> {
    analysis: &'r mut Analysis<'a>,
    script: &'r mut Script,
}

#[derive(Default)]
struct Script {
    code: Rc<Code>,
    lines: Rc<[Node]>,
    labels: HashMap<String, usize>,
    /// From `%0` on; none on a command line.
    arguments: Vec<Value>,
    loops: Vec<(char, Value)>,
    folders: Vec<Value>,
    /// The lines that a `goto` may lead to.
    jumps: Vec<usize>,
    /// What follows the running command runs only if it succeeds.
    is_checked: bool,
}

/// Whether the next command is reached.
#[derive(Clone, Copy, Default, PartialEq)]
enum Flow {
    Next,
    #[default]
    Left,
}

impl Batch<'_, '_> {
    /// Runs each line that can be reached from `start`, once.
    fn run_from(&mut self, start: usize) {
        let (outer, mut seen) = (std::mem::replace(&mut self.script.jumps, vec![start]), HashSet::new());
        let lines = self.script.lines.clone();
        while let Some(mut at) = self.script.jumps.pop() {
            while at < lines.len() && seen.insert(at) && self.node(&lines[at]) == Flow::Next {
                at += 1;
            }
        }
        self.script.jumps = outer;
    }

    fn node(&mut self, node: &Node) -> Flow {
        self.analysis.spend(4);
        self.analysis.nested(|analysis| Batch { analysis, script: self.script }.step(node))
    }

    fn step(&mut self, node: &Node) -> Flow {
        match node {
            Node::Label(_) => Flow::Next,
            Node::Command(range) => self.redirected(range, Self::command),
            Node::Redirected(body, range) => self.redirected(range, |this, _| this.node(body)),
            Node::List(items) => self.list(items),
            Node::If { test, then, otherwise } => match self.test(test) {
                Some(holds) => self.node(if holds { then } else { otherwise }),
                None if [self.perhaps(then), self.perhaps(otherwise)] == [Flow::Left; 2] => Flow::Left,
                None => Flow::Next,
            },
            Node::For { head, set, body } => self.each(head, set, body),
        }
    }

    fn perhaps(&mut self, node: &Node) -> Flow {
        self.analysis.perhaps(|analysis| Batch { analysis, script: self.script }.node(node))
    }

    fn list(&mut self, items: &[(Node, Join)]) -> Flow {
        let (mut before, mut piped, input) = (Join::Always, None, self.analysis.shell.input.clone());
        let mut chain = windows::Chain::default();
        for (node, after) in items {
            self.script.is_checked = matches!(after, Join::And | Join::Or);
            self.analysis.shell.input = piped.take().map_or_else(|| input.clone(), Input::new);
            if *after == Join::Pipe {
                piped = Some(self.analysis.capture(|analysis| _ = Batch { analysis, script: self.script }.node(node)));
            } else if self.node(node) == Flow::Left && before == Join::Always {
                return Flow::Left;
            }
            chain.advance(self.analysis, *after == Join::And);
            before = *after;
        }
        self.analysis.shell.input = input;
        Flow::Next
    }

    /// Gives `run` the words of a command, with its redirections in force.
    fn redirected(&mut self, range: &Range<usize>, run: impl FnOnce(&mut Self, &[Value]) -> Flow) -> Flow {
        self.analysis.site.range = range.clone();
        let (code, ports, mut argv) = (self.script.code.clone(), self.analysis.shell.ports.clone(), Vec::new());
        let mut words = parse::words(&code.text[range.clone()]);
        while let Some(word) = words.next() {
            if !word.trim_start_matches(['1', '2']).starts_with(['<', '>']) {
                argv.extend(self.expand(word));
                continue;
            }
            let Some(file) = words.next().and_then(|name| self.expand(name).into_iter().next()) else { break };
            let file = windows::file(self.analysis, &file);
            let port = match file.sketch().to_lowercase().as_str() {
                _ if word.ends_with('<') => {
                    self.analysis.shell.input = Input::new(self.analysis.read(&file));
                    continue;
                }
                "nul" => Port::Nowhere,
                "&1" => self.analysis.port(1),
                "&2" | "con" => self.analysis.port(2),
                _ => {
                    self.analysis.open(&file, if word.ends_with(">>") { WriteMode::Append } else { WriteMode::Replace })
                }
            };
            self.analysis.connect(if word.starts_with('2') { 2 } else { 1 }, port);
        }
        let flow = run(self, &argv);
        self.analysis.shell.ports = ports;
        flow
    }

    fn test(&self, range: &Range<usize>) -> Option<bool> {
        let mut terms = self.expand_all(range);
        let mut take = |word: &str| {
            terms.first().is_some_and(|it| it.sketch().eq_ignore_ascii_case(word)) && terms.drain(..1).count() == 1
        };
        let (ignores_case, is_negated) = (take("/i"), take("not"));
        let holds = if take("exist") {
            windows::exists(self.analysis, terms.first()?)?
        } else if take("defined") {
            windows::variable(self.analysis, terms.first()?.known()?)
                .map_or(Some(false), |it| it.known().map(|_| true))?
        } else {
            let joined = Value::join(&terms, "");
            let (left, right) = joined.known()?.split_once("==")?;
            left == right || ignores_case && left.eq_ignore_ascii_case(right)
        };
        Some(holds != is_negated)
    }

    /// `for`, over files, folders (`/d`), a tree (`/r`), numbers (`/l`) or lines (`/f`).
    fn each(&mut self, head: &Range<usize>, set: &Range<usize>, body: &Node) -> Flow {
        let code = self.script.code.clone();
        let name = code.text[head.clone()].trim_end().chars().next_back().unwrap_or_default();
        let head = Switches::read(&self.expand_all(head));
        let inner = code.text[set.clone()].trim();
        let mut items = self.expand_all(set);
        if head.has("f") {
            let text = match inner.strip_prefix(['\'', '`']).and_then(|inner| inner.strip_suffix(['\'', '`'])) {
                Some(command) => {
                    let command = Value::from(command.replace('^', ""));
                    let arguments = self.script.arguments.clone();
                    self.analysis.capture(|analysis| evaluate(analysis, &command, None, arguments))
                }
                None => self.analysis.read(&windows::file(self.analysis, &Value::join(&items, " "))),
            };
            let text = self.analysis.text(&text);
            items = text.sketch().lines().map(|line| text.derive(line)).collect();
        } else if head.has("l") {
            items = vec![Value::unknown()];
        } else {
            let root = head.operands.first().filter(|_| head.operands.len() > 1);
            items = items.iter().map(|item| self.matches(item, root, &head)).collect();
        }

        for (round, item) in items.into_iter().enumerate() {
            if round > 0 && !self.analysis.has_fuel() {
                break;
            }
            // Further tokens of a line go to the letters that follow.
            let next = char::from_u32(name as u32 + 1).filter(|_| head.has("f"));
            let outer = self.script.loops.len();
            self.script.loops.extend(next.map(|next| (next, item.derive(HOLE))).into_iter().chain([(name, item)]));
            self.node(body);
            self.script.loops.truncate(outer);
        }
        Flow::Next
    }

    fn matches(&self, item: &Value, root: Option<&Value>, head: &Switches) -> Value {
        let file = windows::file(self.analysis, item);
        let (folder, filter) = match head.has("r") {
            true => (
                root.map_or_else(|| ".".into(), |root| windows::file(self.analysis, root)),
                windows::named(file.sketch()),
            ),
            false if pattern::has_wildcard(file.sketch()) => windows::listing(&file),
            false => return item.clone(),
        };
        let kind = Filter::Kind(if head.has("d") { Kind::Folder } else { Kind::File });
        windows::members(self.analysis, &folder, Filter::And(vec![filter, kind]), head.has("r"))
    }
}
