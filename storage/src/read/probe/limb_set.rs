//! A page of limbs, decoded but not unpacked: its keys' varying bits, limb by limb.

use plytree_cpu::{prefetch_all, vectorised};

use crate::codec::limbs::PAGE_NODES;
use crate::codec::{Mask, Template};

/// A search reads the index, and then so many limbs. Each step's loads go out together, so it waits
/// for memory twice, where a binary search would wait seven times.
const BLOCK: usize = 32;

pub(super) struct LimbSet {
    /// The first limb of each block's first key, and then the greatest number.
    index: [u64; PAGE_NODES / BLOCK],
    /// The first limb of each key, then the second of each, and so on.
    limbs: Box<[u64]>,
    count: usize,
    first_mask: Mask,
    later_masks: Box<[Mask]>,
    template: Template,
}

impl LimbSet {
    /// The set of `count` keys, from what [`Decoder::limbs`](crate::codec::limbs::Decoder::limbs)
    /// gives.
    pub(super) fn new(template: Template, limbs: Box<[u64]>, count: usize) -> LimbSet {
        let first_limbs = &limbs[..count.min(limbs.len())];
        let index =
            std::array::from_fn(|block| *first_limbs.get(block * BLOCK).unwrap_or(&u64::MAX));
        let first_mask = template.varying.top(u64::BITS);
        let later_masks = template.varying.limbs().skip(1).collect();
        LimbSet { index, limbs, count, first_mask, later_masks, template }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.limbs) + size_of_val(&*self.later_masks)
    }

    /// The keys, end to end.
    pub(super) fn keys(&self) -> Vec<u64> {
        let mut keys = self.template.fixed().repeat(self.count);
        for (mask, limb) in self.template.varying.limbs().zip(self.limbs.chunks(self.count)) {
            mask.scatter(limb, &mut keys);
        }
        keys
    }

    #[inline]
    pub(super) fn place_of(&self, key: &[u64]) -> Option<usize> {
        prefetch_all(self);
        if !self.template.admits(key) {
            return None;
        }
        // A page of one key has no limbs.
        let Some((limb, later_limbs)) = self.limbs.split_at_checked(self.count) else {
            return Some(0);
        };
        let sought = gather(&self.first_mask, key);
        let first = self.count_below(limb, sought);
        if limb.get(first) != Some(&sought) {
            return None;
        } else if later_limbs.is_empty() {
            return Some(first);
        }
        // Each further limb narrows the places whose earlier limbs are the key's.
        let equal = |limb: &[u64], sought| limb.iter().take_while(|&&it| it == sought).count();
        let mut places = first..first + equal(&limb[first..], sought);
        for (mask, limb) in self.later_masks.iter().zip(later_limbs.chunks(self.count)) {
            let sought = gather(mask, key);
            places.start += limb[places.clone()].partition_point(|&it| it < sought);
            places.end = places.start + equal(&limb[places.clone()], sought);
        }
        places.next()
    }

    /// How many of the first `limb` are below `sought`.
    #[inline]
    fn count_below(&self, limb: &[u64], sought: u64) -> usize {
        vectorised(
            #[inline(always)]
            || {
                let below = |limbs: &[u64]| limbs.iter().filter(|&&it| it < sought).count();
                let start = below(&self.index).saturating_sub(1) * BLOCK;
                match limb[start..].first_chunk::<BLOCK>() {
                    Some(block) => start + below(block),
                    None => start + below(&limb[start..]),
                }
            },
        )
    }
}

#[inline]
fn gather(mask: &Mask, key: &[u64]) -> u64 {
    let mut packed = [0];
    mask.gather(key, &mut packed);
    packed[0]
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;
    use crate::codec::limbs::{Decoder, Encoder};

    fn key() -> impl Strategy<Value = [u64; 3]> {
        let word = || prop_oneof![4 => 0..4u64, 1 => Just(u64::MAX), 1 => any::<u64>()];
        [word(), word(), word()]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_what_a_search_of_the_keys_does(
            keys in prop_oneof![btree_set(key(), 1..3), btree_set(key(), 1..300)],
            others in vec(key(), 50),
        ) {
            let keys = Vec::from_iter(keys);
            let mut page = Vec::new();
            Encoder::new().keys(keys.as_flattened(), 3, &mut page);
            let (template, limbs) = Decoder::default().limbs(&page, keys.len(), 3).unwrap();
            let set = LimbSet::new(template, limbs, keys.len());
            prop_assert_eq!(set.keys(), keys.as_flattened());
            for key in keys.iter().chain(&others) {
                prop_assert_eq!(set.place_of(key), keys.binary_search(key).ok());
            }
        }
    }
}
