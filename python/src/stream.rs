//! A tree's table behind Arrow's C callbacks.
//!
//! Those carry neither panics nor exceptions, and another library calls them on any thread, with or without
//! the GIL.

use std::thread::{self, ThreadId};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use plytree_pipeline::export::TableReader;
use pyo3::ffi;
use pyo3::prelude::*;

use crate::error::{Failure, Result};
use crate::game::Game;

pub(crate) struct Stream {
    /// It is taken only to be dropped.
    source: Option<Source>,
    schema: SchemaRef,
    /// Whether its rules are in Python.
    needs_gil: bool,
    /// Otherwise only this thread takes the GIL. It may be holding that while it waits for any other.
    caller: ThreadId,
}

struct Source {
    reader: TableReader,
    game: Game,
}

impl Stream {
    pub(crate) fn new(reader: TableReader, game: Game) -> Stream {
        Stream {
            schema: reader.schema(),
            needs_gil: game.is_python(),
            source: Some(Source { reader, game }),
            caller: thread::current().id(),
        }
    }
}

impl Source {
    fn read(&mut self) -> Result<Option<RecordBatch>> {
        self.game.call(|_| match self.reader.next() {
            Some(Err(ArrowError::ExternalError(error))) => {
                Err(match error.downcast::<plytree_pipeline::Error>() {
                    Ok(error) => (*error).into(),
                    Err(error) => Failure::internal(&error.to_string()),
                })
            }
            batch => Ok(batch.transpose()?),
        })
    }
}

impl Iterator for Stream {
    type Item = std::result::Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let source = self.source.as_mut()?;
        let batch = if self.needs_gil || thread::current().id() == self.caller {
            let read = |py: Python| {
                let signals = py.check_signals().map_err(Failure::from);
                signals.and_then(|()| py.detach(|| source.read())).map_err(describe)
            };
            with_gil(read).unwrap_or_else(|| Err("Python has ended".into()))
        } else {
            source.read().map_err(describe)
        };
        // The callbacks panic at a zero byte in a message.
        batch
            .map_err(|message| ArrowError::ExternalError(message.replace('\0', " ").into()))
            .transpose()
    }
}

impl RecordBatchReader for Stream {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.needs_gil {
            with_gil(|_| self.source = None);
        }
    }
}

/// Runs `work`, which must not panic, with the GIL, unless Python has ended.
///
/// `Python::attach` alone would not do. Under one of plytree's own calls it takes the GIL to be held, though
/// a library between the two, such as DuckDB under `annotate`, may have released it.
fn with_gil<T>(work: impl FnOnce(Python) -> T) -> Option<T> {
    // SAFETY: any thread may make these calls while Python runs, whether it holds the GIL or not, and the
    // state is given back on the same thread.
    unsafe {
        let state = (ffi::Py_IsInitialized() != 0).then(|| ffi::PyGILState_Ensure())?;
        let result = Python::attach(work);
        ffi::PyGILState_Release(state);
        Some(result)
    }
}

/// A failure as text. Only work under [`with_gil`] can have raised an exception.
fn describe(failure: Failure) -> String {
    match failure {
        Failure::Library { message, .. } => message,
        Failure::Raised(exception) => Python::attach(|py| {
            let traceback = exception.traceback(py).and_then(|traceback| traceback.format().ok());
            format!("{}{exception}", traceback.unwrap_or_default())
        }),
    }
}
