//! A position as something to draw, in a form that suits every game, and its drawing in plain text.

use std::fmt;

use super::Side;

/// A position as something to draw. Its `Display` is the board in plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagram {
    /// The family of boards and pieces that suits it, such as `chess`, or nothing for plain ones.
    pub look: &'static str,
    /// The cells in each row.
    pub columns: usize,
    /// Every cell, in reading order.
    pub cells: Vec<Cell>,
    /// What each column is called, from the left.
    pub column_names: Vec<String>,
    /// What each row is called, from the top.
    pub row_names: Vec<String>,
    /// What each cell is called, if not by its column and row.
    pub cell_names: Vec<String>,
    /// The cards that White and Black hold, in order.
    pub hands: [Vec<Card>; 2],
    /// What the board does not show, in a line, or nothing.
    pub caption: String,
    /// What a player must not miss, such as `check`, or nothing. Plain text leaves it out.
    pub alert: &'static str,
    /// The places among `cells` to draw the eye to: a king in check, or a winning line.
    pub highlights: Vec<usize>,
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
    /// A card lies here.
    Card(Card),
    /// So many tokens lie here, which are nobody's.
    Tokens(u8),
}

/// A card in a [`Diagram`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Card {
    /// Whose it is.
    pub side: Side,
    /// What stands for its owner in plain text.
    pub symbol: char,
    /// Its kind.
    pub name: &'static str,
    /// The numbers on its top, right, bottom and left.
    pub values: [u8; 4],
}

impl Card {
    /// A card with its `values` on its top, right, bottom and left.
    pub fn new(side: Side, symbol: char, name: &'static str, values: [u8; 4]) -> Card {
        Card { side, symbol, name, values }
    }
}

impl Diagram {
    /// A board of `cells` in reading order, `columns` to a row, with a1 at the bottom left.
    pub fn new(columns: usize, cells: Vec<Cell>) -> Diagram {
        Diagram {
            column_names: ('a'..='z').take(columns).map(String::from).collect(),
            row_names: (1..=cells.len().div_ceil(columns.max(1)))
                .rev()
                .map(|rank| rank.to_string())
                .collect(),
            columns,
            cells,
            look: "",
            cell_names: Vec::new(),
            hands: Default::default(),
            caption: String::new(),
            alert: "",
            highlights: Vec::new(),
        }
    }

    /// The place among its cells of a square of a [`Route`](crate::Route).
    pub fn cell_of(&self, square: usize) -> usize {
        let columns = self.columns.max(1);
        (self.cells.len() / columns).saturating_sub(square / columns + 1) * columns
            + square % columns
    }

    /// What a square of a [`Route`](crate::Route) is called.
    pub fn square_name(&self, square: usize) -> String {
        let cell = self.cell_of(square);
        let columns = self.columns.max(1);
        let parts = self.column_names.get(cell % columns).zip(self.row_names.get(cell / columns));
        self.cell_names
            .get(cell)
            .cloned()
            .or(parts.map(|(column, row)| format!("{column}{row}")))
            .unwrap_or_else(|| square.to_string())
    }

    /// The same in this [`look`](Diagram::look).
    pub fn styled(self, look: &'static str) -> Diagram {
        Diagram { look, ..self }
    }

    /// The same with every line of `length` pieces of one side highlighted.
    pub(crate) fn with_lines_of(mut self, length: usize) -> Diagram {
        let columns = self.columns;
        let side_at = |place: usize| match self.cells.get(place) {
            Some(Cell::Piece { side, .. }) => Some(*side),
            _ => None,
        };
        for start in (0..self.cells.len()).filter(|&place| side_at(place).is_some()) {
            for (down, across) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
                let place = |step: usize| {
                    let column = (start % columns).checked_add_signed(across * step as isize)?;
                    let place = (start / columns + down * step) * columns + column;
                    (column < columns && side_at(place) == side_at(start)).then_some(place)
                };
                self.highlights
                    .extend((0..length).map(place).collect::<Option<Vec<_>>>().unwrap_or_default());
            }
        }
        self.highlights.sort_unstable();
        self.highlights.dedup();
        self
    }

    /// The board from the other side.
    pub fn turned(mut self) -> Diagram {
        self.cells.reverse();
        self.highlights.iter_mut().for_each(|place| *place = self.cells.len() - 1 - *place);
        [&mut self.column_names, &mut self.row_names, &mut self.cell_names]
            .into_iter()
            .for_each(|names| names.reverse());
        self
    }

    /// The same with these names for its columns and rows.
    pub fn named(
        self,
        columns: impl IntoIterator<Item: ToString>,
        rows: impl IntoIterator<Item: ToString>,
    ) -> Diagram {
        Diagram {
            column_names: columns.into_iter().map(|name| name.to_string()).collect(),
            row_names: rows.into_iter().map(|name| name.to_string()).collect(),
            ..self
        }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [top, right, bottom, left] = self.values;
        write!(f, "{} {} {top}/{right}/{bottom}/{left}", self.symbol, self.name)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Cell::Unused => f.write_str(" "),
            Cell::Empty => f.write_str("."),
            Cell::Piece { symbol, .. } => symbol.fmt(f),
            Cell::Card(card) => write!(f, "{card} "),
            Cell::Tokens(count) => f.write_str(&"*".repeat(count.into())),
        }
    }
}

impl fmt::Display for Diagram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = Vec::from_iter(self.cells.iter().map(Cell::to_string));
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let line = |name: &str, cells: &[String]| {
            cells.iter().fold(format!("{name:>2} "), |line, cell| format!("{line} {cell:<width$}"))
        };
        let names = self.row_names.iter().map(String::as_str).chain(std::iter::repeat(""));
        let mut lines = Vec::from_iter(
            names.zip(cells.chunks(self.columns.max(1))).map(|(name, row)| line(name, row)),
        );
        lines.extend((!self.column_names.is_empty()).then(|| line("", &self.column_names)));
        // Where moves are written in numbers, a key to those stands beside the board.
        if self.column_names.is_empty() {
            for (line, names) in lines.iter_mut().zip(self.cell_names.chunks(self.columns.max(1))) {
                *line = names
                    .iter()
                    .fold(format!("{line}    "), |line, name| format!("{line}{name:>2}"));
            }
        }
        for hand in self.hands.iter().filter(|hand| !hand.is_empty()) {
            let cards = Vec::from_iter(
                (1..).zip(hand).map(|(place, card)| format!("{place}: {:<22}", card.to_string())),
            );
            lines.push(String::new());
            lines.extend(cards.chunks(4).map(<[String]>::concat));
        }
        lines.extend((!self.caption.is_empty()).then(|| self.caption.clone()));
        f.write_str(&Vec::from_iter(lines.iter().map(|line| line.trim_end())).join("\n"))
    }
}
