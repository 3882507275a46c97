//! The engine, through its public interface.

mod any_game;
mod callables;
mod capabilities;
mod chess;
mod draughts;
mod expansion;
mod fuzz;
mod kalah;
mod legions;
mod pdn;
mod pgn;
mod plain_draughts;
mod play;
mod puzzle;
mod record;
mod rule_cases;
#[path = "../../examples/russian/rules.rs"]
mod russian;
mod search;
mod sgf;
mod stones;
mod text;
mod walk;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use plytree_engine::text::{Item, Reader};
use plytree_engine::{Key, Rules, games};
use proptest::test_runner::{Config, RngSeed};

const VARIANTS: [&str; 5] = ["russian", "english", "international", "brazilian", "pool"];

/// The rows of a table of reference figures.
fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .skip(1)
        .map(|line| line.split('\t').collect())
}

/// Where `line` leads from `position`, or from the start if that is empty.
fn after(game: &str, position: &str, line: &str) -> plytree_engine::Result<(Arc<dyn Rules>, Key)> {
    let rules = games::by_name(game)?;
    let start = if position.is_empty() { rules.start() } else { rules.parse_position(position)? };
    let key = line
        .split_whitespace()
        .try_fold(start, |key, text| rules.play(&key, text).map(|played| played.key))?;
    Ok((rules, key))
}

/// The text of that position, or of the error on the way.
fn text_after(game: &str, position: &str, line: &str) -> String {
    after(game, position, line)
        .map_or_else(|error| error.to_string(), |(rules, key)| rules.position_text(&key))
}

/// Each case is a position, a line, and words of the error that they must give.
#[track_caller]
fn assert_refused(game: &str, cases: &[(&str, &str, &str)]) {
    for (position, line, words) in cases {
        let text = text_after(game, position, line);
        assert!(text.starts_with("bad ") && text.contains(words), "{position} {line}: {text}");
    }
}

/// What `text` holds, item by item: a position's text, a game's moves and its result, or the error.
fn read(game: &str, text: &str) -> Vec<String> {
    let rules = games::by_name(game).unwrap();
    let describe = |item| match item {
        Ok(Item::Game { replay: Ok(replay), .. }) => {
            let moves = Vec::from_iter(replay.plies.into_iter().map(|ply| ply.text)).join(" ");
            moves + &replay.result.map(|result| format!(" = {}", result.text)).unwrap_or_default()
        }
        Ok(item) => item
            .into_position(&*rules)
            .map_or_else(|fault| fault.to_string(), |key| rules.position_text(&key)),
        Err(error) => format!("{error}"),
    };
    match Reader::from_text(text, rules.clone()) {
        Ok(reader) => reader.map(describe).collect(),
        Err(error) => vec![error.to_string()],
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Seeded numbers, for tests that need more cases than proptest makes quickly.
#[derive(Default)]
struct Dice(DefaultHasher);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        bound.hash(&mut self.0);
        self.0.finish() as usize % bound
    }

    /// The rows of a draughts board from the top, in the symbols `wWbB.`, from empty to crowded.
    fn draughts_board(&mut self, size: usize) -> Vec<Vec<u8>> {
        let emptiness = 1 + self.below(24);
        let symbols = [b"wwwbbbWB", b"wWbBwWbB", b"wWbbbbbb"][self.below(3)];
        let mut cell = |is_dark: bool| match self.below(8 + emptiness) {
            drawn @ 0..8 if is_dark => symbols[drawn],
            _ => b'.',
        };
        (0..size)
            .map(|row| (0..size).map(|column| cell((row + column) % 2 == 1)).collect())
            .collect()
    }
}

/// The FEN of a board's rows from the top, with `turn` to move.
fn fen(rows: &[Vec<u8>], turn: char) -> String {
    let side = |man: u8| {
        let mut pieces = Vec::new();
        for (row, rank) in rows.iter().rev().zip(1..) {
            for (symbol, file) in
                row.iter().zip('a'..).filter(|(symbol, _)| symbol.eq_ignore_ascii_case(&man))
            {
                pieces.push(format!("{}{file}{rank}", if *symbol == man { "" } else { "K" }));
            }
        }
        pieces.join(",")
    };
    format!("{turn}:W{}:B{}", side(b'w'), side(b'b'))
}
