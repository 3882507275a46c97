//! A game in progress: its moves so far, and the draws that only its history can show.

use std::fmt;
use std::sync::Arc;

use super::{Error, Key, Outcome, Result, Rules, Side, Successor};

/// The most plies in a game.
pub const MAX_PLIES: usize = 10_000;

/// A game as it is played: unlike a position, it has a history, and so can be drawn by it.
#[derive(Clone)]
pub struct Record {
    rules: Arc<dyn Rules>,
    /// From the first to the present one.
    positions: Vec<Key>,
    moves: Vec<String>,
}

/// How a game has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ending {
    /// Who has won, unless it is a draw.
    pub winner: Option<Side>,
    /// The result, in a sentence.
    pub text: String,
}

impl Record {
    /// A game that begins at `start`.
    pub fn new(rules: Arc<dyn Rules>, start: Key) -> Record {
        Record { rules, positions: vec![start], moves: Vec::new() }
    }

    /// The game.
    pub fn rules(&self) -> &Arc<dyn Rules> {
        &self.rules
    }

    /// The position now.
    pub fn position(&self) -> &Key {
        &self.positions[self.moves.len()]
    }

    /// Every position, from the first to the present one.
    pub fn positions(&self) -> &[Key] {
        &self.positions
    }

    /// The positions before the present one.
    pub fn history(&self) -> &[Key] {
        &self.positions[..self.moves.len()]
    }

    /// The canonical text of each move.
    pub fn moves(&self) -> &[String] {
        &self.moves
    }

    /// Reads a move, checks it and plays it. A draw by history does not forbid that.
    pub fn play(&mut self, text: &str) -> Result<Successor> {
        if self.moves.len() >= MAX_PLIES {
            return Err(Error::Input(format!("a game has at most {MAX_PLIES} plies")));
        }
        let played = self.rules.play(self.position(), text)?;
        self.positions.push(played.key.clone());
        self.moves.push(played.text.clone());
        Ok(played)
    }

    /// Takes the last move back, and returns it.
    pub fn undo(&mut self) -> Option<String> {
        self.moves.pop().inspect(|_| self.positions.truncate(self.moves.len() + 1))
    }

    /// The result, once there is one.
    pub fn ending(&self) -> Result<Option<Ending>> {
        let rules = &self.rules;
        let key = self.position();
        let won =
            |side| Ending { winner: Some(side), text: format!("{} wins", rules.side_name(side)) };
        let drawn = |text| Ending { winner: None, text };
        Ok(match rules.outcome(key)? {
            Some(Outcome::Win) => Some(won(rules.to_move(key))),
            Some(Outcome::Loss) => Some(won(!rules.to_move(key))),
            Some(Outcome::Draw) => Some(drawn("A draw".into())),
            None if self.positions.iter().filter(|earlier| *earlier == key).count() >= 3 => {
                Some(drawn("A draw: the same position for the third time".into()))
            }
            None => rules.draw(&self.positions).map(|rule| drawn(format!("A draw: {rule}"))),
        })
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Record({}, {:?})", self.rules.position_text(&self.positions[0]), self.moves)
    }
}
