//! Go, with area scoring, no suicide and simple ko. Two passes in a row end the game.

mod board;

use std::sync::Arc;

use self::board::{Board, Points, each_point};
use super::grid::{Grid, Stones, by_side};
use super::move_by_text;
use crate::rules::packing::{Packer, Unpacker};
use crate::rules::plain::{self, Square};
use crate::rules::{
    Capabilities, Columns, Diagram, Error, FileFormat, Game, Internal, Notation, Outcome,
    Recurrence, Result, Route, Rules, Side, quoted,
};

const STANDARD_GRID: Grid =
    Grid { columns: 9, rows: 9, starts: Side::Black, rows_count_from_top: false };

/// The settings are a size, a komi or both: `9x9-komi7.5`.
pub(super) fn open(settings: Option<&str>) -> Result<Arc<dyn Rules>, String> {
    let settings = settings.unwrap_or("9x9");
    let (size, komi) = match settings.strip_prefix("komi") {
        Some(komi) => ("9x9", komi),
        None => settings.split_once("-komi").unwrap_or((settings, "0")),
    };
    let grid = STANDARD_GRID.sized(size, 2..=9, 2..=9)?;
    let halves = komi
        .parse::<f64>()
        .ok()
        .map(|komi| 2.0 * komi)
        .filter(|halves| halves.fract() == 0.0 && halves.abs() <= 200.0);
    let half_komi =
        halves.ok_or("komi is a multiple of 0.5 from -100 to 100, as in go-9x9-komi7.5")? as i32;
    Ok(Go { grid, board: Board::new(grid), half_komi }.into_rules())
}

struct Go {
    grid: Grid,
    board: Board,
    /// What White is given, in half points.
    half_komi: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Position {
    own: Points,
    enemy: Points,
    turn: Side,
    /// How many passes in a row led here.
    passes: u8,
    /// The point that is forbidden for one turn, because a stone there would retake a ko.
    ko: Option<u8>,
}

/// None is a pass.
type Move = Option<u8>;

impl Position {
    fn stones(&self) -> Stones {
        by_side(self.turn, [self.own, self.enemy])
    }
}

impl Go {
    #[inline]
    fn empty(&self, position: &Position) -> Points {
        self.board.points & !(position.own | position.enemy)
    }

    /// The enemy stones that `stone` would capture. The flood fill is skipped where every enemy
    /// stone beside it has a liberty of its own.
    #[inline]
    fn captures(&self, position: &Position, stone: Points) -> Points {
        let empty = self.empty(position) ^ stone;
        let threatened =
            self.board.neighbours(stone) & position.enemy & !self.board.neighbours(empty);
        if threatened == 0 { 0 } else { self.board.without_liberties(position.enemy, empty) }
    }

    fn is_suicide(&self, position: &Position, stone: Points) -> bool {
        let group = self.board.connected(stone, position.own | stone);
        self.board.neighbours(group) & self.empty(position) & !stone == 0
            && self.captures(position, stone) == 0
    }

    /// Whether a stone at `point` would take one stone, and could be taken back at once.
    fn is_ko(&self, position: &Position, point: u8) -> bool {
        let stone = 1 << point;
        self.empty(position) & stone != 0
            && self.board.neighbours(stone) & !position.enemy == 0
            && self.captures(position, stone).is_power_of_two()
    }

    /// The lead of the side to move, in half points.
    fn lead(&self, &Position { own, enemy, turn, .. }: &Position) -> i32 {
        let komi = if turn == Side::White { self.half_komi } else { -self.half_komi };
        2 * (self.board.area(own, enemy) - self.board.area(enemy, own)) + komi
    }

