//! Plays moves as people write them. Most are simply legal moves. Where one is not, the game's
//! [`Notation`] says what else it may be.

use super::GameResult;
use super::replay::{Ply, Replay};
use crate::rules::{Error, Key, MAX_PLIES, Notation, Outcome, Result, Rules, quoted};

const PASS: &str = "pass";
/// What programs write for a pass, and in chess for a move that is left out.
const NULL_MOVES: [&str; 6] = ["--", "Z0", "0000", "@@@@", "PA", "PS"];
/// A short move is settled by at most so many later ones, of which so many may need settling too.
const SETTLING_PLIES: usize = 200;
const SETTLING_DEPTH: u32 = 2;

/// A game, as far as it has been played.
pub(super) struct Player<'a> {
    rules: &'a dyn Rules,
    notation: Notation,
    start: Key,
    plies: Vec<Ply>,
    /// What the board was set to since the last move.
    reset: Option<Key>,
    /// Whether its plies get their texts.
    pub(super) wants_texts: bool,
}

/// A word that cannot be played.
pub(super) struct BadWord {
    /// Its place among the words.
    pub(super) place: usize,
    pub(super) cause: Error,
}

/// Plays the moves of `text` from `start`. Spaces and commas part them, and move numbers are ignored.
/// An error comes with the number of its ply, from 1.
pub(crate) fn play_text(
    rules: &dyn Rules,
    start: Key,
    text: &str,
) -> Result<Vec<Ply>, (u32, Error)> {
    let words = text.split_whitespace().map(|word| without_number(word).trim_end_matches(','));
    let mut player = Player::new(rules, start);
    match player.play(&Vec::from_iter(words.filter(|word| !word.is_empty()))) {
        Ok(()) => Ok(player.plies),
        Err(bad) => Err((player.next_ply() as u32, bad.cause)),
    }
}

/// A word without the move number that it may begin with, such as `1.` or `4...`.
fn without_number(word: &str) -> &str {
    let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if after_digits.starts_with('.') { after_digits.trim_start_matches('.') } else { word }
}

/// The moves of `word`, if it is several that run together and each is so long.
pub(super) fn run_together(word: &str, move_length: usize) -> Option<Vec<&str>> {
    let is_move = |mv: &&str| mv.ends_with(|c: char| c.is_ascii_digit()) || is_null(mv);
    let starts = (0..word.len()).step_by(move_length).take(MAX_PLIES + 1);
    let moves = starts.map(|start| word.get(start..start + move_length).filter(is_move));
    moves.collect::<Option<Vec<_>>>().filter(|moves| moves.len() > 1)
}

pub(super) fn is_null(word: &str) -> bool {
    NULL_MOVES.iter().any(|null| null.eq_ignore_ascii_case(word))
}

