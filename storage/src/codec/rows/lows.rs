//! A node's *low*: the byte that codes the lowest seven bits of its tail.
//!
//! If the node has a high, the byte has those bits as they are. Otherwise it is their place among the
//! *successors* of the lowest bits of the tail before: all values of seven bits, with the likeliest first.
//!
//! A tail is a set of squares, and neighbours in a row mostly have as many pieces. So the likeliest
//! successor is the next value with as many bits set:
//!
//! ```text
//! successors of 001_0111   001_1011   001_1101   001_1001   001_1110   001_1111   ...
//! low                             0          1          2          3          4
//! ```
//!
//! Small lows are then common whatever came before. In the long rows of a deep level, Huffman coding
//! alone does as well on them as a search for repeats does on plain bits, in less than half the time.

use std::hint::select_unpredictable;

pub(super) const LOW_BITS: u32 = 7;
/// Set in the low of a node that has a high.
pub(super) const HAS_HIGH: u8 = 1 << LOW_BITS;
const VALUES: usize = 1 << LOW_BITS;
/// What it costs a successor to have one bit set more, or one fewer, than the value before.
const COST_PER_BIT: u32 = 2;

/// The compiler makes the tables, so that a process's first probe does not wait for them.
static TABLES: Tables = Tables::new();

struct Tables {
    /// By the low, and then by the bits before, so that the common lows lie together.
    bits: [[u8; VALUES]; VALUES],
    /// By the bits before, and then by those that follow.
    lows: [[u8; VALUES]; VALUES],
}

impl Tables {
    const fn new() -> Tables {
        let mut tables = Tables { bits: [[0; VALUES]; VALUES], lows: [[0; VALUES]; VALUES] };
        let mut before = 0;
        while before < VALUES {
            let successors = successors(before);
            let mut low = 0;
            while low < VALUES {
                tables.bits[low][before] = successors[low];
                tables.lows[before][successors[low] as usize] = low as u8;
                low += 1;
            }
            before += 1;
        }
        tables
    }
}

/// The values above `before` come first, by their cost, and then with the fewest bits set first. A value
/// costs 1 for each that it skips with as many bits set as itself, and [`COST_PER_BIT`] for each bit
/// that it has more or fewer than `before`.
///
/// The values up to `before` come last, from the greatest down. Of those only a row's first tail
/// needs one, if it is 0.
const fn successors(before: usize) -> [u8; VALUES] {
    const COUNTS: usize = LOW_BITS as usize + 1;
    let mut successors = [0; VALUES];
    let mut listed = 0;
    // Each cost has at most one value with each count of set bits: the least that is not yet listed.
    let mut next_by_count = [before + 1; COUNTS];
    let mut turn = 0;
    while listed < VALUES - 1 - before {
        let (cost, count) = ((turn / COUNTS) as u32, (turn % COUNTS) as u32);
        if cost >= COST_PER_BIT * count.abs_diff(before.count_ones()) {
            let next = &mut next_by_count[count as usize];
            while *next < VALUES && next.count_ones() != count {
                *next += 1;
            }
            if *next < VALUES {
                successors[listed] = *next as u8;
                listed += 1;
                *next += 1;
            }
        }
        turn += 1;
    }
    while listed < VALUES {
        successors[listed] = (VALUES - 1 - listed) as u8;
        listed += 1;
    }
    successors
}

/// The low of `tail`, which follows the tail `before`. For a row's first, `before` is 0.
#[inline(always)]
pub(super) fn encode(before: u64, tail: u64) -> u8 {
    let place = TABLES.lows[before as usize % VALUES][tail as usize % VALUES];
    select_unpredictable((tail ^ before) >> LOW_BITS != 0, tail as u8 | HAS_HIGH, place)
}

/// The lowest bits of the tail that has this `low`. `before` ends with those of the tail before.
#[inline(always)]
pub(super) fn decode(before: u8, low: u8) -> u8 {
    let successor = TABLES.bits[usize::from(low) % VALUES][usize::from(before) % VALUES];
    select_unpredictable(low & HAS_HIGH != 0, low & !HAS_HIGH, successor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_value_with_as_many_bits_comes_first() {
        let successors = [0, 1, 2, 3, 4].map(|low| decode(0b001_0111, low));
        assert_eq!(successors, [0b001_1011, 0b001_1101, 0b001_1001, 0b001_1110, 0b001_1111]);
    }

    #[test]
    fn successors_are_in_the_order_that_the_format_states() {
        for before in 0..128u8 {
            let mut expected = Vec::from_iter(before + 1..128);
            expected.sort_by_key(|&value| {
                let bits = value.count_ones();
                let passed = (before + 1..value).filter(|other| other.count_ones() == bits).count();
                (passed as u32 + 2 * bits.abs_diff(before.count_ones()), bits)
            });
            expected.extend((0..=before).rev());
            for (low, value) in (0..).zip(expected) {
                assert_eq!(encode(before.into(), value.into()), low);
                assert_eq!(decode(before, low), value);
            }
        }
    }
}
