//! Dropping levels.

use super::Writer;
use crate::catalog::Pending;
use crate::db::address;
use crate::files::{self, Error, Folder, Lock, Result};
use crate::read::Store;

impl Writer {
    /// Drops the levels past `depth`, and any file that a commit left half added. Without a depth
    /// it keeps every level. The tree then counts as complete.
    pub fn trim(&mut self, depth: Option<u32>) -> Result<()> {
        let last = self.store.manifest.levels.checked_sub(1);
        let Some(depth) = depth.filter(|&depth| Some(depth) < last) else {
            self.store.check_levels()?;
            self.make_writable()?;
            return last.map_or(Ok(()), |last| self.set_goal(Some(last)));
        };
        let whole_levels = self.stage_start_of_shared_file(depth + 1)?;
        // The manifest goes first, since it must never promise more than the database holds.
        self.amend(|manifest| {
            manifest.levels = whole_levels;
            manifest.goal = Some(depth);
            manifest.exhausted = false;
            manifest.columns.clear();
            manifest.pending = Some(Pending::Trim);
        })?;
        self.store.levels.truncate(depth as usize + 1);
        self.store.damage.clear();
        self.finish_trim()?;
        self.commit_staged()
    }

    /// A file can only be dropped whole. If the level at `end` shares one with earlier levels, this
    /// stages those again. Returns the first of them, or else `end`.
    fn stage_start_of_shared_file(&mut self, end: u32) -> Result<u32> {
        let boundary = address::record(end);
        let tables = self.store.db().tables();
        let Some(shared) =
            tables.iter().find(|table| table.holds(&boundary) && *table.first < boundary[..])
        else {
            return Ok(end);
        };
        let mut kept = Vec::new();
        self.store.db().scan(shared, |address, value| {
            kept.extend((*address < boundary[..]).then(|| (address.into(), value.into())));
            Ok::<_, Error>(())
        })?;
        self.store.staged.extend(kept);
        Ok(address::depth_of(&shared.first).expect("it lies before a record"))
    }

    pub(super) fn finish_trim(&mut self) -> Result<()> {
        self.make_writable()?;
        self.delete_unlisted_columns()?;
        let levels = self.store.manifest.levels;
        let db = self.store.db();
        db.delete_files(&address::record(levels), &address::record(u32::MAX))?;
        if self.store.record(levels)?.is_some() {
            return Err(Error::damaged(db.path(), "another program has compacted it"));
        }
        self.amend(|manifest| manifest.pending = None)
    }

    /// Removes the files of the levels past `depth` without writing a byte, for a disk that has no
    /// room even for a manifest. The tree is damaged until it is [trimmed](Writer::trim) to `depth`.
    pub fn remove_files_past(folder: &Folder, depth: u32) -> Result<()> {
        let _lock = Lock::take(folder)?;
        let store = Store::open_once(folder, 0)?;
        store.check_levels_before(depth.saturating_add(1))?;
        let tables = store.db.iter().flat_map(|db| db.tables());
        let mut doomed = tables.filter(|table| address::depth_of(&table.first) > Some(depth));
        doomed.try_for_each(|table| files::remove(&table.path))
    }
}
