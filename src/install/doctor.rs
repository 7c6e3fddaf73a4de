//! Whether the hook is registered and really answers, as a list of findings.

use std::time::Duration;

use regex_lite::Regex;
use serde::Serialize;

use super::config::Registered;
use super::entry::TIMEOUT_SECONDS;
use super::probe::{Probe, Runner};
use super::{Config, Error, HOST, Role, Status, Survey};
use crate::text::{listed, printable};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const REPAIR: &str = "Run `catchnet install --devin` to repair it.";
const EVENTS: &str = "PreToolUse PostToolUse PermissionRequest UserPromptSubmit Stop PostCompaction SessionStart
    SessionEnd PreCompact PostCompact";
/// How much of a user's text a finding quotes.
const QUOTED: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    /// What the finding is about, such as the host.
    pub subject: &'static str,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Proof {
    pub probe: Probe,
    pub milliseconds: f64,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub config: String,
    #[serde(flatten)]
    pub status: Status,
    /// The probes that were answered rightly.
    pub passed: Vec<Proof>,
    pub findings: Vec<Finding>,
}

/// Why a registered command does not work.
struct Fault {
    message: String,
    blocks_everything: bool,
}

impl Report {
    pub fn of(config: Result<Config, Error>, run: Runner) -> Self {
        let mut report = Self::default();
        match config.and_then(|config| Ok((config.survey()?, config.path))) {
            Ok((survey, path)) => {
                (report.config, report.status) = (path, Status::from(&survey));
                Role::ALL.into_iter().for_each(|role| report.examine(&survey, role, run));
                report.findings.extend(remarks(&survey));
            }
            Err(error) => {
                report.add(Severity::Error, error.to_string());
                report.config = error.path;
            }
        }
        report
    }

    pub fn is_healthy(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity != Severity::Error)
    }

    fn add(&mut self, severity: Severity, message: String) {
        let finding = Finding { severity, subject: HOST, message };
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }

    fn examine(&mut self, survey: &Survey, role: Role, run: Runner) {
        let (event, mut handlers) = (role.event(), Vec::from_iter(survey.ours.iter().filter(|ours| ours.role == role)));
        match handlers.len() {
            0 if role == Role::Guard => {
                self.add(Severity::Error, "The hook is not installed. Run `catchnet install --devin`.".into());
            }
            0 | 1 => {}
            count => self.add(Severity::Warning, format!("The {event} hook is registered {count} times. {REPAIR}")),
        }
        handlers.dedup_by_key(|handler| (&handler.fields, &handler.matcher));
        let outcomes: Vec<_> = handlers.into_iter().map(|handler| (handler, prove(handler, run))).collect();
        // Calls are still judged without the fence, or with one good copy beside a dead one.
        let still_guarded = role == Role::Fence || outcomes.iter().any(|(_, outcome)| outcome.is_ok());
        for (handler, outcome) in outcomes {
            match outcome {
                Ok(proofs) => {
                    self.passed.retain(|proof| !Probe::for_role(role).contains(&proof.probe));
                    self.passed.extend(proofs);
                    drift(handler, run).into_iter().for_each(|drift| self.add(Severity::Warning, drift));
                }
                Err(Fault { message, blocks_everything }) => {
                    let severity =
                        if still_guarded && !blocks_everything { Severity::Warning } else { Severity::Error };
                    let effect = if blocks_everything { ", and blocks every call" } else { "" };
                    self.add(severity, format!("The {event} hook does not work{effect}: {message}. {REPAIR}"));
                }
            }
        }
    }
}

