//! Sets of the positions in a row, as a bit for each. These are the bit tricks under
//! [`rows`](super::rows).

use std::array::from_fn;
use std::ops::{BitAnd, BitOrAssign, Sub};

use super::board::{Squares, each_square};

/// Some of up to `64 * N` positions.
#[derive(Clone, Copy)]
pub(super) struct PositionSet<const N: usize>(pub(super) [u64; N]);

impl<const N: usize> PositionSet<N> {
    pub(super) const NONE: Self = PositionSet([0; N]);

    /// The first `count` positions.
    #[inline(always)]
    pub(super) fn first(count: usize) -> Self {
        PositionSet(from_fn(|word| !u64::MAX.unbounded_shl(count.saturating_sub(64 * word) as u32)))
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}

impl<const N: usize> BitAnd for PositionSet<N> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        PositionSet(from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl<const N: usize> Sub for PositionSet<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        PositionSet(from_fn(|word| self.0[word] & !other.0[word]))
    }
}

impl<const N: usize> BitOrAssign for PositionSet<N> {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 = from_fn(|word| self.0[word] | other.0[word]);
    }
}

/// For each square, the positions that have a piece on it.
pub(super) struct Occupancy<const N: usize>([PositionSet<N>; 64]);

impl<const N: usize> Occupancy<N> {
    pub(super) const EMPTY: Self = Occupancy([PositionSet::NONE; 64]);

    /// Takes in the pieces of each position. It must have been empty.
    #[inline(always)]
    pub(super) fn fill(&mut self, positions: &[Squares]) {
        /// Up to so many, setting each piece's bit is quicker than transposing.
        const FEW: usize = 12;
        if positions.len() <= FEW {
            for (place, &pieces) in positions.iter().enumerate() {
                each_square(pieces).for_each(|square| self.0[index(square)].0[0] |= 1 << place);
            }
            return;
        }
        for (word, positions) in positions.chunks(64).enumerate() {
            self.0.iter_mut().zip(positions).for_each(|(row, &pieces)| row.0[word] = pieces);
        }
        self.transpose();
    }

    /// Transposes `N` matrices of 64 by 64 bits, side by side. Each round swaps the two off-diagonal
    /// quarters of every block, from blocks of 64 down to blocks of 2.
    #[inline(always)]
    fn transpose(&mut self) {
        for half in [32, 16, 8, 4, 2, 1] {
            // The low `half` bits of every block.
            let low_bits = u64::MAX / ((1 << half) + 1);
            for block in self.0.chunks_exact_mut(2 * half) {
                let (upper, lower) = block.split_at_mut(half);
                for (upper, lower) in upper.iter_mut().zip(lower) {
                    for (upper, lower) in upper.0.iter_mut().zip(&mut lower.0) {
                        let swapped = (*upper >> half ^ *lower) & low_bits;
                        *upper ^= swapped << half;
                        *lower ^= swapped;
                    }
                }
            }
        }
    }

    /// The positions with a piece on one `square`.
    #[inline(always)]
    pub(super) fn on(&self, square: Squares) -> PositionSet<N> {
        self.0[index(square)]
    }
}

#[inline(always)]
fn index(square: Squares) -> usize {
    square.trailing_zeros() as usize % 64
}
