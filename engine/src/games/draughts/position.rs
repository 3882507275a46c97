//! A position, a move, and the key that a position packs into.
//!
//! A position holds its pieces as "own" and "enemy", so that one generator serves both sides. A key
//! holds them as White and Black, so that a move changes few of its bits.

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

    /// The position after a legal move. The turn passes, so `own` and `enemy` change places.
    #[inline(always)]
    pub(super) fn after(&self, mv: &Move) -> Position {
        Position {
            own: self.enemy ^ mv.captured,
            enemy: self.own ^ mv.from ^ mv.to,
            kings: self.kings & !(mv.from | mv.captured) | mv.crown,
            turn: !self.turn,
        }
    }

    /// The board turned half round, with the colours exchanged.
    #[inline(always)]
    pub(super) fn for_other_side(&self, board: Board) -> Position {
        let [own, enemy, kings] = [self.own, self.enemy, self.kings]
            .map(|squares| squares.reverse_bits() >> (Squares::BITS - board.bits()));
        Position { own, enemy, kings, turn: !self.turn }
    }

    /// A number for its material, which falls with each capture and crowning, and names no colour.
    #[inline]
    pub(super) fn stage(&self) -> u64 {
        let material = |pieces: Squares| {
            u64::from(pieces.count_ones() << 8 | (pieces & !self.kings).count_ones())
        };
        let [own, enemy] = [self.own, self.enemy].map(material);
        (own + enemy) << 16 | own.max(enemy)
    }

    /// A key is the turn, the kings, White and Black, from the top down. What changes least stands
    /// highest, so neighbours in key order differ in few bits.
    #[inline(always)]
    pub(super) fn encode(&self, board: Board, key: &mut [u64]) {
        let white = self.pieces(Side::White);
        let black = self.pieces(Side::Black);
        let bits = board.bits();
        let turn_and_kings = (self.turn as u64) << bits | self.kings;
        if key_words(board) == 2 {
            let packed = (u128::from(turn_and_kings) << bits | u128::from(white)) << bits
                | u128::from(black);
            key.copy_from_slice(&[(packed >> 64) as u64, packed as u64]);
        } else {
            key.copy_from_slice(&[turn_and_kings, white, black]);
        }
    }

    #[inline(always)]
    pub(super) fn decode(board: Board, key: &[u64]) -> Position {
        let bits = board.bits();
        let [turn_and_kings, white, black] = if key_words(board) == 2 {
            let packed = u128::from(key[0]) << 64 | u128::from(key[1]);
            [packed >> (2 * bits), packed >> bits, packed].map(|field| field as u64)
        } else {
            [key[0], key[1], key[2]]
        };
        let turn = if turn_and_kings >> bits == 0 { Side::White } else { Side::Black };
        Position::new(
            white & board.squares,
            black & board.squares,
            turn_and_kings & board.squares,
            turn,
        )
    }
}

/// Three sets of squares and a bit for the turn: two words on 8x8, and three on 10x10.
#[inline(always)]
pub(super) const fn key_words(board: Board) -> usize {
    (3 * board.bits() + 1).div_ceil(64) as usize
}
