//! Python's context managers.

use super::{Arguments, Machine, Object};

/// A generator is run to its end at once, so the folder that it is in when it yields is kept for the block.
pub fn yielded(machine: &mut Machine, arguments: &Arguments) -> Object {
    machine.folder_at_yield = Some(machine.analysis.folder().into());
    machine.heap.list(arguments.positional.clone(), true)
}

/// What `with manager as name` binds.
pub fn enter(machine: &mut Machine, arguments: &Arguments) -> Object {
    let manager = arguments.at(0);
    match manager {
        Object::List(_) if machine.folder_at_yield.is_some() => {
            machine.items(manager).items.first().cloned().unwrap_or_default()
        }
        Object::Table(table) if machine.heap.owner(*table, "__enter__").is_some() => {
            machine.managers.push(manager.clone());
            machine.call_method(manager, &"__enter__".into(), &Arguments::default())
        }
        _ => manager.clone(),
    }
}
