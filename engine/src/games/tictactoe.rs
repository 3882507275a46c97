//! Tic-tac-toe, on a set of nine bits for each side.

use super::grid::{Grid, Stones};
use super::{move_by_text, set_bits};
use crate::rules::plain::{self, Square};
use crate::rules::{
    Capabilities, Diagram, Error, Game, Internal, Notation, Outcome, Recurrence, Result, Route,
    Side,
};

const GRID: Grid = Grid { columns: 3, rows: 3, starts: Side::White, rows_count_from_top: false };
/// In octal, a digit is a row.
const BOARD: u64 = 0o777;
const LINES: [u64; 8] = [0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124];

pub(super) struct TicTacToe;

/// The marks of X and O.
type Position = [u64; 2];

fn has_line(marks: u64) -> bool {
    LINES.iter().any(|line| line & !marks == 0)
}

fn validate(stones: Stones, turn: Option<Side>) -> Result<Position, String> {
    if has_line(stones[GRID.turn_by_count(stones, turn)? as usize] as u64) {
        return Err("a move was made after three stood in a row".into());
    }
    Ok(stones.map(|marks| marks as u64))
}

impl Game for TicTacToe {
    type Position = Position;
    type Move = Square;

    fn name(&self) -> String {
        "tictactoe".into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            moves_made: Some(|key| key[0].count_ones()),
            notation: Notation { move_length: Some(2), ..Notation::PGN },
            ..Capabilities::default()
        }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        [0, 0]
    }

    fn to_move(&self, [x, o]: &Position) -> Side {
        Side::BOTH[(x | o).count_ones() as usize % 2]
    }

    fn side_name(&self, side: Side) -> &'static str {
        ["X", "O"][side as usize]
    }

    fn moves(&self, &[x, o]: &Position, visit: impl FnMut(Square)) -> Result<()> {
        if !has_line(x) && !has_line(o) {
            set_bits(BOARD & !(x | o)).for_each(visit);
        }
        Ok(())
    }

    fn play(&self, position: &Position, &square: &Square) -> Position {
        let mut after = *position;
        after[self.to_move(position) as usize] |= 1 << square;
        after
    }

    fn outcome(&self, &[x, o]: &Position) -> Result<Option<Outcome>> {
        Ok(if has_line(x) || has_line(o) {
            Some(Outcome::Loss)
        } else {
            (x | o == BOARD).then_some(Outcome::Draw)
        })
    }

    /// The lines that are still open to each side.
    fn evaluate(&self, position: &Position) -> Result<i32> {
        let open = |side: Side| {
            LINES.iter().filter(|&line| line & position[!side as usize] == 0).count() as i32
        };
        Ok(open(self.to_move(position)) - open(!self.to_move(position)))
    }

    fn may_coincide(&self, _: &Square) -> bool {
        false
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::Never
    }

    fn images(&self, position: &Position, mut visit: impl FnMut(Position)) -> Result<()> {
        for moved in GRID.symmetries() {
            visit(position.map(|marks| set_bits(marks).map(|square| 1 << moved(square)).sum()));
        }
        Ok(())
    }

    fn key_words(&self) -> usize {
        1
    }

    fn encode(&self, [x, o]: &Position, key: &mut [u64]) {
        key[0] = x << 9 | o;
    }

    fn decode(&self, key: &[u64]) -> Position {
        [key[0] >> 9, key[0] & BOARD]
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        GRID.parse_whole(text)
            .and_then(|(stones, turn)| validate(stones, turn))
            .map_err(|cause| Error::position(text, cause))
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        GRID.write(position.map(u128::from), self.to_move(position), text);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Square> {
        move_by_text(self, position, text, |name| {
            GRID.why_illegal(position.map(u128::from), name, |_| "it is not legal")
        })
    }

    fn write_move(&self, _: &Position, &square: &Square, text: &mut String) {
        GRID.write_name(square, text);
    }

    fn route(&self, _: &Position, &square: &Square) -> Route {
        Route::new([square], [], None)
    }

    fn to_squares(&self, position: &Position) -> Result<plain::Position> {
        GRID.to_squares(position.map(u128::from), self.to_move(position))
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Position> {
        GRID.set_up(squares, 0, |stones| validate(stones, Some(squares.to_move)))
    }

    fn diagram(&self, position: &Position) -> Diagram {
        GRID.diagram(position.map(u128::from)).styled("marks").with_lines_of(3)
    }
}
