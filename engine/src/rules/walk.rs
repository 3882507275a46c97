//! What [`Rules::walk`](super::Rules::walk) takes and returns. The algorithm itself is in
//! [`walk`](crate::walk), which stands on the rules.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

/// Which positions a walk remembers, so as not to search them again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cache {
    /// None.
    None,
    /// Each thread remembers its own.
    Thread,
    /// All threads share one cache.
    #[default]
    Global,
}

/// What is called with each key that a walk visits.
pub type Observer<'a> = &'a (dyn Fn(&[u64]) + Sync);

/// The settings of [`Rules::walk`](crate::Rules::walk).
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Walk<'a> {
    /// The greatest depth.
    pub depth: u32,
    /// Which positions are remembered.
    pub cache: Cache,
    /// The size of all caches together. A full cache forgets its deepest positions first.
    pub memory: u64,
    /// How many threads search.
    pub threads: usize,
    /// How long to search at most.
    pub time: Option<Duration>,
    /// Set it, and the walk stops.
    pub cancel: Option<&'a AtomicBool>,
    /// Sees each visit's key, without its padding.
    pub observer: Option<Observer<'a>>,
}

/// What a walk did. A branch ends for the first of its causes: `cycle`, `depth_limit`,
/// `cache_hit`, `terminal`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The nodes that were entered, the root and the ends of branches too.
    pub visited: u64,
    /// The branches that ended with the game.
    pub terminal: u64,
    /// Those that ended at the greatest depth.
    pub depth_limit: u64,
    /// Those that ended at a position already searched from the same depth or a shallower one.
    pub cache_hit: u64,
    /// Those that came back to a position on their own line.
    pub cycle: u64,
    /// Whether the walk ended early, for its time or by being cancelled.
    pub stopped: bool,
}
