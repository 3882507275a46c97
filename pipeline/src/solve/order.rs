//! Cuts a tree into parts, and puts them in an order in which they can be solved.
//!
//! From the last level back, as long as no move leads to an earlier one, a part is a *stretch* of ids. The
//! nodes that are left go by their *stages*, which the game gives and no move raises. Any run of stages
//! would do as a part, so each takes as many as fit in memory, and at least one.

use std::collections::BTreeMap;
use std::ops::Range;

use plytree_engine::{Recurrence, Rules};
use plytree_storage::files::ScratchFile;
use plytree_storage::{Dedup, Level};

use super::part::{PLACE_BITS, Part};
use crate::columns::ColumnJob;
use crate::job::{Phase, Result};

/// A part that is interrupted is lost, and with so many edges it takes about ten seconds on two cores.
const MAX_PART_EDGES: f64 = 150e6;
/// About what a part keeps on its shelf.
const NODE_BYTES: f64 = 20.0;
const EDGE_BYTES: f64 = 5.0;

/// How large the pieces of a solve are.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) shelf_bytes: usize,
    /// What a thread gathers before it puts that on the shelf.
    pub(super) buffer_bytes: usize,
    segment_nodes: u64,
}

impl Limits {
    pub(super) fn of(job: ColumnJob) -> Limits {
        let plan = job.memory_plan.favouring_runs();
        Limits {
            // The allocator keeps some of what the shelf has freed.
            shelf_bytes: plan.run_bytes / 5 * 2,
            buffer_bytes: (plan.run_bytes / 64 / plan.workers).clamp(4 << 10, 4 << 20),
            segment_nodes: plan.task_records.min(1 << PLACE_BITS),
        }
    }

    /// What the sweep must leave free.
    pub(super) fn reserved_bytes(self) -> usize {
        self.shelf_bytes / 2 * 3
    }

    /// The most nodes of a part, if each has so many edges.
    fn part_nodes(self, branching: f64) -> u64 {
        let fitting = self.shelf_bytes as f64 / (NODE_BYTES + EDGE_BYTES * branching);
        (fitting.min(MAX_PART_EDGES / branching.max(1.0)) as u64).max(self.segment_nodes)
    }

    /// `ids` in pieces that a segment can hold.
    pub(super) fn spans(self, ids: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let starts = ids.clone().step_by(self.segment_nodes as usize);
        starts.map(move |start| start..ids.end.min(start + self.segment_nodes))
    }
}

/// The ids just below `solved_from`, if all their moves lead to higher ones.
pub(super) fn next_stretch<'a>(
    job: ColumnJob<'a>,
    limits: Limits,
    solved_from: u64,
) -> Option<(&'a Level, Range<u64>)> {
    let ColumnJob { store, rules, .. } = job;
    let level = store.level_of(solved_from.checked_sub(1)?)?;
    let never_repeats = rules.recurrence() == Recurrence::Never && store.levels()[0].nodes() == 1;
    let leads_on =
        never_repeats || store.manifest().identity.dedup == Dedup::Level || !job.is_expanded(level);
    // Equal stretches leave no small one at the end.
    let left = solved_from - level.ids().start;
    let nodes = left.div_ceil(left.div_ceil(limits.part_nodes(job.branching(level))));
    leads_on.then_some((level, solved_from - nodes..solved_from))
}

/// The stage of each node that no stretch has had.
pub(super) struct Census<'a> {
    job: ColumnJob<'a>,
    limits: Limits,
    /// In the order of their ids.
    spans: Vec<Span<'a>>,
    nodes_by_stage: BTreeMap<u64, u64>,
    part_nodes: u64,
    file: ScratchFile,
}

/// Consecutive nodes, no more than a segment holds.
struct Span<'a> {
    level: &'a Level,
    first_id: u64,
    /// Where the file has their offsets from that id, two bytes each, in the order of their stages.
    start: u64,
    /// Each stage that occurs, in order, and how many of them have it or a lower one.
    stages: Box<[(u64, u32)]>,
}

/// A game that gives no order has one stage.
fn stage_function(rules: &dyn Rules) -> impl Fn(&[u64]) -> u64 + Sync + use<> {
    // A variant may pass on the capabilities of a game whose moves it has changed.
    let capabilities = if rules.is_built_in() { rules.capabilities() } else { Default::default() };
    let (stage, moves_made) = (capabilities.stage, capabilities.moves_made);
    move |key| match (stage, moves_made) {
        (Some(stage), _) => stage(key),
        (None, Some(moves_made)) => u64::from(!moves_made(key)),
        (None, None) => 0,
    }
}

