//! [`PositionGame`]: a game from one callable about the whole position.

use std::borrow::Cow;
use std::sync::Arc;

use super::symmetries::Symmetries;
use super::{Answer, Label, Position, find_move};
use crate::rules::{Diagram, Error, Game, Outcome, Result, Side};

/// A move of a [`PositionGame`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Turn {
    /// A number of the game's choosing, which differs among the moves of one position.
    pub code: u32,
    /// The position after it. Its side to move is not changed for it, so a move may keep the turn.
    pub next: Position,
}

type Callable<T> = Arc<dyn Fn(&Position) -> Result<T> + Send + Sync>;
type Print = Arc<dyn Fn(&Position) -> String + Send + Sync>;
type Parse = Arc<dyn Fn(&str) -> Result<Position> + Send + Sync>;
type PrintMove = Arc<dyn Fn(&Position, u32) -> String + Send + Sync>;

/// A game whose rules are one callable from a position to its moves. A move may do anything: drop
/// a piece, pass, change the extra bytes, or keep the turn.
///
/// ```
/// use plytree_engine::callables::{Board, Position, PositionGame, Turn};
/// use plytree_engine::{Game, Side};
///
/// // Take one or two from a heap of five.
/// let start = Position::new(Board::new(0, 0)?, Side::White).with_extra(&[5])?;
/// let game = PositionGame::new(start, |position: &Position| {
///     Vec::from_iter((1..=position.extra()[0].min(2)).map(|taken| {
///         let mut next = position.clone();
///         next.extra_mut()[0] -= taken;
///         next.to_move = !next.to_move;
///         Turn { code: taken.into(), next }
///     }))
/// });
/// let rules = game.named("heap").into_rules();
/// assert_eq!(rules.count_lines(&rules.start(), 3)?, 7);
/// # Ok::<(), plytree_engine::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct PositionGame {
    pub(crate) label: Label,
    start: Position,
    is_one_sided: bool,
    turns: Callable<Vec<Turn>>,
    outcome: Option<Callable<Option<Outcome>>>,
    evaluation: Option<Callable<i32>>,
    position_text: Option<(Print, Parse)>,
    move_text: Option<PrintMove>,
    symmetries: Symmetries,
}

fn callable<T, A: Answer<T>>(call: impl Fn(&Position) -> A + Send + Sync + 'static) -> Callable<T> {
    Arc::new(move |position| call(position).into_result())
}

impl PositionGame {
    /// The game that begins at `start`. Unless it is given an outcome, a side with no move has
    /// lost.
    pub fn new<A: Answer<Vec<Turn>>>(
        start: Position,
        turns: impl Fn(&Position) -> A + Send + Sync + 'static,
    ) -> Self {
        PositionGame {
            label: Label::default(),
            start,
            is_one_sided: false,
            turns: callable(turns),
            outcome: None,
            evaluation: None,
            position_text: None,
            move_text: None,
            symmetries: Symmetries::default(),
        }
    }

