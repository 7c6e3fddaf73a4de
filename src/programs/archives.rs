//! Packing, unpacking and compressing.

use super::listings::member;
use super::options::Options;
use super::search::glob_filter;
use super::{Call, Table, deliver, read_operands, xargs};
use crate::analysis::Analysis;
use crate::effect::{Effect, Means, Sink, WriteMode};
use crate::path;
use crate::selection::{Filter, Selection};
use crate::text::listed;
use crate::value::{Source, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table = &[
    ("tar gtar bsdtar", tar),
    ("zip", zip),
    ("unzip", |analysis, call| unpack(analysis, call.options("-d").value("-d"))),
    ("7z 7za 7zz rar", seven_zip),
    ("cpio", cpio),
    ("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli pigz", compress),
];

const TAR_VALUED: &str = "-f --file -C --directory --exclude -X --exclude-from -T --files-from -I --transform";

/// How the files that a program is given go into an archive.
#[derive(Default)]
struct Packing<'p> {
    /// Globs for what is left out.
    excluded: Vec<&'p str>,
    /// Which of a folder's files go in is not known.
    is_selective: bool,
    removes: bool,
}

impl Packing<'_> {
    /// The archive. What is named goes into it now; what a folder holds counts only where the archive goes next.
    fn pack(&self, analysis: &mut Analysis, operands: &[Value]) -> Stream {
        let mut archive = Stream::unknown();
        for operand in operands {
            let target = analysis.file(operand);
            let globs = self.excluded.iter().map(|glob| glob_filter(glob, [&target.path, analysis.folder()]));
            let excluded = Filter::Or(globs.collect());
            let is_here = path::name(operand.sketch()) == ".";
            if !is_here && excluded.accepts(&target.named, Kind::File) == Some(true) {
                continue;
            }
            let is_whole_listing = target.members().is_some_and(|members| members.filter.is_broad());
            let inside = match target.members() {
                Some(members) => is_whole_listing.then(|| members.clone()),
                None => (analysis.kind(&target) == Some(Kind::Folder)).then(|| Selection::tree(target.path.clone())),
            };
            if let Some(inside) = inside.filter(|_| !self.is_selective) {
                let prune = Filter::Or(vec![inside.prune.clone(), excluded.clone()]);
                let packed = Selection { prune, ..inside.narrowed(excluded.negated()) };
                let packed = member(&packed.root.as_str().into(), packed);
                archive.sources.push(Source::Packed(analysis.file(&packed).into()));
            }
            if !is_whole_listing {
                analysis.reveal(&analysis.read_target(target).sources, &Sink::Archive);
            }
            if self.removes {
                analysis.delete(operand, true, Means::Remove);
            }
        }
        archive
    }
}

fn tar(analysis: &mut Analysis, call: &Call) {
    let mut arguments = call.arguments.to_vec();
    // The first argument may be a cluster with no dash, whose `f` takes the next argument wherever it stands.
    if let Some(first) = arguments.first_mut().filter(|first| !first.sketch().starts_with('-')) {
        let file = if first.sketch().contains('f') { "f" } else { "" };
        *first = format!("-{}{file}", first.sketch().replace('f', "")).into();
    }
    let options = Options::read(&arguments, TAR_VALUED);
    if options.has("-c -r -u --create --append --update") {
        let mut members = options.operands.clone();
        for list in options.values("-T --files-from") {
            members.extend(xargs::items(analysis, Some(list).filter(|list| *list != "-"), ""));
        }
        let folder = options.value("-C --directory").map_or(".", Value::sketch);
        members.iter_mut().for_each(|member| *member = member.derive(path::anchor(folder, member.sketch())));
        let packing = Packing {
            excluded: options.values("--exclude").map(Value::sketch).collect(),
            is_selective: options.has("-X --exclude-from --exclude-vcs-ignores --exclude-ignore --no-recursion"),
            removes: options.has("--remove-files"),
        };
        let archive = packing.pack(analysis, &members);
        deliver(analysis, options.value("-f --file"), archive);
    } else if options.has("-O --to-stdout") {
        let mut content = analysis.take_input();
        options.operands.iter().for_each(|member| content.append(&analysis.read(member)));
        analysis.print(content.obscured());
    } else if options.has("-x --extract") {
        unpack(analysis, options.value("-C --directory"));
    }
}

fn zip(analysis: &mut Analysis, call: &Call) {
    // These options take every word that follows.
    let lists = call.arguments.iter().position(|word| listed("-x --exclude -i --include", word.sketch()));
    let (arguments, globs) = call.arguments.split_at(lists.unwrap_or(call.arguments.len()));
    let options = Options::read(arguments, "-P -b -n");
    let Some((file, operands)) = options.operands.split_first().filter(|_| !options.has("-d --delete")) else { return };
    let named = if options.has("-@") { xargs::items(analysis, None, "") } else { operands.to_vec() };
    let has_inclusions = globs.iter().any(|word| listed("-i --include", word.sketch()));
    let packing = Packing {
        excluded: globs.iter().map(Value::sketch).collect(),
        is_selective: has_inclusions || !options.has("-r --recurse-paths -@"),
        removes: options.has("-m --move"),
    };
    let archive = packing.pack(analysis, &named);
    add_to(analysis, file, archive);
}

fn seven_zip(analysis: &mut Analysis, call: &Call) {
    let options = Options::words(call.arguments, "");
    if let Some([file, operands @ ..]) = options.operands.get(1..).filter(|_| listed("a u", options.word(0))) {
        let exclusions = call.arguments.iter().filter_map(|word| word.sketch().strip_prefix("-x"));
        let excluded = exclusions.map(|glob| glob.rsplit('!').next().unwrap_or(glob)).collect();
        let archive = Packing { excluded, is_selective: false, removes: options.has("-sdel") }.pack(analysis, operands);
        add_to(analysis, file, archive);
    }
}

fn cpio(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-H --format -O -F --file");
    if options.has("-o --create") {
        let named = xargs::items(analysis, None, "");
        let archive = Packing::default().pack(analysis, &named);
        deliver(analysis, options.value("-O -F --file"), archive);
    }
}

/// For a format that keeps the members which an archive has already.
fn add_to(analysis: &mut Analysis, file: &Value, members: Stream) {
    if file == "-" { analysis.print(members) } else { analysis.write(file, WriteMode::Append, members) }
}

/// What an archive holds is not known, but where it goes is.
fn unpack(analysis: &mut Analysis, folder: Option<&Value>) {
    let target = analysis.file(folder.unwrap_or(&".".into()));
    if target.remote {
        let mut sent = analysis.peek_input().sources;
        sent.retain(|source| matches!(source, Source::Packed(_)));
        analysis.reveal(&sent, &Sink::Network);
    }
    analysis.emit(Effect::Write { target, mode: WriteMode::Create, rule: None });
}

fn compress(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-o -S -T");
    if options.operands.is_empty() || options.has("-c --stdout --to-stdout -o") {
        let input = read_operands(analysis, &options.operands);
        deliver(analysis, options.value("-o"), input.obscured());
    } else if !options.has("-k --keep -l --list -t --test") && !listed("zstd unzstd lz4 brotli", call.name) {
        super::files::put_away(analysis, &options.operands);
    }
}
