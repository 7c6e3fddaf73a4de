//! `catchnet rules`: every rule, and the tests that rulebooks carry.

use std::fmt::Write as _;
use std::process::ExitCode;

use anstyle::Style;
use serde::Serialize;

use crate::effect::Effect;
use crate::hook;
use crate::host::Payload;
use crate::places::{Places, secrets};
use crate::policy::Policy;
use crate::policy::custom::Book;
use crate::policy::format::{BookTest, Expectation};
use crate::rules::{self, Rule};
use crate::text::{escaped, listed};
use crate::world::World;

/// List every rule, with its reason and examples
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "\
Examples:
  catchnet rules
  catchnet rules --json | jq -r '.[] | select(.enabled | not) | .id'
  catchnet rules verify"
)]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check the policy and the rulebooks in use, and run the rulebooks' own tests
    #[command(after_help = "Test commands are analysed, never run. Exits 1 on an error or a failed test.\n\n\
        Examples:\n  catchnet rules verify")]
    Verify,
}

#[derive(Serialize)]
struct Listed<'a> {
    id: String,
    family: &'a str,
    level: &'a str,
    enabled: bool,
    reason: String,
    instead: &'a str,
    blocks: Vec<&'a str>,
    allows: Vec<&'a str>,
    /// The ids by which one kind of secret file is switched off alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kinds: Vec<String>,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let places = Places::new(world);
        let policy = Policy::load(&places);
        let (text, passed) = match self.action {
            Some(Action::Verify) => verify(&places, &policy)?,
            None if self.json => (super::json(&list(&policy))?, true),
            None => (render(&list(&policy))?, true),
        };
        super::finish(&text, passed)
    }
}

fn list(policy: &Policy) -> Vec<Listed<'_>> {
    let example = |text: &'static str| Vec::from_iter(Some(text).filter(|text| !text.is_empty()));
    let built_in = |family, rule: &'static Rule| Listed {
        id: rule.id.into(),
        family,
        level: crate::policy::level_of(rule),
        enabled: policy.enforces(rule, rule.id),
        reason: format!("This would {}.", rule.harm.replace("{}", "…")),
        instead: rule.instead,
        blocks: example(rule.blocks),
        allows: example(rule.allows),
        kinds: if rule == rules::secrets::FILE { secrets::ids().collect() } else { Vec::new() },
    };
    let families = rules::FAMILIES.into_iter();
    let mut all =
        Vec::from_iter(families.flat_map(|(family, rules)| rules.iter().map(move |rule| built_in(family, rule))));
    all.extend(policy.custom.rules().map(|(book, rule)| {
        let tests = |expect| {
            // A test that expects no block names no rule.
            let is_own = |test: &BookTest| {
                test.rule
                    .as_ref()
                    .map_or(expect == Expectation::Allowed && listed(&test.command, &rule.command), |name| {
                        *name == rule.name
                    })
            };
            let own = book.tests.iter().filter(|test| test.expect == expect && is_own(test));
            own.map(|test| test.command.as_str()).collect()
        };
        Listed {
            id: book.id(rule),
            family: "custom",
            level: "standard",
            enabled: policy.enforces_custom(book, rule),
            reason: rule.reason.clone(),
            instead: rule.intent.advice(),
            blocks: tests(Expectation::Blocked),
            allows: tests(Expectation::Allowed),
            kinds: Vec::new(),
        }
    }));
    all
}

fn render(rules: &[Listed]) -> super::Result<String> {
    let (mut text, bold) = (String::new(), Style::new().bold());
    for Listed { id, level, enabled, reason, instead, blocks, allows, kinds, .. } in rules {
        writeln!(text, "{bold}{id}{bold:#} ({level}, {})", if *enabled { "on" } else { "off" })?;
        writeln!(text, "  {} {instead}", escaped(reason))?;
        for (label, examples) in [("blocks", blocks), ("allows", allows)] {
            examples.iter().try_for_each(|example| writeln!(text, "  {label}  {}", escaped(example)))?;
        }
        kinds.chunks(3).try_for_each(|kinds| writeln!(text, "  kinds   {}", kinds.join(" ")))?;
        writeln!(text)?;
    }
    Ok(text)
}

fn verify(places: &Places, policy: &Policy) -> super::Result<(String, bool)> {
    let (mut text, mut passed) = (String::new(), policy.problems.iter().all(|problem| !problem.is_error));
    for finding in super::doctor::policy_findings(policy) {
        writeln!(text, "{}", super::doctor::finding(&finding))?;
    }
    for book in &policy.custom.books {
        let faults = Vec::from_iter(book.tests.iter().filter_map(|test| test_fault(book, test, places, policy)));
        let (rules, tests, path) = (book.rules.len(), book.tests.len(), escaped(&book.path));
        writeln!(text, "{path}\n  rules: {rules}, tests: {tests}, failed: {}", faults.len())?;
        faults.iter().try_for_each(|fault| writeln!(text, "  {}", escaped(fault)))?;
        passed &= faults.is_empty();
    }
    if policy.custom.books.is_empty() {
        writeln!(text, "No rulebook is in use.")?;
    }
    Ok((text, passed))
}

fn test_fault(book: &Book, test: &BookTest, places: &Places, policy: &Policy) -> Option<String> {
    let findings = hook::review(&Payload::exec(&test.command), places, policy).findings;
    let commands = findings.iter().filter_map(|finding| match &finding.effect {
        Effect::Run { argv, .. } => Some(argv.as_slice()),
        _ => None,
    });
    policy.custom.test_fault(book, test, commands)
}
