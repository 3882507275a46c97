use std::path::PathBuf;

use plytree_engine::games;
use plytree_pipeline::{Dedup, Job, generate};

use super::stats::Report;
use crate::failure::{Failure, Result};
use crate::options::{PositionOptions, ResourceOptions};
use crate::output::Output;
use crate::units::Depth;
use crate::{job_file, progress};

#[derive(clap::Args)]
pub(crate) struct Generate {
    /// A job file, which holds these flags under the same names; flags override it
    #[arg(value_name = "JOB.toml")]
    job: Option<PathBuf>,
    /// The game, such as russian
    #[arg(long)]
    pub(crate) game: Option<String>,
    /// The last level, or `all` to go on until no new position is left
    #[arg(long, value_name = "N|all", allow_negative_numbers = true)]
    pub(crate) depth: Option<Depth>,
    /// The tree's folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) start: PositionOptions,
    /// Store a position once in the tree, or once in each level that reaches it [default: global]
    #[arg(long, value_name = "global|level")]
    pub(crate) dedup: Option<Dedup>,
    #[command(flatten)]
    pub(crate) resources: ResourceOptions,
}

impl Generate {
    pub(super) fn run(mut self, output: &mut Output) -> Result {
        if let Some(path) = self.job.clone() {
            job_file::fill_in(&mut self, &path)?;
        }
        let (job, out) = (self.job()?, required(&self.out, "out")?);
        let stats =
            progress::watch(|control| generate(&job, out, &self.resources.resources(), control))?;
        output.print(&Report::from(stats))
    }

    fn job(&self) -> Result<Job> {
        let rules = games::by_name(required(&self.game, "game")?)?;
        let mut job = Job::new(rules, required(&self.depth, "depth")?.0);
        job.root = self.start.key(&*job.rules)?;
        job.dedup = self.dedup.unwrap_or_default();
        Ok(job)
    }
}

fn required<'a, T>(value: &'a Option<T>, name: &str) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| {
        Failure::input(format!("generate needs --{name}, or `{name}` in a job file"))
    })
}
