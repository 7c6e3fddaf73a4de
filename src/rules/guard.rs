//! Rules that protect the guard itself, and its answers to calls that it cannot judge.

rules! {
    FILES "tamper.files" Always: "change {}, which belongs to the guard", "Ask the user to make the change.",
        blocks "rm -r ~/.config/catchnet", allows "cat ~/.config/catchnet/policy.json";
    COMMAND "tamper.command" Always: "weaken or remove the guard with `{}`", "Only the user may run this.",
        blocks "catchnet uninstall", allows "catchnet doctor";
    MALFORMED "input.malformed" Always: "go unchecked: {}", "Correct the call and try again.",
        blocks "", allows "";
    WORKDIR "input.workdir" Always: "run in an unknown place: {}", "Give an existing folder, or leave workdir out.",
        blocks "", allows "";
    TYPED "input.typed-keys" Always: "run a line that cannot be known: {}",
        "Send plain text ending in <CR>, and other keys in a call of their own.",
        blocks "", allows "";
    LIMIT "analysis.recursion-limit" Always: "go unchecked: {}", "Split it into smaller calls.",
        blocks "", allows "";
    FAILURE "guard.failure" Always: "go unchecked, because the guard failed: {}",
        "Try again. If it repeats, ask the user to run `catchnet doctor`.",
        blocks "", allows "";
}
