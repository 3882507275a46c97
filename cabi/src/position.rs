//! Positions, as text, squares and bitboards.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use plytree_engine::Game;
use plytree_engine::foreign::abi::{PLYTREE_UNDECIDED, PlytreeBoard, PlytreeOutcome, PlytreeSide};
use plytree_engine::foreign::side_from;
use plytree_engine::games::draughts::Bitboards;

use crate::game::PlytreeGame;
use crate::pointers::{self, Array, non_null, put};
use crate::status::{Failure, PlytreeStatus, Result, guard};

/// A position of one game. It is a value: copy it freely, compare it with memcmp, and never free
/// it. Its fields are private, and only the functions here make one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlytreePosition {
    tag: u64,
    pub(crate) key: [u64; 12],
}

/// A draughts position. Bit `n - 1` is square `n` of PDN: on 8x8, b8 is 1 and g1 is 32.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlytreeBitboards {
    /// White's men and kings.
    pub white: u64,
    /// Black's men and kings.
    pub black: u64,
    /// The kings of both sides.
    pub kings: u64,
    /// Whose turn it is.
    pub to_move: PlytreeSide,
}

impl PlytreePosition {
    /// What stands where there is no position. Every function refuses it.
    pub(crate) const NONE: PlytreePosition = PlytreePosition { tag: 0, key: [0; 12] };
}

impl PlytreeGame {
    pub(crate) fn position(&self, key: &[u64]) -> PlytreePosition {
        PlytreePosition { tag: self.tag, key: self.any.decode(key) }
    }

    pub(crate) fn key<'a>(&self, position: &'a PlytreePosition) -> Result<&'a [u64]> {
        if position.tag != self.tag {
            return Err(Failure::input(format!(
                "the position is not one of {}",
                self.rules().name()
            )));
        }
        Ok(&position.key[..self.rules().key_words()])
    }
}

/// The game's usual first position.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_start(
    game: Option<&PlytreeGame>,
    position: Option<&mut MaybeUninit<PlytreePosition>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        put(non_null(position, "position")?, game.position(&game.rules().start()))
    })
}

/// Reads a position in the game's usual text, such as "W:Wc3,Ka1:Bb6".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_position_parse(
    game: Option<&PlytreeGame>,
    text: *const c_char,
    position: Option<&mut MaybeUninit<PlytreePosition>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        // SAFETY: it is a C string or null.
        let text = unsafe { pointers::text(text, "text") }?;
        put(non_null(position, "position")?, game.position(&game.rules().parse_position(text)?))
    })
}

/// Prints the one text of a position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_position_print(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    text: *mut c_char,
    size: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        // SAFETY: it has room for `size` bytes, or is null.
        let text = unsafe { Array::new(text, size, "text") }?;
        text.print(game.rules().position_text(game.key(&position)?), length)
    })
}

/// A position as squares. A game whose positions are more than that gives `PLYTREE_BAD_INPUT`.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_to_board(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    board: Option<&mut MaybeUninit<PlytreeBoard>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        put(non_null(board, "board")?, (&game.rules().to_squares(game.key(&position)?)?).into())
    })
}

/// Checks a board, and makes a position of it.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_from_board(
    game: Option<&PlytreeGame>,
    board: Option<&PlytreeBoard>,
    position: Option<&mut MaybeUninit<PlytreePosition>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let board = non_null(board, "board")?.try_into()?;
        put(non_null(position, "position")?, game.position(&game.rules().set_up(&board)?))
    })
}

/// A position of a built-in kind of draughts, as bitboards.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_to_bitboards(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    bitboards: Option<&mut MaybeUninit<PlytreeBitboards>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let Bitboards { white, black, kings, to_move } =
            Bitboards::from_key(game.rules(), game.key(&position)?)?;
        put(
            non_null(bitboards, "bitboards")?,
            PlytreeBitboards { white, black, kings, to_move: to_move.into() },
        )
    })
}

/// Checks bitboards, and makes a position of them.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_from_bitboards(
    game: Option<&PlytreeGame>,
    bitboards: PlytreeBitboards,
    position: Option<&mut MaybeUninit<PlytreePosition>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let PlytreeBitboards { white, black, kings, to_move } = bitboards;
        let key =
            Bitboards { white, black, kings, to_move: side_from(to_move)? }.to_key(game.rules())?;
        put(non_null(position, "position")?, game.position(&key))
    })
}

/// Whose turn it is.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_to_move(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    side: Option<&mut MaybeUninit<PlytreeSide>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        put(non_null(side, "side")?, game.rules().to_move(game.key(&position)?).into())
    })
}

/// Whether the game is over, and how.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_outcome(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    outcome: Option<&mut MaybeUninit<PlytreeOutcome>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        put(
            non_null(outcome, "outcome")?,
            game.rules().outcome(game.key(&position)?)?.map_or(PLYTREE_UNDECIDED, Into::into),
        )
    })
}

/// How good an unfinished game looks for the side to move. In draughts a man is worth 100.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_position_evaluate(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    score: Option<&mut MaybeUninit<i32>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        put(non_null(score, "score")?, game.rules().evaluate(game.key(&position)?)?)
    })
}
