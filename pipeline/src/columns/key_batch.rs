//! Positions from outside the tree, on their way to its nodes.

use plytree_storage::Reader;
use plytree_storage::key::{self, Key};

use super::ColumnJob;
use crate::job::{Result, with_width};

/// More would make a job slow to stop.
const MAX_KEYS: usize = 1 << 21;

/// Keys in any order, with any repeats.
pub(crate) struct KeyBatch {
    keys: Vec<u64>,
    words: usize,
    capacity: usize,
}

type Visit<'a> = &'a mut dyn FnMut(u64, &[u32]) -> Result<()>;

impl KeyBatch {
    /// A batch that fills a worker's memory, if its caller keeps `extra_bytes` for each key.
    pub(crate) fn new(job: ColumnJob, extra_bytes: usize) -> KeyBatch {
        let words = job.store.key_words();
        // A key is there three times, and a vector may have twice the room that it uses.
        let key_bytes = 4 * words * size_of::<u64>() + 32 + 2 * extra_bytes;
        KeyBatch {
            keys: Vec::new(),
            words,
            capacity: (job.memory_plan.worker_bytes() / key_bytes).clamp(1, MAX_KEYS),
        }
    }

    /// Adds keys that lie end to end.
    pub(crate) fn push(&mut self, keys: &[u64]) {
        self.keys.extend_from_slice(keys);
    }

    /// How many keys it is meant to hold.
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn key(&self, place: usize) -> &[u64] {
        &self.keys[place * self.words..][..self.words]
    }

    pub(crate) fn clear(&mut self) {
        self.keys.clear();
    }

    /// Gives `visit` every node whose position is here, in the order of their ids, with the ascending
    /// places that have it. Under level dedup a position has several nodes.
    pub(crate) fn find_nodes(&self, job: ColumnJob, visit: Visit) -> Result<()> {
        with_width!(self.words, W => sort_and_join::<W>(job, key::split(&self.keys), visit))
    }
}

fn sort_and_join<const W: usize>(job: ColumnJob, keys: &[Key<W>], visit: Visit) -> Result<()> {
    let mut sorted = Vec::from_iter(keys.iter().copied().zip(0u32..));
    sorted.sort_unstable_by(|(a, _), (b, _)| key::compare(a, b));
    let mut distinct = Vec::with_capacity(keys.len());
    let mut places = Vec::with_capacity(keys.len());
    let mut starts = vec![0];
    for same in sorted.chunk_by(|(a, _), (b, _)| key::same(a, b)) {
        let start = places.len();
        distinct.push(same[0].0);
        places.extend(same.iter().map(|&(_, place)| place));
        places[start..].sort_unstable();
        starts.push(places.len() as u32);
    }
    drop(sorted);

    let mut reader = Reader::default();
    let mut found = Vec::new();
    for level in job.store.levels() {
        reader.level(job.store, level).rank_all(&distinct, |key, rank| found.push((key, rank)))?;
        for (key, rank) in found.drain(..) {
            visit(
                level.ids().start + rank,
                &places[starts[key] as usize..starts[key + 1] as usize],
            )?;
        }
        job.monitor.check_cancelled()?;
    }
    Ok(())
}
