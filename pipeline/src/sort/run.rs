//! Runs: all that one task scattered, as sections in memory or in a file.
//!
//! A transient run lasts only as long as the process. A durable one has a named file that ends in a
//! footer, so that a resumed job or another process can read it.

use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use plytree_storage::files::{self, Draft};
use plytree_storage::{self as storage, Error, IoContext};
use serde::{Deserialize, Serialize};

use super::section::{Appender, Section};
use crate::job::{Monitor, Result, work_record};

/// The records of one task, by bucket.
#[derive(Debug, Default)]
pub(crate) struct Run {
    pub(super) in_memory: Vec<Section>,
    /// The file that holds the sections that are not in memory.
    pub(super) path: PathBuf,
    /// Set if the file is kept open. One that has no name of its own always is, and `path` is then
    /// its folder.
    pub(super) file: Option<Arc<File>>,
    pub(super) footer: Footer,
}

/// Figures about the task that made a run.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RunSummary {
    /// The edges that it followed, including those whose children it dropped.
    pub(crate) edges: u64,
    /// Its share of the job's time.
    pub(crate) seconds: f64,
}

/// Ends a run's own file, followed by its length in four bytes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Footer {
    /// The file's name. It is checked, because a run under another task's name would silently
    /// lose children.
    name: String,
    records: u64,
    summary: RunSummary,
    /// Where the directory of each section on disk starts.
    pub(super) directories: Vec<u64>,
}

impl Run {
    /// The run that [`RunWriter::finish`] left at `path`. Its sections are checked as they are
    /// read.
    pub(crate) fn open(path: &Path) -> storage::Result<Run> {
        Run::open_to_read(path).map(|run| Run { file: None, ..run })
    }

    /// [`Run::open`], keeping the file open.
    pub(crate) fn open_to_read(path: &Path) -> storage::Result<Run> {
        let file = File::open(path).context("open", path)?;
        let size = file.metadata().context("read", path)?.len();
        let tail = |bytes: u64| {
            let start = size.checked_sub(bytes).filter(|_| bytes < 1 << 24);
            let start = start.ok_or_else(|| Error::damaged(path, "it is cut short"))?;
            let mut tail = vec![0; bytes as usize];
            file.read_exact_at(&mut tail, start).context("read", path).map(|()| tail)
        };
        let length = tail(4)?.iter().rfold(0, |length, &byte| length << 8 | u64::from(byte));
        let footer: Footer = work_record::unseal(&tail(length + 4)?[..length as usize], path)?;
        if footer.name != name_of(path) {
            return Err(Error::damaged(path, "it holds another task's records"));
        }
        if footer.directories.iter().any(|&start| start >= size) {
            return Err(Error::damaged(path, "it is cut short"));
        }
        Ok(Run { path: path.into(), file: Some(file.into()), footer, ..Run::default() })
    }

    /// Drops all but its figures, and any file that has a name.
    pub(crate) fn release(&mut self) {
        self.in_memory = Vec::new();
        self.file = None;
    }

    pub(crate) fn records(&self) -> u64 {
        self.footer.records
    }

    pub(crate) fn summary(&self) -> RunSummary {
        self.footer.summary
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The memory that runs may still take.
#[derive(Debug)]
pub(crate) struct MemoryQuota(AtomicUsize);

impl MemoryQuota {
    pub(crate) fn new(bytes: usize) -> MemoryQuota {
        MemoryQuota(AtomicUsize::new(bytes))
    }

    fn take(&self, bytes: usize) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes)).is_ok()
    }
}

/// A file with no name, for runs that need not outlast the process. The system removes it with
/// its last run, and one worker's runs share it, so few files are open.
#[derive(Debug)]
pub(crate) struct Spill {
    folder: PathBuf,
    file: Option<Arc<File>>,
    end: u64,
}

impl Spill {
    pub(crate) fn new(folder: &Path) -> Spill {
        Spill { folder: folder.into(), file: None, end: 0 }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.end
    }
}

