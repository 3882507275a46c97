//! Runs a long call without the GIL, shows its progress, and stops it on Ctrl-C.
//!
//! Python handles signals only on its main thread, and only when that is asked to. So a job gets a thread
//! of its own, while the caller's wakes ten times a second. A game in Python is the exception. Its job
//! stays on the caller's thread, where Ctrl-C and a debugger reach its methods.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use plytree_pipeline::{Control, Progress};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::Value;
use crate::error::Result;
use crate::game::Game;

const TICK: Duration = Duration::from_millis(100);

/// The caller's side of one long call.
pub(crate) struct Watcher {
    display: Display,
    cancel: AtomicBool,
    /// What a signal's handler or the display raised first. It cancels the job.
    interruption: OnceLock<PyErr>,
}

enum Display {
    Silent,
    /// A `ProgressLine`.
    Line(Py<PyAny>),
    Callable(Py<PyAny>),
}

impl Watcher {
    /// `progress` is a callable, or whether to show a line. By default one shows where a person sees it.
    pub(crate) fn new(py: Python, progress: Option<&Value>) -> Result<Watcher> {
        let module = py.import("plytree._progress")?;
        let wish =
            progress.map_or_else(|| module.call_method0("is_watched"), |it| Ok(it.clone()))?;
        let display = match wish.extract() {
            Ok(true) => Display::Line(module.call_method0("ProgressLine")?.unbind()),
            Ok(false) => Display::Silent,
            Err(_) if wish.is_callable() => Display::Callable(wish.unbind()),
            Err(_) => return Err(PyTypeError::new_err("`progress` is a bool or a callable").into()),
        };
        Ok(Watcher { display, cancel: AtomicBool::new(false), interruption: OnceLock::new() })
    }

    pub(crate) fn silent() -> Watcher {
        Watcher {
            display: Display::Silent,
            cancel: AtomicBool::new(false),
            interruption: OnceLock::new(),
        }
    }

    /// Runs `job`. If it is interrupted, this waits until it has stopped cleanly, and then raises.
    pub(crate) fn run<T: Send>(
        self,
        py: Python,
        game: &Game,
        job: impl FnOnce(Control) -> Result<T> + Send,
    ) -> Result<T> {
        let job = |report: &(dyn Fn(&Progress) + Sync)| {
            let mut control = Control::default();
            control.cancel = Some(&self.cancel);
            control.progress = Some(report);
            game.call(|_| job(control))
        };
        let result =
            py.detach(|| if game.is_python() { self.run_here(job) } else { self.run_beside(job) });
        if let Display::Line(line) = &self.display {
            line.call_method0(py, "close")?;
        }
        self.interruption.into_inner().map_or(result, |interruption| Err(interruption.into()))
    }

    fn run_here<T>(&self, job: impl FnOnce(&(dyn Fn(&Progress) + Sync)) -> T) -> T {
        let last_tick = Mutex::new(Instant::now());
        job(&|progress| {
            let mut last_tick = last_tick.lock().unwrap_or_else(PoisonError::into_inner);
            if last_tick.elapsed() >= TICK {
                *last_tick = Instant::now();
                self.tick(Some(progress));
            }
        })
    }

    fn run_beside<T: Send>(&self, job: impl FnOnce(&(dyn Fn(&Progress) + Sync)) -> T + Send) -> T {
        let latest = Mutex::new(None);
        let latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
        let (sender, result) = mpsc::channel();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                drop(sender.send(job(&|progress| *latest() = Some(progress.clone()))))
            });
            loop {
                match result.recv_timeout(TICK) {
                    Ok(result) => return result,
                    Err(RecvTimeoutError::Timeout) => {
                        let progress = latest().clone();
                        self.tick(progress.as_ref());
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        unreachable!("`Game::call` catches panics")
                    }
                }
            }
        })
    }

    fn tick(&self, progress: Option<&Progress>) {
        if self.cancel.load(Relaxed) {
            return;
        }
        // An interpreter that is shutting down lets no thread in, and the job then runs on unwatched.
        let shown =
            Python::try_attach(|py| py.check_signals().and_then(|()| self.show(py, progress)));
        if let Some(Err(interruption)) = shown {
            self.interruption.get_or_init(|| interruption);
            self.cancel.store(true, Relaxed);
        }
    }

    fn show(&self, py: Python, progress: Option<&Progress>) -> PyResult<()> {
        let report = || progress.map(|progress| report(py, progress)).transpose();
        match &self.display {
            Display::Line(line) => line.call1(py, (report()?,)).map(drop),
            Display::Callable(callable) if progress.is_some() => {
                callable.call1(py, (report()?,)).map(drop)
            }
            _ => Ok(()),
        }
    }
}

fn report<'py>(py: Python<'py>, progress: &Progress) -> PyResult<Bound<'py, PyDict>> {
    let report = PyDict::new(py);
    report.set_item("depth", progress.depth)?;
    report.set_item("phase", progress.phase.to_string())?;
    report.set_item("done", progress.done)?;
    report.set_item("total", progress.total)?;
    report.set_item("rate", progress.rate)?;
    report.set_item("disk_bytes", progress.disk_bytes)?;
    report.set_item("seconds_left", progress.time_left().map(|left| left.as_secs_f64()))?;
    Ok(report)
}
