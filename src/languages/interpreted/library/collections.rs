//! Lists and tables.

use super::{Arguments, Language, Machine, Object, streams};
use crate::languages::interpreted::heap::{ANY_KEY, List};
use crate::languages::interpreted::tree::{Jump, Node};

/// The items of all the arguments in one list. An argument that is no list is an item.
pub fn chain(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_vague = arguments.all().any(|it| matches!(it, Object::List(list) if machine.heap.lists[*list].is_vague));
    let items = machine.flattened(&arguments.positional);
    machine.heap.list(items, is_vague)
}

pub fn flatten(machine: &mut Machine, arguments: &Arguments) -> Object {
    let list = machine.items(arguments.at(0));
    let flat = chain(machine, &Arguments::of(list.items));
    let flat = machine.items(&flat);
    machine.heap.list(flat.items, flat.is_vague || list.is_vague)
}

/// A new list of the same items, in an order that is not worked out.
pub fn to_list(machine: &mut Machine, arguments: &Arguments) -> Object {
    let list = if arguments.positional.is_empty() { Default::default() } else { machine.items(arguments.at(0)) };
    machine.heap.list(list.items, list.is_vague)
}

pub fn to_table(machine: &mut Machine, arguments: &Arguments) -> Object {
    let table = machine.heap.record([]);
    update(machine, &arguments.preceded_by(table))
}

/// An instance of a `namedtuple`, from the type's name, its fields and their values.
pub fn record(machine: &mut Machine, arguments: &Arguments) -> Object {
    let fields = machine.flattened(&[arguments.at(1).clone()]);
    let names = fields.iter().flat_map(|field| field.sketch().split([' ', ','])).filter(|name| !name.is_empty());
    let named = names.map(Into::into).zip(arguments.after(2).iter().cloned()).chain(arguments.named.clone()).collect();
    to_table(machine, &Arguments { positional: Vec::new(), named })
}

pub fn update(machine: &mut Machine, arguments: &Arguments) -> Object {
    let named = arguments.named.iter().map(|(key, value)| ((&**key).into(), value.clone()));
    let pairs: Vec<_> = arguments.after(1).iter().flat_map(|more| machine.pairs(more)).chain(named).collect();
    pairs.into_iter().for_each(|(key, value)| machine.set_member(arguments.at(0), &key, value));
    arguments.at(0).clone()
}

pub fn push(machine: &mut Machine, arguments: &Arguments) -> Object {
    if let Object::List(list) = arguments.at(0) {
        machine.heap.lists[*list].is_vague |= machine.heap.is_in_branch();
        arguments.after(1).iter().for_each(|item| machine.heap.push(*list, machine.narrowed(item)));
    }
    arguments.at(0).clone()
}

pub fn extend(machine: &mut Machine, arguments: &Arguments) -> Object {
    let more = machine.items(arguments.at(1));
    if let Object::List(list) = arguments.at(0) {
        machine.heap.lists[*list].is_vague |= more.is_vague;
    }
    push(machine, &Arguments::of([&[arguments.at(0).clone()], &more.items[..]].concat()))
}

/// Takes an item out of a list. Unless that is sure to happen at a known index, any item may be the one.
pub fn take(machine: &mut Machine, list: &Object, index: &Object) -> Object {
    let Object::List(number) = list else { return Object::Unknown };
    let is_sure = !machine.heap.is_in_branch();
    let List { items, is_vague } = &mut machine.heap.lists[*number];
    match index {
        _ if items.is_empty() && !*is_vague => Object::Null,
        Object::Number(0) if is_sure && !*is_vague => items.remove(0),
        Object::Null if is_sure && !*is_vague => items.pop().unwrap_or_default(),
        _ => {
            *is_vague = true;
            machine.any_of(&machine.heap.lists[*number].items)
        }
    }
}

