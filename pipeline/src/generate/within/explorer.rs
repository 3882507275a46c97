//! A breadth-first search among the positions of some files, which adds its levels to a tree.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use plytree_engine::{Children, Workers};
use plytree_storage::key;
use plytree_storage::{Dedup, Identity, LevelFacts, Writer};

use super::position_set::PositionSet;
use crate::job::{
    GameFiles, Job, MemoryPlan, Monitor, Phase, Result, Roots, Stop, fingerprint, with_width,
};
use crate::sort::{InCache, Records};

const TASK_PARENTS: usize = 1024;
/// The children of so many parents are looked up together.
const BATCH_PARENTS: usize = 32;
/// Levels share a file, which is committed after so long, or once it has so many words of keys.
const STAGING_TIME: Duration = Duration::from_secs(5);
const STAGING_WORDS: usize = 4 << 20;

pub(crate) struct Explorer<'a> {
    job: &'a Job,
    pool: &'a Workers,
    monitor: &'a Monitor<'a>,
    positions: PositionSet,
    /// The games that could not be read.
    pub(super) skipped: u64,
    roots: Roots,
    /// The positions that no later level may have.
    seen: Marks,
    /// The last level that was made, in key order.
    frontier: Vec<u64>,
    depth: u32,
    max_staged_words: usize,
    staged_words: usize,
    last_commit: Instant,
}

/// A bit for each position, by its number.
#[derive(Clone)]
struct Marks(Vec<u64>);

impl Marks {
    fn new(positions: &PositionSet) -> Marks {
        Marks(vec![0; positions.len().div_ceil(64)])
    }

    fn has(&self, number: u32) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 == 1
    }

    /// Returns whether it was not marked yet.
    fn mark(&mut self, number: u32) -> bool {
        let is_new = !self.has(number);
        self.0[number as usize / 64] |= 1 << (number % 64);
        is_new
    }

    fn unmark(&mut self, number: u32) {
        self.0[number as usize / 64] &= !(1 << (number % 64));
    }
}

/// Children that the files have.
#[derive(Default)]
struct Reached {
    keys: Vec<u64>,
    numbers: Vec<u32>,
    /// The place of each one's first parent.
    parents: Vec<u64>,
    /// All that leave the parents, those to other positions too.
    edges: u64,
}

impl<'a> Explorer<'a> {
    /// Reads the `files`, and chooses the roots.
    pub(crate) fn new(
        job: &'a Job,
        files: &GameFiles,
        memory_plan: &MemoryPlan,
        pool: &'a Workers,
        monitor: &'a Monitor<'a>,
        scratch: &Path,
    ) -> Result<Self> {
        let memory = memory_plan.run_bytes + memory_plan.workers * memory_plan.worker_bytes();
        // The rest is for the reader, the level in hand and the staged ones.
        let mut positions = PositionSet::new(job.rules.key_words(), memory / 6 * 5, scratch)?;
        let (set_ups, skipped) = read_positions(job, files, &mut positions, pool, monitor)?;
        positions.build_filter();
        let mut explorer = Explorer {
            job,
            pool,
            monitor,
            seen: Marks::new(&positions),
            positions,
            skipped,
            roots: job.roots.clone(),
            frontier: Vec::new(),
            depth: 0,
            max_staged_words: STAGING_WORDS.min(memory / 16 / size_of::<u64>()),
            staged_words: 0,
            last_commit: Instant::now(),
        };
        if job.roots.source() == Roots::from(job.rules.start()).source() {
            explorer.roots = explorer.choose_roots(&set_ups)?;
        }
        let Explorer { roots, frontier, positions, seen, .. } = &mut explorer;
        roots.each(&*job.rules, |keys| {
            frontier.extend_from_slice(keys);
            match job.dedup {
                Dedup::Global => positions.find_all(keys, |_, number| _ = seen.mark(number)),
                Dedup::Level => Ok(()),
            }
        })?;
        Ok(explorer)
    }

    pub(crate) fn roots(&self) -> &Roots {
        &self.roots
    }

    /// That of the tree which it makes.
    pub(crate) fn identity(&self) -> Result<Identity> {
        let (_, roots) = self.roots.survey(&*self.job.rules, self.monitor)?;
        Ok(Identity {
            roots_source: self.roots.source(),
            within: Some(self.positions.digest()),
            ..self.job.identity(roots)
        })
    }

