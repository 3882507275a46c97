//! Reading a tree: a [`Store`] that threads share, and a [`Reader`] for each of them.

mod column_reader;
mod damage;
mod level_reader;
mod move_reader;
mod open_rows;
mod pages;
mod probe;
mod row_cursor;
mod store;

pub use column_reader::ColumnReader;
pub use level_reader::{LevelReader, Nodes, Parent};
pub use probe::{Probe, Reach, Unpacked};
pub use row_cursor::RowCursor;
pub use store::Store;

use self::column_reader::ColumnBuffers;
use self::level_reader::RowPages;
use self::pages::{PageBuffers, Pages};
use crate::catalog::{ColumnEntry, Level};

/// The buffers with which one thread reads one [`Store`]. It remembers the pages that it decoded
/// last, so reading in ascending order decodes each page once.
#[derive(Default)]
pub struct Reader {
    pages: PageBuffers,
    rows: RowPages,
    columns: ColumnBuffers,
}

impl Reader {
    /// About the most memory that it takes to find the ranks of parents in a level of rows.
    pub const PARENT_BYTES: usize = open_rows::MAX_BYTES;

    /// Reads `level`, which is one of `store`'s.
    pub fn level<'a>(&'a mut self, store: &'a Store, level: &'a Level) -> LevelReader<'a> {
        LevelReader::new(Pages { store, level, buffers: &mut self.pages }, &mut self.rows)
    }

    /// Reads `column`, which is one of `store`'s.
    pub fn column<'a>(&'a mut self, store: &'a Store, column: &'a ColumnEntry) -> ColumnReader<'a> {
        ColumnReader::new(store, column, &mut self.columns)
    }
}
