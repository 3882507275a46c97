//! Settles the open nodes, by working their values out again until none changes.
//!
//! All start at 0, so after n rounds each has its value in a game that is drawn after about n more plies.
//! A side that can force a gain can do so in finitely many, and more plies never take it away. So values
//! only move away from 0, and come to rest where endless play scores 0.
//!
//! For example, A leads to B, and B back to A or to a leaf that is worth 5 to its side to move. B starts
//! at 0, and prefers A's 0 to the leaf's -5, so both stay at 0. If the leaf is worth -5, B becomes 5, and
//! in the next round A becomes -5.

use std::ops::Range;

use bytemuck::Pod;
use plytree_storage::files::ScratchFile;

use super::backward::{Backup, OpenChunk, OpenEdge, OpenNode};
use super::score::{NONE, Score};
use crate::job::{Phase, Result};

/// The scores that are read at a time, for targets that ascend.
const WINDOW_NODES: u64 = 512;

/// How the open nodes have turned out.
#[derive(Default)]
pub(super) struct Settled {
    pub(super) valueless: u64,
    /// Those at 0, which may be for endless play.
    pub(super) even: u64,
}

pub(super) fn settle(backup: &Backup) -> Result<Settled> {
    let chunks = &backup.open_chunks;
    let Some(&deepest) = chunks.iter().filter_map(|chunk| chunk.target_depths.last()).max() else {
        return Ok(Settled::default());
    };
    let levels = &backup.job.store.levels()[..=deepest.max(chunks[0].depth) as usize];
    let scores = Scores::new(backup, levels[levels.len() - 1].ids().end)?;
    // By a count of visits: when each level last changed, and when each chunk's last visit began.
    let mut changed_at = vec![0; levels.len()];
    let mut visited_at = vec![0; chunks.len()];
    let mut clock = 0u64;
    loop {
        let round_began = clock;
        for (chunk, visited_at) in chunks.iter().zip(&mut visited_at) {
            if chunk.target_depths.iter().any(|&depth| changed_at[depth as usize] >= *visited_at) {
                clock += 1;
                *visited_at = clock;
                if scores.revisit(chunk)? {
                    changed_at[chunk.depth as usize] = clock;
                }
            }
        }
        if clock == round_began {
            return scores.store();
        }
    }
}

/// The score of each node, in a plain file. Rounds read it again and again, and a draft's pages would
/// have to be decoded each time.
struct Scores<'a> {
    backup: &'a Backup<'a>,
    file: ScratchFile,
}

impl<'a> Scores<'a> {
    /// Those of the first `nodes`, as the sweep has left them.
    fn new(backup: &'a Backup<'a>, nodes: u64) -> Result<Self> {
        let scores = Scores { backup, file: ScratchFile::new(backup.job.scratch)? };
        backup.job.each_span(0..nodes, |ids| {
            let mut reader = backup.values.reader();
            let span = ids.clone().map(|id| Ok(backup.scale.score(reader.get(id)?)));
            scores.write(ids.start, &span.collect::<Result<Vec<_>>>()?)
        })?;
        Ok(scores)
    }

    fn read(&self, ids: Range<u64>) -> Result<Vec<Score>> {
        let [start, end] = [ids.start, ids.end].map(|id| id * size_of::<Score>() as u64);
        read_records(&self.file, &(start..end))
    }

    fn write(&self, first_id: u64, scores: &[Score]) -> Result<()> {
        Ok(self
            .file
            .write_at(first_id * size_of::<Score>() as u64, bytemuck::cast_slice(scores))?)
    }

    /// A block of open nodes, and the scores from its first id through its last.
    fn read_nodes(&self, block: &Range<u64>) -> Result<(Vec<OpenNode>, Vec<Score>)> {
        let nodes: Vec<OpenNode> = read_records(&self.backup.file, block)?;
        let scores = self.read(nodes[0].id..nodes[nodes.len() - 1].id + 1)?;
        Ok((nodes, scores))
    }

    /// Works out the open nodes of `chunk` again, and returns whether any has changed.
    fn revisit(&self, chunk: &OpenChunk) -> Result<bool> {
        let Scores { backup, .. } = *self;
        let job = backup.job;
        job.monitor.begin(chunk.depth, Phase::Solve, 0, chunk.edges.len() as u64)?;
        job.each_task(chunk.edges.len(), |block| {
            let edges: Vec<OpenEdge> = read_records(&backup.file, &chunk.edges[block])?;
            for near in edges.chunk_by(|a, b| a.target / WINDOW_NODES == b.target / WINDOW_NODES) {
                let first = near[0].target;
                let scores = self.read(first..near[near.len() - 1].target + 1)?;
                near.iter().for_each(|edge| {
                    backup.raise_best(edge.address, scores[(edge.target - first) as usize])
                });
            }
            job.monitor.advance(1)
        })?;
        let changes = job.each_task(chunk.nodes.len(), |block| {
            let (nodes, mut scores) = self.read_nodes(&chunk.nodes[block])?;
            let mut has_changed = false;
            for &OpenNode { id, settled, own } in &nodes {
                let best = backup.take_best((id - chunk.first_id) as usize).max(settled);
                let score = if best == NONE { own } else { best };
                has_changed |=
                    std::mem::replace(&mut scores[(id - nodes[0].id) as usize], score) != score;
            }
            if has_changed { self.write(nodes[0].id, &scores).map(|()| true) } else { Ok(false) }
        })?;
        Ok(changes.contains(&true))
    }

    /// Puts the scores of the open nodes in the draft.
    fn store(&self) -> Result<Settled> {
        let Backup { job, scale, values, .. } = *self.backup;
        let blocks = Vec::from_iter(self.backup.open_chunks.iter().flat_map(|chunk| &chunk.nodes));
        let parts = job.each_task(blocks.len(), |block| {
            let (nodes, scores) = self.read_nodes(blocks[block])?;
            let mut writer = values.writer();
            let mut part = Settled::default();
            for node in &nodes {
                let score = scores[(node.id - nodes[0].id) as usize];
                writer.set(node.id, scale.number(score))?;
                part.valueless += u64::from(score == NONE);
                part.even += u64::from(score == 0);
            }
            Ok(writer.flush().map(|()| part)?)
        })?;
        Ok(Settled {
            valueless: parts.iter().map(|part| part.valueless).sum(),
            even: parts.iter().map(|part| part.even).sum(),
        })
    }
}

fn read_records<T: Pod>(file: &ScratchFile, extent: &Range<u64>) -> Result<Vec<T>> {
    let mut records = bytemuck::zeroed_vec((extent.end - extent.start) as usize / size_of::<T>());
    file.read_at(extent.start, bytemuck::cast_slice_mut(&mut records))?;
    Ok(records)
}
