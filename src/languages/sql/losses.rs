//! What one statement would destroy.

use super::lex::{Token, defines_routine};
use crate::value::HOLE;

/// Words after which a statement starts inside a block.
const BEFORE_STATEMENT: &str = "begin then else loop analyze analyse verbose";
/// Words that end a `DELETE`, where statements need no semicolon between them.
const AFTER_DELETE: &str = "returning order select insert update delete drop truncate commit end";
/// What `ALTER TABLE … DROP` can remove without losing rows or values.
const NOT_DATA: &str = "constraint index key primary foreign unique check default not identity expression trigger
    projection ttl system period";
/// A `DELETE` with more tokens than this has some condition.
const MAX_DELETE_TOKENS: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Loss {
    /// Such as `DROP TABLE`.
    pub action: String,
    /// In lower case, with any schema.
    pub name: String,
}

/// The tables, schemas and databases whose data a statement removes.
pub fn losses(tokens: &[Token]) -> Vec<Loss> {
    let Some(first) = tokens.first() else { return Vec::new() };
    let only_plans = first.is("explain") && !tokens.iter().take(8).any(|token| token.is("analyze analyse"));
    let alters_other = first.is("alter") && tokens.get(1).is_some_and(|kind| kind.is("publication extension default"));
    if only_plans || alters_other || first.is("grant revoke deny show help audit") || defines_routine(tokens) {
        return Vec::new();
    }
    let altered =
        (first.is("alter") && tokens.get(1).is_some_and(|kind| kind.is("table"))).then(|| name(&tokens[2..]).0);
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at + 1..];
        let Some(next) = rest.first() else { break };
        let starts = at == 0 || tokens[at - 1].is(BEFORE_STATEMENT) || tokens[at - 1] == Token::Sign(';');
        let mut lose = |action: &str, names: Vec<String>| {
            found.extend(names.into_iter().map(|name| Loss { action: action.to_uppercase(), name }))
        };
        match (next, &altered) {
            (Token::Word(kind), _) if token.is("drop") && next.is("table tables database schema keyspace owned") => {
                lose(&format!("drop {kind}"), names(&rest[1..]))
            }
            (_, Some(table)) if token.is("drop") && !NOT_DATA.split_whitespace().any(|kind| next.is(kind)) => {
                lose("alter table", vec![table.clone()])
            }
            (_, Some(table)) if token.is("truncate") && next.is("partition") => lose("truncate", vec![table.clone()]),
            (_, Some(table)) if token.is("delete") && next.is("where") && deletes_all(rest) => {
                lose("delete from", vec![table.clone()])
            }
            // A function, or the shell's command of the same name.
            (Token::Sign('(' | '-'), _) => {}
            _ if token.is("truncate") && (starts || next.is("table")) => lose("truncate", names(rest)),
            // A column of that name.
            _ if at > 0 && (tokens[at - 1].is("select as") || matches!(tokens[at - 1], Token::Sign(',' | '.'))) => {}
            _ if token.is("delete") && (at == 0 || next.is("from")) && !next.is("top") => {
                let (table, after) = name(rest);
                if deletes_all(after) {
                    lose("delete from", vec![table]);
                }
            }
            _ => {}
        }
    }
    found
}

/// What a statement makes that cannot have been there before.
pub fn created(tokens: &[Token], is_database_new: bool) -> Option<String> {
    let kind = tokens.iter().take(6).position(|token| token.is("table database schema keyspace"))?;
    let is_temporary = tokens[..kind].iter().any(|token| token.is("temp temporary"));
    let may_exist = tokens.iter().take(kind + 2).any(|token| token.is("if replace"));
    (tokens[0].is("create") && (is_temporary || is_database_new || !may_exist)).then(|| name(&tokens[kind + 1..]).0)
}

/// The code that a statement builds from its strings and runs, as `DO` and `EXECUTE` do.
pub fn dynamic_code(tokens: &[Token]) -> Option<String> {
    let start = tokens.iter().position(|token| token.is("do execute exec sp_executesql"))?;
    let rest = &tokens[start + 1..];
    let mut before_text = rest.iter().take_while(|token| !matches!(token, Token::Text(_)));
    let is_code = before_text.all(|token| {
        token.is("immediate format language plpgsql n sp_executesql sp_msforeachtable") || *token == Token::Sign('(')
    });
    (is_code && !defines_routine(tokens)).then(|| strings(rest))
}

