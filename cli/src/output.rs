//! Results, on standard output.

use std::fmt::{self, Display};
use std::io::{self, Write};

use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::prompt::Prompt;

/// Prints results as text or as JSON.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    json: bool,
    /// Whether the reader has gone, so that there is no point in printing more.
    pub(crate) is_closed: bool,
}

impl Output {
    pub(crate) fn new(json: bool) -> Output {
        Output { json, is_closed: false }
    }

    /// Where to talk with a person, so that standard output holds nothing but JSON if it is JSON.
    pub(crate) fn prompt(&self) -> Prompt {
        if self.json { Prompt::Stderr } else { Prompt::Stdout }
    }

    /// Prints a line of text, unless the output is JSON.
    pub(crate) fn remark(&mut self, text: &str) -> Result {
        if self.json { Ok(()) } else { self.print(&format!("{text}\n")) }
    }

    /// Prints one result. Its text ends in a newline, and its JSON is one line.
    pub(crate) fn print(&mut self, result: &(impl Display + Serialize)) -> Result {
        self.print_with(result, |result, f| write!(f, "{result}"))
    }

    /// Prints a result whose text is given by `write_text`, as that of a library's report is.
    pub(crate) fn print_with<T: Serialize>(
        &mut self,
        result: &T,
        write_text: impl Fn(&T, &mut fmt::Formatter<'_>) -> fmt::Result,
    ) -> Result {
        let mut stdout = io::BufWriter::new(io::stdout().lock());
        let written = if self.json {
            serde_json::to_writer(&mut stdout, result)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(stdout))
        } else {
            write!(stdout, "{}", fmt::from_fn(|f| write_text(result, f)))
        };
        match written.and_then(|()| stdout.flush()) {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                self.is_closed = true;
                Ok(())
            }
            written => written
                .map_err(|error| Failure::failed(format!("cannot print the result: {error}"))),
        }
    }
}

/// Where the text of a table's column stands.
#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left,
    Right,
}

/// Rows of text in columns, each line ending in a newline.
pub(crate) fn table<'a, Row: AsRef<[String]>>(
    columns: impl AsRef<[(&'a str, Align)]>,
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let columns = columns.as_ref();
    let titles = Vec::from_iter(columns.iter().map(|&(title, _)| title.to_owned()));
    let rows = Vec::from_iter(rows);
    let rows = || [&titles[..]].into_iter().chain(rows.iter().map(Row::as_ref));
    let width = |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..columns.len()).map(width));
    let line = |row: &[String]| {
        let cells =
            row.iter().zip(columns).zip(&widths).map(|((cell, (_, align)), &width)| match align {
                Align::Left => format!("{cell:<width$}"),
                Align::Right => format!("{cell:>width$}"),
            });
        format!("{}\n", Vec::from_iter(cells).join("  ").trim_end())
    };
    rows().map(line).collect()
}
