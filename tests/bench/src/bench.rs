//! Runs the subjects of a section in turn, with today's build and the earlier one, so that a change
//! in the machine's speed touches them all alike.

use std::num::NonZero;
use std::path::{self, Path, PathBuf};

use tempfile::TempDir;

use crate::Result;
use crate::measured::Measured;
use crate::run::Run;
use crate::subject::Subject;

#[derive(clap::Args)]
pub(crate) struct Settings {
    /// The folder with today's `plytree` and C programs
    #[arg(long, value_name = "DIR")]
    today: PathBuf,
    /// The same for an earlier commit, to which each figure is given as a ratio
    #[arg(long, value_name = "DIR")]
    earlier: Option<PathBuf>,
    /// The Python that runs the scripts
    #[arg(long, value_name = "PROGRAM")]
    python: PathBuf,
    /// How often each program runs. The median counts
    #[arg(long, value_name = "N", default_value = "3")]
    repeats: NonZero<usize>,
    /// Leave out the outside baselines: the searches in memory, RocksDB and OpenSpiel
    #[arg(long)]
    no_baselines: bool,
}

/// One commit's programs, and the folder that they run in. Each build has a folder of its own,
/// since it may not read another's trees.
struct Build {
    name: &'static str,
    programs: PathBuf,
    folder: TempDir,
}

impl Build {
    fn new(name: &'static str, programs: &Path) -> Result<Build> {
        Ok(Build { name, programs: path::absolute(programs)?, folder: tempfile::tempdir()? })
    }
}

pub(crate) struct Bench {
    today: Build,
    earlier: Option<Build>,
    python: PathBuf,
    repeats: usize,
    skips_baselines: bool,
}

impl Bench {
    pub(crate) fn new(settings: Settings) -> Result<Bench> {
        Ok(Bench {
            today: Build::new("today", &settings.today)?,
            earlier: settings.earlier.map(|folder| Build::new("earlier", &folder)).transpose()?,
            python: path::absolute(settings.python)?,
            repeats: settings.repeats.get(),
            skips_baselines: settings.no_baselines,
        })
    }

    /// Times the subjects in turn, for several rounds. Each round starts in empty folders, and
    /// what the last one wrote stays there.
    pub(crate) fn alternate<const N: usize>(
        &mut self,
        subjects: [Subject; N],
    ) -> Result<[Measured; N]> {
        let mut results = [(); N].map(|()| Measured::default());
        for _ in 0..self.repeats {
            self.empty_folders()?;
            for (subject, measured) in subjects.iter().zip(&mut results) {
                self.add_runs(subject, measured)?;
            }
        }
        Ok(results)
    }

    /// Times a subject that only reads what is in the folders, for several rounds.
    pub(crate) fn repeat(&self, subject: Subject) -> Result<Measured> {
        let mut measured = Measured::default();
        for _ in 0..self.repeats {
            self.add_runs(&subject, &mut measured)?;
        }
        Ok(measured)
    }

    /// Times a subject once, on what is in the folders.
    pub(crate) fn once(&self, subject: Subject) -> Result<Measured> {
        let mut measured = Measured::default();
        self.add_runs(&subject, &mut measured)?;
        Ok(measured)
    }

    pub(crate) fn empty_folders(&mut self) -> Result {
        for build in self.earlier.iter_mut().chain([&mut self.today]) {
            build.folder = tempfile::tempdir()?;
        }
        Ok(())
    }

    /// Runs a subject once with each build that it depends on.
    fn add_runs(&self, subject: &Subject, measured: &mut Measured) -> Result {
        if subject.is_outside() && self.skips_baselines {
            return Ok(());
        }
        measured.today.push(self.run(subject, &self.today, subject.time_limit.today)?);
        if let Some(earlier) = &self.earlier
            && subject.runs_earlier()
        {
            measured.earlier.push(self.run(subject, earlier, subject.time_limit.earlier)?);
        }
        Ok(())
    }

    fn run(&self, subject: &Subject, build: &Build, time_limit: Option<f64>) -> Result<Run> {
        let mut command = subject.command(&build.programs, &self.python)?;
        if let Some(seconds) = time_limit {
            command.args(["--max-time", &format!("{seconds:.0}s")]);
        }
        let run = Run::measure(command, build.folder.path())?;
        eprintln!("{:8.2} s  {:<8} {}", run.seconds, build.name, subject.label());
        Ok(run)
    }
}
