//! Puts a range of buckets from several runs together in one, without unpacking their blocks.

use std::ops::Range;

use super::run_reader::RunReader;
use super::section::{Block, Section};
use super::{Run, RunWriter};
use crate::job::{MemoryPlan, Monitor, Result};

/// Adds what `runs` hold of `buckets` to `gathered`. The sort has `all_buckets`.
pub(crate) fn gather(
    runs: &[&Run],
    buckets: Range<usize>,
    all_buckets: usize,
    memory_plan: &MemoryPlan,
    monitor: &Monitor,
    gathered: &mut RunWriter,
) -> Result<()> {
    let mut reader = RunReader::new(runs, buckets.clone(), memory_plan.workers)?;
    let mut section = Section::default();
    for bucket in buckets {
        // Only a bucket's sum of records is ever used, so its first blocks stand for them all.
        let records = reader.count(bucket);
        let mut uncounted = records;
        reader.read_bucket(bucket, |_, bytes| {
            let counted = uncounted.min(MAX_BLOCK_RECORDS);
            uncounted -= counted;
            section.blocks.push(Block {
                bucket: bucket as u32,
                start: section.bytes.len() as u32,
                len: bytes.len() as u32,
                records: counted as u32,
            });
            section.bytes.extend_from_slice(bytes);
            if section.memory() >= memory_plan.section_bytes {
                gathered.add(&mut section, all_buckets)?;
            }
            Ok(())
        })?;
        monitor.advance(records)?;
    }
    gathered.add(&mut section, all_buckets)
}

/// More than a frame can hold.
const MAX_BLOCK_RECORDS: u64 = 1 << 24;
