//! The transposition table, which threads share without a lock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What a search of a position found.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) score: i32,
    pub(super) depth: u8,
    /// The best move's place among the moves.
    pub(super) best: u16,
    pub(super) is_at_least: bool,
    pub(super) is_at_most: bool,
    /// Every line behind it ended before the depth did, so a deeper search would agree.
    pub(super) is_final: bool,
}

/// A slot is an entry, and that under the exclusive or of its hash. One that two threads have
/// torn then matches no hash.
pub(super) struct Table {
    slots: Box<[[AtomicU64; 2]]>,
    most: usize,
}

impl Table {
    pub(super) fn new(memory: u64) -> Table {
        // While it grows, the old one is there too.
        let most = memory as usize / 3 * 2 / size_of::<[AtomicU64; 2]>();
        Table { slots: bytemuck::zeroed_slice_box(1 << 10), most }
    }

    /// Makes room for `entries`. A short search so touches little fresh memory, which is dear.
    pub(super) fn reserve(&mut self, entries: u64) {
        let wanted = self.most.min(entries as usize);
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
        let [is_at_least, is_at_most, is_final] = [56, 57, 58].map(|bit| data >> bit & 1 == 1);
        let (score, best, depth) = (data as i32, (data >> 32) as u16, (data >> 48) as u8);
        (data ^ check == hash && data != 0).then_some(Entry {
            score,
            depth,
            best,
            is_at_least,
            is_at_most,
            is_final,
        })
    }

    #[inline]
    pub(super) fn put(&self, hash: u64, entry: Entry) {
        let flags = u64::from(entry.is_at_least)
            | u64::from(entry.is_at_most) << 1
            | u64::from(entry.is_final) << 2;
        let head = flags << 24 | u64::from(entry.depth) << 16 | u64::from(entry.best);
        self.write(hash, head << 32 | u64::from(entry.score.cast_unsigned()));
    }

    fn write(&self, hash: u64, data: u64) {
        let slot = self.slot(hash);
        slot[0].store(data, Relaxed);
        slot[1].store(data ^ hash, Relaxed);
    }
}
