//! Sorts more roots than memory may hold, in a temporary file that has no name.
//!
//! The roots are sorted before a job has a tree or a plan of its memory, so this does not use the
//! external sort of levels. It keeps within the memory that every job reserves for the program.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use plytree_engine::Key;
use plytree_storage::IoContext;

use super::Result;

/// The memory of a run as it is sorted, and of all runs' buffers as they are merged.
const BUFFER_BYTES: usize = 8 << 20;
const WORD: usize = size_of::<u64>();

/// Takes keys in any order, and spills them once there are many.
pub(super) struct RootSorter<'a> {
    folder: &'a Path,
    run: Vec<Key>,
    file: Option<RootFile>,
}

pub(super) enum Sorted {
    /// They are few, and not sorted yet.
    InMemory(Vec<Key>),
    /// With how many differ.
    OnDisk(RootFile, u64),
}

impl RootSorter<'_> {
    pub(super) fn new(folder: &Path) -> RootSorter<'_> {
        RootSorter { folder, run: Vec::new(), file: None }
    }

    pub(super) fn add(&mut self, key: Key) -> Result<()> {
        // A key is a vector, and the allocator adds about as much again.
        let run_keys = BUFFER_BYTES / (2 * size_of::<Key>() + size_of_val(&*key));
        self.run.push(key);
        if self.run.len() >= run_keys { self.spill() } else { Ok(()) }
    }

    fn spill(&mut self) -> Result<()> {
        let Some(words) = self.run.first().map(Key::len) else { return Ok(()) };
        let file = self.file.take().map_or_else(|| RootFile::new(self.folder, words), Ok)?;
        self.run.sort_unstable();
        self.file.insert(file).add_run(&self.run)?;
        self.run.clear();
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Sorted> {
        if self.file.is_some() {
            self.spill()?;
        }
        let Some(file) = self.file else { return Ok(Sorted::InMemory(self.run)) };
        let mut count = 0;
        file.each(|_| {
            count += 1;
            Ok(())
        })?;
        Ok(Sorted::OnDisk(file, count))
    }
}

/// Keys in a temporary file, in runs that each ascend.
#[derive(Debug)]
pub(super) struct RootFile {
    file: File,
    folder: PathBuf,
    words: usize,
    /// In bytes.
    runs: Vec<Range<u64>>,
}

impl RootFile {
    /// An empty file in `folder`, for keys of so many `words`.
    fn new(folder: &Path, words: usize) -> Result<RootFile> {
        let file = tempfile::tempfile_in(folder).context("create a file in", folder)?;
        Ok(RootFile { file, folder: folder.into(), words, runs: Vec::new() })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Appends `keys`, which ascend, as a run.
    fn add_run(&mut self, keys: &[Key]) -> Result<()> {
        let start = self.runs.last().map_or(0, |run| run.end);
        let mut out = BufWriter::new(&self.file);
        let written = keys.iter().try_for_each(|key| out.write_all(bytemuck::cast_slice(key)));
        written.and_then(|()| out.flush()).context("write a file in", &self.folder)?;
        self.runs.push(start..start + (keys.len() * self.words * WORD) as u64);
        Ok(())
    }

    /// Visits each different key once, in order.
    pub(super) fn each(&self, mut visit: impl FnMut(&[u64]) -> Result<()>) -> Result<()> {
        let buffer_keys = (BUFFER_BYTES / self.runs.len().max(1) / (self.words * WORD)).max(64);
        let reader =
            |run: &Range<u64>| RunReader { unread: run.clone(), buffer: Vec::new(), next: 0 };
        let mut readers = Vec::from_iter(self.runs.iter().map(reader));
        let mut advance = |run: usize, mut key: Key| {
            let has_key = readers[run].next_into(self, buffer_keys, &mut key);
            has_key
                .map(|has_key| has_key.then_some(Reverse((key, run))))
                .context("read a file in", &self.folder)
        };
        let mut heads = BinaryHeap::new();
        for run in 0..self.runs.len() {
            heads.extend(advance(run, Key::new())?);
        }
        let mut last = Key::new();
        while let Some(Reverse((mut key, run))) = heads.pop() {
            if key != last {
                visit(&key)?;
                std::mem::swap(&mut key, &mut last);
            }
            heads.extend(advance(run, key)?);
        }
        Ok(())
    }
}

struct RunReader {
    unread: Range<u64>,
    buffer: Vec<u64>,
    next: usize,
}

impl RunReader {
    /// Replaces `key` with the run's next, if it has one.
    fn next_into(
        &mut self,
        source: &RootFile,
        buffer_keys: usize,
        key: &mut Key,
    ) -> io::Result<bool> {
        if self.next == self.buffer.len() {
            let words_left = (self.unread.end - self.unread.start) as usize / WORD;
            self.buffer.resize(words_left.min(buffer_keys * source.words), 0);
            source
                .file
                .read_exact_at(bytemuck::cast_slice_mut(&mut self.buffer), self.unread.start)?;
            self.unread.start += size_of_val(&*self.buffer) as u64;
            self.next = 0;
        }
        let Some(words) = self.buffer.get(self.next..self.next + source.words) else {
            return Ok(false);
        };
        words.clone_into(key);
        self.next += source.words;
        Ok(true)
    }
}
