//! Cuts a level's work into tasks, from a sample of the level before.

use std::ops::Range;

use plytree_engine::Children;
use plytree_storage::key::{self, Key};
use plytree_storage::{Level, Reader, files};
use serde::{Deserialize, Serialize};

use super::{Context, TaskKind};
use crate::job::{MemoryPlan, Result, WorkFolder, fingerprint};
use crate::sort::{Buckets, Records, Scatter};

const SAMPLES_PER_BUCKET: usize = 32;
/// Some seconds of merging.
const MAX_MERGE_RECORDS: u64 = 64 << 20;
/// A level that is expected to take longer is worth keeping on disk, task by task.
const REDO_SECONDS: f64 = 15.0;
/// A cutoff aims to let this many times the width through.
const CUTOFF_MARGIN: f64 = 1.3;

/// A level's work, cut into tasks that can run in any order, and more than once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// Tells this plan's files from any other's.
    pub(crate) id: u64,
    /// The level that it makes.
    pub(crate) depth: u32,
    /// The [`fingerprint`] of the rules that it was made with.
    pub(super) fingerprint: u64,
    /// Whether finished tasks leave files for other processes to take up. Otherwise runs stay in
    /// memory as far as they fit, and a job that is stopped starts the level again.
    pub(crate) is_durable: bool,
    /// About the memory that its runs would take.
    run_bytes: u64,
    /// In a sampled tree, children that hash above this are not likely to be kept, and are
    /// dropped before they are sorted.
    pub(super) cutoff: Option<u64>,
    /// The least key of each bucket.
    floors: Vec<u64>,
    /// The ranks of the parents of each expand task.
    pub(super) expansions: Vec<Range<u64>>,
    /// The buckets of each task that merges or stores.
    pub(super) bucket_ranges: Vec<Range<usize>>,
}

impl Plan {
    /// The plan of the store's next level: the one that an earlier job left, or else a new one.
    pub(crate) fn resume_or_new<const W: usize>(
        context: Context,
        work: &WorkFolder,
    ) -> Result<Plan> {
        let depth = context.store.manifest().levels;
        if let Some(saved) = work.saved_plan::<Plan>(depth) {
            // Other rules may agree on every stored level, and still differ in this one.
            if saved.fingerprint
                == fingerprint(context.store, context.parents_of(depth), context.rules)?
            {
                return Ok(saved);
            }
        }
        Plan::new::<W>(context, depth)
    }

    /// Plans the level at `depth`.
    pub(crate) fn new<const W: usize>(context: Context, depth: u32) -> Result<Plan> {
        let Context { store, rules, memory_plan, monitor, .. } = context;
        let parents = context.parents_of(depth);
        let (mut sample, edges) = sample_children::<W>(context, parents)?;
        let kept_share = share_below_cutoff(parents, edges);
        let records = (edges as f64 * kept_share.unwrap_or(1.0)) as u64;
        let buckets =
            Buckets::from_sample(&mut sample, Scatter::<W>::buckets_for(records, memory_plan));

        // Enough tasks to keep the threads evenly busy, and enough that none takes long.
        let seconds = expected_seconds(&store.levels()[..depth as usize]);
        let most_for_balance = memory_plan.tasks_per_worker * memory_plan.workers as u64;
        let for_balance = (edges / memory_plan.task_records).clamp(1, most_for_balance);
        let for_brevity = (seconds * memory_plan.workers as f64 / memory_plan.task_seconds) as u64;
        let merges = for_balance
            .max(for_brevity.min(records / memory_plan.task_records))
            .max(records / MAX_MERGE_RECORDS);

        // Packing leaves less than half of a record.
        let run_bytes = records * Records::<W>::BYTES as u64 / 2;
        let is_slow = seconds > REDO_SECONDS.min(monitor.seconds_left() / 2.0);
        Ok(Plan {
            id: files::unique_number(),
            depth,
            fingerprint: fingerprint(store, parents, rules)?,
            is_durable: is_slow || run_bytes > memory_plan.run_bytes as u64,
            run_bytes,
            cutoff: kept_share.map(|share| (share * u64::MAX as f64) as u64),
            floors: buckets.words().to_vec(),
            expansions: split_evenly(parents.nodes(), for_balance.max(for_brevity)).collect(),
            bucket_ranges: split_evenly(buckets.len() as u64, merges)
                .map(|range| range.start as usize..range.end as usize)
                .collect(),
        })
    }

