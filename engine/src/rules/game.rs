//! [`Game`]: the trait that a game implements, once, in its own types.

use std::fmt::Debug;
use std::sync::Arc;

use super::{Capabilities, Columns, Diagram, Error, Outcome, Result, Route, Rules, Side, plain};
use crate::erased;

/// Which earlier levels can hold a position again. A search from one root checks only those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recurrence {
    /// None: a position tells how many plies led to it.
    Never,
    /// Those an even number of plies back: the sides alternate strictly.
    EvenPlies,
    /// Any of them.
    AnyPly,
}

impl Recurrence {
    /// Whether a position can appear at two levels `plies` apart.
    pub fn allows(self, plies: u32) -> bool {
        match self {
            Recurrence::Never => false,
            Recurrence::EvenPlies => plies.is_multiple_of(2),
            Recurrence::AnyPly => true,
        }
    }
}

/// Whether a search may stop at a position and trust its evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tension {
    /// It may.
    Quiet,
    /// The side to move may take the evaluation, or try the moves that have an urgency.
    Optional,
    /// It may not, as in check or before a compulsory capture.
    Forced,
}

/// The argument of a method that only this crate may call or override, since no other can name it.
#[derive(Clone, Copy, Debug)]
pub struct Internal;

/// The rules of a two-player game of perfect information, in the game's own types.
///
/// A game is a value, so it can carry a board size or a komi. [`Game::into_rules`] turns it into
/// the form that the rest of plytree works with.
pub trait Game: Send + Sync + Sized {
    /// All that decides the legal moves, the side to move included, and no history.
    type Position: Clone + Eq + Debug + Send + Sync;
    /// One ply.
    type Move: Clone + Eq + Debug + Send + Sync;

    /// The name that a stored tree records. It includes every setting that changes the rules.
    fn name(&self) -> String;

    /// The version that a stored tree records. Change it with the moves or the keys.
    fn version(&self) -> String {
        String::new()
    }

    /// What the game can do beyond its moves. By default it declares nothing.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Whether this is one of plytree's own games. It is no capability, because a variant that
    /// wraps a built-in game may pass those on, and must not pass this on.
    #[doc(hidden)]
    fn is_built_in(&self, _: Internal) -> bool {
        false
    }

    /// Whether jobs use all cores by default. If not, they use one unless they are told otherwise.
    fn is_parallel(&self) -> bool {
        true
    }

    /// The usual first position.
    fn start(&self) -> Self::Position;

    /// Whose turn it is.
    fn to_move(&self, position: &Self::Position) -> Side;

