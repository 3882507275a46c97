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
        self.fault.clone().map_or_else(|| self.check_game_type(rules), Err)?;
        let parse = |line, text| {
            rules.parse_position(text).map_err(|error| Fault { line, cause: error.to_string() })
        };
        let fen = self.tag("FEN");
        let mut start = fen.map_or_else(|| Ok(rules.start()), |(line, text)| parse(line, text))?;
        // Some games are begun by either colour, and a FEN may not know whose turn it is.
        let is_turn_open = match fen {
            Some((_, text)) => text.starts_with('?'),
            None => rules.capabilities().pdn.is_some_and(|pdn| pdn.either_side_starts),
        };
        if is_turn_open
            && let Some((line, Token::Move(first))) = self.steps.first()
            && rules.play(&start, first).is_err()
        {
            let text = rules.position_text(&start);
            let turned = format!(
                "{}{}",
                if text.starts_with('W') { 'B' } else { 'W' },
                text.get(1..).unwrap_or("")
            );
            let other = rules
                .parse_position(&turned)
                .map_err(|error| Fault { line: *line, cause: error.to_string() })?;
            if rules.play(&other, first).is_ok() {
                start = other;
            }
        }

        let (mut plies, mut reset) = (Vec::<Ply>::new(), None);
        for (place, &(line, ref step)) in self.steps.iter().enumerate() {
            match *step {
                Token::Reset(text) => reset = Some(parse(line, text)?),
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

    /// Only its number is trusted, since the details are often wrong.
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

    /// Whether a game's last word is its score: the Result tag's, or ten points shared in
    /// place of a result.
    fn is_score(&self, word: &str) -> bool {
        let points = word
            .split_once('-')
            .and_then(|(a, b)| a.parse::<u8>().ok()?.checked_add(b.parse().ok()?));
        points == Some(10) && !self.is_closed
            || self.tag("Result").is_some_and(|(_, result)| result == word)
    }
}

fn has_game_type(rules: &dyn Rules, number: &str) -> bool {
    rules.capabilities().pdn.is_some_and(|pdn| pdn.game_type.to_string() == number)
}
