//! Every node's first state, and its edges turned round.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use plytree_engine::{Rules, Workers};
use plytree_storage::Level;
use plytree_storage::codec::varint;

use super::state::{MAX_NUMBER, State};
use crate::job::{Error, MemoryPlan, Monitor, PagedArray, Phase, Result};
use crate::sort::{Buckets, MemoryQuota, Run, RunSummary, RunWriter, Scatter, Sorter, Spill};
use crate::tree::{EdgeScan, Link, View};

/// The parents of so many nodes are read together.
const BLOCK: u64 = 64;
/// More edges at once would make a job slow to stop.
const MAX_BATCH: usize = 1 << 20;

/// For each block of nodes, the ends of the edges that lead there: the step from the last target,
/// and the step from the last source.
pub(super) struct Parents {
    bytes: PagedArray<u8>,
    /// Where each block ends.
    ends: PagedArray<u64>,
    block: Vec<u8>,
}

impl Parents {
    pub(super) fn allow(&mut self, memory: usize) {
        self.bytes.allow(memory / 8 * 7);
        self.ends.allow(memory / 8);
    }

    /// Visits the parents of each of `nodes`, which ascend, with the note that the node has.
    pub(super) fn each<T: Copy>(
        &mut self,
        nodes: &[(u64, T)],
        mut visit: impl FnMut(u64, T) -> Result<()>,
    ) -> Result<()> {
        for mut nodes in nodes.chunk_by(|a, b| a.0 / BLOCK == b.0 / BLOCK) {
            let block = nodes[0].0 / BLOCK;
            let start =
                block.checked_sub(1).map_or(Ok(0), |before| self.ends.at(before).copied())?;
            self.bytes.read(start..*self.ends.at(block)?, &mut self.block)?;
            let (mut bytes, mut edge) = (&self.block[..], [block * BLOCK; 2]);
            while let (Ok(target), Ok(source)) =
                (varint::read(&mut bytes), varint::read(&mut bytes))
            {
                edge = [edge[0] + target, varint::unzigzag(edge[1], source)];
                while nodes.first().is_some_and(|node| node.0 < edge[0]) {
                    nodes = &nodes[1..];
                }
                match nodes.first() {
                    Some(&(id, note)) if id == edge[0] => visit(edge[1], note)?,
                    Some(_) => {}
                    None => break,
                }
            }
        }
        Ok(())
    }
}

pub(super) struct Builder<'a> {
    pub(super) view: &'a View,
    pub(super) rules: &'a dyn Rules,
    pub(super) memory_plan: &'a MemoryPlan,
    pub(super) monitor: &'a Monitor<'a>,
    pub(super) scratch: &'a Path,
}

/// An edge as a key, which sorts by its target and then its source.
type Edge = [u64; 2];

