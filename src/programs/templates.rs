//! `jq` and `envsubst`, which can put the environment's variables into what they print.

use super::options::Options;
use super::{Call, Table, read_operands};
use crate::analysis::Analysis;
use crate::text::listed;
use crate::value::{Source, Stream, Value};

pub const PROGRAMS: Table = &[("jq yq gojq jaq tomlq xq", query), ("envsubst", substitute)];

fn substitute(analysis: &mut Analysis, call: &Call) {
    let mut template = analysis.take_input();
    let names = call.arguments.first().cloned().unwrap_or_else(|| analysis.text(&template));
    template.append(&mentioned_variables(analysis, names.sketch()));
    analysis.print(template.obscured());
}

/// The variables of the environment that a text names as `$NAME` or `${NAME}`.
pub(super) fn mentioned_variables(analysis: &Analysis, text: &str) -> Stream {
    named_variables(analysis, &text.replace("${", "$"), "$")
}

fn query(analysis: &mut Analysis, call: &Call) {
    let (mut arguments, mut included, mut rest) = (Vec::new(), Stream::unknown(), call.arguments);
    while let [first, more @ ..] = rest {
        rest = more;
        match (first.sketch(), more) {
            ("--arg" | "--argjson", [_, value, ..]) => included.append(&value.clone().into()),
            ("--rawfile" | "--slurpfile", [_, file, ..]) => included.append(&analysis.read(file)),
            _ => {
                arguments.push(first.clone());
                continue;
            }
        }
        rest = &more[2..];
    }
    let options = Options::read(&arguments, "--indent -o -p --output-format --input-format");
    let operands = options.after(usize::from(listed("e eval ea eval-all", options.word(0))));
    let has_only_file = call.name == "yq"
        && !analysis.has_input()
        && matches!(operands, [only] if analysis.exists(&analysis.file(only)) == Some(true) && only != ".");
    let (filter, files) = operands.split_at(usize::from(!has_only_file).min(operands.len()));
    if call.name == "yq" && options.has("-i --inplace") {
        return analysis.rewrite(files);
    }
    let filter = filter.first().map_or("", Value::sketch).trim();
    if listed("env $ENV", filter) {
        included.append(&analysis.environment_listing(false, &[]));
    }
    included.append(&named_variables(analysis, &filter.replace(".env.", "").replace("$ENV.", "env."), "env."));
    let reads_nothing = options.has("-n --null-input") && !filter.contains("input");
    let input = if reads_nothing { Stream::default() } else { read_operands(analysis, files) };
    let last = filter.rsplit('|').next().unwrap_or_default().trim();
    let shows_no_value = listed("keys keys[] keys_unsorted length type empty", last) || last.starts_with("has(");
    if !shows_no_value || filter.contains(',') || input.sources.contains(&Source::Network) {
        included.append(&input);
    }
    analysis.print(included.obscured());
}

/// The variables of the environment whose names follow `marker` in a text.
fn named_variables(analysis: &Analysis, text: &str, marker: &str) -> Stream {
    let names =
        text.split(marker).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
    let names: Vec<_> = names.take(256).map(String::from).collect();
    if names.is_empty() { Stream::default() } else { analysis.environment_listing(false, &names) }
}
