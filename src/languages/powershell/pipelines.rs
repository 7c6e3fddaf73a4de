//! The cmdlets that loop over, filter and search what is piped to them.

use super::Shell;
use super::arguments::Bound;
use super::ast::{Expression, Step};
use super::expressions::{names_in, plain_operator, search, without_not};
use super::objects::{self, Object, Objects, joined, texts, truth};
use crate::languages::windows;
use crate::programs::names_matching;
use crate::selection::{Filter, Selection};
use crate::text::listed;
use crate::value::Value;
use crate::world::Kind;

/// The parameters of `Where-Object`.
pub const WHERE: &str = "property value eq ne like notlike match notmatch in notin gt ge lt le contains notcontains";
/// A set of files is narrowed only this many times.
const MAX_TESTS: usize = 32;

/// The set of files that an object stands for, if it is not one file.
fn members(object: &Object) -> Option<&Selection> {
    if let Object::File(file) = object { file.pick.as_deref().filter(|_| file.known().is_none()) } else { None }
}

fn narrowed(object: &Object, filter: Filter) -> Object {
    let Some(set) = members(object) else { return object.clone() };
    let mut tests = if let Filter::And(tests) = &set.filter { tests.clone() } else { vec![set.filter.clone()] };
    tests.extend((tests.len() < MAX_TESTS).then_some(filter));
    Object::File(object.text().picked_from(Selection { filter: Filter::And(tests), ..set.clone() }.into()))
}

/// A comparison of one of a file's properties, as a filter.
fn comparison(property: &str, operator: &str, operands: &[Object]) -> Filter {
    let (operator, is_negated) = without_not(plain_operator(operator));
    let test = |operand: &Value| match (property, operator) {
        ("name", "eq" | "like" | "in") => windows::named(operand.sketch()),
        ("basename", "eq" | "like" | "in") => windows::named(&format!("{}*", operand.sketch())),
        ("extension", "eq" | "like" | "in") => windows::named(&format!("*{}", operand.sketch())),
        ("fullname", "like") if operand.known().is_some() => Filter::Path(operand.sketch().replace('\\', "/")),
        ("psiscontainer", "eq") => Filter::Kind(if operand == "false" { Kind::File } else { Kind::Folder }),
        ("name" | "fullname", "match") if search(operands).is_some() => {
            names_matching(&operand.sketch().replace("\\\\", ""))
        }
        _ => Filter::Unknown,
    };
    match texts(operands).iter().map(test).collect::<Vec<_>>() {
        tests if tests.contains(&Filter::Unknown) => Filter::Unknown,
        tests if is_negated => Filter::Or(tests).negated(),
        tests => Filter::Or(tests),
    }
}

impl Shell<'_, '_> {
    /// A condition as a filter of files. `subject` becomes the variable that it is about.
    pub(super) fn file_test<'e>(&mut self, test: &'e Expression, subject: &mut Option<&'e str>) -> Filter {
        match test {
            Expression::Group(block) => {
                block.only_expression().map_or(Filter::Unknown, |it| self.file_test(it, subject))
            }
            Expression::Unary(not, test) if listed("! -not", not) => self.file_test(test, subject).negated(),
            Expression::Binary(first, rest) if listed("-and -or", &rest[0].0) => {
                let tests = [&**first].into_iter().chain(rest.iter().map(|(_, test)| test)).take(MAX_TESTS);
                let tests = tests.map(|test| self.file_test(test, subject)).collect();
                if rest.iter().all(|(operator, _)| operator == "-and") { Filter::And(tests) } else { Filter::Or(tests) }
            }
            Expression::Binary(left, rest) => {
                let (operator, right) = &rest[0];
                match (self.tested_property(left, subject), self.tested_property(right, subject)) {
                    (Some(property), _) => comparison(property, operator, &self.expression(right)),
                    (_, Some(property)) => {
                        comparison(property, &operator.replace("contains", "in"), &self.expression(left))
                    }
                    _ => Filter::Unknown,
                }
            }
            _ => self
                .tested_property(test, subject)
                .map_or(Filter::Unknown, |it| comparison(it, "eq", &objects::one("true"))),
        }
    }

    fn tested_property<'e>(&self, operand: &'e Expression, subject: &mut Option<&'e str>) -> Option<&'e str> {
        let Expression::Access(base, steps) = operand else { return None };
        let Expression::Variable(name) = &**base else { return None };
        members(self.variable(name).first()?)?;
        *subject = Some(if name == "psitem" { "_" } else { name });
        if let [Step::Property(property)] = steps.as_slice() { Some(property) } else { None }
    }

    pub(super) fn narrow(&mut self, variable: Option<&str>, filter: Filter) {
        if let Some(name) = variable {
            self.set(name, self.variable(name).iter().map(|object| narrowed(object, filter.clone())).collect());
        }
    }

    /// Runs each script block, or takes each named property, for every item.
    pub(super) fn for_each(&mut self, items: Objects, actions: &[Object]) -> Objects {
        let mut output = Vec::new();
        self.each("_", items, |shell| {
            for action in actions {
                output.extend(match (action, shell.variable("_").first()) {
                    (Object::Script(closure), _) => shell.invoke(closure, Vec::new()),
                    (Object::Table(column), _) => {
                        let scripts =
                            column.iter().flat_map(|(_, values)| values).filter(|it| matches!(it, Object::Script(_)));
                        shell.for_each(shell.variable("_"), &scripts.cloned().collect::<Vec<_>>())
                    }
                    (name, _) if name.text().sketch().eq_ignore_ascii_case("delete") => {
                        shell.call_method(shell.variable("_"), "delete", &[])
                    }
                    (name, Some(item)) => shell.property(item, &name.text().sketch().to_lowercase()),
                    (_, None) => Vec::new(),
                });
            }
        });
        output
    }

    /// The items that may pass a script block.
    pub(super) fn keep(&mut self, items: Objects, test: &[Object]) -> Objects {
        let [Object::Script(closure)] = test else { return items };
        let mut kept = Vec::new();
        self.each("_", items, |shell| {
            let Some(item) = shell.variable("_").pop() else { return };
            if truth(&shell.invoke(closure, Vec::new())) != Some(false) {
                let test = closure.block.only_expression().filter(|_| members(&item).is_some());
                kept.push(narrowed(&item, test.map_or(Filter::Unknown, |test| shell.file_test(test, &mut None))));
            }
        });
        kept
    }
}

