use std::fmt;
use std::sync::Arc;

use plytree_engine::{Key, Rules};
use plytree_storage::{Dedup, Identity, Sampling};
use xxhash_rust::xxh3::Xxh3;

use crate::{Budget, Error, Result};

/// The deepest level of any tree.
pub const MAX_DEPTH: u32 = 10_000;

/// The greatest [`Sampling::width`].
pub const MAX_WIDTH: u64 = 10_000_000_000;

/// How deep a tree should go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// To this level, which is not expanded.
    Plies(u32),
    /// Until no new position is left.
    All,
}

impl Depth {
    pub(crate) fn plies(self) -> Option<u32> {
        match self {
            Depth::Plies(plies) => Some(plies),
            Depth::All => None,
        }
    }
}

impl fmt::Display for Depth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Depth::Plies(plies) => plies.fmt(f),
            Depth::All => f.pad("all"),
        }
    }
}

/// The tree that [`generate`](crate::generate()) should make.
#[derive(Clone)]
#[non_exhaustive]
pub struct Job {
    /// The game.
    pub rules: Arc<dyn Rules>,
    /// The position at level 0.
    pub root: Key,
    /// How deep to go.
    pub depth: Depth,
    /// How transpositions are merged.
    pub dedup: Dedup,
    /// How levels are thinned, if they are.
    pub sampling: Option<Sampling>,
    /// When to stop short.
    pub budget: Budget,
}

impl Job {
    /// The tree from the game's usual start, whole and with global dedup.
    pub fn new(rules: Arc<dyn Rules>, depth: Depth) -> Job {
        Job {
            root: rules.start(),
            rules,
            depth,
            dedup: Dedup::Global,
            sampling: None,
            budget: Budget::default(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.root.len() != self.rules.key_words() {
            return Err(Error::Input(format!("the root is no position of {}", self.rules.name())));
        }
        if let Some(Sampling { width, .. }) = self.sampling
            && !(1..=MAX_WIDTH).contains(&width)
        {
            return Err(Error::Input(format!("a width is 1 to {MAX_WIDTH}, not {width}")));
        }
        if self.budget.nodes == Some(0) {
            return Err(Error::Input("a node budget must have room for the root".into()));
        }
        match self.depth {
            Depth::Plies(plies) if plies > MAX_DEPTH => {
                Err(Error::Input(format!("a tree goes to depth {MAX_DEPTH} at most, not {plies}")))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn identity(&self) -> Identity {
        let mut roots = RootsHash::default();
        roots.add(&self.root);
        Identity {
            game: self.rules.name(),
            version: self.rules.version(),
            key_words: self.rules.key_words(),
            dedup: self.dedup,
            sampling: self.sampling,
            roots: roots.finish(),
        }
    }
}

/// What an [`Identity`] holds of level 0.
#[derive(Default)]
pub(crate) struct RootsHash(Xxh3);

impl RootsHash {
    pub(crate) fn add(&mut self, keys: &[u64]) {
        keys.iter().for_each(|word| self.0.update(&word.to_le_bytes()));
    }

    pub(crate) fn finish(&self) -> u128 {
        self.0.digest128()
    }
}
