//! Depth-first search with a cache of positions, in bounded memory.
//!
//! ```
//! use plytree_engine::walk::{Cache, Walk};
//!
//! let rules = plytree_engine::games::by_name("russian")?;
//! let mut walk = Walk::new(4);
//! walk.cache = Cache::None;
//! assert_eq!(rules.walk(&rules.start(), &walk)?.depth_limit, 1469);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod table;

use std::hash::BuildHasher;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use foldhash::fast::FixedState;

use self::table::Table;
pub use crate::rules::walk::{Cache, Observer, Tally, Walk};
use crate::rules::{Game, MAX_KEY_WORDS, Result};
use crate::system::{Workers, default_memory, memory_limit};
use crate::traversal::depth_first::{self, Flow, Visit, Visitor};

/// Enough that threads rarely meet at one lock.
const SHARDS: usize = 256;
/// The clock is read once in this many nodes.
const CLOCK_NODES: u64 = 256;

impl Walk<'_> {
    /// A walk to `depth` on all cores, with a global cache of at most 256 MiB.
    pub fn new(depth: u32) -> Self {
        Walk {
            depth,
            cache: Cache::default(),
            memory: default_memory().min(256 << 20),
            threads: Workers::available(),
            time: None,
            cancel: None,
            observer: None,
        }
    }
}

pub(crate) fn run<G: Game>(game: &G, root: G::Position, walk: &Walk) -> Result<Tally> {
    Workers::check(walk.threads)?;
    let tables = match walk.cache {
        Cache::None => 0,
        Cache::Thread => walk.threads,
        Cache::Global => SHARDS,
    };
    let bytes = walk.memory.min(memory_limit().map_or(u64::MAX, |limit| limit / 4 * 3));
    let table = |_| Ok(Shard(Mutex::new(Table::new(bytes / tables as u64, game.key_words())?)));
    let shards = (0..tables).map(table).collect::<Result<Vec<_>>>()?;
    let deadline = walk.time.and_then(|time| Instant::now().checked_add(time));
    let walker = |thread| Walker {
        game,
        walk,
        deadline,
        shards: if walk.cache == Cache::Thread { &shards[thread..=thread] } else { &shards },
        tally: Tally::default(),
    };
    let mut walkers = Vec::from_iter((0..walk.threads).map(walker));
    let stopped = depth_first::search(game, root, walk.depth, &mut walkers)?;
    let sum = |count: fn(&Tally) -> u64| walkers.iter().map(|walker| count(&walker.tally)).sum();
    Ok(Tally {
        visited: sum(|tally| tally.visited),
        terminal: sum(|tally| tally.terminal),
        depth_limit: sum(|tally| tally.depth_limit),
        cache_hit: sum(|tally| tally.cache_hit),
        cycle: sum(|tally| tally.cycle),
        stopped,
    })
}

/// Aligned, like [`Walker`], so that no two threads write to one cache line.
#[repr(align(128))]
struct Shard(Mutex<Table>);

#[repr(align(128))]
struct Walker<'a, G> {
    game: &'a G,
    walk: &'a Walk<'a>,
    deadline: Option<Instant>,
    shards: &'a [Shard],
    tally: Tally,
}

impl<G: Game> Walker<'_, G> {
    fn must_stop(&self) -> bool {
        self.walk.cancel.is_some_and(|cancel| cancel.load(Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn with_key<T>(&self, node: &Visit<G>, using: impl FnOnce(&[u64]) -> T) -> T {
        let key = &mut [0; MAX_KEY_WORDS][..self.game.key_words()];
        self.game.encode(node.position(), key);
        using(key)
    }

    /// Records the visit, and says whether an earlier one covers it.
    fn is_cached(&self, node: &Visit<G>) -> bool {
        !self.shards.is_empty()
            && self.with_key(node, |key| {
                let hash = FixedState::default().hash_one(key);
                let Shard(table) = &self.shards[hash as usize & (self.shards.len() - 1)];
                table.lock().unwrap_or_else(PoisonError::into_inner).visit(hash, key, node.depth())
            })
    }
}

impl<G: Game> Visitor<G> for Walker<'_, G> {
    #[inline]
    fn enter(&mut self, node: &Visit<G>) -> Flow {
        if self.tally.visited.is_multiple_of(CLOCK_NODES) && self.must_stop() {
            return Flow::Stop;
        }
        self.tally.visited += 1;
        if let Some(observer) = self.walk.observer {
            self.with_key(node, observer);
        }
        if node.ancestors().contains(node.position()) {
            self.tally.cycle += 1;
        } else if node.depth() == self.walk.depth {
            self.tally.depth_limit += 1;
        } else if self.is_cached(node) {
            self.tally.cache_hit += 1;
        } else {
            return Flow::Continue;
        }
        Flow::Skip
    }

    fn dead_end(&mut self) {
        self.tally.terminal += 1;
    }
}
