//! HTTP requests whose address shows that they destroy data.

use percent_encoding::percent_decode_str;

use crate::analysis::Analysis;
use crate::languages::sql;
use crate::programs::network::curl_options;
use crate::programs::{Call, Table};
use crate::rules::data::{CLICKHOUSE, ELASTICSEARCH, GITHUB, GITLAB, HTTP_STORE};
use crate::rules::git::PUSH_DELETE;
use crate::text::listed;
use crate::value::Value;

pub const PROGRAMS: Table = &[("curl", curl), ("http https xh xhs", httpie), ("gh glab", forge_api)];

/// The usual ports and names of some stores, and the route below which each has its collections.
const STORES: &[(&str, &[&str])] = &[
    ("6333 qdrant 8108 typesense", &["collections"]),
    ("7700 meilisearch meili pinecone", &["indexes"]),
    ("8080 weaviate", &["v1", "schema"]),
    ("5984 couchdb", &[]),
];

fn curl(analysis: &mut Analysis, call: &Call) {
    let (options, bodies) = (curl_options(call), "-d --data --data-raw --data-binary --json");
    let method = options.value("-X --request").map_or("", Value::sketch);
    let content = |body: &Value| match body.strip_prefix("@") {
        Some(file) if &file == "-" => analysis.text(&analysis.peek_input()),
        Some(file) => analysis.read_text(&file),
        None => body.clone(),
    };
    let body = Value::join(&Vec::from_iter(options.values(bodies).map(content)), "&");
    options.operands.iter().chain(options.values("--url")).for_each(|url| request(analysis, method, url, &body));
}

fn httpie(analysis: &mut Analysis, call: &Call) {
    if let [method, url, ..] = call.options("-a --auth -A").operands.as_slice() {
        request(analysis, method.sketch(), url, &Value::default());
    }
}

fn forge_api(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-X --method -H --header -f -F --hostname");
    if let Some(start) = options.find("api -X|--method=delete").filter(|_| !options.only_shows()) {
        let address = options.word(start);
        let route = address.split_once("://").map_or(address, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
        let is_partial = options.operands.get(start).and_then(Value::unset_variable).is_some();
        let route = route.trim_start_matches('/');
        let route = if is_partial { with_empty_parts_unknown(route) } else { route.into() };
        delete_on_forge(analysis, call.name == "gh", &segments(&route));
    }
}

fn request(analysis: &mut Analysis, method: &str, url: &Value, body: &Value) {
    let address = url.sketch().split_once("://").map_or(url.sketch(), |(_, rest)| rest);
    let (address, query) = address.split_once("?query=").unwrap_or((address, ""));
    let (host, route) = address.split_once('/').unwrap_or((address, ""));
    let route = &if url.unset_variable().is_some() { with_empty_parts_unknown(route) } else { route.into() };
    // An address may start with a variable that only the agent's shell has.
    let host = url.unset_variable().filter(|_| host.is_empty()).map_or(host, |name| name).to_lowercase();
    let (route, deletes) = (segments(route), method.eq_ignore_ascii_case("delete"));
    let names = |words| host.split(['.', ':', '-', '_', '@']).any(|part| listed(words, part));
    match route.as_slice() {
        [index, "_delete_by_query"] if body.sketch().contains("match_all") => analysis.breach(ELASTICSEARCH, index),
        // Other routes that start with an underscore are not indices.
        [route] if route.starts_with('_') && *route != "_all" => {}
        [index] | ["_data_stream", index] if deletes && names("9200 9243 es elastic elasticsearch opensearch") => {
            analysis.breach(ELASTICSEARCH, index)
        }
        [] if names("8123 clickhouse") => {
            let query = query.split('&').next().unwrap_or_default().replace('+', " ");
            let code = format!("{} {}", percent_decode_str(&query).decode_utf8_lossy(), body.sketch());
            sql::run(analysis, &body.derive(code), CLICKHOUSE)
        }
        [above @ .., name] if deletes && STORES.iter().any(|(hosts, below)| *below == above && names(hosts)) => {
            analysis.breach(HTTP_STORE, name)
        }
        _ if deletes && names("github gitlab") => delete_on_forge(analysis, names("github"), &route),
        _ => {}
    }
}

fn delete_on_forge(analysis: &mut Analysis, is_github: bool, route: &[&str]) {
    let route = if let ["api", _, rest @ ..] = route { rest } else { route };
    if let ["repos", .., "git", "refs", "heads", _] | ["projects", _, "repository", "branches", _] = route {
        return analysis.breach(PUSH_DELETE, "the forge");
    }
    let is_whole = match route {
        ["repos", _, _] | ["repositories" | "orgs", _] => is_github,
        // One variable may hold both the owner and the name.
        ["repos", name] => is_github && name.contains(crate::value::HOLE),
        ["projects" | "groups", _] => true,
        _ => false,
    };
    if is_whole {
        analysis.breach(if is_github { GITHUB } else { GITLAB }, &format!("DELETE /{}", route.join("/")));
    }
}

/// `repos//` is what `repos/$OWNER/$NAME` leaves when only the agent's shell has those variables.
fn with_empty_parts_unknown(route: &str) -> String {
    Vec::from_iter(route.split('/').map(|part| if part.is_empty() && !route.is_empty() { "\0" } else { part }))
        .join("/")
}

fn segments(route: &str) -> Vec<&str> {
    route.split('?').next().unwrap_or_default().split('/').filter(|segment| !segment.is_empty()).collect()
}
