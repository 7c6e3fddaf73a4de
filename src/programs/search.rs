//! `grep` and its kind.

use std::rc::Rc;

use super::listings::{listing, member};
use super::options::Options;
use super::{Call, Table, key_names, read_operands};
use crate::analysis::{Analysis, Port};
use crate::pattern::{self, LineSearch, Syntax};
use crate::selection::{Filter, Selection};
use crate::text::{is_name, listed};
use crate::value::{Chunk, HOLE, Source, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table =
    &[("grep egrep fgrep rgrep ggrep zgrep bzgrep xzgrep zstdgrep pcregrep pcre2grep ugrep ug rg ag ack", search)];

const VALUED: &str = "-e --regexp -f --file -m --max-count -A -B -C --after-context --before-context --context
    --include --exclude --exclude-dir --exclude-from --label --binary-files";
const RIPGREP_VALUED: &str = "-g --glob --iglob -t --type -T --type-not -r --replace -j --threads -M --max-columns -d
    --max-depth --max-filesize -E --encoding --sort --sortr --color --colors --type-add --ignore-file --pre --ignore";

/// A search of every file below some folders.
pub struct FileSearch {
    pub lines: Rc<LineSearch>,
    /// Patterns for names, of which one must match if there are any.
    pub included: Vec<String>,
    pub excluded: Vec<String>,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
}

pub(super) fn search(analysis: &mut Analysis, call: &Call) {
    let is_ripgrep = listed("rg ag ack", call.name);
    let options =
        call.options(&format!("{VALUED} {}", if is_ripgrep { RIPGREP_VALUED } else { "-d -D --directories" }));
    let has_pattern_operand = !options.has("-e --regexp -f --file --files");
    let mut patterns: Vec<_> = options.values("-e --regexp").collect();
    patterns.extend(options.operands.first().filter(|_| has_pattern_operand));
    let lines = Rc::new(line_search(call.name, &options, &patterns));
    let files = options.after(has_pattern_operand.into());
    let is_recursive = match is_ripgrep {
        true => !files.is_empty() || !analysis.has_input(),
        false => {
            call.name == "rgrep"
                || options.has("-r -R --rec[ursive] --dereference-recursive")
                || options.value("-d --directories").is_some_and(|action| action == "recurse")
        }
    };
    let prints_no_line = options
        .has("-q -c -l --quiet --silent --count --count-matches --files --files-with-matches --files-without-match")
        || options.has("-L") && call.name != "rg";
    let lists_files = options.has("--files") || is_recursive && options.has("-l --files-with-matches");
    if lists_files && !matches!(analysis.port(1), Port::Model) {
        return list_files(analysis, files, &file_search(call.name, &options, lines), !options.has("--files"));
    } else if prints_no_line || options.asks_for_help() {
        return drop(files.is_empty().then(|| analysis.take_input()));
    }
    let mut found = if is_recursive {
        search_files(analysis, files, &file_search(call.name, &options, lines.clone()))
    } else {
        let input = read_operands(analysis, files);
        selected_lines(analysis, input, &lines)
    };
    if options.has("-o --only-matching")
        && !patterns.is_empty()
        && patterns.iter().all(|it| matches_only_names(it.sketch()))
    {
        found.sources.retain(|source| !matches!(source, Source::Matches(..)));
        found = key_names(&found);
    }
    analysis.print(if options.has("-o -n -H --only-matching --line-number") { found.obscured() } else { found });
}

fn line_search(name: &str, options: &Options, patterns: &[&Value]) -> LineSearch {
    let known: Option<Vec<_>> = patterns.iter().map(|pattern| pattern.known().map(String::from)).collect();
    LineSearch {
        patterns: known.filter(|_| !options.has("-f --file")).unwrap_or_default(),
        syntax: match name {
            _ if name == "fgrep" || options.has("-F --fixed-strings -Q --literal") => Syntax::Fixed,
            "egrep" | "pcregrep" | "pcre2grep" | "ug" | "rg" | "ag" | "ack" => Syntax::Extended,
            _ if options.has("-E -P --extended-regexp --perl-regexp") => Syntax::Extended,
            _ => Syntax::Basic,
        },
        ignore_case: options.has("-i -S --ignore-case --smart-case") || name == "ag",
        whole_words: options.has("-w --word-regexp"),
        inverted: options.has("-v --invert-match"),
        context: options.has("-A -B -C -1 -2 -3 -4 -5 --after-context --before-context --context --passthru -z"),
        only_matches: options.has("-o --only-matching"),
        numbers_lines: options.has("-n --line-number --vimgrep"),
        hides_names: options.has("-h --no-filename") || name == "rg" && options.has("-I"),
        ..LineSearch::default()
    }
}

fn file_search(name: &str, options: &Options, lines: Rc<LineSearch>) -> FileSearch {
    let texts = |names| options.values(names).map(|value| value.sketch().to_owned());
    let (mut included, mut excluded): (Vec<_>, Vec<_>) =
        texts("-g --glob --iglob").partition(|glob| !glob.starts_with('!'));
    // A glob brings back the hidden and ignored files that it names.
    let is_selective = listed("rg ag", name) && included.is_empty();
    excluded.iter_mut().for_each(|glob| _ = glob.remove(0));
    excluded.extend(texts("--exclude --exclude-dir --ignore"));
    included
        .extend(texts("--include").chain(texts("-t --type").map(|kind| format!("*.{}", kind.replace("yaml", "y*ml")))));
    let unrestricted = options.count("-u --unrestricted") * if name == "ag" { 2 } else { 1 };
    let skips_hidden = is_selective && unrestricted < 2 && !options.has("--hidden -.");
    let skips_ignored = is_selective && unrestricted == 0 && !options.has("--no-ignore --no-ignore-vcs");
    FileSearch { lines, included, excluded, skips_hidden, skips_ignored }
}

impl FileSearch {
    /// The files that are searched, if the search starts at the folder `root`.
    fn selection(&self, analysis: &Analysis, root: &str) -> Selection {
        let any = |globs: &[String]| {
            Filter::Or(globs.iter().map(|glob| glob_filter(glob, [root, analysis.folder()])).collect())
        };
        let hidden = self.skips_hidden.then(|| Filter::Name(".*".into()));
        let prune = Filter::Or([any(&self.excluded)].into_iter().chain(hidden).collect());
        let wanted = if self.included.is_empty() { Filter::All } else { any(&self.included) };
        let filter = Filter::And(vec![wanted, prune.clone().negated()]);
        Selection { filter, prune, skips_ignored: self.skips_ignored, ..Selection::tree(root.into()) }
    }
}

/// A glob for a name, or for a path from one of `folders`.
pub(super) fn glob_filter(glob: &str, folders: [&str; 2]) -> Filter {
    let glob = glob.trim_start_matches("**/").trim_end_matches('/');
    // `{a,b}` is an extended pattern in other words.
    let glob =
        if glob.contains('{') { glob.replace('{', "@(").replace(',', "|").replace('}', ")") } else { glob.into() };
    let below = |folder| {
        Filter::Path(format!("{}/*{}", pattern::escape(folder), glob.trim_start_matches("./").replace("**/", "*")))
    };
    if glob.contains('/') { Filter::Or(folders.map(below).into()) } else { Filter::Name(glob) }
}

/// What a search of these files and folders prints; of the working directory if there are none.
pub fn search_files(analysis: &Analysis, roots: &[Value], search: &FileSearch) -> Stream {
    let mut found = Stream::unknown();
    for root in &super::or_here(roots) {
        let mut target = analysis.file(root);
        let searched = search.selection(analysis, &target.path);
        if analysis.kind(&target) == Some(Kind::Folder) {
            target.pick = Some(searched.into());
            found.sources.push(Source::Matches(target.into(), search.lines.clone()));
        } else if search.skips_ignored
            || search.skips_hidden
            || searched.filter.accepts(&target.named, Kind::File) != Some(false)
        {
            found.append(&selected_lines(analysis, analysis.read_target(target), &search.lines).obscured());
        }
    }
    found
}

/// The names of the files that would be searched, or only of those that match.
fn list_files(analysis: &mut Analysis, roots: &[Value], search: &FileSearch, only_matching: bool) {
    for root in &super::or_here(roots) {
        let target = analysis.file(root);
        if analysis.kind(&target) == Some(Kind::Folder) {
            let test = if only_matching { Filter::Unknown } else { Filter::Kind(Kind::File) };
            let found = search.selection(analysis, &target.path).narrowed(test);
            let containing = only_matching.then(|| search.lines.clone());
            analysis.print(listing(member(root, Selection { containing, ..found })));
        }
    }
}

/// The lines of `input` that may be selected.
pub fn selected_lines(analysis: &Analysis, mut input: Stream, search: &Rc<LineSearch>) -> Stream {
    input.sources.retain(|source| match source {
        Source::Listed(name, origin) => may_select_variable(analysis, search, name, origin),
        _ => true,
    });
    for source in &mut input.sources {
        match source {
            // The files that `find` hands over are searched as those of a folder are.
            Source::File(files) if files.members().is_some_and(|members| members.matched.is_none()) => {
                *source = Source::Matches(files.clone(), search.clone());
            }
            Source::Matches(_, first) if first.then.is_none() && !first.context && !search.context => {
                Rc::make_mut(first).then = Some(search.clone());
            }
            _ => {}
        }
    }
    if let (Some(pick), [Chunk::Text(line)]) = (&input.pick, input.chunks.as_slice()) {
        let listed = |(shown, _): (&str, _)| Filter::Listed {
            root: pick.root.clone(),
            shown: shown.into(),
            search: search.clone(),
        };
        // `ls` prints bare names, where `find` prints the folder too.
        let shown = if pick.depths == (1..=1) { None } else { line.split_once(HOLE) };
        let either =
            Filter::Or(vec![listed(shown.unwrap_or_default()), listed(line.split_once(HOLE).unwrap_or_default())]);
        // A pattern may as well be for the columns before the name.
        input.pick = Some(pick.narrowed(if line.starts_with(HOLE) { Filter::Unknown } else { either }).into());
    } else if input
        .chunks
        .iter()
        .all(|chunk| matches!(chunk, Chunk::Text(text) if text.len() < 4096 && !text.contains(HOLE)))
        && input.chunks.len() < 64
        && !search.context
    {
        input.chunks = vec![Chunk::Text(search.may_select(analysis.text(&input).sketch()).into())];
    } else if !search.context {
        for chunk in &mut input.chunks {
            if let Chunk::Disk(file) = chunk {
                *chunk = Chunk::Searched(file.clone(), search.clone());
            }
        }
    }
    Stream { inexact: true, ..input }
}

fn may_select_variable(analysis: &Analysis, search: &LineSearch, name: &str, origin: &Source) -> bool {
    let value = match origin {
        Source::Variable(original) => analysis.world.var(original),
        Source::File(file) if analysis.places.secret(&file.path, file.remote).is_none() => return false,
        _ => None,
    };
    let is_anchored = search.patterns.iter().all(|pattern| pattern.starts_with('^') || pattern.ends_with('='));
    let is_decided = !search.context && (value.is_some() || is_anchored || search.inverted);
    !is_decided || search.selects(&format!("{name}={}", value.unwrap_or("x"))) != Some(false)
}

/// Whether a pattern can only match its own words, or the start of a line up to its `=`, as `^[A-Z_]*=` does.
fn matches_only_names(regex: &str) -> bool {
    if regex.replace("\\|", "|").split(['|', '(', ')', '=', '^']).all(|word| word.is_empty() || is_name(word)) {
        return true;
    }
    let Some(name) = regex.trim_end_matches("(?==)").trim_end_matches('=').strip_prefix('^') else { return false };
    let classes = ["[^=]", "[^=#]", "[^#=]", "[^= ]", "\\w", "\\s", "[:alnum:]", "[:alpha:]", "[:upper:]", "[:space:]"];
    let plain = classes.iter().fold(name.to_owned(), |name, class| name.replace(class, ""));
    let has_free_choice = name.contains('|') && !name.contains('(');
    !has_free_choice && !plain.replace("\\+", "").contains(['.', '=', '^', ':', '\\'])
}
