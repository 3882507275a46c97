//! Verifying, trimming and repairing a stored tree.

use std::ffi::{c_char, c_int, c_void};

use plytree_pipeline::report::VerifyReport;
use plytree_pipeline::{repair, trim, verify};

use crate::check::{PlytreeOnFinding, fail_on_first, tell};
use crate::game::PlytreeGame;
use crate::generate::{
    PLYTREE_ALL_DEPTHS, PlytreeGenerateOptions, PlytreeOnProgress, given, resources, watch,
};
use crate::pointers::{self, non_null, write_sized};
use crate::status::{PlytreeStatus, guard};

/// How a tree is verified. The first fields mean what those of `PlytreeGenerateOptions` do.
#[repr(C)]
pub struct PlytreeVerifyOptions {
    /// `sizeof(PlytreeVerifyOptions)`.
    pub size: usize,
    /// The most threads.
    pub threads: u32,
    /// The most bytes of memory.
    pub memory: u64,
    /// A folder for temporary files.
    pub scratch: *const c_char,
    /// Watches the job, and may cancel it.
    pub progress: PlytreeOnProgress,
    /// The first argument of `progress` and of `on_problem`.
    pub user: *mut c_void,
    /// Hears of each thing that is wrong.
    pub on_problem: PlytreeOnFinding,
    /// The first level to check.
    pub first_depth: u32,
    /// How many levels to check. The default is all from there.
    pub levels: u32,
}

/// What is known of a tree that has passed `plytree_verify`.
#[repr(C)]
pub struct PlytreeVerdict {
    /// Set it to `sizeof(PlytreeVerdict)` before the call.
    pub size: usize,
    /// The digest of the levels that were checked, as 32 hexadecimal digits and a zero.
    pub digest: [c_char; 33],
    /// Not 0 if positions were dropped, so that counts are not the game's.
    pub sampled: c_int,
}

/// Reads all of the tree in `folder`, makes each level again from the one before, and compares.
/// Anything wrong gives `PLYTREE_DAMAGED`. `options` and `verdict` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_verify(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    options: *const PlytreeVerifyOptions,
    verdict: *mut PlytreeVerdict,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        // SAFETY: `scratch` is a C string or null.
        let resources = unsafe { resources(options.threads, options.memory, options.scratch) };
        let rules = non_null(game, "game")?.rules();
        if !verdict.is_null() {
            // SAFETY: it begins with its size.
            unsafe { pointers::size_of_struct(verdict, "verdict") }?;
        }
        let first = options.first_depth;
        let last = given(options.levels).map_or(u32::MAX, |count| first.saturating_add(count - 1));
        let depths = Some(first..=last).filter(|depths| *depths != (0..=u32::MAX));
        let report = VerifyReport::new(watch(options.progress, options.user, |control| {
            verify(folder, rules, depths, &resources, control)
        }))?;
        tell(options.on_problem, options.user, &report.problems);
        fail_on_first(report.problems, PlytreeStatus::PlytreeDamaged)?;

        let mut found = PlytreeVerdict { size: 0, digest: [0; 33], sampled: report.sampled.into() };
        let digits = report.digest.unwrap_or_default();
        found.digest.iter_mut().zip(digits.bytes()).for_each(|(out, digit)| *out = digit as c_char);
        // SAFETY: it has as many bytes as its size says.
        if verdict.is_null() { Ok(()) } else { unsafe { write_sized(verdict, &found, "verdict") } }
    })
}

/// Drops the unfinished work of the tree in `folder`, and its levels past `depth`, which may be
/// `PLYTREE_ALL_DEPTHS`. The levels that go may be damaged, and the disk may be full.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_trim(folder: *const c_char, depth: u32) -> PlytreeStatus {
    guard(|| {
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        trim(folder, Some(depth).filter(|&depth| depth != PLYTREE_ALL_DEPTHS))?;
        Ok(())
    })
}

/// Checks every file of the tree in `folder`, and makes the damaged parts again. `on_repaired` hears
/// of each, and `on_lost` of each that cannot be made again, which gives `PLYTREE_DAMAGED`. Both get
/// the `user` of `options`. Its roots, dedup, width and seed are used only where the tree has lost its
/// own record of them, and its budgets not at all. The last three arguments may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_repair(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    options: *const PlytreeGenerateOptions,
    on_repaired: PlytreeOnFinding,
    on_lost: PlytreeOnFinding,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        // SAFETY: their pointers are as the header asks.
        let (job, resources) = unsafe { options.job(non_null(game, "game")?, PLYTREE_ALL_DEPTHS) }?;
        let report = watch(options.progress, options.user, |control| {
            repair(&job, folder, &resources, control)
        })?;
        tell(on_repaired, options.user, &report.repaired);
        tell(on_lost, options.user, &report.lost);
        let lost = report.lost.iter().map(|part| format!("cannot make again: {part}")).collect();
        fail_on_first(lost, PlytreeStatus::PlytreeDamaged)
    })
}
