//! Scores, in which any proved result outweighs any evaluation.

use crate::rules::{Outcome, Value};

/// The score of a game that is won now. A win in n plies scores n less.
pub const WIN: i32 = 1_000_000_000;

pub(super) const INFINITE: i32 = WIN + 1;

/// Evaluations are clamped to this, so that any greater score is a proved result.
pub(super) const MAX_EVALUATION: i32 = WIN / 2;

/// The score of a value that lies `ply` plies from the root.
pub(super) fn of(value: Value, ply: u32) -> i32 {
    (value.outcome as i32 - 1) * (WIN - (value.distance.unwrap_or(0) + ply) as i32)
}

/// The win or loss that a score stands for.
pub(super) fn proof(score: i32) -> Option<Value> {
    (score.abs() > MAX_EVALUATION)
        .then(|| Value::new(Outcome::of_lead(score), (WIN - score.abs()) as u32))
}

/// The same score as seen from `plies` plies further along its line, where a proved end is that
/// much nearer. An evaluation does not change.
pub(super) fn nearer(score: i32, plies: i32) -> i32 {
    if score.abs() > MAX_EVALUATION { score + score.signum() * plies } else { score }
}
