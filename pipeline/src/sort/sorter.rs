//! The second half of the sort: collects each bucket from the runs, and sorts it. A bucket that is
//! too large for memory is first split into smaller ones.

use std::ops::Range;
use std::path::Path;

use plytree_storage::key::Key;

use super::in_cache::{Distinct, InCache};
use super::run_reader::RunReader;
use super::{Buckets, MemoryQuota, Records, Run, RunSummary, RunWriter, Scatter, Spill};
use crate::job::{MemoryPlan, Monitor, Result};

const SAMPLES_PER_BUCKET: u64 = 32;
/// Keys of at least this many words lose their duplicates before they are sorted.
const HASHED_WORDS: usize = 6;

/// Sorts buckets. It keeps its buffers from task to task.
pub(crate) struct Sorter<const W: usize> {
    /// Splits the buckets that do not fit in memory. Callers borrow it, to share its buffers.
    pub(crate) scatter: Scatter<W>,
    memory_plan: MemoryPlan,
    keeps_duplicates: bool,
    distinct: Distinct,
    in_cache: InCache,
    loaded: Records<W>,
    sorted: Records<W>,
}

/// What one pass over a large bucket finds.
struct Survey<const W: usize> {
    /// Evenly spaced keys. It has two different ones if the bucket does.
    sample: Vec<Key<W>>,
    least_payload: u64,
}

/// Takes sorted records, and may change them.
type Visit<'a, const W: usize> = &'a mut dyn FnMut(&mut Records<W>) -> Result<()>;

impl<const W: usize> Sorter<W> {
    pub(crate) fn new(memory_plan: &MemoryPlan) -> Sorter<W> {
        Sorter {
            scatter: Scatter::new(memory_plan),
            memory_plan: *memory_plan,
            keeps_duplicates: false,
            distinct: Distinct::default(),
            in_cache: InCache::default(),
            loaded: Records::default(),
            sorted: Records::default(),
        }
    }

    /// One that gives every record, and not just each key's least. Those of one key may come in
    /// several visits in a row.
    pub(crate) fn keeping_duplicates(memory_plan: &MemoryPlan) -> Sorter<W> {
        Sorter { keeps_duplicates: true, ..Sorter::new(memory_plan) }
    }

    /// Gives `visit` every key that `runs` hold in `buckets`, once, in order, with its least
    /// payload. A bucket too large for memory goes through a file in `scratch`.
    pub(crate) fn drain(
        &mut self,
        runs: &[&Run],
        buckets: Range<usize>,
        scratch: &Path,
        monitor: &Monitor,
        visit: Visit<W>,
    ) -> Result<()> {
        let table_bytes = if W >= HASHED_WORDS { Distinct::BYTES } else { 0 };
        let record_bytes = 2 * Records::<W>::BYTES + InCache::BYTES + table_bytes;
        let capacity = self.memory_plan.sort_bytes / record_bytes;
        let mut reader = RunReader::new(runs, buckets.clone(), self.memory_plan.workers)?;
        for bucket in buckets {
            let count = reader.count(bucket);
            self.loaded.clear();
            if count <= capacity as u64 {
                self.load(&mut reader, bucket, count as usize)?;
                if self.keeps_duplicates {
                    self.in_cache.sort_all(&self.loaded, &mut self.sorted);
                } else {
                    self.in_cache.sort(&self.loaded, &mut self.sorted);
                }
            } else {
                let Survey { mut sample, least_payload } =
                    self.survey(&mut reader, bucket, monitor)?;
                let wanted = Scatter::<W>::buckets_for(count, &self.memory_plan).max(2);
                let parts = Buckets::from_sample(&mut sample, wanted);
                if parts.len() > 1 {
                    drop(sample);
                    let mut spill = Spill::new(scratch);
                    let run = self.split(&mut reader, bucket, &parts, &mut spill, monitor)?;
                    self.drain(&[&run], 0..parts.len(), scratch, monitor, visit)?;
                    monitor.disk.release(spill.bytes());
                    continue;
                }
                // The bucket cannot be split, so all its records have the same key.
                if self.keeps_duplicates {
                    reader.load(bucket, &mut self.loaded, |block| {
                        visit(block).map(|()| block.clear())
                    })?;
                    monitor.advance(count)?;
                    continue;
                }
                self.sorted.resize(1);
                self.sorted.keys[0] = sample[0];
                self.sorted.payloads[0] = least_payload;
            }
            visit(&mut self.sorted)?;
            monitor.advance(count)?;
        }
        Ok(())
    }

    /// Reads a bucket of `count` records, which fit in memory.
    fn load(&mut self, reader: &mut RunReader, bucket: usize, count: usize) -> Result<()> {
        self.reserve(count);
        if W < HASHED_WORDS || self.keeps_duplicates {
            return reader.load(bucket, &mut self.loaded, |_| Ok(()));
        }
        self.distinct.begin(count);
        reader.load(bucket, &mut self.loaded, |records| {
            self.distinct.absorb(records);
            Ok(())
        })
    }

    /// Grows the buffers to fit exactly, since doubling could overrun their share.
    fn reserve(&mut self, count: usize) {
        for records in [&mut self.loaded, &mut self.sorted] {
            records.keys.reserve_exact(count.saturating_sub(records.len()));
            records.payloads.reserve_exact(count.saturating_sub(records.len()));
        }
    }

    /// Reads through a bucket, a block at a time, to find out how to split it.
    fn survey(
        &mut self,
        reader: &mut RunReader,
        bucket: usize,
        monitor: &Monitor,
    ) -> Result<Survey<W>> {
        let count = reader.count(bucket);
        let wanted =
            Scatter::<W>::buckets_for(count, &self.memory_plan) as u64 * SAMPLES_PER_BUCKET;
        let stride = count.div_ceil(wanted) as usize;
        let mut sample = Vec::new();
        let mut next = 0;
        let mut different_key = None;
        let mut least_payload = u64::MAX;
        reader.load(bucket, &mut self.loaded, |block| {
            while let Some(key) = block.keys.get(next) {
                sample.push(*key);
                next += stride;
            }
            next -= block.len();
            different_key =
                different_key.or_else(|| block.keys.iter().copied().find(|key| *key != sample[0]));
            least_payload = block.payloads.iter().copied().fold(least_payload, u64::min);
            block.clear();
            monitor.check_cancelled()
        })?;
        sample.extend(different_key);
        Ok(Survey { sample, least_payload })
    }

    /// Deals a bucket into `parts`, as a run of its own.
    fn split(
        &mut self,
        reader: &mut RunReader,
        bucket: usize,
        parts: &Buckets<W>,
        spill: &mut Spill,
        monitor: &Monitor,
    ) -> Result<Run> {
        let no_memory = MemoryQuota::new(0);
        let mut run = RunWriter::transient(&no_memory, spill, monitor);
        self.scatter.begin(parts);
        reader.load(bucket, &mut self.loaded, |block| {
            self.scatter.add(parts, &block.keys, block.payloads.iter().copied(), &mut run)?;
            block.clear();
            monitor.check_cancelled()
        })?;
        self.scatter.end(&mut run)?;
        run.finish(RunSummary::default())
    }
}
