//! Cuts a level's work into tasks, from a sample of the level before.

use std::ops::Range;

use plytree_engine::Rules;
use plytree_storage::key::{self, Key};
use plytree_storage::{Level, files};
use serde::{Deserialize, Serialize};

use super::exchange::Gathering;
use super::rows::RowGame;
use super::survey::{sample_children, split_evenly};
use super::task::NewNodes;
use super::{Context, Task, TaskKind};
use crate::job::{Error, MemoryPlan, Result, WorkFolder, fingerprint};
use crate::sort::{Buckets, PacketScatter, Records, Scatter};

const SAMPLES_PER_BUCKET: usize = 32;
/// The parents of a first sample, which tells how many the real one needs, and the least of those.
const FIRST_SAMPLE: u64 = 64;
const LEAST_SAMPLE: u64 = 1024;
/// The most parents that are sampled for each bucket of rows.
const PARENTS_PER_ROW_BUCKET: u64 = 4;
/// A bucket of rows costs by the segment, and not by the child. So it is larger than others, by a
/// factor of the mean row length over the first of these, up to the second.
const ROW_LENGTH_PER_FACTOR: f64 = 4.0;
const MAX_ROW_BUCKET_FACTOR: f64 = 8.0;
/// About the least that a run of rows takes for each edge. Where it takes more, the rest spills.
const ROW_RUN_BYTES: u64 = 1;
/// An edge of a row costs so much less time, so its task needs so many more to be worth a file.
const ROW_TASK_FACTOR: u64 = 4;
/// Some seconds of merging.
const MAX_MERGE_RECORDS: u64 = 64 << 20;
/// A level that is expected to take longer is worth keeping on disk, task by task.
const REDO_SECONDS: f64 = 15.0;
/// A cutoff aims to let this many times the width through.
const CUTOFF_MARGIN: f64 = 1.3;

/// How a level is made. The result is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Method {
    /// Each child is sorted on its own. It suits any game.
    General,
    /// A [row](super::rows) at a time.
    Rows,
}

impl Method {
    /// How it divides the job's memory while its runs are not durable.
    fn transient_memory(self, memory_plan: &MemoryPlan) -> MemoryPlan {
        if self == Method::Rows { memory_plan.favouring_runs() } else { *memory_plan }
    }
}

/// A level's work, cut into tasks that can run in any order, and more than once.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// Tells this plan's files from any other's.
    pub(crate) id: u64,
    /// The level that it makes.
    pub(crate) depth: u32,
    pub(super) method: Method,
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
    /// The least key of each bucket. By rows, only its head counts.
    pub(super) floors: Vec<u64>,
    /// The ranks of the parents of each expand task.
    pub(super) expansions: Vec<Range<u64>>,
    /// The buckets of each task that merges or stores.
    pub(super) bucket_ranges: Vec<Range<usize>>,
    pub(super) gathering: Option<Gathering>,
    /// If it makes only some ranges of a stored level again, the number of each task's.
    pub(super) remade_ranges: Option<Vec<u32>>,
}

impl Plan {
    /// The plan of the store's next level: the one that an earlier job left, or else a new one.
    pub(crate) fn resume_or_new<const W: usize>(
        context: Context,
        work: &WorkFolder,
    ) -> Result<Plan> {
        let depth = context.store.levels().len() as u32;
        if let Some(saved) = work.saved_plan::<Plan>(depth) {
            // Other rules may agree on every stored level, and still differ in this one.
            if saved.remade_ranges.is_none()
                && saved.row_game(context.rules).is_ok()
                && saved.fingerprint
                    == fingerprint(context.store, context.parents_of(depth), context.rules)?
            {
                return Ok(saved);
            }
        }
        Plan::new::<W>(context, depth, long_rows(context, context.parents_of(depth))?)
    }

    /// The plan of the ranges at `places` of `level`, each as one task, in the coding that they had.
    /// There is none if they depend on the rest of the level, as in a sample.
    pub(crate) fn of_ranges<const W: usize>(
        context: Context,
        work: &WorkFolder,
        level: &Level,
        places: &[usize],
    ) -> Result<Option<Plan>> {
        let depth = level.depth();
        let ranges = level.ranges();
        let numbers = Some(Vec::from_iter(places.iter().map(|&place| ranges[place].number())));
        let game = RowGame::of(context.rules).filter(|_| level.has_rows());
        if context.sampling().is_some() || game.is_some() != level.has_rows() {
            return Ok(None);
        }
        if let Some(saved) =
            work.saved_plan::<Plan>(depth).filter(|saved| saved.remade_ranges == numbers)
        {
            return Ok(Some(saved));
        }
        let row_length = game.map(|game| game.mean_row_length(context, context.parents_of(depth)));
        let whole = Plan::new::<W>(context, depth, row_length.transpose()?)?;

        let first_key = |place: usize| Some(key::split::<W>(ranges.get(place)?.first_key())[0]);
        let mut floors = key::split::<W>(&whole.floors).to_vec();
        floors.extend(places.iter().flat_map(|&place| [place, place + 1]).filter_map(first_key));
        floors.sort_unstable();
        floors.dedup();
        let first_bucket = |place| {
            first_key(place)
                .map_or(floors.len(), |first| floors.partition_point(|&floor| floor < first))
        };
        let bucket_ranges =
            places.iter().map(|&place| first_bucket(place)..first_bucket(place + 1));
        Ok(Some(Plan {
            bucket_ranges: bucket_ranges.collect(),
            floors: floors.as_flattened().into(),
            gathering: None,
            remade_ranges: numbers,
            ..whole
        }))
    }

