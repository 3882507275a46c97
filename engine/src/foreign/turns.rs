//! Makes a [`PositionGame`] of the C callable `turns`, and the optional ones that go with it.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use super::Callables;
use super::abi::*;
use super::sink::Answers;
use crate::games::callables::{Label, Position, PositionGame, Turn};
use crate::rules::{Game, Outcome, Rules};

pub(super) fn rules(callables: Callables, start: Position, label: Label) -> Arc<dyn Rules> {
    let mut game = PositionGame::new(start, move |position| {
        with_position(position, callables.turns(position))
    })
    .with_outcome(move |position| with_position(position, callables.outcome(position)))
    .with_evaluation(move |position| with_position(position, callables.evaluate(position)))
    .with_images(move |position| callables.images(position));
    game.label = label;
    if callables.0.one_sided != 0 {
        game = game.one_sided();
    }
    if callables.0.print_position.is_some() {
        game = game.with_position_text(
            move |position| callables.print_position(position),
            move |text| callables.parse_position(text),
        );
    }
    if callables.0.print_move.is_some() {
        game = game.with_move_text(move |position, code| callables.print_move(position, code));
    }
    game.into_rules()
}

/// Names the position in a callable's failure.
fn with_position<T>(position: &Position, answer: Result<T, String>) -> Result<T, String> {
    answer.map_err(|cause| format!("in {position}, {cause}"))
}

impl Callables {
    fn turns(&self, position: &Position) -> Result<Vec<Turn>, String> {
        let Some(call) = self.0.turns else { return Ok(Vec::new()) };
        // SAFETY: `define`'s caller vouches for the callable, and the board outlives the call.
        let answers =
            Answers::of("turns", |sink| unsafe { call(self.0.user, &position.into(), sink) })?;
        if answers.moves.is_empty() {
            Ok(answers.turns)
        } else {
            Err("turns called add_move".into())
        }
    }

    fn outcome(&self, position: &Position) -> Result<Option<Outcome>, String> {
        let Some(call) = self.0.outcome else { return Ok(None) };
        let mut outcome = PLYTREE_UNDECIDED;
        // SAFETY: as for `turns`.
        Answers::of("outcome", |_| unsafe { call(self.0.user, &position.into(), &mut outcome) })?;
        match outcome {
            PLYTREE_UNDECIDED => Ok(None),
            PLYTREE_LOSS => Ok(Some(Outcome::Loss)),
            PLYTREE_DRAW => Ok(Some(Outcome::Draw)),
            PLYTREE_WIN => Ok(Some(Outcome::Win)),
            other => Err(format!("{other} is no outcome")),
        }
    }

    fn evaluate(&self, position: &Position) -> Result<i32, String> {
        let Some(call) = self.0.evaluate else { return Ok(0) };
        let mut score = 0;
        // SAFETY: as for `turns`.
        Answers::of("evaluate", |_| unsafe { call(self.0.user, &position.into(), &mut score) })?;
        Ok(score)
    }

    fn parse_position(&self, text: &str) -> Result<Position, String> {
        let text = CString::new(text).map_err(|_| "it holds a zero byte")?;
        let mut board = self.0.start;
        if let Some(call) = self.0.parse_position {
            // SAFETY: as for `turns`.
            Answers::of("parse_position", |sink| unsafe {
                call(self.0.user, text.as_ptr(), &mut board, sink)
            })?;
        }
        Position::try_from(&board).map_err(|error| error.to_string())
    }

    fn print_position(&self, position: &Position) -> String {
        let Some(call) = self.0.print_position else { return String::new() };
        // SAFETY: as for `turns`, and the buffer has the size that the header promises.
        printed(|text| unsafe { call(self.0.user, &position.into(), text) })
    }

    fn print_move(&self, position: &Position, code: u32) -> String {
        let Some(call) = self.0.print_move else { return String::new() };
        // SAFETY: as for `print_position`.
        printed(|text| unsafe { call(self.0.user, &position.into(), code, text) })
    }
}

/// Gives `print` a buffer of [`PLYTREE_MAX_TEXT`] bytes, and returns the text that it wrote there.
fn printed(print: impl FnOnce(*mut c_char)) -> String {
    let mut text = [0u8; PLYTREE_MAX_TEXT];
    print(text.as_mut_ptr().cast());
    String::from_utf8_lossy(text.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}
