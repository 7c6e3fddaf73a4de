//! What one rescue holds. Every later release must read these types as they are written here.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const ID_DIGITS: usize = 12;

/// In the order in which rescues are evicted.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Overwrite,
    Delete,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Rescue {
    pub v: u32,
    pub id: String,
    pub time: Timestamp,
    pub cause: Cause,
    /// The call, without its secrets.
    pub command: String,
    pub project: String,
    /// How many more files the call reached, which a commit holds.
    pub left_to_git: usize,
    /// A folder comes before what is in it.
    pub items: Vec<Item>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Item {
    pub path: String,
    /// The exact path, if it is not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native: Option<OsString>,
    pub mode: u32,
    /// It was a secret or on a deny path, under the policy of the time and place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Content {
    File { size: u64, sha256: String },
    Link { target: LinkTarget },
    Folder,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
#[serde(untagged)]
pub enum LinkTarget {
    Text(String),
    Native(OsString),
}

impl From<PathBuf> for LinkTarget {
    fn from(target: PathBuf) -> Self {
        target.into_os_string().into_string().map_or_else(Self::Native, Self::Text)
    }
}

impl LinkTarget {
    pub fn as_path(&self) -> &Path {
        match self {
            Self::Text(text) => text.as_ref(),
            Self::Native(native) => native.as_ref(),
        }
    }
}

impl Rescue {
    /// The id comes from what is saved, so a call that is tried again, or checked twice, is one rescue.
    pub fn new(cause: Cause, command: String, project: &str, items: Vec<Item>, left_to_git: usize) -> Self {
        let mut id = crate::store::digest(&serde_json::to_vec(&(cause, project, &items)).unwrap_or_default());
        id.truncate(ID_DIGITS);
        Self { v: VERSION, id, time: Timestamp::now(), cause, command, project: project.into(), left_to_git, items }
    }

    /// Where this manifest is in the store.
    pub(super) fn file(&self, store: &Path) -> PathBuf {
        store.join(format!("rescues/{}.json", self.id))
    }

    /// The files and links.
    pub fn files(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.content != Content::Folder)
    }

    /// Where each file's content is in the store, and its size.
    pub fn contents(&self) -> impl Iterator<Item = (String, u64)> {
        self.items.iter().filter_map(|item| match &item.content {
            Content::File { size, sha256 } => Some((format!("{}/{sha256}", super::shelf(item.secret)), *size)),
            _ => None,
        })
    }
}
