//! A game for tests, whose graph is random.

use plytree_engine::{Diagram, Error, Game, Result, Side};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A random graph as a game. It has what draughts lacks: keys of any width in which every bit
/// varies, cycles of odd length, moves that coincide, and one room that most others lead to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Maze {
    pub(super) rooms: u64,
    pub(super) key_words: usize,
    pub(super) doors: u64,
}

fn scramble(number: u64, seed: u64) -> u64 {
    xxh3_64_with_seed(&number.to_le_bytes(), seed)
}

impl Game for Maze {
    type Position = u64;
    type Move = u64;

    fn name(&self) -> String {
        "maze".into()
    }

    fn start(&self) -> u64 {
        1
    }

    fn to_move(&self, _: &u64) -> Side {
        Side::White
    }

    fn moves(&self, &room: &u64, visit: impl FnMut(u64)) -> Result<()> {
        let doors = if room % 7 == 0 { 0 } else { self.doors };
        (0..doors).for_each(visit);
        Ok(())
    }

    fn play(&self, &room: &u64, &door: &u64) -> u64 {
        // The first two doors both lead to room 0.
        if door < 2 { 0 } else { scramble(room, door) % self.rooms }
    }

    fn key_words(&self) -> usize {
        self.key_words
    }

    fn encode(&self, &room: &u64, key: &mut [u64]) {
        // Rooms share their first words in groups, so that a prefix does not tell them apart.
        (0..).zip(&mut *key).for_each(|(word, bits)| *bits = scramble(room % (50 << word), word));
        key[self.key_words - 1] = room;
    }

    fn decode(&self, key: &[u64]) -> u64 {
        key[self.key_words - 1]
    }

    fn parse_position(&self, text: &str) -> Result<u64> {
        text.parse().map_err(|_| Error::Input("not a number".into()))
    }

    fn write_position(&self, room: &u64, text: &mut String) {
        *text += &room.to_string();
    }

    fn parse_move(&self, _: &u64, text: &str) -> Result<u64> {
        self.parse_position(text)
    }

    fn write_move(&self, _: &u64, door: &u64, text: &mut String) {
        *text += &door.to_string();
    }

    fn diagram(&self, _: &u64) -> Diagram {
        Diagram::new(0, Vec::new())
    }
}
