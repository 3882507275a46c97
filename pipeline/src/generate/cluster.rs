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

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use plytree_engine::{Rules, Workers};
use plytree_storage::{Folder, Manifest, Store, files};

use super::growing_tree::GrowingTree;
use crate::job::{
    Budget, Control, Error, Job, MemoryPlan, Monitor, Phase, Resources, Result, WorkFolder,
    check_folder, check_rules, with_width, work_record,
};
use crate::level::{
    Buffers, Context, Due, FinishedLevel, KeyIndex, LevelBuilder, Plan, TableCheck, Task, TaskKind,
    damaged_run,
};

/// A machine runs many tasks at once, so half of its memory is no default for one.
const TASK_MEMORY: u64 = 1 << 30;
/// From so many on, more tasks cost more in files than they gain in balance.
const MANY_WORKERS: usize = 16;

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
    job: Job,
    tree: GrowingTree,
    memory_plan: MemoryPlan,
    monitor: Monitor<'a>,
    finished: Option<FinishedLevel>,
}

/// A task has one thread, and `resources` are those of each.
fn task_memory_plan(resources: &Resources, rules: &dyn Rules) -> Result<MemoryPlan> {
    let resources = Resources {
        threads: Some(1),
        memory: resources.memory.or(Some(TASK_MEMORY)),
        ..resources.clone()
    };
    // Each task is a process, and its files are on a shared disk, so tasks are fewer and longer.
    Ok(MemoryPlan {
        task_records: 1 << 20,
        max_fan_in: 64,
        task_seconds: 40.0,
        ..resources.plan_memory(rules)?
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
        job.check_not_within("cluster")?;
        check_folder(out)?;
        let job = job.prepared()?;
        let memory_plan = task_memory_plan(resources, &*job.rules)?;
        let monitor = Monitor::new(control, job.budget);
        let tree =
            GrowingTree::open(&job, out, &memory_plan, resources.scratch.as_deref(), &monitor)
                .map_err(Error::stop_if_full)?;
        Ok(Coordinator { job, tree, memory_plan, monitor, finished: None })
    }

    /// Looks at which tasks have left their files. A new level is cut up for so many `workers`.
    pub fn plan(&mut self, workers: usize) -> Result<Next> {
        if self.tree.is_finished(&self.job, &self.monitor)? {
            return self.tree.tidy().map(|()| Next::Done);
        }
        self.plan_level(workers.max(1)).map_err(Error::stop_if_full)
    }

    fn plan_level(&mut self, workers: usize) -> Result<Next> {
        let Coordinator { job, tree: GrowingTree { writer, work, .. }, monitor, .. } = self;
        let scratch = work.scratch().to_owned();
        let context = Context {
            store: writer.store(),
            rules: &*job.rules,
            memory_plan: &MemoryPlan {
                workers,
                tasks_per_worker: if workers < MANY_WORKERS { 4 } else { 2 },
                ..self.memory_plan
            },
            index: &KeyIndex::default(),
            pool: &Workers::new(1)?,
            monitor,
            scratch: &scratch,
        };
        let mut plan =
            with_width!(job.rules.key_words(), W => Plan::resume_or_new::<W>(context, work))?;
        loop {
            plan.is_durable = true;
            plan.prepare(work)?;
            monitor.disk.set(context.store.bytes()? + work.bytes()?);
            let mut builder = LevelBuilder::new(context, &plan, work, TableCheck::Size);
            match builder.due()? {
                Due::Tasks(tasks) => {
                    builder.begin_progress(&tasks)?;
                    monitor.disk.check_room(context.scratch)?;
                    let name =
                        |&task| TaskName { tag: work.tag, plan_id: plan.id, task }.to_string();
                    let phase = tasks[0].kind.phase();
                    return Ok(Next::Run {
                        depth: plan.depth,
                        phase,
                        tasks: tasks.iter().map(name).collect(),
                    });
                }
                Due::NewPlan => {
                    plan = with_width!(job.rules.key_words(), W => plan.fallback::<W>(context))?;
                }
                Due::Nothing => {
                    let mut level = builder.finish();
                    // Each task timed itself as if it were the only worker.
                    level.facts.seconds /= workers as f64;
                    self.finished = Some(level);
                    return Ok(Next::Commit);
                }
            }
        }
    }

    /// Adds the level that [`Coordinator::plan`] has just found to be ready.
    pub fn commit(&mut self) -> Result<()> {
        let level = self
            .finished
            .take()
            .ok_or_else(|| Error::Input("no level is ready to commit".into()))?;
        self.tree.commit(level).map_err(Error::stop_if_full)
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
    let TaskName { tag, plan_id, task } = task.parse()?;
    let folder = Folder::new(path);
    let memory_plan = &task_memory_plan(resources, rules)?;
    let saved_plan = || -> Result<_> {
        let depth = Manifest::read(&folder)?.levels;
        let mut work = WorkFolder::open(&folder, resources.scratch.as_deref())?;
        // The tag comes from the folder's inode, which another machine may see differently.
        work.tag = tag;
        let plan = work.saved_plan::<Plan>(depth).filter(|plan| plan.id == plan_id);
        Ok(plan.map(|plan| (plan, work)))
    };
    let Some((plan, work)) = saved_plan()? else { return Ok(()) };

    let run = || -> Result<()> {
        let store = &Store::open_for_task(&folder, memory_plan.cache_bytes)?;
        let rules = &*check_rules(store, rules)?;
        let pool = &Workers::new(1)?;
        let monitor = &Monitor::new(control, Budget::default());
        let index = &KeyIndex::default();
        let context =
            Context { store, rules, memory_plan, pool, monitor, scratch: work.scratch(), index };
        let builder = LevelBuilder::new(context, &plan, &work, TableCheck::Hash);
        if store.levels().len() != plan.depth as usize || !builder.is_due(task) {
            return Ok(());
        }
        with_width!(store.key_words(), W => builder.run_all(&[task], &mut [Buffers::<W>::new(memory_plan)]))
    };
    let Err(error) = run() else { return Ok(()) };
    if let Some(run) = damaged_run(&error, &plan) {
        // Without the run, both its task and this one are due again.
        return Ok(files::remove(run)?);
    }
    // A second copy of this task may have been quicker, and the level committed since.
    if saved_plan()?.is_none() { Ok(()) } else { Err(error.stop_if_full()) }
}

/// Builds with the same version can read each other's work.
fn own_version() -> String {
    format!("{}+{}", env!("CARGO_PKG_VERSION"), work_record::VERSION)
}

/// A task as a scheduler passes it on: `VERSION:TAG:PLAN:KIND:NUMBER`.
struct TaskName {
    /// The [`WorkFolder::tag`] of the coordinator.
    tag: u64,
    plan_id: u64,
    task: Task,
}

impl fmt::Display for TaskName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let TaskName { tag, plan_id, task: Task { kind, number } } = self;
        write!(f, "{}:{tag:x}:{plan_id:x}:{kind}:{number}", own_version())
    }
}

impl FromStr for TaskName {
    type Err = Error;

    fn from_str(text: &str) -> Result<TaskName> {
        let own_version = own_version();
        let (version, rest) = text.split_once(':').unwrap_or((&own_version, ""));
        if version != own_version {
            return Err(Error::Input(format!(
                "this is plytree {own_version}, and the task is from {version:.20}; every machine needs the same version"
            )));
        }
        let parsed = || {
            let [tag, plan_id, kind, number] = Vec::from_iter(rest.split(':'))[..] else {
                return None;
            };
            let kind = TaskKind::ALL.into_iter().find(|known| known.to_string() == kind)?;
            Some(TaskName {
                tag: u64::from_str_radix(tag, 16).ok()?,
                plan_id: u64::from_str_radix(plan_id, 16).ok()?,
                task: Task { kind, number: number.parse().ok()? },
            })
        };
        parsed().ok_or_else(|| {
            Error::Input(format!("{text:.80?} is no task; `plytree level plan` gives them"))
        })
    }
}
