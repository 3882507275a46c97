//! The first half of the sort: deals records into a block for each bucket, and passes full blocks
//! to a run, a section at a time.

use plytree_storage::key::Key;

use super::section::Section;
use super::{Buckets, Records, RunWriter, block};
use crate::job::{MemoryPlan, Result};

/// Smaller blocks would be mostly header.
const GOOD_BLOCK_RECORDS: usize = 128;
/// More buckets than this are slower to deal into than to split again.
const MAX_BUCKETS: usize = 1 << 14;

/// Deals records into buckets. It keeps its buffers from run to run.
pub(crate) struct Scatter<const W: usize> {
    capacity: usize,
    section_bytes: usize,
    /// One unfinished block for each bucket, side by side.
    open: Records<W>,
    /// How many records each unfinished block has.
    filled: Vec<u32>,
    block_records: usize,
    /// A buffer for the bucket of each record in a batch.
    located: Vec<u32>,
    section: Section,
}

impl<const W: usize> Scatter<W> {
    pub(crate) fn new(memory_plan: &MemoryPlan) -> Scatter<W> {
        Scatter {
            capacity: memory_plan.scatter_bytes / Records::<W>::BYTES,
            section_bytes: memory_plan.section_bytes,
            open: Records::default(),
            filled: Vec::new(),
            block_records: 0,
            located: Vec::new(),
            section: Section::default(),
        }
    }

    /// How many buckets suit `records` records.
    pub(crate) fn buckets_for(records: u64, memory_plan: &MemoryPlan) -> usize {
        let affordable = memory_plan.scatter_bytes / Records::<W>::BYTES / GOOD_BLOCK_RECORDS;
        (records.div_ceil(memory_plan.bucket_records) as usize)
            .clamp(1, affordable.clamp(2, MAX_BUCKETS))
    }

    /// Begins a run, and forgets any that failed.
    pub(crate) fn begin(&mut self, buckets: &Buckets<W>) {
        // An odd size keeps the blocks' ends from falling into the same few cache sets.
        self.block_records = ((self.capacity / buckets.len()).clamp(1, block::MAX_RECORDS) - 1) | 1;
        let needed = buckets.len() * self.block_records;
        if self.open.len() < needed {
            // Freed first and made anew, so that nothing is copied and unused pages stay untouched.
            self.open = Records::default();
            self.open = Records { keys: vec![[0; W]; needed], payloads: vec![0; needed] };
        }
        self.filled.clear();
        self.filled.resize(buckets.len(), 0);
        self.section.bytes.clear();
        self.section.blocks.clear();
    }

    /// Deals each record into the bucket of its key.
    pub(crate) fn add(
        &mut self,
        buckets: &Buckets<W>,
        keys: &[Key<W>],
        payloads: impl Iterator<Item = u64>,
        run: &mut RunWriter,
    ) -> Result<()> {
        let mut located = std::mem::take(&mut self.located);
        buckets.locate(keys, &mut located);
        let dealt = self.deal(keys.iter(), payloads, &located, run);
        self.located = located;
        dealt
    }

    /// [`Scatter::add`], where `located` already gives each record's bucket.
    pub(crate) fn deal<'a>(
        &mut self,
        keys: impl Iterator<Item = &'a Key<W>>,
        payloads: impl Iterator<Item = u64>,
        located: &[u32],
        run: &mut RunWriter,
    ) -> Result<()> {
        let mut records = keys.zip(payloads).zip(located);
        loop {
            let open_keys = &mut self.open.keys[..];
            let open_payloads = &mut self.open.payloads[..];
            let filled = &mut self.filled[..];
            let block_records = self.block_records;
            let full = records.find_map(|((key, payload), &bucket)| {
                let filled = &mut filled[bucket as usize];
                let slot = bucket as usize * block_records + *filled as usize;
                open_keys[slot] = *key;
                open_payloads[slot] = payload;
                *filled += 1;
                (*filled as usize == block_records).then_some(bucket as usize)
            });
            let Some(bucket) = full else { return Ok(()) };
            self.close_block(bucket, run)?;
        }
    }

    /// Flushes the unfinished blocks and the last section to `run`.
    pub(crate) fn end(&mut self, run: &mut RunWriter) -> Result<()> {
        for bucket in 0..self.filled.len() {
            if self.filled[bucket] > 0 {
                self.close_block(bucket, run)?;
            }
        }
        if !self.section.blocks.is_empty() {
            run.add(&mut self.section, self.filled.len())?;
        }
        Ok(())
    }

    #[inline(never)]
    fn close_block(&mut self, bucket: usize, run: &mut RunWriter) -> Result<()> {
        let records = std::mem::take(&mut self.filled[bucket]);
        let slots = bucket * self.block_records..bucket * self.block_records + records as usize;
        if self.section.bytes.is_empty() {
            self.section.bytes.reserve_exact(self.section_bytes + block::max_bytes::<W>());
        }
        self.section.push(bucket, &self.open.keys[slots.clone()], &self.open.payloads[slots]);
        if self.section.memory() >= self.section_bytes {
            run.add(&mut self.section, self.filled.len())?;
        }
        Ok(())
    }
}
