//! The tasks of [`generate`](crate::generate()), for a scheduler to run on machines that share a
//! file system.
//!
//! ```
//! use plytree_pipeline::cluster::{Coordinator, Next, run_task};
//! use plytree_pipeline::{Control, Depth, Job, Resources};
//!
//! # let folder = tempfile::tempdir()?;
//! # let out = folder.path();
//! let job = Job::new(plytree_engine::games::by_name("russian")?, Depth::Plies(3));
//! let resources = Resources::default();
//! let mut coordinator = Coordinator::open(&job, out, &resources, Control::default())?;
//! loop {
//!     match coordinator.plan(1)? {
//!         Next::Run { tasks, .. } => {
//!             for task in tasks {
//!                 run_task(out, &*job.rules, &task, &resources, Control::default())?;
//!             }
//!         }
//!         Next::Commit => coordinator.commit()?,
//!         Next::Done => break,
//!     }
//! }
//! assert_eq!(plytree_pipeline::stats(out)?.nodes, 273);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use plytree_engine::{Rules, Workers};
use plytree_storage::{Folder, Store};

use crate::fingerprint::check_rules;
use crate::generate::Site;
use crate::key::with_width;
use crate::level::{self, Built, Context, Duty, Task, WorkFolder, Worker};
use crate::monitor::Monitor;
use crate::resources::{Shares, check_folder};
use crate::{Budget, Control, Error, Job, Phase, Resources, Result};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A machine runs many tasks at once, so half of its memory is no default for one.
const TASK_MEMORY: u64 = 1 << 30;
const PHASES: [Phase; 4] = [Phase::Expand, Phase::Merge, Phase::Sample, Phase::Store];

/// What a job needs next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// These tasks, in any order and all at once. Then it is planned again.
    Run {
        /// The level that they are for.
        depth: u32,
        /// What they do.
        phase: Phase,
        /// What [`run_task`] takes.
        tasks: Vec<String>,
    },
    /// [`Coordinator::commit`].
    Commit,
    /// Nothing.
    Done,
}

/// The tree's one writer, which plans and commits, and does no work for each position.
pub struct Coordinator<'a> {
    job: &'a Job,
    site: Site,
    shares: Shares,
    monitor: Monitor<'a>,
    built: Option<Built>,
}

/// A task has one thread, and `resources` are those of each.
fn task_shares(resources: &Resources, rules: &dyn Rules) -> Result<Shares> {
    let resources = Resources {
        threads: Some(1),
        memory: resources.memory.or(Some(TASK_MEMORY)),
        ..resources.clone()
    };
    // Each task is a process, and each merge reads every run, so tasks are fewer and longer.
    Ok(Shares {
        task_records: 1 << 20,
        tasks_per_worker: 3,
        task_seconds: 40.0,
        ..resources.shares(rules)?
    })
}

impl<'a> Coordinator<'a> {
    /// Takes over the tree of `job` in `out`, or starts it, as [`generate`](crate::generate()) does.
    pub fn open(
        job: &'a Job,
        out: &Path,
        resources: &Resources,
        control: Control<'a>,
    ) -> Result<Coordinator<'a>> {
        job.check()?;
        check_folder(out)?;
        let (shares, monitor) =
            (task_shares(resources, &*job.rules)?, Monitor::new(control, job.budget));
        let site = Site::open(job, out, &shares, resources.scratch.as_deref(), &monitor)
            .map_err(Error::stop_if_full)?;
        Ok(Coordinator { job, site, shares, monitor, built: None })
    }

    /// Looks at which tasks have left their files. A new level is cut up for so many `workers`.
    pub fn plan(&mut self, workers: usize) -> Result<Next> {
        let Coordinator { job, site, shares, monitor, .. } = self;
        if site.is_finished(job, monitor)? {
            return site.tidy().map(|()| Next::Done);
        }
        let (store, rules, scratch) =
            (site.writer.store(), &*job.rules, &site.work.scratch().to_owned());
        let (cluster, pool) = (&Shares { workers: workers.max(1), ..*shares }, &Workers::new(1)?);
        let context = Context { store, rules, shares: cluster, pool, monitor, scratch };
        let progress = with_width!(store.key_words(), W => level::build(context, (&mut site.work, Duty::None), &mut Worker::<W>::crew(shares)));
        match progress.map_err(Error::stop_if_full)? {
            ControlFlow::Continue(mut built) => {
                built.facts.seconds /= cluster.workers as f64;
                self.built = Some(built);
                Ok(Next::Commit)
            }
            ControlFlow::Break((plan, tasks)) => {
                monitor.disk.claim(0, scratch)?;
                let name = |task: &Task| {
                    format!("{VERSION}:{:x}:{plan:x}:{}:{}", site.work.tag, task.phase, task.number)
                };
                Ok(Next::Run {
                    depth: store.manifest().levels,
                    phase: tasks[0].phase,
                    tasks: tasks.iter().map(name).collect(),
                })
            }
        }
    }

    /// Adds the level that [`Coordinator::plan`] has just found to be ready.
    pub fn commit(&mut self) -> Result<()> {
        let built =
            self.built.take().ok_or_else(|| Error::Input("no level is ready to commit".into()))?;
        self.site.commit(built).map_err(Error::stop_if_full)
    }

    /// What is left of the job's budget of time, if it has one.
    pub fn time_left(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.monitor.seconds_left()).ok()
    }
}

/// Runs one task of the tree at `path`. It may run twice at once, and at any later time: one whose
/// plan has gone does nothing. `resources` must name the coordinator's scratch folder.
pub fn run_task(
    path: &Path,
    rules: &dyn Rules,
    task: &str,
    resources: &Resources,
    control: Control,
) -> Result<()> {
    let ([tag, plan_id], task) = parse(task)?;
    let (folder, shares) = (Folder::new(path), &task_shares(resources, rules)?);
    let open_work = || WorkFolder::open(&folder, resources.scratch.as_deref());
    let (store, mut work) = (&Store::open(&folder, shares.cache_bytes)?, open_work()?);
    check_rules(store, rules)?;
    // Another machine may see other facts of the folder.
    work.tag = tag;
    let current = |work: &WorkFolder| {
        work.plan_for(store.manifest().levels).filter(|plan| plan.id == plan_id)
    };
    let Some(plan) = current(&work) else { return Ok(()) };

    let (pool, monitor) = (&Workers::new(1)?, &Monitor::new(control, Budget::default()));
    let context = Context { store, rules, shares, pool, monitor, scratch: work.scratch() };
    match with_width!(store.key_words(), W => level::run_one::<W>(context, (&work, &plan), task)) {
        // Its twin was quicker, and the level's files have been cleared away under it.
        Err(_) if current(&open_work()?).is_none() => Ok(()),
        ran => ran.map_err(Error::stop_if_full),
    }
}

fn parse(task: &str) -> Result<([u64; 2], Task)> {
    let (version, rest) = task.split_once(':').unwrap_or((VERSION, ""));
    if version != VERSION {
        return Err(Error::Input(format!(
            "this is plytree {VERSION}, and the task is from {version:.20}; every machine needs the same version"
        )));
    }
    let parsed = || {
        let [tag, plan, phase, number] = Vec::from_iter(rest.split(':'))[..] else { return None };
        let [tag, plan] = [tag, plan].map(|id| u64::from_str_radix(id, 16).ok());
        let phase = PHASES.into_iter().find(|known| known.to_string() == phase)?;
        Some(([tag?, plan?], Task { phase, number: number.parse().ok()? }))
    };
    parsed().ok_or_else(|| {
        Error::Input(format!("{task:.80?} is no task; `plytree level plan` gives them"))
    })
}
