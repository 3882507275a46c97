//! `level`: the steps of `generate`, one at a time, for a scheduler. All that it prints is JSON.

use std::ffi::OsString;
use std::path::{self, Path};

use nix::errno::Errno;
use nix::sys::prctl::set_pdeathsig;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use plytree_engine::Workers;
use plytree_pipeline::cluster::{Coordinator, Next, run_task};
use plytree_pipeline::job_file::Settings;
use plytree_pipeline::{Control, MIN_MEMORY, stats};
use serde_json::json;

use super::generate::{Generate, job_of};
use crate::failure::{Failure, Result};
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::Output;

/// If the same tasks fall due again so many times, their files are not arriving.
const MAX_REPEATS: usize = 4;

#[derive(clap::Subcommand)]
pub(crate) enum Level {
    /// Print what a job needs next: the tasks that are due, a commit, or nothing
    ///
    /// Each task gets --memory divided by --threads, or else 1GiB.
    Plan {
        #[command(flatten)]
        job: Generate,
        /// How many tasks can run at once
        #[arg(long, value_name = "N", default_value_t = 1)]
        workers: usize,
        /// Keep the tree's lock, commit what is ready, and plan again after each line of standard
        /// input, which is the number of workers by then
        #[arg(long)]
        follow: bool,
    },
    /// Run one task
    Run {
        #[command(flatten)]
        tree: TreeOptions,
        /// The task, as `plan` names it
        task: String,
        /// End when this process, the parent, does
        #[arg(long, value_name = "PID")]
        parent: Option<u32>,
        #[command(flatten)]
        resources: ResourceOptions,
    },
    /// Add the level whose tasks are all done
    Commit {
        #[command(flatten)]
        job: Generate,
        /// How many tasks ran at once
        #[arg(long, value_name = "N", default_value_t = 1)]
        workers: usize,
    },
}

impl Level {
    pub(super) fn run(self) -> Result {
        match self {
            Level::Plan { job, workers, follow } => plan(job, workers, follow),
            Level::Run { tree, task, parent, resources } => run(&tree, &task, parent, &resources),
            Level::Commit { job, workers } => commit(job, workers),
        }
    }
}

fn plan(flags: Generate, mut workers: usize, follows: bool) -> Result {
    let settings = task_settings(flags)?;
    let job = job_of(&settings)?;
    let out = settings.folder()?;
    let mut coordinator = Coordinator::open(&job, out, &settings.resources, Control::default())?;
    let out = absolute(out)?;
    let command = task_command(&settings, &out)?;
    let print = |next: &str, mut fields: serde_json::Value| {
        fields["next"] = next.into();
        fields["out"] = out.as_str().into();
        Output::new(true).print(&fields)
    };
    let mut recent_tasks = Vec::new();
    let mut repeats = 0;
    loop {
        let (depth, phase, tasks) = match coordinator.plan(workers)? {
            Next::Run { depth, phase, tasks } => (depth, phase, tasks),
            Next::Commit if follows => {
                coordinator.commit()?;
                continue;
            }
            Next::Commit => return print("commit", json!({})),
            Next::Done => return print("done", json!({})),
        };
        repeats = if recent_tasks.contains(&tasks) { repeats + 1 } else { 0 };
        if repeats >= MAX_REPEATS {
            return Err(Failure::failed(format!(
                "the tasks of level {depth} leave no sound files; do all machines share its folders?"
            )));
        }
        let fields = json!({
            "depth": depth,
            "phase": phase.to_string(),
            "command": command,
            "tasks": tasks,
            "seconds_left": coordinator.time_left().map(|time| time.as_secs_f64()),
        });
        print("run", fields)?;
        // Two rounds are remembered, because a run that is damaged each time it is written makes
        // two phases take turns.
        recent_tasks.truncate(1);
        recent_tasks.insert(0, tasks);

        let mut line = String::new();
        if !follows || std::io::stdin().read_line(&mut line).unwrap_or(0) == 0 {
            return Ok(());
        }
        workers = line.trim().parse().unwrap_or(workers);
    }
}

fn run(tree: &TreeOptions, task: &str, parent: Option<u32>, resources: &ResourceOptions) -> Result {
    parent.map(end_with).transpose()?;
    allow_many_files();
    let resources = resources.resources();
    let mut folders = [&tree.dir].into_iter().chain(&resources.scratch);
    if let Some(missing) = folders.find(|folder| !folder.is_dir()) {
        return Err(Failure::input(format!(
            "this machine has no folder {}; all must share it, at the same path",
            missing.display()
        )));
    }
    Ok(run_task(&tree.dir, &*tree.rules()?, task, &resources, Control::default())?)
}

fn commit(flags: Generate, workers: usize) -> Result {
    let settings = task_settings(flags)?;
    let job = job_of(&settings)?;
    let out = settings.folder()?;
    // This fails if there is no tree, which the coordinator would otherwise create.
    stats(out)?;
    let mut coordinator = Coordinator::open(&job, out, &settings.resources, Control::default())?;
    coordinator.plan(workers)?;
    Ok(coordinator.commit()?)
}

/// The job's settings, with the memory of a whole machine divided into that of one thread's task.
fn task_settings(flags: Generate) -> Result<Settings> {
    let mut settings = flags.settings()?;
    let threads = settings.resources.threads.unwrap_or_else(Workers::available);
    if let Some(memory) = &mut settings.resources.memory {
        *memory = (*memory / threads as u64).max(MIN_MEMORY.min(*memory));
    }
    Ok(settings)
}

/// The arguments that run a task on the tree in `out`. The task's name is to follow them.
fn task_command(settings: &Settings, out: &str) -> Result<Vec<String>> {
    let mut command = vec!["level".into(), "run".into(), out.into()];
    if let Some(rules) = &settings.rules {
        command.extend(["--rules".into(), absolute(rules)?]);
    }
    if let Some(scratch) = &settings.resources.scratch {
        command.extend(["--scratch".into(), absolute(scratch)?]);
    }
    if let Some(memory) = settings.resources.memory {
        command.extend(["--memory".into(), memory.to_string()]);
    }
    Ok(command)
}

/// A path for JSON, and for a worker that starts in another folder.
fn absolute(path: &Path) -> Result<String> {
    let text = path::absolute(path).ok().and_then(|path| OsString::from(path).into_string().ok());
    text.ok_or_else(|| {
        Failure::input(format!("a cluster needs paths in UTF-8, and not {}", path.display()))
    })
}

/// Raises the limit on open files, so that a merge can keep its thousands of runs open. On a shared
/// file system, opening one again is slow.
fn allow_many_files() {
    // If this is refused, the task keeps fewer open.
    let _ = getrlimit(Resource::RLIMIT_NOFILE)
        .and_then(|(_, hard)| setrlimit(Resource::RLIMIT_NOFILE, hard, hard));
}

/// Makes this process end when `parent` does, or a killed worker's task would run beside its retry.
fn end_with(parent: u32) -> Result {
    set_pdeathsig(Signal::SIGKILL)
        .map_err(|errno| Failure::failed(format!("cannot tie the task to its parent: {errno}")))?;
    // The parent may have ended before that call. It is sought by its id, since a wrapper script
    // may stand between the two.
    let is_gone = kill(Pid::from_raw(parent.cast_signed().max(1)), None) == Err(Errno::ESRCH);
    if is_gone { Err(Failure::failed("the task's parent has ended")) } else { Ok(()) }
}
