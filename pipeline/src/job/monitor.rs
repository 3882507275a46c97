//! Counts a job's work, reports it, and tells its threads when to stop.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::budget::DiskUse;
use super::{Budget, Control, Forecast, Phase, Progress, Result, Stop};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);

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
    phase_began: Instant,
    /// How much of the phase an earlier job had done. It does not count toward the rate.
    done_before: u64,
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
                phase_began: now,
                done_before: 0,
                reported: now,
            }),
        }
    }

    /// The flag that cancels the job, for work that cannot ask.
    pub(crate) fn cancel_flag(&self) -> Option<&'a AtomicBool> {
        self.control.cancel
    }

    /// Says how much of the phase is done, where threads cannot count that themselves.
    pub(crate) fn advance_to(&self, done: u64) -> Result<()> {
        self.done.fetch_max(done, Relaxed);
        self.check_cancelled()
    }

    /// The seconds that the job may still run.
    pub(crate) fn seconds_left(&self) -> f64 {
        let left =
            |deadline: Instant| deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        self.deadline.map_or(f64::INFINITY, left)
    }

    pub(crate) fn set_forecast(&self, forecast: Vec<Forecast>) {
        if let Ok(mut state) = self.state.lock() {
            state.progress.forecast = forecast;
        }
    }

    /// Starts a phase, of which `done` is done already.
    pub(crate) fn begin(&self, depth: u32, phase: Phase, done: u64, total: u64) -> Result<()> {
        self.done.store(done, Relaxed);
        if let Ok(mut state) = self.state.lock() {
            state.progress.depth = depth;
            state.progress.phase = phase;
            state.progress.total = total;
            state.phase_began = Instant::now();
            state.done_before = done;
            self.report(&mut state);
        }
        self.check_cancelled()
    }

    /// Moves on to another level, in a phase that spans several.
    pub(crate) fn at_depth(&self, depth: u32) {
        if let Ok(mut state) = self.state.lock() {
            state.progress.depth = depth;
        }
    }

    /// Counts work done, and then does what [`Monitor::check_cancelled`] does.
    pub(crate) fn advance(&self, amount: u64) -> Result<()> {
        self.done.fetch_add(amount, Relaxed);
        self.check_cancelled()
    }

    /// Fails if the job was cancelled or is out of time, and reports progress when that is due.
    /// Threads call it every few milliseconds.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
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
        let seconds = state.phase_began.elapsed().as_secs_f64().max(1e-3);
        state.progress.done = self.done.load(Relaxed);
        state.progress.disk_bytes = self.disk.get();
        state.progress.rate = (state.progress.done - state.done_before) as f64 / seconds;
        state.reported = Instant::now();
        if let Some(progress) = self.control.progress {
            progress(&state.progress);
        }
    }
}
