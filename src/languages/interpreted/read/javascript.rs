//! The syntax of JavaScript and TypeScript as the shared tree.

use super::grammar::{Reader, Syntax, children, children_of, fields};
use crate::languages::interpreted::members::getter;
use crate::languages::interpreted::object::Object;
use crate::languages::interpreted::tree::{Binding, Jump, Node};
use crate::shell::escapes;

pub fn lower<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    match syntax.kind() {
        "identifier" | "this" | "super" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            Node::name(reader.text(syntax))
        }
        "meta_property" => Node::library("import.meta"),
        "import" => Node::library("require"),
        "number" => Node::number(reader.text(syntax)),
        "true" | "false" => Node::Constant(Object::truth(syntax.kind() == "true")),
        "null" | "undefined" | "empty_statement" => Node::NULL,
        "string" | "template_string" => Node::template(reader.all(syntax)),
        "string_fragment" | "property_identifier" | "private_property_identifier" => Node::text(reader.text(syntax)),
        "escape_sequence" => match reader.text(syntax) {
            plain @ ("\\`" | "\\$" | "\\/") => Node::text(&plain[1..]),
            escape => Node::text(&escapes::decode(escape)),
        },
        "regex" => {
            let flags = if reader.field_text(syntax, "flags").contains('i') { "(?i)" } else { "" };
            Node::operation("<regex>", vec![Node::text(&format!("{flags}{}", reader.field_text(syntax, "pattern")))])
        }
        "member_expression" => reader.field(syntax, "object").index(reader.field(syntax, "property")),
        "subscript_expression" => reader.field(syntax, "object").index(reader.field(syntax, "index")),
        "call_expression" | "new_expression" => {
            let callee =
                reader.field(syntax, if syntax.kind() == "new_expression" { "constructor" } else { "function" });
            let callee =
                if reader.field_text(syntax, "function") == "super" { callee.member("constructor") } else { callee };
            let arguments = match syntax.child_by_field_name("arguments") {
                Some(list) if list.kind() == "arguments" => reader.all(list),
                // The `$` of zx, Bun and execa quotes what is put into its command.
                Some(template) if reader.field_text(syntax, "function").ends_with('$') => {
                    let part = |part: Syntax<'t>| match part.kind() {
                        "template_substitution" => Node::operation("<quote>", vec![reader.node(part)]),
                        _ => reader.node(part),
                    };
                    vec![Node::template(children(template).into_iter().map(part).collect())]
                }
                template => template.into_iter().map(|template| reader.node(template)).collect(),
            };
            callee.call(arguments, reader.site(syntax))
        }
        "array" | "array_pattern" => Node::List(elements(reader, syntax)),
        "object" | "object_pattern" => Node::Table(children(syntax).into_iter().map(|it| pair(reader, it)).collect()),
        "spread_element" | "rest_pattern" => Node::Spread(reader.first(syntax).into()),
        "assignment_pattern" | "object_assignment_pattern" => {
            Node::Default(reader.field(syntax, "left").into(), reader.field(syntax, "right").into())
        }
        "required_parameter" | "optional_parameter" => {
            Node::Default(reader.field(syntax, "pattern").into(), reader.field(syntax, "value").into())
        }
        "parenthesized_expression"
        | "await_expression"
        | "template_substitution"
        | "computed_property_name"
        | "expression_statement"
        | "else_clause"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression" => reader.first(syntax),
        "binary_expression" => reader.binary(syntax),
        "unary_expression" if reader.field_text(syntax, "operator") == "!" => reader.first(syntax).negated(),
        "unary_expression" if reader.text(syntax).parse::<i64>().is_ok() => Node::number(reader.text(syntax)),
        "update_expression" => reader.first(syntax).assign(Node::UNKNOWN, Binding::Nearest),
        "assignment_expression" => reader.field(syntax, "left").assign(reader.field(syntax, "right"), Binding::Nearest),
        "augmented_assignment_expression" => {
            reader.field(syntax, "left").assign(reader.augmented(syntax), Binding::Nearest)
        }
        "arrow_function" | "function_expression" | "generator_function" => function(reader, syntax),
        "class" => class(reader, syntax),
        _ => statement(reader, syntax),
    }
}

