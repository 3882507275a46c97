//! A stored tree in figures.

use std::ffi::c_int;

use plytree_pipeline::{Dedup, LevelStats, Status};

use crate::pointers::{non_null, write_sized};
use crate::status::{Failure, PlytreeStatus, guard};
use crate::tree::PlytreeTree;

/// Whether a tree has all that was asked for.
#[repr(C)]
pub enum PlytreeTreeStatus {
    /// It reaches the depth that the last job asked for.
    PlytreeTreeComplete = 0,
    /// No new position is left.
    PlytreeTreeExhausted = 1,
    /// The last job ended early, and can be resumed.
    PlytreeTreeStopped = 2,
    /// A job is writing it.
    PlytreeTreeRunning = 3,
}

/// A tree in figures.
#[repr(C)]
pub struct PlytreeStats {
    /// Set it to `sizeof(PlytreeStats)` before the call.
    pub size: usize,
    /// Whether it has all that was asked for.
    pub status: PlytreeTreeStatus,
    /// How many levels there are, from depth 0.
    pub levels: u32,
    /// Not 0 if a position is stored once in each level that reaches it.
    pub level_dedup: c_int,
    /// Not 0 if positions were dropped, so that counts are not the game's and depths are bounds.
    pub sampled: c_int,
    /// The nodes in all levels.
    pub nodes: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// The nodes of level 0.
    pub roots: u64,
    /// If those are every position of up to so many pieces, that number, and otherwise 0.
    pub pieces: u32,
    /// Not 0 if it has solved values.
    pub solved: c_int,
    /// Not 0 if it keeps only the positions of a file. It then counts as sampled too.
    pub partial: c_int,
    /// How many columns it has.
    pub columns: u32,
    /// Not 0 if each node stands for a position and all its images.
    pub symmetry: u64,
}

/// A level in figures.
#[repr(C)]
pub struct PlytreeLevel {
    /// Set it to `sizeof(PlytreeLevel)` before the call.
    pub size: usize,
    /// The id of its first node. The others follow.
    pub first_id: u64,
    /// Its nodes.
    pub nodes: u64,
    /// The edges that leave the level before, those to known positions too.
    pub edges_in: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// How long it took to make.
    pub seconds: f64,
}

/// The figures of a tree.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_stats(
    tree: Option<&PlytreeTree>,
    stats: *mut PlytreeStats,
) -> PlytreeStatus {
    guard(|| {
        let found = non_null(tree, "tree")?.tree.stats()?;
        let status = match found.status {
            Status::Complete => PlytreeTreeStatus::PlytreeTreeComplete,
            Status::Exhausted => PlytreeTreeStatus::PlytreeTreeExhausted,
            Status::Running => PlytreeTreeStatus::PlytreeTreeRunning,
            _ => PlytreeTreeStatus::PlytreeTreeStopped,
        };
        let figures = PlytreeStats {
            size: 0,
            status,
            levels: found.levels.len() as u32,
            level_dedup: (found.dedup == Dedup::Level).into(),
            sampled: found.sampled.into(),
            nodes: found.nodes,
            bytes: found.bytes,
            roots: found.levels.first().map_or(0, |roots| roots.nodes),
            pieces: found.pieces.unwrap_or(0),
            solved: found.solved.into(),
            partial: found.partial.into(),
            columns: found.columns.len() as u32,
            symmetry: found.symmetry.into(),
        };
        // SAFETY: it is null or begins with its size.
        unsafe { write_sized(stats, &figures, "stats") }
    })
}

/// The figures of the level at `depth`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_level(
    tree: Option<&PlytreeTree>,
    depth: u32,
    level: *mut PlytreeLevel,
) -> PlytreeStatus {
    guard(|| {
        let levels = non_null(tree, "tree")?.tree.stats()?.levels;
        let &LevelStats { nodes, edges_in, bytes, seconds, .. } =
            levels.get(depth as usize).ok_or_else(|| Failure::no_level(depth))?;
        let first_id = levels[..depth as usize].iter().map(|level| level.nodes).sum();
        // SAFETY: it is null or begins with its size.
        unsafe {
            write_sized(
                level,
                &PlytreeLevel { size: 0, first_id, nodes, edges_in, bytes, seconds },
                "level",
            )
        }
    })
}