fn prove(handler: &Registered, run: Runner) -> Result<Vec<Proof>, Fault> {
    let harmless = |message| Fault { message, blocks_everything: false };
    if handler.fields["type"] != "command" {
        return Err(harmless("its type is not \"command\"".into()));
    }
    let usual = f64::from(TIMEOUT_SECONDS);
    let limit = Duration::from_secs_f64(handler.fields["timeout"].as_f64().unwrap_or(usual).clamp(0.0, usual));
    let attempt = |&probe: &Probe| {
        let failure = |what: String| format!("asked to {}, {what}", probe.goal());
        let answer = run(&handler.command.text, &probe.payload(), limit);
        match answer.map_err(|error| harmless(failure(error.to_string())))? {
            answer if probe.accepts(&answer) => Ok(Proof { probe, milliseconds: answer.time.as_micros() as f64 / 1e3 }),
            answer => Err(Fault {
                message: failure(answer.describe()),
                blocks_everything: probe == Probe::Allow && answer.blocks(),
            }),
        }
    };
    Probe::for_role(handler.role).iter().map(attempt).collect()
}

/// How a working handler differs from the one that we would write.
fn drift(handler: &Registered, run: Runner) -> Vec<String> {
    let Registered { role, command, matcher, fields } = handler;
    let mut changes = Vec::new();
    let matches_exec = |matcher| Regex::new(matcher).is_ok_and(|matcher| matcher.is_match("exec"));
    match matcher.as_deref() {
        matcher if matcher == role.matcher() => {}
        None => changes.push("has lost its matcher, so it runs after every tool".into()),
        Some(matcher) => {
            let missed = if matches_exec(matcher) { "other tools" } else { "shell commands" };
            changes.push(format!("has the matcher \"{}\", so {missed} go unchecked", printable(matcher, QUOTED)));
        }
    }
    match fields.get("timeout") {
        None => changes.push("has no timeout".into()),
        Some(timeout) if timeout.as_f64() == Some(TIMEOUT_SECONDS.into()) => {}
        Some(timeout) => {
            changes.push(format!("has the timeout {}, not {TIMEOUT_SECONDS}", printable(&timeout.to_string(), QUOTED)));
        }
    }
    if *role == Role::Guard && !command.fails_closed {
        changes.push("lets calls through if its binary is missing or killed".into());
    }
    if !command.program.contains('/') {
        changes.push("finds its binary through PATH, which may differ inside Devin".into());
    }
    let version = run(&format!("{} --version", command.program), "", Duration::from_secs(TIMEOUT_SECONDS.into()));
    match version.as_ref().ok().and_then(|answer| answer.stdout.split_whitespace().nth(1)).unwrap_or("unknown") {
        VERSION => {}
        other => changes.push(format!("runs version {} of Catchnet, and this is {VERSION}", printable(other, QUOTED))),
    }
    changes.iter().map(|change| format!("The {} hook {change}. {REPAIR}", role.event())).collect()
}

/// What else in the config bears on the hook. The installer says these too.
pub fn remarks(survey: &Survey) -> Vec<Finding> {
    let unknown = survey.events.iter().filter(|event| !listed(EVENTS, event)).map(|event| {
        let meant = EVENTS.split_whitespace().find(|known| known.eq_ignore_ascii_case(event));
        let remedy = meant.map_or("Remove or rename it".into(), |meant| format!("Rename it to \"{meant}\""));
        let event = printable(event, QUOTED);
        format!("Devin does not know the event \"{event}\", which can switch off every hook in the file. {remedy}.")
    });
    let repeated = survey.repeated.iter().map(|key| {
        format!("\"{}\" appears more than once, so Devin may read only the last. Merge them.", printable(key, QUOTED))
    });
    let misplaced = (survey.misplaced > 0).then(|| format!("A copy of the hook is where it does nothing. {REPAIR}"));
    let warnings = unknown.chain(repeated).chain(misplaced).map(|message| (Severity::Warning, message));
    let peer = "CC Safety Net is installed too, and will repeat denials. Catchnet leaves its entry alone.";
    let all = warnings.chain(survey.has_cc_safety_net.then(|| (Severity::Note, peer.into())));
    all.map(|(severity, message)| Finding { severity, subject: HOST, message }).collect()
}
