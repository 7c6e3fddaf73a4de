//! What git knows of a work tree. Each question is asked once, and none starts a program that a repository names.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::path;
use crate::places::Places;
use crate::world::{Kind, World};

/// A call that needs more runs of git than this gets no more answers.
const MAX_RUNS: usize = 200;
/// A config without these words defines no filter, and brings in no file that could.
const FILTER_WORDS: [&str; 4] = ["filter", "include", "lfs", "worktreeconfig"];
const LIST_INDEX: &[&str] = &["ls-files", "-z", "-v", "--stage"];

/// How a file holds something that no commit does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// In the index, which the work tree matches.
    Staged,
    /// In the work tree.
    Edited,
    Untracked,
    Conflicted,
    /// Where `git stash` and `git commit` pass it over, and a discard does not.
    Hidden,
}

/// Changes by absolute path.
pub type Changes = BTreeMap<String, Change>;

/// A path in the index.
pub struct Tracked {
    pub is_submodule: bool,
    /// `git status` does not look at it.
    pub is_assumed: bool,
    blob: String,
}

pub type Index = BTreeMap<String, Tracked>;

pub struct Repositories<'a> {
    places: &'a Places<'a>,
    answers: RefCell<HashMap<String, Option<Rc<str>>>>,
    indexes: RefCell<HashMap<String, Rc<Index>>>,
}

impl<'a> Repositories<'a> {
    pub fn new(places: &'a Places<'a>) -> Self {
        Self { places, answers: RefCell::default(), indexes: RefCell::default() }
    }

    /// The output of a query that reads no file's content. Those that do could start a filter.
    pub fn ask(&self, folder: &str, arguments: &[&str]) -> Option<Rc<str>> {
        let [answer] = self.ask_together(folder, [arguments]);
        answer
    }

    /// Starts every query before it waits for any, since most of a run is git starting up.
    fn ask_together<const N: usize>(&self, folder: &str, queries: [&[&str]; N]) -> [Option<Rc<str>>; N] {
        let mut answers = self.answers.borrow_mut();
        let started = queries.map(|arguments| {
            let key = format!("{folder}\0{}", arguments.join("\0"));
            let must_run = answers.len() < MAX_RUNS && !answers.contains_key(&key);
            (key, must_run.then(|| self.places.world.start_git(folder, arguments)).flatten())
        });
        started.map(|(key, git)| {
            let output = || git?.wait_with_output().ok().filter(|output| output.status.success());
            answers.entry(key).or_insert_with(|| Some(String::from_utf8_lossy(&output()?.stdout).into())).clone()
        })
    }

    /// The paths that a query with `-z` lists from `top`.
    pub fn paths(&self, top: &str, folder: &str, arguments: &[&str]) -> Option<Vec<String>> {
        Some(self.ask(folder, arguments)?.split_terminator('\0').map(|file| format!("{top}/{file}")).collect())
    }

    /// The current branch, or `HEAD` if there is none.
    pub fn head(&self, top: &str) -> Option<String> {
        let asked = || Some(self.ask(top, &["rev-parse", "--abbrev-ref", "HEAD"])?.trim().to_owned());
        current_branch(self.places.world, top).or_else(asked)
    }

    pub fn index(&self, top: &str) -> Option<Rc<Index>> {
        if let Some(index) = self.indexes.borrow().get(top) {
            return Some(index.clone());
        }
        let read = |line: &str| {
            let (facts, file) = line.split_once('\t')?;
            let [tag, mode, blob, _] = facts.split(' ').collect::<Vec<_>>()[..] else { return None };
            let is_assumed = !matches!(tag, "H" | "M");
            Some((format!("{top}/{file}"), Tracked { is_submodule: mode == "160000", is_assumed, blob: blob.into() }))
        };
        let listing = self.ask(top, LIST_INDEX)?;
        let index = Rc::new(listing.split_terminator('\0').map(read).collect::<Option<Index>>()?);
        self.indexes.borrow_mut().insert(top.into(), index.clone());
        Some(index)
    }

