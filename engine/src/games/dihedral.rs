//! The reflections and rotations of bitboards of 8x8.

/// Exchanges left and right.
#[inline(always)]
pub(super) fn mirror(squares: u64) -> u64 {
    squares.reverse_bits().swap_bytes()
}

/// Exchanges rows and columns: the two off-diagonal quarters of the board, then those of each quarter,
/// and then of each two by two.
#[inline(always)]
fn transpose(squares: u64) -> u64 {
    let exchange = |squares: u64, (mask, distance): (u64, u32)| {
        let differing = mask & (squares ^ squares >> distance);
        squares ^ differing ^ differing << distance
    };
    [(0x0000_0000_f0f0_f0f0, 28), (0x0000_cccc_0000_cccc, 14), (0x00aa_00aa_00aa_00aa, 7)]
        .into_iter()
        .fold(squares, exchange)
}

/// The seven images of `boards`, which turn together. The first is the [`mirror`] image.
#[inline(always)]
pub(super) fn images<const N: usize>(boards: [u64; N]) -> [[u64; N]; 7] {
    let flipped = |boards: [u64; N]| boards.map(u64::swap_bytes);
    let mirrored = boards.map(mirror);
    let transposed = boards.map(transpose);
    let turned = transposed.map(mirror);
    [
        mirrored,
        flipped(boards),
        flipped(mirrored),
        transposed,
        turned,
        flipped(transposed),
        flipped(turned),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_square_goes_where_its_coordinates_say() {
        for (row, column) in (0..64).map(|square| (square / 8, square % 8)) {
            let (far_row, far_column) = (7 - row, 7 - column);
            let expected = [
                (row, far_column),
                (far_row, column),
                (far_row, far_column),
                (column, row),
                (column, far_row),
                (far_column, row),
                (far_column, far_row),
            ];
            assert_eq!(
                images([1 << (8 * row + column)]),
                expected.map(|(row, column)| [1 << (8 * row + column)])
            );
        }
    }
}
