//! Shells, and scripts that are started by their path.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::shell::Settings;
use crate::text::listed;
use crate::value::{Chunk, Source, Value};
use crate::{path, rules};

pub const PROGRAMS: Table = &[("sh bash zsh dash ksh ash mksh fish csh tcsh rbash yash", shell)];

const SCRIPT_EXTENSIONS: &str = "sh bash zsh run py js mjs rb pl php ps1";

fn shell(analysis: &mut Analysis, call: &Call) {
    let mut settings = Settings::default();
    settings.follow(call.name);
    let (letters, operands) = settings.read(call.arguments);
    let own_name = [Value::from(call.name)];
    match operands {
        [code, argv @ ..] if letters.contains('c') => {
            analysis.run_script(code, None, if argv.is_empty() { &own_name } else { argv }, settings);
        }
        [file, ..] if !letters.contains('s') => {
            analysis.run_script(&analysis.read_text(file), Some(file), operands, settings)
        }
        _ if analysis.has_input() => {
            let input = analysis.take_input();
            let file = input.only_file();
            analysis.run_script(&analysis.text(&input), file.as_ref(), &[&own_name, operands].concat(), settings);
        }
        _ => {}
    }
}

/// Runs the file that `argv` starts with, if it is a script.
#[inline(never)]
pub(super) fn run_file(analysis: &mut Analysis, argv: &[Value]) -> bool {
    let content = analysis.read(&argv[0]);
    let has_script_name = listed(SCRIPT_EXTENSIONS, path::extension(argv[0].sketch()));
    if content.sources.contains(&Source::Network) && has_script_name && analysis.text(&content).known().is_none() {
        analysis.breach(rules::code::DOWNLOADED, "");
    }
    // Only the start of a file is read, since most programs are not scripts.
    let start = match content.chunks.first() {
        Some(Chunk::Disk(file) | Chunk::Searched(file, _)) => {
            analysis.world.head(file, 256).filter(|start| !start.contains('\0')).unwrap_or_default()
        }
        Some(Chunk::Text(text)) => text.chars().take(256).take_while(|&character| character != '\0').collect(),
        None => String::new(),
    };
    let interpreter: Vec<Value> = match start.lines().next().map(|line| line.strip_prefix("#!")) {
        Some(Some(line)) => line.split_whitespace().map(Value::from).collect(),
        Some(None) if !has_script_name || argv[0].sketch().ends_with("sh") => vec!["sh".into()],
        _ => return false,
    };
    analysis.run(&[&interpreter, argv].concat());
    true
}
