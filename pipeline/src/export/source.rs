//! What every task of an export reads: the tree, the chosen levels and columns, and the sizes of
//! batch that fit in memory.

use std::ops::Range;
use std::sync::Arc;

use plytree_engine::Rules;
use plytree_storage::Level;

use super::schema::{Layouts, NodeColumn};
use super::{Selection, Table};
use crate::job::{MemoryPlan, Result};
use crate::tree::{Tree, View, depths_within};

const MAX_NODE_ROWS: usize = 1 << 17;
/// The more edges are resolved at once, the more of them share each page that is read.
const MAX_EDGE_ROWS: usize = 1 << 20;
/// A generous size for a node's best moves, with the work of finding them.
const BEST_MOVES_BYTES: usize = 256;

pub(super) struct Source {
    pub(super) view: Arc<View>,
    pub(super) rules: Arc<dyn Rules>,
    pub(super) layouts: Layouts,
    /// The ids of the selected levels.
    pub(super) ids: Range<u64>,
    /// How many edges a worker has the memory to resolve at once.
    pub(super) edge_rows: usize,
    pub(super) node_rows: usize,
    /// The memory of all workers together.
    pub(super) working_bytes: usize,
    /// The memory beside the workers', for footers and for results that wait to be written.
    pub(super) spare_bytes: usize,
}

impl Source {
    pub(super) fn new(
        tree: &Tree,
        tables: &[Table],
        selection: &Selection,
        memory_plan: &MemoryPlan,
    ) -> Result<Source> {
        let view = tree.view();
        let rules = Arc::clone(&view.rules);
        let store = &view.store;
        let layouts = Layouts::new(&view, tables, selection)?;
        let depths = depths_within(store, selection.depths.clone())?;
        let first_id = |depth: u32| {
            store.levels().get(depth as usize).map_or(store.nodes(), |level| level.ids().start)
        };
        let ids = first_id(depths.start)..first_id(depths.end);

        // A row is in memory twice, as gathered and as an array. Rows get half of a worker's
        // memory, and compression the other half.
        let text_bytes = rules.position_text(&rules.start()).len();
        let columns = layouts.nodes.columns.len();
        let memory = memory_plan.worker_bytes() / 2;
        let words = store.key_words();
        let list_bytes = layouts.nodes.columns.iter().map(|column| match column {
            NodeColumn::Board(layout) => layout.rows * layout.columns,
            NodeColumn::BestMoves => BEST_MOVES_BYTES,
            _ => 0,
        });
        let list_bytes = list_bytes.sum::<usize>();
        let node_rows = (memory / (2 * (text_bytes + list_bytes) + 16 * (columns + words)))
            .clamp(1, MAX_NODE_ROWS);
        let edge_rows = (memory / (32 * words + 96)).clamp(1, MAX_EDGE_ROWS);
        // With a root, the marks of reachable nodes take the other half.
        let spare_bytes = memory_plan.run_bytes / if selection.root.is_some() { 2 } else { 1 };
        Ok(Source {
            view: Arc::clone(&view),
            rules,
            layouts,
            ids,
            edge_rows,
            node_rows,
            working_bytes: memory_plan.workers * memory_plan.worker_bytes(),
            spare_bytes,
        })
    }

    pub(super) fn level_of(&self, id: u64) -> &Level {
        self.view.store.level_of(id).expect("only the tree's ids are selected")
    }

    /// The most rows in a batch.
    pub(super) fn batch_rows(&self, table: Table) -> usize {
        if table == Table::Nodes { self.node_rows } else { self.edge_rows }
    }
}
