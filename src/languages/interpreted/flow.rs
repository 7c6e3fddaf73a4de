//! Branches, loops and jumps. Every branch may run unless known values decide it.

use std::collections::BTreeMap;

use super::heap::Slot;
use super::machine::Machine;
use super::object::{Object, decided, negate};
use super::tree::{Jump, Node};
use crate::selection::Filter;
use crate::shell::State;

/// An outermost loop of this many rounds is gone through even without fuel.
const FEW_ROUNDS: usize = 8;

/// How one arm of an undecided branch ended.
struct Arm {
    test: Filter,
    value: Object,
    jump: Option<Jump>,
    changes: BTreeMap<Slot, Object>,
    shell: State,
}

impl Machine<'_, '_> {
    /// Runs an arm, then puts the variables and the shell's state back as they were.
    fn arm(&mut self, test: Filter, run: impl FnOnce(&mut Self) -> Object) -> Arm {
        let (before, conditions) = (self.analysis.shell.clone(), self.conditions.len());
        self.conditions.push(test.clone());
        self.heap.begin_branch();
        let value = run(self);
        self.conditions.truncate(conditions);
        let shell = std::mem::replace(&mut self.analysis.shell, before);
        Arm { test, value, jump: self.jump.take(), changes: self.heap.end_branch(), shell }
    }

    /// The same for an arm that may be skipped, after which the shell may be in either state.
    fn optional_arm(&mut self, run: impl FnOnce(&mut Self) -> Object) -> Arm {
        let arm = self.arm(Filter::All, run);
        self.analysis.shell = std::mem::take(&mut self.analysis.shell).merge(&arm.shell);
        arm
    }

    pub fn fork(
        &mut self,
        test: Filter,
        yes: impl FnOnce(&mut Self) -> Object,
        no: impl FnOnce(&mut Self) -> Object,
    ) -> Object {
        match decided(&test) {
            Some(true) => return yes(self),
            Some(false) => return no(self),
            None => {}
        }
        let (yes, no) = (self.arm(test.clone(), yes), self.arm(negate(test), no));
        let (mut staying, other) = if yes.jump <= no.jump { (yes, no) } else { (no, yes) };
        self.analysis.shell = staying.shell.merge(&other.shell);
        self.jump = staying.jump;
        if other.jump == staying.jump {
            staying.value = self.heap.either(&staying.value, &other.value);
        } else {
            self.conditions.push(staying.test);
        }
        // What an arm sets before a `break` is still there after the loop.
        let lasts = other.jump == staying.jump || other.jump < Some(Jump::Return);
        let slots: Vec<_> = staying.changes.keys().chain(other.changes.keys()).filter(|_| lasts).cloned().collect();
        self.spend(slots.len());
        for slot in slots {
            let earlier = self.heap.tables[slot.0].fields.get(&slot.1);
            let values = [&staying.changes, &other.changes].map(|changes| changes.get(&slot).or(earlier));
            let merged = self.any_of(&values.into_iter().flatten().cloned().collect::<Vec<_>>());
            staying.changes.insert(slot, merged);
        }
        staying.changes.into_iter().for_each(|((table, key), value)| self.heap.set(table, key, value));
        staying.value
    }

    /// An `if`. In the arm where its test has shown a variable to be empty, that variable holds no secret.
    pub fn branch(&mut self, [test, yes, no]: &[Node; 3]) -> Object {
        let outcome = self.test(test);
        let secret = test.tested_variable().and_then(|(name, is_empty_if)| {
            let (scope, value) = (self.heap.owner(self.scope, name)?, self.heap.get(self.scope, name)?);
            let holds_secret = value.choices().iter().filter_map(Object::value).any(|text| !text.sources.is_empty());
            (holds_secret && decided(&outcome).is_none()).then_some((scope, name, value, is_empty_if))
        });
        let run = |this: &mut Self, arm: &Node, outcome: bool| {
            let Some((scope, name, value, _)) = secret.as_ref().filter(|secret| secret.3 == outcome) else {
                return this.evaluate(arm);
            };
            this.heap.set(*scope, (*name).clone(), Object::Null);
            let result = this.evaluate(arm);
            if let Some(Object::Null) = this.heap.get(*scope, name) {
                this.heap.set(*scope, (*name).clone(), value.clone());
            }
            result
        };
        self.fork(outcome.clone(), |this| run(this, yes, true), |this| run(this, no, false))
    }

    /// Runs something that may not happen, without that narrowing any listing.
    pub fn perhaps(&mut self, run: impl FnOnce(&mut Self) -> Object) -> Object {
        let arm = self.optional_arm(run);
        for ((table, key), value) in arm.changes {
            let earlier = self.heap.tables[table].fields.get(&key);
            self.heap.set(table, key, earlier.map_or(value.clone(), |earlier| self.heap.either(earlier, &value)));
        }
        arm.value
    }

