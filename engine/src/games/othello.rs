//! Othello, on bitboards. A forced pass is a ply. A small board lies in the middle of the usual one.

use std::sync::Arc;

use super::grid::{Grid, Stones, by_side};
use super::{dihedral, move_by_text, set_bits};
use crate::rules::plain::{self, Square};
use crate::rules::{
    Capabilities, Columns, Diagram, Error, FileFormat, Game, Internal, Notation, Outcome,
    Recurrence, Result, Route, Rules, Side,
};

const STANDARD_GRID: Grid =
    Grid { columns: 8, rows: 8, starts: Side::Black, rows_count_from_top: true };
const CENTRE: u64 = 0x0000_0018_1800_0000;
/// The bit of a key that tells the turn. It is a square of the centre, which is never empty, so the
/// set of occupied squares can spare it.
const TURN_BIT: u64 = 1 << 36;
/// Each line's step, and where a disc can be outflanked along it.
const LINES: [(u32, u64); 4] = [(1, INNER_FILES), (7, INNER_FILES), (9, INNER_FILES), (8, !0)];
const INNER_FILES: u64 = 0x7e7e_7e7e_7e7e_7e7e;

pub(super) fn open(size: Option<&str>) -> Result<Arc<dyn Rules>, String> {
    let side = match size {
        None | Some("8x8") => 8,
        Some("6x6") => 6,
        Some("4x4") => 4,
        Some(_) => return Err("its sizes are 4x4, 6x6 and 8x8".into()),
    };
    let grid = Grid { columns: side, rows: side, ..STANDARD_GRID };
    let bits = |squares: &[Square]| squares.iter().map(|&square| 1 << bit_of(grid, square)).sum();
    let board = bits(&Vec::from_iter(0..grid.points()));
    let corners = bits(&[0, side - 1, grid.points() - side, grid.points() - 1]);
    let x_squares =
        [side + 1, 2 * side - 2, grid.points() - 2 * side + 1, grid.points() - side - 2];
    Ok(Othello { grid, board, corners, x_squares: bits(&x_squares) }.into_rules())
}

struct Othello {
    grid: Grid,
    board: u64,
    corners: u64,
    /// Those diagonally next to the corners.
    x_squares: u64,
}

