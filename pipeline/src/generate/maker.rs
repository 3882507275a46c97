//! Makes one level after another on this machine's threads, for `generate` and for `repair`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use plytree_engine::{Rules, Workers};
use plytree_storage::{IoContext, Level, LevelFacts, Store, Writer, files};

use crate::job::{Error, MemoryPlan, Monitor, Result, Stop, WorkFolder};
use crate::level::{
    Buffers, Context, Due, FinishedLevel, KeyIndex, LevelBuilder, Plan, TableCheck, damaged_run,
    replay,
};
use crate::sort::Records;

/// A run that is damaged this often is not worth making again: the disk is at fault.
const MAX_REMAKES: usize = 3;
/// From this depth on, small levels share a file. The earlier ones do not, so that in a tree of the
/// usual shape one lost file costs one level.
const SHARING_DEPTH: usize = 32;
/// The most parents of a small level.
const SMALL_PARENTS: u64 = 16 << 10;
/// Small levels are committed after so long, which is all that a crash can lose, or so many nodes.
const STAGING_TIME: Duration = Duration::from_secs(1);
const STAGING_NODES: usize = 128 << 10;

/// What lasts from level to level.
pub(crate) struct LevelMaker<'a, const W: usize> {
    rules: &'a dyn Rules,
    memory_plan: &'a MemoryPlan,
    pool: &'a Workers,
    monitor: &'a Monitor<'a>,
    buffers: Vec<Buffers<W>>,
    index: KeyIndex,
    last_commit: Instant,
    staged_nodes: usize,
}

impl<'a, const W: usize> LevelMaker<'a, W> {
    pub(crate) fn new(
        rules: &'a dyn Rules,
        memory_plan: &'a MemoryPlan,
        pool: &'a Workers,
        monitor: &'a Monitor<'a>,
    ) -> Self {
        LevelMaker {
            rules,
            memory_plan,
            pool,
            monitor,
            buffers: Buffers::for_each_thread(memory_plan),
            index: KeyIndex::default(),
            last_commit: Instant::now(),
            staged_nodes: 0,
        }
    }

    /// Adds the level after the store's last, and returns whether it has a node. A small one may be
    /// left [staged](Writer::stage).
    pub(crate) fn add_level(&mut self, writer: &mut Writer, work: &mut WorkFolder) -> Result<bool> {
        let levels = writer.store().levels();
        let is_small =
            levels.len() >= SHARING_DEPTH && levels[levels.len() - 1].nodes() <= SMALL_PARENTS;
        if is_small && let Some((facts, nodes)) = self.run(writer.store(), work, make_in_memory)? {
            return self.stage(writer, facts, &nodes);
        }
        self.commit_staged(writer)?;
        let level = self.run(writer.store(), work, |context, work, buffers| {
            make_level(context, Plan::resume_or_new::<W>(context, work)?, work, buffers)
        })?;
        let has_nodes = !level.ranges.is_empty();
        if has_nodes {
            writer.commit(level.facts, level.ranges)?;
            work.clear()?;
        }
        Ok(has_nodes)
    }

    /// Makes the ranges at `places` of `level` again, which follows the store's last. The result is
    /// the whole level where there is no other way, and none if a plan shows that at once.
    pub(crate) fn remake_ranges(
        &mut self,
        store: &Store,
        work: &mut WorkFolder,
        level: &Level,
        places: &[usize],
    ) -> Result<Option<FinishedLevel>> {
        self.run(store, work, |context, work, buffers| {
            let plan = Plan::of_ranges::<W>(context, work, level, places)?;
            plan.map(|plan| make_level(context, plan, work, buffers)).transpose()
        })
    }

    fn stage(
        &mut self,
        writer: &mut Writer,
        facts: LevelFacts,
        nodes: &Records<W>,
    ) -> Result<bool> {
        if nodes.len() == 0 {
            return Ok(false);
        }
        let store = writer.store();
        if store.nodes() + nodes.len() as u64 > self.monitor.max_nodes {
            return Err(Stop::Nodes.into());
        }
        // About the most that it takes in a file.
        let bytes = 256 + nodes.len() * Records::<W>::BYTES;
        self.monitor.disk.claim(bytes as u64, store.folder().path())?;
        writer.stage(facts, nodes.keys.as_flattened(), &nodes.payloads)?;
        self.staged_nodes += nodes.len();
        if self.staged_nodes >= STAGING_NODES / W || self.last_commit.elapsed() >= STAGING_TIME {
            self.commit_staged(writer)?;
            self.monitor.disk.set(writer.store().bytes()?);
        }
        Ok(true)
    }

    fn commit_staged(&mut self, writer: &mut Writer) -> Result<()> {
        self.last_commit = Instant::now();
        self.staged_nodes = 0;
        Ok(writer.commit_staged()?)
    }

    /// Runs `make` in the context of the level after the store's last.
    fn run<T>(
        &mut self,
        store: &Store,
        work: &mut WorkFolder,
        make: impl FnOnce(Context, &mut WorkFolder, &mut [Buffers<W>]) -> Result<T>,
    ) -> Result<T> {
        let LevelMaker { rules, memory_plan, pool, monitor, .. } = *self;
        let scratch = &work.scratch().to_owned();
        let index = &KeyIndex::default();
        let context = Context { store, rules, memory_plan, pool, monitor, scratch, index };
        self.index.catch_up::<W>(context, store.levels().len() as u32)?;
        let memory_plan = &self.index.deduct_from(memory_plan);
        make(Context { memory_plan, index: &self.index, ..context }, work, &mut self.buffers)
    }
}

/// The level after the store's last, unless it turns out to be slow or large.
fn make_in_memory<const W: usize>(
    context: Context,
    _: &mut WorkFolder,
    buffers: &mut [Buffers<W>],
) -> Result<Option<(LevelFacts, Records<W>)>> {
    let began = Instant::now();
    let plan = Plan::general::<W>(context, context.store.levels().len() as u32)?;
    if plan.is_durable {
        return Ok(None);
    }
    fs::create_dir_all(context.scratch).context("create", context.scratch)?;
    let max_nodes = context.memory_plan.row_bytes / 4 / Records::<W>::BYTES;
    replay(context, plan, buffers, |_, builder, tasks, buffers| {
        let mut nodes = Records::default();
        for &task in tasks {
            builder.new_nodes(task, &mut buffers[0], |new| {
                if nodes.len() <= max_nodes {
                    nodes.keys.extend_from_slice(&new.keys);
                    nodes.payloads.extend_from_slice(&new.payloads);
                }
                Ok(())
            })?;
        }
        let facts = LevelFacts { seconds: began.elapsed().as_secs_f64(), ..builder.facts() };
        Ok((nodes.len() <= max_nodes).then_some((facts, nodes)))
    })
}

/// Makes the level of `plan`, going on from whatever `work` holds of it. A plan that fails is tried
/// again where there is a remedy.
fn make_level<const W: usize>(
    context: Context,
    mut plan: Plan,
    work: &mut WorkFolder,
    buffers: &mut [Buffers<W>],
) -> Result<FinishedLevel> {
    let began = Instant::now();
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
