//! Converts draughts positions to and from the [`plain`] board, which every game shares.

use super::board::{Board, Squares, each_square};
use super::position::Position;
use crate::rules::plain::{self, Piece, Square};
use crate::rules::{Error, Result, Side};

/// The kind of a man on a plain [`Board`](crate::callables::Board).
pub const MAN: u8 = 0;
/// The kind of a king.
pub const KING: u8 = 1;

/// The number that the plain board gives to one square.
pub(super) fn plain_square(board: Board, square: Squares) -> Square {
    let (file, rank) = board.file_and_rank(square);
    (rank * board.size() + file) as Square
}

pub(super) fn to_plain(board: Board, position: &Position) -> Result<plain::Position> {
    let mut squares = plain::Board::new(board.size() as usize, board.size() as usize)?;
    for side in [Side::White, Side::Black] {
        for square in each_square(position.pieces(side)) {
            let kind = if square & position.kings == 0 { MAN } else { KING };
            squares.set(plain_square(board, square), Some(Piece::new(side, kind)));
        }
    }
    Ok(plain::Position::new(squares, position.turn))
}

/// The inverse of [`to_plain`]. It checks what it is given.
pub(super) fn from_plain(board: Board, given: &plain::Position) -> Result<Position> {
    let size = board.size() as usize;
    let squares = &given.board;
    given.expect_shape(size, size, 0)?;
    let mut pieces = [0; 2];
    let mut kings = 0;
    for (square, piece) in squares.squares().filter_map(|at| Some((at, squares.get(at)?))) {
        let bad = |cause| {
            Error::Input(format!("bad board: the piece on {} {cause}", squares.name(square)))
        };
        let (file, rank) = squares.coordinates(square);
        let bit = board.at(file as u32, rank as u32).ok_or_else(|| bad("is on a light square"))?;
        pieces[piece.side() as usize] |= bit;
        match piece.kind() {
            MAN => {}
            KING => kings |= bit,
            _ => return Err(bad("is neither a man nor a king")),
        }
    }
    Ok(Position::new(pieces[0], pieces[1], kings, given.to_move))
}
