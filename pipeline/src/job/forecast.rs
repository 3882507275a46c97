//! Estimates the levels that a tree does not have yet.

use plytree_storage::{Level, Store};

use super::MAX_DEPTH;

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
    // The last four levels, with `d` the deepest.
    let Some([a, b, c, d]) = levels.last_chunk().filter(|_| !store.manifest().exhausted) else {
        return Vec::new();
    };
    if d.nodes() < MIN_NODES {
        return Vec::new();
    }
    let nodes = |level: &Level| level.nodes() as f64;
    // Each figure spans two plies, since the two sides' moves differ.
    let earlier_growth = (nodes(c) / nodes(a)).sqrt();
    let mut growth = (nodes(d) / nodes(b)).sqrt();
    let slowing = (growth / earlier_growth).clamp(0.9, 1.0);
    let both = |figure: fn(&Level) -> f64| figure(c) + figure(d);
    let bytes_per_node = both(|level| level.bytes() as f64) / both(nodes);
    let edges = both(|level| level.facts().edges_in as f64);
    let edges_per_parent = edges / (nodes(b) + nodes(c));
    let seconds_per_edge = both(|level| level.facts().seconds) / edges;
    let width =
        store.manifest().identity.sampling.map_or(f64::MAX, |sampling| sampling.width as f64);

    let mut parents = nodes(d);
    let next = |depth| {
        growth *= slowing;
        let edges = parents * edges_per_parent;
        let nodes = (parents * growth).min(width);
        parents = nodes;
        Forecast {
            depth,
            nodes: nodes as u64,
            bytes: (nodes * bytes_per_node) as u64,
            // An edge in a run takes about as much as a node in a page.
            scratch_bytes: (edges.min(2.0 * nodes) * bytes_per_node) as u64,
            seconds: edges * seconds_per_edge,
        }
    };
    (d.depth() + 1..=MAX_DEPTH).take(LEVELS).map(next).collect()
}
