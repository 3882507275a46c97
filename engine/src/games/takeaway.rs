//! Take-away: take one to three from a heap, and whoever takes the last loses.

use super::move_by_text;
use crate::rules::{
    Capabilities, Cell, Columns, Diagram, Error, Game, Internal, Notation, Outcome, Recurrence,
    Result, Side,
};

const MAX_HEAP: u32 = 1_000_000;
/// A larger heap is not drawn.
const MAX_DRAWN: u32 = 100;
const TURNS: [&str; 2] = ["first", "second"];

pub(super) struct TakeAway;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    heap: u32,
    turn: Side,
}

impl Game for TakeAway {
    type Position = Position;
    type Move = u32;

    fn name(&self) -> String {
        "takeaway".into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { notation: Notation::PGN, ..Capabilities::default() }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        Position { heap: 21, turn: Side::White }
    }

    fn to_move(&self, position: &Position) -> Side {
        position.turn
    }

    fn side_name(&self, side: Side) -> &'static str {
        ["First", "Second"][side as usize]
    }

    fn moves(&self, position: &Position, visit: impl FnMut(u32)) -> Result<()> {
        (1..=position.heap.min(3)).for_each(visit);
        Ok(())
    }

    fn play(&self, position: &Position, taken: &u32) -> Position {
        Position { heap: position.heap - taken, turn: !position.turn }
    }

    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        Ok((position.heap == 0).then_some(Outcome::Win))
    }

    /// A heap of one more than a multiple of four is lost: whatever is taken, the opponent can
    /// leave such a heap again.
    fn evaluate(&self, position: &Position) -> Result<i32> {
        Ok(if position.heap % 4 == 1 { -100 } else { 100 })
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::EvenPlies
    }

    fn key_words(&self) -> usize {
        1
    }

    fn encode(&self, position: &Position, key: &mut [u64]) {
        key[0] = (position.turn as u64) << 32 | u64::from(position.heap);
    }

    fn decode(&self, key: &[u64]) -> Position {
        Position { heap: key[0] as u32, turn: Side::BOTH[(key[0] >> 32) as usize % 2] }
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        let (heap, turn) =
            text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), TURNS[0]));
        let heap = heap.parse().ok().filter(|&heap| heap <= MAX_HEAP);
        let turn = TURNS.iter().position(|name| name.eq_ignore_ascii_case(turn.trim()));
        Ok(Position {
            heap: heap.ok_or_else(|| {
                Error::position(text, format!("a heap is a number from 0 to {MAX_HEAP}"))
            })?,
            turn: Side::BOTH[turn
                .ok_or_else(|| Error::position(text, "the side to move is first or second"))?],
        })
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        *text += &format!("{} {}", position.heap, TURNS[position.turn as usize]);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<u32> {
        move_by_text(self, position, text, |_| {
            format!("take at least 1, and at most {}", position.heap.min(3))
        })
    }

    fn write_move(&self, _: &Position, taken: &u32, text: &mut String) {
        text.extend(char::from_digit(*taken, 10));
    }

    fn columns(&self) -> Columns {
        Columns::new(&["heap"], &[])
    }

    fn measure(&self, position: &Position, values: &mut Vec<u64>) {
        values.push(position.heap.into());
    }

    fn diagram(&self, &Position { heap, .. }: &Position) -> Diagram {
        let drawn = if heap <= MAX_DRAWN { heap as usize } else { 0 };
        let mut cells = vec![Cell::Tokens(1); drawn];
        cells.resize(drawn.next_multiple_of(10), Cell::Unused);
        Diagram {
            caption: format!("A heap of {heap}"),
            ..Diagram::new(10, cells).named([""; 0], [""; 0]).styled("heap")
        }
    }
}
