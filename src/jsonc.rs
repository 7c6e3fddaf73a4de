//! JSON with comments and trailing commas, and nothing looser: the format of every settings file that we read.

use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

/// The parser's own defaults accept most of JSON5, which other readers of the same file would refuse.
pub const STRICT: ParseOptions = ParseOptions {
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

/// A file's bytes as text. A byte order mark stays in it, and [`parse`] reads past it.
pub fn decode(bytes: &[u8]) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|_| {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let (line, column) = position(valid, valid.len());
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
