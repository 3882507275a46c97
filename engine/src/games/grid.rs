//! What games of stones on a rectangle share: their text, squares and diagrams.
//!
//! As text a board is its rows from the top, with `/` between them: `x` for the side that starts,
//! `o` for the other, and `.` for an empty point. The side to move follows.

use std::ops::RangeInclusive;

use crate::rules::plain::{self, Board, Piece, Square};
use crate::rules::{Cell, Diagram, Error, Result, Side, quoted};

/// White's and Black's stones. Bit n is [`Square`] n.
pub(super) type Stones = [u128; 2];

/// As in Go, no column is called i.
const LETTERS: &[u8] = b"abcdefghj";

/// A rectangular board, and the conventions of a game's text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    pub(super) columns: usize,
    pub(super) rows: usize,
    pub(super) starts: Side,
    /// Whether row 1 is the top one.
    pub(super) rows_count_from_top: bool,
}

impl Grid {
    /// This grid in a size such as `5x4`, columns first, which must lie within the two ranges.
    pub(super) fn sized(
        self,
        text: &str,
        columns: RangeInclusive<usize>,
        rows: RangeInclusive<usize>,
    ) -> Result<Grid, String> {
        let size = text
            .split_once('x')
            .and_then(|(columns, rows)| columns.parse().ok().zip(rows.parse().ok()));
        let size = size.filter(|size| columns.contains(&size.0) && rows.contains(&size.1));
        size.map(|(columns, rows)| Grid { columns, rows, ..self }).ok_or_else(|| {
            format!(
                "its sizes are {}x{} to {}x{}, columns first",
                columns.start(),
                rows.start(),
                columns.end(),
                rows.end()
            )
        })
    }

    #[inline]
    pub(super) const fn points(self) -> usize {
        self.columns * self.rows
    }

    /// Where each reflection and rotation takes a square: three of them, or seven on a square board.
    pub(super) fn symmetries(self) -> impl Iterator<Item = impl Fn(Square) -> Square + Copy> {
        let Grid { columns, rows, .. } = self;
        (1..if columns == rows { 8 } else { 4 }).map(move |symmetry| {
            move |square: Square| {
                let (row, column) = (square / columns, square % columns);
                let column = if symmetry & 1 == 0 { column } else { columns - 1 - column };
                let row = if symmetry & 2 == 0 { row } else { rows - 1 - row };
                if symmetry & 4 == 0 { row * columns + column } else { column * columns + row }
            }
        })
    }

    fn reading_order(self) -> impl Iterator<Item = Square> {
        (0..self.rows).rev().flat_map(move |row| row * self.columns..(row + 1) * self.columns)
    }

    fn row_number(self, row: usize) -> usize {
        if self.rows_count_from_top { self.rows - row } else { row + 1 }
    }

    pub(super) fn write_name(self, square: Square, text: &mut String) {
        text.push(char::from(LETTERS[square % self.columns]));
        text.push(char::from(b'0' + self.row_number(square / self.columns) as u8));
    }

    pub(super) fn name(self, square: Square) -> String {
        let mut name = String::new();
        self.write_name(square, &mut name);
        name
    }