fn statement<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    match syntax.kind() {
        "program" | "class_body" => Node::hoisted(reader.all(syntax)),
        "statement_block" => Node::Scope(Node::hoisted(reader.all(syntax)).into()),
        "sequence_expression" => Node::Block(reader.all(syntax)),
        kind @ ("lexical_declaration" | "variable_declaration" | "using_declaration") => {
            // A `var` outlives its block.
            let binding = if kind == "variable_declaration" { Binding::Nearest } else { Binding::Local };
            let declare = |it: Syntax<'t>| reader.field(it, "name").assign(reader.field(it, "value"), binding);
            Node::Block(children(syntax).into_iter().map(declare).collect())
        }
        "method_definition" if reader.text(syntax).starts_with("get ") => {
            Node::declare(&getter(reader.field_text(syntax, "name")), function(reader, syntax))
        }
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            Node::declare(reader.field_text(syntax, "name"), function(reader, syntax))
        }
        "class_declaration" | "abstract_class_declaration" => {
            Node::declare(reader.field_text(syntax, "name"), class(reader, syntax))
        }
        kind @ ("field_definition" | "public_field_definition") => {
            let name = reader.field_text(syntax, if kind == "field_definition" { "property" } else { "name" });
            Node::declare(name, reader.field(syntax, "value"))
        }
        "enum_declaration" => {
            let members = children_of(syntax, "body");
            let members = members.into_iter().map(|it| (reader.field(it, "name"), reader.field(it, "value"))).collect();
            Node::declare(reader.field_text(syntax, "name"), Node::Table(members))
        }
        "import_statement" => import(reader, syntax),
        "export_statement" if syntax.child_by_field_name("source").is_some() => Node::operation(
            "<import-all>",
            vec![Node::library("require").call(vec![reader.field(syntax, "source")], reader.site(syntax))],
        ),
        "export_statement" => {
            let exported = children(syntax).last().map_or(Node::NULL, |exported| reader.node(*exported));
            let is_default = reader.text(syntax).starts_with("export default");
            if is_default { Node::declare("default", exported) } else { exported }
        }
        "if_statement" | "ternary_expression" => {
            Node::If(["condition", "consequence", "alternative"].map(|name| reader.field(syntax, name)).into())
        }
        "switch_statement" => switch(reader, syntax),
        "for_in_statement" => {
            let [target, mut items, body] = ["left", "right", "body"].map(|name| reader.field(syntax, name));
            if reader.field_text(syntax, "operator") == "in" {
                items = Node::operation("Object.keys", vec![items]);
            }
            Node::Scope(Node::For([target, items, body].into()).into())
        }
        "for_statement" if let Some((index, end)) = counter(reader, syntax) => Node::Scope(
            Node::For([index, Node::operation("range", vec![end]), reader.field(syntax, "body")].into()).into(),
        ),
        "for_statement" => {
            let [start, step, body] = ["initializer", "increment", "body"].map(|name| reader.field(syntax, name));
            let rounds = Node::While(Node::UNKNOWN.into(), Node::Block(vec![step, body]).into());
            Node::Scope(Node::Block(vec![start, rounds]).into())
        }
        "while_statement" => Node::While(reader.field(syntax, "condition").into(), reader.field(syntax, "body").into()),
        "do_statement" => Node::While(Node::UNKNOWN.into(), reader.field(syntax, "body").into()),
        "try_statement" => {
            let handler =
                Node::Block(fields(syntax, "handler").into_iter().map(|it| reader.field(it, "body")).collect());
            Node::Try([reader.field(syntax, "body"), handler, reader.field(syntax, "finalizer")].into())
        }
        "return_statement" => Node::leave(Jump::Return, reader.first(syntax)),
        "throw_statement" => Node::leave(Jump::Exit, reader.first(syntax)),
        "break_statement" => Node::leave(Jump::Break, Node::NULL),
        "continue_statement" => Node::leave(Jump::Continue, Node::NULL),
        "interface_declaration" | "type_alias_declaration" | "ambient_declaration" => Node::NULL,
        _ => Node::opaque(reader.all(syntax)),
    }
}

