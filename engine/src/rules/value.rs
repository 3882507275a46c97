//! The proved value of a position, as solvers and searches report it.

use std::fmt;

use super::Outcome;

/// What a position is proved to be worth to the side to move. Endless play is a draw, and draws by
/// a count of moves are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Value {
    /// The result with best play.
    pub outcome: Outcome,
    /// The most plies to the end, if the winner hurries and the loser delays. A draw has none.
    pub distance: Option<u32>,
}

impl Value {
    /// A draw ignores `distance`.
    pub fn new(outcome: Outcome, distance: u32) -> Value {
        Value { outcome, distance: (outcome != Outcome::Draw).then_some(distance) }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outcome.fmt(f)?;
        self.distance.iter().try_for_each(|distance| write!(f, " in {distance}"))
    }
}
