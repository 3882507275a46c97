//! The nodes that send in one pass of a sweep.

use std::ops::Range;

use plytree_storage::{Level, Reader};

use super::ColumnJob;
use crate::job::Result;

const TASK_NODES: u64 = 1 << 15;

/// Takes keys that are numbered from the given number on.
pub(crate) type VisitKeys<'a> = &'a mut dyn FnMut(u64, &[u64]) -> Result<()>;

/// Some nodes, cut into tasks. Each has a number, by which its sender knows it.
pub(crate) trait Parents: Sync {
    /// The levels that they lie in.
    fn depths(&self) -> Range<u32>;

    fn nodes(&self) -> u64;

    /// About how many edges leave them.
    fn edges(&self) -> u64;

    fn tasks(&self) -> usize;

    /// Gives `visit` the keys of one task, in batches.
    fn read(&self, task: usize, reader: &mut Reader, visit: VisitKeys) -> Result<()>;
}

/// Consecutive nodes of one level. Their numbers are their ids.
pub(super) struct Stretch<'a> {
    pub(super) job: ColumnJob<'a>,
    pub(super) level: &'a Level,
    pub(super) ids: Range<u64>,
}

impl Parents for Stretch<'_> {
    fn depths(&self) -> Range<u32> {
        self.level.depth()..self.level.depth() + 1
    }

    fn nodes(&self) -> u64 {
        self.ids.end - self.ids.start
    }

    fn edges(&self) -> u64 {
        (self.nodes() as f64 * self.job.branching(self.level)) as u64
    }

    fn tasks(&self) -> usize {
        self.nodes().div_ceil(TASK_NODES) as usize
    }

    fn read(&self, task: usize, reader: &mut Reader, visit: VisitKeys) -> Result<()> {
        let first_id = self.level.ids().start;
        let start = self.ids.start + task as u64 * TASK_NODES;
        let ranks = start - first_id..self.ids.end.min(start + TASK_NODES) - first_id;
        reader
            .level(self.job.store, self.level)
            .scan(ranks, |rank, keys| visit(first_id + rank, keys))
    }
}
