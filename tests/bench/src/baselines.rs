//! Breadth-first searches of Russian draughts as a user would write them, on plytree's own move
//! generator and on all cores. They keep no parents.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Mutex;

use foldhash::fast::RandomState;
use plytree_engine::{Children, games};
use rayon::prelude::*;
use rocksdb::{BlockBasedOptions, Cache, DB, Options, WriteOptions};

use crate::Result;

type Key = [u64; 2];

const SHARDS: usize = 256;
const BATCH_PARENTS: usize = 4096;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Baseline {
    /// Standard hash sets in memory.
    Plain,
    /// One RocksDB get for each child, and one put for each new position.
    Rocksdb,
}

impl Baseline {
    /// The count of new positions at each ply.
    pub(crate) fn search(self, depth: u32, out: &Path) -> Result<Vec<usize>> {
        match self {
            Baseline::Plain => {
                search(
                    depth,
                    HashSet::<Key, RandomState>::default,
                    |seen, key| Ok(seen.insert(key)),
                )
            }
            Baseline::Rocksdb => {
                let (db, mut writes) = (open(out)?, WriteOptions::default());
                writes.disable_wal(true);
                let insert = |_: &mut (), key: Key| {
                    let bytes = key.map(u64::to_be_bytes);
                    let is_new = db.get_pinned(bytes.as_flattened())?.is_none();
                    if is_new {
                        db.put_opt(bytes.as_flattened(), [], &writes)?;
                    }
                    Ok(is_new)
                };
                search(depth, || (), insert)
            }
        }
    }
}

/// A database set up for point look-ups.
fn open(path: &Path) -> Result<DB> {
    let mut table = BlockBasedOptions::default();
    table.set_bloom_filter(10.0, false);
    table.set_block_cache(&Cache::new_lru_cache(512 << 20));
    let mut options = Options::default();
    options.create_if_missing(true);
    options.set_block_based_table_factory(&table);
    Ok(DB::open(&options, path)?)
}

/// `insert` says whether a key is new. It runs under the lock of the key's shard, which is taken
/// once for each batch.
fn search<S: Send>(
    depth: u32,
    new_shard: impl Fn() -> S,
    insert: impl Fn(&mut S, Key) -> Result<bool> + Sync,
) -> Result<Vec<usize>> {
    let rules = games::by_name("russian")?;
    let shards: Vec<_> = (0..SHARDS).map(|_| Mutex::new(new_shard())).collect();
    let hasher = RandomState::default();
    let keep_new = |keys: &[u64], dealt: &mut Vec<Vec<Key>>| -> Result<Vec<Key>> {
        dealt.resize(SHARDS, Vec::new());
        for key in keys.as_chunks().0 {
            dealt[hasher.hash_one(key) as usize % SHARDS].push(*key);
        }
        let mut new = Vec::new();
        for (shard, keys) in shards.iter().zip(dealt) {
            let mut shard = shard.lock().map_err(|_| "a thread panicked")?;
            for key in keys.drain(..) {
                new.extend(insert(&mut shard, key)?.then_some(key));
            }
        }
        Ok(new)
    };
    let mut frontier = vec![keep_new(&rules.start(), &mut Vec::new())?];
    let mut counts = vec![1];
    for _ in 0..depth {
        let batches: Vec<_> = frontier.iter().flat_map(|keys| keys.chunks(BATCH_PARENTS)).collect();
        let expand = |(children, dealt): &mut (Children, _), batch: &[Key]| {
            rules.expand(batch.as_flattened(), children)?;
            keep_new(&children.keys, dealt)
        };
        frontier =
            batches.into_par_iter().map_init(Default::default, expand).collect::<Result<_>>()?;
        counts.push(frontier.iter().map(Vec::len).sum());
    }
    // Freeing gigabytes is no part of the search.
    std::mem::forget(shards);
    Ok(counts)
}
