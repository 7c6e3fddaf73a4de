//! A set of files described by a rule, as a glob, `find` or a recursive search describes one.
//! The set is only walked when a verdict or a rescue depends on its members.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::pattern::LineSearch;
use crate::value::HOLE;
use crate::world::{Kind, World};
use crate::{path, pattern};

#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    All,
    Name(String),
    /// A pattern in lower case, for a name in any case.
    FoldedName(String),
    /// A pattern for the whole absolute path, where `*` also matches `/`.
    Path(String),
    Kind(Kind),
    Empty,
    /// A search of a listing, which spells `root` as `shown`.
    Listed {
        root: String,
        shown: String,
        search: Rc<LineSearch>,
    },
    /// A test of age, which is not looked up and which any kind of file may pass.
    Age,
    /// A single file that is not known, such as the newest.
    One,
    /// A test that is not modelled, such as size.
    Unknown,
    Not(Box<Filter>),
    And(Vec<Filter>),
    Or(Vec<Filter>),
}

impl Filter {
    pub fn nothing() -> Self {
        Self::Or(Vec::new())
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Whether the file passes; `None` where that cannot be told.
    pub fn accepts(&self, file: &str, kind: Kind) -> Option<bool> {
        let combine = |filters: &[Filter], decisive: bool| {
            let mut answer = Some(!decisive);
            for filter in filters {
                match filter.accepts(file, kind) {
                    Some(result) if result == decisive => return Some(decisive),
                    Some(_) => {}
                    None => answer = None,
                }
            }
            answer
        };
        match self {
            Self::All => Some(true),
            Self::Name(name) => pattern::try_match(name, path::name(file)),
            Self::FoldedName(name) => pattern::try_match(name, &path::name(file).to_lowercase()),
            Self::Path(whole) => pattern::try_match(whole, file),
            Self::Kind(wanted) => Some(kind == *wanted),
            Self::Listed { root, shown, search } => search.selects(&format!("{shown}{}", path::below(file, root)?)),
            Self::Empty | Self::Age | Self::One | Self::Unknown => None,
            Self::Not(filter) => filter.accepts(file, kind).map(|passes| !passes),
            Self::And(filters) => combine(filters, false),
            Self::Or(filters) => combine(filters, true),
        }
    }

    /// Whether the filter takes whatever is there, give or take named exceptions.
    pub fn is_broad(&self) -> bool {
        match self {
            Self::All | Self::Kind(Kind::File | Kind::Folder) => true,
            Self::Name(name) | Self::FoldedName(name) => {
                matches!(name.as_str(), "*" | "**" | "*.*" | "?*") || name.starts_with("!(")
            }
            Self::Listed { search, .. } => search.inverted,
            Self::Path(_) | Self::Kind(_) | Self::Empty | Self::Age | Self::One | Self::Unknown => false,
            Self::Not(filter) => {
                matches!(**filter, Self::Kind(_))
                    || !filter.is_broad() && !matches!(**filter, Self::Age | Self::One | Self::Unknown)
            }
            Self::And(filters) => filters.iter().all(Self::is_broad),
            Self::Or(filters) => filters.iter().any(Self::is_broad),
        }
    }

    /// Whether every file that passes must pass one of the simple tests for which `holds` is true.
    pub fn implies(&self, holds: &impl Fn(&Filter) -> bool) -> bool {
        match self {
            Self::And(filters) => filters.iter().any(|filter| filter.implies(holds)),
            Self::Or(filters) => filters.iter().all(|filter| filter.implies(holds)),
            simple => holds(simple),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub root: String,
    pub filter: Filter,
    /// Folders that are not entered.
    pub prune: Filter,
    /// How far below the root members lie; the root itself is at 0.
    pub depths: std::ops::RangeInclusive<usize>,
    /// For a glob, which is expanded at once: how many paths it matched.
    pub matched: Option<usize>,
    /// Files that git ignores are left out.
    pub skips_ignored: bool,
    /// What a search found in each member, as `grep -l` lists them.
    pub containing: Option<Rc<LineSearch>>,
}

/// What to do after a member of a selection has been seen.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Continue,
    Stop,
}

impl Selection {
    /// Everything below `root`.
    pub fn tree(root: String) -> Self {
        let (filter, prune) = (Filter::All, Filter::nothing());
        Self { root, filter, prune, depths: 1..=usize::MAX, matched: None, skips_ignored: false, containing: None }
    }

    /// The entries of `root` whose names match a pattern.
    pub fn entries(root: String, name: &str) -> Self {
        Self { filter: Filter::Name(name.into()), depths: 1..=1, ..Self::tree(root) }
    }

    /// Whether a path lies where members do. Only for the entries of one known folder can that be told.
    pub fn may_hold(&self, file: &str) -> bool {
        let is_placed = !self.root.contains(HOLE) && !file.starts_with(HOLE);
        !is_placed || self.depths != (1..=1) || path::parent(file) == self.root
    }

    pub fn narrowed(&self, filter: Filter) -> Self {
        Self { filter: Filter::And(vec![self.filter.clone(), filter]), ..self.clone() }
    }

    /// Shows `visit` each file that may be a member, shallowest first, entering only the folders that
    /// `enter` accepts and never a link. Gives how many entries it saw, or `None` if `limit` was not enough.
    pub fn walk(
        &self,
        world: &World,
        limit: usize,
        mut enter: impl FnMut(&str) -> bool,
        mut visit: impl FnMut(&str, Kind) -> Step,
    ) -> Option<usize> {
        let mut left = limit;
        let mut folders = VecDeque::from([(self.root.clone(), 1)]);
        while let Some((folder, depth)) = folders.pop_front() {
            for (name, kind) in world.list(&folder) {
                left = left.checked_sub(1)?;
                let file = format!("{}/{name}", folder.trim_end_matches('/'));
                let is_member = self.depths.contains(&depth) && self.filter.accepts(&file, kind) != Some(false);
                if is_member && visit(&file, kind) == Step::Stop {
                    return Some(limit - left);
                }
                let goes_deeper = kind == Kind::Folder && depth < *self.depths.end();
                if goes_deeper && self.prune.accepts(&file, kind) != Some(true) && enter(&file) {
                    folders.push_back((file, depth + 1));
                }
            }
        }
        Some(limit - left)
    }
}
