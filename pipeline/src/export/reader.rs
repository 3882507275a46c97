//! A table as a stream of record batches, for callers that want no files.

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::subgraph::{Cursor, Subgraph, keep};
use super::{Selection, Table};
use crate::job::{Budget, Control, Monitor, Resources, Result};
use crate::tree::Tree;

/// One table of a tree, as record batches that are made as they are read.
///
/// It outlives the [`Tree`], and shows the levels that the tree had when it was made. A failure
/// comes as an [`ArrowError::ExternalError`] that holds an [`Error`](crate::Error), and ends it.
pub struct TableReader {
    subgraph: Subgraph,
    cursor: Cursor,
    schema: SchemaRef,
    ready: std::vec::IntoIter<RecordBatch>,
}

impl TableReader {
    /// With a root in `selection`, this first finds all that the root leads to.
    pub fn new(
        tree: &Tree,
        table: Table,
        selection: &Selection,
        resources: &Resources,
    ) -> Result<TableReader> {
        TableReader::with_control(tree, table, selection, resources, Control::default())
    }

    /// [`TableReader::new`], with a `control` for the search from a root.
    pub fn with_control(
        tree: &Tree,
        table: Table,
        selection: &Selection,
        resources: &Resources,
        control: Control,
    ) -> Result<TableReader> {
        let monitor = Monitor::new(control, Budget::default());
        let subgraph = Subgraph::new(tree, &[table], selection, resources, None, &monitor)?;
        let cursor = subgraph.begin(table, subgraph.source.batch_rows(table), &unwatched())?;
        let schema = subgraph.source.layouts.schema(table);
        Ok(TableReader { subgraph, cursor, schema, ready: Vec::new().into_iter() })
    }
}

fn unwatched() -> Monitor<'static> {
    Monitor::new(Control::default(), Budget::default())
}

impl Iterator for TableReader {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            match self.subgraph.next_round(&mut self.cursor, &unwatched(), keep, Ok) {
                Ok(batches) => self.ready = batches?.into_iter(),
                Err(error) => {
                    self.cursor.remaining = 0..0;
                    return Some(Err(ArrowError::ExternalError(error.into())));
                }
            }
        }
        self.ready.next().map(Ok)
    }
}

impl RecordBatchReader for TableReader {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
