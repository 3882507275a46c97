use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};

use super::part::{Cursor, Part, keep};
use super::{Selection, Table};
use crate::job::{Budget, Control, Monitor, Resources, Result};
use crate::tree::Tree;

/// One table of a tree, as record batches that are made as they are read.
///
/// It outlives the [`Tree`], and shows the levels that the tree had when it was made. A failure
/// comes as an [`ArrowError::ExternalError`] that holds an [`Error`](crate::Error), and ends it.
pub struct TableReader {
    part: Part,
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
        let part = Part::new(tree, (&[table], selection), resources, None, &unwatched())?;
        let (cursor, schema) = (
            part.begin(table, part.source.batch_rows(table), &unwatched())?,
            part.source.layouts.schema(table),
        );
        Ok(TableReader { part, cursor, schema, ready: Vec::new().into_iter() })
    }
}

fn unwatched() -> Monitor<'static> {
    Monitor::new(Control::default(), Budget::default())
}

impl Iterator for TableReader {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.len() == 0 {
            match self.part.next(&mut self.cursor, &unwatched(), keep, Ok) {
                Ok(batches) => self.ready = batches?.into_iter(),
                Err(error) => {
                    self.cursor.left = 0..0;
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
