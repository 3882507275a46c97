use std::fs;
use std::path::{Path, PathBuf};

use crate::db::{Access, Checkpoint, Db, TableWriter};
use crate::files::{self, Draft};
use crate::level::Record;
use crate::lock::Lock;
use crate::manifest::Pending;
use crate::{
    Error, Folder, Identity, IoContext, Level, LevelFacts, Manifest, Range, Result, Solution,
    Store, ValueWriter, address,
};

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
            let identity = identity.clone();
            Manifest {
                identity,
                levels: 0,
                goal: Some(0),
                exhausted: false,
                pending: None,
                solution: None,
            }
            .write(folder)?;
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

        match writer.store.manifest.pending.clone() {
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
        let record = Record { facts, ranges };
        let draft = Draft::beside(tables.first().expect("a level has a node"));
        let mut table = TableWriter::create(draft.path())?;
        table.put(&address::record(self.store.manifest.levels), &files::seal(&record))?;
        table.finish()?;

        let mut tables: Vec<&Path> = tables.iter().map(PathBuf::as_path).collect();
        tables.push(draft.path());
        self.drop_values()?;
        self.ingest(tables)?;
        self.publish(record)
    }

    /// Adds a value for every node. `counts` are those of the [`Solution`].
    pub fn commit_values(&mut self, values: ValueWriter, counts: [u64; 3]) -> Result<()> {
        let (table, number) = values.finish()?;
        self.drop_values()?;
        self.ingest(vec![table.path()])?;
        self.amend(|manifest| {
            (manifest.solution, manifest.pending) = (Some(Solution { number, counts }), None)
        })
    }

    fn ingest(&mut self, tables: Vec<&Path>) -> Result<()> {
        let before = Checkpoint::now(self.store.db().path())?;
        self.amend(|manifest| manifest.pending = Some(Pending::Ingest(before)))?;
        self.store.db().ingest(tables)
    }

    /// Goes before every change to the tree, so that no value is ever stale.
    fn drop_values(&mut self) -> Result<()> {
        self.make_writable()?;
        self.amend(|manifest| manifest.solution = None)?;
        self.store.db().delete_files(&address::values(0, 0), &address::values(u64::MAX, u64::MAX))
    }

    /// Shows readers a level that the database already holds.
    fn publish(&mut self, record: Record) -> Result<()> {
        self.amend(|manifest| (manifest.levels, manifest.pending) = (manifest.levels + 1, None))?;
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
        self.drop_values()?;
        // The manifest goes first, since it must never promise more than the database holds.
        self.amend(|manifest| {
            (manifest.levels, manifest.goal) = (depth + 1, Some(depth));
            (manifest.exhausted, manifest.pending) = (false, Some(Pending::Trim));
        })?;
        self.store.levels.truncate(depth as usize + 1);
        self.finish_trim()
    }

    fn finish_trim(&mut self) -> Result<()> {
        self.make_writable()?;
        let (levels, db) = (self.store.manifest.levels, self.store.db());
        db.delete_files(&address::record(levels), &address::record(u32::MAX))?;
        if self.store.record(levels)?.is_some() {
            return Err(Error::damaged(db.path(), "another program has compacted it"));
        }
        self.amend(|manifest| manifest.pending = None)
    }

    /// Records the depth that this job is asked for.
    pub fn set_goal(&mut self, goal: Option<u32>) -> Result<()> {
        self.amend(|manifest| manifest.goal = goal)
    }

    /// Records that the last level leads to no new position.
    pub fn set_exhausted(&mut self) -> Result<()> {
        if self.store.manifest.solution.is_some() {
            self.drop_values()?;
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
