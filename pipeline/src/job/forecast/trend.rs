//! Carries the growth and the cost of a tree's last levels on to the next.

use plytree_storage::{Level, Sampling};

use super::Forecast;

/// How many levels a trend needs to tell how growth slows.
pub(super) const LEVELS: usize = 4;
/// The usual slowing from one ply to the next, for a trend with fewer.
const USUAL_SLOWING: f64 = 0.95;

/// A level in figures, whether it was stored, tried in memory or estimated.
#[derive(Clone, Copy, Debug)]
pub(super) struct Known {
    pub(super) nodes: f64,
    pub(super) edges_in: f64,
    pub(super) bytes: f64,
    pub(super) seconds: f64,
}

impl Known {
    pub(super) fn of(level: &Level) -> Known {
        Known {
            nodes: level.nodes() as f64,
            edges_in: level.facts().edges_in as f64,
            bytes: level.bytes() as f64,
            seconds: level.facts().seconds,
        }
    }

    pub(super) fn forecast(self, depth: u32) -> Forecast {
        Forecast {
            depth,
            nodes: self.nodes as u64,
            bytes: self.bytes as u64,
            // An edge in a run takes about as much as a node in a page.
            scratch_bytes: (self.bytes * (self.edges_in / self.nodes).min(2.0)) as u64,
            seconds: self.seconds,
        }
    }
}

/// What a few positions of a level show of their children.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branching {
    pub(super) edges_per_parent: f64,
    /// Transpositions are rare among so few, so the whole level grows by no more than this.
    pub(super) new_per_parent: f64,
}

pub(super) struct Trend {
    parents: f64,
    growth: f64,
    slowing: f64,
    edges_per_parent: f64,
    bytes_per_node: f64,
    seconds_per_edge: f64,
    width: f64,
}

impl Trend {
    /// The trend of at least two `levels`. Each figure spans two plies where it can, since the two
    /// sides' moves differ.
    pub(super) fn new(levels: &[Known], sampling: Option<Sampling>) -> Trend {
        let last = levels.len() - 1;
        let plies = last.min(2);
        let growth_into = |depth: usize| {
            (levels[depth].nodes / levels[depth - plies].nodes).powf(1.0 / plies as f64)
        };
        let growth = growth_into(last);
        let slowing =
            if levels.len() < LEVELS { USUAL_SLOWING } else { growth / growth_into(last - 1) };
        let sum =
            |figure: fn(&Known) -> f64| levels[last + 1 - plies..].iter().map(figure).sum::<f64>();
        let parents: f64 = levels[last - plies..last].iter().map(|level| level.nodes).sum();
        let edges = sum(|level| level.edges_in);
        Trend {
            parents: levels[last].nodes,
            growth,
            slowing: slowing.clamp(0.9, 1.0),
            edges_per_parent: edges / parents,
            bytes_per_node: sum(|level| level.bytes) / sum(|level| level.nodes),
            seconds_per_edge: sum(|level| level.seconds) / edges,
            width: sampling.map_or(f64::MAX, |sampling| sampling.width as f64),
        }
    }

    /// The next level, given its `branching` if that is known.
    pub(super) fn next(&mut self, branching: Option<Branching>) -> Known {
        self.growth *= self.slowing;
        let mut growth = self.growth;
        if let Some(Branching { edges_per_parent, new_per_parent }) = branching {
            self.edges_per_parent = edges_per_parent;
            // A full sample is as sparse as the few positions were.
            let is_full = self.parents >= self.width;
            growth = if is_full { new_per_parent } else { growth.min(new_per_parent) };
        }
        let edges_in = self.parents * self.edges_per_parent;
        let nodes = (self.parents * growth).min(self.width);
        self.parents = nodes;
        Known {
            nodes,
            edges_in,
            bytes: nodes * self.bytes_per_node,
            seconds: edges_in * self.seconds_per_edge,
        }
    }
}
