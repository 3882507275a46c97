//! The board's geometry, and the bit tricks that the rules are written on.
//!
//! Squares take bits in reading order, with one unused bit after every second row:
//!
//! ```text
//!    0   1   2   3
//!  4   5   6   7     (8)
//!    9  10  11  12
//! 13  14  15  16    (17)
//! ```
//!
//! A diagonal step is then the same shift on every row, and a step off the side of the board
//! lands on an unused bit.

use crate::rules::Side;

/// A set of squares.
pub(super) type Squares = u64;

/// A diagonal direction, as a rotation of the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Direction(u32);

impl Direction {
    /// Moves every square one step. The result may hold bits that are no squares.
    #[inline(always)]
    pub(super) const fn step(self, squares: Squares) -> Squares {
        squares.rotate_left(self.0)
    }

    /// The inverse of [`Direction::step`].
    #[inline(always)]
    pub(super) const fn back(self, squares: Squares) -> Squares {
        squares.rotate_right(self.0)
    }

    #[inline(always)]
    pub(super) const fn reversed(self) -> Direction {
        Direction(Squares::BITS - self.0)
    }

    /// The squares reached by sliding from `from` over `empty` ones.
    #[inline(always)]
    pub(super) fn slide(self, from: Squares, empty: Squares) -> Squares {
        let mut reached = 0;
        let mut front = self.step(from) & empty;
        while front != 0 {
            reached |= front;
            front = self.step(front) & empty;
        }
        reached
    }
}

/// A square board with an even number of rows, ten at most.
#[derive(Clone, Copy, Debug)]
pub(super) struct Board {
    /// The dark squares in a row: 4 or 5. A board has as many pairs of rows.
    per_row: u32,
    pub(super) squares: Squares,
}

impl Board {
    pub(super) const fn new(size: u32) -> Board {
        let mut board = Board { per_row: size / 2, squares: 0 };
        board.squares = board.rows(0, size);
        board
    }

    /// The squares along a side, light ones included.
    pub(super) const fn size(self) -> u32 {
        2 * self.per_row
    }

    /// How many dark squares there are, which is also the number of the last.
    pub(super) const fn square_count(self) -> u32 {
        self.size() * self.per_row
    }

    /// The bits that a set of squares spans.
    pub(super) const fn bits(self) -> u32 {
        Squares::BITS - self.squares.leading_zeros()
    }

    /// The square of a number from 1 to [`Board::square_count`].
    pub(super) const fn square(self, number: u32) -> Squares {
        1 << (number - 1 + (number - 1) / self.size())
    }

    /// The inverse of [`Board::square`].
    pub(super) const fn number(self, square: Squares) -> u32 {
        let bit = square.trailing_zeros();
        bit + 1 - bit / (self.size() + 1)
    }

    /// The squares without the unused bits between them, so that bit `n - 1` is square `n`.
    #[inline]
    pub(super) fn numbered(self, squares: Squares) -> u64 {
        (0..self.per_row).map(|pair| squares >> pair & self.two_rows(pair)).sum()
    }

    /// The inverse of [`Board::numbered`].
    pub(super) fn unnumbered(self, bits: u64) -> Squares {
        (0..self.per_row).map(|pair| (bits & self.two_rows(pair)) << pair).sum()
    }

    /// The numbered bits of a pair of rows.
    const fn two_rows(self, pair: u32) -> u64 {
        ((1 << self.size()) - 1) << (pair * self.size())
    }

    /// The square at a file and rank, both from 0 at a1, unless it is light.
    pub(super) fn at(self, file: u32, rank: u32) -> Option<Squares> {
        let dark = (file + rank).is_multiple_of(2);
        dark.then(|| self.square((self.size() - 1 - rank) * self.per_row + file / 2 + 1))
    }

    /// The inverse of [`Board::at`].
    pub(super) const fn file_and_rank(self, square: Squares) -> (u32, u32) {
        let index = self.number(square) - 1;
        let rank = self.size() - 1 - index / self.per_row;
        (index % self.per_row * 2 + rank % 2, rank)
    }

    /// The squares of the rows `first..end`, counted from the top.
    const fn rows(self, first: u32, end: u32) -> Squares {
        let mut squares = 0;
        let mut index = first * self.per_row;
        while index < end * self.per_row {
            index += 1;
            squares |= self.square(index);
        }
        squares
    }

    /// Where a side's men start.
    pub(super) const fn home(self, side: Side) -> Squares {
        match side {
            Side::White => self.rows(self.per_row + 1, self.size()),
            Side::Black => self.rows(0, self.per_row - 1),
        }
    }

    /// Where a side's men are crowned.
    #[inline(always)]
    pub(super) const fn far_row(self, side: Side) -> Squares {
        let top = (1 << self.per_row) - 1;
        match side {
            Side::White => top,
            Side::Black => top << (self.bits() - self.per_row),
        }
    }

    /// The two directions in which a side's men step.
    #[inline(always)]
    pub(super) const fn forward(self, side: Side) -> [Direction; 2] {
        match side {
            Side::White => [Direction(63 - self.per_row), Direction(64 - self.per_row)],
            Side::Black => [Direction(self.per_row), Direction(self.per_row + 1)],
        }
    }

    /// All four directions: White's two forward ones, and then Black's.
    #[inline(always)]
    pub(super) const fn directions(self) -> [Direction; 4] {
        let [a, b] = self.forward(Side::White);
        let [c, d] = self.forward(Side::Black);
        [a, b, c, d]
    }
}

/// Each square of a set, in reading order.
#[inline(always)]
pub(super) fn each_square(mut squares: Squares) -> impl Iterator<Item = Squares> {
    std::iter::from_fn(move || {
        let square = squares & squares.wrapping_neg();
        squares ^= square;
        (square != 0).then_some(square)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_coordinates_round_trip() {
        for board in [Board::new(8), Board::new(10)] {
            for (number, square) in (1..).zip(each_square(board.squares)) {
                assert_eq!((board.number(square), board.square(number)), (number, square));
                let (file, rank) = board.file_and_rank(square);
                assert_eq!(board.at(file, rank), Some(square));
            }
            assert_eq!(board.squares.count_ones(), board.square_count());
        }
    }

    #[test]
    fn numbers_run_in_reading_order() {
        let number =
            |size, file, rank| Board::new(size).at(file, rank).map(|s| Board::new(size).number(s));
        assert_eq!([number(8, 1, 7), number(8, 0, 6), number(8, 0, 0)], [1, 5, 29].map(Some));
        assert_eq!([number(10, 1, 9), number(10, 0, 0)], [1, 46].map(Some));
        assert_eq!(number(8, 0, 1), None);
    }
}
