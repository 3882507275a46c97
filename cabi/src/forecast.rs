//! What the levels that are not yet made will take.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

use plytree_pipeline::{Estimate, Forecast, dry_run};

use crate::game::PlytreeGame;
use crate::generate::PlytreeGenerateOptions;
use crate::pointers::{self, Array, non_null, put, write_sized};
use crate::status::{PlytreeStatus, guard};
use crate::tree::PlytreeTree;

/// An estimate of a level that is not yet made. It is a value.
#[repr(C)]
pub struct PlytreeForecast {
    /// The plies from a root.
    pub depth: u32,
    /// Its nodes.
    pub nodes: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// The size of the temporary files that making it takes.
    pub scratch_bytes: u64,
    /// How long it takes to make.
    pub seconds: f64,
}

/// What a whole job is expected to take.
#[repr(C)]
pub struct PlytreeEstimate {
    /// Set it to `sizeof(PlytreeEstimate)` before the call.
    pub size: usize,
    /// The nodes of the finished tree.
    pub nodes: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// The most that it takes meanwhile, with its temporary files.
    pub peak_bytes: u64,
    /// How long the job takes from here.
    pub seconds: f64,
    /// How many levels, from depth 0, were counted. Each ply past them is less certain.
    pub counted_levels: u32,
    /// 0 if the levels were still growing where the estimate ends, so that the job takes more.
    pub whole: c_int,
}

/// The next few levels of a tree. One that has ended, or is too small to tell, has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_forecast(
    tree: Option<&PlytreeTree>,
    levels: *mut PlytreeForecast,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let tree = &non_null(tree, "tree")?.tree;
        // SAFETY: it has room for `capacity` levels, or is null.
        let levels = unsafe { Array::new(levels, capacity, "levels") }?;
        let count = non_null(count, "count")?;
        let to_c = |Forecast { depth, nodes, bytes, scratch_bytes, seconds, .. }| PlytreeForecast {
            depth,
            nodes,
            bytes,
            scratch_bytes,
            seconds,
        };
        put(count, levels.fill(tree.stats()?.forecast.into_iter().map(to_c))?)
    })
}

/// Estimates what `plytree_generate` would take with these arguments, in a second or two. It writes
/// nothing. `folder` may be NULL for a new tree, and so may `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_dry_run(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    depth: u32,
    options: *const PlytreeGenerateOptions,
    estimate: *mut PlytreeEstimate,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is null or begins with its size.
        unsafe { pointers::size_of_struct(estimate, "estimate") }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }.ok();
        // SAFETY: their pointers are as the header asks.
        let (job, resources) = unsafe { options.job(non_null(game, "game")?, depth) }?;
        let Estimate { nodes, bytes, peak_bytes, seconds, counted_levels, is_whole, .. } =
            dry_run(&job, folder, &resources)?;
        let whole = is_whole.into();
        let found =
            PlytreeEstimate { size: 0, nodes, bytes, peak_bytes, seconds, counted_levels, whole };
        // SAFETY: it has as many bytes as its size says.
        unsafe { write_sized(estimate, &found, "estimate") }
    })
}
