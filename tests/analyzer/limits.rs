//! Input at and past the limits gets a verdict, in bounded memory. The benchmark times the same commands.

use catchnet::hook;
use catchnet::host::Reply;

use crate::support::extremes::{self, IN_1_GIB, extremes};
use crate::support::{Fixture, exec_payload, feed};

#[test]
fn every_extreme_gets_its_verdict() {
    let fixture = extremes::fixture();
    let world = fixture.world(".", &Default::default());
    let wrong = extremes().into_iter().filter_map(|(name, command, verdict)| {
        let rule = match hook::answer(&exec_payload(&command), &world) {
            Reply::Block { rule, .. } => Some(rule),
            _ => None,
        };
        (rule.as_deref() != verdict).then(|| format!("{name}: {rule:?}, not {verdict:?}"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0]);
}

/// An unoptimised binary may answer that it ran out of time, so only the form of the reply is checked here.
#[test]
#[cfg(target_os = "linux")]
fn no_extreme_exhausts_the_stack_or_1_gib_of_memory() {
    let fixture = extremes::fixture();
    let limited = ["sh", "-c", IN_1_GIB, env!("CARGO_BIN_EXE_catchnet")];
    for (name, command, verdict) in extremes() {
        let output = feed(&mut fixture.command(&limited), &exec_payload(&command));
        assert!(output.status.success() && output.stderr.is_empty(), "{name}: {output:?}");
        assert!(verdict.is_none() || output.stdout.starts_with(br#"{"decision":"block""#), "{name}: {output:?}");
    }
}

#[test]
fn a_bundle_is_read_without_the_functions_that_do_not_fit() {
    let fixture = Fixture::new();
    let world = fixture.world(".", &Default::default());
    let wipe = "require('fs').rmSync(require('os').homedir(), { recursive: true });";
    let library = |last: &str| format!("(() => {{ {}{last} }})();", "step('one of very many');\n".repeat(12_000));
    for (code, is_blocked) in [
        (library("") + wipe, true),
        (library("") + &format!("function main() {{ {wipe} }} main();"), true),
        (library(wipe), false),
    ] {
        fixture.put("bundle.js", &code);
        let reply = hook::answer(&exec_payload("node bundle.js"), &world);
        assert_eq!(matches!(reply, Reply::Block { .. }), is_blocked, "{reply:?}");
    }
}
