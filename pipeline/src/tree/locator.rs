//! Finds one position, in as few levels as the game and the tree allow.
//!
//! - A position with more pieces than any root is in no level.
//! - A position that tells how many moves were made can be in only one.
//! - A sampled level holds only keys whose hash is below its cut, which rules out most levels.
//! - A level whose first and last key lie to one side, as when the other side is to move, is passed
//!   over by the store.

use plytree_engine::Rules;
use plytree_engine::capabilities::EndingSource;
use plytree_storage::key::Key;
use plytree_storage::{self as storage, Dedup, Level, Reach, Store};

use super::levels_that_may_hold;
use crate::job::{SampleHash, table_pieces};

type CountMoves = fn(&[u64]) -> u32;

/// What is known of a tree's positions without reading any.
pub(super) struct Locator {
    max_pieces: Option<(&'static dyn EndingSource, u32)>,
    /// The game's count of moves made, and the root's.
    moves_made: Option<(CountMoves, u32)>,
    /// The depths, in the order to search them when nothing tells which is likely.
    order: Vec<u32>,
    /// By depth, the hash of a level that dropped positions, and the greatest that it kept.
    cuts: Vec<Option<(SampleHash, u64)>>,
}

impl Locator {
    pub(super) fn new(store: &Store, rules: &dyn Rules) -> Locator {
        let levels = store.levels();
        let identity = &store.manifest().identity;
        // A variant may pass on the capabilities of a game whose moves it has changed.
        let capabilities =
            if rules.is_built_in() { rules.capabilities() } else { Default::default() };
        let root = levels.first().filter(|roots| roots.nodes() == 1).map(Level::first_key);
        let max_pieces = capabilities.endings.and_then(|endings| {
            let pieces =
                root.map(|root| endings.pieces_in(root)).or_else(|| table_pieces(identity));
            pieces.map(|pieces| (endings, pieces))
        });
        let moves_made =
            capabilities.moves_made.zip(root).map(|(count, root)| (count, count(root)));

        // Under level dedup the shallowest node is wanted. Otherwise there is one, and a large
        // level is the likeliest to have it.
        let mut order = Vec::from_iter(0..levels.len() as u32);
        if identity.dedup == Dedup::Global {
            order.sort_by_key(|&depth| std::cmp::Reverse(levels[depth as usize].nodes()));
        }
        let cut_of = |level: &Level| {
            Some((SampleHash::new(identity.sampling?, level.depth()), level.facts().cut?))
        };
        Locator { max_pieces, moves_made, order, cuts: levels.iter().map(cut_of).collect() }
    }

    /// Whether `key` has too many pieces to be in the tree.
    #[inline]
    pub(super) fn rules_out(&self, key: &[u64]) -> bool {
        self.max_pieces.is_some_and(|(endings, most)| endings.pieces_in(key) > most)
    }

    /// The id of the shallowest node of `key`, which is folded if the tree is. Given the `ply` of a
    /// line to it, that of the node that ends the line.
    #[inline]
    pub(super) fn locate<const W: usize>(
        &self,
        store: &Store,
        rules: &dyn Rules,
        key: &Key<W>,
        ply: Option<u32>,
        reach: Reach,
    ) -> storage::Result<Option<u64>> {
        let levels = store.levels();
        match (ply, self.moves_made) {
            (Some(_), _) => self.search(store, levels_that_may_hold(store, rules, ply), key, reach),
            (None, Some((count, at_root))) => {
                let depth = count(key).checked_sub(at_root);
                let level = depth.and_then(|depth| levels.get(depth as usize));
                self.search(store, level.into_iter(), key, reach)
            }
            (None, None) => {
                let levels = self.order.iter().map(|&depth| &levels[depth as usize]);
                self.search(store, levels, key, reach)
            }
        }
    }

    /// The node of `key` in the first of `levels` that holds it.
    #[inline]
    fn search<'a, const W: usize>(
        &self,
        store: &Store,
        levels: impl Iterator<Item = &'a Level>,
        key: &Key<W>,
        reach: Reach,
    ) -> storage::Result<Option<u64>> {
        let probe = store.probe(reach);
        let mut unread = None;
        for level in levels {
            if self.cuts[level.depth() as usize].is_some_and(|(hash, cut)| hash.of(key) > cut) {
                continue;
            }
            match probe.rank(level, key) {
                Ok(Some(rank)) => return Ok(Some(level.ids().start + rank)),
                Ok(None) => {}
                Err(error) => unread = Some(defer(store, error)?),
            }
        }
        unread.map_or_else(|| store.check_all_listed(), Err).map(|()| None)
    }
}

/// Where a position has one node, a level that is damaged or not in the cache matters only if no
/// other has it. So such an error is given back, to be raised then. Any other is raised at once.
pub(super) fn defer(store: &Store, error: storage::Error) -> storage::Result<storage::Error> {
    let is_global = store.manifest().identity.dedup == Dedup::Global;
    match error {
        storage::Error::Damaged { .. } | storage::Error::NotCached if is_global => Ok(error),
        error => Err(error),
    }
}
