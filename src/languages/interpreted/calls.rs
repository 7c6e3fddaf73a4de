//! Calling the code's own functions and classes, and handing the rest to the library.

use std::rc::Rc;

use super::machine::Machine;
use super::object::Object;
use super::tree::{Binding, Call, Function, Jump, Node};
use super::{Language, library};
use crate::text::listed;

/// A function is not entered with less nesting left than this, so that its body can be read to the end.
const BODY_RESERVE: usize = 70;
const MAX_RECURSION: usize = 2;
/// Methods that are about an object's own fields, whichever library its base class is from.
const NEVER_INHERITED: &str = "then model_dump model_dump_json";
const MAX_MOCKS: usize = 32;
/// How many arguments of one call are tried with each of their possible values.
const MAX_SPLIT_ARGUMENTS: usize = 2;

/// For a method, the first positional argument is the object that it was called on.
#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Object>,
    pub named: Vec<(Rc<str>, Object)>,
}

impl Arguments {
    pub fn of(positional: impl Into<Vec<Object>>) -> Self {
        Self { positional: positional.into(), named: Vec::new() }
    }

    pub fn at(&self, index: usize) -> &Object {
        self.positional.get(index).unwrap_or(&Object::Null)
    }

    pub fn after(&self, index: usize) -> &[Object] {
        self.positional.get(index..).unwrap_or_default()
    }

    /// An argument that is given by its place or under one of `names`.
    pub fn get(&self, index: usize, names: &str) -> &Object {
        self.positional.get(index).or_else(|| self.by_name(names)).unwrap_or(&Object::Null)
    }

    pub fn by_name(&self, names: &str) -> Option<&Object> {
        self.named.iter().find(|(name, _)| listed(names, name)).map(|(_, value)| value)
    }

    /// The same call with `first` before its other arguments.
    pub fn preceded_by(&self, first: Object) -> Self {
        Self { positional: [&[first], self.positional.as_slice()].concat(), named: self.named.clone() }
    }

