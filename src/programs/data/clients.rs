//! Programs that send SQL to a database, by argument, file or standard input.

use crate::analysis::Analysis;
use crate::languages::sql::{Dialect, Session};
use crate::programs::options::Options;
use crate::programs::{Call, Table, read_operands};
use crate::rules::{Rule, data};
use crate::value::Value;

struct Client {
    rule: &'static Rule,
    dialect: Dialect,
    /// The subcommands that take SQL, as [`crate::programs::uses`] describes.
    under: &'static str,
    /// The options whose value is SQL, those whose value is a file of it, and the others that take a value.
    code: &'static str,
    files: &'static str,
    valued: &'static str,
    /// Whether the operands after the subcommand may be SQL.
    has_operands: bool,
}

macro_rules! clients {
    ($($names:literal $rule:ident $dialect:ident $($field:ident: $value:expr),*;)*) => {
        &[$(($names, |analysis, call| {
            Client { $($field: $value,)* ..Client::new(data::$rule, Dialect::$dialect) }.run(analysis, call)
        })),*]
    };
}

pub const EMBEDDED: Table = &[
    ("sqlite3 sqlite sqlcipher", |analysis, call| embedded(analysis, call, data::SQLITE)),
    ("duckdb", |analysis, call| embedded(analysis, call, data::DUCKDB)),
];

pub const PROGRAMS: Table = clients! {
    "psql pgcli ysqlsh usql" POSTGRES Standard code: "-c --command", files: "-f --file",
        valued: "-h -p -U -d -v -o -P -F -R -L -T";
    "cockroach" POSTGRES Standard under: "sql", code: "-e --execute", files: "-f --file";
    "mysql mariadb mycli mysqlsh" MYSQL MySql code: "-e --execute --init-command", files: "--file",
        valued: "-h -u -P -D -S -p";
    "litecli" SQLITE Sqlite code: "-e --execute";
    "clickhouse-client" CLICKHOUSE MySql code: "-q --query", files: "--queries-file", valued: "-h -u -d", has_operands: true;
    "clickhouse" CLICKHOUSE MySql under: "client", code: "-q --query", files: "--queries-file", valued: "-h -u -d",
        has_operands: true;
    "sqlcmd osql mssql-cli invoke-sqlcmd" SQL_SERVER SqlServer code: "-Q -q --query", files: "-i --input-file",
        valued: "-S -U -P -d -h -H -o -s -v -w -l -t", has_operands: true;
    "sqlplus" ORACLE Oracle has_operands: true;
    "cqlsh ycqlsh" CASSANDRA Cassandra code: "-e --execute", files: "-f --file", valued: "-u -p -k";
    "snowsql" WAREHOUSE Standard code: "-q --query", files: "-f --filename", valued: "-a -u -d -s -r -w -h -c -o";
    "snow" WAREHOUSE Standard under: "sql", code: "-q --query", files: "-f --filename";
    "trino presto spark-sql hive beeline" WAREHOUSE Standard code: "-e --execute", files: "-f --file", valued: "-u -n -p";
    "bq" GCLOUD MySql under: "query", has_operands: true;
    "gcloud" GCLOUD Standard under: "... execute-sql, ... ddl update, ... sql connect", code: "--sql --ddl";
    "aws" AWS Standard under: "* execute-statement|start-query-execution", code: "--sql --query-string";
    "turso" TURSO Sqlite under: "db shell", has_operands: true;
    "wrangler" WRANGLER Sqlite under: "d1 execute", code: "--command", files: "--file";
    "heroku" HEROKU Standard under: "pg:psql|psql", code: "-c --command", files: "-f --file", valued: "-a";
    "fly flyctl" FLY Standard under: "postgres|pg|mpg connect", code: "-c --command", valued: "-a";
    "pscale" PLANETSCALE MySql under: "shell";
    "railway" RAILWAY Standard under: "connect";
    "supabase" SUPABASE Standard under: "db query|execute", files: "-f --file", has_operands: true;
    "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm" TYPEORM Standard under: "query", has_operands: true;
    "prisma" PRISMA Standard under: "db execute", files: "--file";
    "rails" RAILS Standard under: "db|dbconsole";
    "manage.py django-admin django" DJANGO Standard under: "dbshell", has_operands: true;
    "console" DOCTRINE Standard under: "dbal:run-sql|doctrine:query:sql", has_operands: true;
    "wp" WORDPRESS MySql under: "db query|cli", has_operands: true;
    "drush" DRUSH MySql under: "sql:query|sql-query|sqlq|sql:cli|sql-cli|sqlc", files: "--file", has_operands: true;
};

impl Client {
    const fn new(rule: &'static Rule, dialect: Dialect) -> Self {
        Self { rule, dialect, under: "", code: "", files: "", valued: "", has_operands: false }
    }

    fn run(&self, analysis: &mut Analysis, call: &Call) {
        let sources = format!("{} {}", self.code, self.files);
        // These take only an attached value, so that an empty variable cannot make one swallow the next option.
        let options = call.options(&format!("{sources} {}?", self.valued.replace(' ', "? ")));
        let Some(start) = options.find(self.under).filter(|_| !options.only_shows()) else { return };
        let operands = if self.has_operands { options.after(start) } else { &[] };
        let given = options.marked_values(&sources, self.files).chain(operands.iter().map(|code| (code, false)));
        send(analysis, Session::new(self.dialect, self.rule), given, !options.has(&sources));
    }
}

/// SQLite's shell and DuckDB's, which take the database's file and then statements.
fn embedded(analysis: &mut Analysis, call: &Call, rule: &'static Rule) {
    let sources = "-cmd -c -s -init -f";
    let options = Options::words(call.arguments, &format!("{sources} -separator -newline -nullvalue -vfs -key"));
    if options.only_shows() || options.has("-version") {
        return;
    }
    let is_read_only = options.has("-readonly") || options.word(0).contains("mode=ro");
    let mut session = Session::new(Dialect::Sqlite, rule);
    session.open(analysis, options.operands.first().filter(|_| !is_read_only).unwrap_or(&Value::default()));
    let given = options.marked_values(sources, "-init -f").chain(options.after(1).iter().map(|code| (code, false)));
    send(analysis, session, given, options.after(1).is_empty() && !options.has("-c -s -f"));
}

/// Runs each piece of code, or file where it is marked so, and then standard input.
fn send<'v>(
    analysis: &mut Analysis,
    mut session: Session,
    given: impl Iterator<Item = (&'v Value, bool)>,
    reads_input: bool,
) {
    let input = reads_input.then(|| (Value::from("-"), true));
    for (source, is_file) in given.map(|(source, is_file)| (source.clone(), is_file)).chain(input) {
        if is_file {
            let content = read_operands(analysis, &[source]);
            session.run_stream(analysis, &content);
        } else {
            session.run(analysis, &source);
        }
    }
    if !session.rows.is_empty() {
        analysis.print(Value::from(std::mem::take(&mut session.rows)));
    }
    session.close(analysis);
}
