//! The store's side of a repair: finds what is damaged, and takes what is made in its place.
//!
//! A [`Mender`] is a [`Writer`] that has forgotten every level. It takes the sound ones back in
//! order, and stops at each [`Gap`]. So the levels before a gap are all that its store has, just as
//! when that level was first made.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::Writer;
use crate::catalog::{ColumnSpec, Format, Level, LevelRecord, Manifest, Pending, Range};
use crate::db::address::{self, PageKind, Place};
use crate::db::{self, TableFile};
use crate::files::{self, Error, Folder, IoContext, Lock, Result};
use crate::read::Store;

/// What is missing of the level after the store's last.
pub enum Gap {
    /// All of it. [`Writer::commit`] or [`Writer::stage`] adds it.
    Level,
    /// Some of the ranges of `level`, by their places. [`Mender::fill`] adds them.
    Ranges {
        /// The level as its record has it.
        level: Level,
        /// They ascend.
        places: Vec<usize>,
    },
}

/// A tree under repair.
pub struct Mender {
    writer: Writer,
    /// The tables that have passed every checksum, by their first addresses.
    sound: BTreeMap<Vec<u8>, TableFile>,
    repaired: Vec<String>,
}

impl Mender {
    /// Takes the tree's lock, and mends its manifests and RocksDB's list of files.
    pub fn open(folder: &Folder, cache_bytes: usize) -> Result<Mender> {
        Manifest::read(folder)?;
        let lock = Lock::take(folder)?;
        super::replacement::finish(folder)?;
        let mut manifest = Manifest::read(folder)?;
        let mut repaired = Vec::new();
        // Whatever the database holds beyond the manifest is then dropped.
        let mut begin_anew = |damaged: &Path, manifest: &mut Manifest| {
            repaired.push(name_in(folder, damaged));
            manifest.pending = Some(Pending::Trim);
            manifest.write(folder)
        };
        if Manifest::read_main(folder).is_err() {
            keep_aside(folder, &folder.manifest())?;
            begin_anew(&folder.manifest(), &mut manifest)?;
        }
        let lacks_spare = manifest.needs_spare() && Manifest::read_spare(folder).is_err();
        db::finish_relisting(folder)?;
        if needs_relisting(folder)? {
            create_set_aside(folder)?;
            begin_anew(&db::suspect(&folder.db()), &mut manifest)?;
            db::relist(folder)?;
        }
        repaired.extend(lacks_spare.then(|| name_in(folder, &folder.spare_manifest())));
        let writer = Writer::take_over(folder, lock, 0, cache_bytes)?;
        Ok(Mender { writer, sound: BTreeMap::new(), repaired })
    }

    /// Gives a tree that has lost its only manifest that of `store`, from [`Store::open_as`].
    pub fn restore_manifest(store: &Store) -> Result<()> {
        let _lock = Lock::take(&store.folder)?;
        keep_aside(&store.folder, &store.folder.manifest())?;
        Manifest { pending: Some(Pending::Trim), ..store.manifest.clone() }.write(&store.folder)
    }

