//! Following a line of moves through a tree.

use plytree_engine::Key;

use crate::job::Result;
use crate::tree::{Node, Tree};

/// Where a line starts unless a position is given: at the tree's first root.
pub fn default_start(tree: &Tree) -> Result<Key> {
    Ok(tree.node(0)?.map_or_else(|| tree.rules().start(), |root| root.key))
}

/// The position that a line starts from, as a tree has it.
///
/// Under level dedup a position has a node in every level that reaches it. The one that a line
/// leads to lies as many levels below the origin as the line has plies.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    tree: &'a Tree,
    id: Option<u64>,
    depth: Option<u32>,
}

impl<'a> Origin<'a> {
    /// The shallowest node of `key`, which the tree need not have.
    pub fn new(tree: &'a Tree, key: &[u64]) -> Result<Origin<'a>> {
        Ok(Origin::at(tree, tree.find(key)?.as_ref()))
    }

    pub(super) fn at(tree: &'a Tree, node: Option<&Node>) -> Origin<'a> {
        Origin { tree, id: node.map(|node| node.id), depth: node.map(|node| node.depth) }
    }

    pub(super) fn id(&self) -> Option<u64> {
        self.id
    }

    /// The node of `key`, which is reached from here in so many `plies`. If the tree lacks the
    /// origin, it is the shallowest node of `key`.
    pub fn find_after(&self, plies: u32, key: &[u64]) -> Result<Option<Node>> {
        match self.depth {
            Some(depth) => self.tree.find_after(depth + plies, key),
            None => self.tree.find(key),
        }
    }
}
