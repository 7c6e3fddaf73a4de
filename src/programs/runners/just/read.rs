//! Reading a justfile: settings, assignments, imports and recipes.

use std::collections::HashMap;
use std::rc::Rc;

use super::expression::{Cursor, Expression};
use crate::analysis::Analysis;
use crate::effect::Code;
use crate::path;
use crate::programs::runners::{Excerpt, ends_in_backslash, lines, load};
use crate::text::listed;

const SYSTEMS: &str = "linux macos windows unix openbsd freebsd";
const MAX_FILES: usize = 64;

#[derive(Default)]
pub struct Justfile {
    pub folder: String,
    pub settings: HashMap<String, Expression>,
    /// What each line of a recipe is given to.
    pub shell: Vec<String>,
    pub assignments: Vec<Assignment>,
    pub recipes: Vec<Recipe>,
    /// The places in `assignments` and `recipes`, by name.
    assigned: HashMap<String, usize>,
    named: HashMap<String, usize>,
    aliases: HashMap<String, String>,
    /// Each module's path, if the file gives one.
    modules: HashMap<String, Option<String>>,
    files_read: usize,
}

pub struct Assignment {
    pub name: String,
    pub value: Expression,
    pub is_exported: bool,
    pub line: Excerpt,
}

#[derive(Default)]
pub struct Recipe {
    pub name: String,
    attributes: Vec<(String, Vec<String>)>,
    pub parameters: Vec<Parameter>,
    pub dependencies: Vec<(String, Vec<Expression>)>,
    /// How many of the dependencies run before the body.
    pub prior: usize,
    pub body: Vec<Excerpt>,
}

pub struct Parameter {
    pub name: String,
    pub default: Option<Expression>,
    pub is_variadic: bool,
    pub is_exported: bool,
}

impl Recipe {
    /// The arguments of an attribute, if the recipe has it.
    pub fn attribute(&self, name: &str) -> Option<&[String]> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, arguments)| arguments.as_slice())
    }

    fn suits_this_system(&self) -> bool {
        let mut systems = self.attributes.iter().filter(|(name, _)| listed(SYSTEMS, name)).peekable();
        systems.peek().is_none()
            || systems.any(|(name, _)| name == std::env::consts::OS || name == std::env::consts::FAMILY)
    }

    /// Reads what follows the name, up to the end of the line.
    fn read_header(&mut self, cursor: &mut Cursor) {
        while !cursor.eat(":") {
            let (takes_any, takes_some, is_exported) = (cursor.eat("*"), cursor.eat("+"), cursor.eat("$"));
            let Some(name) = cursor.name() else { return };
            let default =
                cursor.eat("=").then(|| cursor.value()).or(takes_any.then(|| Expression::Text(String::new())));
            self.parameters.push(Parameter {
                name: name.into(),
                default,
                is_variadic: takes_any || takes_some,
                is_exported,
            });
        }
        let mut is_prior = true;
        loop {
            is_prior &= !cursor.eat("&&");
            let has_arguments = cursor.eat("(");
            let Some(name) = cursor.name() else { return };
            self.dependencies.push((name.into(), if has_arguments { cursor.list(")") } else { Vec::new() }));
            self.prior += usize::from(is_prior);
        }
    }
}

impl Justfile {
    pub fn read(analysis: &Analysis, folder: &str, file: &Rc<Code>) -> Self {
        let mut justfile = Self { folder: folder.into(), shell: vec!["sh".into(), "-cu".into()], ..Self::default() };
        justfile.add(analysis, folder, file);
        justfile
    }

