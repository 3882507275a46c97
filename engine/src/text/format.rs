//! The formats in which positions and games are collected, behind one reader.

use super::list::list_entries;
use super::pdn::{self, Fault, Replay};
use crate::rules::{Key, Result, Rules};

/// How a text of positions or games is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One position to a line, in the game's usual text.
    Positions,
    /// Games in [PDN](pdn), or in the same form for a game other than draughts.
    Pdn,
}

/// A position or a game of a text. A fault in one does not spoil the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A position.
    #[non_exhaustive]
    Position {
        /// Its line, from 1.
        line: usize,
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

impl Format {
    /// The format that `text` is most likely in.
    pub fn detect(text: &str, rules: &dyn Rules) -> Format {
        if pdn::is_pdn(text, rules) { Format::Pdn } else { Format::Positions }
    }

    /// Whether its items are games, and not positions.
    pub fn holds_games(self) -> bool {
        match self {
            Format::Positions => false,
            Format::Pdn => true,
        }
    }

    /// The items of `text`, each checked against `rules` when it is asked for.
    pub fn read<'a>(
        self,
        text: &'a str,
        rules: &'a dyn Rules,
    ) -> Box<dyn Iterator<Item = Item> + 'a> {
        match self {
            Format::Positions => Box::new(list_entries(text).map(|entry| Item::Position {
                line: entry.line,
                key: rules.parse_position(entry.text),
            })),
            Format::Pdn => Box::new(pdn::read(text).map(|game| Item::Game {
                line: game.line(),
                tags: game.tags().map(|(name, value)| (name.into(), value.into())).collect(),
                replay: game.replay(rules),
            })),
        }
    }
}
