//! Legal moves.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use plytree_engine::foreign::abi::PlytreeRoute;
use plytree_engine::{AnyMove, Error, Game, Perft, Steps, perft};

use crate::game::{PlytreeGame, thread_count};
use crate::pointers::{self, Array, non_null, put};
use crate::position::PlytreePosition;
use crate::status::{Failure, PlytreeStatus, Result, guard};

/// A legal move. It is a value.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlytreeMove {
    /// The position that it is played in.
    pub before: PlytreePosition,
    /// The position that it leads to. To play the move is to take this.
    pub after: PlytreePosition,
    /// Its place in what `plytree_moves` gives.
    pub place: u32,
    /// Its path and captures. A move that `turns` gave has none.
    pub route: PlytreeRoute,
}

impl PlytreeGame {
    /// A move of this game, played in the position `before`, as C sees it.
    pub(crate) fn to_c(&self, before: &[u64], mv: &AnyMove) -> PlytreeMove {
        PlytreeMove {
            before: self.position(before),
            after: self.position(&mv.after),
            place: mv.place as u32,
            route: (&mv.route).into(),
        }
    }

    pub(crate) fn moves(&self, key: &[u64]) -> Result<Vec<PlytreeMove>> {
        let mut moves = Vec::with_capacity(16);
        self.any.moves(&self.any.decode(key), |mv| moves.push(self.to_c(key, &mv)))?;
        Ok(moves)
    }

    /// The move with this `text`, if it is legal.
    pub(crate) fn play(&self, before: &[u64], text: &str) -> Result<PlytreeMove> {
        Ok(self.to_c(before, &self.any.parse_move(&self.any.decode(before), text)?))
    }

    /// The move at `place`, which the rules have just given.
    pub(crate) fn move_at(&self, key: &[u64], place: usize) -> Result<PlytreeMove> {
        let unsteady = || Error::Rules("a position's moves change between calls".into()).into();
        self.moves(key)?.get(place).copied().ok_or_else(unsteady)
    }
}

/// Lists the legal moves. A game that is over has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_moves(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    moves: *mut PlytreeMove,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        // SAFETY: it has room for `capacity` moves, or is null.
        let moves = unsafe { Array::new(moves, capacity, "moves") }?;
        put(non_null(count, "count")?, moves.fill(game.moves(game.key(&position)?)?)?)
    })
}

/// Reads a move, such as "c3-d4", checks that it is legal, and plays it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_play(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    text: *const c_char,
    played: Option<&mut MaybeUninit<PlytreeMove>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        // SAFETY: it is a C string or null.
        let text = unsafe { pointers::text(text, "text") }?;
        let key = game.key(&position)?;
        put(non_null(played, "played")?, game.play(key, text)?)
    })
}

/// Prints the one text of a move.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_move_print(
    game: Option<&PlytreeGame>,
    played: Option<&PlytreeMove>,
    text: *mut c_char,
    size: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        // SAFETY: it has room for `size` bytes, or is null.
        let text = unsafe { Array::new(text, size, "text") }?;
        let played = non_null(played, "played")?;
        let after = game.key(&played.after)?;
        let mut places = 0..;
        let mut printed = None;
        game.rules().each_move(game.key(&played.before)?, &mut |mv| {
            if places.next() == Some(played.place) && mv.key() == after {
                mv.write_text(printed.insert(String::new()));
            }
        })?;
        text.print(
            printed.ok_or_else(|| Failure::input("the move is not legal in its position"))?,
            length,
        )
    })
}

/// Counts the move sequences of exactly `depth` plies, up to 100. `threads` of 0 means 1.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_perft(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    depth: u32,
    threads: u32,
    leaves: Option<&mut MaybeUninit<u64>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let leaves = non_null(leaves, "leaves")?;
        put(leaves, perft(game.rules(), game.key(&position)?, depth, thread_count(threads))?)
    })
}

/// `plytree_perft`, in which each route of a capture in draughts counts as a move.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_perft_capture_routes(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    depth: u32,
    threads: u32,
    leaves: Option<&mut MaybeUninit<u64>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let leaves = non_null(leaves, "leaves")?;
        let key = game.key(&position)?;
        let mut perft = Perft::default();
        perft.steps = Steps::CaptureRoutes;
        perft.threads = Some(thread_count(threads));
        put(leaves, perft.count(game.rules(), key, depth)?)
    })
}
