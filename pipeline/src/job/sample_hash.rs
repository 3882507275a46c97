//! The hash by which a sampled level chooses its positions. It is part of the format.

use plytree_storage::Sampling;
use plytree_storage::key::Key;
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Copy)]
pub(crate) struct SampleHash {
    seed: u64,
}

impl SampleHash {
    pub(crate) fn new(sampling: Sampling, depth: u32) -> SampleHash {
        SampleHash { seed: xxh3_64_with_seed(&depth.to_le_bytes(), sampling.seed) }
    }

    #[inline]
    pub(crate) fn of<const W: usize>(self, key: &Key<W>) -> u64 {
        xxh3_64_with_seed(key.map(u64::to_le_bytes).as_flattened(), self.seed)
    }
}
