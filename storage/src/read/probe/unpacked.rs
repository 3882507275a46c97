//! A whole tree as two hash tables, for a cache that has the room.
//!
//! A probe of the pages waits for memory five times or more, one after another. Here every address
//! follows from the key alone, so the loads go out together, and it mostly waits once.
//!
//! A key's low 32 bits are its *tail*, and the rest its *head*. The nodes of a level that share a head
//! have consecutive ids, and are a *run*. One table has each node's tail and id, under the hash of its
//! key. The other has each run, under the hash of its head. A node is the key's if it has its tail, and
//! lies in a run of its head. So the answer is exact, though a head is stored only once for a run.

use std::io;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use memmap2::{Advice, MmapMut};
use plytree_cpu::{prefetch, prefetch_all};

use crate::codec::key::{self, Key};
use crate::codec::numbers::Number;

const TAIL_MASK: u64 = u32::MAX as u64;
/// Most searches of either table end within so many words.
const FETCHED_WORDS: usize = 9;
/// So many keys before it is put, a key's slot is fetched.
const LOOKAHEAD: usize = 16;

/// Every key of a tree, with its id and its number in one column. Both tables use linear probing.
pub struct Unpacked {
    /// A slot is a word: one more than the id, above the tail. Zero is empty.
    nodes: MmapMut,
    /// Sixteen bits for each of those slots, or nothing.
    numbers: MmapMut,
    /// A slot is a head, with the run's length for a tail, and then its first id.
    runs: MmapMut,
    run_slots: usize,
}

/// Nodes of one level whose keys differ only in their tails.
pub(super) struct Run<const W: usize> {
    head: Key<W>,
    ids: Range<u64>,
}

/// Parts a level's keys into runs, as they come in order.
pub(super) struct Runs<const W: usize> {
    open: Run<W>,
}

/// What there is to hold.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) key_words: usize,
    pub(super) nodes: usize,
    pub(super) runs: usize,
    pub(super) has_numbers: bool,
}

impl Size {
    pub(super) fn bytes(self) -> usize {
        self.table_bytes().iter().sum()
    }

    fn table_bytes(self) -> [usize; 3] {
        let node_slots = slots_for(self.nodes);
        [
            node_slots * size_of::<u64>(),
            if self.has_numbers { node_slots * size_of::<u16>() } else { 0 },
            slots_for(self.runs) * (self.key_words + 1) * size_of::<u64>(),
        ]
    }
}

/// A quarter stay empty, so that a search ends soon.
fn slots_for(entries: usize) -> usize {
    entries + entries / 3 + 1
}

impl<const W: usize> Runs<W> {
    pub(super) fn starting_at(id: u64) -> Self {
        Runs { open: Run { head: [0; W], ids: id..id } }
    }

    /// Takes the next key. If that begins a run, it returns the one before.
    #[inline]
    pub(super) fn push(&mut self, key: &Key<W>) -> Option<Run<W>> {
        let (head, _) = split(key);
        if key::same(&head, &self.open.head) {
            self.open.ids.end += 1;
            return None;
        }
        let id = self.open.ids.end;
        std::mem::replace(self, Runs { open: Run { head, ids: id..id + 1 } }).finish()
    }

    pub(super) fn finish(self) -> Option<Run<W>> {
        (!self.open.ids.is_empty()).then_some(self.open)
    }
}

impl Unpacked {
    /// The most nodes that it can hold.
    pub(super) const MAX_NODES: u64 = TAIL_MASK;

    /// Empty tables. The system gives them memory only as they are filled.
    pub(super) fn new(size: Size) -> io::Result<Unpacked> {
        let [nodes, numbers, runs] = size.table_bytes().map(|bytes| {
            // Large pages spare most walks of the page tables, where the system has them.
            MmapMut::map_anon(bytes).inspect(|table| drop(table.advise(Advice::HugePage)))
        });
        Ok(Unpacked {
            nodes: nodes?,
            numbers: numbers?,
            runs: runs?,
            run_slots: slots_for(size.runs),
        })
    }

    /// Adds `keys`, whose ids count up from `first_id`, and their `numbers` if it holds any. Of two nodes
    /// with one key, a search meets first the one that was put first.
    pub(super) fn put_nodes<const W: usize>(
        &mut self,
        first_id: u64,
        keys: &[Key<W>],
        numbers: &[u16],
    ) {
        let nodes: &mut [u64] = cast_slice_mut(&mut self.nodes);
        let held_numbers: &mut [u16] = cast_slice_mut(&mut self.numbers);
        for (place, key) in keys.iter().enumerate() {
            if let Some(later) = keys.get(place + LOOKAHEAD) {
                let slot = home(later, nodes.len());
                prefetch_all(words_from(nodes, slot));
                held_numbers.get(slot).into_iter().for_each(prefetch);
            }
            let slot = search_order(key, nodes.len()).find(|&slot| nodes[slot] == 0);
            let slot = slot.expect("a slot stays empty");
            nodes[slot] = (first_id + place as u64 + 1) << 32 | split(key).1;
            if let Some(&number) = numbers.get(place) {
                held_numbers[slot] = number;
            }
        }
    }

