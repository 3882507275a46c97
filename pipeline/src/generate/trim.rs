//! Takes levels and unfinished work off a tree.

use std::path::Path;

use plytree_storage::{Folder, Writer};

use crate::job::{Error, Result, WorkFolder};
use crate::tree::Stats;

const CACHE_BYTES: usize = 4 << 20;

/// Drops the unfinished work of the tree at `path`, its runs in scratch folders too, and the
/// levels past `depth` if one is given. The tree is then complete at its last level.
///
/// The levels that go may be damaged, and the disk may be full.
pub fn trim(path: &Path, depth: Option<u32>) -> Result<Stats> {
    let folder = Folder::new(path);
    match (trim_once(&folder, depth), depth) {
        (Err(Error::Storage(error)), Some(depth)) if error.is_lack_of_room() => {
            Writer::remove_files_past(&folder, depth)?;
            trim_once(&folder, Some(depth))
        }
        (trimmed, _) => trimmed,
    }
}

fn trim_once(folder: &Folder, depth: Option<u32>) -> Result<Stats> {
    let kept_levels = depth.map_or(u32::MAX, |depth| depth.saturating_add(1));
    let mut writer = Writer::open_existing(folder, kept_levels, CACHE_BYTES)?;
    WorkFolder::open(folder, None)?.clear()?;
    writer.trim(depth)?;
    Stats::of(writer.store(), false)
}
