//! [`MoveTree`] and its nodes: how a tree in memory is laid out and read. [`grow`](super::grow)
//! fills it.

use std::fmt;

use crate::rules::{Error, Game, Result};

/// A game's tree in memory. Nodes are numbered breadth-first, in the order of the rules' moves.
///
/// It keeps a packed position and two numbers for each node. Moves come from the rules again when
/// they are asked for.
pub struct MoveTree<G> {
    pub(super) game: G,
    pub(super) keys: Vec<u64>,
    pub(super) parents: Vec<u32>,
    /// Where the edges of each expanded node start, and last where they end.
    pub(super) first_edges: Vec<u32>,
    /// Where each edge leads, if transpositions are merged. Otherwise edge `n` leads to node `n +
    /// 1`.
    pub(super) targets: Option<Vec<u32>>,
    /// Where each level starts, and last where they end.
    pub(super) levels: Vec<u32>,
}

impl<G: Game> MoveTree<G> {
    /// The game.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// How many nodes there are.
    pub fn size(&self) -> usize {
        self.parents.len()
    }

    /// The deepest level that has a node.
    pub fn depth(&self) -> u32 {
        self.levels.len() as u32 - 2
    }

    /// The first position.
    pub fn root(&self) -> Node<'_, G> {
        Node { tree: self, id: 0 }
    }

    /// The node with this number.
    pub fn node(&self, id: usize) -> Option<Node<'_, G>> {
        (id < self.size()).then_some(Node { tree: self, id: id as u32 })
    }

    /// The nodes at `depth`. Unless transpositions are merged, there are as many as the perft.
    pub fn level(&self, depth: u32) -> impl ExactSizeIterator<Item = Node<'_, G>> {
        span(&self.levels, depth).map(|id| Node { tree: self, id })
    }

    pub(super) fn key(&self, id: u32) -> &[u64] {
        &self.keys[id as usize * self.game.key_words()..][..self.game.key_words()]
    }
}

impl<G: Game> fmt::Debug for MoveTree<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "MoveTree({} nodes of {}, to depth {})",
            self.size(),
            self.game.name(),
            self.depth()
        )
    }
}

/// The range from `starts[place]` to the next start, or an empty one if there is no such pair.
fn span(starts: &[u32], place: u32) -> std::ops::Range<u32> {
    match starts.get(place as usize..) {
        Some(&[start, end, ..]) => start..end,
        _ => 0..0,
    }
}

/// A place in a [`MoveTree`].
pub struct Node<'a, G> {
    tree: &'a MoveTree<G>,
    id: u32,
}

impl<G> Clone for Node<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Node<'_, G> {}

impl<G: Game> fmt::Debug for Node<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Node({}, {})", self.id, self.tree.game.position_text(&self.position()))
    }
}

impl<'a, G: Game> Node<'a, G> {
    /// Its number. The root's is 0.
    pub fn id(self) -> usize {
        self.id as usize
    }

    /// The plies from the root.
    pub fn depth(self) -> u32 {
        self.tree.levels.partition_point(|&start| start <= self.id) as u32 - 1
    }

    /// Its position.
    pub fn position(self) -> G::Position {
        self.tree.game.decode(self.tree.key(self.id))
    }

    /// The first node that leads to it. The root has none.
    pub fn parent(self) -> Option<Self> {
        (self.id > 0).then(|| Node { id: self.tree.parents[self.id()], ..self })
    }

    /// Where each of its [`moves`](Node::moves) leads. The last level is not expanded, and has
    /// none.
    pub fn children(self) -> impl ExactSizeIterator<Item = Node<'a, G>> {
        span(&self.tree.first_edges, self.id).map(move |edge| {
            let id = self.tree.targets.as_ref().map_or(edge + 1, |targets| targets[edge as usize]);
            Node { id, ..self }
        })
    }

    /// Its legal moves, in the order of its children.
    pub fn moves(self) -> Result<Vec<G::Move>> {
        let mut moves = Vec::new();
        self.tree.game.moves(&self.position(), |mv| moves.push(mv))?;
        Ok(moves)
    }

    /// The move to it from its parent.
    pub fn last_move(self) -> Result<Option<G::Move>> {
        let Some(parent) = self.parent() else { return Ok(None) };
        let mut edges = parent.children().zip(parent.moves()?);
        let played = edges.find(|(child, _)| child.id == self.id).map(|(_, mv)| mv);
        let is_right =
            |mv: &G::Move| self.tree.game.play(&parent.position(), mv) == self.position();
        let changed =
            || Error::Rules("a position's moves have changed since the tree was made".into());
        played.filter(is_right).map(Some).ok_or_else(changed)
    }

    /// The moves to it from the root.
    pub fn line(self) -> Result<Vec<G::Move>> {
        let nodes = std::iter::successors(Some(self), |node| node.parent());
        let mut line =
            nodes.filter_map(|node| node.last_move().transpose()).collect::<Result<Vec<_>>>()?;
        line.reverse();
        Ok(line)
    }
}
