//! The limits at which a job stops early.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use nix::sys::statvfs::statvfs;

/// Kept out of a disk budget, for the manifests, the plan and the receipts.
const SMALL_FILES: u64 = 256 << 10;

/// When a job stops short of its depth. What it has finished is kept, and the next job goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The longest that this job may run.
    pub time: Option<Duration>,
    /// The most bytes in the tree, its unfinished work and its runs together.
    pub disk: Option<u64>,
    /// The most nodes in the tree. A level that would pass it is not added.
    pub nodes: Option<u64>,
}

/// Why a job stopped early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// The caller asked.
    #[error("the job was cancelled")]
    Cancelled,
    /// See [`Budget::time`].
    #[error("the time budget is spent")]
    Time,
    /// See [`Budget::disk`].
    #[error("the next level does not fit the disk budget")]
    Disk,
    /// See [`Budget::nodes`].
    #[error("the next level does not fit the node budget")]
    Nodes,
    /// The disk of this folder has almost no room left.
    #[error("the disk that holds {0} is nearly full")]
    NearlyFull(PathBuf),
    /// The system refused a write for lack of room, in these words.
    #[error("{0}")]
    NoRoom(String),
}

/// The bytes that a job has on disk.
#[derive(Debug)]
pub(crate) struct DiskUse {
    used: AtomicU64,
    limit: Option<u64>,
}

impl DiskUse {
    pub(crate) fn new(limit: Option<u64>) -> DiskUse {
        DiskUse { used: AtomicU64::new(0), limit }
    }

    pub(crate) fn get(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub(crate) fn set(&self, bytes: u64) {
        self.used.store(bytes, Relaxed);
    }

    /// Counts `bytes` that are about to be written into `folder`, if there is room for them.
    pub(crate) fn claim(&self, bytes: u64, folder: &Path) -> Result<(), Stop> {
        let used = self.used.fetch_add(bytes, Relaxed) + bytes;
        if self.limit.is_some_and(|limit| used + SMALL_FILES > limit) {
            return Err(Stop::Disk);
        }
        // Some room is left for the commit, and for the machine's other users.
        if let Ok(disk) = statvfs(folder)
            && disk.blocks() > 0
        {
            let [size, free] = [disk.blocks(), disk.blocks_available()]
                .map(|n| n.saturating_mul(disk.fragment_size()));
            if free < bytes + (size / 50).clamp(SMALL_FILES, 256 << 20) {
                return Err(Stop::NearlyFull(folder.into()));
            }
        }
        Ok(())
    }

    /// Fails if the budget is spent, or the disk of `folder` is nearly full.
    pub(crate) fn check_room(&self, folder: &Path) -> Result<(), Stop> {
        self.claim(0, folder)
    }

    /// Uncounts bytes that were claimed and not written, or are gone again.
    pub(crate) fn release(&self, bytes: u64) {
        self.used.fetch_sub(bytes, Relaxed);
    }
}
