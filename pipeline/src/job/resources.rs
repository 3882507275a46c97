//! The threads, memory and scratch space of a job, and how it divides the memory.

use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use plytree_engine::{Rules, Workers, default_memory, memory_limit};
use plytree_storage::{Folder, Reader};

use super::{Error, Result};

const MIB: usize = 1 << 20;

/// The least memory that a job accepts, in bytes.
pub const MIN_MEMORY: u64 = 64 * MIB as u64;

/// The program, its stacks, and RocksDB without its cache.
const RESERVE: usize = 32 * MIB;
/// A worker's zstd contexts, pages and file buffers.
const WORKER_RESERVE: usize = 4 * MIB;
/// With less than this for each, fewer workers are faster.
const MIN_WORKER: usize = 9 * MIB;
/// Beyond this, memory does more good holding runs.
const AMPLE_WORKER: usize = 160 * MIB;

/// What a job may use. None of it changes the result.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Resources {
    /// The most threads. The default is one for each core, unless the rules say otherwise. Fewer
    /// run if memory is short.
    pub threads: Option<usize>,
    /// The most resident memory of the whole process, in bytes. The default is half of what the
    /// process may use, control groups and resource limits considered.
    pub memory: Option<u64>,
    /// Where runs spill. The default is the tree's own folder.
    pub scratch: Option<PathBuf>,
}

/// How a job divides its memory, and how large it makes its pieces of work.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryPlan {
    pub(crate) workers: usize,
    /// RocksDB's block cache.
    pub(crate) cache_bytes: usize,
    /// Runs that stay in memory, of all workers together.
    pub(crate) run_bytes: usize,
    /// Each worker's unfinished blocks.
    pub(crate) scatter_bytes: usize,
    /// Each worker's finished blocks.
    pub(crate) section_bytes: usize,
    /// Each worker's bucket as it is sorted.
    pub(crate) sort_bytes: usize,
    /// The one row that each worker is merging. It has what `scatter_bytes` had until then.
    pub(crate) row_bytes: usize,
    /// The size of a bucket that sorts in the processor's cache.
    pub(crate) bucket_records: u64,
    /// A level is made by rows if its parents' rows hold about so many positions, or more.
    pub(crate) min_row_length: f64,
    /// Smaller tasks would cost more in files than they gain in balance.
    pub(crate) task_records: u64,
    /// With this many, the workers finish a phase at nearly the same time.
    pub(crate) tasks_per_worker: u64,
    /// With more runs than this they are gathered first, so that no task opens them all.
    pub(crate) max_fan_in: usize,
    /// An interrupted task is lost, so none should take much longer than this.
    pub(crate) task_seconds: f64,
}

impl MemoryPlan {
    /// The plan for work that needs little in buffers, and gains from keeping its runs in memory.
    pub(crate) fn favouring_runs(&self) -> MemoryPlan {
        let shrink = |bytes: usize| (bytes / 4).max(bytes.min(4 * MIB));
        let mut plan = MemoryPlan {
            scatter_bytes: shrink(self.scatter_bytes),
            section_bytes: shrink(self.section_bytes),
            sort_bytes: shrink(self.sort_bytes),
            row_bytes: shrink(self.row_bytes),
            ..*self
        };
        plan.run_bytes += self.workers * (self.worker_bytes() - plan.worker_bytes());
        plan
    }

    /// All of one worker's buffers, for a job that does not sort.
    pub(crate) fn worker_bytes(&self) -> usize {
        self.scatter_bytes + self.section_bytes + self.sort_bytes
    }
}

impl Resources {
    /// Where a job that only reads the tree at `path` spills.
    pub(crate) fn scratch_for_reading(&self, path: &Path) -> PathBuf {
        match &self.scratch {
            Some(scratch) => scratch.clone(),
            None if check_folder(path).is_ok() => path.into(),
            None => std::env::temp_dir(),
        }
    }

