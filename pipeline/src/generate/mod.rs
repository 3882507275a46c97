//! Generating a tree, level by level: on this machine's threads, or as tasks for a cluster.

pub mod cluster;
mod dry_run;
mod growing_tree;
mod maker;
mod roots;
mod trim;
mod within;

use std::path::Path;

pub use dry_run::dry_run;
pub(crate) use maker::LevelMaker;
use plytree_engine::Workers;
pub(crate) use roots::store_roots;
pub use trim::trim;
pub(crate) use within::Explorer;

use self::growing_tree::GrowingTree;
use crate::job::{
    Control, Error, Job, MemoryPlan, Monitor, Resources, Result, check_folder, with_width,
};
use crate::tree::Stats;

/// Generates the tree of `job` in the folder `out`, going on from whatever is there of it.
///
/// The result depends on `job` alone. A folder that holds another tree is refused, and no file
/// that plytree did not write is touched. After [`Error::Stopped`], or any other interruption, the
/// same call to the same release loses under a minute of work.
///
/// A tree that is kept [within](Job::within) files is made anew if they have other positions than before.
/// Its user's columns are carried over by position, and until it is whole the old tree stays.
pub fn generate(job: &Job, out: &Path, resources: &Resources, control: Control) -> Result<Stats> {
    job.check()?;
    check_folder(out)?;
    let memory_plan = resources.plan_memory(&*job.rules)?;
    generate_with(job, out, &memory_plan, resources.scratch.as_deref(), control)
        .map_err(Error::stop_if_full)
}

pub(crate) fn generate_with(
    job: &Job,
    out: &Path,
    memory_plan: &MemoryPlan,
    scratch: Option<&Path>,
    control: Control,
) -> Result<Stats> {
    let job = &job.prepared()?;
    let monitor = Monitor::new(control, job.budget);
    if let Some(files) = &job.within {
        return within::generate(job, files, out, memory_plan, scratch, &monitor);
    }
    let pool = Workers::new(memory_plan.workers)?;
    let mut tree = GrowingTree::open(job, out, memory_plan, scratch, &monitor)?;
    tree.tidy()?;
    let deepened = with_width!(job.rules.key_words(), W => deepen::<W>(job, &mut tree, memory_plan, &pool, &monitor));
    // A job that stops keeps the small levels that it has made.
    let committed = tree.writer.commit_staged().map_err(Error::from);
    let tidied = tree.tidy();
    committed.and(deepened).and(tidied)?;
    Stats::of(tree.writer.store(), false)
}

fn deepen<const W: usize>(
    job: &Job,
    tree: &mut GrowingTree,
    memory_plan: &MemoryPlan,
    pool: &Workers,
    monitor: &Monitor,
) -> Result<()> {
    let mut maker = LevelMaker::<W>::new(&*job.rules, memory_plan, pool, monitor);
    monitor.disk.set(tree.writer.store().bytes()?);
    while !tree.is_finished(job, monitor)? {
        tree.mark_namesake()?;
        if !maker.add_level(&mut tree.writer, &mut tree.work)? {
            tree.writer.set_exhausted()?;
        }
    }
    Ok(())
}
