//! Builds the graph that the retrograde passes work on: each node's initial [`State`], and its
//! [`Predecessors`].
//!
//! Workers generate every node's successors from the rules, and scatter the edges into buckets by
//! target. Sorting the buckets then brings the predecessors of each node together.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use plytree_engine::{Rules, Workers};
use plytree_storage::Level;

use super::predecessors::{BLOCK_NODES, BlockEncoder, Predecessors, ReversedEdge};
use super::state::{MAX_COUNTER, State};
use crate::job::{Error, MemoryPlan, Monitor, PagedArray, Phase, Result};
use crate::sort::{Buckets, MemoryQuota, Run, RunSummary, RunWriter, Scatter, Sorter, Spill};
use crate::tree::{EdgeScan, Link, View};

/// More edges at once would make a job slow to stop.
const MAX_BATCH_EDGES: usize = 1 << 20;

pub(super) struct Graph {
    pub(super) states: PagedArray<State>,
    pub(super) predecessors: Predecessors,
}

pub(super) struct GraphBuilder<'a> {
    pub(super) view: &'a View,
    pub(super) rules: &'a dyn Rules,
    pub(super) memory_plan: &'a MemoryPlan,
    pub(super) monitor: &'a Monitor<'a>,
    pub(super) scratch: &'a Path,
}

/// Nodes of one level that a worker expands together.
struct Task<'a> {
    level: &'a Level,
    ids: Range<u64>,
}

/// What a [`Task`] yields: a state for each of its nodes, and the edges that stay in the tree.
struct Expansion {
    states: Vec<State>,
    edges: Vec<ReversedEdge>,
}

/// A tally of one node's successors.
#[derive(Clone, Copy, Default)]
struct Successors {
    stored: u32,
    any_missing: bool,
}

