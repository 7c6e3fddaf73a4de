//! Lists and tables.

use super::{Arguments, Machine, Object, streams};
use crate::languages::interpreted::heap::{ANY_KEY, List};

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
    let list = machine.items(arguments.at(0));
    let length = list.items.len() as i64;
    let place = |index: i64| if index < 0 { length + index } else { index }.clamp(0, length) as usize;
    let range = match *arguments.after(1) {
        [Object::Number(start)] if !list.is_vague => place(start)..place(length),
        [Object::Number(start), Object::Number(end)] if !list.is_vague => place(start)..place(end),
        _ => return machine.heap.list(list.items, true),
    };
    machine.heap.list(list.items.get(range).unwrap_or_default().to_vec(), false)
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
