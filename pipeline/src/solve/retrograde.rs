//! The retrograde passes, which propagate results from nodes to their predecessors.
//!
//! Both passes apply one rule. A side wins a node if it is to move there and wins *one* successor,
//! or if its opponent is to move and it wins *every* successor. For the second case each node
//! counts its unresolved successors: the stored ones that are not yet proven lost for the side
//! to move.
//!
//! # Example
//!
//! ```text
//! A (White to move) --> B (Black to move) --> D (game over: White has lost)
//!                   \-> C (Black to move) --> E (game over: drawn)
//! ```
//!
//! [`Retrograde::prove_wins`] works outwards from the ends of the game, a ply in each round:
//!
//! - Round 0 propagates D, which Black wins. Black is to move at B, so B is a win in 1.
//! - Round 1 propagates B. White is to move at A, so A's unresolved successors fall from 2 to 1.
//!   That decides nothing, and the pass ends.
//!
//! Neither side can force a win from A or C. If the tree lacks no position, they are draws.
//!
//! Now let C have another move, to a position that the tree lacks. The first pass ends just as
//! before, but that move might win for Black, so "undecided" no longer means "drawn".
//! [`Retrograde::mark_possible_wins`] separates the two. It runs once for each side, and assumes
//! that the side wins every missing position:
//!
//! - For White it marks nothing, because Black can avoid the missing position by moving to E.
//! - For Black it marks C. A's unresolved successors then fall from 1 to 0, so it marks A too.
//!
//! A and C get no value. Had neither side marked them, no missing position could give either side a
//! win, and they would be proven draws.

use plytree_engine::{Outcome, Side};

use super::predecessors::{Predecessors, Tagged};
use super::state::{MAX_COUNTER, State};
use crate::job::{Error, Monitor, PAGE, PagedArray, Phase, Result};

pub(super) struct Retrograde<'a> {
    pub(super) states: PagedArray<State>,
    pub(super) predecessors: Predecessors,
    pub(super) nodes: u64,
    /// How many updates of predecessors are collected before they are applied.
    pub(super) batch_updates: usize,
    pub(super) monitor: &'a Monitor<'a>,
}

impl Retrograde<'_> {
    /// Decides every node that one side wins whatever lies outside the tree.
    ///
    /// Rounds go by distance, so a win takes its shortest line and a loss its longest.
    pub(super) fn prove_wins(&mut self) -> Result<()> {
        self.monitor.begin(0, Phase::Solve, 0, self.nodes)?;
        let mut pages = self.all_pages();
        for distance in 0..MAX_COUNTER {
            let winner_of = |state: &mut State| state.winner_at(distance);
            pages = self.propagate(&pages, winner_of, |predecessor, winner| {
                // A move that leaves the tree might save the side to move, so no loss is proven.
                let is_decided = predecessor.outcome().is_none()
                    && predecessor.resolve_successor(winner)
                    && (winner == predecessor.turn() || !predecessor.has_missing_successor());
                if is_decided {
                    let outcome =
                        if winner == predecessor.turn() { Outcome::Win } else { Outcome::Loss };
                    predecessor.decide(outcome, distance + 1);
                }
                is_decided
            })?;
            if pages.is_empty() {
                return Ok(());
            }
        }
        Err(Error::Input(format!("solving takes games of at most {MAX_COUNTER} plies")))
    }

    /// Marks the undecided nodes that `side` would win if it won every position outside the tree.
    ///
    /// It goes on from the counts that [`Self::prove_wins`] left. It lowers them only where the
    /// opponent is to move, so the two sides' passes do not disturb each other.
    pub(super) fn mark_possible_wins(&mut self, side: Side) -> Result<()> {
        self.monitor.begin(0, Phase::Solve, 0, self.nodes)?;
        let mut pages = self.all_pages();
        // Start where `side` can leave the tree, and where its opponent must leave it or lose.
        for &page in &pages {
            for state in self.states.page(page)? {
                if state.has_missing_successor()
                    && (state.turn() == side || state.unresolved_successors() == 0)
                {
                    state.mark_possible_win(side);
                }
            }
            self.monitor.check_cancelled()?;
        }
        while !pages.is_empty() {
            let winner_of = |state: &mut State| state.take_pending(side).then_some(side);
            pages = self.propagate(&pages, winner_of, |predecessor, winner| {
                let is_marked = predecessor.outcome().is_none()
                    && !predecessor.is_possible_win(winner)
                    && predecessor.resolve_successor(winner);
                if is_marked {
                    predecessor.mark_possible_win(winner);
                }
                is_marked
            })?;
        }
        Ok(())
    }

    fn all_pages(&self) -> Vec<usize> {
        (0..self.nodes.div_ceil(PAGE as u64) as usize).collect()
    }

    /// Runs one round: propagates the new results in `pages` of the states to their predecessors,
    /// and returns the pages that hold new results for the next round.
    ///
    /// `winner_of` gives a node's winner if the node is due in this round. `update` applies that
    /// winner to a predecessor, and returns whether this gave the predecessor a result.
    fn propagate(
        &mut self,
        pages: &[usize],
        winner_of: impl Fn(&mut State) -> Option<Side>,
        update: impl Fn(&mut State, Side) -> bool,
    ) -> Result<Vec<usize>> {
        let Retrograde { states, predecessors, batch_updates, monitor, .. } = self;
        let mut is_changed = Vec::new();
        let mut apply = |states: &mut PagedArray<State>, updates: &mut Vec<Update>| {
            // In order of id, a batch loads each spilled page once at most.
            if !states.fits() {
                updates.sort_unstable();
            }
            for next in updates.drain(..) {
                if update(states.at(next.predecessor())?, next.winner()) {
                    let page = next.predecessor() as usize / PAGE;
                    is_changed.resize(is_changed.len().max(page + 1), false);
                    is_changed[page] = true;
                }
            }
            monitor.check_cancelled()
        };
        let mut due = Vec::new();
        let mut updates = Vec::new();
        for &page in pages {
            let nodes = ((page * PAGE) as u64..).zip(states.page(page)?);
            due.clear();
            due.extend(nodes.filter_map(|(id, state)| Some(Tagged { id, tag: winner_of(state)? })));
            predecessors.for_each(&due, |predecessor, winner| {
                updates.push(Update::new(predecessor, winner));
                if updates.len() < *batch_updates { Ok(()) } else { apply(states, &mut updates) }
            })?;
            monitor.advance(due.len() as u64)?;
        }
        apply(states, &mut updates)?;
        Ok((0..is_changed.len()).filter(|&page| is_changed[page]).collect())
    }
}

/// A predecessor's id and the winner of one of its successors, in a word that sorts by the id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Update(u64);

impl Update {
    fn new(predecessor: u64, winner: Side) -> Update {
        Update(2 * predecessor + winner as u64)
    }

    fn predecessor(self) -> u64 {
        self.0 / 2
    }

    fn winner(self) -> Side {
        Side::BOTH[self.0 as usize % 2]
    }
}
