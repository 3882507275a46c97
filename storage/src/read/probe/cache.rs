//! The pages that probes have decoded, within a limit on their bytes.
//!
//! Each kind of page is numbered through the whole store, and a page's number is its slot, so finding
//! one takes no hashing. A slot is an atomic pointer, whose readers announce themselves in memory of
//! their own. Only inserting and evicting take a lock. Eviction is by second chance: pages queue in
//! the order of their arrival, and one that was used since it last came up goes to the back.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::ArcSwapOption;

use super::{Fences, Filter, LimbSet, Numbers, RowSet};

/// Where the cache could never hold all the pages of a kind, they share slots: at most one for
/// every so many of its bytes, which is still several for each page that fits.
const BYTES_PER_SLOT: usize = 256;
/// What the allocator and the queue spend on a page.
const OVERHEAD_BYTES: usize = 96;

/// How many pages of each kind a store has.
#[derive(Clone, Copy, Default)]
pub(super) struct PageCounts {
    pub(super) fences: u64,
    pub(super) rows: u64,
    pub(super) limbs: u64,
    pub(super) filters: u64,
    pub(super) numbers: u64,
}

pub(super) struct Cache {
    fences: Slots<Fences>,
    rows: Slots<RowSet>,
    limbs: Slots<LimbSet>,
    filters: Slots<Filter>,
    numbers: Slots<Numbers>,
    max_bytes: usize,
    slot_bytes: usize,
    /// Boxed, so that its lock does not share a cache line with what every probe reads.
    ledger: Box<Mutex<Ledger>>,
}

struct Ledger {
    bytes: usize,
    has_dropped: bool,
    /// Each slot that is full, with the way to offer it for eviction.
    queue: VecDeque<(usize, Evict)>,
}

/// Empties a slot and returns the bytes that this frees, unless its page deserves a second chance.
type Evict = fn(&Cache, usize) -> Option<usize>;

pub(super) struct Slots<T>(Box<[ArcSwapOption<Entry<T>>]>);

#[repr(C)]
struct Entry<T> {
    number: u64,
    was_used: AtomicBool,
    page: T,
}

/// A kind of page.
pub(super) trait Cached: Sized {
    fn slots(cache: &Cache) -> &Slots<Self>;

    /// The memory that it points to.
    fn heap_bytes(&self) -> usize;
}

impl Cache {
    pub(super) fn new(max_bytes: usize, pages: PageCounts) -> Cache {
        let mut bytes = 0;
        let mut slots_for = |pages: u64| {
            let most = 1 << (max_bytes / BYTES_PER_SLOT).max(2).ilog2();
            let count = (pages as usize).max(2).next_power_of_two().min(most);
            bytes += count * size_of::<usize>();
            count
        };
        Cache {
            fences: Slots::new(slots_for(pages.fences)),
            rows: Slots::new(slots_for(pages.rows)),
            limbs: Slots::new(slots_for(pages.limbs)),
            filters: Slots::new(slots_for(pages.filters)),
            numbers: Slots::new(slots_for(pages.numbers)),
            max_bytes,
            slot_bytes: bytes,
            ledger: Box::new(Mutex::new(Ledger {
                bytes,
                has_dropped: false,
                queue: VecDeque::new(),
            })),
        }
    }

    /// What `ask` makes of a page, if that is here.
    #[inline(always)]
    pub(super) fn ask<T: Cached, A>(&self, number: u64, ask: impl Fn(&T) -> A) -> Option<A> {
        let slots = T::slots(self);
        for slot in slots.of(number) {
            if let Some(entry) = slots.0[slot].load().as_deref()
                && entry.number == number
            {
                // Storing only a change leaves the line shared among the cores.
                if !entry.was_used.load(Relaxed) {
                    entry.was_used.store(true, Relaxed);
                }
                return Some(ask(&entry.page));
            }
        }
        None
    }

    /// Adds a page, and evicts others to make room. Returns the bytes now in use.
    pub(super) fn insert<T: Cached>(&self, number: u64, page: T) -> usize {
        let entry = Arc::new(Entry { number, was_used: AtomicBool::new(false), page });
        let slots = T::slots(self);
        let mut ledger = self.ledger();
        // Another thread may have loaded the same page meanwhile.
        let holder = |slot: usize| slots.0[slot].load().as_ref().map(|entry| entry.number);
        let ways = slots.of(number);
        let find = |wanted| ways.into_iter().find(|&slot| holder(slot) == wanted);
        let free = find(Some(number)).or_else(|| find(None));
        let slot = free.unwrap_or(ways[0]);

        ledger.bytes += entry.bytes();
        match slots.0[slot].swap(Some(entry)) {
            Some(displaced) => ledger.bytes -= displaced.bytes(),
            None => ledger.queue.push_back((slot, evict::<T>)),
        }
        ledger.has_dropped |= free.is_none() || ledger.bytes > self.max_bytes;
        self.evict_down_to(self.max_bytes, &mut ledger);
        ledger.bytes
    }

