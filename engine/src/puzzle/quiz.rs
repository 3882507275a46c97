//! Judges the moves of someone who is solving a puzzle.

use super::patience::Patience;
use super::problem::{MAX_MATE, Puzzle, rules};
use super::prover::{ANY, Prover, SMALL_TABLE, after};
use crate::games::chess::Chess;
use crate::rules::{Error, Game, Record, Result};

/// A puzzle that someone is solving.
#[derive(Clone, Debug)]
pub struct Quiz {
    record: Record,
    /// What is left of the solution.
    rest: Vec<String>,
    is_mate: bool,
    /// The other moves that are right at the start.
    alternatives: Vec<String>,
}

/// What a legal move is worth in a [`Quiz`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is not played.
    Wrong,
    /// It is played, and answered with this move.
    Right(String),
    /// It is played, and is the last.
    Solved,
}

impl Quiz {
    /// The puzzle at its start.
    pub fn new(puzzle: &Puzzle) -> Quiz {
        let record = Record::new(rules(), puzzle.key.clone());
        Quiz {
            record,
            rest: puzzle.solution.clone(),
            is_mate: puzzle.mate_in.is_some(),
            alternatives: puzzle.alternatives.clone(),
        }
    }

    /// The moves so far.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The solution from here on.
    pub fn solution(&self) -> &[String] {
        &self.rest
    }

    /// Judges a move. Any mate is right, and so is any move that mates as soon as the solution's
    /// does. One of the puzzle's alternatives solves it at once. Text that is no legal move is an
    /// error, and so is running out of `patience`.
    pub fn play(&mut self, text: &str, patience: Patience) -> Result<Verdict> {
        let position = Chess.decode(self.record.position());
        let mv = Chess.parse_move(&position, text)?;
        let text = Chess.move_text(&position, &mv);
        let left = self.rest.len().div_ceil(2) as u32;
        if self.rest.first() != Some(&text) {
            let moves = if self.is_mate { left.clamp(1, MAX_MATE) } else { 1 };
            let timer = patience.timer();
            let mut prover = Prover::new(SMALL_TABLE, &timer);
            let line = prover.attack(&position.0, mv.0, moves, ANY).then(|| {
                [vec![mv.0], prover.defence(&after(&position.0, mv.0), moves - 1)].concat()
            });
            if prover.has_stopped {
                return Err(Error::Resource(format!("there was no time to judge {text}")));
            }
            self.rest = match line {
                Some(line) => Puzzle::from_line(&position.0, &line).solution,
                None if self.record.moves().is_empty() && self.alternatives.contains(&text) => {
                    vec![text]
                }
                None => return Ok(Verdict::Wrong),
            };
        }
        let played = Vec::from_iter(self.rest.drain(..self.rest.len().min(2)));
        played.iter().try_for_each(|text| self.record.play(text).map(drop))?;
        Ok(played.into_iter().nth(1).map_or(Verdict::Solved, Verdict::Right))
    }
}
