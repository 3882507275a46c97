//! Writes a column as a table file.

use std::path::Path;

use crate::codec::numbers::{Encoder, PAGE_NUMBERS};
use crate::db::{TableWriter, address};
use crate::files::{self, Draft, Result};

/// Writes a number for each node, in the order of their ids, for
/// [`Writer::commit_column`](crate::Writer::commit_column).
pub struct ColumnWriter {
    /// What its pages are filed under.
    pub(super) number: u64,
    table: TableWriter,
    draft: Draft,
    encoder: Encoder,
    pages: u64,
    /// The numbers of a page that is not yet full.
    open_page: Vec<u64>,
}

impl ColumnWriter {
    /// Its file lies beside `path`, which must be on the tree's file system.
    pub fn new(path: &Path) -> Result<ColumnWriter> {
        let draft = Draft::beside(path);
        Ok(ColumnWriter {
            number: files::unique_number(),
            table: TableWriter::create(draft.path())?,
            draft,
            encoder: Encoder::default(),
            pages: 0,
            open_page: Vec::new(),
        })
    }

    /// Appends the numbers of the next nodes. Returns by how many bytes the file has grown.
    pub fn append(&mut self, numbers: impl IntoIterator<Item = u64>) -> Result<u64> {
        let mut bytes = 0;
        for number in numbers {
            self.open_page.push(number);
            if self.open_page.len() == PAGE_NUMBERS {
                bytes += self.end_page()?;
            }
        }
        Ok(bytes)
    }

    /// Syncs the file, and hands it over.
    pub(super) fn finish(mut self) -> Result<Draft> {
        if !self.open_page.is_empty() {
            self.end_page()?;
        }
        self.table.finish().map(|_| self.draft)
    }

    fn end_page(&mut self) -> Result<u64> {
        let page = self.encoder.write(&self.open_page);
        self.table.put(&address::column(self.number, self.pages), page)?;
        self.pages += 1;
        self.open_page.clear();
        Ok(page.len() as u64)
    }
}
