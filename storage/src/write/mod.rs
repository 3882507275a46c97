//! Changing a tree. Tasks write table files, and the one [`Writer`] commits them.
//!
//! A change is noted in the manifest before the database is touched, and published there
//! afterwards. So a reader sees it whole or not at all, and after a crash the next writer knows
//! what to finish or undo.

mod column_draft;
mod columns;
mod levels;
mod mender;
mod range_writer;
mod replacement;
mod row_writer;
mod table;
mod trim;

use std::fs;
use std::path::{Path, PathBuf};

pub use column_draft::{ColumnDraft, DraftMark, DraftReader, DraftWriter};
pub use mender::{Gap, Mender};
pub use range_writer::RangeWriter;
pub use row_writer::RowWriter;

use crate::catalog::{Format, Identity, Level, Manifest, Pending};
use crate::db::{Access, Checkpoint, Db, TableWriter};
use crate::files::{self, Draft, Error, Folder, IoContext, Lock, Result};
use crate::read::Store;

/// The one job that may change a tree.
pub struct Writer {
    store: Store,
    cache_bytes: usize,
    /// The database is opened for writing only to change it, so a job that meets damage first
    /// leaves every file of it as it was.
    is_writable: bool,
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
            Manifest::new(identity.clone()).write(folder)?;
        }
        Writer::take_over(folder, lock, u32::MAX, cache_bytes)
    }

    /// Opens whichever tree is in `folder`. It is refused if a level before `sound_levels` is known
    /// to be damaged.
    pub fn open_existing(folder: &Folder, sound_levels: u32, cache_bytes: usize) -> Result<Writer> {
        Manifest::read(folder)?;
        Writer::take_over(folder, Lock::take(folder)?, sound_levels, cache_bytes)
    }

    /// Finishes whatever the last writer died in.
    fn take_over(
        folder: &Folder,
        lock: Lock,
        sound_levels: u32,
        cache_bytes: usize,
    ) -> Result<Writer> {
        replacement::finish(folder)?;
        let store = Store::open_once(folder, cache_bytes)?;
        store.check_levels_before(sound_levels)?;
        let mut writer = Writer { store, cache_bytes, is_writable: false, _lock: lock };
        let targets = [folder.manifest(), folder.spare_manifest(), writer.table_path()];
        let is_draft = |path: &&PathBuf| targets.iter().any(|target| Draft::is_for(target, path));
        files::list(folder.path())?
            .iter()
            .filter(is_draft)
            .try_for_each(|path| files::remove(path))?;
        writer.store.manifest.write_spare(folder)?;

        match writer.store.manifest.pending {
            Some(Pending::Ingest(before)) => writer.finish_ingest(&before)?,
            Some(Pending::Trim) => writer.finish_trim()?,
            None => {}
        }
        writer.restore_kept_levels()?;
        Ok(writer)
    }

    /// Keeps the levels that arrived whole, and otherwise undoes the attempt.
    fn finish_ingest(&mut self, before: &Checkpoint) -> Result<()> {
        if self.store.db.is_some() && self.store.damage.is_empty() {
            self.load_later_records()?;
        }
        if self.store.levels.len() > self.store.manifest.levels as usize {
            // This also syncs an ingest that was cut short of its own sync.
            self.make_writable()?;
            return self.publish();
        }
        before.go_back(&self.store.folder.db())?;
        self.amend(|manifest| manifest.pending = None)?;
        // The database that is open still lists what was undone.
        self.store = Store::open_once(&self.store.folder, self.cache_bytes)?;
        Ok(())
    }

    /// Takes in the levels that the database has beyond the store's.
    fn load_later_records(&mut self) -> Result<()> {
        let store = &mut self.store;
        while let Some(record) = store.record(store.levels.len() as u32)? {
            store.levels.push(Level::after(&store.levels, record));
        }
        Ok(())
    }

    fn make_writable(&mut self) -> Result<()> {
        if self.is_writable {
            return Ok(());
        }
        // Read first: opened for writing, RocksDB deletes every file that a damaged MANIFEST
        // no longer lists. Damage that is known already was found to be harmless.
        if self.store.damage.is_empty() {
            Store::open_once(&self.store.folder, 0)?.check_all_listed()?;
        }
        let db = self.store.folder.db();
        let is_new = self.store.manifest.levels == 0;
        let access = if is_new { Access::Create } else { Access::Write };
        self.store.db = Some(Db::open(&db, access, self.cache_bytes)?);
        if is_new {
            files::sync_parent(&db)?;
        }
        self.is_writable = true;
        Ok(())
    }

    /// The tree, with every level that was added so far.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// What the drafts of its own tables are named after.
    fn table_path(&self) -> PathBuf {
        self.store.folder.path().join("plytree.table")
    }

    /// Writes a table of `entries`, whose addresses ascend.
    fn write_table<'a>(
        &self,
        entries: impl IntoIterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Result<Draft> {
        let draft = Draft::beside(&self.table_path());
        let mut table = TableWriter::create(draft.path())?;
        entries.into_iter().try_for_each(|(address, value)| table.put(address, value))?;
        table.finish().map(|_| draft)
    }

    /// Adds `tables`, which need `format`. The manifest says so first, so that no older release
    /// meets them.
    fn ingest(&mut self, tables: Vec<&Path>, format: Format) -> Result<()> {
        self.make_writable()?;
        let before = Checkpoint::now(self.store.db().path())?;
        self.amend(|manifest| {
            manifest.format = format;
            manifest.pending = Some(Pending::Ingest(before));
        })?;
        self.store.db().ingest(tables)
    }

    /// Shows readers the levels that the database now holds.
    fn publish(&mut self) -> Result<()> {
        let levels = self.store.levels.len() as u32;
        self.amend(|manifest| {
            manifest.levels = manifest.levels.max(levels);
            manifest.pending = None;
        })
    }

    /// Records that a user's own rules, under a built-in game's name, are adding to the tree.
    pub fn mark_namesake(&mut self) -> Result<()> {
        self.amend(|manifest| {
            manifest.format = Format::V2;
            manifest.identity.is_namesake = true;
        })
    }

    /// Records the hash of the roots. It goes before level 0 is committed.
    pub fn set_roots_hash(&mut self, hash: u128) -> Result<()> {
        self.amend(|manifest| manifest.identity.roots = hash)
    }

    /// Records the depth that this job is asked for.
    pub fn set_goal(&mut self, goal: Option<u32>) -> Result<()> {
        self.amend(|manifest| manifest.goal = goal)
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
