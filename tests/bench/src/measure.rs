//! Running programs, and judging the figures.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

use crate::Result;

const ROUNDS: usize = 3;
const MIB: f64 = 1_048_576.0;

/// A program to time. Its arguments are split at spaces, and in each a `+` is a space.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Plytree(&'a str),
    Baseline(&'a str),
    /// `lookup.c`, which is built beside plytree.
    Lookup(&'a str),
    /// A script beside this crate, in the tests' virtual environment.
    Python(&'a str),
}

/// One run of a program.
pub(crate) struct Measured {
    pub(crate) seconds: f64,
    /// Processor time outside the kernel.
    pub(crate) user_seconds: f64,
    pub(crate) peak_mib: f64,
    /// The most that the working folder was seen to hold.
    pub(crate) peak_disk_mib: f64,
    pub(crate) result: Value,
}

impl Measured {
    /// The count of positions in each level.
    pub(crate) fn levels(&self) -> Vec<u64> {
        let levels = self.result["levels"].as_array().into_iter().flatten();
        levels.filter_map(|level| level["nodes"].as_u64()).collect()
    }

    pub(crate) fn figure(&self, field: &str) -> Result<f64> {
        Ok(self.result[field].as_f64().ok_or_else(|| format!("the result has no {field}"))?)
    }

    pub(crate) fn bytes_each(&self) -> Result<f64> {
        Ok(self.figure("bytes")? / self.nodes())
    }

    pub(crate) fn nodes(&self) -> f64 {
        self.levels().iter().sum::<u64>() as f64
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub(crate) struct Bench {
    plytree: PathBuf,
    folder: TempDir,
    missed: usize,
}

impl Bench {
    pub(crate) fn new(plytree: PathBuf) -> Result<Bench> {
        Ok(Bench { plytree: plytree.canonicalize()?, folder: tempfile::tempdir()?, missed: 0 })
    }

    /// Runs the subjects in turn, several times over, each round in an empty folder. Returns each
    /// one's median run, with its highest peak of memory.
    pub(crate) fn alternate<const N: usize>(
        &mut self,
        subjects: [Subject; N],
    ) -> Result<[Measured; N]> {
        let mut runs: [Vec<Measured>; N] = std::array::from_fn(|_| Vec::new());
        for _ in 0..ROUNDS {
            self.empty_folder()?;
            for (subject, runs) in subjects.into_iter().zip(&mut runs) {
                runs.push(self.run(subject)?);
            }
        }
        Ok(runs.map(|mut runs| {
            let peak_mib = runs.iter().map(|run| run.peak_mib).fold(0.0, f64::max);
            runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            Measured { peak_mib, ..runs.swap_remove(ROUNDS / 2) }
        }))
    }

    pub(crate) fn empty_folder(&mut self) -> Result {
        self.folder = tempfile::tempdir()?;
        Ok(())
    }

    /// Runs a subject once. It may end as stopped.
    pub(crate) fn run(&self, subject: Subject) -> Result<Measured> {
        let (program, args) = match subject {
            Subject::Plytree(args) => (self.plytree.clone(), format!("{args} --json")),
            Subject::Lookup(args) => (self.plytree.with_file_name("lookup"), args.into()),
            Subject::Python(args) => {
                (self.plytree.with_file_name("../venv/bin/python"), args.into())
            }
            Subject::Baseline(args) => (std::env::current_exe()?, format!("baseline {args}")),
        };
        let mut command = Command::new(program);
        if let Subject::Python(_) = subject {
            command
                .arg("-m")
                .env("PYTHONPATH", env!("CARGO_MANIFEST_DIR"))
                .env("PLYTREE", &self.plytree);
        }
        command
            .args(args.split(' ').map(|arg| arg.replace('+', " ")))
            .current_dir(&self.folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let (began, mut child, mut text) = (Instant::now(), command.spawn()?, String::new());
        let (running, finished) = mpsc::channel::<()>();
        let folder = self.folder.path().to_owned();
        let watcher = std::thread::spawn(move || {
            let mut peak = 0;
            while finished.recv_timeout(Duration::from_millis(100))
                == Err(RecvTimeoutError::Timeout)
            {
                peak = peak.max(size_of_files(&folder));
            }
            peak
        });
        child.stdout.take().ok_or("no output")?.read_to_string(&mut text)?;
        let (ended, seconds) = (child.wait4()?, began.elapsed().as_secs_f64());
        drop(running);
        let peak_disk_mib = watcher.join().map_err(|_| "the watcher panicked")? as f64 / MIB;
        if !matches!(ended.status.code(), Some(0 | 3)) {
            return Err(format!("`{args}` ended with {}", ended.status).into());
        }
        eprintln!("{seconds:8.2} s  {args}");
        let peak_mib = ended.rusage.maxrss as f64 / MIB;
        Ok(Measured {
            seconds,
            user_seconds: ended.rusage.utime.as_secs_f64(),
            peak_mib,
            peak_disk_mib,
            result: serde_json::from_str(text.lines().last().unwrap_or_default())?,
        })
    }

    /// Prints a figure beside its target.
    pub(crate) fn judge(&mut self, what: &str, figure: f64, target: Target) {
        let (is_met, target) = match target {
            Target::AtLeast(least) => (figure >= least, format!("at least {least}")),
            Target::AtMost(most) => (figure <= most, format!("at most {most}")),
        };
        self.missed += usize::from(!is_met);
        println!("{what:<60}{figure:>9.2}  {target}: {}", if is_met { "met" } else { "MISSED" });
    }

    pub(crate) fn finish(self) -> Result {
        if self.missed > 0 {
            Err(format!("{} targets were missed", self.missed).into())
        } else {
            Ok(())
        }
    }
}

fn size_of_files(path: &Path) -> u64 {
    match path.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| size_of_files(&entry.path())).sum(),
        Err(_) => path.metadata().map_or(0, |file| file.len()),
    }
}

/// Prints a figure that has no target.
pub(crate) fn report(what: &str, figure: f64) {
    println!("{what:<60}{figure:>9.2}");
}
