//! An even sample of the selected nodes.
//!
//! The nodes, as a ring in the order of their ids, are cut into as many strata of about equal length as
//! the sample has nodes, and a hash picks one of each. So every level has its share, any part of the
//! sample can be worked out alone, and only the pages of the picked nodes are read.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A choice among the ranks `0..total`.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) size: u64,
    total: u64,
    seed: u64,
    /// Where on the ring rank 0 lies. Strata differ in length by one, and this gives every rank the
    /// same chance to be in a short one.
    rotation: u64,
}

impl Sample {
    /// A sample of `size`, unless that is all there are.
    pub(super) fn new(size: u64, total: u64, seed: u64) -> Option<Sample> {
        (size < total).then(|| Sample { size, total, seed, rotation: below(total, u64::MAX, seed) })
    }

    /// The ranks that it has among `ranks`, in order.
    pub(super) fn within(self, ranks: Range<u64>) -> impl Iterator<Item = u64> {
        let rotation = u128::from(self.rotation);
        let [start, end] = [ranks.start, ranks.end].map(|rank| u128::from(rank) + rotation);
        // The last stratum that begins at `start` or before it, or else the one before that.
        let [lap, place] = [start / u128::from(self.total), start % u128::from(self.total)];
        let first =
            lap * u128::from(self.size) + place * u128::from(self.size) / u128::from(self.total);
        (first..)
            .map(move |stratum| self.pick(stratum))
            .skip_while(move |&place| place < start)
            .take_while(move |&place| place < end)
            .map(move |place| (place - rotation) as u64)
    }

    /// The place of a stratum's node. Both are counted on past the end of the ring.
    fn pick(self, stratum: u128) -> u128 {
        let (size, total) = (u128::from(self.size), u128::from(self.total));
        let (lap, stratum) = (stratum / size, stratum % size);
        let [start, end] = [stratum, stratum + 1].map(|stratum| stratum * total / size);
        lap * total + start + u128::from(below((end - start) as u64, stratum as u64, self.seed))
    }
}

/// A number below `limit` that depends on `draw` and `seed` alone.
fn below(limit: u64, draw: u64, seed: u64) -> u64 {
    xxh3_64_with_seed(&draw.to_le_bytes(), seed).carrying_mul(limit, 0).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_its_size_however_it_is_cut() {
        for (size, total) in [(1, 2), (7, 8), (10, 1000), (667, 1000), (3, u64::MAX)] {
            let sample = Sample::new(size, total, size).unwrap();
            let whole = Vec::from_iter(sample.within(0..total));
            assert_eq!(whole.len() as u64, size);
            assert!(whole.is_sorted_by(|a, b| a < b));
            for cut in (0..total).step_by(total.div_ceil(1000) as usize) {
                assert!(sample.within(0..cut).chain(sample.within(cut..total)).eq(whole.clone()));
            }
        }
    }

    #[test]
    fn each_rank_is_about_as_likely() {
        let mut picks = [0; 101];
        for seed in 0..4000 {
            Sample::new(75, 101, seed)
                .unwrap()
                .within(0..101)
                .for_each(|rank| picks[rank as usize] += 1);
        }
        assert!(picks.iter().all(|picks| (2800..3150).contains(picks)), "{picks:?}");
    }
}
