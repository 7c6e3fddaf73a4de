//! What surrounds a verdict: the user's permission for a blocked call, the rescue, the log, and a block's closing lines.

use std::borrow::Cow;

use jiff::Timestamp;
use serde_json::{Value as Json, json};

use super::{Request, Review, edge};
use crate::effect::Effect;
use crate::host::{Payload, Reply};
use crate::judge::Block;
use crate::places::Places;
use crate::policy::Policy;
use crate::programs::{program_name, safe_exec_options};
use crate::rescue::Rescuer;
use crate::rules::files::RESCUE;
use crate::store::log::{self, Entry, Fault, Outcome};
use crate::store::{self, DOCTOR_SESSION, excerpt, permissions};
use crate::world::World;
use crate::{path, text};

/// How much of a command is logged. The user may have to read a blocked one to permit it.
const ALLOWED_BYTES: usize = 10_000;
const BLOCKED_BYTES: usize = 100_000;
const RESCUED_BYTES: usize = 1_000;
/// Input that does not change what a command does, or that the folder stands for.
const INCIDENTAL: &str = "workdir shell_id timeout tty";
const SAFE_EXEC: &str = "safe-exec";

/// A call that has been judged.
pub(super) struct Record<'a> {
    pub payload: &'a Payload,
    /// The command as `safe-exec` was given it, if that is who asks.
    pub request: Option<Request<'a>>,
    pub review: &'a Review,
    pub policy: &'a Policy,
    pub world: &'a World,
}

