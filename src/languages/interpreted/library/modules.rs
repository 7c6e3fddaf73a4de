//! More code: `eval`, and the project's own modules, which run when they are imported.
//! Installed ones are known only by the tables.

use std::collections::HashMap;

use super::{Arguments, Language, Machine, Object, environment, paths, streams};
use crate::analysis::Analysis;
use crate::effect::Span;
use crate::languages::interpreted::heap::BASE;
use crate::languages::interpreted::{first_file, is_installed, parse, plain_code, read};
use crate::path;

/// How much imported code one run reads, and how long a chain of imports it follows. An application has far more.
const MAX_BYTES: usize = 128 << 10;
const MAX_CHAIN: usize = 3;

#[derive(Default)]
pub struct Modules {
    by_file: HashMap<String, Object>,
    /// Python's, by the dotted name under which they were imported.
    pub by_name: HashMap<String, Object>,
    /// What the code has added to `sys.path`.
    roots: Vec<String>,
    bytes: usize,
    chain: usize,
}

/// The path of a module that is there and is not an installed one.
fn project_file(analysis: &Analysis, stem: &str, endings: &[&str]) -> Option<String> {
    Some(analysis.file(&first_file(analysis, stem, endings)?).path).filter(|file| !is_installed(file))
}

/// The file of a Python module that is imported by code in `folder`.
fn python_file(analysis: &Analysis, name: &str, folder: &str, roots: &[String]) -> Option<String> {
    let bare = name.trim_start_matches('.');
    let below =
        |root: &str| project_file(analysis, &path::join(root, &bare.replace('.', "/")), &[".py", "/__init__.py"]);
    match name.len() - bare.len() {
        0 => roots
            .iter()
            .map(String::as_str)
            .chain([folder, analysis.folder()])
            .find_map(below)
            .or_else(|| below(&path::join(analysis.folder(), "src"))),
        dots => below(path::ancestors(folder).nth(dots - 1)?),
    }
}

/// Whether code may import a module of the project, told without parsing it.
pub fn may_import(analysis: &Analysis, language: Language, code: &str, file: Option<&str>) -> bool {
    if language != Language::Python {
        return ["'./", "\"./", "'../", "\"../", "'@/", "\"@/"].iter().any(|start| code.contains(start));
    }
    let script = path::join(analysis.folder(), file.unwrap_or("-"));
    let is_own = |name: &str| python_file(analysis, name, path::parent(&script), &[]).is_some();
    let imports = code.split(['\n', ';']).map(str::trim_start);
    imports.filter(|line| line.starts_with("import ") || line.starts_with("from ")).take(64).any(|line| {
        let mut words = line.split([' ', ',', '(', ')']).filter(|word| !word.is_empty());
        match (words.next(), words.next()) {
            (Some("from"), Some(module)) => is_own(module) || words.skip(1).any(|it| is_own(&dotted(module, it))),
            (_, first) => first.into_iter().chain(words).any(is_own),
        }
    }) || code.contains("sys.path")
}

pub fn dotted(module: &str, member: &str) -> String {
    format!("{module}{}{member}", if module.is_empty() || module.ends_with('.') { "" } else { "." })
}

/// Runs a file once, in a scope of its own, and gives what it exports.
fn load(machine: &mut Machine, file: String, name: &str) -> Option<Object> {
    if let Some(module) = machine.modules.by_file.get(&file) {
        return Some(module.clone());
    } else if machine.modules.chain >= MAX_CHAIN || machine.modules.bytes >= MAX_BYTES || !machine.has_fuel() {
        return None;
    }
    let text = machine.analysis.read_text(&file.as_str().into());
    if text.sketch().len() > MAX_BYTES - machine.modules.bytes || !machine.analysis.admit_code(&text) {
        return None;
    }
    machine.modules.bytes += text.sketch().len();
    let shown = path::below(&file, &machine.analysis.world.start).unwrap_or(&file);
    let code = plain_code(&text, Some(shown.into()));
    let body = read::program(machine.language, &code).body;
    let [scope, holder, exports] = [(); 3].map(|()| machine.heap.table(None));
    let own = [("__file__", file.as_str().into()), ("__name__", name.into())];
    let common = [("module", Object::Table(holder)), ("exports", Object::Table(exports))];
    machine.heap.tables[scope].fields.extend(own.into_iter().chain(common).map(|(key, it)| (key.into(), it)));
    machine.heap.set(holder, "exports".into(), Object::Table(exports));
    machine.modules.by_file.insert(file.clone(), Object::Table(scope));

    let (outer, steps) = (std::mem::replace(&mut machine.scope, scope), machine.steps);
    machine.modules.chain += 1;
    machine.at(Span::whole(code), |machine| machine.evaluate(&body));
    machine.modules.chain -= 1;
    // Neither a module that fails nor a long one hides what the importer does next.
    (machine.scope, machine.jump, machine.steps) = (outer, None, steps);

    machine.heap.set(scope, BASE.into(), Object::Library(name.into()));
    let module = match machine.heap.get(holder, "exports")? {
        Object::Table(table) if machine.heap.tables[table].fields.is_empty() => Object::Table(scope),
        exported => exported,
    };
    machine.modules.by_file.insert(file, module.clone());
    Some(module)
}

