use std::path::Path;
use std::time::Instant;

use plytree_engine::{Children, Rules, Workers};
use plytree_storage::{Dedup, Level, Reader, Store};

use super::Plan;
use super::sample::Lottery;
use super::sieve::Sieve;
use crate::Result;
use crate::join::join;
use crate::key::{self, Key};
use crate::monitor::Monitor;
use crate::resources::Shares;
use crate::roots::recurrence;
use crate::sort::{Buckets, Records, Run, RunWriter, Sorter};

/// The children of this many parents stay in the first-level cache.
const BATCH_PARENTS: usize = 256;

/// What every task of a job shares.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) store: &'a Store,
    pub(crate) rules: &'a dyn Rules,
    pub(crate) shares: &'a Shares,
    pub(crate) pool: &'a Workers,
    pub(crate) monitor: &'a Monitor<'a>,
    /// Where runs spill.
    pub(crate) scratch: &'a Path,
}

impl Context<'_> {
    /// How much of the job's time a task stands for.
    pub(super) fn share_of_time(&self, began: Instant) -> f64 {
        began.elapsed().as_secs_f64() / self.shares.workers as f64
    }
}

/// One thread's buffers. They last for the whole job, because fresh memory is dear.
pub(crate) struct Worker<const W: usize> {
    sorter: Sorter<W>,
    reader: Reader,
    children: Children,
    sieve: Sieve<W>,
    known: Vec<usize>,
}

impl<const W: usize> Worker<W> {
    /// One for each thread.
    pub(crate) fn crew(shares: &Shares) -> Vec<Worker<W>> {
        let worker = |_| {
            let (reader, children, sieve, known) = Default::default();
            Worker { sorter: Sorter::new(shares), reader, children, sieve, known }
        };
        (0..shares.workers).map(worker).collect()
    }
}

/// The tasks of one [`Plan`].
pub(crate) struct Step<'a, const W: usize> {
    pub(super) context: Context<'a>,
    pub(super) plan: &'a Plan,
    buckets: Buckets<W>,
}

impl<'a, const W: usize> Step<'a, W> {
    pub(super) fn new(context: Context<'a>, plan: &'a Plan) -> Self {
        Step { context, plan, buckets: plan.buckets() }
    }

    /// The level that is expanded.
    fn parents(&self) -> &'a Level {
        &self.context.store.levels()[self.plan.depth as usize - 1]
    }

    /// How many parents an expand task has.
    pub(super) fn parents_of(&self, task: usize) -> u64 {
        let pages = &self.plan.expansions[task];
        self.parents().ranks_of(pages.end - 1).end - self.parents().ranks_of(pages.start).start
    }

    /// The least key of a merge task, and that of the next if there is one.
    pub(crate) fn bounds(&self, task: usize) -> (Key<W>, Option<Key<W>>) {
        let floor = |bucket| self.buckets.floor(bucket).copied();
        (floor(self.plan.merges[task].start).unwrap_or([0; W]), floor(self.plan.merges[task].end))
    }

    /// Scatters the children of an expand task's parents into `run`, each with its parent's rank.
    /// Returns how many there were, those above the plan's cutoff too.
    pub(super) fn expand(
        &self,
        worker: &mut Worker<W>,
        task: usize,
        run: &mut RunWriter,
    ) -> Result<u64> {
        let Context { store, rules, monitor, .. } = self.context;
        let Worker { sorter: Sorter { scatter, .. }, reader, children, sieve, .. } = worker;
        let lottery = store
            .manifest()
            .identity
            .sampling
            .map(|sampling| Lottery::new(sampling, self.plan.depth));
        let mut edges = 0;
        scatter.begin(&self.buckets);
        sieve.begin();
        for page in self.plan.expansions[task].clone() {
            let ranks = self.parents().ranks_of(page).step_by(BATCH_PARENTS);
            let batches = reader.keys(store, self.parents(), page)?.chunks(BATCH_PARENTS * W);
            for (batch, first_rank) in batches.zip(ranks) {
                rules.expand(batch, children)?;
                edges += children.parents.len() as u64;
                match lottery.zip(self.plan.cutoff) {
                    Some((lottery, cutoff)) => {
                        sieve.pick(children, |key| lottery.hash(key) <= cutoff)
                    }
                    None => sieve.pick(children, |_| true),
                }
                sieve.keep(children, (key::split(batch), first_rank), &self.buckets);
                scatter.deal(
                    &sieve.kept.keys,
                    sieve.kept.payloads.iter().copied(),
                    &sieve.located,
                    run,
                )?;
                monitor.advance((batch.len() / W) as u64)?;
            }
        }
        scatter.end(run).map(|()| edges)
    }

    /// Gives `visit` the new nodes of a merge task, in key order, each with its first parent.
    pub(super) fn merge(
        &self,
        worker: &mut Worker<W>,
        task: usize,
        runs: &[Run],
        mut visit: impl FnMut(&mut Records<W>) -> Result<()>,
    ) -> Result<()> {
        let Context { store, rules, monitor, scratch, .. } = self.context;
        let Worker { sorter, reader, known, .. } = worker;
        let (depth, dedup) = (self.plan.depth, store.manifest().identity.dedup);
        let may_repeat = |level: &&Level| {
            dedup == Dedup::Global && recurrence(store, rules).allows(depth - level.depth())
        };
        let earlier: Vec<_> = store.levels()[..depth as usize].iter().filter(may_repeat).collect();
        sorter.drain(runs, self.plan.merges[task].clone(), (scratch, monitor), &mut |children| {
            known.clear();
            for level in &earlier {
                join(reader, (store, level), &children.keys, |place, _| known.push(place))?;
                monitor.advance(0)?;
            }
            known.sort();
            children.remove(known);
            visit(children)
        })
    }
}
