//! Runs of *packets*: byte strings that the caller codes, and that are dealt into buckets as
//! records are. A bucket comes back unsorted.

use std::ops::Range;

use plytree_storage::codec::Malformed;

use super::run_reader::{RunReader, damaged};
use super::section::{Block, FRAME_BYTES, Section};
use super::{Run, RunWriter};
use crate::job::{MemoryPlan, Result};

/// Smaller blocks would cost more to list than to fill, and larger ones gain nothing.
const MIN_BLOCK_BYTES: usize = 512;
const MAX_BLOCK_BYTES: usize = 2048;
/// Every section on disk has an entry for each bucket.
const MAX_BUCKETS: usize = 1 << 14;

/// Deals packets into buckets. It keeps its buffers from run to run.
#[derive(Default)]
pub(crate) struct PacketScatter {
    /// One unfinished block for each bucket, side by side.
    open: Vec<u8>,
    fills: Vec<Fill>,
    block_bytes: usize,
    section: Section,
    section_bytes: usize,
}

/// What an unfinished block holds.
#[derive(Clone, Copy, Default)]
struct Fill {
    bytes: u32,
    records: u32,
}

impl PacketScatter {
    /// The most buckets that a worker has the memory for.
    pub(crate) fn max_buckets(memory_plan: &MemoryPlan) -> usize {
        (memory_plan.scatter_bytes / MIN_BLOCK_BYTES).clamp(1, MAX_BUCKETS)
    }

    /// Begins a run, and forgets any that failed.
    pub(crate) fn begin(&mut self, buckets: usize, memory_plan: &MemoryPlan) {
        self.block_bytes = (memory_plan.scatter_bytes / buckets).min(MAX_BLOCK_BYTES);
        self.open.resize(buckets * self.block_bytes, 0);
        self.fills.clear();
        self.fills.resize(buckets, Fill::default());
        self.section_bytes = memory_plan.section_bytes;
        self.section.bytes.clear();
        self.section.blocks.clear();
    }

    /// Adds a packet that stands for so many `records`, at least one.
    #[inline]
    pub(crate) fn push(
        &mut self,
        bucket: usize,
        packet: &[u8],
        records: u32,
        run: &mut RunWriter,
    ) -> Result<()> {
        let fill = &mut self.fills[bucket];
        if fill.bytes as usize + packet.len() > self.block_bytes {
            return self.close_block(bucket, packet, records, run);
        }
        let start = bucket * self.block_bytes + fill.bytes as usize;
        self.open[start..][..packet.len()].copy_from_slice(packet);
        fill.bytes += packet.len() as u32;
        fill.records += records;
        Ok(())
    }

    /// Gives `run` all that is still here.
    pub(crate) fn end(&mut self, run: &mut RunWriter) -> Result<()> {
        for bucket in 0..self.fills.len() {
            if self.fills[bucket].bytes > 0 {
                self.close_block(bucket, &[], 0, run)?;
            }
        }
        if self.section.blocks.is_empty() {
            Ok(())
        } else {
            run.add(&mut self.section, self.fills.len())
        }
    }

    /// Moves a bucket's unfinished block to the section, with a last `packet` at its end.
    #[inline(never)]
    fn close_block(
        &mut self,
        bucket: usize,
        packet: &[u8],
        records: u32,
        run: &mut RunWriter,
    ) -> Result<()> {
        assert!(MAX_BLOCK_BYTES + packet.len() <= FRAME_BYTES, "a block fits in a frame");
        let fill = std::mem::take(&mut self.fills[bucket]);
        let Section { bytes, blocks } = &mut self.section;
        if bytes.is_empty() {
            bytes.reserve_exact(self.section_bytes + FRAME_BYTES);
        }
        blocks.push(Block {
            bucket: bucket as u32,
            start: bytes.len() as u32,
            len: fill.bytes + packet.len() as u32,
            records: fill.records + records,
        });
        bytes.extend_from_slice(&self.open[bucket * self.block_bytes..][..fill.bytes as usize]);
        bytes.extend_from_slice(packet);
        if self.section.memory() >= self.section_bytes {
            run.add(&mut self.section, self.fills.len())?;
        }
        Ok(())
    }
}

/// Reads a range of buckets back from the runs that [`PacketScatter`]s filled.
pub(crate) struct PacketReader<'a>(RunReader<'a>);

impl<'a> PacketReader<'a> {
    pub(crate) fn new(
        runs: &'a [&'a Run],
        buckets: Range<usize>,
        memory_plan: &MemoryPlan,
    ) -> Result<Self> {
        RunReader::new(runs, buckets, memory_plan.workers).map(PacketReader)
    }

    /// How many records the packets of a bucket stand for.
    pub(crate) fn records(&self, bucket: usize) -> u64 {
        self.0.count(bucket)
    }

    /// Gives `visit` the packets of a bucket, several whole ones at a time.
    pub(crate) fn read(
        &mut self,
        bucket: usize,
        mut visit: impl FnMut(&[u8]) -> Result<(), Malformed>,
    ) -> Result<()> {
        self.0.read_bucket(bucket, |run, bytes| Ok(visit(bytes).map_err(|Malformed| damaged(run))?))
    }
}
