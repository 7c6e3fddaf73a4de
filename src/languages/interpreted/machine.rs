//! Evaluates the tree: its expressions, and the state that they share.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::calls::Arguments;
use super::heap::{BASE, Heap, List};
use super::object::{Object, bounded, decided, negate};
use super::tree::{Binding, Function, Jump, Node};
use super::{Language, library};
use crate::analysis::Analysis;
use crate::effect::Span;
use crate::rules;
use crate::selection::Filter;
use crate::value::Value;

/// Nodes evaluated, beyond one for each byte of the code, before loops and functions are looked at only once each.
const STEPS: usize = 20_000;
/// Nesting that is left for the commands which the code starts.
const COMMAND_RESERVE: usize = 24;
pub const GLOBALS: usize = 0;

pub struct Machine<'m, 'a> {
    pub analysis: &'m mut Analysis<'a>,
    pub language: Language,
    pub heap: Heap,
    pub scope: usize,
    /// The script's own path, then its arguments.
    pub argv: Vec<Value>,
    pub argument_list: Option<Object>,
    /// Where the process was started, from which its own path is seen.
    pub start_folder: String,
    /// Set while a `break`, `return` or the like is under way.
    pub jump: Option<Jump>,
    pub returned: Option<Object>,
    /// The undecided tests that hold on the way to the node being evaluated.
    pub conditions: Vec<Filter>,
    /// Where those inside the outermost loop over a listing start.
    pub listing_from: Option<usize>,
    /// How many loops over items are under way.
    pub loops: usize,
    pub running: Vec<*const Function>,
    pub has_run: HashSet<*const Function>,
    /// Writing one of these files is taken to put its changed text back.
    pub files_read: HashSet<String>,
    /// Those of them that were then opened to be replaced, with the site if only literal text has been written since.
    pub files_reopened: BTreeMap<String, Option<Span>>,
    pub modules: library::Modules,
    pub commands: Vec<library::Command>,
    /// The last names of the functions that are replaced by mocks.
    pub mocked: Vec<Rc<str>>,
    /// The code's own context managers that have been entered.
    pub managers: Vec<Object>,
    pub folder_at_yield: Option<String>,
    /// The call that started the latest program, which may yet be given input.
    pub last_started: Option<Arguments>,
    pub services: library::Services,
    pub steps: usize,
    code_bytes: usize,
}

impl<'m, 'a> Machine<'m, 'a> {
    pub fn new(analysis: &'m mut Analysis<'a>, language: Language, argv: Vec<Value>) -> Self {
        let (mut heap, code) = (Heap::default(), &analysis.site.code.text);
        Self {
            scope: heap.table(None),
            services: library::Services::of(code),
            code_bytes: code.len(),
            start_folder: analysis.folder().into(),
            argument_list: None,
            analysis,
            language,
            heap,
            argv,
            jump: None,
            returned: None,
            conditions: Vec::new(),
            listing_from: None,
            loops: 0,
            running: Vec::new(),
            has_run: HashSet::new(),
            files_read: HashSet::new(),
            files_reopened: BTreeMap::new(),
            modules: Default::default(),
            commands: Vec::new(),
            mocked: Vec::new(),
            managers: Vec::new(),
            folder_at_yield: None,
            last_started: None,
            steps: 0,
        }
    }

    pub fn has_fuel(&self) -> bool {
        self.steps < self.code_bytes + STEPS && self.analysis.has_fuel()
    }

    pub fn spend(&mut self, steps: usize) {
        self.steps += steps;
        // Going through the code once was paid for when it was parsed.
        self.analysis.spend(if self.steps > self.code_bytes { steps } else { 0 });
    }

    /// Whether `reserve` levels of nesting are left. If not, what would come next is code that was not seen.
    pub fn has_room(&mut self, reserve: usize) -> bool {
        let has_room = self.analysis.depth_left() >= reserve;
        if !has_room {
            self.analysis.breach(rules::code::UNKNOWN_CODE, "");
        }
        has_room
    }

