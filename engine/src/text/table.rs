//! CSV with a header, which names the column of positions. The other cells become tags.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Trim};

use super::item::Item;
use super::list::{DELIMITERS, ListSyntax, content};
use super::window::{MAX_ITEM_BYTES, Window, too_long};
use crate::rules::{Error, Rules};

/// What a column of positions may be called.
pub(super) const POSITION_COLUMNS: [&str; 4] = ["fen", "position", "epd", "board"];

/// The first row of a table.
pub(super) struct Header {
    pub(super) names: Vec<String>,
    pub(super) delimiter: u8,
    /// The column that says what each row is about.
    pub(super) subject: usize,
}

impl Header {
    /// The header that a line is, if it names a column of positions.
    pub(super) fn parse(line: &str) -> Option<Header> {
        Header::naming(line, &POSITION_COLUMNS)
    }

    /// The header that a line is, if it names one of `subjects`.
    pub(super) fn naming(line: &str, subjects: &[&str]) -> Option<Header> {
        let delimiter =
            DELIMITERS.into_iter().max_by_key(|&sign| line.matches(sign).count())? as u8;
        let record =
            settings(delimiter).from_reader(line.as_bytes()).into_records().next()?.ok()?;
        let names =
            Vec::from_iter(record.iter().map(|name| name.trim_matches(['"', '\'']).to_owned()));
        let column = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let subject = subjects.iter().copied().find_map(column)?;
        Some(Header { names, delimiter, subject })
    }

    pub(super) fn has_one_column(&self) -> bool {
        self.names.len() == 1
    }
}

fn settings(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    builder
}

/// The rows after a header.
pub(super) struct Table<'a> {
    pub(super) header: Header,
    rows: csv::Reader<Lines<'a>>,
    record: ByteRecord,
}

/// Hands out a line at a time, so that it knows where each row starts and how long it has grown.
struct Lines<'a> {
    window: Window<'a>,
    delimiter: char,
    columns: usize,
    row_line: usize,
    row_bytes: usize,
    /// How much of the window's first line has been handed out.
    handed: usize,
    /// Whether the row so far has an odd number of quotes, and whether it has passed a line's end.
    has_open_quote: bool,
    has_line_end: bool,
}

impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if self.row_bytes == 0 {
                self.row_line = self.window.line();
                self.has_open_quote = false;
                self.has_line_end = false;
            }
            let ahead = self.window.ahead();
            let line = &ahead[..ahead.find('\n').map_or(ahead.len(), |end| end + 1)];
            let length = line.len();
            if self.row_bytes + length - self.handed > MAX_ITEM_BYTES {
                let cause = too_long("row");
                return Err(io::Error::other(format!(
                    "line {}: {cause}; is a quote left open?",
                    self.row_line
                )));
            }
            // The csv crate would close the quote here, with all later rows in its cell.
            if length == 0 && self.has_open_quote && self.has_line_end {
                let line = self.row_line;
                return Err(io::Error::other(format!("line {line}: a quote is left open")));
            }
            // A row whose first cell begins as a comment does is still a row.
            let is_row = line.starts_with(['#', '%'])
                && line.matches(self.delimiter).count() + 1 >= self.columns;
            let is_blank = self.row_bytes == 0 && length > 0 && content(line).is_none() && !is_row;
            let count =
                if is_blank { 0 } else { (&line.as_bytes()[self.handed..]).read(buffer)? };
            self.has_open_quote ^=
                buffer[..count].iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
            self.has_line_end |= buffer[..count].ends_with(b"\n");
            self.row_bytes += count;
            self.handed += count;
            if is_blank || self.handed == length {
                self.handed = 0;
                self.window.consume(length)?;
            }
            if !is_blank {
                return Ok(count);
            }
        }
    }
}

impl<'a> Table<'a> {
    /// `window` stands after the header.
    pub(super) fn new(header: Header, window: Window<'a>) -> Table<'a> {
        let delimiter = header.delimiter.into();
        let lines = Lines {
            window,
            delimiter,
            columns: header.names.len(),
            row_line: 0,
            row_bytes: 0,
            handed: 0,
            has_open_quote: false,
            has_line_end: false,
        };
        let rows = settings(header.delimiter).from_reader(lines);
        Table { header, rows, record: ByteRecord::new() }
    }

    /// The line that the next row starts on, and its cells.
    pub(super) fn next_cells(&mut self) -> io::Result<Option<(usize, Vec<String>)>> {
        let Header { names, subject, .. } = &self.header;
        loop {
            self.rows.get_mut().row_bytes = 0;
            if !self.rows.read_byte_record(&mut self.record)? {
                return Ok(None);
            }
            let cells = Vec::from_iter(
                self.record.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()),
            );
            // Tables that are joined repeat their header.
            if cells.get(*subject).map(|cell| cell.trim_matches(['\u{feff}', '"']))
                != Some(&names[*subject])
            {
                return Ok(Some((self.rows.get_ref().row_line, cells)));
            }
        }
    }

    pub(super) fn next(
        &mut self,
        rules: &dyn Rules,
        syntax: &ListSyntax,
    ) -> io::Result<Option<Item>> {
        let Some((line, mut cells)) = self.next_cells()? else { return Ok(None) };
        let Header { names, subject: position, .. } = &self.header;
        // A list may be joined to a table. A lone number is more likely a row that is cut short.
        if let [cell] = &cells[..]
            && cell.parse::<u64>().is_err()
            && let (Ok(key), tags) = syntax.cell(rules, cell)
        {
            return Ok(Some(Item::Position { line, tags, key: Ok(key) }));
        }
        let has_too_many = cells.iter().skip(names.len()).any(|cell| !cell.is_empty());
        let (key, operations) = match cells.get(*position) {
            Some(cell) if !has_too_many => syntax.cell(rules, cell),
            _ => {
                let cause =
                    format!("the row has {} cells, and the header {}", cells.len(), names.len());
                (Err(Error::Input(cause)), Vec::new())
            }
        };
        let named = names.iter().cloned().zip(cells.drain(..)).enumerate();
        let others = named.filter(|(column, _)| column != position).map(|(_, tag)| tag);
        Ok(Some(Item::Position { line, tags: others.chain(operations).collect(), key }))
    }
}
