//! The legal moves.

use super::Variant;
use super::board::each;
use super::capture;
use super::position::{Move, Position};

/// Capture is compulsory.
#[inline(always)]
pub(super) fn moves<V: Variant>(position: &Position, mut visit: impl FnMut(Move)) {
    match capture::capturers::<V>(position) {
        0 => {
            steps_of_men::<V>(position, &mut visit);
            steps_of_kings::<V>(position, &mut visit);
        }
        capturers => {
            let mut captures = capture::Captures::new();
            capture::collect::<V>(position, capturers, &mut captures);
            captures.iter().copied().for_each(visit);
        }
    }
}

/// As many as [`moves`] gives, with the men's steps counted by the set.
#[inline]
pub(super) fn count<V: Variant>(position: &Position) -> u64 {
    let board = V::LAWS.board;
    match capture::capturers::<V>(position) {
        0 => {
            let (men, empty) = (position.own & !position.kings, position.empty(board));
            let [left, right] = board.forward(position.turn).map(|way| way.step(men) & empty);
            let mut count = left.count_ones() + right.count_ones();
            steps_of_kings::<V>(position, &mut |_| count += 1);
            count.into()
        }
        capturers => {
            let mut captures = capture::Captures::new();
            capture::collect::<V>(position, capturers, &mut captures);
            captures.len() as u64
        }
    }
}

/// A man steps one square forward, and is crowned on the far row.
#[inline(always)]
fn steps_of_men<V: Variant>(position: &Position, visit: &mut impl FnMut(Move)) {
    let board = V::LAWS.board;
    let (men, empty) = (position.own & !position.kings, position.empty(board));
    let far_row = board.far_row(position.turn);
    for way in board.forward(position.turn) {
        for to in each(way.step(men) & empty) {
            visit(Move { from: way.back(to), to, captured: 0, crown: to & far_row });
        }
    }
}

/// A king moves in any direction, and any distance if kings fly.
#[inline(always)]
fn steps_of_kings<V: Variant>(position: &Position, visit: &mut impl FnMut(Move)) {
    let board = V::LAWS.board;
    let empty = position.empty(board);
    for from in each(position.own & position.kings) {
        let reach = board
            .directions()
            .into_iter()
            .fold(0, |all, way| all | capture::king_reach::<V>(way, from, empty));
        for to in each(reach) {
            visit(Move { from, to, captured: 0, crown: to });
        }
    }
}
