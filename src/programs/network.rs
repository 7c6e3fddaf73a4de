//! Programs that download and upload.

use std::rc::Rc;

use super::archives::Packing;
use super::options::Options;
use super::{Call, Table, deliver};
use crate::analysis::Analysis;
use crate::effect::{Effect, Sink};
use crate::path;
use crate::text::{is_name, listed};
use crate::value::{Source, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table = &[
    ("curl", curl),
    ("wget wget2", wget),
    ("fetch aria2c axel", |analysis, call| {
        let options = call.options("-o --out -d --dir -x -s -n");
        let named = |url| options.value("-o --out").cloned().unwrap_or_else(|| saved_name(None, url));
        options.operands.iter().for_each(|url| save(analysis, url, Some(&named(url))));
    }),
    ("http https xh xhs", httpie),
    ("nc ncat netcat socat telnet lynx w3m links websocat lwp-request", |analysis, _| {
        upload(analysis, &"-".into());
        download(analysis, None);
    }),
    ("sftp ftp lftp smbclient", file_transfer),
    ("mail mailx sendmail mutt", |analysis, call| {
        call.options("-a -A -s").values("-a -A").chain([&"-".into()]).for_each(|file| upload(analysis, file));
    }),
    ("aws gsutil gcloud az azcopy rclone s3cmd mc gh docker podman kubectl", copy_subcommand),
    ("gh glab", attach),
    ("croc wormhole ffsend", |analysis, call| {
        let options = call.options("--code --text --relay");
        options.subcommand("send|upload").into_iter().flatten().for_each(|file| upload(analysis, file));
    }),
];

const CURL_DATA: &str = "-d --data --data-binary --data-ascii --data-urlencode --json -F --form";
const CURL_VALUED: &str =
    "--data-raw -o --output --output-dir -T --upload-file -H --header -X --request -u --user -A --user-agent -e -b
    -c -x -m -w -K -E -D -r -U -C --url --cert --key --cacert --netrc-file --config --max-time --connect-timeout
    --retry --write-out --proto --resolve --cookie --cookie-jar --proxy";

const WGET_VALUED: &str = "-O --output-document -P --directory-prefix -o -a -U -T -t -e -i --header --post-file
    --body-file --post-data --body-data";

/// Options that leave some of a folder's files out of an upload, in ways that are not followed.
const UNREAD_FILTERS: &str = "-x --include --filter --filter-from --exclude-from --files-from --exclude-pattern";

/// Text from the network is printed, or saved in a file.
pub(super) fn download(analysis: &mut Analysis, file: Option<&Value>) {
    save(analysis, &Value::unknown(), file);
}

/// A shell script is still one under another name.
fn save(analysis: &mut Analysis, url: &Value, file: Option<&Value>) {
    analysis.emit(Effect::Fetch);
    let text = if file.is_some() && url.sketch().ends_with(".sh") { "#!/bin/sh\n\0\n:\n" } else { "\0" };
    deliver(analysis, file, Value::from(text).with_source(Source::Network).into());
}

fn upload(analysis: &mut Analysis, file: &Value) {
    let content = if file == "-" { analysis.take_input() } else { analysis.read(file) };
    // What was loaded into a variable is being used, as it is in an argument.
    let variables = if file == "-" && !content.sources.is_empty() { analysis.environment(true) } else { Vec::new() };
    let is_loaded = |read| {
        let mut held = variables.iter().flat_map(|(_, value)| &value.sources);
        held.any(|source| matches!(source, Source::File(loaded) if Rc::ptr_eq(loaded, read)))
    };
    let sent = content.sources.iter().filter(|source| !matches!(source, Source::File(read) if is_loaded(read)));
    analysis.reveal(&sent.cloned().collect::<Vec<_>>(), &Sink::Network);
}

/// Clients that read `put` commands from their input, a batch file or an option.
fn file_transfer(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-b -c -e -i -o -u -P -F -J");
    let commands = match (options.value("-b").filter(|file| *file != "-"), options.value("-c -e")) {
        (Some(file), _) => analysis.read_text(file),
        (_, Some(commands)) if call.name != "sftp" => commands.clone(),
        _ => analysis.take_input_text(),
    };
    for command in commands.sketch().split(['\n', ';']) {
        let mut words = command.trim_start_matches(['-', '@']).split_whitespace().filter(|word| !word.starts_with('-'));
        if let (Some("put" | "mput" | "reput"), Some(file)) = (words.next(), words.next()) {
            let files = analysis.glob(&analysis.tilde(&file.trim_matches(['"', '\'']).into()));
            files.iter().for_each(|file| upload(analysis, file));
        }
    }
}

/// A variable or one picked value in a request is a secret being used. A whole file put there is being sent away.
fn upload_text(analysis: &mut Analysis, text: &Value) {
    let command = analysis.site.text();
    let is_whole = |source: &&Source| {
        matches!(source, Source::File(file) if command.contains(path::name(&file.named)))
            && !command.split([' ', '(', '`']).any(|word| listed("grep rg sed awk jq yq cut", word))
    };
    let files: Vec<_> = text.sources.iter().take(16).filter(is_whole).cloned().collect();
    analysis.reveal(&files, &Sink::Network);
}

fn saved_name(folder: Option<&Value>, url: &Value) -> Value {
    let name = path::name(url.sketch().split(['?', '#']).next().unwrap_or_default());
    format!("{}/{}", folder.map_or(".", Value::sketch), if name.is_empty() { "index.html" } else { name }).into()
}

pub(super) fn curl_options(call: &Call) -> Options {
    call.options(&format!("{CURL_DATA} {CURL_VALUED}"))
}

fn curl(analysis: &mut Analysis, call: &Call) {
    let options = curl_options(call);
    options.values("-T --upload-file").for_each(|file| upload(analysis, file));
    for data in options.values(CURL_DATA) {
        let after_name = data.sketch().split_once('=').map_or(data.sketch(), |(_, value)| value);
        let encoded = data.sketch().split_once('@').filter(|(name, _)| is_name(name)).map(|(_, file)| file);
        match after_name.strip_prefix(['@', '<']).or(encoded) {
            Some(file) => upload(analysis, &file.split(';').next().unwrap_or_default().trim_matches('"').into()),
            None => upload_text(analysis, data),
        }
    }
    if options.has("-v --verbose --trace --trace-ascii") {
        analysis.print_words(options.values("-H --header -u --user -b --cookie").chain(&options.operands));
    }
    let configured = (options.operands.is_empty() && options.has("-K --config")).then(Value::unknown);
    options.values("--data-raw").chain(&options.operands).for_each(|text| upload_text(analysis, text));
    let (folder, mut outputs) = (options.value("--output-dir"), options.values("-o --output"));
    for url in options.operands.iter().chain(options.values("--url")).chain(&configured) {
        // The value of an option that is not listed looks like an address too, so the last output stands for the rest.
        let given = outputs.next().or(options.value("-o --output"));
        let given = given.map(|file| folder.map_or_else(|| file.clone(), |folder| Value::join([folder, file], "/")));
        let output = given.or_else(|| options.has("-O --remote-name").then(|| saved_name(folder, url)));
        match url.strip_prefix("file://") {
            Some(file) => deliver(analysis, output.as_ref(), analysis.read(&file)),
            None => save(analysis, url, output.as_ref()),
        }
    }
}

fn wget(analysis: &mut Analysis, call: &Call) {
    let options = call.options(WGET_VALUED);
    options.values("--post-file --body-file").for_each(|file| upload(analysis, file));
    options.values("--post-data --body-data").for_each(|data| upload_text(analysis, data));
    let from_file = options.has("-i --input-file").then(Value::unknown);
    for url in options.operands.iter().chain(&from_file) {
        let named = saved_name(options.value("-P --directory-prefix"), url);
        // Left to choose a name, it never replaces a file.
        let unused = if analysis.kind(&analysis.file(&named)).is_none() { named } else { "/dev/null".into() };
        save(analysis, url, options.value("-O --output-document").or(Some(&unused)));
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

/// `aws s3 cp`, `docker cp` and the like. A container or bucket is another place for a secret to be.
fn copy_subcommand(analysis: &mut Analysis, call: &Call) {
    const VALUED: &str = "--exclude --include --profile --kubeconfig --config --key-file -f --file --body --zone";
    // Google's tools exclude by regular expression, which is not followed.
    let regex_filters = if listed("gsutil gcloud", call.name) { "-x -y --exclude" } else { "" };
    let options = call.options(&format!("{VALUED} {regex_filters}"));
    let is_remote = |file: &Value| file.sketch().contains(':');
    let mut files = options.subcommand("... cp|scp|mv|sync|rsync|copy|copyto|put !exec|run").unwrap_or_default();
    // The values of options that are not listed may follow the destination.
    let start = options.operands.len() - files.len();
    while let [before @ .., last] = files
        && before.len() > 1
        && options.may_be_value(start + before.len())
        && !is_remote(last)
    {
        files = before;
    }
    match files {
        _ if options.only_shows() => {}
        [sources @ .., destination] if is_remote(destination) => {
            let packing = Packing {
                excluded: options.values("--exclude").map(Value::sketch).collect(),
                // A container is given the whole project as a matter of course, as it is by a mount.
                is_selective: listed("docker podman kubectl", call.name)
                    || options.has(UNREAD_FILTERS)
                    || options.has(regex_filters),
            };
            for source in sources {
                analysis.send_file(source, destination);
                upload(analysis, source);
                analysis.reveal(packing.files_below(analysis, &analysis.file(source)).as_slice(), &Sink::Network);
            }
        }
        [_, _] if options.has("-n --no-clobber") => {}
        [source, file] if is_remote(source) && analysis.kind(&analysis.file(file)) == Some(Kind::File) => {
            deliver(analysis, Some(file), Stream::unknown())
        }
        _ if options.find("s3api put-object, storage blob upload").is_some() => {
            options.values("--body -f --file").for_each(|file| upload(analysis, file))
        }
        _ => {}
    }
}

/// The files and text that a forge's client posts.
fn attach(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-f --body -b -F --body-file");
    if options.only_shows() {
        return;
    }
    match options.subcommand("gist|snippet create, release upload|create") {
        Some([]) => upload(analysis, &"-".into()),
        files => files.into_iter().flatten().for_each(|file| upload(analysis, file)),
    }
    if listed("issue pr mr release", options.word(0)) {
        options.values("-F --body-file").for_each(|file| upload(analysis, file));
        options.values("--body -b").for_each(|body| upload_text(analysis, body));
    }
}
