use std::path::{Path, PathBuf};

use plytree_engine::Rules;
use plytree_pipeline::{Dedup, Error, Job, Roots, Sampling, generate, stats};

use super::stats::Report;
use crate::failure::{Failure, Result};
use crate::job_file::Places;
use crate::options::{GameOptions, PositionOptions, ResourceOptions};
use crate::output::Output;
use crate::units::{Count, Depth, Size, Time};
use crate::{job_file, progress, stopped, text_file};

const MAX_ROOTS_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub(crate) struct Generate {
    /// A job file, which holds these flags under the same names; flags override it
    #[arg(value_name = "JOB.toml")]
    job: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) game: GameOptions,
    /// The last level, or `all` to go on until no new position is left
    #[arg(long, value_name = "N|all")]
    pub(crate) depth: Option<Depth>,
    /// The tree's folder
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) start: PositionOptions,
    /// Start from every position in this file, one to a line; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["position", "line", "pieces"])]
    pub(crate) roots: Option<PathBuf>,
    /// Start from every draughts position with at most this many pieces
    #[arg(long, value_name = "N", conflicts_with_all = ["position", "line"])]
    pub(crate) pieces: Option<u32>,
    /// Store a position once in the tree, or once in each level that reaches it [default: global]
    #[arg(long, value_name = "global|level")]
    pub(crate) dedup: Option<Dedup>,
    /// Keep at most this many positions of each level, which makes the tree a sample
    #[arg(long, value_name = "N")]
    pub(crate) width: Option<Count>,
    /// Chooses the sample, given a width [default: 0]
    #[arg(long, value_name = "S")]
    pub(crate) seed: Option<u64>,
    /// Stop after this long, such as 8h
    #[arg(long, value_name = "TIME")]
    pub(crate) max_time: Option<Time>,
    /// Stop before the tree and its temporary files pass this size
    #[arg(long, value_name = "SIZE")]
    pub(crate) max_disk: Option<Size>,
    /// Stop before the tree passes this many positions
    #[arg(long, value_name = "N")]
    pub(crate) max_nodes: Option<Count>,
    #[command(flatten)]
    pub(crate) resources: ResourceOptions,
}

impl Generate {
    pub(super) fn run(mut self, output: &mut Output) -> Result {
        let (job, out) = &self.resolve()?;
        match progress::watch(|control| generate(job, out, &self.resources.resources(), control)) {
            Err(Error::Stopped(stop)) => {
                // On a full disk there may be no tree to show, or nowhere to print it.
                let stats = stats(out).ok();
                let failure = stopped::explain(&stop, job.budget, stats.as_ref());
                let _ = stats.map(|stats| output.print(&Report::from(stats)));
                Err(failure)
            }
            generated => output.print(&Report::from(generated?)),
        }
    }

    /// The job and its folder, from the flags and the job file.
    pub(super) fn resolve(&mut self) -> Result<(Job, PathBuf)> {
        let places = self.job.clone().map(|path| job_file::fill_in(self, &path)).transpose()?;
        Ok((self.job(places.unwrap_or_default())?, required(&self.out, "out")?.clone()))
    }

    fn job(&self, places: Places) -> Result<Job> {
        let rules = self.game.rules().map_err(at(places.game))?;
        let start = self.start.start(&*rules).map_err(at(places.position))?;
        let (root, _) = self
            .start
            .play(&*rules, start.unwrap_or_else(|| rules.start()))
            .map_err(at(places.line))?;
        let mut job = Job::new(rules, required(&self.depth, "depth")?.0);
        job.roots = match (&self.roots, self.pieces) {
            (Some(path), _) => read_roots(path, &*job.rules)?,
            (_, Some(pieces)) => Roots::pieces(pieces),
            _ => root.into(),
        };
        job.dedup = self.dedup.unwrap_or_default();
        job.sampling = self.width.map(|width| Sampling::new(width.0, self.seed.unwrap_or(0)));
        job.budget.time = self.max_time.map(|time| time.0);
        job.budget.disk = self.max_disk.map(|size| size.0);
        job.budget.nodes = self.max_nodes.map(|count| count.0);
        Ok(job)
    }
}

fn read_roots(path: &Path, rules: &dyn Rules) -> Result<Roots> {
    let text = text_file::read(path, MAX_ROOTS_BYTES)?;
    if text_file::entries(&text).next().is_none() {
        return Err(Failure::input(format!("{} holds no position", path.display())));
    }
    let root = |(line, text)| {
        rules.parse_position(text).map_err(at(Some(format!("{}, line {line}", path.display()))))
    };
    text_file::entries(&text).map(root).collect()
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
