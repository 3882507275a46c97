//! Repairing a tree: each damaged part is made again, in place, from the level before it.
//!
//! Ids do not depend on how a level was made, so the deeper levels and the columns stay valid. The
//! store's [`Mender`] finds the gaps, shallowest first, and this fills them with the code that
//! `generate` and `solve` use. Each part is committed as it is made, so a repair can be killed at any
//! moment, and run again.

mod columns;
mod manifest;

use std::path::Path;

use plytree_engine::Workers;
use plytree_storage::{Folder, Gap, Level, Manifest, Mender};
use serde::Serialize;

use crate::columns::ColumnJob;
use crate::generate::{Explorer, LevelMaker, store_roots};
use crate::job::{
    Budget, Control, Error, Job, MemoryPlan, Monitor, Phase, Resources, Result, Roots, WorkFolder,
    check_rules, with_width,
};

/// What [`repair`] did. A sound tree has nothing in either list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Repaired {
    /// The parts that were made again.
    pub repaired: Vec<String>,
    /// The parts that cannot be, each with how to supply it.
    pub lost: Vec<String>,
}

/// Checks every file of the tree at `path`, and makes the damaged parts again.
///
/// `job` gives the rules. Its roots, dedup, sampling and symmetry are used only where the tree has lost its own
/// record of them, and are then checked, so [`Job::new`] serves for most trees. Its depth and budget
/// are not used. A partial tree needs its files to make a level again. Damaged files are kept in `plytree.damaged` until the repair has succeeded.
pub fn repair(job: &Job, path: &Path, resources: &Resources, control: Control) -> Result<Repaired> {
    // It reads parents, and may solve the tree again, but never both at once.
    let extra = Resources::parent_bytes(&*job.rules).max(crate::solve::SEGMENT_BYTES);
    let memory_plan = &resources.plan_memory_reserving(&*job.rules, extra)?;
    repair_with(job, path, memory_plan, resources.scratch.as_deref(), control)
        .map_err(Error::stop_if_full)
}

fn repair_with(
    job: &Job,
    path: &Path,
    memory_plan: &MemoryPlan,
    scratch: Option<&Path>,
    control: Control,
) -> Result<Repaired> {
    let folder = Folder::new(path);
    let symmetry = Manifest::read(&folder).map_or(job.symmetry, |stored| stored.identity.symmetry);
    let job = &Job { symmetry, ..job.clone() }.prepared()?;
    let rules = &*job.rules;
    let monitor = &Monitor::new(control, Budget::default());
    let mut report =
        manifest::restore_if_lost(job, &folder, memory_plan, scratch.unwrap_or(path), monitor)?;
    if !report.lost.is_empty() {
        return Ok(report);
    }
    let mut mender = Mender::open(&folder, memory_plan.cache_bytes)?;
    let store = mender.writer().store();
    check_rules(store, rules)?;
    monitor.disk.set(store.bytes()?);
    monitor.begin(0, Phase::Check, 0, store.bytes()?)?;
    let pool = &Workers::new(memory_plan.workers)?;
    let is_partial = store.is_partial();
    let salvaged = columns::salvage(ColumnJob {
        store,
        rules,
        memory_plan,
        pool,
        monitor,
        scratch: scratch.unwrap_or(path),
    })?;
    mender.scan(|bytes| monitor.advance(bytes))?;

    let mut repair =
        Repair { mender, job, memory_plan, scratch, pool, monitor, report: &mut report };
    let has_all_levels = if is_partial {
        repair.mend_partial_levels()?
    } else {
        with_width!(rules.key_words(), W => repair.mend_levels::<W>())?
    };
    if has_all_levels {
        repair.mend_columns(&salvaged)?;
        repair.mender.finish()?;
    }
    Ok(report)
}

struct Repair<'a> {
    mender: Mender,
    job: &'a Job,
    memory_plan: &'a MemoryPlan,
    scratch: Option<&'a Path>,
    pool: &'a Workers,
    monitor: &'a Monitor<'a>,
    report: &'a mut Repaired,
}

