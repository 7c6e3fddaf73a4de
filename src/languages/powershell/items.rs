//! The cmdlets that work on files, folders and the `env:` drive.

use super::Shell;
use super::arguments::Bound;
use super::objects::{self, Object, Objects, from_truth, joined, one, texts};
use crate::effect::{Means, WriteMode};
use crate::languages::windows;
use crate::selection::Filter;
use crate::text::listed;
use crate::value::{Stream, Value};
use crate::world::Kind;
use crate::{path, pattern};

/// Drives that hold something other than files.
const OTHER_DRIVES: &str = "env hklm hkcu registry alias function variable cert wsman iis";

fn is_file(path: &Value) -> bool {
    path.sketch().split_once(':').is_none_or(|(drive, _)| !listed(OTHER_DRIVES, &drive.to_lowercase()))
}

/// The name in `env:NAME`, if that is the command's path.
fn variable_name(bound: &Bound) -> Option<String> {
    let path = bound.text("path")?.sketch().to_lowercase();
    Some(path.strip_prefix("env:")?.trim_start_matches(['\\', '/']).into())
}

/// What `-Filter`, `-Include`, `-Exclude`, `-File` and `-Directory` let through.
fn filter(bound: &Bound) -> Vec<Filter> {
    let any = |name| Filter::Or(texts(bound.get(name)).iter().map(|it| windows::named(it.sketch())).collect());
    let tests = [
        ("filter", any("filter")),
        ("include", any("include")),
        ("exclude", any("exclude").negated()),
        ("file", Filter::Kind(Kind::File)),
        ("directory", Filter::Kind(Kind::Folder)),
        ("hidden", windows::named(".*")),
        ("attributes", Filter::Unknown),
    ];
    tests.into_iter().filter(|(name, _)| bound.has(name)).map(|(_, test)| test).collect()
}

impl Shell<'_, '_> {
    /// The files that a parameter, or else the pipeline, names.
    pub(super) fn paths(&mut self, bound: &Bound, parameter: &str) -> Vec<Value> {
        let (operands, tests) = (texts(bound.or_input(parameter)), filter(bound));
        let expand = |operand: Value| match windows::listing(&windows::file(self.analysis, &operand)) {
            (_, Filter::All) if !operand.sketch().ends_with("*.*") && !bound.has("recurse") => {
                windows::wildcards(self.analysis, &operand)
            }
            _ if tests.is_empty() || operand.pick.is_some() => windows::wildcards(self.analysis, &operand),
            (folder, name) => {
                let filter = Filter::And([&tests[..], &[name]].concat());
                vec![windows::members(self.analysis, &folder, filter, bound.has("recurse"))]
            }
        };
        operands.into_iter().filter(is_file).flat_map(expand).collect()
    }

    /// A record for each variable whose name matches.
    pub(super) fn environment(&self, wildcard: &str) -> Objects {
        let record =
            |name: String, value| Object::table(vec![("name".into(), one(name)), ("value".into(), one(value))]);
        if !pattern::has_wildcard(wildcard) {
            return windows::variable(self.analysis, wildcard)
                .map(|it| record(wildcard.into(), it))
                .into_iter()
                .collect();
        }
        let listed = |(name, value): (String, Value)| record(name.clone(), value.listed_as(&name));
        let all = self.analysis.environment(false).into_iter();
        all.filter(|(name, _)| pattern::matches(wildcard, &name.to_lowercase())).map(listed).collect()
    }

    pub(super) fn temporary_file(&mut self) -> Objects {
        let prefix = format!("{}/tmp", joined(&self.variable("env:temp"), "").sketch());
        vec![Object::File(self.analysis.temporary(&prefix, false))]
    }
}

pub fn remove(shell: &mut Shell, bound: &Bound) -> Objects {
    variable_name(bound).iter().for_each(|name| windows::set_variable(shell.analysis, name, Value::default()));
    // A second path is an error to the cmdlet, but not to the `rm` of other systems.
    let others = texts(&bound.rest).into_iter().flat_map(|it| windows::wildcards(shell.analysis, &it)).collect();
    for file in [others, shell.paths(bound, "path")].concat() {
        windows::delete(shell.analysis, &file, bound.has("recurse"), Means::PowerShell);
    }
    Vec::new()
}

pub fn children(shell: &mut Shell, bound: &Bound) -> Objects {
    if let Some(name) = variable_name(bound) {
        let records = shell.environment(if name.is_empty() { "*" } else { &name });
        return if bound.has("name") { shell.for_each(records, &one("name")) } else { records };
    }
    let (is_deep, mut operands) = (bound.has("recurse depth"), texts(bound.or_input("path")));
    operands.extend((operands.is_empty() && bound.input.is_none()).then(|| ".".into()));
    let list = |operand: Value| {
        // An empty path means the working directory.
        let file = if operand == *"" { operand.derive(".") } else { windows::file(shell.analysis, &operand) };
        let kind = shell.analysis.kind(&shell.analysis.file(&file));
        let (folder, name) = match windows::listing(&file) {
            _ if kind == Some(Kind::File) && !is_deep => return file,
            _ if kind != Some(Kind::Folder) && is_deep && !file.sketch().contains(['/', '\0']) => {
                (".".into(), windows::named(file.sketch()))
            }
            listing => listing,
        };
        windows::members(shell.analysis, &folder, Filter::And([filter(bound), vec![name]].concat()), is_deep)
    };
    operands.into_iter().filter(is_file).map(list).map(Object::File).collect()
}

