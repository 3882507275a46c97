use std::fmt;

use crate::Side;

/// A position as something to draw. Its `Display` is the board in plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagram {
    /// The cells in each row.
    pub columns: usize,
    /// Every cell, in reading order.
    pub cells: Vec<Cell>,
}

/// One cell of a [`Diagram`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cell {
    /// No piece ever stands here, as on a light square in draughts.
    Unused,
    /// No piece stands here now.
    Empty,
    /// A piece stands here.
    Piece {
        /// Whose it is.
        side: Side,
        /// What stands for it in plain text.
        symbol: char,
    },
}

impl Diagram {
    /// A board of `cells` in reading order, `columns` to a row.
    pub fn new(columns: usize, cells: Vec<Cell>) -> Diagram {
        Diagram { columns, cells }
    }
}

impl fmt::Display for Diagram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.cells.chunks(self.columns.max(1));
        for (rank, row) in (1..=rows.len()).rev().zip(rows) {
            let mut line = format!("{rank:>2} ");
            for cell in row {
                line.push(' ');
                line.push(match *cell {
                    Cell::Unused => ' ',
                    Cell::Empty => '.',
                    Cell::Piece { symbol, .. } => symbol,
                });
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        f.write_str("   ")?;
        ('a'..='z').take(self.columns).try_for_each(|file| write!(f, " {file}"))
    }
}
