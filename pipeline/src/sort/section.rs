//! Sections: as many blocks as a worker can hold, in bucket order.
//!
//! On disk each bucket's blocks are checksummed zstd frames. A directory follows, with one entry
//! of fixed size for each bucket, so a merge reads its own part of it and no more.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use plytree_cpu::vectorised;
use plytree_storage::IoContext;
use plytree_storage::key::Key;
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zstd::bulk::Compressor;

use super::block;
use crate::job::{Monitor, Result};

/// Runs are read once, so speed counts for more than size.
const ZSTD_LEVEL: i32 = -1;
/// No frame holds more than this. It is over twice the largest block.
pub(super) const FRAME_BYTES: usize = 128 << 10;
const WRITE_BYTES: usize = 512 << 10;

/// A section in memory.
#[derive(Debug, Default)]
pub(super) struct Section {
    pub(super) bytes: Vec<u8>,
    pub(super) blocks: Vec<Block>,
}

/// Where a block lies in [`Section::bytes`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub(super) bucket: u32,
    pub(super) start: u32,
    pub(super) len: u32,
    pub(super) records: u32,
}

/// Where a bucket's frames lie in a file.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    pub(super) start: u64,
    pub(super) len: u32,
    pub(super) records: u32,
}

impl Entry {
    pub(super) const BYTES: usize = 24;

    /// The checksum covers the entry's own `offset` in the file, so zeros or another entry in its
    /// place do not pass.
    fn to_bytes(self, offset: u64) -> [u8; Entry::BYTES] {
        let mut bytes = [0; Entry::BYTES];
        bytes[..8].copy_from_slice(&self.start.to_le_bytes());
        bytes[8..12].copy_from_slice(&self.len.to_le_bytes());
        bytes[12..16].copy_from_slice(&self.records.to_le_bytes());
        let checksum = xxh3_64_with_seed(&bytes[..16], offset);
        bytes[16..].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    pub(super) fn from_bytes(bytes: &[u8; Entry::BYTES], offset: u64) -> Option<Entry> {
        let fields = u128::from_le_bytes(*bytes.first_chunk()?);
        let entry = Entry {
            start: fields as u64,
            len: (fields >> 64) as u32,
            records: (fields >> 96) as u32,
        };
        // Frames lie before their directory.
        let is_before = entry.start.checked_add(entry.len.into()).is_some_and(|end| end <= offset);
        (is_before && entry.to_bytes(offset) == *bytes).then_some(entry)
    }
}

impl Section {
    pub(super) fn memory(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.blocks)
    }

    /// Packs records of one bucket as a block.
    pub(super) fn push<const W: usize>(
        &mut self,
        bucket: usize,
        keys: &[Key<W>],
        payloads: &[u64],
    ) {
        let start = self.bytes.len();
        vectorised(
            #[inline(always)]
            || block::write(keys, payloads, &mut self.bytes),
        );
        let len = (self.bytes.len() - start) as u32;
        self.blocks.push(Block {
            bucket: bucket as u32,
            start: start as u32,
            len,
            records: keys.len() as u32,
        });
    }

    pub(super) fn bytes_of(&self, block: &Block) -> &[u8] {
        &self.bytes[block.start as usize..][..block.len as usize]
    }

    /// The blocks of one bucket, once they are in order.
    pub(super) fn blocks_of(&self, bucket: usize) -> &[Block] {
        let before = |bucket| self.blocks.partition_point(|block| (block.bucket as usize) < bucket);
        &self.blocks[before(bucket)..before(bucket + 1)]
    }

    /// Appends it to `file`, and returns where its directory starts.
    pub(super) fn write(&self, buckets: usize, file: &mut Appender) -> Result<u64> {
        let mut zstd = Compressor::new(ZSTD_LEVEL).expect("zstd has this level");
        zstd.include_checksum(true).expect("zstd has checksums");
        let mut frame = Vec::with_capacity(zstd::zstd_safe::compress_bound(FRAME_BYTES));
        let mut raw = Vec::new();
        let mut pending = Vec::new();
        let mut directory = vec![Entry::default(); buckets];
        for blocks in self.blocks.chunk_by(|a, b| a.bucket == b.bucket) {
            let entry = &mut directory[blocks[0].bucket as usize];
            entry.start = *file.end + pending.len() as u64;
            for (place, block) in blocks.iter().enumerate() {
                raw.extend_from_slice(self.bytes_of(block));
                entry.records += block.records;
                if blocks
                    .get(place + 1)
                    .is_none_or(|next| raw.len() + next.len as usize > FRAME_BYTES)
                {
                    entry.len += zstd
                        .compress_to_buffer(&raw, &mut frame)
                        .expect("the frame has room") as u32;
                    pending.extend_from_slice(&frame);
                    raw.clear();
                }
                if pending.len() >= WRITE_BYTES {
                    file.append(&mut pending)?;
                }
            }
        }
        let start = *file.end + pending.len() as u64;
        for (entry, offset) in directory.into_iter().zip((start..).step_by(Entry::BYTES)) {
            pending.extend(entry.to_bytes(offset));
        }
        file.append(&mut pending)?;
        Ok(start)
    }
}

/// The end of a file of runs.
pub(super) struct Appender<'a> {
    pub(super) file: &'a File,
    pub(super) folder: &'a Path,
    pub(super) end: &'a mut u64,
    pub(super) monitor: &'a Monitor<'a>,
}

impl Appender<'_> {
    /// Moves `bytes` to the file.
    pub(super) fn append(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        self.monitor.check_cancelled()?;
        self.monitor.disk.claim(bytes.len() as u64, self.folder)?;
        self.file.write_all_at(bytes, *self.end).context("write a run in", self.folder)?;
        *self.end += bytes.len() as u64;
        bytes.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_points_past_itself_is_refused() {
        let is_read = |start| {
            Entry::from_bytes(&Entry { start, len: 9, records: 1 }.to_bytes(100), 100).is_some()
        };
        assert_eq!([91, 92, u64::MAX].map(is_read), [true, false, false]);
    }
}