    /// The inverse of [`Grid::name`].
    pub(super) fn square(self, name: &str) -> Result<Square, String> {
        (0..self.points()).find(|&square| self.name(square).eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let last = char::from(LETTERS[self.columns - 1]);
                format!(
                    "{} is not on the board, which runs from a1 to {last}{}",
                    quoted(name),
                    self.rows
                )
            },
        )
    }

    /// Why no stone may go to `name`: it is off the board, or taken, or else what `game_reason`
    /// says.
    pub(super) fn why_illegal(
        self,
        stones: Stones,
        name: &str,
        game_reason: impl FnOnce(Square) -> &'static str,
    ) -> String {
        match self.square(name) {
            Ok(square) if owner(stones, square).is_some() => format!("{name} is taken"),
            Ok(square) => game_reason(square).into(),
            Err(cause) => cause,
        }
    }

    fn symbol(self, side: Side) -> char {
        if side == self.starts { 'x' } else { 'o' }
    }

    pub(super) fn write(self, stones: Stones, turn: Side, text: &mut String) {
        for row in (0..self.rows).rev() {
            let squares = row * self.columns..(row + 1) * self.columns;
            text.extend(
                squares.map(|square| owner(stones, square).map_or('.', |side| self.symbol(side))),
            );
            text.push(if row > 0 { '/' } else { ' ' });
        }
        text.push(self.symbol(turn));
    }

    /// Reads a board, the side to move if it is there, and the words that follow.
    pub(super) fn parse(self, text: &str) -> Result<(Stones, Option<Side>, Vec<String>), String> {
        let text = text.trim().trim_end_matches(';').to_lowercase();
        let mut words = text.split_whitespace().peekable();
        let board = words.next().unwrap_or_default();
        let lengths = Vec::from_iter(board.split('/').map(|row| row.chars().count()));
        if lengths != vec![self.columns; self.rows] && lengths != [self.points()] {
            return Err(format!(
                "the board is {} rows of {}, with / between them",
                self.rows, self.columns
            ));
        }
        let side = |word: &str| match word {
            "x" => Some(self.starts),
            "o" => Some(!self.starts),
            "b" if self.starts == Side::Black => Some(Side::Black),
            "w" if self.starts == Side::Black => Some(Side::White),
            _ => None,
        };
        let mut stones = [0; 2];
        for (square, symbol) in self.reading_order().zip(board.matches(|symbol| symbol != '/')) {
            match side(symbol) {
                Some(side) => stones[side as usize] |= 1 << square,
                None if matches!(symbol, "." | "-" | "_") => {}
                None => {
                    return Err(format!(
                        "{symbol:?} on {} is not x, o or a dot",
                        self.name(square)
                    ));
                }
            }
        }
        let turn = words.next_if(|word| side(word).is_some()).and_then(side);
        Ok((stones, turn, words.take(8).map(String::from).collect()))
    }

    /// [`Grid::parse`], where nothing may follow the side to move.
    pub(super) fn parse_whole(self, text: &str) -> Result<(Stones, Option<Side>), String> {
        let (stones, turn, rest) = self.parse(text)?;
        rest.first().map_or(Ok((stones, turn)), |word| {
            Err(format!("after the board comes x or o alone, not {}", quoted(word)))
        })
    }

    /// Whose turn it is where each move adds one stone. It must be `claimed`, if that is given.
    pub(super) fn turn_by_count(
        self,
        stones: Stones,
        claimed: Option<Side>,
    ) -> Result<Side, String> {
        let [x, o] = [self.starts, !self.starts].map(|side| stones[side as usize].count_ones());
        let turn = match x.checked_sub(o) {
            Some(0) => self.starts,
            Some(1) => !self.starts,
            _ => {
                return Err(format!(
                    "x starts and the sides take turns, so they cannot have {x} and {o}"
                ));
            }
        };
        if claimed.is_some_and(|claimed| claimed != turn) {
            return Err(format!("with {x} x and {o} o, the turn is {}'s", self.symbol(turn)));
        }
        Ok(turn)
    }

    pub(super) fn to_squares(self, stones: Stones, turn: Side) -> Result<plain::Position> {
        let mut board = Board::new(self.columns, self.rows)?;
        board.squares().for_each(|square| {
            board.set(square, owner(stones, square).map(|side| Piece::new(side, 0)))
        });
        Ok(plain::Position::new(board, turn))
    }

    /// Checks the shape and the pieces of a plain position, and gives its stones to `validate`,
    /// which makes the game's own position of them.
    pub(super) fn set_up<P>(
        self,
        given: &plain::Position,
        extra_bytes: usize,
        validate: impl FnOnce(Stones) -> Result<P, String>,
    ) -> Result<P> {
        given.expect_shape(self.columns, self.rows, extra_bytes)?;
        let is_strange =
            |&square: &Square| given.board.get(square).is_some_and(|piece| piece.kind() != 0);
        match given.board.squares().find(is_strange) {
            Some(square) => Err(format!("the piece on {} is not of kind 0", self.name(square))),
            None => validate(
                Side::BOTH.map(|side| given.board.pieces(side).map(|square| 1 << square).sum()),
            ),
        }
        .map_err(|cause| Error::Input(format!("bad board: {cause}")))
    }

    pub(super) fn diagram(self, stones: Stones) -> Diagram {
        let cell = |square| {
            owner(stones, square)
                .map_or(Cell::Empty, |side| Cell::Piece { side, symbol: self.symbol(side) })
        };
        Diagram::new(self.columns, self.reading_order().map(cell).collect()).named(
            LETTERS[..self.columns].iter().map(|&letter| char::from(letter)),
            (0..self.rows).rev().map(|row| self.row_number(row)),
        )
    }
}

fn owner(stones: Stones, square: Square) -> Option<Side> {
    Side::BOTH.into_iter().find(|&side| stones[side as usize] >> square & 1 == 1)
}

/// Reorders a pair from the mover's and the opponent's to White's and Black's. It is its own
/// inverse.
#[inline(always)]
pub(super) fn by_side<T>(turn: Side, [first, second]: [T; 2]) -> [T; 2] {
    if turn == Side::White { [first, second] } else { [second, first] }
}
