//! Dropping levels.

use std::path::PathBuf;

use super::Writer;
use crate::catalog::{Format, Origin, Pending};
use crate::db::address;
use crate::files::{self, Error, Folder, Lock, Result};
use crate::read::Store;

const KEPT: &str = "plytree.kept-";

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
        let whole_levels = self.keep_start_of_shared_file(depth + 1)?;
        let nodes = self.store.levels[depth as usize].ids().end;
        // The manifest goes first, since it must never promise more than the database holds.
        self.amend(|manifest| {
            manifest.levels = whole_levels;
            manifest.goal = Some(depth);
            manifest.exhausted = false;
            manifest.columns.retain(|column| column.spec.origin == Origin::User);
            manifest.columns.iter_mut().for_each(|column| column.end = column.end.min(nodes));
            manifest.pending = Some(Pending::Trim);
        })?;
        self.store.levels.truncate(whole_levels as usize);
        self.store.damage.clear();
        self.finish_trim()?;
        self.restore_kept_levels()
    }

    /// A file can only be dropped whole. If the level at `end` shares one with earlier levels, this
    /// copies those to a table of their own. Returns the first of them, or else `end`.
    fn keep_start_of_shared_file(&mut self, end: u32) -> Result<u32> {
        let boundary = address::record(end);
        let tables = self.store.db().tables();
        let Some(shared) =
            tables.iter().find(|table| table.holds(&boundary) && *table.first < boundary[..])
        else {
            return Ok(end);
        };
        let mut kept: Vec<(Vec<u8>, Vec<u8>)> = Vec::new();
        self.store.db().scan(shared, |address, value| {
            kept.extend((*address < boundary[..]).then(|| (address.into(), value.into())));
            Ok::<_, Error>(())
        })?;
        let first = address::depth_of(&shared.first).expect("it lies before a record");
        let path = self.kept_path(first);
        self.write_table(kept.iter().map(|(address, value)| (&address[..], &value[..])))?
            .publish(&path)?;
        files::sync_parent(&path).map(|()| first)
    }

    fn kept_path(&self, first_depth: u32) -> PathBuf {
        self.store.folder.path().join(format!("{KEPT}{first_depth}"))
    }

    /// Adds the levels that a trim has kept, if it got as far as dropping their shared file.
    pub(super) fn restore_kept_levels(&mut self) -> Result<()> {
        let path = self.kept_path(self.store.manifest.levels);
        if path.exists() && !self.store.lacks_levels() {
            self.ingest(vec![&path], Format::V2)?;
            self.load_later_records()?;
            self.publish()?;
        }
        let is_kept = |path: &&PathBuf| {
            let depth = path.file_name().and_then(|name| name.to_str()?.strip_prefix(KEPT));
            depth.is_some_and(|depth| depth.parse::<u32>().is_ok())
        };
        files::list(self.store.folder.path())?
            .iter()
            .filter(is_kept)
            .try_for_each(|path| files::remove(path))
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
        // Derived columns go with any level.
        let drops_levels = depth.saturating_add(1) < store.manifest.levels;
        let own = store.manifest.columns.iter().filter(|column| column.spec.origin == Origin::User);
        let own = Vec::from_iter(own.map(|column| Some(column.number)));
        let mut doomed = tables.filter(|table| match address::depth_of(&table.first) {
            Some(first) => first > depth,
            None => drops_levels && !own.contains(&address::column_of(&table.first)),
        });
        doomed.try_for_each(|table| files::remove(&table.path))
    }
}