pub fn insert(machine: &mut Machine, list: &Object, index: &Object, items: &[Object]) -> Object {
    let Object::List(number) = list else { return Object::Unknown };
    let length = machine.heap.lists[*number].items.len();
    push(machine, &Arguments::of(items).preceded_by(list.clone()));
    let all = &mut machine.heap.lists[*number].items;
    if let Object::Number(index @ 0..) = index {
        let added = all.len() - length;
        all[length.min(*index as usize)..].rotate_right(added);
    }
    Object::Unknown
}

pub fn shift(machine: &mut Machine, arguments: &Arguments) -> Object {
    take(machine, arguments.at(0), &Object::Number(0))
}

pub fn slice(machine: &mut Machine, arguments: &Arguments) -> Object {
    let Object::List(_) = arguments.at(0) else { return machine.derived([arguments.at(0)]) };
    let list = machine.items(arguments.at(0));
    match arguments.after(1) {
        [Object::Number(start @ 0..)] if !list.is_vague => {
            machine.heap.list(list.items.into_iter().skip(*start as usize), false)
        }
        _ => machine.heap.list(list.items, true),
    }
}

pub fn length(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.at(0) {
        Object::List(list) if !machine.heap.lists[*list].is_vague => {
            Object::Number(machine.heap.lists[*list].items.len() as i64)
        }
        _ => Object::Unknown,
    }
}

pub fn get(machine: &mut Machine, arguments: &Arguments) -> Object {
    let found = machine.member(arguments.at(0), arguments.get(1, "key"));
    match (found, arguments.positional.get(2).or(arguments.by_name("default"))) {
        (None | Some(Object::Null), Some(default)) => default.clone(),
        (found, _) => found.unwrap_or_default(),
    }
}

pub fn set(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.set_member(arguments.at(0), arguments.at(1), arguments.at(2).clone());
    arguments.at(2).clone()
}

/// `ConfigParser.read`, after which any field may be from the file.
pub fn load(machine: &mut Machine, arguments: &Arguments) -> Object {
    let content = streams::read(machine, &Arguments::of(arguments.after(1)));
    machine.set_member(arguments.at(0), &ANY_KEY.into(), machine.derived([&content]));
    Object::Unknown
}

/// Only a short range is counted out, as that of a list's indexes is.
pub fn range(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.positional.as_slice() {
        [Object::Number(end @ ..=16)] => machine.heap.list((0..*end).map(Object::Number), false),
        _ => Object::Unknown,
    }
}

/// Lists something for each key and value.
pub fn each_pair(machine: &mut Machine, of: &Object, item: fn(&mut Machine, Object, Object) -> Object) -> Object {
    let pairs = machine.pairs(of);
    let is_vague = pairs.iter().any(|(key, _)| key.known().is_none());
    let items: Vec<_> = pairs.into_iter().map(|(key, value)| item(machine, key, value)).collect();
    machine.heap.list(items, is_vague)
}

pub fn keys(machine: &mut Machine, arguments: &Arguments) -> Object {
    each_pair(machine, arguments.at(0), |_, key, _| key)
}

pub fn values(machine: &mut Machine, arguments: &Arguments) -> Object {
    each_pair(machine, arguments.at(0), |_, _, value| value)
}

pub fn entries(machine: &mut Machine, arguments: &Arguments) -> Object {
    each_pair(machine, arguments.at(0), |machine, key, value| machine.heap.list([key, value], false))
}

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
    (if has_pairs { entries(machine, arguments) } else { list.clone() }, function.clone())
}

fn apply(machine: &mut Machine, function: &Object, item: Object) -> Object {
    match function {
        Object::Null => item,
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

pub fn filter(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (list, function) = list_and_function(machine, arguments);
    machine.iterate(&list, &mut |machine, item| {
        let test = apply(machine, &function, item.clone());
        let skip = |machine: &mut Machine| machine.leave(Jump::Continue, &Node::NULL);
        machine.fork(machine.truth(&test), |_| item, skip)
    })
}

/// The first item that passes a test.
pub fn find(machine: &mut Machine, arguments: &Arguments) -> Object {
    let passed = filter(machine, arguments);
    machine.member(&passed, &Object::Number(0)).unwrap_or_default()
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
