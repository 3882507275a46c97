//! Generating a stored tree.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use plytree_pipeline::{
    Control, Dedup, Depth, GameFiles, Job, Progress, Resources, Roots, Sampling, generate,
};

use crate::expansion::PLYTREE_CONTINUE;
use crate::game::{PlytreeGame, thread_count};
use crate::games_file::read_options;
use crate::pointers::{self, UserData, non_null};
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

/// Called as each phase of a job begins and about ten times a second, on one of its threads at a
/// time. It returns `PLYTREE_CONTINUE`, or `PLYTREE_STOP` to cancel. `progress` is good for that call
/// alone.
pub type PlytreeOnProgress =
    Option<unsafe extern "C" fn(user: *mut c_void, progress: *const PlytreeProgress) -> c_int>;

/// How a stored tree is made. The fields mean what the flags of `plytree generate` do.
#[repr(C)]
pub struct PlytreeGenerateOptions {
    /// `sizeof(PlytreeGenerateOptions)`.
    pub size: usize,
    /// The positions at level 0. The default is the game's start.
    pub roots: *const PlytreePosition,
    /// How many `roots` points to. The default is one.
    pub root_count: usize,
    /// In place of `roots`: every draughts position with at most so many pieces.
    pub pieces: u32,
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
    /// Watches the job, and may cancel it.
    pub progress: PlytreeOnProgress,
    /// The first argument of `progress`.
    pub user: *mut c_void,
    /// A file of games or positions, which are all that the tree keeps.
    pub within: *const c_char,
    /// Its encoding, such as "windows-1251". By default that is detected.
    pub encoding: *const c_char,
    /// Not 0 to leave out what cannot be read of it.
    pub skip_bad: u64,
    /// In place of `roots`: every legal chess position with these pieces, such as "KRvK".
    pub material: *const c_char,
    /// Not 0 to store one position of each class of images. Look-ups still take any.
    pub symmetry: u64,
}

impl PlytreeGenerateOptions {
    /// The job that they describe, and its resources.
    ///
    /// # Safety
    /// `roots` is null or has `root_count` positions, and each text is null or a C string.
    pub(crate) unsafe fn job(&self, game: &PlytreeGame, depth: u32) -> Result<(Job, Resources)> {
        // SAFETY: see above.
        let resources = unsafe { resources(self.threads, self.memory, self.scratch) };
        let roots = (!self.roots.is_null()).then(|| {
            // SAFETY: see above.
            unsafe { std::slice::from_raw_parts(self.roots, self.root_count.max(1)) }
        });
        let depth = if depth == PLYTREE_ALL_DEPTHS { Depth::All } else { Depth::Plies(depth) };
        let mut job = Job::new(game.any.0.clone(), depth);
        // SAFETY: see above.
        let material = (!self.material.is_null())
            .then(|| unsafe { pointers::text(self.material, "material") });
        job.roots = match (roots, given(self.pieces), material.transpose()?) {
            (None, None, None) => job.roots,
            (Some(roots), None, None) => {
                roots.iter().map(|root| Ok(game.key(root)?.to_vec())).collect::<Result<_>>()?
            }
            (None, Some(pieces), None) => Roots::pieces(pieces),
            (None, None, Some(material)) => Roots::material(material)?,
            _ => {
                return Err(Failure::input(
                    "a tree starts from roots or from a table of pieces or material, and not both",
                ));
            }
        };
        job.symmetry = self.symmetry != 0;
        job.dedup = if self.level_dedup == 0 { Dedup::Global } else { Dedup::Level };
        job.sampling = given(self.width).map(|width| Sampling::new(width, self.seed));
        // SAFETY: see above.
        if let Ok(within) = unsafe { pointers::path(self.within, "within") } {
            let files = job.within.insert(GameFiles::new([within]));
            // SAFETY: see above.
            files.reading = unsafe { read_options(self.encoding) }?;
            files.skip_bad = self.skip_bad != 0;
        }
        let time = Duration::try_from_secs_f64(self.max_seconds);
        let time = time
            .map_err(|_| Failure::input(format!("max_seconds cannot be {}", self.max_seconds)))?;
        job.budget.time = given(time);
        job.budget.disk = given(self.max_disk);
        job.budget.nodes = given(self.max_nodes);
        Ok((job, resources))
    }
}

/// A setting, unless it is zero, which in C asks for the default.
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
        // SAFETY: they are null or begin with their size, and every field may be zero.
        let options = unsafe { pointers::options(options) }?;
        // SAFETY: it is a C string or null.
        let folder = unsafe { pointers::path(folder, "folder") }?;
        // SAFETY: their pointers are as the header asks.
        let (job, resources) = unsafe { options.job(non_null(game, "game")?, depth) }?;
        watch(options.progress, options.user, |control| {
            generate(&job, folder, &resources, control)
        })?;
        Ok(())
    })
}

/// The resources of a job, from the three fields that the options of every job have.
///
/// # Safety
/// `scratch` is null or a C string.
pub(crate) unsafe fn resources(threads: u32, memory: u64, scratch: *const c_char) -> Resources {
    let mut resources = Resources::default();
    resources.threads = Some(thread_count(threads));
    resources.memory = given(memory);
    // SAFETY: see above.
    resources.scratch = unsafe { pointers::path(scratch, "scratch") }.ok().map(Into::into);
    resources
}

/// Runs `job` under a caller's progress callback.
pub(crate) fn watch<T>(
    callback: PlytreeOnProgress,
    user: *mut c_void,
    job: impl FnOnce(Control) -> T,
) -> T {
    let cancel = AtomicBool::new(false);
    let user = UserData(user);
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
    job(control)
}
