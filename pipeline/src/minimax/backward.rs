//! The sweep from the last level to the roots.
//!
//! A level goes in *chunks* of as many parents as memory allows. Each parent sends its place in the chunk
//! to its children, and each child raises the best score at that place to its own.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};
use plytree_storage::files::ScratchFile;
use plytree_storage::{ColumnDraft, DraftReader, Level, Reader};

use super::score::{NONE, OPEN, Scale, Score};
use crate::columns::{ColumnJob, Delivery, Pass, Receiver, Sender, sweep};
use crate::job::{Phase, Result};
use crate::tree::StoredColumn;

const BLOCK_EDGES: usize = 1 << 16;

/// A backup in progress.
pub(super) struct Backup<'a> {
    pub(super) job: ColumnJob<'a>,
    scores: Option<StoredColumn<'a>>,
    pub(super) scale: Scale,
    pub(super) values: &'a ColumnDraft,
    /// For each parent of the chunk in hand, the best score so far. Between chunks all are [`NONE`].
    best: Box<[AtomicI64]>,
    is_open: Box<[AtomicBool]>,
    /// Holds the blocks of `open_chunks`.
    pub(super) file: ScratchFile,
    /// The deepest first.
    pub(super) open_chunks: Vec<OpenChunk>,
}

/// What is kept of a chunk that has open nodes.
#[derive(Default)]
pub(super) struct OpenChunk {
    pub(super) depth: u32,
    pub(super) first_id: u64,
    /// The levels that its open edges lead to.
    pub(super) target_depths: BTreeSet<u32>,
    /// Blocks of [`OpenEdge`]s, each in the order of its targets.
    pub(super) edges: Vec<Range<u64>>,
    /// Blocks of [`OpenNode`]s.
    pub(super) nodes: Vec<Range<u64>>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OpenEdge {
    pub(super) target: u64,
    /// The parent's place in its chunk, above a bit that is set if the turn passes.
    pub(super) address: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct OpenNode {
    pub(super) id: u64,
    /// The best of its settled children.
    pub(super) settled: Score,
    pub(super) own: Score,
}

impl<'a> Backup<'a> {
    pub(super) fn new(
        job: ColumnJob<'a>,
        scores: Option<StoredColumn<'a>>,
        scale: Scale,
        values: &'a ColumnDraft,
    ) -> Result<Self> {
        let parents = job.store.levels().iter().filter(|level| job.is_expanded(level));
        let widest = parents.map(Level::nodes).max().unwrap_or(1) as usize;
        let chunk_nodes =
            widest.min(job.memory_plan.favouring_runs().run_bytes / 4 / Backup::NODE_BYTES).max(1);
        Ok(Backup {
            job,
            scores,
            scale,
            values,
            best: (0..chunk_nodes).map(|_| AtomicI64::new(NONE)).collect(),
            is_open: (0..chunk_nodes).map(|_| AtomicBool::new(false)).collect(),
            file: ScratchFile::new(job.scratch)?,
            open_chunks: Vec::new(),
        })
    }

    const NODE_BYTES: usize = size_of::<Score>() + size_of::<bool>();

    /// Gives every node its value, or [`OPEN`]. Returns how many have either.
    pub(super) fn sweep_levels(&mut self) -> Result<u64> {
        let job = self.job;
        let mut sweep = sweep(job, self.best.len() * Backup::NODE_BYTES)?;
        let mut valued = 0;
        for level in job.store.levels().iter().rev() {
            if !job.is_expanded(level) {
                valued += self.store_values(level, level.ids(), None)?;
                continue;
            }
            for first_id in level.ids().step_by(self.best.len()) {
                let ids = first_id..level.ids().end.min(first_id + self.best.len() as u64);
                let open = Mutex::new(OpenChunk {
                    depth: level.depth(),
                    first_id,
                    ..OpenChunk::default()
                });
                let chunk = Chunk { backup: self, depth: level.depth(), first_id, open: &open };
                sweep.pass(level, ids.clone(), &chunk)?;
                valued += self.store_values(level, ids, Some(&chunk))?;
                let open = open.into_inner().unwrap_or_else(PoisonError::into_inner);
                self.open_chunks.extend(Some(open).filter(|open| !open.nodes.is_empty()));
            }
        }
        Ok(valued)
    }

    /// Stores what `ids` are worth, given what the children of their `chunk` have returned.
    fn store_values(&self, level: &Level, ids: Range<u64>, chunk: Option<&Chunk>) -> Result<u64> {
        let Backup { job, scale, .. } = *self;
        job.monitor.begin(level.depth(), Phase::Store, 0, ids.end - ids.start)?;
        let valued = job.each_span(ids, |ids| {
            let mut reader = Reader::default();
            let mut scores = self.scores.map(|scores| reader.column(job.store, scores.entry));
            let mut writer = self.values.writer();
            let mut open = Vec::new();
            let mut valued = 0;
            job.each_node(level, ids.clone(), |id, key| {
                let place = chunk.map(|chunk| (id - chunk.first_id) as usize);
                let settled = place.map_or(NONE, |place| self.take_best(place));
                let mut own = || {
                    scores
                        .as_mut()
                        .map_or(Ok(NONE), |scores| scores.get(id).map(|own| scale.score(own)))
                };
                let number =
                    if let Some(place) = place.filter(|&place| self.is_open[place].load(Relaxed)) {
                        self.is_open[place].store(false, Relaxed);
                        open.push(OpenNode { id, settled, own: own()? });
                        OPEN
                    } else if settled != NONE {
                        scale.number(settled)
                    } else {
                        scale.number(match own()? {
                            NONE => job
                                .rules
                                .outcome(key)?
                                .map_or(NONE, |outcome| scale.of_outcome(outcome)),
                            own => own,
                        })
                    };
                valued += u64::from(number != 0);
                Ok(writer.set(id, number)?)
            })?;
            writer.flush()?;
            if let Some(chunk) = chunk.filter(|_| !open.is_empty()) {
                let block = self.file.append(bytemuck::cast_slice(&open))?;
                chunk.open.lock().unwrap_or_else(PoisonError::into_inner).nodes.push(block);
            }
            job.monitor.advance(ids.end - ids.start).map(|()| valued)
        })?;
        Ok(valued.into_iter().sum())
    }

    /// Returns a child's `score` to the parent at `address`, which is as in [`OpenEdge`].
    #[inline]
    pub(super) fn raise_best(&self, address: u64, score: Score) {
        if score == NONE {
            return;
        }
        let score = if address & 1 == 1 { -score } else { score };
        let best = &self.best[address as usize >> 1];
        // Most children are not the best, and reading alone leaves the line shared.
        if best.load(Relaxed) < score {
            best.fetch_max(score, Relaxed);
        }
    }

    /// The best score at `place`, which it resets. No child may be raising that meanwhile.
    #[inline]
    pub(super) fn take_best(&self, place: usize) -> Score {
        let best = self.best[place].load(Relaxed);
        self.best[place].store(NONE, Relaxed);
        best
    }
}

/// The pass over one chunk.
struct Chunk<'a> {
    backup: &'a Backup<'a>,
    depth: u32,
    first_id: u64,
    open: &'a Mutex<OpenChunk>,
}

impl Pass for Chunk<'_> {
    fn sender(&self) -> Sender<'_> {
        Box::new(|first_id, parents, messages| {
            messages.ask_children(self.backup.job.rules, first_id - self.first_id.., parents)
        })
    }

    fn receiver(&self) -> Box<dyn Receiver + '_> {
        Box::new(Reply {
            chunk: self,
            values: self.backup.values.reader(),
            open_edges: Vec::new(),
            open_depths: BTreeSet::new(),
        })
    }
}

