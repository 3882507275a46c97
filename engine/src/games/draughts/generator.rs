//! The legal moves of a position. Steps and single jumps are made here, a set of squares at a time.
//! Longer captures need the search in [`capture`].

use std::hint::select_unpredictable;

use super::Variant;
use super::board::{Squares, each_square};
use super::capture;
use super::position::{Move, Position};

/// Visits each legal move. Capture is compulsory, so steps count only where no jump lands.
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
    let men = position.own & !position.kings;
    let empty = position.empty(board);
    let [left, right] = board.forward(position.turn);
    let mut steps = (left.step(men) & empty).count_ones() + (right.step(men) & empty).count_ones();
    steps_of_kings::<V>(position, &mut |_| steps += 1);
    let jumps: u32 = landings.iter().map(|landings| landings.count_ones()).sum();
    select_unpredictable(jumps == 0, steps, jumps).into()
}

/// Whether there is a legal move. A piece that can step forward shows so at once, even where a capture forbids it.
#[inline(always)]
pub(super) fn has_move<V: Variant>(position: &Position) -> bool {
    let board = V::LAWS.board;
    let [left, right] = board.forward(position.turn);
    (left.step(position.own) | right.step(position.own)) & position.empty(board) != 0
        || count::<V>(position) > 0
}

/// Visits the single jumps of men. `landings` holds, for each direction, the squares where one
/// ends.
#[inline(always)]
fn jumps_of_men<V: Variant>(
    position: &Position,
    mut landings: [Squares; 4],
    visit: &mut impl FnMut(Move),
) {
    let board = V::LAWS.board;
    let far_row = board.far_row(position.turn);
    // Bit n is set while direction n has landings left. One loop over these bits mispredicts less
    // than a loop for each direction.
    let mut pending =
        (0..4).fold(0u32, |bits, index| bits | u32::from(landings[index] != 0) << index);
    while pending != 0 {
        let index = pending.trailing_zeros() as usize % 4;
        let direction = board.directions()[index];
        let to = landings[index] & landings[index].wrapping_neg();
        landings[index] ^= to;
        pending ^= u32::from(landings[index] == 0) << index;
        let captured = direction.back(to);
        visit(Move { from: direction.back(captured), to, captured, crown: to & far_row });
    }
}

/// A man steps one square forward, and is crowned on the far row.
#[inline(always)]
fn steps_of_men<V: Variant>(position: &Position, visit: &mut impl FnMut(Move)) {
    let board = V::LAWS.board;
    let men = position.own & !position.kings;
    let empty = position.empty(board);
    let far_row = board.far_row(position.turn);
    for direction in board.forward(position.turn) {
        for to in each_square(direction.step(men) & empty) {
            visit(Move { from: direction.back(to), to, captured: 0, crown: to & far_row });
        }
    }
}

/// A king moves in any direction, and any distance if kings fly.
#[inline(always)]
fn steps_of_kings<V: Variant>(position: &Position, visit: &mut impl FnMut(Move)) {
    let board = V::LAWS.board;
    let empty = position.empty(board);
    for from in each_square(position.own & position.kings) {
        let reach = board
            .directions()
            .into_iter()
            .fold(0, |all, direction| all | capture::king_reach::<V>(direction, from, empty));
        for to in each_square(reach) {
            visit(Move { from, to, captured: 0, crown: to });
        }
    }
}
