//! The shortest mate in a given position.

use super::patience::Patience;
use super::problem::Puzzle;
use super::prover::{ANY, MAX_PROOF, Prover, SMALL_TABLE};
use crate::games::chess::Chess;
use crate::rules::{Error, Game, Result};

/// What [`prove`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// The shortest mate, against the longest defence.
    pub mate: Option<Puzzle>,
    /// There is no mate in so many moves. It is all that were asked for, unless there is a mate or
    /// patience ran out.
    pub none_within: u32,
    /// The attacker's moves that were tried.
    pub nodes: u64,
}

/// Seeks the shortest mate within `moves` for the side to move in a `key` of chess.
pub fn prove(key: &[u64], moves: u32, patience: Patience) -> Result<Proof> {
    if !(1..=MAX_PROOF).contains(&moves) {
        return Err(Error::Input(format!(
            "a mate is sought in 1 to {MAX_PROOF} moves, not {moves}"
        )));
    }
    let board = Chess.decode(key).0;
    let must_stop = patience.timer();
    // The table grows fourfold with each move past the third, up to 64 MiB.
    let table_bytes = SMALL_TABLE << (2 * moves.saturating_sub(3)).min(10);
    let mut prover = Prover::new(table_bytes, &must_stop);
    let mut mate = None;
    let mut none_within = 0;
    while none_within < moves && mate.is_none() && !prover.has_stopped {
        let length = none_within + 1;
        // A mate by checks alone is far quicker to find, so that is tried first.
        if [0, ANY].into_iter().any(|quiet| prover.mates(&board, length, quiet)) {
            let line = prover.line(&board, length);
            mate = (!prover.has_stopped).then(|| Puzzle::from_line(&board, &line));
        } else if !prover.has_stopped {
            none_within = length;
        }
    }
    Ok(Proof { mate, none_within, nodes: prover.nodes })
}
