//! Groups, liberties and area, on sets of points.

use crate::games::grid::Grid;
use crate::games::ones;
use crate::rules::plain::Square;

/// Bit n is square n.
pub(super) type Points = u128;

#[derive(Clone, Copy, Debug)]
pub(super) struct Board {
    pub(super) points: Points,
    columns: u32,
    left_edge: Points,
}

impl Board {
    pub(super) fn new(grid: Grid) -> Board {
        let left_edge = (0..grid.rows).map(|row| 1 << (row * grid.columns)).sum();
        Board { points: (1 << grid.points()) - 1, columns: grid.columns as u32, left_edge }
    }

    /// The points beside any of `points`.
    #[inline]
    pub(super) fn beside(&self, points: Points) -> Points {
        let across = points << 1 & !self.left_edge | (points & !self.left_edge) >> 1;
        (across | points << self.columns | points >> self.columns) & self.points
    }

    /// Those of `within` that are joined to `seeds`.
    #[inline]
    pub(super) fn joined(&self, seeds: Points, within: Points) -> Points {
        let mut joined = seeds & within;
        loop {
            match joined | self.beside(joined) & within {
                grown if grown == joined => return joined,
                grown => joined = grown,
            }
        }
    }

    /// Those of `stones` whose groups have no liberty among `empty`.
    #[inline]
    pub(super) fn smothered(&self, stones: Points, empty: Points) -> Points {
        stones & !self.joined(self.beside(empty), stones)
    }

    /// A side's stones, and the empty points that reach no others.
    pub(super) fn area(&self, own: Points, enemy: Points) -> i32 {
        let empty = self.points & !(own | enemy);
        let [reached, contested] =
            [own, enemy].map(|stones| self.joined(self.beside(stones), empty));
        (own | reached & !contested).count_ones() as i32
    }
}

#[inline]
pub(super) fn each(points: Points) -> impl Iterator<Item = Square> {
    ones(points as u64).chain(ones((points >> 64) as u64).map(|square| square + 64))
}
