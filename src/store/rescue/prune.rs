//! Keeping the store within its age and size.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{fs, io};

use super::{BLOCK, files_in, read_recent, shelf};

/// Removes what is too old or too much, and what killed hooks left behind. Gives the blocks that remain in use.
pub(super) fn prune(folder: &Path, days: u32, max_blocks: u64) -> io::Result<u64> {
    let mut rescues = read_recent(folder, days)?;
    // The newest stays whatever it is, since its call is about to run. The sort keeps newer before older.
    if let Some(others) = rescues.get_mut(1..) {
        others.sort_by_key(|rescue| std::cmp::Reverse(rescue.cause));
    }
    // A tenth is left free, so that the next rescue need not prune again.
    let room = max_blocks - max_blocks / 10;
    let (mut kept, mut objects, mut used) = (HashSet::new(), HashSet::new(), 0);
    for rescue in &rescues {
        let manifest = rescue.file(folder);
        let new: HashMap<_, _> = rescue.contents().filter(|(object, _)| !objects.contains(object)).collect();
        let sizes = new.values().copied().chain(fs::metadata(&manifest).map(|metadata| metadata.len()));
        let blocks: u64 = sizes.map(|size| size.div_ceil(BLOCK)).sum();
        if !kept.is_empty() && used + blocks > room {
            break;
        }
        used += blocks;
        kept.insert(manifest);
        objects.extend(new.into_keys());
    }
    kept.extend(objects.iter().map(|object| folder.join(object)));
    // Manifests go first: being killed here must not leave one without its content.
    for part in ["rescues", shelf(false), shelf(true)] {
        files_in(&folder.join(part))?.iter().filter(|file| !kept.contains(*file)).try_for_each(fs::remove_file)?;
    }
    Ok(used)
}