pub fn get(shell: &mut Shell, bound: &Bound) -> Objects {
    if variable_name(bound).is_some() {
        return children(shell, bound);
    }
    let files = shell.paths(bound, "path").into_iter().filter(|file| !file.sketch().is_empty());
    files.map(|file| Object::File(file.derive(shell.analysis.entry(&file).named))).collect()
}

pub fn read(shell: &mut Shell, bound: &Bound) -> Objects {
    if let Some(name) = variable_name(bound) {
        return shell.variable(&format!("env:{name}"));
    }
    let mut content = Stream::default();
    for file in [shell.paths(bound, "path"), texts(&bound.rest)].concat() {
        content.append(&shell.analysis.read(&file));
    }
    let text = shell.analysis.text(&content);
    if bound.has("raw") { one(text) } else { objects::lines(&text) }
}

/// `Set-Content`, `Add-Content`, `Clear-Content`, `Out-File` and `Tee-Object`.
pub fn write(shell: &mut Shell, bound: &Bound) -> Objects {
    let content = [bound.or_input("value"), bound.get("inputobject")].concat();
    let appends = bound.has("append noclobber") || listed("add-content ac", &bound.command);
    match variable_name(bound) {
        Some(name) => windows::set_variable(shell.analysis, &name, joined(&content, " ")),
        None if listed("set-item si", &bound.command) => {}
        None => {
            for operand in texts(&[bound.get("path"), bound.get("filepath")].concat()) {
                windows::wildcards(shell.analysis, &operand)
                    .iter()
                    .for_each(|file| shell.save(file, appends, &content));
            }
        }
    }
    if bound.command.starts_with("tee") { content } else { Vec::new() }
}

pub fn create(shell: &mut Shell, bound: &Bound) -> Objects {
    let kind = bound.text("itemtype").or(bound.text("type")).unwrap_or_default().sketch().to_lowercase();
    let parts = [bound.get("path"), bound.get("name")];
    let names = if parts.iter().any(|part| part.is_empty()) {
        texts(&parts.concat())
    } else {
        vec![joined(&parts.concat(), "/")]
    };
    let files: Vec<_> = names.iter().filter(|it| is_file(it)).map(|it| windows::file(shell.analysis, it)).collect();
    for file in &files {
        let is_free = shell.analysis.kind(&shell.analysis.entry(file)).is_none();
        match bound.text("target").or(bound.text("value")) {
            _ if kind.starts_with('d') || listed("md mkdir", &bound.command) => shell.analysis.make_folder(file),
            _ if !is_free && !bound.has("force") => {}
            Some(original) if listed("symboliclink junction", &kind) => {
                let (link, original) = (shell.analysis.entry(file), windows::file(shell.analysis, &original));
                shell.analysis.make_link(&link, &original, WriteMode::Replace);
            }
            _ => shell.save(file, false, bound.or_input("value")),
        }
    }
    files.into_iter().map(Object::File).collect()
}

/// `Copy-Item`, `Move-Item` and `Rename-Item`.
pub fn transfer(shell: &mut Shell, bound: &Bound) -> Objects {
    let (sources, is_move) = (shell.paths(bound, "path"), !bound.command.starts_with('c'));
    let renamed = bound.text("newname").zip(sources.first()).map(|(name, file)| {
        path::join(path::parent(&shell.analysis.entry(file).named), &path::from_windows(name.sketch())).into()
    });
    let to = renamed.or(bound.text("destination"));
    let kind = to.as_ref().and_then(|to| shell.analysis.kind(&shell.analysis.file(&windows::file(shell.analysis, to))));
    // A move replaces a file only when it is forced to.
    if !(is_move && kind == Some(Kind::File) && !bound.has("force")) {
        windows::copy(shell.analysis, &sources, to.as_ref(), is_move);
    }
    Vec::new()
}

pub fn change_folder(shell: &mut Shell, bound: &Bound) -> Objects {
    let preference = bound.text("erroraction").unwrap_or_else(|| joined(&shell.variable("erroractionpreference"), ""));
    let is_checked = shell.session.is_checked || preference.sketch().eq_ignore_ascii_case("stop");
    let (given, pushes) = (texts(bound.or_input("path")).pop(), bound.command.starts_with("push"));
    shell.session.folders.extend(pushes.then(|| shell.analysis.folder().into()));
    let folder = match given {
        _ if bound.command.starts_with("pop") => shell.session.folders.pop(),
        None if !pushes => Some("~".into()),
        given => given,
    };
    folder.iter().filter(|it| is_file(it)).for_each(|it| windows::change_folder(shell.analysis, it, is_checked));
    Vec::new()
}

pub fn exists(shell: &mut Shell, bound: &Bound) -> Objects {
    let file = bound.text("path").filter(|_| !bound.has("pathtype"));
    from_truth(file.and_then(|file| windows::exists(shell.analysis, &file)))
}

pub fn join_path(_: &mut Shell, bound: &Bound) -> Objects {
    let rest = texts(&[bound.get("childpath"), bound.get("additionalchildpath"), &bound.rest].concat());
    // It refuses an empty folder.
    let folders = texts(bound.or_input("path")).into_iter().filter(|folder| !folder.sketch().is_empty());
    folders.map(|folder| Object::Text(Value::join([&folder].into_iter().chain(&rest), "/"))).collect()
}

pub fn split_path(shell: &mut Shell, bound: &Bound) -> Objects {
    let files = texts(bound.or_input("path")).into_iter().map(|it| Object::File(windows::file(shell.analysis, &it)));
    files.flat_map(|file| shell.property(&file, if bound.has("leaf") { "name" } else { "parent" })).collect()
}