    /// The position with these parts, unless the rules forbid it.
    fn validate(
        &self,
        stones: Stones,
        turn: Side,
        passes: u8,
        ko: Option<u8>,
    ) -> Result<Position, String> {
        let [own, enemy] = by_side(turn, stones);
        let position = Position { own, enemy, turn, passes, ko };
        let dead = stones.map(|stones| self.board.without_liberties(stones, self.empty(&position)));
        if let Some(square) = each_point(dead[0] | dead[1]).next() {
            return Err(format!("the group at {} has no liberty", self.grid.name(square)));
        }
        match ko {
            _ if passes > 2 => Err("the game ends at the second pass".into()),
            Some(point) if usize::from(point) >= self.grid.points() => {
                Err("the ko is off the board".into())
            }
            Some(_) if passes > 0 => Err("a pass ends a ko".into()),
            Some(point) if !self.is_ko(&position, point) => {
                Err(format!("there is no ko at {}", self.grid.name(point.into())))
            }
            _ => Ok(position),
        }
    }

    fn parse(&self, text: &str) -> Result<Position, String> {
        let (stones, turn, rest) = self.grid.parse(text)?;
        let turn = turn.ok_or("the side to move, x or o, must follow the board")?;
        let word = |place: usize, default| rest.get(place).map_or(default, String::as_str);
        let ko = Some(word(0, "-"))
            .filter(|&name| name != "-")
            .map(|name| self.grid.square(name))
            .transpose()?;
        let passes = word(1, "0").parse().map_err(|_| "the passes in a row are 0, 1 or 2")?;
        match rest.get(2) {
            Some(word) => Err(format!("{} follows the passes", quoted(word))),
            None => self.validate(stones, turn, passes, ko.map(|square| square as u8)),
        }
    }
}

impl Game for Go {
    type Position = Position;
    type Move = Move;

    fn name(&self) -> String {
        let komi = if self.half_komi == 0 {
            String::new()
        } else {
            format!("-komi{}", f64::from(self.half_komi) / 2.0)
        };
        format!("go-{}x{}{komi}", self.grid.columns, self.grid.rows)
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            notation: Notation {
                formats: &[FileFormat::Pgn, FileFormat::Sgf(1)],
                move_length: Some(2),
                ..Notation::PGN
            },
            ..Capabilities::default()
        }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        Position { own: 0, enemy: 0, turn: Side::Black, passes: 0, ko: None }
    }

    fn to_move(&self, position: &Position) -> Side {
        position.turn
    }

    #[inline]
    fn moves(&self, position: &Position, mut visit: impl FnMut(Move)) -> Result<()> {
        if position.passes < 2 {
            let empty = self.empty(position);
            let enclosed =
                each_point(empty & !self.board.neighbours(empty)).map(|square| 1 << square);
            let suicides: Points = enclosed.filter(|&stone| self.is_suicide(position, stone)).sum();
            let legal = empty & !suicides & !position.ko.map_or(0, |point| 1 << point);
            each_point(legal).for_each(|square| visit(Some(square as u8)));
            visit(None);
        }
        Ok(())
    }

