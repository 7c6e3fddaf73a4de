//! Replays each file of `corpus/v1/calls`, and names every case that gets the wrong verdict or rule.

mod support;

use std::path::Path;

use catchnet::host::Reply;
use support::{Case, Expect, Fixture};

fn fault(case: &Case, fixture: &Fixture) -> Option<String> {
    let got = match (case.expect, &case.rule, case.replay(fixture)) {
        _ if case.tool_calls().is_empty() => "it has neither `command` nor `calls`".into(),
        (Expect::Block, None, Reply::Block { rule, .. }) => format!("it needs a `rule`; the block is {rule}"),
        (Expect::Allow, None, Reply::Silent) => return None,
        (Expect::Block, Some(expected), Reply::Block { rule, .. }) if rule == *expected => return None,
        (_, _, Reply::Block { rule, reason }) => format!("blocked by {rule}: {}", reason.lines().next()?),
        _ => "allowed".into(),
    };
    let calls = case.command.clone().unwrap_or_else(|| serde_json::json!(case.calls).to_string());
    Some(format!("{}: {calls:?}\n    expected {}; {got}", case.place, case.rule.as_deref().unwrap_or("no block")))
}

fn replay(file: &Path) -> datatest_stable::Result<()> {
    let fixture = Fixture::new();
    let faults: Vec<_> = support::cases_in(file).iter().filter_map(|case| fault(case, &fixture)).collect();
    assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults.join("\n"));
    Ok(())
}

datatest_stable::harness! {
    { test = replay, root = "corpus/v1/calls", pattern = r"\.jsonl$" },
}
