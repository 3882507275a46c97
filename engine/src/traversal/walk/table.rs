//! A walk's cache: a set-associative table of the positions that it has searched.

use crate::rules::{Error, Result};

/// The entries that one hash may land in.
const WAYS: usize = 4;

/// A cache of fixed size, from whole keys to the least depth at which each was searched.
pub(super) struct Table {
    /// The entries, end to end. Each is a priority and then a key. The priority is the complement
    /// of the depth, so shallower entries rank higher, and an empty entry, all zeros, ranks lowest.
    words: Vec<u64>,
    sets: usize,
}

impl Table {
    pub(super) fn new(bytes: u64, key_words: usize) -> Result<Table> {
        let set_words = WAYS * (1 + key_words);
        let sets = (bytes as usize / size_of::<u64>() / set_words).max(1);
        let refused =
            |()| Error::Resource("the system has no memory for a cache of this size".into());
        Ok(Table { words: bytemuck::try_zeroed_vec(sets * set_words).map_err(refused)?, sets })
    }

    /// Records that `key` is searched from `depth`, and returns whether an earlier search covers
    /// this one. That takes the same depth or a shallower one: a search that began deeper had fewer
    /// plies left.
    #[inline]
    pub(super) fn visit(&mut self, hash: u64, key: &[u64], depth: u32) -> bool {
        let priority = !u64::from(depth);
        let entry_words = 1 + key.len();
        let set = ((u128::from(hash) * self.sets as u128) >> 64) as usize;
        let set = &mut self.words[set * WAYS * entry_words..][..WAYS * entry_words];
        let mut victim = 0;
        for start in (0..set.len()).step_by(entry_words) {
            if set[start] != 0 && set[start + 1..].starts_with(key) {
                let is_covered = set[start] >= priority;
                set[start] = set[start].max(priority);
                return is_covered;
            }
            // The deepest entry saves the least work.
            if set[start] < set[victim] {
                victim = start;
            }
        }
        set[victim] = priority;
        set[victim + 1..][..key.len()].copy_from_slice(key);
        false
    }
}
