//! Integers and floats alike as scores, which are compared and negated as integers.

use plytree_engine::Outcome;
use plytree_engine::search::WIN;
use plytree_storage::{ColumnType, DraftWriter, Number};

use crate::tree::Cell;

/// A value for the side to move. A float's magnitude is its bits, which are in the same order.
pub(super) type Score = i64;

/// No value. It is below every score.
pub(super) const NONE: Score = Score::MIN;

/// Stands in the draft for the value of an open node, until it has had one worked out.
pub(super) const OPEN: Number = DraftWriter::MAX;

/// Converts between scores and the numbers of a column of this type.
#[derive(Clone, Copy)]
pub(super) struct Scale(ColumnType);

impl Scale {
    pub(super) fn of(kind: ColumnType) -> Option<Scale> {
        matches!(kind, ColumnType::Integer | ColumnType::Float).then_some(Scale(kind))
    }

    /// An open node scores 0, as endless play does.
    #[inline]
    pub(super) fn score(self, number: Number) -> Score {
        match Cell::decode(self.0, number) {
            _ if number == OPEN => 0,
            Some(Cell::Integer(integer)) => integer.max(-Score::MAX),
            Some(Cell::Float(float)) => {
                float.abs().to_bits().cast_signed() * float.signum() as Score
            }
            _ => NONE,
        }
    }

    #[inline]
    pub(super) fn number(self, score: Score) -> Number {
        match self.0 {
            _ if score == NONE => 0,
            ColumnType::Float => {
                Cell::Float(f64::from_bits(score.unsigned_abs()).copysign(score as f64)).encode()
            }
            _ => Cell::Integer(score).encode(),
        }
    }

    pub(super) fn of_outcome(self, outcome: Outcome) -> Score {
        let points = match outcome {
            Outcome::Win => WIN,
            Outcome::Draw => 0,
            Outcome::Loss => -WIN,
        };
        self.score(Cell::Integer(points.into()).widened_to(self.0).encode())
    }
}