pub fn for_each_object(shell: &mut Shell, bound: &Bound) -> Objects {
    let blocks = ["begin", "process", "parallel", "end"].map(|name| bound.get(name)).concat();
    shell.for_each(bound.or_input("inputobject").to_vec(), &[blocks, bound.rest.clone()].concat())
}

pub fn where_object(shell: &mut Shell, bound: &Bound) -> Objects {
    let (items, test) =
        (bound.or_input("inputobject").to_vec(), [bound.get("filterscript"), bound.get("property")].concat());
    let [Object::Text(property)] = test.as_slice() else { return shell.keep(items, &test) };
    let property = property.sketch().to_lowercase();
    let compared =
        bound.names().find(|(name, _)| !listed("property value", name) && listed(WHERE, plain_operator(name)));
    let (operator, operands) = compared.cloned().unwrap_or_else(|| ("eq".into(), objects::from_truth(Some(true))));
    let passes = |item: &&Object| {
        compared.is_none()
            || truth(&shell.operate(shell.property(item, &property), &operator, operands.clone())) != Some(false)
    };
    items.iter().filter(passes).map(|item| narrowed(item, comparison(&property, &operator, &operands))).collect()
}

/// `Select-Object` and the formatters, which may show only some properties.
pub fn select(shell: &mut Shell, bound: &Bound) -> Objects {
    let is_partial = bound.has("first last skip skiplast index");
    let items = match bound.or_input("inputobject") {
        // A line that was split at its `=`.
        both @ [name, value]
            if bound.get("first") == objects::one("1")
                && !bound.has("skip last")
                && name.text() == names_in(&value.text()) =>
        {
            both[..1].iter()
        }
        items => items.iter(),
    };
    let items: Objects = items.map(|it| if is_partial { narrowed(it, Filter::Unknown) } else { it.clone() }).collect();
    let properties = [bound.get("property"), bound.get("expandproperty")].concat();
    let are_files = items.iter().all(|item| matches!(item, Object::File(_))) && !bound.has("expandproperty");
    match properties.is_empty() || are_files || joined(&properties, "").sketch().contains('*') {
        true => items,
        false => shell.for_each(items, &properties),
    }
}

pub fn select_string(shell: &mut Shell, bound: &Bound) -> Objects {
    let options = [("quiet", "-q"), ("notmatch", "-v"), ("context", "-1"), ("simplematch", "-F")];
    let mut argv: Vec<Value> = vec!["grep".into(), if bound.has("casesensitive") { "-E" } else { "-iE" }.into()];
    argv.extend(options.into_iter().filter(|(name, _)| bound.has(name)).map(|(_, option)| option.into()));
    argv.extend(texts(bound.get("pattern")).into_iter().flat_map(|pattern| ["-e".into(), pattern]));
    let (files, lines): (Objects, Objects) =
        bound.or_input("inputobject").iter().cloned().partition(|item| matches!(item, Object::File(_)));
    let named = if bound.has("path") { shell.paths(bound, "path") } else { Vec::new() };
    argv.extend(["--".into()].into_iter().chain(named).chain(texts(&files)));
    let found = shell.analysis.capture(|it| it.with_input(objects::stream(&lines), |analysis| analysis.run(&argv)));
    objects::one(Value::unknown_from(found.sources))
}