/// Python's `import`, after which the module is known by its dotted name.
pub fn import_python(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (name, folder) = (arguments.at(0).sketch(), paths::own_folder(machine, arguments));
    let file = python_file(machine.analysis, name, folder.sketch(), &machine.modules.roots);
    if let Some(module) = file.and_then(|file| load(machine, file, name)) {
        machine.modules.by_name.insert(name.into(), module);
    }
    super::named(machine, name)
}

/// `from MODULE import *` and `export * from MODULE`, for a module of the project.
pub fn import_all(machine: &mut Machine, arguments: &Arguments) -> Object {
    if let Object::Table(module) = *arguments.at(0) {
        let public = machine.heap.tables[module].fields.clone().into_iter();
        machine.spend(public.len());
        public
            .filter(|(name, _)| !name.starts_with(['_', ' ']) && !crate::text::listed("module exports", name))
            .for_each(|(name, it)| machine.heap.set(machine.scope, name, it));
    }
    Object::Unknown
}

pub fn add_root(machine: &mut Machine, arguments: &Arguments) -> Object {
    let root = arguments.positional.last().and_then(Object::known).filter(|_| machine.modules.roots.len() < 8);
    machine.modules.roots.extend(root.map(|root| path::join(machine.analysis.folder(), root)));
    Object::Unknown
}

/// Node's `require`. Some modules are data, and some do their work by being loaded.
pub fn require(machine: &mut Machine, arguments: &Arguments) -> Object {
    let (name, folder) = (arguments.at(0).sketch(), paths::own_folder(machine, arguments));
    let file = match name.strip_prefix("@/") {
        Some(aliased) => path::join(machine.analysis.folder(), &format!("src/{aliased}")),
        None => path::join(folder.sketch(), name),
    };
    if matches!(name, "dotenv/config" | "dotenv/load") {
        return environment::load_dotenv(machine, &Arguments::default());
    } else if path::extension(name) == "json" {
        let content = streams::read(machine, &Arguments::of([file.as_str().into()]));
        return super::json::parse(machine, &Arguments::of([content]));
    }
    let is_own = machine.language == Language::JavaScript && (name.starts_with(['.', '/']) || name.starts_with("@/"));
    // TypeScript names its own files by what they will be compiled to.
    let (stem, endings) = (file.trim_end_matches(".js"), [".js", ".ts", "", ".mjs", ".cjs", "/index.js", "/index.ts"]);
    let file = is_own.then(|| project_file(machine.analysis, stem, &endings)).flatten();
    file.and_then(|file| load(machine, file, name)).unwrap_or_else(|| super::named(machine, name))
}

/// What `import name from …` binds.
pub fn default_export(machine: &mut Machine, arguments: &Arguments) -> Object {
    let Object::Table(module) = arguments.at(0) else { return arguments.at(0).clone() };
    machine.heap.get(*module, "default").unwrap_or(Object::Table(*module))
}

/// Ruby's `require_relative` and PHP's `require`, whose definitions are global.
pub fn include(machine: &mut Machine, arguments: &Arguments) -> Object {
    let stem = path::join(paths::own_folder(machine, arguments).sketch(), arguments.at(0).sketch());
    let file = project_file(machine.analysis, &stem, &["", ".rb"]).filter(|file| !file.contains("/vendor/"));
    match file.filter(|file| machine.modules.by_file.insert(file.clone(), Object::Unknown).is_none()) {
        Some(file) if machine.modules.by_file.len() <= MAX_CHAIN => {
            machine.perhaps(|machine| evaluate_file(machine, &Arguments::of([file.as_str().into()])))
        }
        _ => Object::Unknown,
    }
}

/// `eval`, in the present scope.
pub fn evaluate(machine: &mut Machine, arguments: &Arguments) -> Object {
    if arguments.at(0).is_function() {
        return Object::Unknown;
    }
    let text = machine.text(arguments.at(0));
    if !machine.analysis.admit_code(&text) || !machine.has_fuel() {
        return Object::Unknown;
    }
    let code = plain_code(&text, None);
    machine.at(Span::whole(code.clone()), |machine| {
        let body = parse(machine.analysis, machine.language, &code);
        machine.evaluate(&body)
    })
}

pub fn evaluate_file(machine: &mut Machine, arguments: &Arguments) -> Object {
    let content = streams::read(machine, arguments);
    evaluate(machine, &Arguments::of([content]))
}