    /// The plan to fall back on when the cutoff lets no more than the width through, so that
    /// what it dropped may have been needed.
    pub(crate) fn without_cutoff(&self) -> Plan {
        Plan { id: files::unique_number(), cutoff: None, ..self.clone() }
    }

    /// The plan to fall back on when disk is short, if memory can hold what this one puts there.
    pub(crate) fn in_memory(&self, memory_plan: &MemoryPlan) -> Option<Plan> {
        let fits = self.is_durable && self.run_bytes <= memory_plan.run_bytes as u64;
        fits.then(|| Plan { id: files::unique_number(), is_durable: false, ..self.clone() })
    }

    /// Clears the files of any other plan out of `work`, and saves this one there if it is durable.
    pub(crate) fn prepare(&self, work: &mut WorkFolder) -> Result<()> {
        work.clear_for(self.id)?;
        if self.is_durable {
            work.save_plan(self.id, self.depth, self)?;
        }
        Ok(())
    }

    pub(super) fn task_count(&self, kind: TaskKind) -> usize {
        match kind {
            TaskKind::Expand => self.expansions.len(),
            TaskKind::Candidates | TaskKind::Store => self.bucket_ranges.len(),
            TaskKind::Threshold => 1,
        }
    }

    pub(super) fn buckets<const W: usize>(&self) -> Buckets<W> {
        Buckets::from_words(&self.floors)
    }

    /// The least key that a store task can have, if there is such a task.
    pub(crate) fn floor_of<const W: usize>(&self, task: usize) -> Option<Key<W>> {
        Some(key::split(&self.floors)[self.bucket_ranges.get(task)?.start])
    }
}

/// The children of evenly spaced parents, and an estimate of how many edges leave all parents.
fn sample_children<const W: usize>(
    context: Context,
    parents: &Level,
) -> Result<(Vec<Key<W>>, u64)> {
    let mut reader = Reader::default();
    let mut children = Children::default();
    // Returns the children of every so many landmarks, and how many each has on average.
    let mut expand_every = |stride: u64| -> Result<(Vec<Key<W>>, f64)> {
        let mut sample = Vec::new();
        let mut expanded = 0.0;
        for number in (stride / 2..parents.landmarks()).step_by(stride as usize) {
            context
                .rules
                .expand(reader.level(context.store, parents).landmark(number)?, &mut children)?;
            sample.extend_from_slice(key::split(&children.keys));
            expanded += 1.0;
            context.monitor.check_cancelled()?;
        }
        let branching = sample.len() as f64 / expanded;
        Ok((sample, branching))
    };
    // A first, small sample tells how many parents the real one needs.
    let (_, branching) = expand_every(parents.landmarks().div_ceil(64))?;
    let wanted = Scatter::<W>::buckets_for(u64::MAX, context.memory_plan) * SAMPLES_PER_BUCKET;
    let stride = (parents.landmarks() as f64 * branching.max(1.0) / wanted as f64).ceil() as u64;
    let (sample, branching) = expand_every(stride.min(parents.landmarks()))?;
    Ok((sample, (branching * parents.nodes() as f64) as u64))
}

/// The share of all hashes that a cutoff should let through, if `parents` were sampled. It assumes
/// that the same share of the `edges` leads to new positions as in the level before.
fn share_below_cutoff(parents: &Level, edges: u64) -> Option<f64> {
    let facts = parents.facts();
    let growth = edges as f64 / facts.edges_in as f64;
    let share = facts.cut? as f64 / u64::MAX as f64 / growth * CUTOFF_MARGIN;
    (share < 1.0).then_some(share)
}

/// How long the level after `levels` will take, at the last one's cost for each parent. The count
/// of edges would not tell, since a user's rules may be slow.
fn expected_seconds(levels: &[Level]) -> f64 {
    match levels {
        [.., grandparents, parents] => {
            parents.facts().seconds * parents.nodes() as f64 / grandparents.nodes() as f64
        }
        _ => 0.0,
    }
}

/// `0..total` in at most `parts` even ranges, none empty.
fn split_evenly(total: u64, parts: u64) -> impl Iterator<Item = Range<u64>> {
    let parts = parts.min(total);
    let edge = move |part: u64| (u128::from(total) * u128::from(part) / u128::from(parts)) as u64;
    (0..parts).map(move |part| edge(part)..edge(part + 1))
}
