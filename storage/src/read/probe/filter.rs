//! A Bloom filter of one page's keys. All of a key's bits lie in one word, so a test is one load.

use crate::codec::key::{self, Key};
use crate::codec::limbs::PAGE_NODES;

/// With 16 bits for each key, of which it sets five, about one stranger in 200 is admitted.
const WORDS: usize = PAGE_NODES * 16 / 64;
const BITS_SET: u32 = 5;

pub(super) struct Filter([u64; WORDS]);

impl Filter {
    pub(super) fn new<const W: usize>(keys: &[Key<W>]) -> Filter {
        let mut words = [0; WORDS];
        keys.iter().map(word_and_bits).for_each(|(word, bits)| words[word] |= bits);
        Filter(words)
    }

    /// Whether the page may hold `key`.
    #[inline]
    pub(super) fn admits<const W: usize>(&self, key: &Key<W>) -> bool {
        let (word, bits) = word_and_bits(key);
        self.0[word] & bits == bits
    }
}

#[inline]
fn word_and_bits<const W: usize>(key: &Key<W>) -> (usize, u64) {
    // A second round, because this uses more than the highest bits.
    let hash = key::hash(&[key::hash(key)]);
    let bits = (0..BITS_SET).fold(0, |bits, field| bits | 1 << (hash >> (6 * field + 16) & 63));
    ((hash >> (u64::BITS - WORDS.ilog2())) as usize, bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_admits_its_keys_and_few_others() {
        let key = |number: u64| [number >> 7, (number & 127) << 20];
        let members = Vec::from_iter((0..PAGE_NODES as u64).map(key));
        let filter = Filter::new(&members);
        assert!(members.iter().all(|key| filter.admits(key)));
        let strangers = (1..=100_000).map(|number| key(PAGE_NODES as u64 + number));
        assert!(strangers.filter(|key| filter.admits(key)).count() < 1000);
    }
}
