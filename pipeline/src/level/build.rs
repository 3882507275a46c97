//! Runs the tasks of a level that is not yet stored, and keeps their results.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use plytree_storage::files::{self, Draft, Durability};
use plytree_storage::{self as storage, IoContext, LevelFacts, Range, RangeWriter};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Attempt, Context, Duty, NewNodes, Plan, Task, WorkFolder, Worker};
use crate::fingerprint::fingerprint;
use crate::{Error, Phase, Result, Stop};

/// A run that is damaged this often is not worth making again: the disk is at fault.
const MAX_REBUILDS: usize = 3;

const SLICE_NODES: usize = 8192;

/// A level that is ready to commit. With no range, it has no node.
pub(crate) struct Built {
    pub(crate) facts: LevelFacts,
    pub(crate) ranges: Vec<(Range, PathBuf)>,
}

/// What a merge task leaves beside its table.
#[derive(Serialize, Deserialize)]
struct Receipt {
    task: usize,
    /// The range, and a hash of its table, unless no node was new.
    table: Option<(Range, u64)>,
    seconds: f64,
}

/// Makes the level after the store's last, going on from whatever `work` holds of it. It stops at
/// the first tasks that are not its `duty`, and returns them with their plan's id.
pub(crate) fn build<const W: usize>(
    context: Context,
    (work, duty): (&mut WorkFolder, Duty),
    workers: &mut [Worker<W>],
) -> Result<ControlFlow<(u64, Vec<Task>), Built>> {
    let (began, levels) = (Instant::now(), context.store.levels());
    let (depth, moves) = (
        levels.len() as u32,
        fingerprint(context.store, &levels[levels.len() - 1], context.rules)?,
    );
    // Work that other rules left is of no use, though they agree on every stored level.
    let kept = work.plan_for(depth).filter(|kept| kept.fingerprint == moves);
    let mut plan = kept.map_or_else(|| Plan::new::<W>(&context, depth), Ok)?;
    plan.is_lasting |= duty != Duty::All;
    let (mut rebuilt, mut earlier_seconds) = (Vec::<PathBuf>::new(), None);
    loop {
        work.adopt(&plan)?;
        context.monitor.disk.set(context.store.bytes()? + work.bytes()?);
        match (Builder { context, plan: &plan, work, duty }).attempt(workers) {
            Ok(Attempt::Ready(mut built)) => {
                built.facts.seconds =
                    earlier_seconds.unwrap_or(built.facts.seconds) + began.elapsed().as_secs_f64();
                return Ok(ControlFlow::Continue(built));
            }
            Ok(Attempt::Due(tasks)) => return Ok(ControlFlow::Break((plan.id, tasks))),
            Ok(Attempt::TooFew) => plan = plan.without_cutoff(),
            Err(error @ Error::Stopped(Stop::Disk | Stop::NearlyFull(_))) if duty == Duty::All => {
                plan = plan.in_memory(context.shares).ok_or(error)?;
            }
            Err(error) => {
                let is_worth_it = |path: &&Path| {
                    rebuilt.iter().filter(|other| other == path).count() < MAX_REBUILDS
                };
                let Some(path) = lost_run(&error, &plan).filter(is_worth_it) else {
                    return Err(error);
                };
                files::remove(path)?;
                rebuilt.push(path.to_owned());
            }
        }
        // What the next attempt takes up includes this job's own work, which `began` counts.
        earlier_seconds = Some(0.0);
    }
}

/// Runs one task of the saved plan, unless it is done, or what it reads is not there.
pub(crate) fn run_one<const W: usize>(
    context: Context,
    (work, plan): (&WorkFolder, &Plan),
    task: Task,
) -> Result<()> {
    match (Builder { context, plan, work, duty: Duty::One(task) })
        .attempt(&mut Worker::<W>::crew(context.shares))
    {
        // Without the run, both its task and this one are due again.
        Err(error) => {
            Ok(files::remove(lost_run(&error, plan).map(Path::to_owned).ok_or(error)?.as_path())?)
        }
        Ok(_) => Ok(()),
    }
}

/// The run that `error` is about, if it is damaged or its folder was wiped.
fn lost_run<'a>(error: &'a Error, plan: &Plan) -> Option<&'a Path> {
    let path = match error {
        Error::Storage(storage::Error::Damaged { path, .. }) => path,
        Error::Storage(storage::Error::Io { path, cause, .. })
            if cause.kind() == ErrorKind::NotFound =>
        {
            path
        }
        _ => return None,
    };
    WorkFolder::is_run(plan, path).then_some(path)
}

struct Builder<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    work: &'a WorkFolder,
    duty: Duty,
}

