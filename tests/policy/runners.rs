//! Where a block says that a task's command is written.

use crate::machine::Machine;

/// A file, its content, a command and the end of the block's `At:` line.
const PLACES: &[(&str, &str, &str, &str)] = &[
    (
        "package.json",
        "{\"scripts\": {\n\"a\": \"npm run b\",\n\"b\": \"git push -f\"}}",
        "npm run a",
        "(package.json:3)",
    ),
    ("web/deno.json", "{\"tasks\": {\n\"a\": \"git push -f\"}}", "cd web; deno task a", "(web/deno.json:2)"),
    ("composer.json", "{\"scripts\": {\"a\": [\n\"ls\",\n\"git push -f\"]}}", "composer a", "(composer.json:3)"),
    ("Makefile", "A = 1 \\\n  2\na:\n\tls\n\t@git push -f\n", "make", "(Makefile:5)"),
    ("Makefile", "\nA := $(shell git push -f)\n", "make", "(Makefile:2)"),
    ("justfile", "# a\na:\n  ls\n  git push -f\n", "just", "(justfile:4)"),
    ("justfile", "# a\na:\n  #!/bin/sh\n\n  git push -f\n", "just", "(justfile:5)"),
    ("a.sh", "ls\ntrap 'git push -f' EXIT\nls\n", "sh a.sh", "(a.sh:2)"),
];

#[test]
fn a_block_names_the_file_and_line_however_the_file_is_saved() {
    for (file, content, command, place) in PLACES {
        for content in [content.to_string(), format!("\u{feff}{}", content.replace('\n', "\r\n"))] {
            let machine = Machine::new();
            machine.write(&format!("project/{file}"), content);
            let reason = machine.json(&["explain", "--json", command])["reason"].to_string();
            assert!(reason.contains(&format!("At: git push -f {place}")), "{command}: {reason}");
        }
    }
}
