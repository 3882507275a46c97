//! A search that remembers its positions in RocksDB, one key at a time.

use std::path::Path;

use rocksdb::{BlockBasedOptions, Cache, DB, DBCompressionType, Options, WriteOptions};

use super::breadth_first::{Shards, count_levels};
use crate::Result;

/// Keys are looked up in the order that they are made, since neighbours share RocksDB's blocks.
pub(super) fn search(depth: u32, out: &Path) -> Result<Vec<usize>> {
    let db = open(out)?;
    let mut writes = WriteOptions::default();
    writes.disable_wal(true);
    let shards = Shards::<()>::new();
    count_levels(depth, |keys, _: &mut ()| {
        let mut new = Vec::new();
        for key in keys {
            // Without it, two threads could both find the same key new.
            let _lock = shards.locks[shards.index_of(key)].lock();
            let bytes = key.map(u64::to_be_bytes);
            if db.get_pinned(bytes.as_flattened())?.is_none() {
                db.put_opt(bytes.as_flattened(), [], &writes)?;
                new.push(*key);
            }
        }
        Ok(new)
    })
}

/// A database set up for point look-ups.
fn open(path: &Path) -> Result<DB> {
    let mut table = BlockBasedOptions::default();
    table.set_bloom_filter(10.0, false);
    table.set_block_cache(&Cache::new_lru_cache(512 << 20));
    let mut options = Options::default();
    options.create_if_missing(true);
    options.set_compression_type(DBCompressionType::None);
    options.set_memtable_prefix_bloom_ratio(0.1);
    options.set_memtable_whole_key_filtering(true);
    options.set_block_based_table_factory(&table);
    Ok(DB::open(&options, path)?)
}
