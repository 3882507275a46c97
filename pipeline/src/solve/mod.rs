//! Solving: retrograde analysis of a stored tree, which gives each node the value that the tree
//! proves.
//!
//! 1. [`builder`] generates every node's successors from the rules. It decides the nodes that end
//!    the game, gives the others a [`state`] that counts their successors, and sorts the edges by
//!    target into an index of [`predecessors`].
//! 2. [`retrograde`] propagates wins and losses backwards from the ends of the game. If the tree
//!    lacks no position, every node that is left is a draw.
//! 3. If the tree is cut off or sampled, a second pass for each side marks the nodes that the side
//!    might win through a missing position. Those get no value, and the unmarked rest are draws.
//! 4. The values are stored as the column [`SolvedValues`].
//!
//! The states and the index are paged arrays, so a tree need not fit in memory. [`retrograde`] has
//! a worked example of steps 2 and 3.

mod builder;
mod predecessors;
mod retrograde;
mod state;

use std::fs;
use std::path::Path;

use plytree_engine::{Outcome, Rules, Side, Value};
use plytree_storage::{ColumnDraft, ColumnSpec, Folder, IoContext, Reach, Writer};

use self::builder::{Graph, GraphBuilder};
use self::retrograde::Retrograde;
use crate::job::{Budget, Control, Error, MemoryPlan, Monitor, PAGE, Phase, Resources, Result};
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
}

/// Gives each node of the tree at `path` the value that the tree proves, and stores the values.
///
/// A tree that is solved already is left as it is, and so is one whose job is stopped. The values
/// are dropped when the tree next changes.
pub fn solve(
    path: &Path,
    rules: &dyn Rules,
    resources: &Resources,
    control: Control,
) -> Result<Solved> {
    let scratch = resources.scratch.as_deref().unwrap_or(path);
    solve_with(path, rules, &resources.plan_memory(rules)?, scratch, control)
        .map_err(Error::stop_if_full)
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
    if SolvedValues::summary(&open()?.store).is_none() {
        let mut writer = Writer::open_existing(&Folder::new(path), u32::MAX, 0)?;
        let monitor = &Monitor::new(control, Budget::default());
        solve_into(&mut writer, rules, memory_plan, scratch, monitor)?;
    }
    let view = open()?;
    let [losses, draws, wins] = SolvedValues::summary(&view.store)
        .and_then(|counts| counts.try_into().ok())
        .unwrap_or([0; 3]);
    let value = view.value(0, Reach::Disk)?;
    let unknown = view.store.nodes() - losses - draws - wins;
    Ok(Solved { value, exact: SolvedValues::are_exact(&view.store), wins, losses, draws, unknown })
}

/// Solves the tree of `writer`, and commits the values.
pub(crate) fn solve_into(
    writer: &mut Writer,
    rules: &dyn Rules,
    memory_plan: &MemoryPlan,
    scratch: &Path,
    monitor: &Monitor,
) -> Result<()> {
    let path = writer.store().folder().path();
    let view = View::open(path, rules, memory_plan.cache_bytes / 2)?;
    if view.store.nodes() == 0 {
        return Err(Error::no_level_yet(path));
    }
    fs::create_dir_all(scratch).context("create", scratch)?;
    monitor.disk.set(view.store.bytes()?);
    let analysis = analyse(&GraphBuilder { view: &view, rules, memory_plan, monitor, scratch })?;
    store_values(analysis, writer, scratch)
}

/// Builds the graph, and runs the retrograde passes over it.
fn analyse<'a>(builder: &GraphBuilder<'a>) -> Result<Retrograde<'a>> {
    let GraphBuilder { view, memory_plan, monitor, .. } = *builder;
    let Graph { mut states, mut predecessors } = builder.build()?;
    // The workers' buffers are free now, but the allocator may keep a part of them.
    let freed = memory_plan.workers * memory_plan.worker_bytes() / 2;
    states.allow(freed / 2);
    predecessors.allow(freed / 4);
    // Where the states spill, each batch sweeps over their pages, so batches are made large.
    let batch_updates =
        if states.fits() { 1 << 12 } else { (freed / 8 / size_of::<u64>()).min(1 << 24) };
    let mut analysis =
        Retrograde { states, predecessors, nodes: view.store.nodes(), batch_updates, monitor };
    analysis.prove_wins()?;
    if !SolvedValues::are_exact(&view.store) {
        Side::BOTH.into_iter().try_for_each(|side| analysis.mark_possible_wins(side))?;
    }
    Ok(analysis)
}

/// Commits the values as a column, whose summary counts the losses, the draws and the wins.
fn store_values(analysis: Retrograde, writer: &mut Writer, scratch: &Path) -> Result<()> {
    let Retrograde { mut states, nodes, monitor, .. } = analysis;
    monitor.begin(0, Phase::Store, 0, nodes)?;
    let draft = ColumnDraft::new(nodes, scratch)?;
    let mut column = draft.writer();
    let mut counts = vec![0; 3];
    const _: () = assert!(Outcome::Loss as usize == 0 && Outcome::Win as usize == 2);
    for (page, first) in (0..nodes).step_by(PAGE).enumerate() {
        let states = &states.page(page)?[..PAGE.min((nodes - first) as usize)];
        let values = states.iter().map(|state| state.value());
        values.clone().flatten().for_each(|value| counts[value.outcome as usize] += 1);
        (first..)
            .zip(values)
            .try_for_each(|(id, value)| column.set(id, SolvedValues::encode(value).into()))?;
        monitor.advance(states.len() as u64)?;
    }
    column.flush()?;
    Ok(writer.commit_columns(&[(ColumnSpec::values(counts), &draft)])?)
}
