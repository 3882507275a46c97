//! Drops repeated children, and finds the buckets of the others, while a batch is still in the
//! processor's cache. Duplicate children often come from neighbouring parents, so a small table
//! of recent ones catches many before they are sorted.

use plytree_engine::Children;
use plytree_storage::key::{self, Key, same};

use crate::sort::Buckets;

/// The memory of recent children. It stays in the second-level cache.
const RECENT_BYTES: usize = 256 << 10;
const KIND_BITS: u32 = 12;
/// Up to one child in this many has a wrong guess of its bucket mended at once, which spares the
/// later children of its kind. Any others are searched for together, which is quicker for each.
const CHILDREN_PER_MEND: usize = 32;

/// Whether the table of recent children pays for itself, which varies with the game and the level.
/// Each round of batches begins with a trial, and goes on without the table if that dropped few.
#[derive(Default)]
struct Trial {
    /// The batches so far in this round.
    batches: u32,
    children: usize,
    dropped: usize,
}

impl Trial {
    const BATCHES: u32 = 8;
    const ROUND_BATCHES: u32 = 64;
    /// Sorting a child costs about as much as looking for this many in the table.
    const BREAK_EVEN: usize = 12;

    fn favours_table(&self) -> bool {
        self.batches < Trial::BATCHES || self.dropped * Trial::BREAK_EVEN >= self.children
    }

    fn count_batch(&mut self, children: usize, dropped: usize) {
        self.batches += 1;
        self.children += children;
        self.dropped += dropped;
        if self.batches == Trial::ROUND_BATCHES {
            *self = Trial::default();
        }
    }
}

/// Drops children that were made a moment ago, and finds the buckets of the others.
#[derive(Default)]
pub(super) struct DuplicateFilter<const W: usize> {
    /// The places of the children that are left.
    pub(super) kept: Vec<u32>,
    /// The bucket of each.
    pub(super) located: Vec<u32>,
    /// The last child with each hash. Parents ascend, so its first copy had the lowest parent.
    recent: Vec<Key<W>>,
    trial: Trial,
    /// The kind of move that led to each child that is left.
    kinds: Vec<u32>,
    /// The bucket that each kind of move last led to. From sorted parents one move makes sorted
    /// children, so the next is nearly always in the same one.
    guesses: Vec<u32>,
    /// The children whose guess was wrong, each with its place among those kept, and its kind.
    missed: Vec<(u32, u32)>,
    missed_keys: Vec<Key<W>>,
    found: Vec<u32>,
}

impl<const W: usize> DuplicateFilter<W> {
    const SLOT_BITS: u32 = (RECENT_BYTES / size_of::<Key<W>>()).ilog2();

    /// Begins a task, which must not depend on any other.
    pub(super) fn begin(&mut self) {
        self.recent.clear();
        self.recent.resize(1 << Self::SLOT_BITS, [0; W]);
        // Zero may be a child, so its own slot starts with a key that belongs elsewhere.
        self.recent[0][W - 1] = 1;
        self.trial = Trial::default();
        self.guesses.clear();
        self.guesses.resize(1 << KIND_BITS, 0);
    }

    /// Leaves only the `children` that are `wanted`, and were not made a moment ago.
    #[inline(never)]
    pub(super) fn drop_recent(&mut self, children: &Children, wanted: impl Fn(&Key<W>) -> bool) {
        let keys = key::split::<W>(&children.keys);
        self.kept.resize(keys.len(), 0);
        let kept = &mut self.kept[..];
        let mut picked = 0;
        let mut repeats = 0;
        if self.trial.favours_table() {
            let recent = &mut self.recent[..1 << Self::SLOT_BITS];
            for (key, place) in keys.iter().zip(0..) {
                let last = &mut recent[hash(key, Self::SLOT_BITS)];
                let is_repeat = same(last, key);
                *last = *key;
                kept[picked] = place;
                picked += usize::from(!is_repeat & wanted(key));
                repeats += usize::from(is_repeat);
            }
        } else {
            for (key, place) in keys.iter().zip(0..) {
                kept[picked] = place;
                picked += usize::from(wanted(key));
            }
        }
        self.kept.truncate(picked);
        self.trial.count_batch(keys.len(), repeats);
    }

    /// Finds the buckets of the children that are left.
    #[inline(never)]
    pub(super) fn locate_buckets(
        &mut self,
        children: &Children,
        parents: &[Key<W>],
        buckets: &Buckets<W>,
    ) {
        let DuplicateFilter { kept, located, kinds, guesses, missed, missed_keys, found, .. } =
            self;
        located.resize(kept.len(), 0);
        missed_keys.clear();
        let keys = key::split::<W>(&children.keys);
        let parent_places = &children.parents[..keys.len()];
        // In a loop of their own, more of these overlap.
        kinds.clear();
        kinds.extend(kept.iter().map(|&place| {
            kind_of_move(&parents[parent_places[place as usize] as usize], &keys[place as usize])
        }));

        let guesses = &mut guesses[..1 << KIND_BITS];
        let mut mends_left = kept.len() / CHILDREN_PER_MEND;
        for (at, ((&place, &kind), bucket)) in
            kept.iter().zip(&*kinds).zip(&mut *located).enumerate()
        {
            let child = &keys[place as usize];
            let guess = &mut guesses[kind as usize];
            if !buckets.holds(*guess as usize, child) {
                if mends_left > 0 {
                    mends_left -= 1;
                    *guess = buckets.bucket_of(child) as u32;
                } else {
                    missed.push((at as u32, kind));
                    missed_keys.push(*child);
                }
            }
            *bucket = *guess;
        }
        buckets.locate(missed_keys, found);
        for ((at, kind), &bucket) in missed.drain(..).zip(&*found) {
            located[at as usize] = bucket;
            guesses[kind as usize] = bucket;
        }
    }
}

/// A number for the way in which a child differs from its parent. Different ways may share one.
#[inline(always)]
fn kind_of_move<const W: usize>(parent: &Key<W>, child: &Key<W>) -> u32 {
    let fold = |bits: u64, word: usize| bits.rotate_left(21) ^ parent[word] ^ child[word];
    hash(&[(0..W).fold(0, fold)], KIND_BITS) as u32
}

#[inline(always)]
fn hash<const W: usize>(key: &Key<W>, bits: u32) -> usize {
    (key::hash(key) >> (u64::BITS - bits)) as usize
}
