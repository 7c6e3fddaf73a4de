//! Clients of forges, trackers, registries and directories, which print text that strangers wrote.

use super::network::download;
use super::{Call, Table};
use crate::analysis::Analysis;
use crate::text::listed;

pub const PROGRAMS: Table = &[
    ("gh glab hub tea jira", forge),
    // Yarn and Bun keep these under `npm` and `pm`.
    ("npm pnpm yarn bun", |analysis, call| {
        fetch(analysis, call, "view|info|show|v|search|audit, npm|pm view|info|audit")
    }),
    ("pip pip3 cargo brew", |analysis, call| fetch(analysis, call, "search|info|index")),
    ("poetry gem composer conda mamba docker podman helm", |analysis, call| fetch(analysis, call, "search")),
    ("gsutil rclone mc gcloud", |analysis, call| fetch(analysis, call, "cat, storage cat")),
    ("dig drill host nslookup whois elinks curlie grpcurl wscat", |analysis, call| fetch(analysis, call, "")),
    ("aws", |analysis, call| {
        if call.options("").subcommand("s3 cp").is_some_and(|files| files.get(1).is_some_and(|to| to == "-")) {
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

fn fetch(analysis: &mut Analysis, call: &Call, uses: &str) {
    let options = call.options("--registry --prefix -C --cwd --filter -w --workspace");
    if options.find(uses).is_some() && !options.asks_for_help() {
        download(analysis, None);
    }
}
