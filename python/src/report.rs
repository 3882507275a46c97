//! What the libraries report, as Python's own values.

use std::collections::BTreeMap;

use plytree_pipeline::query::MoveAnswer;
use plytree_pipeline::{Cell, Counted};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;

use crate::arguments::Value;
use crate::error::Result;

/// A dict of the fields that the command line's JSON has.
pub(crate) fn report<'py>(py: Python<'py>, report: &impl Serialize) -> Result<Value<'py>> {
    Ok(pythonize::pythonize(py, report).map_err(PyErr::from)?)
}

/// JSON has counts of paths as text, but Python's integers hold them.
pub(crate) fn counted<'py>(py: Python<'py>, counted: &Counted) -> Result<Value<'py>> {
    let fields = report(py, counted)?;
    for (row, level) in fields.get_item("levels")?.try_iter()?.zip(&counted.levels) {
        let row = row?;
        row.set_item("paths", level.paths)?;
        row.set_item("finished", level.finished)?;
    }
    Ok(fields)
}

pub(crate) fn cell(py: Python<'_>, cell: Option<Cell>) -> Result<Value<'_>> {
    match cell {
        Some(Cell::Count(count)) => Ok(count.into_bound_py_any(py)?),
        cell => report(py, &cell),
    }
}

pub(crate) fn cells<'py>(
    py: Python<'py>,
    cells: &BTreeMap<String, Option<Cell>>,
) -> Result<Bound<'py, PyDict>> {
    let columns = PyDict::new(py);
    for (name, &value) in cells {
        columns.set_item(name, cell(py, value)?)?;
    }
    Ok(columns)
}

/// The class `plytree.Move`.
pub(crate) fn move_class(py: Python<'_>) -> Result<Value<'_>> {
    Ok(py.import("plytree._move")?.getattr("Move")?)
}

pub(crate) fn moves<'py>(py: Python<'py>, moves: &[MoveAnswer]) -> Result<Vec<Value<'py>>> {
    let class = move_class(py)?;
    let one = |mv: &MoveAnswer| {
        let after = mv.value.unwrap_or_default();
        let columns = cells(py, &mv.columns)?;
        Ok(class.call1((
            &mv.text,
            &mv.position,
            &mv.san,
            mv.id,
            after.value,
            after.distance,
            columns,
        ))?)
    };
    moves.iter().map(one).collect()
}