    /// Adds the level after the store's last, and returns whether it has a node. It may be left
    /// [staged](Writer::stage). The levels before it are made again first, where the store had them.
    pub(crate) fn add_level(&mut self, writer: &mut Writer) -> Result<bool> {
        let depth = writer.store().levels().len() as u32;
        while self.depth + 1 < depth {
            self.advance()?;
        }
        let began = Instant::now();
        let (parents, edges_in) = self.advance()?;
        let store = writer.store();
        if parents.is_empty() {
            return Ok(false);
        } else if store.nodes() + parents.len() as u64 > self.monitor.max_nodes {
            return Err(Stop::Nodes.into());
        }
        // About the most that it takes in a file.
        let bytes = 256 + size_of_val(&*self.frontier) + size_of_val(&*parents);
        self.monitor.disk.claim(bytes as u64, store.folder().path())?;
        let fingerprint =
            Some(fingerprint(store, &store.levels()[depth as usize - 1], &*self.job.rules)?);
        let facts =
            LevelFacts { edges_in, cut: None, fingerprint, seconds: began.elapsed().as_secs_f64() };
        writer.stage(facts, &self.frontier, &parents)?;
        self.staged_words += self.frontier.len();
        if self.staged_words >= self.max_staged_words || self.last_commit.elapsed() >= STAGING_TIME
        {
            writer.commit_staged()?;
            self.monitor.disk.set(writer.store().bytes()?);
            self.staged_words = 0;
            self.last_commit = Instant::now();
        }
        Ok(true)
    }

    /// Makes the next level the frontier. Returns the ranks of its nodes' parents, and the edges that
    /// left the last.
    fn advance(&mut self) -> Result<(Vec<u64>, u64)> {
        let words = self.job.rules.key_words();
        self.depth += 1;
        self.monitor.begin(self.depth, Phase::Expand, 0, (self.frontier.len() / words) as u64)?;
        let frontier = std::mem::take(&mut self.frontier);
        let mut level = self.reach(&frontier)?;
        if self.job.dedup == Dedup::Level {
            level.numbers.iter().for_each(|&number| self.seen.unmark(number));
        }
        with_width!(words, W => {
            sort_by_key::<W>(&mut level);
            Ok(())
        })?;
        self.frontier = level.keys;
        Ok((level.parents, level.edges))
    }

    /// The children of `parents` that have not been seen, each once. They then have been.
    fn reach(&mut self, parents: &[u64]) -> Result<Reached> {
        let words = self.job.rules.key_words();
        let mut all = Reached::default();
        // A round at a time, so that few copies of a child wait to be dropped.
        let round_parents = 64 * self.pool.count() * TASK_PARENTS;
        for (round, first) in
            parents.chunks(round_parents * words).zip((0..).step_by(round_parents))
        {
            let tasks = Vec::from_iter(round.chunks(TASK_PARENTS * words));
            let parts = self.pool.map(
                &mut vec![Children::default(); self.pool.count()],
                tasks.len(),
                |children, task| {
                    self.unseen_children(tasks[task], first + task * TASK_PARENTS, children)
                },
            )?;
            for part in parts {
                all.edges += part.edges;
                for ((key, number), parent) in
                    part.keys.chunks_exact(words).zip(part.numbers).zip(part.parents)
                {
                    if self.seen.mark(number) {
                        all.keys.extend_from_slice(key);
                        all.numbers.push(number);
                        all.parents.push(parent);
                    }
                }
            }
        }
        Ok(all)
    }

    fn unseen_children(
        &self,
        parents: &[u64],
        first_place: usize,
        children: &mut Children,
    ) -> Result<Reached> {
        let words = self.job.rules.key_words();
        let mut reached = Reached::default();
        for (batch, first) in
            parents.chunks(BATCH_PARENTS * words).zip((first_place as u64..).step_by(BATCH_PARENTS))
        {
            self.job.rules.expand(batch, children)?;
            reached.edges += children.parents.len() as u64;
            self.positions.find_all(&children.keys, |child, number| {
                if !self.seen.has(number) {
                    reached.keys.extend_from_slice(&children.keys[child * words..][..words]);
                    reached.numbers.push(number);
                    reached.parents.push(first + u64::from(children.parents[child]));
                }
            })?;
        }
        self.monitor.advance((parents.len() / words) as u64).map(|()| reached)
    }

