//! Games whose rules are the caller's own closures.
//!
//! [`PieceGame`] takes two that speak of single pieces, and [`PositionGame`] takes one for the
//! whole position. Both are a [`Game`], so everything else in plytree works on them.

mod label;
mod piece_game;
mod piece_move;
mod position_game;
mod symmetries;

pub(crate) use label::Label;
pub use piece_game::{PieceGame, Validity};
pub use piece_move::Move;
pub use position_game::{PositionGame, Turn};

pub use crate::rules::plain::{
    Board, MAX_EXTRA_BYTES, MAX_KINDS, MAX_SQUARES, Piece, Position, Square,
};
use crate::rules::{Error, Game, Result, Side};
use crate::traversal::expansion::{Expansion, MoveTree};

/// What a callable returns: a `T`, or a `Result` of one if it can fail.
pub trait Answer<T> {
    /// The value, or the failure as [`Error::Rules`].
    fn into_result(self) -> Result<T>;
}

impl<T> Answer<T> for T {
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T, E: std::fmt::Display> Answer<T> for Result<T, E> {
    fn into_result(self) -> Result<T> {
        self.map_err(|cause| Error::Rules(cause.to_string()))
    }
}

/// Generates every possible move from `board`, with `first` to move, up to `depth` plies.
///
/// `is_valid` says whether the piece on one square may end its move on another. `moves_of` gives
/// the moves of the piece on a square, and is handed `is_valid` to ask. The sides alternate, and a
/// side with no move has lost.
///
/// The tree keeps every move sequence, so its size at each depth is the perft. It is made on all
/// cores, within [`default_memory`](crate::default_memory). For other settings, or to visit nodes
/// without keeping them, give a [`PieceGame`] to an [`Expansion`].
///
/// ```
/// use plytree_engine::callables::{Board, Move, Piece, Square, Validity};
/// use plytree_engine::{Side, generate_moves};
///
/// // Two pieces on a strip of five squares, which step to either side.
/// let mut board = Board::new(5, 1)?;
/// board.set(0, Some(Piece::new(Side::White, 0)));
/// board.set(4, Some(Piece::new(Side::Black, 0)));
/// let is_valid = |board: &Board, _from: Square, to: Square| board.get(to).is_none();
/// let moves_of = |board: &Board, from: Square, is_valid: Validity| {
///     let steps = [-1, 1].into_iter().filter_map(|step| board.offset(from, step, 0));
///     Vec::from_iter(steps.filter(|&to| is_valid(board, from, to)).map(|to| Move::new(from, to)))
/// };
///
/// let tree = generate_moves(board, Side::White, is_valid, moves_of, 3)?;
/// assert_eq!(tree.level(3).len(), 2);
/// # Ok::<(), plytree_engine::Error>(())
/// ```
pub fn generate_moves<V, M, A>(
    board: Board,
    first: Side,
    is_valid: V,
    moves_of: M,
    depth: u32,
) -> Result<MoveTree<PieceGame<V, M>>>
where
    V: Fn(&Board, Square, Square) -> bool + Send + Sync,
    M: Fn(&Board, Square, Validity) -> A + Send + Sync,
    A: Answer<Vec<Move>>,
{
    Expansion::new(PieceGame::new(board, first, is_valid, moves_of)).tree(depth)
}

/// The legal move whose text is `typed`. Failing that, it is the only move whose text, in full or
/// as `short` shortens it, matches in any letter case.
pub(crate) fn find_move<G: Game>(
    game: &G,
    position: &G::Position,
    typed: &str,
    short: fn(&str) -> &str,
) -> Result<G::Move> {
    let mut moves = Vec::new();
    game.moves(position, |mv| moves.push((game.move_text(position, &mv), mv)))?;
    let wanted = typed.trim();
    let mut fitting = Vec::from_iter(moves.iter().filter(|(text, _)| text == wanted));
    if fitting.is_empty() {
        let fits = |text: &str| {
            text.eq_ignore_ascii_case(wanted) || short(text).eq_ignore_ascii_case(wanted)
        };
        fitting.extend(moves.iter().filter(|(text, _)| fits(text)));
    }
    let list = |moves: Vec<&(String, G::Move)>| {
        Vec::from_iter(moves.iter().map(|(text, _)| &**text)).join(" ")
    };
    let cause = match fitting[..] {
        [(_, mv)] => return Ok(mv.clone()),
        [] if moves.is_empty() => "the game is over".into(),
        [] => format!("it is not legal here; the moves are {}", list(moves.iter().collect())),
        _ => format!("it fits several moves: {}", list(fitting)),
    };
    Err(Error::bad_move(typed, cause))
}
