//! The digest by which two trees are compared.

use std::fmt;
use std::iter::Sum;

use plytree_storage::codec::MAX_KEY_WORDS;
use plytree_storage::key::Key;
use xxhash_rust::xxh3::xxh3_128;

/// A hash of nodes' ids, keys and parents. It is a sum over the nodes, so it does not depend on
/// how they lie in files, and the digests of levels add up to that of the tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(u128);

impl Digest {
    /// XXH3-128 of the id, the parent's id (all ones for a root) and the key, little-endian.
    #[inline]
    pub(super) fn of_node<const W: usize>(id: u64, parent: Option<u64>, key: &Key<W>) -> Digest {
        let mut words = [[0; 8]; 2 + MAX_KEY_WORDS];
        words[0] = id.to_le_bytes();
        words[1] = parent.unwrap_or(u64::MAX).to_le_bytes();
        words[2..2 + W].copy_from_slice(&key.map(u64::to_le_bytes));
        Digest(xxh3_128(words[..2 + W].as_flattened()))
    }
}

impl Sum for Digest {
    fn sum<I: Iterator<Item = Digest>>(digests: I) -> Digest {
        Digest(digests.fold(0, |sum, digest| sum.wrapping_add(digest.0)))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
