use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::budget::DiskUse;
use crate::{Budget, Forecast, Result, Stop};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);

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
    /// Following edges, to export or to solve. It counts the nodes that they leave.
    Edges,
    /// Sorting edges by their targets. It counts edges.
    Reverse,
    /// Passing results back along edges. It counts nodes, and may end before all are reached.
    Solve,
    /// Storing values, or on a cluster a level. It counts nodes.
    Store,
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

/// The workers' side of a [`Control`] and a [`Budget`].
pub(crate) struct Monitor<'a> {
    control: Control<'a>,
    done: AtomicU64,
    deadline: Option<Instant>,
    pub(crate) max_nodes: u64,
    pub(crate) disk: DiskUse,
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    /// When the phase began, and how much an earlier job had done by then.
    began: (Instant, u64),
    reported: Instant,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(control: Control<'a>, budget: Budget) -> Monitor<'a> {
        let now = Instant::now();
        Monitor {
            control,
            done: AtomicU64::new(0),
            deadline: budget.time.and_then(|time| now.checked_add(time)),
            max_nodes: budget.nodes.unwrap_or(u64::MAX),
            disk: DiskUse::new(budget.disk),
            state: Mutex::new(State {
                progress: Progress::default(),
                began: (now, 0),
                reported: now,
            }),
        }
    }

    /// The seconds that the job may still run.
    pub(crate) fn seconds_left(&self) -> f64 {
        let left =
            |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        self.deadline.map_or(f64::INFINITY, left)
    }

    pub(crate) fn expect(&self, forecast: Vec<Forecast>) {
        if let Ok(mut state) = self.state.lock() {
            state.progress.forecast = forecast;
        }
    }

    /// Starts a phase, of which `done` is done already.
    pub(crate) fn begin(&self, depth: u32, phase: Phase, done: u64, total: u64) -> Result<()> {
        self.done.store(done, Relaxed);
        if let Ok(mut state) = self.state.lock() {
            (state.progress.depth, state.progress.phase, state.progress.total) =
                (depth, phase, total);
            state.began = (Instant::now(), done);
            self.report(&mut state);
        }
        self.advance(0)
    }

    /// Moves on to another level, in a phase that spans several.
    pub(crate) fn at_depth(&self, depth: u32) {
        if let Ok(mut state) = self.state.lock() {
            state.progress.depth = depth;
        }
    }

    /// Counts work done, and fails if the job must stop. Workers call it every few milliseconds.
    pub(crate) fn advance(&self, amount: u64) -> Result<()> {
        self.done.fetch_add(amount, Relaxed);
        if let Ok(mut state) = self.state.try_lock()
            && state.reported.elapsed() >= REPORT_INTERVAL
        {
            self.report(&mut state);
        }
        match self.control.cancel {
            Some(cancel) if cancel.load(Relaxed) => Err(Stop::Cancelled.into()),
            _ if self.seconds_left() == 0.0 => Err(Stop::Time.into()),
            _ => Ok(()),
        }
    }

    fn report(&self, state: &mut State) {
        let (done, (began, before)) = (self.done.load(Relaxed), state.began);
        (state.progress.done, state.progress.disk_bytes) = (done, self.disk.get());
        state.progress.rate = (done - before) as f64 / began.elapsed().as_secs_f64().max(1e-3);
        state.reported = Instant::now();
        if let Some(progress) = self.control.progress {
            progress(&state.progress);
        }
    }
}
