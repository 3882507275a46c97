//! Chess, on cozy-chess. Only mate and stalemate end a line.

mod children;
mod evaluation;
mod material;
mod notation;
mod position;
mod setup;
mod symmetry;

use cozy_chess::{Board, Color, Piece, Square};
#[doc(hidden)]
pub use material::Material;
pub use position::Position;

use crate::rules::capabilities::EngineProtocol;
use crate::rules::{
    Capabilities, Cell, Columns, Diagram, Error, FileFormat, Game, Internal, Notation, Outcome,
    Recurrence, Result, Route, Side, Tension, plain,
};

/// The game of chess.
#[derive(Clone, Copy, Debug)]
pub struct Chess;

/// A chess move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(pub(crate) cozy_chess::Move);

fn side(color: Color) -> Side {
    Side::BOTH[color as usize]
}

fn color(side: Side) -> Color {
    Color::ALL[side as usize]
}

/// The square of the piece that a move takes.
#[inline]
fn victim(board: &Board, &Move(mv): &Move) -> Option<Square> {
    let is_en_passant = || board.pieces(Piece::Pawn).has(mv.from) && mv.from.file() != mv.to.file();
    match board.colors(!board.side_to_move()).has(mv.to) {
        true => Some(mv.to),
        false => is_en_passant().then(|| Square::new(mv.to.file(), mv.from.rank())),
    }
}

impl Game for Chess {
    type Position = Position;
    type Move = Move;

