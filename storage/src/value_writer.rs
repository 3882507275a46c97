use std::path::Path;

use crate::codec::page::Encoder;
use crate::db::TableWriter;
use crate::files::{self, Draft};
use crate::{PAGE_NODES, Result, address};

/// Writes a number for each node, in the order of their ids, for
/// [`Writer::commit_values`](crate::Writer::commit_values).
pub struct ValueWriter {
    table: TableWriter,
    encoder: Encoder,
    pages: u64,
    solution: u64,
    draft: Draft,
}

impl ValueWriter {
    /// Its file lies beside `path`, which must be on the tree's file system.
    pub fn new(path: &Path) -> Result<ValueWriter> {
        let (draft, solution) = (Draft::beside(path), files::unique_number());
        Ok(ValueWriter {
            table: TableWriter::create(draft.path())?,
            encoder: Encoder::new(),
            pages: 0,
            solution,
            draft,
        })
    }

    /// Appends [`PAGE_NODES`] values, or the last few. Returns their size on disk.
    pub fn append(&mut self, values: &[u64]) -> Result<u64> {
        assert!(values.len() <= PAGE_NODES);
        let mut page = Vec::new();
        self.encoder.values(values, &mut page);
        self.table.put(&address::values(self.solution, self.pages), &page)?;
        self.pages += 1;
        Ok(page.len() as u64)
    }

    /// The file, and the number that its pages are filed under.
    pub(crate) fn finish(self) -> Result<(Draft, u64)> {
        self.table.finish().map(|_| (self.draft, self.solution))
    }
}
