//! What a call would do, in the one vocabulary that every language and program model speaks.

use std::ops::Range;
use std::rc::Rc;

use imbl::OrdSet;

use crate::rules::Rule;
use crate::selection::Selection;
use crate::value::{HOLE, Source, Value};

/// The file or files that an operand stands for. Either path may have holes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    /// Absolute, with symbolic links followed as the operation would follow them.
    pub path: String,
    /// Absolute, as the call spelled it.
    pub named: String,
    /// The set that it was picked from. With a hole in the path, it stands for every member.
    pub pick: Option<Rc<Selection>>,
    /// A variable that nothing assigns, and that was taken to be empty.
    pub unset: Option<Rc<str>>,
    /// On another machine or in a container, where local places mean nothing.
    pub remote: bool,
}

impl Target {
    pub fn local(path: String) -> Self {
        Self { named: path.clone(), path, ..Self::default() }
    }

    pub fn is_known(&self) -> bool {
        !self.path.contains(HOLE)
    }

    /// The selection, if this target stands for all its members at once.
    pub fn members(&self) -> Option<&Selection> {
        self.pick.as_deref().filter(|pick| pick.matched == Some(0) || self.path.ends_with(HOLE))
    }
}

/// How a delete is spelled. This picks the rule's id, never the verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Means {
    Remove,
    Find,
    FindExec,
    Xargs,
    Parallel,
    PowerShell,
    Cmd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WriteMode {
    /// The old content is lost.
    Replace,
    /// The file is replaced by text made from its own.
    Rewrite,
    /// Part of the content changes.
    Edit,
    Append,
    /// Makes a folder or an empty file, and leaves an existing one as it is.
    Create,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sink {
    Model,
    Network,
    File(Target),
    Archive,
    Commit,
}

/// What a git command throws away.
#[derive(Clone, Debug, PartialEq)]
pub enum Discarded {
    /// Uncommitted changes under these pathspecs (all, if none), replaced from the index or a commit.
    Changes { paths: Vec<Value>, from: Option<Value> },
    /// The same for `--ours` and `--theirs`, which are meant for files in conflict.
    Unconflicted { paths: Vec<Value> },
    /// Uncommitted changes, and the commits that only the current branch holds if it moves to `to`.
    Reset { to: Option<Value> },
    /// What `git clean` removes with these options, spelled one to a word.
    Untracked { options: Vec<Value>, paths: Vec<Value> },
    /// One stash, or all.
    Stash(Option<Value>),
    /// The commits that only these refs hold, once they are deleted or moved to `to`.
    Refs { names: Vec<Value>, to: Option<Value> },
    /// Uncommitted changes in a linked worktree.
    Worktree(Target),
    /// Uncommitted changes in the submodules under these pathspecs.
    Submodules { paths: Vec<Value> },
    /// The reflog, unreachable objects or old history.
    History,
}

impl Discarded {
    /// The pathspecs of the files that are replaced; none if that is all or nothing.
    pub fn pathspecs(&self) -> &[Value] {
        if let Self::Changes { paths, .. } | Self::Unconflicted { paths } = self { paths } else { &[] }
    }
}

/// How much of the uncommitted work a stash or a commit takes. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Reach {
    Part,
    Staged,
    Tracked,
    Untracked,
    Ignored,
}

/// A git command that changes what a later discard in the same call would lose.
#[derive(Clone, Debug, PartialEq)]
pub enum GitStep {
    /// No paths is the whole work tree, here and below.
    Stashed(Reach, Vec<Target>),
    Applied(Value),
    Popped,
    Staged {
        paths: Vec<Target>,
        untracked: bool,
    },
    Unstaged,
    Committed(Reach, Vec<Target>),
    /// To a branch that is new if it has a `start`.
    Switched {
        to: Value,
        start: Option<Value>,
    },
    /// Another ref now holds this revision.
    Kept(Value),
    Fetched,
    /// The refs that these patterns match may be gone.
    Dropped(Vec<String>),
    /// The current branch gets commits from elsewhere, and perhaps conflicts.
    Merged,
    RemovedWorktree(Target),
    ChangedFiles,
    Unknown,
}

impl GitStep {
    /// Whether it may leave uncommitted changes in any file.
    pub fn changes_files(&self) -> bool {
        matches!(self, Self::Applied(_) | Self::Popped | Self::Merged | Self::ChangedFiles | Self::Unknown)
    }
}

/// What is sure about the findings so far, on every path through the call that leads here.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// The [`Effect::Git`] findings that have succeeded.
    pub succeeded: OrdSet<usize>,
    /// The finding that follows the last program which may have changed files without saying so.
    pub unseen_before: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Effect {
    /// A program starts; wrappers give one of these for each layer.
    Run {
        argv: Vec<Value>,
        folder: Target,
    },
    Delete {
        target: Target,
        recursive: bool,
        means: Means,
    },
    Write {
        target: Target,
        mode: WriteMode,
        rule: Option<&'static Rule>,
    },
    Move {
        from: Target,
        to: Target,
    },
    ChangeMode {
        target: Target,
        recursive: bool,
    },
    /// Text from a source ends up in a sink.
    Reveal {
        source: Source,
        sink: Sink,
    },
    /// Text from the network is printed or saved.
    Fetch,
    /// The same under `safe-exec`, whose markers reach the model around it.
    FencedFetch,
    /// `folder` is where git runs.
    Discard {
        folder: Target,
        what: Discarded,
        rule: &'static Rule,
        history: History,
    },
    Git {
        folder: Target,
        step: GitStep,
    },
    /// Something that a rule forbids wherever it happens: destroying data in a service, rewriting a
    /// remote's history, running unseen code. Rules that are off by default mark what is unknown.
    Breach {
        rule: &'static Rule,
        subject: String,
    },
}

/// Program text, and the file that it was read from.
#[derive(Debug, Default, PartialEq)]
pub struct Code {
    pub text: String,
    pub file: Option<String>,
    /// What the holes in the text stand for.
    pub hole: Value,
}

impl Code {
    pub fn new(value: &Value, file: Option<String>) -> Rc<Self> {
        // The code's own file is not the source of what its holes hold, unless it is a secret read as holes.
        let hole = if value.known().is_some() { Value::unknown() } else { value.derive(HOLE) };
        Rc::new(Self { text: value.sketch().to_owned(), file, hole })
    }
}

/// A stretch of some code.
#[derive(Clone, Debug, Default)]
pub struct Span {
    pub code: Rc<Code>,
    pub range: Range<usize>,
}

impl Span {
    pub fn whole(code: Rc<Code>) -> Self {
        Self { range: 0..code.text.len(), code }
    }

    pub fn text(&self) -> &str {
        self.code.text.get(self.range.clone()).unwrap_or_default().trim()
    }

    pub fn line(&self) -> usize {
        1 + self.code.text.bytes().take(self.range.start).filter(|&byte| byte == b'\n').count()
    }
}

/// An effect, with the command that causes it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub effect: Effect,
    pub site: Span,
    /// The nearest command in a file that led here, when `site` itself is not in one.
    pub origin: Option<Span>,
}
