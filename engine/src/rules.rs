use std::sync::Arc;

use crate::walk::{self, Tally, Walk};
use crate::{Diagram, Game, Outcome, Recurrence, Result, Side, perft};

/// The widths, in 64-bit words, that keys are padded to. Jobs are compiled once for each.
pub const KEY_WIDTHS: [usize; 5] = [1, 2, 3, 6, 12];

pub(crate) const MAX_KEY_WORDS: usize = KEY_WIDTHS[KEY_WIDTHS.len() - 1];

/// A position, exactly, in [`Rules::key_words`] words.
pub type Key = Vec<u64>;

/// A legal move and where it leads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Successor {
    /// The move's one text.
    pub text: String,
    /// The position after it.
    pub key: Key,
}

/// What [`Rules::expand`] fills. Reuse one, and a batch allocates nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Children {
    /// The children's keys, end to end.
    pub keys: Vec<u64>,
    /// For each child, its parent's place in the batch.
    pub parents: Vec<u32>,
}

/// Any [`Game`], with keys for positions and text for moves.
///
/// Every `key` passed in must have come from the same rules.
pub trait Rules: Send + Sync {
    /// The name that a stored tree records.
    fn name(&self) -> String;

    /// The words in each key: one of [`KEY_WIDTHS`].
    fn key_words(&self) -> usize;

    /// Which earlier levels can hold a position again.
    fn recurrence(&self) -> Recurrence;

    /// The usual first position.
    fn start(&self) -> Key;

    /// Replaces `children` with those of `parents`, a batch of keys laid end to end. Moves of one
    /// parent that reach the same position give one child.
    fn expand(&self, parents: &[u64], children: &mut Children) -> Result<()>;

    /// The legal moves, in the order of their texts.
    fn moves(&self, key: &[u64]) -> Result<Vec<Successor>>;

    /// Reads a move, checks it and plays it.
    fn play(&self, key: &[u64], text: &str) -> Result<Successor>;

    /// Counts the move sequences of exactly `depth` plies, on the calling thread.
    fn count_lines(&self, key: &[u64], depth: u32) -> Result<u64>;

    /// Searches depth-first from `key`.
    fn walk(&self, key: &[u64], walk: &Walk) -> Result<Tally>;

    /// Whose turn it is.
    fn to_move(&self, key: &[u64]) -> Side;

    /// The result, once the game is over.
    fn outcome(&self, key: &[u64]) -> Result<Option<Outcome>>;

    /// How good an unfinished game looks for the side to move.
    fn evaluate(&self, key: &[u64]) -> Result<i32>;

    /// Reads a position in the game's usual text.
    fn parse_position(&self, text: &str) -> Result<Key>;

    /// The one text of a position.
    fn position_text(&self, key: &[u64]) -> String;

    /// The position as something to draw.
    fn diagram(&self, key: &[u64]) -> Diagram;
}

pub(crate) fn erase<G: Game + 'static>(game: G) -> Arc<dyn Rules> {
    assert!(game.key_words() <= MAX_KEY_WORDS, "a key has at most {MAX_KEY_WORDS} words");
    Arc::new(Erased(game))
}

struct Erased<G>(G);

impl<G: Game> Erased<G> {
    #[inline]
    fn position(&self, key: &[u64]) -> G::Position {
        self.0.decode(&key[..self.0.key_words()])
    }

    #[inline]
    fn push_key(&self, position: &G::Position, keys: &mut Vec<u64>) {
        let start = keys.len();
        keys.extend(std::iter::repeat_n(0, self.key_words()));
        self.0.encode(position, &mut keys[start..][..self.0.key_words()]);
    }

    fn key(&self, position: &G::Position) -> Key {
        let mut key = Key::new();
        self.push_key(position, &mut key);
        key
    }

    fn successor(&self, position: &G::Position, mv: &G::Move) -> Successor {
        let key = self.key(&self.0.play(position, mv));
        Successor { text: self.0.move_text(position, mv), key }
    }
}

impl<G: Game> Rules for Erased<G> {
    fn name(&self) -> String {
        self.0.name()
    }

    // Not a field, so that it is a constant in `expand` wherever the game's own width is one.
    #[inline]
    fn key_words(&self) -> usize {
        let words = self.0.key_words();
        KEY_WIDTHS.into_iter().find(|&width| width >= words).unwrap_or(words)
    }

    fn recurrence(&self) -> Recurrence {
        self.0.recurrence()
    }

    fn start(&self) -> Key {
        self.key(&self.0.start())
    }

    fn expand(&self, parents: &[u64], children: &mut Children) -> Result<()> {
        let Children { keys, parents: places } = children;
        keys.clear();
        places.clear();
        for (place, parent) in (0..).zip(parents.chunks_exact(self.key_words())) {
            let position = self.position(parent);
            let first = keys.len();
            self.0.moves(
                &position,
                #[inline(always)]
                |mv| {
                    let start = keys.len();
                    self.push_key(&self.0.play(&position, &mv), keys);
                    if self.0.may_coincide(&mv) && ends_in_repeat(&keys[first..], self.key_words())
                    {
                        keys.truncate(start);
                    } else {
                        places.push(place);
                    }
                },
            )?;
        }
        Ok(())
    }

    fn moves(&self, key: &[u64]) -> Result<Vec<Successor>> {
        let position = self.position(key);
        let mut moves = Vec::new();
        self.0.moves(&position, |mv| moves.push(self.successor(&position, &mv)))?;
        moves.sort();
        Ok(moves)
    }

    fn play(&self, key: &[u64], text: &str) -> Result<Successor> {
        let position = self.position(key);
        Ok(self.successor(&position, &self.0.parse_move(&position, text)?))
    }

    fn count_lines(&self, key: &[u64], depth: u32) -> Result<u64> {
        perft::count_lines(&self.0, &self.position(key), depth)
    }

    fn walk(&self, key: &[u64], settings: &Walk) -> Result<Tally> {
        walk::run(&self.0, self.position(key), settings)
    }

    fn to_move(&self, key: &[u64]) -> Side {
        self.0.to_move(&self.position(key))
    }

    fn outcome(&self, key: &[u64]) -> Result<Option<Outcome>> {
        self.0.outcome(&self.position(key))
    }

    fn evaluate(&self, key: &[u64]) -> Result<i32> {
        self.0.evaluate(&self.position(key))
    }

    fn parse_position(&self, text: &str) -> Result<Key> {
        Ok(self.key(&self.0.parse_position(text)?))
    }

    fn position_text(&self, key: &[u64]) -> String {
        self.0.position_text(&self.position(key))
    }

    fn diagram(&self, key: &[u64]) -> Diagram {
        self.0.diagram(&self.position(key))
    }
}

/// Whether the last of `keys` equals an earlier one.
fn ends_in_repeat(keys: &[u64], words: usize) -> bool {
    let (earlier, last) = keys.split_at(keys.len() - words);
    earlier.chunks_exact(words).any(|key| key == last)
}
