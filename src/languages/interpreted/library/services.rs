//! Database drivers, query builders and the clients of hosted services.

use super::{Arguments, Language, Machine, Object};
use crate::languages::sql::{self, Dialect, Session};
use crate::rules::data::SQL_DRIVER;

/// How the chains of calls end that stand for all of a table, a bucket, an index, a repository or Docker's volumes.
const WHOLES: &str =
    ".objects.all() .query .Bucket() .Bucket().objects .object_versions .object_versions.all() .bucket()
    .get_bucket() .list_blobs() .Table() .indices .repos .get_repo() .volumes .volumes.list() .resource_groups
    .resourceGroups .storage_accounts .storageAccounts";
/// What narrows a query, or only spells it out, when it comes next in a chain.
const REPRIEVES: &str = ".where .using .$if .toString .toSQL .toQuery .compile";
/// Code that mentions one of these talks to imitations of its services.
const IMITATIONS: &str =
    "mock_aws mock_s3 mock_dynamodb testcontainers pg-mem pglite mongodb-memory-server ioredis-mock
    aws-sdk-client-mock";

const DELETE_QUERY: &str = "table.delete()";
/// The name of what stands in turn for each row, key or object of a whole.
pub const EACH: &str = "<each>";

/// What is known of the services that the code talks to.
pub struct Services {
    pub session: Option<Session>,
    /// Whether the database that the code named last has nothing to lose.
    is_throwaway: bool,
    pub are_imitated: bool,
    may_roll_back: bool,
}

impl Services {
    pub fn of(code: &str) -> Self {
        let mentions = |words: &str| words.split_ascii_whitespace().any(|word| code.contains(word));
        Self {
            session: None,
            is_throwaway: mentions(":memory:"),
            are_imitated: mentions(IMITATIONS),
            may_roll_back: mentions(".rollback(") && !mentions("autocommit isolation_level"),
        }
    }
}

fn database(machine: &mut Machine, is_throwaway: bool) -> Object {
    machine.services.is_throwaway = is_throwaway;
    Object::Database { is_throwaway }
}

/// A database that lives in one file, or in memory.
pub fn connect_embedded(machine: &mut Machine, arguments: &Arguments) -> Object {
    let file = machine.option(arguments, "database filename").unwrap_or_else(|| arguments.at(0).clone());
    let is_throwaway = matches!(file, Object::Null) || sql::is_throwaway(machine.analysis, &machine.text(&file));
    database(machine, is_throwaway)
}

pub fn connect(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_throwaway =
        |object: &&Object| match object.value().and_then(|url| Some((url, url.sketch().split_once(':')?))) {
            Some((url, (scheme, rest))) if ["sqlite", "duckdb"].iter().any(|it| scheme.to_lowercase().contains(it)) => {
                let file = rest.strip_prefix("//").map_or(rest, |rest| rest.strip_prefix('/').unwrap_or(rest));
                sql::is_throwaway(machine.analysis, &url.derive(file.trim_start_matches("dbname=")))
            }
            _ => object.sketch() == ":memory:" || matches!(object, Object::Database { is_throwaway: true }),
        };
    let is_throwaway = machine.heap.leaves(arguments.all()).iter().any(is_throwaway);
    database(machine, is_throwaway)
}

pub fn connect_to_fake(machine: &mut Machine, _: &Arguments) -> Object {
    database(machine, true)
}

/// A call is on the database among its arguments, or else on the one that the code named last.
fn is_harmless(machine: &Machine, arguments: &Arguments) -> bool {
    let given = arguments
        .all()
        .find_map(|it| if let Object::Database { is_throwaway } = it { Some(*is_throwaway) } else { None });
    machine.services.are_imitated || given.unwrap_or(machine.services.is_throwaway)
}

