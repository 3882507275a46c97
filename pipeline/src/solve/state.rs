//! What is known of a node, or of a move, while its part is being solved.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use plytree_engine::{Outcome, Value};
use plytree_storage::Number;

use super::Counts;
use crate::tree::SolvedValues;

/// The longest win, in plies.
pub(super) const MAX_DISTANCE: u32 = (1 << 24) - 1;

const UNDECIDED: u32 = 1 << 31;
/// The mover wins if it wins every position that the tree lacks.
const MAY_WIN: u32 = 1 << 30;
/// The mover loses if it loses them all.
const MAY_LOSE: u32 = 1 << 29;
const DOUBTS: u32 = MAY_WIN | MAY_LOSE;

/// What a position or a move is worth to the mover.
///
/// A win or a loss is its distance, above a bit that is set for a win. Anything else has [`UNDECIDED`]
/// set, and is a draw unless it has [`DOUBTS`] too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Verdict(u32);

impl Verdict {
    pub(super) const DRAW: Verdict = Verdict(UNDECIDED);
    pub(super) const WIN_IN_ONE: Verdict = Verdict(1 << 1 | 1);
    /// That of a position which the tree lacks.
    pub(super) const UNKNOWN: Verdict = Verdict(UNDECIDED | DOUBTS);

    pub(super) fn at_end(outcome: Outcome) -> Verdict {
        match outcome {
            Outcome::Draw => Verdict::DRAW,
            _ => Verdict(u32::from(outcome == Outcome::Win)),
        }
    }

    #[inline]
    pub(super) fn is_decided(self) -> bool {
        self.0 & UNDECIDED == 0
    }

    /// The plies to the end. If it is not decided, that is far above [`MAX_DISTANCE`].
    #[inline]
    pub(super) fn distance(self) -> u32 {
        self.0 >> 1
    }

    /// What a move to a position of this verdict is worth: first if it keeps the turn, and then if it
    /// passes it.
    #[inline]
    pub(super) fn of_moves_here(self) -> [Verdict; 2] {
        if self.is_decided() {
            [Verdict(self.0 + 2), Verdict((self.0 + 2) ^ 1)]
        } else {
            [self, Verdict(UNDECIDED | (self.0 & MAY_WIN) >> 1 | (self.0 & MAY_LOSE) << 1)]
        }
    }

    #[inline]
    fn value(self) -> Option<Value> {
        if self.is_decided() {
            Some(Value::new(
                if self.0 & 1 == 1 { Outcome::Win } else { Outcome::Loss },
                self.distance(),
            ))
        } else {
            (self.0 & DOUBTS == 0).then(|| Value::new(Outcome::Draw, 0))
        }
    }

    #[inline]
    pub(super) fn count_in(self, counts: &mut Counts) {
        if let Some(value) = self.value() {
            counts[value.outcome as usize] += 1;
        }
    }

    /// What the draft holds for it, which is never 0: its value, or else its doubts in place of a distance.
    #[inline]
    pub(super) fn number(self) -> Number {
        let doubts = (self.0 & DOUBTS) / MAY_LOSE;
        Number::from(SolvedValues::encode(self.value()) | u64::from(doubts) << 2)
    }

    /// The inverse of [`Verdict::number`]. A node that is not yet solved has none.
    #[inline]
    pub(super) fn of_number(number: Number) -> Option<Verdict> {
        let verdict = match SolvedValues::decode(number as u64) {
            Some(Value { outcome, distance: Some(plies), .. }) => {
                plies << 1 | u32::from(outcome == Outcome::Win)
            }
            Some(_) => UNDECIDED,
            None => UNDECIDED | ((number as u32 >> 2) * MAY_LOSE),
        };
        (number != 0).then_some(Verdict(verdict))
    }
}

/// A node of the part in hand.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct State {
    /// While it is undecided, its low bits hold the slowest loss among its moves so far.
    pub(super) verdict: Verdict,
    /// Its moves that are not known to lose.
    open_moves: u32,
}

impl State {
    pub(super) fn new(verdict: Verdict, moves: u32) -> State {
        State { verdict, open_moves: moves }
    }

    /// Takes note of a move that is won or lost. A win may yet give way to a quicker one.
    #[inline]
    pub(super) fn learn(&mut self, Verdict(of_move): Verdict) {
        let own = self.verdict.0;
        let is_win = of_move & 1 == 1;
        self.open_moves -= u32::from(!is_win);
        let slowest_loss =
            own.max(UNDECIDED | of_move) ^ (UNDECIDED * u32::from(self.open_moves == 0));
        let after_loss = select_unpredictable(self.verdict.is_decided(), own, slowest_loss);
        self.verdict.0 = select_unpredictable(is_win, own.min(of_move), after_loss);
    }

    /// Takes note of a move that is in doubt, once every win and loss is known. Returns the doubts that
    /// this adds to the node's own, if any.
    pub(super) fn doubt(&mut self, Verdict(of_move): Verdict) -> Option<Verdict> {
        if self.verdict.is_decided() {
            return None;
        }
        self.open_moves -= u32::from(of_move & MAY_LOSE != 0);
        let added =
            (of_move & MAY_WIN | (MAY_LOSE * u32::from(self.open_moves == 0))) & !self.verdict.0;
        self.verdict.0 |= added;
        (added != 0).then_some(Verdict(UNDECIDED | added))
    }
}