    /// Runs `body` for each item, and lists what it gives in the rounds that reach their end.
    pub fn iterate(&mut self, items: &Object, body: &mut dyn FnMut(&mut Self, Object) -> Object) -> Object {
        let (mut list, mut results, outer) = (self.items(items), Vec::new(), self.listing_from);
        let is_listed = |object: &&Object| object.value().is_some_and(|value| value.pick.is_some());
        if outer.is_none() && self.heap.leaves(list.items.first()).iter().any(is_listed) {
            self.listing_from = Some(self.conditions.len());
        }
        let (is_vague, mut rest) = (list.is_vague, list.items.as_slice());
        let is_cheap = self.loops == 0 && rest.len() <= FEW_ROUNDS;
        self.loops += 1;
        while let [first, more @ ..] = rest {
            let is_short = !self.has_fuel() && !more.is_empty() && !is_cheap;
            let item = if is_short { self.heap.blurred(rest) } else { first.clone() };
            rest = if is_short { &[] } else { more };
            let mut round = |this: &mut Self| {
                let conditions = this.conditions.len();
                let result = body(this, item.clone());
                results.extend(this.jump.is_none().then(|| this.narrowed(&result)));
                list.is_vague |= is_short || this.conditions.len() > conditions;
                this.conditions.truncate(conditions);
                this.jump.take_if(|jump| *jump == Jump::Continue);
                result
            };
            if is_vague || is_short {
                self.any_rounds(&mut round);
            } else {
                round(self);
            }
            if self.jump.take_if(|jump| *jump == Jump::Break).is_some() || self.jump.is_some() {
                break;
            }
        }
        self.loops -= 1;
        self.listing_from = outer;
        results.dedup_by(|one, other| is_vague && one.is_same(other));
        self.heap.list(results, list.is_vague)
    }

    /// Runs a loop's body an unknown number of times. What it changes is unknown afterwards.
    fn any_rounds(&mut self, round: &mut dyn FnMut(&mut Self) -> Object) {
        for _ in 0..2 {
            let arm = self.optional_arm(&mut *round);
            let mut has_changed_flag = false;
            for ((table, key), value) in arm.changes {
                let earlier = self.heap.tables[table].fields.get(&key);
                let value = match earlier.filter(|earlier| !earlier.is_same(&value)) {
                    Some(earlier) => {
                        has_changed_flag |= matches!(earlier, Object::Test(_) | Object::Number(_) | Object::Null);
                        self.heap.blurred([earlier, &value])
                    }
                    // After the loop its variable is one entry of the listing, and no longer each of them.
                    None if value.value().is_some_and(|value| value.pick.is_some()) => self.heap.blurred([&value]),
                    None => value,
                };
                self.heap.set(table, key, value);
            }
            // A flag that the first round set may lead a later one elsewhere.
            if !has_changed_flag || !self.has_fuel() {
                break;
            }
        }
    }

    pub fn repeat(&mut self, test: &Node, body: &Node) -> Object {
        self.any_rounds(&mut |this| match decided(&this.test(test)) {
            Some(false) => Object::Unknown,
            _ => this.evaluate(body),
        });
        Object::Unknown
    }

    pub fn attempt(&mut self, [body, handlers, finally]: &[Node; 3]) -> Object {
        let mut value = self.evaluate(body);
        let mut jump = self.jump.take();
        if !matches!(handlers, Node::Block(none) if none.is_empty()) {
            // What follows runs if a handler lets it, even when the body is sure to leave.
            let mut is_handled = false;
            let handled = self.perhaps(|this| {
                let value = this.evaluate(handlers);
                is_handled = this.jump.is_none();
                value
            });
            jump = jump.filter(|_| !is_handled);
            value = self.heap.either(&value, &handled);
        }
        self.evaluate(finally);
        self.jump = self.jump.or(jump);
        value
    }

    pub fn within_contexts(&mut self, clause: &Node, body: &Node) -> Object {
        let (mocks, managers, folder) = (self.mocked.len(), self.managers.len(), self.analysis.folder().to_owned());
        self.folder_at_yield = None;
        self.evaluate(clause);
        if let Some(folder) = self.folder_at_yield.take() {
            self.analysis.set_folder(&folder.into());
        }
        let has_moved = self.analysis.folder() != folder;
        self.evaluate(body);
        // A manager may swallow an exception, as `suppress` and `pytest.raises` do.
        let jump = self.jump.take().filter(|jump| *jump != Jump::Exit);
        for manager in self.managers.split_off(managers).iter().rev() {
            self.call_method(manager, &"__exit__".into(), &Default::default());
        }
        self.mocked.truncate(mocks);
        if has_moved {
            self.analysis.set_folder(&folder.into());
        }
        self.jump = self.jump.or(jump);
        Object::Null
    }

    pub fn leave(&mut self, jump: Jump, value: &Node) -> Object {
        let value = self.evaluate(value);
        if jump == Jump::Return && self.jump.is_none() {
            self.give_back(&value);
        }
        self.jump = self.jump.or(Some(jump));
        Object::Unknown
    }

    /// Adds a value that the running function may return.
    pub fn give_back(&mut self, value: &Object) {
        let value = self.narrowed(value);
        self.returned = Some(self.returned.as_ref().map_or(value.clone(), |other| self.heap.either(other, &value)));
    }
}
