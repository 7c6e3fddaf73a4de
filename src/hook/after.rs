//! The reply to a call that has run: its output inside a fence, if that came from the network.

use serde_json::Value as Json;

use super::perform;
use crate::effect::{Effect, Finding};
use crate::fence::{Fence, Id};
use crate::host::{Payload, Reply};
use crate::places::Places;
use crate::policy::Policy;
use crate::store::fenced_shells;
use crate::text::listed;
use crate::world::World;

const NETWORK_TOOLS: &str = "webfetch web_search mcp_call_tool mcp_read_resource";

#[inline(never)]
pub(super) fn reply(payload: &Payload, world: &World) -> Reply {
    let (session, shell) = (payload.session(), payload.shell());
    let output = match &payload.tool_response["output"] {
        Json::Null => None,
        Json::String(text) => Some(text.clone()),
        structured => Some(structured.to_string()),
    };
    let is_untrusted = match payload.tool_name.as_str() {
        "exec" if fetches(payload, world) => {
            // Even a command that seems to have ended is noted, since a page can imitate the line with the exit code.
            let shells = shell.into_iter().chain(output.as_deref().into_iter().flat_map(named_shells));
            shells.for_each(|shell| fenced_shells::add(world, session, shell));
            true
        }
        "exec" => {
            shell.inspect(|shell| fenced_shells::remove(world, session, shell));
            false
        }
        "get_output" => shell.is_some_and(|shell| fenced_shells::contains(world, session, shell)),
        tool => listed(NETWORK_TOOLS, tool) || tool.starts_with("mcp__"),
    };
    output.filter(|_| is_untrusted).map_or(Reply::Silent, |output| {
        Reply::Output(String::from_utf8_lossy(&Fence::new(Id::random()).wrap(output.as_bytes())).into())
    })
}

/// Notes a shell that is about to be typed a command that fetches. Only now is a line that came in pieces known whole.
pub(super) fn note_typed(payload: &Payload, findings: &[Finding], world: &World) {
    if let Some(shell) = payload.shell().filter(|_| payload.tool_name == "write_to_process" && has_fetch(findings)) {
        fenced_shells::add(world, payload.session(), shell);
    }
}

fn has_fetch(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| matches!(finding.effect, Effect::Fetch))
}

/// A command that can no longer be analyzed, say because it removed its own folder, may have fetched.
fn fetches(payload: &Payload, world: &World) -> bool {
    let places = Places::new(world);
    payload.action().is_ok_and(|action| match perform::findings(&action, &places, &Policy::load(&places)) {
        Ok(findings) => has_fetch(&findings),
        Err(_) => true,
    })
}

/// The ids in Devin's own first and last lines, such as `Output from command in shell 4be21c:`.
/// Their wording is not documented, and one id too many does no harm.
fn named_shells(output: &str) -> impl Iterator<Item = &str> {
    let mut lines = output.trim().lines();
    [lines.next(), lines.next_back()].into_iter().flatten().flat_map(|line| {
        let is_gap = |character: char| !character.is_alphanumeric() && !matches!(character, '_' | '-');
        let words: Vec<_> = line.split(is_gap).filter(|word| !word.is_empty()).take(100).collect();
        let is_label = |word| listed("shell Shell shell_id id ID", word);
        words.windows(2).find(|pair| is_label(pair[0]) && !is_label(pair[1])).map(|pair| pair[1])
    })
}
