//! Going through the items of a list, and handing on the value of a promise.

use super::{Arguments, Language, Machine, Object, collections, conditions};
use crate::languages::interpreted::heap::List;
use crate::languages::interpreted::object::negate;
use crate::languages::interpreted::tree::{Jump, Node};

pub fn enumerate(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.iterate(arguments.at(0), &mut |machine, item| machine.heap.list([Object::Unknown, item], false))
}

pub fn zip(machine: &mut Machine, arguments: &Arguments) -> Object {
    let lists: Vec<_> = arguments.positional.iter().map(|list| machine.items(list)).collect();
    let length = lists.iter().filter(|list| !list.is_vague).map(|list| list.items.len()).min().unwrap_or(1);
    let mut rows = Vec::new();
    for at in 0..length {
        let item = |list: &List| if list.is_vague { machine.any_of(&list.items) } else { list.items[at].clone() };
        let row: Vec<_> = lists.iter().map(item).collect();
        rows.push(machine.heap.list(row, false));
    }
    machine.heap.list(rows, lists.iter().any(|list| list.is_vague))
}

/// The list and the function of `map` or `filter`, in whichever order the language gives them.
fn list_and_function(machine: &mut Machine, arguments: &Arguments) -> (Object, Object) {
    let is_first = matches!(arguments.at(0), Object::Function(..)) || arguments.at(1).kind() == "list";
    let (list, function) = (arguments.at(is_first.into()), arguments.at((!is_first).into()));
    let has_pairs = machine.language == Language::Ruby && matches!(list, Object::Table(_) | Object::Environment);
    (if has_pairs { collections::entries(machine, arguments) } else { list.clone() }, function.clone())
}

fn apply(machine: &mut Machine, function: &Object, item: Object) -> Object {
    match function {
        Object::Null => item,
        Object::Pattern(_) => conditions::test_regex(machine, &Arguments::of([function.clone(), item])),
        // A block with several parameters takes its item apart.
        Object::Function(block, _) if machine.language == Language::Ruby && block.parameters.len() > 1 => {
            let parts = machine.flattened(&[item]);
            machine.call_back(function, &parts)
        }
        _ => machine.call_back(function, &[item]),
    }
}

pub fn map(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (list, function) = list_and_function(machine, arguments);
    machine.iterate(&list, &mut |machine, item| apply(machine, &function, item))
}

/// The items for which `test` has the outcome that is `kept`.
fn sift(machine: &mut Machine, list: &Object, kept: bool, test: &dyn Fn(&mut Machine, Object) -> Object) -> Object {
    machine.iterate(list, &mut |machine, item| {
        let outcome = test(machine, item.clone());
        let outcome = machine.truth(&outcome);
        let skip = |machine: &mut Machine| machine.leave(Jump::Continue, &Node::NULL);
        machine.fork(if kept { outcome } else { negate(outcome) }, |_| item, skip)
    })
}

pub fn select(machine: &mut Machine, arguments: &Arguments, kept: bool) -> Object {
    let (list, function) = list_and_function(machine, arguments);
    sift(machine, &list, kept, &|machine, item| apply(machine, &function, item))
}

pub fn filter(machine: &mut Machine, arguments: &Arguments) -> Object {
    select(machine, arguments, true)
}

/// The difference of two sets.
pub fn without(machine: &mut Machine, arguments: &Arguments) -> Object {
    let Object::List(_) = arguments.at(0) else { return Object::Unknown };
    sift(machine, arguments.at(0), false, &|machine, item| conditions::contains(machine, arguments.at(1), &item))
}

/// The first item that passes a test.
pub fn find(machine: &mut Machine, arguments: &Arguments) -> Object {
    let passed = filter(machine, arguments);
    machine.member(&passed, &Object::Number(0)).unwrap_or_default()
}

/// `new Promise(executor)`, whose value is what the executor resolves it with.
pub fn promise(machine: &mut Machine, arguments: &Arguments) -> Object {
    let values = machine.heap.list([], true);
    let resolve = super::partial(machine, &Arguments::of([Object::Library("<<".into()), values.clone()]));
    machine.perhaps(|machine| machine.call_back(arguments.at(0), &[resolve]));
    let values = machine.items(&values).items;
    machine.any_of(&values)
}

/// A promise is taken for its value, so `then` hands that on.
pub fn then(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.call_back(arguments.at(1), &[arguments.at(0).clone()])
}

/// `catch` and `finally`.
pub fn afterwards(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.perhaps(|machine| machine.call_back(arguments.at(1), &[]));
    arguments.at(0).clone()
}
