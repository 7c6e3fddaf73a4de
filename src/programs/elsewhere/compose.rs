//! What a Compose file says about where a service's files are.

use crate::analysis::Analysis;
use crate::path;
use crate::programs::options::Options;
use crate::value::{HOLE, Value};

const USUAL_FILES: &str = "compose.yaml compose.yml docker-compose.yaml docker-compose.yml";

/// A service's mounts and working folder, as options for `run`. Only the short form in block style is read.
pub fn service_options(analysis: &Analysis, global: &Options, service: &str) -> Vec<Value> {
    let mut files: Vec<_> = global.values("-f --file").cloned().collect();
    if files.is_empty() {
        files
            .extend(USUAL_FILES.split(' ').map(Value::from).find(|file| analysis.kind(&analysis.file(file)).is_some()));
    }
    let Some(first) = files.first().map(|file| analysis.file(file).named) else { return Vec::new() };
    let mut options = Vec::new();
    for text in files.iter().map(|file| analysis.read_text(file)) {
        let lines: Vec<_> = text.sketch().lines().filter(|line| !scalar(line).is_empty()).collect();
        let settings = under(under(&lines, "services"), service);
        for volume in under(settings, "volumes").iter().filter_map(|line| line.trim().strip_prefix("- ")).map(scalar) {
            let volume = match volume.strip_prefix("${PWD}").or(volume.strip_prefix("$PWD")) {
                Some(rest) => format!(".{rest}"),
                None if volume.starts_with('.') => format!("{}/{volume}", path::parent(&first)),
                None => volume.replace('$', &HOLE.to_string()),
            };
            options.extend(["-v".into(), volume.into()]);
        }
        let folder = settings.iter().find_map(|line| line.trim().strip_prefix("working_dir:"));
        options.extend(folder.into_iter().flat_map(|folder| ["-w".into(), scalar(folder).into()]));
    }
    options
}

/// The lines that belong to a key of the mapping that `lines` are.
fn under<'a, 't>(lines: &'a [&'t str], key: &str) -> &'a [&'t str] {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let level = lines.first().map_or(0, |line| indent(line));
    let is_key =
        |line: &&str| indent(line) == level && line.trim().split_once(':').is_some_and(|(name, _)| name == key);
    let rest = lines.iter().position(is_key).map_or(&[][..], |at| &lines[at + 1..]);
    // A list may be as far left as its key.
    let is_inside = |line: &&&str| indent(line) > level || indent(line) == level && line.trim().starts_with("- ");
    &rest[..rest.iter().take_while(is_inside).count()]
}

fn scalar(text: &str) -> &str {
    text.split('#').next().unwrap_or_default().trim().trim_matches(['"', '\''])
}
