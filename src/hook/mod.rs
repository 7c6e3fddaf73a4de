//! The path from a payload to a reply, which the hook, `explain` and `safe-exec` share.

mod after;
mod edge;
mod memory;
mod perform;
mod record;

pub use edge::main;
use memory::Memory;
use record::Record;

use crate::effect::Finding;
use crate::host::{Payload, Reply, Unreadable};
use crate::judge::{Block, judge};
use crate::places::Places;
use crate::policy::Policy;
use crate::rules::guard;
use crate::text::{shell_quote, spell};
use crate::world::World;

/// What a call would do, and each reason to stop it.
#[derive(Default)]
pub struct Review {
    pub findings: Vec<Finding>,
    pub blocks: Vec<Block>,
}

/// A command that is about to start outside Devin's tools.
#[derive(Clone, Copy)]
pub enum Request<'r> {
    Line(&'r str),
    Argv(&'r [String]),
}

impl Request<'_> {
    fn spelled(self) -> String {
        match self {
            Self::Line(line) => line.into(),
            Self::Argv(argv) => spell(argv.iter().map(String::as_str)),
        }
    }
}

impl From<Block> for Review {
    fn from(block: Block) -> Self {
        Self { blocks: vec![block], ..Self::default() }
    }
}

impl From<Unreadable> for Block {
    fn from(unreadable: Unreadable) -> Self {
        match unreadable {
            Unreadable::Malformed(cause) => Block::new(guard::MALFORMED, &cause),
            Unreadable::Workdir(cause) => Block::new(guard::WORKDIR, &cause),
            Unreadable::Keys(cause) => Block::new(guard::TYPED, &cause),
            Unreadable::TooLarge(cause) => Block::new(guard::LIMIT, &cause),
        }
    }
}

impl From<Block> for Reply {
    fn from(block: Block) -> Self {
        Self::Block { reason: block.reason(), rule: block.rule }
    }
}

/// Judges a call and changes nothing.
pub fn review(payload: &Payload, places: &Places, policy: &Policy) -> Review {
    match payload.action().and_then(|action| perform::findings(&action, places, policy)) {
        Ok(findings) => Review { blocks: judge(&findings, places, policy), findings },
        Err(unreadable) => Block::from(unreadable).into(),
    }
}

/// The reply to the bytes that Devin sent.
pub fn answer(bytes: &[u8], world: &World) -> Reply {
    match Payload::parse(bytes) {
        Ok(payload) if payload.hook_event_name.as_deref() == Some("PostToolUse") => after::reply(&payload, world),
        Ok(payload) => before(&payload, None, world),
        Err(unreadable) => {
            let (review, policy) = (Block::from(unreadable).into(), Policy::load(&Places::new(world)));
            Record { payload: &Payload::default(), request: None, review: &review, policy: &policy, world }
                .conclude(None)
        }
    }
}

/// The reply to a call that is about to run.
fn before(payload: &Payload, request: Option<Request>, world: &World) -> Reply {
    let places = Places::new(world);
    let policy = Policy::load(&places);
    let mut memory = Memory::open(payload, world);
    let remembering = || {
        let mut review = review(payload, &places, &policy);
        memory.iter_mut().for_each(|memory| memory.review(payload, &mut review, &places, &policy));
        review
    };
    // A call that makes the analysis fail is logged like any other, so that it can be permitted and reported.
    let mut review = edge::guarded(remembering).unwrap_or_else(|block| (*block).into());
    let is_allowed = review.blocks.is_empty();
    if is_allowed {
        let failure = Record { payload, request, review: &review, policy: &policy, world }.rescue(&places, false);
        review.blocks.extend(failure);
    }
    let record = Record { payload, request, review: &review, policy: &policy, world };
    let permission = record.permission();
    if permission.is_some() && !is_allowed {
        // The user has accepted the loss, so the call runs even if nothing can be saved.
        record.rescue(&places, true);
    }
    let reply = record.conclude(permission);
    if reply == Reply::Silent {
        memory.into_iter().for_each(Memory::save);
        after::note_typed(payload, &review.findings, world);
    }
    reply
}

/// Why the hook would block a command, if it would.
pub fn refusal(world: &World, request: Request) -> Option<String> {
    let line = match request {
        Request::Line(line) => line.to_owned(),
        Request::Argv(argv) => argv.iter().map(|word| shell_quote(word)).collect::<Vec<_>>().join(" "),
    };
    match edge::guarded(|| before(&Payload::exec(&line), Some(request), world)).unwrap_or_else(|block| (*block).into())
    {
        Reply::Block { reason, .. } => Some(reason),
        Reply::Silent | Reply::Output(_) => None,
    }
}
