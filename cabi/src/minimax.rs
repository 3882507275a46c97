//! Backing a column up a stored tree.

use std::ffi::c_char;

use plytree_pipeline::minimax;

use crate::game::PlytreeGame;
use crate::generate::{resources, watch};
use crate::pointers::{self, non_null};
use crate::solve::PlytreeSolveOptions;
use crate::status::{PlytreeStatus, guard};

/// Backs up the `column` of the tree in `folder`, or "score" if that is NULL, and stores the result as
/// the column "minimax". Each node takes the best of its stored children that have a value. One with none
/// takes its own score, or if the game is over, 0 or plus or minus `PLYTREE_WIN_SCORE`. Endless play
/// scores 0. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_minimax(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    column: *const c_char,
    options: *const PlytreeSolveOptions,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        // SAFETY: it is a C string.
        let column =
            (!column.is_null()).then(|| unsafe { pointers::text(column, "column") }).transpose()?;
        // SAFETY: `scratch` is a C string or null.
        let resources = unsafe { resources(options.threads, options.memory, options.scratch) };
        let rules = non_null(game, "game")?.rules();
        watch(options.progress, options.user, |control| {
            minimax(folder, rules, column, &resources, control)
        })?;
        Ok(())
    })
}