    /// Runs `run` with findings pointing at `site`.
    pub fn at<T>(&mut self, site: Span, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.analysis.site, site);
        let result = run(self);
        self.analysis.site = outer;
        result
    }

    pub fn evaluate(&mut self, node: &Node) -> Object {
        if self.jump.is_some() || self.analysis.has_given_up() || !self.has_room(COMMAND_RESERVE) {
            return Object::Unknown;
        }
        self.spend(1);
        self.nested(|this| this.evaluate_here(node))
    }

    pub fn nested(&mut self, run: impl FnOnce(&mut Self) -> Object) -> Object {
        Analysis::nested_in(self, |this| this.analysis, run)
    }

    fn evaluate_here(&mut self, node: &Node) -> Object {
        match node {
            // A hole in a literal is what the shell put there.
            Node::Constant(Object::Text(text)) if text.known().is_none() => {
                self.analysis.site.code.hole.derive(text.sketch()).into()
            }
            Node::Constant(Object::Library(name)) => library::named(self, name),
            Node::Constant(object) => object.clone(),
            Node::Name(name) => self.heap.get(self.scope, name).unwrap_or_else(|| library::named(self, name)),
            Node::Member(of, key) => {
                let (of, key) = (self.evaluate(of), self.evaluate(key));
                self.member(&of, &key).unwrap_or_default()
            }
            Node::Call(call) => self.call(call),
            Node::List(items) => {
                let list = self.spread(items);
                self.heap.list(list.items, list.is_vague)
            }
            Node::Table(pairs) => self.table(pairs),
            Node::Spread(inner) | Node::Default(_, inner) => self.evaluate(inner),
            Node::Not(inner) => Object::Test(negate(self.test(inner)).into()),
            Node::And(left, right) => self.logic(left, right, true),
            Node::Or(left, right) => self.logic(left, right, false),
            Node::Assign(target, value, binding) => {
                let value = self.evaluate(value);
                self.assign(target, Some(value.clone()), *binding);
                value
            }
            Node::Function(function) => Object::Function(function.clone(), self.scope),
            Node::Class(base, body) => self.class(base, body),
            Node::With(clause, body) => self.within_contexts(clause, body),
            Node::Block(nodes) => nodes.iter().fold(Object::Null, |_, node| self.evaluate(node)),
            Node::Scope(body) => self.in_scope(self.scope, |this| this.evaluate(body)),
            Node::If(parts) => self.branch(parts),
            Node::For(parts) => {
                let items = self.evaluate(&parts[1]);
                self.iterate(&items, &mut |this, item| {
                    this.assign(&parts[0], Some(item), Binding::Local);
                    this.evaluate(&parts[2])
                })
            }
            Node::While(test, body) => self.repeat(test, body),
            Node::Try(parts) => self.attempt(parts),
            Node::Leave(jump, value) => self.leave(*jump, value),
        }
    }

    fn class(&mut self, base: &Node, body: &Node) -> Object {
        let base = self.evaluate(base);
        let class = self.heap.table(if let Object::Class(base) = base { Some(base) } else { None });
        let members = self.in_scope(self.scope, |this| {
            this.evaluate(body);
            this.scope
        });
        self.heap.tables[class].fields = std::mem::take(&mut self.heap.tables[members].fields);
        self.heap.set(members, "super".into(), base.clone());
        if let Object::Library(_) = base {
            self.heap.set(class, BASE.into(), base);
        }
        Object::Class(class)
    }

    pub fn in_scope<T>(&mut self, parent: usize, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, self.heap.table(Some(parent)));
        let result = run(self);
        self.scope = outer;
        result
    }

    /// The values of `nodes`, with each spread list in its place.
    pub fn spread(&mut self, nodes: &[Node]) -> List {
        let mut list = List::default();
        for node in nodes {
            let object = self.evaluate(node);
            if let Node::Spread(_) = node {
                let inner = self.items(&object);
                list.is_vague |= inner.is_vague;
                list.items.extend(inner.items);
            } else {
                list.items.push(object);
            }
        }
        list
    }

    fn table(&mut self, pairs: &[(Node, Node)]) -> Object {
        let table = self.heap.table(None);
        for (key, value) in pairs {
            let (key, object) = (self.evaluate(key), self.evaluate(value));
            match value {
                Node::Spread(_) => self.merge_into(table, &object),
                _ => self.set_member(&Object::Table(table), &key, object),
            }
        }
        Object::Table(table)
    }

    pub fn merge_into(&mut self, table: usize, object: &Object) {
        for (key, value) in self.pairs(object) {
            self.set_member(&Object::Table(table), &key, value);
        }
    }

    pub fn test(&mut self, node: &Node) -> Filter {
        let object = self.evaluate(node);
        self.truth(&object)
    }

    /// `&&` and `||`. The left value is the result only where it decides, so a secret before `&&` is not.
    fn logic(&mut self, left: &Node, right: &Node, is_and: bool) -> Object {
        let left = self.evaluate(left);
        let first = self.truth(&left);
        if let Some(truth) = decided(&first) {
            return if truth == is_and { self.evaluate(right) } else { left };
        }
        let (goes_on, mut last) = (if is_and { first.clone() } else { negate(first.clone()) }, Object::Unknown);
        let run = |this: &mut Self| {
            last = this.evaluate(right);
            Object::Unknown
        };
        self.fork(goes_on, run, |_| Object::Unknown);
        match (&left, &last) {
            (Object::Test(_), Object::Test(_) | Object::Unknown) | (Object::Unknown, Object::Test(_)) => {
                let second = self.truth(&last);
                Object::Test(match decided(&second) {
                    Some(truth) if truth == is_and => first.into(),
                    Some(_) => second.into(),
                    None => bounded(if is_and { Filter::And } else { Filter::Or }(vec![first, second])).into(),
                })
            }
            _ if is_and => self.heap.either(&Object::Null, &last),
            _ => self.heap.either(&left, &last),
        }
    }
}
