//! Takes levels and unfinished work off a tree.

use std::path::Path;

use plytree_storage::{Folder, Writer};

use crate::job::{Result, WorkFolder};
use crate::tree::Stats;

const CACHE_BYTES: usize = 4 << 20;

/// Drops the unfinished work of the tree at `path`, its runs in scratch folders too, and the
/// levels past `depth` if one is given. The tree is then complete at its last level.
pub fn trim(path: &Path, depth: Option<u32>) -> Result<Stats> {
    let folder = Folder::new(path);
    let mut writer = Writer::open_existing(&folder, CACHE_BYTES)?;
    WorkFolder::open(&folder, None)?.clear()?;
    writer.trim(depth)?;
    Stats::of(writer.store(), false)
}
