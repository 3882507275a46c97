//! Passes messages along the edges that leave a level.
//!
//! A tree stores no edges, so a pass works as making a level does: it expands the parents, sorts the
//! children, and joins them with the levels that may hold them. Each child carries a word from its
//! parent. Going forward that is a value, such as a count of paths. Going backward it is the parent's
//! address, to which the child's value is then returned.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use plytree_engine::{Children, Rules};
use plytree_storage::Level;
use plytree_storage::key::{self, Key};

use super::ColumnJob;
use super::join::{Join, Receiver};
use super::key_filter::KeyFilter;
use super::parents::{Parents, Stretch};
use crate::job::{MemoryPlan, Phase, Result, with_width};
use crate::sort::{Buckets, MemoryQuota, Run, RunSummary, RunWriter, Scatter, Sorter, Spill};
use crate::tree::levels_that_may_hold;

/// The children of this many parents stay in the first-level cache.
const BATCH_PARENTS: usize = 256;
const SAMPLED_PARENTS_PER_BUCKET: usize = 8;
const MAX_BUCKETS_PER_TASK: usize = 32;

/// What is sent, and what is done with it. Each task gets a sender or a receiver of its own.
pub(crate) trait Pass: Sync {
    fn sender(&self) -> Sender<'_>;

    fn receiver(&self) -> Box<dyn Receiver + '_>;
}

/// Given the first number of a batch of parents and their keys, it replaces the messages with theirs. The
/// batches of one sender ascend.
pub(crate) type Sender<'a> = Box<dyn FnMut(u64, &[u64], &mut Messages) -> Result<()> + 'a>;

/// A word for each of some children.
#[derive(Default)]
pub(crate) struct Messages {
    pub(crate) children: Children,
    pub(crate) words: Vec<u64>,
    /// A buffer, with a word for each parent.
    senders: Vec<u64>,
}

/// Makes one pass after another, with the same buffers.
pub(crate) trait Sweep {
    /// Passes messages from `ids`, which lie in `level`. Their numbers are their ids.
    fn pass(&mut self, level: &Level, ids: Range<u64>, pass: &dyn Pass) -> Result<()>;

    fn pass_from(&mut self, parents: &dyn Parents, pass: &dyn Pass) -> Result<()>;
}

/// A sweep that leaves `reserved_bytes` of the memory for runs to its caller. In a sample it drops most
/// messages for positions that the tree lacks, before it sorts them.
pub(crate) fn sweep<'a>(job: ColumnJob<'a>, reserved_bytes: usize) -> Result<Box<dyn Sweep + 'a>> {
    new_sweep(job, reserved_bytes, job.store.is_sampled())
}

/// A [`sweep`] that drops none, so that [`Receiver::miss`] hears of each.
pub(crate) fn unfiltered_sweep<'a>(
    job: ColumnJob<'a>,
    reserved_bytes: usize,
) -> Result<Box<dyn Sweep + 'a>> {
    new_sweep(job, reserved_bytes, false)
}

