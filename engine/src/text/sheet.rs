//! CSV whose rows are about nodes, by position or by id, as plain cells.

use std::path::Path;

use super::decode::{Decoder, ReadOptions, cannot_read};
use super::detect::MAX_TITLE_LINES;
use super::list::{ListSyntax, content};
use super::table::{Header, POSITION_COLUMNS, Table};
use super::window::Window;
use crate::rules::{Error, Key, Result, Rules};

/// The rows of a file of CSV, as spreadsheets save it.
pub struct Sheet<'a> {
    rules: &'a dyn Rules,
    syntax: ListSyntax,
    name: String,
    table: Table<'a>,
}

impl<'a> Sheet<'a> {
    /// What a column of positions may be called, the likeliest first.
    pub const POSITION_COLUMNS: [&'static str; 4] = POSITION_COLUMNS;

    /// Opens a file as [`Reader::open`](super::Reader::open) does. Its header names a column of
    /// positions or of ids, and may stand under a title.
    pub fn open(path: &Path, rules: &'a dyn Rules, options: &ReadOptions) -> Result<Sheet<'a>> {
        let name = path.display().to_string();
        let unread = |cause| cannot_read(&name, cause);
        let mut window = Window::new(Decoder::open(path, options).map_err(unread)?);
        let subjects = [&POSITION_COLUMNS[..], &["id"]].concat();
        let mut end = 0;
        let lines = window.ahead().split_inclusive('\n').filter_map(|line| {
            end += line.len();
            Some((content(line)?, end))
        });
        let found = lines
            .take(MAX_TITLE_LINES + 1)
            .find_map(|(line, end)| Some((Header::naming(line, &subjects)?, end)));
        let (header, start) = found.ok_or_else(|| {
            Error::Input(format!("{name} has no header with a column named id or position"))
        })?;
        window.consume(start).map_err(unread)?;
        Ok(Sheet { rules, syntax: ListSyntax::new(rules), table: Table::new(header, window), name })
    }

    /// The cells of its header.
    pub fn names(&self) -> &[String] {
        &self.table.header.names
    }

    /// What parts its cells.
    pub fn delimiter(&self) -> char {
        self.table.header.delimiter.into()
    }

    /// The line that the next row starts on, from 1, and its cells.
    pub fn next_row(&mut self) -> Result<Option<(usize, Vec<String>)>> {
        self.table.next_cells().map_err(|cause| cannot_read(&self.name, cause))
    }

    /// The position in a cell.
    pub fn position(&self, cell: &str) -> Result<Key> {
        self.syntax.cell(self.rules, cell).0
    }
}
