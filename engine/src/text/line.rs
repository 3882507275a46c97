//! Lines of moves as people type them, such as `1. c3-d4 f6-e5 2. d4:f6`.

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
    /// Which move, in the words of the message.
    pub fn place(&self) -> String {
        format!("ply {} of the line", self.ply)
    }
}

impl Line {
    /// Plays the moves of `text` from `start`. Spaces part them, and move numbers are ignored.
    pub fn play(rules: &dyn Rules, start: Key, text: &str) -> Result<Line, LineError> {
        let mut line = Line { end: start.clone(), start, plies: 0 };
        for (ply, mv) in (1..).zip(moves(text)) {
            line.end = rules.play(&line.end, mv).map_err(|cause| LineError { ply, cause })?.key;
            line.plies = ply;
        }
        Ok(line)
    }
}

/// Adds the moves of `text` to a game's `record`. They are written as for [`Line::play`].
pub fn play_line(record: &mut Record, text: &str) -> Result<(), LineError> {
    for (ply, mv) in (1..).zip(moves(text)) {
        record.play(mv).map_err(|cause| LineError { ply, cause })?;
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

fn moves(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().map(without_number).filter(|mv| !mv.is_empty())
}

/// A word without the move number that it may begin with, such as `1.` or `4...`.
fn without_number(word: &str) -> &str {
    let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.starts_with('.') { after_digits.trim_start_matches('.') } else { word }
}