    /// Plans the level at `depth` on the general path.
    pub(crate) fn general<const W: usize>(context: Context, depth: u32) -> Result<Plan> {
        Plan::new::<W>(context, depth, None)
    }

    /// Plans the level at `depth`, by rows if its parents have a mean `row_length`.
    fn new<const W: usize>(context: Context, depth: u32, row_length: Option<f64>) -> Result<Plan> {
        let Context { store, rules, memory_plan, monitor, .. } = context;
        let parents = context.parents_of(depth);
        let method = if row_length.is_some() { Method::Rows } else { Method::General };
        let buckets_for = |records: u64| match row_length {
            None => Scatter::<W>::buckets_for(records, memory_plan),
            Some(length) => {
                let factor = (length / ROW_LENGTH_PER_FACTOR).clamp(1.0, MAX_ROW_BUCKET_FACTOR);
                let buckets = records.div_ceil(factor as u64 * memory_plan.bucket_records);
                (buckets as usize).clamp(1, PacketScatter::max_buckets(memory_plan))
            }
        };
        let sampled_parents = match method {
            Method::General => {
                // The first estimate is rough, so the real sample is made larger than it calls for.
                let branching = sample_children::<W>(context, parents, FIRST_SAMPLE)?.branching;
                let buckets = buckets_for((2.0 * branching * parents.nodes() as f64) as u64);
                let wanted = (buckets * SAMPLES_PER_BUCKET) as f64 / branching.max(1.0);
                LEAST_SAMPLE.max(wanted as u64)
            }
            // Uneven buckets cost little here, and any key but a landmark costs a large page.
            Method::Rows => {
                let most = PARENTS_PER_ROW_BUCKET * PacketScatter::max_buckets(memory_plan) as u64;
                parents.landmarks().min(most).max(FIRST_SAMPLE)
            }
        };
        let mut sample = sample_children::<W>(context, parents, sampled_parents)?;
        let edges = (sample.branching * parents.nodes() as f64) as u64;
        let kept_share = share_below_cutoff(parents, edges);
        let records = (edges as f64 * kept_share.unwrap_or(1.0)) as u64;
        let buckets = Buckets::from_sample(&mut sample.children, buckets_for(records));

        // Enough tasks to keep the threads evenly busy, and enough that none takes long.
        let seconds = expected_seconds(&store.levels()[..depth as usize]);
        let most_for_balance = memory_plan.tasks_per_worker * memory_plan.workers as u64;
        let one_each =
            (edges / (memory_plan.task_records / 8)).clamp(1, memory_plan.workers as u64);
        let for_balance = (edges / memory_plan.task_records).clamp(one_each, most_for_balance);
        let for_brevity = (seconds * memory_plan.workers as f64 / memory_plan.task_seconds) as u64;
        let merge_records = memory_plan.task_records.saturating_mul(if method == Method::Rows {
            ROW_TASK_FACTOR
        } else {
            1
        });
        let merges = (edges / merge_records)
            .clamp(for_balance.min(2 * memory_plan.workers as u64), most_for_balance)
            .max(for_brevity.min(records / merge_records))
            .max(records / MAX_MERGE_RECORDS);

        let run_bytes = records
            * match method {
                // Packing leaves less than half of a record.
                Method::General => Records::<W>::BYTES as u64 / 2,
                Method::Rows => ROW_RUN_BYTES,
            };
        let is_slow = seconds > REDO_SECONDS.min(monitor.seconds_left() / 2.0);
        let expansions =
            Vec::from_iter(split_evenly(parents.nodes(), for_balance.max(for_brevity)));
        let bucket_ranges = split_evenly(buckets.len() as u64, merges);
        let bucket_ranges =
            Vec::from_iter(bucket_ranges.map(|range| range.start as usize..range.end as usize));
        Ok(Plan {
            id: files::unique_number(),
            depth,
            method,
            fingerprint: fingerprint(store, parents, rules)?,
            is_durable: is_slow
                || run_bytes > method.transient_memory(memory_plan).run_bytes as u64,
            run_bytes,
            cutoff: kept_share.map(|share| (share * u64::MAX as f64) as u64),
            floors: buckets.words().to_vec(),
            gathering: Gathering::of(expansions.len(), bucket_ranges.len(), memory_plan.max_fan_in),
            expansions,
            bucket_ranges,
            remade_ranges: None,
        })
    }

