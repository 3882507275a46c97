//! A search that remembers its positions in standard hash sets.

use std::collections::HashSet;

use foldhash::fast::RandomState;

use super::Key;
use super::breadth_first::{SHARDS, Shards, count_levels};
use crate::Result;

/// A batch is first sorted into shards, and then takes each shard's lock once. That is twice as
/// fast as a lock for each key.
pub(super) fn search(depth: u32) -> Result<Vec<usize>> {
    let shards = Shards::<HashSet<Key, RandomState>>::new();
    count_levels(depth, |keys, by_shard: &mut Vec<Vec<Key>>| {
        by_shard.resize(SHARDS, Vec::new());
        for key in keys {
            by_shard[shards.index_of(key)].push(*key);
        }
        let mut new = Vec::new();
        for (shard, keys) in shards.locks.iter().zip(by_shard) {
            let mut seen = shard.lock().map_err(|_| "a thread panicked")?;
            new.extend(keys.drain(..).filter(|&key| seen.insert(key)));
        }
        Ok(new)
    })
}
