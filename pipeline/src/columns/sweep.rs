//! Passes messages along the edges that leave a level.
//!
//! A tree stores no edges, so a pass works as making a level does: it expands the parents, sorts the
//! children, and joins them with the levels that may hold them. Each child carries a word from its
//! parent. Going forward that is a value, such as a count of paths. Going backward it is the parent's
//! address, to which the child's value is then returned.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use plytree_engine::Children;
use plytree_storage::Level;
use plytree_storage::key::{self, Key};

use super::ColumnJob;
use super::join::{Join, Receiver};
use super::key_filter::KeyFilter;
use crate::job::{MemoryPlan, Phase, Result, with_width};
use crate::sort::{Buckets, MemoryQuota, Run, RunSummary, RunWriter, Scatter, Sorter, Spill};
use crate::tree::levels_that_may_hold;

/// The children of this many parents stay in the first-level cache.
const BATCH_PARENTS: usize = 256;
const TASK_PARENTS: u64 = 1 << 15;
const SAMPLED_PARENTS_PER_BUCKET: usize = 8;
const MAX_BUCKETS_PER_TASK: usize = 32;

/// What is sent, and what is done with it. Each task gets a sender or a receiver of its own.
pub(crate) trait Pass: Sync {
    fn sender(&self) -> Sender<'_>;

    fn receiver(&self) -> Box<dyn Receiver + '_>;
}

/// Given the first id of a batch of parents and their keys, it replaces the messages with theirs. The
/// batches of one sender ascend.
pub(crate) type Sender<'a> = Box<dyn FnMut(u64, &[u64], &mut Messages) -> Result<()> + 'a>;

/// A word for each of some children.
#[derive(Default)]
pub(crate) struct Messages {
    pub(crate) children: Children,
    pub(crate) words: Vec<u64>,
}

/// Makes one pass after another, with the same buffers.
pub(crate) trait Sweep {
    /// Passes messages from `ids`, which lie in `level`. One for a position that the tree lacks is lost.
    fn pass(&mut self, level: &Level, ids: Range<u64>, pass: &dyn Pass) -> Result<()>;
}

/// A sweep that leaves `reserved_bytes` of the memory for runs to its caller.
pub(crate) fn sweep<'a>(job: ColumnJob<'a>, reserved_bytes: usize) -> Result<Box<dyn Sweep + 'a>> {
    let mut memory_plan = job.memory_plan.favouring_runs();
    memory_plan.run_bytes = memory_plan.run_bytes.saturating_sub(reserved_bytes);
    with_width!(job.store.key_words(), W => Ok(Box::new(SortedSweep::<W>::new(job, memory_plan)?) as Box<dyn Sweep>))
}

struct SortedSweep<'a, const W: usize> {
    job: ColumnJob<'a>,
    memory_plan: MemoryPlan,
    filter: Option<KeyFilter<W>>,
    buffers: Vec<Buffers<W>>,
}

/// One thread's.
struct Buffers<const W: usize> {
    sorter: Sorter<W>,
    join: Join<W>,
    messages: Messages,
}

impl<'a, const W: usize> SortedSweep<'a, W> {
    fn new(job: ColumnJob<'a>, mut memory_plan: MemoryPlan) -> Result<Self> {
        let filter = job
            .store
            .is_sampled()
            .then(|| KeyFilter::new(job, memory_plan.run_bytes / 2))
            .transpose()?;
        memory_plan.run_bytes =
            memory_plan.run_bytes.saturating_sub(filter.as_ref().map_or(0, KeyFilter::bytes));
        let buffers = |_| Buffers {
            sorter: Sorter::keeping_duplicates(&memory_plan),
            join: Join::default(),
            messages: Messages::default(),
        };
        Ok(SortedSweep {
            job,
            memory_plan,
            filter,
            buffers: (0..job.pool.count()).map(buffers).collect(),
        })
    }

    /// Buckets with about equal shares of the children of `ranks`.
    fn buckets(&mut self, level: &Level, ranks: Range<u64>) -> Result<Buckets<W>> {
        let ColumnJob { store, rules, .. } = self.job;
        let parents = ranks.end - ranks.start;
        // The last level of an exhausted tree has no record of its edges.
        let edges = store
            .levels()
            .get(level.depth() as usize + 1)
            .map_or(8 * level.nodes(), |next| next.facts().edges_in);
        let share = parents as f64 / level.nodes() as f64;
        let count = Scatter::<W>::buckets_for((edges as f64 * share) as u64, &self.memory_plan);
        let mut children = Children::default();
        if count > 1 {
            let stride = (parents as usize / (count * SAMPLED_PARENTS_PER_BUCKET)).max(1);
            let mut keys = Vec::new();
            self.buffers[0]
                .join
                .reader
                .level(store, level)
                .select(&Vec::from_iter(ranks.step_by(stride)), &mut keys)?;
            rules.expand(&keys, &mut children)?;
        }
        Ok(Buckets::from_sample(children.keys.as_chunks_mut().0, count))
    }

