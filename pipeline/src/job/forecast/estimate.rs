//! What a whole job will take.

use plytree_storage::Store;

use super::Forecast;
use super::pilot::{self, Pilot, Tried};
use super::trend::{Known, Trend};
use crate::job::{Job, MAX_DEPTH, Result, with_width};

// What the pilot cannot time, as measured on the machine of `docs/performance.md`.
/// One core's work on an edge beside the rules', and for each word of its key.
const EDGE_SECONDS: f64 = 30e-9;
const WORD_SECONDS: f64 = 25e-9;
const ROOT_SECONDS: f64 = 35e-9;
/// Rows take these shares of the general path's time and bytes.
const ROW_TIME: f64 = 0.45;
const ROW_BYTES: f64 = 0.6;
/// A sample takes longer for each edge, because every earlier level may hold its target.
const SAMPLE_TIME: f64 = 2.0;

/// No machine holds more, so the estimate ends here.
const MAX_NODES: f64 = 1e18;

/// What [`dry_run`](crate::dry_run()) expects of a job, whatever its budgets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The levels that the job will add.
    pub levels: Vec<Forecast>,
    /// The nodes of the finished tree.
    pub nodes: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// The most that it takes meanwhile, with its runs.
    pub peak_bytes: u64,
    /// How long the job takes from here.
    pub seconds: f64,
    /// How many levels, from depth 0, have been counted and not estimated.
    pub counted_levels: u32,
    /// False if the levels were still growing where the estimate ends, so that the job takes more.
    pub is_whole: bool,
}

/// The estimate for `job` on so many `threads`, going on from `store` if it has one.
pub(crate) fn estimate(job: &Job, store: Option<&Store>, threads: usize) -> Result<Estimate> {
    let stored = store.map_or(&[][..], Store::levels);
    let mut levels = Vec::from_iter(stored.iter().map(Known::of));
    let goal = job.depth.plies().unwrap_or(MAX_DEPTH) as usize;
    let mut counted_levels = levels.len();
    let mut is_whole = true;
    if levels.len() <= goal && !store.is_some_and(|store| store.manifest().exhausted) {
        let pilot = with_width!(job.rules.key_words(), W => pilot::fly::<W>(job))?;
        let model = Model { job, pilot: &pilot, threads };
        levels.extend((levels.len()..pilot.whole_levels).map(|depth| model.whole_level(depth)));
        counted_levels = if pilot.node_scale == 1.0 { levels.len() } else { counted_levels.max(1) };
        is_whole = model.extend(&mut levels, stored.len(), goal);
    }

    let added = (0..).zip(&levels).skip(stored.len());
    let mut estimate = Estimate {
        levels: added.map(|(depth, level)| level.forecast(depth)).collect(),
        nodes: store.map_or(0, Store::nodes),
        bytes: store.map_or(Ok(0), Store::bytes)?,
        peak_bytes: 0,
        seconds: 0.0,
        counted_levels: counted_levels as u32,
        is_whole,
    };
    estimate.peak_bytes = estimate.bytes;
    for level in &estimate.levels {
        estimate.nodes = estimate.nodes.saturating_add(level.nodes);
        estimate.bytes = estimate.bytes.saturating_add(level.bytes);
        let peak = estimate.bytes.saturating_add(level.scratch_bytes);
        estimate.peak_bytes = estimate.peak_bytes.max(peak);
        estimate.seconds += level.seconds;
    }
    Ok(estimate)
}

/// Turns what a pilot found into the figures of the job.
struct Model<'a> {
    job: &'a Job,
    pilot: &'a Pilot,
    threads: usize,
}

impl Model<'_> {
    fn whole_level(&self, depth: usize) -> Known {
        let Pilot { node_scale, branching_scale, .. } = *self.pilot;
        let tried = &self.pilot.levels[depth];
        let nodes = (tried.nodes as f64 * node_scale).round();
        let bytes_per_node = tried.bytes as f64 / tried.nodes as f64;
        if depth == 0 {
            return Known {
                nodes,
                edges_in: 0.0,
                bytes: nodes * bytes_per_node,
                seconds: nodes * ROOT_SECONDS,
            };
        }
        let nodes = nodes.min(self.width());
        let edges_in = tried.edges_in as f64 * node_scale * branching_scale;
        let bytes = nodes * bytes_per_node * if self.has_rows() { ROW_BYTES } else { 1.0 };
        Known { nodes, edges_in, bytes, seconds: edges_in * self.seconds_per_edge() }
    }

    /// Adds the levels up to `goal`, or to the game's end. The first so many are `stored`. Returns
    /// false if it gave up before either.
    fn extend(&self, levels: &mut Vec<Known>, stored: usize, goal: usize) -> bool {
        let Pilot { levels: tried, has_ended, .. } = self.pilot;
        let last = if *has_ended { goal.min(tried.len() - 1) } else { goal };
        if levels.len() > last {
            return true;
        }
        let has_stored_sample = levels[..stored].iter().any(|level| level.nodes >= self.width());
        let mut trend = Trend::new(levels, self.job.sampling);
        for depth in levels.len()..=last {
            let beam = &tried[depth.min(tried.len() - 1)];
            let mut level = trend.next(Some(beam.branching));
            if level.nodes < 1.0 {
                return true;
            } else if level.nodes >= self.width() && !has_stored_sample {
                level.bytes = level.bytes.max(sample_bytes(beam, level.nodes));
            }
            levels.push(level);
            if level.nodes > MAX_NODES {
                return false;
            }
        }
        *has_ended || self.job.depth.plies().is_some()
    }

    fn width(&self) -> f64 {
        self.job.sampling.map_or(f64::MAX, |sampling| sampling.width as f64)
    }

    fn has_rows(&self) -> bool {
        let rules = &self.job.rules;
        rules.is_built_in() && rules.capabilities().rows.is_some() && self.job.sampling.is_none()
    }

    fn seconds_per_edge(&self) -> f64 {
        let words = self.job.rules.key_words() as f64;
        let general = self.pilot.rules_seconds_per_edge + EDGE_SECONDS + WORD_SECONDS * words;
        let share = match self.job.sampling {
            Some(_) => SAMPLE_TIME,
            None if self.has_rows() => ROW_TIME,
            None => 1.0,
        };
        general * share / self.threads as f64
    }
}

/// The size of a sample of so many `nodes`, from that of a `beam` at its depth. Each doubling of a
/// sample's density saves a bit in each key.
fn sample_bytes(beam: &Tried, nodes: f64) -> f64 {
    let beam_nodes = beam.nodes as f64;
    nodes * (beam.bytes as f64 / beam_nodes - (nodes / beam_nodes).log2() / 8.0)
}
