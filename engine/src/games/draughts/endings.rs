//! Every position with few pieces, in key order: the roots of an endgame tree.
//!
//! Either side may be to move, and no man stands on the row where it would be crowned.

use std::ops::ControlFlow;

use super::board::{Board, Squares};
use super::position::{self, Position};
use crate::rules::Side;
use crate::rules::capabilities::EndingSource;

impl EndingSource for Board {
    /// One more would be tens of billions of positions.
    fn max_pieces(&self) -> u32 {
        if self.size() == 8 { 6 } else { 5 }
    }

    fn pieces_in(&self, key: &[u64]) -> u32 {
        let position = Position::decode(*self, key);
        (position.own | position.enemy).count_ones()
    }

    fn count(&self, pieces: u32) -> u64 {
        let squares = self.square_count();
        let row = self.size() / 2;
        let mut count = 0;
        for (white, black) in pairs(pieces).filter(|&(white, black)| white > 0 && black > 0) {
            for (white_men, black_men) in
                pairs(pieces).filter(|men| men.0 <= white && men.1 <= black)
            {
                // White's men on their own back row take no square that a black man may have.
                let men = (0..=white_men).map(|at_back| {
                    let between = white_men - at_back;
                    choose(row, at_back)
                        * choose(squares - 2 * row, between)
                        * choose(squares - row - between, black_men)
                });
                let empty = squares - white_men - black_men;
                let white_kings = white - white_men;
                let kings =
                    choose(empty, white_kings) * choose(empty - white_kings, black - black_men);
                count += men.sum::<u64>() * kings;
            }
        }
        count * Side::BOTH.len() as u64
    }

    /// The loops nest as a key's fields do (turn, kings, White, Black), so the keys ascend.
    fn each(
        &self,
        pieces: u32,
        visit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let board = *self;
        let men_squares = |side| board.squares & !board.far_row(side);
        let key = &mut [0; 3][..position::key_words(board)];
        for turn in Side::BOTH {
            for kings in subsets(board.squares, 0, pieces) {
                for white in
                    subsets(kings | men_squares(Side::White), kings, pieces - kings.count_ones())
                        .skip(1)
                {
                    // The kings that are not White's are Black's, so only its men are left to
                    // choose.
                    let room = pieces - (white | kings).count_ones();
                    let blacks = subsets(men_squares(Side::Black) & !(white | kings), 0, room)
                        .map(|men| men | kings & !white);
                    for black in blacks.filter(|&black| black != 0) {
                        Position::new(white, black, kings, turn).encode(board, key);
                        visit(key)?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// The pairs of numbers whose sum is at most `most`.
fn pairs(most: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..=most).flat_map(move |first| (0..=most - first).map(move |second| (first, second)))
}

fn choose(items: u32, taken: u32) -> u64 {
    (0..taken)
        .fold(1, |ways, step| ways * u64::from(items.saturating_sub(step)) / u64::from(step + 1))
}

/// The subsets of `squares` that have at most `most` outside `free`, in ascending order.
fn subsets(squares: Squares, free: Squares, most: u32) -> impl Iterator<Item = Squares> {
    std::iter::successors(Some(0), move |&set: &Squares| {
        // Counting, with the carry passing through the bits that are no squares.
        let add = |set: Squares, bit: Squares| (set | !squares).wrapping_add(bit) & squares;
        let mut next = add(set, 1);
        // While it has too many, carry the lowest counted square upwards. The sets that this
        // skips all hold the same counted squares, or more.
        while (next & !free).count_ones() > most {
            let counted = next & !free;
            let lowest = counted & counted.wrapping_neg();
            next = add(next & !(lowest - 1), lowest);
        }
        (next != 0).then_some(next)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_is_that_of_the_enumeration() {
        for (size, pieces) in [(8, 2), (8, 4), (10, 3)] {
            let board = Board::new(size);
            let mut visited = 0;
            let _ = board.each(pieces, &mut |key| {
                visited += u64::from(board.pieces_in(key) <= pieces);
                ControlFlow::Continue(())
            });
            assert_eq!(board.count(pieces), visited);
        }
    }

    #[test]
    fn subsets_are_those_that_a_filter_finds() {
        let squares = 0b1101_1011_0110;
        let free = 0b0100_0001_0010;
        for most in 0..4 {
            let fits = |set: &u64| set & !squares == 0 && (set & !free).count_ones() <= most;
            assert!(subsets(squares, free, most).eq((0..1 << 12).filter(fits)));
        }
    }
}
