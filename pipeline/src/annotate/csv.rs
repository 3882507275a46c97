//! The rows of a file of CSV.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use plytree_engine::text::{ReadOptions, Sheet};
use plytree_storage::Writer;

use super::import::{Field, Rows, import};
use super::{Annotated, number};
use crate::columns::ColumnJob;
use crate::job::{Error, Result};

/// So much of a file is searched for numbers that show its decimal sign.
const JUDGED_BYTES: usize = 4 << 20;

pub(super) fn store(
    job: ColumnJob,
    writer: &mut Writer,
    file: &Path,
    reading: &ReadOptions,
) -> Result<Annotated> {
    let source = &file.display().to_string();
    let mut sheet = Sheet::open(file, job.rules, reading)?;
    let mut first_rows = VecDeque::new();
    let mut bytes = 0;
    while bytes < JUDGED_BYTES
        && let Some(row) = sheet.next_row()?
    {
        bytes += row.1.iter().map(|cell| size_of::<String>() + cell.len()).sum::<usize>();
        first_rows.push_back(row);
    }
    let signs = BTreeSet::from_iter(
        first_rows
            .iter()
            .flat_map(|(_, cells)| cells)
            .filter_map(|cell| number::decimal_sign(cell)),
    );
    // The countries that write a decimal comma part their cells otherwise.
    let usual = (sheet.delimiter() == ',').then_some('.');
    let decimal = if signs.len() == 1 { signs.first().copied() } else { usual };
    import(
        job,
        writer,
        source,
        &mut CsvRows { sheet, source, decimal, first_rows, cells: Vec::new() },
    )
}

struct CsvRows<'a> {
    sheet: Sheet<'a>,
    source: &'a str,
    decimal: Option<char>,
    /// Those that were read ahead, with their lines.
    first_rows: VecDeque<(usize, Vec<String>)>,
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
        let row =
            self.first_rows.pop_front().map_or_else(|| self.sheet.next_row(), |row| Ok(Some(row)));
        let Some((line, cells)) = row? else { return Ok(None) };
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
        number::parse(self.text(column), self.decimal)
    }

    fn id_field(&self, column: usize) -> Result<Field, String> {
        number::parse_whole(self.text(column))
    }

    fn position(&self, column: usize) -> Result<Vec<u64>, String> {
        self.sheet.position(self.text(column)).map_err(|error| error.to_string())
    }
}