    /// Reads every table, sets the damaged ones aside, and forgets the levels. `on_read` hears of the bytes as they go by.
    pub fn scan<E: From<Error>>(
        &mut self,
        mut on_read: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<(), E> {
        enum Halt<E> {
            Store(Error),
            Caller(E),
        }
        impl<E> From<Error> for Halt<E> {
            fn from(error: Error) -> Self {
                Halt::Store(error)
            }
        }

        let store = &self.writer.store;
        let mut damaged = Vec::new();
        for table in store.db.iter().flat_map(|db| db.tables()) {
            match store
                .db()
                .scan(&table, |_, value| on_read(value.len() as u64).map_err(Halt::Caller))
            {
                Ok(()) => drop(self.sound.insert(table.first.clone(), table)),
                Err(Halt::Store(Error::Damaged { .. })) => damaged.push(table),
                Err(Halt::Store(error)) => return Err(error.into()),
                Err(Halt::Caller(error)) => return Err(error),
            }
        }
        // All go first, because RocksDB reads a table's neighbour as it takes it in.
        damaged.iter().try_for_each(|table| self.writer.set_aside(&table.first, &table.last))?;
        self.writer.store.levels.clear();
        Ok(())
    }

    /// What adds a level that was made again.
    pub fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    /// A folder for the repair's own work, which leaves the tree's unfinished level alone.
    pub fn workplace(&self) -> Result<Folder> {
        let folder = &self.writer.store.folder;
        create_set_aside(folder).map(|()| Folder::new(folder.set_aside()))
    }

    /// Takes back the next levels as far as they are sound. There is no gap once it has them all.
    pub fn next_gap(&mut self) -> Result<Option<Gap>> {
        while self.writer.store.lacks_levels() {
            let depth = self.writer.store.levels.len() as u32;
            let copies = [address::record(depth).to_vec(), address::spare_record(depth).to_vec()];
            if !copies.iter().any(|copy| self.sound_table(copy).is_some()) {
                return Ok(Some(Gap::Level));
            }
            let Some(record) = self.writer.store.record(depth)? else {
                return Ok(Some(Gap::Level));
            };
            self.writer.commit_staged()?;
            self.restore_record(depth, &record, &copies)?;
            let is_lost = |place: &usize| !self.has_range(depth, &record.ranges[*place]);
            let places = Vec::from_iter((0..record.ranges.len()).filter(is_lost));
            let levels = &mut self.writer.store.levels;
            let level = Level::after(levels, record);
            if !places.is_empty() {
                return Ok(Some(Gap::Ranges { level, places }));
            }
            levels.push(level);
        }
        self.writer.commit_staged().map(|()| None)
    }

    fn sound_table(&self, address: &[u8]) -> Option<&TableFile> {
        let (_, table) = self.sound.range(..=address.to_vec()).next_back()?;
        table.holds(address).then_some(table)
    }

    fn has_range(&self, depth: u32, range: &Range) -> bool {
        let [first, last] = addresses_of(depth, range);
        self.sound_table(&first).is_some_and(|table| table.holds(&last))
    }

    /// Writes again whichever of a record's `copies` is lost. A record of format 1 has no second
    /// copy, and nor has one that shares its file.
    fn restore_record(
        &mut self,
        depth: u32,
        record: &LevelRecord,
        copies: &[Vec<u8>; 2],
    ) -> Result<()> {
        let is_shared = self.sound_table(&copies[0]).is_some_and(|table| table.first != table.last);
        let lost = copies.iter().find(|copy| self.sound_table(copy).is_none());
        let Some(lost) = lost.filter(|_| record.format == Format::V2 && !is_shared) else {
            return Ok(());
        };
        let table = self.writer.write_table([(&lost[..], &record.seal()[..])])?;
        self.writer.set_aside(lost, lost)?;
        self.writer.ingest(vec![table.path()], Format::V2)?;
        self.repaired.push(format!("the record of level {depth}"));
        self.writer.publish()
    }

    /// Closes a [`Gap::Ranges`] in `level`, with `ranges` that are like the lost ones, and their files.
    pub fn fill(&mut self, level: Level, ranges: &[(Range, PathBuf)]) -> Result<()> {
        let writer = &mut self.writer;
        for (range, _) in ranges {
            let [first, last] = addresses_of(level.depth(), range);
            writer.set_aside(&first, &last)?;
        }
        let tables = ranges.iter().map(|(_, path)| path.as_path()).collect();
        writer.ingest(tables, writer.store.manifest.format)?;
        writer.store.levels.push(level);
        writer.publish()
    }

    /// The columns that are damaged.
    pub fn damaged_columns(&self) -> Vec<ColumnSpec> {
        let columns = self.writer.store.manifest.columns.iter();
        let damaged =
            columns.filter(|column| self.sound_table(&address::column(column.number, 0)).is_none());
        damaged.map(|column| column.spec.clone()).collect()
    }

    /// What it has made again on its own, since the last call.
    pub fn take_repaired(&mut self) -> Vec<String> {
        std::mem::take(&mut self.repaired)
    }

    /// Ends a repair that has succeeded, and removes the files that were set aside. A user's own file
    /// in an old database goes to the new one.
    pub fn finish(self) -> Result<()> {
        let folder = &self.writer.store.folder;
        let aside = folder.set_aside();
        for old_db in files::list(&aside)?.into_iter().filter(|path| db::is_old_db(path)) {
            for file in files::list(&old_db)?.iter().filter(|file| !is_of_rocksdb(file)) {
                let back = folder.db().join(file.file_name().unwrap_or_default());
                fs::rename(file, &back).context("rename a file to", &back)?;
            }
        }
        if aside.exists() {
            fs::remove_dir_all(&aside).context("remove", &aside)?;
        }
        Ok(())
    }
}

impl Writer {
    /// Drops every table that reaches between two addresses, and keeps its file aside.
    pub(super) fn set_aside(&mut self, first: &[u8], last: &[u8]) -> Result<()> {
        create_set_aside(&self.store.folder)?;
        self.make_writable()?;
        let db = self.store.db();
        for table in
            db.tables().iter().filter(|table| *table.first <= *last && *first <= *table.last)
        {
            keep_aside(&self.store.folder, &table.path)?;
            db.delete_files(&table.first, &table.last)?;
        }
        Ok(())
    }
}

/// The first address of a range, and its last.
fn addresses_of(depth: u32, range: &Range) -> [address::Address; 2] {
    let place = |page| Place { depth, range: range.number, page };
    let last_page = range.pages() as u32 - 1;
    [address::page(place(0), PageKind::Fences), address::page(place(last_page), PageKind::Parents)]
}

/// Whether RocksDB does not open, or has forgotten tables that the tree may need.
fn needs_relisting(folder: &Folder) -> Result<bool> {
    let store = match Store::open_once(folder, 0) {
        Err(Error::Damaged { .. }) => return Ok(true),
        opened => opened?,
    };
    let listed = Vec::from_iter(store.db.iter().flat_map(|db| db.tables()));
    let is_listed = |address: &[u8]| listed.iter().any(|table| table.holds(address));
    let has_record = |depth| is_listed(&address::record(depth));
    let has_all = store.manifest.levels.checked_sub(1).is_none_or(has_record)
        && store
            .manifest
            .columns
            .iter()
            .all(|column| is_listed(&address::column(column.number, 0)));
    let is_forgotten = |path: &PathBuf| listed.iter().all(|table| table.path != *path);
    Ok(!has_all && db::table_files(&folder.db())?.iter().any(is_forgotten))
}

fn create_set_aside(folder: &Folder) -> Result<()> {
    let aside = folder.set_aside();
    fs::create_dir_all(&aside).context("create", &aside)?;
    files::sync_parent(&aside)
}

/// Gives a damaged file a second name among those set aside, if it is there at all.
fn keep_aside(folder: &Folder, path: &Path) -> Result<()> {
    create_set_aside(folder)?;
    let aside = folder.set_aside().join(path.file_name().unwrap_or_default());
    if path.exists() { files::link_or_copy(path, &aside) } else { Ok(()) }
}

pub(super) fn is_of_rocksdb(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let kind = name.trim_matches(|letter: char| letter.is_ascii_digit());
    ["CURRENT", "LOCK", "MANIFEST-", "OPTIONS-", ".sst", ".log", ".dbtmp"].contains(&kind)
}

fn name_in(folder: &Folder, path: &Path) -> String {
    path.strip_prefix(folder.path()).unwrap_or(path).display().to_string()
}
