//! Clients of forges, trackers, registries and directories, which print text that strangers wrote.

use super::network::download;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::text::listed;

pub const PROGRAMS: Table = &[
    ("gh glab hub tea jira", forge),
    ("npm pnpm yarn bun", |analysis, call| registry(analysis, call, "view info show v search audit")),
    ("pip pip3 cargo brew", |analysis, call| registry(analysis, call, "search info index")),
    ("poetry gem composer conda mamba docker podman helm", |analysis, call| registry(analysis, call, "search")),
    ("gsutil rclone mc", |analysis, call| registry(analysis, call, "cat")),
    ("aws gcloud", |analysis, call| {
        let options = call.options("");
        let copies_out = options.subcommand("s3 cp").is_some_and(|files| files.get(1).is_some_and(|to| to == "-"));
        if copies_out || options.subcommand("storage cat").is_some() {
            download(analysis, None);
        }
    }),
    ("dig drill host nslookup whois elinks curlie grpcurl wscat", |analysis, call| {
        if !call.options("").asks_for_help() {
            download(analysis, None);
        }
    }),
];

/// Topics that only concern this machine.
const LOCAL_TOPICS: &str = "auth config alias completion help version login logins";
const READING_TOPICS: &str = "api search status";
const READING_VERBS: &str = "view show get list ls diff checks status watch trace search item-list";

/// `gh issue view`, but not `gh issue create`, which prints only an address.
fn forge(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-R --repo --hostname");
    let (topic, verb) = (options.word(0), options.word(1));
    // `tea issues 7` and `hub issue` need no verb.
    let is_bare = listed("hub tea", call.name)
        && listed("issue issues pr pulls", topic)
        && verb.bytes().all(|byte| byte.is_ascii_digit());
    let reads = listed(READING_TOPICS, topic)
        || listed(READING_VERBS, verb)
        || is_bare
        || verb == "download" && call.arguments.contains(&"-".into());
    if reads && !listed(LOCAL_TOPICS, topic) && !options.has("--help --web") {
        download(analysis, None);
    }
}

fn registry(analysis: &mut Analysis, call: &Call, subcommands: &str) {
    let options = call.options("--registry --prefix -C --cwd --filter -w --workspace");
    // Yarn and Bun keep these under `npm` and `pm`.
    let subcommand = options.word(listed("npm pm", options.word(0)).into());
    if listed(subcommands, subcommand) && !options.asks_for_help() {
        download(analysis, None);
    }
}
