//! A small search in memory, which shows how a job's tree begins and how it goes on.
//!
//! It makes whole levels for about a second. From there it follows only a *beam* of positions, which
//! tells the branching at each depth, how sparse a sample is there, and where the game ends.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use plytree_engine::Children;
use plytree_storage::key::{self, Key};
use plytree_storage::{Dedup, RangeWriter, RootsSource, Sampling};

use super::trend::Branching;
use crate::job::{Job, MAX_DEPTH, Result, Roots, SampleHash};

/// Whole levels end before their children would pass so many words, or after so long.
const MAX_WORDS: usize = 4 << 20;
const MAX_TIME: Duration = Duration::from_secs(2);
/// More roots than this are thinned.
const MAX_ROOTS: u64 = 1 << 14;
/// A table is tried with so few pieces.
const TABLE_PIECES: u32 = 2;
const BEAM_WIDTH: u64 = 1024;
const BEAM_PLIES: usize = 300;
const BATCH: usize = 256;

/// A level that the pilot made.
pub(super) struct Tried {
    pub(super) nodes: u64,
    pub(super) edges_in: u64,
    /// On the general path.
    pub(super) bytes: u64,
    pub(super) branching: Branching,
}

pub(super) struct Pilot {
    /// From depth 0. The first `whole_levels` are whole, and the rest are the beam.
    pub(super) levels: Vec<Tried>,
    pub(super) whole_levels: usize,
    /// Whether its last level leads to no new position.
    pub(super) has_ended: bool,
    /// How many times as many nodes the job has, and edges for each node.
    pub(super) node_scale: f64,
    pub(super) branching_scale: f64,
    pub(super) rules_seconds_per_edge: f64,
}

struct Search<'a, const W: usize> {
    job: &'a Job,
    frontier: Vec<Key<W>>,
    /// Under global dedup, every position so far.
    seen: HashSet<Key<W>>,
    edges: usize,
    rules_time: Duration,
}

pub(super) fn fly<const W: usize>(job: &Job) -> Result<Pilot> {
    let began = Instant::now();
    let (frontier, branching_scale) = some_roots::<W>(job)?;
    let node_scale = job.roots.count(&*job.rules)? as f64 / frontier.len() as f64;
    let mut search =
        Search { job, frontier, seen: HashSet::new(), edges: 0, rules_time: Duration::ZERO };
    let mut levels = vec![search.arrive(&vec![0; search.frontier.len()], 0, 1, 0)?];
    let mut whole_levels = 1;
    let mut has_ended = false;
    for depth in 1..=job.depth.plies().unwrap_or(MAX_DEPTH) {
        let branching = levels[levels.len() - 1].branching.edges_per_parent;
        let expected_edges = search.edges + (search.frontier.len() as f64 * branching) as usize;
        let has_room = expected_edges * W < MAX_WORDS && began.elapsed() < MAX_TIME;
        let is_whole = whole_levels == levels.len() && (has_room || depth == 1);
        if levels.len() == whole_levels + BEAM_PLIES {
            break;
        }
        let beam = Sampling::new(BEAM_WIDTH, 0);
        if !is_whole {
            keep_sample(&mut search.frontier, beam, depth, |key| key);
        }
        match search.step(depth, if is_whole { job.sampling } else { Some(beam) })? {
            Some(level) => levels.push(level),
            None => {
                has_ended = true;
                break;
            }
        }
        whole_levels += usize::from(is_whole);
    }
    let rules_seconds_per_edge = search.rules_time.as_secs_f64() / search.edges.max(1) as f64;
    Ok(Pilot {
        levels,
        whole_levels,
        has_ended,
        node_scale,
        branching_scale,
        rules_seconds_per_edge,
    })
}

/// The job's roots, or some that stand for them, and how many times as many moves the job's have.
fn some_roots<const W: usize>(job: &Job) -> Result<(Vec<Key<W>>, f64)> {
    let (roots, branching_scale) = match job.roots.source() {
        RootsSource::Pieces(pieces) => {
            (&Roots::pieces(TABLE_PIECES), f64::from(pieces) / f64::from(TABLE_PIECES))
        }
        _ => (&job.roots, 1.0),
    };
    let is_table = matches!(roots.source(), RootsSource::Pieces(_));
    let stride = if is_table { 1 } else { roots.count(&*job.rules)?.div_ceil(MAX_ROOTS).max(1) };
    let mut kept = Vec::new();
    roots.each(&*job.rules, |keys| {
        kept.extend(key::split::<W>(keys).iter().step_by(stride as usize));
        Ok(())
    })?;
    Ok((kept, branching_scale))
}

impl<const W: usize> Search<'_, W> {
    /// Moves the frontier on to `depth`, unless no new position is there.
    fn step(&mut self, depth: u32, sampling: Option<Sampling>) -> Result<Option<Tried>> {
        let mut children = Children::default();
        let mut nodes: Vec<(Key<W>, u64)> = Vec::new();
        for (first, parents) in (0..).step_by(BATCH).zip(self.frontier.chunks(BATCH)) {
            let began = Instant::now();
            self.job.rules.expand(parents.as_flattened(), &mut children)?;
            self.rules_time += began.elapsed();
            let ranks = children.parents.iter().map(|&place| first + u64::from(place));
            nodes.extend(key::split(&children.keys).iter().copied().zip(ranks));
        }
        let edges = nodes.len();
        self.edges += edges;
        nodes.sort_unstable();
        nodes.dedup_by_key(|(key, _)| *key);
        nodes.retain(|(key, _)| !self.seen.contains(key));
        let new = nodes.len();
        if let Some(sampling) = sampling {
            keep_sample(&mut nodes, sampling, depth, |(key, _)| key);
        }
        let parents = self.frontier.len();
        let ranks: Vec<u64>;
        (self.frontier, ranks) = nodes.into_iter().unzip();
        (new > 0).then(|| self.arrive(&ranks, edges, parents, new)).transpose()
    }

    /// Takes note of a new frontier, which came by so many `edges` from so many `parents`.
    fn arrive(&mut self, ranks: &[u64], edges: usize, parents: usize, new: usize) -> Result<Tried> {
        if self.job.dedup == Dedup::Global {
            self.seen.extend(&self.frontier);
        }
        Ok(Tried {
            nodes: self.frontier.len() as u64,
            edges_in: edges as u64,
            bytes: RangeWriter::measure(self.frontier.as_flattened(), ranks, W)?,
            branching: Branching {
                edges_per_parent: edges as f64 / parents as f64,
                new_per_parent: new as f64 / parents as f64,
            },
        })
    }
}

/// Keeps those of the ascending `items` that a sampled level at `depth` would.
fn keep_sample<T: Ord, const W: usize>(
    items: &mut Vec<T>,
    sampling: Sampling,
    depth: u32,
    key_of: impl Fn(&T) -> &Key<W>,
) {
    let hash = SampleHash::new(sampling, depth);
    if items.len() as u64 > sampling.width {
        items.select_nth_unstable_by_key(sampling.width as usize, |item| hash.of(key_of(item)));
        items.truncate(sampling.width as usize);
        items.sort_unstable();
    }
}
