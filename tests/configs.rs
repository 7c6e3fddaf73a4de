//! Replays `corpus/v1/configs/` through install, uninstall and doctor. No command in a case is run.

#[path = "laws/config.rs"]
mod law;

use std::io;
use std::path::Path;
use std::time::Duration;

use catchnet::cli::doctor::render;
use catchnet::cli::install::diff;
use catchnet::install::doctor::{Report, Severity, VERSION};
use catchnet::install::probe::{Answer, Probe};
use catchnet::install::{Config, Error, Role};
use catchnet::platform::System;
use datatest_stable::Result;

fn case(path: &Path, bytes: Vec<u8>) -> Result<()> {
    let label = path.parent().and_then(Path::file_name).and_then(|name| name.to_str()).ok_or("no folder")?;
    let load = || Config::new(law::PATH, &bytes);
    let report = Report::of(load(), &stand_in);
    let warns = report.findings.iter().any(|finding| finding.severity == Severity::Warning);
    let found = match load().and_then(|config| config.survey()) {
        Err(_) => "refused",
        Ok(survey) if survey.ours.is_empty() && survey.misplaced == 0 => "absent",
        Ok(_) if !report.is_healthy() => "dead",
        Ok(_) if warns => "drifted",
        Ok(_) => "working",
    };
    assert_eq!(found, label);
    assert_eq!(report.is_healthy(), matches!(label, "working" | "drifted"));
    law::check(&bytes);

    let edits = match load() {
        Ok(config) => edits(&config)?,
        Err(error) => format!("## install, uninstall\n{error}\n"),
    };
    let text = format!("{edits}\n## doctor\n{}", render(&report));
    // Snapshots would lose a carriage return, and should not change with every release.
    let text = anstream::adapter::strip_str(&text).to_string().replace('\r', "␍").replace(VERSION, "VERSION");
    let name = path.file_stem().ok_or("no name")?.to_string_lossy().into_owned();
    insta::with_settings!({
        snapshot_path => Path::new("../snapshots/configs").join(label),
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, { insta::assert_snapshot!(name, text) });
    Ok(())
}

fn edits(original: &Config) -> std::result::Result<String, Error> {
    let installed = original.installed(System::Unix, law::BINARY, &Role::ALL)?;
    let repaired = Report::of(Ok(installed.clone()), &stand_in);
    assert!(repaired.is_healthy() && repaired.passed.len() == 3, "{repaired:?}");
    assert!(repaired.findings.iter().all(|finding| !finding.message.contains("catchnet install")), "{repaired:?}");
    let change =
        |new: &Config| if new.text == original.text { "The same bytes.\n".into() } else { diff(original, new) };
    let (title, removed) = match original.uninstalled()? {
        removed if removed.text != original.text => ("uninstall", removed),
        _ => ("install, then uninstall", installed.uninstalled()?),
    };
    Ok(format!("## install\n{}\n## {title}\n{}", change(&installed), change(&removed)))
}

/// Answers as `sh` would for the binaries that the corpus's README describes.
fn stand_in(command: &str, input: &str, _limit: Duration) -> io::Result<Answer> {
    let (status, stdout) = match input {
        _ if command.contains("gone") => (if command.contains("exit 2") { 2 } else { 127 }, String::new()),
        "" => (0, format!("catchnet {}", if command.contains("/old/") { "0.0.1" } else { VERSION })),
        _ if input == Probe::Block.payload() => (0, r#"{"decision":"block","reason":"No."}"#.into()),
        _ if input == Probe::Fence.payload() => (0, r#"{"hookSpecificOutput":{"updatedToolOutput":""}}"#.into()),
        _ => (0, String::new()),
    };
    let stderr = if status == 0 { "" } else { "sh: catchnet: not found" }.into();
    Ok(Answer { status: Some(status), stdout, stderr, time: Duration::from_millis(1) })
}

datatest_stable::harness! {
    { test = case, root = "corpus/v1/configs", pattern = r"\.json$" },
}
