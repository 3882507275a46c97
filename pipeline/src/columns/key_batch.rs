//! Positions from outside the tree, on their way to its nodes.

use plytree_cpu::prefetch;
use plytree_storage::Reader;
use plytree_storage::key;

use super::ColumnJob;
use crate::job::{Result, with_width};
use crate::sort::{InCache, Records};

/// More would make a job slow to stop.
const MAX_KEYS: usize = 1 << 21;

/// Keys in any order, with any repeats, each with a label.
pub(crate) struct KeyBatch {
    keys: Vec<u64>,
    labels: Vec<u64>,
    words: usize,
    capacity: usize,
}

type Visit<'a> = &'a mut dyn FnMut(u64, &[u64]) -> Result<()>;

impl KeyBatch {
    /// A batch that fills a worker's memory, if its caller keeps `extra_bytes` for each key.
    pub(crate) fn new(job: ColumnJob, extra_bytes: usize) -> KeyBatch {
        let words = job.store.key_words();
        // A key is there three times, and a vector may have twice the room that it uses.
        let key_bytes = 4 * words * size_of::<u64>() + 48 + 2 * extra_bytes;
        KeyBatch {
            keys: Vec::new(),
            labels: Vec::new(),
            words,
            capacity: (job.memory_plan.worker_bytes() / key_bytes).clamp(1, MAX_KEYS),
        }
    }

    /// Adds keys that lie end to end, all with one `label`.
    pub(crate) fn push(&mut self, keys: &[u64], label: u64) {
        self.keys.extend_from_slice(keys);
        self.labels.resize(self.keys.len() / self.words, label);
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.len()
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
        self.labels.clear();
    }

    /// Gives `visit` every node whose position is here, in the order of their ids, with that
    /// position's labels in ascending order. Under level dedup a position has several nodes.
    pub(crate) fn find_nodes(&self, job: ColumnJob, visit: Visit) -> Result<()> {
        with_width!(self.words, W => self.sort_and_join::<W>(job, visit))
    }

    fn sort_and_join<const W: usize>(&self, job: ColumnJob, visit: Visit) -> Result<()> {
        let mut sorted = Records::<W>::default();
        let unsorted =
            Records { keys: key::split(&self.keys).into(), payloads: self.labels.clone() };
        InCache::default().sort_all(&unsorted, &mut sorted);
        drop(unsorted);
        let Records { mut keys, payloads: mut labels } = sorted;
        let mut starts = vec![0];
        for same in keys.chunk_by(key::same) {
            let start = starts[starts.len() - 1];
            labels[start..][..same.len()].sort_unstable();
            starts.push(start + same.len());
        }
        keys.dedup_by(|a, b| key::same(a, b));

        let mut reader = Reader::default();
        let mut found = Vec::new();
        for level in job.store.levels() {
            reader
                .level(job.store, level)
                .rank_all(&keys, |place, rank| found.push((place, rank)))?;
            // A level's keys lie far apart among all, so their labels are fetched ahead, and together.
            for nodes in found.chunks(64) {
                nodes.iter().for_each(|&(place, _)| prefetch(&starts[place]));
                nodes.iter().for_each(|&(place, _)| prefetch(&labels[starts[place]]));
                for &(place, rank) in nodes {
                    visit(level.ids().start + rank, &labels[starts[place]..starts[place + 1]])?;
                }
            }
            found.clear();
            job.monitor.check_cancelled()?;
        }
        Ok(())
    }
}
