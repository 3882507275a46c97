//! Opens a tree, and checks that its database holds all that its manifest promises.
//!
//! A damaged tree opens too, as far as its levels' records can be read. Reading a damaged part is
//! an error, and [`Store::damage`] lists what showed without reading.

use std::collections::BTreeMap;
use std::fs;
use std::sync::OnceLock;

use super::damage::Damage;
use super::probe::ProbeState;
use crate::catalog::{ColumnEntry, Identity, Level, LevelRecord, Manifest};
use crate::codec::Coding;
use crate::db::{Access, Db, PageCache, TableFile, address};
use crate::files::{self, Error, Folder, Frame, Result};

/// RocksDB's index takes about 40 bytes for each page, so this holds it for 800 million nodes, or
/// in rows for six times as many. A larger one is read in parts.
const MAX_INDEX_BYTES: usize = 32 << 20;

/// A tree as it stood when it was opened. Many threads may share one.
pub struct Store {
    pub(crate) folder: Folder,
    pub(crate) manifest: Manifest,
    /// A tree with no level yet may have no database either.
    pub(crate) db: Option<Db>,
    pub(crate) levels: Vec<Level>,
    /// The pages and records of small levels that a writer has not yet put in a file.
    pub(crate) staged: BTreeMap<Vec<u8>, Vec<u8>>,
    pub(crate) damage: Vec<Damage>,
    pub(super) page_cache: Option<PageCache>,
    pub(super) probe_state: OnceLock<ProbeState>,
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
            let opened = Store::open_once(folder, cache_bytes);
            // A partial tree may also be replaced whole, between its manifest and its database.
            let is_sound = |store: &Store| store.damage.is_empty() && !store.is_partial();
            if opened.as_ref().is_ok_and(is_sound) || version() == before {
                return opened;
            }
        }
    }

    /// [`Store::open`] for look-ups at random, and not for a job that reads each page once.
    pub fn open_for_queries(folder: &Folder, cache_bytes: usize) -> Result<Store> {
        // RocksDB's share holds its index.
        let index_bytes = (cache_bytes / 8).min(MAX_INDEX_BYTES);
        let store = Store::open(folder, index_bytes)?;
        Ok(Store { page_cache: Some(PageCache::new(cache_bytes - index_bytes)), ..store })
    }

    /// Opens a tree for one task of a cluster, and touches no table but those that it reads. It may
    /// fail while a level is being committed.
    pub fn open_for_task(folder: &Folder, cache_bytes: usize) -> Result<Store> {
        let store =
            Store::load(folder, Manifest::read_main(folder)?, Access::ReadLazily, cache_bytes)?;
        store.check_levels().map(|()| store)
    }

    /// Opens a tree whose manifest is lost, as if that said `identity`. It has the levels whose
    /// records follow each other from level 0, and is damaged if the database has any others.
    pub fn open_as(folder: &Folder, identity: Identity, cache_bytes: usize) -> Result<Store> {
        let manifest = Manifest { levels: u32::MAX, ..Manifest::new(identity) };
        let mut store = Store::load(folder, manifest, Access::ReadLazily, cache_bytes)?;
        store.manifest.levels = store.levels.len() as u32;
        store.manifest.goal = store.manifest.levels.checked_sub(1);
        let is_beyond =
            |table: &TableFile| address::depth_of(&table.first) >= Some(store.manifest.levels);
        if !store.db().tables().iter().any(is_beyond) {
            store.damage.clear();
        }
        Ok(store)
    }

    pub(crate) fn open_once(folder: &Folder, cache_bytes: usize) -> Result<Store> {
        let manifest = Manifest::read(folder)?;
        let mut store = match Store::load(folder, manifest.clone(), Access::Read, cache_bytes) {
            Ok(store) if store.is_whole() => store,
            Ok(_) | Err(Error::Damaged { .. }) => {
                let mut store = Store::load(folder, manifest, Access::ReadLazily, cache_bytes)?;
                store.survey_tables()?;
                store
            }
            Err(error) => return Err(error),
        };
        store.survey_manifests()?;
        Ok(store)
    }

    /// RocksDB opens whatever is left of a damaged database, so the manifest is the measure.
    fn load(
        folder: &Folder,
        manifest: Manifest,
        access: Access,
        cache_bytes: usize,
    ) -> Result<Store> {
        let db = (manifest.levels > 0).then(|| Db::open(&folder.db(), access, cache_bytes));
        let mut store = Store {
            folder: folder.clone(),
            manifest,
            db: db.transpose()?,
            levels: Vec::new(),
            staged: BTreeMap::new(),
            damage: Vec::new(),
            page_cache: None,
            probe_state: OnceLock::new(),
        };
        let mut tiny_levels = store.records_of_tiny_levels().into_iter().peekable();
        for depth in 0..store.manifest.levels {
            let scanned = tiny_levels.next_if(|&(at, _)| at == depth).map(|(_, record)| record);
            match scanned.map_or_else(|| store.record(depth), |record| Ok(Some(record))) {
                Ok(Some(record)) => store.levels.push(Level::after(&store.levels, record)),
                unread => {
                    store.note_unread_record(depth, unread.err())?;
                    break;
                }
            }
        }
        Ok(store)
    }

    /// The records in the tables that hold little else, by depth. Reading those through is several
    /// times as quick as asking for each record. Any that fail here are asked for, which tells why.
    fn records_of_tiny_levels(&self) -> Vec<(u32, LevelRecord)> {
        const TINY_LEVEL_BYTES: u64 = 1024;
        let is_dense = |table: &TableFile| {
            let depths = address::depth_of(&table.first).zip(address::depth_of(&table.last));
            depths.is_some_and(|(first, last)| {
                table.bytes < u64::from(last - first) * TINY_LEVEL_BYTES
            })
        };
        let mut records = Vec::new();
        for table in self.db.iter().flat_map(Db::tables).filter(is_dense) {
            let _ = self.db().scan(&table, |address, bytes| {
                if let Some(depth) =
                    address::depth_of(address).filter(|&depth| *address == address::record(depth))
                {
                    records.push((depth, self.decode_record(depth, address, bytes)?));
                }
                Ok::<_, Error>(())
            });
        }
        records
    }

    /// The record of a level, or else its spare copy, if the database has either.
    pub(crate) fn record(&self, depth: u32) -> Result<Option<LevelRecord>> {
        match self.record_at(depth, &address::record(depth)) {
            first @ (Ok(None) | Err(Error::Damaged { .. })) => {
                let spare = self.record_at(depth, &address::spare_record(depth));
                if matches!(spare, Ok(Some(_))) { spare } else { first }
            }
            first => first,
        }
    }

    fn record_at(&self, depth: u32, address: &[u8]) -> Result<Option<LevelRecord>> {
        let Some(bytes) = self.db().get(address)? else { return Ok(None) };
        self.decode_record(depth, address, bytes.as_ref()).map(Some)
    }

    fn decode_record(&self, depth: u32, address: &[u8], bytes: &[u8]) -> Result<LevelRecord> {
        let record = LevelRecord::unseal(&Frame::open(bytes, self.db().path())?, self.key_words())?;
        // A move leads from the level before, which roots do not have.
        let has_moves = record.ranges.iter().any(|range| range.coding != Coding::Limbs);
        if !record.is_sound(self.key_words()) || depth == 0 && has_moves {
            let cause = format!("the record of level {depth} contradicts itself");
            return Err(Error::damaged(self.db().file_at(address), cause));
        }
        Ok(record)
    }

    /// Gives `read` the page at `address`, if there is one.
    pub(crate) fn with_page<T>(
        &self,
        address: &[u8],
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<Option<T>> {
        match self.staged.get(address) {
            Some(page) => Ok(Some(read(page))),
            None => Ok(self.db().get(address)?.map(|page| read(page.as_ref()))),
        }
    }

    pub(crate) fn db(&self) -> &Db {
        self.db.as_ref().expect("a tree with a level has a database")
    }

    /// The column of this name, if the tree has one and its file opens.
    #[inline]
    pub fn column(&self, name: &str) -> Option<&ColumnEntry> {
        let column = self.manifest.columns.iter().find(|column| column.spec.name == name)?;
        Some(column).filter(|column| self.can_read(column))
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

    /// The levels, from depth 0. In a damaged tree they end before the first whose record is lost.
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

    /// Whether positions were dropped, by sampling or because it is [partial](Store::is_partial).
    pub fn is_sampled(&self) -> bool {
        self.is_partial() || self.levels.last().is_some_and(|level| level.follows_cut)
    }

    /// Whether it keeps only the positions of a file.
    #[inline]
    pub fn is_partial(&self) -> bool {
        self.manifest.identity.within.is_some()
    }

    /// The size of the database and the manifest, as they are now.
    pub fn bytes(&self) -> Result<u64> {
        let mut paths = files::list(&self.folder.db())?;
        paths.extend([self.folder.manifest(), self.folder.spare_manifest()]);
        Ok(files::total_size(&paths))
    }
}
