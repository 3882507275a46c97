use std::fs;
use std::path::{Path, PathBuf};

use crate::db::{Access, Db, TableWriter};
use crate::files::{self, Draft};
use crate::level::Record;
use crate::lock::Lock;
use crate::{
    Error, Folder, Identity, IoContext, Level, LevelFacts, Manifest, Range, Result, Store, address,
};

/// The one job that may add levels to a tree.
pub struct Writer {
    store: Store,
    /// After `store`, so that the database is closed first.
    _lock: Lock,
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
            Manifest { identity, levels: 0, goal: Some(0), exhausted: false }.write(folder)?;
        }
        Writer::take_over(folder, lock, cache_bytes)
    }

    fn take_over(folder: &Folder, lock: Lock, cache_bytes: usize) -> Result<Writer> {
        // Read first: opened for writing, RocksDB deletes every file that a damaged MANIFEST
        // no longer lists.
        let mut store = Store::open_once(folder, 0, Some(&lock))?;
        let access = if store.db.take().is_some() { Access::Write } else { Access::Create };
        store.db = Some(Db::open(&folder.db(), access, cache_bytes)?);
        let mut writer = Writer { store, _lock: lock };

        let is_draft = |path: &&PathBuf| Draft::is_for(&folder.manifest(), path);
        files::list(folder.path())?
            .iter()
            .filter(is_draft)
            .try_for_each(|path| files::remove(path))?;
        // The last job may have died between its ingest and its manifest.
        while let Some(record) = writer.store.record(writer.store.manifest.levels)? {
            writer.publish(record)?;
        }
        Ok(writer)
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
        self.store.db().ingest(tables)?;
        self.publish(record)
    }

    /// Shows readers a level that the database already holds.
    fn publish(&mut self, record: Record) -> Result<()> {
        self.amend(|manifest| manifest.levels += 1)?;
        self.store.levels.push(Level::after(&self.store.levels, record));
        Ok(())
    }

    /// Records the depth that this job is asked for.
    pub fn set_goal(&mut self, goal: Option<u32>) -> Result<()> {
        self.amend(|manifest| manifest.goal = goal)
    }

    /// Records that the last level leads to no new position.
    pub fn set_exhausted(&mut self) -> Result<()> {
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
