//! A game's tree in memory, or as a stream of visits.
//!
//! ```
//! use plytree_engine::expansion::Expansion;
//! use plytree_engine::games::draughts::{Draughts, Russian};
//!
//! let tree = Expansion::new(Draughts(Russian)).merge_transpositions(true).tree(4)?;
//! assert_eq!(tree.level(4).len(), 805);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod grow;
mod tree;

pub use tree::{MoveTree, Node};

use crate::rules::{Error, Game, Result};
use crate::system::{Workers, default_memory};
use crate::traversal::depth_first::{self, Visitor};
pub use crate::traversal::depth_first::{Flow, MAX_DEPTH, Visit};

/// How a game is to be expanded.
#[derive(Clone, Debug)]
#[must_use]
pub struct Expansion<G: Game> {
    game: G,
    root: G::Position,
    threads: usize,
    memory_limit: u64,
    merge_transpositions: bool,
}

/// What [`Expansion::stream`] visited.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The nodes at each depth, from 0 to the deepest that was reached.
    pub visited: Vec<u64>,
    /// Whether the visitor stopped it.
    pub stopped: bool,
}

impl<G: Game> Expansion<G> {
    /// Every move sequence from the game's start, on all cores, in [`default_memory`].
    pub fn new(game: G) -> Self {
        let root = game.start();
        let threads = if game.is_parallel() { Workers::available() } else { 1 };
        Expansion {
            game,
            root,
            threads,
            memory_limit: default_memory(),
            merge_transpositions: false,
        }
    }

    /// Starts from `root` instead.
    pub fn from_position(self, root: G::Position) -> Self {
        Expansion { root, ..self }
    }

    /// Sets how many threads call the rules. One means the caller's own.
    pub fn threads(self, threads: usize) -> Self {
        Expansion { threads, ..self }
    }

    /// Sets the bytes that a tree may take.
    pub fn memory(self, bytes: u64) -> Self {
        Expansion { memory_limit: bytes, ..self }
    }

    /// Sets whether a tree has each position only once, at the least depth that reaches it. Moves
    /// may then lead to a node from several others, and back up the tree.
    pub fn merge_transpositions(self, merges: bool) -> Self {
        Expansion { merge_transpositions: merges, ..self }
    }

    /// Makes the tree to `depth`. It is the same for any number of threads.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if it would outgrow the limit, and any error of the rules.
    pub fn tree(self, depth: u32) -> Result<MoveTree<G>> {
        depth_first::check_depth(depth)?;
        grow::grow(self, depth)
    }

    /// Visits every move sequence to `depth`, depth-first, and keeps none. With one thread the
    /// order is preorder. With more, a node still comes before its children.
    ///
    /// # Errors
    /// Merging would have to remember every position, so it is refused. [`walk`](crate::walk) does
    /// as much of it as a bounded cache allows.
    pub fn stream(&self, depth: u32, visit: impl Fn(&Visit<G>) -> Flow + Sync) -> Result<Coverage> {
        if self.merge_transpositions {
            return Err(Error::Input(
                "a stream keeps no positions, so it cannot merge them".into(),
            ));
        }
        Workers::check(self.threads)?;
        let mut counters = Vec::from_iter(
            (0..self.threads).map(|_| Counter { visit: &visit, visited: Vec::new() }),
        );
        let stopped = depth_first::search(&self.game, self.root.clone(), depth, &mut counters)?;
        let at_depth =
            |depth: usize| counters.iter().filter_map(|counter| counter.visited.get(depth)).sum();
        Ok(Coverage {
            visited: (0..).map(at_depth).take_while(|&count| count > 0).collect(),
            stopped,
        })
    }
}

struct Counter<F> {
    visit: F,
    visited: Vec<u64>,
}

impl<G: Game, F: Fn(&Visit<G>) -> Flow + Send> Visitor<G> for Counter<F> {
    fn enter(&mut self, node: &Visit<G>) -> Flow {
        let depth = node.depth() as usize;
        if depth >= self.visited.len() {
            // With room to spare, so that two threads' counts do not share a cache line.
            self.visited.resize(depth + 32, 0);
        }
        self.visited[depth] += 1;
        (self.visit)(node)
    }
}
