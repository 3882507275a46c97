//! What the jobs that write columns stand on.
//!
//! Such a job fills [`ColumnDraft`]s, and commits them together at its end. Values reach a draft along
//! the tree's edges, by a [`Sweep`], or from outside, by position or by id, as [`Updates`].

mod join;
mod key_filter;
mod loader;
mod parents;
mod sweep;
mod updates;

use std::fs;
use std::ops::Range;
use std::path::Path;

pub(crate) use join::{Delivery, Join, Receiver};
pub(crate) use loader::{Loader, Nodes, Row};
pub(crate) use parents::{Parents, VisitKeys};
use plytree_engine::{Rules, Workers};
use plytree_storage::{
    ColumnDraft, ColumnSpec, ColumnType, Folder, IoContext, Level, Origin, Reader, Store, Writer,
};
pub(crate) use sweep::{Messages, Pass, Sender, Sweep, sweep, unfiltered_sweep};
pub(crate) use updates::Updates;

use crate::job::{Budget, Control, Error, MemoryPlan, Monitor, Resources, Result, check_rules};
use crate::tree::{Cell, StoredColumn};

/// The ids that one task goes through. It is a whole number of a draft's pages.
const SPAN_NODES: u64 = 1 << 16;

/// What the tasks of such a job share.
#[derive(Clone, Copy)]
pub(crate) struct ColumnJob<'a> {
    pub(crate) store: &'a Store,
    pub(crate) rules: &'a dyn Rules,
    pub(crate) memory_plan: &'a MemoryPlan,
    pub(crate) pool: &'a Workers,
    pub(crate) monitor: &'a Monitor<'a>,
    pub(crate) scratch: &'a Path,
}

/// Takes the lock of the tree at `path`, and runs `job` on it.
pub(crate) fn write_columns<T>(
    path: &Path,
    rules: &dyn Rules,
    resources: &Resources,
    control: Control,
    job: impl FnOnce(ColumnJob, &mut Writer) -> Result<T>,
) -> Result<T> {
    let memory_plan = &resources.plan_memory(rules)?;
    let scratch = resources.scratch.as_deref().unwrap_or(path);
    write_columns_with(path, rules, memory_plan, scratch, control, job)
}

/// [`write_columns`], with its memory already planned.
pub(crate) fn write_columns_with<T>(
    path: &Path,
    rules: &dyn Rules,
    memory_plan: &MemoryPlan,
    scratch: &Path,
    control: Control,
    job: impl FnOnce(ColumnJob, &mut Writer) -> Result<T>,
) -> Result<T> {
    let run = || {
        let folder = &Folder::new(path);
        let mut writer = Writer::open_existing(folder, u32::MAX, 0)?;
        let store = &Store::open_for_queries(folder, memory_plan.cache_bytes)?;
        let rules = &*check_rules(store, rules)?;
        if store.nodes() == 0 {
            return Err(Error::no_level_yet(path));
        }
        fs::create_dir_all(scratch).context("create", scratch)?;
        let pool = &Workers::new(memory_plan.workers)?;
        let monitor = &Monitor::new(control, Budget::default());
        monitor.disk.set(store.bytes()?);
        job(ColumnJob { store, rules, memory_plan, pool, monitor, scratch }, &mut writer)
    };
    run().map_err(Error::stop_if_full)
}

/// A column that comes from outside the tree.
pub(crate) fn users_column(name: &str, kind: ColumnType) -> ColumnSpec {
    ColumnSpec { name: name.into(), kind: Some(kind), origin: Origin::User, summary: Vec::new() }
}

impl ColumnJob<'_> {
    /// A column with no value yet.
    pub(crate) fn draft(&self) -> Result<ColumnDraft> {
        Ok(ColumnDraft::new(self.store.nodes(), self.scratch)?)
    }

    /// A column of `kind` with the values of `stored`, if there is such a one.
    pub(crate) fn draft_from(
        &self,
        stored: Option<StoredColumn>,
        kind: ColumnType,
    ) -> Result<ColumnDraft> {
        let draft = self.draft()?;
        let Some(stored) = stored else { return Ok(draft) };
        self.each_span(0..self.store.nodes(), |ids| {
            let mut reader = Reader::default();
            let mut numbers = reader.column(self.store, stored.entry);
            let mut writer = draft.writer();
            for id in ids {
                if let Some(cell) = Cell::decode(stored.kind, numbers.get(id)?) {
                    if kind == ColumnType::Float && !cell.is_exact_as_float() {
                        return Err(Error::Input(format!("the column {} has the integer {cell}, which no float can hold, so it takes no floats", stored.name())));
                    }
                    writer.set(id, cell.widened_to(kind).encode())?;
                }
            }
            Ok(writer.flush()?)
        })?;
        Ok(draft)
    }

    /// Whether the moves of the nodes of `level` were followed when the tree was made.
    pub(crate) fn is_expanded(&self, level: &Level) -> bool {
        self.store.manifest().is_expanded(level.depth())
    }

    /// About how many edges leave each node of `level`.
    pub(crate) fn branching(&self, level: &Level) -> f64 {
        // The last level of an exhausted tree has no record of its edges.
        let next = self.store.levels().get(level.depth() as usize + 1);
        next.map_or(8.0, |next| next.facts().edges_in as f64 / level.nodes() as f64)
    }

    /// Cuts `ids` into spans, and runs `task` on each, on all threads. The results are in order.
    pub(crate) fn each_span<T: Send>(
        &self,
        ids: Range<u64>,
        task: impl Fn(Range<u64>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let first_span = ids.start / SPAN_NODES;
        let spans = (ids.end.div_ceil(SPAN_NODES) - first_span) as usize;
        self.each_task(spans, |span| {
            let start = (first_span + span as u64) * SPAN_NODES;
            task(start.max(ids.start)..ids.end.min(start + SPAN_NODES))
        })
    }

    /// Runs `task` for each number below `tasks`, on all threads. The results are in order.
    pub(crate) fn each_task<T: Send>(
        &self,
        tasks: usize,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.pool.map(&mut vec![(); self.pool.count()], tasks, |(), number| {
            self.monitor.check_cancelled()?;
            task(number)
        })
    }

    /// Gives `visit` the id and the key of each of `ids`, which lie in `level`.
    pub(crate) fn each_node(
        &self,
        level: &Level,
        ids: Range<u64>,
        mut visit: impl FnMut(u64, &[u64]) -> Result<()>,
    ) -> Result<()> {
        let first_id = level.ids().start;
        let ranks = ids.start - first_id..ids.end - first_id;
        Reader::default().level(self.store, level).scan(ranks, |rank, keys| {
            let mut nodes = (first_id + rank..).zip(keys.chunks_exact(self.store.key_words()));
            nodes.try_for_each(|(id, key)| visit(id, key))
        })
    }
}
