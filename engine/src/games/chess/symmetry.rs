//! The symmetries of chess, on keys.
//!
//! The colours can always be exchanged. With no right to castle the board can be mirrored too, and with
//! no pawn either it can be turned in every way. A key is six bitboards, which turn together.

use cozy_chess::{Color, Piece};

use super::position::Planes;
use crate::games::dihedral;

type Key = [u64; 6];

/// The first and the last rank. A marked piece there is a rook, and elsewhere a pawn.
const BACK_RANKS: u64 = 0xff00_0000_0000_00ff;
/// A count of one kind of piece, in a [`strength`].
const COUNT_BITS: u32 = 4;

/// A side's counts of queens, rooks, bishops, knights and pawns, in one number that compares in that order.
#[inline]
pub(super) fn strength(side: Planes) -> u64 {
    let marked = side.marked().0;
    let kinds = [
        side.pieces(Piece::Queen).0,
        side.pieces(Piece::Rook).0 | marked & BACK_RANKS,
        side.pieces(Piece::Bishop).0,
        side.pieces(Piece::Knight).0,
        pawns(side),
    ];
    kinds
        .into_iter()
        .fold(0, |counts, squares| counts << COUNT_BITS | u64::from(squares.count_ones()))
}

#[inline]
fn pawns(side: Planes) -> u64 {
    side.pieces(Piece::Pawn).0 | side.marked().0 & !BACK_RANKS
}

/// A number for the material, which falls with each capture and promotion, and names no colour.
pub(super) fn stage(key: &[u64]) -> u64 {
    let sides = Planes::of_key(key);
    let pieces = key.iter().fold(0, |all, plane| all | plane).count_ones();
    let pawns = (pawns(sides[0]) | pawns(sides[1])).count_ones();
    let [white, black] = sides.map(strength);
    u64::from(pieces << 8 | pawns) << 40 | white.max(black) << 20 | white.min(black)
}

/// Visits the images of `boards` in which the colours stay, as far as the pieces of `sides` allow.
#[inline(always)]
pub(super) fn each_turning<const N: usize>(
    boards: [u64; N],
    sides: [Planes; 2],
    mut visit: impl FnMut([u64; N]),
) {
    if sides.iter().any(|side| side.marked().0 & BACK_RANKS != 0) {
        return;
    }
    if sides.into_iter().any(|side| pawns(side) != 0) {
        visit(boards.map(dihedral::mirror));
    } else {
        dihedral::images(boards).into_iter().for_each(visit);
    }
}

#[inline]
fn exchanged(key: &Key) -> Key {
    let [white, black] =
        Planes::of_key(key).map(|Planes(planes)| Planes(planes.map(u64::swap_bytes)));
    Planes::key(black, white, !Planes::turn_in(key))
}

pub(super) fn each_image(key: Key, mut visit: impl FnMut(Key)) {
    let sides = Planes::of_key(&key);
    let exchanged = exchanged(&key);
    each_turning(key, sides, &mut visit);
    visit(exchanged);
    each_turning(exchanged, sides, visit);
}

/// As in endgame tables, White gets the stronger pieces, and between equals the move. Of those images the
/// least stands for all. Returns whether the colours were exchanged.
#[inline]
pub(super) fn fold(key: &mut Key) -> bool {
    let sides = Planes::of_key(key);
    let [white, black] = sides.map(strength);
    let is_exchanged = (white, Planes::turn_in(key) == Color::White) < (black, true);
    if is_exchanged {
        *key = exchanged(key);
    }
    each_turning(*key, sides, |image| *key = image.min(*key));
    is_exchanged
}