/// The index and the end of `for (let i = 0; i < end; i++)`.
fn counter<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Option<(Node, Node)> {
    let test = syntax.child_by_field_name("condition").filter(|test| reader.field_text(*test, "operator") == "<")?;
    let starts_at_zero = reader.field_text(syntax, "initializer").replace(' ', "").ends_with("=0;");
    starts_at_zero.then(|| (reader.field(test, "left"), reader.field(test, "right")))
}

/// The elements of an array, with its gaps, as in `[, , target]`.
fn elements<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Vec<Node> {
    let (mut elements, mut commas) = (Vec::new(), 0);
    for child in syntax.children(&mut syntax.walk()).filter(|child| !child.is_extra()) {
        commas += usize::from(child.kind() == ",");
        if child.is_named() {
            elements.resize_with(commas, || Node::NULL);
            elements.push(reader.node(child));
        }
    }
    elements
}

fn pair<'t>(reader: &mut Reader<'t>, entry: Syntax<'t>) -> (Node, Node) {
    match entry.kind() {
        "pair" | "pair_pattern" => (reader.field(entry, "key"), reader.field(entry, "value")),
        "method_definition" => (reader.field(entry, "name"), function(reader, entry)),
        "object_assignment_pattern" => (Node::text(reader.field_text(entry, "left")), reader.node(entry)),
        "spread_element" | "rest_pattern" => (Node::UNKNOWN, reader.node(entry)),
        _ => (Node::text(reader.text(entry)), reader.node(entry)),
    }
}

fn class<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let heritage = children(syntax).into_iter().find(|child| child.kind() == "class_heritage");
    let base = heritage.and_then(|it| it.named_child(0)).map(|it| it.child_by_field_name("value").unwrap_or(it));
    Node::Class(base.map_or(Node::NULL, |base| reader.node(base)).into(), reader.field(syntax, "body").into())
}

fn function<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    if !reader.admit_function(syntax) {
        return Node::UNKNOWN;
    }
    let parameters = match syntax.child_by_field_name("parameters") {
        Some(list) => reader.all(list),
        None => vec![reader.field(syntax, "parameter")],
    };
    // TypeScript keeps a parameter that is marked `private` or the like in a field.
    let list = children_of(syntax, "parameters");
    let marked = list
        .into_iter()
        .filter(|it| it.child_by_field_name("pattern").is_some_and(|name| name.start_byte() > it.start_byte()));
    let kept: Vec<_> = marked.map(|it| Node::kept(reader.field_text(it, "pattern"))).collect();
    let body = match reader.field(syntax, "body") {
        Node::Scope(statements) => Node::Block(kept.into_iter().chain([*statements, Node::NULL]).collect()),
        expression => expression,
    };
    Node::function(parameters, body)
}

fn import<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let clause = syntax.named_child(0).filter(|clause| clause.kind().ends_with("clause"));
    let source = syntax.child_by_field_name("source").or_else(|| clause?.child_by_field_name("source"));
    let module = |reader: &mut Reader<'t>| {
        Node::library("require")
            .call(source.map(|source| reader.node(source)).into_iter().collect(), reader.site(syntax))
    };
    let mut bindings = vec![module(reader)];
    for part in clause.map(children).unwrap_or_default() {
        let target = match part.kind() {
            "identifier" => reader.node(part),
            "namespace_import" => reader.first(part),
            "named_imports" => {
                let specifier = |it: Syntax<'t>| {
                    let local = children(it).last().map_or(Node::NULL, |local| reader.node(*local));
                    (Node::text(reader.field_text(it, "name")), local)
                };
                Node::Table(children(part).into_iter().map(specifier).collect())
            }
            _ => continue,
        };
        let value = if part.kind() == "identifier" {
            Node::operation("<default>", vec![module(reader)])
        } else {
            module(reader)
        };
        bindings.push(target.assign(value, Binding::Local));
    }
    Node::Block(bindings)
}

fn switch<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let subject = reader.field(syntax, "value");
    let case = |case: Syntax<'t>| {
        let value = case.child_by_field_name("value").map(|value| reader.node(value));
        (value, Node::Block(fields(case, "body").into_iter().map(|it| reader.node(it)).collect()))
    };
    Node::switch(subject, children_of(syntax, "body").into_iter().map(case))
}
