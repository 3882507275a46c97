//! Checks a stored tree: that all of it can be read, and then its nodes against the rules.

mod digest;
mod replay;
mod stored;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use plytree_engine::{Rules, Workers};
use plytree_storage::{Folder, IoContext, Store};

pub use digest::Digest;

use crate::job::{
    Budget, Control, ErrorKind, MemoryPlan, Monitor, Resources, Result, check_rules, with_width,
};
use crate::level::{Buffers, Context};
use crate::tree::depths_within;

/// What [`verify`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// What is wrong. A sound tree has nothing here.
    pub problems: Vec<String>,
    /// The depth and digest of each level that could be read.
    pub levels: Vec<(u32, Digest)>,
    /// Whether positions were dropped, so that the counts are not the game's.
    pub sampled: bool,
}

impl Verdict {
    /// The digest of all the levels that were read.
    pub fn digest(&self) -> Digest {
        self.levels.iter().map(|&(_, digest)| digest).sum()
    }

    /// Records damage as a problem. Any other error ends the check.
    fn note<T>(&mut self, depth: u32, checked: Result<T>) -> Result<Option<T>> {
        match checked {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                self.problems.push(format!("level {depth}: {error}"));
                Ok(None)
            }
            checked => checked.map(Some),
        }
    }
}

/// Checks the levels at `depths` of the tree at `path`, or all of them. A range that ends at
/// `u32::MAX` goes to the last level.
///
/// Every page is read. Each level is then made again from the one before, and compared: no node
/// may be missing, extra, stored twice or under the wrong parent.
pub fn verify(
    path: &Path,
    rules: &dyn Rules,
    depths: Option<RangeInclusive<u32>>,
    resources: &Resources,
    control: Control,
) -> Result<Verdict> {
    let scratch = resources.scratch_for_reading(path);
    verify_with(path, rules, depths, &resources.plan_memory(rules)?, scratch, control)
}

pub(crate) fn verify_with(
    path: &Path,
    rules: &dyn Rules,
    depths: Option<RangeInclusive<u32>>,
    memory_plan: &MemoryPlan,
    scratch: PathBuf,
    control: Control,
) -> Result<Verdict> {
    // Parents that are stored as moves are looked up, in pages that come round again.
    let store = &Store::open_for_queries(&Folder::new(path), memory_plan.cache_bytes)?;
    check_rules(store, rules)?;
    let depths = depths_within(store, depths)?;
    std::fs::create_dir_all(&scratch).context("create", &scratch)?;
    let pool = &Workers::new(memory_plan.workers)?;
    let monitor = &Monitor::new(control, Budget::default());
    monitor.disk.set(store.bytes()?);
    let context = Context { store, rules, memory_plan, pool, monitor, scratch: &scratch };
    with_width!(store.key_words(), W => check::<W>(context, depths))
}

fn check<const W: usize>(context: Context, depths: std::ops::Range<u32>) -> Result<Verdict> {
    let mut verdict = Verdict { sampled: context.store.is_sampled(), ..Verdict::default() };
    let mut buffers = Buffers::<W>::for_each_thread(context.memory_plan);
    let manifest = context.store.manifest();
    // That nothing follows the last level is a claim too.
    let end = depths.end + u32::from(manifest.exhausted && depths.end == manifest.levels);
    for depth in depths.start..end {
        let level = context.store.levels().get(depth as usize);
        let replayed = (depth > 0).then(|| replay::check(context, depth, &mut buffers)).transpose();
        let replayed = match replayed {
            Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
            replayed => replayed,
        };
        // A replay reads the level too. Where it has failed, this tells whose damage it met.
        if let Some(level) = level {
            let digest = match &replayed {
                Ok(Some(replayed)) => Ok(replayed.digest),
                _ => stored::check_level::<W>(context, level),
            };
            let Some(digest) = verdict.note(depth, digest)? else { continue };
            verdict.levels.push((depth, digest));
        }
        if let Some(replayed) = verdict.note(depth, replayed)?.flatten() {
            let at_depth = |problem| format!("level {depth}: {problem}");
            verdict.problems.extend(replayed.problems.into_iter().map(at_depth));
        }
    }
    if let Err(error) = stored::check_columns(context) {
        if error.kind() != ErrorKind::Damaged {
            return Err(error);
        }
        verdict.problems.push(error.to_string());
    }
    Ok(verdict)
}
