//! The positions of some files, each with a number, as a hash set.
//!
//! A slot holds a part of a key's hash and its number, and the keys themselves settle every match.
//! Those that memory has no room for are on disk. Once all are in, a Bloom filter that is small enough for
//! the processor's cache turns most other keys away.

use std::path::Path;

use memmap2::{Advice, MmapMut};
use plytree_cpu::{prefetch, prefetch_all};
use plytree_storage::files::ScratchFile;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::job::{Error, Result};

/// With eight bits for each key, of which it sets four, the filter admits about one stranger in 30.
const KEYS_PER_FILTER_WORD: usize = 8;
const FIRST_SLOTS: usize = 1 << 12;
/// Keys go to disk in blocks of so many words or a few more.
const BLOCK_WORDS: usize = 1 << 13;

pub(super) struct PositionSet {
    words: usize,
    /// Open addressing. A slot is 0, or the high half of a hash above one more than a number.
    slots: MmapMut,
    max_slots: usize,
    len: u32,
    filter: Vec<u64>,
    /// The first keys, the next on disk, and the last that are on their way there.
    resident: Vec<u64>,
    max_resident_words: usize,
    spilled: ScratchFile,
    spilled_words: usize,
    unwritten: Vec<u64>,
    /// The sum of the keys' hashes, which does not depend on their order.
    digest: u128,
}

