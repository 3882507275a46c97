//! All that the retrograde passes keep for a node, packed into 32 bits so that large trees fit in
//! memory.

use bytemuck::{Pod, Zeroable};
use plytree_engine::{Outcome, Side, Value};

/// The mask of the counter, and so the limit on a node's successors and on a distance.
pub(super) const MAX_COUNTER: u32 = (1 << 24) - 1;

const BLACK_TO_MOVE: u32 = 1 << 24;
/// The node is undecided, and has a move to a position that the tree lacks.
const MISSING_SUCCESSOR: u32 = 1 << 25;
/// Two bits: an index into [`OUTCOMES`].
const OUTCOME_SHIFT: u32 = 26;
/// Two bits, one for each side: it wins here if it wins every position that the tree lacks.
const POSSIBLE_WIN_SHIFT: u32 = 28;
/// Two bits, one for each side: its possible win is not yet propagated to the predecessors.
const PENDING_SHIFT: u32 = 30;

/// The flags above, over a 24-bit counter. While the node is undecided, the counter holds its
/// unresolved successors. Once it is decided, the counter holds its distance in plies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct State(u32);

impl State {
    pub(super) fn new(turn: Side, successors: u32, any_missing: bool) -> State {
        State(
            successors
                | (BLACK_TO_MOVE * turn as u32)
                | (MISSING_SUCCESSOR * u32::from(any_missing)),
        )
    }

    pub(super) fn turn(self) -> Side {
        Side::BOTH[usize::from(self.0 & BLACK_TO_MOVE != 0)]
    }

    pub(super) fn has_missing_successor(self) -> bool {
        self.0 & MISSING_SUCCESSOR != 0
    }

    /// How many stored successors of an undecided node may still save the side to move.
    pub(super) fn unresolved_successors(self) -> u32 {
        self.counter()
    }

    fn counter(self) -> u32 {
        self.0 & MAX_COUNTER
    }

    pub(super) fn outcome(self) -> Option<Outcome> {
        OUTCOMES[(self.0 >> OUTCOME_SHIFT & 3) as usize]
    }

    /// Sets the outcome for the side to move, and clears the flags of an undecided node.
    pub(super) fn decide(&mut self, outcome: Outcome, distance: u32) {
        self.0 = self.0 & BLACK_TO_MOVE | (outcome as u32 + 1) << OUTCOME_SHIFT | distance;
    }

    /// The winner, if the node is won or lost in exactly `distance` plies.
    #[inline]
    pub(super) fn winner_at(self, distance: u32) -> Option<Side> {
        // The low bit of the outcome is set for a loss or a win, so one comparison tests both.
        let is_due = self.0 & (1 << OUTCOME_SHIFT | MAX_COUNTER) == 1 << OUTCOME_SHIFT | distance;
        is_due
            .then(|| if self.outcome() == Some(Outcome::Win) { self.turn() } else { !self.turn() })
    }

    /// Records that `winner` wins a successor. Returns whether it then wins here too, as far as
    /// stored successors go: it is to move, or its opponent has no unresolved successor left.
    #[inline]
    pub(super) fn resolve_successor(&mut self, winner: Side) -> bool {
        self.0 -= u32::from(winner != self.turn());
        winner == self.turn() || self.unresolved_successors() == 0
    }

    pub(super) fn is_possible_win(self, side: Side) -> bool {
        self.0 >> POSSIBLE_WIN_SHIFT >> side as u32 & 1 == 1
    }

    /// Marks a possible win, which is pending until it is propagated.
    pub(super) fn mark_possible_win(&mut self, side: Side) {
        self.0 |= (1 << POSSIBLE_WIN_SHIFT | 1 << PENDING_SHIFT) << side as u32;
    }

    /// Clears the pending flag of `side`, and returns whether it was set.
    #[inline]
    pub(super) fn take_pending(&mut self, side: Side) -> bool {
        let pending = self.0 & 1 << PENDING_SHIFT << side as u32;
        self.0 ^= pending;
        pending != 0
    }

    /// The value after the last pass. An undecided node is a draw if neither side can possibly win
    /// it, and otherwise has no value.
    pub(super) fn value(self) -> Option<Value> {
        let is_draw = Side::BOTH.iter().all(|&side| !self.is_possible_win(side));
        self.outcome()
            .or(is_draw.then_some(Outcome::Draw))
            .map(|outcome| Value::new(outcome, self.counter()))
    }
}

const OUTCOMES: [Option<Outcome>; 4] =
    [None, Some(Outcome::Loss), Some(Outcome::Draw), Some(Outcome::Win)];
