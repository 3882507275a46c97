//! Results, on standard output.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::prompt::Prompt;

/// Ends every text about a sampled tree.
pub(crate) const SAMPLED: &str =
    "This tree is sampled: its counts are not the game's, and its depths are upper bounds.";

/// Prints results as text or as JSON.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    json: bool,
}

impl Output {
    pub(crate) fn new(json: bool) -> Output {
        Output { json }
    }

    pub(crate) fn prompt(&self) -> Prompt {
        Prompt { is_aside: self.json }
    }

    /// Prints a line that JSON has as a field.
    pub(crate) fn remark(&mut self, text: &str) -> Result {
        if self.json { Ok(()) } else { self.print(&format!("{text}\n")) }
    }

    /// Prints one result. Its text ends in a newline, and its JSON is one line.
    pub(crate) fn print(&mut self, result: &(impl Display + Serialize)) -> Result {
        let mut stdout = io::BufWriter::new(io::stdout().lock());
        let written = if self.json {
            serde_json::to_writer(&mut stdout, result)
                .map_err(io::Error::from)
                .and_then(|()| writeln!(stdout))
        } else {
            write!(stdout, "{result}")
        };
        match written.and_then(|()| stdout.flush()) {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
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
pub(crate) fn table<const N: usize>(
    columns: [(&str, Align); N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let rows: Vec<_> =
        [columns.map(|(title, _)| title.to_owned())].into_iter().chain(rows).collect();
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells: [String; N] =
            std::array::from_fn(|column| match (columns[column].1, widths[column]) {
                (Align::Left, width) => format!("{:<width$}", row[column]),
                (Align::Right, width) => format!("{:>width$}", row[column]),
            });
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
