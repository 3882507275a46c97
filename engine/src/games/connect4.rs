//! Connect Four, on bitboards.
//!
//! Each column takes eight bits, from the bottom up. A column's top bits stay clear, so that no
//! line runs from one column into the next, and adding [`BOTTOM`] to the discs carries a one into
//! the lowest free cell of every column.
//!
//! A key is that sum, together with the discs of the side that moved last. A column that holds,
//! from the bottom, a disc of that side and two of the other is `1001` in binary: the leading one
//! gives the height, and the bits under it the colours.

use std::sync::Arc;

use super::grid::{Grid, Stones, by_side};
use super::{move_by_text, set_bits};
use crate::rules::plain::{self, Square};
use crate::rules::{
    Capabilities, Diagram, Error, Game, Internal, Notation, Outcome, Recurrence, Result, Route,
    Rules, Side,
};

const STANDARD_GRID: Grid =
    Grid { columns: 7, rows: 6, starts: Side::White, rows_count_from_top: false };
/// The lowest cell of each column.
const BOTTOM: u64 = 0x0101_0101_0101_0101;
/// Up, across, and the two diagonals.
const STEPS: [u32; 4] = [1, 8, 7, 9];

pub(super) fn open(size: Option<&str>) -> Result<Arc<dyn Rules>, String> {
    let grid = size.map_or(Ok(STANDARD_GRID), |size| STANDARD_GRID.sized(size, 4..=8, 4..=7))?;
    let bottom_of = |columns: usize| BOTTOM >> (8 * (8 - columns));
    let board = bottom_of(grid.columns) * ((1 << grid.rows) - 1);
    Ok(ConnectFour { grid, board, empty_key: bottom_of(grid.columns.max(7)) }.into_rules())
}

struct ConnectFour {
    grid: Grid,
    board: u64,
    /// A key has at least seven columns, whatever the board has.
    empty_key: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Position {
    /// The discs of the side that has just moved.
    last: u64,
    all: u64,
}

/// The bit where the disc comes to rest.
type Move = usize;

#[inline]
fn has_four(discs: u64) -> bool {
    let fours = |step: u32| {
        let pairs = discs & discs >> step;
        pairs & pairs >> (2 * step)
    };
    STEPS.into_iter().fold(0, |all, step| all | fours(step)) != 0
}

/// The places where one more disc would make four.
#[inline(always)]
fn threats(discs: u64) -> u64 {
    STEPS.into_iter().fold(0, |threats, step| {
        let before = discs << step & discs << (2 * step);
        let after = discs >> step & discs >> (2 * step);
        threats
            | before & (discs << (3 * step) | discs >> step)
            | after & (discs >> (3 * step) | discs << step)
    })
}

impl ConnectFour {
    /// The cells where a disc would come to rest. A game that is won has none.
    #[inline]
    fn landings(&self, position: &Position) -> u64 {
        if has_four(position.last) { 0 } else { (position.all + BOTTOM) & self.board }
    }

    /// The board's columns of `bits` in reverse order. Any past them stay.
    #[inline]
    fn mirrored(&self, bits: u64) -> u64 {
        let unused = 8 * (8 - self.grid.columns);
        bits.swap_bytes() >> unused | bits & !(u64::MAX >> unused)
    }

    fn square(&self, bit: usize) -> Square {
        bit % 8 * self.grid.columns + bit / 8
    }

    fn stones(&self, position: &Position) -> Stones {
        let discs = by_side(self.to_move(position), [position.all ^ position.last, position.last]);
        discs.map(|discs| set_bits(discs).map(|bit| 1 << self.square(bit)).sum())
    }

    /// The position with these stones, unless no game could lead to it.
    fn validate(&self, stones: Stones, turn: Option<Side>) -> Result<Position, String> {
        let discs = |stones: u128| {
            set_bits(self.board)
                .filter(|&bit| stones >> self.square(bit) & 1 == 1)
                .map(|bit| 1 << bit)
                .sum()
        };
        let [own, last]: [u64; 2] =
            by_side(self.grid.turn_by_count(stones, turn)?, stones.map(discs));
        let all = own | last;
        if let Some(bit) = set_bits(all & !(all << 1 | BOTTOM)).next() {
            return Err(format!("a disc in column {} has nothing under it", bit / 8 + 1));
        }
        let mut tops = set_bits(last & !(all >> 1)).peekable();
        if all != 0 && tops.peek().is_none() {
            return Err("the side that moved last has no disc on top".into());
        } else if has_four(own) || has_four(last) && tops.all(|top| has_four(last ^ 1 << top)) {
            return Err("a move was made after four stood in a row".into());
        }
        Ok(Position { last, all })
    }
}

/// The occupied squares of a key. Smearing each column's leading one downwards marks all under it.
#[inline]
fn discs(key: u64) -> u64 {
    let below = |bits: u64, shift: u32| bits >> shift & (BOTTOM * (0xff >> shift));
    [1, 2, 4].into_iter().fold(below(key, 1), |all, shift| all | below(all, shift))
}

impl Game for ConnectFour {
    type Position = Position;
    type Move = Move;

