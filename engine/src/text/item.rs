//! What a file holds.

use super::replay::{Fault, Replay};
use crate::rules::{Key, Result, Rules};

/// Names and values, in the order of the file.
pub(super) type Tags = Vec<(String, String)>;

/// A position or a game of a file. A fault in one does not spoil the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A position.
    #[non_exhaustive]
    Position {
        /// Its line, from 1.
        line: usize,
        /// What stands beside it under a name: EPD's operations, the other cells of a row, or the other
        /// fields of a line of JSON.
        tags: Vec<(String, String)>,
        /// Its key, or why it has none.
        key: Result<Key>,
    },
    /// A game.
    #[non_exhaustive]
    Game {
        /// The line that it starts on, from 1.
        line: usize,
        /// Its tags' names and values, in order.
        tags: Vec<(String, String)>,
        /// Its main line, or why that cannot be played.
        replay: Result<Replay, Fault>,
    },
}

impl Item {
    /// The line that it starts on, from 1.
    pub fn line(&self) -> usize {
        let (Item::Position { line, .. } | Item::Game { line, .. }) = self;
        *line
    }

    /// Its tags' names and values, in order.
    pub fn tags(&self) -> &[(String, String)] {
        let (Item::Position { tags, .. } | Item::Game { tags, .. }) = self;
        tags
    }

    /// The value of the first tag with this name, in any letter case, unless it is empty.
    pub fn tag(&self, wanted: &str) -> Option<&str> {
        let (_, value) = self.tags().iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(&**value).filter(|value| !value.is_empty())
    }

    /// The one position that it stands for in a list of positions. A game whose `FEN` tag is not
    /// the usual start is a problem, and stands for that. Any other is an opening, and stands for its end.
    pub fn into_position(self, rules: &dyn Rules) -> Result<Key, Fault> {
        let is_set_up = self.tag("FEN").is_some();
        match self {
            Item::Position { line, key, .. } => key.map_err(|error| Fault::new(line, error)),
            Item::Game { replay, .. } => replay.map(|Replay { start, mut plies, .. }| {
                let is_problem = is_set_up && start != rules.start();
                plies.pop().filter(|_| !is_problem).map_or(start, |last| last.key)
            }),
        }
    }
}
