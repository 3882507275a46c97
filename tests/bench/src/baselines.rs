//! Breadth-first searches of Russian draughts as a user would write them, on plytree's own move
//! generator and on all cores. They keep no parents.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Mutex;

use foldhash::fast::RandomState;
use plytree_engine::{Children, games};
use rayon::prelude::*;
use rocksdb::{BlockBasedOptions, Cache, DB, DBCompressionType, Options, WriteOptions};

use crate::Result;

type Key = [u64; 2];

const SHARDS: usize = 256;
const BATCH_PARENTS: usize = 4096;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Baseline {
    /// Standard hash sets in memory.
    Plain,
    /// Open addressing in memory, with prefetching and huge pages.
    Tuned,
    /// One RocksDB get for each child, and one put for each new position.
    Rocksdb,
}

impl Baseline {
    /// The count of new positions at each ply.
    pub(crate) fn search(self, depth: u32, out: &Path) -> Result<Vec<usize>> {
        match self {
            Baseline::Plain => plain(depth),
            Baseline::Tuned => crate::tuned::search(depth),
            Baseline::Rocksdb => get_and_put(depth, out),
        }
    }
}

/// Each batch takes a shard's lock once, which is twice as fast as once for each key.
fn plain(depth: u32) -> Result<Vec<usize>> {
    let (shards, hasher) = (shards::<HashSet<Key, RandomState>>(), RandomState::default());
    search(depth, |keys, dealt: &mut Vec<Vec<Key>>| {
        dealt.resize(SHARDS, Vec::new());
        keys.iter().for_each(|key| dealt[hasher.hash_one(key) as usize % SHARDS].push(*key));
        let mut new = Vec::new();
        for (shard, keys) in shards.iter().zip(dealt) {
            let mut seen = shard.lock().map_err(|_| "a thread panicked")?;
            new.extend(keys.drain(..).filter(|&key| seen.insert(key)));
        }
        Ok(new)
    })
}

/// Keys go in as they are made, since neighbours share RocksDB's blocks.
fn get_and_put(depth: u32, out: &Path) -> Result<Vec<usize>> {
    let (db, mut writes) = (open(out)?, WriteOptions::default());
    writes.disable_wal(true);
    let (locks, hasher) = (shards::<()>(), RandomState::default());
    search(depth, |keys, _: &mut ()| {
        let mut new = Vec::new();
        for key in keys {
            let _one_at_a_time = locks[hasher.hash_one(key) as usize % SHARDS].lock();
            let bytes = key.map(u64::to_be_bytes);
            if db.get_pinned(bytes.as_flattened())?.is_none() {
                db.put_opt(bytes.as_flattened(), [], &writes)?;
                new.push(*key);
            }
        }
        Ok(new)
    })
}

/// Never freed, since freeing gigabytes is no part of the search.
fn shards<T: Default>() -> &'static [Mutex<T>] {
    Vec::from_iter((0..SHARDS).map(|_| Mutex::default())).leak()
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

/// `keep_new` returns those of a batch that it has not seen, and has buffers `B` for each thread.
fn search<B: Default>(
    depth: u32,
    keep_new: impl Fn(&[Key], &mut B) -> Result<Vec<Key>> + Sync,
) -> Result<Vec<usize>> {
    let rules = games::by_name("russian")?;
    let mut frontier = vec![keep_new(rules.start().as_chunks().0, &mut B::default())?];
    let mut counts = vec![1];
    for _ in 0..depth {
        let batches: Vec<_> = frontier.iter().flat_map(|keys| keys.chunks(BATCH_PARENTS)).collect();
        let expand = |(children, buffers): &mut (Children, B), batch: &[Key]| {
            rules.expand(batch.as_flattened(), children)?;
            keep_new(children.keys.as_chunks().0, buffers)
        };
        frontier =
            batches.into_par_iter().map_init(Default::default, expand).collect::<Result<_>>()?;
        counts.push(frontier.iter().map(Vec::len).sum());
    }
    Ok(counts)
}
