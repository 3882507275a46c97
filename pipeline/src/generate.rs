use std::path::Path;

use plytree_engine::Workers;
use plytree_storage::{Folder, Writer};

use crate::fingerprint::check_rules;
use crate::forecast::forecast;
use crate::key::with_width;
use crate::level::{self, Built, Context, WorkFolder, Worker};
use crate::monitor::Monitor;
use crate::resources::{Shares, check_folder};
use crate::{Control, Depth, Error, Job, MAX_DEPTH, Resources, Result, Stats, Stop};

/// Generates the tree of `job` in the folder `out`, going on from whatever is there of it.
///
/// The result depends on `job` alone. A folder that holds another tree is refused, and no file
/// that plytree did not write is touched. After [`Error::Stopped`], or any other interruption, the
/// same call loses under a minute of work.
pub fn generate(job: &Job, out: &Path, resources: &Resources, control: Control) -> Result<Stats> {
    job.check()?;
    check_folder(out)?;
    let generated = generate_with(
        job,
        out,
        &resources.shares(&*job.rules)?,
        resources.scratch.as_deref(),
        control,
    );
    generated.map_err(Error::stop_if_full)
}

pub(crate) fn generate_with(
    job: &Job,
    out: &Path,
    shares: &Shares,
    scratch: Option<&Path>,
    control: Control,
) -> Result<Stats> {
    let monitor = Monitor::new(control, job.budget);
    let pool = Workers::new(shares.workers)?;
    let (roots, hash) = job.roots.survey(&*job.rules, &monitor)?;
    let mut writer = Writer::open(&Folder::new(out), &job.identity(hash), shares.cache_bytes)?;
    check_rules(writer.store(), &*job.rules)?;
    let mut work = WorkFolder::open(writer.store().folder(), scratch)?;
    writer.set_goal(job.depth.plies())?;
    tidy(&writer, &mut work)?;
    if writer.store().levels().is_empty() {
        level::plant(&mut writer, &work, (job, roots), &monitor)
            .or_else(|error| work.clear().map_err(Error::from).and(Err(error)))?;
    }
    let deepened = with_width!(job.rules.key_words(), W => deepen::<W>(job, &mut writer, &mut work, shares, &pool, &monitor));
    let tidied = tidy(&writer, &mut work);
    deepened.and(tidied)?;
    Stats::of(writer.store(), false)
}

/// Removes the work that no later job could take up.
fn tidy(writer: &Writer, work: &mut WorkFolder) -> Result<()> {
    let manifest = writer.store().manifest();
    Ok(work.tidy((!manifest.exhausted).then_some(manifest.levels))?)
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
        if store.nodes() > monitor.max_nodes {
            return Err(Stop::Nodes.into());
        }
        monitor.expect(forecast(store).into_iter().filter(|level| level.depth <= goal).collect());
        let context = Context { store, rules, shares, pool, monitor, scratch: &scratch };
        let Built { facts, ranges } = level::build(context, work, &mut workers)?;
        if ranges.is_empty() {
            writer.set_exhausted()?;
        } else {
            writer.commit(facts, ranges)?;
        }
        work.clear()?;
    }
    if job.depth == Depth::All && !writer.store().manifest().exhausted {
        return Err(Error::TooDeep);
    }
    Ok(())
}
