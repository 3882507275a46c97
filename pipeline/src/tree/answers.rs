//! Remembers what recent probes found, by position.
//!
//! Even in the cache, a search of the pages waits for memory five times or more, one after another.
//! An engine asks for the same positions again and again, and this table answers those with one wait.
//!
//! It holds whole keys, so it is exact. Each slot is a sequence lock: a writer makes its count odd,
//! fills it, and makes the count even again, and a reader that sees the count odd or changed treats
//! the slot as empty. So readers write nothing, and no thread ever waits for another.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use memmap2::{Advice, MmapMut, MmapRaw};
use plytree_storage::key::{self, Key};

/// A slot is its count, the id and the key. The high half of the count's word holds the value.
const HEADER_WORDS: usize = 2;
const COUNT_MASK: u64 = u32::MAX as u64;
/// A position may have either slot of its bucket.
const WAYS: usize = 2;
const NO_NODE: u64 = u64::MAX;
/// So many answers are forgotten before the table is made. Its first use of each page of memory
/// costs as much as reading one from the disk, which a handle that is little used never earns back.
const FORGOTTEN: u64 = 1000;

/// What is known of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Found {
    /// Its shallowest node.
    pub(super) id: Option<u64>,
    /// That node's solved value as it is stored, if a probe has asked for it.
    pub(super) value: Option<u64>,
}

/// The default remembers nothing.
#[derive(Default)]
pub(super) struct Answers {
    table: OnceLock<Option<MmapRaw>>,
    bytes: usize,
    buckets: usize,
    /// How many answers it was given before it had a table.
    forgotten: AtomicU64,
}

impl Answers {
    /// A table of at most `bytes`. If the system refuses them, it remembers nothing.
    pub(super) fn new(bytes: usize, key_words: usize) -> Answers {
        let buckets = bytes / (WAYS * (HEADER_WORDS + key_words) * size_of::<u64>());
        Answers { bytes, buckets, ..Answers::default() }
    }

    /// Makes the table now, if it has none yet. The system gives it memory only as it is used.
    fn begin(&self) {
        self.table.get_or_init(|| {
            let table = MmapMut::map_anon(self.bytes).ok().filter(|_| self.buckets > 0)?;
            // Large pages spare most faults and walks of the page tables, where the system has them.
            let _ = table.advise(Advice::HugePage);
            Some(table.into())
        });
    }

    #[inline]
    pub(super) fn get<const W: usize>(&self, key: &Key<W>) -> Option<Found> {
        self.bucket(key).find_map(|slot| read(slot, key))
    }

    pub(super) fn put<const W: usize>(&self, key: &Key<W>, found: Found) {
        if self.table.get().is_none() && self.forgotten.fetch_add(1, Relaxed) == FORGOTTEN {
            self.begin();
        }
        // Its own slot, or else the one that was written less often, so that the two take turns.
        let own = self.bucket(key).find(|slot| read(slot, key).is_some());
        let older = || self.bucket(key).min_by_key(|slot| slot[0].load(Relaxed) & COUNT_MASK);
        if let Some(slot) = own.or_else(older) {
            write(slot, key, found);
        }
    }

    /// The slots that `key` may have.
    #[inline]
    fn bucket<const W: usize>(&self, key: &Key<W>) -> impl Iterator<Item = &[AtomicU64]> {
        let words = self.table.get().and_then(Option::as_ref).map_or(&[][..], |table| {
            // SAFETY: the mapping is aligned, began as zeros, lives as long as `self`, and is reached
            // only through these atomics.
            unsafe {
                std::slice::from_raw_parts(table.as_ptr().cast(), table.len() / size_of::<u64>())
            }
        });
        let (_, bucket) = key::hash(key).carrying_mul(self.buckets as u64, 0);
        let slot_words = HEADER_WORDS + W;
        let from_bucket = words.get(bucket as usize * WAYS * slot_words..).unwrap_or_default();
        from_bucket.chunks_exact(slot_words).take(WAYS)
    }
}

#[inline]
fn read<const W: usize>(slot: &[AtomicU64], key: &Key<W>) -> Option<Found> {
    let header = slot[0].load(Acquire);
    let id = slot[1].load(Relaxed);
    let stored: Key<W> = std::array::from_fn(|word| slot[HEADER_WORDS + word].load(Relaxed));
    fence(Acquire);
    let is_whole =
        header & COUNT_MASK != 0 && header.is_multiple_of(2) && slot[0].load(Relaxed) == header;
    (is_whole && key::same(&stored, key))
        .then(|| Found { id: (id != NO_NODE).then_some(id), value: (header >> 32).checked_sub(1) })
}

/// Gives up if another thread is writing the slot.
fn write<const W: usize>(slot: &[AtomicU64], key: &Key<W>, found: Found) {
    let header = slot[0].load(Relaxed);
    if header % 2 == 1 || slot[0].compare_exchange(header, header + 1, Acquire, Relaxed).is_err() {
        return;
    }
    fence(Release);
    slot[1].store(found.id.unwrap_or(NO_NODE), Relaxed);
    slot[HEADER_WORDS..].iter().zip(key).for_each(|(word, &bits)| word.store(bits, Relaxed));
    // A value that does not fit is left out.
    let value = found.value.filter(|&value| value < COUNT_MASK).map_or(0, |value| value + 1);
    slot[0].store(value << 32 | header.wrapping_add(2) & COUNT_MASK, Release);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_back_what_fits() {
        let answers = Answers::new(4096, 2);
        (0..=FORGOTTEN).for_each(|word| answers.put(&[1, word], Found { id: None, value: None }));
        assert_eq!(answers.get(&[1, FORGOTTEN - 1]), None);
        assert_eq!(answers.get(&[0, 0]), None);
        for (id, value, kept) in
            [(None, None, None), (Some(0), Some(0), Some(0)), (Some(7), Some(1 << 32), None)]
        {
            answers.put(&[0, 0], Found { id, value });
            assert_eq!(answers.get(&[0, 0]), Some(Found { id, value: kept }));
        }
        let none = Answers::new(0, 2);
        none.begin();
        none.put(&[1, 2], Found { id: None, value: None });
        assert_eq!(none.get(&[1, 2]), None);
    }

    #[test]
    fn threads_that_share_a_bucket_never_mix_their_answers() {
        let answers = Answers::new(64, 2);
        let of = |number: u64| ([number, !number], Found { id: Some(number), value: Some(number) });
        let race = |first: u64| {
            let mut hits = 0;
            for (key, found) in (first..500_000).map(|step| of(step % 3)) {
                answers.put(&key, found);
                hits += answers.get(&key).inspect(|got| assert_eq!(*got, found)).iter().count();
            }
            assert!(hits > 0);
        };
        std::thread::scope(|scope| {
            scope.spawn(|| race(0));
            race(1);
        });
    }
}
