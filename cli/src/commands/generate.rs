//! `generate`: makes, resumes or deepens a tree.

use std::path::PathBuf;
use std::time::Duration;

use plytree_pipeline::job_file::{Settings, parse_count, parse_depth, parse_size, parse_time};
use plytree_pipeline::{Depth, Error, Job, generate, stats};

use super::dry_run;
use super::stats::print_stats;
use crate::failure::Result;
use crate::options::{GameOptions, NodeOptions, ResourceOptions};
use crate::output::Output;
use crate::{progress, stopped};

#[derive(clap::Args)]
pub(crate) struct Generate {
    /// A job file, which holds these flags under the same names; flags override it
    #[arg(value_name = "JOB.toml")]
    job: Option<PathBuf>,
    #[command(flatten)]
    game: GameOptions,
    /// The last level, or `all` to go on until no new position is left
    #[arg(long, value_name = "N|all", value_parser = parse_depth)]
    depth: Option<Depth>,
    /// The tree's folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    nodes: NodeOptions,
    /// Stop after this long, such as 8h
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    max_time: Option<Duration>,
    /// Stop before the tree and its temporary files pass this size
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_disk: Option<u64>,
    /// Stop before the tree passes this many positions
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_nodes: Option<u64>,
    #[command(flatten)]
    resources: ResourceOptions,
}

/// `level plan` shares the flags of a job, and has no dry run.
#[derive(clap::Args)]
pub(crate) struct GenerateOrEstimate {
    #[command(flatten)]
    job: Generate,
    /// Estimate the job's positions, disk and time, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl GenerateOrEstimate {
    pub(super) fn run(self, output: &mut Output) -> Result {
        if !self.dry_run {
            return self.job.run(output);
        }
        let settings = self.job.settings()?;
        dry_run::run(&job_of(&settings)?, &settings, output)
    }
}

impl Generate {
    fn run(self, output: &mut Output) -> Result {
        let settings = self.settings()?;
        let job = job_of(&settings)?;
        let out = settings.folder()?;
        match progress::watch(|control| generate(&job, out, &settings.resources, control)) {
            Err(Error::Stopped(stop)) => {
                // On a full disk there may be no tree to show, or nowhere to print it.
                let stats = stats(out).ok();
                let failure = stopped::resume(&stop, job.budget, stats.as_ref());
                let _ = stats.map(|stats| print_stats(stats, output));
                Err(failure)
            }
            generated => print_stats(generated?, output),
        }
    }

    /// The flags, and for those that were not typed, what the job file says.
    pub(super) fn settings(self) -> Result<Settings> {
        let mut settings = self.nodes.settings(self.game);
        settings.depth = self.depth;
        settings.out = self.out;
        settings.budget.time = self.max_time;
        settings.budget.disk = self.max_disk;
        settings.budget.nodes = self.max_nodes;
        settings.resources = self.resources.resources();
        if let Some(path) = &self.job {
            settings.fill_in_from(path)?;
        }
        Ok(settings)
    }
}

/// The job of `settings`, in the game that they name.
pub(super) fn job_of(settings: &Settings) -> Result<Job> {
    // SAFETY: the user named any plug-in to have it run, in a flag or in their job file.
    let rules = unsafe { settings.open_rules() }?;
    Ok(progress::reading(&settings.reading.progress, false, || settings.job(rules))?)
}
