//! Programs that list files, and the one line that stands for all of a listing.

use std::rc::Rc;

use super::options::Options;
use super::{Call, Table, or_here};
use crate::analysis::{Analysis, Port};
use crate::selection::{Filter, Selection};
use crate::shell::escapes;
use crate::text::listed;
use crate::value::{HOLE, Stream, Value};
use crate::world::Kind;

pub const PROGRAMS: Table =
    &[("ls dir", list), ("du", disk_usage), ("stat", stat), ("locate plocate mlocate mdfind", locate)];

/// What `ls -l` prints before a name: the mode, links, owner, group, size and the three parts of the date.
const LONG_COLUMNS: &str = "\0 \0 \0 \0 \0 \0 \0 \0 ";
const SIZE_COLUMN: &str = "\0\t";

/// A path that stands for each member of a selection, whose root is spelled `shown`.
pub fn member(shown: &Value, selection: Selection) -> Value {
    let folder = shown.sketch().trim_end_matches('/');
    shown.derive(format!("{folder}/{HOLE}")).picked_from(Rc::new(selection))
}

/// The same for a glob's matches, when it is not known which of them are meant.
pub(super) fn any_match(glob: &Selection) -> Value {
    member(&glob.root.as_str().into(), Selection { matched: None, ..glob.clone() })
}

/// A line that is printed once for each file that it stands for.
pub(super) fn listing(each: Value) -> Stream {
    Stream { inexact: true, ..Stream::line(each) }
}

/// The test of a name, in any case, against a regular expression that only lists names, such as `^(bin|obj)$`.
pub fn names_matching(regex: &str) -> Filter {
    let edge = |is_anchored| if is_anchored { "" } else { "*" };
    let (start, end) = (edge(regex.starts_with('^')), edge(regex.ends_with('$')));
    let one = |name: &str| match name.trim_matches(['^', '$']).replace(['(', ')'], "") {
        name if name.contains(['\\', '[', '*', '+', '?', '{', HOLE]) => Filter::Unknown,
        name => Filter::FoldedName([start, &name.to_lowercase(), end].concat()),
    };
    Filter::Or(regex.replace("\\.", ".").split('|').map(one).collect())
}

/// What a format prints for a file. It has the path for the directives in `whole`, and part of it for those in `partial`.
pub(super) fn formatted(format: &Value, file: &Value, whole: &str, partial: &str) -> Value {
    let format = escapes::decode(&format.sketch().replace("\\0", "\n"));
    let mut pieces = format.split('%');
    let mut printed = Value::from(pieces.next().unwrap_or_default());
    let mut pick = None;
    for piece in pieces {
        let (directive, text) = piece.split_at_checked(1).unwrap_or_default();
        printed.push_str(if listed(whole, directive) || directive == "h" { file.sketch() } else { "\0" });
        printed.push_str(text);
        pick = pick.or(file.pick.clone().filter(|_| listed(whole, directive) || listed(partial, directive)));
    }
    printed.pick = pick;
    printed
}

/// Only a listing that another command reads can lead to a delete. This spares the usual one any look-up.
fn is_kept(analysis: &Analysis) -> bool {
    !matches!(analysis.port(1), Port::Model)
}

/// The files that the first operand was picked from, if it was.
fn picked(operands: &[Value]) -> Option<Value> {
    let first = operands.first()?;
    match first.pick.as_deref()? {
        Selection { matched: None, .. } => Some(first.clone()),
        Selection { matched: Some(0), .. } => None,
        glob => Some(any_match(glob)),
    }
}

fn print_row(analysis: &mut Analysis, columns: &str, each: &Value) {
    analysis.print(listing(Value::join([&columns.into(), each], "")));
}

/// A program that only looks at files often stands in for `test -e`, as in `ls .env || cp …`.
fn test_existence(analysis: &mut Analysis, files: &[Value]) {
    let exists = |file: &Value| !file.sketch().is_empty() && analysis.exists(&analysis.file(file)) == Some(true);
    if analysis.flow.is_testing && !files.is_empty() && files.iter().all(exists) {
        analysis.succeeds();
    }
}

fn list(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-I --ignore --hide -w");
    test_existence(analysis, &options.operands);
    if options.has("-R") || !is_kept(analysis) {
        return;
    }
    let is_named_itself = |analysis: &Analysis, operand: &Value| {
        options.has("-d --directory") || analysis.kind(&analysis.file(operand)) == Some(Kind::File)
    };
    let (operands, columns) = (or_here(&options.operands), if options.has("-l -g -o -n") { LONG_COLUMNS } else { "" });
    if !columns.is_empty() && is_named_itself(analysis, &operands[0]) {
        return picked(&operands).iter().for_each(|each| print_row(analysis, columns, each));
    }
    for operand in &operands {
        let target = analysis.file(operand);
        if is_named_itself(analysis, operand) {
            analysis.print(Stream::line(operand.clone()));
        } else if target.is_known() {
            let mut shown = Selection::entries(target.path, "*");
            if !options.has("-a -A --all --almost-all") {
                shown = shown.narrowed(Filter::Name(".*".into()).negated());
            }
            print_row(analysis, columns, &member(&".".into(), shown));
        }
    }
}

/// A search of the index of every file on the machine.
fn locate(analysis: &mut Analysis, call: &Call) {
    let options = Options::words(call.arguments, "-name -onlyin -d --database -l -n --limit");
    let sought = options.value("-name").or(options.operands.first()).filter(|_| !options.has("-c --count -count"));
    let Some(sought) = sought.map(Value::sketch) else { return };
    let filter = match sought {
        _ if options.has("-r --regex --regexp") || call.name == "mdfind" && !options.has("-name") => Filter::Unknown,
        _ if crate::pattern::has_wildcard(sought) => Filter::Path(sought.into()),
        _ => Filter::Path(format!("*{sought}*")),
    };
    let root = options.value("-onlyin").cloned().unwrap_or_else(|| "/".into());
    analysis.print(listing(member(&root, Selection { filter, ..Selection::tree(analysis.file(&root).path) })));
}

fn disk_usage(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-d --max-depth -t --threshold -B --block-size --exclude");
    let below = || {
        let folder = &or_here(&options.operands)[0];
        member(folder, Selection::tree(analysis.file(folder).path).narrowed(Filter::Unknown))
    };
    if is_kept(analysis)
        && let Some(each) = picked(&options.operands).or_else(|| (!options.has("-s --summarize")).then(below))
    {
        print_row(analysis, SIZE_COLUMN, &each);
    }
}

fn stat(analysis: &mut Analysis, call: &Call) {
    let options = call.options("-c -f --format --printf");
    test_existence(analysis, &options.operands);
    if let Some((format, each)) = options.value("-c -f --format --printf").zip(picked(&options.operands)) {
        analysis.print(listing(formatted(format, &each, "n N", "")));
    }
}
