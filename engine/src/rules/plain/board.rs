//! The plain board: a rectangle of squares, its pieces, and its text.

use std::fmt;
use std::str::FromStr;

use crate::rules::{Cell, Diagram, Error, Result, Side};

/// The most squares on a [`Board`].
pub const MAX_SQUARES: usize = 128;

/// The most kinds of [`Piece`].
pub const MAX_KINDS: u8 = 15;

/// A square's number: `row * columns + column`, from 0 at White's left hand, which is a1.
pub type Square = usize;

/// A piece on a [`Board`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    side: Side,
    kind: u8,
}

impl Piece {
    /// # Panics
    /// If `kind` is not below [`MAX_KINDS`].
    pub const fn new(side: Side, kind: u8) -> Piece {
        assert!(kind < MAX_KINDS, "the kinds of piece are 0 to 14");
        Piece { side, kind }
    }

    /// Whose it is.
    pub const fn side(self) -> Side {
        self.side
    }

    /// What it is, from 0. The game gives the numbers their meaning.
    pub const fn kind(self) -> u8 {
        self.kind
    }

    /// Its letter: from `A` for White's kinds, and from `a` for Black's.
    pub(crate) fn symbol(self) -> char {
        char::from(self.kind + if self.side == Side::White { b'A' } else { b'a' })
    }
}

/// A rectangle of squares, each empty or with one piece.
///
/// As text it is its rows from the top, with `/` or white space between them: `.` for an empty
/// square, `A` to `O` for White's kinds and `a` to `o` for Black's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board {
    columns: u8,
    rows: u8,
    /// Zero if empty, and otherwise one more than twice the kind plus the side.
    pub(crate) codes: [u8; MAX_SQUARES],
}

impl Board {
    /// The bits that a code needs.
    pub(crate) const CODE_BITS: usize = 5;

    /// An empty board. A game that needs none may have one with no squares.
    pub fn new(columns: usize, rows: usize) -> Result<Board> {
        if columns.max(rows).max(columns.saturating_mul(rows)) > MAX_SQUARES {
            return Err(Error::Input(format!(
                "a board has at most {MAX_SQUARES} squares, not {columns}x{rows}"
            )));
        }
        let (columns, rows) =
            if columns * rows == 0 { (0, 0) } else { (columns as u8, rows as u8) };
        Ok(Board { columns, rows, codes: [0; MAX_SQUARES] })
    }

    /// Its width.
    pub fn columns(&self) -> usize {
        self.columns.into()
    }

    /// Its height.
    pub fn rows(&self) -> usize {
        self.rows.into()
    }

    /// Every square.
    pub fn squares(&self) -> std::ops::Range<Square> {
        0..self.columns() * self.rows()
    }

    /// The square at a column and row, both from 0, if it is on the board.
    pub fn square(&self, column: usize, row: usize) -> Option<Square> {
        (column < self.columns() && row < self.rows()).then(|| row * self.columns() + column)
    }

    /// The column and row of a square.
    pub fn coordinates(&self, square: Square) -> (usize, usize) {
        let columns = self.columns().max(1);
        (square % columns, square / columns)
    }

    /// The square so many columns to White's right and rows toward Black, if it is on the board.
    pub fn offset(&self, square: Square, columns: isize, rows: isize) -> Option<Square> {
        let (column, row) = self.coordinates(square);
        self.square(column.checked_add_signed(columns)?, row.checked_add_signed(rows)?)
    }

    /// The piece on a square. Off the board there is none.
    pub fn get(&self, square: Square) -> Option<Piece> {
        let code = self.codes.get(square)?.checked_sub(1)?;
        Some(Piece { side: if code % 2 == 0 { Side::White } else { Side::Black }, kind: code / 2 })
    }

    /// Puts a piece on a square, or clears it.
    ///
    /// # Panics
    /// If the square is off the board.
    pub fn set(&mut self, square: Square, piece: Option<Piece>) {
        assert!(self.squares().contains(&square), "square {square} is off the board");
        self.codes[square] = piece.map_or(0, |piece| 1 + 2 * piece.kind + piece.side as u8);
    }

    /// The squares of one side's pieces.
    pub fn pieces(&self, side: Side) -> impl Iterator<Item = Square> {
        self.squares()
            .filter(move |&square| self.get(square).is_some_and(|piece| piece.side == side))
    }

    /// A square's name: `c3`, or its number on a board with more columns than there are letters.
    pub fn name(&self, square: Square) -> String {
        let (column, row) = self.coordinates(square);
        if self.columns > 26 {
            square.to_string()
        } else {
            format!("{}{}", char::from(b'a' + column as u8), row + 1)
        }
    }

    /// The board as Black sees it: turned half round, with the colours exchanged.
    pub(crate) fn for_other_side(&self) -> Board {
        let mut turned = *self;
        for (from, to) in self.squares().zip(self.squares().rev()) {
            turned.set(to, self.get(from).map(|piece| Piece { side: !piece.side, ..piece }));
        }
        turned
    }

    pub(crate) fn diagram(&self) -> Diagram {
        let cell = |piece: Option<Piece>| {
            piece.map_or(Cell::Empty, |piece| Cell::Piece {
                side: piece.side,
                symbol: piece.symbol(),
            })
        };
        Diagram::new(
            self.columns(),
            self.reading_order().map(|square| cell(self.get(square))).collect(),
        )
    }

    /// The squares row by row from the top, as text and diagrams have them.
    #[doc(hidden)]
    pub fn reading_order(&self) -> impl Iterator<Item = Square> + use<> {
        let columns = self.columns();
        (0..self.rows()).rev().flat_map(move |row| row * columns..(row + 1) * columns)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, square) in self.reading_order().enumerate() {
            let slash = if place > 0 && square % self.columns() == 0 { "/" } else { "" };
            write!(f, "{slash}{}", self.get(square).map_or('.', Piece::symbol))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({self})")
    }
}

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Board> {
        let rows =
            || text.split(|c: char| c == '/' || c.is_whitespace()).filter(|row| !row.is_empty());
        let columns = rows().next().map_or(0, |row| row.chars().count());
        let mut board = Board::new(columns, rows().count())?;
        if rows().any(|row| row.chars().count() != columns) {
            return Err(Error::position(text, "its rows differ in length"));
        }
        for (square, symbol) in board.reading_order().zip(rows().flat_map(str::chars)) {
            let piece = match symbol {
                '.' => None,
                'A'..='O' => Some(Piece::new(Side::White, symbol as u8 - b'A')),
                'a'..='o' => Some(Piece::new(Side::Black, symbol as u8 - b'a')),
                _ => {
                    return Err(Error::position(
                        text,
                        format!("{symbol:?} on {} is no piece", board.name(square)),
                    ));
                }
            };
            board.set(square, piece);
        }
        Ok(board)
    }
}
