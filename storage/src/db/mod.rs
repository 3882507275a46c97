//! Everything that touches RocksDB.
//!
//! The database only grows: one column family, no puts and no compaction. All that it holds
//! arrived as SST files.

pub(crate) mod address;
mod checkpoint;
mod page_cache;
mod relist;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(crate) use checkpoint::{Checkpoint, suspect};
use nix::errno::Errno;
pub(crate) use page_cache::PageCache;
pub(crate) use relist::{finish_relisting, is_old_db, relist, table_files};
use rocksdb::{
    BlockBasedIndexType, BlockBasedOptions, Cache, DB, DBCompressionType, ErrorKind, InfoLogger,
    IngestExternalFileOptions, LogLevel, Options, ReadOptions, SstFileWriter,
};

use crate::files::{self, Error, Result};

/// The first version whose footer has a checksum.
const TABLE_FORMAT: i32 = 6;
/// Leaves room for runs under the usual limit of 1024 open files.
const MAX_OPEN_FILES: i32 = 256;
/// One part of an index then covers some 3 MB of pages, and few probes have to read another.
const INDEX_PART_BYTES: usize = 16 << 10;

/// How a database is opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Safe beside a writer. It opens every table, and leaves out the first that is damaged and all
    /// that came later.
    Read,
    /// For a database that is not being changed. It opens tables only as they are read, so it
    /// costs little, and a damaged table hides no other.
    ReadLazily,
    Write,
    Create,
}

/// An SST file that the database lists.
#[derive(Clone, Debug)]
pub(crate) struct TableFile {
    pub(crate) path: PathBuf,
    pub(crate) bytes: u64,
    /// Its first address and its last.
    pub(crate) first: Vec<u8>,
    pub(crate) last: Vec<u8>,
}

impl TableFile {
    pub(crate) fn holds(&self, address: &[u8]) -> bool {
        (&self.first[..]..=&self.last[..]).contains(&address)
    }
}

pub(crate) struct Db {
    db: DB,
    reads: ReadOptions,
    path: PathBuf,
}

impl Db {
    pub(crate) fn open(path: &Path, access: Access, cache_bytes: usize) -> Result<Db> {
        // The crate would make the folder, even for a reader.
        if access != Access::Create && matches!(path.try_exists(), Ok(false)) {
            return Err(Error::damaged(path, "it is missing"));
        }
        refuse_strangers(path)?;
        let mut options = options(cache_bytes);
        options.create_if_missing(access == Access::Create);
        // Otherwise one damaged table keeps it from opening. Every block is still checked.
        options.set_paranoid_checks(access == Access::Read);
        let db = match access {
            Access::ReadLazily => DB::open_for_read_only(&options, path, false),
            // A secondary writes only its log to its own folder, and this one has no log.
            Access::Read => DB::open_as_secondary(&options, path, path),
            Access::Write | Access::Create => DB::open(&options, path),
        };
        let db = db.map_err(|error| match translate(error, "open", path) {
            Error::Damaged { cause, .. } => Error::damaged(suspect(path), cause),
            error => error,
        })?;
        if matches!(access, Access::Write | Access::Create) {
            remove_option_files(path)?;
        }
        Ok(Db { db, reads: ReadOptions::default(), path: path.into() })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn get(&self, address: &[u8]) -> Result<Option<impl AsRef<[u8]> + use<'_>>> {
        let value = self.db.get_pinned_opt(address, &self.reads);
        value.map_err(|error| translate(error, "read", &self.file_at(address)))
    }

    /// Its tables, in the order of their addresses.
    pub(crate) fn tables(&self) -> Vec<TableFile> {
        let table = |file: rocksdb::LiveFile| TableFile {
            path: self.path.join(file.name.trim_start_matches('/')),
            bytes: file.size as u64,
            first: file.start_key.unwrap_or_default(),
            last: file.end_key.unwrap_or_default(),
        };
        let mut tables = Vec::from_iter(self.db.live_files().into_iter().flatten().map(table));
        tables.sort_unstable_by(|a, b| a.first.cmp(&b.first));
        tables
    }

    /// The file that should hold `address`, or else the database's folder.
    #[cold]
    pub(crate) fn file_at(&self, address: &[u8]) -> PathBuf {
        let table = self.tables().into_iter().find(|table| table.holds(address));
        table.map_or_else(|| self.path.clone(), |table| table.path)
    }

    /// Fails if `table` is missing, has the wrong size or does not open.
    pub(crate) fn check_opens(&self, table: &TableFile) -> Result<()> {
        let cause = match table.path.metadata() {
            Ok(file) if file.len() == table.bytes => return self.get(&table.first).map(drop),
            Ok(file) => format!("it has {} bytes, and not {}", file.len(), table.bytes),
            Err(error) if error.kind() == io::ErrorKind::NotFound => "it is missing".into(),
            Err(cause) => {
                return Err(Error::Io { action: "read", path: table.path.clone(), cause });
            }
        };
        Err(Error::damaged(&table.path, cause))
    }

    /// Gives `visit` each address of `table` and its value, which checks every block.
    pub(crate) fn scan<E: From<Error>>(
        &self,
        table: &TableFile,
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.check_opens(table)?;
        let mut options = ReadOptions::default();
        options.fill_cache(false);
        let mut entries = self.db.raw_iterator_opt(options);
        entries.seek(&table.first);
        while let Some((address, value)) = entries.item() {
            visit(address, value)?;
            if *address >= *table.last {
                return Ok(());
            }
            entries.next();
        }
        entries.status().map_err(|error| translate(error, "read", &table.path))?;
        Err(Error::damaged(&table.path, "it ends too soon").into())
    }

