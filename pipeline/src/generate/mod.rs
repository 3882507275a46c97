//! Generating a tree, level by level: on this machine's threads, or as tasks for a cluster.

pub mod cluster;
mod growing_tree;
mod roots;
mod trim;

use std::path::{Path, PathBuf};
use std::time::Instant;

use plytree_engine::Workers;
use plytree_storage::files;
pub use trim::trim;

use self::growing_tree::GrowingTree;
use crate::job::{
    Control, Error, Job, MemoryPlan, Monitor, Resources, Result, Stop, WorkFolder, check_folder,
    with_width,
};
use crate::level::{
    Buffers, Context, Due, FinishedLevel, LevelBuilder, Plan, TableCheck, damaged_run,
};
use crate::tree::Stats;

/// A run that is damaged this often is not worth making again: the disk is at fault.
const MAX_REMAKES: usize = 3;

/// Generates the tree of `job` in the folder `out`, going on from whatever is there of it.
///
/// The result depends on `job` alone. A folder that holds another tree is refused, and no file
/// that plytree did not write is touched. After [`Error::Stopped`], or any other interruption, the
/// same call to the same release loses under a minute of work.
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
    let monitor = Monitor::new(control, job.budget);
    let pool = Workers::new(memory_plan.workers)?;
    let mut tree = GrowingTree::open(job, out, memory_plan, scratch, &monitor)?;
    tree.tidy()?;
    let deepened = with_width!(job.rules.key_words(), W => deepen::<W>(job, &mut tree, memory_plan, &pool, &monitor));
    let tidied = tree.tidy();
    deepened.and(tidied)?;
    Stats::of(tree.writer.store(), false)
}

fn deepen<const W: usize>(
    job: &Job,
    tree: &mut GrowingTree,
    memory_plan: &MemoryPlan,
    pool: &Workers,
    monitor: &Monitor,
) -> Result<()> {
    let mut buffers = Buffers::<W>::for_each_thread(memory_plan);
    let scratch = &tree.work.scratch().to_owned();
    while !tree.is_finished(job, monitor)? {
        let store = tree.writer.store();
        let context = Context { store, rules: &*job.rules, memory_plan, pool, monitor, scratch };
        let level = make_level(context, &mut tree.work, &mut buffers)?;
        tree.commit(level)?;
    }
    Ok(())
}

/// Makes the level after the store's last, going on from whatever `work` holds of it. A plan that
/// fails is tried again where there is a remedy.
fn make_level<const W: usize>(
    context: Context,
    work: &mut WorkFolder,
    buffers: &mut [Buffers<W>],
) -> Result<FinishedLevel> {
    let began = Instant::now();
    let mut plan = Plan::resume_or_new::<W>(context, work)?;
    let mut remade: Vec<PathBuf> = Vec::new();
    let mut is_first_try = true;
    loop {
        match run_plan(context, &plan, work, buffers) {
            Ok(Ending::Finished(mut level)) => {
                // On a retry the outputs on disk include this job's own, whose time must not count twice.
                let earlier = if is_first_try { level.facts.seconds } else { 0.0 };
                level.facts.seconds = earlier + began.elapsed().as_secs_f64();
                return Ok(level);
            }
            Ok(Ending::NewPlan) => plan = plan.fallback::<W>(context)?,
            Err(error @ Error::Stopped(Stop::Disk | Stop::NearlyFull(_))) => {
                plan = plan.in_memory(context.memory_plan).ok_or(error)?;
            }
            Err(error) => {
                let remakes = |path: &Path| remade.iter().filter(|&other| other == path).count();
                let run = damaged_run(&error, &plan).filter(|path| remakes(path) < MAX_REMAKES);
                let run = run.map(Path::to_owned).ok_or(error)?;
                files::remove(&run)?;
                remade.push(run);
            }
        }
        is_first_try = false;
    }
}

enum Ending {
    Finished(FinishedLevel),
    NewPlan,
}

/// Runs what is due until nothing is.
fn run_plan<const W: usize>(
    context: Context,
    plan: &Plan,
    work: &mut WorkFolder,
    buffers: &mut [Buffers<W>],
) -> Result<Ending> {
    plan.prepare(work)?;
    context.monitor.disk.set(context.store.bytes()? + work.bytes()?);
    let mut builder = LevelBuilder::new(context, plan, work, TableCheck::Hash);
    loop {
        match builder.due()? {
            Due::Tasks(tasks) => builder.run_all(&tasks, buffers)?,
            Due::NewPlan => return Ok(Ending::NewPlan),
            Due::Nothing => return Ok(Ending::Finished(builder.finish())),
        }
    }
}
