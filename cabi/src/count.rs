//! Counting the paths of a stored tree.

use std::ffi::{c_char, c_int, c_void};

use plytree_engine::Steps;
use plytree_pipeline::{LevelCount, count};

use crate::columns::PlytreeCount;
use crate::game::PlytreeGame;
use crate::generate::{PlytreeOnProgress, resources, watch};
use crate::pointers::{self, Array, non_null};
use crate::status::{PlytreeStatus, guard};

/// How paths are counted. The first fields mean what those of `PlytreeGenerateOptions` do.
#[repr(C)]
pub struct PlytreeCountOptions {
    /// `sizeof(PlytreeCountOptions)`.
    pub size: usize,
    /// The most threads.
    pub threads: u32,
    /// Not 0 to count each route of a capture in draughts.
    pub capture_routes: c_int,
    /// The most bytes of memory.
    pub memory: u64,
    /// A folder for temporary files.
    pub scratch: *const c_char,
    /// Watches the job, and may cancel it.
    pub progress: PlytreeOnProgress,
    /// The first argument of `progress`.
    pub user: *mut c_void,
}

/// The paths from the roots to one level. It is a value.
#[repr(C)]
pub struct PlytreeLevelCount {
    /// The level's nodes.
    pub positions: u64,
    /// How many paths there are.
    pub paths: PlytreeCount,
    /// The nodes that only one leads to.
    pub one_path: u64,
    /// How many end the game.
    pub finished: PlytreeCount,
}

/// Counts the paths to each node of the tree in `folder`, and stores them as the column "paths". If a
/// position can come up at two plies, the tree must have `level_dedup`. `levels` gets the figures of as
/// many levels as it has room for, from depth 0. It may be NULL, and so may `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_count(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    options: *const PlytreeCountOptions,
    levels: *mut PlytreeLevelCount,
    capacity: usize,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        // SAFETY: `scratch` is a C string or null.
        let resources = unsafe { resources(options.threads, options.memory, options.scratch) };
        // SAFETY: it has room for `capacity` levels, or is null.
        let out = unsafe { Array::new(levels, capacity, "levels") }?;
        let rules = non_null(game, "game")?.rules();
        let steps = if options.capture_routes == 0 { Steps::Moves } else { Steps::CaptureRoutes };
        let counted = watch(options.progress, options.user, |control| {
            count(folder, rules, steps, &resources, control)
        })?;
        let to_c = |&LevelCount { positions, paths, one_path, finished, .. }| PlytreeLevelCount {
            positions,
            paths: paths.into(),
            one_path,
            finished: finished.into(),
        };
        out.fill(counted.levels.iter().take(capacity).map(to_c)).map(drop)
    })
}
