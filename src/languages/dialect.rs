//! Which shell a command line is written for.

use super::{cmd, powershell};
use crate::analysis::Analysis;
use crate::path;
use crate::text::{is_name, listed};
use crate::value::Value;

/// What a word says about its dialect. The greatest sign in a text decides.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Sign {
    Bash,
    /// PowerShell and cmd would both understand it.
    Windows,
    Cmd,
    PowerShell,
}

const SHARED_COMMANDS: &str = "del erase rd copy move ren robocopy xcopy findstr icacls takeown";
const POWERSHELL_COMMANDS: &str = "ri gc gci gi cpi mi rni ni clc sls iwr irm icm saps foreach try %";
/// Names that mean something else to bash, or nothing, once they are given one of [`PARAMETERS`].
const ALIASES: &str = "rm rmdir ls dir cat cp mv del rd erase copy move curl wget";
const PARAMETERS: &str = "-recurse -rec -force -fo -path -literalpath -whatif -destination -outfile -infile -uri -raw";

/// Whether an argument is a parameter of PowerShell's, which the Unix tool of the same name would refuse.
pub fn is_powershell_parameter(word: &str) -> bool {
    word.len() > 2 && word.starts_with('-') && listed(PARAMETERS, &word.to_ascii_lowercase())
}

/// Runs a line in the agent's shell, whose `flavor` the host may have given.
pub fn run(analysis: &mut Analysis, code: &Value, flavor: Option<&str>) {
    let run_as: fn(&mut Analysis, &Value) = match flavor {
        Some("powershell" | "pwsh") => return powershell::run(analysis, code),
        Some("cmd") => return cmd::run(analysis, code),
        Some(_) => return analysis.run_here(code),
        None => match detect(code.sketch()) {
            Sign::Bash => return analysis.run_here(code),
            Sign::Cmd => cmd::run,
            Sign::Windows | Sign::PowerShell => powershell::run,
        },
    };
    let before = analysis.shell.clone();
    run_as(analysis, code);
    analysis.shell = before;
    // The shell may be bash all the same, which runs every line before the first that it cannot parse.
    let text = code.sketch();
    let error = crate::shell::parse(text, analysis.depth_left()).problem_at;
    let end = error.map_or(text.len(), |at| text[..text.floor_char_boundary(at)].rfind('\n').unwrap_or(0));
    analysis.run_here(&code.derive(&text[..end]));
}

/// One pass over the words as bash would split them, so that quoted text and comments say nothing.
fn detect(text: &str) -> Sign {
    // Only bash has here-documents, and what is in one is data.
    let end = text.find("<<");
    let mut rest = &text[..end.unwrap_or(text.len())];
    let (mut found, mut command) = (Sign::Bash, "");
    while let Some(&first) = rest.as_bytes().first() {
        let length = match first {
            b'#' => rest.find('\n').unwrap_or(rest.len()),
            b' ' | b'\t' | b'\r' => 1,
            b'\n' | b';' | b'|' | b'&' | b'(' | b')' => {
                command = "";
                1
            }
            _ => {
                let (word, after) = rest.split_at(word_length(rest.as_bytes()));
                let sign = if command.is_empty() { command_sign(word, after) } else { argument_sign(command, word) };
                if sign == Sign::PowerShell || has_environment_drive(word) {
                    return Sign::PowerShell;
                }
                found = if sign > found { sign } else { found };
                command = match word {
                    "{" if command.is_empty() || listed("do else function .", command) => "",
                    _ if command.is_empty() => word,
                    _ => command,
                };
                word.len()
            }
        };
        rest = &rest[length..];
    }
    found
}

fn word_length(text: &[u8]) -> usize {
    let (mut at, mut quote) = (0, None);
    while let Some(&byte) = text.get(at) {
        match (quote, byte) {
            (None | Some(b'"' | b')'), b'\\') => at += 1,
            (Some(closer), _) if byte == closer => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            // The elements of an array are not commands.
            (None, b'(') if text[..at].ends_with(b"=") && text[0] != b'$' => quote = Some(b')'),
            (None, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'|' | b'&' | b'(' | b')') => break,
            _ => {}
        }
        at += 1;
    }
    at.min(text.len())
}

