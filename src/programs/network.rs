//! Programs that download and upload.

use super::{Call, Table};
use crate::analysis::Analysis;
use crate::effect::{Effect, Sink, WriteMode};
use crate::path;
use crate::text::listed;
use crate::value::{Source, Stream, Value};

pub const PROGRAMS: Table = &[
    ("curl", curl),
    ("wget wget2", wget),
    ("http https xh xhs", httpie),
    ("nc ncat netcat socat telnet lynx w3m links websocat", |analysis, _| {
        upload(analysis, &"-".into());
        download(analysis, None);
    }),
    ("mail mailx sendmail mutt", |analysis, call| {
        call.options("-a -A -s").values("-a -A").chain([&"-".into()]).for_each(|file| upload(analysis, file));
    }),
    ("aws gsutil gcloud az azcopy rclone s3cmd mc gh glab docker podman kubectl", upload_subcommand),
];

const CURL_DATA: &str = "-d --data --data-binary --data-ascii --data-urlencode --data-raw --json -F --form";
const CURL_VALUED: &str =
    "-o --output --output-dir -T --upload-file -H --header -X --request -u --user -A --user-agent -e -b
    -c -x -m -w -K -E -D -r -U -C --url --cert --key --cacert --netrc-file --config --max-time --connect-timeout --retry
    --write-out --proto --resolve --cookie --cookie-jar --proxy";

/// Text from the network is printed, or saved in a file.
pub(super) fn download(analysis: &mut Analysis, file: Option<&Value>) {
    analysis.emit(Effect::Fetch);
    let text = Stream::unknown_from(vec![Source::Network]);
    match file.filter(|file| *file != "-") {
        Some(file) => analysis.write(file, WriteMode::Replace, text),
        None => analysis.print(text),
    }
}

fn upload(analysis: &mut Analysis, file: &Value) {
    let content = if file == "-" { analysis.take_input() } else { analysis.read(file) };
    analysis.reveal(&content.sources, &Sink::Network);
}

/// A variable in a request is a secret being used. A file put there by a substitution is being sent away.
fn upload_text(analysis: &mut Analysis, text: &Value) {
    if analysis.site.text().contains("$(") || analysis.site.text().contains('`') {
        analysis.reveal(&text.sources, &Sink::Network);
    }
}

fn saved_name(folder: Option<&Value>, url: &Value) -> Value {
    let name = path::name(url.sketch().split(['?', '#']).next().unwrap_or_default());
    format!("{}/{}", folder.map_or(".", Value::sketch), if name.is_empty() { "index.html" } else { name }).into()
}

fn curl(analysis: &mut Analysis, call: &Call) {
    let options = call.options(&format!("{CURL_DATA} {CURL_VALUED}"));
    options.values("-T --upload-file").for_each(|file| upload(analysis, file));
    for data in options.values(CURL_DATA) {
        let after_name = data.sketch().split_once('=').map_or(data.sketch(), |(_, value)| value);
        let file = after_name.strip_prefix(['@', '<']).or(data
            .sketch()
            .split_once('@')
            .filter(|(name, _)| crate::text::is_name(name))
            .map(|(_, file)| file));
        match file {
            Some(file) => upload(analysis, &file.split(';').next().unwrap_or_default().trim_matches('"').into()),
            None => upload_text(analysis, data),
        }
    }
    let configured = (options.operands.is_empty() && options.has("-K --config")).then(Value::unknown);
    for url in options.operands.iter().chain(options.values("--url")).chain(&configured) {
        let named = options.has("-O --remote-name").then(|| saved_name(options.value("--output-dir"), url));
        match (url.strip_prefix("file://"), options.value("-o --output").or(named.as_ref())) {
            (Some(file), Some(output)) => analysis.write(output, WriteMode::Replace, analysis.read(&file)),
            (Some(file), None) => analysis.print(analysis.read(&file)),
            (None, output) => download(analysis, output),
        }
    }
}

fn wget(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-O --output-document -P --directory-prefix -o -a -U -T -t -e -i --header --post-file --body-file --post-data --body-data");
    options.values("--post-file --body-file").for_each(|file| upload(analysis, file));
    options.values("--post-data --body-data").for_each(|data| upload_text(analysis, data));
    let from_file = options.has("-i --input-file").then(Value::unknown);
    for url in options.operands.iter().chain(&from_file) {
        let named = saved_name(options.value("-P --directory-prefix"), url);
        // Left to choose a name, it never replaces a file.
        let unused = if analysis.kind(&analysis.file(&named)).is_none() { named } else { "/dev/null".into() };
        download(analysis, options.value("-O --output-document").or(Some(&unused)));
    }
}

fn httpie(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-o --output -a --auth -A --cert --cert-key --session");
    let files = options
        .after(1)
        .iter()
        .filter_map(|item| item.sketch().split_once('@'))
        .filter(|(name, _)| !name.contains('/'));
    files.map(|(_, file)| file.into()).chain(["-".into()]).for_each(|file| upload(analysis, &analysis.tilde(&file)));
    download(analysis, options.value("-o --output"));
}

/// `aws s3 cp`, `gh gist create` and the like. A container or bucket is another place for a secret to be.
fn upload_subcommand(analysis: &mut Analysis, call: &Call) {
    let options = call.options(
        "--exclude --include --profile --kubeconfig --config --env-file --key-file -f --file --body -F --body-file",
    );
    let copied = ["cp", "mv", "sync", "rsync", "copy", "copyto", "put"]
        .into_iter()
        .filter(|_| !listed("exec run", options.word(0)));
    let copied = copied
        .filter_map(|verb| options.subcommand(verb)?.split_last())
        .find(|(destination, _)| destination.sketch().contains(':'));
    let attached = ["gist create", "snippet create", "release upload", "release create"]
        .into_iter()
        .find_map(|words| options.subcommand(words));
    let mut files: Vec<_> = copied.map(|(_, sources)| sources).or(attached).unwrap_or_default().to_vec();
    files.extend(attached.filter(|files| files.is_empty()).map(|_| "-".into()));
    if listed("gh glab", call.name) && listed("issue pr mr release", options.word(0)) {
        files.extend(options.values("-F --body-file").cloned());
        options.values("--body").for_each(|body| upload_text(analysis, body));
    } else if options.subcommand("put-object").or(options.subcommand("blob upload")).is_some() {
        files.extend(options.values("--body -f --file").cloned());
    }
    files.iter().filter(|_| !options.has("--dryrun --dry-run --help")).for_each(|file| upload(analysis, file));
}
