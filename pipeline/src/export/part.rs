//! The selected nodes, and how they are cut into tasks.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use plytree_engine::{Rules, Workers};
use plytree_storage::Level;

use super::reach::Reach;
use super::schema::Layouts;
use super::{Selection, Table, edges, nodes};
use crate::job::{Error, Monitor, Phase, Resources, Result};
use crate::tree::Tree;
use crate::tree::{View, depths_within};

const MAX_NODE_ROWS: usize = 1 << 17;
/// The more edges are resolved at once, the more of them share each page that is read.
const MAX_EDGE_ROWS: usize = 1 << 20;

/// What every task reads.
pub(super) struct Source {
    pub(super) view: Arc<View>,
    pub(super) rules: Arc<dyn Rules>,
    pub(super) layouts: Layouts,
    /// The ids of the selected levels.
    pub(super) ids: Range<u64>,
    /// How many edges a worker has the memory to resolve at once.
    pub(super) edge_rows: usize,
    node_rows: usize,
    /// The memory of all workers, and what is left beside it.
    pub(super) working_bytes: usize,
    pub(super) spare_bytes: usize,
}

impl Source {
    pub(super) fn level_of(&self, id: u64) -> &Level {
        self.view.store.level_of(id).expect("only the tree's ids are selected")
    }

    /// The most rows in a batch.
    pub(super) fn batch_rows(&self, table: Table) -> usize {
        if table == Table::Nodes { self.node_rows } else { self.edge_rows }
    }
}

/// A [`Selection`] of one tree.
pub(super) struct Part {
    pub(super) source: Source,
    pool: Workers,
    reach: Option<Reach>,
}

impl Part {
    pub(super) fn new(
        tree: &Tree,
        (tables, selection): (&[Table], &Selection),
        resources: &Resources,
        max_nodes: Option<u64>,
        monitor: &Monitor,
    ) -> Result<Part> {
        let (view, rules) = (tree.view(), Arc::clone(tree.rules()));
        let (store, memory_plan) = (&view.store, resources.plan_memory(&*rules)?);
        let layouts = Layouts::new(store, &*rules, tables, selection)?;
        let depths = depths_within(store, selection.depths.clone())?;
        let first_id = |depth: u32| {
            store.levels().get(depth as usize).map_or(store.nodes(), |level| level.ids().start)
        };
        let ids = first_id(depths.start)..first_id(depths.end);
        let scratch = resources.scratch_for_reading(store.folder().path());

        // A row is held as it is gathered and as an array. Half the memory is for compressing.
        let (text, columns) =
            (rules.position_text(&rules.start()).len(), layouts.nodes.columns.len());
        let (memory, words) = (memory_plan.worker_bytes() / 2, store.key_words());
        let node_rows = (memory / (2 * text + 16 * (columns + words))).clamp(1, MAX_NODE_ROWS);
        let edge_rows = (memory / (32 * words + 96)).clamp(1, MAX_EDGE_ROWS);
        let spare_bytes = memory_plan.run_bytes / if selection.root.is_some() { 2 } else { 1 };
        let source = Source {
            view: Arc::clone(&view),
            rules,
            layouts,
            ids,
            edge_rows,
            node_rows,
            working_bytes: memory_plan.workers * memory_plan.worker_bytes(),
            spare_bytes,
        };

        let mut part = Part { source, pool: Workers::new(memory_plan.workers)?, reach: None };
        let max_nodes = max_nodes.unwrap_or(u64::MAX);
        if let Some(root) = selection.root {
            let mut reach = Reach::new(&part.source, root, &scratch)?;
            reach.spread(&part.source, &part.pool, max_nodes, monitor)?;
            part.reach = Some(reach);
        }
        if part.nodes() > max_nodes {
            return Err(Error::Input(format!(
                "the graph would have more than {max_nodes} nodes; narrow it with `root` or `depths`, or raise `max_nodes`"
            )));
        }
        Ok(part)
    }

    fn nodes(&self) -> u64 {
        self.reach.as_ref().map_or(self.source.ids.end - self.source.ids.start, Reach::selected)
    }