pub fn execute(machine: &mut Machine, arguments: &Arguments) -> Object {
    let statement = machine.option(arguments, "text sql query operation");
    let statement = statement.as_ref().filter(|_| arguments.at(1).value().is_none()).unwrap_or(arguments.at(1));
    if matches!(statement, Object::Text(_) | Object::Content(_)) && !is_harmless(machine, arguments) {
        let code = machine.text(statement);
        let session = machine.services.session.get_or_insert_with(|| Session::new(Dialect::Standard, SQL_DRIVER));
        // Drivers begin a transaction by themselves for a change of rows, unless they are told not to.
        let deletes = code.sketch().trim_start().get(..6).is_some_and(|verb| verb.eq_ignore_ascii_case("delete"));
        if deletes && machine.services.may_roll_back && !machine.analysis.site.text().contains("executescript") {
            session.run(machine.analysis, &"BEGIN".into());
        }
        session.run(machine.analysis, &code);
    }
    // A query builder's `delete`, with no `where` after it.
    if arguments.positional.iter().any(|it| it.is_library(DELETE_QUERY)) {
        wipe(machine, arguments);
    }
    let result = match arguments.at(0) {
        database @ Object::Database { .. } => database.clone(),
        // SQLAlchemy's `query(Model)` starts a chain of calls.
        _ if matches!(arguments.at(1), Object::Library(_) | Object::Class(_)) => {
            Object::Library("session.query".into())
        }
        _ => Object::Unknown,
    };
    for callback in arguments.positional.iter().filter(|argument| argument.is_function()) {
        machine.perhaps(|machine| machine.call_back(callback, &[]));
    }
    result
}

/// A driver's `commit` or `rollback`. A rollback that may not run undoes nothing.
pub fn end_transaction(machine: &mut Machine, statement: &str) -> Object {
    let is_sure = statement == "COMMIT" || !machine.heap.is_in_branch();
    if let Some(session) = machine.services.session.as_mut().filter(|_| is_sure) {
        session.run(machine.analysis, &statement.into());
    }
    Object::Unknown
}

/// A call that destroys a database, a table or all that is in one, unless the next in its chain prevents that.
pub fn wipe(machine: &mut Machine, arguments: &Arguments) -> Object {
    let site = &machine.analysis.site;
    let next = site.code.text.get(site.range.end..).unwrap_or_default().trim_start();
    if !is_harmless(machine, arguments) && !REPRIEVES.split(' ').any(|method| next.starts_with(method)) {
        let call = format!("`{}`", crate::text::printable(machine.analysis.site.text(), 80));
        machine.analysis.breach(SQL_DRIVER, &call);
    }
    Object::Unknown
}

pub fn wipe_if(machine: &mut Machine, arguments: &Arguments, is_whole: bool) -> Object {
    if is_whole { wipe(machine, arguments) } else { Object::Unknown }
}

/// A transaction's `rollback`, or that of Knex's migrations, which may be told to undo them all.
pub fn roll_back(machine: &mut Machine, arguments: &Arguments) -> Object {
    let undoes_all = machine.is_true(arguments.at(2)) == Some(true);
    if undoes_all { wipe(machine, arguments) } else { end_transaction(machine, "ROLLBACK") }
}

/// `drop` on a table or a collection. A data frame's is given what to drop.
pub fn drop_whole(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_whole = chain_ends(arguments, "__table__") || arguments.all().count() == 1 && !chain(arguments).is_empty();
    wipe_if(machine, arguments, is_whole)
}

/// A command for Redis or MongoDB that is given as text.
pub fn command(machine: &mut Machine, arguments: &Arguments) -> Object {
    let name = machine.flattened(arguments.after(1)).first().map(|name| name.sketch().to_lowercase());
    let wipes = name.is_some_and(|name| crate::text::listed("flushall flushdb dropdatabase drop", &name));
    wipe_if(machine, arguments, wipes)
}

/// SQL for a connection that the call does not name.
pub fn execute_alone(machine: &mut Machine, arguments: &Arguments) -> Object {
    execute(machine, &arguments.preceded_by(Object::Unknown))
}

/// `deleteMany`, which takes every row unless it is given a filter.
pub fn wipe_unfiltered(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_empty = |object: &Object| match object {
        Object::Table(table) => machine.heap.tables[*table].fields.iter().all(|(key, inner)| {
            &**key == "where" && matches!(inner, Object::Table(inner) if machine.heap.tables[*inner].fields.is_empty())
        }),
        other => matches!(other, Object::Null),
    };
    // A filter may also have come earlier in the chain of calls.
    let is_narrowed = chain(arguments).ends_with("()") && !chain_ends(arguments, ".all() .model() ollection()");
    wipe_if(machine, arguments, is_empty(arguments.get(1, "filter")) && !is_narrowed)
}

