//! Generating a stored tree.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use plytree_pipeline::{Control, Dedup, Depth, Job, Progress, Resources, Sampling, generate};

use crate::expansion::PLYTREE_CONTINUE;
use crate::game::{PlytreeGame, thread_count};
use crate::pointers::{self, UserData, need};
use crate::position::PlytreePosition;
use crate::status::{Failure, PlytreeStatus, Result, guard};

/// As a tree's depth: until no new position is left.
pub const PLYTREE_ALL_DEPTHS: u32 = 0xffff_ffff;

/// Where a job stands. A later release may add fields at its end.
#[repr(C)]
pub struct PlytreeProgress {
    /// The level in hand.
    pub depth: u32,
    /// What is being done to it, such as "expand" or "merge".
    pub phase: *const c_char,
    /// How much of the phase is done.
    pub done: u64,
    /// How much there is in all.
    pub total: u64,
    /// How much is done each second.
    pub rate: f64,
    /// The bytes of the tree and its unfinished work.
    pub disk_bytes: u64,
}

/// How a stored tree is made. The fields mean what the flags of `plytree generate` do.
#[repr(C)]
pub struct PlytreeGenerateOptions {
    /// `sizeof(PlytreeGenerateOptions)`.
    pub size: usize,
    /// The position at level 0. The default is the game's start.
    pub root: *const PlytreePosition,
    /// Not 0 to store a position once in each level that reaches it, and not once in the tree.
    pub level_dedup: c_int,
    /// The most threads, or `PLYTREE_ALL_CORES`. The default is the caller's own.
    pub threads: u32,
    /// The most positions in a level, which makes the tree a sample.
    pub width: u64,
    /// Chooses the sample.
    pub seed: u64,
    /// The most bytes of memory, from 64 MiB. The default is half of what the process may use.
    pub memory: u64,
    /// A folder for temporary files. The default is the tree's.
    pub scratch: *const c_char,
    /// Stops this call after so long.
    pub max_seconds: f64,
    /// Stops it before the tree and its temporary files pass so many bytes.
    pub max_disk: u64,
    /// Stops it before the tree passes so many positions.
    pub max_nodes: u64,
    /// Called as each phase begins and about ten times a second, on one of the job's threads at a
    /// time. It returns `PLYTREE_CONTINUE`, or `PLYTREE_STOP` to cancel. The pointer is good for
    /// that call alone.
    pub progress:
        Option<unsafe extern "C" fn(user: *mut c_void, progress: *const PlytreeProgress) -> c_int>,
    /// The first argument of `progress`.
    pub user: *mut c_void,
}

impl PlytreeGenerateOptions {
    fn job(&self, game: &PlytreeGame, depth: u32, root: Option<&PlytreePosition>) -> Result<Job> {
        let depth = if depth == PLYTREE_ALL_DEPTHS { Depth::All } else { Depth::Plies(depth) };
        let mut job = Job::new(game.any.0.clone(), depth);
        if let Some(root) = root {
            job.root = game.key(root)?.into();
        }
        job.dedup = if self.level_dedup == 0 { Dedup::Global } else { Dedup::Level };
        job.sampling = given(self.width).map(|width| Sampling { width, seed: self.seed });
        let time = Duration::try_from_secs_f64(self.max_seconds);
        let time = time
            .map_err(|_| Failure::input(format!("max_seconds cannot be {}", self.max_seconds)))?;
        (job.budget.time, job.budget.disk, job.budget.nodes) =
            (given(time), given(self.max_disk), given(self.max_nodes));
        Ok(job)
    }
}

/// A setting, unless it is zero.
pub(crate) fn given<T: Default + PartialEq>(setting: T) -> Option<T> {
    Some(setting).filter(|setting| *setting != T::default())
}

/// Generates the tree of `game` to `depth` in `folder`, or resumes or deepens the one that is
/// there. After `PLYTREE_STOPPED`, or a crash, every finished level is kept. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_generate(
    game: Option<&PlytreeGame>,
    folder: *const c_char,
    depth: u32,
    options: *const PlytreeGenerateOptions,
) -> PlytreeStatus {
    guard(|| {
        let mut resources = Resources::default();
        // SAFETY: the options are null or begin with their size, and every field may be zero. The
        // other pointers are null or good.
        let (folder, root, options) = unsafe {
            let options = pointers::options(options)?;
            resources.scratch = pointers::path(options.scratch, "scratch").ok().map(Into::into);
            (pointers::path(folder, "folder")?, options.root.as_ref(), options)
        };
        (resources.threads, resources.memory) =
            (Some(thread_count(options.threads)), given(options.memory));
        let job = options.job(need(game, "game")?, depth, root)?;

        let (cancel, callback, user) =
            (AtomicBool::new(false), options.progress, UserData(options.user));
        let report = |&Progress { depth, phase, done, total, rate, disk_bytes, .. }: &Progress| {
            let Some(callback) = callback.filter(|_| !cancel.load(Relaxed)) else { return };
            let phase = CString::new(phase.to_string()).unwrap_or_default();
            let progress =
                PlytreeProgress { depth, phase: phase.as_ptr(), done, total, rate, disk_bytes };
            // SAFETY: the caller vouches for the callback, and `progress` outlives the call.
            cancel.store(unsafe { callback(user.get(), &progress) } != PLYTREE_CONTINUE, Relaxed);
        };
        let mut control = Control::default();
        control.cancel = Some(&cancel);
        control.progress = Some(&report);
        generate(&job, folder, &resources, control)?;
        Ok(())
    })
}