    /// About how many rows a table has.
    pub(super) fn rows(&self, table: Table) -> u64 {
        let Source { view, ids, .. } = &self.source;
        let selected = view.store.levels().iter().filter(|level| ids.contains(&level.ids().start));
        let edges = selected.skip(1).map(|level| level.facts().edges_in).sum::<u64>();
        let each =
            if table == Table::Nodes { 1.0 } else { edges as f64 / (ids.end - ids.start) as f64 };
        (each * self.nodes() as f64) as u64
    }

    /// Starts on a table, in tasks of about `task_rows`. Progress counts the selected levels' ids.
    pub(super) fn begin(
        &self,
        table: Table,
        task_rows: usize,
        monitor: &Monitor,
    ) -> Result<Cursor> {
        let Source { view, ids, .. } = &self.source;
        let threads = self.pool.count();
        let mut cursor = Cursor { table, task_rows, threads, tasks_each: 1, left: ids.clone() };
        if let (Table::Edges, Some(last)) = (table, view.store.levels().last())
            && !view.is_expanded(last.depth())
        {
            cursor.left.end = ids.end.min(last.ids().start).max(ids.start);
        }
        let depth = view.store.level_of(ids.start).map_or(0, Level::depth);
        let phase = if table == Table::Nodes { Phase::Nodes } else { Phase::Edges };
        monitor.begin(depth, phase, 0, cursor.left.end - cursor.left.start)?;
        Ok(cursor)
    }

    /// Runs the next round of tasks. On each one's thread, `add` gathers its batches, and `close`
    /// ends what was gathered.
    pub(super) fn next<T, U: Send>(
        &mut self,
        cursor: &mut Cursor,
        monitor: &Monitor,
        add: impl Fn(&mut Vec<T>, RecordBatch) -> Result<()> + Sync,
        close: impl Fn(T) -> Result<U> + Sync,
    ) -> Result<Option<Vec<U>>> {
        let (first, mut tasks) = (cursor.left.start, Vec::new());
        while tasks.len() < cursor.threads * cursor.tasks_each && !cursor.left.is_empty() {
            tasks.extend(Some(self.next_task(cursor)?).filter(|ids| !ids.is_empty()));
        }
        let Some(ids) = tasks.first() else { return Ok(None) };
        let (source, table) = (&self.source, cursor.table);
        monitor.at_depth(source.level_of(ids[0]).depth());
        let done =
            self.pool.map(&mut vec![(); cursor.threads], tasks.len(), |(), task| -> Result<_> {
                let mut done = Vec::new();
                let mut take =
                    |batch| add(&mut done, batch).and_then(|()| monitor.check_cancelled());
                match table {
                    Table::Nodes => tasks[task]
                        .chunks(source.node_rows)
                        .try_for_each(|ids| take(nodes::batch(source, ids)?))?,
                    Table::Edges => edges::batches(source, &tasks[task], &mut take)?,
                }
                done.into_iter().map(&close).collect::<Result<Vec<U>>>()
            })?;
        monitor.advance(cursor.left.start - first)?;
        Ok(Some(done.into_iter().flatten().collect()))
    }

    /// The next selected ids, all of one level.
    pub(super) fn next_task(
        &mut self,
        Cursor { table, task_rows, left, .. }: &mut Cursor,
    ) -> Result<Vec<u64>> {
        let level = self.source.level_of(left.start);
        let most = if *table == Table::Nodes {
            *task_rows
        } else {
            self.source.view.nodes_with_edges(level.depth(), *task_rows)
        };
        let span = left.start..left.end.min(level.ids().end);
        let ids = match &mut self.reach {
            Some(reach) => reach.within(span.clone(), most)?,
            None => span.clone().take(most).collect(),
        };
        left.start = if ids.len() == most { ids[most - 1] + 1 } else { span.end };
        Ok(ids)
    }
}

/// How far a table has been read.
pub(super) struct Cursor {
    table: Table,
    task_rows: usize,
    pub(super) threads: usize,
    /// The tasks in a round for each thread. With more, threads wait less for the slowest.
    pub(super) tasks_each: usize,
    pub(super) left: Range<u64>,
}

/// Gathers batches as they are.
pub(super) fn keep(batches: &mut Vec<RecordBatch>, batch: RecordBatch) -> Result<()> {
    batches.push(batch);
    Ok(())
}