    /// Sets the name that a stored tree records.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.label.name = name.into();
        self
    }

    /// Sets the version that a stored tree records.
    pub fn versioned(mut self, version: impl Into<String>) -> Self {
        self.label.version = version.into();
        self
    }

    /// Has jobs use one thread unless they are told otherwise, for callables that gain nothing from more.
    #[doc(hidden)]
    pub fn on_one_thread(mut self) -> Self {
        self.label.is_parallel = false;
        self
    }

    /// Says that the callables for moves, outcome and evaluation are written for White alone.
    ///
    /// With Black to move they see the board turned half round, with the colours and the two halves
    /// of the extra bytes exchanged, and their moves are turned back. An odd middle byte stays.
    /// The callables for text and images always see the true position.
    pub fn one_sided(self) -> Self {
        PositionGame { is_one_sided: true, ..self }
    }

    /// Sets the callable that gives the result for the side to move, once the game is over. A game
    /// that is over has no moves, whatever the other callable would say.
    pub fn with_outcome<A: Answer<Option<Outcome>>>(
        self,
        outcome: impl Fn(&Position) -> A + Send + Sync + 'static,
    ) -> Self {
        PositionGame { outcome: Some(callable(outcome)), ..self }
    }

    /// Sets the callable that says how good a position looks for the side to move.
    pub fn with_evaluation<A: Answer<i32>>(
        self,
        evaluation: impl Fn(&Position) -> A + Send + Sync + 'static,
    ) -> Self {
        PositionGame { evaluation: Some(callable(evaluation)), ..self }
    }

    /// Sets the callable that gives a position's [images](Game::images).
    pub fn with_images<I: Answer<Vec<Position>>>(
        self,
        images: impl Fn(&Position) -> I + Send + Sync + 'static,
    ) -> Self {
        PositionGame { symmetries: Symmetries::new(images), ..self }
    }

    /// Sets the callables that print and read positions. The error of `parse` is the cause alone.
    pub fn with_position_text(
        self,
        print: impl Fn(&Position) -> String + Send + Sync + 'static,
        parse: impl Fn(&str) -> Result<Position, String> + Send + Sync + 'static,
    ) -> Self {
        let parse = move |text: &str| parse(text).map_err(|cause| Error::position(text, cause));
        PositionGame { position_text: Some((Arc::new(print), Arc::new(parse))), ..self }
    }

    /// Sets the callable that prints the move of a code, as one word. By default it is the code.
    pub fn with_move_text(
        self,
        print: impl Fn(&Position, u32) -> String + Send + Sync + 'static,
    ) -> Self {
        PositionGame { move_text: Some(Arc::new(print)), ..self }
    }

    /// The position as the callables are to see it.
    fn view<'a>(&self, position: &'a Position) -> Cow<'a, Position> {
        if self.is_one_sided && position.to_move == Side::Black {
            Cow::Owned(position.for_other_side())
        } else {
            Cow::Borrowed(position)
        }
    }

    fn declared_outcome(&self, view: &Position) -> Result<Option<Outcome>> {
        self.outcome.as_ref().map_or(Ok(None), |outcome| outcome(view))
    }
}

impl Game for PositionGame {
    type Position = Position;
    type Move = Turn;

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

    fn moves(&self, position: &Position, mut visit: impl FnMut(Turn)) -> Result<()> {
        let view = self.view(position);
        if self.declared_outcome(&view)?.is_some() {
            return Ok(());
        }
        let turns = (self.turns)(&view)?;
        for (place, Turn { code, next }) in turns.iter().enumerate() {
            let cause = if !next.is_shaped_like(&self.start) {
                format!(
                    "leads to {}, and the game has {}",
                    next.describe_shape(),
                    self.start.describe_shape()
                )
            } else if turns[..place].iter().any(|earlier| earlier.code == *code) {
                "is given twice".into()
            } else {
                continue;
            };
            return Err(Error::Rules(format!(
                "in {}, move {code} {cause}",
                self.position_text(position)
            )));
        }
        for Turn { code, next } in turns {
            visit(Turn {
                code,
                next: if view.to_move == position.to_move { next } else { next.for_other_side() },
            });
        }
        Ok(())
    }

    fn play(&self, _: &Position, turn: &Turn) -> Position {
        turn.next.clone()
    }

    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        match self.declared_outcome(&self.view(position))? {
            None => Ok((self.count_moves(position)? == 0).then_some(Outcome::Loss)),
            declared => Ok(declared),
        }
    }

    fn evaluate(&self, position: &Position) -> Result<i32> {
        self.evaluation.as_ref().map_or(Ok(0), |evaluation| evaluation(&self.view(position)))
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
        match &self.position_text {
            Some((_, parse)) => self.start.check_parsed(parse(text)?, text),
            None => self.start.parse(text),
        }
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        let own = self.position_text.as_ref().map(|(print, _)| print(position));
        text.push_str(&own.unwrap_or_else(|| position.to_string()));
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Turn> {
        find_move(self, position, text, |full| full)
    }

    fn write_move(&self, position: &Position, turn: &Turn, text: &mut String) {
        let own = self.move_text.as_ref().map(|print| print(position, turn.code));
        text.push_str(&own.unwrap_or_else(|| turn.code.to_string()));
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
