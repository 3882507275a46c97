//! The selected nodes and edges, and the rounds of parallel tasks that turn them into record
//! batches. Every format reads its rows from here.

use std::ops::Range;

use arrow_array::RecordBatch;
use plytree_engine::Workers;
use plytree_storage::Level;

use super::reach::Reach;
use super::sample::Sample;
use super::source::Source;
use super::{Selection, Table, edges, nodes};
use crate::job::{Error, Monitor, Phase, Resources, Result};
use crate::tree::Tree;

/// A [`Selection`] of one tree.
pub(super) struct Subgraph {
    pub(super) source: Source,
    pool: Workers,
    /// The nodes that the root leads to, if the selection has a root.
    reach: Option<Reach>,
    /// Which of the other selected nodes are kept, by their ranks among those.
    sample: Option<Sample>,
}

impl Subgraph {
    pub(super) fn new(
        tree: &Tree,
        tables: &[Table],
        selection: &Selection,
        resources: &Resources,
        max_nodes: Option<u64>,
        monitor: &Monitor,
    ) -> Result<Subgraph> {
        let memory_plan = resources.plan_memory_for_parents(&**tree.rules())?;
        let source = Source::new(tree, tables, selection, &memory_plan)?;
        let scratch = resources.scratch_for_reading(source.view.store.folder().path());
        let mut subgraph = Subgraph {
            source,
            pool: Workers::new(memory_plan.workers)?,
            reach: None,
            sample: None,
        };
        let max_nodes = max_nodes.unwrap_or(u64::MAX);
        if let Some(root) = selection.root {
            let mut reach = Reach::new(&subgraph.source, root, &scratch)?;
            reach.search(&subgraph.source, &subgraph.pool, max_nodes, monitor)?;
            subgraph.reach = Some(reach);
        }
        subgraph.sample = match selection.sample {
            Some(0) => return Err(Error::Input("a sample needs at least one node".into())),
            None if selection.seed != 0 => {
                return Err(Error::Input("a seed only chooses a sample; add `sample`".into()));
            }
            size => size.and_then(|size| Sample::new(size, subgraph.nodes(), selection.seed)),
        };
        if subgraph.nodes() > max_nodes {
            return Err(Error::Input(format!(
                "the graph would have more than {max_nodes} nodes; narrow it with `root` or `depths`, or raise `max_nodes`"
            )));
        }
        Ok(subgraph)
    }

    fn nodes(&self) -> u64 {
        let selected = self
            .reach
            .as_ref()
            .map_or(self.source.ids.end - self.source.ids.start, Reach::selected);
        self.sample.map_or(selected, |sample| sample.size)
    }

    /// About how many rows a table has.
    pub(super) fn rows(&self, table: Table) -> u64 {
        let Source { view, ids, .. } = &self.source;
        let selected = view.store.levels().iter().filter(|level| ids.contains(&level.ids().start));
        let edges = selected.skip(1).map(|level| level.facts().edges_in).sum::<u64>();
        let per_node =
            if table == Table::Nodes { 1.0 } else { edges as f64 / (ids.end - ids.start) as f64 };
        (per_node * self.nodes() as f64) as u64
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
        let mut cursor = Cursor {
            table,
            task_rows,
            threads,
            tasks_per_thread: 1,
            remaining: ids.clone(),
            reached: 0,
        };
        if let (Table::Edges, Some(last)) = (table, view.store.levels().last())
            && !view.is_expanded(last.depth())
        {
            cursor.remaining.end = ids.end.min(last.ids().start).max(ids.start);
        }
        let depth = view.store.level_of(ids.start).map_or(0, Level::depth);
        let phase = if table == Table::Nodes { Phase::Nodes } else { Phase::Edges };
        monitor.begin(depth, phase, 0, cursor.remaining.end - cursor.remaining.start)?;
        Ok(cursor)
    }

    /// Runs the next round of tasks, and returns their outputs in order, or `None` at the end.
    ///
    /// On a task's own thread, `add` collects each of its batches into groups, and `close` then
    /// turns each group into an output. That is how compression runs in parallel.
    pub(super) fn next_round<T, U: Send>(
        &mut self,
        cursor: &mut Cursor,
        monitor: &Monitor,
        add: impl Fn(&mut Vec<T>, RecordBatch) -> Result<()> + Sync,
        close: impl Fn(T) -> Result<U> + Sync,
    ) -> Result<Option<Vec<U>>> {
        let first = cursor.remaining.start;
        let mut tasks = Vec::new();
        while tasks.len() < cursor.threads * cursor.tasks_per_thread && !cursor.remaining.is_empty()
        {
            let ids = self.next_task(cursor)?;
            if !ids.is_empty() {
                tasks.push(ids);
            }
        }
        let Some(ids) = tasks.first() else { return Ok(None) };
        let source = &self.source;
        let table = cursor.table;
        monitor.at_depth(source.level_of(ids[0]).depth());
        let outputs =
            self.pool.map(&mut vec![(); cursor.threads], tasks.len(), |(), task| -> Result<_> {
                let mut groups = Vec::new();
                let mut take =
                    |batch| add(&mut groups, batch).and_then(|()| monitor.check_cancelled());
                match table {
                    Table::Nodes => tasks[task]
                        .chunks(source.node_rows)
                        .try_for_each(|ids| take(nodes::batch(source, ids)?))?,
                    Table::Edges => edges::batches(source, &tasks[task], &mut take)?,
                }
                groups.into_iter().map(&close).collect::<Result<Vec<U>>>()
            })?;
        monitor.advance(cursor.remaining.start - first)?;
        Ok(Some(outputs.into_iter().flatten().collect()))
    }

    /// The next selected ids, all of one level.
    pub(super) fn next_task(&mut self, cursor: &mut Cursor) -> Result<Vec<u64>> {
        let Cursor { table, task_rows, remaining, reached, .. } = cursor;
        let level = self.source.level_of(remaining.start);
        let max_ids = if *table == Table::Nodes {
            *task_rows
        } else {
            self.source.view.nodes_with_edges(level.depth(), *task_rows)
        };
        let span = remaining.start..remaining.end.min(level.ids().end);
        let first_id = self.source.ids.start;
        let ids = match (&mut self.reach, self.sample) {
            (Some(reach), _) => reach.within(span.clone(), max_ids)?,
            (None, Some(sample)) => {
                let ranks = sample.within(span.start - first_id..span.end - first_id);
                ranks.take(max_ids).map(|rank| first_id + rank).collect()
            }
            (None, None) => span.clone().take(max_ids).collect(),
        };
        remaining.start = if ids.len() == max_ids { ids[max_ids - 1] + 1 } else { span.end };
        let Some(sample) = self.sample.filter(|_| self.reach.is_some()) else { return Ok(ids) };
        let first_rank = *reached;
        *reached += ids.len() as u64;
        Ok(sample
            .within(first_rank..*reached)
            .map(|rank| ids[(rank - first_rank) as usize])
            .collect())
    }
}

/// How far a table has been read.
pub(super) struct Cursor {
    table: Table,
    task_rows: usize,
    pub(super) threads: usize,
    /// The tasks in a round for each thread. With more, threads wait less for the slowest.
    pub(super) tasks_per_thread: usize,
    /// The ids that no task has taken yet.
    pub(super) remaining: Range<u64>,
    /// In a sample of what a root leads to, how many such nodes come before those ids.
    reached: u64,
}

/// The `add` of [`Subgraph::next_round`] that keeps batches as they are.
pub(super) fn keep(batches: &mut Vec<RecordBatch>, batch: RecordBatch) -> Result<()> {
    batches.push(batch);
    Ok(())
}