    /// Deletes the files that lie wholly between two addresses, both included, all at once.
    pub(crate) fn delete_files(&self, from: &[u8], to: &[u8]) -> Result<()> {
        let deleted = self.db.delete_file_in_range(from, to);
        deleted.map_err(|error| translate(error, "drop levels from", &self.path))
    }

    /// Adds `tables` all at once, or none of them. It links them and removes the old names, or where
    /// the file system has no links, it copies them.
    pub(crate) fn ingest(&self, tables: Vec<&Path>) -> Result<()> {
        let mut options = IngestExternalFileOptions::default();
        // So a table that overlaps another is refused.
        options.set_allow_global_seqno(false);
        options.set_move_files(true);
        let mut ingested = self.db.ingest_external_file_opts(&options, tables.clone());
        // FAT and exFAT answer so, and RocksDB falls back on a copy only for other answers.
        if ingested.as_ref().is_err_and(|error| says(error, Errno::EPERM)) {
            options.set_move_files(false);
            ingested = self.db.ingest_external_file_opts(&options, tables);
        }
        ingested.map_err(|error| translate(error, "add a level to", &self.path))
    }
}

/// Writes one SST file. Addresses must ascend.
pub(crate) struct TableWriter {
    writer: SstFileWriter<'static>,
    path: PathBuf,
}

impl TableWriter {
    pub(crate) fn create(path: &Path) -> Result<TableWriter> {
        static OPTIONS: LazyLock<Options> = LazyLock::new(|| options(0));
        let writer = SstFileWriter::create(&OPTIONS);
        writer.open(path).map_err(|error| translate(error, "create", path))?;
        Ok(TableWriter { writer, path: path.into() })
    }

    pub(crate) fn put(&mut self, address: &[u8], value: &[u8]) -> Result<()> {
        self.writer.put(address, value).map_err(|error| translate(error, "write", &self.path))
    }

    /// Syncs the file, and returns its size.
    pub(crate) fn finish(mut self) -> Result<u64> {
        self.writer.finish().map_err(|error| translate(error, "write", &self.path))?;
        Ok(self.writer.file_size())
    }
}

fn options(cache_bytes: usize) -> Options {
    let mut table = BlockBasedOptions::default();
    table.set_format_version(TABLE_FORMAT);
    // The index grows with the tree, so it is read in parts, and counts toward the cache.
    table.set_index_type(BlockBasedIndexType::TwoLevelIndexSearch);
    table.set_metadata_block_size(INDEX_PART_BYTES);
    table.set_cache_index_and_filter_blocks(true);
    table.set_block_cache(&Cache::new_lru_cache(cache_bytes));

    let mut options = Options::default()
        .get_options_from_string("write_identity_file=false;db_host_id=")
        .expect("RocksDB knows these options");
    options.set_block_based_table_factory(&table);
    options.set_compression_type(DBCompressionType::None);
    options.set_disable_auto_compactions(true);
    options.set_max_open_files(MAX_OPEN_FILES);
    // By default that limit is split into 64 shares, and a tree of a hundred files overflows some.
    options.set_table_cache_num_shard_bits(2);
    options.set_max_file_opening_threads(1);
    options.set_skip_stats_update_on_db_open(true);
    // Jobs read pages in order, and the kernel's read-ahead serves them.
    options.set_advise_random_on_open(false);
    // Otherwise the empty write-ahead log reserves 70 MB of disk.
    options.set_write_buffer_size(64 << 10);
    options.set_manifest_preallocation_size(0);
    // A checkpoint counts on an ingest never starting a new log.
    options.set_max_manifest_file_size(1 << 40);
    options.set_stats_dump_period_sec(0);
    options.set_stats_persist_period_sec(0);
    options.set_info_logger(InfoLogger::new_callback_logger(LogLevel::Header, |_, _| {}));
    options
}

/// RocksDB would replay a file named like its write-ahead log, and then delete it. Its own are
/// always empty here.
fn refuse_strangers(db: &Path) -> Result<()> {
    let is_stranger = |path: &PathBuf| {
        let number = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".log"));
        number.is_some_and(|number| number.parse::<u64>().is_ok())
            && path.metadata().is_ok_and(|file| file.len() > 0)
    };
    files::list(db)?.into_iter().find(is_stranger).map_or(Ok(()), |path| Err(Error::InTheWay(path)))
}

/// RocksDB writes its options out and never reads them back. Without them, every byte of a tree
/// is under a checksum.
fn remove_option_files(db: &Path) -> Result<()> {
    let is_options = |path: &&PathBuf| {
        let number = path.file_name().and_then(|name| name.to_str()?.strip_prefix("OPTIONS-"));
        number.is_some_and(|number| number.parse::<u64>().is_ok())
    };
    files::list(db)?.iter().filter(is_options).try_for_each(|path| files::remove(path))
}

/// RocksDB reports the system's errors as text alone.
fn says(error: &rocksdb::Error, errno: Errno) -> bool {
    let text = io::Error::from(errno).to_string();
    text.split(" (").next().is_some_and(|words| error.as_ref().contains(words))
}

fn translate(error: rocksdb::Error, action: &'static str, path: &Path) -> Error {
    let says = |errno| says(&error, errno);
    if !matches!(error.kind(), ErrorKind::IOError | ErrorKind::Unknown) || says(Errno::ENOENT) {
        return Error::damaged(path, error);
    }
    let known = [Errno::ENOSPC, Errno::EDQUOT, Errno::EFBIG].into_iter().find(|&errno| says(errno));
    let cause = known.map_or_else(|| io::Error::other(error), io::Error::from);
    Error::Io { action, path: path.into(), cause }
}