fn new_sweep<'a>(
    job: ColumnJob<'a>,
    reserved_bytes: usize,
    filters: bool,
) -> Result<Box<dyn Sweep + 'a>> {
    let mut memory_plan = job.memory_plan.favouring_runs();
    // Runs come and go with each pass, and the allocator does not use all of their room again.
    memory_plan.run_bytes = memory_plan.run_bytes.saturating_sub(reserved_bytes) / 8 * 7;
    with_width!(job.store.key_words(), W => Ok(Box::new(SortedSweep::<W>::new(job, memory_plan, filters)?) as Box<dyn Sweep>))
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
    fn new(job: ColumnJob<'a>, mut memory_plan: MemoryPlan, filters: bool) -> Result<Self> {
        let filter = filters.then(|| KeyFilter::new(job, memory_plan.run_bytes / 2)).transpose()?;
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

    /// Buckets with about equal shares of the children of `parents`.
    fn buckets(&mut self, parents: &dyn Parents) -> Result<Buckets<W>> {
        let ColumnJob { rules, pool, monitor, .. } = self.job;
        let count = Scatter::<W>::buckets_for(parents.edges(), &self.memory_plan);
        let stride = (parents.nodes() / (count * SAMPLED_PARENTS_PER_BUCKET) as u64).max(1);
        let tasks = if count > 1 { parents.tasks() } else { 0 };
        let samples =
            pool.map(&mut self.buffers, tasks, |Buffers { join, .. }, task| -> Result<_> {
                let mut sample = Vec::new();
                parents.read(task, &mut join.reader, &mut |first, keys| {
                    let skipped = (first.next_multiple_of(stride) - first) as usize;
                    sample.extend(
                        keys.chunks_exact(W).skip(skipped).step_by(stride as usize).flatten(),
                    );
                    monitor.check_cancelled()
                })?;
                let mut children = Children::default();
                rules.expand(&sample, &mut children)?;
                Ok(children.keys)
            })?;
        Ok(Buckets::from_sample(samples.concat().as_chunks_mut().0, count))
    }

    /// Deals the messages of `parents` into a run for each thread.
    fn send(
        &mut self,
        parents: &dyn Parents,
        buckets: &Buckets<W>,
        pass: &dyn Pass,
    ) -> Result<Vec<Run>> {
        let ColumnJob { pool, monitor, scratch, .. } = self.job;
        let SortedSweep { memory_plan, filter, buffers, .. } = self;
        let quota = MemoryQuota::new(memory_plan.run_bytes);
        let next_task = AtomicUsize::new(0);
        let fill_run = |Buffers { sorter, join, messages }: &mut Buffers<W>| -> Result<Run> {
            let mut spill = Spill::new(scratch);
            let mut run = RunWriter::transient(&quota, &mut spill, monitor);
            let mut sender = pass.sender();
            sorter.scatter.begin(buckets);
            while let task = next_task.fetch_add(1, Relaxed)
                && task < parents.tasks()
            {
                parents.read(task, &mut join.reader, &mut |first, keys| {
                    for (batch, first) in
                        keys.chunks(BATCH_PARENTS * W).zip((first..).step_by(BATCH_PARENTS))
                    {
                        sender(first, batch, messages)?;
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
        pool.map(buffers, pool.count().min(parents.tasks()), |buffers, _| {
            fill_run(buffers).inspect_err(|_| next_task.store(parents.tasks(), Relaxed))
        })
    }

    /// Delivers the messages of parents that lie at `depths`.
    fn deliver(
        &mut self,
        depths: Range<u32>,
        runs: &[&Run],
        buckets: usize,
        pass: &dyn Pass,
    ) -> Result<()> {
        let ColumnJob { store, rules, pool, monitor, scratch, .. } = self.job;
        monitor.begin(depths.start, Phase::Merge, 0, runs.iter().map(|run| run.records()).sum())?;
        // A sample may drop a position and meet it again later. A partial tree drops none of its own.
        let is_near = |level: &&Level| !store.is_partial() || level.depth() <= depths.end;
        let ply = (depths.len() == 1).then_some(depths.end);
        let mut targets = Vec::from_iter(levels_that_may_hold(store, rules, ply).filter(is_near));
        if ply.is_none() {
            targets.sort_by_key(|level| std::cmp::Reverse(level.nodes()));
        }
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
        self.pass_from(&Stretch { job: self.job, level, ids }, pass)
    }

    fn pass_from(&mut self, parents: &dyn Parents, pass: &dyn Pass) -> Result<()> {
        let monitor = self.job.monitor;
        let disk_before = monitor.disk.get();
        monitor.begin(parents.depths().start, Phase::Expand, 0, parents.nodes())?;
        let buckets = self.buckets(parents)?;
        let runs = self.send(parents, &buckets, pass)?;
        self.deliver(parents.depths(), &Vec::from_iter(&runs), buckets.len(), pass)?;
        monitor.disk.set(disk_before);
        Ok(())
    }
}

impl Messages {
    /// Expands `parents`, which have these `numbers`, for a pass whose children answer. Each gets its
    /// parent's number, above a bit for that one's side. Exclusive-or with the child's own
    /// side then tells whether the move passes the turn.
    pub(crate) fn ask_children(
        &mut self,
        rules: &dyn Rules,
        numbers: impl Iterator<Item = u64>,
        parents: &[u64],
    ) -> Result<()> {
        let Messages { children, words, senders } = self;
        rules.expand(parents, children)?;
        let numbered = numbers.zip(parents.chunks_exact(rules.key_words()));
        senders.clear();
        senders.extend(numbered.map(|(number, key)| number << 1 | rules.to_move(key) as u64));
        words.clear();
        words.extend(children.parents.iter().map(|&parent| senders[parent as usize]));
        // Where folding has exchanged a child's sides, its parent's go with them.
        words
            .iter_mut()
            .zip(&children.exchanged)
            .for_each(|(word, &is_exchanged)| *word ^= u64::from(is_exchanged));
        Ok(())
    }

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
