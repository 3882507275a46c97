//! Games.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use plytree_engine::foreign::abi::PlytreeRules;
use plytree_engine::{AnyGame, Rules, Workers, foreign, games};
use xxhash_rust::xxh3::xxh3_64;

use crate::pointers::{self, hand_out, non_null};
use crate::status::{PlytreeStatus, guard};

/// As `threads`: one for each core.
pub const PLYTREE_ALL_CORES: u32 = 0xffff_ffff;

/// The rules of a game. It never changes, so threads may share it if its callables allow that.
#[derive(Clone)]
pub struct PlytreeGame {
    pub(crate) any: AnyGame,
    name: CString,
    /// A hash that each of its positions carries, so that another game's is refused. It is never
    /// zero, so a position that was only zeroed is refused too.
    pub(crate) tag: u64,
}

impl PlytreeGame {
    pub(crate) fn new(rules: Arc<dyn Rules>) -> PlytreeGame {
        let name = rules.name();
        let version = rules.version();
        let start = rules.start();
        // Games that are made of callables may share a name, so the board's shape is hashed too.
        let shape = rules
            .to_squares(&start)
            .map(|it| (it.board.columns(), it.board.rows(), it.extra().len()))
            .ok();
        let tag = xxh3_64(format!("{name}\0{version}\0{}\0{shape:?}", start.len()).as_bytes()) | 1;
        PlytreeGame { any: AnyGame(rules), name: CString::new(name).unwrap_or_default(), tag }
    }

    pub(crate) fn rules(&self) -> &dyn Rules {
        &*self.any.0
    }
}

/// What a `threads` setting asks for.
pub(crate) fn thread_count(threads: u32) -> usize {
    if threads == PLYTREE_ALL_CORES { Workers::available() } else { threads.max(1) as usize }
}

unsafe extern "C" {
    /// The one function that a plug-in defines, for `plytree --rules` and `plytree_game_load`. What
    /// it returns must stay valid. A plug-in need not be linked with this library.
    pub fn plytree_rules_v1() -> *const PlytreeRules;
}

/// Opens a built-in game by its name, such as "russian".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_game_open(
    name: *const c_char,
    game: Option<&mut MaybeUninit<*mut PlytreeGame>>,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: it is a C string or null.
        let name = unsafe { pointers::text(name, "name") }?;
        hand_out(non_null(game, "game")?, PlytreeGame::new(games::by_name(name)?))
    })
}

/// Makes a game of your own callables.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_game_define(
    rules: *const PlytreeRules,
    game: Option<&mut MaybeUninit<*mut PlytreeGame>>,
) -> PlytreeStatus {
    guard(|| {
        let rules = non_null((!rules.is_null()).then_some(rules), "rules")?;
        let game = non_null(game, "game")?;
        // SAFETY: the caller keeps the promises of `PlytreeRules`.
        hand_out(game, PlytreeGame::new(unsafe { foreign::define(rules) }?))
    })
}

/// Loads a plug-in, which stays loaded until the process ends. `path` is a file, and is not sought
/// on the library path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_game_load(
    path: *const c_char,
    game: Option<&mut MaybeUninit<*mut PlytreeGame>>,
) -> PlytreeStatus {
    guard(|| {
        let game = non_null(game, "game")?;
        // SAFETY: it is a C string or null, and the caller vouches for the plug-in that it names.
        hand_out(game, PlytreeGame::new(unsafe { foreign::load(pointers::path(path, "path")?) }?))
    })
}

/// Frees a game. Trees and expansions of it stay good.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_game_free(game: Option<Box<PlytreeGame>>) {
    drop(game);
}

/// The game's name, good for as long as `game`, or NULL if that is.
#[unsafe(no_mangle)]
pub extern "C" fn plytree_game_name(game: Option<&PlytreeGame>) -> *const c_char {
    game.map_or(std::ptr::null(), |game| game.name.as_ptr())
}
