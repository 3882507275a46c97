//! All that solving keeps for a node, in one word.

use bytemuck::{Pod, Zeroable};
use plytree_engine::{Outcome, Side, Value};

/// The most edges of a node, and the greatest distance.
pub(super) const MAX_NUMBER: u32 = (1 << 24) - 1;

const BLACK_TO_MOVE: u32 = 1 << 24;
/// Some of its moves leave the tree.
const OPEN: u32 = 1 << 25;
/// Two bits: zero, or one more than the outcome.
const OUTCOME_SHIFT: u32 = 26;
/// Two bits, one for each side: it could win if all that the tree lacks went its way.
const HOPE_SHIFT: u32 = 28;
/// Two bits: a hope that the node's parents have not yet heard of.
const NEWS_SHIFT: u32 = 30;

/// The low bits count the edges that may still save the side to move. Once the node is decided,
/// they are its distance.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct State(u32);

impl State {
    pub(super) fn new(turn: Side, edges: u32, is_open: bool) -> State {
        State(edges | (BLACK_TO_MOVE * turn as u32) | (OPEN * u32::from(is_open)))
    }

    pub(super) fn turn(self) -> Side {
        Side::BOTH[usize::from(self.0 & BLACK_TO_MOVE != 0)]
    }

    pub(super) fn is_open(self) -> bool {
        self.0 & OPEN != 0
    }

    pub(super) fn number(self) -> u32 {
        self.0 & MAX_NUMBER
    }

    pub(super) fn outcome(self) -> Option<Outcome> {
        OUTCOMES[(self.0 >> OUTCOME_SHIFT & 3) as usize]
    }

    pub(super) fn decide(&mut self, outcome: Outcome, distance: u32) {
        self.0 = self.0 & BLACK_TO_MOVE | (outcome as u32 + 1) << OUTCOME_SHIFT | distance;
    }

    /// Who wins it, if that takes exactly `distance` plies.
    #[inline]
    pub(super) fn winner_at(self, distance: u32) -> Option<Side> {
        // A loss and a win have this bit, and a draw has not.
        let is_due = self.0 & (1 << OUTCOME_SHIFT | MAX_NUMBER) == 1 << OUTCOME_SHIFT | distance;
        is_due
            .then(|| if self.outcome() == Some(Outcome::Win) { self.turn() } else { !self.turn() })
    }

    /// Hears that a child goes to `side`. Returns whether every move in the tree that the other
    /// side could choose here does.
    #[inline]
    pub(super) fn yields_to(&mut self, side: Side) -> bool {
        self.0 -= u32::from(side != self.turn());
        side == self.turn() || self.number() == 0
    }

    pub(super) fn has_hope(self, side: Side) -> bool {
        self.0 >> HOPE_SHIFT >> side as u32 & 1 == 1
    }

    pub(super) fn give_hope(&mut self, side: Side) {
        self.0 |= (1 << HOPE_SHIFT | 1 << NEWS_SHIFT) << side as u32;
    }

    #[inline]
    pub(super) fn take_news(&mut self, side: Side) -> bool {
        let news = self.0 & 1 << NEWS_SHIFT << side as u32;
        self.0 ^= news;
        news != 0
    }

    /// Once all is done: where neither side has any hope, it is a draw.
    pub(super) fn value(self) -> Option<Value> {
        let is_hopeless = Side::BOTH.iter().all(|&side| !self.has_hope(side));
        self.outcome()
            .or(is_hopeless.then_some(Outcome::Draw))
            .map(|outcome| Value::new(outcome, self.number()))
    }
}

const OUTCOMES: [Option<Outcome>; 4] =
    [None, Some(Outcome::Loss), Some(Outcome::Draw), Some(Outcome::Win)];
