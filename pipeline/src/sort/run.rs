//! Runs: all that one task scattered, as sections in memory or in a file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use plytree_storage::files::{self, Draft};
use plytree_storage::{Error, IoContext, Result};
use serde::{Deserialize, Serialize};

use super::section::{self, Section};

/// The records of one task, by bucket.
#[derive(Debug, Default)]
pub(crate) struct Run {
    pub(super) in_memory: Vec<Section>,
    /// The file of the other sections, and its name.
    pub(super) path: PathBuf,
    /// Set if the file has no name of its own, and `path` is its folder.
    pub(super) anonymous: Option<Arc<File>>,
    pub(super) footer: Footer,
}

/// Ends a run's own file, followed by its length in four bytes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Footer {
    /// The file's name, since a run under another task's name would lose children unseen.
    name: String,
    records: u64,
    seconds: f64,
    /// Where the directory of each section on disk starts.
    pub(super) directories: Vec<u64>,
}

impl Run {
    /// The run that [`RunWriter::keep`] left at `path`. Its sections are checked as they are read.
    pub(crate) fn open(path: &Path) -> Result<Run> {
        let file = File::open(path).context("open", path)?;
        let size = file.metadata().context("read", path)?.len();
        let tail = |bytes: u64| {
            let start = size.checked_sub(bytes).filter(|_| bytes < 1 << 24);
            let start = start.ok_or_else(|| Error::damaged(path, "it is cut short"))?;
            let mut tail = vec![0; bytes as usize];
            file.read_exact_at(&mut tail, start).context("read", path).map(|()| tail)
        };
        let length = tail(4)?.iter().rfold(0, |length, &byte| length << 8 | u64::from(byte));
        let footer: Footer = files::unseal(&tail(length + 4)?[..length as usize], path)?;
        if footer.name != name_of(path) {
            return Err(Error::damaged(path, "it holds another task's records"));
        }
        Ok(Run { path: path.into(), footer, ..Run::default() })
    }

    pub(crate) fn records(&self) -> u64 {
        self.footer.records
    }

    /// The time that it stands for, as given to [`RunWriter::keep`].
    pub(crate) fn seconds(&self) -> f64 {
        self.footer.seconds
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
pub(crate) struct Allowance(AtomicUsize);

impl Allowance {
    pub(crate) fn new(bytes: usize) -> Allowance {
        Allowance(AtomicUsize::new(bytes))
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
}

/// Collects the sections of a [`Run`].
pub(crate) struct RunWriter<'a> {
    run: Run,
    target: Target<'a>,
}

enum Target<'a> {
    Passing { allowance: &'a Allowance, spill: &'a mut Spill },
    Lasting { draft: Draft, file: File, end: u64 },
}

impl<'a> RunWriter<'a> {
    /// A run that stays in memory while `allowance` lasts.
    pub(crate) fn passing(allowance: &'a Allowance, spill: &'a mut Spill) -> RunWriter<'a> {
        let run = Run { path: spill.folder.clone(), ..Run::default() };
        RunWriter { run, target: Target::Passing { allowance, spill } }
    }

    /// A run that a later job can find at `path`.
    pub(crate) fn lasting(path: &Path) -> Result<RunWriter<'a>> {
        let draft = Draft::beside(path);
        let target = Target::Lasting { file: draft.create()?, draft, end: 0 };
        Ok(RunWriter { run: Run { path: path.into(), ..Run::default() }, target })
    }

    /// Takes the blocks of `section`, and leaves it empty.
    pub(super) fn add(&mut self, section: &mut Section, buckets: usize) -> Result<()> {
        let run = &mut self.run;
        section.blocks.sort_unstable_by_key(|block| (block.bucket, block.start));
        run.footer.records +=
            section.blocks.iter().map(|block| u64::from(block.records)).sum::<u64>();
        let (file, end) = match &mut self.target {
            Target::Passing { allowance, .. } if allowance.take(section.memory()) => {
                section.bytes.shrink_to_fit();
                section.blocks.shrink_to_fit();
                run.in_memory.push(std::mem::take(section));
                return Ok(());
            }
            Target::Passing { spill: Spill { folder, file, end }, .. } => {
                let file = match file {
                    Some(file) => file,
                    none => none.insert(
                        tempfile::tempfile_in(&folder).context("spill into", folder)?.into(),
                    ),
                };
                run.anonymous = Some(Arc::clone(file));
                (&**file, end)
            }
            Target::Lasting { file, end, .. } => (&*file, end),
        };
        run.footer.directories.push(section.write(buckets, file, end).context("write", &run.path)?);
        section.bytes.clear();
        section.blocks.clear();
        Ok(())
    }

    /// Finishes the run, which took `seconds` of the job's time.
    pub(crate) fn keep(self, seconds: f64) -> Result<Run> {
        let mut run = self.run;
        if let Target::Lasting { draft, file, mut end } = self.target {
            (run.footer.name, run.footer.seconds) = (name_of(&run.path), seconds);
            let mut footer = files::seal(&run.footer);
            footer.extend((footer.len() as u32).to_le_bytes());
            section::append(&file, &mut end, &mut footer).context("write", &run.path)?;
            draft.publish(&run.path)?;
        }
        Ok(run)
    }
}
