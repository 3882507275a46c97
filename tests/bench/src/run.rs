//! One run of one program: its time, its memory, its disk, and the JSON that it printed.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use wait4::Wait4;

use crate::Result;

const MIB: f64 = 1_048_576.0;
const DISK_SAMPLE_INTERVAL: Duration = Duration::from_millis(100);
/// The exit status of a job that met its budget.
const STOPPED: i32 = 3;

pub(crate) struct Run {
    pub(crate) seconds: f64,
    /// Processor time outside the kernel.
    pub(crate) user_seconds: f64,
    pub(crate) peak_mib: f64,
    /// The most that the working folder was seen to hold.
    pub(crate) peak_disk_mib: f64,
    /// The last line of its output.
    pub(crate) result: Value,
}

impl Run {
    /// Runs `command` in `folder`. It must succeed, or end as a stopped job.
    pub(crate) fn measure(mut command: Command, folder: &Path) -> Result<Run> {
        let mut messages = tempfile::tempfile()?;
        command.current_dir(folder).stdout(Stdio::piped()).stderr(messages.try_clone()?);

        let disk = DiskWatcher::start(folder);
        let began = Instant::now();
        let mut child = command.spawn()?;
        let output = io::read_to_string(child.stdout.take().ok_or("no output")?)?;
        let ended = child.wait4()?;
        let seconds = began.elapsed().as_secs_f64();
        let peak_disk = disk.finish()?;

        if !matches!(ended.status.code(), Some(0 | STOPPED)) {
            let mut text = String::new();
            messages.rewind()?;
            messages.read_to_string(&mut text)?;
            eprint!("{text}");
            return Err(format!("{command:?} ended with {}", ended.status).into());
        }
        Ok(Run {
            seconds,
            user_seconds: ended.rusage.utime.as_secs_f64(),
            peak_mib: ended.rusage.maxrss as f64 / MIB,
            peak_disk_mib: peak_disk as f64 / MIB,
            result: serde_json::from_str(output.lines().last().unwrap_or_default())?,
        })
    }

    /// The count of positions in each level.
    pub(crate) fn levels(&self) -> Vec<u64> {
        let levels = self.result["levels"].as_array().into_iter().flatten();
        levels.filter_map(|level| level["nodes"].as_u64()).collect()
    }
}

/// A thread that samples the size of a folder, until its sender is dropped.
struct DiskWatcher {
    running: mpsc::Sender<()>,
    thread: thread::JoinHandle<u64>,
}

impl DiskWatcher {
    fn start(folder: &Path) -> DiskWatcher {
        let folder = folder.to_owned();
        let (running, finished) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut peak = 0;
            while finished.recv_timeout(DISK_SAMPLE_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                peak = peak.max(size_of_files(&folder));
            }
            peak
        });
        DiskWatcher { running, thread }
    }

    /// The most bytes that it saw.
    fn finish(self) -> Result<u64> {
        drop(self.running);
        Ok(self.thread.join().map_err(|_| "the disk watcher panicked")?)
    }
}

fn size_of_files(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| size_of_files(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}
