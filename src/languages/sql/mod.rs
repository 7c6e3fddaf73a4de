//! SQL, read for the statements that destroy data. Comments, strings and quoted names say nothing.

mod lex;
mod losses;
pub mod stores;
mod typed;

use std::collections::HashSet;

use self::lex::{Lexer, Piece, Token};
use self::losses::Loss;
pub use self::typed::typed_line;
use crate::analysis::Analysis;
use crate::effect::{Code, Span};
use crate::path;
use crate::places::Place;
use crate::rules::Rule;
use crate::selection::Step;
use crate::text::listed;
use crate::value::{Chunk, HOLE, Source, Stream, Value};

const DUMP_START_BYTES: u64 = 256 << 10;
const MAX_WALKED: usize = 500;
/// They tell the `BEGIN` of a transaction from that of a block.
const TRANSACTION_WORDS: &str = "transaction tran work isolation immediate exclusive deferred";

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

/// Whether an embedded database has nothing to lose: it is in memory or in a temporary folder.
/// A missing file does not count, since a statement that destroys data shows that some is expected there.
pub fn is_throwaway(analysis: &Analysis, database: &Value) -> bool {
    let text = database.sketch();
    let (file, settings) =
        text.strip_prefix("file:").map_or((text, ""), |uri| uri.split_once('?').unwrap_or((uri, "")));
    let is_unnamed = text.is_empty() && database.unset_variable().is_none();
    let target = analysis.file(&database.derive(file));
    let is_temporary = |folder| match target.remote {
        true => path::within(folder, "/tmp"),
        false => analysis.places.of(folder) == Place::Temporary,
    };
    is_unnamed
        || database.unset_variable().is_some_and(|name| &**name == "TMPDIR")
        || file.starts_with(":memory:")
        || settings.contains("mode=memory")
        || path::known_part(&target.path).is_some_and(is_temporary)
}

/// The SQL files that unknown text was made from, as by `envsubst`, `sed` or `find -exec`.
fn filtered_files(analysis: &Analysis, stream: &Stream) -> Vec<String> {
    let mut files = Vec::new();
    for source in &stream.sources {
        match source {
            Source::File(target) if target.remote => {}
            Source::File(target) if let Some(members) = target.members() => {
                let add = |file: &str, _| {
                    files.push(file.to_owned());
                    Step::Continue
                };
                members.walk(analysis.world, MAX_WALKED, |_| true, add);
            }
            Source::File(target) => files.push(target.path.clone()),
            _ => {}
        }
    }
    // A filter that names these statements is there to take them out.
    let names_them =
        |text: String| text.split(['/', '^', '|', ' ', '\'', '"']).any(|word| listed("drop truncate delete", word));
    files.retain(|file| path::extension(file) == "sql");
    if !files.is_empty() && names_them(analysis.site.code.text.to_lowercase()) { Vec::new() } else { files }
}

/// One connection: what its earlier statements made, and what its open transaction would lose.
pub struct Session {
    dialect: Dialect,
    rule: &'static Rule,
    /// Its database has nothing to lose, until it opens another.
    is_throwaway: bool,
    /// Its file is not there yet, so a script may clear the way for the tables that it goes on to make.
    is_new: bool,
    cleared: Vec<(Loss, Span)>,
    created: HashSet<String>,
    in_transaction: bool,
    uncommitted: Vec<(Loss, Span)>,
    /// The statements that its queries print, which another client may be fed.
    pub rows: String,
}

impl Session {
    pub fn new(dialect: Dialect, rule: &'static Rule) -> Self {
        Self {
            dialect,
            rule,
            is_throwaway: false,
            is_new: false,
            cleared: Vec::new(),
            created: HashSet::new(),
            in_transaction: false,
            uncommitted: Vec::new(),
            rows: String::new(),
        }
    }

