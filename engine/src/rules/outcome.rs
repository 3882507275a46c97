//! Win, draw or loss, always as the side to move sees it.

use std::fmt;
use std::ops::Not;

/// How a game ends for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Outcome {
    /// The side to move has lost.
    Loss,
    /// Neither side has won.
    Draw,
    /// The side to move has won.
    Win,
}

impl Outcome {
    /// The result for a side that ends `lead` points ahead.
    pub(crate) fn of_lead(lead: i32) -> Outcome {
        [Outcome::Loss, Outcome::Draw, Outcome::Win][(lead.signum() + 1) as usize]
    }

    /// `loss`, `draw` or `win`.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Loss => "loss",
            Outcome::Draw => "draw",
            Outcome::Win => "win",
        }
    }
}

/// The result for the other side.
impl Not for Outcome {
    type Output = Outcome;

    fn not(self) -> Outcome {
        Outcome::of_lead(1 - self as i32)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