impl Repair<'_> {
    fn work(&self) -> Result<WorkFolder> {
        Ok(WorkFolder::open(&self.mender.workplace()?, self.scratch)?)
    }

    /// Returns whether the tree now has all its levels.
    fn mend_levels<const W: usize>(&mut self) -> Result<bool> {
        let mut maker =
            LevelMaker::<W>::new(&*self.job.rules, self.memory_plan, self.pool, self.monitor);
        let mut whole_levels = Vec::new();
        while let Some(gap) = self.mender.next_gap()? {
            let depth = self.mender.writer().store().levels().len() as u32;
            let work = &mut self.work()?;
            if depth == 0 {
                if !self.mend_roots(work)? {
                    return Ok(false);
                }
            } else if let Gap::Ranges { level, places } = gap
                && let Some(remade) =
                    maker.remake_ranges(self.mender.writer().store(), work, &level, &places)?
            {
                let lost = places.iter().map(|&place| &level.ranges()[place]);
                let made = remade.ranges.iter().map(|(range, _)| range);
                if lost.len() == made.len() && lost.zip(made).all(|(lost, made)| lost.is_like(made))
                {
                    let part = format!(
                        "{} of the {} files of level {depth}",
                        places.len(),
                        level.ranges().len()
                    );
                    self.mender.fill(level, &remade.ranges)?;
                    self.report.repaired.push(part);
                    work.clear()?;
                    continue;
                }
                // A row was too long for this memory, and the whole level was made instead.
                let made_nodes = remade.ranges.iter().map(|(range, _)| range.nodes()).sum();
                check_count(&level, made_nodes)?;
                self.mender.writer().commit(remade.facts, remade.ranges)?;
            } else if !maker.add_level(self.mender.writer(), work)? {
                return Err(other_rules(depth));
            }
            work.clear()?;
            whole_levels.push(depth);
        }
        self.report_levels(&whole_levels);
        Ok(true)
    }

    /// [`Repair::mend_levels`] for a tree whose levels only its files can give.
    fn mend_partial_levels(&mut self) -> Result<bool> {
        let Repair { job, memory_plan, pool, monitor, .. } = *self;
        let mut depths = Vec::new();
        if self.mender.next_gap()?.is_some() {
            let mut work = self.work()?;
            let explore =
                |files| Explorer::new(job, files, memory_plan, pool, monitor, work.scratch());
            let explorer = job.within.as_ref().map(explore).transpose()?;
            let identity = explorer.as_ref().map(Explorer::identity).transpose()?;
            let store = self.mender.writer().store();
            let fits = identity
                .is_some_and(|identity| identity.difference(&store.manifest().identity).is_none());
            let Some(mut explorer) = explorer.filter(|_| fits) else {
                let advice = "give the file that the tree was last generated from, with `within`, and its dedup and roots";
                self.report.lost.push(format!(
                    "level {} and any later ones that are damaged; {advice}",
                    store.levels().len()
                ));
                return Ok(false);
            };
            while self.mender.next_gap()?.is_some() {
                let depth = self.mender.writer().store().levels().len() as u32;
                if depth == 0 {
                    store_roots(
                        self.mender.writer(),
                        &work,
                        &*job.rules,
                        explorer.roots(),
                        monitor,
                    )?;
                } else if !explorer.add_level(self.mender.writer())? {
                    return Err(other_rules(depth));
                }
                depths.push(depth);
            }
            work.clear()?;
        }
        self.report_levels(&depths);
        Ok(true)
    }

    /// Reports what the mender has made again, and the whole levels at `depths`.
    fn report_levels(&mut self, depths: &[u32]) {
        self.report.repaired.extend(self.mender.take_repaired());
        let stretches = depths.chunk_by(|a, b| a + 1 == *b);
        self.report.repaired.extend(stretches.map(|depths| match depths {
            [first, .., last] => format!("levels {first} to {last}"),
            _ => format!("level {}", depths[0]),
        }));
    }

    /// Stores level 0, if the manifest or the job has the roots that it held.
    fn mend_roots(&mut self, work: &WorkFolder) -> Result<bool> {
        let rules = &*self.job.rules;
        let writer = self.mender.writer();
        let identity = &writer.store().manifest().identity;
        let recorded = Roots::from_source(&identity.roots_source);
        let roots = recorded.as_ref().unwrap_or(&self.job.roots);
        let (_, hash) = roots.survey(rules, self.monitor)?;
        if hash != identity.roots {
            let advice =
                "give those that it was generated from, with `roots`, `pieces` or `position`";
            self.report.lost.push(format!("level 0, which holds the roots; {advice}"));
            return Ok(false);
        }
        store_roots(writer, work, rules, roots, self.monitor).map(|()| true)
    }
}

fn check_count(level: &Level, made_nodes: u64) -> Result<()> {
    if made_nodes == level.nodes() { Ok(()) } else { Err(other_rules(level.depth())) }
}

fn other_rules(depth: u32) -> Error {
    Error::Input(format!("these rules do not make the level {depth} that the tree had"))
}
