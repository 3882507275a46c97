//! Which of a level's new positions a sampled tree keeps: the least by hash, and then by key.

use plytree_storage::key::Key;
use serde::{Deserialize, Serialize};

use super::{Context, Plan};
use crate::job::{Result, SampleHash};
use crate::sort::{Run, read_sequence};

/// The bins of the histogram of hashes. One then holds few enough positions to sort, at any width.
const BINS: u64 = 1 << 16;

/// The last position that a level keeps.
#[derive(Serialize, Deserialize)]
pub(super) struct Threshold {
    pub(super) hash: u64,
    key: Vec<u64>,
}

impl Threshold {
    /// Whether the position with this hash and key is kept.
    #[inline]
    pub(super) fn admits(&self, hash: u64, key: &[u64]) -> bool {
        if hash == self.hash { key <= &self.key[..] } else { hash < self.hash }
    }
}

/// The threshold that keeps exactly the tree's width of `candidates`, which hold more than that.
///
/// A first pass counts their hashes in a histogram, to find the bin of the last that is kept. A
/// second collects that one bin, and selects in it.
pub(super) fn threshold<const W: usize>(
    context: Context,
    plan: &Plan,
    candidates: &[&Run],
) -> Result<Threshold> {
    let Context { pool, monitor, .. } = context;
    let sampling = context.sampling().expect("only a sampled tree has candidates");
    let hash = SampleHash::new(sampling, plan.depth);
    let hash_bits = u64::BITS - plan.cutoff.unwrap_or(u64::MAX).leading_zeros();
    let bin_of = |hash: u64| (hash >> hash_bits.saturating_sub(BINS.ilog2())) as usize;
    let each_candidate = |run: usize, visit: &mut dyn FnMut(u64, &Key<W>)| {
        read_sequence(candidates[run], |block| {
            block.keys.iter().for_each(|key| visit(hash.of(key), key));
            monitor.advance(block.len() as u64)
        })
    };

    let mut histograms = vec![vec![0u64; BINS as usize]; pool.count().min(candidates.len())];
    pool.map(&mut histograms, candidates.len(), |histogram, run| {
        each_candidate(run, &mut |hash, _| histogram[bin_of(hash)] += 1)
    })?;
    let count_in = |bin: usize| histograms.iter().map(|histogram| histogram[bin]).sum::<u64>();
    let mut last_bin = 0;
    let mut left_to_keep = sampling.width;
    while left_to_keep > count_in(last_bin) {
        left_to_keep -= count_in(last_bin);
        last_bin += 1;
    }

    let mut in_last_bin = vec![Vec::new(); histograms.len()];
    pool.map(&mut in_last_bin, candidates.len(), |found, run| {
        each_candidate(run, &mut |hash, key| {
            found.extend((bin_of(hash) == last_bin).then_some((hash, *key)));
        })
    })?;
    let (hash, key) = *in_last_bin.concat().select_nth_unstable(left_to_keep as usize - 1).1;
    Ok(Threshold { hash, key: key.into() })
}
