//! [`Rules`]: any game behind one object-safe trait, so that it can be chosen at run time.

use std::sync::Arc;

use super::search::{Answer, Search};
use super::walk::{Tally, Walk};
use super::{
    Capabilities, Columns, Diagram, Key, Outcome, Recurrence, Result, Route, Side, Tension, plain,
};

/// A legal move and where it leads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Successor {
    /// The move's canonical text.
    pub text: String,
    /// The position after it.
    pub key: Key,
    /// Its place among those that [`Rules::each_move`] visits.
    pub place: usize,
}

/// Keeps other crates from implementing a trait, since they cannot name this one.
pub trait Sealed {}

/// A move that [`Rules::each_move`] visits. Its text and route are worked out only when asked for.
pub trait LegalMove: Sealed {
    /// The position after it.
    fn key(&self) -> &[u64];

    /// Appends its canonical text.
    fn write_text(&self, text: &mut String);

    /// What it does on the board.
    fn route(&self) -> Route;

    /// Every path that it may take, first that of its route. In draughts a capture can have several.
    fn paths(&self) -> Vec<Vec<u8>>;

    /// What [`Game::urgency`](crate::Game::urgency) says of it.
    #[doc(hidden)]
    fn urgency(&self) -> u16;
}

/// What [`Rules::expand`] fills. Reuse one, and a batch allocates nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Children {
    /// The children's keys, end to end.
    pub keys: Vec<u64>,
    /// For each child, its parent's place in the batch.
    pub parents: Vec<u32>,
    /// For each child, whether folding it has changed the side to move. Plain rules leave it empty.
    #[doc(hidden)]
    pub exchanged: Vec<bool>,
}

/// What counts as one step of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Steps {
    /// Each legal move.
    #[default]
    Moves,
    /// Each route of a legal move. In draughts a piece may take the same victims in two orders, and
    /// end on one square. The published series of checkers counts both.
    CaptureRoutes,
}

/// Any [`Game`](crate::Game), with keys for positions and text for moves.
///
/// [`Game::into_rules`](crate::Game::into_rules) is the only way to make one, so that later
/// releases can add methods. Every `key` passed in must have come from the same rules.
pub trait Rules: Sealed + Send + Sync {
    /// The name that a stored tree records.
    fn name(&self) -> String;

    /// The version that a stored tree records.
    fn version(&self) -> String;

    /// What the game can do beyond its moves.
    fn capabilities(&self) -> Capabilities;

    /// Whether this is one of plytree's own games, and not just named like one.
    #[doc(hidden)]
    fn is_built_in(&self) -> bool;

    /// How many threads a job uses unless it is told otherwise.
    fn default_threads(&self) -> usize;

    /// The words in each key: one of [`KEY_WIDTHS`](super::KEY_WIDTHS).
    fn key_words(&self) -> usize;

    /// Which earlier levels can hold a position again.
    fn recurrence(&self) -> Recurrence;

    /// The usual first position.
    fn start(&self) -> Key;

    /// Replaces `children` with those of `parents`, a batch of keys laid end to end. Moves of one
    /// parent that reach the same position give one child.
    fn expand(&self, parents: &[u64], children: &mut Children) -> Result<()>;

    /// [`Rules::expand`] with a child for each step, even where two reach the same position.
    #[doc(hidden)]
    fn expand_steps(&self, parents: &[u64], steps: Steps, children: &mut Children) -> Result<()>;

    /// Visits what [`Game::images`](crate::Game::images) gives.
    fn each_image(&self, key: &[u64], visit: &mut dyn FnMut(&[u64])) -> Result<()>;

    /// The same game, folded or plain. Folded rules speak of a class of images by one of them, in
    /// [`Rules::expand`], [`Rules::expand_steps`] and [`Rules::recurrence`]. All else is as ever.
    #[doc(hidden)]
    fn with_folding(&self, is_folded: bool) -> Arc<dyn Rules>;

