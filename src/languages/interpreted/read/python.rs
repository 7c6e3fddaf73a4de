//! Python's syntax as the shared tree.

use super::grammar::{Reader, Syntax, children, children_of, fields};
use super::python_commands::{command, last_name};
use crate::languages::interpreted::library;
use crate::languages::interpreted::members::getter;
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
        "call" if reader.field_text(syntax, "function") == "super" => Node::name("super"),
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
        "with_item" => match reader.field(syntax, "value") {
            Node::Assign(name, manager, binding) => name.assign(Node::operation("<enter>", vec![*manager]), binding),
            manager => Node::operation("<enter>", vec![manager]),
        },
        "yield" => Node::leave(Jump::Return, Node::operation("<yield>", reader.all(syntax))).perhaps(),
        _ => statement(reader, syntax),
    }
}

fn statement<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    match syntax.kind() {
        "expression_statement" if syntax.named_child_count() == 1 => reader.first(syntax),
        "with_statement" => Node::With(reader.first(syntax).into(), reader.field(syntax, "body").into()),
        "module" | "block" | "with_clause" | "else_clause" | "finally_clause" => Node::Block(reader.all(syntax)),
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
        "function_definition" => Node::declare(reader.field_text(syntax, "name"), function(reader, syntax, Vec::new())),
        "class_definition" => Node::declare(reader.field_text(syntax, "name"), class(reader, syntax)),
        "decorated_definition" => decorated(reader, syntax),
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
        "assert_statement" => Node::branch(reader.first(syntax), Node::NULL, Node::leave(Jump::Exit, Node::NULL)),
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
    if reader.text(slice).matches(':').count() > 1 {
        // With a step, any of the items may be taken.
        bounds.push(Node::UNKNOWN);
    } else if reader.text(slice).starts_with(':') {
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
    let mut call = Call { site: reader.site(syntax), ..Call::of(reader.field(syntax, "function")) };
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
    let all = children_of(syntax, "parameters");
    all.into_iter().filter(|it| !it.kind().ends_with("_separator")).map(|it| reader.node(it)).collect()
}

/// A class with annotated fields and no constructor is taken for a dataclass.
fn class<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let base = syntax.child_by_field_name("superclasses").map_or(Node::NULL, |list| reader.first(list));
    let statements = children_of(syntax, "body");
    let annotated =
        statements.iter().filter_map(|it| it.named_child(0)).filter(|it| it.child_by_field_name("type").is_some());
    let names: Vec<_> = annotated.map(|field| reader.field_text(field, "left")).collect();
    // Pydantic's settings come from the environment, or also from `.env`.
    let is_settings = reader.field_text(syntax, "superclasses").contains("BaseSettings");
    let lookup = if is_settings && reader.text(syntax).contains("env_file") { "decouple.config" } else { "os.getenv" };
    let parameter = |name: &&str| {
        let own = Node::name("this").member(name);
        let default =
            if is_settings { Node::operation(lookup, vec![Node::text(&name.to_uppercase()), own]) } else { own };
        Node::Default(Node::name(name).into(), default.into())
    };
    let keeps = Node::Block(names.iter().map(|name| Node::kept(name)).collect());
    let constructor = Node::declare("__init__", Node::function(names.iter().map(parameter).collect(), keeps));
    let body = (!names.is_empty()).then_some(constructor).into_iter().chain([reader.field(syntax, "body")]);
    Node::Class(base.into(), Node::Block(body.collect()).into())
}

/// A decorator is taken to leave its function as it is, unless it makes a mock, a property or a command.
fn decorated<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let mut decorators = children(syntax);
    let Some(definition) = decorators.pop_if(|last| last.kind() == "function_definition") else {
        return reader.field(syntax, "definition");
    };
    let patches: Vec<_> =
        decorators.iter().filter(|it| matches!(last_name(reader, **it), "patch" | "object")).collect();
    let patches = patches.into_iter().map(|patch| reader.first(*patch)).collect();
    let name = reader.field_text(definition, "name");
    let is_property = decorators.iter().any(|it| last_name(reader, *it).ends_with("property"));
    let key = if is_property { getter(name) } else { name.into() };
    let declared = Node::declare(&key, function(reader, definition, patches));
    Node::Block([declared].into_iter().chain(command(reader, definition, &decorators)).collect())
}