    pub(super) fn put_runs<const W: usize>(&mut self, runs: &[Run<W>]) {
        runs.iter().for_each(|run| self.prefetch_runs(&run.head));
        for Run { head, ids } in runs {
            let slot =
                search_order(head, self.run_slots).find(|&slot| self.run::<W>(slot).is_none());
            let first_word = slot.expect("a slot stays empty") * (W + 1);
            let words = &mut cast_slice_mut(&mut self.runs)[first_word..][..=W];
            words[..W].copy_from_slice(head);
            words[W - 1] |= ids.end - ids.start;
            words[W] = ids.start;
        }
    }

    /// The lowest of `ids` that has `key`, and that node's number, or 0 if it holds none.
    #[inline]
    pub fn find<const W: usize>(&self, key: &Key<W>, ids: Range<u64>) -> Option<(u64, Number)> {
        let nodes: &[u64] = cast_slice(&self.nodes);
        let numbers: &[u16] = cast_slice(&self.numbers);
        let (head, tail) = split(key);
        let first_slot = home(key, nodes.len());
        prefetch_all(words_from(nodes, first_slot));
        numbers.get(first_slot).into_iter().for_each(prefetch);
        self.prefetch_runs(&head);

        for slot in search_order(key, nodes.len()) {
            let id = (nodes[slot] >> 32).checked_sub(1)?;
            if nodes[slot] & TAIL_MASK == tail && ids.contains(&id) && self.has_head(id, &head) {
                return Some((id, numbers.get(slot).map_or(0, |&number| number.into())));
            }
        }
        None
    }

    #[inline]
    fn has_head<const W: usize>(&self, id: u64, head: &Key<W>) -> bool {
        search_order(head, self.run_slots)
            .map_while(|slot| self.run::<W>(slot))
            .any(|run| key::same(&run.head, head) & run.ids.contains(&id))
    }

    #[inline]
    fn run<const W: usize>(&self, slot: usize) -> Option<Run<W>> {
        let words: &[u64] = &cast_slice(&self.runs)[slot * (W + 1)..][..=W];
        let (head, length) = split(&key::split::<W>(words)[0]);
        (length > 0).then(|| Run { head, ids: words[W]..words[W] + length })
    }

    #[inline]
    fn prefetch_runs<const W: usize>(&self, head: &Key<W>) {
        prefetch_all(words_from(cast_slice(&self.runs), home(head, self.run_slots) * (W + 1)));
    }
}

/// A key's head, with zeros in place of its tail, and that tail.
#[inline]
fn split<const W: usize>(key: &Key<W>) -> (Key<W>, u64) {
    let mut head = *key;
    head[W - 1] &= !TAIL_MASK;
    (head, key[W - 1] & TAIL_MASK)
}

/// Where the search for `key` begins, in a table of so many `slots`.
#[inline]
fn home<const W: usize>(key: &Key<W>, slots: usize) -> usize {
    key::hash(key).carrying_mul(slots as u64, 0).1 as usize
}

#[inline]
fn search_order<const W: usize>(
    key: &Key<W>,
    slots: usize,
) -> impl Iterator<Item = usize> + use<W> {
    let first = home(key, slots);
    (first..slots).chain(0..first)
}

#[inline]
fn words_from(table: &[u64], first: usize) -> &[u64] {
    &table[first..table.len().min(first + FETCHED_WORDS)]
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_set, vec};
    use proptest::prelude::*;

    use super::*;

    /// Many share a head, and many a tail.
    fn key() -> impl Strategy<Value = [u64; 2]> {
        let last = prop_oneof![8 => 0..6u64, 1 => Just(TAIL_MASK), 1 => any::<u64>()];
        [(0..12u64).boxed(), last.boxed()]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_the_lowest_id_of_a_key_and_its_number(
            levels in vec(btree_set(key(), 1..40), 1..4),
            others in vec(key(), 50),
        ) {
            let mut keys = Vec::new();
            let mut runs = Vec::new();
            for level in &levels {
                let mut parting = Runs::starting_at(keys.len() as u64);
                runs.extend(level.iter().filter_map(|key| parting.push(key)));
                runs.extend(parting.finish());
                keys.extend(level);
            }
            let numbers = Vec::from_iter((0..keys.len() as u16).map(|id| !id));
            let size = Size { key_words: 2, nodes: keys.len(), runs: runs.len(), has_numbers: true };
            let mut unpacked = Unpacked::new(size).unwrap();
            unpacked.put_nodes(0, &keys, &numbers);
            unpacked.put_runs(&runs);
            for first in [0, levels[0].len()] {
                for key in others.iter().chain(&keys) {
                    let id = (first..keys.len()).find(|&id| keys[id] == *key);
                    let expected = id.map(|id| (id as u64, numbers[id].into()));
                    prop_assert_eq!(unpacked.find(key, first as u64..u64::MAX), expected);
                }
            }
        }
    }
}