impl Builder<'_> {
    pub(super) fn build(&self) -> Result<(PagedArray<State>, Parents)> {
        let Builder { view, memory_plan, monitor, scratch, .. } = *self;
        let (pool, nodes) = (Workers::new(memory_plan.workers)?, view.store.nodes());
        // Buckets hold whole blocks, so that tasks can encode theirs side by side.
        let edges = view.store.levels().iter().map(|level| level.facts().edges_in).sum();
        let span = nodes
            .div_ceil(Scatter::<2>::buckets_for(edges, memory_plan) as u64)
            .next_multiple_of(BLOCK);
        let buckets = Buckets::<2>::from_words(&Vec::from_iter(
            (0..nodes).step_by(span as usize).flat_map(|id| [id, 0]),
        ));

        monitor.begin(0, Phase::Edges, 0, nodes)?;
        let states = Mutex::new(PagedArray::new(nodes, memory_plan.run_bytes / 2, scratch));
        let (tasks, next, quota) =
            (self.tasks(), AtomicUsize::new(0), MemoryQuota::new(memory_plan.run_bytes / 4));
        let mut spills = Vec::from_iter((0..memory_plan.workers).map(|_| Spill::new(scratch)));
        let runs = pool.map(&mut spills, memory_plan.workers, |spill, _| {
            let (mut scatter, mut run) =
                (Scatter::new(memory_plan), RunWriter::transient(&quota, spill, monitor));
            scatter.begin(&buckets);
            while let Some((level, ids)) = tasks.get(next.fetch_add(1, Relaxed)) {
                let done = self.follow(level, ids.clone()).and_then(|(first_states, edges)| {
                    states
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .write(ids.start, &first_states)?;
                    edges.chunks(2048).try_for_each(|edges| {
                        scatter.add(&buckets, edges, std::iter::repeat(0), &mut run)
                    })?;
                    monitor.at_depth(level.depth());
                    monitor.advance(ids.end - ids.start)
                });
                done.inspect_err(|_| next.store(tasks.len(), Relaxed))?;
            }
            scatter.end(&mut run).and_then(|()| run.finish(RunSummary::default()))
        })?;
        let parents = self.reverse(&pool, &Vec::from_iter(&runs), span)?;
        Ok((states.into_inner().unwrap_or_else(PoisonError::into_inner), parents))
    }

    /// How many edges a worker resolves at once, in the memory that sorting takes later.
    fn batch(&self) -> usize {
        (self.memory_plan.sort_bytes / (32 * self.view.store.key_words() + 64)).clamp(1, MAX_BATCH)
    }

    fn tasks(&self) -> Vec<(&Level, Range<u64>)> {
        let mut tasks = Vec::new();
        for level in self.view.store.levels() {
            let (ids, size) =
                (level.ids(), self.view.nodes_with_edges(level.depth(), self.batch()));
            tasks.extend(
                ids.clone()
                    .step_by(size)
                    .map(|first| (level, first..ids.end.min(first + size as u64))),
            );
        }
        tasks
    }

    fn follow(&self, level: &Level, ids: Range<u64>) -> Result<(Vec<State>, Vec<Edge>)> {
        let Builder { view, rules, .. } = *self;
        let ids = Vec::from_iter(ids);
        let keys = view.keys_of(level, &ids)?;
        let mut edges = Vec::new();
        let mut counts = vec![(0, false); ids.len()];
        let mut scan = EdgeScan::new(view, rules, level.depth(), &ids, &keys, self.batch());
        while view.is_expanded(level.depth())
            && let Some(links) = scan.next_batch()?
        {
            for Link { source, target, .. } in links {
                edges.extend(target.map(|target| [target, source]));
                let (stored, has_more) = &mut counts[(source - ids[0]) as usize];
                *stored += u32::from(target.is_some());
                *has_more |= target.is_none();
            }
        }
        let state = |(key, (edges, has_more)): (&[u64], (u32, bool))| {
            if edges > MAX_NUMBER {
                return Err(Error::Input(format!(
                    "solving takes at most {MAX_NUMBER} moves of a position"
                )));
            }
            let mut state = State::new(rules.to_move(key), edges, has_more || edges == 0);
            if edges == 0
                && let Some(outcome) = rules.outcome(key)?
            {
                state.decide(outcome, 0);
            }
            Ok(state)
        };
        Ok((
            keys.chunks(view.store.key_words()).zip(counts).map(state).collect::<Result<_>>()?,
            edges,
        ))
    }

    /// Sorts the buckets, of `span` targets each, and encodes them in order.
    fn reverse(&self, pool: &Workers, runs: &[&Run], span: u64) -> Result<Parents> {
        let Builder { view, memory_plan, monitor, scratch, .. } = *self;
        let (edges, buckets) = (
            runs.iter().map(|run| run.records()).sum::<u64>(),
            view.store.nodes().div_ceil(span) as usize,
        );
        monitor.begin(0, Phase::Reverse, 0, edges)?;
        let (bytes, ends) = (
            PagedArray::new(0, memory_plan.run_bytes / 5, scratch),
            PagedArray::new(0, memory_plan.run_bytes / 20, scratch),
        );
        let (mut parents, mut size) = (Parents { bytes, ends, block: Vec::new() }, 0);
        let mut sorters =
            Vec::from_iter((0..memory_plan.workers).map(|_| Sorter::<2>::new(memory_plan)));
        let per_task = (self.batch() as u64 * buckets as u64 / edges.max(1)).clamp(1, 64) as usize;
        let firsts = Vec::from_iter((0..buckets).step_by(per_task));
        for wave in firsts.chunks(2 * memory_plan.workers) {
            let encoded = pool.map(&mut sorters, wave.len(), |sorter, task| -> Result<_> {
                let buckets = wave[task]..buckets.min(wave[task] + per_task);
                let blocks = buckets.start as u64 * span / BLOCK..buckets.end as u64 * span / BLOCK;
                let mut encoder = Encoder {
                    first: blocks.start,
                    ends: Vec::new(),
                    bytes: Vec::new(),
                    last: [blocks.start * BLOCK; 2],
                };
                sorter.drain(runs, buckets, scratch, monitor, &mut |sorted| {
                    sorted.keys.iter().for_each(|&edge| encoder.add(edge));
                    Ok(())
                })?;
                encoder.go_to(blocks.end);
                Ok(encoder)
            })?;
            for Encoder { first, mut ends, bytes, .. } in encoded {
                ends.iter_mut().for_each(|end| *end += size);
                parents.ends.write(first, &ends)?;
                parents.bytes.write(size, &bytes)?;
                size += bytes.len() as u64;
            }
        }
        Ok(parents)
    }
}

/// One task's part of [`Parents`], from block `first` on.
struct Encoder {
    first: u64,
    ends: Vec<u64>,
    bytes: Vec<u8>,
    last: Edge,
}

impl Encoder {
    #[inline]
    fn add(&mut self, edge: Edge) {
        self.go_to(edge[0] / BLOCK);
        varint::write(edge[0] - self.last[0], &mut self.bytes);
        varint::write(varint::zigzag(self.last[1], edge[1]), &mut self.bytes);
        self.last = edge;
    }

    /// Ends the blocks before `block`.
    #[inline]
    fn go_to(&mut self, block: u64) {
        if (block - self.first) as usize > self.ends.len() {
            self.ends.resize((block - self.first) as usize, self.bytes.len() as u64);
            self.last = [block * BLOCK; 2];
        }
    }
}
