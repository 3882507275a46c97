//! The rows of a file of CSV.

use std::path::Path;

use plytree_engine::text::{ReadOptions, Sheet};
use plytree_storage::Writer;

use super::import::{Field, Rows, import};
use super::{Annotated, number};
use crate::columns::ColumnJob;
use crate::job::{Error, Result};

pub(super) fn store(
    job: ColumnJob,
    writer: &mut Writer,
    file: &Path,
    reading: &ReadOptions,
) -> Result<Annotated> {
    let source = &file.display().to_string();
    let sheet = Sheet::open(file, job.rules, reading)?;
    import(job, writer, source, &mut CsvRows { sheet, source, cells: Vec::new() })
}

struct CsvRows<'a> {
    sheet: Sheet<'a>,
    source: &'a str,
    cells: Vec<String>,
}

impl CsvRows<'_> {
    /// Spreadsheets may leave out a row's last cells if they are empty.
    fn text(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

impl Rows for CsvRows<'_> {
    const UNIT: &'static str = "line";

    fn names(&self) -> Vec<String> {
        self.sheet.names().to_vec()
    }

    fn advance(&mut self) -> Result<Option<u64>> {
        let Some((line, cells)) = self.sheet.next_row()? else { return Ok(None) };
        let columns = self.sheet.names().len();
        if cells.iter().skip(columns).any(|cell| !cell.is_empty()) {
            return Err(Error::Input(format!(
                "{}, line {line}: the row has {} cells, and the header {columns}; does a cell with a {:?} lack its quotes?",
                self.source,
                cells.len(),
                self.sheet.delimiter()
            )));
        }
        self.cells = cells;
        Ok(Some(line as u64))
    }

    fn field(&self, column: usize) -> Result<Field, String> {
        number::parse(self.text(column), self.sheet.delimiter())
    }

    fn position(&self, column: usize) -> Result<Vec<u64>, String> {
        self.sheet.position(self.text(column)).map_err(|error| error.to_string())
    }
}
