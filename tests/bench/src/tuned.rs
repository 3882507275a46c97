//! The fastest search in memory that we could write: open addressing, prefetching, huge pages,
//! tables that never grow, and a last level that is only counted.

use std::hash::BuildHasher;
use std::sync::Mutex;

use foldhash::fast::FixedState;
use memmap2::{Advice, MmapMut};
use plytree_engine::{Children, Workers, games};

use crate::Result;

/// All zeros marks an empty slot. No position is an empty board.
type Key = [u64; 2];

const SHARDS: usize = 32;
const BATCH_PARENTS: usize = 4096;
/// How many probes ahead a slot is fetched.
const AHEAD: usize = 32;

/// Keys in huge pages, which cost nothing until they are touched.
struct Memory(MmapMut);

impl Memory {
    fn new(keys: usize) -> Result<Memory> {
        let memory = MmapMut::map_anon(keys * size_of::<Key>())?;
        memory.advise(Advice::HugePage)?;
        Ok(Memory(memory))
    }

    fn keys(&mut self) -> &mut [Key] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

struct Worker {
    children: Children,
    /// For each shard, its keys with their first slots.
    dealt: Vec<Vec<(Key, usize)>>,
    /// It starts here, so that threads seldom want the same lock.
    first_shard: usize,
    new: Memory,
    count: usize,
}

/// The count of new positions at each ply.
pub(crate) fn search(depth: u32) -> Result<Vec<usize>> {
    let (rules, pool) = (games::by_name("russian")?, Workers::new(Workers::available())?);
    // The tree has 120 million positions at depth 14, so the tables end 60% full.
    let slots = (2e8 * 2.9f64.powi(depth as i32 - 14)) as usize / SHARDS + 64;
    // Their pages are all touched here, on all cores, and not later under a lock.
    let shards = pool.map(&mut vec![(); pool.count()], SHARDS, |(), _| -> Result<_> {
        let memory = Memory::new(slots)?;
        memory.0.advise(Advice::PopulateWrite)?;
        Ok(Mutex::new(memory))
    })?;
    let worker = |number| {
        Ok(Worker {
            children: Children::default(),
            dealt: vec![Vec::new(); SHARDS],
            first_shard: number * SHARDS / pool.count(),
            new: Memory::new(slots * SHARDS)?,
            count: 0,
        })
    };
    let crew = || (0..pool.count()).map(worker).collect::<Result<Vec<_>>>();
    let (mut workers, mut before, mut counts) = (crew()?, crew()?, vec![1]);
    before[0].children.keys = rules.start();
    before[0].insert(&shards, slots, true)?;
    for ply in 1..=depth {
        let frontier = before.iter_mut().map(|worker| &worker.new.keys()[..worker.count]);
        let batches = Vec::from_iter(frontier.flat_map(|keys| keys.chunks(BATCH_PARENTS)));
        workers.iter_mut().for_each(|worker| worker.count = 0);
        pool.map(&mut workers, batches.len(), |worker, batch| {
            rules.expand(batches[batch].as_flattened(), &mut worker.children)?;
            worker.insert(&shards, slots, ply < depth)
        })?;
        counts.push(workers.iter().map(|worker| worker.count).sum());
        std::mem::swap(&mut workers, &mut before);
    }
    Ok(counts)
}

impl Worker {
    /// Counts the children that are new, and lists them if they will be expanded.
    fn insert(&mut self, shards: &[Mutex<Memory>], slots: usize, is_listed: bool) -> Result {
        for key in self.children.keys.as_chunks().0 {
            let hash =
                FixedState::default().hash_one(u128::from(key[0]) << 64 | u128::from(key[1]));
            let slot = ((u128::from(hash) * slots as u128) >> 64) as usize;
            self.dealt[hash as usize % SHARDS].push((*key, slot));
        }
        let new = self.new.keys();
        for shard in (0..SHARDS).map(|turn| (self.first_shard + turn) % SHARDS) {
            let mut table = shards[shard].lock().map_err(|_| "a thread panicked")?;
            let (table, dealt) = (table.keys(), &mut self.dealt[shard]);
            dealt.iter().take(AHEAD).for_each(|&(_, slot)| prefetch(&table[slot]));
            for (place, &(key, mut slot)) in dealt.iter().enumerate() {
                dealt.get(place + AHEAD).inspect(|&&(_, slot)| prefetch(&table[slot]));
                while table[slot] != key && table[slot] != [0; 2] {
                    slot = if slot + 1 == slots { 0 } else { slot + 1 };
                }
                if is_listed {
                    new[self.count] = key;
                }
                self.count += usize::from(std::mem::replace(&mut table[slot], key) != key);
            }
            dealt.clear();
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
