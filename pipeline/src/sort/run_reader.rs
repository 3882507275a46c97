//! Reads buckets back from runs, in memory and on disk, for the sorter.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use nix::fcntl::{PosixFadviseAdvice, posix_fadvise};
use nix::sys::resource::{Resource, getrlimit};
use plytree_cpu::vectorised;
use plytree_storage::codec::Malformed;
use plytree_storage::{self as storage, IoContext};
use zstd::bulk::Decompressor;
use zstd::zstd_safe::find_frame_compressed_size;

use super::section::{Entry, FRAME_BYTES};
use super::{Records, Run, block};
use crate::job::Result;

/// Holds at least one whole frame.
const READ_BYTES: u64 = 2 * FRAME_BYTES as u64;

/// The frames that one section on disk has of one bucket.
#[derive(Clone, Copy)]
struct BucketPart {
    run_index: usize,
    entry: Entry,
}

/// Reads a range of buckets from any number of runs, with a bounded number of files open.
pub(super) struct RunReader<'a> {
    runs: &'a [&'a Run],
    first_bucket: usize,
    /// For each bucket, its parts on disk.
    parts: Vec<Vec<BucketPart>>,
    files: Vec<Option<Arc<File>>>,
    /// How many more files may be kept open.
    files_left: usize,
    zstd: Decompressor<'static>,
    frames: Vec<u8>,
    raw: Vec<u8>,
}

impl<'a> RunReader<'a> {
    /// It is one of up to `readers` at once, which share the limit on open files.
    pub(super) fn new(runs: &'a [&'a Run], buckets: Range<usize>, readers: usize) -> Result<Self> {
        let mut reader = RunReader {
            runs,
            first_bucket: buckets.start,
            parts: vec![Vec::new(); buckets.len()],
            files: runs.iter().map(|run| run.file.clone()).collect(),
            files_left: max_open_runs() / readers,
            zstd: Decompressor::default(),
            frames: Vec::new(),
            raw: Vec::with_capacity(FRAME_BYTES),
        };
        for (index, run) in runs.iter().enumerate() {
            for directory in &run.footer.directories {
                reader.read_directory(index, directory + (buckets.start * Entry::BYTES) as u64)?;
            }
        }
        Ok(reader)
    }

    fn read_directory(&mut self, run: usize, start: u64) -> Result<()> {
        let file = self.read(run, start, self.parts.len() * Entry::BYTES)?;
        let mut span: Option<Range<u64>> = None;
        let entries = self.frames.as_chunks().0.iter().zip((start..).step_by(Entry::BYTES));
        for ((bytes, offset), parts) in entries.zip(&mut self.parts) {
            let entry = Entry::from_bytes(bytes, offset).ok_or_else(|| damaged(self.runs[run]))?;
            if entry.len > 0 {
                parts.push(BucketPart { run_index: run, entry });
                span = Some(cover(span, entry));
            }
        }
        if let Some(Range { start, end }) = span {
            // One long read serves a disk better than one for each bucket. It is only a hint.
            let advice = PosixFadviseAdvice::POSIX_FADV_WILLNEED;
            let _ = posix_fadvise(&file, start as _, (end - start) as _, advice);
        }
        Ok(())
    }

    /// How many records a bucket has.
    pub(super) fn count(&self, bucket: usize) -> u64 {
        let on_disk = self.parts[bucket - self.first_bucket].iter().map(|part| part.entry.records);
        let sections = self.runs.iter().flat_map(|run| &run.in_memory);
        let in_memory =
            sections.flat_map(|section| section.blocks_of(bucket)).map(|block| block.records);
        on_disk.chain(in_memory).map(u64::from).sum()
    }

    /// Appends a bucket to `records`, calling `after_block` after each block.
    pub(super) fn load<const W: usize>(
        &mut self,
        bucket: usize,
        records: &mut Records<W>,
        mut after_block: impl FnMut(&mut Records<W>) -> Result<()>,
    ) -> Result<()> {
        self.read_bucket(bucket, |run, mut bytes| {
            while !bytes.is_empty() {
                vectorised(
                    #[inline(always)]
                    || block::read(&mut bytes, records),
                )
                .map_err(|Malformed| damaged(run))?;
                after_block(records)?;
            }
            Ok(())
        })
    }

    /// Gives `unpack` the bytes of a bucket, some whole blocks at a time, with the run that has them.
    pub(super) fn read_bucket(
        &mut self,
        bucket: usize,
        mut unpack: impl FnMut(&Run, &[u8]) -> Result<()>,
    ) -> Result<()> {
        for run in self.runs {
            for section in &run.in_memory {
                section
                    .blocks_of(bucket)
                    .iter()
                    .try_for_each(|block| unpack(run, section.bytes_of(block)))?;
            }
        }
        for part in 0..self.parts[bucket - self.first_bucket].len() {
            let BucketPart { run_index, entry } = self.parts[bucket - self.first_bucket][part];
            let run = self.runs[run_index];
            let mut start = entry.start;
            let end = entry.start + u64::from(entry.len);
            while start < end {
                self.read(run_index, start, (end - start).min(READ_BYTES) as usize)?;
                let mut frames = &self.frames[..];
                while let Ok(size) = find_frame_compressed_size(frames) {
                    let frame = frames.split_off(..size).ok_or_else(|| damaged(run))?;
                    self.zstd
                        .decompress_to_buffer(frame, &mut self.raw)
                        .map_err(|_| damaged(run))?;
                    unpack(run, &self.raw)?;
                }
                match self.frames.len() - frames.len() {
                    0 => return Err(damaged(run).into()),
                    used => start += used as u64,
                }
            }
        }
        Ok(())
    }

    /// Fills `self.frames` from the file of a run, and returns the file.
    fn read(&mut self, run: usize, start: u64, len: usize) -> storage::Result<Arc<File>> {
        let path = self.runs[run].path();
        let lost = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof => Err(damaged(self.runs[run])),
            _ => Err(error).context("read", path),
        };
        let file = match &self.files[run] {
            Some(file) => Arc::clone(file),
            None => File::open(path).map(Arc::new).or_else(lost)?,
        };
        if self.files[run].is_none() && self.files_left > 0 {
            self.files[run] = Some(Arc::clone(&file));
            self.files_left -= 1;
        }
        self.frames.resize(len, 0);
        file.read_exact_at(&mut self.frames, start).map(|()| file).or_else(lost)
    }
}

/// The run files that all readers together keep open. Any others are opened for each read.
fn max_open_runs() -> usize {
    getrlimit(Resource::RLIMIT_NOFILE).map_or(256, |(soft, _)| (soft / 4) as usize)
}

/// The least range that covers `span` and `entry`. A file may list its entries in any order.
fn cover(span: Option<Range<u64>>, entry: Entry) -> Range<u64> {
    let start = entry.start;
    let end = entry.start + u64::from(entry.len);
    span.map_or(start..end, |span| span.start.min(start)..span.end.max(end))
}

pub(super) fn damaged(run: &Run) -> storage::Error {
    storage::Error::damaged(run.path(), "a run does not hold what was written to it")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_out_of_order_are_covered() {
        let entry = |start| Entry { start, len: 9, records: 1 };
        assert_eq!(cover(Some(cover(None, entry(50))), entry(10)), 10..59);
    }
}