    /// What the work tree at `top` holds and no commit does, its submodules aside. A deletion holds nothing.
    pub fn changes(&self, top: &str, with_untracked: bool) -> Option<Changes> {
        let settings = self.without_filters(top)?;
        let mut query = Vec::from_iter(settings.iter().flat_map(|setting| ["-c", setting]));
        query.extend(["--git-dir=.git", "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"]);
        query.push(if with_untracked { "-uall" } else { "-uno" });
        let (mut changes, [status, _]) = (Changes::new(), self.ask_together(top, [&query, LIST_INDEX]));
        for line in status?.split_terminator('\0') {
            let file = format!("{top}/{}", line.get(3..)?.trim_end_matches('/'));
            let change = match line.as_bytes()[..2] {
                [b' ', b'D'] | [b'D', b' '] if !self.is_in_the_way(&file) => continue,
                [b' ', b'D' | b'A'] | [b'D', b' '] => Change::Hidden,
                [b'?', _] => Change::Untracked,
                [b'U', _] | [_, b'U'] | [b'A', b'A'] | [b'D', b'D'] => Change::Conflicted,
                [_, b' '] => Change::Staged,
                _ => Change::Edited,
            };
            changes.entry(file).or_insert(change);
        }
        let index = self.index(top)?;
        let is_there = |file: &str| self.places.world.kind(file) == Some(Kind::File);
        let assumed = Vec::from_iter(index.iter().filter(|(file, tracked)| tracked.is_assumed && is_there(file)));
        for files in assumed.chunks(500) {
            let mut query = vec!["hash-object", "--no-filters", "--"];
            query.extend(files.iter().map(|(file, _)| &file[top.len() + 1..]));
            let blobs = self.ask(top, &query)?;
            let edited = files.iter().zip(blobs.lines()).filter(|((_, tracked), blob)| tracked.blob != *blob);
            changes.extend(edited.map(|((file, _), _)| ((*file).clone(), Change::Hidden)));
        }
        Some(changes)
    }

    /// The same for the submodules of `top` that are checked out, and theirs.
    pub fn changes_in_submodules(&self, top: &str, with_untracked: bool) -> Option<Changes> {
        let mut changes = Changes::new();
        for (inner, _) in self.index(top)?.iter().filter(|(_, tracked)| tracked.is_submodule) {
            if self.places.world.work_tree(inner) == Some(inner) {
                changes.extend(self.changes(inner, with_untracked)?);
                changes.extend(self.changes_in_submodules(inner, with_untracked)?);
            }
        }
        Some(changes)
    }

    /// Whether git would have to remove something to put a file here.
    pub fn is_in_the_way(&self, file: &str) -> bool {
        let nearest = path::ancestors(file).find_map(|above| Some((above, self.places.world.kind(above)?)));
        nearest.is_some_and(|(above, kind)| above == file || kind != Kind::Folder)
    }

    /// Settings that switch off the filters through which `git status` would pass a file to compare it.
    fn without_filters(&self, top: &str) -> Option<Vec<String>> {
        let config = self.places.world.read(&format!("{}/config", self.places.git_folder(top)));
        if config.map(|text| text.to_lowercase()).is_some_and(|text| !FILTER_WORDS.iter().any(|it| text.contains(it))) {
            return Some(Vec::new());
        }
        let keys = self.ask(top, &["--git-dir=.git", "config", "-z", "--name-only", "--list"])?;
        let mut settings = Vec::new();
        for (filter, _) in
            keys.split('\0').filter(|key| key.starts_with("filter.")).filter_map(|it| it.rsplit_once('.'))
        {
            // `-c` cannot spell such a name.
            if filter.contains(['=', char::REPLACEMENT_CHARACTER]) {
                return None;
            }
            settings.extend(["clean=", "process=", "required=false"].map(|setting| format!("{filter}.{setting}")));
        }
        Some(settings)
    }
}

/// The branch that a main work tree is on, where that can be read without asking git.
pub fn current_branch(world: &World, top: &str) -> Option<String> {
    let head = world.read(&format!("{top}/.git/HEAD"))?;
    // With reftables the file is only a placeholder.
    head.trim().strip_prefix("ref: refs/heads/").filter(|branch| *branch != ".invalid").map(String::from)
}

/// The entries of a map that are `folder` or lie below it.
pub fn within<'m, T>(map: &'m BTreeMap<String, T>, folder: &str) -> impl Iterator<Item = (&'m String, &'m T)> {
    // `0` is the character after `/`.
    map.get_key_value(folder).into_iter().chain(map.range(format!("{folder}/")..format!("{folder}0")))
}
