//! Tells which of many earlier levels may hold a key.
//!
//! A new level is joined with each level before it. While a tree grows fast, the last few are nearly
//! all of it. In a deep, thin tree that join would make time grow with the square of the levels. So a
//! job keeps a hash table in memory, with four bytes for each stored key: its depth, and a
//! fingerprint. A match is then confirmed in that one level, so no count rests on a hash.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use memmap2::{Advice, MmapMut};
use plytree_cpu::prefetch;
use plytree_storage::key::{self, Key};
use plytree_storage::{Level, Reader, Store};

use super::Context;
use crate::job::{MAX_DEPTH, MemoryPlan, Result};
use crate::tree::levels_that_may_hold;

/// A slot is a fingerprint above one more than a depth, or 0 if it is empty.
const DEPTH_BITS: u32 = 14;
const _: () = assert!(MAX_DEPTH + 1 < 1 << DEPTH_BITS);
/// It pays once so many levels are joined, and they have so many times the parents' nodes.
const MIN_LEVELS: usize = 8;
const MIN_RATIO: u64 = 8;
/// A table cannot grow but by reading the levels again, so it starts with ample room.
const GROWTH: u64 = 16;
/// So many slots are fetched before the first is used.
const BATCH: usize = 32;
const TASK_NODES: u64 = 1 << 16;

/// The keys of a tree's first levels, by linear probing.
#[derive(Default)]
pub(crate) struct KeyIndex {
    memory: Option<MmapMut>,
    keys: u64,
    levels: u32,
}

impl KeyIndex {
    /// How many levels it covers, from level 0.
    pub(super) fn levels(&self) -> u32 {
        self.levels
    }

    /// What is left of `memory_plan` beside it.
    pub(crate) fn deduct_from(&self, memory_plan: &MemoryPlan) -> MemoryPlan {
        MemoryPlan { run_bytes: memory_plan.run_bytes - size_of_val(self.slots()), ..*memory_plan }
    }

    /// Takes in the levels before `depth`, if that pays, and as far as memory allows. The context's
    /// own index is not used.
    pub(crate) fn catch_up<const W: usize>(&mut self, context: Context, depth: u32) -> Result<()> {
        let Context { store, rules, memory_plan, .. } = context;
        let levels = &store.levels()[..depth as usize];
        let parents = context.parents_of(depth);
        let nodes = parents.ids().end;
        let mut joined =
            levels_that_may_hold(store, rules, Some(depth)).filter(|level| level.depth() < depth);
        if nodes < MIN_RATIO * parents.nodes() || joined.nth(MIN_LEVELS - 1).is_none() {
            return Ok(());
        }
        let max_slots = memory_plan.run_bytes / 4 * 3 / size_of::<u32>();
        if nodes > self.room() && self.slots().len() < max_slots {
            *self = KeyIndex::default();
            let slots = max_slots.min((GROWTH * nodes) as usize);
            // Without the memory, the levels are joined one by one.
            self.memory = MmapMut::map_anon(slots * size_of::<u32>()).ok();
            // Its reads are at random, so small pages would cost a miss of the TLB for each.
            self.memory.iter().for_each(|memory| drop(memory.advise(Advice::HugePage)));
        }
        for level in &levels[self.levels as usize..] {
            if self.keys + level.nodes() > self.room() {
                break;
            }
            // Counted first, since a failure leaves some of them in.
            self.keys += level.nodes();
            self.add_level::<W>(context, level)?;
            self.levels += 1;
        }
        Ok(())
    }

    /// The most keys. A fifth of the slots stay empty, so that searches end soon.
    fn room(&self) -> u64 {
        self.slots().len() as u64 / 5 * 4
    }

    fn slots(&self) -> &[AtomicU32] {
        let Some(memory) = &self.memory else { return &[] };
        let count = memory.len() / size_of::<u32>();
        // SAFETY: the mapping is writable, zeroed and aligned to a page, and is used only through this.
        unsafe { std::slice::from_raw_parts(memory.as_ptr().cast(), count) }
    }

    fn add_level<const W: usize>(&self, context: Context, level: &Level) -> Result<()> {
        let Context { store, pool, monitor, .. } = context;
        let slots = self.slots();
        let tasks = level.nodes().div_ceil(TASK_NODES) as usize;
        let mut readers = Vec::from_iter((0..pool.count().min(tasks)).map(|_| Reader::default()));
        let added = pool.map(&mut readers, tasks, |reader, task| {
            let first = task as u64 * TASK_NODES;
            reader.level(store, level).scan(
                first..level.nodes().min(first + TASK_NODES),
                |_, keys| {
                    each_home(slots, key::split::<W>(keys), |_, mut slot, fingerprint| {
                        let entry = fingerprint << DEPTH_BITS | (level.depth() + 1);
                        while slots[slot].load(Relaxed) != 0
                            || slots[slot].compare_exchange(0, entry, Relaxed, Relaxed).is_err()
                        {
                            slot = next(slots, slot);
                        }
                    });
                    monitor.check_cancelled()
                },
            )
        });
        added.map(drop)
    }

    /// Appends to `known` the place of each of the ascending `keys` that one of its levels holds.
    pub(super) fn find_all<const W: usize>(
        &self,
        store: &Store,
        reader: &mut Reader,
        keys: &[Key<W>],
        known: &mut Vec<usize>,
    ) -> Result<()> {
        if self.levels == 0 {
            return Ok(());
        }
        let slots = self.slots();
        let mut matches = Vec::new();
        each_home(slots, keys, |place, mut slot, fingerprint| {
            while let entry @ 1.. = slots[slot].load(Relaxed) {
                if entry >> DEPTH_BITS == fingerprint {
                    matches.push((entry % (1 << DEPTH_BITS) - 1, place));
                }
                slot = next(slots, slot);
            }
        });
        matches.retain(|&(depth, _)| depth < self.levels);
        matches.sort_unstable();
        matches.dedup();
        for matches in matches.chunk_by(|a, b| a.0 == b.0) {
            let level = &store.levels()[matches[0].0 as usize];
            let suspects = Vec::from_iter(matches.iter().map(|&(_, place)| keys[place]));
            reader.level(store, level).rank_all(&suspects, |at, _| known.push(matches[at].1))?;
        }
        Ok(())
    }
}

/// Gives `visit` the place of each of `keys`, the slot where its search begins, and its fingerprint.
#[inline(always)]
fn each_home<const W: usize>(
    slots: &[AtomicU32],
    keys: &[Key<W>],
    mut visit: impl FnMut(usize, usize, u32),
) {
    for (keys, first) in keys.chunks(BATCH).zip((0..).step_by(BATCH)) {
        let mut homes = [(0, 0); BATCH];
        for (key, home) in keys.iter().zip(&mut homes) {
            // Hashed twice, since only the high bits of one round are good.
            let hash = key::hash(&[key::hash(key)]);
            let slot = ((u128::from(hash) * slots.len() as u128) >> 64) as usize;
            prefetch(&slots[slot]);
            *home = (slot, hash as u32 >> DEPTH_BITS);
        }
        for (place, &(slot, fingerprint)) in (first..).zip(&homes[..keys.len()]) {
            visit(place, slot, fingerprint);
        }
    }
}

#[inline(always)]
fn next(slots: &[AtomicU32], slot: usize) -> usize {
    if slot + 1 == slots.len() { 0 } else { slot + 1 }
}
