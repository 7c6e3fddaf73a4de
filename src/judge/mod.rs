//! Effects, places and policy into a verdict. Nothing here knows how an effect was spelled.

mod deletes;
mod discards;
mod secrets;
mod writes;

use std::cell::OnceCell;
use std::collections::HashMap;

use self::discards::Discard;
use crate::effect::{Effect, Finding, Span, Target};
use crate::path;
use crate::places::Places;
use crate::policy::Policy;
use crate::redact::redact;
use crate::repository::Repositories;
use crate::rules::{self, Rule};
use crate::selection::Selection;
use crate::text::printable;

/// More blocks than this add nothing that a reader would use.
const MAX_BLOCKS: usize = 16;

/// One reason to stop a call.
#[derive(Clone, Debug)]
pub struct Block {
    pub rule: String,
    /// Completes "This would …".
    pub harm: String,
    /// The safer way to go on.
    pub instead: String,
    pub site: Span,
    /// The command in a file that led to `site`.
    pub origin: Option<Span>,
}

impl Block {
    /// `subject` fills the `{}` of the rule's harm.
    pub fn new(rule: &Rule, subject: &str) -> Self {
        let harm = rule.harm.replace("{}", &printable(&redact(subject), 200));
        Self { rule: rule.id.into(), harm, instead: rule.instead.into(), site: Span::default(), origin: None }
    }

    /// The part of the call at fault, on one line and without secrets.
    pub fn part(&self) -> String {
        let text = self.site.text();
        printable(&redact(&text[..text.floor_char_boundary(4096)]), 200)
    }

    /// The file and line that the part is on, if it is in a file.
    pub fn location(&self) -> Option<String> {
        let mut spans = std::iter::once(&self.site).chain(&self.origin);
        spans.find_map(|span| Some(format!("{}:{}", printable(span.code.file.as_ref()?, 200), span.line())))
    }

    /// What the agent is told.
    pub fn reason(&self) -> String {
        let at = match (self.part(), self.location()) {
            (part, _) if part.is_empty() => part,
            (part, None) => format!("At: {part}\n"),
            (part, Some(location)) => format!("At: {part} ({location})\n"),
        };
        format!(
            "Catchnet blocked this call. It would {}.\nRule: {}\n{at}Instead: {}",
            self.harm, self.rule, self.instead
        )
    }
}

struct Judge<'a> {
    places: &'a Places<'a>,
    policy: &'a Policy,
    findings: &'a [Finding],
    /// How many of each glob's matches are deleted.
    deleted_matches: OnceCell<HashMap<*const Selection, usize>>,
    /// How many more files the call may have looked at in searching folders.
    walk_budget: std::cell::Cell<usize>,
    /// How many more findings the proofs of its discards may look back on.
    proof_budget: std::cell::Cell<usize>,
    git: Repositories<'a>,
}

/// Each rule that the findings break, in the order of the call.
pub fn judge(findings: &[Finding], places: &Places, policy: &Policy) -> Vec<Block> {
    let judge = Judge::new(findings, places, policy);
    let mut blocks: Vec<Block> = Vec::new();
    let found = findings
        .iter()
        .enumerate()
        .filter_map(|(index, finding)| Some((finding, judge.effect(index, &finding.effect)?)));
    for (finding, block) in found.take(MAX_BLOCKS * MAX_BLOCKS) {
        if blocks.len() < MAX_BLOCKS && blocks.iter().all(|earlier| earlier.rule != block.rule) {
            blocks.push(Block { site: finding.site.clone(), origin: finding.origin.clone(), ..block });
        }
    }
    blocks
}

/// The files whose changes the discards of a call would lose.
#[inline(never)]
pub fn discarded_files(findings: &[Finding], places: &Places, policy: &Policy) -> Vec<String> {
    let judge = Judge::new(findings, places, policy);
    let discards = findings.iter().enumerate().filter_map(|(index, finding)| Discard::of(index, &finding.effect));
    discards.flat_map(|discard| judge.files_at_stake(&discard)).collect()
}

impl<'a> Judge<'a> {
    fn new(findings: &'a [Finding], places: &'a Places<'a>, policy: &'a Policy) -> Self {
        let (walk_budget, proof_budget, git) = (20_000.into(), 200_000.into(), Repositories::new(places));
        Self { places, policy, findings, deleted_matches: OnceCell::new(), walk_budget, proof_budget, git }
    }