impl<'a> Player<'a> {
    pub(super) fn new(rules: &'a dyn Rules, start: Key) -> Player<'a> {
        Player {
            rules,
            notation: rules.capabilities().notation,
            start,
            plies: Vec::new(),
            reset: None,
            wants_texts: true,
        }
    }

    pub(super) fn position(&self) -> &Key {
        self.reset.as_ref().or(self.plies.last().map(|ply| &ply.key)).unwrap_or(&self.start)
    }

    /// The number of the ply that comes next, from 1.
    pub(super) fn next_ply(&self) -> usize {
        self.plies.len() + 1
    }

    /// Sets the board up anew.
    pub(super) fn set_up(&mut self, key: Key) {
        self.reset = Some(key);
    }

    /// Plays `words`, as far as they can be.
    pub(super) fn play(&mut self, words: &[&str]) -> Result<(), BadWord> {
        let mut place = 0;
        while place < words.len() {
            let before = self.plies.len();
            let played = self.play_legal(&words[place..]);
            place += self.plies.len() - before;
            match played {
                Ok(()) => break,
                Err(refusal @ Error::Input(_)) => self.play_odd(&words[place..], refusal),
                failed => failed,
            }
            .map_err(|cause| BadWord { place, cause })?;
            place += 1;
        }
        Ok(())
    }

    fn play_legal(&mut self, moves: &[&str]) -> Result<()> {
        let key = self.position().clone();
        let Player { rules, plies, reset, wants_texts, .. } = self;
        plies.reserve(moves.len());
        rules.play_all(&key, moves, *wants_texts, &mut |text, key| {
            plies.push(Ply { reset: reset.take(), text, key })
        })
    }

    /// Plays the first of `words`, which the rules have met with a `refusal`.
    fn play_odd(&mut self, words: &[&str], refusal: Error) -> Result<()> {
        let Notation { move_length, omits_passes, has_bare_numbers, .. } = self.notation;
        let word = words[0];
        if is_null(word) {
            self.play_null(word)
        } else if has_bare_numbers && word.bytes().all(|byte| byte.is_ascii_digit()) {
            Ok(())
        } else if let Some(moves) = move_length.and_then(|length| run_together(word, length)) {
            if self.plies.len() + moves.len() > MAX_PLIES {
                return Err(Error::Input(format!("a game has at most {MAX_PLIES} plies")));
            }
            self.play(&moves).map_err(|bad| bad.cause)
        } else if omits_passes && self.play_legal(&[PASS]).is_ok() {
            self.play_legal(&[word])
        } else {
            let words = &words[..words.len().min(SETTLING_PLIES)];
            match self.settle(self.position(), words, SETTLING_DEPTH) {
                (_, Some(settled)) => self.play_legal(&[&settled]),
                (_, None) => Err(refusal),
            }
        }
    }

    fn play_null(&mut self, word: &str) -> Result<()> {
        if self.play_legal(&[PASS]).is_ok() {
            return Ok(());
        }
        // As in `1. -- e5`, where a game begins with the second player's move.
        let first = self.rules.to_move(&self.rules.start());
        if word == "--" && self.plies.is_empty() && self.rules.to_move(self.position()) != first {
            return Ok(());
        }
        Err(Error::Input(format!("{} is a null move, and no side may pass here", quoted(word))))
    }

    /// How many of `words` can be played from `key` if the first is read in the best way, and that
    /// reading, unless another is as good.
    fn settle(&self, key: &[u64], words: &[&str], depth: u32) -> (usize, Option<String>) {
        let readings =
            self.notation.readings.map_or(Vec::new(), |readings| readings(key, words[0]));
        let reach = |reading: String| {
            let mut moves = words.to_vec();
            moves[0] = &reading;
            let mut played = 0;
            let mut end = key.to_vec();
            let is_whole = self.rules.play_all(key, &moves, false, &mut |_, key| {
                played += 1;
                end = key;
            });
            if is_whole.is_err() && depth > 0 {
                played += self.settle(&end, &words[played..], depth - 1).0;
            }
            (played, reading)
        };
        let mut reaches = Vec::from_iter(readings.into_iter().map(reach));
        reaches.sort();
        let Some((furthest, best)) = reaches.pop() else { return (0, None) };
        (furthest, Some(best).filter(|_| reaches.last().is_none_or(|(next, _)| *next < furthest)))
    }

    /// The game, with the result that its file gives, or else the one that its end shows.
    pub(super) fn finish(self, result: Option<GameResult>) -> Result<Replay> {
        let mover = self.rules.to_move(self.position());
        let by_the_rules = |outcome| match outcome {
            Outcome::Win => GameResult::new(Some(mover), self.rules),
            Outcome::Loss => GameResult::new(Some(!mover), self.rules),
            Outcome::Draw => GameResult::new(None, self.rules),
        };
        let result = match result {
            None => self.rules.outcome(self.position())?.map(by_the_rules),
            given => given,
        };
        Ok(Replay { start: self.start, plies: self.plies, result })
    }
}
