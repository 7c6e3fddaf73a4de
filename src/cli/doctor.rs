//! `catchnet doctor`: whether the hook is installed and really answers.

use std::process::ExitCode;

use anstyle::AnsiColor;
use serde_json::json;

use crate::install::doctor::{Finding, Proof, Report, Severity, VERSION};
use crate::install::{ConfigFile, HOST, probe};
use crate::places::Places;
use crate::policy::{Policy, Problem};
use crate::text::escaped;
use crate::world::World;

/// Check that the hook is installed, and prove that it works by running it as Devin CLI would
#[derive(clap::Args)]
#[command(after_help = "\
Exits 1 if it finds an error, and 0 if it finds at most warnings.

Examples:
  catchnet doctor
  catchnet doctor --json | jq .findings")]
pub(super) struct Args {
    /// Check Devin CLI (the default, and the only host)
    #[arg(long)]
    devin: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, world: &World) -> super::Result<ExitCode> {
        let config = ConfigFile::find(world).map(|file| file.config);
        let mut report = Report::of(config, &probe::run_in_shell);
        report.findings.extend(policy_findings(&Policy::load(&Places::new(world))));
        let text = if self.json { as_json(&report)? } else { render(&report) + "\n" };
        super::finish(&text, report.is_healthy())
    }
}

/// Finding a problem's line takes a pass over its file, so a file full of them is not listed whole.
pub(super) fn policy_findings(policy: &Policy) -> Vec<Finding> {
    const LISTED: usize = 50;
    let note = |severity, message| Finding { severity, subject: "policy", message };
    let severity = |problem: &Problem| if problem.is_error { Severity::Error } else { Severity::Warning };
    let listed = policy.problems.iter().take(LISTED).map(|problem| note(severity(problem), problem.to_string()));
    let more = policy.problems.len().saturating_sub(LISTED);
    listed.chain((more > 0).then(|| note(Severity::Note, format!("{more} more are not shown.")))).collect()
}

fn as_json(report: &Report) -> super::Result<String> {
    let mut fields = json!(report);
    fields["version"] = VERSION.into();
    fields["healthy"] = report.is_healthy().into();
    super::json(&fields)
}

/// The report as coloured text.
pub fn render(report: &Report) -> String {
    let fails = report.findings.iter().any(|finding| finding.subject == HOST && finding.severity == Severity::Error);
    let state = match (report.status.configured, report.status.fencing) {
        (false, _) => "not configured",
        _ if fails => "configured, but not working",
        (true, true) => "configured",
        (true, false) => "configured, without output fencing",
    };
    let config = escaped(&report.config);
    let heading = format!("Catchnet {VERSION}\n{HOST}: {state}\n  config  {config}");
    let green = AnsiColor::Green.on_default();
    let passed = report.passed.iter().map(|Proof { probe, milliseconds }| {
        format!("  {green}passed{green:#}  {} ({milliseconds:.1} ms)", probe.goal())
    });
    [heading].into_iter().chain(passed).chain(report.findings.iter().map(finding)).collect::<Vec<_>>().join("\n")
}

pub(super) fn finding(Finding { severity, subject, message }: &Finding) -> String {
    let colour = match severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Note => AnsiColor::Cyan,
    };
    let style = colour.on_default().bold();
    format!("{style}{severity:?} ({subject}):{style:#} {}", escaped(message))
}
