//! The transposition table, which threads share without a lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What a search of a position found.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) score: i32,
    pub(super) depth: u8,
    /// The best move's place among the moves.
    pub(super) best: u16,
    pub(super) is_lower_bound: bool,
    pub(super) is_upper_bound: bool,
    /// Every line behind it ended before the depth did, so a deeper search would agree.
    pub(super) is_exhaustive: bool,
}

/// A slot is two words: an entry, and that entry XOR its position's hash. If two threads write a
/// slot at once and their words are mixed, the XOR gives no position's hash, so the slot reads as a
/// miss.
pub(super) struct Table {
    slots: Box<[[AtomicU64; 2]]>,
    max_slots: usize,
}

impl Table {
    pub(super) fn new(memory: u64) -> Table {
        // A third of the memory is left for the old table, which is still there during a resize.
        let max_slots = memory as usize / 3 * 2 / size_of::<[AtomicU64; 2]>();
        Table { slots: bytemuck::zeroed_slice_box(1 << 10), max_slots }
    }

    /// Grows to `entries` slots, if that doubles the size and memory allows it. The table starts
    /// small because touching fresh memory would dominate a short search.
    pub(super) fn reserve(&mut self, entries: u64) {
        let wanted = self.max_slots.min(entries as usize);
        if wanted >= 2 * self.slots.len()
            && let Ok(slots) = bytemuck::try_zeroed_slice_box(wanted)
        {
            for [data, check] in std::mem::replace(&mut self.slots, slots)
                .into_iter()
                .map(|slot| slot.map(AtomicU64::into_inner))
            {
                if data != 0 {
                    self.write(data ^ check, data);
                }
            }
        }
    }

    #[inline]
    fn slot(&self, hash: u64) -> &[AtomicU64; 2] {
        &self.slots[((u128::from(hash) * self.slots.len() as u128) >> 64) as usize]
    }

    #[inline]
    pub(super) fn get(&self, hash: u64) -> Option<Entry> {
        let [data, check] = self.slot(hash).each_ref().map(|word| word.load(Relaxed));
        let [is_lower_bound, is_upper_bound, is_exhaustive] =
            [56, 57, 58].map(|bit| data >> bit & 1 == 1);
        let score = data as i32;
        let best = (data >> 32) as u16;
        let depth = (data >> 48) as u8;
        (data ^ check == hash && data != 0).then_some(Entry {
            score,
            depth,
            best,
            is_lower_bound,
            is_upper_bound,
            is_exhaustive,
        })
    }

    /// Replaces what the slot holds. From the lowest bit, an entry is 32 bits of score, 16 of best
    /// move, 8 of depth, and the three flags.
    #[inline]
    pub(super) fn put(&self, hash: u64, entry: Entry) {
        let flags = u64::from(entry.is_lower_bound)
            | u64::from(entry.is_upper_bound) << 1
            | u64::from(entry.is_exhaustive) << 2;
        let head = flags << 24 | u64::from(entry.depth) << 16 | u64::from(entry.best);
        self.write(hash, head << 32 | u64::from(entry.score.cast_unsigned()));
    }

    fn write(&self, hash: u64, data: u64) {
        let slot = self.slot(hash);
        slot[0].store(data, Relaxed);
        slot[1].store(data ^ hash, Relaxed);
    }
}