    /// The usual start if the files have it, and as few of `set_ups` as lead to all the others.
    ///
    /// Taking them in order, one that no earlier one leads to is a candidate. Only a later candidate can
    /// lead to an earlier one, so the same again from the last leaves those that no other leads to.
    fn choose_roots(&mut self, set_ups: &[u32]) -> Result<Roots> {
        let start = self.job.rules.start();
        let mut candidates = Vec::new();
        for &number in set_ups {
            let mut key = start.clone();
            self.positions.read_key(number, &mut key)?;
            candidates.extend((key != start).then_some((key, number)));
        }
        if candidates.is_empty() {
            return Ok(start.into());
        }
        candidates.sort_unstable();
        self.monitor.begin(0, Phase::Reach, 0, 2 * self.positions.len() as u64)?;
        let mut first = Vec::new();
        self.positions.find_all(&start, |_, number| first.push((start.clone(), number)))?;
        let first = self.keep_unreached(first)?;
        let reached_from_start = self.seen.clone();
        let mut candidates = self.keep_unreached(candidates)?;
        self.seen = reached_from_start;
        candidates.reverse();
        let others = self.keep_unreached(candidates)?;
        self.seen = Marks::new(&self.positions);
        Ok(first.into_iter().chain(others).map(|(key, _)| key).collect())
    }

    /// Marks all that each of `candidates` leads to in turn, and keeps those that were not marked by then.
    fn keep_unreached(&mut self, candidates: Vec<(Vec<u64>, u32)>) -> Result<Vec<(Vec<u64>, u32)>> {
        let mut kept = Vec::new();
        for (key, number) in candidates {
            if self.seen.mark(number) {
                let mut frontier = key.clone();
                while !frontier.is_empty() {
                    frontier = self.reach(&frontier)?.keys;
                }
                kept.push((key, number));
            }
        }
        Ok(kept)
    }
}

/// Adds the positions of `files` to `positions`. Returns the numbers of those that a game or a list sets
/// up, and how many games were skipped.
fn read_positions(
    job: &Job,
    files: &GameFiles,
    positions: &mut PositionSet,
    pool: &Workers,
    monitor: &Monitor,
) -> Result<(Vec<u32>, u64)> {
    /// A thread adds about so many words of keys at a time.
    const BATCH_WORDS: usize = 1 << 10;
    #[derive(Clone, Default)]
    struct Batch {
        keys: Vec<u64>,
        set_up_keys: Vec<u64>,
    }

    let words = job.rules.key_words();
    let shared = Mutex::new((positions, Vec::new()));
    let add = |batch: &mut Batch| {
        let (positions, set_ups) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        positions.insert_all(&batch.keys, drop)?;
        positions.insert_all(&batch.set_up_keys, |number| set_ups.push(number))?;
        set_ups.dedup();
        batch.keys.clear();
        batch.set_up_keys.clear();
        Ok(())
    };
    let mut batches = vec![Batch::default(); pool.count()];
    let skipped = files.read(&job.rules, pool, monitor, &mut batches, |batch, game| {
        batch.keys.extend_from_slice(&game.keys);
        game.set_ups.iter().for_each(|place| {
            batch.set_up_keys.extend_from_slice(&game.keys[place * words..][..words])
        });
        if batch.keys.len() >= BATCH_WORDS { add(batch) } else { Ok(()) }
    })?;
    batches.iter_mut().try_for_each(add)?;
    let (_, mut set_ups) = shared.into_inner().unwrap_or_else(PoisonError::into_inner);
    set_ups.sort_unstable();
    set_ups.dedup();
    Ok((set_ups, skipped))
}

fn sort_by_key<const W: usize>(level: &mut Reached) {
    let nodes = Records::<W> {
        keys: key::split(&level.keys).into(),
        payloads: std::mem::take(&mut level.parents),
    };
    let mut sorted = Records::default();
    InCache::default().sort_all(&nodes, &mut sorted);
    level.keys = sorted.keys.into_flattened();
    level.parents = sorted.payloads;
}
