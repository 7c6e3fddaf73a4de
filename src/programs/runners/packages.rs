//! The scripts of `package.json` and the tasks of `deno.json`.

use super::manifest::Manifest;
use super::{load_chosen, run_task, with_arguments, workspaces};
use crate::analysis::Analysis;
use crate::programs::options::Options;
use crate::programs::{Call, without_separator};
use crate::shell::Settings;
use crate::text::listed;
use crate::value::{HOLE, Value};
use crate::{path, pattern};

const VALUED: &str = "-C --prefix --dir --cwd -F --filter --workspace --loglevel --registry --userconfig --cache --tag
    --script-shell --reporter --workspace-concurrency --env-file --include --exclude --from --omit --access --otp";
const RUN: &str = "run run-script rum urn";
const INSTALL: &str = "install i in ci clean-install install-test it cit";
/// What package managers do themselves, even if a script or a program has the name.
const BUILT_IN: &[(&str, &str)] = &[
    ("pnpm yarn yarnpkg bun", "add audit create exec help info init link outdated remove unlink upgrade why"),
    ("pnpm yarn yarnpkg", "bin cache config dedupe dlx import licenses list login logout up"),
    ("pnpm", "deploy env fetch ls patch prune rebuild rm root setup store uninstall update"),
    ("bun", "build patch pm rm test update x"),
];
/// The scripts that a command of the package manager runs along the way.
const LIFECYCLES: &[(&str, &str)] = &[
    (INSTALL, "preinstall install postinstall prepublish preprepare prepare postprepare"),
    ("install-test it cit", "pretest test posttest"),
    ("pack", "prepack prepare postpack"),
    ("publish", "prepublishOnly prepack prepare postpack publish postpublish"),
    ("version", "preversion version postversion"),
];

/// npm, pnpm, yarn and bun.
pub fn manager(analysis: &mut Analysis, call: &Call) {
    let is_npm = call.name == "npm";
    // Only npm reads options after the script's name. The others hand them to the script.
    let first = if is_npm { call.options(&format!("-w {VALUED}")) } else { Options::leading(call.arguments, VALUED) };
    let is_run = listed(RUN, first.word(0));
    let second = Options::leading(if is_run && !is_npm { first.after(1) } else { &[] }, VALUED);
    let words = if is_run && !is_npm { &second.operands } else { first.after(is_run.into()) };
    let (command, arguments) = words.split_first().map_or(("", words), |(command, rest)| (command.sketch(), rest));
    // Adding a package is an install like any other to yarn and bun.
    let is_adding = !is_run && listed("yarn yarnpkg bun", call.name) && listed("add remove", command);
    let command = if is_adding { "install" } else { command };
    let is_lifecycle = !is_run && (command.is_empty() || LIFECYCLES.iter().any(|(names, _)| listed(names, command)));
    let last = Options::read(if is_lifecycle && !is_npm { arguments } else { &[] }, VALUED);
    let all = [&first, &second, &last];
    let has = |names| all.iter().any(|options| options.has(names));
    let values = |names| all.into_iter().flat_map(move |options| options.values(names));
    if has("-h --help -v --version -g --global") {
        return;
    }
    analysis.scoped(|analysis| {
        let folders = values(if is_npm { "-C --prefix" } else { "-C --prefix --dir --cwd" });
        folders.for_each(|folder| analysis.set_folder(&analysis.tilde(folder)));
        // npm hands its options to scripts as variables.
        for option in call.arguments.iter().filter_map(|word| word.strip_prefix("--")) {
            option.assignment().inspect(|(name, value)| analysis.export(&format!("npm_config_{name}"), value.clone()));
        }
        if call.name == "pnpm" && has("-w --workspace-root") {
            workspaces::root(analysis).into_iter().for_each(|(root, _)| analysis.set_folder(&root.into()));
        }
        let filters: Vec<_> = values("-w --workspace -F --filter").map(Value::sketch).collect();
        let is_recursive = has("--workspaces --ws -r --recursive") || filters == ["s"] && is_npm;
        // To an option reader, npm's `-ws` is `-w s`.
        let filters = if filters == ["s"] { &[][..] } else { &filters };
        let packages = |analysis: &Analysis| match is_recursive || !filters.is_empty() {
            true => workspaces::members(analysis, filters),
            false => Vec::from_iter(Manifest::nearest(analysis, analysis.folder(), "package.json")),
        };
        let name = match command {
            "workspace" | "workspaces" if !is_run => return yarn_workspaces(analysis, command, arguments),
            _ if is_run => command,
            "" if !call.name.starts_with("yarn") => return,
            _ if is_lifecycle => {
                let command = if command.is_empty() { "install" } else { command };
                let has_operands = if is_npm { !arguments.is_empty() } else { !last.operands.is_empty() && !is_adding };
                // Installing a named package, or asking for the version, runs none of the project's scripts.
                let is_idle = if command == "version" { !has_operands && is_npm } else { has_operands };
                if !is_idle && !has("--ignore-scripts --package-lock-only --lockfile-only") {
                    lifecycle(analysis, command, packages(analysis), has("--dry-run"));
                }
                return;
            }
            "t" | "tst" if listed("npm pnpm", call.name) => "test",
            _ if is_npm && !listed("test start stop restart", command) => return,
            _ if BUILT_IN.iter().any(|(managers, own)| listed(managers, call.name) && listed(own, command)) => return,
            _ => command,
        };
        let arguments = without_separator(arguments);
        let packages = packages(analysis);
        let has_script = packages.iter().any(|package| package.scripts.contains_key(name));
        for (package, name) in
            packages.iter().flat_map(|it| scripts_for(it, name).into_iter().map(move |name| (it, name)))
        {
            if has("--ignore-scripts") {
                run_script(analysis, package, name, arguments);
            } else {
                run_with_hooks(analysis, package, name, arguments);
            }
        }
        // `env` is the one script that npm supplies itself.
        if !has_script && (!is_npm || name == "env") {
            run_program(analysis, call.name, words);
        }
    });
}

