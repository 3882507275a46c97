//! Draughts, on bitboards: one set of rules, from which each [`Variant`] compiles its own game.

// From the bottom up: `board` has the geometry, `position` the pieces and their key, and `variant`
// what the kinds differ in. `generator` and `capture` make the moves, and `draws` ends long games.
// The rest convert positions and moves to other forms, or enumerate them.
mod bitboards;
mod board;
mod capture;
mod draws;
mod endings;
mod fen;
mod generator;
mod notation;
mod plain_board;
mod position;
mod position_set;
mod rows;
mod square;

mod variant;

use std::marker::PhantomData;

pub use bitboards::Bitboards;
pub use plain_board::{KING, MAN};
pub use position::{Move, Position};
pub use variant::{Brazilian, English, International, Pool, Russian, Variant};

#[doc(hidden)]
pub use crate::rules::capabilities::Endings;
use crate::rules::capabilities::EngineProtocol;
use crate::rules::{
    Capabilities, Cell, Columns, Diagram, Error, Game, Internal, Notation, Outcome, Recurrence,
    Result, Route, Side, Tension, plain,
};

/// A kind of draughts, as in `Draughts(Russian)`.
#[derive(Clone, Copy, Debug)]
pub struct Draughts<V>(pub V);

impl<V: Variant> Game for Draughts<V> {
    type Position = Position;
    type Move = Move;

