//! Everything that touches RocksDB.
//!
//! The database only grows: one column family, no puts and no compaction. All that it holds
//! arrived as SST files.

pub(crate) mod address;
mod page_cache;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use nix::errno::Errno;
pub(crate) use page_cache::PageCache;
use rocksdb::{
    BlockBasedIndexType, BlockBasedOptions, Cache, DB, DBCompressionType, ErrorKind, InfoLogger,
    IngestExternalFileOptions, LogLevel, Options, ReadOptions, SstFileWriter,
};

use crate::files::{self, Error, IoContext, Result};

/// The first version whose footer has a checksum.
const TABLE_FORMAT: i32 = 6;
/// Leaves room for runs under the usual limit of 1024 open files.
const MAX_OPEN_FILES: i32 = 256;

/// How a database is opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    /// Safe beside a writer, and needs no write permission.
    Read,
    Write,
    Create,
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
        let db = match access {
            // A secondary writes only its log to its own folder, and this one has no log.
            Access::Read => DB::open_as_secondary(&options, path, path),
            Access::Write | Access::Create => DB::open(&options, path),
        };
        let db = db.map_err(|error| translate(error, "open", path))?;
        if access != Access::Read {
            remove_option_files(path)?;
        }
        Ok(Db { db, reads: ReadOptions::default(), path: path.into() })
    }

    /// What is wrong with a database that holds too little. A secondary passes over a missing or
    /// short file in silence, while a read-only open names it.
    pub(crate) fn diagnose(path: &Path) -> Option<String> {
        DB::open_for_read_only(&options(0), path, false).err().map(rocksdb::Error::into_string)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn get(&self, address: &[u8]) -> Result<Option<impl AsRef<[u8]> + use<'_>>> {
        let value = self.db.get_pinned_opt(address, &self.reads);
        value.map_err(|error| translate(error, "read", &self.path))
    }

    /// Deletes the files that lie wholly between two addresses, both included, all at once.
    pub(crate) fn delete_files(&self, from: &[u8], to: &[u8]) -> Result<()> {
        let deleted = self.db.delete_file_in_range(from, to);
        deleted.map_err(|error| translate(error, "drop levels from", &self.path))
    }

    /// Adds `tables` all at once, or none of them. It links them, and then removes the old names.
    pub(crate) fn ingest(&self, tables: Vec<&Path>) -> Result<()> {
        let mut options = IngestExternalFileOptions::default();
        options.set_move_files(true);
        let ingested = self.db.ingest_external_file_opts(&options, tables);
        ingested.map_err(|error| translate(error, "add a level to", &self.path))
    }
}

/// A point in RocksDB's MANIFEST, its log of the files that it has.
///
/// If an ingest is logged and the sync then fails, RocksDB deletes the new files but keeps the
/// entry, and refuses to write to the database ever again. Going back to before the entry mends that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Checkpoint {
    pub(crate) log_number: u64,
    pub(crate) log_bytes: u64,
}

impl Checkpoint {
    /// The end of the log of the database at `db`.
    pub(crate) fn now(db: &Path) -> Result<Checkpoint> {
        let current = db.join("CURRENT");
        let name = fs::read_to_string(&current).context("read", &current)?;
        let number = name.trim().strip_prefix("MANIFEST-").and_then(|number| number.parse().ok());
        let log_number = number.ok_or_else(|| Error::damaged(&current, "it names no MANIFEST"))?;
        let log = Checkpoint { log_number, log_bytes: 0 }.log(db);
        Ok(Checkpoint { log_number, log_bytes: log.metadata().context("read", &log)?.len() })
    }

    /// Forgets what was logged since. No writer has the database open.
    pub(crate) fn go_back(&self, db: &Path) -> Result<()> {
        let now = Checkpoint::now(db)?;
        if now.log_number != self.log_number || now.log_bytes <= self.log_bytes {
            return Ok(());
        }
        let log = self.log(db);
        let file = fs::File::options().write(true).open(&log).context("open", &log)?;
        file.set_len(self.log_bytes).and_then(|()| file.sync_all()).context("cut back", &log)
    }

    fn log(&self, db: &Path) -> PathBuf {
        db.join(format!("MANIFEST-{:06}", self.log_number))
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
    table.set_cache_index_and_filter_blocks(true);
    table.set_block_cache(&Cache::new_lru_cache(cache_bytes));

    let mut options = Options::default()
        .get_options_from_string("write_identity_file=false;db_host_id=")
        .expect("RocksDB knows these options");
    options.set_block_based_table_factory(&table);
    options.set_compression_type(DBCompressionType::None);
    options.set_disable_auto_compactions(true);
    options.set_max_open_files(MAX_OPEN_FILES);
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
fn translate(error: rocksdb::Error, action: &'static str, path: &Path) -> Error {
    let says = |errno: Errno| {
        let text = io::Error::from(errno).to_string();
        text.split(" (").next().is_some_and(|words| error.as_ref().contains(words))
    };
    if !matches!(error.kind(), ErrorKind::IOError | ErrorKind::Unknown) || says(Errno::ENOENT) {
        return Error::damaged(path, error);
    }
    let known = [Errno::ENOSPC, Errno::EDQUOT, Errno::EFBIG].into_iter().find(|&errno| says(errno));
    let cause = known.map_or_else(|| io::Error::other(error), io::Error::from);
    Error::Io { action, path: path.into(), cause }
}
