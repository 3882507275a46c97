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

use super::backward::{Backup, OpenChunk, OpenEdge, OpenNode};
use super::score::NONE;
use crate::job::{Phase, Result};

/// Returns how many of the open nodes turn out to have no value.
pub(super) fn settle(backup: &Backup) -> Result<u64> {
    let chunks = &backup.open_chunks;
    // By a count of visits: when each level last changed, and when each chunk's last visit began.
    let mut changed_at = vec![0; backup.job.store.levels().len()];
    let mut visited_at = vec![0; chunks.len()];
    let mut valueless = vec![0; chunks.len()];
    let mut clock = 0u64;
    loop {
        let round_began = clock;
        for (place, chunk) in chunks.iter().enumerate() {
            if chunk
                .target_depths
                .iter()
                .any(|&depth| changed_at[depth as usize] >= visited_at[place])
            {
                clock += 1;
                visited_at[place] = clock;
                let visit = revisit(backup, chunk)?;
                valueless[place] = visit.valueless;
                if visit.has_changed {
                    changed_at[chunk.depth as usize] = clock;
                }
            }
        }
        if clock == round_began {
            return Ok(valueless.into_iter().sum());
        }
    }
}

#[derive(Default)]
struct Visit {
    has_changed: bool,
    valueless: u64,
}

fn revisit(backup: &Backup, chunk: &OpenChunk) -> Result<Visit> {
    let Backup { job, scale, values, .. } = *backup;
    job.monitor.begin(chunk.depth, Phase::Solve, 0, chunk.edges.len() as u64)?;
    job.each_task(chunk.edges.len(), |block| {
        let mut reader = values.reader();
        for OpenEdge { target, address } in read_block(backup, &chunk.edges[block])? {
            backup.raise_best(address, scale.score(reader.get(target)?));
        }
        job.monitor.advance(1)
    })?;
    let visits = job.each_task(chunk.nodes.len(), |block| {
        let mut reader = values.reader();
        let mut writer = values.writer();
        let mut visit = Visit::default();
        for OpenNode { id, settled, own } in read_block(backup, &chunk.nodes[block])? {
            let best = backup.take_best((id - chunk.first_id) as usize).max(settled);
            let score = if best == NONE { own } else { best };
            let before = reader.get(id)?;
            if before != scale.number(score) {
                writer.set(id, scale.number(score))?;
            }
            visit.has_changed |= scale.score(before) != score;
            visit.valueless += u64::from(score == NONE);
        }
        Ok(writer.flush().map(|()| visit)?)
    })?;
    Ok(Visit {
        has_changed: visits.iter().any(|visit| visit.has_changed),
        valueless: visits.iter().map(|visit| visit.valueless).sum(),
    })
}

fn read_block<T: Pod>(backup: &Backup, extent: &Range<u64>) -> Result<Vec<T>> {
    let mut records = bytemuck::zeroed_vec((extent.end - extent.start) as usize / size_of::<T>());
    backup.file.read_at(extent.start, bytemuck::cast_slice_mut(&mut records))?;
    Ok(records)
}
