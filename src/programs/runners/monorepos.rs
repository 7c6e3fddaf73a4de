//! Tools that run a task in several members of a monorepo.

use super::manifest::Manifest;
use super::packages::run_with_hooks;
use super::workspaces;
use crate::analysis::Analysis;
use crate::programs::Call;
use crate::value::Value;
use crate::{path, pattern};

/// Nx finds its projects anywhere. These are the usual places.
const NX_PROJECTS: [&str; 2] = ["*/project.json", "*/*/project.json"];
const MAX_TASKS: usize = 64;

/// `turbo run` and `lerna run`.
pub fn turbo(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-F --filter --scope --concurrency --cache-dir --output-logs --log-order --ui");
    let is_run = options.word(0) == "run";
    if options.has("--dry --dry-run --graph -h --help") || call.name == "lerna" && !is_run {
        return;
    }
    let (tasks, arguments) = options.around_separator();
    let mut tasks: Vec<_> = tasks.iter().skip(is_run.into()).map(Value::sketch).collect();
    let asked = tasks.len();
    let graph = Manifest::nearest(analysis, analysis.folder(), "turbo.json");
    let graph = graph.filter(|_| call.name == "turbo" && !options.has("--only"));
    for at in 0..MAX_TASKS {
        let Some(script) = tasks.get(at).and_then(|task| graph.as_ref()?.scripts.get(*task)) else { continue };
        for needed in script.dependencies.iter().map(|name| name.trim_start_matches('^')).take(MAX_TASKS) {
            tasks.extend((!tasks.contains(&needed)).then_some(needed));
        }
    }
    let filters: Vec<_> = options.values("-F --filter --scope").map(Value::sketch).collect();
    for member in workspaces::members(analysis, &filters) {
        for (at, task) in tasks.iter().enumerate().rev() {
            let name = task.strip_prefix(&member.name).and_then(|rest| rest.strip_prefix('#')).unwrap_or(task);
            run_with_hooks(analysis, &member, name, if at < asked { arguments } else { &[] });
        }
    }
}

/// `nx run PROJECT:TARGET`, `nx TARGET PROJECT`, `nx run-many` and `nx affected`.
pub fn nx(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-t --target --targets -p --projects -c --configuration");
    let values = |names| Vec::from_iter(options.values(names).flat_map(|list| list.sketch().split(',')));
    let (projects, targets) = match (options.word(0), options.word(1)) {
        _ if options.has("--help --graph") => return,
        ("run-many" | "affected", _) => (values("-p --projects"), values("-t --target --targets")),
        ("run", task) => {
            task.split_once(':').map(|(project, target)| (vec![project], vec![target])).unwrap_or_default()
        }
        (_, "") => return,
        (target, project) => (vec![project], vec![target]),
    };
    let mut found = workspaces::members(analysis, &projects);
    for file in NX_PROJECTS.iter().flat_map(|files| analysis.glob(&(*files).into())) {
        let folder = path::join(analysis.folder(), path::parent(file.sketch()));
        let is_picked = |project: &Manifest| {
            projects.is_empty() || projects.iter().any(|name| pattern::matches(name, &project.name))
        };
        // Its commands start at the top of the monorepo.
        let project = Manifest::nearest(analysis, &folder, "project.json").filter(is_picked);
        found.extend(project.map(|project| Manifest { folder: analysis.folder().into(), ..project }));
    }
    for project in &found {
        targets.iter().for_each(|target| run_with_hooks(analysis, project, target, &[]));
    }
}
