//! A subclass of `plytree.Game`, as rules.
//!
//! An exception in a method leaves the libraries by unwinding, as a panic would, though without a message.
//! So none of them can take it for a bad game to skip, or go on without a text, and every job survives it
//! as it does a kill. [`Game::call`](crate::game::Game::call) catches it, and raises it again.

use std::collections::HashSet;
use std::panic;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use plytree_engine::callables::{Board, MAX_KINDS, Piece, Position, PositionGame, Turn};
use plytree_engine::{Game, Outcome, Rules, Side};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use crate::arguments::{self, Value};
use crate::error::{Failure, Result, RulesError};

pub(crate) struct OwnGame {
    object: Py<PyAny>,
    state_class: Py<PyAny>,
    /// The squares in a row, or 0 if the board is one row.
    columns: usize,
    /// The position whose moves were listed last, and their names, which are asked for next.
    names: Mutex<Option<(Position, Vec<String>)>>,
}

impl OwnGame {
    /// The rules of an instance of `plytree.Game`, or of a subclass that needs no arguments.
    pub(crate) fn define(game: &Value) -> Result<(Arc<OwnGame>, Arc<dyn Rules>)> {
        let module = game.py().import("plytree._game")?;
        let base = module.getattr("Game")?;
        let is_subclass =
            game.cast::<PyType>().map_or(Ok(false), |class| class.is_subclass(&base))?;
        let object = if is_subclass { game.call0()? } else { game.clone() };
        if !object.is_instance(&base)? {
            let message = format!("a game is a name or a plytree.Game, not {}", game.repr()?);
            return Err(PyTypeError::new_err(message).into());
        }
        // An instance may have a method of its own, which need not be bound.
        let overrides = |method: &str| -> PyResult<bool> {
            let function = object.getattr(method)?.getattr_opt("__func__")?;
            Ok(!function
                .is_some_and(|function| base.getattr(method).is_ok_and(|it| it.is(function))))
        };
        let mut name = arguments::text(&object.getattr("name")?)?;
        if name.is_empty() {
            name = object.get_type().name()?.to_str()?.to_lowercase();
        }
        let own = Arc::new(OwnGame {
            object: object.clone().unbind(),
            state_class: module.getattr("State")?.unbind(),
            columns: arguments::read(
                "columns",
                Some(&object.getattr("columns")?),
                arguments::parsed,
            )?
            .unwrap_or(0),
            names: Mutex::default(),
        });
        let start = own.answered("start", &object.call_method0("start")?)?;
        if start.to_move != Side::White {
            return Err(RulesError::new_err(
                "start() gave the side -1, but the side that starts is 1",
            )
            .into());
        }

        let mut rules = PositionGame::new(start, own.callable(OwnGame::turns))
            .named(name)
            .versioned(arguments::text(&object.getattr("version")?)?)
            .on_one_thread()
            .with_evaluation(own.callable(OwnGame::evaluate))
            .with_images(own.callable(OwnGame::images));
        let namer = Arc::clone(&own);
        rules = rules.with_move_text(move |position, code| {
            or_unwind(|py| namer.move_name(py, position, code))
        });
        if overrides("outcome")? {
            rules = rules.with_outcome(own.callable(OwnGame::outcome));
        }
        match (overrides("position_text")?, overrides("parse_position")?) {
            (true, true) => {
                let parser = Arc::clone(&own);
                rules = rules
                    .with_position_text(own.callable(OwnGame::position_text), move |text| {
                        or_unwind(|py| parser.parse_position(py, text))
                    });
            }
            (false, false) => {}
            _ => {
                return Err(Failure::input(
                    "a game has both position_text and parse_position, or neither",
                ));
            }
        }
        Ok((own, rules.into_rules()))
    }

    pub(crate) fn object<'a, 'py>(&'a self, py: Python<'py>) -> &'a Value<'py> {
        self.object.bind(py)
    }