/// The names and calls that lead to a method of something that the code does not define.
fn chain(arguments: &Arguments) -> &str {
    if let Object::Library(chain) = arguments.at(0) { chain } else { "" }
}

fn chain_ends(arguments: &Arguments, endings: &str) -> bool {
    endings.split_ascii_whitespace().any(|ending| chain(arguments).ends_with(ending))
}

/// What a loop sees of something that the code does not define.
pub fn each_of(whole: &Object) -> Object {
    if chain_ends(&Arguments::of([whole.clone()]), WHOLES) { Object::Library(EACH.into()) } else { Object::Unknown }
}

/// Redis's `keys` and `scan_iter`.
pub fn keys(machine: &mut Machine, arguments: &Arguments) -> Object {
    let pattern = arguments.get(1, "pattern match");
    let is_whole = matches!(pattern, Object::Null) || pattern.sketch() == "*";
    machine.heap.list([if is_whole { Object::Library(EACH.into()) } else { Object::Unknown }], true)
}

/// Whether a call is on each part of a whole, with no test on the way to it.
fn is_on_each(machine: &Machine, arguments: &Arguments) -> bool {
    let parts = machine.heap.leaves(&arguments.positional);
    parts.iter().any(|part| machine.narrowed(part).is_library(EACH))
}

/// `remove`, on the part itself. Given one, it only takes that out of a list or a relation.
pub fn remove(machine: &mut Machine, arguments: &Arguments) -> Object {
    wipe_if(machine, arguments, machine.narrowed(arguments.at(0)).is_library(EACH))
}

/// Firestore's `recursiveDelete`, of a collection that is not inside a document.
pub fn delete_tree(machine: &mut Machine, arguments: &Arguments) -> Object {
    let tree = arguments.without_first();
    wipe_if(machine, arguments, chain_ends(&tree, ".collection()") && !chain(&tree).contains(".doc"))
}

/// `delete`, which destroys data where it is called on a whole table or resource, and no filter follows.
pub fn delete(machine: &mut Machine, arguments: &Arguments) -> Object {
    let site = &machine.analysis.site;
    let takes_all = match arguments.at(0) {
        // Sequel and Knex name the table first: `DB[:users].delete`, `knex('users').del()`.
        Object::Database { .. } if machine.language == Language::Ruby => site.text().ends_with("].delete"),
        Object::Database { .. } => {
            machine.language == Language::JavaScript
                && arguments.positional.len() == 1
                && site.text().matches('(').take(3).count() == 2
        }
        // A model from a loop has no chain of names.
        Object::Unknown => site.text().ends_with(".objects.all().delete()"),
        _ => chain_ends(arguments, WHOLES) || chain(arguments).starts_with("drizzle-orm"),
    };
    if takes_all || is_on_each(machine, arguments) {
        return wipe(machine, arguments);
    }
    let is_bare = arguments.all().count() == 1 && !chain(arguments).contains("where")
        || chain_ends(arguments, "sqlalchemy sqlmodel");
    if is_bare { Object::Library(DELETE_QUERY.into()) } else { Object::Unknown }
}

/// TypeORM's `clear`, which truncates a repository's table.
pub fn clear(machine: &mut Machine, arguments: &Arguments) -> Object {
    wipe_if(machine, arguments, chain_ends(arguments, ".getRepository()"))
}

/// Sequelize's `destroy`, with options that take every row.
pub fn destroy(machine: &mut Machine, arguments: &Arguments) -> Object {
    match arguments.at(1) {
        _ if machine.has_option(&arguments.without_first(), "truncate") => wipe(machine, arguments),
        Object::Table(_) if machine.option(arguments, "where").is_some() => wipe_unfiltered(machine, arguments),
        _ => Object::Unknown,
    }
}

/// Sequelize's `sync` and TypeORM's `synchronize`, which drop every table first if they are forced.
pub fn synchronize(machine: &mut Machine, arguments: &Arguments) -> Object {
    let force = machine.option(arguments, "force").unwrap_or(arguments.at(1).clone());
    wipe_if(machine, arguments, machine.is_true(&force) == Some(true))
}

/// Django's `call_command`.
pub fn manage(machine: &mut Machine, arguments: &Arguments) -> Object {
    let is_reset = crate::text::listed("flush reset_db", arguments.at(0).sketch());
    wipe_if(machine, arguments, is_reset)
}
