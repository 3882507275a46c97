use std::path::Path;

use plytree_engine::Workers;
use plytree_storage::{Folder, Writer};

use crate::key::with_width;
use crate::level::{self, Built, Context, WorkFolder, Worker};
use crate::monitor::Monitor;
use crate::resources::{Shares, check_folder};
use crate::{Control, Job, MAX_DEPTH, Resources, Result, Stats};

/// Generates the tree of `job` in the folder `out`, going on from whatever is there of it.
///
/// The result depends on `job` alone. A folder that holds another tree is refused, and no file
/// that plytree did not write is touched.
pub fn generate(job: &Job, out: &Path, resources: &Resources, control: Control) -> Result<Stats> {
    job.check()?;
    check_folder(out)?;
    generate_with(job, out, &resources.shares()?, resources.scratch.as_deref(), control)
}

pub(crate) fn generate_with(
    job: &Job,
    out: &Path,
    shares: &Shares,
    scratch: Option<&Path>,
    control: Control,
) -> Result<Stats> {
    let pool = Workers::new(shares.workers)?;
    let mut writer = Writer::open(&Folder::new(out), &job.identity(), shares.cache_bytes)?;
    let mut work = WorkFolder::open(writer.store().folder(), scratch)?;
    writer.set_goal(job.depth.plies())?;
    if writer.store().levels().is_empty() {
        level::plant(&mut writer, &work, &job.root)?;
        work.clear()?;
    }
    let monitor = Monitor::new(control);
    with_width!(job.rules.key_words(), W => deepen::<W>(job, &mut writer, &mut work, shares, &pool, &monitor))?;
    Stats::of(writer.store(), false)
}

fn deepen<const W: usize>(
    job: &Job,
    writer: &mut Writer,
    work: &mut WorkFolder,
    shares: &Shares,
    pool: &Workers,
    monitor: &Monitor,
) -> Result<()> {
    let (mut workers, scratch) = (Worker::<W>::crew(shares), work.scratch().to_owned());
    let goal = job.depth.plies().unwrap_or(MAX_DEPTH);
    while writer.store().manifest().levels <= goal && !writer.store().manifest().exhausted {
        let (store, rules) = (writer.store(), &*job.rules);
        let context = Context { store, rules, shares, pool, monitor, scratch: &scratch };
        let Built { facts, ranges } = level::build(context, work, &mut workers)?;
        if ranges.is_empty() {
            writer.set_exhausted()?;
        } else {
            writer.commit(facts, ranges)?;
        }
        work.clear()?;
    }
    Ok(())
}
