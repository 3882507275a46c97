//! Changing a tree. Tasks write table files, and the one [`Writer`] commits them.
//!
//! A change is noted in the manifest before the database is touched, and published there
//! afterwards. So a reader sees it whole or not at all, and after a crash the next writer knows
//! what to finish or undo.

mod column_writer;
mod range_writer;
mod row_writer;
mod table;

use std::fs;
use std::path::{Path, PathBuf};

pub use column_writer::ColumnWriter;
pub use range_writer::RangeWriter;
pub use row_writer::RowWriter;

use crate::catalog::{
    ColumnEntry, Format, Identity, Level, LevelFacts, LevelRecord, Manifest, Pending, Range,
};
use crate::db::{Access, Checkpoint, Db, TableWriter, address};
use crate::files::{self, Draft, Error, Folder, IoContext, Lock, Result};
use crate::read::Store;

/// The one job that may add levels to a tree.
pub struct Writer {
    store: Store,
    cache_bytes: usize,
    /// The database is opened for writing only to change it, so a job that meets damage first
    /// leaves every file of it as it was.
    is_writable: bool,
    /// After `store`, so that the database is closed first.
    lock: Lock,
}

impl Writer {
    /// Opens the tree in `folder`, or starts it. A folder that holds another tree is refused
    /// before anything is written.
    pub fn open(folder: &Folder, identity: &Identity, cache_bytes: usize) -> Result<Writer> {
        holds_tree(folder, identity)?;
        fs::create_dir_all(folder.path()).context("create", folder.path())?;
        let lock = Lock::take(folder)?;
        // Asked again, since another job may have come and gone before the lock was taken.
        if !holds_tree(folder, identity)? {
            files::sync_parent(folder.path())?;
            Manifest::new(identity.clone()).write(folder)?;
        }
        Writer::take_over(folder, lock, cache_bytes)
    }

    /// Opens whichever tree is in `folder`.
    pub fn open_existing(folder: &Folder, cache_bytes: usize) -> Result<Writer> {
        Manifest::read(folder)?;
        Writer::take_over(folder, Lock::take(folder)?, cache_bytes)
    }

    /// Finishes whatever the last writer died in.
    fn take_over(folder: &Folder, lock: Lock, cache_bytes: usize) -> Result<Writer> {
        let store = Store::open_once(folder, cache_bytes, Some(&lock))?;
        let mut writer = Writer { store, cache_bytes, is_writable: false, lock };
        let is_draft = |path: &&PathBuf| Draft::is_for(&folder.manifest(), path);
        files::list(folder.path())?
            .iter()
            .filter(is_draft)
            .try_for_each(|path| files::remove(path))?;

        match writer.store.manifest.pending {
            Some(Pending::Ingest(before)) => writer.finish_ingest(&before)?,
            Some(Pending::Trim) => writer.finish_trim()?,
            None => {}
        }
        Ok(writer)
    }

    /// Keeps a level that arrived whole, and otherwise undoes the attempt.
    fn finish_ingest(&mut self, before: &Checkpoint) -> Result<()> {
        let levels = self.store.manifest.levels;
        if levels > 0
            && let Some(record) = self.store.record(levels)?
        {
            // This also syncs an ingest that was cut short of its own sync.
            self.make_writable()?;
            return self.publish(record);
        }
        before.go_back(&self.store.folder.db())?;
        self.amend(|manifest| manifest.pending = None)
    }

    fn make_writable(&mut self) -> Result<()> {
        if self.is_writable {
            return Ok(());
        }
        // Read first: opened for writing, RocksDB deletes every file that a damaged MANIFEST
        // no longer lists.
        let folder = &self.store.folder;
        let is_new = Store::open_once(folder, 0, Some(&self.lock))?.levels.is_empty();
        let access = if is_new { Access::Create } else { Access::Write };
        self.store.db = Some(Db::open(&folder.db(), access, self.cache_bytes)?);
        if is_new {
            files::sync_parent(&folder.db())?;
        }
        self.is_writable = true;
        Ok(())
    }

    /// The tree, with every level committed so far.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Adds the next level: `ranges` in key order, each with the file that holds it. The files
    /// are moved, so they must lie on the tree's file system.
    pub fn commit(&mut self, facts: LevelFacts, ranges: Vec<(Range, PathBuf)>) -> Result<()> {
        let (ranges, tables): (Vec<_>, Vec<_>) = ranges.into_iter().unzip();
        let record = LevelRecord { format: Format::V2, facts, ranges };
        let draft = Draft::beside(tables.first().expect("a level has a node"));
        let mut table = TableWriter::create(draft.path())?;
        table.put(&address::record(self.store.manifest.levels), &record.seal())?;
        table.finish()?;

        let mut tables: Vec<&Path> = tables.iter().map(PathBuf::as_path).collect();
        tables.push(draft.path());
        self.drop_columns()?;
        self.ingest(tables, Format::V2)?;
        self.publish(record)
    }

    /// Adds a column, in place of any with its name.
    pub fn commit_column(
        &mut self,
        name: &str,
        summary: Vec<u64>,
        writer: ColumnWriter,
    ) -> Result<()> {
        let column = ColumnEntry { name: name.into(), number: writer.number, summary };
        let format =
            if name == ColumnEntry::VALUES { self.store.manifest.format } else { Format::V2 };
        let table = writer.finish()?;
        self.retain_columns(|column| column.name != name)?;
        self.ingest(vec![table.path()], format)?;
        self.amend(|manifest| {
            manifest.columns.push(column);
            manifest.pending = None;
        })
    }

