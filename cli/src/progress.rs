//! Progress, on standard error: a bar on a terminal, and otherwise plain lines.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use plytree_engine::text;
use plytree_pipeline::{Control, Progress};

use crate::process;
use crate::units::{About, Size, Time};

const TICK: Duration = Duration::from_millis(100);
/// A log gets a line when a new phase has a rate, but no more often than this.
const LEAST_PAUSE: Duration = Duration::from_secs(1);
/// It gets one at least this often, even while the job waits for a disk.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const READING_PAUSE: Duration = Duration::from_secs(5);

/// Runs `job`, and shows its progress meanwhile. A signal cancels it.
pub(crate) fn watch<T>(job: impl FnOnce(Control) -> T) -> T {
    let latest = Mutex::new(None);
    let latest = || latest.lock().unwrap_or_else(PoisonError::into_inner);
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut display = Display::new();
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let progress = latest().clone();
                display.show(progress.as_ref());
            }
        });
        // Dropping this, even in a panic, ends the other thread.
        let _running = running;
        let report = |progress: &Progress| *latest() = Some(progress.clone());
        let mut control = Control::default();
        control.progress = Some(&report);
        control.cancel = Some(process::cancel_on_signals());
        job(control)
    })
}

/// Runs `job`, which has no measure of its progress, and says now and then that it still runs.
pub(crate) fn wait<T>(doing: &str, job: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(LONGEST_PAUSE) == Err(RecvTimeoutError::Timeout) {
                log(began, doing);
            }
        });
        // Dropping this, even in a panic, ends the other thread.
        let _running = running;
        job()
    })
}

/// Runs `job`, and shows meanwhile how much of a file it has read. If it prints as it goes, a
/// terminal that shows its output gets no bar.
pub(crate) fn reading<T>(file: &text::Progress, is_printing: bool, job: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let (running, ended) = mpsc::channel::<()>();
    let show = move || {
        let mut display = Display::new();
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            let of_total =
                file.total().map(|total| format!(" of {}", Size(total))).unwrap_or_default();
            let details = format!("{}{of_total}", Size(file.done()));
            match &mut display {
                _ if file.done() == 0 || began.elapsed() < LEAST_PAUSE => {}
                Display::Bar(bar) => {
                    bar.set_prefix("reading");
                    bar.set_message(details);
                    bar.set_position(file.total().map_or(0, |total| 1000 * file.done() / total));
                }
                Display::Lines { last_printed, .. } if last_printed.elapsed() >= READING_PAUSE => {
                    log(began, &format!("reading {details}"));
                    *last_printed = Instant::now();
                }
                Display::Lines { .. } => {}
            }
        }
    };
    std::thread::scope(|scope| {
        if !(is_printing && io::stdout().is_terminal()) {
            scope.spawn(show);
        }
        // Dropping this, even in a panic, ends the other thread.
        let _running = running;
        job()
    })
}

fn log(began: Instant, text: &str) {
    // A job goes on when its log cannot be written.
    let _ = writeln!(io::stderr(), "[{}] {text}", indicatif::FormattedDuration(began.elapsed()));
}

/// How progress is shown.
enum Display {
    Bar(ProgressBar),
    Lines { began: Instant, last_printed: Instant, last_stage: String },
}

impl Display {
    fn new() -> Display {
        if !io::stderr().is_terminal() || ProgressDrawTarget::stderr().is_hidden() {
            let began = Instant::now();
            return Display::Lines { began, last_printed: began, last_stage: String::new() };
        }
        let style =
            ProgressStyle::with_template("{prefix} {bar:16} {msg}").expect("the template is sound");
        Display::Bar(ProgressBar::new(1000).with_style(style))
    }

    fn show(&mut self, progress: Option<&Progress>) {
        let stage =
            progress.map_or("opening".into(), |at| format!("level {} {:<6}", at.depth, at.phase));
        let details = progress.map(details).unwrap_or_default();
        let outlook = progress.map(outlook).unwrap_or_default();
        match self {
            Display::Bar(bar) => {
                bar.set_prefix(stage);
                bar.set_message(format!("{details}\n{}", outlook.trim_start()));
                bar.set_position(progress.map_or(0, |at| (1000.0 * fraction(at)) as u64));
            }
            Display::Lines { began, last_printed, last_stage } => {
                let is_news = *last_stage != stage && progress.is_some_and(|at| at.rate > 0.0);
                let is_due =
                    last_printed.elapsed() >= if is_news { LEAST_PAUSE } else { LONGEST_PAUSE };
                if is_due {
                    log(*began, &format!("{stage} {details}{outlook}"));
                    *last_printed = Instant::now();
                    *last_stage = stage;
                }
            }
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        if let Display::Bar(bar) = self {
            bar.finish_and_clear();
        }
    }
}

fn fraction(progress: &Progress) -> f64 {
    (progress.done as f64 / progress.total.max(1) as f64).min(1.0)
}

fn details(progress: &Progress) -> String {
    let left =
        progress.time_left().map(|left| format!("{} left, ", Time(left))).unwrap_or_default();
    let percent = 100.0 * fraction(progress);
    let rate = About(progress.rate);
    let disk = Size(progress.disk_bytes);
    format!("{percent:3.0}%, {rate}/s, {left}disk {disk}")
}

/// The forecast of the next two levels.
fn outlook(progress: &Progress) -> String {
    let levels = progress.forecast.iter().take(2).map(|level| {
        let nodes = About(level.nodes as f64);
        let time = Time::from_seconds(level.seconds);
        format!(" (level {}: about {nodes}, {}, {time})", level.depth, Size(level.bytes))
    });
    levels.collect()
}
