//! The class `Table`.

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_schema::SchemaRef;
use plytree_pipeline::Resources;
use plytree_pipeline::export::{self, Selection, TableReader};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::arguments::Value;
use crate::arrow_input::STREAM;
use crate::error::{Failure, Result};
use crate::flags::Flags;
use crate::stream::Stream;
use crate::tree::Tree;
use crate::watch::Watcher;

/// Rows that any library of Arrow takes with no file and no copy, as often as you like:
///
/// `polars.DataFrame(table)`, `pandas.DataFrame.from_arrow(table)`, `pyarrow.table(table)`, or
/// `duckdb.from_arrow(table)`.
#[pyclass(module = "plytree", frozen)]
pub(crate) struct Table {
    schema: SchemaRef,
    rows: Rows,
}

enum Rows {
    Ready(Vec<RecordBatch>),
    OfTree {
        tree: Tree,
        table: export::Table,
        selection: Selection,
        resources: Resources,
        progress: Option<Py<PyAny>>,
    },
}

impl Table {
    /// There is at least one of `batches`.
    pub(crate) fn of_batches(batches: Vec<RecordBatch>) -> Table {
        Table { schema: batches[0].schema(), rows: Rows::Ready(batches) }
    }

    pub(crate) fn of_tree(
        py: Python,
        tree: &Tree,
        table: export::Table,
        mut flags: Flags,
    ) -> Result<Table> {
        let selection = flags.selection(tree)?;
        let progress = flags.value("progress")?.map(Bound::unbind);
        let (resources, _) = flags.job_options(&tree.game)?;
        // A mistake is raised now, and not by whoever reads the stream. The search from a root can wait.
        let mut unrooted = selection.clone();
        if let Some(root) = unrooted.root.take()
            && tree.stored.node(root)?.is_none()
        {
            return Err(Failure::input(format!("the tree has no node {root}")));
        }
        let schema = py.detach(|| {
            tree.game.call(|_| {
                Ok(TableReader::new(&tree.stored, table, &unrooted, &resources)?.schema())
            })
        })?;
        Ok(Table {
            schema,
            rows: Rows::OfTree { tree: tree.clone(), table, selection, resources, progress },
        })
    }
}

#[pymethods]
impl Table {
    /// The names of its columns.
    #[getter]
    fn columns(&self) -> Vec<&str> {
        self.schema.fields().iter().map(|field| field.name().as_str()).collect()
    }

    /// A new stream of all its rows. The columns keep their own types, whatever is requested.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<&Value>,
    ) -> Result<Bound<'py, PyCapsule>> {
        let _ = requested_schema;
        let reader: Box<dyn RecordBatchReader + Send> = match &self.rows {
            Rows::Ready(batches) => Box::new(RecordBatchIterator::new(
                batches.clone().into_iter().map(Ok),
                self.schema.clone(),
            )),
            Rows::OfTree { tree, table, selection, resources, progress } => {
                let watcher =
                    Watcher::new(py, progress.as_ref().map(|progress| progress.bind(py)))?;
                let reader = watcher.run(py, &tree.game, |control| {
                    Ok(TableReader::with_control(
                        &tree.stored,
                        *table,
                        selection,
                        resources,
                        control,
                    )?)
                })?;
                Box::new(Stream::new(reader, tree.game.clone()))
            }
        };
        Ok(PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(reader), STREAM)?)
    }

    fn __repr__(&self) -> String {
        let what = match &self.rows {
            Rows::Ready(batches) => {
                format!("{} rows", batches.iter().map(RecordBatch::num_rows).sum::<usize>())
            }
            Rows::OfTree { table, .. } => table.to_string(),
        };
        format!("<plytree.Table of {what}: {}>", self.columns().join(", "))
    }
}
