//! Python's syntax as the shared tree.

use super::grammar::{Reader, Syntax, children, fields};
use crate::languages::interpreted::library;
use crate::languages::interpreted::object::Object;
use crate::languages::interpreted::tree::{Binding, Call, Jump, Node};
use crate::shell::escapes;

pub fn lower<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    match syntax.kind() {
        "identifier" => Node::name(reader.text(syntax)),
        "integer" => Node::number(reader.text(syntax)),
        "true" | "false" => Node::Constant(Object::truth(syntax.kind() == "true")),
        "none" | "pass_statement" => Node::NULL,
        "string" => string(reader, syntax),
        "concatenated_string" => Node::template(reader.all(syntax)),
        "attribute" => reader.field(syntax, "object").member(reader.field_text(syntax, "attribute")),
        "subscript" => subscript(reader, syntax),
        "call" => call(reader, syntax),
        "print_statement" => Node::library("print").call(reader.all(syntax), reader.site(syntax)),
        "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern" => {
            Node::List(reader.all(syntax))
        }
        "dictionary" => Node::Table(children(syntax).into_iter().map(|entry| pair(reader, entry)).collect()),
        "pair" => Node::List(reader.all(syntax)),
        "list_splat" | "list_splat_pattern" | "dictionary_splat" => Node::Spread(reader.first(syntax).into()),
        "dictionary_splat_pattern" => Node::Spread(Node::Spread(reader.first(syntax).into()).into()),
        "list_comprehension" | "set_comprehension" | "generator_expression" => comprehension(reader, syntax),
        "dictionary_comprehension" => Node::operation("dict", vec![comprehension(reader, syntax)]),
        "parenthesized_expression" | "await" | "as_pattern_target" | "typed_parameter" => reader.first(syntax),
        "binary_operator" | "boolean_operator" => reader.binary(syntax),
        "comparison_operator" => match (fields(syntax, "operators").as_slice(), children(syntax).as_slice()) {
            ([operator], [left, right]) => Node::binary(operator.kind(), reader.node(*left), reader.node(*right)),
            _ => Node::opaque(reader.all(syntax)),
        },
        "unary_operator" if reader.text(syntax).parse::<i64>().is_ok() => Node::number(reader.text(syntax)),
        "not_operator" => reader.first(syntax).negated(),
        "conditional_expression" => match <[Node; 3]>::try_from(reader.all(syntax)) {
            Ok([yes, test, no]) => Node::branch(test, yes, no),
            Err(parts) => Node::opaque(parts),
        },
        "lambda" => Node::function(parameters(reader, syntax), reader.field(syntax, "body")),
        "default_parameter" | "typed_default_parameter" => {
            Node::Default(reader.field(syntax, "name").into(), reader.field(syntax, "value").into())
        }
        "named_expression" => reader.field(syntax, "name").assign(reader.field(syntax, "value"), Binding::Local),
        "as_pattern" => reader.field(syntax, "alias").assign(reader.first(syntax), Binding::Local),
        "with_item" => reader.field(syntax, "value"),
        "yield" => Node::leave(Jump::Return, Node::operation("yield", reader.all(syntax))).perhaps(),
        _ => statement(reader, syntax),
    }
}