    fn add(&mut self, analysis: &Analysis, folder: &str, file: &Rc<Code>) {
        self.files_read += 1;
        let (mut recipe, mut is_in_body, mut read_to) = (Recipe::default(), false, 0);
        for line in lines(file, |line| ends_in_backslash(line) && !line.starts_with('#')) {
            if line.range.start < read_to || line.text().trim().is_empty() {
                continue;
            } else if line.text().starts_with([' ', '\t']) {
                self.recipes.last_mut().filter(|_| is_in_body).into_iter().for_each(|it| it.body.push(line.clone()));
                continue;
            }
            // A string or brackets may run on over the following lines.
            let mut cursor = Cursor::new(&file.text[line.range.start..]);
            is_in_body = false;
            if cursor.eat("[") {
                while let Some(name) = cursor.name() {
                    let arguments = if cursor.eat(":") { vec![cursor.value()] } else { cursor.arguments() };
                    recipe.attributes.push((name.into(), texts(arguments)));
                    cursor.eat(",");
                }
            } else if !self.statement(analysis, folder, &line, &mut cursor) {
                cursor = Cursor::new(&file.text[line.range.start..]);
                cursor.eat("@");
                let Some(name) = cursor.name() else { continue };
                let mut recipe = Recipe { name: name.into(), ..std::mem::take(&mut recipe) };
                recipe.read_header(&mut cursor);
                is_in_body = recipe.suits_this_system();
                self.named.extend(is_in_body.then(|| (name.into(), self.recipes.len())));
                self.recipes.extend(is_in_body.then_some(recipe));
            }
            read_to = file.text.len() - cursor.rest.len();
        }
    }

    /// Reads anything but a recipe. False if that is what the line starts.
    fn statement(&mut self, analysis: &Analysis, folder: &str, line: &Excerpt, cursor: &mut Cursor) -> bool {
        let Some(first) = cursor.name() else { return false };
        cursor.eat("?");
        let second = cursor.name();
        let (has_value, ends) = (cursor.eat(":="), cursor.is_at_line_end());
        match (first, second) {
            ("set", Some("shell")) if has_value && cursor.eat("[") => self.shell = texts(cursor.list("]")),
            ("set", Some(name)) if has_value || ends => {
                self.settings
                    .insert(name.into(), if has_value { cursor.expression() } else { Expression::Name("true".into()) });
            }
            ("alias", Some(alias)) if has_value => {
                self.aliases.extend(cursor.name().map(|it| (alias.into(), it.into())))
            }
            (name, None) | ("export", Some(name)) if has_value => {
                self.assigned.insert(name.into(), self.assignments.len());
                let (value, is_exported) = (cursor.expression(), second.is_some());
                self.assignments.push(Assignment { name: name.into(), value, is_exported, line: line.clone() });
            }
            ("mod", Some(name)) if ends || cursor.is_at_string() => {
                self.modules.insert(name.into(), texts(vec![cursor.value()]).pop());
            }
            ("import", None) if cursor.is_at_string() && self.files_read < MAX_FILES => {
                let file = path::join(folder, &texts(vec![cursor.value()]).concat());
                load(analysis, &file).inspect(|code| self.add(analysis, path::parent(&file), code));
            }
            _ => return false,
        }
        true
    }

    pub fn is_set(&self, setting: &str) -> bool {
        matches!(self.settings.get(setting), Some(Expression::Name(value)) if value == "true")
    }

    pub fn assignment(&self, name: &str) -> Option<&Assignment> {
        self.assigned.get(name).map(|&index| &self.assignments[index])
    }

    pub fn recipe(&self, name: &str) -> Option<&Recipe> {
        self.named.get(self.aliases.get(name).map_or(name, String::as_str)).map(|&index| &self.recipes[index])
    }

    pub fn module(&self, analysis: &Analysis, name: &str) -> Option<Self> {
        let stem = self.modules.get(name)?.as_deref().unwrap_or(name);
        ["", ".just", "/mod.just", "/justfile", "/Justfile", "/.justfile"].iter().find_map(|ending| {
            let file = path::join(&self.folder, &format!("{stem}{ending}"));
            Some(Self::read(analysis, path::parent(&file), &load(analysis, &file)?))
        })
    }
}

/// The plain strings among some expressions.
fn texts(expressions: Vec<Expression>) -> Vec<String> {
    expressions.into_iter().filter_map(|it| if let Expression::Text(text) = it { Some(text) } else { None }).collect()
}