/// The scripts that a name on the command line stands for.
fn scripts_for<'m>(package: &'m Manifest, name: &'m str) -> Vec<&'m str> {
    let regex = name.strip_prefix('/').and_then(|rest| regex_lite::Regex::new(rest.strip_suffix('/')?).ok());
    match regex {
        Some(regex) => package.scripts.keys().map(String::as_str).filter(|name| regex.is_match(name)).collect(),
        None if name == "restart" && !package.scripts.contains_key(name) => vec!["stop", "start"],
        None => vec![name],
    }
}

/// What `yarn NAME` and its like do when no script has the name.
fn run_program(analysis: &mut Analysis, manager: &str, words: &[Value]) {
    match words.first().map_or("", Value::sketch) {
        file if manager == "bun" && path::extension(file) == "sh" => analysis.run_as("sh", words),
        file if manager == "bun" && file.contains(['.', '/']) => {}
        _ => analysis.run(words),
    }
}

fn lifecycle(analysis: &mut Analysis, command: &str, mut packages: Vec<Manifest>, is_dry_run: bool) {
    let is_install = listed(INSTALL, command);
    if is_install && is_dry_run {
        return;
    }
    if let [top] = packages.as_slice()
        && is_install
        && workspaces::root(analysis).is_some_and(|(root, _)| root == top.folder)
    {
        packages.extend(workspaces::members(analysis, &[]));
    }
    let scripts = LIFECYCLES.iter().filter(|(names, _)| listed(names, command)).flat_map(|(_, it)| it.split(' '));
    for name in scripts {
        for package in &packages {
            run_script(analysis, package, name, &[]);
        }
    }
}

/// `yarn workspace NAME …`, `yarn workspaces run …` and `yarn workspaces foreach …`.
fn yarn_workspaces(analysis: &mut Analysis, command: &str, arguments: &[Value]) {
    let Some((first, rest)) = arguments.split_first() else { return };
    let options = Options::leading(rest, "--include --exclude --from -j --jobs");
    let excluded: Vec<_> = options.values("--exclude").map(|name| format!("!{}", name.sketch())).collect();
    let included = options.values("--include --from").map(Value::sketch);
    let (filters, words) = match first.sketch() {
        name if command == "workspace" => (vec![name], rest),
        "run" => (Vec::new(), arguments),
        "foreach" => (included.chain(excluded.iter().map(String::as_str)).collect(), options.after(0)),
        _ => return,
    };
    let members = workspaces::members(analysis, &filters);
    // A member that is not found lies in some unknown folder, where programs still run.
    let unknown = members.is_empty().then(|| HOLE.to_string());
    for folder in members.into_iter().map(|member| member.folder).chain(unknown) {
        run_task(analysis, (&folder, command), |analysis| {
            analysis.set_folder(&folder.as_str().into());
            analysis.run_as("yarn", words);
        });
    }
}

pub(super) fn run_with_hooks(analysis: &mut Analysis, package: &Manifest, name: &str, arguments: &[Value]) {
    let steps = [(format!("pre{name}"), &[][..]), (name.into(), arguments), (format!("post{name}"), &[])];
    if package.scripts.contains_key(name) {
        steps.iter().all(|(name, arguments)| run_script(analysis, package, name, arguments));
    }
}

