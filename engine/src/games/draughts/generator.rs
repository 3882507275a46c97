//! The legal moves.

use std::hint::select_unpredictable;

use super::Variant;
use super::board::{Squares, each};
use super::capture;
use super::position::{Move, Position};

/// Capture is compulsory.
#[inline(always)]
pub(super) fn moves<V: Variant>(position: &Position, mut visit: impl FnMut(Move)) {
    match capture::single_jumps::<V>(position) {
        Some([a, b, c, d]) if a | b | c | d == 0 => {
            steps_of_men::<V>(position, &mut visit);
            steps_of_kings::<V>(position, &mut visit);
        }
        Some(landings) => jumps_of_men::<V>(position, landings, &mut visit),
        None => {
            let mut captures = capture::Captures::new();
            capture::collect::<V>(position, &mut captures);
            for &mv in &captures {
                visit(mv);
            }
        }
    }
}

/// As many as [`moves`] gives, with the men's steps and single jumps counted by the set.
#[inline(always)]
pub(super) fn count<V: Variant>(position: &Position) -> u64 {
    let board = V::LAWS.board;
    let Some(landings) = capture::single_jumps::<V>(position) else {
        let mut captures = capture::Captures::new();
        capture::collect::<V>(position, &mut captures);
        return captures.len() as u64;
    };
    let (men, empty) = (position.own & !position.kings, position.empty(board));
    let [left, right] = board.forward(position.turn);
    let mut steps = (left.step(men) & empty).count_ones() + (right.step(men) & empty).count_ones();
    steps_of_kings::<V>(position, &mut |_| steps += 1);
    let jumps: u32 = landings.iter().map(|landings| landings.count_ones()).sum();
    select_unpredictable(jumps == 0, steps, jumps).into()
}

/// A man jumps one piece, to each of the `landings` in each direction.
#[inline(always)]
fn jumps_of_men<V: Variant>(
    position: &Position,
    mut landings: [Squares; 4],
    visit: &mut impl FnMut(Move),
) {
    let board = V::LAWS.board;
    let far_row = board.far_row(position.turn);
    // One loop over the directions in use mispredicts less than a loop for each.
    let mut ways = (0..4).fold(0u32, |ways, way| ways | u32::from(landings[way] != 0) << way);
    while ways != 0 {
        let place = ways.trailing_zeros() as usize % 4;
        let (way, to) =
            (board.directions()[place], landings[place] & landings[place].wrapping_neg());
        landings[place] ^= to;
        ways ^= u32::from(landings[place] == 0) << place;
        let captured = way.back(to);
        visit(Move { from: way.back(captured), to, captured, crown: to & far_row });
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
