//! Parsed JSON, and YAML or TOML.

use super::{Arguments, Machine, Object};
use crate::languages::interpreted::heap::ANY_KEY;
use crate::value::{HOLE, Source, Value};

const MAX_JSON_BYTES: u64 = 4 << 10;

/// The strings and tables of a short JSON file, such as the paths in a configuration.
fn from_json(machine: &mut Machine, json: &serde_json::Value, file: &Value) -> Object {
    machine.spend(1);
    match json {
        serde_json::Value::String(text) => file.derive(text).into(),
        serde_json::Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| from_json(machine, item, file)).collect();
            machine.heap.list(items, false)
        }
        serde_json::Value::Object(fields) => {
            let table = machine.heap.table(None);
            for (key, field) in fields {
                let field = from_json(machine, field, file);
                machine.heap.set(table, key.as_str().into(), field);
            }
            Object::Table(table)
        }
        _ => file.derive(HOLE).into(),
    }
}

/// Other JSON or YAML from a file is taken for a table, whose keys can be shown without its values.
pub fn parse(machine: &mut Machine, arguments: &Arguments) -> Object {
    let sources = machine.sources([arguments.at(0)]);
    if !sources.iter().any(|source| matches!(source, Source::File(_))) {
        return Object::unknown_from(sources);
    }
    let is_short = |source: &Source| match source {
        Source::File(file) => {
            machine.analysis.places.secret(&file.path, false).is_none()
                && machine.analysis.world.size(&file.path).is_some_and(|size| size <= MAX_JSON_BYTES)
        }
        _ => false,
    };
    let text = if sources.iter().all(is_short) { machine.text(arguments.at(0)) } else { Value::unknown() };
    if let Some(json) = text.known().and_then(|text| serde_json::from_str(text).ok()) {
        return from_json(machine, &json, &text);
    }
    machine.heap.record([(ANY_KEY, Object::unknown_from(sources))])
}
