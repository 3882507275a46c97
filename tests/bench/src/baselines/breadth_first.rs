//! What the plain and the RocksDB baselines share: the loop over levels, and locks by a key's hash.

use std::hash::BuildHasher;
use std::sync::Mutex;

use foldhash::fast::RandomState;
use plytree_engine::{Children, games};
use rayon::prelude::*;

use super::{BATCH_PARENTS, Key};
use crate::Result;

pub(super) const SHARDS: usize = 256;

/// One `T` under a lock for each share of the keys.
pub(super) struct Shards<T: 'static> {
    /// Never freed, since freeing gigabytes is no part of the search.
    pub(super) locks: &'static [Mutex<T>],
    hasher: RandomState,
}

impl<T: Default> Shards<T> {
    pub(super) fn new() -> Shards<T> {
        let locks: Vec<_> = (0..SHARDS).map(|_| Mutex::default()).collect();
        Shards { locks: locks.leak(), hasher: RandomState::default() }
    }

    pub(super) fn index_of(&self, key: &Key) -> usize {
        self.hasher.hash_one(key) as usize % SHARDS
    }
}

/// What a thread reuses from batch to batch.
#[derive(Default)]
struct Scratch<B> {
    children: Children,
    buffers: B,
}

/// Counts the new positions at each ply. `keep_new` returns the keys of a batch that it has not
/// seen before, and may keep buffers `B` for each thread.
pub(super) fn count_levels<B: Default>(
    depth: u32,
    keep_new: impl Fn(&[Key], &mut B) -> Result<Vec<Key>> + Sync,
) -> Result<Vec<usize>> {
    let rules = games::by_name("russian")?;
    let expand = |scratch: &mut Scratch<B>, parents: &[Key]| {
        rules.expand(parents.as_flattened(), &mut scratch.children)?;
        keep_new(scratch.children.keys.as_chunks().0, &mut scratch.buffers)
    };
    let mut frontier = vec![keep_new(rules.start().as_chunks().0, &mut B::default())?];
    let mut counts = vec![1];
    for _ in 0..depth {
        let batches: Vec<_> = frontier.iter().flat_map(|keys| keys.chunks(BATCH_PARENTS)).collect();
        frontier =
            batches.into_par_iter().map_init(Scratch::default, expand).collect::<Result<_>>()?;
        counts.push(frontier.iter().map(Vec::len).sum());
    }
    Ok(counts)
}
