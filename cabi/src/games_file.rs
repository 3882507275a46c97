//! Files of games and positions.

use std::ffi::{CString, c_char, c_int, c_void};

use plytree_engine::foreign::abi::PlytreeSide;
use plytree_engine::pdn::Replay;
use plytree_engine::text::{GameResult, Item, ReadOptions, Reader};

use crate::expansion::PLYTREE_CONTINUE;
use crate::game::PlytreeGame;
use crate::moves::PlytreeMove;
use crate::pointers::{self, non_null};
use crate::position::PlytreePosition;
use crate::status::{PlytreeStatus, Result, c_string, guard};

/// How a file is read.
#[repr(C)]
pub struct PlytreeReadOptions {
    /// `sizeof(PlytreeReadOptions)`.
    pub size: usize,
    /// Its encoding, such as "windows-1251". By default that is detected.
    pub encoding: *const c_char,
}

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
    pub input_line: usize,
    /// NULL, or else why it cannot be read. It then has only its input line and its tags.
    pub error: *const c_char,
    /// Its first position.
    pub start: PlytreePosition,
    /// Its main line. Where the file sets the board up anew, a move's `before` is not the `after` of
    /// the move before it.
    pub moves: *const PlytreeMove,
    /// How many `moves` points to.
    pub move_count: usize,
    /// Its tags in the file's order, or a position's EPD operations or other cells.
    pub tags: *const PlytreeTag,
    /// How many `tags` points to.
    pub tag_count: usize,
    /// NULL, or how the game ended, as the file writes that.
    pub result: *const c_char,
    /// Who won, or 0 if it was drawn or has no result.
    pub winner: PlytreeSide,
    /// How much of the file has been read, in bytes on disk. It runs a few megabytes ahead.
    pub bytes_read: u64,
}

/// Called with each entry of a file. It returns `PLYTREE_CONTINUE`, or `PLYTREE_STOP` to read no
/// more, which is a success. `entry`, and all that it points to, is good for that call alone.
pub type PlytreeOnEntry =
    Option<unsafe extern "C" fn(user: *mut c_void, entry: *const PlytreeEntry) -> c_int>;

/// Reads a file of games or of positions, as `plytree query --file` does, and checks every move. A
/// fault spoils only its own entry. Memory does not grow with the file. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_read_games(
    game: Option<&PlytreeGame>,
    path: *const c_char,
    options: *const PlytreeReadOptions,
    visit: PlytreeOnEntry,
    user: *mut c_void,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        let visit = non_null(visit, "visit")?;
        // SAFETY: it is a C string or null.
        let path = unsafe { pointers::path(path, "path") }?;
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let encoding = unsafe { pointers::options(options) }?.encoding;
        // SAFETY: it is a C string or null.
        let options = unsafe { read_options(encoding) }?;
        for item in Reader::open(path, game.any.0.clone(), &options)? {
            let entry = Entry::new(game, item?)?;
            // SAFETY: the caller vouches for the callback, and the entry outlives the call.
            let answer = entry.lend(options.progress.done(), |entry| unsafe { visit(user, entry) });
            if answer != PLYTREE_CONTINUE {
                break;
            }
        }
        Ok(())
    })
}

/// How a file in this `encoding` is read.
///
/// # Safety
/// `encoding` is null or a C string.
pub(crate) unsafe fn read_options(encoding: *const c_char) -> Result<ReadOptions> {
    let mut options = ReadOptions::default();
    if !encoding.is_null() {
        // SAFETY: see above.
        options.encoding = Some(unsafe { pointers::text(encoding, "encoding") }?.parse()?);
    }
    Ok(options)
}

/// Owns what a [`PlytreeEntry`] points to.
struct Entry {
    line: usize,
    error: Option<CString>,
    start: PlytreePosition,
    moves: Vec<PlytreeMove>,
    tags: Vec<[CString; 2]>,
    result: Option<GameResult>,
}

impl Entry {
    fn new(game: &PlytreeGame, item: Item) -> Result<Entry> {
        let tags = item.tags().iter().map(|(name, value)| [c_string(name), c_string(value)]);
        let mut entry = Entry {
            line: item.line(),
            error: None,
            start: PlytreePosition::NONE,
            moves: Vec::new(),
            tags: tags.collect(),
            result: None,
        };
        match item {
            Item::Game { replay: Ok(replay), .. } => {
                entry.start = game.position(&replay.start);
                entry.moves = moves_of(game, &replay)?;
                entry.result = replay.result;
            }
            other => match other.into_position(game.rules()) {
                Ok(key) => entry.start = game.position(&key),
                Err(fault) => entry.error = Some(c_string(&fault.to_string())),
            },
        }
        Ok(entry)
    }

    fn lend<T>(&self, bytes_read: u64, borrower: impl FnOnce(&PlytreeEntry) -> T) -> T {
        let result = self.result.as_ref().map(|result| c_string(&result.text));
        let tag = |[name, value]: &[CString; 2]| PlytreeTag {
            name: name.as_ptr(),
            value: value.as_ptr(),
        };
        let tags = Vec::from_iter(self.tags.iter().map(tag));
        borrower(&PlytreeEntry {
            input_line: self.line,
            error: self.error.as_ref().map_or(std::ptr::null(), |error| error.as_ptr()),
            start: self.start,
            moves: self.moves.as_ptr(),
            move_count: self.moves.len(),
            tags: tags.as_ptr(),
            tag_count: tags.len(),
            result: result.as_ref().map_or(std::ptr::null(), |text| text.as_ptr()),
            winner: self.result.as_ref().and_then(|result| result.winner).map_or(0, Into::into),
            bytes_read,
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
