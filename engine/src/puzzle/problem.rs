//! A puzzle: a chess position and its solution.

use std::sync::Arc;

use cozy_chess::{Board, Move};

use super::prover::after;
use crate::games::chess::{self, Chess, Position};
use crate::rules::{Error, Game, Key, Outcome, Result, Rules};

/// The longest puzzle that is composed, in moves.
pub const MAX_MATE: u32 = 5;

/// The rules that the keys and moves of every puzzle belong to: those of chess.
pub fn rules() -> Arc<dyn Rules> {
    Chess.into_rules()
}

/// A position, and how the side to move wins it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    /// A key of chess.
    pub key: Key,
    /// The moves to mate, unless the solution ends in something less.
    pub mate_in: Option<u32>,
    /// The moves of both sides, as UCI text.
    pub solution: Vec<String>,
    /// Other first moves that its source calls right.
    pub alternatives: Vec<String>,
}

impl Puzzle {
    /// A puzzle whose solution is taken on trust. Its moves must be legal.
    pub fn new(key: Key, solution: &[&str]) -> Result<Puzzle> {
        let mut position = Chess.decode(&key);
        let mut moves = Vec::new();
        if solution.len().is_multiple_of(2) {
            return Err(Error::Input(
                "a solution begins and ends with a move of the solver's".into(),
            ));
        }
        for text in solution {
            let mv = Chess.parse_move(&position, text)?;
            moves.push(mv.0);
            position = Chess.play(&position, &mv);
        }
        Ok(Puzzle::from_line(&Chess.decode(&key).0, &moves))
    }

    /// The puzzle whose solution is `line`, which must be legal.
    pub(super) fn from_line(board: &Board, line: &[Move]) -> Puzzle {
        let mut position = Position(board.clone());
        let mut key = vec![0; Chess.key_words()];
        Chess.encode(&position, &mut key);
        let play = |&mv: &Move| {
            let text = Chess.move_text(&position, &chess::Move(mv));
            position.0 = after(&position.0, mv);
            text
        };
        let solution = Vec::from_iter(line.iter().map(play));
        let is_mate = Chess.outcome(&position) == Ok(Some(Outcome::Loss));
        Puzzle {
            key,
            mate_in: is_mate.then_some(line.len().div_ceil(2) as u32),
            solution,
            alternatives: Vec::new(),
        }
    }
}