    pub fn without_first(&self) -> Self {
        Self { positional: self.after(1).to_vec(), named: self.named.clone() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Object> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

impl Machine<'_, '_> {
    /// A named argument, or a field of a table of options.
    pub fn option(&self, arguments: &Arguments, names: &str) -> Option<Object> {
        let in_table = |object: &Object| match object {
            Object::Table(table) => names.split(' ').find_map(|name| self.heap.get(*table, name)),
            _ => None,
        };
        let option = arguments.by_name(names).cloned().or_else(|| arguments.positional.iter().find_map(in_table));
        option.filter(|option| !matches!(option, Object::Null))
    }

    /// Whether an option is given and may be true.
    pub fn has_option(&self, arguments: &Arguments, names: &str) -> bool {
        self.option(arguments, names).is_some_and(|option| self.is_true(&option) != Some(false))
    }

    pub fn call(&mut self, call: &Call) -> Object {
        let (callee, method) = match &call.callee {
            Node::Member(of, key) => (self.evaluate(of), Some(self.evaluate(key))),
            // A name in the library may be a function as well as a value.
            Node::Name(name) if self.heap.owner(self.scope, name).is_none() => (Object::Library(name.clone()), None),
            Node::Constant(callee) => (callee.clone(), None),
            callee => (self.evaluate(callee), None),
        };
        let mut arguments = Arguments::of(self.spread(&call.positional).items);
        for (name, node) in &call.named {
            let value = self.evaluate(node);
            match node {
                Node::Spread(_) => {
                    arguments.named.extend(self.pairs(&value).into_iter().map(|(key, it)| (key.sketch().into(), it)))
                }
                _ => arguments.named.push((name.clone(), value)),
            }
        }
        if self.jump.is_some() || self.is_mocked(&call.callee) {
            return Object::Unknown;
        }
        self.analysis.spend(arguments.all().chain([&callee]).map(|argument| argument.sketch().len() / 256).sum());
        let is_inherited = matches!(&call.callee, Node::Member(of, _) if of.is_name("super"));
        let mut run = |this: &mut Self, callee: &Object| match &method {
            Some(method) if is_inherited => this.call_inherited(callee, method, &arguments),
            Some(method) => this.call_method(callee, method, &arguments),
            None => this.invoke(callee, &arguments),
        };
        let site = call.site.as_ref().unwrap_or(&self.analysis.site).clone();
        self.at(site, |this| this.for_each_choice(&callee, &mut run))
    }

    /// A base class's method, on the object whose own method is running.
    fn call_inherited(&mut self, base: &Object, method: &Object, arguments: &Arguments) -> Object {
        let Some(Object::Function(function, scope)) = self.member(base, method) else { return Object::Unknown };
        self.enter(&function, scope, arguments, self.heap.get(self.scope, "this").as_ref())
    }

    pub fn mock(&mut self, dotted: &str) -> Object {
        let name = dotted.rsplit('.').next().filter(|_| self.mocked.len() < MAX_MOCKS);
        self.mocked.extend(name.map(Rc::from));
        Object::Unknown
    }

    fn is_mocked(&self, callee: &Node) -> bool {
        match callee {
            _ if self.mocked.is_empty() => false,
            Node::Name(name) => self.mocked.contains(name),
            Node::Constant(key) => self.mocked.iter().any(|name| **name == *key.sketch()),
            Node::Member(of, key) => self.is_mocked(key) || self.is_mocked(of),
            _ => false,
        }
    }

    fn for_each_choice(&mut self, object: &Object, run: &mut dyn FnMut(&mut Self, &Object) -> Object) -> Object {
        match object {
            Object::Either(choices) if self.has_fuel() => {
                let results: Vec<_> = choices.iter().map(|choice| self.perhaps(|this| run(this, choice))).collect();
                self.any_of(&results)
            }
            _ => run(self, object),
        }
    }

    pub fn call_method(&mut self, of: &Object, method: &Object, arguments: &Arguments) -> Object {
        let name = method.sketch();
        match of {
            // A promise is taken for its value, which may be a module.
            Object::Library(owner) if name != "then" => {
                self.invoke(&Object::Library(format!("{owner}.{name}").into()), arguments)
            }
            Object::Table(table) | Object::Class(table) if let Some(field) = self.heap.get(*table, name) => match field
            {
                Object::Function(function, scope) => self.enter(&function, scope, arguments, Some(of)),
                field => self.invoke(&field, arguments),
            },
            Object::Table(table) | Object::Class(table)
                if !listed(NEVER_INHERITED, name)
                    && let Some(base) = self.heap.base(*table) =>
            {
                self.call_method(&base, method, arguments)
            }
            Object::Function(..) if name == "bind" => {
                library::partial(self, &arguments.without_first().preceded_by(of.clone()))
            }
            _ => self.with_each(&arguments.preceded_by(of.clone()), MAX_SPLIT_ARGUMENTS, &|this, arguments| {
                library::method(this, name, arguments)
            }),
        }
    }

    pub fn invoke(&mut self, callee: &Object, arguments: &Arguments) -> Object {
        match callee {
            Object::Function(function, scope) => self.enter(function, *scope, arguments, None),
            Object::Class(class) => {
                let instance = Object::Table(self.heap.table(Some(*class)));
                let constructor = ["__init__", "constructor"].iter().find_map(|name| self.heap.get(*class, name));
                match constructor {
                    Some(Object::Function(function, scope)) => {
                        drop(self.enter(&function, scope, arguments, Some(&instance)))
                    }
                    _ => arguments
                        .named
                        .iter()
                        .for_each(|(key, it)| self.set_member(&instance, &(&**key).into(), it.clone())),
                }
                instance
            }
            Object::Library(name) => self
                .with_each(arguments, MAX_SPLIT_ARGUMENTS, &|this, arguments| library::function(this, name, arguments)),
            Object::Partial(partial) => {
                let (callee, given) = &**partial;
                let positional = [given.positional.as_slice(), &arguments.positional].concat();
                self.invoke(
                    callee,
                    &Arguments { positional, named: [arguments.named.as_slice(), &given.named].concat() },
                )
            }
            Object::Database { .. } => library::method(self, "execute", &arguments.preceded_by(callee.clone())),
            _ => library::function(self, "", arguments),
        }
    }

    /// Runs `verb` once for each possible value of the first `most` arguments that have several.
    fn with_each(
        &mut self,
        arguments: &Arguments,
        most: usize,
        verb: &dyn Fn(&mut Self, &Arguments) -> Object,
    ) -> Object {
        let split = arguments.positional.iter().position(|argument| matches!(argument, Object::Either(_)));
        let Some(index) = split.filter(|_| most > 0) else { return verb(self, arguments) };
        self.for_each_choice(&arguments.positional[index], &mut |this, choice| {
            let mut arguments = arguments.clone();
            arguments.positional[index] = choice.clone();
            this.with_each(&arguments, most - 1, verb)
        })
    }

    fn enter(&mut self, function: &Rc<Function>, scope: usize, arguments: &Arguments, this: Option<&Object>) -> Object {
        let identity = Rc::as_ptr(function);
        let recursion = self.running.iter().filter(|running| **running == identity).count();
        let is_spent = recursion >= MAX_RECURSION || !self.has_run.insert(identity) && !self.has_fuel();
        if is_spent || !self.has_room(BODY_RESERVE) {
            return Object::Unknown;
        }
        self.running.push(identity);
        let (returned, conditions, mocks) = (self.returned.take(), self.conditions.len(), self.mocked.len());
        self.in_scope(scope, |machine| {
            this.into_iter().for_each(|this| machine.heap.set(machine.scope, "this".into(), this.clone()));
            machine.bind(&function.parameters, arguments);
            let last = machine.evaluate(&function.body);
            if machine.jump.is_none() {
                machine.give_back(&last);
            }
        });
        self.jump.take_if(|jump| *jump != Jump::Exit);
        self.conditions.truncate(conditions);
        self.mocked.truncate(mocks);
        self.running.pop();
        std::mem::replace(&mut self.returned, returned).unwrap_or_default()
    }

    fn bind(&mut self, parameters: &[Node], arguments: &Arguments) {
        for (index, parameter) in parameters.iter().enumerate() {
            let plain = if let Node::Default(target, _) = parameter { target } else { parameter };
            let value = match plain {
                // Python's `**options`.
                Node::Spread(inner) if matches!(**inner, Node::Spread(_)) => {
                    let table = self.heap.table(None);
                    self.heap.tables[table].fields.extend(arguments.named.iter().cloned());
                    Some(Object::Table(table))
                }
                // Perl's `find` sets `$_` for the function that it calls.
                Node::Spread(_) if let Some(topic) = arguments.by_name("$_") => Some(topic.clone()),
                Node::Spread(_) => Some(self.heap.list(arguments.after(index).to_vec(), false)),
                Node::Name(name) => arguments.by_name(name).or(arguments.positional.get(index)).cloned(),
                _ => arguments.positional.get(index).cloned(),
            };
            // Python refuses a call that lacks an argument, so a decorator must have supplied it.
            let missing = (self.language != Language::Python).then_some(Object::Null);
            self.assign(parameter, value.or(missing), Binding::Local);
        }
    }

    /// Calls a function that the library was handed, with `given` and then unknown arguments.
    pub fn call_back(&mut self, callee: &Object, given: &[Object]) -> Object {
        let wanted = if let Object::Function(function, _) = callee { function.parameters.len() } else { 0 };
        let mut arguments = Arguments::of(given);
        arguments.positional.resize(wanted.max(given.len()), Object::Unknown);
        self.nested(|this| if this.has_room(BODY_RESERVE) { this.invoke(callee, &arguments) } else { Object::Unknown })
    }
}