/// The statement that a query builds from strings for each row, if it is one that could destroy data.
pub fn selected(tokens: &[Token]) -> String {
    let is_query = tokens.first().is_some_and(|first| first.is("select"));
    let text = strings(tokens.split(|token| token.is("from")).next().filter(|_| is_query).unwrap_or_default());
    let verb = text.split_whitespace().next().unwrap_or_default().to_lowercase();
    if crate::text::listed("drop truncate delete alter", &verb) { text } else { String::new() }
}

/// The strings among the tokens, with holes for what is joined in between.
fn strings(tokens: &[Token]) -> String {
    let texts = tokens.iter().filter_map(|token| if let Token::Text(text) = token { Some(*text) } else { None });
    let joined = texts.collect::<Vec<_>>().join(&HOLE.to_string()).replace("''", "'");
    if joined.ends_with(' ') { format!("{joined}{HOLE}") } else { joined }
}

/// The name that the tokens start with, and what follows it.
fn name<'a, 't>(tokens: &'a [Token<'t>]) -> (String, &'a [Token<'t>]) {
    let mut rest =
        &tokens[tokens.iter().take_while(|it| it.is("if not exists only table from by quick ignore")).count()..];
    let mut parts = Vec::new();
    while let [Token::Word(part) | Token::Name(part) | Token::Text(part), after @ ..] = rest {
        parts.push(part.to_lowercase());
        let [Token::Sign('.'), after @ ..] = after else { return (parts.join("."), after) };
        rest = after;
    }
    (HOLE.into(), rest)
}

fn names(mut tokens: &[Token]) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let (next, rest) = name(tokens);
        all.push(next);
        let [Token::Sign(','), rest @ ..] = rest else { return all };
        tokens = rest;
    }
}

/// Whether the tokens after a `DELETE`'s table leave no row out.
fn deletes_all(tokens: &[Token]) -> bool {
    let mut depth = 0;
    let is_inside = |token: &&Token| {
        depth += nesting(token);
        depth > 0 || depth == 0 && !token.is(AFTER_DELETE) && **token != Token::Sign(';')
    };
    let (clauses, after) = tokens.split_at(tokens.iter().take(MAX_DELETE_TOKENS).take_while(is_inside).count());
    let is_unknown = |token: &Token| matches!(token, Token::Word(word) if word.contains(HOLE));
    let is_ordered_part =
        after.first().is_some_and(|it| it.is("order")) && after.iter().take(32).any(|it| it.is("limit"));
    if is_ordered_part || clauses.iter().any(|token| token.is("limit join") || is_unknown(token)) {
        return false;
    }
    clauses.iter().position(|token| token.is("where")).is_none_or(|at| is_always_true(&clauses[at + 1..]))
}

fn nesting(token: &Token) -> isize {
    isize::from(*token == Token::Sign('(')) - isize::from(*token == Token::Sign(')'))
}

/// The parts of a condition between the `keyword`s that are outside brackets.
fn operands<'a, 't>(condition: &'a [Token<'t>], keyword: &str) -> Vec<&'a [Token<'t>]> {
    let mut depth = 0;
    let separates = |token: &Token| {
        depth += nesting(token);
        depth == 0 && token.is(keyword)
    };
    condition.split(separates).collect()
}

fn is_always_true(condition: &[Token]) -> bool {
    let holds = |test: &[Token]| match test {
        [only] => only.is("true 1"),
        [left, Token::Sign('='), right] => left == right && !matches!(left, Token::Text(text) if text.contains(HOLE)),
        [Token::Word("1"), Token::Sign('>'), Token::Word("0")] => true,
        [Token::Sign('('), inner @ .., Token::Sign(')')] => is_always_true(inner),
        _ => false,
    };
    operands(condition, "or").into_iter().any(|either| operands(either, "and").into_iter().all(holds))
}
