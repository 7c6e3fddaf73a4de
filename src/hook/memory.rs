//! Calls to a lasting shell, judged again with what earlier calls left there.
//!
//! The user may have refused any of those, so what is remembered only ever adds blocks.

use std::collections::BTreeMap;

use super::{Review, perform};
use crate::analysis::Analysis;
use crate::host::{Action, Exec, Keystroke, Payload, Unreadable};
use crate::judge::{Block, judge};
use crate::places::{Places, secrets};
use crate::policy::Policy;
use crate::redact::redact;
use crate::store::DOCTOR_SESSION;
use crate::store::shells::{self, Held, Shell, Variable};
use crate::value::{HOLE, Source};
use crate::world::World;

/// The whole line is judged again with each piece, so its length is bounded.
const MAX_LINE_BYTES: usize = 64 << 10;
/// A program may have taken single keys without an Enter, as a pager takes `q`. The line is tried without so many.
const MAX_TAKEN_KEYS: usize = 3;
const MAX_VARIABLES: usize = 256;
const MAX_VALUE_BYTES: usize = 4096;

pub(super) struct Memory {
    held: Held,
    shell: Shell,
}

impl Memory {
    /// The memory of the shell that a call writes to. If it cannot be stored, each call is judged alone.
    pub fn open(payload: &Payload, world: &World) -> Option<Self> {
        let id = payload.shell()?;
        match payload.tool_name.as_str() {
            _ if payload.session() == DOCTOR_SESSION => None,
            "exec" | "write_to_process" => {
                Held::open(world, payload.session(), id).ok().map(|(held, shell)| Self { held, shell })
            }
            "kill_shell" => {
                shells::forget(world, payload.session(), id);
                None
            }
            _ => None,
        }
    }

    /// Adds to the `review` of the call alone, and works out what the call leaves behind.
    #[inline(never)]
    pub fn review(&mut self, payload: &Payload, review: &mut Review, places: &Places, policy: &Policy) {
        let Ok(action) = payload.action() else { return };
        let call = Replay { action: &action, places, policy };
        let piece = match &action {
            Action::Exec(exec) => format!("{}\n", exec.command),
            Action::Type(Keystroke::Text(text)) => text.clone(),
            Action::Type(Keystroke::Keys { erased, ends_line }) => {
                erase(&mut self.shell.pieces, *erased);
                if *ends_line { "\n".into() } else { String::new() }
            }
            _ => return self.shell.pieces.clear(),
        };
        let mut pieces = std::mem::take(&mut self.shell.pieces);
        if !piece.is_empty() && pieces.iter().map(String::len).sum::<usize>() > MAX_LINE_BYTES {
            let cause = format!("the unfinished line is over {} KiB; drop it with <C-c>", MAX_LINE_BYTES >> 10);
            review.blocks.push(Unreadable::TooLarge(cause).into());
        }
        let line = |skipped: usize| pieces[skipped..].concat() + &piece;
        let is_key = |piece: &&String| matches!(piece.as_bytes(), [key] if key.is_ascii_alphanumeric());
        let keys = pieces.iter().take(MAX_TAKEN_KEYS).take_while(is_key).count();
        let starts = 0..pieces.len().min(keys + 1);
        let has_state = self.shell.folder.is_some() || self.shell.flavor.is_some() || !self.shell.variables.is_empty();
        for skipped in starts.clone().rev() {
            call.judge(&line(skipped), &Shell::default(), review);
        }
        for skipped in starts.chain([pieces.len()]).rev().filter(|_| has_state) {
            call.judge(&line(skipped), &self.shell, review);
        }

        // A backslash before Enter leaves the line unfinished.
        if let Some((entered, unfinished)) = line(0).replace(" \\\n", " ").rsplit_once('\n') {
            self.shell = call.shell_after(entered, &self.shell);
            pieces = vec![unfinished.into()];
        } else {
            pieces.push(piece);
        }
        pieces.retain(|piece| !piece.is_empty());
        self.shell.pieces = pieces;
    }

    /// Keeps what the call leaves behind. A blocked call leaves nothing, so it is never saved.
    #[inline(never)]
    pub fn save(self) {
        let _ = self.held.save(&self.shell);
    }
}

