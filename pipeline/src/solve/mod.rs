//! Solving: retrograde analysis of a stored tree, which gives each node the value that the tree
//! proves.
//!
//! The tree is solved a [`part`] at a time, in an [`order`] such that every move leads into the part in
//! hand, or into one that is solved.
//!
//! 1. One pass of the sweep follows the part's [`edges`]. A child that is solved answers its parents by
//!    [`mail`]. One in the part keeps them as its [`predecessors`].
//! 2. [`retrograde`] applies the answers to the nodes' [`state`]s, and passes the results on to their
//!    predecessors until nothing changes.
//! 3. The values go into a draft, which a [`checkpoint`] keeps for the next job if this one ends early.
//!
//! Where no position repeats, a part is a stretch of one level. No child then lies in the part, so no
//! edge is kept, and the whole job is one backward sweep. What a part keeps lies on a [`shelf`], which
//! spills, so even one part need not fit in memory.

mod checkpoint;
mod edges;
mod mail;
mod order;
mod part;
mod predecessors;
mod retrograde;
mod shelf;
mod state;

use std::ops::Range;
use std::path::Path;

use plytree_engine::{Outcome, Rules, Value};
use plytree_storage::{ColumnDraft, ColumnSpec, Level, Number, Reach, Store, Writer};

use self::checkpoint::Checkpoint;
use self::edges::EdgePass;
use self::order::{Census, Limits};
use self::part::Part;
pub(crate) use self::part::SEGMENT_BYTES;
use self::state::Verdict;
use crate::columns::{ColumnJob, Sweep, unfiltered_sweep, write_columns_with};
use crate::job::{Control, Error, MemoryPlan, Phase, Resources, Result, WorkFolder};
use crate::tree::{SolvedValues, View};

/// What [`solve`] found. Results are for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solved {
    /// The value of node 0, the first root.
    pub value: Option<Value>,
    /// Whether the tree lacks no position, so that every node has a value and distances are exact.
    pub exact: bool,
    /// The nodes that are won.
    pub wins: u64,
    /// The nodes that are lost.
    pub losses: u64,
    /// The nodes that are drawn.
    pub draws: u64,
    /// The nodes whose results depend on positions that the tree lacks.
    pub unknown: u64,
    /// Whether the tree dropped positions, so that the counts are not the game's.
    pub sampled: bool,
    /// How many roots the tree has.
    pub roots: u64,
}

/// Gives each node of the tree at `path` the value that the tree proves, and stores the values.
///
/// A tree that is solved already is left as it is. After an interruption the same call goes on from the
/// parts that were finished. The values are dropped when the tree next changes.
pub fn solve(
    path: &Path,
    rules: &dyn Rules,
    resources: &Resources,
    control: Control,
) -> Result<Solved> {
    let scratch = resources.scratch.as_deref().unwrap_or(path);
    let memory_plan = resources.plan_memory_reserving(rules, SEGMENT_BYTES)?;
    solve_with(path, rules, &memory_plan, scratch, control).map_err(Error::stop_if_full)
}

/// [`solve`], with its memory already planned.
pub(crate) fn solve_with(
    path: &Path,
    rules: &dyn Rules,
    memory_plan: &MemoryPlan,
    scratch: &Path,
    control: Control,
) -> Result<Solved> {
    let open = || View::open(path, rules, memory_plan.cache_bytes / 2);
    if has_work_left(&open()?.store)? {
        write_columns_with(path, rules, memory_plan, scratch, control, |job, writer| {
            if SolvedValues::summary(job.store).is_none() {
                solve_into(job, writer)
            } else {
                Ok(WorkFolder::open(job.store.folder(), None)?.clear_solve()?)
            }
        })?;
    }
    let view = open()?;
    let [losses, draws, wins] = SolvedValues::summary(&view.store)
        .and_then(|counts| counts.try_into().ok())
        .unwrap_or([0; 3]);
    let value = view.value(0, Reach::Disk)?;
    let unknown = view.store.nodes() - losses - draws - wins;
    Ok(Solved {
        value,
        exact: SolvedValues::are_exact(&view.store),
        wins,
        losses,
        draws,
        unknown,
        sampled: view.store.is_sampled(),
        roots: view.store.levels().first().map_or(0, Level::nodes),
    })
}

/// A job that ended just after it stored the values has left its checkpoint.
fn has_work_left(store: &Store) -> Result<bool> {
    Ok(SolvedValues::summary(store).is_none()
        || !WorkFolder::open(store.folder(), None)?.solve_files()?.is_empty())
}

