//! A Bloom filter of all of a tree's keys. Most children of a sample are not in it, and this spares
//! seeking each of those in every level.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use plytree_storage::key::{self, Key};

use super::ColumnJob;
use crate::job::Result;

/// With 32 bits for each key, of which it sets six in one word, about one stranger in 2,500 is admitted.
const KEYS_PER_WORD: u64 = 2;
const BITS_SET: u32 = 6;

pub(super) struct KeyFilter<const W: usize>(Box<[AtomicU64]>);

impl<const W: usize> KeyFilter<W> {
    /// It takes at most `max_bytes`, and admits more strangers if that is too few.
    pub(super) fn new(job: ColumnJob, max_bytes: usize) -> Result<Self> {
        let words = (job.store.nodes() / KEYS_PER_WORD).min((max_bytes / size_of::<u64>()) as u64);
        let filter = KeyFilter((0..=words).map(|_| AtomicU64::new(0)).collect());
        for level in job.store.levels() {
            job.each_span(level.ids(), |ids| {
                job.each_node(level, ids, |_, key| {
                    let (word, bits) = filter.word_and_bits(&key::split(key)[0]);
                    word.fetch_or(bits, Relaxed);
                    Ok(())
                })
            })?;
        }
        Ok(filter)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// Whether the tree may hold `key`.
    #[inline]
    pub(super) fn admits(&self, key: &Key<W>) -> bool {
        let (word, bits) = self.word_and_bits(key);
        word.load(Relaxed) & bits == bits
    }

    #[inline]
    fn word_and_bits(&self, key: &Key<W>) -> (&AtomicU64, u64) {
        let hash = key::hash(&[key::hash(key)]);
        let (_, word) = hash.carrying_mul(self.0.len() as u64, 0);
        let fields = key::hash(&[hash]);
        let bits =
            (1..=BITS_SET).fold(0, |bits, field| bits | 1 << (fields >> (64 - 6 * field) & 63));
        (&self.0[word as usize], bits)
    }
}
