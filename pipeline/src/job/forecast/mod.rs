//! Estimates the levels that a tree does not have yet.
//!
//! A [`Trend`] goes on from the last levels that are known. A tree that is large enough has those
//! itself. For any other job a [pilot] search in memory supplies them.

mod estimate;
mod pilot;
mod trend;

pub use estimate::Estimate;
pub(crate) use estimate::estimate;
use plytree_engine::games;
use plytree_storage::{RootsSource, Store};

use self::trend::{Known, Trend};
use super::{Depth, Job, MAX_DEPTH, Roots};

const LEVELS: usize = 6;
/// Smaller levels are mostly overhead, and say little about size and time.
const MIN_NODES: u64 = 10_000;

/// An estimate of a level that is not yet made, from the growth and cost of those before it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// The plies from a root.
    pub depth: u32,
    /// Its nodes.
    pub nodes: u64,
    /// The size of its pages.
    pub bytes: u64,
    /// The size of its runs, which are gone once it is stored.
    pub scratch_bytes: u64,
    /// How long it takes, with the threads and memory of the level before.
    pub seconds: f64,
}

/// The next few levels. A tree that has ended, or is too small to tell, has none.
pub(crate) fn forecast(store: &Store) -> Vec<Forecast> {
    let levels = store.levels();
    let identity = &store.manifest().identity;
    match (levels.last_chunk::<{ trend::LEVELS }>(), &identity.roots_source) {
        _ if store.manifest().exhausted || store.is_partial() => Vec::new(),
        (Some(last @ [.., deepest]), _) if deepest.nodes() >= MIN_NODES => {
            let mut trend = Trend::new(&last.each_ref().map(Known::of), identity.sampling);
            let depths = (deepest.depth() + 1..=MAX_DEPTH).take(LEVELS);
            depths.map(|depth| trend.next(None).forecast(depth)).collect()
        }
        (None, &RootsSource::Pieces(pieces)) => of_table(store, pieces).unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// A table is large from its first level, and too shallow for a trend.
fn of_table(store: &Store, pieces: u32) -> Option<Vec<Forecast>> {
    let identity = &store.manifest().identity;
    let rules = games::by_name(&identity.game).ok()?;
    let threads = rules.default_threads();
    let job = Job {
        roots: Roots::pieces(pieces),
        dedup: identity.dedup,
        sampling: identity.sampling,
        symmetry: identity.symmetry,
        ..Job::new(rules, Depth::Plies(trend::LEVELS as u32))
    };
    Some(estimate(&job.prepared().ok()?, Some(store), threads).ok()?.levels)
}
