//! Packing, unpacking and compressing.

use super::listings::member;
use super::options::Options;
use super::search::glob_filter;
use super::{Call, Table, deliver, read_operands, xargs};
use crate::analysis::Analysis;
use crate::effect::{Effect, Means, Sink, Target, WriteMode};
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

/// How the files that a program is given go into an archive, or to another machine.
#[derive(Default)]
pub(super) struct Packing<'p> {
    /// Globs for what is left out.
    pub excluded: Vec<&'p str>,
    /// Which of a folder's files are taken is not known.
    pub is_selective: bool,
}

impl Packing<'_> {
    fn exclusions(&self, analysis: &Analysis, target: &Target) -> Filter {
        Filter::Or(self.excluded.iter().map(|glob| glob_filter(glob, [&target.path, analysis.folder()])).collect())
    }

    /// The files that are taken along with a folder, or with a listing of all that is in one.
    pub(super) fn files_below(&self, analysis: &Analysis, target: &Target) -> Option<Source> {
        let all = match target.members() {
            _ if self.is_selective => return None,
            Some(members) => members.filter.is_broad().then(|| members.clone())?,
            None => (analysis.kind(target)? == Kind::Folder).then(|| Selection::tree(target.path.clone()))?,
        };
        let excluded = self.exclusions(analysis, target);
        let prune = Filter::Or(vec![all.prune.clone(), excluded.clone()]);
        let taken = member(&all.root.as_str().into(), Selection { prune, ..all.narrowed(excluded.negated()) });
        Some(Source::Packed(analysis.file(&taken).into()))
    }

    /// The archive. What is named goes into it now; what a folder holds counts only where the archive goes next.
    fn pack(&self, analysis: &mut Analysis, operands: &[Value], removes: bool) -> Stream {
        let mut archive = Stream::unknown();
        for operand in operands {
            let target = analysis.file(operand);
            let is_excluded = self.exclusions(analysis, &target).accepts(&target.named, Kind::File) == Some(true);
            if is_excluded && path::name(operand.sketch()) != "." {
                continue;
            }
            archive.sources.extend(self.files_below(analysis, &target));
            if !target.members().is_some_and(|members| members.filter.is_broad()) {
                analysis.reveal(&analysis.read_target(target).sources, &Sink::Archive);
            }
            if removes {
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
        };
        let archive = packing.pack(analysis, &members, options.has("--remove-files"));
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
    };
    let archive = packing.pack(analysis, &named, options.has("-m --move"));
    add_to(analysis, file, archive);
}

fn seven_zip(analysis: &mut Analysis, call: &Call) {
    let options = Options::words(call.arguments, "");
    if let Some([file, operands @ ..]) = options.operands.get(1..).filter(|_| listed("a u", options.word(0))) {
        let exclusions = call.arguments.iter().filter_map(|word| word.sketch().strip_prefix("-x"));
        let excluded = exclusions.map(|glob| glob.rsplit('!').next().unwrap_or(glob)).collect();
        let archive = Packing { excluded, is_selective: false }.pack(analysis, operands, options.has("-sdel"));
        add_to(analysis, file, archive);
    }
}

fn cpio(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-H --format -O -F --file");
    if options.has("-o --create") {
        let named = xargs::items(analysis, None, "");
        let archive = Packing::default().pack(analysis, &named, false);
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
