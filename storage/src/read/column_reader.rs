//! A column as an array: a number for each node, by id.

use super::Store;
use crate::catalog::{ColumnEntry, Manifest, ids_in_page};
use crate::codec::numbers::{self, Number, PAGE_NUMBERS};
use crate::db::address;
use crate::files::{Error, Result};

/// A decoder, and the page that it decoded last.
#[derive(Default)]
pub(super) struct ColumnBuffers {
    decoder: numbers::Decoder,
    column_and_page: Option<(u64, u64)>,
    numbers: Vec<Number>,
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

    /// The number of a node. It fails with [`Error::Replaced`] if a job has dropped or replaced the
    /// column since the store was opened, and its file is gone.
    #[inline]
    pub fn get(&mut self, id: u64) -> Result<Number> {
        Ok(self.numbers_from(id)?[0])
    }

    /// [`ColumnReader::get`] for `id`, and for as many of the next ids as are stored with it.
    #[inline]
    pub fn numbers_from(&mut self, id: u64) -> Result<&[Number]> {
        let page = id / PAGE_NUMBERS as u64;
        if self.buffers.column_and_page != Some((self.column.number, page)) {
            self.load(page).map_err(|error| self.replaced().unwrap_or(error))?;
        }
        Ok(&self.buffers.numbers[id as usize % PAGE_NUMBERS..])
    }

    /// How many numbers [`ColumnReader::numbers_from`] gives for `id`, or fails to.
    pub fn stored_with(&self, id: u64) -> u64 {
        (id + 1).next_multiple_of(PAGE_NUMBERS as u64).min(self.store.nodes()) - id
    }

    fn load(&mut self, page: u64) -> Result<()> {
        let ColumnReader { store, column, .. } = *self;
        let ColumnBuffers { decoder, column_and_page, numbers } = &mut *self.buffers;
        *column_and_page = None;
        numbers.clear();
        let count = ids_in_page(page, column.end.min(store.nodes()));
        let address = address::column(column.number, page);
        let is_sound = match store.db().get(&address)? {
            Some(bytes) => decoder.read(bytes.as_ref(), count, numbers).is_ok(),
            None => column.spec.is_sparse(),
        };
        if !is_sound {
            let cause = format!("{} page {page} is missing or malformed", column.spec.name);
            return Err(Error::damaged(store.db().file_at(&address), cause));
        }
        numbers.resize(ids_in_page(page, store.nodes()), 0);
        *column_and_page = Some((column.number, page));
        Ok(())
    }

    fn replaced(&self) -> Option<Error> {
        let now = Manifest::read(self.store.folder()).ok()?;
        let is_gone = now.columns.iter().all(|column| column.number != self.column.number);
        is_gone.then(|| Error::Replaced(self.column.spec.name.clone()))
    }
}