    fn name(&self) -> String {
        "chess".into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            protocol: Some(EngineProtocol::Uci),
            stage: Some(symmetry::stage),
            mate_proofs: true,
            notation: Notation {
                formats: &[FileFormat::Pgn, FileFormat::Epd],
                other_names: &["classical", "orthodox"],
                has_bare_numbers: true,
                has_tag_roster: true,
                ..Notation::PGN
            },
            ..Capabilities::default()
        }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        Position(Board::startpos())
    }

    fn to_move(&self, position: &Position) -> Side {
        side(position.0.side_to_move())
    }

    #[inline]
    fn moves(&self, position: &Position, mut visit: impl FnMut(Move)) -> Result<()> {
        position.0.generate_moves(|moves| {
            moves.into_iter().map(Move).for_each(&mut visit);
            false
        });
        Ok(())
    }

    #[inline]
    fn play(&self, position: &Position, mv: &Move) -> Position {
        let mut board = position.0.clone();
        board.play_unchecked(mv.0);
        Position(board)
    }

    #[inline]
    fn count_moves(&self, position: &Position) -> Result<u64> {
        let mut count = 0;
        position.0.generate_moves(|moves| {
            count += moves.len() as u64;
            false
        });
        Ok(count)
    }

    #[inline]
    fn outcome(&self, Position(board): &Position) -> Result<Option<Outcome>> {
        let end = if board.checkers().is_empty() { Outcome::Draw } else { Outcome::Loss };
        Ok((!board.generate_moves(|_| true)).then_some(end))
    }

    fn evaluate(&self, position: &Position) -> Result<i32> {
        Ok(evaluation::evaluate(&position.0))
    }

    fn tension(&self, Position(board): &Position) -> Tension {
        if board.checkers().is_empty() { Tension::Optional } else { Tension::Forced }
    }

    /// Most valuable victim first, and then least valuable attacker. A new queen adds to that.
    #[inline]
    fn urgency(&self, Position(board): &Position, mv: &Move) -> u16 {
        let rank = |square| board.piece_on(square).map_or(0, |piece| piece as u16);
        let capture =
            victim(board, mv).map_or(0, |victim| 8 * (rank(victim) + 1) - rank(mv.0.from));
        capture + 32 * u16::from(mv.0.promotion == Some(Piece::Queen))
    }

    /// Playouts are short, because random moves soon throw away any lead that a side has.
    fn playout_plies(&self) -> u32 {
        2
    }

    fn draw(&self, positions: &[Position]) -> Option<String> {
        let progress =
            |Position(board): &Position| (board.pieces(Piece::Pawn), board.occupied().len());
        let last = positions.last()?;
        if evaluation::has_insufficient_material(&last.0) {
            return Some("neither side has the pieces to mate".into());
        }
        let idle = positions
            .iter()
            .rev()
            .take_while(|position| progress(position) == progress(last))
            .count()
            - 1;
        (idle >= 100).then(|| "50 moves with no capture and no move of a pawn".into())
    }

    fn may_coincide(&self, _: &Move) -> bool {
        false
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::EvenPlies
    }

    fn images(&self, position: &Position, mut visit: impl FnMut(Position)) -> Result<()> {
        symmetry::each_image(position.key(), |image| visit(Position::from_key(&image)));
        Ok(())
    }

    #[inline]
    fn fold_key(&self, key: &mut [u64], _: Internal) -> Option<bool> {
        key.first_chunk_mut().map(symmetry::fold)
    }

    fn key_words(&self) -> usize {
        6
    }

    #[inline]
    fn encode(&self, position: &Position, key: &mut [u64]) {
        key.copy_from_slice(&position.key());
    }

    fn decode(&self, key: &[u64]) -> Position {
        Position::from_key(key)
    }

    #[inline]
    fn expand_key(&self, key: &[u64], children: &mut Vec<u64>, _: Internal) -> bool {
        children::expand(key, children);
        true
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        match text.trim() {
            "startpos" => Ok(self.start()),
            _ => setup::parse_fen(text).map_err(|cause| Error::position(text, cause)),
        }
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        setup::write_fen(position, text);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Move> {
        notation::parse(&position.0, text).map(Move).map_err(|cause| Error::bad_move(text, cause))
    }

    fn write_move(&self, position: &Position, mv: &Move, text: &mut String) {
        notation::write_uci(&position.0, mv.0, text);
    }

    fn san(&self, position: &Position, mv: &Move) -> Option<String> {
        Some(notation::san(&position.0, mv.0))
    }

    fn route(&self, Position(board): &Position, mv: &Move) -> Route {
        let path = [mv.0.from, notation::landing(board, mv.0)].map(|square| square as usize);
        Route::new(
            path,
            victim(board, mv).map(|square| square as usize),
            mv.0.promotion.map(|piece| piece as u8),
        )
    }

    fn to_squares(&self, position: &Position) -> Result<plain::Position> {
        setup::to_plain(position)
    }

    fn set_up(&self, squares: &plain::Position) -> Result<Position> {
        squares.expect_shape(8, 8, 2)?;
        setup::from_plain(squares).map_err(|cause| Error::Input(format!("bad board: {cause}")))
    }

    fn columns(&self) -> Columns {
        #[rustfmt::skip]
        let counts = &[
            "white_pawns", "white_knights", "white_bishops", "white_rooks", "white_queens",
            "black_pawns", "black_knights", "black_bishops", "black_rooks", "black_queens",
            "checkers",
        ];
        Columns::new(counts, &[]).with_captures()
    }

    fn measure(&self, Position(board): &Position, values: &mut Vec<u64>) {
        for color in Color::ALL {
            values.extend(
                Piece::ALL[..5]
                    .iter()
                    .map(|&piece| u64::from(board.colored_pieces(color, piece).len())),
            );
        }
        values.push(board.checkers().len().into());
    }

    fn diagram(&self, Position(board): &Position) -> Diagram {
        let cell = |square: Square| match board
            .piece_on(square.flip_rank())
            .zip(board.color_on(square.flip_rank()))
        {
            Some((piece, color)) => {
                Cell::Piece { side: side(color), symbol: setup::symbol(piece, color) }
            }
            None => Cell::Empty,
        };
        let is_in_check = !board.checkers().is_empty();
        let alert = match (is_in_check, board.generate_moves(|_| true)) {
            (true, true) => "check",
            (true, false) => "checkmate",
            (false, false) => "stalemate",
            (false, true) => "",
        };
        let king = board.king(board.side_to_move()).flip_rank() as usize;
        Diagram {
            alert,
            highlights: Vec::from_iter(is_in_check.then_some(king)),
            ..Diagram::new(8, Square::ALL.map(cell).into()).styled("chess")
        }
    }
}
