//! Makes a [`PieceGame`] of the C callables `is_valid` and `moves_of`.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::Arc;

use super::Callables;
use super::abi::{PlytreeBoard, PlytreeIsValid};
use super::sink::Answers;
use crate::games::callables::{Board, Label, Move, Piece, PieceGame, Position, Square, Validity};
use crate::rules::{Game, Rules, Side};

thread_local! {
    /// The validity callable of the call that this thread is in, and its failure if it has had one.
    static CURRENT_IS_VALID: Cell<(PlytreeIsValid, Option<c_int>)> =
        const { Cell::new((None, None)) };
}

pub(super) fn rules(callables: Callables, start: Position, label: Label) -> Arc<dyn Rules> {
    let is_valid =
        move |board: &Board, from: Square, to: Square| callables.is_valid(board, from, to);
    let moves_of = move |board: &Board, from: Square, _: Validity| callables.moves_of(board, from);
    let mut game = PieceGame::new(start.board, start.to_move, is_valid, moves_of)
        .with_images(move |position| callables.images(position));
    game.label = label;
    game.into_rules()
}

impl Callables {
    fn is_valid(&self, board: &Board, from: Square, to: Square) -> bool {
        let board = PlytreeBoard::of(board, owner(board, from));
        // SAFETY: `define`'s caller vouches for the callable, and the board outlives the call.
        self.0
            .is_valid
            .is_some_and(|call| unsafe { call(self.0.user, &board, from as _, to as _) } > 0)
    }

    fn moves_of(&self, board: &Board, from: Square) -> Result<Vec<Move>, String> {
        let Some(call) = self.0.moves_of else { return Ok(Vec::new()) };
        let given = PlytreeBoard::of(board, owner(board, from));
        // A callable may itself play another game of callables.
        let outer = CURRENT_IS_VALID.replace((self.0.is_valid, None));
        // SAFETY: `define`'s caller vouches for the callable, and the board outlives the call.
        let answers = Answers::of("moves_of", |sink| unsafe {
            call(self.0.user, &given, from as _, Some(checked_is_valid), sink)
        });
        let moves = match (CURRENT_IS_VALID.replace(outer).1, answers) {
            (Some(code), _) => Err(format!("is_valid returned {code}")),
            (None, Ok(answers)) if !answers.turns.is_empty() => {
                Err("moves_of called add_turn".into())
            }
            (None, answers) => answers.map(|answers| answers.moves),
        };
        moves.map_err(|cause| {
            format!(
                "in {}, for {}: {cause}",
                Position::new(*board, owner(board, from)),
                board.name(from)
            )
        })
    }
}

fn owner(board: &Board, square: Square) -> Side {
    board.get(square).map_or(Side::White, Piece::side)
}

/// What `moves_of` is handed in place of the caller's `is_valid`. A failure is a negative number,
/// which C would take for true, so this records it and answers no.
unsafe extern "C" fn checked_is_valid(
    user: *mut c_void,
    board: *const PlytreeBoard,
    from: c_int,
    to: c_int,
) -> c_int {
    let (is_valid, failure) = CURRENT_IS_VALID.get();
    // SAFETY: these are the arguments that one of the caller's callables meant for the other.
    let answer = is_valid.map_or(0, |call| unsafe { call(user, board, from, to) });
    if answer < 0 {
        CURRENT_IS_VALID.set((is_valid, failure.or(Some(answer))));
    }
    (answer > 0).into()
}
