//! Groups, liberties and area, on sets of points.

use crate::games::grid::Grid;
use crate::games::set_bits;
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
    pub(super) fn neighbours(&self, points: Points) -> Points {
        let across = points << 1 & !self.left_edge | (points & !self.left_edge) >> 1;
        (across | points << self.columns | points >> self.columns) & self.points
    }

    /// The points of `within` that are connected to `seeds`, by flood fill.
    #[inline]
    pub(super) fn connected(&self, seeds: Points, within: Points) -> Points {
        let mut connected = seeds & within;
        loop {
            match connected | self.neighbours(connected) & within {
                grown if grown == connected => return connected,
                grown => connected = grown,
            }
        }
    }

    /// Those of `stones` whose groups have no liberty among `empty`.
    #[inline]
    pub(super) fn without_liberties(&self, stones: Points, empty: Points) -> Points {
        stones & !self.connected(self.neighbours(empty), stones)
    }

    /// A side's score: its stones, and the empty regions that touch only its own stones.
    pub(super) fn area(&self, own: Points, enemy: Points) -> i32 {
        let empty = self.points & !(own | enemy);
        let [reached, contested] =
            [own, enemy].map(|stones| self.connected(self.neighbours(stones), empty));
        (own | reached & !contested).count_ones() as i32
    }
}

#[inline]
pub(super) fn each_point(points: Points) -> impl Iterator<Item = Square> {
    set_bits(points as u64).chain(set_bits((points >> 64) as u64).map(|square| square + 64))
}