    /// Connects to the embedded database in a file.
    pub fn open(&mut self, analysis: &Analysis, database: &Value) {
        let file = analysis.file(database);
        self.is_throwaway = is_throwaway(analysis, database);
        self.is_new = file.is_known() && !file.remote && analysis.kind(&file).is_none();
    }

    pub fn run(&mut self, analysis: &mut Analysis, code: &Value) {
        self.read(analysis, code, false);
    }

    /// Runs a file's content or standard input. A block points into the file, if there is one.
    pub fn run_stream(&mut self, analysis: &mut Analysis, stream: &Stream) {
        let code = analysis.text(stream);
        match stream.chunks.as_slice() {
            [Chunk::Disk(file)] => self.run_file(analysis, file, code),
            _ if code.sketch() == "\0" => {
                for file in filtered_files(analysis, stream) {
                    self.run_file(analysis, &file, analysis.read_text(&file.as_str().into()));
                }
            }
            _ => self.read(analysis, &code, false),
        }
    }

    fn run_file(&mut self, analysis: &mut Analysis, file: &str, code: Value) {
        // A dump that is too large to read whole shows at its start whether it drops tables.
        let start = (code.sketch().len() == 1).then(|| analysis.world.head(file, DUMP_START_BYTES)).flatten();
        let is_text = |start: &String| !start.contains(HOLE) && analysis.places.secret(file, false).is_none();
        let code = start.filter(is_text).map_or(code, |start| format!("{start} {HOLE}").into());
        let shown = path::below(file, &analysis.world.start).unwrap_or(file);
        analysis.within(Code::new(&code, Some(shown.into())), |analysis| self.read(analysis, &code, true));
    }

    /// Ends the connection. A transaction that is still open may yet be committed by the client.
    pub fn close(mut self, analysis: &mut Analysis) {
        self.uncommitted.extend(self.cleared.drain(..).filter(|(loss, _)| !self.created.contains(&loss.name)));
        self.commit(analysis);
    }

    fn commit(&mut self, analysis: &mut Analysis) {
        for (Loss { action, name }, site) in self.uncommitted.drain(..) {
            let outer = std::mem::replace(&mut analysis.site, site);
            analysis.breach(self.rule, &format!("{action} {name}"));
            analysis.site = outer;
        }
    }

    fn read(&mut self, analysis: &mut Analysis, code: &Value, is_file: bool) {
        analysis.spend(code.sketch().len() / 16);
        analysis.once_more(("sql", code.sketch()), |analysis| {
            let mut last = String::new();
            for (piece, range) in Lexer::new(code.sketch(), self.dialect) {
                if is_file {
                    analysis.site.range = range;
                }
                analysis.nested(|analysis| match piece {
                    Piece::Statement(tokens) => {
                        self.statement(analysis, &tokens);
                        last = losses::selected(&tokens);
                        self.rows.extend([&last, ";\n"].into_iter().filter(|_| !last.is_empty()));
                    }
                    // It runs each row of the last query as a statement.
                    Piece::Meta("\\gexec", _) => self.run(analysis, &std::mem::take(&mut last).into()),
                    Piece::Meta(name, argument) => self.meta(analysis, &name.to_lowercase(), &code.derive(argument)),
                });
            }
        });
    }

    fn statement(&mut self, analysis: &mut Analysis, tokens: &[Token]) {
        let says = |keywords| tokens.iter().take(3).any(|token| token.is(keywords));
        match tokens {
            [first, ..] if first.is("begin start") => {
                self.in_transaction |= tokens.len() == 1 || says(TRANSACTION_WORDS)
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
        self.created.extend(losses::created(tokens, self.is_new));
        for loss in losses::losses(tokens) {
            if self.is_new && !self.is_throwaway && says("if") {
                self.cleared.push((loss, analysis.site.clone()));
            } else if !self.is_throwaway && !self.is_own(&loss.name) {
                self.uncommitted.push((loss, analysis.site.clone()));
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
            ".open" => self.open(analysis, &file),
            _ => {}
        }
    }
}