    fn effect(&self, index: usize, effect: &Effect) -> Option<Block> {
        match effect {
            Effect::Run { argv, .. } => self.policy.custom_match(argv).map(|custom| Block {
                rule: custom.id,
                harm: format!("break one of the user's own rules: {}", custom.reason.trim_end_matches('.')),
                instead: custom.advice.into(),
                site: Span::default(),
                origin: None,
            }),
            Effect::Delete { target, recursive, means } => {
                self.delete(target, *recursive, *means).or_else(|| self.denied_within(target, *recursive))
            }
            Effect::Write { target, mode, rule } => self.write(target, *mode, *rule).or_else(|| self.denied(target)),
            Effect::Move { from, to } => self.moved(from, to).or_else(|| self.denied_within(from, true)),
            Effect::ChangeMode { target, recursive } => {
                self.change_mode(target, *recursive).or_else(|| self.denied(target))
            }
            Effect::Reveal { source, sink } => self.reveal(source, sink),
            Effect::Discard { .. } => self.discard(&Discard::of(index, effect)?),
            Effect::Breach { rule, subject } => self.block(rule, subject),
            Effect::Fetch | Effect::FencedFetch | Effect::Git { .. } => None,
        }
    }

    /// A block under `rule`, unless the policy has it off.
    fn block(&self, rule: &Rule, subject: &str) -> Option<Block> {
        self.policy.enforces(rule, rule.id).then(|| Block::new(rule, subject))
    }

    /// The same, about a path.
    fn block_at(&self, rule: &Rule, file: &str) -> Option<Block> {
        self.block(rule, &self.shown(file))
    }

    fn denied(&self, target: &Target) -> Option<Block> {
        let is_denied = !target.remote && (self.policy.denies(&target.path) || self.policy.denies(&target.named));
        is_denied.then(|| self.block_at(rules::secrets::DENIED, &target.named)).flatten()
    }

    /// The same for a target's members too, and with `is_deep` for all that lies below it.
    fn denied_within(&self, target: &Target, is_deep: bool) -> Option<Block> {
        let inside = || {
            let denied = |file: &str, _| self.policy.denies(file).then(|| file.to_owned());
            match target.members() {
                _ if target.remote || self.policy.denied_places().next().is_none() => None,
                Some(members) => self.find_member(members, denied),
                None if is_deep => {
                    // A plain entry is found however large the folder is.
                    let mut places = self.policy.denied_places().filter(|place| path::within(place, &target.path));
                    let plain = places.find_map(|place| denied(place, self.places.world.kind(place)?));
                    let is_folder = self.places.world.kind(&target.path) == Some(crate::world::Kind::Folder);
                    plain.or_else(|| {
                        is_folder.then(|| self.find_member(&Selection::tree(target.path.clone()), denied))?
                    })
                }
                None => None,
            }
        };
        self.denied(target).or_else(|| self.block_at(rules::secrets::DENIED, &inside()?))
    }

    /// A path as people write it: from where the agent started, or from home.
    fn shown(&self, file: &str) -> String {
        let world = self.places.world;
        match (path::below(file, &world.start).filter(|_| world.start != "/"), path::below(file, self.places.home())) {
            (_, Some("")) => "~".into(),
            (Some(relative), _) if !relative.is_empty() => relative.into(),
            (_, Some(relative)) => format!("~/{relative}"),
            _ => file.into(),
        }
    }

    /// The first answer that `check` gives for a member, among the shallowest few thousand files.
    fn find_member<T>(&self, members: &Selection, check: impl Fn(&str, crate::world::Kind) -> Option<T>) -> Option<T> {
        const MAX_VISITED: usize = 3_000;
        let limit = self.walk_budget.get().min(MAX_VISITED);
        let is_worth_entering = |folder: &str| {
            let name = path::name(folder);
            !crate::places::is_regenerable_name(name) && !crate::text::listed("target venv objects site-packages", name)
        };
        let mut found = None;
        let visited = members.walk(self.places.world, limit, is_worth_entering, |file, kind| {
            found = check(file, kind);
            if found.is_some() { crate::selection::Step::Stop } else { crate::selection::Step::Continue }
        });
        self.walk_budget.set(self.walk_budget.get() - visited.unwrap_or(limit));
        found
    }
}