/// Runs a script, if there is one of that name. False if it is sure to fail.
fn run_script(analysis: &mut Analysis, package: &Manifest, name: &str, arguments: &[Value]) -> bool {
    let Some(script) = package.scripts.get(name) else { return true };
    let run = |analysis: &mut Analysis| {
        for name in &script.dependencies {
            run_script(analysis, package, name, &[]);
        }
        analysis.export("INIT_CWD", analysis.folder().into());
        analysis.set_folder(&package.folder.as_str().into());
        script.commands.iter().all(|(command, excerpt)| {
            export_own_variables(analysis, command, package, name);
            excerpt.run(analysis, &with_arguments(command, arguments), Settings::default())
        })
    };
    run_task(analysis, (&package.folder, name), run).unwrap_or(true)
}

/// Sets those of the package manager's many variables that `command` mentions.
fn export_own_variables(analysis: &mut Analysis, command: &str, package: &Manifest, script: &str) {
    let words = command.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    for name in words.filter(|word| word.starts_with("npm_")) {
        let value = match name {
            "npm_execpath" => "npm".into(),
            "npm_lifecycle_event" => script.into(),
            "npm_package_name" => package.name.as_str().into(),
            _ => analysis.assigned(name).unwrap_or_else(Value::unknown),
        };
        analysis.export(name, value);
    }
}

/// The scripts that a pattern names, where `*` stops at a colon and `**` does not.
fn matching<'m>(package: &'m Manifest, wild: &str) -> impl Iterator<Item = &'m str> {
    let is_deep_enough = move |name: &&str| wild.contains("**") || name.split(':').count() == wild.split(':').count();
    let names = package.scripts.keys().map(String::as_str);
    names.filter(move |name| pattern::matches(wild, name)).filter(is_deep_enough)
}

/// `npm-run-all clean "build:* -- --watch"`.
pub fn run_all(analysis: &mut Analysis, call: &Call) {
    let options = call.options("--max-parallel --npm-path");
    let Some(package) = Manifest::nearest(analysis, analysis.folder(), "package.json") else { return };
    let (tasks, given) = options.around_separator();
    for task in tasks.iter().filter(|_| !options.asks_for_help()) {
        let mut words = task.sketch().split_whitespace();
        let wild = words.next().unwrap_or_default();
        let filled = words.filter(|word| *word != "--").flat_map(|word| match word {
            "{@}" | "{*}" => given.to_vec(),
            _ => match word.trim_matches(['{', '}']).parse::<usize>().ok().filter(|_| word.starts_with('{')) {
                Some(number) => given.get(number.wrapping_sub(1)).cloned().into_iter().collect(),
                None => vec![word.into()],
            },
        });
        let arguments: Vec<_> = filled.collect();
        matching(&package, wild).for_each(|name| run_with_hooks(analysis, &package, name, &arguments));
    }
}

/// `concurrently "npm:watch:*"`. Its other operands are commands.
pub fn concurrently(analysis: &mut Analysis, call: &Call) {
    let shorthands = call.arguments.iter().filter_map(|word| word.sketch().split_once(':'));
    for (_, wild) in shorthands.filter(|(manager, _)| listed("npm pnpm yarn bun node", manager)) {
        let Some(package) = Manifest::nearest(analysis, analysis.folder(), "package.json") else { return };
        matching(&package, &wild.replace('*', "**")).for_each(|name| run_with_hooks(analysis, &package, name, &[]));
    }
}

/// `node --run NAME`, which runs no pre or post script.
pub fn node(analysis: &mut Analysis, call: &Call) {
    let options = Options::leading(call.arguments, "--run");
    if let Some(name) = options.value("--run")
        && let Some(package) = Manifest::nearest(analysis, analysis.folder(), "package.json")
    {
        run_script(analysis, &package, name.sketch(), &options.operands);
    }
}

pub fn deno(analysis: &mut Analysis, call: &Call) {
    let global = Options::leading(call.arguments, "");
    let options = Options::leading(global.after(1), "-c --config --cwd -f --filter");
    if global.word(0) != "task" || options.operands.is_empty() {
        return;
    } else if options.has("--eval") {
        return analysis.run_shell(&options.operands[0]);
    }
    let has_task = |manifest: &Manifest| matching(manifest, options.word(0)).next().is_some();
    let own = load_chosen(analysis, analysis.folder(), options.value("-c --config"), "deno.json deno.jsonc");
    let own = own.and_then(|(folder, file)| Manifest::parse(folder, &file));
    let found = own.filter(has_task).or_else(|| Manifest::nearest(analysis, analysis.folder(), "package.json"));
    let Some(mut manifest) = found else { return };
    if let Some(folder) = options.value("--cwd") {
        manifest.folder = path::join(analysis.folder(), folder.sketch());
    }
    for name in matching(&manifest, options.word(0)) {
        run_script(analysis, &manifest, name, options.after(1));
    }
}
