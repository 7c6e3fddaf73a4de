//! Text that is typed into a process which may be a database's prompt.

use super::{Dialect, Session, stores};
use crate::analysis::Analysis;
use crate::effect::{Code, Span};
use crate::rules::data::TYPED;
use crate::text::listed;
use crate::value::Value;

const SQL_STARTS: &str =
    "drop truncate delete alter begin start with select insert update create use set pragma do explain";

/// Holds the keywords of a statement that the next line may finish. It is remembered as a shell's variables are.
const BEGUN: &str = "Sql__begun";
const MAX_BEGUN_WORDS: usize = 16;

/// Nothing says what reads the text, so it counts only if it starts as a statement does. Shell commands do not.
pub fn typed_line(analysis: &mut Analysis, line: &Value) {
    let begun = analysis.assigned(BEGUN).unwrap_or_default();
    let text = format!("{}{}", begun.sketch(), line.sketch());
    let text = text.trim_start();
    analysis.unset(BEGUN);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("--"));
    let start = lines.next().unwrap_or_default();
    let first = start.split([' ', '\t', ';', '.', '[']).next().unwrap_or_default().to_lowercase();
    let site = std::mem::replace(&mut analysis.site, Span::whole(Code::new(line, None)));
    let is_statement = listed(SQL_STARTS, &first) || first.starts_with('\\');
    if is_statement && !text.contains("<<") {
        let mut session = Session::new(Dialect::Standard, TYPED);
        session.run(analysis, &line.derive(entered(text)));
        session.close(analysis);
        let open = text[entered(text).len()..].trim_start_matches(';').to_lowercase();
        let words: Vec<_> = open.split_whitespace().collect();
        if let [verb @ ("delete" | "drop" | "truncate"), rest @ ..] = words.as_slice()
            && rest.len() <= MAX_BEGUN_WORDS
        {
            let kept = rest
                .iter()
                .map(|word| if listed("from table database schema where limit join", word) { word } else { "_" });
            analysis.set_variable(BEGUN, format!("{verb} {}\n", Vec::from_iter(kept).join(" ")).into());
        }
    }
    let in_redis = || text.lines().find_map(|line| stores::redis_wipe(line.split_whitespace()));
    let wipe = match first.as_str() {
        "db" | "use" => stores::mongo_wipe(text).or_else(|| stores::model_wipe(text)),
        "flushall" | "flushdb" | "select" | "auth" | "multi" | "eval" => in_redis(),
        _ if start.starts_with(char::is_uppercase) && !start.contains(' ') || start.starts_with('[') => {
            stores::model_wipe(start)
        }
        _ => None,
    };
    if text.starts_with("ActiveRecord::") || text.starts_with("DB::") {
        stores::embedded_sql(text).for_each(|code| super::run(analysis, &line.derive(code), TYPED));
    }
    wipe.into_iter().for_each(|wipe| analysis.breach(TYPED, wipe));
    analysis.site = site;
}

/// The statements that are complete. An unfinished `DELETE` may get its `WHERE` on the next line, and unfinished words in
/// lower case may be an answer in prose.
fn entered(text: &str) -> &str {
    let (ended, last) = text.rsplit_once(';').unwrap_or(("", text));
    let is_short = last.split_whitespace().count() == 3 && last.trim_start().starts_with("drop ");
    let is_plain = is_short || ["DROP ", "TRUNCATE "].iter().any(|verb| last.trim_start().starts_with(verb));
    if last.ends_with('\n') && is_plain || last.contains("\\g") { text } else { ended }
}
