//! Drops a bucket's duplicate keys as its blocks are read, by a hash table.
//!
//! Wide keys take several passes to sort, and in chess two of three are duplicates. Dropping those
//! first leaves less to sort, and keeps the bucket small enough for the processor's cache.

use plytree_cpu::prefetch;
use plytree_storage::key::{hash, same};

use crate::sort::Records;

/// The table is never more than half full, so searches are short.
const SLOTS_PER_RECORD: usize = 2;
const EMPTY: u32 = u32::MAX;

/// The different keys that a bucket has shown so far.
#[derive(Default)]
pub(in crate::sort) struct Distinct {
    /// The place of each among the records, by linear probing.
    slots: Vec<u32>,
    /// How many there are. They are at the front of the records.
    len: usize,
    /// A buffer for the slot where each new record's search begins.
    homes: Vec<usize>,
}

impl Distinct {
    /// The memory that it takes for each record.
    pub(in crate::sort) const BYTES: usize = SLOTS_PER_RECORD * size_of::<u32>();

    /// Begins a bucket of `count` records.
    pub(in crate::sort) fn begin(&mut self, count: usize) {
        self.slots.clear();
        self.slots.reserve_exact(SLOTS_PER_RECORD * count);
        self.slots.resize(SLOTS_PER_RECORD * count, EMPTY);
        self.len = 0;
    }

    /// Takes in what was appended to `records` since the last call. That leaves each key once,
    /// with its least payload.
    pub(in crate::sort) fn absorb<const W: usize>(&mut self, records: &mut Records<W>) {
        // A damaged run may hold more than it declares, and a full table would never end a search.
        if records.len() > self.slots.len() / SLOTS_PER_RECORD {
            return;
        }
        let slots = &mut self.slots[..];
        let keys = &mut records.keys[..];
        let payloads = &mut records.payloads[..keys.len()];

        // Searches branch unpredictably, so they would wait for memory one at a time. So the
        // record that each will look at first is fetched beforehand.
        let home = |key| ((u128::from(hash(key)) * slots.len() as u128) >> 64) as usize;
        self.homes.clear();
        self.homes.extend(keys[self.len..].iter().map(home));
        for &home in &self.homes {
            let earlier = (slots[home] as usize).min(keys.len() - 1);
            prefetch(&keys[earlier][0]);
            prefetch(&keys[earlier][W - 1]);
            prefetch(&payloads[earlier]);
        }

        let mut len = self.len;
        for (place, &(mut slot)) in (self.len..).zip(&self.homes) {
            loop {
                if slots[slot] == EMPTY {
                    slots[slot] = len as u32;
                    keys[len] = keys[place];
                    payloads[len] = payloads[place];
                    len += 1;
                    break;
                }
                let earlier = slots[slot] as usize;
                if same(&keys[earlier], &keys[place]) {
                    payloads[earlier] = payloads[earlier].min(payloads[place]);
                    break;
                }
                slot = if slot + 1 == slots.len() { 0 } else { slot + 1 };
            }
        }
        self.len = len;
        records.resize(len);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::seeded(64))]

        #[test]
        fn each_key_is_left_once_with_its_least_payload(
            blocks in vec(vec(([0..4u64, 0..4u64, 0..9u64], any::<u64>()), 1..50), 0..6),
        ) {
            let mut distinct = Distinct::default();
            let mut records = Records::<3>::default();
            let mut expected = BTreeMap::new();
            distinct.begin(blocks.iter().map(Vec::len).sum());
            for block in blocks {
                for (key, payload) in block {
                    records.keys.push(key);
                    records.payloads.push(payload);
                    let least = expected.entry(key).or_insert(payload);
                    *least = payload.min(*least);
                }
                distinct.absorb(&mut records);
            }
            let mut left = Vec::from_iter(records.keys.into_iter().zip(records.payloads));
            left.sort();
            prop_assert_eq!(left, Vec::from_iter(expected));
        }
    }
}