    pub(crate) fn plan_memory(&self, rules: &dyn Rules) -> Result<MemoryPlan> {
        self.plan_memory_reserving(rules, 0)
    }

    /// The plan for a job whose workers each read the parents of stored nodes.
    pub(crate) fn plan_memory_for_parents(&self, rules: &dyn Rules) -> Result<MemoryPlan> {
        self.plan_memory_reserving(rules, Resources::parent_bytes(rules))
    }

    /// What a worker needs to read the parents of stored nodes.
    pub(crate) fn parent_bytes(rules: &dyn Rules) -> usize {
        if rules.capabilities().rows.is_some() { Reader::PARENT_BYTES } else { 0 }
    }

    /// Each worker needs `extra` bytes beside its buffers.
    pub(crate) fn plan_memory_reserving(
        &self,
        rules: &dyn Rules,
        extra: usize,
    ) -> Result<MemoryPlan> {
        let threads = self.threads.unwrap_or_else(|| rules.default_threads());
        Workers::check(threads)?;
        self.scratch.as_deref().map(check_folder).transpose()?;
        let limit = memory_limit().unwrap_or(u64::MAX);
        let memory = self.memory.unwrap_or_else(|| default_memory().max(MIN_MEMORY));
        if memory < MIN_MEMORY {
            let least = MIN_MEMORY >> 20;
            return Err(Error::Input(format!(
                "memory must be at least {least}MiB, not {memory} bytes"
            )));
        }
        let memory = usize::try_from(memory.min(limit).max(MIN_MEMORY)).unwrap_or(usize::MAX);
        let cache_bytes = (memory / 16).min(256 * MIB);
        let free = memory - RESERVE - cache_bytes;
        // Up to three quarters go to the workers' buffers, and the rest holds runs.
        let workers = threads.min(free / 4 * 3 / (MIN_WORKER + extra));
        let worker = (free / 4 * 3 / workers).min(AMPLE_WORKER.max(free / 8 / workers));
        let eighth = ((worker - WORKER_RESERVE - extra) / 8).min(256 * MIB);
        Ok(MemoryPlan {
            workers,
            cache_bytes,
            run_bytes: free - worker * workers,
            scatter_bytes: 3 * eighth,
            section_bytes: 3 * eighth,
            sort_bytes: 2 * eighth,
            row_bytes: 3 * eighth,
            bucket_records: 24_000,
            min_row_length: 4.0,
            task_records: 500_000,
            tasks_per_worker: 16,
            max_fan_in: usize::MAX,
            task_seconds: 5.0,
        })
    }
}

/// Refuses a folder that files could not be written to, without making it.
pub(crate) fn check_folder(folder: &Path) -> Result<()> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::Input(format!("cannot write to {folder:?}: {cause}"))
    };
    let path = std::path::absolute(folder).map_err(|error| refuse(&error))?;
    if Folder::is_reserved(&path) {
        return Err(refuse(&"it lies among the files of another tree"));
    }
    let nearest = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&path);
    if !nearest.is_dir() {
        return Err(refuse(&format!("the file {} is in the way", nearest.display())));
    }
    access(nearest, AccessFlags::W_OK | AccessFlags::X_OK).map_err(|errno| refuse(&errno.desc()))
}

#[cfg(test)]
mod tests {
    use plytree_engine::games;

    use super::*;

    #[test]
    fn a_plan_leaves_each_worker_room_for_the_pages_of_parents() {
        let rules = games::by_name("russian").unwrap();
        for memory in [64, 100, 256, 4096].map(|mib| mib * MIB) {
            let resources =
                Resources { threads: Some(16), memory: Some(memory as u64), scratch: None };
            let plan = resources.plan_memory_for_parents(&*rules).unwrap();
            let worker = plan.worker_bytes() + WORKER_RESERVE + Reader::PARENT_BYTES;
            assert!(RESERVE + plan.cache_bytes + plan.run_bytes + plan.workers * worker <= memory);
        }
    }
}
