//! The query languages of stores that have no SQL, and of the consoles of ORMs.

use crate::text::listed;

/// Calls as [`bare`] leaves them.
const MONGO_WIPES: &str = ".dropDatabase( .drop( .deleteMany({}) .deleteMany() .deleteMany({}, .remove({}) .remove()
    ({dropDatabase: ({drop:";
const MODEL_WIPES: &str =
    ".objects.all().delete( .delete_all .destroy_all .each(&:destroy .each(&:delete .find_each(&:destroy .drop_all(
    .query.delete( .drop_table .truncate ::truncate( ::query()->delete( ::query()->truncate( ::table('')->truncate(
    ::table('')->delete( ::drop( ::dropIfExists( ::dropAllTables(";
/// The calls through which a console sends SQL.
const SQL_CALLS: &str = "execute exec_query statement unprepared delete";

/// The call in MongoDB shell code that drops or empties a collection.
pub fn mongo_wipe(code: &str) -> Option<&'static str> {
    let mut code = bare(code, "//");
    // A filter that is a variable, set to `{}` and used nowhere else.
    let filter = code.split_once(".deleteMany(").and_then(|(_, rest)| rest.split_once(')')).map(|(name, _)| name);
    if let Some(name) = filter.filter(|name| code.contains(&format!("{name}={{}}")))
        && code.split(|next: char| !next.is_alphanumeric()).filter(|word| word.ends_with(name)).count() == 2
    {
        code += ".deleteMany()";
    }
    MONGO_WIPES.split_whitespace().find(|call| code.contains(call)).map(method)
}

/// The call in code for a Rails, Django or Laravel console that empties a whole model's table.
pub fn model_wipe(code: &str) -> Option<&'static str> {
    let code = bare(code, "#");
    let is_whole_model = |before: &str| {
        let before = before.trim_end_matches(".all").trim_end_matches(".unscoped").trim_end_matches(']');
        let receiver = before.rsplit(|next: char| !next.is_alphanumeric() && next != '_').next().unwrap_or_default();
        receiver.starts_with(char::is_uppercase) || listed("db connection", receiver)
    };
    let is_called = |call: &&str| code.match_indices(call).any(|(at, _)| is_whole_model(&code[..at]));
    MODEL_WIPES.split_whitespace().find(is_called).map(method)
}

/// The strings that such code sends as SQL.
pub fn embedded_sql(code: &str) -> impl Iterator<Item = &str> {
    SQL_CALLS.split(' ').flat_map(move |call| code.split(call).skip(1)).filter_map(|after| {
        let after = after.trim_start_matches(['(', ' ']);
        let quote = after.chars().next().filter(|first| matches!(first, '"' | '\''))?;
        after[1..].split(quote).next()
    })
}

/// The Cypher statement that deletes every node or drops a database.
pub fn cypher_wipe(code: &str) -> Option<&'static str> {
    bare(&code.replace('\n', " \n"), "//").to_uppercase().split(';').find_map(|statement| {
        let deletes = statement.starts_with("MATCH(") && statement.contains("DETACHDELETE");
        let is_unfiltered = !statement.contains([':', '-']) && !statement.contains("WHERE");
        let drops = statement.starts_with("DROPDATABASE").then_some("DROP DATABASE");
        drops.or((deletes && is_unfiltered).then_some("DETACH DELETE of every node"))
    })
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
    call.rsplit(|sign: char| !sign.is_alphabetic() && sign != '_').find(|name| !name.is_empty()).unwrap_or(call)
}

/// Code without its comments, its spaces and the text of its strings.
fn bare(code: &str, comment: &str) -> String {
    let (mut kept, mut rest) = (String::new(), code);
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            _ if rest.starts_with(comment) => &rest[rest.find('\n').unwrap_or(rest.len())..],
            '/' if after.starts_with('*') => after.split_once("*/").map_or("", |(_, after)| after),
            '"' | '\'' | '`' | '/' if first != '/' || kept.ends_with([':', '(']) => {
                let mut is_escaped = false;
                let closes = |next: char| {
                    let was_escaped = is_escaped;
                    is_escaped = next == '\\' && !was_escaped;
                    next == first && !was_escaped
                };
                let (text, after) = after.split_once(closes).unwrap_or_default();
                // A quoted key is a name.
                kept += if kept.ends_with('{') && after.trim_start().starts_with(':') { text } else { "''" };
                after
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