/// Collects the sections of a [`Run`].
pub(crate) struct RunWriter<'a> {
    run: Run,
    target: Target<'a>,
    monitor: &'a Monitor<'a>,
    /// The buckets that are wanted, unless all are.
    only: Option<&'a [Range<usize>]>,
}

enum Target<'a> {
    Transient { quota: &'a MemoryQuota, spill: &'a mut Spill },
    Durable { draft: Draft, file: File, end: u64 },
}

impl<'a> RunWriter<'a> {
    /// A run that stays in memory while `quota` lasts.
    pub(crate) fn transient(
        quota: &'a MemoryQuota,
        spill: &'a mut Spill,
        monitor: &'a Monitor,
    ) -> Self {
        let run = Run { path: spill.folder.clone(), ..Run::default() };
        RunWriter { run, target: Target::Transient { quota, spill }, monitor, only: None }
    }

    /// A run that a later job can find at `path`.
    pub(crate) fn durable(path: &Path, monitor: &'a Monitor) -> Result<Self> {
        let draft = Draft::beside(path);
        let target = Target::Durable { file: draft.create()?, draft, end: 0 };
        Ok(RunWriter {
            run: Run { path: path.into(), ..Run::default() },
            target,
            monitor,
            only: None,
        })
    }

    /// Drops the records of all but these `buckets`.
    pub(crate) fn keep_only(&mut self, buckets: &'a [Range<usize>]) {
        self.only = Some(buckets);
    }

    /// Takes the blocks of `section`, and leaves it empty. Those of one bucket keep their order,
    /// within a section and from one to the next.
    pub(super) fn add(&mut self, section: &mut Section, buckets: usize) -> Result<()> {
        if let Some(wanted) = self.only {
            let is_wanted = |bucket| wanted.iter().any(|range| range.contains(&bucket));
            section.blocks.retain(|block| is_wanted(block.bucket as usize));
        }
        section.blocks.sort_unstable_by_key(|block| (block.bucket, block.start));
        self.run.footer.records +=
            section.blocks.iter().map(|block| u64::from(block.records)).sum::<u64>();
        if let Target::Transient { quota, .. } = self.target
            && self.run.footer.directories.is_empty()
            && self.only.is_none()
            && quota.take(section.memory())
        {
            section.bytes.shrink_to_fit();
            section.blocks.shrink_to_fit();
            self.run.in_memory.push(std::mem::take(section));
            return Ok(());
        }
        let directory = section.write(buckets, &mut self.appender()?)?;
        self.run.footer.directories.push(directory);
        section.bytes.clear();
        section.blocks.clear();
        Ok(())
    }

    /// Ends the run. A durable one gets its footer, and then its name.
    pub(crate) fn finish(mut self, summary: RunSummary) -> Result<Run> {
        self.run.footer.name = name_of(&self.run.path);
        self.run.footer.summary = summary;
        if let Target::Durable { .. } = self.target {
            let mut footer = work_record::seal(&self.run.footer);
            footer.extend((footer.len() as u32).to_le_bytes());
            self.appender()?.append(&mut footer)?;
        }
        if let Target::Durable { draft, file, .. } = self.target {
            files::close(file).context("write", &self.run.path)?;
            // Another attempt at this task may have finished first. Its file is kept, because
            // others may be reading it.
            if let Ok(earlier) = Run::open(&self.run.path) {
                return Ok(earlier);
            }
            draft.publish(&self.run.path)?;
        }
        Ok(self.run)
    }

    fn appender(&mut self) -> Result<Appender<'_>> {
        let run = &mut self.run;
        let monitor = self.monitor;
        Ok(match &mut self.target {
            Target::Transient { spill: Spill { folder, file, end }, .. } => {
                let file = match file {
                    Some(file) => file,
                    none => none.insert(
                        tempfile::tempfile_in(&folder).context("spill into", folder)?.into(),
                    ),
                };
                run.file = Some(Arc::clone(file));
                Appender { file, folder, end, monitor }
            }
            Target::Durable { file, end, .. } => {
                Appender { file, folder: run.path.parent().unwrap_or(&run.path), end, monitor }
            }
        })
    }
}
