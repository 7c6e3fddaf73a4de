//! The corpus covers every rule from both sides, and the rule table's own examples hold.

use std::collections::{BTreeSet, HashMap};

use catchnet::host::Reply;
use catchnet::path;
use catchnet::places::secrets;
use catchnet::rules::{self, Rule};
use serde_json::json;

use crate::laws;
use crate::support::{Case, Expect, Fixture, HOME, PROJECT, all_cases};

/// Rules that no well-formed call of a sensible size breaks. `binary` and `limits` test them.
const BEYOND_THE_CORPUS: [&Rule; 3] = [rules::guard::FAILURE, rules::guard::LIMIT, rules::files::RESCUE];

/// A block for a secret file carries the id of the file's kind.
fn general(id: &str) -> &str {
    if secrets::ids().any(|kind| kind == id) { rules::secrets::FILE.id } else { id }
}

#[test]
fn every_rule_has_a_blocked_case_and_an_allowed_twin() {
    let cases = all_cases();
    let blocked = BTreeSet::from_iter(cases.iter().filter_map(|case| case.rule.as_deref()).map(general));
    let twinned = BTreeSet::from_iter(cases.iter().filter_map(|case| case.near.as_deref()).map(general));
    let ids = rules::all().filter(|rule| !BEYOND_THE_CORPUS.contains(rule)).map(|rule| rule.id);
    let lacking = ids.filter(|id| !blocked.contains(id) || !twinned.contains(id));
    let lacking = lacking.map(|id| format!("{id} lacks {}", if blocked.contains(id) { "a twin" } else { "a block" }));
    assert_eq!(Vec::from_iter(lacking), [""; 0]);
}

#[test]
fn every_case_is_distinct_and_explained() {
    let known = BTreeSet::from_iter(rules::all().map(|rule| rule.id.to_owned()).chain(secrets::ids()));
    let (mut seen, mut faults) = (HashMap::new(), Vec::new());
    for case in all_cases() {
        let Case { files, links, git, edits, env, start, place, .. } = &case;
        let setting = json!([case.tool_calls(), files, links, git, edits, env, start]).to_string();
        faults.extend(seen.insert(setting, place.clone()).map(|first| format!("{place} repeats {first}")));
        let is_twin = |near: &String| case.expect == Expect::Allow && (known.contains(near) || !case.is_plain());
        faults
            .extend(case.near.as_ref().filter(|near| !is_twin(near)).map(|near| format!("{place} is not near {near}")));
        faults.extend(case.why.trim().is_empty().then(|| format!("{place} has no `why`")));
    }
    assert_eq!(faults, [""; 0]);
    assert!(seen.len() >= 3000, "the corpus has {} calls", seen.len());
}

/// Another tool may replay the corpus with a scratch home and no scratch `/`.
#[test]
fn no_case_makes_a_file_outside_home_and_tmp() {
    let is_confined = |file: &str| match file.strip_prefix("/tmp/") {
        Some(below) => !below.split('/').any(|part| part == ".."),
        None if file.starts_with(['/', '\\']) || path::has_drive(file) => false,
        None => file
            .match_indices('/')
            .map(|(slash, _)| &file[..slash])
            .chain([file])
            .all(|part| path::within(&path::join(PROJECT, part), HOME)),
    };
    let refused = ["/etc/hosts", "/tmp/../etc/hosts", "/home/dev/a", "../../a", "../../dev/a", "C:/a"];
    assert!(!refused.into_iter().any(is_confined));
    for Case { files, links, edits, place, .. } in all_cases() {
        for file in files.keys().chain(links.keys()).chain(edits.keys()) {
            assert!(is_confined(file), "{place} would make {file}");
        }
    }
}

#[test]
fn the_examples_of_every_rule_hold() {
    let (fixture, mut faults) = (Fixture::new(), Vec::new());
    for rule in rules::all().filter(|rule| !rule.blocks.is_empty()) {
        for (command, expected) in [(rule.blocks, Some(rule.id)), (rule.allows, None)] {
            let reply = Case::example_of(rule, command).replay(&fixture);
            let got = if let Reply::Block { rule, .. } = &reply { Some(general(rule)) } else { None };
            faults.extend((got != expected).then(|| format!("{}: `{command}` gives {got:?}", rule.id)));
        }
    }
    assert_eq!(faults, [""; 0]);
}

/// What the fuzz targets check, on their seeds. A finding is kept as one more case.
#[test]
fn the_laws_of_the_fuzz_targets_hold_over_the_corpus() {
    let fixture = Fixture::new();
    let world = fixture.world(".", &Default::default());
    for case in all_cases() {
        for input in case.command.into_iter().chain(case.calls.iter().map(ToString::to_string)) {
            // Half of a command is what a cut-off call looks like.
            for bytes in [input.as_bytes(), &input.as_bytes()[..input.len() / 2]] {
                laws::check_parser(bytes);
                laws::check_hook(bytes, &world);
            }
        }
    }
}
