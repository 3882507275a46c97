//! Solving a stored tree.

use std::ffi::{c_char, c_int, c_void};
use std::mem::MaybeUninit;

use plytree_engine::Value;
use plytree_engine::foreign::abi::{PLYTREE_UNDECIDED, PlytreeOutcome};
use plytree_pipeline::{Control, LevelValues, solve};

use crate::game::{PlytreeGame, thread_count};
use crate::generate::{PlytreeOnProgress, resources, watch};
use crate::node::PLYTREE_NO_NODE;
use crate::pointers::{self, Array, non_null, put};
use crate::status::{PlytreeStatus, guard};
use crate::tree::PlytreeTree;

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
/// refreshed. After `PLYTREE_STOPPED`, or a crash, the same call goes on from the parts that were
/// finished. `options` may be NULL.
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

/// The nodes of a level, by their values. The first side is the one that moves in the game's usual start.
/// It is a value.
#[repr(C)]
pub struct PlytreeLevelValues {
    /// Those that the first side wins.
    pub first_wins: u64,
    /// Those that are drawn.
    pub draws: u64,
    /// Those that the second side wins.
    pub second_wins: u64,
    /// Those with no value.
    pub unknown: u64,
    /// Of all these, those where the game is over.
    pub finished: u64,
    /// How many positions they stand for. Only with symmetry is that more than the nodes.
    pub images: u64,
}

/// Counts the values of each level of a solved tree, from depth 0. It reads every node, on at most
/// `threads` threads. `longest`, which may be NULL, gets the id of the longest win, or `PLYTREE_NO_NODE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_values(
    tree: Option<&PlytreeTree>,
    threads: u32,
    levels: *mut PlytreeLevelValues,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    longest: Option<&mut MaybeUninit<u64>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = &non_null(tree, "tree")?.tree;
        // SAFETY: it has room for `capacity` levels, or is null.
        let levels = unsafe { Array::new(levels, capacity, "levels") }?;
        let count = non_null(count, "count")?;
        let counted = tree.values(Some(thread_count(threads)), Control::default())?;
        let to_c =
            |&LevelValues { first_wins, draws, second_wins, unknown, finished, images, .. }| {
                PlytreeLevelValues { first_wins, draws, second_wins, unknown, finished, images }
            };
        put(count, levels.fill(Vec::from_iter(counted.values.iter().map(to_c)))?)?;
        longest.map_or(Ok(()), |longest| {
            put(longest, counted.longest.map_or(PLYTREE_NO_NODE, |win| win.id))
        })
    })
}
