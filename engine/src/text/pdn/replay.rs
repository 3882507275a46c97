//! Plays a game's moves through, which checks them against the rules.

use super::tokens::Token;
use super::{Entry, Fault};
use crate::games;
use crate::rules::{Key, Rules};

/// A game, played through.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// The first position.
    pub start: Key,
    /// The main line.
    pub plies: Vec<Ply>,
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

impl Entry<'_> {
    /// Plays the main line by `rules`.
    pub fn replay(&self, rules: &dyn Rules) -> Result<Replay, Fault> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        self.check_game_type(rules)?;
        let start = self.start(rules)?;

        let mut plies = Vec::<Ply>::new();
        let mut reset = None;
        for (place, &(line, ref step)) in self.steps.iter().enumerate() {
            match *step {
                Token::Reset(text) => reset = Some(parse_position(rules, line, text)?),
                Token::Move(text) => {
                    let before =
                        reset.as_ref().or(plies.last().map(|ply| &ply.key)).unwrap_or(&start);
                    match rules.play(before, text) {
                        Ok(played) => plies.push(Ply {
                            reset: reset.take(),
                            text: played.text,
                            key: played.key,
                        }),
                        Err(_) if place + 1 == self.steps.len() && self.is_score(text) => {}
                        Err(error) => {
                            return Err(Fault {
                                line,
                                cause: format!("ply {}: {error}", plies.len() + 1),
                            });
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(Replay { start, plies })
    }

    /// The first position: that of the FEN tag, or else the usual one.
    fn start(&self, rules: &dyn Rules) -> Result<Key, Fault> {
        let fen = self.tag("FEN");
        let start = match fen {
            Some((line, text)) => parse_position(rules, line, text)?,
            None => rules.start(),
        };
        // Some games are begun by either colour, and a FEN may not know whose turn it is. The first
        // move then shows who began.
        let is_turn_open = match fen {
            Some((_, text)) => text.starts_with('?'),
            None => rules.capabilities().pdn.is_some_and(|pdn| pdn.either_side_starts),
        };
        if is_turn_open
            && let Some(&(line, Token::Move(first))) = self.steps.first()
            && rules.play(&start, first).is_err()
        {
            let text = rules.position_text(&start);
            let other_side = if text.starts_with('W') { 'B' } else { 'W' };
            let turned = format!("{other_side}{}", text.get(1..).unwrap_or(""));
            let turned = parse_position(rules, line, &turned)?;
            if rules.play(&turned, first).is_ok() {
                return Ok(turned);
            }
        }
        Ok(start)
    }

    /// Refuses a GameType tag of another game. Only its number is read, since the details after
    /// that are often wrong.
    fn check_game_type(&self, rules: &dyn Rules) -> Result<(), Fault> {
        let Some((line, value)) = self.tag("GameType") else { return Ok(()) };
        let number = value.split(',').next().unwrap_or(value).trim();
        if number.parse::<u32>().is_err() || has_game_type(rules, number) {
            return Ok(());
        }
        let mut built_in = games::LIST.iter().filter_map(|game| games::by_name(game.name).ok());
        let meant = built_in.find(|game| has_game_type(&**game, number));
        match meant.map_or("another game".into(), |game| game.name()) {
            // The tag names these very rules: a user's own, which declare no number.
            name if name == rules.name() => Ok(()),
            name => Err(Fault {
                line,
                cause: format!("GameType {number} is {name}, not {}", rules.name()),
            }),
        }
    }

    /// Whether a game's last word, which looks like a move, is its score. That is so if it equals
    /// the Result tag, or if it shares out ten points, as `6-4` does, and no other result follows.
    fn is_score(&self, word: &str) -> bool {
        let points = word
            .split_once('-')
            .and_then(|(a, b)| a.parse::<u8>().ok()?.checked_add(b.parse().ok()?));
        points == Some(10) && !self.is_closed
            || self.tag("Result").is_some_and(|(_, result)| result == word)
    }
}

fn parse_position(rules: &dyn Rules, line: usize, text: &str) -> Result<Key, Fault> {
    rules.parse_position(text).map_err(|error| Fault { line, cause: error.to_string() })
}

fn has_game_type(rules: &dyn Rules, number: &str) -> bool {
    rules.capabilities().pdn.is_some_and(|pdn| pdn.game_type.to_string() == number)
}
