//! Depth-first search of every move sequence, on several threads.
//!
//! This only steers. A [`Visitor`] on each thread does the work at a node, and says whether to go
//! deeper.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::rules::{Error, Game, Result};
use crate::system::Workers;

/// The deepest search in memory.
pub const MAX_DEPTH: u32 = 10_000;

/// Subtrees differ greatly in size, so each thread gets many.
const TASKS_PER_THREAD: usize = 64;

/// Where a search goes from a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Into its children.
    Continue,
    /// Past its children.
    Skip,
    /// Nowhere: the search ends, on every thread.
    Stop,
}

/// A node of a depth-first search, with the way to it.
#[derive(Debug)]
pub struct Visit<G: Game> {
    /// From the root to the node, so never empty.
    positions: Vec<G::Position>,
    moves: Vec<G::Move>,
}

impl<G: Game> Visit<G> {
    /// The node's position.
    pub fn position(&self) -> &G::Position {
        &self.positions[self.moves.len()]
    }

    /// The positions before it, from the root on.
    pub fn ancestors(&self) -> &[G::Position] {
        &self.positions[..self.moves.len()]
    }

    /// The moves from the root.
    pub fn line(&self) -> &[G::Move] {
        &self.moves
    }

    /// The plies from the root.
    pub fn depth(&self) -> u32 {
        self.moves.len() as u32
    }

    fn push(&mut self, game: &G, mv: G::Move) {
        self.positions.push(game.play(self.position(), &mv));
        self.moves.push(mv);
    }

    fn back_to(&mut self, depth: u32) {
        self.positions.truncate(depth as usize + 1);
        self.moves.truncate(depth as usize);
    }

    fn fork(&self) -> Visit<G> {
        Visit { positions: self.positions.clone(), moves: self.moves.clone() }
    }
}

/// One thread's part in a search.
pub(crate) trait Visitor<G: Game>: Send {
    fn enter(&mut self, node: &Visit<G>) -> Flow;

    /// Called when the node that was entered last turns out to have no move.
    fn dead_end(&mut self) {}
}

pub(crate) fn check_depth(depth: u32) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(Error::Input(format!(
            "a search goes to depth {MAX_DEPTH} at most, not {depth}"
        )));
    }
    Ok(())
}

/// Searches from `root` to `depth`, with a thread for each visitor. One visitor sees the nodes in
/// preorder. Returns whether a visitor stopped the search.
pub(crate) fn search<G: Game, V: Visitor<G>>(
    game: &G,
    root: G::Position,
    depth: u32,
    visitors: &mut [V],
) -> Result<bool> {
    check_depth(depth)?;
    let workers = Workers::new(visitors.len())?;
    let search = Traversal { game, depth, stopped: AtomicBool::new(false) };
    // The first levels go breadth-first, until there are subtrees enough to share.
    let mut tasks = vec![Visit { positions: vec![root], moves: Vec::new() }];
    while visitors.len() > 1 && (1..TASKS_PER_THREAD * visitors.len()).contains(&tasks.len()) {
        for node in std::mem::take(&mut tasks) {
            let mut moves = Vec::new();
            search.enter(&node, &mut visitors[0], &mut moves)?;
            tasks.extend(moves.into_iter().map(|(_, mv)| {
                let mut child = node.fork();
                child.push(game, mv);
                child
            }));
        }
    }
    let explore = |visitor: &mut V, task: usize| {
        search
            .explore(tasks[task].fork(), visitor)
            .inspect_err(|_| search.stopped.store(true, Relaxed))
    };
    workers.map(visitors, tasks.len(), explore)?;
    Ok(search.stopped.into_inner())
}

struct Traversal<'a, G> {
    game: &'a G,
    depth: u32,
    stopped: AtomicBool,
}

impl<G: Game> Traversal<'_, G> {
    /// Searches the subtree of `node`. The stack is explicit, since a line may be thousands of
    /// plies long.
    fn explore(&self, mut node: Visit<G>, visitor: &mut impl Visitor<G>) -> Result<()> {
        let mut pending = Vec::new();
        loop {
            let before = pending.len();
            self.enter(&node, visitor, &mut pending)?;
            if self.stopped.load(Relaxed) {
                return Ok(());
            }
            pending[before..].reverse();
            let Some((depth, mv)) = pending.pop() else { return Ok(()) };
            node.back_to(depth);
            node.push(self.game, mv);
        }
    }

    /// Visits `node`, and adds the moves to follow from it to `pending`, with its depth.
    #[inline]
    fn enter(
        &self,
        node: &Visit<G>,
        visitor: &mut impl Visitor<G>,
        pending: &mut Vec<(u32, G::Move)>,
    ) -> Result<()> {
        let flow = if self.stopped.load(Relaxed) { Flow::Stop } else { visitor.enter(node) };
        if flow == Flow::Stop {
            self.stopped.store(true, Relaxed);
        } else if flow == Flow::Continue && node.depth() < self.depth {
            let before = pending.len();
            self.game.moves(node.position(), |mv| pending.push((node.depth(), mv)))?;
            if pending.len() == before {
                visitor.dead_end();
            }
        }
        Ok(())
    }
}