impl PositionSet {
    /// An empty set of keys with so many `words`, which keeps within `memory`.
    pub(super) fn new(words: usize, memory: usize, scratch: &Path) -> Result<PositionSet> {
        // Slots get two fifths, and as they grow, their old copy up to one more. Keys get the rest.
        let fifth = memory / 5 / size_of::<u64>();
        let max_slots = (2 * fifth).clamp(FIRST_SLOTS, u32::MAX as usize);
        Ok(PositionSet {
            words,
            // Doubling from here ends at just the most.
            slots: empty_slots(max_slots >> (max_slots / FIRST_SLOTS).ilog2())?,
            max_slots,
            len: 0,
            filter: Vec::new(),
            resident: Vec::new(),
            max_resident_words: 2 * fifth / words * words,
            spilled: ScratchFile::new(scratch)?,
            spilled_words: 0,
            unwritten: Vec::new(),
            digest: 0,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    /// Tells this set of positions from any other.
    pub(super) fn digest(&self) -> u128 {
        self.digest
    }

    /// Adds those of `keys` that are new, and gives `visit` the number of each key in turn.
    pub(super) fn insert_all(&mut self, keys: &[u64], mut visit: impl FnMut(u32)) -> Result<()> {
        self.reserve(keys.len() / self.words)?;
        let tags = Vec::from_iter(
            self.tags(keys).inspect(|&tag| prefetch(&self.slots()[home(tag, self.slots())])),
        );
        for (key, tag) in keys.chunks_exact(self.words).zip(tags) {
            let number = self.search(key, tag)?.or_else(|slot| self.add(key, tag, slot))?;
            visit(number);
        }
        Ok(())
    }

    /// Goes after the last key is added, and before any is sought.
    pub(super) fn build_filter(&mut self) {
        let mut filter = vec![0; self.len() / KEYS_PER_FILTER_WORD + 1];
        for tag in self.slots().iter().filter(|&&slot| slot != 0).map(|slot| slot >> 32) {
            let word = home(tag, &filter);
            filter[word] |= filter_bits(tag);
        }
        self.filter = filter;
    }

    /// Gives `visit` the place and the number of each of `keys` that it has.
    pub(super) fn find_all(&self, keys: &[u64], mut visit: impl FnMut(usize, u32)) -> Result<()> {
        // Each step is taken for all keys before the next, so that their waits for memory overlap.
        let (slots, filter) = (self.slots(), &self.filter[..]);
        let mut likely = Vec::from_iter(self.tags(keys).enumerate());
        let mut admitted = 0;
        for next in 0..likely.len() {
            let (place, tag) = likely[next];
            likely[admitted] = (place, tag);
            admitted += usize::from(filter_bits(tag) & !filter[home(tag, filter)] == 0);
        }
        likely.truncate(admitted);
        likely.iter().for_each(|&(_, tag)| prefetch(&slots[home(tag, slots)]));
        likely.retain(|&(_, tag)| {
            let number = (slots[next_with(tag, home(tag, slots), slots)] as u32).checked_sub(1);
            let key = number
                .and_then(|number| self.resident.chunks_exact(self.words).nth(number as usize));
            key.into_iter().for_each(prefetch_all);
            number.is_some()
        });
        for (place, tag) in likely {
            self.search(&keys[place * self.words..][..self.words], tag)?
                .into_iter()
                .for_each(|number| visit(place, number));
        }
        Ok(())
    }

    /// Fills `key` with the one that has this `number`.
    pub(super) fn read_key(&self, number: u32, key: &mut [u64]) -> Result<()> {
        let start = number as usize * self.words;
        let (keys, start) = match start.checked_sub(self.resident.len()) {
            None => (&self.resident, start),
            Some(later) if later >= self.spilled_words => {
                (&self.unwritten, later - self.spilled_words)
            }
            Some(later) => {
                let offset = (later * size_of::<u64>()) as u64;
                return Ok(self.spilled.read_at(offset, bytemuck::cast_slice_mut(key))?);
            }
        };
        key.copy_from_slice(&keys[start..][..self.words]);
        Ok(())
    }

    fn slots(&self) -> &[u64] {
        bytemuck::cast_slice(&self.slots)
    }

    /// The high half of each key's hash.
    fn tags(&self, keys: &[u64]) -> impl Iterator<Item = u64> {
        keys.chunks_exact(self.words).map(|key| xxh3_64(bytemuck::cast_slice(key)) >> 32)
    }

    /// The number of `key`, or else the empty slot where it belongs.
    #[inline]
    fn search(&self, key: &[u64], tag: u64) -> Result<Result<u32, usize>> {
        let slots = self.slots();
        let mut place = next_with(tag, home(tag, slots), slots);
        while slots[place] != 0 {
            let number = slots[place] as u32 - 1;
            let stored = &mut [0; plytree_engine::MAX_KEY_WORDS][..self.words];
            self.read_key(number, stored)?;
            if stored == key {
                return Ok(Ok(number));
            }
            place = next_with(tag, after(place, slots), slots);
        }
        Ok(Err(place))
    }

    fn add(&mut self, key: &[u64], tag: u64, slot: usize) -> Result<u32> {
        if self.resident.len() < self.max_resident_words {
            self.resident.extend_from_slice(key);
        } else {
            self.unwritten.extend_from_slice(key);
            if self.unwritten.len() >= BLOCK_WORDS {
                self.spilled.append(bytemuck::cast_slice(&self.unwritten))?;
                self.spilled_words += self.unwritten.len();
                self.unwritten.clear();
            }
        }
        self.digest = self.digest.wrapping_add(xxh3_128(bytemuck::cast_slice(key)));
        self.len += 1;
        bytemuck::cast_slice_mut(&mut self.slots)[slot] = tag << 32 | u64::from(self.len);
        Ok(self.len - 1)
    }

    /// Makes room for so many more `keys`. A search is quickest with half the slots full, and slow beyond four fifths.
    fn reserve(&mut self, keys: usize) -> Result<()> {
        let wanted = self.len() + keys;
        while 2 * wanted > self.slots().len() && 2 * self.slots().len() <= self.max_slots {
            let mut grown = empty_slots(2 * self.slots().len())?;
            let slots: &mut [u64] = bytemuck::cast_slice_mut(&mut grown);
            for &entry in self.slots().iter().filter(|&&entry| entry != 0) {
                let mut place = home(entry >> 32, slots);
                while slots[place] != 0 {
                    place = after(place, slots);
                }
                slots[place] = entry;
            }
            self.slots = grown;
        }
        let most = self.slots().len() / 5 * 4;
        if wanted > most {
            return Err(Error::Input(format!(
                "the files have more than the {most} positions that fit, at about 35 bytes each; raise `memory`"
            )));
        }
        Ok(())
    }
}

/// The bits that a key sets in its word of the filter.
#[inline]
fn filter_bits(tag: u64) -> u64 {
    let fields = plytree_storage::key::hash(&[tag]);
    (1..=4).fold(0, |bits, field| bits | 1 << (fields >> (64 - 6 * field) & 63))
}

/// The first slot to try for a key, or its word of the filter.
#[inline]
fn home(tag: u64, slots: &[u64]) -> usize {
    ((tag * slots.len() as u64) >> 32) as usize
}

/// The first slot from `place` on that has this `tag`, or is empty.
#[inline]
fn next_with(tag: u64, mut place: usize, slots: &[u64]) -> usize {
    while slots[place] != 0 && slots[place] >> 32 != tag {
        place = after(place, slots);
    }
    place
}

#[inline]
fn after(place: usize, slots: &[u64]) -> usize {
    if place + 1 == slots.len() { 0 } else { place + 1 }
}

fn empty_slots(count: usize) -> Result<MmapMut> {
    let refused = |cause| {
        plytree_engine::Error::Resource(format!("cannot get memory for the positions: {cause}"))
    };
    let slots = MmapMut::map_anon(count * size_of::<u64>()).map_err(refused)?;
    // Large pages spare most walks of the page tables, where the system has them.
    let _ = slots.advise(Advice::HugePage);
    Ok(slots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_keep_their_numbers_on_disk_until_the_slots_are_full() {
        let scratch = tempfile::tempdir().unwrap();
        let mut set = PositionSet::new(3, 1 << 20, scratch.path()).unwrap();
        let key = |number: u32| [7, number.into(), u64::from(number) << 40];
        for number in (0..40_000).chain(0..40_000) {
            set.insert_all(&key(number), |found| assert_eq!(found, number)).unwrap();
        }
        assert!(set.spilled_words > 0 && !set.unwritten.is_empty());
        let mut found = Vec::new();
        set.build_filter();
        set.find_all([40_000, 39_999, 25_000].map(key).as_flattened(), |place, number| {
            found.push((place, number))
        })
        .unwrap();
        assert_eq!(found, [(1, 39_999), (2, 25_000)]);
        let too_many = (40_000..50_000).try_for_each(|number| set.insert_all(&key(number), drop));
        assert!(too_many.unwrap_err().to_string().contains("raise `memory`"));
    }
}
