//! Opens a tree, and checks that its database holds all that its manifest promises.

use std::fs;

use crate::catalog::{Level, LevelRecord, Manifest};
use crate::codec::Coding;
use crate::db::{Access, Db, PageCache, address};
use crate::files::{self, Error, Folder, Frame, Lock, Result};

/// A tree as it stood when it was opened. Many threads may share one.
pub struct Store {
    pub(crate) folder: Folder,
    pub(crate) manifest: Manifest,
    /// A tree with no level yet may have no database either.
    pub(crate) db: Option<Db>,
    pub(crate) levels: Vec<Level>,
    pub(super) page_cache: Option<PageCache>,
}

impl Store {
    /// Opens a tree for reading, with a cache of `cache_bytes`. This changes no file, and is safe
    /// while a job is writing.
    pub fn open(folder: &Folder, cache_bytes: usize) -> Result<Store> {
        // A writer that starts replaces RocksDB's own manifest, perhaps as it is being read.
        let version =
            || [folder.db().join("CURRENT"), folder.manifest()].map(|path| fs::read(path).ok());
        loop {
            let before = version();
            match Store::open_once(folder, cache_bytes, None) {
                Err(_) if version() != before => {}
                opened => return opened,
            }
        }
    }

    /// [`Store::open`] for look-ups at random, and not for a job that reads each page once.
    pub fn open_for_queries(folder: &Folder, cache_bytes: usize) -> Result<Store> {
        // RocksDB's share holds its index.
        let store = Store::open(folder, cache_bytes / 8)?;
        Ok(Store { page_cache: Some(PageCache::new(cache_bytes / 8 * 7)), ..store })
    }

    /// `lock` is the caller's own, if it is the writer.
    pub(crate) fn open_once(
        folder: &Folder,
        cache_bytes: usize,
        lock: Option<&Lock>,
    ) -> Result<Store> {
        let manifest = Manifest::read(folder)?;
        let mut store = Store {
            folder: folder.clone(),
            manifest,
            db: None,
            levels: Vec::new(),
            page_cache: None,
        };
        if store.manifest.levels > 0 {
            store.db = Some(Db::open(&folder.db(), Access::Read, cache_bytes)?);
        }
        // RocksDB opens whatever is left of a damaged database, so the manifest is the measure.
        for depth in 0..store.manifest.levels {
            let record = store.record(depth)?.ok_or_else(|| store.shortfall(lock))?;
            store.levels.push(Level::after(&store.levels, record));
        }
        Ok(store)
    }

    /// The record of a level, if the database has it.
    pub(crate) fn record(&self, depth: u32) -> Result<Option<LevelRecord>> {
        let Some(bytes) = self.db().get(&address::record(depth))? else { return Ok(None) };
        let record =
            LevelRecord::unseal(&Frame::open(bytes.as_ref(), self.db().path())?, self.key_words())?;
        // A move leads from the level before, which roots do not have.
        let has_moves = record.ranges.iter().any(|range| range.coding != Coding::Limbs);
        if !record.is_sound(self.key_words()) || depth == 0 && has_moves {
            let cause = format!("the record of level {depth} contradicts itself");
            return Err(Error::damaged(self.db().path(), cause));
        }
        Ok(Some(record))
    }

    fn shortfall(&self, lock: Option<&Lock>) -> Error {
        let path = self.folder.db();
        // The diagnosis is not safe beside a writer.
        let cause = if lock.is_none() && self.folder.is_being_written() {
            None
        } else {
            Db::diagnose(&path)
        };
        let cause = cause.unwrap_or_else(|| "its MANIFEST file is cut short or out of date".into());
        let found = self.levels.len();
        let committed = self.manifest.levels;
        Error::damaged(path, format!("only {found} of its {committed} levels open: {cause}"))
    }

    pub(crate) fn db(&self) -> &Db {
        self.db.as_ref().expect("a tree with a level has a database")
    }

    /// Where the tree lies.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// What the tree is.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The words in a key.
    pub fn key_words(&self) -> usize {
        self.manifest.identity.key_words
    }

    /// The committed levels, from depth 0.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The level that holds a node, if there is such a node.
    pub fn level_of(&self, id: u64) -> Option<&Level> {
        self.levels.get(self.levels.partition_point(|level| level.ids().end <= id))
    }

    /// How many nodes there are. Ids run from 0 to just below this.
    pub fn nodes(&self) -> u64 {
        self.levels.last().map_or(0, |level| level.ids().end)
    }

    /// Whether any level dropped a position.
    pub fn is_sampled(&self) -> bool {
        self.levels.iter().any(|level| level.facts().cut.is_some())
    }

    /// The size of the database and the manifest, as they are now.
    pub fn bytes(&self) -> Result<u64> {
        let mut paths = files::list(&self.folder.db())?;
        paths.push(self.folder.manifest());
        Ok(files::total_size(&paths))
    }
}
