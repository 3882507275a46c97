//! Solving a stored tree.

use std::ffi::{c_char, c_int, c_void};

use plytree_engine::Value;
use plytree_engine::foreign::abi::{PLYTREE_UNDECIDED, PlytreeOutcome};
use plytree_pipeline::solve;

use crate::game::PlytreeGame;
use crate::generate::{PlytreeOnProgress, resources, watch};
use crate::pointers::{self, non_null};
use crate::status::{PlytreeStatus, guard};

/// What a position is proved to be worth to the side to move. Endless play is a draw, and draws by
/// a count of moves are ignored. It is a value.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct PlytreeValue {
    /// The result with best play, or `PLYTREE_UNDECIDED` if none is proved.
    pub outcome: PlytreeOutcome,
    /// For a win or a loss, the plies to the end if the winner hurries and the loser delays.
    pub distance: u32,
    /// 0 if the distance is only an upper bound.
    pub exact: c_int,
}

impl PlytreeValue {
    pub(crate) fn new(value: Option<Value>, exact: bool) -> PlytreeValue {
        PlytreeValue {
            outcome: value.map_or(PLYTREE_UNDECIDED, |value| value.outcome.into()),
            distance: value.and_then(|value| value.distance).unwrap_or(0),
            exact: (exact && value.is_some()).into(),
        }
    }
}

/// How a tree is solved. The fields mean what those of `PlytreeGenerateOptions` do.
#[repr(C)]
pub struct PlytreeSolveOptions {
    /// `sizeof(PlytreeSolveOptions)`.
    pub size: usize,
    /// The most threads.
    pub threads: u32,
    /// The most bytes of memory.
    pub memory: u64,
    /// A folder for temporary files.
    pub scratch: *const c_char,
    /// Watches the job, and may cancel it.
    pub progress: PlytreeOnProgress,
    /// The first argument of `progress`.
    pub user: *mut c_void,
}

/// Solves the tree of `game` in `folder`, and stores its values. An open tree sees them once it is
/// refreshed. After `PLYTREE_STOPPED` the tree is as it was. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_solve(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    options: *const PlytreeSolveOptions,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        // SAFETY: `scratch` is a C string or null.
        let resources = unsafe { resources(options.threads, options.memory, options.scratch) };
        let rules = non_null(game, "game")?.rules();
        watch(options.progress, options.user, |control| solve(folder, rules, &resources, control))?;
        Ok(())
    })
}
