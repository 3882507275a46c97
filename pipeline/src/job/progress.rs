//! How a caller sees a job.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::Forecast;

/// How a caller watches and stops a job.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Control<'a> {
    /// Set it, from any thread or a signal handler, and the job stops.
    pub cancel: Option<&'a AtomicBool>,
    /// Called as each phase begins, and about ten times a second. It may be called on any of the
    /// job's threads, but on one at a time.
    pub progress: Option<&'a (dyn Fn(&Progress) + Sync)>,
}

/// What a job is doing to a level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Making the children of the level before. It counts parents.
    Expand,
    /// Sorting children, and dropping those already known. It counts children.
    Merge,
    /// Choosing which new positions a sampled level keeps, and storing them. It counts positions.
    Sample,
    /// Reading stored pages. It counts nodes.
    #[default]
    Read,
    /// Finding all that one node leads to. It counts the nodes found.
    Reach,
    /// Exporting nodes. It counts them.
    Nodes,
    /// Following edges, to export or to check values. It counts the nodes that they leave.
    Edges,
    /// Sorting edges by their targets. No job reports it, and it stays for programs that name it.
    Reverse,
    /// Passing results back along edges. It counts nodes, and may end before all are reached.
    Solve,
    /// Storing values, or on a cluster a level. It counts nodes.
    Store,
    /// Putting the runs of a large cluster together. It counts children.
    Gather,
    /// Checking the files of a tree that is being repaired. It counts bytes.
    Check,
    /// Reading a file of games or of rows. It counts bytes, or rows.
    Input,
    /// Scoring leaves. It counts them.
    Score,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Phase::Expand => "expand",
            Phase::Merge => "merge",
            Phase::Sample => "sample",
            Phase::Read => "read",
            Phase::Reach => "reach",
            Phase::Nodes => "nodes",
            Phase::Edges => "edges",
            Phase::Reverse => "reverse",
            Phase::Solve => "solve",
            Phase::Store => "store",
            Phase::Gather => "gather",
            Phase::Check => "check",
            Phase::Input => "input",
            Phase::Score => "score",
        })
    }
}

/// Where a job stands.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The level in hand.
    pub depth: u32,
    /// What is being done to it.
    pub phase: Phase,
    /// How much of the phase is done.
    pub done: u64,
    /// How much there is in all.
    pub total: u64,
    /// How much is done each second.
    pub rate: f64,
    /// The bytes of the tree, its unfinished work and its runs.
    pub disk_bytes: u64,
    /// The level in hand and the next few, once the tree is large enough to tell.
    pub forecast: Vec<Forecast>,
}

impl Progress {
    /// How long the phase will still take, once it has a rate.
    pub fn time_left(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.total.saturating_sub(self.done) as f64 / self.rate).ok()
    }
}
