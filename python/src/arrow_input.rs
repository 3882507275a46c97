//! Tables and columns that a caller gives, through Arrow's PyCapsule interface.

use std::borrow::Cow;
use std::ffi::{CStr, c_void};
use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, LargeStringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, RecordBatchStreamReader};
use arrow_array::{ArrayRef, RecordBatch, RecordBatchIterator, RecordBatchReader, make_array};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyString};

use crate::arguments::Value;
use crate::error::{Failure, Result};
use crate::game::Game;

pub(crate) const STREAM: &CStr = c"arrow_array_stream";
/// The strings of a list may lie anywhere. With so many in hand, the waits for their memory overlap.
const BATCH_ITEMS: usize = 256;

/// A data frame, or any other stream of record batches, or one batch.
pub(crate) fn table(table: &Value) -> Result<Box<dyn RecordBatchReader + Send>> {
    if let Some(capsule) = capsules(table, "__arrow_c_stream__")? {
        // SAFETY: a capsule of this name holds a stream. It is moved out, and an empty one left.
        return Ok(Box::new(unsafe {
            RecordBatchStreamReader::from_raw(pointer(&capsule, STREAM)?.cast())
        }?));
    }
    let array = array(table)?;
    match array
        .as_ref()
        .and_then(|array| array.as_struct_opt())
        .filter(|rows| arrow_array::Array::null_count(rows) == 0)
    {
        Some(rows) => {
            let batch = RecordBatch::from(rows);
            Ok(Box::new(RecordBatchIterator::new([Ok(batch.clone())], batch.schema())))
        }
        None => {
            let kind = table.get_type().name()?;
            Err(PyTypeError::new_err(format!(
                "a table is a data frame, an Arrow stream or a path, not {kind}"
            ))
            .into())
        }
    }
}

/// The chunks of a column of positions: an Arrow column, a table that has one, or any other iterable.
pub(crate) fn positions(given: &Value, game: &Game) -> Result<Vec<ArrayRef>> {
    let chunks = if let Some(capsule) = capsules(given, "__arrow_c_stream__")? {
        // SAFETY: as in `table`.
        let stream = unsafe { ArrayStreamReader::from_raw(pointer(&capsule, STREAM)?.cast()) }?;
        // Its producer may need the GIL on another thread.
        given.py().detach(|| stream.collect::<std::result::Result<_, _>>())?
    } else if let Some(array) = array(given)? {
        vec![array]
    } else {
        vec![texts(given, game)?]
    };
    chunks.into_iter().map(position_column).collect()
}

fn position_column(chunk: ArrayRef) -> Result<ArrayRef> {
    let Some(table) = chunk.as_struct_opt() else { return Ok(chunk) };
    match (table.column_by_name("position"), table.columns()) {
        (Some(column), _) | (None, [column]) => Ok(Arc::clone(column)),
        _ => Err(Failure::input("the table has no column `position`")),
    }
}

fn texts(positions: &Value, game: &Game) -> Result<ArrayRef> {
    if positions.is_instance_of::<PyString>() {
        return Err(
            PyTypeError::new_err("`probe` takes many positions, and `find` takes one").into()
        );
    }
    let mut texts = LargeStringBuilder::new();
    let mut items = positions.try_iter()?;
    while let batch = items.by_ref().take(BATCH_ITEMS).collect::<PyResult<Vec<_>>>()?
        && !batch.is_empty()
    {
        let numbered = (texts.len()..).zip(&batch);
        let read = numbered.map(|(index, position)| text(position, index, game));
        texts.extend(read.collect::<Result<Vec<_>>>()?);
    }
    Ok(Arc::new(texts.finish()))
}

fn text<'a>(position: &'a Value, index: usize, game: &Game) -> Result<Option<Cow<'a, str>>> {
    if let Ok(text) = position.cast::<PyString>() {
        let text = text.to_str()?;
        plytree_cpu::prefetch_all(text.as_bytes());
        Ok(Some(text.into()))
    } else if position.is_none() {
        Ok(None)
    } else {
        let at_index = |failure: Failure| failure.at(format!("the position at index {index}"));
        Ok(Some(game.text(&game.key(position).map_err(at_index)?)?.into()))
    }
}

fn array(given: &Value) -> Result<Option<ArrayRef>> {
    let Some(capsules) = capsules(given, "__arrow_c_array__")? else { return Ok(None) };
    let (schema, array): (Value, Value) = capsules.extract()?;
    let schema = pointer(&schema, c"arrow_schema")?.cast::<FFI_ArrowSchema>();
    let array = pointer(&array, c"arrow_array")?.cast();
    // SAFETY: capsules of these names hold a schema and an array that fit each other, and `capsules` keeps
    // both alive. The array is moved out, and an empty one left.
    let data = unsafe { from_ffi(FFI_ArrowArray::from_raw(array), &*schema) }?;
    Ok(Some(make_array(data)))
}

/// What a method of the interface returns, if `given` has that method.
fn capsules<'py>(given: &Value<'py>, method: &str) -> PyResult<Option<Value<'py>>> {
    given.getattr_opt(method)?.map(|method| method.call0()).transpose()
}

fn pointer(capsule: &Value, name: &CStr) -> PyResult<*mut c_void> {
    Ok(capsule.cast::<PyCapsule>()?.pointer_checked(Some(name))?.as_ptr())
}
