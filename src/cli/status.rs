//! `catchnet status`: what is in force, and why.

use std::fmt::Write as _;
use std::process::ExitCode;

use anstyle::Style;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value as Json;

use crate::install::doctor::{Finding, Severity, VERSION};
use crate::install::{self, HOST};
use crate::places::Places;
use crate::policy::Policy;
use crate::store::log::Query;
use crate::store::permissions::{self, Permission};
use crate::store::{self, rescue};
use crate::text::{escaped, printable};
use crate::world::World;

/// Show whether the hook is installed, each setting and its source, permissions, and the week's blocks and rescues
#[derive(clap::Args)]
#[command(after_help = "\
It runs nothing, and exits 0 whatever it finds. `catchnet doctor` proves that the hook works.

Examples:
  catchnet status
  catchnet status --json | jq .level")]
pub struct Args {
    /// Print the status as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Status<'a> {
    version: &'a str,
    installed: bool,
    level: &'a str,
    settings: Vec<Setting<'a>>,
    project_policies: Vec<ProjectPolicy<'a>>,
    custom_rules: usize,
    permissions: Vec<Permission>,
    blocks_this_week: usize,
    rescues_this_week: usize,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Setting<'a> {
    key: String,
    value: Json,
    source: &'a str,
}

#[derive(Serialize)]
struct ProjectPolicy<'a> {
    path: &'a str,
    trusted: bool,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let (policy, now) = (Policy::load(&Places::new(world)), Timestamp::now());
        policy.save_last_good(world);
        let hook = install::status(world);
        let blocks =
            Query { blocks_only: true, since: Some(store::days_before(now, 7)), ..Query::default() }.run(world);
        let rescues = rescue::list(world, policy.rescue_days().min(7));
        let mut findings = Vec::from_iter(hook.as_ref().err().map(|error| failure(HOST, error)));
        findings.extend(blocks.as_ref().err().map(|error| failure("log", error)));
        findings.extend(rescues.as_ref().err().map(|error| failure("rescue", error)));
        findings.extend(super::doctor::policy_findings(&policy));
        let settings = policy.settings.rows().into_iter();
        let projects = policy.projects.iter();
        let status = Status {
            version: VERSION,
            installed: hook.is_ok_and(|hook| hook.configured),
            level: policy.settings.level(),
            settings: settings
                .map(|(key, value, from)| Setting { key, value, source: from.unwrap_or("default") })
                .collect(),
            project_policies: projects
                .map(|one| ProjectPolicy { path: &one.document.path, trusted: one.is_trusted })
                .collect(),
            custom_rules: policy.custom.rules().filter(|(book, rule)| policy.enforces_custom(book, rule)).count(),
            permissions: permissions::live(world, now),
            blocks_this_week: blocks.map_or(0, |blocks| blocks.len()),
            rescues_this_week: rescues.map_or(0, |rescues| rescues.len()),
            findings,
        };
        let text = if self.json { super::json(&status)? } else { status.render()? };
        super::print(&text)
    }
}

fn failure(subject: &'static str, error: &impl ToString) -> Finding {
    Finding { severity: Severity::Error, subject, message: error.to_string() }
}

impl Status<'_> {
    fn render(&self) -> super::Result<String> {
        let bold = Style::new().bold();
        let hook = if self.installed { "installed" } else { "not installed; run `catchnet install --devin`" };
        let mut text = format!("Catchnet {}\n", self.version);
        writeln!(text, "Hook          {hook}")?;
        writeln!(text, "Level         {}", self.level)?;
        for ProjectPolicy { path, trusted } in &self.project_policies {
            let trust = if *trusted { "trusted" } else { "not trusted, so it can only tighten" };
            writeln!(text, "Project       {} ({trust})", escaped(path))?;
        }
        writeln!(text, "Custom rules  {}", self.custom_rules)?;
        writeln!(text, "Blocks        {} in the last 7 days", self.blocks_this_week)?;
        writeln!(text, "Rescues       {} in the last 7 days", self.rescues_this_week)?;

        writeln!(text, "\n{bold}Settings{bold:#}")?;
        let rows = Vec::from_iter(self.settings.iter().map(|Setting { key, value, source }| {
            [escaped(key), value.as_str().map_or_else(|| value.to_string(), escaped), escaped(source)]
        }));
        let [keys, values] = [0, 1].map(|column| rows.iter().map(|row| row[column].len().min(60)).max().unwrap_or(0));
        for [key, value, source] in &rows {
            writeln!(text, "  {key:keys$}  {value:values$}  {source}")?;
        }
        if !self.permissions.is_empty() {
            writeln!(text, "\n{bold}Permissions{bold:#} (remove one with `catchnet allow ID --revoke`)")?;
        }
        for Permission { id, always, command, folder, .. } in &self.permissions {
            let kind = if *always { "always" } else { "once" };
            writeln!(text, "  {}  {kind:6}  {}  in {}", escaped(id), printable(command, 80), escaped(folder))?;
        }
        for (count, finding) in self.findings.iter().enumerate() {
            writeln!(text, "{}{}", if count == 0 { "\n" } else { "" }, super::doctor::finding(finding))?;
        }
        Ok(text)
    }
}