    fn name(&self) -> String {
        V::LAWS.name.into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            pdn: Some(V::LAWS.pdn),
            notation: Notation {
                other_names: V::LAWS.other_names,
                readings: Some(notation::readings::<V>),
                ..Notation::default()
            },
            protocol: Some(EngineProtocol::Hub { variant: V::LAWS.hub_variant }),
            rows: Some(&rows::Rows::<V>(PhantomData)),
            endings: Some(&V::LAWS.board),
            stage: Some(|key| Position::decode(V::LAWS.board, key).stage()),
            draughts_board: Some(V::LAWS.board.size()),
            ..Capabilities::default()
        }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        let board = V::LAWS.board;
        Position::new(board.home(Side::White), board.home(Side::Black), 0, V::LAWS.starts)
    }

    fn to_move(&self, position: &Position) -> Side {
        position.turn
    }

    #[inline(always)]
    fn moves(&self, position: &Position, visit: impl FnMut(Move)) -> Result<()> {
        generator::moves::<V>(position, visit);
        Ok(())
    }

    #[inline(always)]
    fn play(&self, position: &Position, mv: &Move) -> Position {
        position.after(mv)
    }

    #[inline(always)]
    fn count_moves(&self, position: &Position) -> Result<u64> {
        Ok(generator::count::<V>(position))
    }

    #[inline]
    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        Ok((!generator::has_move::<V>(position)).then_some(Outcome::Loss))
    }

    /// Material in hundredths of a man, and a little for men in the other side's rows.
    fn evaluate(&self, position: &Position) -> Result<i32> {
        let king_bonus = if V::LAWS.kings_fly { 200 } else { 40 };
        let board = V::LAWS.board;
        let worth = |side| {
            let pieces = position.pieces(side);
            let kings = position.kings;
            let advanced = pieces & !kings & board.home(!side);
            (100 * pieces.count_ones()
                + king_bonus * (pieces & kings).count_ones()
                + 10 * advanced.count_ones()) as i32
        };
        Ok(worth(position.turn) - worth(!position.turn))
    }

    #[inline]
    fn tension(&self, position: &Position) -> Tension {
        if capture::capturers::<V>(position) == 0 { Tension::Quiet } else { Tension::Forced }
    }

    /// Larger captures come first, and then moves that crown a man.
    #[inline]
    fn urgency(&self, position: &Position, mv: &Move) -> u16 {
        2 * mv.captured.count_ones() as u16
            + u16::from(mv.crown != 0 && mv.from & position.kings == 0)
    }

    fn draw(&self, positions: &[Position]) -> Option<String> {
        draws::reason(V::LAWS.board, V::LAWS.draw_rules, positions)
    }

    /// A capture can run in a circle and end where it began. If two pieces can both do that over
    /// the same victims, their moves differ but leave the same position.
    #[inline(always)]
    fn may_coincide(&self, mv: &Move) -> bool {
        mv.from == mv.to
    }

    /// Its two ends fix the route of a capture that takes one piece.
    #[inline(always)]
    fn count_routes(&self, position: &Position, mv: &Move, _: Internal) -> u32 {
        if mv.captured & mv.captured.wrapping_sub(1) == 0 {
            return 1;
        }
        let mut routes = 0;
        capture::routes::<V>(position, mv.from, |found, _| routes += u32::from(found == *mv));
        routes
    }

    fn paths(&self, position: &Position, mv: &Move, _: Internal) -> Vec<Vec<u8>> {
        if mv.captured.count_ones() <= 1 {
            return vec![self.route(position, mv).path().into()];
        }
        let plain = |&bit: &u8| plain_board::plain_square(V::LAWS.board, 1 << bit) as u8;
        let mut paths = Vec::new();
        capture::routes::<V>(position, mv.from, |found, bits| {
            paths.extend((found == *mv).then(|| bits.iter().map(plain).collect()));
        });
        paths
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::EvenPlies
    }

    fn images(&self, position: &Position, mut visit: impl FnMut(Position)) -> Result<()> {
        visit(position.for_other_side(V::LAWS.board));
        Ok(())
    }

    /// The side that starts the game is to move.
    #[inline(always)]
    fn fold_key(&self, key: &mut [u64], _: Internal) -> Option<bool> {
        let position = self.decode(key);
        let is_exchanged = position.turn != V::LAWS.starts;
        if is_exchanged {
            self.encode(&position.for_other_side(V::LAWS.board), key);
        }
        Some(is_exchanged)
    }

    #[inline(always)]
    fn key_words(&self) -> usize {
        position::key_words(V::LAWS.board)
    }

    #[inline(always)]
    fn encode(&self, position: &Position, key: &mut [u64]) {
        position.encode(V::LAWS.board, key);
    }

    #[inline(always)]
    fn decode(&self, key: &[u64]) -> Position {
        Position::decode(V::LAWS.board, key)
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        fen::parse::<V>(text).map_err(|cause| Error::position(text, cause))
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        fen::write::<V>(position, text);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Move> {
        notation::parse::<V>(position, text).map_err(|cause| Error::bad_move(text, cause))
    }

    fn write_move(&self, position: &Position, mv: &Move, text: &mut String) {
        notation::write::<V>(position, mv, text);
    }

    fn route(&self, position: &Position, mv: &Move) -> Route {
        let plain = |square| plain_board::plain_square(V::LAWS.board, square);
        let is_crowned = mv.crown != 0 && position.kings & mv.from == 0;
        let path = notation::route::<V>(position, mv).into_iter().map(plain);
        Route::new(path, board::each_square(mv.captured).map(plain), is_crowned.then_some(KING))
    }

    fn to_squares(&self, position: &Position) -> Result<plain::Position> {
        plain_board::to_plain(V::LAWS.board, position)
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Position> {
        plain_board::from_plain(V::LAWS.board, squares)
    }

    fn columns(&self) -> Columns {
        Columns::new(
            &["white_men", "white_kings", "black_men", "black_kings"],
            &["white_men_bits", "white_kings_bits", "black_men_bits", "black_kings_bits"],
        )
        .with_captures()
    }

    fn measure(&self, position: &Position, values: &mut Vec<u64>) {
        let white = position.pieces(Side::White);
        let black = position.pieces(Side::Black);
        let kings = position.kings;
        let sets = [white & !kings, white & kings, black & !kings, black & kings];
        values.extend(sets.map(|set| u64::from(set.count_ones())));
        values.extend(sets.map(|set| V::LAWS.board.numbered(set)));
    }

    fn diagram(&self, position: &Position) -> Diagram {
        let board = V::LAWS.board;
        let cell = |square| {
            let piece = |side, symbols: [char; 2]| {
                let symbol = symbols[usize::from(position.kings & square != 0)];
                (position.pieces(side) & square != 0).then_some(Cell::Piece { side, symbol })
            };
            piece(Side::White, ['w', 'W']).or(piece(Side::Black, ['b', 'B'])).unwrap_or(Cell::Empty)
        };
        let row = |rank| {
            (0..board.size()).map(move |file| board.at(file, rank).map_or(Cell::Unused, cell))
        };
        let diagram =
            Diagram::new(board.size() as usize, (0..board.size()).rev().flat_map(row).collect())
                .styled("draughts");
        if V::LAWS.naming == square::Naming::Algebraic {
            return diagram;
        }
        let name = |place: usize| {
            if diagram.cells[place] == Cell::Unused {
                String::new()
            } else {
                (place / 2 + 1).to_string()
            }
        };
        Diagram { cell_names: (0..diagram.cells.len()).map(name).collect(), ..diagram }
            .named([""; 0], [""; 0])
    }
}
