//! Lines of moves as people type them, such as `1. c3-d4 f6-e5 2. d4:f6`.

use super::play_text;
use crate::rules::{Error, Key, Record, Result, Rules};

/// A line of moves that has been played through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The position before the first move.
    pub start: Key,
    /// The position after the last.
    pub end: Key,
    /// How many moves there are, of both sides.
    pub plies: u32,
}

/// A move of a line that could not be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", self.place())]
#[non_exhaustive]
pub struct LineError {
    /// Which move, from 1.
    pub ply: u32,
    /// Why not.
    pub cause: Error,
}

impl LineError {
    fn new((ply, cause): (u32, Error)) -> LineError {
        LineError { ply, cause }
    }

    /// Which move, in the words of the message.
    #[doc(hidden)]
    pub fn place(&self) -> String {
        format!("ply {} of the line", self.ply)
    }
}

impl Line {
    /// Plays the moves of `text` from `start`. Spaces part them, unless the game lets them run together.
    /// Move numbers are ignored, and forced passes may be left out where records do so.
    pub fn play(rules: &dyn Rules, start: Key, text: &str) -> Result<Line, LineError> {
        let mut plies = play_text(rules, start.clone(), text).map_err(LineError::new)?;
        let count = plies.len() as u32;
        Ok(Line {
            end: plies.pop().map_or_else(|| start.clone(), |last| last.key),
            start,
            plies: count,
        })
    }
}

/// Adds the moves of `text` to a game's `record`. They are written as for [`Line::play`].
pub fn play_line(record: &mut Record, text: &str) -> Result<(), LineError> {
    let plies =
        play_text(&**record.rules(), record.position().clone(), text).map_err(LineError::new)?;
    for (ply, played) in (1..).zip(plies) {
        record.play(&played.text).map_err(|cause| LineError { ply, cause })?;
    }
    Ok(())
}

/// Each of `moves` from `start` in standard algebraic notation, or empty if the game has none.
pub fn line_in_san(rules: &dyn Rules, start: &[u64], moves: &[String]) -> Result<Vec<String>> {
    let mut key = start.to_vec();
    let mut line = Vec::new();
    for mv in moves {
        line.push(rules.san(&key, mv)?.unwrap_or_default());
        key = rules.play(&key, mv)?.key;
    }
    Ok(line)
}