    /// How many bytes it has for pages, and for what is set aside.
    pub(super) fn capacity(&self) -> usize {
        self.max_bytes.saturating_sub(self.slot_bytes)
    }

    /// Starts afresh with no page, and with `bytes` left to another use. Returns the bytes now in use.
    pub(super) fn clear_and_set_aside(&self, bytes: usize) -> usize {
        let mut ledger = self.ledger();
        self.evict_down_to(0, &mut ledger);
        ledger.bytes = self.slot_bytes + bytes;
        ledger.has_dropped = false;
        ledger.bytes
    }

    /// Whether a page has ever had to make way for another.
    pub(super) fn has_dropped(&self) -> bool {
        self.ledger().has_dropped
    }

    fn evict_down_to(&self, bytes: usize, ledger: &mut Ledger) {
        while ledger.bytes > bytes
            && let Some((slot, evict)) = ledger.queue.pop_front()
        {
            match evict(self, slot) {
                Some(freed) => ledger.bytes -= freed,
                None => ledger.queue.push_back((slot, evict)),
            }
        }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn evict<T: Cached>(cache: &Cache, slot: usize) -> Option<usize> {
    let slot = &T::slots(cache).0[slot];
    if slot.load().as_ref().is_some_and(|entry| entry.was_used.swap(false, Relaxed)) {
        return None;
    }
    Some(slot.swap(None).map_or(0, |entry| entry.bytes()))
}

impl<T> Slots<T> {
    /// `count` is a power of two.
    fn new(count: usize) -> Slots<T> {
        Slots((0..count).map(|_| ArcSwapOption::empty()).collect())
    }

    /// The two slots that a page may have. With a slot for every page, it has the first.
    #[inline(always)]
    fn of(&self, number: u64) -> [usize; 2] {
        let slot = number as usize & (self.0.len() - 1);
        [slot, slot ^ 1]
    }
}

impl<T: Cached> Entry<T> {
    fn bytes(&self) -> usize {
        OVERHEAD_BYTES + size_of::<Self>() + self.page.heap_bytes()
    }
}

macro_rules! cached {
    ($($kind:ty: $slots:ident, $heap_bytes:expr;)*) => {$(
        impl Cached for $kind {
            #[inline(always)]
            fn slots(cache: &Cache) -> &Slots<Self> {
                &cache.$slots
            }

            fn heap_bytes(&self) -> usize {
                $heap_bytes(self)
            }
        }
    )*};
}

cached! {
    Fences: fences, |fences: &Fences| size_of_val(&*fences.0);
    RowSet: rows, RowSet::heap_bytes;
    LimbSet: limbs, LimbSet::heap_bytes;
    Filter: filters, |_| 0;
    Numbers: numbers, Numbers::heap_bytes;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(number: u64) -> Fences {
        Fences(vec![number; 1000].into())
    }

    fn first_word(cache: &Cache, number: u64) -> Option<u64> {
        cache.ask(number, |fences: &Fences| fences.0[0])
    }

    #[test]
    fn it_keeps_within_its_size_and_keeps_what_is_used() {
        const MAX_BYTES: usize = 100_000;
        let cache = Cache::new(MAX_BYTES, PageCounts { fences: 200, ..PageCounts::default() });
        for number in 0..200 {
            assert!(cache.insert(number, page(number)) <= MAX_BYTES);
            assert_eq!(first_word(&cache, 0), Some(0));
        }
        let held = (0..200).filter(|&number| first_word(&cache, number).is_some()).count();
        assert_eq!(held, MAX_BYTES / 8200);
    }

    #[test]
    fn what_is_set_aside_is_not_given_to_pages() {
        let cache = Cache::new(100_000, PageCounts { fences: 200, ..PageCounts::default() });
        let held = || (0..20).filter(|&number| first_word(&cache, number).is_some()).count();
        for (aside, room_for) in [(0, 12), (80_000, 2), (0, 12)] {
            cache.clear_and_set_aside(aside);
            assert_eq!((held(), cache.has_dropped()), (0, false));
            (0..20).for_each(|number| _ = cache.insert(number, page(number)));
            assert_eq!((held(), cache.has_dropped()), (room_for, true));
        }
    }

    #[test]
    fn pages_that_share_a_slot_are_told_apart() {
        let cache = Cache::new(1 << 16, PageCounts { fences: 1 << 20, ..PageCounts::default() });
        let numbers = [5, 5 + (1 << 10), 5 + (2 << 10)];
        let sizes = numbers.map(|number| cache.insert(number, page(number)));
        let found = numbers.map(|number| first_word(&cache, number));
        assert_eq!(found, [None, Some(numbers[1]), Some(numbers[2])]);
        assert_eq!(sizes[1], sizes[2]);
    }
}
