//! An even sample of the selected nodes.
//!
//! The nodes, in the order of their ids, are cut into as many strata of about equal length as the sample
//! has nodes, and a hash picks one of each. So every level has its share, any part of the sample can be
//! worked out alone, and only the pages of the picked nodes are read.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A choice among the ranks `0..total`.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) size: u64,
    total: u64,
    seed: u64,
    /// Below `size`. It moves the strata that are longer by one, which would otherwise always be the same.
    shift: u64,
}

impl Sample {
    /// A sample of `size`, unless that is all there are.
    pub(super) fn new(size: u64, total: u64, seed: u64) -> Option<Sample> {
        (size < total).then(|| Sample { size, total, seed, shift: below(size, u64::MAX, seed) })
    }

    /// The ranks that it has among `ranks`, in order.
    pub(super) fn within(self, ranks: Range<u64>) -> impl Iterator<Item = u64> {
        let near = u128::from(ranks.start) * u128::from(self.size) / u128::from(self.total);
        ((near as u64).saturating_sub(1)..self.size)
            .map(move |stratum| self.pick(stratum))
            .skip_while(move |&rank| rank < ranks.start)
            .take_while(move |&rank| rank < ranks.end)
    }

    fn pick(self, stratum: u64) -> u64 {
        let [start, end] = [stratum, stratum + 1].map(|stratum| {
            let scaled = u128::from(stratum) * u128::from(self.total) + u128::from(self.shift);
            (scaled / u128::from(self.size)) as u64
        });
        start + below(end - start, stratum, self.seed)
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
        assert!(picks[1..100].iter().all(|picks| (2800..3150).contains(picks)), "{picks:?}");
    }
}
