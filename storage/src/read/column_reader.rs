//! A column as an array: a number for each node, by id.

use super::Store;
use crate::catalog::{ColumnEntry, Manifest};
use crate::codec::numbers::{self, PAGE_NUMBERS};
use crate::db::address;
use crate::files::{Error, Result};

/// A decoder, and the page that it decoded last.
#[derive(Default)]
pub(super) struct ColumnBuffers {
    decoder: numbers::Decoder,
    column_and_page: Option<(u64, u64)>,
    numbers: Vec<u64>,
}

/// Reads one column. Every id that is passed in must be one that the store has.
pub struct ColumnReader<'a> {
    store: &'a Store,
    column: &'a ColumnEntry,
    buffers: &'a mut ColumnBuffers,
}

impl<'a> ColumnReader<'a> {
    pub(super) fn new(
        store: &'a Store,
        column: &'a ColumnEntry,
        buffers: &'a mut ColumnBuffers,
    ) -> Self {
        ColumnReader { store, column, buffers }
    }

    /// The number of a node. There is none if a job has dropped the column since the store was
    /// opened.
    pub fn get(&mut self, id: u64) -> Result<Option<u64>> {
        Ok(self.numbers_from(id)?.map(|numbers| numbers[0]))
    }

    /// [`ColumnReader::get`] for `id`, and for as many of the next ids as are stored with it.
    pub fn numbers_from(&mut self, id: u64) -> Result<Option<&[u64]>> {
        let page = id / PAGE_NUMBERS as u64;
        if self.buffers.column_and_page != Some((self.column.number, page)) {
            match self.load(page) {
                Err(_) if self.was_dropped() => return Ok(None),
                loaded => loaded?,
            }
        }
        Ok(Some(&self.buffers.numbers[id as usize % PAGE_NUMBERS..]))
    }

    fn load(&mut self, page: u64) -> Result<()> {
        let ColumnBuffers { decoder, column_and_page, numbers } = &mut *self.buffers;
        *column_and_page = None;
        let count = PAGE_NUMBERS.min(self.store.nodes() as usize - page as usize * PAGE_NUMBERS);
        let address = address::column(self.column.number, page);
        let bytes = self.store.db().get(&address)?;
        if bytes.is_none_or(|bytes| decoder.read(bytes.as_ref(), count, numbers).is_err()) {
            let cause = format!("{} page {page} is missing or malformed", self.column.name);
            return Err(Error::damaged(self.store.db().file_at(&address), cause));
        }
        *column_and_page = Some((self.column.number, page));
        Ok(())
    }

    fn was_dropped(&self) -> bool {
        Manifest::read(self.store.folder()).is_ok_and(|now| !now.columns.contains(self.column))
    }
}
