//! [`PieceGame`]: a game from two callables about single pieces.

use super::symmetries::Symmetries;
use super::{Answer, Board, Label, Move, Position, Square, find_move};
use crate::rules::{Diagram, Error, Game, Recurrence, Result, Route, Side};

/// The validity callable, as the generator of a piece's moves is handed it: whether the piece on
/// the first square may end its move on the second.
pub type Validity<'a> = &'a dyn Fn(&Board, Square, Square) -> bool;

/// A game whose rules are two callables about single pieces. The sides alternate, and a side with
/// no move has lost.
///
/// The generator is called for each piece of the side to move, and what it returns is legal: it is
/// for the generator to ask the validity callable. Moves with the same ends, captures and promotion
/// are one move, whatever their routes.
#[derive(Clone, Debug)]
pub struct PieceGame<V, M> {
    pub(crate) label: Label,
    start: Position,
    is_valid: V,
    moves_of: M,
    symmetries: Symmetries,
}

impl<V, M, A> PieceGame<V, M>
where
    V: Fn(&Board, Square, Square) -> bool,
    M: Fn(&Board, Square, Validity) -> A,
    A: Answer<Vec<Move>>,
{
    /// The game that starts from `board` with `first` to move.
    pub fn new(board: Board, first: Side, is_valid: V, moves_of: M) -> Self {
        PieceGame {
            label: Label::default(),
            start: Position::new(board, first),
            is_valid,
            moves_of,
            symmetries: Symmetries::default(),
        }
    }

    /// Sets the name that a stored tree records.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.label.name = name.into();
        self
    }

    /// Sets the callable that gives a position's [images](Game::images).
    #[must_use]
    pub fn with_images<I: Answer<Vec<Position>>>(
        self,
        images: impl Fn(&Position) -> I + Send + Sync + 'static,
    ) -> Self {
        PieceGame { symmetries: Symmetries::new(images), ..self }
    }

    /// Sets the version that a stored tree records.
    #[must_use]
    pub fn versioned(mut self, version: impl Into<String>) -> Self {
        self.label.version = version.into();
        self
    }
}

impl<V, M, A> Game for PieceGame<V, M>
where
    V: Fn(&Board, Square, Square) -> bool + Send + Sync,
    M: Fn(&Board, Square, Validity) -> A + Send + Sync,
    A: Answer<Vec<Move>>,
{
    type Position = Position;
    type Move = Move;

    fn name(&self) -> String {
        self.label.name.clone()
    }

    fn version(&self) -> String {
        self.label.version.clone()
    }

    fn is_parallel(&self) -> bool {
        self.label.is_parallel
    }

    fn start(&self) -> Position {
        self.start.clone()
    }

    fn to_move(&self, position: &Position) -> Side {
        position.to_move
    }

    fn moves(&self, position: &Position, mut visit: impl FnMut(Move)) -> Result<()> {
        let board = &position.board;
        let mut distinct = Vec::<Move>::new();
        for from in board.pieces(position.to_move) {
            let impossible = |cause| {
                Error::Rules(format!("in {position}, a move of {} {cause}", board.name(from)))
            };
            for mv in (self.moves_of)(board, from, &self.is_valid).into_result()? {
                let mv = mv.checked(board, from).map_err(impossible)?;
                if !distinct.iter().any(|other| other.is_same(&mv)) {
                    distinct.push(mv);
                }
            }
            distinct.drain(..).for_each(&mut visit);
        }
        Ok(())
    }

    fn play(&self, position: &Position, mv: &Move) -> Position {
        let mut next = Position::new(position.board, !position.to_move);
        mv.play(&mut next.board);
        next
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::EvenPlies
    }

    fn images(&self, position: &Position, visit: impl FnMut(Position)) -> Result<()> {
        self.symmetries.each_image(position, visit)
    }

    fn key_words(&self) -> usize {
        self.start.key_words()
    }

    fn encode(&self, position: &Position, key: &mut [u64]) {
        position.encode(key);
    }

    fn decode(&self, key: &[u64]) -> Position {
        self.start.decode(key)
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        self.start.parse(text)
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        text.push_str(&position.to_string());
    }

    /// The victims and the promotion may be left out while only one move fits.
    fn parse_move(&self, position: &Position, text: &str) -> Result<Move> {
        find_move(self, position, text, |full| full.split(['(', '=']).next().unwrap_or(full))
    }

    fn write_move(&self, position: &Position, mv: &Move, text: &mut String) {
        text.push_str(&mv.text(&position.board));
    }

    fn route(&self, _: &Position, mv: &Move) -> Route {
        Route::new(mv.path().iter().copied(), mv.captures().iter().copied(), mv.promotion())
    }

    fn audit(&self, position: &Position) -> Result<()> {
        let mut refused = None;
        self.moves(position, |mv| {
            if !(self.is_valid)(&position.board, mv.from(), mv.to()) {
                refused = Some(mv.text(&position.board));
            }
        })?;
        refused.map_or(Ok(()), |mv| {
            Err(Error::Rules(format!("{mv} is generated, but the validity callable refuses it")))
        })
    }

    fn to_squares(&self, position: &Position) -> Result<Position> {
        Ok(position.clone())
    }

    fn set_up(&self, squares: &Position) -> Result<Position> {
        self.start.check_parsed(squares.clone(), &squares.to_string())
    }

    fn diagram(&self, position: &Position) -> Diagram {
        position.board.diagram()
    }
}
