//! Checks a stored tree: that all of it can be read, and then its nodes against the rules.

mod columns;
mod digest;
mod replay;
mod stored;
mod values;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use plytree_engine::{Rules, Workers};
use plytree_storage::{Folder, IoContext, Store};

pub use digest::Digest;

use crate::columns::ColumnJob;
use crate::job::{
    Budget, Control, Error, ErrorKind, MemoryPlan, Monitor, Resources, Result, with_width,
};
use crate::level::{Buffers, Context, KeyIndex};
use crate::tree::{View, depths_within};

/// Beside what `generate` needs, each worker reads the stored level.
const READER_BYTES: usize = 3 << 20;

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
    fn note<T>(&mut self, place: &str, checked: Result<T>) -> Result<Option<T>> {
        match checked {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                self.problems.push(format!("{place}{error}"));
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
/// may be missing, extra, stored twice or under the wrong parent. In a solved tree, each value must
/// follow from those of the node's children. If all levels are checked, `paths` and `minimax` are worked
/// out again too. A partial tree may lack any position.
pub fn verify(
    path: &Path,
    rules: &dyn Rules,
    depths: Option<RangeInclusive<u32>>,
    resources: &Resources,
    control: Control,
) -> Result<Verdict> {
    let scratch = resources.scratch_for_reading(path);
    verify_with(path, rules, depths, &resources.plan_memory_for_parents(rules)?, scratch, control)
        .map_err(Error::stop_if_full)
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
    let store = Store::open_for_queries(&Folder::new(path), memory_plan.cache_bytes)?;
    let monitor = &Monitor::new(control, Budget::default());
    verify_view(&View::of(store, rules)?, depths, memory_plan, &scratch, monitor)
}

pub(crate) fn verify_view(
    view: &View,
    depths: Option<RangeInclusive<u32>>,
    memory_plan: &MemoryPlan,
    scratch: &Path,
    monitor: &Monitor,
) -> Result<Verdict> {
    let store = &view.store;
    let rules = &*view.rules;
    let readers = memory_plan.workers * READER_BYTES;
    let memory_plan =
        &MemoryPlan { run_bytes: memory_plan.run_bytes.saturating_sub(readers), ..*memory_plan };
    let is_all = depths.is_none();
    let depths =
        if is_all { 0..store.levels().len() as u32 } else { depths_within(store, depths)? };
    std::fs::create_dir_all(scratch).context("create", scratch)?;
    let pool = &Workers::new(memory_plan.workers)?;
    monitor.disk.set(store.bytes()?);
    let index = &KeyIndex::default();
    let context = Context { store, rules, memory_plan, pool, monitor, scratch, index };

    let mut verdict = Verdict { sampled: store.is_sampled(), ..Verdict::default() };
    if is_all {
        verdict.problems.extend(store.damage().iter().map(ToString::to_string));
    }
    with_width!(store.key_words(), W => check_levels::<W>(context, depths.clone(), &mut verdict))?;
    let job = ColumnJob { store, rules, memory_plan, pool, monitor, scratch };
    verdict.note("", columns::read_all(job))?;
    // Either of these would only repeat what is known to be wrong.
    if verdict.problems.is_empty() {
        verdict.note("", store.check_records().map_err(Into::into))?;
        let wrong_values = verdict.note("", values::check(context, view, depths))?;
        verdict.problems.extend(wrong_values.into_iter().flatten());
    }
    if is_all && verdict.problems.is_empty() {
        let wrong_columns = verdict.note("", columns::check_derived(job))?;
        verdict.problems.extend(wrong_columns.into_iter().flatten());
    }
    Ok(verdict)
}

fn check_levels<const W: usize>(
    context: Context,
    depths: std::ops::Range<u32>,
    verdict: &mut Verdict,
) -> Result<()> {
    let mut buffers = Buffers::<W>::for_each_thread(context.memory_plan);
    let mut index = KeyIndex::default();
    let manifest = context.store.manifest();
    // That nothing follows the last level is a claim too.
    let end = depths.end + u32::from(manifest.exhausted && depths.end == manifest.levels);
    for depth in depths.start..end {
        let place = format!("level {depth}: ");
        let level = context.store.levels().get(depth as usize);
        let replay = || {
            index.catch_up::<W>(context, depth)?;
            let memory_plan = &index.deduct_from(context.memory_plan);
            replay::check(Context { memory_plan, index: &index, ..context }, depth, &mut buffers)
        };
        let replayed = match (depth > 0).then(replay).transpose() {
            Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
            replayed => replayed,
        };
        // A replay reads the level too. Where it has failed, this tells whose damage it met.
        if let Some(level) = level {
            let digest = match &replayed {
                Ok(Some(replayed)) => Ok(replayed.digest),
                _ => stored::check_level::<W>(context, level),
            };
            let Some(digest) = verdict.note(&place, digest)? else { continue };
            verdict.levels.push((depth, digest));
        }
        if let Some(replayed) = verdict.note(&place, replayed)?.flatten() {
            verdict
                .problems
                .extend(replayed.problems.iter().map(|problem| place.clone() + problem));
        }
    }
    Ok(())
}