    /// Deals the messages of `ranks` into a run for each thread.
    fn send(
        &mut self,
        level: &Level,
        ranks: Range<u64>,
        buckets: &Buckets<W>,
        pass: &dyn Pass,
    ) -> Result<Vec<Run>> {
        let ColumnJob { store, pool, monitor, scratch, .. } = self.job;
        let SortedSweep { memory_plan, filter, buffers, .. } = self;
        let parents = ranks.end - ranks.start;
        monitor.begin(level.depth(), Phase::Expand, 0, parents)?;
        let quota = MemoryQuota::new(memory_plan.run_bytes);
        let next_rank = AtomicU64::new(ranks.start);
        let threads = pool.count().min(parents.div_ceil(TASK_PARENTS) as usize);
        let fill_run = |Buffers { sorter, join, messages }: &mut Buffers<W>| -> Result<Run> {
            let mut spill = Spill::new(scratch);
            let mut run = RunWriter::transient(&quota, &mut spill, monitor);
            let mut sender = pass.sender();
            sorter.scatter.begin(buckets);
            while let first = next_rank.fetch_add(TASK_PARENTS, Relaxed)
                && first < ranks.end
            {
                let task = first..ranks.end.min(first + TASK_PARENTS);
                join.reader.level(store, level).scan(task, |rank, keys| -> Result<()> {
                    let first_ids = (level.ids().start + rank..).step_by(BATCH_PARENTS);
                    for (batch, first_id) in keys.chunks(BATCH_PARENTS * W).zip(first_ids) {
                        sender(first_id, batch, messages)?;
                        filter.iter().for_each(|filter| messages.retain(|key| filter.admits(key)));
                        let words = messages.words.iter().copied();
                        sorter.scatter.add(
                            buckets,
                            key::split(&messages.children.keys),
                            words,
                            &mut run,
                        )?;
                    }
                    monitor.advance((keys.len() / W) as u64)
                })?;
            }
            sorter.scatter.end(&mut run)?;
            run.finish(RunSummary::default())
        };
        // A failure takes away the remaining parents, so that the other threads stop too.
        pool.map(buffers, threads, |buffers, _| {
            fill_run(buffers).inspect_err(|_| next_rank.store(ranks.end, Relaxed))
        })
    }

    fn deliver(
        &mut self,
        depth: u32,
        runs: &[&Run],
        buckets: usize,
        pass: &dyn Pass,
    ) -> Result<()> {
        let ColumnJob { store, rules, pool, monitor, scratch, .. } = self.job;
        monitor.begin(depth, Phase::Merge, 0, runs.iter().map(|run| run.records()).sum())?;
        // A sample may drop a position and meet it again later. A partial tree drops none of its own.
        let is_near = |level: &&Level| !store.is_partial() || level.depth() <= depth + 1;
        let targets =
            Vec::from_iter(levels_that_may_hold(store, rules, Some(depth + 1)).filter(is_near));
        let per_task = (buckets / (8 * pool.count())).clamp(1, MAX_BUCKETS_PER_TASK);
        pool.map(
            &mut self.buffers,
            buckets.div_ceil(per_task),
            |Buffers { sorter, join, .. }, task| {
                let mut receiver = pass.receiver();
                let own = task * per_task..buckets.min((task + 1) * per_task);
                sorter.drain(runs, own, scratch, monitor, &mut |sorted| {
                    join.deliver_once(self.job, &targets, sorted, &mut *receiver)
                })?;
                receiver.finish()
            },
        )?;
        Ok(())
    }
}

impl<const W: usize> Sweep for SortedSweep<'_, W> {
    fn pass(&mut self, level: &Level, ids: Range<u64>, pass: &dyn Pass) -> Result<()> {
        let ranks = ids.start - level.ids().start..ids.end - level.ids().start;
        let disk_before = self.job.monitor.disk.get();
        let buckets = self.buckets(level, ranks.clone())?;
        let runs = self.send(level, ranks, &buckets, pass)?;
        self.deliver(level.depth(), &Vec::from_iter(&runs), buckets.len(), pass)?;
        self.job.monitor.disk.set(disk_before);
        Ok(())
    }
}

impl Messages {
    /// It does not branch on `keep`, so the memory that one call waits for does not hold up the next.
    fn retain<const W: usize>(&mut self, keep: impl Fn(&Key<W>) -> bool) {
        let keys: &mut [Key<W>] = self.children.keys.as_chunks_mut().0;
        let mut kept = 0;
        for place in 0..self.words.len() {
            let key = keys[place];
            keys[kept] = key;
            self.words[kept] = self.words[place];
            kept += usize::from(keep(&key));
        }
        self.children.keys.truncate(kept * W);
        self.words.truncate(kept);
    }
}
