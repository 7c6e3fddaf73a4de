//! One call's analysis: the state that its commands share, and the verbs in which every program and
//! language model says what it would do. The shell's own methods are in [`crate::shell`].

mod captures;
mod deletes;
mod files;
mod glob;
mod overlay;
mod streams;
mod transfers;
mod writes;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::rc::Rc;

pub use captures::Printed;
pub use overlay::Overlay;
pub use streams::{Input, Port};

use crate::effect::{Code, Effect, Finding, GitStep, Span, Target};
use crate::places::Places;
use crate::rules::{self, Rule};
use crate::shell::{Flow, State, Trial};
use crate::value::{Chunk, HOLE, Source, Stream, Value};
use crate::world::World;

/// How deep commands, expansions, functions and scripts may nest, all counted together.
pub const MAX_DEPTH: usize = 200;
/// Steps of evaluation, of which a command takes about 25. Without fuel, values become unknown.
const FUEL: i64 = 400_000;
/// Reading on without fuel is linear in the input. Past this much more, the call is refused.
const OVERDRAFT: i64 = 2_000_000;
const BYTES_PER_LEVEL: usize = 32 << 10;
const MAX_RECURSION: usize = 4;
/// Without fuel, only values up to this long stay known.
const SHORT_VALUE_BYTES: usize = 256;
pub const REMOTE_HOME: &str = "/home/remote";

/// A local folder that a container sees.
#[derive(Debug)]
pub struct Mount {
    pub inside: String,
    pub local: String,
}

/// What the running program's model has said about how it ends.
#[derive(Default)]
pub struct Ending {
    pub succeeds: Option<bool>,
    /// The finding that holds only if it succeeds.
    pub git_step: Option<usize>,
}

pub struct Analysis<'a> {
    pub world: &'a World,
    pub places: &'a Places<'a>,
    /// Programs that, as the user has declared, run their arguments as a command.
    pub wrappers: Vec<String>,
    pub findings: Vec<Finding>,
    pub shell: State,
    /// The command being looked at.
    pub site: Span,
    origin: Option<Span>,
    pub(crate) flow: Flow,
    pub(crate) ending: Ending,
    /// The state in which a variable that a test found unset has some value.
    pub(crate) if_set_after_all: Option<State>,
    pub(crate) has_substituted: bool,
    pub(crate) trial: Trial,
    /// How the running delete is spelled, when a program such as `find` started it.
    pub(crate) means: Option<crate::effect::Means>,
    /// The content of each file that has been copied to another machine, by its name there.
    pub(crate) sent_files: HashMap<String, Vec<Chunk>>,
    pub(crate) models: RefCell<BTreeMap<String, Rc<crate::programs::Models>>>,
    prints: usize,
    captures: Vec<captures::Capture>,
    pipes: Vec<Port>,
    links: RefCell<HashMap<String, Option<String>>>,
    depth: usize,
    fuel: Cell<i64>,
    overdraft: i64,
    has_given_up: bool,
    running: Vec<u64>,
    run_without_fuel: HashSet<u64>,
}

impl<'a> Analysis<'a> {
    /// Starts in `folder`, with a budget that suits `input_bytes` of code.
    pub fn new(places: &'a Places<'a>, folder: &str, input_bytes: usize) -> Self {
        let mut analysis = Self {
            world: places.world,
            places,
            wrappers: Vec::new(),
            findings: Vec::new(),
            shell: State::default(),
            site: Span::default(),
            origin: None,
            flow: Flow::default(),
            ending: Ending::default(),
            if_set_after_all: None,
            has_substituted: false,
            trial: Trial::None,
            means: None,
            sent_files: HashMap::new(),
            models: RefCell::default(),
            prints: 0,
            captures: Vec::new(),
            pipes: Vec::new(),
            links: RefCell::default(),
            depth: 0,
            fuel: Cell::new(FUEL + input_bytes as i64 / 2),
            overdraft: OVERDRAFT + 16 * input_bytes as i64,
            has_given_up: false,
            running: Vec::new(),
            run_without_fuel: HashSet::new(),
        };
        analysis.set_folder(&folder.into());
        analysis
    }

    pub fn emit(&mut self, effect: Effect) {
        self.findings.push(Finding { effect, site: self.site.clone(), origin: self.origin.clone() });
    }

    /// Something that `rule` forbids wherever it happens. `subject` fills the `{}` of its harm.
    pub fn breach(&mut self, rule: &'static Rule, subject: &str) {
        self.emit(Effect::Breach { rule, subject: subject.into() });
    }

    /// Records a git step, for later discards to lean on. Unless it `is_sure`, only those that follow its success may.
    pub fn git_step(&mut self, folder: Target, step: GitStep, is_sure: bool) {
        match is_sure {
            true => drop(self.shell.overlay.history.succeeded.insert(self.findings.len())),
            false => self.ending.git_step = Some(self.findings.len()),
        }
        self.emit(Effect::Git { folder, step });
    }

    /// Says that something has run which may have changed any file.
    pub fn ran_unseen(&mut self) {
        self.shell.overlay.is_partial = true;
        self.shell.overlay.history.unseen_before = Some(self.findings.len());
    }

    /// Says that the running program cannot fail, so that what follows its `&&` always runs.
    pub fn succeeds(&mut self) {
        self.ending.succeeds = Some(true);
    }

