//! A tree that a job is adding levels to.

use std::path::Path;

use plytree_storage::{Folder, Identity, Writer};

use super::roots::store_roots;
use crate::job::{
    Depth, Error, Job, MAX_DEPTH, MemoryPlan, Monitor, Result, Roots, Stop, WorkFolder,
    check_rules, forecast,
};
use crate::level::FinishedLevel;

/// A tree whose lock is held, and its unfinished level.
pub(super) struct GrowingTree {
    pub(super) writer: Writer,
    pub(super) work: WorkFolder,
    /// Whether the job's rules are a user's own, under a built-in game's name.
    is_namesake: bool,
}

impl GrowingTree {
    /// Takes the tree's lock, and sees that it has its roots.
    pub(super) fn open(
        job: &Job,
        out: &Path,
        memory_plan: &MemoryPlan,
        scratch: Option<&Path>,
        monitor: &Monitor,
    ) -> Result<GrowingTree> {
        let folder = &Folder::new(out);
        let identity = job.identity_for(folder, monitor)?;
        GrowingTree::open_as(job, &identity, &job.roots, folder, memory_plan, scratch, monitor)
    }

    /// [`GrowingTree::open`] for a job that has worked out its `identity` and its `roots`.
    pub(super) fn open_as(
        job: &Job,
        identity: &Identity,
        roots: &Roots,
        folder: &Folder,
        memory_plan: &MemoryPlan,
        scratch: Option<&Path>,
        monitor: &Monitor,
    ) -> Result<GrowingTree> {
        let mut writer = Writer::open(folder, identity, memory_plan.cache_bytes)?;
        check_rules(writer.store(), &*job.rules)?;
        let mut work = WorkFolder::open(writer.store().folder(), scratch)?;
        writer.set_goal(job.depth.plies())?;
        if writer.store().levels().is_empty() {
            work.clear()?;
            let stored = store_roots(&mut writer, &work, &*job.rules, roots, monitor);
            stored.and(work.clear().map_err(Error::from))?;
        }
        Ok(GrowingTree { writer, work, is_namesake: identity.is_namesake })
    }

    /// Whether it has all that `job` asks for. It fails if a limit forbids the next level.
    pub(super) fn is_finished(&self, job: &Job, monitor: &Monitor) -> Result<bool> {
        let store = self.writer.store();
        let goal = job.depth.plies().unwrap_or(MAX_DEPTH);
        if store.manifest().exhausted {
            Ok(true)
        } else if store.levels().len() > goal as usize {
            if job.depth == Depth::All { Err(Error::TooDeep) } else { Ok(true) }
        } else if store.nodes() > monitor.max_nodes {
            Err(Stop::Nodes.into())
        } else {
            monitor.set_forecast(
                forecast(store).into_iter().filter(|level| level.depth <= goal).collect(),
            );
            Ok(false)
        }
    }

    /// Goes before a level is added.
    pub(super) fn mark_namesake(&mut self) -> Result<()> {
        if self.is_namesake {
            self.writer.mark_namesake()?;
        }
        Ok(())
    }

    pub(super) fn commit(&mut self, level: FinishedLevel) -> Result<()> {
        self.mark_namesake()?;
        if level.ranges.is_empty() {
            self.writer.set_exhausted()?;
        } else {
            self.writer.commit(level.facts, level.ranges)?;
        }
        Ok(self.work.clear()?)
    }

    /// Removes the work that no later job could take up.
    pub(super) fn tidy(&mut self) -> Result<()> {
        let manifest = self.writer.store().manifest();
        Ok(self.work.tidy((!manifest.exhausted).then_some(manifest.levels))?)
    }
}
