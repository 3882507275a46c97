//! Runs the tasks of a level that is not yet stored, and keeps their results.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use plytree_storage::files::{self, Draft, Durability};
use plytree_storage::{self as storage, IoContext, LevelFacts, Range, RangeWriter, Writer};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{Context, Plan, Step, WorkFolder, Worker};
use crate::sort::{Allowance, Run, RunWriter, Spill};
use crate::{Error, Phase, Result};

/// A run that is damaged this often is not worth making again: the disk is at fault.
const MAX_REBUILDS: usize = 3;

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

/// Commits level 0.
pub(crate) fn plant(writer: &mut Writer, work: &WorkFolder, root: &[u64]) -> Result<()> {
    let folder = writer.store().folder().work();
    fs::create_dir_all(&folder).context("create", &folder)?;
    let draft = Draft::beside(&work.file(0, "roots"));
    let mut table = RangeWriter::new(draft.path(), 0, 0, root.len());
    table.append(root, &[0])?;
    let ranges = table.finish()?.map(|range| (range, draft.path().into()));
    Ok(writer.commit(LevelFacts::default(), Vec::from_iter(ranges))?)
}

/// Makes the level after the store's last, going on from whatever `work` holds of it.
pub(crate) fn build<const W: usize>(
    context: Context,
    work: &mut WorkFolder,
    workers: &mut [Worker<W>],
) -> Result<Built> {
    let (began, depth) = (Instant::now(), context.store.levels().len() as u32);
    let plan = work.plan_for(depth).map_or_else(|| Plan::new::<W>(&context, depth), Ok)?;
    work.adopt(&plan)?;
    let builder = Builder { context, step: Step::new(context, &plan), plan: &plan, work };
    let (mut earlier_seconds, mut rebuilt) = (None, Vec::new());
    loop {
        let (runs, receipts) = (builder.kept_runs(), builder.kept_receipts(workers)?);
        let kept = runs.iter().flatten().map(Run::seconds);
        let kept: f64 = kept.chain(receipts.iter().flatten().map(|receipt| receipt.seconds)).sum();
        let earlier_seconds = *earlier_seconds.get_or_insert(kept);

        let runs = builder.expand_all(workers, runs)?;
        match builder.merge_all(workers, &runs, receipts) {
            Err(Error::Storage(storage::Error::Damaged { path, .. }))
                if plan.is_lasting
                    && runs.iter().any(|run| run.path() == path)
                    && rebuilt.iter().filter(|&other| *other == path).count() < MAX_REBUILDS =>
            {
                files::remove(&path)?;
                rebuilt.push(path);
            }
            ranges => {
                let edges_in = runs.iter().map(Run::records).sum();
                let seconds = earlier_seconds + began.elapsed().as_secs_f64();
                return Ok(Built {
                    facts: LevelFacts { edges_in, dropped: 0, seconds },
                    ranges: ranges?,
                });
            }
        }
    }
}

struct Builder<'a, const W: usize> {
    context: Context<'a>,
    step: Step<'a, W>,
    plan: &'a Plan,
    work: &'a WorkFolder,
}

