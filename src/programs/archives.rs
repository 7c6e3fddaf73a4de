//! Packing, compressing, encrypting and key making.

use super::options::Options;
use super::{Call, Table, deliver, read_operands};
use crate::analysis::Analysis;
use crate::effect::{Effect, Means, Sink, WriteMode};
use crate::text::listed;
use crate::value::{Stream, Value};
use crate::{path, pattern};

pub const PROGRAMS: Table = &[
    ("tar gtar bsdtar", tar),
    ("zip", zip),
    ("unzip", |analysis, call| unpack(analysis, call.options("-d").value("-d"))),
    ("gpg gpg2 age", |analysis, call| {
        call.options("-o --output")
            .value("-o --output")
            .into_iter()
            .for_each(|file| deliver(analysis, Some(file), Stream::unknown()));
    }),
    ("7z 7za 7zz rar", |analysis, call| {
        let options = call.options("");
        if listed("a u", options.word(0)) {
            pack(
                analysis,
                options.operands.get(1),
                options.after(2),
                &[],
                options.has("-d") && call.arguments.contains(&"-sdel".into()),
            );
        }
    }),
    ("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli pigz", compress),
    ("openssl", openssl),
    ("ssh-keygen", ssh_keygen),
];

fn pack(analysis: &mut Analysis, archive: Option<&Value>, members: &[Value], excluded: &[&Value], removes: bool) {
    let is_excluded = |member: &Value| {
        excluded.iter().any(|glob| {
            [member.sketch(), path::name(member.sketch())].iter().any(|name| pattern::matches(glob.sketch(), name))
        })
    };
    for member in members.iter().filter(|member| !is_excluded(member)) {
        let sources = analysis.read(member).sources;
        analysis.reveal(&sources, &Sink::Archive);
        if removes {
            analysis.delete(member, true, Means::Remove);
        }
    }
    deliver(analysis, archive, Stream::unknown());
}

fn tar(analysis: &mut Analysis, call: &Call) {
    let mut arguments = call.arguments.to_vec();
    // The first argument may be a cluster with no dash, whose `f` takes the next argument wherever it stands.
    if let Some(first) = arguments.first_mut().filter(|first| !first.sketch().starts_with('-')) {
        let file = if first.sketch().contains('f') { "f" } else { "" };
        *first = format!("-{}{file}", first.sketch().replace('f', "")).into();
    }
    let options = Options::read(
        &arguments,
        "-f --file -C --directory --exclude -X --exclude-from -T --files-from -I --transform",
    );
    if options.has("-c -r -u --create --append --update") {
        let folder = options.value("-C --directory").map_or(".", Value::sketch);
        let members: Vec<_> =
            options.operands.iter().map(|member| member.derive(path::anchor(folder, member.sketch()))).collect();
        let excluded: Vec<_> = options.values("--exclude").collect();
        pack(analysis, options.value("-f --file"), &members, &excluded, options.has("--remove-files"));
    } else if options.has("-O --to-stdout") {
        let mut content = analysis.take_input();
        options.operands.iter().for_each(|member| content.append(&analysis.read(member)));
        analysis.print(content.obscured());
    } else if options.has("-x --extract") {
        unpack(analysis, options.value("-C --directory"));
    }
}

fn zip(analysis: &mut Analysis, call: &Call) {
    let exclusions = call.arguments.iter().position(|argument| listed("-x --exclude", argument.sketch()));
    let (arguments, excluded) = call.arguments.split_at(exclusions.unwrap_or(call.arguments.len()));
    let options = Options::read(arguments, "-P -b -n");
    if !options.has("-d --delete") {
        pack(analysis, None, options.after(1), &excluded.iter().collect::<Vec<_>>(), options.has("-m --move"));
    }
}

fn compress(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-o -S -T");
    if options.operands.is_empty() || options.has("-c --stdout --to-stdout") {
        let input = read_operands(analysis, &options.operands);
        analysis.print(input.obscured());
    } else if !options.has("-k --keep -l --list -t --test") && !listed("zstd unzstd lz4 brotli", call.name) {
        super::files::put_away(analysis, &options.operands);
    }
}

/// What an archive holds is not known, but where it goes is.
fn unpack(analysis: &mut Analysis, folder: Option<&Value>) {
    let target = analysis.file(folder.unwrap_or(&".".into()));
    analysis.emit(Effect::Write { target, mode: WriteMode::Create, rule: None });
}

fn openssl(analysis: &mut Analysis, call: &Call) {
    let options = Options::words(call.arguments, "-in -out -keyout");
    let shows_input =
        listed("enc base64 rsa ec dsa pkey pkcs8 pkcs12", options.word(0)) || options.word(0).starts_with("aes");
    let shows_key =
        shows_input && !options.has("-pubout -pubin -nokeys") && (!options.has("-noout") || options.has("-text"));
    let output = match options.value("-in") {
        Some(file) if shows_key => analysis.read(file).obscured(),
        None if shows_key => analysis.take_input().obscured(),
        _ => Stream::unknown(),
    };
    options.value("-keyout").into_iter().for_each(|file| analysis.write(file, WriteMode::Replace, Stream::unknown()));
    deliver(analysis, options.value("-out"), output);
}

/// It asks before it replaces a key, so only piped input lets it.
fn ssh_keygen(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-f -t -N -C -b -P -m -E -a -R -F");
    if !options.has("-l -y -e -i -p -c -R -F -H -B -L -s -Y -A") && analysis.has_input() {
        let usual = format!("~/.ssh/id_{}", options.value("-t").map_or("ed25519", Value::sketch));
        analysis.write(
            &analysis.tilde(options.value("-f").unwrap_or(&usual.into())),
            WriteMode::Replace,
            Stream::unknown(),
        );
    }
}
