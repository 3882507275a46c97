use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::{Error, Result};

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Making the children of the level before. It counts parents.
    Expand,
    /// Sorting children, and dropping those already known. It counts children.
    Merge,
    /// Reading stored pages. It counts nodes.
    Read,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Phase::Expand => "expand",
            Phase::Merge => "merge",
            Phase::Read => "read",
        })
    }
}

/// Where a job stands.
#[derive(Clone, Debug)]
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
}

/// The workers' side of a [`Control`].
pub(crate) struct Monitor<'a> {
    control: Control<'a>,
    done: AtomicU64,
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    /// When the phase began, and how much an earlier job had done by then.
    began: (Instant, u64),
    reported: Instant,
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(control: Control<'a>) -> Monitor<'a> {
        let progress = Progress { depth: 0, phase: Phase::Read, done: 0, total: 0, rate: 0.0 };
        let state = State { progress, began: (Instant::now(), 0), reported: Instant::now() };
        Monitor { control, done: AtomicU64::new(0), state: Mutex::new(state) }
    }

    /// Starts a phase, of which `done` is done already.
    pub(crate) fn begin(&self, depth: u32, phase: Phase, done: u64, total: u64) -> Result<()> {
        self.done.store(done, Relaxed);
        if let Ok(mut state) = self.state.lock() {
            state.progress = Progress { depth, phase, done, total, rate: 0.0 };
            state.began = (Instant::now(), done);
            self.report(&mut state);
        }
        self.advance(0)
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
            Some(cancel) if cancel.load(Relaxed) => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    fn report(&self, state: &mut State) {
        let (done, (began, before)) = (self.done.load(Relaxed), state.began);
        state.progress.done = done;
        state.progress.rate = (done - before) as f64 / began.elapsed().as_secs_f64().max(1e-3);
        state.reported = Instant::now();
        if let Some(progress) = self.control.progress {
            progress(&state.progress);
        }
    }
}