    /// Whether they are [folded](Rules::with_folding).
    #[doc(hidden)]
    fn is_folded(&self) -> bool;

    /// If they are folded, replaces each of `keys` with the one that stands for its class.
    #[doc(hidden)]
    fn fold(&self, keys: &mut [u64]) -> Result<()>;

    /// Sets each of `wins` to whether a move from its key wins the game on the spot, as far as the game
    /// can tell without making moves.
    #[doc(hidden)]
    fn wins_at_once(&self, keys: &[u64], wins: &mut [bool]);

    /// Visits the legal moves, in the game's own order.
    fn each_move(&self, key: &[u64], visit: &mut dyn FnMut(&dyn LegalMove)) -> Result<()>;

    /// The legal moves, in the order of their texts.
    fn moves(&self, key: &[u64]) -> Result<Vec<Successor>>;

    /// Reads a move, checks it and plays it.
    fn play(&self, key: &[u64], text: &str) -> Result<Successor>;

    /// [`Rules::play`] for one move after another, until one fails. `visit` gets the canonical text of
    /// each, or an empty one unless it `wants_texts`, and the key after it. No key is decoded but the first.
    #[doc(hidden)]
    fn play_all(
        &self,
        key: &[u64],
        texts: &[&str],
        wants_texts: bool,
        visit: &mut dyn FnMut(String, Key),
    ) -> Result<()>;

    /// The move with this text in standard algebraic notation, if the game has that.
    fn san(&self, key: &[u64], text: &str) -> Result<Option<String>>;

    /// Counts the move sequences of exactly `depth` plies, on the calling thread.
    fn count_lines(&self, key: &[u64], depth: u32) -> Result<u64>;

    /// Searches depth-first from `key`.
    fn walk(&self, key: &[u64], walk: &Walk) -> Result<Tally>;

    /// Seeks the best move from `key`.
    fn search(&self, key: &[u64], search: &Search) -> Result<Answer>;

    /// The rule, other than repetition, by which a game with these positions is now drawn.
    fn draw(&self, keys: &[Key]) -> Option<String>;

    /// Whose turn it is.
    fn to_move(&self, key: &[u64]) -> Side;

    /// What the players call a side.
    fn side_name(&self, side: Side) -> &'static str;

    /// The result, once the game is over.
    fn outcome(&self, key: &[u64]) -> Result<Option<Outcome>>;

    /// How good an unfinished game looks for the side to move.
    fn evaluate(&self, key: &[u64]) -> Result<i32>;

    /// Whether a search that has reached its depth should go on from here.
    #[doc(hidden)]
    fn tension(&self, key: &[u64]) -> Tension;

    /// After so many random plies, a playout is judged by its evaluation.
    #[doc(hidden)]
    fn playout_plies(&self) -> u32;

    /// Reads a position in the game's usual text.
    fn parse_position(&self, text: &str) -> Result<Key>;

    /// Appends the canonical text of a position.
    fn write_position(&self, key: &[u64], text: &mut String);

    /// What [`Rules::write_position`] writes.
    fn position_text(&self, key: &[u64]) -> String {
        let mut text = String::new();
        self.write_position(key, &mut text);
        text
    }

    /// A position as plain squares and extra bytes.
    fn to_squares(&self, key: &[u64]) -> Result<plain::Position>;

    /// The inverse of [`Rules::to_squares`]. It checks what it is given.
    fn set_up(&self, squares: &plain::Position) -> Result<Key>;

    /// Runs the game's own checks of its rules in a position.
    fn audit(&self, key: &[u64]) -> Result<()>;

    /// What the game adds to exported tables.
    fn columns(&self) -> Columns;

    /// Appends a position's value for each of [`Columns::counts`], and then of
    /// [`Columns::bitboards`].
    fn measure(&self, key: &[u64], values: &mut Vec<u64>);

    /// The position as something to draw.
    fn diagram(&self, key: &[u64]) -> Diagram;
}
