//! A game of a file once it has been played through, or why it cannot be.

use super::result::GameResult;
use crate::rules::Key;

/// A game, played through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// The first position.
    pub start: Key,
    /// The main line.
    pub plies: Vec<Ply>,
    /// How it ended: by its `Result` tag, or else by the end of its moves, or else by the rules.
    pub result: Option<GameResult>,
}

/// One move of a [`Replay`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ply {
    /// The position that the board was set to just before it, if it was.
    pub reset: Option<Key>,
    /// The move's one text.
    pub text: String,
    /// The position after it.
    pub key: Key,
}

/// What is wrong with a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct Fault {
    /// Where in the text, from 1.
    pub line: usize,
    /// What is wrong.
    pub cause: String,
}

impl Fault {
    pub(super) fn new(line: usize, cause: impl ToString) -> Fault {
        Fault { line, cause: cause.to_string() }
    }

    pub(super) fn at_ply(line: usize, ply: usize, cause: impl std::fmt::Display) -> Fault {
        Fault::new(line, format_args!("ply {ply}: {cause}"))
    }
}
