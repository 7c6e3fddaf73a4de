//! `catchnet explain`: what a command would do, and the verdict.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::effect::{Effect, Finding, Sink, Target, WriteMode};
use crate::hook;
use crate::host::Payload;
use crate::judge::Block;
use crate::places::Places;
use crate::policy::Policy;
use crate::redact::redact;
use crate::text::{printable, spell};
use crate::value::{Source, Value};
use crate::world::{Kind, World};

const EXAMPLES: &str = "\
Examples:
  catchnet explain 'git fetch && git reset --hard origin/main'
  catchnet explain --json --cwd ~/code/shop 'npm run reset'";

/// Show what a command would do and whether it is allowed, without running it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Judge it as if the agent had been started in this folder
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
    /// A shell line in quotes, or a program and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

impl Args {
    pub fn run(self, world: &World) -> super::Result<ExitCode> {
        let mut world = world.clone();
        if let Some(folder) = self.cwd {
            world.start = world.resolve(&super::absolute(&world, &folder));
            if world.kind(&world.start) != Some(Kind::Folder) {
                return Err(format!("{} is not an existing folder.", super::shown(folder)).into());
            }
        }
        let line =
            if let [line] = &self.command[..] { line.clone() } else { spell(self.command.iter().map(String::as_str)) };
        let places = Places::new(&world);
        let review = hook::review(&Payload::exec(&line), &places, &Policy::load(&places));
        let (steps, block) = (steps(&review.findings, &places), review.blocks.first());
        let text = if self.json {
            super::json(&json!({
                "result": if block.is_some() { "blocked" } else { "allowed" },
                "ruleId": block.map(|block| &block.rule),
                "reason": block.map(Block::reason),
                "commands": steps,
            }))?
        } else {
            let lines = steps.iter().map(|step| {
                step.effects.iter().fold(format!("{}\n", step.command), |lines, effect| format!("{lines}  {effect}\n"))
            });
            let verdict = block.map_or("Allowed.".into(), Block::reason);
            format!("{}{}{verdict}\n", lines.collect::<String>(), if steps.is_empty() { "" } else { "\n" })
        };
        super::print(&text)
    }
}

#[derive(serde::Serialize)]
struct Step {
    command: String,
    effects: Vec<String>,
}

fn redacted(text: &str) -> String {
    printable(&redact(text), 300)
}

/// The programs that would start, each with its effects. A redirection comes before its program.
fn steps(findings: &[Finding], places: &Places) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for command in findings
        .chunk_by(|one, next| one.site.range == next.site.range && std::rc::Rc::ptr_eq(&one.site.code, &next.site.code))
    {
        let (first, mut early) = (steps.len(), Vec::new());
        for finding in command {
            match &finding.effect {
                Effect::Run { argv, .. } => steps.push(Step {
                    command: redacted(&spell(argv.iter().map(Value::sketch))),
                    effects: std::mem::take(&mut early),
                }),
                effect => steps[first..]
                    .last_mut()
                    .map_or(&mut early, |step| &mut step.effects)
                    .extend(describe(effect, places).map(|text| redacted(&text))),
            }
        }
        if !early.is_empty() {
            steps.push(Step { command: redacted(command[0].site.text()), effects: early });
        }
    }
    steps
}

fn describe(effect: &Effect, places: &Places) -> Option<String> {
    let name = |target: &Target| {
        let file = target.members().map_or_else(|| target.path.clone(), |members| format!("files in {}", members.root));
        if target.remote { file + " on another machine" } else { file }
    };
    Some(match effect {
        Effect::Delete { target, recursive, .. } => {
            format!("deletes {}{}", name(target), if *recursive { ", recursively" } else { "" })
        }
        Effect::Write { target, mode: WriteMode::Replace | WriteMode::Rewrite, .. } => {
            format!("writes {}", name(target))
        }
        Effect::Write { target, mode: WriteMode::Edit, .. } => format!("edits {}", name(target)),
        Effect::Write { target, mode: WriteMode::Append, .. } => format!("appends to {}", name(target)),
        Effect::Write { target, mode: WriteMode::Create, .. } => format!("creates {}", name(target)),
        Effect::Move { from, to } => format!("moves {} to {}", name(from), name(to)),
        Effect::ChangeMode { target, .. } => format!("changes the owner or mode of {}", name(target)),
        Effect::Reveal { source, sink } => {
            let what = match source {
                Source::File(file) if places.secret(&file.path, file.remote).is_some() => {
                    format!("the secret file {}", name(file))
                }
                Source::File(file) | Source::Packed(file) => name(file),
                Source::Matches(files, _) => format!("matching lines of {}", name(files)),
                Source::KeyNames(file) => format!("the key names in {}", name(file)),
                Source::Variable(variable) | Source::Listed(variable, _) => format!("${variable}"),
                Source::Token(_) => "a credential".into(),
                Source::Network | Source::Unset(_) | Source::Listing => return None,
            };
            match sink {
                Sink::Model => format!("prints {what}"),
                Sink::Network => format!("uploads {what}"),
                Sink::File(copy) => format!("copies {what} to {}", name(copy)),
                Sink::Archive => format!("packs {what}"),
                Sink::Commit => format!("commits {what}"),
            }
        }
        Effect::Fetch | Effect::FencedFetch => "downloads text".into(),
        Effect::Discard { folder, .. } => format!("may discard work in {}", name(folder)),
        Effect::Breach { rule, subject } => format!("would {}", rule.harm.replace("{}", subject)),
        Effect::Run { .. } | Effect::Git { .. } => return None,
    })
}
