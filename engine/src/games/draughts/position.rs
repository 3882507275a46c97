use super::board::{Board, Squares};
use crate::rules::Side;

/// The pieces on a draughts board, and whose turn it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The pieces of the side to move.
    pub(super) own: Squares,
    pub(super) enemy: Squares,
    /// The kings of both sides.
    pub(super) kings: Squares,
    pub(super) turn: Side,
}

/// A draughts move. Captures with the same ends and the same victims are one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub(super) from: Squares,
    pub(super) to: Squares,
    pub(super) captured: Squares,
    /// `to` if the piece ends the move as a king, and otherwise empty.
    pub(super) crown: Squares,
}

impl Position {
    #[inline(always)]
    pub(super) fn new(white: Squares, black: Squares, kings: Squares, turn: Side) -> Position {
        match turn {
            Side::White => Position { own: white, enemy: black, kings, turn },
            Side::Black => Position { own: black, enemy: white, kings, turn },
        }
    }

    #[inline(always)]
    pub(super) fn pieces(&self, side: Side) -> Squares {
        if side == self.turn { self.own } else { self.enemy }
    }

    #[inline(always)]
    pub(super) fn empty(&self, board: Board) -> Squares {
        board.squares & !(self.own | self.enemy)
    }

    #[inline(always)]
    pub(super) fn after(&self, mv: &Move) -> Position {
        Position {
            own: self.enemy ^ mv.captured,
            enemy: self.own ^ mv.from ^ mv.to,
            kings: self.kings & !(mv.from | mv.captured) | mv.crown,
            turn: !self.turn,
        }
    }

    /// A key is the turn, the kings, White and Black, from the top down. What changes least stands
    /// highest, so neighbours in key order differ in few bits.
    #[inline(always)]
    pub(super) fn encode(&self, board: Board, key: &mut [u64]) {
        let (white, black) = (self.pieces(Side::White), self.pieces(Side::Black));
        let (bits, head) = (board.bits(), (self.turn as u64) << board.bits() | self.kings);
        if key_words(board) == 2 {
            let packed = (u128::from(head) << bits | u128::from(white)) << bits | u128::from(black);
            key.copy_from_slice(&[(packed >> 64) as u64, packed as u64]);
        } else {
            key.copy_from_slice(&[head, white, black]);
        }
    }

    #[inline(always)]
    pub(super) fn decode(board: Board, key: &[u64]) -> Position {
        let bits = board.bits();
        let [head, white, black] = if key_words(board) == 2 {
            let packed = u128::from(key[0]) << 64 | u128::from(key[1]);
            [packed >> (2 * bits), packed >> bits, packed].map(|field| field as u64)
        } else {
            [key[0], key[1], key[2]]
        };
        let turn = if head >> bits == 0 { Side::White } else { Side::Black };
        Position::new(white & board.squares, black & board.squares, head & board.squares, turn)
    }
}

#[inline(always)]
pub(super) const fn key_words(board: Board) -> usize {
    (3 * board.bits() + 1).div_ceil(64) as usize
}
