//! Fills the cache of probes ahead of time, so that none of them waits for the disk.

use super::{Probe, RowSet};
use crate::catalog::{ColumnEntry, Level};
use crate::codec::numbers::PAGE_NUMBERS;
use crate::codec::{Coding, key};
use crate::files::Result;
use crate::read::Reader;

/// Reading so many pages of fences takes about a tenth as long as opening their tree.
const FEW_GROUPS: usize = 128;

impl Probe<'_> {
    /// Caches the fences of the levels in rows, if they are few. A page of rows is slow to inflate, and
    /// this spares its first probe two reads of three. Damage is left for that probe to report.
    pub fn preload_row_fences(self) {
        let levels = self.store.levels().iter().filter(|level| level.has_rows());
        let groups = levels.flat_map(|level| {
            self.state.directory.groups_of(level).map(move |group| (level, group))
        });
        if groups.clone().count() <= FEW_GROUPS {
            for (level, (number, group)) in groups {
                self.load_fences(level, group.first_page)
                    .into_iter()
                    .for_each(|fences| self.keep(number, fences));
            }
        }
    }

    /// Caches every key, the shallowest first, and then the numbers of `column`. It stops, and returns
    /// false, once the cache has had to drop a page.
    pub fn preload<const W: usize>(self, column: Option<&ColumnEntry>) -> Result<bool> {
        if !self.unpack::<W>(column)? {
            for level in self.store.levels() {
                if !self.preload_level::<W>(level)? {
                    return Ok(false);
                }
            }
        }
        column.map_or(Ok(true), |column| self.preload_column(column))
    }

    fn preload_level<const W: usize>(self, level: &Level) -> Result<bool> {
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

    fn preload_column(self, column: &ColumnEntry) -> Result<bool> {
        for id in (0..self.store.nodes()).step_by(PAGE_NUMBERS) {
            self.number(column, id)?;
            if self.state.cache.has_dropped() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
