use std::path::PathBuf;

use plytree_engine::games;
use plytree_pipeline::{Dedup, Job, generate};

use super::stats::Report;
use crate::failure::{Failure, Result};
use crate::job_file::Places;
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
    #[arg(long, value_name = "N|all")]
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
        let places =
            self.job.clone().map(|path| job_file::fill_in(&mut self, &path)).transpose()?;
        let (job, out) = (self.job(places.unwrap_or_default())?, required(&self.out, "out")?);
        let stats =
            progress::watch(|control| generate(&job, out, &self.resources.resources(), control))?;
        output.print(&Report::from(stats))
    }

    fn job(&self, places: Places) -> Result<Job> {
        let rules = games::by_name(required(&self.game, "game")?).map_err(at(places.game))?;
        let start = self.start.start(&*rules).map_err(at(places.position))?;
        let (root, _) = self
            .start
            .play(&*rules, start.unwrap_or_else(|| rules.start()))
            .map_err(at(places.line))?;
        let mut job = Job::new(rules, required(&self.depth, "depth")?.0);
        job.root = root;
        job.dedup = self.dedup.unwrap_or_default();
        Ok(job)
    }
}

/// Adds to an error its place in the job file, if it has one.
fn at<E: Into<Failure>>(place: Option<String>) -> impl FnOnce(E) -> Failure {
    move |error| place.into_iter().fold(error.into(), Failure::at)
}

fn required<'a, T>(value: &'a Option<T>, name: &str) -> Result<&'a T> {
    value.as_ref().ok_or_else(|| {
        Failure::input(format!("generate needs --{name}, or `{name}` in a job file"))
    })
}