fn statement<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let declare = |reader: &Reader, value| Node::name(reader.field_text(syntax, "name")).assign(value, Binding::Local);
    match syntax.kind() {
        "expression_statement" if syntax.named_child_count() == 1 => reader.first(syntax),
        "module" | "block" | "with_statement" | "with_clause" | "else_clause" | "finally_clause" => {
            Node::Block(reader.all(syntax))
        }
        "assignment" if syntax.child_by_field_name("right").is_none() => Node::NULL,
        "assignment" | "augmented_assignment" => {
            let value =
                if syntax.kind() == "assignment" { reader.field(syntax, "right") } else { reader.augmented(syntax) };
            let is_outer = reader.outer_names.contains(reader.field_text(syntax, "left"));
            reader.field(syntax, "left").assign(value, if is_outer { Binding::Nearest } else { Binding::Local })
        }
        "global_statement" | "nonlocal_statement" => {
            let names: Vec<_> = children(syntax).into_iter().map(|name| reader.text(name)).collect();
            reader.outer_names.extend(names);
            Node::NULL
        }
        "import_statement" | "import_from_statement" => import(reader, syntax),
        "function_definition" => {
            let function = function(reader, syntax);
            declare(reader, function)
        }
        "class_definition" => {
            let class = Node::Class(reader.field(syntax, "body").into());
            declare(reader, class)
        }
        "decorated_definition" => reader.field(syntax, "definition"),
        "if_statement" => {
            let arm = |clause: Syntax<'t>| match clause.kind() {
                "else_clause" => (Node::Constant(Object::truth(true)), reader.field(clause, "body")),
                _ => (reader.field(clause, "condition"), reader.field(clause, "consequence")),
            };
            let arms: Vec<_> = [syntax].into_iter().chain(fields(syntax, "alternative")).map(arm).collect();
            reader.first_of(&mut arms.into_iter())
        }
        "match_statement" => match_statement(reader, syntax),
        "for_statement" => {
            let each = Node::For(["left", "right", "body"].map(|name| reader.field(syntax, name)).into());
            Node::Block(vec![each, reader.field(syntax, "alternative").perhaps()])
        }
        "while_statement" => Node::While(reader.field(syntax, "condition").into(), reader.field(syntax, "body").into()),
        "try_statement" => {
            let mut parts = |kinds: &[&str]| {
                let clauses = children(syntax).into_iter().filter(|clause| kinds.contains(&clause.kind()));
                Node::Block(clauses.map(|clause| reader.node(clause)).collect())
            };
            Node::Try([parts(&["block", "else_clause"]), parts(&["except_clause"]), parts(&["finally_clause"])].into())
        }
        "except_clause" => Node::Block(reader.all(syntax)).perhaps(),
        "return_statement" => Node::leave(Jump::Return, reader.first(syntax)),
        "raise_statement" => Node::leave(Jump::Exit, reader.first(syntax)),
        "break_statement" => Node::leave(Jump::Break, Node::NULL),
        "continue_statement" => Node::leave(Jump::Continue, Node::NULL),
        _ => Node::opaque(reader.all(syntax)),
    }
}

fn string<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let prefix = syntax.child(0).map_or("", |start| reader.text(start));
    let part = |part: Syntax<'t>| match part.kind() {
        "interpolation" => Some(reader.field(part, "expression")),
        "string_content" => {
            let mut text = reader.text(part).to_owned();
            if prefix.contains(['f', 'F']) {
                text = text.replace("{{", "{").replace("}}", "}");
            }
            Some(Node::text(&if prefix.contains(['r', 'R']) {
                text
            } else {
                escapes::decode(&text.replace("\\\n", ""))
            }))
        }
        _ => None,
    };
    Node::template(children(syntax).into_iter().filter_map(part).collect())
}

fn subscript<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let of = reader.field(syntax, "value");
    let Some(slice) = syntax.child_by_field_name("subscript").filter(|index| index.kind() == "slice") else {
        return of.index(reader.field(syntax, "subscript"));
    };
    let mut bounds = reader.all(slice);
    if reader.text(slice).starts_with(':') {
        bounds.insert(0, Node::number("0"));
    }
    of.member("slice").call(bounds, None)
}

fn pair<'t>(reader: &mut Reader<'t>, entry: Syntax<'t>) -> (Node, Node) {
    match entry.kind() {
        "pair" => (reader.field(entry, "key"), reader.field(entry, "value")),
        _ => (Node::NULL, reader.node(entry)),
    }
}