fn bit_of(grid: Grid, square: Square) -> usize {
    let margin = (8 - grid.columns) / 2;
    8 * (margin + square / grid.columns) + margin + square % grid.columns
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Position {
    own: u64,
    enemy: u64,
    turn: Side,
}

/// The bit of the new disc. None is a pass.
type Move = Option<u8>;

/// The unbroken runs of `enemy` that start beside `from`, both ways along a line.
#[inline(always)]
fn runs(from: u64, enemy: u64, step: u32) -> [u64; 2] {
    let mut up = enemy & from << step;
    let mut down = enemy & from >> step;
    up |= enemy & up << step;
    down |= enemy & down >> step;
    // From here on, two discs at a time.
    let pairs = enemy & enemy << step;
    for _ in 0..2 {
        up |= pairs & up << (2 * step);
        down |= pairs >> step & down >> (2 * step);
    }
    [up, down]
}

/// The empty squares from which `own` outflanks something.
#[inline]
fn placements(own: u64, enemy: u64) -> u64 {
    let ends = |step, inner| {
        let [up, down] = runs(own, enemy & inner, step);
        up << step | down >> step
    };
    LINES.into_iter().fold(0, |all, (step, inner)| all | ends(step, inner)) & !(own | enemy)
}

impl Position {
    /// The discs that a disc on `square` turns.
    #[inline]
    fn flips(&self, square: u8) -> u64 {
        LINES.into_iter().fold(0, |flips, (step, inner)| {
            let [up, down] = runs(1 << square, self.enemy & inner, step);
            let closed = |run: u64, beyond: u64| {
                std::hint::select_unpredictable(beyond & self.own == 0, 0, run)
            };
            flips | closed(up, up << step) | closed(down, down >> step)
        })
    }
}

impl Othello {
    #[inline]
    fn placements(&self, own: u64, enemy: u64) -> u64 {
        placements(own, enemy) & self.board
    }

    /// Whether the opponent has a move, so that a side without one passes and the game goes on.
    #[inline]
    fn must_pass(&self, position: &Position) -> bool {
        self.placements(position.enemy, position.own) != 0
    }

    /// The inverse of [`bit_of`].
    fn square(&self, bit: usize) -> Square {
        let margin = (8 - self.grid.columns) / 2;
        (bit / 8 - margin) * self.grid.columns + bit % 8 - margin
    }

    fn stones(&self, position: &Position) -> Stones {
        by_side(position.turn, [position.own, position.enemy])
            .map(|discs| set_bits(discs).map(|bit| 1 << self.square(bit)).sum())
    }

    fn validate(&self, stones: Stones, turn: Option<Side>) -> Result<Position, String> {
        let turn = turn.ok_or("the side to move, x or o, must follow the board")?;
        let [own, enemy]: [u64; 2] = by_side(turn, stones)
            .map(|discs| set_bits(discs as u64).map(|square| 1 << bit_of(self.grid, square)).sum());
        match set_bits(CENTRE & !(own | enemy)).next() {
            Some(bit) => Err(format!(
                "{} is empty, and the centre never is",
                self.grid.name(self.square(bit))
            )),
            None => Ok(Position { own, enemy, turn }),
        }
    }
}

impl Game for Othello {
    type Position = Position;
    type Move = Move;

    fn name(&self) -> String {
        match self.grid.columns {
            8 => "othello".into(),
            side => format!("othello-{side}x{side}"),
        }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            stage: Some(|key| (key[0] | TURN_BIT).count_zeros().into()),
            notation: Notation {
                formats: &[FileFormat::Pgn, FileFormat::Transcripts, FileFormat::Sgf(2)],
                other_names: &["reversi"],
                move_length: Some(2),
                omits_passes: true,
                has_bare_numbers: true,
                ..Notation::PGN
            },
            ..Capabilities::default()
        }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        Position { own: 1 << 27 | 1 << 36, enemy: 1 << 28 | 1 << 35, turn: Side::Black }
    }

    fn to_move(&self, position: &Position) -> Side {
        position.turn
    }

    #[inline]
    fn moves(&self, position: &Position, mut visit: impl FnMut(Move)) -> Result<()> {
        match self.placements(position.own, position.enemy) {
            0 if self.must_pass(position) => visit(None),
            squares => set_bits(squares).for_each(|square| visit(Some(square as u8))),
        }
        Ok(())
    }

    #[inline]
    fn play(&self, position: &Position, mv: &Move) -> Position {
        let (disc, flips) = mv.map_or((0, 0), |square| (1 << square, position.flips(square)));
        Position {
            own: position.enemy ^ flips,
            enemy: position.own | flips | disc,
            turn: !position.turn,
        }
    }

    #[inline]
    fn count_moves(&self, position: &Position) -> Result<u64> {
        Ok(match self.placements(position.own, position.enemy) {
            0 => self.must_pass(position).into(),
            squares => squares.count_ones().into(),
        })
    }

    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        let lead = position.own.count_ones() as i32 - position.enemy.count_ones() as i32;
        Ok((self.count_moves(position)? == 0).then(|| Outcome::of_lead(lead)))
    }

    /// Corners and mobility count for far more than discs. An X-square, diagonally next to an empty
    /// corner, counts against its owner, because it gives the corner away.
    fn evaluate(&self, &Position { own, enemy, .. }: &Position) -> Result<i32> {
        let open = self.corners & !(own | enemy);
        let x_squares = (open << 9 | open << 7 | open >> 7 | open >> 9) & self.x_squares;
        let count = |squares: u64| squares.count_ones() as i32;
        let worth = |own, enemy| {
            100 * count(own & self.corners) - 40 * count(own & x_squares)
                + 10 * count(self.placements(own, enemy))
                + count(own)
        };
        Ok(worth(own, enemy) - worth(enemy, own))
    }

    fn may_coincide(&self, _: &Move) -> bool {
        false
    }

    /// A pass adds no disc, so the discs do not tell the ply.
    fn recurrence(&self) -> Recurrence {
        Recurrence::EvenPlies
    }

    #[inline]
    fn images(&self, position: &Position, mut visit: impl FnMut(Position)) -> Result<()> {
        for [own, enemy] in dihedral::images([position.own, position.enemy]) {
            visit(Position { own, enemy, turn: position.turn });
        }
        Ok(())
    }

    fn key_words(&self) -> usize {
        2
    }

    /// The occupied squares with the turn, and then White's discs.
    #[inline]
    fn encode(&self, &Position { own, enemy, turn }: &Position, key: &mut [u64]) {
        key.copy_from_slice(&[
            (own | enemy) ^ (TURN_BIT * turn as u64),
            by_side(turn, [own, enemy])[0],
        ]);
    }

    #[inline]
    fn decode(&self, key: &[u64]) -> Position {
        let turn = Side::BOTH[usize::from(key[0] & TURN_BIT == 0)];
        let [own, enemy] = by_side(turn, [key[1], (key[0] | TURN_BIT) ^ key[1]]);
        Position { own, enemy, turn }
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        let parsed =
            self.grid.parse_whole(text).and_then(|(stones, turn)| self.validate(stones, turn));
        parsed.map_err(|cause| Error::position(text, cause))
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        self.grid.write(self.stones(position), position.turn, text);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Move> {
        move_by_text(self, position, text, |name| match name {
            "pass" => "only a side with no other move may pass".into(),
            _ => self.grid.why_illegal(self.stones(position), name, |_| "it turns no disc"),
        })
    }

    fn write_move(&self, _: &Position, mv: &Move, text: &mut String) {
        match *mv {
            Some(bit) => self.grid.write_name(self.square(bit.into()), text),
            None => text.push_str("pass"),
        }
    }

    fn route(&self, position: &Position, mv: &Move) -> Route {
        Route::new(
            mv.map(|bit| self.square(bit.into())),
            set_bits(mv.map_or(0, |bit| position.flips(bit))).map(|bit| self.square(bit)),
            None,
        )
    }

    fn to_squares(&self, position: &Position) -> Result<plain::Position> {
        self.grid.to_squares(self.stones(position), position.turn)
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Position> {
        self.grid.set_up(squares, 0, |stones| self.validate(stones, Some(squares.to_move)))
    }

    fn columns(&self) -> Columns {
        Columns::new(&["white_discs", "black_discs"], &[])
    }

    fn measure(&self, position: &Position, values: &mut Vec<u64>) {
        values.extend(
            by_side(position.turn, [position.own, position.enemy])
                .map(|discs| u64::from(discs.count_ones())),
        );
    }

    fn diagram(&self, position: &Position) -> Diagram {
        let [white, black] = self.stones(position).map(u128::count_ones);
        Diagram {
            caption: format!("Black has {black}, and White {white}"),
            ..self.grid.diagram(self.stones(position)).styled("othello")
        }
    }
}