    fn callable<T: 'static>(
        self: &Arc<Self>,
        method: fn(&OwnGame, Python, &Position) -> PyResult<T>,
    ) -> impl Fn(&Position) -> T + Send + Sync + 'static {
        let own = Arc::clone(self);
        move |position| or_unwind(|py| method(&own, py, position))
    }

    fn ask<'py>(&self, py: Python<'py>, method: &str, position: &Position) -> PyResult<Value<'py>> {
        self.object(py).call_method1(method, (self.state(py, position)?,))
    }

    fn turns(&self, py: Python, position: &Position) -> PyResult<Vec<Turn>> {
        let (names, turns) = self.named_turns(py, position)?;
        *lock(&self.names) = Some((position.clone(), names));
        Ok(turns)
    }

    fn named_turns(&self, py: Python, position: &Position) -> PyResult<(Vec<String>, Vec<Turn>)> {
        let refuse = |cause: String| -> PyErr {
            self.state(py, position).map_or_else(
                |error| error,
                |state| RulesError::new_err(format!("moves({state}) {cause}")),
            )
        };
        let moves = self.ask(py, "moves", position)?;
        if moves.is_none() {
            return Err(refuse("gave None, and not its moves".into()));
        }
        let mut names = Vec::new();
        let mut turns = Vec::new();
        for (code, item) in (0..).zip(moves.try_iter()?) {
            let item = item?;
            let Ok((name, state)) = item.extract::<(Value, Value)>() else {
                return Err(refuse(format!("gave {item:?}, and not a name with a State")));
            };
            let name = arguments::text(&name)?;
            // In a line of moves, those two signs go with the moves' numbers.
            if name.is_empty() || name.contains(|c: char| c.is_whitespace() || ".,".contains(c)) {
                return Err(refuse(format!(
                    "named a move {name:?}, which is not one word without dots or commas"
                )));
            }
            names.push(name);
            turns.push(Turn { code, next: self.answered("moves", &state)? });
        }
        let mut seen = HashSet::with_capacity(names.len());
        if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
            return Err(refuse(format!("named two moves {name:?}")));
        }
        Ok((names, turns))
    }

    fn move_name(&self, py: Python, position: &Position, code: u32) -> PyResult<String> {
        let pick = |names: &[String]| names.get(code as usize).cloned();
        let kept = lock(&self.names)
            .as_ref()
            .filter(|(last, _)| last == position)
            .map(|(_, names)| pick(names));
        let name = match kept {
            Some(name) => name,
            None => pick(&self.named_turns(py, position)?.0),
        };
        name.ok_or_else(|| {
            RulesError::new_err("moves() gave one state different moves in two calls")
        })
    }

    fn outcome(&self, py: Python, position: &Position) -> PyResult<Option<Outcome>> {
        let answer = self.ask(py, "outcome", position)?;
        if answer.is_none() {
            return Ok(None);
        }
        let name = arguments::text(&answer)?;
        let outcome =
            [Outcome::Win, Outcome::Loss, Outcome::Draw].into_iter().find(|it| it.name() == name);
        outcome.map(Some).ok_or_else(|| {
            RulesError::new_err(format!(
                "outcome() gave {answer:?}, and not 'win', 'loss', 'draw' or None"
            ))
        })
    }

    fn evaluate(&self, py: Python, position: &Position) -> PyResult<i32> {
        let answer = self.ask(py, "evaluate", position)?;
        answer.extract().map_err(|_| {
            RulesError::new_err(format!(
                "evaluate() gave {answer:?}, and not an integer of 32 bits"
            ))
        })
    }

    fn images(&self, py: Python, position: &Position) -> PyResult<Vec<Position>> {
        self.ask(py, "images", position)?
            .try_iter()?
            .map(|image| self.answered("images", &image?))
            .collect()
    }

    fn position_text(&self, py: Python, position: &Position) -> PyResult<String> {
        let answer = self.ask(py, "position_text", position)?;
        // Tables and files are read without the space around their cells.
        answer.extract::<String>().ok().filter(|text| text.trim() == text).ok_or_else(|| {
            RulesError::new_err(format!(
                "position_text() gave {answer:?}, and not a str with no space around it"
            ))
        })
    }

    /// The inner error is why `text` is no position.
    fn parse_position(
        &self,
        py: Python,
        text: &str,
    ) -> PyResult<std::result::Result<Position, String>> {
        match self.object(py).call_method1("parse_position", (text,)) {
            Err(error) if error.is_instance_of::<PyValueError>(py) => {
                Ok(Err(error.value(py).to_string()))
            }
            state => Ok(self.position(&state?)),
        }
    }

    fn state<'py>(&self, py: Python<'py>, position: &Position) -> PyResult<Value<'py>> {
        let sign = |side| if side == Side::White { 1 } else { -1 };
        let code = |piece: Piece| sign(piece.side()) * (i32::from(piece.kind()) + 1);
        let board = &position.board;
        let squares =
            Vec::from_iter(board.reading_order().map(|square| board.get(square).map_or(0, code)));
        let fields = (
            PyTuple::new(py, squares)?,
            PyTuple::new(py, position.extra())?,
            sign(position.to_move),
        );
        self.state_class.bind(py).call1(fields)
    }

    /// The position of a `state` that `method` gave.
    fn answered(&self, method: &str, state: &Value) -> PyResult<Position> {
        self.position(state)
            .map_err(|cause| RulesError::new_err(format!("{method}() gave {state:?}: {cause}")))
    }

    /// The position of a `State`. The error is the cause alone.
    pub(crate) fn position(&self, state: &Value) -> std::result::Result<Position, String> {
        let is_state = state.is_instance(self.state_class.bind(state.py())).unwrap_or(false);
        let fields = state.extract::<(Vec<i64>, Vec<i64>, i64)>().ok().filter(|_| is_state);
        let (squares, extra, side) = fields.ok_or("it is not a State of integers")?;
        let side_of = |number: i64| if number > 0 { Side::White } else { Side::Black };
        if ![1, -1].contains(&side) {
            return Err("the side is 1 or -1".into());
        }
        let columns = if self.columns == 0 { squares.len().max(1) } else { self.columns };
        if !squares.len().is_multiple_of(columns) {
            return Err(format!("its {} squares are not rows of {columns}", squares.len()));
        }
        let mut board =
            Board::new(columns, squares.len() / columns).map_err(|error| error.to_string())?;
        for (square, code) in board.reading_order().zip(squares).filter(|&(_, code)| code != 0) {
            if code.unsigned_abs() > MAX_KINDS.into() {
                return Err(format!("a square is -{MAX_KINDS} to {MAX_KINDS}, not {code}"));
            }
            board.set(square, Some(Piece::new(side_of(code), code.unsigned_abs() as u8 - 1)));
        }
        let byte = |number: i64| {
            u8::try_from(number).map_err(|_| format!("an extra number is 0 to 255, not {number}"))
        };
        let extra = extra.into_iter().map(byte).collect::<std::result::Result<Vec<_>, _>>()?;
        Position::new(board, side_of(side)).with_extra(&extra).map_err(|error| error.to_string())
    }
}

fn or_unwind<T>(call: impl FnOnce(Python) -> PyResult<T>) -> T {
    Python::attach(call).unwrap_or_else(|exception| panic::resume_unwind(Box::new(exception)))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
