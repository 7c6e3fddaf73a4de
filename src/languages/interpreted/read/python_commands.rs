//! The commands of click and Typer, read as the calls to `argparse` that mean the same.

use super::grammar::{Reader, Syntax, children_of};
use crate::languages::interpreted::object::Object;
use crate::languages::interpreted::tree::{Call, Node};

/// The last name of a decorator or a call, such as `command` in `@app.command()`.
pub fn last_name<'t>(reader: &Reader<'t>, syntax: Syntax<'t>) -> &'t str {
    let text = reader.text(syntax).split('(').next().unwrap_or_default();
    text.rsplit(['.', '@']).next().unwrap_or_default().trim()
}

/// Registers the function that has just been defined, if a decorator makes it a command.
pub fn command<'t>(reader: &mut Reader<'t>, definition: Syntax<'t>, decorators: &[Syntax<'t>]) -> Option<Node> {
    let marker = *decorators.iter().find(|it| matches!(last_name(reader, **it), "command" | "group"))?;
    let own_name = reader.field_text(definition, "name");
    let given = match reader.first(marker) {
        Node::Call(mut call) => {
            call.positional.pop().or(call.named.into_iter().find(|it| &*it.0 == "name").map(|it| it.1))
        }
        _ => None,
    };
    let name = given.unwrap_or(Node::text(&own_name.replace('_', "-")));
    let mut declared = Vec::new();
    for decorator in decorators {
        if matches!(last_name(reader, *decorator), "option" | "argument")
            && let Node::Call(call) = reader.first(*decorator)
        {
            declared.push(*call);
        }
    }
    if declared.is_empty() {
        let parameters = children_of(definition, "parameters");
        declared.extend(parameters.into_iter().filter_map(|parameter| typer_parameter(reader, parameter)));
    }
    let is_group = Node::Constant(Object::truth(last_name(reader, marker) == "group"));
    let parser = Node::operation("<command>", vec![name, Node::name(own_name), is_group]);
    let mut nodes = vec![Node::declare(" parser", parser)];
    let add = |call| Node::Call(Call { callee: Node::name(" parser").member("add_argument"), ..call }.into());
    nodes.extend(declared.into_iter().map(add));
    if reader.text(marker).starts_with("@click.") {
        nodes.push(Node::declare(own_name, Node::library("click.main")));
    }
    Some(Node::Block(nodes))
}

/// Typer makes an option of a parameter that has a default, and an operand of any other.
fn typer_parameter<'t>(reader: &mut Reader<'t>, parameter: Syntax<'t>) -> Option<Call> {
    let (text, kind) = (reader.text(parameter), reader.field_text(parameter, "type"));
    let name = text.split([':', '=']).next().map(str::trim).filter(|name| *name != "ctx")?;
    let is_option = text.contains("Option(") || text.contains('=') && !text.contains("Argument(");
    let mut positional =
        vec![Node::text(&if is_option { format!("--{}", name.replace('_', "-")) } else { name.into() })];
    positional.extend(text.split(['"', '\'']).filter(|it| is_option && it.starts_with('-')).map(Node::text));
    let default = match reader.field(parameter, "value") {
        Node::Call(call) if text.contains("Option(") || text.contains("Argument(") => {
            call.positional.into_iter().next()
        }
        default => Some(default),
    };
    let mut named = vec![("dest".into(), Node::text(name)), ("default".into(), default.unwrap_or(Node::UNKNOWN))];
    named.extend(kind.contains("Path").then(|| ("type".into(), Node::library("Path"))));
    named.extend(kind.contains("bool").then(|| ("action".into(), Node::text("store_true"))));
    Some(Call { callee: Node::NULL, positional, named, site: None })
}
