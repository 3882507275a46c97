use std::path::Path;

use plytree_engine::Workers;
use plytree_storage::{Folder, Writer};

use crate::fingerprint::check_rules;
use crate::forecast::forecast;
use crate::key::with_width;
use crate::level::{self, Built, Context, Duty, WorkFolder, Worker};
use crate::monitor::Monitor;
use crate::resources::{Shares, check_folder};
use crate::{Control, Depth, Error, Job, MAX_DEPTH, Resources, Result, Stats, Stop};

/// Generates the tree of `job` in the folder `out`, going on from whatever is there of it.
///
/// The result depends on `job` alone. A folder that holds another tree is refused, and no file
/// that plytree did not write is touched. After [`Error::Stopped`], or any other interruption, the
/// same call loses under a minute of work.
pub fn generate(job: &Job, out: &Path, resources: &Resources, control: Control) -> Result<Stats> {
    job.check()?;
    check_folder(out)?;
    let generated = generate_with(
        job,
        out,
        &resources.shares(&*job.rules)?,
        resources.scratch.as_deref(),
        control,
    );
    generated.map_err(Error::stop_if_full)
}

pub(crate) fn generate_with(
    job: &Job,
    out: &Path,
    shares: &Shares,
    scratch: Option<&Path>,
    control: Control,
) -> Result<Stats> {
    let (monitor, pool) = (Monitor::new(control, job.budget), Workers::new(shares.workers)?);
    let mut site = Site::open(job, out, shares, scratch, &monitor)?;
    site.tidy()?;
    let deepened = with_width!(job.rules.key_words(), W => deepen::<W>(job, &mut site, shares, &pool, &monitor));
    let tidied = site.tidy();
    deepened.and(tidied)?;
    Stats::of(site.writer.store(), false)
}

fn deepen<const W: usize>(
    job: &Job,
    site: &mut Site,
    shares: &Shares,
    pool: &Workers,
    monitor: &Monitor,
) -> Result<()> {
    let mut workers = Worker::<W>::crew(shares);
    while !site.is_finished(job, monitor)? {
        let (store, rules, scratch) =
            (site.writer.store(), &*job.rules, &site.work.scratch().to_owned());
        let context = Context { store, rules, shares, pool, monitor, scratch };
        let built = level::build(context, (&mut site.work, Duty::All), &mut workers)?;
        site.commit(built.continue_value().expect("all tasks were run"))?;
    }
    Ok(())
}

/// A tree that is being generated, and its unfinished level.
pub(crate) struct Site {
    pub(crate) writer: Writer,
    pub(crate) work: WorkFolder,
}

impl Site {
    /// Takes the tree's lock, and sees that it has its roots.
    pub(crate) fn open(
        job: &Job,
        out: &Path,
        shares: &Shares,
        scratch: Option<&Path>,
        monitor: &Monitor,
    ) -> Result<Site> {
        let (roots, hash) = job.roots.survey(&*job.rules, monitor)?;
        let mut writer = Writer::open(&Folder::new(out), &job.identity(hash), shares.cache_bytes)?;
        check_rules(writer.store(), &*job.rules)?;
        let mut work = WorkFolder::open(writer.store().folder(), scratch)?;
        writer.set_goal(job.depth.plies())?;
        if writer.store().levels().is_empty() {
            work.clear()?;
            let planted = level::plant(&mut writer, &work, (job, roots), monitor);
            planted.and(work.clear().map_err(Error::from))?;
        }
        Ok(Site { writer, work })
    }

    /// Whether it has all that `job` asks for. If it has not, the next level must be allowed.
    pub(crate) fn is_finished(&self, job: &Job, monitor: &Monitor) -> Result<bool> {
        let (store, goal) = (self.writer.store(), job.depth.plies().unwrap_or(MAX_DEPTH));
        if store.manifest().exhausted {
            Ok(true)
        } else if store.manifest().levels > goal {
            if job.depth == Depth::All { Err(Error::TooDeep) } else { Ok(true) }
        } else if store.nodes() > monitor.max_nodes {
            Err(Stop::Nodes.into())
        } else {
            monitor
                .expect(forecast(store).into_iter().filter(|level| level.depth <= goal).collect());
            Ok(false)
        }
    }

    pub(crate) fn commit(&mut self, Built { facts, ranges }: Built) -> Result<()> {
        if ranges.is_empty() {
            self.writer.set_exhausted()?;
        } else {
            self.writer.commit(facts, ranges)?;
        }
        Ok(self.work.clear()?)
    }

    /// Removes the work that no later job could take up.
    pub(crate) fn tidy(&mut self) -> Result<()> {
        let manifest = self.writer.store().manifest();
        Ok(self.work.tidy((!manifest.exhausted).then_some(manifest.levels))?)
    }
}