impl<const W: usize> Builder<'_, W> {
    /// For each expand task, its run if a sound one is on disk.
    fn kept_runs(&self) -> Vec<Option<Run>> {
        let kept =
            |task| self.work.run_paths(self.plan, task).find_map(|path| Run::open(&path).ok());
        (0..self.plan.expansions.len()).map(kept).collect()
    }

    /// For each merge task, its receipt if that and its table are sound.
    fn kept_receipts(&self, workers: &mut [Worker<W>]) -> Result<Vec<Option<Receipt>>> {
        self.context.pool.map(workers, self.plan.merges.len(), |_, task| {
            self.context.monitor.advance(0)?;
            let is_whole = |&(_, hash): &(Range, u64)| {
                hash_of(&self.table_path(task, hash)).is_ok_and(|found| found == hash)
            };
            let receipt = files::read_record::<Receipt>(&self.receipt_path(task)).ok().flatten();
            Ok(receipt.filter(|receipt| {
                receipt.task == task && receipt.table.as_ref().is_none_or(is_whole)
            }))
        })
    }

    fn expand_all(&self, workers: &mut [Worker<W>], kept: Vec<Option<Run>>) -> Result<Vec<Run>> {
        let Context { shares, pool, monitor, scratch, .. } = self.context;
        let (parents, tasks) = (self.step.parents(), missing(&kept));
        let size = |&task: &usize| {
            let pages = &self.plan.expansions[task];
            parents.ranks_of(pages.end - 1).end - parents.ranks_of(pages.start).start
        };
        let done = parents.nodes() - tasks.iter().map(size).sum::<u64>();
        monitor.begin(self.plan.depth, Phase::Expand, done, parents.nodes())?;

        let allowance = Allowance::new(shares.run_bytes);
        let mut states: Vec<_> =
            workers.iter_mut().map(|worker| (worker, Spill::new(scratch))).collect();
        let made = pool.map(&mut states, tasks.len(), |(worker, spill), place| -> Result<Run> {
            let (began, task) = (Instant::now(), tasks[place]);
            let mut run = match self.work.run_paths(self.plan, task).next() {
                Some(path) if self.plan.is_lasting => RunWriter::lasting(&path)?,
                _ => RunWriter::passing(&allowance, spill),
            };
            self.step.expand(worker, task, &mut run)?;
            Ok(run.keep(self.share_of_time(began))?)
        })?;
        Ok(fill(kept, made))
    }

    fn merge_all(
        &self,
        workers: &mut [Worker<W>],
        runs: &[Run],
        kept: Vec<Option<Receipt>>,
    ) -> Result<Vec<(Range, PathBuf)>> {
        let (tasks, edges) = (missing(&kept), runs.iter().map(Run::records).sum::<u64>());
        let done = edges / kept.len() as u64 * (kept.len() - tasks.len()) as u64;
        self.context.monitor.begin(self.plan.depth, Phase::Merge, done, edges)?;
        let merge = |worker: &mut Worker<W>, place: usize| self.merge(worker, tasks[place], runs);
        let receipts = fill(kept, self.context.pool.map(workers, tasks.len(), merge)?);
        let located = |Receipt { task, table, .. }| {
            table.map(|(range, hash)| (range, self.table_path(task, hash)))
        };
        Ok(receipts.into_iter().filter_map(located).collect())
    }

    fn merge(&self, worker: &mut Worker<W>, task: usize, runs: &[Run]) -> Result<Receipt> {
        let (began, draft) = (Instant::now(), Draft::beside(&self.table_path(task, 0)));
        let mut writer = RangeWriter::new(draft.path(), self.plan.depth, task as u32, W);
        self.step.merge(worker, task, runs, |new| {
            Ok(writer.append(new.keys.as_flattened(), &new.payloads)?)
        })?;
        let mut table = None;
        if let Some(range) = writer.finish()? {
            let hash = if self.plan.is_lasting { hash_of(draft.path())? } else { 0 };
            draft.publish(&self.table_path(task, hash))?;
            table = Some((range, hash));
        }
        let receipt = Receipt { task, table, seconds: self.share_of_time(began) };
        if self.plan.is_lasting {
            files::write_record(&self.receipt_path(task), &receipt, Durability::Rebuildable)?;
        }
        Ok(receipt)
    }

    /// RocksDB stamps each table, so two attempts at a task differ. The hash keeps them apart.
    fn table_path(&self, task: usize, hash: u64) -> PathBuf {
        self.work.file(self.plan.id, &format!("table-{task}-{hash:016x}"))
    }

    fn receipt_path(&self, task: usize) -> PathBuf {
        self.work.file(self.plan.id, &format!("receipt-{task}"))
    }

    /// How much of the job's time a task stands for.
    fn share_of_time(&self, began: Instant) -> f64 {
        began.elapsed().as_secs_f64() / self.context.shares.workers as f64
    }
}

/// The places that hold nothing.
fn missing<T>(kept: &[Option<T>]) -> Vec<usize> {
    (0..kept.len()).filter(|&place| kept[place].is_none()).collect()
}

/// Puts `made` into the places that hold nothing.
fn fill<T>(kept: Vec<Option<T>>, made: Vec<T>) -> Vec<T> {
    let mut made = made.into_iter();
    kept.into_iter().filter_map(|kept| kept.or_else(|| made.next())).collect()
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