impl<'a> Census<'a> {
    /// Reads the nodes below the id `end`, which begins a level.
    pub(super) fn take(job: ColumnJob<'a>, limits: Limits, end: u64) -> Result<Census<'a>> {
        let levels = job.store.levels().iter().filter(|level| level.ids().start < end);
        let edges: f64 =
            levels.clone().map(|level| level.nodes() as f64 * job.branching(level)).sum();
        let spans = levels.flat_map(|level| limits.spans(level.ids()).map(move |ids| (level, ids)));
        let spans = Vec::from_iter(spans);
        if !spans.is_empty() {
            job.monitor.begin(0, Phase::Read, 0, end)?;
        }
        let file = ScratchFile::new(job.scratch)?;
        let stage_of = stage_function(job.rules);
        let spans = job.each_task(spans.len(), |task| {
            let (level, ids) = spans[task].clone();
            Span::read(job, level, ids, &stage_of, &file)
        })?;
        let mut nodes_by_stage = BTreeMap::new();
        for span in &spans {
            let mut before = 0;
            for &(stage, end) in &span.stages {
                *nodes_by_stage.entry(stage).or_default() += u64::from(end - before);
                before = end;
            }
        }
        let part_nodes = limits.part_nodes(edges / end.max(1) as f64);
        Ok(Census { job, limits, spans, nodes_by_stage, part_nodes, file })
    }

    /// The stages of the next part, if those below `first` are solved.
    pub(super) fn next_stages(&self, first: u64) -> Option<Range<u64>> {
        let mut stages = self.nodes_by_stage.range(first..);
        let (&lowest, &(mut nodes)) = stages.next()?;
        let fitting = stages.take_while(|&(_, more)| {
            nodes += more;
            nodes <= self.part_nodes
        });
        Some(lowest..fitting.last().map_or(lowest, |(&stage, _)| stage) + 1)
    }

    pub(super) fn part(&self, stages: Range<u64>) -> Result<Part<'a>> {
        let mut part = Part::new(self.job, self.limits)?;
        for spans in self.spans.chunk_by(|a, b| a.level.depth() == b.level.depth()) {
            let mut first_id = 0;
            let mut segment = Vec::new();
            for span in spans {
                let offsets = span.offsets(&stages, &self.file)?;
                let is_full = (segment.len() + offsets.len()) as u64 > self.limits.segment_nodes
                    || span.first_id - first_id > u64::from(u32::MAX - u32::from(u16::MAX));
                if is_full && !segment.is_empty() {
                    part.add_scattered(span.level, first_id, &std::mem::take(&mut segment))?;
                }
                if segment.is_empty() {
                    first_id = span.first_id;
                }
                let base = (span.first_id - first_id) as u32;
                segment.extend(offsets.into_iter().map(|offset| base + u32::from(offset)));
                self.job.monitor.check_cancelled()?;
            }
            if !segment.is_empty() {
                part.add_scattered(spans[0].level, first_id, &segment)?;
            }
        }
        Ok(part)
    }
}

impl<'a> Span<'a> {
    fn read(
        job: ColumnJob,
        level: &'a Level,
        ids: Range<u64>,
        stage_of: impl Fn(&[u64]) -> u64,
        file: &ScratchFile,
    ) -> Result<Span<'a>> {
        let mut by_stage = BTreeMap::<u64, Vec<u16>>::new();
        job.each_node(level, ids.clone(), |id, key| {
            by_stage.entry(stage_of(key)).or_default().push((id - ids.start) as u16);
            Ok(())
        })?;
        let mut offsets: Vec<u16> = Vec::new();
        let stages = by_stage.into_iter().map(|(stage, own)| {
            offsets.extend(own);
            (stage, offsets.len() as u32)
        });
        let stages = stages.collect();
        let start = file.append(bytemuck::cast_slice(&offsets))?.start;
        job.monitor.advance(ids.end - ids.start)?;
        Ok(Span { level, first_id: ids.start, start, stages })
    }

    /// The offsets of its nodes that have one of `stages`, in order.
    fn offsets(&self, stages: &Range<u64>, file: &ScratchFile) -> Result<Vec<u16>> {
        let [start, end] = [stages.start, stages.end].map(|bound| {
            let lower = &self.stages[..self.stages.partition_point(|&(stage, _)| stage < bound)];
            lower.last().map_or(0, |&(_, count)| count as usize)
        });
        let mut offsets = vec![0u16; end - start];
        file.read_at(
            self.start + (start * size_of::<u16>()) as u64,
            bytemuck::cast_slice_mut(&mut offsets),
        )?;
        // They are in order within each stage, and a bitmap merges those in one pass.
        let mut is_member = [0u64; 1 << (PLACE_BITS - 6)];
        offsets
            .drain(..)
            .for_each(|offset| is_member[usize::from(offset / 64)] |= 1 << (offset % 64));
        for (first, mut word) in (0..=u16::MAX).step_by(64).zip(is_member) {
            while word != 0 {
                offsets.push(first + word.trailing_zeros() as u16);
                word &= word - 1;
            }
        }
        Ok(offsets)
    }
}
