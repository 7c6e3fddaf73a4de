//! What a Compose file says about where a service's files are.

use crate::analysis::Analysis;
use crate::places::secrets::names_a_secret;
use crate::programs::options::Options;
use crate::programs::templates::mentioned_variables;
use crate::value::{HOLE, Source, Value};
use crate::{path, yaml};

const USUAL_FILES: &str = "compose.yaml compose.yml docker-compose.yaml docker-compose.yml";

fn compose_files(analysis: &Analysis, global: &Options) -> Vec<Value> {
    let mut files: Vec<_> = global.values("-f --file").cloned().collect();
    if files.is_empty() {
        let exists = |file: &Value| analysis.kind(&analysis.file(file)).is_some();
        let found = |names: &str| names.split(' ').map(Value::from).find(exists);
        files.extend([found(USUAL_FILES), found(&USUAL_FILES.replace(".y", ".override.y"))].into_iter().flatten());
    }
    files
}

/// `config` prints the services with their `env_file`s read in, and with the variables of `.env` filled in.
pub fn print_config(analysis: &mut Analysis, global: &Options) {
    let options = Options::read(global.after(1), "--format -o --output");
    if options.has_other_than("--format --resolve-image-digests --no-normalize --no-path-resolution --no-consistency") {
        return;
    }
    for file in compose_files(analysis, global) {
        let (text, named) = (analysis.read_text(&file), analysis.file(&file).named);
        let beside = |name: &str| Value::from(path::join(path::parent(&named), name));
        for (_, service) in yaml::parse(text.sketch()).get("services").entries.iter() {
            for item in service.get("env_file").items() {
                let name = if item.text.is_empty() { item.get("path").text } else { item.text.clone() };
                analysis.print(analysis.read(&beside(&name)).obscured());
            }
        }
        analysis.scoped(|analysis| {
            analysis.load_dotenv(&global.value("--env-file").cloned().unwrap_or_else(|| beside(".env")));
            let mut used = mentioned_variables(analysis, text.sketch()).obscured();
            used.sources.retain(|source| matches!(source, Source::Listed(name, _) if names_a_secret(name)));
            analysis.print(used);
        });
    }
}

/// A service's mounts and working folder, as options for `run`.
pub fn service_options(analysis: &Analysis, global: &Options, service: &str) -> Vec<Value> {
    let files = compose_files(analysis, global);
    let Some(first) = files.first().map(|file| analysis.file(file).named) else { return Vec::new() };
    let (mut options, mut folder, mut project_mount) = (Vec::new(), None, None);
    for text in files.iter().map(|file| analysis.read_text(file)) {
        let settings = yaml::parse(text.sketch()).get("services").get(service);
        for volume in settings.get("volumes").items() {
            let long = || format!("{}:{}", volume.get("source").text, volume.get("target").text);
            let volume = interpolated(analysis, &if volume.text.is_empty() { long() } else { volume.text.to_string() });
            let Some((source, inside)) = volume.split_once(':').filter(|(source, _)| !source.is_empty()) else {
                continue;
            };
            let source = if source.starts_with('.') { path::join(path::parent(&first), source) } else { source.into() };
            if path::within(analysis.folder(), &source) {
                project_mount = inside.split(':').next().map(Value::from);
            }
            options.extend(["-v".into(), format!("{source}:{inside}").into()]);
        }
        folder = settings.get("working_dir").items().next().map(|folder| Value::from(&*folder.text)).or(folder);
    }
    // An image that is made for a project starts where the project is mounted.
    options.extend(folder.or(project_mount).into_iter().flat_map(|folder| ["-w".into(), folder]));
    options
}

/// Fills in `$NAME`, `${NAME}` and `${NAME:-default}`.
fn interpolated(analysis: &Analysis, text: &str) -> String {
    let mut pieces = text.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |done, piece| {
        let name_end = |text: &str| text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len());
        let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let (inside, rest) = braced.unwrap_or_else(|| piece.split_at(name_end(piece)));
        let (name, default) = inside.split_at(name_end(inside));
        let default = default.trim_start_matches(':').strip_prefix('-').map(Value::from);
        done + analysis.assigned(name).or(default).unwrap_or_else(|| HOLE.to_string().into()).sketch() + rest
    })
}