    fn name(&self) -> String {
        match self.grid {
            Grid { columns: 7, rows: 6, .. } => "connect4".into(),
            Grid { columns, rows, .. } => format!("connect4-{columns}x{rows}"),
        }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            moves_made: Some(|key| discs(key[0]).count_ones()),
            notation: Notation {
                move_length: Some(1),
                other_names: &["connect", "four", "4"],
                ..Notation::PGN
            },
            ..Capabilities::default()
        }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        Position { last: 0, all: 0 }
    }

    #[inline]
    fn to_move(&self, position: &Position) -> Side {
        Side::BOTH[position.all.count_ones() as usize % 2]
    }

    fn side_name(&self, side: Side) -> &'static str {
        ["X", "O"][side as usize]
    }

    #[inline]
    fn moves(&self, position: &Position, visit: impl FnMut(Move)) -> Result<()> {
        set_bits(self.landings(position)).for_each(visit);
        Ok(())
    }

    #[inline]
    fn play(&self, position: &Position, &bit: &Move) -> Position {
        let all = position.all | 1 << bit;
        Position { last: all ^ position.last, all }
    }

    #[inline]
    fn count_moves(&self, position: &Position) -> Result<u64> {
        Ok(self.landings(position).count_ones().into())
    }

    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        Ok(if has_four(position.last) {
            Some(Outcome::Loss)
        } else {
            (position.all == self.board).then_some(Outcome::Draw)
        })
    }

    /// Threats, and discs in the middle.
    fn evaluate(&self, position: &Position) -> Result<i32> {
        let middle =
            0xff << (8 * (self.grid.columns / 2)) | 0xff << (8 * ((self.grid.columns - 1) / 2));
        let worth = |discs| {
            (10 * (threats(discs) & self.board & !position.all).count_ones()
                + 3 * (discs & middle).count_ones()) as i32
        };
        Ok(worth(position.all ^ position.last) - worth(position.last))
    }

    fn may_coincide(&self, _: &Move) -> bool {
        false
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::Never
    }

    fn images(&self, position: &Position, mut visit: impl FnMut(Position)) -> Result<()> {
        visit(Position { last: self.mirrored(position.last), all: self.mirrored(position.all) });
        Ok(())
    }

    #[inline]
    fn fold_key(&self, key: &mut [u64], _: Internal) -> Option<bool> {
        key[0] = key[0].min(self.mirrored(key[0]));
        Some(false)
    }

    fn key_words(&self) -> usize {
        1
    }

    #[inline]
    fn encode(&self, position: &Position, key: &mut [u64]) {
        key[0] = (position.all + self.empty_key) | position.last;
    }

    #[inline]
    fn decode(&self, key: &[u64]) -> Position {
        let all = discs(key[0]);
        Position { last: key[0] & all, all }
    }

    #[inline(always)]
    fn expand_key(&self, key: &[u64], children: &mut Vec<u64>, _: Internal) -> bool {
        let position = self.decode(key);
        // The mover's discs take the place of the other side's. A new disc is the mover's, and has its
        // column's leading one above it.
        let turned = key[0] ^ position.all;
        let mut landings = self.landings(&position);
        children.extend((0..landings.count_ones()).map(|_| {
            let disc = landings & landings.wrapping_neg();
            landings ^= disc;
            turned | disc << 1
        }));
        true
    }

    #[inline(always)]
    fn wins_at_once(&self, key: &[u64], _: Internal) -> bool {
        let position = self.decode(key);
        threats(position.all ^ position.last) & self.landings(&position) != 0
    }

    /// A position may also be the columns played, as in `4453`.
    fn parse_position(&self, text: &str) -> Result<Position> {
        let columns = text.trim();
        if !columns.is_empty() && columns.bytes().all(|byte| byte.is_ascii_digit()) {
            let play =
                |position, column| Ok(self.play(&position, &self.parse_move(&position, column)?));
            let played: Result<_> = columns.matches(char::is_numeric).try_fold(self.start(), play);
            return played.map_err(|cause| Error::position(text, cause.to_string()));
        }
        let parsed =
            self.grid.parse_whole(text).and_then(|(stones, turn)| self.validate(stones, turn));
        parsed.map_err(|cause| Error::position(text, cause))
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        self.grid.write(self.stones(position), self.to_move(position), text);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Move> {
        move_by_text(self, position, text, |column| {
            match (1..=self.grid.columns).find(|number| number.to_string() == column) {
                Some(_) => format!("column {column} is full"),
                None => format!("a move is a column, from 1 to {}", self.grid.columns),
            }
        })
    }

    fn write_move(&self, _: &Position, &bit: &Move, text: &mut String) {
        text.push(char::from(b'1' + bit as u8 / 8));
    }

    fn route(&self, _: &Position, &bit: &Move) -> Route {
        Route::new([self.square(bit)], [], None)
    }

    fn to_squares(&self, position: &Position) -> Result<plain::Position> {
        self.grid.to_squares(self.stones(position), self.to_move(position))
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Position> {
        self.grid.set_up(squares, 0, |stones| self.validate(stones, Some(squares.to_move)))
    }

    fn diagram(&self, position: &Position) -> Diagram {
        self.grid
            .diagram(self.stones(position))
            .named(1..=self.grid.columns, [""; 0])
            .styled("connect4")
            .with_lines_of(4)
    }
}