    /// The plan to go on with when this one cannot make the level. By rows, one of them was too long
    /// for memory. Otherwise the cutoff let no more than the width through, so that what it dropped
    /// may have been needed.
    pub(crate) fn fallback<const W: usize>(&self, context: Context) -> Result<Plan> {
        match self.method {
            Method::Rows => Plan::general::<W>(context, self.depth),
            Method::General => {
                Ok(Plan { id: files::unique_number(), cutoff: None, ..self.clone() })
            }
        }
    }

    /// The rows of `rules`, if this plan works by them.
    pub(super) fn row_game(&self, rules: &dyn Rules) -> Result<Option<RowGame>> {
        match (self.method, RowGame::of(rules)) {
            (Method::General, _) => Ok(None),
            (Method::Rows, None) => Err(Error::Input(format!(
                "level {} is planned for the built-in {}, and not for other rules",
                self.depth,
                rules.name()
            ))),
            (Method::Rows, game) => Ok(game),
        }
    }

    /// The plan to fall back on when disk is short, if memory can hold what this one puts there.
    pub(crate) fn in_memory(&self, memory_plan: &MemoryPlan) -> Option<Plan> {
        let fits = self.is_durable
            && self.run_bytes <= self.method.transient_memory(memory_plan).run_bytes as u64;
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

    /// How its tasks divide the job's memory.
    pub(super) fn memory(&self, memory_plan: &MemoryPlan) -> MemoryPlan {
        if self.is_durable { *memory_plan } else { self.method.transient_memory(memory_plan) }
    }

    pub(super) fn task_count(&self, kind: TaskKind) -> usize {
        match kind {
            TaskKind::Expand => self.expansions.len(),
            TaskKind::Gather => self.gathering.map_or(0, Gathering::tasks),
            TaskKind::Candidates | TaskKind::Store(_) => self.bucket_ranges.len(),
            TaskKind::Threshold => 1,
        }
    }

    /// The tasks whose outputs `task` reads.
    pub(super) fn inputs(&self, Task { kind, number }: Task) -> Vec<Task> {
        let tasks = |kind, numbers: Range<usize>| {
            Vec::from_iter(numbers.map(|number| Task { kind, number }))
        };
        let all = |kind| tasks(kind, 0..self.task_count(kind));
        let own_candidates = || tasks(TaskKind::Candidates, number..number + 1);
        match (kind, self.gathering) {
            (TaskKind::Expand, _) | (TaskKind::Gather, None) => Vec::new(),
            (TaskKind::Gather, Some(gathering)) => {
                tasks(TaskKind::Expand, gathering.runs_of(number))
            }
            (TaskKind::Candidates | TaskKind::Store(NewNodes::Merged), gathering) => {
                match gathering {
                    Some(gathering) => tasks(TaskKind::Gather, gathering.tasks_for(number)),
                    None => all(TaskKind::Expand),
                }
            }
            (TaskKind::Threshold, _) => all(TaskKind::Candidates),
            (TaskKind::Store(NewNodes::Candidates), _) => own_candidates(),
            (TaskKind::Store(NewNodes::Sample), _) => {
                [own_candidates(), all(TaskKind::Threshold)].concat()
            }
        }
    }

    /// The buckets that a gathering task puts together.
    pub(super) fn gathered_buckets(&self, task: usize) -> Range<usize> {
        let merges = self.gathering.expect("it has such a task").merges_of(task);
        self.bucket_ranges[merges.start].start..self.bucket_ranges[merges.end - 1].end
    }

    /// The number of the range that a store task writes.
    pub(super) fn range_number(&self, task: usize) -> u32 {
        self.remade_ranges.as_ref().map_or(task as u32, |numbers| numbers[task])
    }

    pub(super) fn buckets<const W: usize>(&self) -> Buckets<W> {
        Buckets::from_words(&self.floors)
    }

    /// The least key that a store task can have, if there is such a task.
    pub(crate) fn floor_of<const W: usize>(&self, task: usize) -> Option<Key<W>> {
        Some(key::split(&self.floors)[self.bucket_ranges.get(task)?.start])
    }
}

/// The mean length of the rows of `parents`, if the game declares rows and these are long enough to
/// pay. A sample tears rows apart, and must hash each position anyway.
fn long_rows(context: Context, parents: &Level) -> Result<Option<f64>> {
    let game = RowGame::of(context.rules).filter(|_| context.sampling().is_none());
    let length = game.map(|game| game.mean_row_length(context, parents)).transpose()?;
    Ok(length.filter(|&length| length >= context.memory_plan.min_row_length))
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
