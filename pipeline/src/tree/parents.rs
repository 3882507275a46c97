//! All the parents of a node. A tree stores only the lowest, and rules cannot take a move back, so
//! the others are found by expanding every level that may lead to the node.

use std::ops::Range;

use plytree_engine::{Children, Workers};
use plytree_storage::{Level, Reader};

use super::{Node, Tree, View, level_of, levels_that_may_hold};
use crate::job::{Budget, Control, Monitor, Phase, Result};

const TASK_NODES: u64 = 1 << 16;
/// So many parents' children stay in the processor's cache.
const BATCH_NODES: usize = 128;

impl Tree {
    /// The id of every node with an edge to `node`, in ascending order: the sources that the exported
    /// edges have for it. The last level of an unfinished tree has no edges.
    ///
    /// It expands whole levels, on `threads` threads or else on the rules' default, so it takes about
    /// a third as long as generating them did.
    pub fn parents(
        &self,
        node: &Node,
        threads: Option<usize>,
        control: Control,
    ) -> Result<Vec<u64>> {
        let view = self.view();
        view.store.check_all_listed()?;
        let tasks = self.possible_parents(&view, node)?;
        let monitor = Monitor::new(control, Budget::default());
        let total = tasks.iter().map(|(_, ranks)| ranks.end - ranks.start).sum();
        monitor.begin(node.depth, Phase::Edges, 0, total)?;

        let pool = Workers::new(threads.unwrap_or_else(|| self.rules.default_threads()))?;
        let mut buffers = Vec::from_iter((0..pool.count()).map(|_| Default::default()));
        let words = node.key.len();
        let mut wanted = node.key.clone();
        view.rules.fold(&mut wanted)?;
        let found =
            pool.map(&mut buffers, tasks.len(), |buffers: &mut (Reader, Children), task| {
                let (reader, children) = buffers;
                let (level, ranks) = tasks[task].clone();
                let mut ids = Vec::new();
                reader.level(&view.store, level).scan(ranks, |first_rank, keys| {
                    let first_ids = (level.ids().start + first_rank..).step_by(BATCH_NODES);
                    for (first_id, batch) in first_ids.zip(keys.chunks(BATCH_NODES * words)) {
                        view.rules.expand(batch, children)?;
                        let edges = children.keys.chunks_exact(words).zip(&children.parents);
                        let to_node = edges.filter(|(key, _)| key.iter().eq(&wanted));
                        ids.extend(to_node.map(|(_, &place)| first_id + u64::from(place)));
                        ids.dedup();
                    }
                    monitor.advance((keys.len() / words) as u64)
                })?;
                Result::<_>::Ok(ids)
            })?;
        Ok(found.concat())
    }

    /// The ranks that may hold a parent of `node`, in pieces of a task's size.
    fn possible_parents<'a>(
        &self,
        view: &'a View,
        node: &Node,
    ) -> Result<Vec<(&'a Level, Range<u64>)>> {
        let own_level = level_of(view, node.id)?;
        let stored_parent = view.parents_of(own_level, &[node.id])?.map(|ids| ids[0]);
        let mut tasks = Vec::new();
        for level in view.store.levels().iter().filter(|level| view.is_expanded(level.depth())) {
            let mut targets =
                levels_that_may_hold(&view.store, &*view.rules, Some(level.depth() + 1));
            if targets.any(|target| target.depth() == own_level.depth()) {
                // The stored parent is the lowest of its level.
                let lowest = stored_parent.filter(|id| level.ids().contains(id));
                let first = lowest.map_or(0, |id| id - level.ids().start);
                let starts = (first..level.nodes()).step_by(TASK_NODES as usize);
                tasks.extend(
                    starts.map(|start| (level, start..level.nodes().min(start + TASK_NODES))),
                );
            }
        }
        Ok(tasks)
    }
}
