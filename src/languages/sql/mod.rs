//! SQL, read for the statements that destroy data. Comments, strings and quoted names say nothing.

mod lex;
mod losses;

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use self::lex::{Lexer, Piece, Token};
use crate::analysis::Analysis;
use crate::effect::{Code, Span};
use crate::path;
use crate::places::Place;
use crate::rules::Rule;
use crate::text::listed;
use crate::value::{Chunk, HOLE, Stream, Value};

/// How strings and comments are written, and which lines the client takes for itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// Also PostgreSQL's.
    Standard,
    MySql,
    Sqlite,
    SqlServer,
    Oracle,
    Cassandra,
}

/// Runs SQL on a database whose data matters. What it destroys is a breach of `rule`.
pub fn run(analysis: &mut Analysis, code: &Value, rule: &'static Rule) {
    let mut session = Session::new(Dialect::Standard, rule);
    session.run(analysis, code);
    session.close(analysis);
}

/// Whether an embedded database has nothing to lose: it is in memory, in a temporary folder, or not there yet.
pub fn is_throwaway(analysis: &Analysis, database: &Value) -> bool {
    let text = database.sketch();
    let (file, settings) =
        text.strip_prefix("file:").map_or((text, ""), |uri| uri.split_once('?').unwrap_or((uri, "")));
    if text.is_empty() && database.unset_variable().is_none()
        || file.starts_with(":memory:")
        || settings.contains("mode=memory")
    {
        return true;
    }
    let target = analysis.file(&database.derive(file));
    let is_temporary = |folder| {
        if target.remote { path::within(folder, "/tmp") } else { analysis.places.of(folder) == Place::Temporary }
    };
    path::known_part(&target.path).is_some_and(is_temporary)
        || target.is_known() && !target.remote && analysis.kind(&target).is_none()
}

/// One connection: what its earlier statements made, and what its open transaction would lose.
pub struct Session {
    dialect: Dialect,
    rule: &'static Rule,
    /// Its database has nothing to lose, until it opens another.
    pub is_throwaway: bool,
    created: HashSet<String>,
    in_transaction: bool,
    uncommitted: Vec<(String, Span)>,
}

impl Session {
    pub fn new(dialect: Dialect, rule: &'static Rule) -> Self {
        Self {
            dialect,
            rule,
            is_throwaway: false,
            created: HashSet::new(),
            in_transaction: false,
            uncommitted: Vec::new(),
        }
    }

    pub fn run(&mut self, analysis: &mut Analysis, code: &Value) {
        self.read(analysis, code, false);
    }

    /// Runs a file's content or standard input. A block points into the file, if there is one.
    pub fn run_stream(&mut self, analysis: &mut Analysis, stream: &Stream) {
        let code = analysis.text(stream);
        let [Chunk::Disk(file)] = stream.chunks.as_slice() else { return self.read(analysis, &code, false) };
        let shown = path::below(file, &analysis.world.start).unwrap_or(file);
        analysis.within(Code::new(&code, Some(shown.into())), |analysis| self.read(analysis, &code, true));
    }

    /// Ends the connection. A transaction that is still open may yet be committed by the client.
    pub fn close(mut self, analysis: &mut Analysis) {
        self.commit(analysis);
    }

    fn commit(&mut self, analysis: &mut Analysis) {
        for (subject, site) in self.uncommitted.drain(..) {
            let outer = std::mem::replace(&mut analysis.site, site);
            analysis.breach(self.rule, &subject);
            analysis.site = outer;
        }
    }

    fn read(&mut self, analysis: &mut Analysis, code: &Value, is_file: bool) {
        analysis.spend(code.sketch().len() / 16);
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(("sql", code.sketch()));
        analysis.once_more(key, |analysis| {
            let mut last = Vec::new();
            for (piece, range) in Lexer::new(code.sketch(), self.dialect) {
                if is_file {
                    analysis.site.range = range;
                }
                analysis.nested(|analysis| match piece {
                    Piece::Statement(tokens) => {
                        self.statement(analysis, &tokens);
                        last = tokens;
                    }
                    // It runs each row of the last query as a statement.
                    Piece::Meta("\\gexec", _) => {
                        let columns = last.split(|token| token.is("from")).next().unwrap_or_default();
                        self.run(analysis, &losses::strings(columns).into());
                    }
                    Piece::Meta(name, argument) => self.meta(analysis, &name.to_lowercase(), &code.derive(argument)),
                });
            }
        });
    }

    fn statement(&mut self, analysis: &mut Analysis, tokens: &[Token]) {
        let says = |keywords| tokens.iter().take(3).any(|token| token.is(keywords));
        match tokens {
            [first, ..]
                if first.is("begin start")
                    && (tokens.len() == 1 || says("transaction tran work isolation immediate")) =>
            {
                self.in_transaction = true
            }
            [first, ..] if first.is("rollback abort") && !says("to") => {
                self.uncommitted.clear();
                self.in_transaction = false;
            }
            [first, ..] if first.is("commit end") => self.in_transaction = false,
            [first, .., Token::Text(file), _, _] if first.is("attach") => {
                self.is_throwaway &= is_throwaway(analysis, &(*file).into())
            }
            _ => {}
        }
        self.created.extend(losses::created(tokens));
        for loss in losses::losses(tokens) {
            if !self.is_throwaway && !self.is_own(&loss.name) {
                self.uncommitted.push((format!("{} {}", loss.action, loss.name), analysis.site.clone()));
                // These commit before they drop or truncate.
                self.in_transaction &=
                    tokens[0].is("delete") || !matches!(self.dialect, Dialect::MySql | Dialect::Oracle);
            }
        }
        if !self.in_transaction {
            self.commit(analysis);
        }
        if let Some(code) = losses::dynamic_code(tokens) {
            self.run(analysis, &code.into());
        }
    }

    /// Whether a table is temporary, or was made by this connection.
    fn is_own(&self, name: &str) -> bool {
        let schema = name.split_once('.').map_or("", |(schema, _)| schema);
        name.starts_with(['#', '@'])
            || listed("temp pg_temp tempdb", schema)
            || [name, schema].iter().any(|name| self.created.contains(*name) && *name != HOLE.to_string())
    }

    fn meta(&mut self, analysis: &mut Analysis, name: &str, argument: &Value) {
        let file = analysis.tilde(&argument.derive(argument.sketch().trim_matches(['\'', '"', ';'])));
        match name {
            "\\!" | "system" | ".shell" | ".system" | "!!" | ":!!" | "!" | "host" => analysis.run_shell(argument),
            "\\i" | "\\include" | "\\." | "source" | ".read" | ":r" | "@" => {
                self.run_stream(analysis, &analysis.read(&file))
            }
            "\\ir" | "\\include_relative" | "@@" => {
                let script = analysis.site.code.file.as_ref().map(|script| path::join(&analysis.world.start, script));
                let file =
                    script.map_or(file.clone(), |script| path::join(path::parent(&script), file.sketch()).into());
                self.run_stream(analysis, &analysis.read(&file));
            }
            ".open" => self.is_throwaway = is_throwaway(analysis, &file),
            _ => {}
        }
    }
}
