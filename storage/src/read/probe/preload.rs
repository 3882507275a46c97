//! Fills the cache of probes ahead of time, so that none of them waits for the disk.

use super::{Probe, RowSet};
use crate::catalog::{ColumnEntry, Level};
use crate::codec::numbers::PAGE_NUMBERS;
use crate::codec::{Coding, key};
use crate::files::Result;
use crate::read::Reader;

impl Probe<'_> {
    /// Caches the keys of `level`. It stops, and returns false, once the cache has had to drop a page.
    pub fn preload_level<const W: usize>(self, level: &Level) -> Result<bool> {
        let mut reader = Reader::default();
        for page in 0..level.pages() {
            let first_key = key::split::<W>(self.pages(&mut reader, level).fence(page)?)[0];
            self.rank(level, &first_key)?;
            if let Coding::Rows(_) = level.coding()
                && let Some((_, group)) = self.state.directory.group_for(level, &first_key)
            {
                let number = group.first_number + page - group.first_page;
                self.state.cache.ask(number, RowSet::mark_all);
            }
            if self.state.cache.has_dropped() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// [`Probe::preload_level`] for a column.
    pub fn preload_column(self, column: &ColumnEntry) -> Result<bool> {
        for id in (0..self.store.nodes()).step_by(PAGE_NUMBERS) {
            self.number(column, id)?;
            if self.state.cache.has_dropped() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
