//! Fills an [`Unpacked`] from a store's pages.

use std::ops::ControlFlow;
use std::sync::PoisonError;

use super::unpacked::{Runs, Size, Unpacked};
use super::{Numbers, Probe};
use crate::catalog::{ColumnEntry, Level};
use crate::codec::Coding;
use crate::codec::key::{self, Key};
use crate::codec::rows::{self, RowPage};
use crate::db::address::PageKind;
use crate::files::Result;
use crate::read::Reader;
use crate::read::pages::fetch_uncached;

/// A cached page of small numbers takes two bytes for each, and a little more.
const COLUMN_BYTES_PER_NODE: usize = 3;
/// A key or a head may come again in every level, and a search passes all its copies.
const MAX_LEVELS: usize = 128;

impl Probe<'_> {
    /// Holds every key, and the numbers of `column`, in the form that is quickest to search. It
    /// returns false if the tree is too large or too deep for that, or a number has more than 16 bits.
    pub(super) fn unpack<const W: usize>(self, column: Option<&ColumnEntry>) -> Result<bool> {
        let _alone = self.state.unpacking.lock().unwrap_or_else(PoisonError::into_inner);
        if self.store.unpacked().is_some() {
            return Ok(true);
        }
        let Some(size) = self.size_if_it_fits::<W>(column.is_some())? else { return Ok(false) };
        let cache = &self.state.cache;
        self.leave_room(cache.clear_and_set_aside(size.bytes()));
        let made = self.fill::<W>(size, column);
        let is_made =
            made.map(|made| made.is_some_and(|made| self.state.unpacked.set(made).is_ok()));
        // Pages that other threads have read meanwhile are of no more use, if it was made.
        cache.clear_and_set_aside(if matches!(is_made, Ok(true)) { size.bytes() } else { 0 });
        is_made
    }

    /// There is none if the system refuses the memory, or a number is too large.
    fn fill<const W: usize>(
        self,
        size: Size,
        column: Option<&ColumnEntry>,
    ) -> Result<Option<Unpacked>> {
        let Ok(mut unpacked) = Unpacked::new(size) else { return Ok(None) };
        for level in self.store.levels() {
            if self.unpack_level::<W>(level, column, &mut unpacked)?.is_break() {
                return Ok(None);
            }
        }
        Ok(Some(unpacked))
    }

    /// Breaks off at a number that is too large.
    fn unpack_level<const W: usize>(
        self,
        level: &Level,
        column: Option<&ColumnEntry>,
        unpacked: &mut Unpacked,
    ) -> Result<ControlFlow<()>> {
        let mut runs = Runs::starting_at(level.ids().start);
        let mut reader = Reader::default();
        let (mut ended, mut numbers) = (Vec::new(), Vec::new());
        let flow = self.each_page::<W>(level, |first_id, keys| {
            numbers.clear();
            if let Some(column) = column {
                let mut column = reader.column(self.store, column);
                for id in (first_id..).take(keys.len()) {
                    let Ok(number) = column.get(id)?.try_into() else {
                        return Ok(ControlFlow::Break(()));
                    };
                    numbers.push(number);
                }
            }
            unpacked.put_nodes(first_id, keys, &numbers);
            ended.clear();
            ended.extend(keys.iter().filter_map(|key| runs.push(key)));
            unpacked.put_runs(&ended);
            Ok(ControlFlow::Continue(()))
        })?;
        unpacked.put_runs(runs.finish().as_slice());
        Ok(flow)
    }

    /// Counts the runs, but only until they are too many for the cache.
    fn size_if_it_fits<const W: usize>(self, has_numbers: bool) -> Result<Option<Size>> {
        if self.store.nodes() > Unpacked::MAX_NODES || self.store.levels().len() > MAX_LEVELS {
            return Ok(None);
        }
        let nodes = self.store.nodes() as usize;
        // The column's pages must still fit, for look-ups by id.
        let column_bytes =
            if has_numbers { nodes * COLUMN_BYTES_PER_NODE + size_of::<Numbers>() } else { 0 };
        let room = self.state.cache.capacity().saturating_sub(column_bytes);
        let mut size = Size { key_words: W, nodes, runs: self.store.levels().len(), has_numbers };
        for level in self.store.levels() {
            let mut runs = Runs::starting_at(0);
            let counted = self.each_page::<W>(level, |_, keys| {
                size.runs += keys.iter().filter_map(|key| runs.push(key)).count();
                Ok(if size.bytes() > room {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            })?;
            if counted.is_break() {
                return Ok(None);
            }
        }
        Ok(Some(size))
    }

    /// Gives `visit` the first id and the keys of each page, and caches none.
    fn each_page<const W: usize>(
        self,
        level: &Level,
        mut visit: impl FnMut(u64, &[Key<W>]) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let mut decoders = Reader::default().pages;
        let mut rows = RowPage::default();
        let (mut keys, mut tails) = (Vec::new(), Vec::new());
        for page in 0..level.pages() {
            let count = level.nodes_in(page);
            keys.clear();
            fetch_uncached(self.store, level, page, PageKind::Keys, |bytes| {
                let Coding::Rows(shape) = level.coding() else {
                    return decoders.limbs.keys(bytes, count, W, &mut keys);
                };
                rows.open(decoders.inflater.inflate(bytes, rows::MAX_PAGE_BYTES)?.into(), count)?;
                for (row, &head) in rows.heads().iter().enumerate() {
                    tails.resize(rows.places(row).len(), 0);
                    rows.decode(row, &mut tails)?;
                    shape.join(head, &tails, &mut keys);
                }
                Ok(())
            })?;
            if visit(level.ids().start + level.ranks_of(page).start, key::split(&keys))?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