    /// Starts a program. Its output is unknown unless its model prints.
    pub fn run(&mut self, argv: &[Value]) {
        if argv.is_empty() {
            return;
        }
        self.spend(4 * argv.len());
        let folder = self.folder_target();
        self.emit(Effect::Run { argv: argv[..argv.len().min(256)].to_vec(), folder });
        let prints = self.prints;
        // A program's model takes more of the stack than syntax does.
        self.depth += 2;
        self.nested_over(argv, |this| crate::programs::run(this, argv));
        self.depth -= 2;
        if self.prints == prints {
            self.print(Stream::unknown());
        }
    }

    /// Starts `command`, whose words are apart by spaces, with more arguments.
    pub fn run_as(&mut self, command: &str, arguments: &[Value]) {
        self.run(&Vec::from_iter(command.split(' ').map(Value::from).chain(arguments.iter().cloned())));
    }

    /// Runs `run` as another process: only its effects on files and its output last.
    pub fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shell.clone();
        let result = run(self);
        let inner = std::mem::replace(&mut self.shell, outer);
        (self.shell.overlay, self.shell.input, self.shell.printed) = (inner.overlay, inner.input, inner.printed);
        result
    }

    /// Runs something that may or may not happen, such as a branch whose test is unknown.
    pub fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.shell.clone();
        let result = run(self);
        self.shell = std::mem::take(&mut self.shell).merge(&before);
        result
    }

    /// Runs `run` on another machine or in a container, starting in `folder`.
    pub fn elsewhere(&mut self, folder: &str, mounts: Vec<Mount>, run: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            (this.shell.variables, this.shell.functions) = Default::default();
            (this.shell.remote, this.shell.is_open) = (Some(mounts.into()), true);
            this.set_folder(&folder.into());
            run(this);
        });
    }

    /// Runs `run` with findings pointing into `code`. Set `site.range` to say where.
    pub fn within<T>(&mut self, code: Rc<Code>, run: impl FnOnce(&mut Self) -> T) -> T {
        let origin = self.origin.clone();
        if self.site.code.file.is_some() {
            self.origin = Some(self.site.clone());
        }
        let site = std::mem::replace(&mut self.site, Span::whole(code));
        let result = run(self);
        (self.site, self.origin) = (site, origin);
        result
    }

    /// Notes that `code` is about to run, which is a breach if it came from the network. False if none of it is known.
    pub fn admit_code(&mut self, code: &Value) -> bool {
        let is_seen =
            code.sketch().trim().is_empty() || code.sketch().contains(|c: char| c != HOLE && !c.is_whitespace());
        if code.sources.contains(&Source::Network) && code.has_unknown_line() {
            self.breach(rules::code::DOWNLOADED, "");
        } else if !is_seen {
            self.breach(rules::code::UNKNOWN_CODE, "");
        }
        if !is_seen {
            self.ran_unseen();
        }
        is_seen
    }

    /// Runs `run` one level deeper. Past [`MAX_DEPTH`] the analysis gives up, and the call is refused.
    pub fn nested<T: Default>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        Self::nested_in(self, |this| this, run)
    }

    /// As [`Analysis::nested`], for an evaluator that holds the analysis.
    pub fn nested_in<E, T: Default>(
        evaluator: &mut E,
        analysis: impl Fn(&mut E) -> &mut Self,
        run: impl FnOnce(&mut E) -> T,
    ) -> T {
        let this = analysis(evaluator);
        this.has_given_up |= this.depth >= MAX_DEPTH;
        if this.has_given_up() {
            return T::default();
        }
        this.depth += 1;
        let result = run(evaluator);
        analysis(evaluator).depth -= 1;
        result
    }

    /// As [`Analysis::nested`], for a level that keeps its own copy of `values`. A large copy counts as more
    /// levels, which bounds the memory that all of them hold.
    pub fn nested_over<T: Default>(&mut self, values: &[Value], run: impl FnOnce(&mut Self) -> T) -> T {
        let bytes: usize = values.iter().map(|value| value.sketch().len() + 2).sum();
        let weight = if self.depth == 0 { 0 } else { bytes / BYTES_PER_LEVEL };
        self.depth += weight;
        let result = self.nested(run);
        self.depth -= weight;
        result
    }

    /// Runs the function or script that `key` stands for, unless it is deep in recursion or, with no
    /// fuel left, has been looked at already.
    pub fn once_more<T>(&mut self, key: impl Hash, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(key);
        let recursion = self.running.iter().filter(|running| **running == key).count();
        let is_deep = recursion >= MAX_RECURSION || recursion > 0 && self.depth > MAX_DEPTH / 2;
        if is_deep || !self.has_fuel() && !self.run_without_fuel.insert(key) {
            return None;
        }
        self.running.push(key);
        let result = run(self);
        self.running.pop();
        Some(result)
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn depth_left(&self) -> usize {
        MAX_DEPTH.saturating_sub(self.depth)
    }

    pub fn give_up(&mut self) {
        self.has_given_up = true;
    }

    pub fn has_given_up(&self) -> bool {
        self.has_given_up || self.fuel.get() < -self.overdraft
    }

    pub fn spend(&self, steps: usize) {
        self.fuel.set(self.fuel.get() - steps as i64);
    }

    pub fn has_fuel(&self) -> bool {
        self.fuel.get() > 0
    }

    /// Whether a command may be tried in several ways. That must not use up what later commands need.
    pub fn has_spare_fuel(&self) -> bool {
        self.fuel.get() > FUEL * 3 / 4
    }

    /// `value` if there is fuel to copy it, and an unknown one otherwise.
    pub fn afford(&self, value: Value) -> Value {
        if value.sketch().len() > SHORT_VALUE_BYTES && !self.has_fuel() {
            return value.derive(HOLE);
        }
        self.spend(value.sketch().len() / 16);
        value
    }
}
