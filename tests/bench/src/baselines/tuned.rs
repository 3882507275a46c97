//! The fastest search in memory that we could write: open addressing, prefetching, huge pages,
//! tables that never grow, and a last level that is only counted.

use std::hash::BuildHasher;
use std::sync::Mutex;

use foldhash::fast::FixedState;
use memmap2::{Advice, MmapMut};
use plytree_engine::{Children, Workers, games};

use super::{BATCH_PARENTS, Key};
use crate::Result;

/// Marks a free slot. No position is an empty board.
const EMPTY: Key = [0; 2];
const SHARDS: usize = 32;
/// How many probes ahead a slot is fetched.
const PREFETCH_DISTANCE: usize = 32;

/// The count of new positions at each ply.
pub(super) fn search(depth: u32) -> Result<Vec<usize>> {
    let rules = games::by_name("russian")?;
    let pool = Workers::new(Workers::available())?;
    let table = Table::new(depth, &pool)?;
    let new_inserters = || -> Result<Vec<_>> {
        (0..pool.count()).map(|thread| Inserter::new(&table, thread, pool.count())).collect()
    };
    // One set holds the level that is expanded, while the other collects the next.
    let mut previous = new_inserters()?;
    let mut current = new_inserters()?;
    previous[0].children.keys = rules.start();
    previous[0].insert_children(&table, true)?;

    let mut counts = vec![1];
    for ply in 1..=depth {
        let frontier = previous.iter_mut().map(|inserter| inserter.new_keys());
        let batches: Vec<_> = frontier.flat_map(|keys| keys.chunks(BATCH_PARENTS)).collect();
        for inserter in &mut current {
            inserter.new_count = 0;
        }
        pool.map(&mut current, batches.len(), |inserter, batch| {
            rules.expand(batches[batch].as_flattened(), &mut inserter.children)?;
            inserter.insert_children(&table, ply < depth)
        })?;
        counts.push(current.iter().map(|inserter| inserter.new_count).sum());
        std::mem::swap(&mut current, &mut previous);
    }
    Ok(counts)
}

/// Keys in huge pages, which cost nothing until they are touched.
struct KeyArray(MmapMut);

impl KeyArray {
    fn new(keys: usize) -> Result<KeyArray> {
        let memory = MmapMut::map_anon(keys * size_of::<Key>())?;
        memory.advise(Advice::HugePage)?;
        Ok(KeyArray(memory))
    }

    fn keys(&mut self) -> &mut [Key] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Every position seen, in shards with linear probing.
struct Table {
    shards: Vec<Mutex<KeyArray>>,
    shard_slots: usize,
}

impl Table {
    fn new(depth: u32, pool: &Workers) -> Result<Table> {
        // The tree has 120 million positions at depth 14, so the table ends 60% full.
        let shard_slots = (2e8 * 2.9f64.powi(depth as i32 - 14)) as usize / SHARDS + 64;
        // Its pages are all touched here, on all cores, and not later under a lock.
        let shards = pool.map(&mut vec![(); pool.count()], SHARDS, |(), _| -> Result<_> {
            let shard = KeyArray::new(shard_slots)?;
            shard.0.advise(Advice::PopulateWrite)?;
            Ok(Mutex::new(shard))
        })?;
        Ok(Table { shards, shard_slots })
    }
}

/// A key, and the slot of its shard where the search for it begins.
#[derive(Clone, Copy)]
struct Probe {
    key: Key,
    slot: usize,
}

/// One thread's buffers, and the new positions that it has found in a level.
struct Inserter {
    children: Children,
    probes_by_shard: Vec<Vec<Probe>>,
    /// Each thread starts at another shard, so that two seldom want the same lock.
    first_shard: usize,
    new: KeyArray,
    new_count: usize,
}

impl Inserter {
    fn new(table: &Table, thread: usize, threads: usize) -> Result<Inserter> {
        Ok(Inserter {
            children: Children::default(),
            probes_by_shard: vec![Vec::new(); SHARDS],
            first_shard: thread * SHARDS / threads,
            new: KeyArray::new(table.shard_slots * SHARDS)?,
            new_count: 0,
        })
    }

    fn new_keys(&mut self) -> &[Key] {
        &self.new.keys()[..self.new_count]
    }

    /// Adds the children to the table, and counts the new ones. Those are also listed if their
    /// level will be expanded.
    fn insert_children(&mut self, table: &Table, lists_new: bool) -> Result {
        let slot_count = table.shard_slots;
        for &key in self.children.keys.as_chunks().0 {
            let hash =
                FixedState::default().hash_one(u128::from(key[0]) << 64 | u128::from(key[1]));
            let slot = ((u128::from(hash) * slot_count as u128) >> 64) as usize;
            self.probes_by_shard[hash as usize % SHARDS].push(Probe { key, slot });
        }
        let new = self.new.keys();
        for shard in (0..SHARDS).map(|turn| (self.first_shard + turn) % SHARDS) {
            let mut locked = table.shards[shard].lock().map_err(|_| "a thread panicked")?;
            let slots = locked.keys();
            let probes = &mut self.probes_by_shard[shard];
            for probe in probes.iter().take(PREFETCH_DISTANCE) {
                prefetch(&slots[probe.slot]);
            }
            for (index, &Probe { key, mut slot }) in probes.iter().enumerate() {
                if let Some(later) = probes.get(index + PREFETCH_DISTANCE) {
                    prefetch(&slots[later.slot]);
                }
                while slots[slot] != key && slots[slot] != EMPTY {
                    slot = if slot + 1 == slot_count { 0 } else { slot + 1 };
                }
                // A known key is written too, and then overwritten, which saves a branch.
                if lists_new {
                    new[self.new_count] = key;
                }
                self.new_count += usize::from(std::mem::replace(&mut slots[slot], key) != key);
            }
            probes.clear();
        }
        Ok(())
    }
}

#[inline(always)]
fn prefetch(_key: &Key) {
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_key.as_ptr().cast());
        // A probe often goes on into the next line.
        _mm_prefetch::<_MM_HINT_T0>(_key.as_ptr().wrapping_add(4).cast());
    }
}
