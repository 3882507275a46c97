//! What trees in memory and on disk both give.

use crate::moves::PlytreeMove;
use crate::position::PlytreePosition;

/// As an id: there is no such node.
pub const PLYTREE_NO_NODE: u64 = 0xffff_ffff_ffff_ffff;

/// A node of an expansion or of a stored tree. It is a value.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlytreeNode {
    /// Ids count from 0, level by level.
    pub id: u64,
    /// The lowest id in the level before that leads to it, or `PLYTREE_NO_NODE` at a root.
    pub parent: u64,
    /// The plies from a root.
    pub depth: u32,
    /// Its position.
    pub position: PlytreePosition,
}

/// A move, and the node that it leads to. It is a value.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlytreeEdge {
    /// The node, or `PLYTREE_NO_NODE` if the move leaves the tree.
    pub id: u64,
    /// The move.
    pub played: PlytreeMove,
}
