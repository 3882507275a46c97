//! Working space on disk, for what a job may not have the memory to hold.

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Error, IoContext, Result};

/// A file that usually has no name, so that it goes with the process. Many threads may share one.
#[derive(Debug)]
pub struct ScratchFile {
    file: File,
    folder: PathBuf,
    end: AtomicU64,
}

impl ScratchFile {
    /// An empty file in `folder`, which is made if need be.
    pub fn new(folder: &Path) -> Result<ScratchFile> {
        let file = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        let file = file.context("spill into", folder)?;
        Ok(ScratchFile { file, folder: folder.into(), end: AtomicU64::new(0) })
    }

    /// The file at `path`, which stays. It is made if need be, and cut or filled to `len` bytes.
    pub(crate) fn named(path: &Path, len: u64) -> Result<ScratchFile> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.and_then(|file| file.set_len(len).map(|()| file)).context("open", path)?;
        Ok(ScratchFile {
            file,
            folder: path.parent().unwrap_or(path).into(),
            end: AtomicU64::new(len),
        })
    }

    /// Brings all that was appended to the disk, and returns its length.
    pub(crate) fn sync(&self) -> Result<u64> {
        self.file.sync_data().context("spill into", &self.folder).map(|()| self.end.load(Relaxed))
    }

    /// Adds `bytes`, and returns where they lie.
    pub fn append(&self, bytes: &[u8]) -> Result<Range<u64>> {
        let start = self.end.fetch_add(bytes.len() as u64, Relaxed);
        self.write_at(start, bytes).map(|()| start..start + bytes.len() as u64)
    }

    /// Writes `bytes` from `start` on. In a file that is appended to, they must replace others.
    pub fn write_at(&self, start: u64, bytes: &[u8]) -> Result<()> {
        self.file.write_all_at(bytes, start).context("spill into", &self.folder)
    }

    /// Fills `bytes` from `start` on.
    pub fn read_at(&self, start: u64, bytes: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(bytes, start).context("read a spilled file in", &self.folder)
    }

    /// Replaces `bytes` with those of `extent`.
    pub fn read(&self, extent: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        bytes.resize((extent.end - extent.start) as usize, 0);
        self.read_at(extent.start, bytes)
    }

    /// The error for bytes that come back otherwise than they were written.
    pub fn garbled(&self) -> Error {
        let cause = std::io::Error::other("it does not hold what was written to it");
        Error::Io { action: "read a spilled file in", path: self.folder.clone(), cause }
    }
}
