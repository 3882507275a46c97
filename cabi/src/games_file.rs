//! Files of games and positions.

use std::ffi::{CString, c_char, c_int, c_void};

use plytree_engine::pdn::Replay;
use plytree_engine::text::{Format, Item, MAX_FILE_BYTES, read_file};

use crate::expansion::PLYTREE_CONTINUE;
use crate::game::PlytreeGame;
use crate::moves::PlytreeMove;
use crate::pointers::{self, non_null};
use crate::position::PlytreePosition;
use crate::status::{PlytreeStatus, Result, c_string, guard};

/// A tag of a game, such as the name of a player.
#[repr(C)]
pub struct PlytreeTag {
    /// Such as "White".
    pub name: *const c_char,
    /// Its text.
    pub value: *const c_char,
}

/// A game of a file, or a position, which has no moves. A later release may add fields at its end.
#[repr(C)]
pub struct PlytreeEntry {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// NULL, or else why it cannot be read. It then has only its line and its tags.
    pub error: *const c_char,
    /// Its first position.
    pub start: PlytreePosition,
    /// Its main line. Where the file sets the board up anew, a move's `before` is not the `after` of
    /// the move before it.
    pub moves: *const PlytreeMove,
    /// How many `moves` points to.
    pub move_count: usize,
    /// Its tags, in the file's order.
    pub tags: *const PlytreeTag,
    /// How many `tags` points to.
    pub tag_count: usize,
}

/// Called with each entry of a file. It returns `PLYTREE_CONTINUE`, or `PLYTREE_STOP` to read no
/// more, which is a success. `entry`, and all that it points to, is good for that call alone.
pub type PlytreeOnEntry =
    Option<unsafe extern "C" fn(user: *mut c_void, entry: *const PlytreeEntry) -> c_int>;

/// Reads a file of games or of positions, as `plytree query --file` does, and checks every move. A
/// fault spoils only its own entry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_read_games(
    game: Option<&PlytreeGame>,
    path: *const c_char,
    visit: PlytreeOnEntry,
    user: *mut c_void,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let visit = non_null(visit, "visit")?;
        // SAFETY: it is a C string or null.
        let text = read_file(unsafe { pointers::path(path, "path") }?, MAX_FILE_BYTES)?;
        for item in Format::detect(&text, game.rules()).read(&text, game.rules()) {
            // SAFETY: the caller vouches for the callback, and the entry outlives the call.
            let answer = Entry::new(game, item)?.lend(|entry| unsafe { visit(user, entry) });
            if answer != PLYTREE_CONTINUE {
                break;
            }
        }
        Ok(())
    })
}

/// Owns what a [`PlytreeEntry`] points to.
struct Entry {
    line: usize,
    error: Option<CString>,
    start: PlytreePosition,
    moves: Vec<PlytreeMove>,
    tags: Vec<[CString; 2]>,
}

impl Entry {
    fn new(game: &PlytreeGame, item: Item) -> Result<Entry> {
        let (line, tags, read) = match item {
            Item::Position { line, key, .. } => {
                let read = key.map_err(|error| format!("line {line}: {error}"));
                (line, Vec::new(), read.map(|key| (key, Vec::new())))
            }
            Item::Game { line, tags, replay: Ok(replay), .. } => {
                let moves = moves_of(game, &replay)?;
                (line, tags, Ok((replay.start, moves)))
            }
            Item::Game { line, tags, replay: Err(fault), .. } => {
                (line, tags, Err(fault.to_string()))
            }
        };
        let error = read.as_ref().err().map(|error| c_string(error));
        let (start, moves) = read.map_or((PlytreePosition::NONE, Vec::new()), |(key, moves)| {
            (game.position(&key), moves)
        });
        let tags = tags.iter().map(|(name, value)| [c_string(name), c_string(value)]).collect();
        Ok(Entry { line, error, start, moves, tags })
    }

    fn lend<T>(&self, borrower: impl FnOnce(&PlytreeEntry) -> T) -> T {
        let tag = |[name, value]: &[CString; 2]| PlytreeTag {
            name: name.as_ptr(),
            value: value.as_ptr(),
        };
        let tags = Vec::from_iter(self.tags.iter().map(tag));
        borrower(&PlytreeEntry {
            line: self.line,
            error: self.error.as_ref().map_or(std::ptr::null(), |error| error.as_ptr()),
            start: self.start,
            moves: self.moves.as_ptr(),
            move_count: self.moves.len(),
            tags: tags.as_ptr(),
            tag_count: tags.len(),
        })
    }
}

fn moves_of(game: &PlytreeGame, replay: &Replay) -> Result<Vec<PlytreeMove>> {
    let afters = replay.plies.iter().map(|ply| &ply.key);
    let mut moves = Vec::new();
    for (ply, last) in replay.plies.iter().zip([&replay.start].into_iter().chain(afters)) {
        moves.push(game.play(ply.reset.as_ref().unwrap_or(last), &ply.text)?);
    }
    Ok(moves)
}