    /// What the players call a side.
    fn side_name(&self, side: Side) -> &'static str {
        side.name()
    }

    /// Calls `visit` once for each legal move. A finished game has none.
    fn moves(&self, position: &Self::Position, visit: impl FnMut(Self::Move)) -> Result<()>;

    /// The position after a move that [`Game::moves`] gave.
    fn play(&self, position: &Self::Position, mv: &Self::Move) -> Self::Position;

    /// How many moves there are. Override it where they can be counted without being made.
    fn count_moves(&self, position: &Self::Position) -> Result<u64> {
        let mut count = 0;
        self.moves(position, |_| count += 1)?;
        Ok(count)
    }

    /// The result, once the game is over. By default a side with no move has lost.
    fn outcome(&self, position: &Self::Position) -> Result<Option<Outcome>> {
        Ok((self.count_moves(position)? == 0).then_some(Outcome::Loss))
    }

    /// How good an unfinished game looks for the side to move. By default all look even.
    fn evaluate(&self, _position: &Self::Position) -> Result<i32> {
        Ok(0)
    }

    /// Whether a search that has reached its depth should go on from here.
    fn tension(&self, _position: &Self::Position) -> Tension {
        Tension::Quiet
    }

    /// Above zero for a move that a search should try early, such as a capture.
    fn urgency(&self, _position: &Self::Position, _mv: &Self::Move) -> u16 {
        0
    }

    /// After so many random plies, a playout is judged by its evaluation.
    fn playout_plies(&self) -> u32 {
        300
    }

    /// The rule, other than repetition, by which a game with these positions is now drawn.
    fn draw(&self, _positions: &[Self::Position]) -> Option<String> {
        None
    }

    /// Whether another move from the same position might lead where `mv` does. Answering `false`
    /// saves a comparison with its siblings.
    fn may_coincide(&self, _mv: &Self::Move) -> bool {
        true
    }

    /// In how many ways a move can be made, where the rules count those as one.
    #[doc(hidden)]
    fn count_routes(&self, _position: &Self::Position, _mv: &Self::Move, _: Internal) -> u32 {
        1
    }

    /// The paths of those ways.
    #[doc(hidden)]
    fn paths(&self, position: &Self::Position, mv: &Self::Move, _: Internal) -> Vec<Vec<u8>> {
        vec![self.route(position, mv).path().into()]
    }

    /// Which earlier levels can hold a position again.
    fn recurrence(&self) -> Recurrence {
        Recurrence::AnyPly
    }

    /// Calls `visit` with what each symmetry other than the identity makes of a position, even where two
    /// make the same. By default there is none.
    ///
    /// An image must have the same outcome, and moves to the images of the position's children, each of
    /// which passes the turn if its original does. The images of an image must be these positions again.
    /// [`check`](crate::check()) tests both. A symmetry may exchange the sides.
    fn images(&self, _position: &Self::Position, _visit: impl FnMut(Self::Position)) -> Result<()> {
        Ok(())
    }

    /// Replaces `key` with the one that stands for all its images, and returns whether that has the other
    /// side to move. A game that returns nothing gets the least key.
    #[doc(hidden)]
    fn fold_key(&self, _key: &mut [u64], _: Internal) -> Option<bool> {
        None
    }

    /// The words in a key: at most the last of [`KEY_WIDTHS`](crate::KEY_WIDTHS).
    fn key_words(&self) -> usize;

    /// Writes a position into `key`, which is zeroed. Equal positions get equal keys, and no
    /// others do. Keys sort by their first word first, and compress best when what changes
    /// least stands highest.
    fn encode(&self, position: &Self::Position, key: &mut [u64]);

    /// The inverse of [`Game::encode`].
    fn decode(&self, key: &[u64]) -> Self::Position;

    /// Appends the different keys that the moves from `key` lead to, in the moves' order and padded
    /// as [`Rules::key_words`] says. Returns `false`, and appends nothing, if the game has no quicker
    /// way to them than to play and encode each move.
    #[doc(hidden)]
    fn expand_key(&self, _key: &[u64], _children: &mut Vec<u64>, _: Internal) -> bool {
        false
    }

    /// Whether a move from `key` wins the game on the spot. A game that has no quick way to tell says
    /// `false`.
    #[doc(hidden)]
    fn wins_at_once(&self, _key: &[u64], _: Internal) -> bool {
        false
    }

    /// Reads a position in the game's usual text.
    fn parse_position(&self, text: &str) -> Result<Self::Position>;

    /// Appends the canonical text of a position.
    fn write_position(&self, position: &Self::Position, text: &mut String);

    /// What [`Game::write_position`] writes.
    fn position_text(&self, position: &Self::Position) -> String {
        let mut text = String::new();
        self.write_position(position, &mut text);
        text
    }

    /// Reads a move, and checks that it is legal.
    fn parse_move(&self, position: &Self::Position, text: &str) -> Result<Self::Move>;

    /// Appends the canonical text of a legal move, which is one word.
    fn write_move(&self, position: &Self::Position, mv: &Self::Move, text: &mut String);

    /// What [`Game::write_move`] writes.
    fn move_text(&self, position: &Self::Position, mv: &Self::Move) -> String {
        let mut text = String::new();
        self.write_move(position, mv, &mut text);
        text
    }

    /// A legal move in standard algebraic notation, if the game has that beside its canonical text.
    fn san(&self, _position: &Self::Position, _mv: &Self::Move) -> Option<String> {
        None
    }

    /// What a legal move does on the board. By default the route is empty.
    fn route(&self, _position: &Self::Position, _mv: &Self::Move) -> Route {
        Route::default()
    }

    /// A position as plain squares and extra bytes, for callers that want no text.
    fn to_squares(&self, _position: &Self::Position) -> Result<plain::Position> {
        Err(no_squares(self))
    }

    /// The inverse of [`Game::to_squares`]. It checks what it is given.
    fn set_up(&self, _squares: &plain::Position) -> Result<Self::Position> {
        Err(no_squares(self))
    }

    /// Runs the game's own checks of its rules in a position, for [`check`](crate::check()).
    fn audit(&self, _position: &Self::Position) -> Result<()> {
        Ok(())
    }

    /// What the game adds to exported tables.
    fn columns(&self) -> Columns {
        Columns::default()
    }

    /// Appends a position's value for each of [`Columns::counts`], and then of
    /// [`Columns::bitboards`].
    fn measure(&self, _position: &Self::Position, _values: &mut Vec<u64>) {}

    /// The position as something to draw.
    fn diagram(&self, position: &Self::Position) -> Diagram;

    /// This game as [`Rules`].
    ///
    /// # Panics
    /// If its keys are wider than the last of [`KEY_WIDTHS`](crate::KEY_WIDTHS).
    fn into_rules(self) -> Arc<dyn Rules>
    where
        Self: 'static,
    {
        erased::erase(self)
    }
}

fn no_squares(game: &impl Game) -> Error {
    Error::Input(format!("a position of {} is more than its squares; use its text", game.name()))
}
