//! Breadth-first searches of Russian draughts as a user would write them, on plytree's own move
//! generator and on all cores. They keep no parents.

mod breadth_first;
mod get_and_put;
mod plain;
mod tuned;

use std::path::Path;

use crate::Result;

/// A packed position of Russian draughts.
type Key = [u64; 2];

/// How many positions a thread expands at a time.
const BATCH_PARENTS: usize = 4096;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Baseline {
    /// Standard hash sets in memory.
    Plain,
    /// Open addressing in memory, with prefetching and huge pages.
    Tuned,
    /// One RocksDB get for each child, and one put for each new position.
    Rocksdb,
}

impl Baseline {
    /// The count of new positions at each ply.
    pub(crate) fn search(self, depth: u32, out: &Path) -> Result<Vec<usize>> {
        match self {
            Baseline::Plain => plain::search(depth),
            Baseline::Tuned => tuned::search(depth),
            Baseline::Rocksdb => get_and_put::search(depth, out),
        }
    }
}
