//! Walks through the rows of a level, to join them with ascending heads.

use super::pages::Pages;
use super::{Reader, Store};
use crate::catalog::Level;
use crate::codec::rows::RowPage;
use crate::codec::{Malformed, RowShape};
use crate::db::address::PageKind;
use crate::files::Result;

/// A place among the rows of one level, which only moves forward. It holds its own page, so any
/// number of them can share a [`Reader`].
pub struct RowCursor<'a> {
    store: &'a Store,
    level: &'a Level,
    shape: RowShape,
    rows: RowPage,
    next_row: usize,
    next_page: u64,
    /// No row that is left has a lower head.
    least_head: u128,
}

impl<'a> RowCursor<'a> {
    /// Starts before the first row of `level`, which is one of `store`'s.
    pub fn new(store: &'a Store, level: &'a Level, shape: RowShape) -> Self {
        RowCursor {
            store,
            level,
            shape,
            rows: RowPage::default(),
            next_row: 0,
            next_page: 0,
            least_head: 0,
        }
    }

    /// Appends the tails that the level has under `head`, which is above any that was asked for.
    /// It stops early once `tails` are more than `limit`.
    #[inline]
    pub fn read(
        &mut self,
        reader: &mut Reader,
        head: u128,
        limit: usize,
        tails: &mut Vec<u64>,
    ) -> Result<()> {
        if head < self.least_head { Ok(()) } else { self.seek(reader, head, limit, tails) }
    }

    fn seek(
        &mut self,
        reader: &mut Reader,
        head: u128,
        limit: usize,
        tails: &mut Vec<u64>,
    ) -> Result<()> {
        let mut pages = Pages { store: self.store, level: self.level, buffers: &mut reader.pages };
        while tails.len() <= limit {
            match self.rows.heads().get(self.next_row) {
                Some(&stored) if stored > head => {
                    self.least_head = stored;
                    return Ok(());
                }
                Some(&stored) if stored == head => {
                    let start = tails.len();
                    tails.resize(start + self.rows.places(self.next_row).len(), 0);
                    let decoded = self.rows.decode(self.next_row, &mut tails[start..]);
                    decoded
                        .map_err(|Malformed| pages.malformed(self.next_page - 1, PageKind::Keys))?;
                    self.next_row += 1;
                }
                Some(_) => self.next_row += 1,
                None if self.next_page == self.level.pages() => {
                    self.least_head = u128::MAX;
                    return Ok(());
                }
                None => {
                    let mut key = Vec::new();
                    self.shape.join(head, &[0], &mut key);
                    let page = pages.page_for(&key)?.unwrap_or(0).max(self.next_page);
                    pages.open_rows(page, self.shape, &mut self.rows)?;
                    self.next_row = 0;
                    self.next_page = page + 1;
                }
            }
        }
        Ok(())
    }
}
