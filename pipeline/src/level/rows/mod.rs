//! Making a level a set at a time, for games that declare [`RowRules`].
//!
//! A *row* is the positions that share the high part of their key, the *head*. Within a row, a move
//! changes the same bits of every key that has it. So it turns a sorted list of *tails* into a
//! sorted list, and all its children land in one row.
//!
//! ```text
//! parent rows --expand--> segments: (head, move, sorted tails), by bucket of heads
//! segments of one head --union, less what earlier levels hold--> a row, each tail with its move
//! ```
//!
//! No child is ever sorted, and none carries its parent: the move stands for that. The tasks, the
//! runs and the result are those of the general path, by which `verify` checks this one.

mod bucket;
mod expand;
mod merge;
mod merge_tree;
mod pick;
mod segment;
mod union;

use plytree_engine::{RowMoves, RowRules, Rules};
use plytree_storage::{Level, Reader, RowShape};

pub(super) use expand::expand;
pub(super) use merge::merge;

use self::bucket::Bucket;
use self::merge::RowMerger;
use super::{Context, Plan};
use crate::job::Result;
use crate::sort::PacketScatter;

/// A game's rules for rows, and how its keys part.
#[derive(Clone, Copy)]
pub(super) struct RowGame {
    rules: &'static dyn RowRules,
    pub(super) shape: RowShape,
}

impl RowGame {
    pub(super) fn of(rules: &dyn Rules) -> Option<RowGame> {
        // A user's game may pass on the capabilities of one that it wraps, and yet move otherwise.
        let row_rules = rules.capabilities().rows.filter(|_| rules.is_built_in())?;
        Some(RowGame {
            rules: row_rules,
            shape: RowShape::new(rules.key_words(), row_rules.tail_span())?,
        })
    }

    /// About how many positions a row of `level` has, from some stretches spread through it.
    pub(super) fn mean_row_length(self, context: Context, level: &Level) -> Result<f64> {
        const STRETCHES: u64 = 64;
        const STRETCH_NODES: u64 = 1024;
        let mut reader = Reader::default();
        let mut rows = 0;
        let mut nodes = 0;
        let stride = level.nodes().div_ceil(STRETCHES).max(16 * STRETCH_NODES);
        for first in (0..level.nodes()).step_by(stride as usize) {
            let ranks = first..level.nodes().min(first + STRETCH_NODES);
            reader.level(context.store, level).scan_rows(self.shape, ranks, |_, tails| {
                rows += 1;
                nodes += tails.len();
                context.monitor.check_cancelled()
            })?;
        }
        Ok(nodes as f64 / f64::from(rows))
    }

    /// The least head of each of a plan's buckets.
    fn floors(self, plan: &Plan, key_words: usize) -> Vec<u128> {
        plan.floors.chunks_exact(key_words).map(|key| self.shape.split(key).0).collect()
    }
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct RowBuffers {
    reader: Reader,
    moves: RowMoves,
    scatter: PacketScatter,
    bucket: Bucket,
    merger: RowMerger,
}