/// A call, to be played with other text in a shell that has a past.
struct Replay<'a> {
    action: &'a Action<'a>,
    places: &'a Places<'a>,
    policy: &'a Policy,
}

impl<'a> Replay<'a> {
    fn exec(&self) -> Option<&'a Exec<'a>> {
        if let Action::Exec(exec) = self.action { Some(exec) } else { None }
    }

    fn play(&self, text: &str, shell: &Shell, is_elsewhere: bool) -> Result<Analysis<'a>, Unreadable> {
        let action = match self.exec() {
            Some(exec) => {
                let flavor = exec.flavor.or(shell.flavor.as_deref());
                Action::Exec(Exec { command: text, flavor, env: exec.env.clone(), ..*exec })
            }
            None if shell.flavor.is_some() => {
                Action::Exec(Exec { command: text, flavor: shell.flavor.as_deref(), ..Exec::default() })
            }
            None => Action::Type(Keystroke::Text(text.into())),
        };
        perform::play(&action, self.places, self.policy, |analysis| {
            analysis.shell.remote = is_elsewhere.then(Default::default);
            let is_moved = self.exec().is_some_and(|exec| exec.workdir.is_some());
            shell.folder.iter().filter(|_| !is_moved).for_each(|folder| analysis.set_folder(&folder.as_str().into()));
            analysis.set_folder_stack(shell.folder_stack.iter().map(|folder| folder.as_str().into()));
            for (name, Variable { value, is_exported }) in &shell.variables {
                let set = if *is_exported { Analysis::export } else { Analysis::set_variable };
                set(analysis, name, value.as_str().into());
            }
        })
    }

    /// Files are rescued for every reading. The findings of the last come first, since it knows the most.
    fn judge(&self, text: &str, shell: &Shell, review: &mut Review) {
        // After a `cd` to a folder that is not here, the shell is taken to have logged in elsewhere.
        let is_missing = |folder: &String| !folder.contains(HOLE) && self.places.world.kind(folder).is_none();
        let is_elsewhere = self.exec().is_none() && shell.folder.as_ref().is_some_and(is_missing);
        let blocks = match self.play(text, shell, is_elsewhere) {
            Ok(analysis) => {
                let blocks = judge(&analysis.findings, self.places, self.policy);
                review.findings.splice(..0, analysis.findings);
                blocks
            }
            Err(unreadable) => vec![Block::from(unreadable)],
        };
        for block in blocks {
            if review.blocks.iter().all(|earlier| earlier.rule != block.rule) {
                review.blocks.push(block);
            }
        }
    }

    fn shell_after(&self, text: &str, before: &Shell) -> Shell {
        let Ok(analysis) = self.play(text, before, false) else { return Shell::default() };
        Shell {
            pieces: Vec::new(),
            folder: (analysis.folder() != analysis.world.start).then(|| analysis.folder().into()),
            folder_stack: analysis.folder_stack().iter().map(|folder| folder.sketch().into()).collect(),
            variables: plain_variables(&analysis),
            flavor: self.exec().and_then(|exec| exec.flavor).or(before.flavor.as_deref()).map(String::from),
        }
    }
}

/// The variables that the shell was given in so many words, and that do not look like secrets.
fn plain_variables(analysis: &Analysis) -> BTreeMap<String, Variable> {
    let own = analysis.shell.variables.iter().filter(|(name, _)| crate::text::is_name(name));
    let plain = own.filter_map(|(name, variable)| {
        let value =
            analysis.assigned(name).filter(|value| value.sources.iter().all(|source| *source == Source::Listing))?;
        let value = value.known().filter(|value| value.len() <= MAX_VALUE_BYTES)?;
        let assignment = format!("{name}={value}");
        let is_secret = secrets::is_secret_variable(name, value) || redact(&assignment) != assignment;
        (!is_secret).then(|| (name.to_string(), Variable { value: value.into(), is_exported: variable.is_exported }))
    });
    plain.take(MAX_VARIABLES).collect()
}

fn erase(pieces: &mut Vec<String>, characters: usize) {
    for _ in 0..characters {
        pieces.last_mut().and_then(String::pop);
        pieces.pop_if(|piece| piece.is_empty());
    }
}