    /// Adds `tables`, which need `format`. The manifest says so first, so that no older release
    /// meets them.
    fn ingest(&mut self, tables: Vec<&Path>, format: Format) -> Result<()> {
        let before = Checkpoint::now(self.store.db().path())?;
        self.amend(|manifest| {
            manifest.format = format;
            manifest.pending = Some(Pending::Ingest(before));
        })?;
        self.store.db().ingest(tables)
    }

    /// Goes before every change to the levels, so that no column is ever stale.
    fn drop_columns(&mut self) -> Result<()> {
        self.retain_columns(|_| false)
    }

    /// Drops the columns that fail `keep`, and the pages of any that a crash left unlisted.
    fn retain_columns(&mut self, keep: impl Fn(&ColumnEntry) -> bool) -> Result<()> {
        self.make_writable()?;
        self.amend(|manifest| manifest.columns.retain(keep))?;
        let mut kept =
            Vec::from_iter(self.store.manifest.columns.iter().map(|column| column.number));
        kept.sort_unstable();
        let mut from = address::column(0, 0);
        for number in kept {
            self.store.db().delete_files(&from, &address::before_column(number))?;
            from = address::column(number, u64::MAX);
        }
        self.store.db().delete_files(&from, &address::column(u64::MAX, u64::MAX))
    }

    /// Shows readers a level that the database already holds.
    fn publish(&mut self, record: LevelRecord) -> Result<()> {
        self.amend(|manifest| {
            manifest.levels += 1;
            manifest.pending = None;
        })?;
        self.store.levels.push(Level::after(&self.store.levels, record));
        Ok(())
    }

    /// Drops the levels past `depth`, and any file that a commit left half added. Without a depth
    /// it keeps every level. The tree then counts as complete.
    pub fn trim(&mut self, depth: Option<u32>) -> Result<()> {
        self.make_writable()?;
        let Some(last) = self.store.manifest.levels.checked_sub(1) else { return Ok(()) };
        let Some(depth) = depth.filter(|&depth| depth < last) else {
            return self.set_goal(Some(last));
        };
        self.drop_columns()?;
        // The manifest goes first, since it must never promise more than the database holds.
        self.amend(|manifest| {
            manifest.levels = depth + 1;
            manifest.goal = Some(depth);
            manifest.exhausted = false;
            manifest.pending = Some(Pending::Trim);
        })?;
        self.store.levels.truncate(depth as usize + 1);
        self.finish_trim()
    }

    fn finish_trim(&mut self) -> Result<()> {
        self.make_writable()?;
        let levels = self.store.manifest.levels;
        let db = self.store.db();
        db.delete_files(&address::record(levels), &address::record(u32::MAX))?;
        if self.store.record(levels)?.is_some() {
            return Err(Error::damaged(db.path(), "another program has compacted it"));
        }
        self.amend(|manifest| manifest.pending = None)
    }

    /// Records that a user's own rules, under a built-in game's name, are adding to the tree.
    pub fn mark_namesake(&mut self) -> Result<()> {
        self.amend(|manifest| {
            manifest.format = Format::V2;
            manifest.identity.is_namesake = true;
        })
    }

    /// Records the depth that this job is asked for.
    pub fn set_goal(&mut self, goal: Option<u32>) -> Result<()> {
        self.amend(|manifest| manifest.goal = goal)
    }

    /// Records that the last level leads to no new position.
    pub fn set_exhausted(&mut self) -> Result<()> {
        if !self.store.manifest.columns.is_empty() {
            self.drop_columns()?;
        }
        self.amend(|manifest| manifest.exhausted = true)
    }

    fn amend(&mut self, change: impl FnOnce(&mut Manifest)) -> Result<()> {
        let mut manifest = self.store.manifest.clone();
        change(&mut manifest);
        if manifest != self.store.manifest {
            manifest.write(&self.store.folder)?;
            self.store.manifest = manifest;
        }
        Ok(())
    }
}

/// Whether `folder` holds this tree. Anything else in the way of one is an error.
fn holds_tree(folder: &Folder, identity: &Identity) -> Result<bool> {
    match Manifest::read(folder) {
        Ok(manifest) => match manifest.identity.difference(identity) {
            Some(difference) => Err(Error::Different { path: folder.path().into(), difference }),
            None => Ok(true),
        },

        Err(Error::NoTree(_)) => {
            let taken = [folder.db(), folder.work()].into_iter().find(|path| path.exists());
            // A job that has only just begun may have made them since.
            let taken = taken.filter(|_| !folder.manifest().exists());
            taken.map_or(Ok(false), |path| Err(Error::InTheWay(path)))
        }
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dedup, Reader};

    #[test]
    fn replacing_a_column_keeps_the_others() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Folder::new(temporary.path());
        let identity = Identity {
            game: "nim".into(),
            version: String::new(),
            is_namesake: false,
            key_words: 1,
            dedup: Dedup::Global,
            sampling: None,
            roots: 0,
        };
        let mut writer = Writer::open(&folder, &identity, 0).unwrap();
        let path = temporary.path().join("table");
        let mut roots = RangeWriter::new(&path, 0, 0, 1);
        roots.append(&[7], &[0]).unwrap();
        let range = roots.finish().unwrap().unwrap();
        writer.commit(LevelFacts::default(), vec![(range, path.clone())]).unwrap();
        for (name, number) in [("a", 1), ("b", 2), ("c", 3), ("b", 4)] {
            let mut column = ColumnWriter::new(&path).unwrap();
            column.append([number]).unwrap();
            writer.commit_column(name, Vec::new(), column).unwrap();
        }

        let store = Store::open(&folder, 0).unwrap();
        let first = |name| {
            let column = store.manifest().column(name).unwrap();
            Reader::default().column(&store, column).get(0).unwrap()
        };
        assert_eq!(["a", "b", "c"].map(first), [Some(1), Some(4), Some(3)]);
    }
}