struct Reply<'a> {
    chunk: &'a Chunk<'a>,
    values: DraftReader<'a>,
    open_edges: Vec<OpenEdge>,
    open_depths: BTreeSet<u32>,
}

impl Receiver for Reply<'_> {
    fn receive(&mut self, delivery: &Delivery) -> Result<()> {
        let backup = self.chunk.backup;
        let is_swept = delivery.level.depth() > self.chunk.depth;
        let open_before = self.open_edges.len();
        for (target, key, words) in delivery.nodes() {
            let number = if is_swept { self.values.get(target)? } else { OPEN };
            let side = backup.job.rules.to_move(key) as u64;
            let addresses = words.iter().map(|word| word ^ side);
            if number == OPEN {
                for address in addresses {
                    backup.is_open[address as usize >> 1].store(true, Relaxed);
                    self.open_edges.push(OpenEdge { target, address });
                }
            } else {
                let score = backup.scale.score(number);
                addresses.for_each(|address| backup.raise_best(address, score));
            }
        }
        if self.open_edges.len() > open_before {
            self.open_depths.insert(delivery.level.depth());
        }
        if self.open_edges.len() >= BLOCK_EDGES { self.finish() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        if !self.open_edges.is_empty() {
            self.open_edges.sort_by_key(|edge| edge.target);
            let block = self.chunk.backup.file.append(bytemuck::cast_slice(&self.open_edges))?;
            self.open_edges.clear();
            let mut open = self.chunk.open.lock().unwrap_or_else(PoisonError::into_inner);
            open.edges.push(block);
            open.target_depths.append(&mut self.open_depths);
        }
        Ok(())
    }
}
