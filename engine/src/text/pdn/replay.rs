//! Plays a game's moves through, which checks them against the rules.

use super::tokens::Token;
use super::{Entry, Fault, Replay};
use crate::games;
use crate::rules::{FileFormat, Key, Rules, Side, quoted};
use crate::text::player::Player;
use crate::text::{GameResult, Item};

/// The words of a `Variant` tag that say only that the rules are the usual ones.
const USUAL_VARIANTS: [&str; 6] =
    ["standard", "normal", "default", "from", "position", "fromposition"];

impl Entry<'_> {
    /// Plays the main line by `rules`.
    pub fn replay(&self, rules: &dyn Rules) -> Result<Replay, Fault> {
        self.play(rules, true)
    }

    /// [`Entry::replay`], whose plies have empty texts unless it `wants_texts`.
    pub(in crate::text) fn play(
        &self,
        rules: &dyn Rules,
        wants_texts: bool,
    ) -> Result<Replay, Fault> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        self.check_game_type(rules)?;
        self.check_variant(rules)?;
        let start = self.start(rules)?;
        let is_turned = self.is_turned(rules, &start);
        let mut player = Player::new(rules, start);
        player.wants_texts = wants_texts;
        let mut score = self.result;
        let is_reset = |step: &(usize, Token)| matches!(step.1, Token::Reset(_));
        let mut steps_left = self.steps.len();
        for steps in self.steps.chunk_by(|one, next| !is_reset(one) && !is_reset(next)) {
            steps_left -= steps.len();
            if let [(line, Token::Reset(text))] = steps {
                player.set_up(parse_position(rules, *line, text)?);
                continue;
            }
            let written = Vec::from_iter(steps.iter().filter_map(|(_, step)| step.as_move()));
            let turned =
                Vec::from_iter(written.iter().filter(|_| is_turned).map(|text| turn_board(text)));
            let turned = Vec::from_iter(turned.iter().map(String::as_str));
            if let Err(bad) = player.play(if is_turned { &turned } else { &written }) {
                let is_last = steps_left == 0 && bad.place + 1 == steps.len();
                if !is_last || !self.is_score(rules, written[bad.place]) {
                    return Err(Fault::at_ply(steps[bad.place].0, player.next_ply(), bad.cause));
                }
                score = Some(written[bad.place]);
            }
        }
        let results = [self.tag("Result").map(|(_, text)| text), score];
        let result = results.into_iter().find_map(|text| GameResult::parse(text?, rules));
        player.finish(result).map_err(|error| Fault::new(self.line, error))
    }

    pub(in crate::text) fn into_item(self, rules: &dyn Rules) -> Item {
        let replay = self.replay(rules);
        let tags = self.tags.into_iter().map(|(_, name, value)| (name.into(), value)).collect();
        Item::Game { line: self.line, tags, replay }
    }

    /// Whether a game that Black starts is written in letters as if White did, from the other side of
    /// the board. Servers that play many kinds of draughts do that.
    fn is_turned(&self, rules: &dyn Rules, start: &Key) -> bool {
        let Some(first) = self.steps.first().and_then(|(_, step)| step.as_move()) else {
            return false;
        };
        rules.capabilities().pdn.is_some()
            && rules.to_move(start) == Side::Black
            && *start == rules.start()
            && first.starts_with(char::is_alphabetic)
            && rules.play(start, first).is_err()
            && rules.play(start, &turn_board(first)).is_ok()
    }

    /// Refuses a Variant tag that names other rules. A user's own game may go by any name.
    fn check_variant(&self, rules: &dyn Rules) -> Result<(), Fault> {
        let Some((line, variant)) = self.tag("Variant").filter(|_| rules.is_built_in()) else {
            return Ok(());
        };
        let name = rules.name();
        let other_names = rules.capabilities().notation.other_names;
        let known = Vec::from_iter(
            name.split('-').chain(USUAL_VARIANTS).chain(other_names.iter().copied()),
        );
        let is_known = |word: &str| word.is_empty() || known.contains(&word);
        if variant.to_lowercase().split(|c: char| !c.is_alphanumeric()).all(is_known) {
            return Ok(());
        }
        Err(Fault::new(line, format!("Variant {} is another game, not {name}", quoted(variant))))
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
    /// the Result tag. It is also so if no other result follows and it is two numbers, which in
    /// draughts must share out ten points, as `6-4` does.
    fn is_score(&self, rules: &dyn Rules, word: &str) -> bool {
        let points = word
            .split_once('-')
            .and_then(|(a, b)| a.parse::<u8>().ok()?.checked_add(b.parse().ok()?));
        let is_draughts = rules.capabilities().notation.has(FileFormat::Pdn);
        points.is_some_and(|points| points == 10 || !is_draughts) && !self.is_closed
            || self.tag("Result").is_some_and(|(_, result)| result == word)
    }
}

/// A move in letters on a board of eight, as it is seen from the other side.
fn turn_board(text: &str) -> String {
    let turn = |sign: char| match sign.to_ascii_lowercase() {
        file @ 'a'..='h' => char::from(b'a' + b'h' - file as u8),
        rank @ '1'..='8' => char::from(b'1' + b'8' - rank as u8),
        other => other,
    };
    text.chars().map(turn).collect()
}

fn parse_position(rules: &dyn Rules, line: usize, text: &str) -> Result<Key, Fault> {
    rules.parse_position(text).map_err(|error| Fault { line, cause: error.to_string() })
}

fn has_game_type(rules: &dyn Rules, number: &str) -> bool {
    rules.capabilities().pdn.is_some_and(|pdn| pdn.game_type.to_string() == number)
}