impl Builder<'_> {
    /// The level, with the seconds that earlier attempts spent on it.
    fn attempt<const W: usize>(&self, workers: &mut [Worker<W>]) -> Result<Attempt<Built>> {
        let Context { store, pool, .. } = self.context;
        let work = self.plan.is_lasting.then_some(self.work);
        let nodes = match NewNodes::prepare(self.context, self.plan, (work, self.duty), workers)? {
            Attempt::Ready(nodes) => nodes,
            Attempt::Due(tasks) => return Ok(Attempt::Due(tasks)),
            Attempt::TooFew => return Ok(Attempt::TooFew),
        };

        let kept = pool.map(workers, self.plan.merges.len(), |_, task| self.kept_receipt(task))?;
        let mut due = Vec::from_iter((0..kept.len()).filter(|&task| kept[task].is_none()));
        let tasks = self.duty.take(Phase::Store, &mut due);
        let mut receipts = Vec::from_iter(kept.into_iter().flatten());
        let seconds =
            nodes.earlier_seconds + receipts.iter().map(|receipt| receipt.seconds).sum::<f64>();
        let total = AtomicU64::new(store.nodes());
        self.count(
            &total,
            receipts
                .iter()
                .flat_map(|receipt| &receipt.table)
                .map(|(range, _)| range.nodes())
                .sum(),
        )?;

        nodes.begin(receipts.len())?;
        receipts.extend(pool.map(workers, tasks.len(), |worker, place| {
            self.write(&nodes, worker, tasks[place], &total)
        })?);
        if let Some(end) = self.duty.end(Phase::Store, due) {
            return Ok(end);
        }
        receipts.sort_by_key(|receipt| receipt.task);
        let located = |Receipt { task, table, .. }| {
            table.map(|(range, hash)| (range, self.table_path(task, hash)))
        };
        let fingerprint = Some(self.plan.fingerprint);
        let facts = LevelFacts { edges_in: nodes.edges, cut: nodes.cut(), fingerprint, seconds };
        Ok(Attempt::Ready(Built {
            facts,
            ranges: receipts.into_iter().filter_map(located).collect(),
        }))
    }

    /// The receipt of a merge task, if it and its table are on disk and sound.
    fn kept_receipt(&self, task: usize) -> Result<Option<Receipt>> {
        self.context.monitor.advance(0)?;
        if matches!(self.duty, Duty::One(own) if own != Task { phase: Phase::Store, number: task })
        {
            return Ok(None);
        }
        let is_whole = |(range, hash): &(Range, u64)| match self.table_path(task, *hash) {
            // One process could not read all that a cluster writes, and tables are synced.
            path if self.duty == Duty::None => {
                path.metadata().is_ok_and(|file| file.len() == range.bytes())
            }
            path => hash_of(&path).is_ok_and(|found| found == *hash),
        };
        let receipt = files::read_record::<Receipt>(&self.receipt_path(task)).ok().flatten();
        Ok(receipt
            .filter(|receipt| receipt.task == task && receipt.table.as_ref().is_none_or(is_whole)))
    }

    /// Writes the table of a merge task.
    fn write<const W: usize>(
        &self,
        nodes: &NewNodes<W>,
        worker: &mut Worker<W>,
        task: usize,
        total: &AtomicU64,
    ) -> Result<Receipt> {
        let (began, draft) = (Instant::now(), Draft::beside(&self.table_path(task, 0)));
        let (disk, folder) = (&self.context.monitor.disk, self.context.store.folder().path());
        let mut writer = RangeWriter::new(draft.path(), self.plan.depth, task as u32, W);
        let mut claimed = 0;
        nodes.read(worker, task, |new| {
            self.count(total, new.len() as u64)?;
            // In slices, so that the file never runs far ahead of the claim.
            for (keys, parents) in
                new.keys.chunks(SLICE_NODES).zip(new.payloads.chunks(SLICE_NODES))
            {
                writer.append(keys.as_flattened(), parents)?;
                if let Some(more @ 1..) = writer.size().checked_sub(claimed) {
                    disk.claim(more, folder)?;
                    claimed += more;
                }
            }
            Ok(())
        })?;
        let mut table = None;
        if let Some(range) = writer.finish()? {
            disk.release(claimed.saturating_sub(range.bytes()));
            let hash = if self.plan.is_lasting { hash_of(draft.path())? } else { 0 };
            draft.publish(&self.table_path(task, hash))?;
            table = Some((range, hash));
        }
        let receipt = Receipt { task, table, seconds: self.context.share_of_time(began) };
        if self.plan.is_lasting {
            files::write_record(&self.receipt_path(task), &receipt, Durability::Rebuildable)?;
        }
        Ok(receipt)
    }

    /// Adds to the tree's `total` of nodes, within the budget.
    fn count(&self, total: &AtomicU64, nodes: u64) -> Result<(), Stop> {
        let total = total.fetch_add(nodes, Relaxed) + nodes;
        if total > self.context.monitor.max_nodes { Err(Stop::Nodes) } else { Ok(()) }
    }

    /// RocksDB stamps each table, so two attempts at a task differ. The hash keeps them apart.
    fn table_path(&self, task: usize, hash: u64) -> PathBuf {
        self.work.file(self.plan.id, &format!("table-{task}-{hash:016x}"))
    }

    fn receipt_path(&self, task: usize) -> PathBuf {
        self.work.file(self.plan.id, &format!("receipt-{task}"))
    }
}

fn hash_of(path: &Path) -> storage::Result<u64> {
    let mut file = File::open(path).context("open", path)?;
    let (mut hash, mut buffer) = (Xxh3::new(), vec![0; 256 << 10]);
    loop {
        match file.read(&mut buffer).context("read", path)? {
            0 => return Ok(hash.digest()),
            count => hash.update(&buffer[..count]),
        }
    }
}