fn call<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let callee = reader.field(syntax, "function");
    let mut call = Call { callee, positional: Vec::new(), named: Vec::new(), site: reader.site(syntax) };
    let list = syntax.child_by_field_name("arguments");
    let arguments = list.map(|list| if list.kind() == "argument_list" { children(list) } else { vec![list] });
    for argument in arguments.unwrap_or_default() {
        match argument.kind() {
            "keyword_argument" => {
                call.named.push((reader.field_text(argument, "name").into(), reader.field(argument, "value")))
            }
            "dictionary_splat" => call.named.push(("".into(), reader.node(argument))),
            _ => call.positional.push(reader.node(argument)),
        }
    }
    Node::Call(call.into())
}

fn comprehension<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    fn clauses<'t>(reader: &mut Reader<'t>, rest: &[Syntax<'t>], body: Node) -> Node {
        let [clause, rest @ ..] = rest else { return body };
        let has_loop = rest.iter().any(|clause| clause.kind() == "for_in_clause");
        let inner = reader.deeper(|reader| clauses(reader, rest, body));
        if clause.kind() == "if_clause" {
            return Node::branch(reader.first(*clause), inner, Node::leave(Jump::Continue, Node::NULL));
        }
        let each = Node::For([reader.field(*clause, "left"), reader.field(*clause, "right"), inner].into());
        if has_loop { each.member("flat").call(Vec::new(), None) } else { each }
    }
    let body = reader.field(syntax, "body");
    Node::Scope(clauses(reader, children(syntax).get(1..).unwrap_or_default(), body).into())
}

fn parameters<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Vec<Node> {
    let all = syntax.child_by_field_name("parameters").map(children).unwrap_or_default();
    all.into_iter().filter(|it| !it.kind().ends_with("_separator")).map(|it| reader.node(it)).collect()
}

fn function<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let outer_names = std::mem::take(&mut reader.outer_names);
    let mut parameters = parameters(reader, syntax);
    let is_method = matches!(parameters.first(), Some(Node::Name(first)) if matches!(&**first, "self" | "cls"));
    let mut body: Vec<_> =
        is_method.then(|| parameters.remove(0).assign(Node::name("this"), Binding::Local)).into_iter().collect();
    body.extend([reader.field(syntax, "body"), Node::NULL]);
    reader.outer_names = outer_names;
    Node::function(parameters, Node::Block(body))
}

fn import<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let module = reader.field_text(syntax, "module_name");
    let bind = |name: &str, dotted: &str| {
        let whole = if module.is_empty() { dotted.into() } else { format!("{module}.{dotted}") };
        Node::name(name).assign(Node::library(&whole), Binding::Local)
    };
    if children(syntax).last().is_some_and(|last| last.kind() == "wildcard_import") {
        return Node::Block(library::python_members(module).map(|name| bind(name, name)).collect());
    }
    let imported = |item: Syntax| match (item.kind(), reader.text(item).split('.').next().unwrap_or_default()) {
        ("aliased_import", _) => bind(reader.field_text(item, "alias"), reader.field_text(item, "name")),
        (_, package) => bind(package, package),
    };
    Node::Block(fields(syntax, "name").into_iter().map(imported).collect())
}

/// Only a pattern that is one string can be told to match.
fn match_statement<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let subject = Node::name("match").assign(reader.field(syntax, "subject"), Binding::Local);
    let arm = |case: Syntax<'t>| {
        let literal = case.named_child(0).and_then(|pattern| pattern.named_child(0)).filter(|it| it.kind() == "string");
        let test =
            literal.map_or(Node::UNKNOWN, |literal| Node::binary("==", Node::name("match"), reader.node(literal)));
        (test, reader.field(case, "consequence"))
    };
    let arms: Vec<_> =
        syntax.child_by_field_name("body").map(children).unwrap_or_default().into_iter().map(arm).collect();
    Node::Block(vec![subject, reader.first_of(&mut arms.into_iter())])
}
