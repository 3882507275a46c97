//! The plumbing of `generate`, for a scheduler. All that it prints is JSON.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use nix::sys::prctl::set_pdeathsig;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::Signal;
use plytree_engine::Workers;
use plytree_pipeline::cluster::{Coordinator, Next, run_task};
use plytree_pipeline::{Control, Job, MIN_MEMORY, stats};
use serde_json::json;

use super::Generate;
use crate::failure::{Failure, Result};
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::Output;
use crate::units::Size;

/// The same tasks are due this often only if their files never arrive.
const MAX_ROUNDS: usize = 4;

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
            Level::Run { tree, task, parent, resources } => {
                parent.map(end_with).transpose()?;
                allow_many_files();
                let resources = resources.resources();
                if let Some(folder) = [&tree.dir]
                    .into_iter()
                    .chain(&resources.scratch)
                    .find(|folder| !folder.is_dir())
                {
                    return Err(Failure::input(format!(
                        "this machine has no folder {}; all must share it, at the same path",
                        folder.display()
                    )));
                }
                Ok(run_task(&tree.dir, &*tree.rules()?, &task, &resources, Control::default())?)
            }
            Level::Commit { job: mut flags, workers } => {
                let (job, out) = resolve(&mut flags)?;
                // There is nothing to commit to a tree that would first have to be made.
                stats(&out)?;
                let mut coordinator = Coordinator::open(
                    &job,
                    &out,
                    &flags.resources.resources(),
                    Control::default(),
                )?;
                coordinator.plan(workers)?;
                Ok(coordinator.commit()?)
            }
        }
    }
}

/// The job and its folder. Memory is given for a machine, and becomes that of one thread's task.
fn resolve(flags: &mut Generate) -> Result<(Job, PathBuf)> {
    let resolved = flags.resolve()?;
    let threads = flags.resources.threads.map_or_else(Workers::available, |threads| threads.0);
    if let Some(Size(memory)) = &mut flags.resources.memory {
        *memory = (*memory / threads as u64).max(MIN_MEMORY.min(*memory));
    }
    Ok(resolved)
}

fn plan(mut flags: Generate, mut workers: usize, follows: bool) -> Result {
    let (job, out) = resolve(&mut flags)?;
    let mut coordinator =
        Coordinator::open(&job, &out, &flags.resources.resources(), Control::default())?;
    let (command, mut output) = (task_command(&flags, &out)?, Output::new(true));
    let mut print = |next: &str, mut fields: serde_json::Value| {
        (fields["next"], fields["out"]) = (next.into(), command[2].as_str().into());
        output.print(&fields)
    };
    let (mut before, mut rounds) = (Vec::new(), 0);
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
        rounds = if before.contains(&tasks) { rounds + 1 } else { 0 };
        if rounds >= MAX_ROUNDS {
            return Err(Failure::failed(format!(
                "the tasks of level {depth} leave no sound files; do all machines share its folders?"
            )));
        }
        let seconds_left = coordinator.time_left().map(|time| time.as_secs_f64());
        print(
            "run",
            json!({"depth": depth, "phase": phase.to_string(), "command": command, "tasks": tasks, "seconds_left": seconds_left}),
        )?;
        // A run that is damaged each time has two phases take turns.
        before.truncate(1);
        before.insert(0, tasks);

        let mut line = String::new();
        if !follows || std::io::stdin().read_line(&mut line).unwrap_or(0) == 0 {
            return Ok(());
        }
        workers = line.trim().parse().unwrap_or(workers);
    }
}

/// The arguments that run a task, which goes last. Paths are whole, since workers start elsewhere.
fn task_command(flags: &Generate, out: &Path) -> Result<Vec<String>> {
    let whole = |path: &Path| {
        let text =
            path::absolute(path).ok().map(OsString::from).and_then(|path| path.into_string().ok());
        text.ok_or_else(|| {
            Failure::input(format!("a cluster needs paths in UTF-8, and not {}", path.display()))
        })
    };
    let mut command = vec!["level".into(), "run".into(), whole(out)?];
    for (flag, path) in [("--rules", &flags.game.rules), ("--scratch", &flags.resources.scratch)] {
        command.extend(
            path.as_deref()
                .map(whole)
                .transpose()?
                .into_iter()
                .flat_map(|path| [flag.into(), path]),
        );
    }
    command.extend(
        flags.resources.memory.into_iter().flat_map(|size| ["--memory".into(), size.0.to_string()]),
    );
    Ok(command)
}

/// A merge reads thousands of runs in turn, and on a shared file system each open is dear.
fn allow_many_files() {
    // If this is refused, the task keeps fewer open.
    let _ = getrlimit(Resource::RLIMIT_NOFILE)
        .and_then(|(_, hard)| setrlimit(Resource::RLIMIT_NOFILE, hard, hard));
}

/// Otherwise the task of a killed worker would live on beside its retry.
fn end_with(parent: u32) -> Result {
    set_pdeathsig(Signal::SIGKILL)
        .map_err(|errno| Failure::failed(format!("cannot tie the task to its parent: {errno}")))?;
    // It may have gone just before. A wrapper script may also stand between the two.
    let is_gone =
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(parent.cast_signed().max(1)), None)
            == Err(nix::errno::Errno::ESRCH);
    if is_gone { Err(Failure::failed("the task's parent has ended")) } else { Ok(()) }
}