    #[inline]
    fn play(&self, position: &Position, mv: &Move) -> Position {
        let &Position { own, enemy, turn, passes, .. } = position;
        let Some(stone) = mv.map(|point| 1 << point) else {
            return Position { own: enemy, enemy: own, turn: !turn, passes: passes + 1, ko: None };
        };
        let captures = self.captures(position, stone);
        let is_ko = captures.is_power_of_two() && self.board.neighbours(stone) & !enemy == 0;
        let ko = is_ko.then(|| captures.trailing_zeros() as u8);
        Position { own: enemy ^ captures, enemy: own | stone, turn: !turn, passes: 0, ko }
    }

    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        Ok((position.passes >= 2).then(|| Outcome::of_lead(self.lead(position))))
    }

    /// The score as it stands, and a little for each liberty.
    fn evaluate(&self, position: &Position) -> Result<i32> {
        let liberties =
            |stones| (self.board.neighbours(stones) & self.empty(position)).count_ones() as i32;
        Ok(5 * self.lead(position) + 2 * (liberties(position.own) - liberties(position.enemy)))
    }

    fn may_coincide(&self, _: &Move) -> bool {
        false
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::EvenPlies
    }

    fn images(&self, position: &Position, mut visit: impl FnMut(Position)) -> Result<()> {
        for moved in self.grid.symmetries() {
            let [own, enemy] = [position.own, position.enemy]
                .map(|stones| each_point(stones).map(|point| 1 << moved(point)).sum());
            let ko = position.ko.map(|point| moved(point.into()) as u8);
            visit(Position { own, enemy, ko, ..*position });
        }
        Ok(())
    }

    fn key_words(&self) -> usize {
        (10 + 2 * self.grid.points()).div_ceil(64)
    }

    /// The turn, the passes, the ko, and each side's stones. A field has at most 64 bits, so the
    /// stones go in two halves.
    fn encode(&self, position: &Position, key: &mut [u64]) {
        let mut packer = Packer::new(key);
        let low = self.grid.points() / 2;
        packer.put(position.turn as u8, 1);
        packer.put(position.passes, 2);
        packer.put(position.ko.map_or(0, |point| point + 1), 7);
        for stones in position.stones() {
            packer.put((stones >> low) as u64, self.grid.points() - low);
            packer.put(stones as u64 & ((1 << low) - 1), low);
        }
    }

    fn decode(&self, key: &[u64]) -> Position {
        let mut unpacker = Unpacker::new(key);
        let low = self.grid.points() / 2;
        let [turn, passes, ko] = [1, 2, 7].map(|bits| unpacker.take(bits) as u8);
        let stones = [(); 2].map(|()| {
            Points::from(unpacker.take(self.grid.points() - low)) << low
                | Points::from(unpacker.take(low))
        });
        let turn = Side::BOTH[usize::from(turn)];
        let [own, enemy] = by_side(turn, stones);
        Position { own, enemy, turn, passes, ko: ko.checked_sub(1) }
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        self.parse(text).map_err(|cause| Error::position(text, cause))
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        self.grid.write(position.stones(), position.turn, text);
        text.push(' ');
        match position.ko {
            Some(point) => self.grid.write_name(point.into(), text),
            None => text.push('-'),
        }
        text.extend([' ', char::from(b'0' + position.passes)]);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Move> {
        let cause = |square| {
            if position.ko == Some(square as u8) {
                "it takes a ko back at once"
            } else {
                "it is suicide"
            }
        };
        move_by_text(self, position, text, |name| {
            self.grid.why_illegal(position.stones(), name, cause)
        })
    }

    fn write_move(&self, _: &Position, mv: &Move, text: &mut String) {
        match *mv {
            Some(point) => self.grid.write_name(point.into(), text),
            None => text.push_str("pass"),
        }
    }

    fn route(&self, position: &Position, mv: &Move) -> Route {
        Route::new(
            mv.map(Square::from),
            each_point(mv.map_or(0, |point| self.captures(position, 1 << point))),
            None,
        )
    }

    fn to_squares(&self, position: &Position) -> Result<plain::Position> {
        let extra = [position.ko.map_or(0, |point| point + 1), position.passes];
        self.grid.to_squares(position.stones(), position.turn)?.with_extra(&extra)
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Position> {
        let extra = squares.extra();
        self.grid.set_up(squares, 2, |stones| {
            self.validate(stones, squares.to_move, extra[1], extra[0].checked_sub(1))
        })
    }

    fn columns(&self) -> Columns {
        Columns::new(&["white_stones", "black_stones", "passes"], &[])
    }

    fn measure(&self, position: &Position, values: &mut Vec<u64>) {
        values.extend(position.stones().map(|stones| u64::from(stones.count_ones())));
        values.push(position.passes.into());
    }

    fn diagram(&self, position: &Position) -> Diagram {
        let [white, black] = position.stones();
        let score = f64::from(2 * self.board.area(white, black) + self.half_komi) / 2.0;
        let mut caption = format!("Black has {}, and White {score}", self.board.area(black, white));
        caption
            .extend(position.ko.map(|point| format!("; a ko at {}", self.grid.name(point.into()))));
        caption.extend((position.passes == 1).then_some("; another pass ends the game"));
        Diagram { caption, ..self.grid.diagram(position.stones()).styled("go") }
    }
}