impl GraphBuilder<'_> {
    pub(super) fn build(&self) -> Result<Graph> {
        let GraphBuilder { view, memory_plan, monitor, scratch, .. } = *self;
        let pool = Workers::new(memory_plan.workers)?;
        let nodes = view.store.nodes();
        let edges = view.store.levels().iter().map(|level| level.facts().edges_in).sum();
        // Buckets hold whole blocks of targets, so that tasks can encode theirs independently.
        let bucket_nodes = nodes
            .div_ceil(Scatter::<2>::buckets_for(edges, memory_plan) as u64)
            .next_multiple_of(BLOCK_NODES);
        let floors = (0..nodes).step_by(bucket_nodes as usize).flat_map(|target| [target, 0]);
        let buckets = Buckets::<2>::from_words(&Vec::from_iter(floors));

        monitor.begin(0, Phase::Edges, 0, nodes)?;
        let states = Mutex::new(PagedArray::new(nodes, memory_plan.run_bytes / 2, scratch));
        let tasks = self.tasks();
        let next_task = AtomicUsize::new(0);
        let quota = MemoryQuota::new(memory_plan.run_bytes / 4);
        let mut spills = Vec::from_iter((0..memory_plan.workers).map(|_| Spill::new(scratch)));
        let runs = pool.map(&mut spills, memory_plan.workers, |spill, _| {
            let mut scatter = Scatter::new(memory_plan);
            let mut run = RunWriter::transient(&quota, spill, monitor);
            scatter.begin(&buckets);
            while let Some(task) = tasks.get(next_task.fetch_add(1, Relaxed)) {
                let done = self.expand(task).and_then(|expansion| {
                    states
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .write(task.ids.start, &expansion.states)?;
                    for edges in expansion.edges.chunks(2048) {
                        scatter.add(&buckets, edges, std::iter::repeat(0), &mut run)?;
                    }
                    monitor.at_depth(task.level.depth());
                    monitor.advance(task.ids.end - task.ids.start)
                });
                // A failure takes away the remaining tasks, so that the other workers stop too.
                done.inspect_err(|_| next_task.store(tasks.len(), Relaxed))?;
            }
            scatter.end(&mut run).and_then(|()| run.finish(RunSummary::default()))
        })?;
        let predecessors = self.index_predecessors(&pool, &Vec::from_iter(&runs), bucket_nodes)?;
        let states = states.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Graph { states, predecessors })
    }

    /// How many edges a worker resolves at once. It borrows the memory that sorting takes later.
    fn batch_edges(&self) -> usize {
        let edge_bytes = 32 * self.view.store.key_words() + 64;
        (self.memory_plan.sort_bytes / edge_bytes).clamp(1, MAX_BATCH_EDGES)
    }

    /// Cuts every level into tasks of about one batch of edges.
    fn tasks(&self) -> Vec<Task<'_>> {
        let mut tasks = Vec::new();
        for level in self.view.store.levels() {
            let ids = level.ids();
            let size = self.view.nodes_with_edges(level.depth(), self.batch_edges());
            for first in ids.clone().step_by(size) {
                tasks.push(Task { level, ids: first..ids.end.min(first + size as u64) });
            }
        }
        tasks
    }

    fn expand(&self, task: &Task) -> Result<Expansion> {
        let GraphBuilder { view, rules, .. } = *self;
        let depth = task.level.depth();
        let ids = Vec::from_iter(task.ids.clone());
        let keys = view.keys_of(task.level, &ids)?;
        let mut edges = Vec::new();
        let mut tallies = vec![Successors::default(); ids.len()];
        let mut scan = EdgeScan::new(view, rules, depth, &ids, &keys, self.batch_edges());
        // The last level of an unfinished tree has no edges: all its successors count as missing.
        let is_expanded = view.is_expanded(depth);
        while is_expanded && let Some(links) = scan.next_batch()? {
            for Link { source, target, .. } in links.iter() {
                edges.extend(target.map(|target| [target, source]));
                let successors = &mut tallies[(source - ids[0]) as usize];
                successors.stored += u32::from(target.is_some());
                successors.any_missing |= target.is_none();
            }
        }
        let states = keys
            .chunks(view.store.key_words())
            .zip(tallies)
            .map(|(key, successors)| self.initial_state(key, successors))
            .collect::<Result<_>>()?;
        Ok(Expansion { states, edges })
    }

    /// A node with no stored successor either ends the game, which decides it, or has all of its
    /// successors outside the tree.
    fn initial_state(&self, key: &[u64], successors: Successors) -> Result<State> {
        let Successors { stored, any_missing } = successors;
        if stored > MAX_COUNTER {
            return Err(Error::Input(format!(
                "solving takes at most {MAX_COUNTER} moves of a position"
            )));
        }
        let mut state = State::new(self.rules.to_move(key), stored, any_missing || stored == 0);
        if stored == 0
            && let Some(outcome) = self.rules.outcome(key)?
        {
            state.decide(outcome, 0);
        }
        Ok(state)
    }

    /// Sorts the buckets, of `bucket_nodes` targets each, and encodes them in order.
    fn index_predecessors(
        &self,
        pool: &Workers,
        runs: &[&Run],
        bucket_nodes: u64,
    ) -> Result<Predecessors> {
        let GraphBuilder { view, memory_plan, monitor, scratch, .. } = *self;
        let edges = runs.iter().map(|run| run.records()).sum::<u64>();
        let buckets = view.store.nodes().div_ceil(bucket_nodes) as usize;
        monitor.begin(0, Phase::Reverse, 0, edges)?;
        let mut predecessors = Predecessors::new(memory_plan.run_bytes, scratch);
        let mut sorters =
            Vec::from_iter((0..memory_plan.workers).map(|_| Sorter::<2>::new(memory_plan)));
        let buckets_per_task =
            (self.batch_edges() as u64 * buckets as u64 / edges.max(1)).clamp(1, 64) as usize;
        let first_block_of = |bucket: usize| bucket as u64 * bucket_nodes / BLOCK_NODES;
        let first_buckets = Vec::from_iter((0..buckets).step_by(buckets_per_task));
        // Encoded blocks wait in memory to be appended, so only a few tasks run in each round.
        for round in first_buckets.chunks(2 * memory_plan.workers) {
            let encoded = pool.map(&mut sorters, round.len(), |sorter, task| -> Result<_> {
                let start = round[task];
                let end = buckets.min(start + buckets_per_task);
                let mut encoder = BlockEncoder::new(first_block_of(start));
                sorter.drain(runs, start..end, scratch, monitor, &mut |sorted| {
                    sorted.keys.iter().for_each(|&edge| encoder.add(edge));
                    Ok(())
                })?;
                encoder.end_blocks_before(first_block_of(end));
                Ok(encoder)
            })?;
            encoded.into_iter().try_for_each(|blocks| predecessors.append(blocks))?;
        }
        Ok(predecessors)
    }
}
