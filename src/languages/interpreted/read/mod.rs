//! The front ends: Python and JavaScript on tree-sitter's grammars, and one tolerant reader for the others.

mod grammar;
mod javascript;
mod plain;
mod python;
mod python_commands;

use std::rc::Rc;

use super::Language;
use super::tree::Program;
use crate::effect::Code;

pub fn program(language: Language, code: &Rc<Code>) -> Program {
    let javascript = |grammar| grammar::read(code, grammar, javascript::lower);
    let extension = crate::path::extension(code.file.as_deref().unwrap_or_default());
    match (language, extension) {
        (Language::Python, _) => grammar::read(code, tree_sitter_python::LANGUAGE.into(), python::lower),
        (Language::JavaScript, "ts" | "mts" | "cts") => javascript(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
        (Language::JavaScript, "tsx") => javascript(tree_sitter_typescript::LANGUAGE_TSX.into()),
        (Language::JavaScript, _) => match javascript(tree_sitter_javascript::LANGUAGE.into()) {
            // Inline code does not say whether it has types.
            plain if plain.has_errors && !plain.is_cut => {
                javascript(tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into())
            }
            plain => plain,
        },
        _ => plain::read(code, language),
    }
}
