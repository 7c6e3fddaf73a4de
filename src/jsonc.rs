//! JSON with comments and trailing commas, and nothing looser: the format of every settings file that we read.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

/// The parser's own defaults accept most of JSON5, which other readers of the same file would refuse.
const STRICT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Why a file is not JSONC, and where.
#[derive(Debug, thiserror::Error)]
#[error("{reason} on line {line} column {column}")]
pub struct Error {
    pub reason: String,
    pub line: usize,
    pub column: usize,
}

impl From<ParseError> for Error {
    fn from(error: ParseError) -> Self {
        Self { reason: error.kind().to_string(), line: error.line_display(), column: error.column_display() }
    }
}

/// The bytes of a regular file. A pipe or a device is never opened: it could block or never end.
pub fn read(file: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(file)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    } else if metadata.len() > max_bytes {
        return Err(io::Error::other(format!("it is larger than {} MiB", max_bytes >> 20)));
    }
    // With the size known, this takes two system calls fewer than `fs::read`.
    let mut bytes = vec![0; metadata.len() as usize];
    File::open(file)?.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// A file's bytes as text. A byte order mark stays in it, and [`parse`] reads past it.
pub fn decode(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|error| {
        let (line, column) = position(&String::from_utf8_lossy(bytes), error.valid_up_to());
        Error { reason: "Text that is not UTF-8 (save the file as UTF-8)".into(), line, column }
    })
}

/// The value with the range of each part, or `None` for text that holds only blanks and comments.
pub fn parse(text: &str) -> Result<Option<ast::Value<'_>>, Error> {
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &STRICT)?.value)
}

/// The line and column of a byte offset, both counted from 1.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = text.get(..offset).unwrap_or(text).trim_start_matches('\u{feff}');
    let line = before.rsplit('\n').next().unwrap_or(before);
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}