/// `body` is what runs before the function's own statements.
fn function<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>, mut body: Vec<Node>) -> Node {
    let outer_names = std::mem::take(&mut reader.outer_names);
    let mut parameters = parameters(reader, syntax);
    let is_method = matches!(parameters.first(), Some(Node::Name(first)) if matches!(&**first, "self" | "cls"));
    body.extend(is_method.then(|| parameters.remove(0).assign(Node::name("this"), Binding::Local)));
    body.extend([reader.field(syntax, "body"), Node::NULL]);
    reader.outer_names = outer_names;
    Node::function(parameters, Node::Block(body))
}

fn import<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let (module, site) = (reader.field_text(syntax, "module_name"), reader.site(syntax));
    let load = |name: &str| Node::library("<import>").call(vec![Node::text(name)], site.clone());
    if children(syntax).last().is_some_and(|last| last.kind() == "wildcard_import") {
        let known = library::python_members(module).map(|name| Node::declare(name, Node::library(module).member(name)));
        return Node::Block(known.chain([Node::operation("<import-all>", vec![load(module)])]).collect());
    }
    let imported = |item: Syntax<'t>| {
        let name = item.child_by_field_name("name").map_or(reader.text(item), |name| reader.text(name));
        let alias = item.child_by_field_name("alias").map(|alias| reader.text(alias));
        let package = name.split('.').next().unwrap_or_default();
        let value = match module {
            "" => Node::library(if alias.is_some() { name } else { package }),
            _ => load(module).member(name),
        };
        // What is taken from a package may be a module itself.
        [load(&library::dotted(module, name)), Node::declare(alias.unwrap_or(package), value)]
    };
    Node::Block(fields(syntax, "name").into_iter().flat_map(imported).collect())
}

/// The test of a pattern of strings, names and lists on the variable `match`, or on its item at `index`.
fn pattern<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>, index: Option<usize>) -> Node {
    let subject = index.into_iter().fold(Node::name("match"), |list, at| list.index(Node::number(&at.to_string())));
    let mut joined = |operator, index_of: &dyn Fn(usize) -> Option<usize>| {
        let parts = children(syntax).into_iter().take(8).enumerate();
        let tests = parts.map(|(at, part)| reader.deeper(|reader| pattern(reader, part, index_of(at))));
        tests.reduce(|all, test| Node::binary(operator, all, test)).unwrap_or(Node::UNKNOWN)
    };
    match syntax.kind() {
        "case_pattern" | "union_pattern" => joined("or", &|_| index),
        "list_pattern" | "tuple_pattern" if index.is_none() => joined("and", &Some),
        "string" => Node::binary("==", subject, reader.node(syntax)),
        "dotted_name" if syntax.named_child_count() == 1 => {
            Node::opaque(vec![Node::declare(reader.text(syntax), subject)])
        }
        _ => Node::UNKNOWN,
    }
}

fn match_statement<'t>(reader: &mut Reader<'t>, syntax: Syntax<'t>) -> Node {
    let subject = Node::declare("match", reader.field(syntax, "subject"));
    let arm = |case: Syntax<'t>| {
        let test = case.named_child(0).map_or(Node::UNKNOWN, |first| pattern(reader, first, None));
        let is_guarded = case.child_by_field_name("guard").is_some();
        (if is_guarded { Node::binary("and", test, Node::UNKNOWN) } else { test }, reader.field(case, "consequence"))
    };
    let arms: Vec<_> = children_of(syntax, "body").into_iter().map(arm).collect();
    Node::Block(vec![subject, reader.first_of(&mut arms.into_iter())])
}
