//! The query languages of stores that have no SQL, and of the consoles of ORMs.

use crate::text::listed;

/// Calls as [`bare`] leaves them.
const MONGO_WIPES: &str = ".dropDatabase( .drop( .deleteMany({}) .deleteMany() .deleteMany({}, .remove({}) .remove()
    ({dropDatabase: ({drop:";
const MODEL_WIPES: &str =
    ".objects.all().delete( .delete_all .destroy_all ::truncate( .drop_all( .drop_table .truncate_tables";

/// The call in MongoDB shell code that drops or empties a collection.
pub fn mongo_wipe(code: &str) -> Option<&'static str> {
    let code = bare(code, "//");
    MONGO_WIPES.split_whitespace().find(|call| code.contains(call)).map(method)
}

/// The call in code for a Rails, Django or Laravel console that empties a whole model's table.
pub fn model_wipe(code: &str) -> Option<&'static str> {
    let code = bare(code, "#");
    let is_whole_model = |before: &str| {
        let before = before.trim_end_matches(".all").trim_end_matches(".unscoped");
        let receiver = before.rsplit(|next: char| !next.is_alphanumeric() && next != '_').next().unwrap_or_default();
        receiver.starts_with(char::is_uppercase) || listed("db connection", receiver)
    };
    let is_called = |call: &&str| code.match_indices(call).any(|(at, _)| is_whole_model(&code[..at]));
    MODEL_WIPES.split_whitespace().find(is_called).map(method)
}

/// The command that empties a Redis database, if these words are one.
pub fn redis_wipe<'w>(mut words: impl Iterator<Item = &'w str>) -> Option<&'static str> {
    let command = words.next()?.trim_matches(['"', '\'']).to_uppercase();
    let script: String =
        words.filter(|_| command == "EVAL").map(|word| word.to_uppercase().replace('"', "'")).collect();
    let flush =
        ["FLUSHALL", "FLUSHDB"].into_iter().find(|it| command == *it || script.contains(&format!("CALL('{it}'")));
    flush.or((script.contains("CALL('KEYS','*')") && script.contains("CALL('DEL'")).then_some("DEL of every key"))
}

fn method(call: &str) -> &str {
    call.trim_matches(|sign: char| !sign.is_alphabetic())
}

/// Code without its comments, its spaces and the text of its strings.
fn bare(code: &str, comment: &str) -> String {
    let (mut kept, mut rest) = (String::new(), code);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            _ if rest.starts_with(comment) => &rest[rest.find('\n').unwrap_or(rest.len())..],
            '/' if after.starts_with('*') => after.split_once("*/").map_or("", |(_, after)| after),
            '"' | '\'' | '`' => {
                kept += "''";
                let mut is_escaped = false;
                let closes = |next: char| {
                    let was_escaped = is_escaped;
                    is_escaped = next == '\\' && !was_escaped;
                    next == first && !was_escaped
                };
                after.split_once(closes).map_or("", |(_, after)| after)
            }
            // A line break still parts two names.
            '\n' if kept.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphabetic) => {
                kept.push(';');
                after
            }
            _ => {
                kept.extend(Some(first).filter(|first| !first.is_whitespace()));
                after
            }
        };
    }
    kept
}