/// How many nodes are lost, drawn and won.
type Counts = [u64; 3];

const _: () = assert!(Outcome::Loss as usize == 0 && Outcome::Win as usize == 2);

/// Solves the tree of `job`, and commits the values with `writer`.
pub(crate) fn solve_into(job: ColumnJob, writer: &mut Writer) -> Result<()> {
    let mut checkpoint = Checkpoint::open(job)?;
    let committed =
        solve_parts(job, &mut checkpoint).and_then(|()| commit(job, &checkpoint, writer));
    match committed {
        Ok(()) => checkpoint.remove(),
        Err(error) => {
            // If this fails too, the last checkpoint stands, and the first error is the one to tell.
            let _ = checkpoint.leave();
            Err(error)
        }
    }
}

fn solve_parts(job: ColumnJob, checkpoint: &mut Checkpoint) -> Result<()> {
    let limits = Limits::of(job);
    let sweep = &mut *unfiltered_sweep(job, limits.reserved_bytes())?;
    while let Some((level, ids)) = order::next_stretch(job, limits, checkpoint.progress.solved_from)
    {
        let counts = if job.is_expanded(level) {
            let part = Part::of_stretches(job, limits, [(level, ids.clone())])?;
            solve_part(part, sweep, &checkpoint.values)?
        } else {
            store_horizon(job, level, ids.clone(), &checkpoint.values)?
        };
        checkpoint.progress.solved_from = ids.start;
        checkpoint.add(counts)?;
    }
    let census = Census::take(job, limits, checkpoint.progress.solved_from)?;
    while let Some(stages) = census.next_stages(checkpoint.progress.next_stage) {
        let counts = solve_part(census.part(stages.clone())?, sweep, &checkpoint.values)?;
        checkpoint.progress.next_stage = stages.end;
        checkpoint.add(counts)?;
    }
    Ok(())
}

fn solve_part(part: Part, sweep: &mut dyn Sweep, values: &ColumnDraft) -> Result<Counts> {
    sweep.pass_from(&part, &EdgePass { part: &part, values })?;
    retrograde::settle(&part)?;
    part.store(values)
}

/// Of a level whose moves were not followed, only the nodes that end the game have values.
fn store_horizon(
    job: ColumnJob,
    level: &Level,
    ids: Range<u64>,
    values: &ColumnDraft,
) -> Result<Counts> {
    job.monitor.begin(level.depth(), Phase::Store, 0, ids.end - ids.start)?;
    let counts = job.each_span(ids, |ids| {
        let mut writer = values.writer();
        let mut counts = Counts::default();
        job.each_node(level, ids.clone(), |id, key| {
            let verdict = job.rules.outcome(key)?.map_or(Verdict::UNKNOWN, Verdict::at_end);
            verdict.count_in(&mut counts);
            Ok(writer.set(id, verdict.number())?)
        })?;
        writer.flush()?;
        job.monitor.advance(ids.end - ids.start).map(|()| counts)
    })?;
    Ok(sum(counts))
}

fn sum(all: impl IntoIterator<Item = Counts>) -> Counts {
    all.into_iter().fold(Counts::default(), |sum, counts| {
        std::array::from_fn(|place| sum[place] + counts[place])
    })
}

/// Stores the values as a column, whose summary is their [`Counts`].
fn commit(job: ColumnJob, checkpoint: &Checkpoint, writer: &mut Writer) -> Result<()> {
    let Checkpoint { values, progress, .. } = checkpoint;
    let has_unknown = progress.counts.iter().sum::<u64>() < job.store.nodes();
    let cleaned = has_unknown.then(|| without_doubts(job, values)).transpose()?;
    let spec = ColumnSpec::values(progress.counts.into());
    Ok(writer.commit_columns(&[(spec, cleaned.as_ref().unwrap_or(values))])?)
}

/// The draft says what a node with no value might be worth. The column just has none there.
fn without_doubts(job: ColumnJob, values: &ColumnDraft) -> Result<ColumnDraft> {
    let cleaned = job.draft()?;
    job.each_span(0..job.store.nodes(), |ids| {
        let (mut reader, mut writer) = (values.reader(), cleaned.writer());
        for id in ids {
            let value = SolvedValues::decode(reader.get(id)? as u64);
            writer.set(id, Number::from(SolvedValues::encode(value)))?;
        }
        Ok(writer.flush()?)
    })?;
    Ok(cleaned)
}