impl Record<'_> {
    /// Uses the user's permission for this call, if it is blocked and there is one, and gives its id.
    pub fn permission(&self) -> Option<String> {
        if self.review.blocks.is_empty() || self.payload.session() == DOCTOR_SESSION {
            return None;
        }
        let rules = Vec::from_iter(self.review.blocks.iter().map(|block| block.rule.as_str()));
        let mut digests = vec![self.digest()];
        // Putting `safe-exec` before a permitted command does not make it another.
        digests.extend(self.request.map(|request| line_digest("exec", request, &self.world.start)));
        permissions::redeem(self.world, &digests, &rules, Timestamp::now())
    }

    /// Saves what the call would lose, and gives the block for failing to.
    pub fn rescue(&self, places: &Places, is_permitted: bool) -> Option<Block> {
        let (tool, findings) = (&self.payload.tool_name, &self.review.findings);
        let file_call = || format!("{tool} {}", findings.first().map_or("", |first| first.site.text())).into();
        let call = || excerpt::command(&self.command().unwrap_or_else(file_call), RESCUED_BYTES);
        let save = || Rescuer { places, policy: self.policy }.before(findings, is_permitted, call);
        match (self.payload.session() != DOCTOR_SESSION).then(|| edge::guarded(save))? {
            Ok(saved) => {
                Some(Block::new(RESCUE, &saved.err()?.to_string())).filter(|_| self.policy.enforces(RESCUE, RESCUE.id))
            }
            Err(block) => Some(*block),
        }
    }

    /// Logs the verdict and gives the reply.
    pub fn conclude(&self, permission: Option<String>) -> Reply {
        let block = self.review.blocks.first().filter(|_| permission.is_none());
        // The hook has logged the call that runs `safe-exec`.
        let is_command = self.payload.tool_name == "exec" && self.request.is_none();
        let is_logged = block.is_some() || permission.is_some() || is_command && self.policy.logs_allowed();
        let write = || {
            self.policy.save_last_good(self.world);
            let entry = is_logged.then(|| self.entry(permission))?;
            entry.append(self.world, self.policy.log_days()).ok()?;
            entry.digests.first().map(|_| entry.id)
        };
        // Whatever goes wrong in writing, the verdict stands.
        let id = (self.payload.session() != DOCTOR_SESSION).then(|| edge::guarded(write).ok()?).flatten();
        let Some(block) = block else { return Reply::Silent };

        let mut reason = block.reason();
        if let Some(id) = id {
            reason +=
                &format!("\nIf exactly this call is needed, the user can run `catchnet allow {id}` in a terminal.");
        }
        if let Some(error) = self.policy.problems.first().filter(|problem| problem.is_error) {
            reason += &format!("\nTell the user that the policy has an error (see `catchnet doctor`): {error}");
        }
        Reply::Block { rule: block.rule.clone(), reason }
    }

    fn entry(&self, permission: Option<String>) -> Entry {
        let (Payload { tool_name, tool_input, .. }, blocks) = (self.payload, &self.review.blocks);
        let is_blocked = !blocks.is_empty() && permission.is_none();
        let shown = |text: &str| excerpt::command(text, if is_blocked { BLOCKED_BYTES } else { ALLOWED_BYTES });
        let mut input = excerpt::input(tool_name, tool_input);
        let mut faults = Vec::from_iter(blocks.iter().map(fault));
        let command = match (self.command(), tool_name.as_str()) {
            (Some(command), _) => shown(&command),
            // Typed text that goes through may be a password.
            (None, "write_to_process") if !is_blocked => {
                faults.clear();
                String::new()
            }
            (None, "write_to_process") => {
                let fields = ["text_input", "bytes_input"].into_iter();
                let typed = fields.filter_map(|field| Some((field, shown(tool_input[field].as_str()?))));
                typed.inspect(|(field, text)| input[field] = text.as_str().into()).map(|(_, text)| text).collect()
            }
            (None, _) => blocks.first().map(Block::part).unwrap_or_default(),
        };
        if let Some(fields) = input.as_object_mut().filter(|_| tool_name == "exec") {
            fields.retain(|name, _| !text::listed("command timeout", name));
            input = if fields.is_empty() { Json::Null } else { input };
        }
        Entry {
            v: log::VERSION,
            time: Timestamp::now(),
            id: store::new_id(),
            verdict: if is_blocked { Outcome::Block } else { Outcome::Allow },
            session: text::printable(self.payload.session(), 200),
            tool: text::printable(if self.request.is_some() { SAFE_EXEC } else { tool_name }, 200),
            command,
            input,
            start: self.world.start.clone(),
            folder: self.folder(),
            level: self.policy.settings.level().into(),
            faults,
            digests: if is_blocked && !tool_name.is_empty() { self.digests() } else { Vec::new() },
            permission,
        }
    }

    /// The command line, if the call is one.
    fn command(&self) -> Option<Cow<'_, str>> {
        let Payload { tool_name, tool_input, .. } = self.payload;
        let sent = || (tool_name == "exec").then(|| tool_input["command"].as_str().unwrap_or_default().into());
        self.request.map(|request| request.spelled().into()).or_else(sent)
    }

    fn folder(&self) -> String {
        let workdir = self.payload.tool_input["workdir"].as_str().filter(|workdir| workdir.len() <= 4096);
        match workdir.unwrap_or_default() {
            workdir if workdir.starts_with('~') => path::join(&self.world.home, &workdir.replacen('~', ".", 1)),
            workdir => path::join(&self.world.start, workdir),
        }
    }

    /// Recognises the call exactly, and holds none of its secrets.
    fn digest(&self) -> String {
        if let Some(request) = self.request {
            return line_digest(SAFE_EXEC, request, &self.world.start);
        }
        let (tool, mut input) = (&self.payload.tool_name, self.payload.tool_input.clone());
        let mut folders = vec![self.folder()];
        // A lasting shell may have moved since the block, so where its first program would start counts too.
        if input.get("shell_id").is_some() {
            folders.extend(self.programs().next().map(|(_, folder)| folder.to_owned()));
            folders.dedup();
        }
        if let Some(fields) = input.as_object_mut().filter(|_| tool == "exec") {
            fields.retain(|name, _| !text::listed(INCIDENTAL, name));
        }
        digest(tool, &input, &folders.join("\n"))
    }

    /// The call's own digest, then that of each command that it hands to `safe-exec`, which will check it again.
    #[inline(never)]
    fn digests(&self) -> Vec<String> {
        let fenced = self.programs().filter(|(argv, _)| program_name(argv[0].sketch()) == SAFE_EXEC);
        let inner = fenced.take(64).map(|(argv, folder)| {
            let options = safe_exec_options(&argv[1..]);
            let words = Vec::from_iter(options.operands.iter().map(|word| word.sketch().to_owned()));
            let request = options.value("-c").map_or(Request::Argv(&words), |line| Request::Line(line.sketch()));
            line_digest(SAFE_EXEC, request, folder)
        });
        std::iter::once(self.digest()).chain(inner).collect()
    }

    fn programs(&self) -> impl Iterator<Item = (&[crate::value::Value], &str)> {
        self.review.findings.iter().filter_map(|finding| match &finding.effect {
            Effect::Run { argv, folder } => Some((argv.as_slice(), folder.path.as_str())),
            _ => None,
        })
    }
}

#[inline(never)]
fn fault(block: &Block) -> Fault {
    let place = block.location().map(|location| format!(" ({location})")).unwrap_or_default();
    Fault { rule: block.rule.clone(), reason: format!("It would {}.", block.harm), part: block.part() + &place }
}

fn digest(tool: &str, input: &Json, folder: &str) -> String {
    store::digest(json!([tool, input, folder]).to_string().as_bytes())
}

fn line_digest(tool: &str, request: Request, folder: &str) -> String {
    digest(tool, &json!({ "command": request.spelled() }), folder)
}
