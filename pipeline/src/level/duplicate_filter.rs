//! Drops repeated children, and finds the buckets of the others, while a batch is still in the
//! processor's cache. Duplicate children often come from neighbouring parents, so a small table
//! of recent ones catches many before they are sorted.

use plytree_engine::Children;
use plytree_storage::key::{self, Key, same};

use crate::sort::{Buckets, Records};

/// The memory of recent children. It stays in the second-level cache.
const RECENT_BYTES: usize = 256 << 10;
const KIND_BITS: u32 = 12;

/// Drops children that were made a moment ago, and finds the buckets of the others.
#[derive(Default)]
pub(super) struct DuplicateFilter<const W: usize> {
    /// The children that are left, each with its parent's rank.
    pub(super) kept: Records<W>,
    /// The bucket of each.
    pub(super) located: Vec<u32>,
    /// The last child with each hash. Parents ascend, so its first copy had the lowest parent.
    recent: Vec<Key<W>>,
    /// The places of the children that are left.
    places: Vec<u32>,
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
        self.guesses.clear();
        self.guesses.resize(1 << KIND_BITS, 0);
    }

    /// Leaves only the `children` that are `wanted`, and were not made a moment ago.
    #[inline(never)]
    pub(super) fn drop_recent(&mut self, children: &Children, wanted: impl Fn(&Key<W>) -> bool) {
        self.places.resize(children.parents.len(), 0);
        let places = &mut self.places[..];
        let recent = &mut self.recent[..1 << Self::SLOT_BITS];
        let mut picked = 0;
        for (key, place) in key::split(&children.keys).iter().zip(0..) {
            let last = std::mem::replace(&mut recent[hash(key, Self::SLOT_BITS)], *key);
            places[picked] = place;
            picked += usize::from(!same(&last, key) & wanted(key));
        }
        self.places.truncate(picked);
    }

    /// Gathers the children that are left, and finds their buckets. The ranks of `parents` count up from the first.
    #[inline(never)]
    pub(super) fn locate_buckets(
        &mut self,
        children: &Children,
        parents: &[Key<W>],
        first_rank: u64,
        buckets: &Buckets<W>,
    ) {
        let DuplicateFilter { kept, located, places, guesses, missed, missed_keys, found, .. } =
            self;
        kept.resize(places.len());
        located.resize(places.len(), 0);
        let keys = key::split::<W>(&children.keys);
        let guesses = &mut guesses[..1 << KIND_BITS];
        let outputs = kept.keys.iter_mut().zip(&mut kept.payloads).zip(&mut *located);
        for (at, (&place, ((key, rank), bucket))) in places.iter().zip(outputs).enumerate() {
            let child = keys[place as usize];
            let parent = children.parents[place as usize];
            // How a child differs from its parent stands for the kind of its move.
            let from = &parents[parent as usize];
            let kind = hash::<W>(&std::array::from_fn(|word| child[word] ^ from[word]), KIND_BITS);
            *key = child;
            *rank = first_rank + u64::from(parent);
            *bucket = guesses[kind];
            if !buckets.holds(guesses[kind] as usize, &child) {
                missed.push((at as u32, kind as u32));
            }
        }
        missed_keys.clear();
        missed_keys.extend(missed.iter().map(|&(at, _)| kept.keys[at as usize]));
        buckets.locate(missed_keys, found);
        for ((at, kind), &bucket) in missed.drain(..).zip(&*found) {
            located[at as usize] = bucket;
            guesses[kind as usize] = bucket;
        }
    }
}

/// Zero hashes to zero, and one to something else.
#[inline(always)]
fn hash<const W: usize>(key: &Key<W>, bits: u32) -> usize {
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (key.iter().copied().fold(0, mix) >> (u64::BITS - bits)) as usize
}
