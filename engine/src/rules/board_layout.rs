//! A board as small integers, in one layout for every game.

use super::{Error, Result, Rules, Side};

/// The layout of a game's boards as arrays.
///
/// The squares come as the diagram shows them: row by row from the top, and each row from the left. An
/// empty one is 0. A piece is its kind, from 1: positive if its side is the one that starts the game, and
/// otherwise negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoardLayout {
    /// The board's height.
    pub rows: usize,
    /// Its width.
    pub columns: usize,
    /// The side whose pieces are positive.
    pub first: Side,
}

impl BoardLayout {
    /// Fails for a game whose positions are not pieces on squares.
    pub fn of(rules: &dyn Rules) -> Result<BoardLayout> {
        let start = rules.start();
        let board = rules.to_squares(&start)?.board;
        if board.squares().is_empty() {
            return Err(Error::Input(format!("{} has no board", rules.name())));
        }
        Ok(BoardLayout {
            rows: board.rows(),
            columns: board.columns(),
            first: rules.to_move(&start),
        })
    }

    /// Appends the squares of a position of the same `rules`.
    pub fn write(self, rules: &dyn Rules, key: &[u64], squares: &mut Vec<i8>) -> Result<()> {
        let board = rules.to_squares(key)?.board;
        squares.extend(board.reading_order().map(|square| {
            board.get(square).map_or(0, |piece| {
                let kind = piece.kind().cast_signed() + 1;
                if piece.side() == self.first { kind } else { -kind }
            })
        }));
        Ok(())
    }
}
