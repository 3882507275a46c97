//! Following a line of moves through a tree.

use plytree_engine::Key;
use plytree_engine::text::Line;

use crate::job::Result;
use crate::tree::{Node, Tree};

/// Where a line starts unless a position is given: at the tree's first root.
pub fn default_start(tree: &Tree) -> Result<Key> {
    let stored = tree.node(0)?.map(|root| root.key);
    Ok(tree.given_root().or(stored).unwrap_or_else(|| tree.rules().start()))
}

/// Where the line of `moves` starts unless a position is given.
///
/// A tree of many roots has no first one that a user would think of. There it is the game's usual
/// position, if the tree holds that, unless the first move can be played only from [`default_start`].
pub fn start_of_line(tree: &Tree, moves: &str) -> Result<Key> {
    let rules = &**tree.rules();
    let first_root = default_start(tree)?;
    let has_one_root = tree.level(0).is_none_or(|roots| roots.end == 1);
    if has_one_root || moves.trim().is_empty() || tree.find(&rules.start())?.is_none() {
        return Ok(first_root);
    }
    let fits =
        |start: &Key| !Line::play(rules, start.clone(), moves).is_err_and(|error| error.ply == 1);
    Ok(if !fits(&rules.start()) && fits(&first_root) { first_root } else { rules.start() })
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