fn command_sign(word: &str, after: &str) -> Sign {
    let is_assigned = |name: &str| name.split('=').next().is_some_and(is_name) && name.contains('=');
    match word.as_bytes()[0] {
        b'$' if is_name(&word[1..]) && after.starts_with(" = ") || is_assigned(&word[1..]) => Sign::PowerShell,
        b'[' if word.contains("]::") => Sign::PowerShell,
        b'@' if word.starts_with("@'") || word.starts_with("@\"") => Sign::PowerShell,
        b'@' if word.eq_ignore_ascii_case("@echo") => Sign::Cmd,
        // PowerShell sends a string down the pipe, where bash would look for a program.
        b'"' | b'\'' if word.contains(' ') && after.starts_with(" | ") => Sign::Windows,
        _ if word.len() > 32 => path_sign(word),
        _ if word.contains('-') && powershell::is_cmdlet(word) => Sign::PowerShell,
        _ => match word.to_ascii_lowercase().as_str() {
            // Elixir's shell has the same name.
            "iex" if after.trim_start().starts_with(['(', '$', '"', '\'']) || after.trim().is_empty() => Sign::Windows,
            "if" | "while" | "switch"
                if [" ($", " (!$", " (-not ", " -Regex ", " -File "].iter().any(|start| after.starts_with(start))
                    && !after.starts_with(" ($(") =>
            {
                Sign::PowerShell
            }
            name if listed(POWERSHELL_COMMANDS, name) => Sign::PowerShell,
            name if listed(SHARED_COMMANDS, name) => Sign::Windows,
            _ => path_sign(word),
        },
    }
}

fn argument_sign(command: &str, word: &str) -> Sign {
    let is_one_of = |names| command.len() < 8 && listed(names, &command.to_ascii_lowercase());
    let is_variable = |text: &str| {
        let name = text.strip_prefix('%').and_then(|text| text.split_once('%')).map_or("", |(name, _)| name);
        name.len() > 2 && is_name(name)
    };
    match word.as_bytes() {
        [b'-', ..] if is_one_of(ALIASES) && is_powershell_parameter(word) => Sign::PowerShell,
        [b'/', _] | [b'/', _, b'/', _] if is_one_of("rd rmdir del erase copy move for cd") => Sign::Cmd,
        [b'%', ..] if is_variable(word) && is_one_of("echo type cd set rd rmdir del erase copy move cmd cmd.exe") => {
            Sign::Cmd
        }
        [b'%', ..] if is_variable(word) && word.contains("%\\") => Sign::Cmd,
        [b'"', b'%', ..] if is_variable(&word[1..]) && is_one_of("type rd rmdir del erase copy move") => Sign::Cmd,
        [b'e' | b'E', _, _, b':', ..] if word[..3].eq_ignore_ascii_case("env") && is_one_of(ALIASES) => {
            Sign::PowerShell
        }
        b"exist" | b"EXIST" if is_one_of("if") => Sign::Cmd,
        // Only bash would expand or unescape these before cmd sees them.
        [first, ..] if is_one_of("cmd cmd.exe") && !b"\"'".contains(first) && word.contains(['*', '\\']) => {
            Sign::Windows
        }
        // Bash's `type` is asked about programs, not about files.
        _ if command == "type" && (word.starts_with('.') || word.contains('\\')) => Sign::Windows,
        _ => path_sign(word),
    }
}

/// A path with backslashes, which mean something else to bash.
fn path_sign(word: &str) -> Sign {
    let Some((start, rest)) = word.split_once('\\') else { return Sign::Bash };
    let is_below_home = start.ends_with("$HOME") && !start.contains('\'') && !rest.starts_with(['n', 'r', 't']);
    let is_path = is_below_home || path::has_drive(start) || listed(". .. ~ $HOME $home $PWD $pwd", start);
    let is_name_next = rest.bytes().next().is_none_or(|next| next.is_ascii_alphanumeric() || b"._*".contains(&next));
    if is_path && is_name_next { Sign::Windows } else { Sign::Bash }
}

/// `$env:NAME` where a shell would expand it.
fn has_environment_drive(word: &str) -> bool {
    word.match_indices('$').take(4).any(|(at, _)| {
        let name = word[at + 1..].trim_start_matches('{').as_bytes();
        let is_drive = name.get(..4).is_some_and(|drive| drive.eq_ignore_ascii_case(b"env:"));
        is_drive && name.get(4).is_some_and(u8::is_ascii_alphabetic) && !word[..at].contains(['\'', '\\'])
    })
}
